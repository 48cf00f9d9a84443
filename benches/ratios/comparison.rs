//! The command and the library beside the peer. This executable stands in for the last two, in processes of their own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use glslate::Stage;

use crate::measure::{print_ratio, translate};
use crate::peer;
use crate::workload::{self, Target};

const ROLE_VARIABLE: &str = "GLSLATE_BENCH_ROLE";
/// The folders of the sources as they are, and as rewritten for the peer.
const OURS: &str = "ours";
const THEIRS: &str = "theirs";

/// What a child process does, in its working folder.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Writes the programs that both sides take.
    Prepare,
    Peer(Target),
    Library(Target),
}

impl Role {
    fn command(self, folder: &Path) -> Command {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(ROLE_VARIABLE, format!("{self:?}")).current_dir(folder);
        command
    }

    pub fn of_this_process() -> Option<Self> {
        let name = env::var(ROLE_VARIABLE).ok()?;
        let sides = [Target::Vulkan, Target::Essl].map(|target| [Self::Peer(target), Self::Library(target)]);
        sides.into_iter().flatten().chain([Self::Prepare]).find(|role| format!("{role:?}") == name)
    }

    pub fn play(self) {
        match self {
            Self::Prepare => prepare(),
            Self::Peer(target) => programs_in(THEIRS).for_each(|program| peer::translate(program, target).unwrap()),
            Self::Library(target) => {
                programs_in(OURS).for_each(|program| workload::translate(&program, target).unwrap());
            }
        }
    }
}

/// Reads one program at a time.
fn programs_in(folder: &str) -> impl Iterator<Item = workload::Sources> {
    let mut programs = BTreeMap::<_, Vec<PathBuf>>::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        programs.entry(path.with_extension("")).or_default().push(path);
    }
    let read = |path: PathBuf| {
        let stage = path.extension().and_then(|extension| Stage::from_extension(extension.to_str()?));
        (stage.unwrap(), fs::read(path).unwrap())
    };
    programs.into_values().map(move |paths| paths.into_iter().map(read).collect())
}

fn prepare() {
    let all: Vec<_> = workload::inputs().iter().flat_map(|input| workload::load(input)).collect();
    let is_taken = |program: &&workload::Sources| {
        [Target::Vulkan, Target::Essl].iter().all(|&target| workload::translate(program, target).is_ok())
            && peer::translate(peer::modernize(program), Target::Essl).is_ok()
    };
    let taken: Vec<_> = all.iter().filter(is_taken).collect();
    assert!(!taken.is_empty(), "nothing to time");
    println!("{} of {} programs; one side or both refuse the others", taken.len(), all.len());
    for (number, &program) in taken.iter().enumerate() {
        for (folder, sources) in [(OURS, program), (THEIRS, &peer::modernize(program))] {
            fs::create_dir_all(folder).unwrap();
            for (stage, source) in sources {
                fs::write(format!("{folder}/{number}.{}", stage.extension()), source).unwrap();
            }
        }
    }
}

pub fn print() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let mut preparation = Role::Prepare.command(folder);
    if let Some(input) = env::var_os(workload::INPUT_VARIABLE) {
        preparation.env(workload::INPUT_VARIABLE, std::path::absolute(input).unwrap());
    }
    assert!(preparation.status().unwrap().success());
    for (name, target) in [("vulkan", Target::Vulkan), ("essl", Target::Essl)] {
        let command = || translate(name, &folder.join(OURS), &folder.join(name));
        let mut warm = command();
        warm.env_remove("GLSLATE_CACHE").env("GLSLATE_CACHE_DIR", folder.join("cache"));
        let library = Role::Library(target).command(folder);
        for (side, ours) in [("the command", command()), ("the library", library), ("the disk cache", warm)] {
            print_ratio(&format!("{name}: the peer against {side}"), Role::Peer(target).command(folder), ours);
        }
    }
}
