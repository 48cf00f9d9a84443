//! `glslate opt`: runs passes on any compiler's SPIR-V.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use glslate::passes::{self, Module, Outcome, PassError, Split};

use crate::excerpt::printable;
use crate::files::folder_of;
use crate::wrong_call::WrongCall;

const PASSES: &str = "Passes:
  flatten-xfb-blocks=BLOCK[,BLOCK]         Make each member of an in or out block a variable, BLOCK_member
  zero-base-vertex                         Make gl_BaseVertex read 0, for non-indexed draws
  ubo-to-push-constants=NAME               Move a uniform block to push constants
  legalize-multidim-array                  Give arrays of arrays of resources one dimension
  split-descriptors=composites|arrays|all  Make each member or element of a resource a variable";

#[derive(clap::Args)]
#[command(after_help = PASSES)]
pub struct Args {
    /// A pass to run; repeat it for more, which run in order
    #[arg(long = "pass", value_name = "NAME[=ARG]", required = true, value_parser = parse_pass)]
    passes: Vec<(String, Pass)>,
    /// A SPIR-V file, or the stages of one program, which are then changed all or none
    #[arg(value_name = "IN.spv", required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write; for several inputs, the folder
    #[arg(short, long, value_name = "OUT.spv")]
    output: PathBuf,
    /// The device's maxPushConstantsSize
    #[arg(long, value_name = "BYTES", default_value_t = 128)]
    max_push_constants: u32,
}

#[derive(Clone)]
enum Pass {
    FlattenXfbBlocks(Vec<String>),
    ZeroBaseVertex,
    UboToPushConstants(String),
    LegalizeMultidimArray,
    SplitDescriptors(Split),
}

fn parse_pass(text: &str) -> Result<(String, Pass), String> {
    let (name, argument) = text.split_once('=').unwrap_or((text, ""));
    let pass = match (name, argument) {
        ("flatten-xfb-blocks", blocks) if blocks.split(',').all(|block| !block.trim().is_empty()) => {
            Pass::FlattenXfbBlocks(blocks.split(',').map(|block| block.trim().to_owned()).collect())
        }
        ("zero-base-vertex", "") => Pass::ZeroBaseVertex,
        ("ubo-to-push-constants", block) if !block.is_empty() => Pass::UboToPushConstants(block.to_owned()),
        ("legalize-multidim-array", "") => Pass::LegalizeMultidimArray,
        ("split-descriptors", "composites") => Pass::SplitDescriptors(Split::Composites),
        ("split-descriptors", "arrays") => Pass::SplitDescriptors(Split::Arrays),
        ("split-descriptors", "all") => Pass::SplitDescriptors(Split::All),
        _ => return Err(format!("no pass has this form\n\n{PASSES}")),
    };
    Ok((name.to_owned(), pass))
}

impl Args {
    fn run_pass(&self, pass: &Pass, stages: &mut [Module]) -> Result<Outcome, PassError> {
        match pass {
            Pass::FlattenXfbBlocks(blocks) => passes::flatten_xfb_blocks(stages, blocks, &mut []),
            Pass::ZeroBaseVertex => passes::zero_base_vertex(stages),
            Pass::UboToPushConstants(name) => passes::ubo_to_push_constants(stages, name, self.max_push_constants),
            Pass::LegalizeMultidimArray => passes::legalize_multidim_array(stages),
            Pass::SplitDescriptors(split) => passes::split_descriptors(stages, *split),
        }
    }

    fn outputs(&self) -> Result<Vec<PathBuf>, WrongCall> {
        if self.inputs.len() == 1 && !self.output.is_dir() {
            return Ok(vec![self.output.clone()]);
        }
        let names = self.inputs.iter().map(|input| input.file_name().unwrap_or_default());
        if names.clone().collect::<HashSet<_>>().len() < self.inputs.len() {
            return Err(WrongCall("two inputs have one file name, so their outputs would too".into()));
        }
        Ok(names.map(|name| self.output.join(name)).collect())
    }
}

/// A pass that declines leaves the program as it was, which is no failure. After an error nothing is written.
pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let outputs = args.outputs()?;
    let read = |path: &PathBuf| -> anyhow::Result<Module> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Module::from_bytes(&bytes).with_context(|| path.display().to_string())
    };
    let mut stages = args.inputs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    for (name, pass) in &args.passes {
        match args.run_pass(pass, &mut stages).with_context(|| name.clone())? {
            Outcome::Changed => eprintln!("{name}: changed"),
            Outcome::Declined(reason) => eprintln!("{name}: declined: {}", printable(reason)),
            _ => eprintln!("{name}: unchanged"),
        }
    }
    for (module, path) in stages.iter().zip(outputs) {
        write(&path, module).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write(path: &Path, module: &Module) -> std::io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    fs::write(path, module.to_bytes())
}
