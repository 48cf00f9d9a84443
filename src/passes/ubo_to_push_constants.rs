//! Push constants reach a shader with no buffer and no descriptor.
//!
//! ```text
//! before   layout(set = 0, binding = 2) uniform Scene { mat4 view; } scene;
//! after    layout(push_constant) uniform Scene { mat4 view; } scene;           with the same offsets
//! ```
//!
//! Declines a pointer that it cannot follow, and a block whose size is not known. The caller answers for Vulkan's
//! rule that arrays in push constants take only dynamically uniform indices.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, StorageClass};

use super::{Module, Outcome, PassError, Stop, cannot_follow, decline, rewrite};
use crate::spirv::{Id, Length, Pointers, Target, Type, Uses, Variable};

/// Moves the uniform block with this block name or instance name to push constants, in every stage that has it.
///
/// `max_bytes` is the device's `maxPushConstantsSize`, which is at least 128.
pub fn ubo_to_push_constants(stages: &mut [Module], name: &str, max_bytes: u32) -> Result<Outcome, PassError> {
    rewrite(stages, |stages| plan_program(stages, name, max_bytes), apply)
}

struct Plan {
    block: Variable,
    pointers: Pointers,
}

fn plan_program(stages: &[Module], name: &str, max_bytes: u32) -> Result<Vec<Option<Plan>>, Stop> {
    let blocks = find_blocks(stages, name)?;
    let mut plans = Vec::new();
    for (module, block) in stages.iter().zip(blocks) {
        let is_other = |variable: &Variable| block.is_none_or(|block| block.id != variable.id);
        if module.variables().filter(is_other).any(|other| other.class == StorageClass::PushConstant) {
            return Err(PassError::SecondPushConstantBlock(name.into()).into());
        }
        let block = block.filter(|block| block.class == StorageClass::Uniform);
        plans.push(block.map(|block| plan(module, block, name, max_bytes)).transpose()?);
    }
    Ok(plans)
}

/// Each stage's variable for the block. Block names come before instance names, as GL knows only the former.
fn find_blocks(stages: &[Module], name: &str) -> Result<Vec<Option<Variable>>, PassError> {
    let is_named = |module: &Module, id: Id| module.name(id).is_some_and(|own| own == name);
    let has_block_name = |module: &Module, variable: Variable| is_named(module, module.dimensions(variable.ty).1);
    let has_instance_name = |module: &Module, variable: Variable| is_named(module, variable.id);

    let mut found = find_in_stages(stages, name, has_block_name)?;
    if found.iter().all(Option::is_none) {
        found = find_in_stages(stages, name, has_instance_name)?;
        // Another stage may call its instance something else, and must not be left reading a buffer.
        let slots: Vec<_> = stages.iter().zip(&found).filter_map(|(module, block)| slot(module, (*block)?)).collect();
        for (module, block) in stages.iter().zip(&mut found).filter(|(_, block)| block.is_none()) {
            *block = uniform_blocks(module).find(|&other| slot(module, other).is_some_and(|own| slots.contains(&own)));
        }
    }
    if found.iter().any(Option::is_some) {
        return Ok(found);
    }
    let has_namesake = |module: &Module| {
        module.variables().any(|variable| has_block_name(module, variable) || has_instance_name(module, variable))
    };
    if stages.iter().any(has_namesake) {
        Err(PassError::NotUniformBlock(name.into()))
    } else {
        Err(PassError::NoSuchBlock(name.into()))
    }
}

fn find_in_stages(
    stages: &[Module],
    name: &str,
    matches: impl Fn(&Module, Variable) -> bool,
) -> Result<Vec<Option<Variable>>, PassError> {
    let find = |module| {
        let mut candidates = uniform_blocks(module).filter(|&block| matches(module, block));
        let first = candidates.next();
        if candidates.next().is_some() { Err(PassError::AmbiguousBlock(name.into())) } else { Ok(first) }
    };
    stages.iter().map(find).collect()
}

/// Those that are push constants already count too, so that running the pass twice is harmless.
fn uniform_blocks(module: &Module) -> impl Iterator<Item = Variable> {
    module.variables().filter(|variable| {
        matches!(variable.class, StorageClass::Uniform | StorageClass::PushConstant)
            && module.is_decorated(module.dimensions(variable.ty).1, Decoration::Block)
    })
}

