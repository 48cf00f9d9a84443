//! Takes one program from its files to its outputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use glslate::reflect::Reflection;
use glslate::{Cache, CompileError, CompileOptions, LinkError, Program, Shader, Stage};
use serde::Serialize;

use crate::driver::{Code, Driver, Refusal, TargetDetails};
use crate::excerpt::printable_path;
use crate::files::read_source;
use crate::input::ProgramInput;
use crate::message::Message;
use crate::origin::{self, Origin};
use crate::outcome::{Outcome, Status};
use crate::output::write_file;
use crate::pack::{self, Conversion, Unused};
use crate::settings::{Settings, Target};

#[derive(Serialize)]
struct ReflectionFile<'a> {
    #[serde(flatten)]
    reflection: &'a Reflection,
    #[serde(flatten)]
    details: &'a TargetDetails,
}

/// A program, and where each of its shaders came from.
type Linked<'p> = (Program, Vec<Origin<'p>>);

/// The options that all programs share.
pub struct Job<'a> {
    settings: &'a Settings,
    output: Option<&'a Path>,
    cache: &'a Cache,
    compile: CompileOptions,
}

/// The file that receives a stage of the program whose outputs start with `stem`.
pub fn stage_file(target: Target, stem: &Path, stage: Stage) -> PathBuf {
    let path = stem.with_added_extension(stage.extension());
    match target {
        Target::Essl => path,
        Target::Vulkan => path.with_added_extension("spv"),
    }
}

/// One program's panic must not cost the results of the others.
fn guarded<T>(outcome: &mut Outcome, work: impl FnOnce(&mut Outcome) -> T) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(|| work(outcome))).ok();
    outcome.messages.extend(result.is_none().then(|| Message::error("internal error: glslate panicked", None)));
    result
}

impl<'a> Job<'a> {
    pub fn new(settings: &'a Settings, output: Option<&'a Path>, cache: &'a Cache) -> Self {
        Self { settings, output, cache, compile: settings.source.compile_options(settings.source.macros()) }
    }

    fn unused(&self, input: &ProgramInput) -> Option<Unused> {
        let pack = input.pack.as_ref()?;
        pack.unused(&input.shaders[0], &pack.choices(&self.settings.source))
    }

    /// Tries any program, and skips one that fails if a loader would not have compiled it.
    pub fn run(&self, input: &ProgramInput, driver: &Driver) -> Outcome {
        let mut outcome = self.on_each(input, std::slice::from_ref(driver)).remove(0);
        if outcome.status == Status::Failed {
            outcome.status = self.unused(input).map_or(Status::Failed, Status::Skipped);
        }
        outcome
    }

    /// Tries only a program that a loader would compile. Gives an outcome for each driver.
    pub fn load(&self, input: &ProgramInput, drivers: &[Driver]) -> Vec<Outcome> {
        match self.unused(input) {
            Some(why) => vec![Outcome { status: Status::Skipped(why), ..Outcome::new(&input.name) }; drivers.len()],
            None => self.on_each(input, drivers),
        }
    }

    fn on_each(&self, input: &ProgramInput, drivers: &[Driver]) -> Vec<Outcome> {
        let _span = tracing::info_span!("program", name = %printable_path(&input.name)).entered();
        let mut common = Outcome::new(&input.name);
        let linked = guarded(&mut common, |outcome| self.link(input, &mut outcome.messages)).flatten();
        let on_one = |driver| {
            let mut outcome = common.clone();
            if let Some(linked) = &linked {
                guarded(&mut outcome, |outcome| self.translate(linked, driver, outcome));
            }
            outcome
        };
        drivers.iter().map(on_one).collect()
    }

    fn translate(&self, (program, origins): &Linked, driver: &Driver, outcome: &mut Outcome) {
        let code = match driver.translate(program) {
            Ok(code) => code,
            Err(Refusal::Translation(error)) => return outcome.messages.push(origin::refusal_message(&error, origins)),
            Err(Refusal::Limit(text)) => return outcome.messages.push(Message::error(text, None)),
        };
        let stem = self.output.map(|output| output.join(&outcome.name));
        match stem.map_or(Ok(()), |stem| write(driver.target, &stem, program, &code, &mut outcome.written)) {
            Ok(()) => (outcome.status, outcome.emulated) = (Status::Done, code.emulated),
            Err(error) => outcome.add_error(&error),
        }
    }

