//! From an application's SPIR-V to GLSL for our own front end.
//!
//! Each instruction becomes a statement, and each id a name such as `v12`. Nothing here trusts the module, and nothing
//! validates it in full either: the front end checks the types of what is written, and holds it to its limits.

mod atomics;
mod builtins;
mod constants;
mod expressions;
mod extended;
mod flow;
mod functions;
mod images;
mod modes;
mod numbers;
mod statements;
mod subgroups;
mod types;
mod values;
mod variables;

use std::fmt::{Display, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ExecutionModel, Op};

use self::builtins::Redeclarations;
use self::functions::Body;
use self::types::Type;
use self::values::Value;
use crate::spirv::{Id, Instruction, Module, Section, Target, read_string, string_len};
use crate::{Stage, limits};

/// Why [`spirv_to_glsl`] gave no shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpecializeError {
    /// The module has no entry point of this name for the stage.
    #[error("the module has no {0} entry point `{1}`")]
    NoSuchEntryPoint(Stage, String),
    /// No constant has this `SpecId`.
    #[error("the module has no specialization constant {0}")]
    NoSuchConstant(u32),
    /// The module is not valid for OpenGL, or is past a limit.
    #[error("{0}")]
    Refused(String),
}

type Written<T = ()> = Result<T, SpecializeError>;

fn refuse<T>(reason: impl Display) -> Written<T> {
    Err(SpecializeError::Refused(reason.to_string()))
}

fn unsupported<T>(what: impl std::fmt::Debug) -> Written<T> {
    refuse(format_args!("SPIR-V's {what:?} is not supported in OpenGL"))
}

/// An instruction's first operands.
fn words<const N: usize>(instruction: &Instruction) -> Written<[u32; N]> {
    match instruction.operands.first_chunk() {
        Some(&first) => Ok(first),
        None => refuse(format_args!("Op{:?} lacks an operand", instruction.op)),
    }
}

fn ids<const N: usize>(instruction: &Instruction) -> Written<[Id; N]> {
    Ok(words(instruction)?.map(Id))
}

/// An instruction's result, and the type of that.
fn result_of(instruction: &Instruction) -> Written<(Id, Id)> {
    let result = instruction.result.zip(instruction.result_type);
    result.map_or_else(|| unsupported(instruction.op), Ok)
}

/// `glSpecializeShader`: writes one entry point of a module as GLSL for [`Shader::compile`](crate::Shader::compile).
///
/// `constants` has the `SpecId` and the bits of each constant that is not to keep its default. The names in the GLSL
/// follow from locations and bindings, by which its stages then link as `ARB_gl_spirv` says.
pub fn spirv_to_glsl(
    module: &Module,
    stage: Stage,
    entry_point: &str,
    constants: &[(u32, u32)],
) -> Result<String, SpecializeError> {
    let _span = tracing::debug_span!("decompile").entered();
    let entry = EntryPoint::find(module, stage, entry_point)?;
    let mut writer = Writer::new(module, stage, entry, constants);
    writer.check_specializations(constants)?;
    limits::recurse(|| writer.shader())
}

struct EntryPoint {
    function: Id,
    interface: FxHashSet<Id>,
    is_the_only_one: bool,
}

impl EntryPoint {
    fn find(module: &Module, stage: Stage, name: &str) -> Written<Self> {
        let wanted = match stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => ExecutionModel::TessellationControl,
            Stage::TessEvaluation => ExecutionModel::TessellationEvaluation,
            Stage::Geometry => ExecutionModel::Geometry,
            Stage::Fragment => ExecutionModel::Fragment,
            Stage::Compute => ExecutionModel::GLCompute,
        };
        let all =
            || module.section(Section::Entries).map(|(_, entry)| entry).filter(|entry| entry.op == Op::EntryPoint);
        let found = all().find_map(|entry| {
            let (&[model, function], rest) = entry.operands.split_first_chunk()?;
            let interface =
                rest.get(string_len(rest)?..).filter(|_| model == wanted as u32 && read_string(rest) == name)?;
            let interface = interface.iter().copied().map(Id).collect();
            Some(Self { function: Id(function), interface, is_the_only_one: all().count() == 1 })
        });
        found.ok_or_else(|| SpecializeError::NoSuchEntryPoint(stage, name.to_owned()))
    }
}

