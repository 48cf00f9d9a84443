//! The rewrites of any compiler's SPIR-V.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use glslate::passes::{self, Module, PassError};

use crate::arguments::{choice, chosen, each, invalid, list, text, texts};
use crate::handles::{Handle, handle};
use crate::lent::{Lent, Memory};
use crate::status::{Result, Status, answer};

/// What a SPIR-V pass made of a program.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Rewrite {
    id: u64,
}
handle!(Rewrite => Lent<RewriteCode>);

/// A SPIR-V module.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Words {
    words: *const u32,
    word_count: usize,
}

impl Words {
    pub fn new(words: Vec<u32>, memory: &mut Memory) -> Self {
        Self { word_count: words.len(), words: memory.list(words) }
    }

    pub unsafe fn parse(&self) -> Result<Module> {
        // SAFETY: the caller vouches for the list.
        let words = unsafe { list(self.words, self.word_count, "words") }?;
        Module::from_words(words).map_err(|error| Status::InvalidSpirv.because(error))
    }
}

/// Which resources get a binding for each element or member.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Split {
    None,
    /// Structs that hold resources, and arrays of such structs.
    Composites,
    /// Arrays of samplers, images and buffer blocks.
    Arrays,
    All,
}
choice!(Split as optional passes::Split: Composites, Arrays, All);

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Outcome {
    Unchanged,
    Changed,
    /// The program has a shape that the pass cannot rewrite, so nothing was changed.
    Declined,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RewriteCode {
    outcome: Outcome,
    /// Why the pass declined, or NULL.
    reason: *const c_char,
    /// In the order in which they were given, whatever the outcome. They can go straight to another pass.
    modules: *const Words,
    module_count: usize,
    /// From glslate_flatten_xfb_blocks: the captures under their new names.
    captures: *const *const c_char,
    capture_count: usize,
}

unsafe fn rewrite(
    modules: *const Words,
    count: usize,
    mut captures: Vec<String>,
    pass: impl FnOnce(&mut [Module], &mut [String]) -> std::result::Result<passes::Outcome, PassError>,
) -> Result<Rewrite> {
    // SAFETY: the caller vouches for the list and its modules.
    let mut modules = unsafe { each(modules, count, "modules", |module| module.parse()) }?;
    let (outcome, reason) =
        match pass(&mut modules, &mut captures).map_err(|error| Status::PassFailed.because(error))? {
            passes::Outcome::Changed => (Outcome::Changed, None),
            passes::Outcome::Declined(reason) => (Outcome::Declined, Some(reason)),
            _ => (Outcome::Unchanged, None),
        };
    Ok(Rewrite::new(Lent::new(|memory| RewriteCode {
        outcome,
        reason: reason.map_or(ptr::null(), |reason| memory.text(&reason)),
        modules: memory.each(&modules, |module, memory| Words::new(module.to_words(), memory)),
        module_count: modules.len(),
        captures: memory.texts(&captures),
        capture_count: captures.len(),
    })))
}

/// Makes each named `in` or `out` block one variable for each member. Every pass takes all the stages of a program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_flatten_xfb_blocks(
    modules: *const Words,
    module_count: usize,
    blocks: *const *const c_char,
    block_count: usize,
    captures: *const *const c_char,
    capture_count: usize,
    out: Option<&mut MaybeUninit<Rewrite>>,
) -> Status {
    // SAFETY: the caller vouches for the three lists.
    answer(out, || unsafe {
        let (blocks, captures) = (texts(blocks, block_count, "blocks")?, texts(captures, capture_count, "captures")?);
        rewrite(modules, module_count, captures, |stages, names| passes::flatten_xfb_blocks(stages, &blocks, names))
    })
}

/// Gives each array of arrays of resources one dimension.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_legalize_multidim_array(
    modules: *const Words,
    module_count: usize,
    out: Option<&mut MaybeUninit<Rewrite>>,
) -> Status {
    // SAFETY: the caller vouches for the list.
    answer(out, || unsafe {
        rewrite(modules, module_count, Vec::new(), |stages, _| passes::legalize_multidim_array(stages))
    })
}

/// Gives the parts of structs or arrays of resources their own bindings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_split_descriptors(
    modules: *const Words,
    module_count: usize,
    split: MaybeUninit<Split>,
    out: Option<&mut MaybeUninit<Rewrite>>,
) -> Status {
    // SAFETY: the caller vouches for every argument.
    answer(out, || unsafe {
        let split = chosen(split)?.ok_or_else(|| invalid("GLSLATE_SPLIT_NONE leaves this pass nothing to split"))?;
        rewrite(modules, module_count, Vec::new(), |stages, _| passes::split_descriptors(stages, split))
    })
}

/// Moves the uniform block of this name to push constants, of which the device has `max_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_ubo_to_push_constants(
    modules: *const Words,
    module_count: usize,
    block: *const c_char,
    max_bytes: u32,
    out: Option<&mut MaybeUninit<Rewrite>>,
) -> Status {
    // SAFETY: the caller vouches for the list and the string.
    answer(out, || unsafe {
        let block = text(block, "block")?;
        rewrite(modules, module_count, Vec::new(), |stages, _| passes::ubo_to_push_constants(stages, block, max_bytes))
    })
}

/// Makes each load of BaseVertex a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_zero_base_vertex(
    modules: *const Words,
    module_count: usize,
    out: Option<&mut MaybeUninit<Rewrite>>,
) -> Status {
    // SAFETY: the caller vouches for the list.
    answer(out, || unsafe { rewrite(modules, module_count, Vec::new(), |stages, _| passes::zero_base_vertex(stages)) })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_rewrite_code(rewrite: Rewrite, out: Option<&mut MaybeUninit<RewriteCode>>) -> Status {
    answer(out, || Ok(rewrite.object()?.view()))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_rewrite_free(rewrite: Rewrite) -> Status {
    rewrite.free()
}
