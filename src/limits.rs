//! Every bound that glslate sets on its input. `docs/language.md` lists them.

/// Bytes of one stage's sources.
pub(crate) const SOURCE_BYTES: usize = 64 << 20;
/// Bytes of GLSL that one SPIR-V module is written as, counting those in a loop or a `switch` again for each.
pub(crate) const DECOMPILED_BYTES: usize = 64 << 20;
/// Tokens of one shader once it is preprocessed.
pub(crate) const TOKENS: usize = 8 << 20;
/// Tokens that macros and directives may read and make in one shader.
pub(crate) const EXPANDED_TOKENS: usize = 8 << 20;
/// Different names and numbers in one stage.
pub(crate) const SPELLINGS: usize = 1 << 20;
/// Characters of a name or a number.
pub(crate) const TOKEN_BYTES: usize = 32_768;
/// Names that one shader declares: variables, parameters, members and functions.
pub(crate) const DECLARATIONS: usize = 500_000;
/// Operators between an expression and its deepest operand, as in `a + b + c`, which does not nest.
pub(crate) const EXPRESSION_DEPTH: u32 = 100_000;
/// The checker's work that does not follow from a source's length: scalars folded, declarations compared, layouts read.
pub(crate) const CHECK_STEPS: u64 = 16 << 20;
/// About what a program's reflection may take, since an array of structs is listed member by member.
pub(crate) const REFLECTION_BYTES: u64 = 128 << 20;
/// Nesting of parentheses, statements, structs and macro arguments. An `else if` chain is not nesting.
pub(crate) const NESTING: u32 = 256;
/// Arms of one `else if` chain.
pub(crate) const ELSE_IF_ARMS: u32 = 1000;
/// Scalars in one type.
pub(crate) const TYPE_COMPONENTS: u64 = 1 << 26;
/// Arrays and structs inside one another.
pub(crate) const TYPE_DEPTH: u32 = 32;
/// Bytes of one uniform or storage block, not counting an unsized array.
pub(crate) const BLOCK_BYTES: u64 = 1 << 30;
/// Members of one struct or block.
pub(crate) const MEMBERS: usize = 4096;
/// Labels of one `switch`: SPIR-V allows 16,383.
pub(crate) const SWITCH_LABELS: usize = 16_000;
/// Scalars in all of a shader's constants.
pub(crate) const CONSTANT_COMPONENTS: usize = 16 << 20;
/// Parts of a constructor or a constant array: a SPIR-V instruction holds 65,535 words.
pub(crate) const COMPOSITE_PARTS: usize = 65_000;
/// Functions in one translated stage. One that takes samplers counts once for each set that it is called with.
pub(crate) const FUNCTION_INSTANCES: u32 = 10_000;
/// Operands that lowering reads in those functions.
pub(crate) const VISITS: usize = 8 << 20;
/// Operators, blocks and calls between `main` and a call. Each takes some of our stack while the callee is lowered.
pub(crate) const CALL_DEPTH: u32 = 120_000;
/// Parameters of a function that is called. This and the next two are what SPIR-V promises that a driver takes.
pub(crate) const PARAMETERS: usize = 255;
/// Globals that one translated stage uses.
pub(crate) const GLOBALS: usize = 65_000;
/// Branches and loops inside one another, each `else if` counting as a level.
pub(crate) const BLOCK_DEPTH: u32 = 1020;
/// Operations and scalars of constants in one translated stage, whole structs being compared or copied part by part.
pub(crate) const OPERATIONS: usize = 1_000_000;
/// Operations of one stage once every call is inlined, and each scalar of an array or a struct that it holds or copies.
pub(crate) const INLINED_OPERATIONS: u64 = 500_000;
/// The time that SPIRV-Cross may be expected to take over one stage, as `essl::workload` estimates it.
pub(crate) const ESSL_WORK: std::time::Duration = std::time::Duration::from_secs(3);
/// Errors reported for one compile.
pub(crate) const ERRORS: usize = 50;

pub(crate) const VERTEX_ATTRIBUTES: u32 = 16;
pub(crate) const DRAW_BUFFERS: u32 = 8;
pub(crate) const CLIP_DISTANCES: u32 = 8;
pub(crate) const TEXTURE_COORDINATES: u32 = 8;
pub(crate) const LIGHTS: u32 = 8;
pub(crate) const PATCH_VERTICES: u32 = 32;
pub(crate) const GEOMETRY_VERTICES: u32 = 256;
pub(crate) const GEOMETRY_INVOCATIONS: u32 = 32;
pub(crate) const VARYING_LOCATIONS: u32 = 32;
pub(crate) const UNIFORM_LOCATIONS: u32 = 1 << 16;
pub(crate) const CAPTURE_BUFFERS: u32 = 4;
pub(crate) const VERTEX_STREAMS: u32 = 4;
/// `gl_MaxTransformFeedbackInterleavedComponents`
pub(crate) const CAPTURED_COMPONENTS: u32 = 64;
/// Of one stage.
pub(crate) const SUBROUTINES: u32 = 256;
pub(crate) const SUBROUTINE_LOCATIONS: u32 = 1024;
/// Well above what passes between two stages, with the system values.
pub(crate) const CAPTURED_VECTORS: u64 = 256;
pub(crate) const LOCAL_SIZE: [u32; 3] = [1024, 1024, 64];
pub(crate) const LOCAL_INVOCATIONS: u32 = 1024;

/// Runs one level of a recursion over a shader, on a fresh stack if the caller's is nearly spent.
///
/// On Android a thread's stack is of unknown size, so the outermost call always maps a new one. A compile, a link and
/// the work on each stage therefore start with a call, or every declaration and statement would pay for that.
#[inline]
pub(crate) fn recurse<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
