//! A program's reflection as GL's interfaces, resources and properties. Every query is answered from here.

use glslate::Stage;
use glslate::reflect::{
    Block, BufferVariable, Capture, CounterBuffer, DataType, MemoryLayout, Reflection, Subroutine, SubroutineUniform,
    Uniform, UniformStorage, Variable,
};
use smallvec::{SmallVec, smallvec};

use crate::error::{Error, Result};
use crate::gl::{self, STAGES, types::*};
use crate::state::program::Executable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    Uniform,
    UniformBlock,
    CounterBuffer,
    Input,
    Output,
    Capture,
    CaptureBuffer,
    BufferVariable,
    StorageBlock,
    Subroutine(Stage),
    SubroutineUniform(Stage),
}

/// For each stage, the interfaces of its subroutines and of its subroutine uniforms.
const SUBROUTINE_INTERFACES: [(Stage, GLenum, GLenum); 6] = [
    (Stage::Vertex, gl::VERTEX_SUBROUTINE, gl::VERTEX_SUBROUTINE_UNIFORM),
    (Stage::TessControl, gl::TESS_CONTROL_SUBROUTINE, gl::TESS_CONTROL_SUBROUTINE_UNIFORM),
    (Stage::TessEvaluation, gl::TESS_EVALUATION_SUBROUTINE, gl::TESS_EVALUATION_SUBROUTINE_UNIFORM),
    (Stage::Geometry, gl::GEOMETRY_SUBROUTINE, gl::GEOMETRY_SUBROUTINE_UNIFORM),
    (Stage::Fragment, gl::FRAGMENT_SUBROUTINE, gl::FRAGMENT_SUBROUTINE_UNIFORM),
    (Stage::Compute, gl::COMPUTE_SUBROUTINE, gl::COMPUTE_SUBROUTINE_UNIFORM),
];

impl Interface {
    pub fn new(interface: GLenum) -> Result<Self> {
        Ok(match interface {
            gl::UNIFORM => Self::Uniform,
            gl::UNIFORM_BLOCK => Self::UniformBlock,
            gl::ATOMIC_COUNTER_BUFFER => Self::CounterBuffer,
            gl::PROGRAM_INPUT => Self::Input,
            gl::PROGRAM_OUTPUT => Self::Output,
            gl::TRANSFORM_FEEDBACK_VARYING => Self::Capture,
            gl::TRANSFORM_FEEDBACK_BUFFER => Self::CaptureBuffer,
            gl::BUFFER_VARIABLE => Self::BufferVariable,
            gl::SHADER_STORAGE_BLOCK => Self::StorageBlock,
            _ => match SUBROUTINE_INTERFACES.into_iter().find(|row| row.1 == interface || row.2 == interface) {
                Some((stage, functions, _)) if functions == interface => Self::Subroutine(stage),
                Some((stage, ..)) => Self::SubroutineUniform(stage),
                None => return Err(Error::InvalidEnum),
            },
        })
    }

    pub fn has_names(self) -> bool {
        !matches!(self, Self::CounterBuffer | Self::CaptureBuffer)
    }

    pub fn has_members(self) -> bool {
        matches!(self, Self::UniformBlock | Self::StorageBlock | Self::CounterBuffer | Self::CaptureBuffer)
    }
}