    /// Compiles every stage, so that one run shows the errors of all, and links them.
    fn link<'p>(&self, input: &'p ProgramInput, messages: &mut Vec<Message>) -> Option<Linked<'p>> {
        let (mut shaders, mut origins) = (Vec::new(), Vec::new());
        for (stage, path) in &input.shaders {
            let (compiled, origin) = match self.compile(input, *stage, path, None) {
                Ok(compiled) => compiled,
                Err(unreadable) => {
                    messages.push(unreadable);
                    continue;
                }
            };
            let log = compiled.as_ref().map_or_else(|error| &error.log, Shader::log);
            messages.extend(origin::log_messages(log, std::slice::from_ref(&origin)));
            shaders.extend(compiled);
            origins.push(origin);
        }
        if shaders.len() < input.shaders.len() {
            return None;
        }
        let supplied = input.pack.as_ref().and_then(|pack| pack.missing_vertex_shader(&input.shaders));
        let compile = |source| self.cache.compile(Stage::Vertex, source, &CompileOptions::default()).ok();
        shaders.extend(supplied.and_then(compile));
        let linked =
            self.link_shaders(&shaders).or_else(|error| self.link_with_conversions(input, shaders).ok_or(error));
        messages.extend(origin::log_messages(linked.as_ref().map_or_else(|error| &error.log, Program::log), &origins));
        Some((linked.ok()?, origins))
    }

    fn link_shaders(&self, shaders: &[Shader]) -> Result<Program, LinkError> {
        self.cache.link(shaders, &self.settings.link_options(shaders[0].stage()))
    }

    /// A second try for a pack's program, with varyings converted as Iris would.
    fn link_with_conversions(&self, input: &ProgramInput, mut shaders: Vec<Shader>) -> Option<Program> {
        input.pack.as_ref()?;
        for (index, (stage, path)) in input.shaders[..input.shaders.len() - 1].iter().enumerate() {
            if let Some(conversion) = pack::conversion(self.cache, &shaders[index], &shaders[index + 1]) {
                shaders[index] = self.compile(input, *stage, path, Some(conversion)).ok()?.0.ok()?;
            }
        }
        self.link_shaders(&shaders).ok()
    }

    fn compile<'p>(
        &self,
        input: &ProgramInput,
        stage: Stage,
        path: &'p Path,
        conversion: Option<Conversion>,
    ) -> Result<(Result<Shader, CompileError>, Origin<'p>), Message> {
        let Some(pack) = &input.pack else {
            let source = read_source(path).map_err(|error| Message::unreadable(path, error))?;
            return Ok((self.cache.compile(stage, source, &self.compile), Origin::Plain(path)));
        };
        let choices = pack.choices(&self.settings.source);
        let (mut map, mut macros) = (pack.assemble(path, &choices)?, pack.macros(path, &choices));
        if let Some(conversion) = conversion {
            map.append(conversion.epilogue);
            macros.extend(conversion.macros);
        }
        let compiled = pack::compile(self.cache, stage, &map, &mut macros, &self.settings.source);
        Ok((compiled, Origin::Assembled(map)))
    }
}

fn write(
    target: Target,
    stem: &Path,
    program: &Program,
    code: &Code,
    written: &mut Vec<PathBuf>,
) -> anyhow::Result<()> {
    let reflection = ReflectionFile { reflection: program.reflection(), details: &code.details };
    let mut json = serde_json::to_vec(&reflection)?;
    json.push(b'\n');
    let stages = code.stages.iter().map(|(stage, bytes)| (stage_file(target, stem, *stage), bytes));
    let pass_file = |stage: Stage| stage_file(target, &stem.with_added_extension(stage.extension()), Stage::Compute);
    let passes = code.passes.iter().map(|(stage, bytes)| (pass_file(*stage), bytes));
    for (path, bytes) in stages.chain(passes).chain([(stem.with_added_extension("json"), &json)]) {
        write_file(&path, bytes)?;
        written.push(path);
    }
    Ok(())
}
