//! Translating for OpenGL ES.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::arguments::Choice;
use crate::facts::Facts;
use crate::handles::{Handle, handle};
use crate::lent::{Lent, Memory};
use crate::program::Program;
use crate::shader::Stage;
use crate::status::{Status, answer};
use crate::translation::{TranslateOptions, read_options};

/// One variant of a program, in ESSL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Essl {
    id: u64,
}
handle!(Essl => Lent<EsslCode>);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct EsslStage {
    stage: Stage,
    source: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct EsslCode {
    /// In pipeline order. Emulation may add a stage.
    stages: *const EsslStage,
    stage_count: usize,
    /// The names to give the driver's glTransformFeedbackVaryings.
    captures: *const *const c_char,
    capture_count: usize,
    facts: Facts,
}

impl EsslCode {
    fn new(own: &glslate::Essl, memory: &mut Memory) -> Self {
        Self {
            stages: memory.each(&own.stages, |(stage, source), memory| EsslStage {
                stage: Stage::of(*stage),
                source: memory.text(source),
            }),
            stage_count: own.stages.len(),
            captures: memory.texts(&own.captures),
            capture_count: own.captures.len(),
            facts: Facts::new(own.facts, own.shortfall, memory),
        }
    }
}

/// Writes every stage as ESSL. Another call, for another device or state, repeats only this last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_program_to_essl(
    program: Program,
    options: Option<&TranslateOptions>,
    out: Option<&mut MaybeUninit<Essl>>,
) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for the options.
        let essl = program.object()?.program.to_essl(&unsafe { read_options(options) }?)?;
        Ok(Essl::new(Lent::new(|memory| EsslCode::new(&essl, memory))))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_essl_code(essl: Essl, out: Option<&mut MaybeUninit<EsslCode>>) -> Status {
    answer(out, || Ok(essl.object()?.view()))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_essl_free(essl: Essl) -> Status {
    essl.free()
}