#[derive(Clone, Copy)]
pub struct Resource<'a> {
    executable: &'a Executable,
    index: usize,
    item: Item<'a>,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Uniform(&'a Uniform),
    UniformBlock(&'a Block),
    StorageBlock(&'a Block),
    CounterBuffer(&'a CounterBuffer),
    Input(&'a Variable),
    Output(&'a Variable),
    Capture(&'a Capture),
    CaptureBuffer { binding: u32, stride: u32 },
    BufferVariable(&'a BufferVariable),
    Subroutine(&'a Subroutine),
    SubroutineUniform(&'a SubroutineUniform),
}

impl Executable {
    pub fn resource(&self, interface: Interface, index: usize) -> Option<Resource<'_>> {
        let reflection = &self.reflection;
        let item = match interface {
            Interface::Uniform => {
                // The last ones only stand for subroutine uniforms.
                let count = reflection.uniforms.len() - reflection.subroutine_uniforms.len();
                Item::Uniform(reflection.uniforms[..count].get(index)?)
            }
            Interface::UniformBlock => Item::UniformBlock(reflection.uniform_blocks.get(index)?),
            Interface::StorageBlock => Item::StorageBlock(reflection.storage_blocks.get(index)?),
            Interface::CounterBuffer => Item::CounterBuffer(reflection.counter_buffers.get(index)?),
            Interface::Input => Item::Input(reflection.inputs.get(index)?),
            Interface::Output => Item::Output(reflection.outputs.get(index)?),
            Interface::Capture => Item::Capture(reflection.captures.get(index)?),
            Interface::CaptureBuffer => {
                let binding = capture_buffers(reflection).nth(index)?;
                Item::CaptureBuffer { binding, stride: reflection.capture_strides[binding as usize] }
            }
            Interface::Subroutine(stage) => Item::Subroutine(
                reflection.subroutines.iter().find(|own| own.stage == stage && own.index as usize == index)?,
            ),
            Interface::SubroutineUniform(stage) => Item::SubroutineUniform(
                reflection.subroutine_uniforms.iter().filter(|own| own.stage == stage).nth(index)?,
            ),
            Interface::BufferVariable => Item::BufferVariable(reflection.buffer_variables.get(index)?),
        };
        Some(Resource { executable: self, index, item })
    }

    pub fn resources(&self, interface: Interface) -> impl Iterator<Item = Resource<'_>> {
        // The indices of subroutines may have gaps.
        let gapped = match interface {
            Interface::Subroutine(_) => self.reflection.subroutines.iter().map(|own| own.index as usize + 1).max(),
            _ => None,
        }
        .unwrap_or(0);
        let resource = move |index| self.resource(interface, index);
        (0..gapped).filter_map(resource).chain((gapped..).map_while(resource))
    }

    /// An array answers to its name with or without `[0]`.
    pub fn resource_index(&self, interface: Interface, name: &str) -> Option<usize> {
        let mut named = self.resources(interface).filter(|_| !name.is_empty());
        let exact = self.resources(interface).find(|resource| !name.is_empty() && resource.name() == name);
        let found = exact.or_else(|| named.find(|resource| resource.name().strip_suffix("[0]") == Some(name)));
        found.map(|resource| resource.index)
    }
}

/// The binding points that transform feedback writes to.
fn capture_buffers(reflection: &Reflection) -> impl Iterator<Item = u32> {
    (0..).zip(&reflection.capture_strides).filter(|(_, stride)| **stride > 0).map(|(binding, _)| binding)
}

const PROPERTIES: [GLenum; 23] = [
    gl::NAME_LENGTH,
    gl::TYPE,
    gl::ARRAY_SIZE,
    gl::OFFSET,
    gl::BLOCK_INDEX,
    gl::ARRAY_STRIDE,
    gl::MATRIX_STRIDE,
    gl::IS_ROW_MAJOR,
    gl::ATOMIC_COUNTER_BUFFER_INDEX,
    gl::BUFFER_BINDING,
    gl::BUFFER_DATA_SIZE,
    gl::NUM_ACTIVE_VARIABLES,
    gl::ACTIVE_VARIABLES,
    gl::TOP_LEVEL_ARRAY_SIZE,
    gl::TOP_LEVEL_ARRAY_STRIDE,
    gl::LOCATION,
    gl::LOCATION_INDEX,
    gl::LOCATION_COMPONENT,
    gl::IS_PER_PATCH,
    gl::TRANSFORM_FEEDBACK_BUFFER_INDEX,
    gl::TRANSFORM_FEEDBACK_BUFFER_STRIDE,
    gl::NUM_COMPATIBLE_SUBROUTINES,
    gl::COMPATIBLE_SUBROUTINES,
];

/// GL's answer where a property does not apply to this resource, though it does to its interface.
const ABSENT: u32 = u32::MAX;

impl<'a> Resource<'a> {
    pub fn name(self) -> &'a str {
        match self.item {
            _ if self.executable.reflection.is_from_spirv => "",
            Item::Uniform(Uniform { name, .. })
            | Item::UniformBlock(Block { name, .. })
            | Item::StorageBlock(Block { name, .. })
            | Item::Input(Variable { name, .. })
            | Item::Output(Variable { name, .. })
            | Item::Capture(Capture { name, .. })
            | Item::Subroutine(Subroutine { name, .. })
            | Item::SubroutineUniform(SubroutineUniform { name, .. })
            | Item::BufferVariable(BufferVariable { name, .. }) => name,
            Item::CounterBuffer(_) | Item::CaptureBuffer { .. } => "",
        }
    }

    pub fn property(self, property: GLenum) -> Result<SmallVec<[GLint; 4]>> {
        if let (gl::ACTIVE_VARIABLES, Some(members)) = (property, self.members()) {
            return Ok(members.into_iter().map(u32::cast_signed).collect());
        }
        if let (gl::COMPATIBLE_SUBROUTINES, Item::SubroutineUniform(uniform)) = (property, self.item) {
            return Ok(uniform.compatible.iter().map(|index| index.cast_signed()).collect());
        }
        let stage = STAGES.iter().find(|row| row.2 == property).map(|row| row.0);
        let value = match (stage, property) {
            (Some(stage), _) => self.is_referenced_by(stage).map(u32::from),
            (_, gl::NAME_LENGTH) => {
                let has_name = !matches!(self.item, Item::CounterBuffer(_) | Item::CaptureBuffer { .. });
                has_name.then(|| self.name().len() as u32 + 1)
            }
            (_, gl::NUM_ACTIVE_VARIABLES) => self.members().map(|members| members.len() as u32),
            _ => self.own_property(property),
        };
        match value {
            Some(value) => Ok(smallvec![value.cast_signed()]),
            None if stage.is_some() || PROPERTIES.contains(&property) => Err(Error::InvalidOperation),
            None => Err(Error::InvalidEnum),
        }
    }

    fn members(self) -> Option<Vec<u32>> {
        match self.item {
            Item::UniformBlock(Block { members, .. })
            | Item::StorageBlock(Block { members, .. })
            | Item::CounterBuffer(CounterBuffer { members, .. }) => Some(members.clone()),
            Item::CaptureBuffer { binding, .. } => {
                let captures = self.executable.reflection.captures.iter().zip(0..);
                Some(
                    captures
                        .filter(|(capture, _)| capture.buffer == binding && capture.ty.is_some())
                        .map(|(_, at)| at)
                        .collect(),
                )
            }
            _ => None,
        }
    }

    fn is_referenced_by(self, stage: Stage) -> Option<bool> {
        let program_stages = self.executable.reflection.stages;
        Some(match self.item {
            Item::Uniform(Uniform { stages, .. })
            | Item::UniformBlock(Block { stages, .. })
            | Item::StorageBlock(Block { stages, .. })
            | Item::CounterBuffer(CounterBuffer { stages, .. })
            | Item::BufferVariable(BufferVariable { stages, .. }) => stages.contains(stage),
            Item::Input(_) => program_stages.iter().next() == Some(stage),
            Item::Output(_) => program_stages.iter().last() == Some(stage),
            Item::Capture(_) | Item::CaptureBuffer { .. } | Item::Subroutine(_) | Item::SubroutineUniform(_) => {
                return None;
            }
        })
    }

    fn own_property(self, property: GLenum) -> Option<u32> {
        let live = || self.executable.live.lock();
        Some(match (self.item, property) {
            (Item::Uniform(uniform), _) => return uniform_property(uniform, property),
            (Item::Input(variable) | Item::Output(variable), _) if property != gl::LOCATION_INDEX => {
                return variable_property(variable, property);
            }
            (Item::Output(output), gl::LOCATION_INDEX) => output_index(&self.executable.reflection, output),

            (Item::UniformBlock(_), gl::BUFFER_BINDING) => live().uniform_bindings[self.index],
            (Item::StorageBlock(_), gl::BUFFER_BINDING) => live().storage_bindings[self.index],
            (Item::UniformBlock(block) | Item::StorageBlock(block), gl::BUFFER_DATA_SIZE) => block.bytes,
            (Item::CounterBuffer(buffer), gl::BUFFER_BINDING) => buffer.binding,
            (Item::CounterBuffer(buffer), gl::BUFFER_DATA_SIZE) => buffer.bytes,
            (Item::CaptureBuffer { binding, .. }, gl::BUFFER_BINDING) => binding,
            (Item::CaptureBuffer { stride, .. }, gl::TRANSFORM_FEEDBACK_BUFFER_STRIDE) => stride,

            (Item::Capture(capture), gl::TYPE) => capture.ty.map_or(gl::NONE, DataType::gl_enum),
            (Item::Capture(capture), gl::ARRAY_SIZE) => capture.len,
            (Item::Capture(Capture { ty: None, .. }), gl::OFFSET | gl::TRANSFORM_FEEDBACK_BUFFER_INDEX) => ABSENT,
            (Item::Capture(capture), gl::OFFSET) => capture.offset,
            (Item::Capture(capture), gl::TRANSFORM_FEEDBACK_BUFFER_INDEX) => {
                capture_buffers(&self.executable.reflection).position(|binding| binding == capture.buffer)? as u32
            }
            (Item::SubroutineUniform(uniform), gl::ARRAY_SIZE) => uniform.array_len.unwrap_or(1),
            (Item::SubroutineUniform(uniform), gl::LOCATION) => uniform.location,
            (Item::SubroutineUniform(uniform), gl::NUM_COMPATIBLE_SUBROUTINES) => uniform.compatible.len() as u32,

            (Item::BufferVariable(variable), gl::TYPE) => variable.ty.gl_enum(),
            (Item::BufferVariable(variable), gl::ARRAY_SIZE) => variable.array_len.unwrap_or(1),
            (Item::BufferVariable(variable), gl::BLOCK_INDEX) => variable.block,
            (Item::BufferVariable(variable), gl::TOP_LEVEL_ARRAY_SIZE) => variable.top_level_len,
            (Item::BufferVariable(variable), gl::TOP_LEVEL_ARRAY_STRIDE) => variable.top_level_stride,
            (Item::BufferVariable(variable), _) => return layout_property(variable.layout, property),
            _ => return None,
        })
    }
}

fn uniform_property(uniform: &Uniform, property: GLenum) -> Option<u32> {
    Some(match (property, &uniform.storage) {
        (gl::TYPE, _) => uniform.ty.gl_enum(),
        (gl::ARRAY_SIZE, _) => uniform.array_len.unwrap_or(1),
        (gl::LOCATION, _) => uniform.location.unwrap_or(ABSENT),
        (gl::BLOCK_INDEX, UniformStorage::Block { block, .. }) => *block,
        (gl::ATOMIC_COUNTER_BUFFER_INDEX, UniformStorage::Counter { buffer, .. }) => *buffer,
        (gl::BLOCK_INDEX | gl::ATOMIC_COUNTER_BUFFER_INDEX, _) => ABSENT,
        (_, UniformStorage::Block { layout, .. }) => return layout_property(*layout, property),
        (gl::OFFSET, UniformStorage::Counter { offset, .. }) => *offset,
        (gl::ARRAY_STRIDE, UniformStorage::Counter { .. }) => uniform.array_len.map_or(0, |_| 4),
        (gl::MATRIX_STRIDE, UniformStorage::Counter { .. }) | (gl::IS_ROW_MAJOR, _) => 0,
        (gl::OFFSET | gl::ARRAY_STRIDE | gl::MATRIX_STRIDE, _) => ABSENT,
        _ => return None,
    })
}

fn layout_property(layout: MemoryLayout, property: GLenum) -> Option<u32> {
    Some(match property {
        gl::OFFSET => layout.offset,
        gl::ARRAY_STRIDE => layout.array_stride,
        gl::MATRIX_STRIDE => layout.matrix_stride,
        gl::IS_ROW_MAJOR => layout.row_major.into(),
        _ => return None,
    })
}

fn variable_property(variable: &Variable, property: GLenum) -> Option<u32> {
    Some(match property {
        gl::TYPE => variable.ty.gl_enum(),
        gl::ARRAY_SIZE => variable.array_len.unwrap_or(1),
        gl::LOCATION => variable.location.filter(|_| variable.has_public_location).unwrap_or(ABSENT),
        gl::LOCATION_COMPONENT => variable.component,
        gl::IS_PER_PATCH => variable.per_patch.into(),
        _ => return None,
    })
}

pub fn output_index(reflection: &Reflection, output: &Variable) -> u32 {
    let is_color = reflection.stages.contains(Stage::Fragment) && !output.name.starts_with("gl_");
    if is_color { output.index } else { ABSENT }
}