struct Writer<'a> {
    module: &'a Module,
    stage: Stage,
    entry: EntryPoint,
    specializations: FxHashMap<u32, u32>,
    /// The first argument of each decoration, or 0.
    decorations: FxHashMap<(Target, u32), u32>,
    types: FxHashMap<Id, Type>,
    values: FxHashMap<Id, Value>,
    /// The types that lie in uniform blocks and storage blocks.
    laid_out: FxHashSet<Id>,
    /// How often each name has been given out.
    names: FxHashMap<String, u32>,
    /// The entry point has the mode `Xfb`.
    captures: bool,
    redeclarations: Redeclarations,
    body: Body<'a>,
    text: String,
    /// The bytes of text that have been made or moved.
    spent: usize,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module, stage: Stage, entry: EntryPoint, constants: &[(u32, u32)]) -> Self {
        let decoration = |(_, instruction): (_, &Instruction)| {
            let (target, rest) = match (instruction.op, &instruction.operands[..]) {
                (Op::Decorate, [id, rest @ ..]) => (Id(*id).into(), rest),
                (Op::MemberDecorate, [id, member, rest @ ..]) => (Target::member(Id(*id), *member), rest),
                _ => return None,
            };
            Some(((target, *rest.first()?), rest.get(1).copied().unwrap_or(0)))
        };
        Self {
            module,
            stage,
            entry,
            specializations: constants.iter().copied().collect(),
            decorations: module.section(Section::Decorations).filter_map(decoration).collect(),
            types: FxHashMap::default(),
            values: FxHashMap::default(),
            laid_out: FxHashSet::default(),
            names: FxHashMap::default(),
            captures: false,
            redeclarations: Redeclarations::default(),
            body: Body::default(),
            text: String::new(),
            spent: 0,
        }
    }

    fn shader(&mut self) -> Written<String> {
        self.header()?;
        let functions = self.module.reached_from(self.entry.function);
        self.declarations(&functions)?;
        self.work_group_size()?;
        // Only the code tells which built-ins have to be declared before it.
        let (code, ()) = self.aside(|writer| writer.functions(&functions))?;
        self.redeclare_builtins()?;
        self.line(code)?;
        Ok(std::mem::take(&mut self.text))
    }

    fn declarations(&mut self, functions: &[Id]) -> Written {
        let module = self.module;
        // A literal that looks like a variable's id only has it declared needlessly.
        let code = functions.iter().flat_map(|&function| module.body(function));
        let mentioned: FxHashSet<u32> =
            code.flat_map(|(_, instruction)| instruction.operands.iter().copied()).collect();
        self.find_laid_out_types();
        for (_, instruction) in module.section(Section::Globals) {
            match (instruction.op, instruction.result) {
                (Op::Variable, Some(id)) => self.global_variable(instruction, mentioned.contains(&id.0))?,
                (Op::Line | Op::NoLine | Op::Nop | Op::ExtInst, _) => {}
                (_, Some(id)) if instruction.result_type.is_none() => self.declare_type(id, instruction)?,
                _ => self.constant(instruction)?,
            }
        }
        Ok(())
    }

    fn decoration(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target.into(), decoration as u32)).copied()
    }

    fn is_decorated(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    fn spend(&mut self, bytes: usize) -> Written {
        self.spent += bytes;
        if self.spent > limits::DECOMPILED_BYTES {
            return refuse(format_args!("the module takes more than {} MiB as GLSL", limits::DECOMPILED_BYTES >> 20));
        }
        Ok(())
    }

    fn line(&mut self, line: impl Display) -> Written {
        let start = self.text.len();
        writeln!(self.text, "{line}").expect("a string takes any text");
        self.spend(self.text.len() - start)
    }

    /// Takes what `write` writes out of the text, to be put back in another place.
    fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> Written<T>) -> Written<(String, T)> {
        let start = self.text.len();
        let outcome = write(self)?;
        Ok((self.text.split_off(start), outcome))
    }
}
