//! A linked stage to SPIR-V: typed tree to naga IR, naga's validator and writer, then the patch.
//!
//! Only what `main` reaches is lowered, on first use, so dead code cannot change the output. What naga's IR cannot
//! say is lowered to a stand-in and noted in a [`Patch`], which one pass applies to naga's SPIR-V.

mod blocks;
mod builder;
mod builtin;
mod clipping;
mod constants;
mod construct;
mod dispatch;
mod driver_uniform;
mod emulate;
mod entry;
mod execution_modes;
mod expression;
mod formula;
mod function;
mod gather;
mod inlining;
mod inputs;
mod interface;
mod interpolate;
mod long_arrays;
mod lookup;
mod loops;
mod loose;
mod opaque;
mod operator;
mod out_parameters;
mod outputs;
mod packing;
mod patch;
mod place;
mod resources;
mod spending;
mod split;
mod statement;
mod stub;
mod subgroup;
mod target;
mod texture;
mod texture_query;
mod types;
mod wide;
mod work_group;
mod zero;

use std::cell::OnceCell;

use naga::Handle;
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rustc_hash::FxHashMap;
use tracing::debug_span;

pub(crate) use self::loose::OwnLayout;
pub(crate) use self::packing::with_packed_varyings;
pub(crate) use self::spending::Spending;
pub(crate) use self::target::Target;

use self::builder::Builder;
use self::clipping::Distances;
use self::constants::Constants;
use self::dispatch::Dispatches;
use self::emulate::plan::Plan;
use self::function::{Callee, Instance};
use self::loose::LooseBlock;
use self::out_parameters::Carrier;
use self::outputs::Publication;
use self::patch::Patch;
use self::resources::Resources;
use self::stub::StubKey;
use self::target::TargetProperties;
use self::types::NagaTypes;
use self::work_group::WorkGroup;
use crate::arena::Table;
use crate::emulation::{OwnResource, OwnUniform, Shortfall};
use crate::essl_templates::clipper::{Clipper, Varying};
use crate::glsl::tree::{Global, Module};
use crate::glsl::types::{Type, Types};
use crate::link::{Linked, LinkedStage};
use crate::{Device, GlState, TranslateError, TranslateOptions, limits};

/// The name of the Vulkan block that holds the loose uniforms.
pub(crate) const LOOSE_BLOCK: &str = "glslate_Loose";

/// One stage's SPIR-V, and what later steps would otherwise have to parse it to learn.
#[derive(Hash)]
pub(crate) struct Lowered {
    pub words: Vec<u32>,
    pub facts: StageFacts,
    /// ESSL definitions of the built-in functions that it calls and the device lacks.
    pub polyfills: Vec<String>,
    /// The geometry stage to add after it.
    pub clipper: Option<Clipper>,
    pub spending: Spending,
    /// On Vulkan, the uniforms of glslate's own that it reads, with their offsets.
    pub own_uniforms: Vec<(OwnUniform, u32)>,
    /// On Vulkan, the descriptors that emulation adds, with their bindings.
    pub own_resources: Vec<(OwnResource, u32)>,
}

#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct StageFacts {
    /// It has an array of arrays of samplers, images or blocks.
    pub has_nested_resource_arrays: bool,
    pub has_loose_block: bool,
    pub indexes_loose_block_at_run_time: bool,
    pub reads_base_vertex: bool,
    pub reads_counters: bool,
    /// It reads its own colour outputs, for what the draw buffers hold.
    pub fetches_framebuffer: bool,
    /// A bit for each draw buffer that it reads as an input attachment.
    pub input_attachments: u32,
    pub has_second_source: bool,
    /// It is a fragment stage, and one of the program's own varyings reaches it flat.
    pub has_flat_varyings: bool,
    pub needs_fine_derivatives: bool,
    pub folds_work_group: bool,
    pub emulates_subgroups: bool,
    pub packs_varyings: bool,
    pub shortfall: Option<Shortfall>,
    /// One more than the highest location of the inputs that emulation adds, and of such outputs.
    pub added_locations: [u32; 2],
    /// How deep its branches and loops nest, `else if` included.
    pub nesting: u32,
    /// How many branches and loops it has.
    pub branches: u32,
    pub functions: u32,
    pub shared_slice_bytes: u32,
}

/// The result of a naga expression.
type Value = Handle<naga::Expression>;

struct Lowerer<'a> {
    program: &'a Linked,
    stage: &'a LinkedStage,
    module: &'a Module,
    types: &'a Types,
    target: TargetProperties,
    device: &'a Device,
    state: &'a GlState,
    plan: Plan,
    group: WorkGroup,
    ir: naga::Module,
    patch: Patch,
    /// The function being built. Lowering a callee sets it aside.
    builder: Builder,
    naga_types: NagaTypes,
    constants: Constants,
    resources: Resources,
    loose: LooseBlock,
    /// The variable that each global's loads and stores go to.
    variables: Table<Global, Option<Handle<naga::GlobalVariable>>>,
    /// The private globals that are too large for a zero initializer.
    large_globals: Vec<(Handle<naga::GlobalVariable>, Type)>,
    publication: Publication,
    packed: packing::PackedVariables,
    distances: Distances,
    /// The outputs that a clipper takes.
    unclipped: Vec<Varying>,
    emulated: emulate::Declared,
    functions: FxHashMap<Instance, Callee>,
    carriers: FxHashMap<Carrier, Handle<naga::GlobalVariable>>,
    stubs: FxHashMap<StubKey, Handle<naga::Function>>,
    dispatches: Dispatches,
    subgroups: subgroup::Subgroups,
    /// Found only for a program that has a block among its varyings.
    interpolates_block: OnceCell<bool>,
    facts: StageFacts,
    polyfills: Vec<String>,
    spending: Spending,
    /// The operations made so far.
    size: usize,
    /// The parts of the source that have been read so far, which need not have made any operation.
    visits: usize,
    /// The levels of [`Lowerer::deeper`] that are open, in all functions.
    depth: u32,
    /// The scalars of its private and shared globals.
    private_scalars: u64,
    /// The first thing met that the target lacks. Lowering finishes the operations at hand with stand-ins.
    refusal: Option<TranslateError>,
}

