//! Adreno links a capture of `Block.member` and records nothing, so the block becomes plain variables.
//!
//! ```text
//! before   out Block { vec4 a; flat int b; } block;
//! after    out vec4 Block_a;  flat out int Block_b;  struct Block { vec4 a; int b; } block;
//!          Block_a = block.a;  Block_b = block.b;            at each return, or before each EmitVertex
//! ```
//!
//! An input is copied the other way when the shader starts. Declines tessellation control outputs, built-in blocks,
//! members with their own `Component`, `XfbBuffer`, `XfbStride` or `Stream`, a new name that is taken, a pointer
//! that it cannot follow, such as one given to `interpolateAtSample`, and more than 65,536 copies.

mod members;

use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, ExecutionModel, Op, StorageClass};

use self::members::Member;
use super::{Module, Outcome, PassError, Stop, cannot_follow, decline, rewrite};
use crate::spirv::{Handle, Id, Instruction, Length, Pointers, Target, Type, Uses, Variable};

/// Each member is copied at each return, or for each vertex, so a small module could grow without bound.
const MAX_COPIES: u64 = 1 << 16;

/// Replaces each named input or output block by one variable for each member, `Block_member`.
///
/// `captures` are names for `glTransformFeedbackVaryings`. Those in a block that was flattened are rewritten:
/// `Block.m[2]` becomes `Block_m[2]`, and `Block[1].s.x` becomes `Block_1_s_x`.
pub fn flatten_xfb_blocks(
    stages: &mut [Module],
    blocks: &[impl AsRef<str>],
    captures: &mut [String],
) -> Result<Outcome, PassError> {
    let is_named = |name: &str| blocks.iter().any(|block| block.as_ref() == name);
    flatten_where(stages, |_, _, name| is_named(name), captures)
}

/// `chosen` is asked about a stage's index, a storage class and a block's name.
pub(crate) fn flatten_where(
    stages: &mut [Module],
    chosen: impl Fn(usize, StorageClass, &str) -> bool,
    captures: &mut [String],
) -> Result<Outcome, PassError> {
    let plan_program = |stages: &[Module]| {
        let plan_stage = |(stage, module)| plan(module, |class, name| chosen(stage, class, name));
        stages.iter().enumerate().map(plan_stage).collect()
    };
    rewrite(stages, plan_program, |module, blocks: Vec<Block>| {
        for block in blocks {
            if block.variable.class == StorageClass::Output {
                block.members.iter().for_each(|member| member.rename(captures));
            }
            apply(module, &block);
        }
    })
}

struct Block {
    variable: Variable,
    /// The length of the outer array, in a stage that sees several vertices.
    vertices: Option<u32>,
    members: Vec<Member>,
    pointers: Pointers,
    /// The instructions before which the copies go.
    sites: Vec<Handle>,
    /// The structs that carry decorations which a private variable must not have.
    structs: Vec<Id>,
}

fn plan(module: &Module, chosen: impl Fn(StorageClass, &str) -> bool) -> Result<Option<Vec<Block>>, Stop> {
    let named = |variable: Variable| {
        let ty = module.dimensions(variable.ty).1;
        let is_interface = matches!(variable.class, StorageClass::Input | StorageClass::Output);
        let name = (is_interface && module.is_block(ty)).then(|| module.name(ty))??;
        chosen(variable.class, &name).then_some((variable, name))
    };
    let found: Vec<(Variable, String)> = module.variables().filter_map(named).collect();
    if found.is_empty() {
        return Ok(None);
    }
    let uses = Uses::new(module);
    let blocks = found.iter().map(|(variable, name)| plan_block(module, &uses, *variable, name));
    let blocks = blocks.collect::<Result<Vec<_>, _>>()?;
    check_names(module, &blocks)?;
    check_types(module, &blocks)?;
    let copies =
        |block: &Block| block.members.len() as u64 * block.sites.len() as u64 * u64::from(block.vertices.unwrap_or(1));
    if blocks.iter().map(copies).sum::<u64>() > MAX_COPIES {
        return decline(format!("the members would be copied in more than {MAX_COPIES} places"));
    }
    Ok(Some(blocks))
}

