//! Runs piglit's own programs on the libGL. Only "pass" counts: a skip, a crash and a time-out are failures.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{path, thread};

use anyhow::{Result, ensure};
use glslate::Dialect;
use test_support::process::on_libgl;

use super::{Judge, Test, Verdict};
use crate::options::Options;

const RESULT_MARK: &str = r#"PIGLIT: {"result": ""#;
const LONGEST_MESSAGE: usize = 140;

/// Every listed test passes on the system's GL, so a run that fell back to it would look perfect.
pub fn check_renderer(options: &Options) -> Result<()> {
    let mut probe = on_libgl(options.setup());
    let output = probe.args(["wflinfo", "-p", "surfaceless_egl", "-a", "gl"]).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(said.contains("renderer string: glslate"), "{probe:?} does not show glslate's context:\n{said}");
    Ok(())
}

pub struct Runs<'o>(pub &'o Options);

impl Judge for Runs<'_> {
    fn judge(&mut self, test: &Test) -> Verdict {
        self.run(test).unwrap_or_else(|error| Err(format!("cannot run it: {error}")))
    }
}

impl Runs<'_> {
    fn command(&self, test: &Test) -> io::Result<Command> {
        let mut command = test.invocation.on_libgl(self.0.setup());
        // Each core has a test already.
        command.env("LP_NUM_THREADS", "1");
        if test.dialect == Dialect::Strict {
            command.env("GLSLATE_STRICT", "1");
        }
        match &self.0.cache {
            Some(folder) => command.env_remove("GLSLATE_CACHE").env("GLSLATE_CACHE_DIR", path::absolute(folder)?),
            None => command.env("GLSLATE_CACHE", "off"),
        };
        Ok(command)
    }

    fn run(&self, test: &Test) -> io::Result<Verdict> {
        // Some tests leave files behind.
        let folder = tempfile::tempdir()?;
        // Files, unlike pipes, need no reader while the test runs.
        let logs = [tempfile::tempfile()?, tempfile::tempfile()?];
        let mut command = self.command(test)?;
        command.current_dir(&folder).stdin(Stdio::null()).stdout(logs[0].try_clone()?).stderr(logs[1].try_clone()?);
        let Some(status) = wait_or_kill(command.spawn()?, self.0.time_limit())? else {
            return Ok(Err("timeout".to_owned()));
        };
        let mut output = Vec::new();
        for mut log in logs {
            log.rewind()?;
            log.read_to_end(&mut output)?;
        }
        Ok(verdict(status, &String::from_utf8_lossy(&output)))
    }
}

/// `None` if the time ran out.
fn wait_or_kill(mut child: Child, time_limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < time_limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}

fn verdict(status: ExitStatus, output: &str) -> Verdict {
    let reported = output.rsplit_once(RESULT_MARK).and_then(|(_, rest)| rest.split('"').next());
    // A signal after the report is a crash at exit.
    let result = reported.filter(|_| status.code().is_some()).unwrap_or("crash");
    if result == "pass" {
        return Ok(());
    }
    match output.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("PIGLIT")) {
        Some(line) => Err(format!("{result}: {line:.LONGEST_MESSAGE$}")),
        None => Err(result.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::verdict;

    #[test]
    fn only_a_reported_pass_with_no_signal_passes() {
        let [exited, segfault] = [0, 11].map(ExitStatus::from_raw);
        let report = |result| format!("PIGLIT: {{\"result\": \"{result}\" }}\n");
        assert_eq!(verdict(exited, &report("pass")), Ok(()));
        assert_eq!(verdict(segfault, &report("pass")), Err("crash".to_owned()));
        assert_eq!(verdict(exited, ""), Err("crash".to_owned()));
        assert_eq!(verdict(exited, &(report("skip") + "It needs more.\n")), Err("skip: It needs more.".to_owned()));
    }
}