pub(crate) fn lower(
    program: &Linked,
    stage: &LinkedStage,
    target: Target,
    options: &TranslateOptions,
) -> Result<Lowered, TranslateError> {
    let module = &*stage.module;
    let target = TargetProperties::of(target, program, options);
    let plan = Plan::new(program, &target, &options.gl_state);
    let mut lowerer = Lowerer {
        program,
        stage,
        module,
        types: &stage.types,
        target,
        device: &options.device,
        state: &options.gl_state,
        plan,
        group: WorkGroup::new(stage, target.group_limits),
        ir: naga::Module::default(),
        patch: Patch::default(),
        builder: Builder::default(),
        naga_types: NagaTypes::default(),
        constants: Constants::default(),
        resources: Resources::default(),
        loose: LooseBlock::new(OwnLayout::new(program, &options.gl_state)),
        variables: Table::new(&module.globals, |_| None),
        large_globals: Vec::new(),
        publication: Publication::default(),
        packed: packing::PackedVariables::default(),
        distances: Distances::default(),
        unclipped: Vec::new(),
        emulated: emulate::Declared::default(),
        functions: FxHashMap::default(),
        carriers: FxHashMap::default(),
        stubs: FxHashMap::default(),
        dispatches: Dispatches::default(),
        subgroups: subgroup::Subgroups::default(),
        interpolates_block: OnceCell::new(),
        facts: StageFacts { shortfall: plan.shortfall, ..StageFacts::default() },
        polyfills: Vec::new(),
        spending: Spending::default(),
        size: 0,
        visits: 0,
        depth: 0,
        private_scalars: 0,
        refusal: None,
    };
    debug_span!("lower").in_scope(|| lowerer.entry_point());
    // naga recurses over nested blocks, even to drop them.
    let stack = (256 << 10) + lowerer.facts.nesting as usize * (32 << 10);
    let words = stacker::maybe_grow(stack, stack, || {
        let ir = std::mem::take(&mut lowerer.ir);
        match lowerer.refusal.take() {
            Some(refusal) => Err(refusal),
            None => write(&ir).map_err(|reason| TranslateError::Internal { stage: module.stage, reason }),
        }
    })?;
    Ok(Lowered {
        spending: lowerer.finish_spending(),
        words: debug_span!("patch").in_scope(|| lowerer.patch.apply(&words)),
        clipper: lowerer.finish_clipper(),
        facts: lowerer.facts,
        polyfills: lowerer.polyfills,
        own_uniforms: lowerer.loose.read,
        own_resources: lowerer.resources.own,
    })
}

fn write(ir: &naga::Module) -> Result<Vec<u32>, String> {
    // The linker makes the layouts and bindings, and GLSL allows derivatives in any control flow.
    let checks = ValidationFlags::EXPRESSIONS | ValidationFlags::BLOCKS | ValidationFlags::CONSTANTS;
    // The front end has checked the shader, so these only catch our own faults. The writer needs the rest.
    let checks = if cfg!(any(debug_assertions, fuzzing)) { checks } else { ValidationFlags::empty() };
    let info = debug_span!("validate").in_scope(|| Validator::new(checks, Capabilities::all()).validate(ir));
    let info = info.map_err(|error| format!("naga's validator: {:?}", error.as_inner()))?;
    // WebGPU's guards are all off: GLSL has none.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        fake_missing_bindings: true,
        binding_map: spv::BindingMap::default(),
        capabilities: None,
        bounds_check_policies: naga::proc::BoundsCheckPolicies::default(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        ray_query_initialization_tracking: false,
        trace_ray_argument_validation: false,
        use_storage_input_output_16: false,
        debug_info: None,
        task_dispatch_limits: None,
        mesh_shader_primitive_indices_clamp: false,
        emit_int_div_checks: false,
    };
    let _span = debug_span!("write_spirv").entered();
    spv::write_vec(ir, &info, &options, None).map_err(|error| format!("naga's writer: {error}"))
}

impl Lowerer<'_> {
    fn refuse(&mut self, reason: impl std::fmt::Display) {
        let stage = self.module.stage;
        self.refusal.get_or_insert_with(|| TranslateError::Unsupported { stage, reason: reason.to_string() });
    }

    /// Whether the result will be thrown away. Whatever can make much code from little source asks first.
    fn is_abandoned(&mut self) -> bool {
        if self.size > limits::OPERATIONS {
            self.refuse(format_args!("it comes to more than {} operations", limits::OPERATIONS));
        }
        if self.visits > limits::VISITS {
            self.refuse("its functions are too long, counting each once for every set of samplers");
        }
        self.refusal.is_some()
    }

    /// One level of the recursion over statements, expressions and calls.
    #[inline]
    fn deeper<R>(&mut self, level: impl FnOnce(&mut Self) -> R) -> R {
        self.depth += 1;
        let result = limits::recurse(|| level(self));
        self.depth -= 1;
        result
    }
}