fn plan_block(module: &Module, uses: &Uses, variable: Variable, name: &str) -> Result<Block, Stop> {
    let (vertices, ty) = match (has_vertex_index(module, variable, name)?, module.ty(variable.ty)) {
        (false, _) => (None, variable.ty),
        (true, Type::Array { element, length: Length::Known(length @ ..=members::MAX_PARTS) }) => {
            (Some(length), element)
        }
        (true, _) => return decline(format!("`{name}` has no fixed number of vertices")),
    };
    let members = members::list(module, variable, ty, name)?;
    let pointers = Pointers::follow(module, uses, variable).map_err(|used| cannot_follow(module, variable, used))?;
    let is_laid_out = |&ty: &Id| module.is_block(ty) || any_member_has(module, ty, Decoration::Offset);
    let structs = module.types_within(ty).into_iter().filter(is_laid_out).collect();
    Ok(Block { variable, vertices, members, pointers, sites: copy_sites(module, variable, name)?, structs })
}

fn any_member_has(module: &Module, ty: Id, decoration: Decoration) -> bool {
    let Type::Struct(members) = module.ty(ty) else { return false };
    (0..members.len() as u32).any(|member| module.is_decorated(Target::member(ty, member), decoration))
}

/// Whether the outermost array counts vertices. Also refuses the stages whose outputs cannot have a private copy.
fn has_vertex_index(module: &Module, variable: Variable, name: &str) -> Result<bool, Stop> {
    use ExecutionModel::{Fragment, Geometry, TessellationControl, TessellationEvaluation, Vertex};

    let block = module.dimensions(variable.ty).1;
    let has = |decoration| module.is_decorated(variable.id, decoration) || any_member_has(module, block, decoration);
    // Before SPIR-V 1.4 some compilers leave an unused variable out of the list.
    let mut entries: Vec<_> = module.entry_points().collect();
    if entries.iter().any(|entry| entry.interface.contains(&variable.id)) {
        entries.retain(|entry| entry.interface.contains(&variable.id));
    }
    let mut arrayed = false;
    for entry in entries {
        arrayed |= match (entry.model, variable.class) {
            (Some(TessellationControl), StorageClass::Output) => {
                return decline(format!("`{name}` is a tessellation control output, which other invocations read"));
            }
            (Some(Vertex | TessellationEvaluation | Geometry | Fragment), StorageClass::Output) => false,
            (Some(TessellationControl | TessellationEvaluation | Geometry), _) => !has(Decoration::Patch),
            (Some(Vertex | Fragment), _) => has(Decoration::PerVertexKHR),
            _ => return decline(format!("`{name}` belongs to a stage that transform feedback does not know")),
        };
    }
    Ok(arrayed)
}

fn copy_sites(module: &Module, variable: Variable, name: &str) -> Result<Vec<Handle>, Stop> {
    let (owners, strangers): (Vec<_>, Vec<_>) =
        module.entry_points().partition(|entry| entry.interface.contains(&variable.id));
    let foreign: FxHashSet<Id> = strangers.iter().flat_map(|entry| module.reached_from(entry.function)).collect();
    let (mut sites, mut seen) = (Vec::new(), FxHashSet::default());
    for entry in owners {
        let emits = entry.model == Some(ExecutionModel::Geometry) && variable.class == StorageClass::Output;
        let functions = if emits { module.reached_from(entry.function) } else { vec![entry.function] };
        for function in functions {
            let places = |ops: &[Op]| {
                module.body(function).filter(|(_, code)| ops.contains(&code.op)).map(|(at, _)| at).collect::<Vec<_>>()
            };
            let found = match variable.class {
                StorageClass::Input => module.start_of_code(function).into_iter().collect(),
                _ if emits => places(&[Op::EmitVertex, Op::EmitStreamVertex]),
                _ => places(&[Op::Return]),
            };
            if !found.is_empty() && foreign.contains(&function) {
                return decline(format!("`{name}` would be copied in code that an entry point without it shares"));
            }
            sites.extend(found.into_iter().filter(|&site| seen.insert(site)));
        }
    }
    Ok(sites)
}

