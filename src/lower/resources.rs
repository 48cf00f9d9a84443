//! Globals that the application supplies: which kind each is, and the loose uniforms.

use naga::{Handle, Span};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spirv::{Decoration, StorageClass};

use super::builder::Leaf;
use super::driver_uniform::{DriverUniform, STIPPLE_VECTORS};
use super::emulate::viewports::VIEWPORT_VECTORS;
use super::opaque::{Access, Texture};
use super::patch::{ArrayPatch, Decorations, GlobalPatch};
use super::place::{Base, Place, Resource};
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::emulation::OwnResource;
use crate::glsl::tree::{Global, Storage, Usage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::link::memory::Memory;
use crate::names;
use crate::reflect::ScalarKind;

pub(super) type Variable = Handle<naga::GlobalVariable>;

#[derive(Default)]
pub(super) struct Resources {
    /// By slot.
    pub textures: FxHashMap<(u32, Access), Texture>,
    /// On Vulkan, by binding.
    pub counter_buffers: FxHashMap<u32, Variable>,
    pub block_types: FxHashMap<Id<Global>, Handle<naga::Type>>,
    /// For a block with padding, where each declared member went.
    pub padded: FxHashMap<Type, Vec<u32>>,
    driver_uniforms: FxHashMap<DriverUniform, Variable>,
    pub system_inputs: FxHashMap<spirv::BuiltIn, Variable>,
    /// Inputs that stand for no variable of the shader's, by name.
    pub extra_inputs: FxHashMap<String, Variable>,
    /// On Vulkan, the descriptors that emulation adds, with their bindings.
    pub own: Vec<(OwnResource, u32)>,
}

pub(super) fn memory_decorations(qualifiers: Qualifiers) -> impl Iterator<Item = (Decoration, Option<u32>)> {
    let all = [
        (Qualifiers::COHERENT, Decoration::Coherent),
        (Qualifiers::VOLATILE, Decoration::Volatile),
        (Qualifiers::RESTRICT, Decoration::Restrict),
        (Qualifiers::READONLY, Decoration::NonWritable),
        (Qualifiers::WRITEONLY, Decoration::NonReadable),
    ];
    all.into_iter().filter(move |row| qualifiers.contains(row.0)).map(|row| (row.1, None))
}

pub(super) fn descriptor_at(binding: u32) -> Decorations {
    smallvec![(Decoration::DescriptorSet, Some(0)), (Decoration::Binding, Some(binding))]
}

impl Lowerer<'_> {
    pub(super) fn add_global(
        &mut self,
        ty: Handle<naga::Type>,
        class: StorageClass,
        name: Option<String>,
        decorations: Decorations,
    ) -> Variable {
        if self.patch.globals.len() == limits::GLOBALS {
            self.refuse(format_args!("it uses more than {} global variables", limits::GLOBALS));
        }
        let is_initialized = class == StorageClass::Private;
        self.patch.globals.push(GlobalPatch { class, is_initialized, name, decorations });
        let space = naga::AddressSpace::Private;
        let variable = naga::GlobalVariable {
            name: None,
            space,
            binding: None,
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        self.ir.global_variables.append(variable, Span::UNDEFINED)
    }

    /// A global that no other stage sees. It starts as its constant initializer, or as zero.
    pub(super) fn private_variable(&mut self, id: Id<Global>) -> Variable {
        let (module, ty) = (self.module, self.stage.variables[id].ty);
        let class = match module.globals[id].storage {
            Storage::Shared => StorageClass::Workgroup,
            Storage::Out if self.is_control_pass() => StorageClass::Workgroup,
            _ => StorageClass::Private,
        };
        let naga_type = self.naga_type(ty);
        let variable = self.add_global(naga_type, class, None, Decorations::new());
        self.ir.global_variables[variable].init =
            module.globals[id].value.map(|value| self.global_constant(ty, &module.scalars[value]));
        self.private_scalars += self.types.components(ty);
        if class == StorageClass::Private && module.globals[id].value.is_none() && self.is_large(ty) {
            self.large_globals.push((variable, ty));
        }
        variable
    }

    pub(super) fn binding_decorations(&self, id: Id<Global>, leaf: usize, may_be_rebound: bool) -> Decorations {
        let variable = &self.stage.variables[id];
        let descriptor = variable.bindings[leaf];
        if self.target.conventions.descriptor_sets {
            return descriptor_at(descriptor);
        }
        let rebound = self.state.bindings.iter().find(|row| may_be_rebound && row.0 == descriptor).map(|row| row.1);
        rebound.or(variable.gl_binding).map(|binding| (Decoration::Binding, Some(binding))).into_iter().collect()
    }

    /// Gives a Vulkan binding, after the program's, to something that emulation adds.
    pub(super) fn own_binding(&mut self, resource: OwnResource) -> Decorations {
        let binding = self.program.binding_count
            + match resource {
                OwnResource::DestinationCopy(draw_buffer) => draw_buffer,
                // No module has two of these.
                OwnResource::Turns | OwnResource::Records | OwnResource::SharedMemory => limits::DRAW_BUFFERS,
                OwnResource::CaptureBuffer(buffer) => limits::DRAW_BUFFERS + 1 + buffer,
                OwnResource::ReplayedRecords => limits::DRAW_BUFFERS + 1 + limits::CAPTURE_BUFFERS,
            };
        self.resources.own.push((resource, binding));
        descriptor_at(binding)
    }

    pub(super) fn resource_place(&mut self, id: Id<Global>) -> Place {
        let (global, variable) = (&self.module.globals[id], &self.stage.variables[id]);
        if global.storage == Storage::Buffer && self.samples_storage() {
            return self.fetched_block(id);
        }
        let contents = self.types.contents(variable.ty);
        let mut place = if contents.contains(Contents::BLOCK) {
            Place {
                memory: Some(Memory::of_block(global.layout.packing)),
                ..self.variable_place(id, Self::block_variable)
            }
        } else if !contents.contains(Contents::DATA) || !self.stage.is_live(id) {
            Place::new(Base::Nothing, variable.ty)
        } else if !self.target.conventions.loose_uniforms_in_block {
            self.variable_place(id, Self::plain_uniform)
        } else {
            self.facts.indexes_loose_block_at_run_time |= global.usage.contains(Usage::INDEXED_AT_RUN_TIME);
            let pointer = self.loose_member(variable.loose_offset.expect("the linker placed every live uniform"));
            Place { memory: Some(Memory::LOOSE), ..Place::new(Base::Pointer(pointer), variable.ty) }
        };
        place.is_read_only = global.storage == Storage::Uniform;
        place.resource = contents
            .intersects(Contents::OPAQUE)
            .then(|| Box::new(Resource { global: id, leaf: 0, indices: smallvec![] }));
        place
    }

    fn plain_uniform(&mut self, id: Id<Global>) -> Variable {
        let ty = self.naga_type(self.stage.variables[id].ty);
        self.add_global(
            ty,
            StorageClass::UniformConstant,
            Some(names::identifier(self.stage.name(id)).into_owned()),
            Decorations::new(),
        )
    }

    pub(super) fn driver_type(&mut self, uniform: DriverUniform, stride: Option<u32>) -> Handle<naga::Type> {
        let (ty, len) = match uniform {
            DriverUniform::BaseVertex | DriverUniform::BaseInstance | DriverUniform::DrawID => (Type::INT, None),
            DriverUniform::PointSize | DriverUniform::LineWidth | DriverUniform::AlphaReference => (Type::FLOAT, None),
            DriverUniform::UserClipPlanes => (Type::VEC4, Some(limits::CLIP_DISTANCES)),
            DriverUniform::LodBias => (Type::FLOAT, Some(self.program.binding_count)),
            DriverUniform::TextureLevels | DriverUniform::NearestLevel | DriverUniform::FirstWord => {
                (Type::INT, Some(self.program.binding_count))
            }
            DriverUniform::LevelRange => (Type::VEC4, Some(self.program.reflection.texture_slots())),
            DriverUniform::Viewports => (Type::VEC4, Some(VIEWPORT_VECTORS)),
            DriverUniform::BlendColor | DriverUniform::Viewport | DriverUniform::LineStipple => (Type::VEC4, None),
            DriverUniform::PolygonStipple => (Type::Vector(ScalarKind::Int, 4), Some(STIPPLE_VECTORS)),
            DriverUniform::DepthOffset => (Type::FLOAT, None),
            DriverUniform::DepthClamp => (Type::VEC4, Some(2)),
            DriverUniform::Numbering | DriverUniform::Planes => (Type::Vector(ScalarKind::Int, 4), None),
        };
        let element = self.naga_type(ty);
        len.map_or(element, |len| self.array_type(element, len, ArrayPatch { stride, is_runtime_sized: false }))
    }

    /// A pointer to it.
    pub(super) fn driver_uniform(&mut self, uniform: DriverUniform) -> Value {
        if self.target.conventions.loose_uniforms_in_block {
            return self.own_uniform(uniform.in_block(0));
        }
        let variable = self.resources.driver_uniforms.get(&uniform).copied().unwrap_or_else(|| {
            let ty = self.driver_type(uniform, None);
            self.add_global(ty, StorageClass::UniformConstant, Some(uniform.name().to_owned()), Decorations::new())
        });
        self.resources.driver_uniforms.insert(uniform, variable);
        self.leaf(Leaf::Global(variable))
    }
}