/// The descriptor set and the binding.
fn slot(module: &Module, block: Variable) -> Option<(u32, u32)> {
    module.decoration(block.id, Decoration::DescriptorSet).zip(module.decoration(block.id, Decoration::Binding))
}

fn plan(module: &Module, block: Variable, name: &str, limit: u32) -> Result<Plan, Stop> {
    if matches!(module.ty(block.ty), Type::Array { .. }) {
        return Err(PassError::ArrayOfBlocks(name.into()).into());
    }
    let Some(bytes) = Sizes { module, of_structs: FxHashMap::default() }.of_struct(block.ty) else {
        return decline(format!("the size of `{name}` is not known: it lacks a layout, or an array a fixed length"));
    };
    if bytes > limit.into() {
        return Err(PassError::BlockTooLarge { name: name.into(), bytes, limit }.into());
    }
    let pointers =
        Pointers::follow(module, &Uses::new(module), block).map_err(|used| cannot_follow(module, block, used))?;
    Ok(Plan { block, pointers })
}

/// Measures to the last byte that a type's explicit layout uses, with no padding after it.
struct Sizes<'a> {
    module: &'a Module,
    of_structs: FxHashMap<Id, u64>,
}

impl Sizes<'_> {
    fn of_struct(&mut self, ty: Id) -> Option<u64> {
        if let Some(&bytes) = self.of_structs.get(&ty) {
            return Some(bytes);
        }
        let Type::Struct(members) = self.module.ty(ty) else { return None };
        let mut end = 0;
        for (index, member_type) in (0..).zip(members) {
            let member = Target::member(ty, index);
            let offset = self.module.decoration(member, Decoration::Offset)?;
            end = end.max(self.of(member_type, member)?.saturating_add(offset.into()));
        }
        self.of_structs.insert(ty, end);
        Some(end)
    }

    /// `member` holds the layout of the matrices in `ty`.
    fn of(&mut self, ty: Id, member: Target) -> Option<u64> {
        let module = self.module;
        let strided = |count: u32, stride: u32, last: u64| {
            (u64::from(count.saturating_sub(1)) * u64::from(stride)).saturating_add(last)
        };
        match module.ty(ty) {
            Type::Int { bits, .. } | Type::Float { bits } => Some((bits / 8).into()),
            Type::Pointer { .. } => Some(8),
            Type::Vector { component, size } => Some(self.of(component, member)?.saturating_mul(size.into())),
            Type::Matrix { column, columns } => {
                let Type::Vector { component, size: rows } = module.ty(column) else { return None };
                let row_major = module.is_decorated(member, Decoration::RowMajor);
                let (vectors, size) = if row_major { (rows, columns) } else { (columns, rows) };
                let last = self.of(component, member)?.saturating_mul(size.into());
                Some(strided(vectors, module.decoration(member, Decoration::MatrixStride)?, last))
            }
            Type::Array { element, length: Length::Known(length) } => {
                Some(strided(length, module.decoration(ty, Decoration::ArrayStride)?, self.of(element, member)?))
            }
            Type::Struct(_) => self.of_struct(ty),
            _ => None,
        }
    }
}

fn apply(module: &mut Module, Plan { block, pointers }: Plan) {
    pointers.retype(module, StorageClass::PushConstant);
    let for_buffers = [Decoration::Binding, Decoration::DescriptorSet, Decoration::NonWritable];
    module.undecorate(block.id, |annotation| annotation.is_any(&for_buffers));

    // Narrow types need a capability for each storage class that holds them.
    for ty in module.types_within(block.ty) {
        let (capability, extension, core_since) = match module.bits(ty) {
            Some(8) => (Capability::StoragePushConstant8, "SPV_KHR_8bit_storage", (1, 5)),
            Some(16) => (Capability::StoragePushConstant16, "SPV_KHR_16bit_storage", (1, 3)),
            _ => continue,
        };
        module.require_capability(capability);
        if module.version() < core_since {
            module.require_extension(extension);
        }
    }
}