/// SPIR-V would not mind, but GLSL made from it matches stages and captures by name.
fn check_names(module: &Module, blocks: &[Block]) -> Result<(), Stop> {
    let mut taken = FxHashSet::default();
    for variable in module.variables() {
        let ty = module.dimensions(variable.ty).1;
        let own_name = module.name(variable.id);
        // The members of a block with no instance name are global names.
        if own_name.is_none()
            && let Type::Struct(members) = module.ty(ty)
        {
            taken.extend((0..members.len() as u32).filter_map(|member| module.name(Target::member(ty, member))));
        }
        taken.extend(own_name.into_iter().chain(module.name(ty)));
    }
    match blocks.iter().flat_map(|block| &block.members).find(|member| !taken.insert(member.name.clone())) {
        Some(member) => decline(format!("the name `{}` would collide with another", member.name)),
        None => Ok(()),
    }
}

fn check_types(module: &Module, blocks: &[Block]) -> Result<(), Stop> {
    let stays = |other: &Variable| {
        other.class != StorageClass::Private && blocks.iter().all(|block| block.variable.id != other.id)
    };
    let kept: FxHashSet<Id> =
        module.variables().filter(stays).flat_map(|other| module.types_within(other.ty)).collect();
    let is_storage_only = |ty| match module.ty(ty) {
        Type::Float { bits: 16 } => !module.has_capability(Capability::Float16),
        Type::Int { bits: 16, .. } => !module.has_capability(Capability::Int16),
        _ => false,
    };
    for block in blocks {
        let name = module.describe_variable(block.variable);
        if block.structs.iter().any(|ty| kept.contains(ty)) {
            return decline(format!("{name} shares a decorated struct with a variable that stays"));
        }
        if module.types_within(block.variable.ty).into_iter().any(is_storage_only) {
            return decline(format!("{name} has 16-bit members, which this module cannot keep in a private variable"));
        }
    }
    if blocks.iter().map(|block| block.members.len()).sum::<usize>() > module.interface_room() {
        return decline("the blocks have more members than an entry point can list".into());
    }
    Ok(())
}

fn apply(module: &mut Module, block: &Block) {
    let Variable { id: shadow, class, .. } = block.variable;
    block.pointers.retype(module, StorageClass::Private);
    for &id in [shadow].iter().chain(&block.structs) {
        module.undecorate(id, |annotation| !annotation.is(Decoration::RelaxedPrecision));
    }

    let mut interface = Vec::from_iter(module.lists_all_globals().then_some(shadow));
    for member in &block.members {
        let ty = block.vertices.map_or(member.ty, |length| module.array_type(member.ty, Length::Known(length)));
        let flat = module.add_variable(class, ty);
        module.add_name(flat, &member.name);
        for annotation in &member.annotations {
            module.annotate(flat, annotation);
        }
        for &site in &block.sites {
            match block.vertices {
                Some(length) => (0..length).for_each(|vertex| copy(module, site, block, member, flat, Some(vertex))),
                None => copy(module, site, block, member, flat, None),
            }
        }
        interface.push(flat);
    }
    module.replace_in_interfaces(shadow, &interface);
}

/// Fills one member of an input's shadow from `flat`, or publishes one of an output's to it.
fn copy(module: &mut Module, site: Handle, block: &Block, member: &Member, flat: Id, vertex: Option<u32>) {
    let Variable { id: shadow, class, .. } = block.variable;
    let indices: Vec<Id> = vertex.iter().chain(&member.path).map(|&index| module.uint(index)).collect();
    let inner = module.emit_chain(site, StorageClass::Private, shadow, &indices, member.ty);
    let outer = module.emit_chain(site, class, flat, &indices[..usize::from(vertex.is_some())], member.ty);
    let (from, to) = if class == StorageClass::Input { (outer, inner) } else { (inner, outer) };
    let value = module.emit(site, Op::Load, member.ty, &[from]);
    module.insert_before(site, Instruction::new(Op::Store, [to.0, value.0]));
}
