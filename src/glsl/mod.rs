//! The front end: preprocess, parse, check.

pub(crate) mod builtins;
mod check;
mod extension;
pub(crate) mod fold;
pub(crate) mod language;
pub(crate) mod leniency;
mod lexer;
pub(crate) mod memory;
pub(crate) mod names;
mod number;
pub(crate) mod operator;
mod parse;
mod preprocess;
pub(crate) mod report;
pub(crate) mod routines;
pub(crate) mod source;
pub(crate) mod subroutines;
mod syntax;
mod token;
pub(crate) mod tree;
pub(crate) mod types;
mod window;
pub(crate) mod words;

use tracing::debug_span;

use self::check::Origin;
use self::names::Names;
use self::parse::LeftOut;
use self::report::Report;
use self::source::{LineMark, Position, Source};
use self::tree::Module;
use crate::{CompileOptions, Dialect, Stage, limits};

/// Whether any version of GLSL or ESSL gives a word a meaning.
pub(crate) fn is_language_word(word: &str) -> bool {
    words::classify(word) != words::Word::Name
        || words::reserved(word).is_some()
        || words::builtin_type(word).is_some()
        || !builtins::functions::overloads(word).is_empty()
        || builtins::textures::TextureFunction::named(word, Stage::Fragment).is_some()
}

/// One shader's source, and how it was asked to be compiled.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub source: &'a Source,
    pub options: &'a CompileOptions,
}

impl Unit<'_> {
    /// How many positions it takes up, the one past its end included.
    pub fn positions(&self) -> usize {
        self.source.bytes().len() + 1
    }
}

/// Compiles one or more shaders of a stage into one module, each with a file scope of its own. There is no module
/// after an error. The line marks are the last shader's.
pub(crate) fn compile(stage: Stage, units: &[Unit<'_>], report: &mut Report) -> (Option<Module>, Vec<LineMark>) {
    let bytes: usize = units.iter().map(Unit::positions).sum();
    if bytes > limits::SOURCE_BYTES {
        report.error(Position(0), format_args!("the source is larger than {} MiB", limits::SOURCE_BYTES >> 20));
        return (None, Vec::new());
    }
    let mut module = Module::new(stage, Names::for_source(bytes));
    let mut line_marks = Vec::new();
    let mut base = Position(0);
    let unreached = units.len() == 1 && report.is_lenient();
    for unit in units {
        let names = &mut module.names;
        let text = debug_span!("preprocess")
            .in_scope(|| preprocess::preprocess(unit.source, base, stage, unit.options, names, report));
        line_marks = text.line_marks;
        if text.language.is_from_spirv {
            report.allow_all_liberties();
        }
        // Later phases would only report the consequences of an earlier one's errors.
        if report.has_errors() {
            break;
        }
        let left_out = LeftOut { unnamed: unit.options.drops_unnamed_functions, unreached };
        let syntax =
            debug_span!("parse").in_scope(|| parse::parse(&text.tokens, &text.language, left_out, names, report));
        drop(text.tokens);
        if report.has_errors() {
            break;
        }
        debug_span!("check")
            .in_scope(|| check::check(&syntax, text.language, Origin::Shader(base), &mut module, report));
        if let Some(count) = unit.options.counter_bindings {
            check::counter_bindings(&module, count, report);
        }
        base.0 += unit.positions() as u32;
    }
    if !report.has_errors() {
        subroutines::finish(&mut module, report);
    }
    if let Some(source) = routines::source(module.contents).filter(|_| !report.has_errors()) {
        add_routines(&source, base, &mut module, report);
    }
    if report.has_errors() {
        return (None, line_marks);
    }
    check::size_arrays(&mut module);
    (Some(module), line_marks)
}

/// They are a file scope of their own, and share nothing with the shaders. Only a limit that those have all but reached
/// can fail them.
fn add_routines(source: &Source, base: Position, module: &mut Module, report: &mut Report) {
    let (mut own, options) = (Report::new(Dialect::Lenient), CompileOptions::default());
    let text = preprocess::preprocess(source, base, module.stage, &options, &mut module.names, &mut own);
    if !own.has_errors() {
        let syntax = parse::parse(&text.tokens, &text.language, LeftOut::default(), &mut module.names, &mut own);
        let first = module.functions.len();
        if !own.has_errors() {
            check::check(&syntax, text.language, Origin::Routines, module, &mut own);
        }
        module.routines = module.functions.since(first);
    }
    report.adopt_errors(own, |_| Position(0));
}
