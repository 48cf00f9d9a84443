//! The cache as the command uses it, and `glslate bench`.

use crate::{BROKEN, FRAGMENT, Sandbox, VERTEX};

const ON: [(&str, &str); 2] = [("GLSLATE_CACHE", ""), ("GLSLATE_CACHE_DIR", "cache")];
const LOGGED: [(&str, &str); 3] = [ON[0], ON[1], ("GLSLATE_LOG", "debug")];

fn two_programs() -> Sandbox {
    Sandbox::with(&[("in/good.vert", VERTEX), ("in/good.frag", FRAGMENT), ("in/bad.frag", BROKEN)])
}

#[test]
fn a_second_process_runs_no_compiler_and_writes_the_same() {
    let sandbox = Sandbox::with_examples();
    for target in ["essl", "vulkan"] {
        let translate = |into: &str| format!("translate examples --target {target} -o {target}/{into}");
        sandbox.run(&translate("plain")).exits(0);
        sandbox.run_with(&LOGGED, &translate("cold")).exits(0).says(":lower:");
        let warm = sandbox.run_with(&LOGGED, &translate("warm")).exits(0).says(":disk:");
        assert!([":preprocess:", ":link:", ":lower:", ":essl:"].iter().all(|span| !warm.err.contains(span)));
        let [plain, cold, warm] = ["plain", "cold", "warm"].map(|name| sandbox.tree(format!("{target}/{name}")));
        assert!(plain == cold && plain == warm);
    }
}

#[test]
fn a_remembered_error_is_reported_alike() {
    let sandbox = two_programs();
    let plain = sandbox.run("check in").exits(1);
    for _ in 0..2 {
        let cached = sandbox.run_with(&ON, "check in").exits(1);
        assert_eq!((&cached.out, &cached.err), (&plain.out, &plain.err));
    }
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_up_costs_only_misses() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("translate examples -o plain").exits(0);
    // The limit is in blocks of 512 bytes. Past it a write is cut short and the next fails, as on a full disk.
    let entries_within = |blocks: u32| {
        let mut shell = std::process::Command::new("sh");
        shell.arg("-c").arg(format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""));
        shell.args(["sh", env!("CARGO_BIN_EXE_glslate")]);
        let ran = sandbox.finish(shell, &ON, "check examples").exits(0);
        assert_eq!((ran.out.as_str(), ran.err.as_str()), ("16 programs translated, 0 failed\n", ""));
        assert!(!sandbox.names("cache").contains("part-"));
        sandbox.tree("cache").len()
    };
    assert_eq!(entries_within(0), 0);
    let short_entries = entries_within(1);
    sandbox.run_with(&ON, "translate examples -o cached").exits(0);
    assert!(sandbox.tree("cached") == sandbox.tree("plain"));
    assert!((1..sandbox.tree("cache").len()).contains(&short_entries));
}

#[test]
fn stats_counts_the_entries_and_clear_deletes_only_those() {
    let sandbox = two_programs();
    sandbox.run_with(&[ON[1]], "check in");
    sandbox.run_with(&ON, "cache stats").exits(0).says("entries: 0");
    assert!(!sandbox.path().join("cache").exists());

    sandbox.run_with(&ON, "check in");
    let entries = sandbox.tree("cache").len();
    sandbox.write("cache/mine.txt", "");
    assert_eq!(sandbox.run_with(&ON, "cache stats --json").exits(0).json()["entries"], entries);
    sandbox.run_with(&[ON[1]], "cache clear").exits(0).says("deleted 6 entries");
    assert_eq!(sandbox.names("cache"), "mine.txt");
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_folder_is_the_platforms() {
    let sandbox = two_programs();
    let home = sandbox.path().join("home");
    sandbox.run_with(&[ON[0], ("GLSLATE_CACHE_DIR", ""), ("XDG_CACHE_HOME", home.to_str().unwrap())], "check in");
    assert_eq!(sandbox.tree("home/glslate").len(), 6);
}

#[test]
fn bench_gives_each_pass_its_phases_and_leaves_the_cache_alone() {
    let sandbox = two_programs();
    sandbox.run("bench in").exits(0).says("1 programs timed, 1 left out").says("p99");
    sandbox.run("bench in/bad.frag").exits(1).says("no program translates");

    let report = sandbox.run_with(&ON, "bench in --json --trace trace.json").exits(0).json();
    assert!(!sandbox.path().join("cache").exists());
    let phases = |pass: &str| {
        let rows = report[pass]["phases"].as_array().unwrap();
        let sum: f64 = rows.iter().map(|row| row["total_ms"].as_f64().unwrap()).sum();
        assert!(sum > 0.0 && (sum - report[pass]["total"]["p99_ms"].as_f64().unwrap()).abs() < 1e-6);
        rows.iter().map(|row| row["phase"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert!(phases("cold").starts_with("preprocess parse check link lower") && phases("cold").contains("essl"));
    assert_eq!([phases("disk"), phases("memory")], ["cache disk other", "cache other"]);

    let trace: serde_json::Value = serde_json::from_str(&sandbox.read("trace.json")).unwrap();
    let count =
        |name: &str| trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == name).count();
    assert_eq!([count("good"), count("essl")], [4, 4]);
}
