//! `glUniform*` for Vulkan: values by GL location in, one block of bytes and the texture units out.

use rustc_hash::FxHashMap;

use crate::Program;
use crate::emulation::{DepthClamp, LevelRange};
use crate::reflect::{DataType, MemoryLayout, ScalarKind, Uniform, UniformStorage};

/// One component given to [`Uniforms::set`]. It converts from `f32`, `f64`, `i32`, `u32`, `i64` and `u64`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are the suffixes of glUniform")]
pub enum Component {
    Float(f32),
    Double(f64),
    Int(i32),
    Uint(u32),
    Int64(i64),
    Uint64(u64),
}

macro_rules! components_from {
    ($($ty:ty => $variant:ident),*) => {
        $(impl From<$ty> for Component {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*
    };
}
components_from!(f32 => Float, f64 => Double, i32 => Int, u32 => Uint, i64 => Int64, u64 => Uint64);

impl Component {
    /// How a uniform of type `ty` stores it, if GL lets that uniform be set from it.
    fn bits(self, ty: DataType) -> Option<u64> {
        let kind = match ty {
            DataType::Scalar(kind) | DataType::Vector(kind, _) | DataType::Matrix { scalar: kind, .. } => kind,
            _ => return if let Self::Int(unit) = self { unit.try_into().ok() } else { None },
        };
        match (kind, self) {
            (ScalarKind::Float, Self::Float(value)) => Some(value.to_bits().into()),
            (ScalarKind::Double, Self::Double(value)) => Some(value.to_bits()),
            (ScalarKind::Int, Self::Int(value)) => Some(value.cast_unsigned().into()),
            (ScalarKind::Uint, Self::Uint(value)) => Some(value.into()),
            (ScalarKind::Int64, Self::Int64(value)) => Some(value.cast_unsigned()),
            (ScalarKind::Uint64, Self::Uint64(value)) => Some(value),
            (ScalarKind::Bool, Self::Float(value)) => Some((value != 0.0).into()),
            (ScalarKind::Bool, Self::Int(value)) => Some((value != 0).into()),
            (ScalarKind::Bool, Self::Uint(value)) => Some((value != 0).into()),
            _ => None,
        }
    }
}

/// A value was refused, as GL would refuse it. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum UniformError {
    /// No active uniform has the location.
    #[error("no uniform has location {0}")]
    NoSuchLocation(u32),
    /// A component is of another type than the uniform's, or is a negative texture unit.
    #[error("`{1} {0}` cannot be set to {2:?}")]
    WrongType(String, DataType, Component),
    /// The components do not make whole elements, or make several for a uniform that is no array.
    #[error("`{1} {0}` cannot be set from {2} components")]
    WrongCount(String, DataType, usize),
}

/// The values of a program's uniforms outside blocks. They start at their initializers, or zero.
#[derive(Clone, Debug)]
pub struct Uniforms {
    program: Program,
    /// A uniform's index and element, by location.
    locations: FxHashMap<u32, (usize, u32)>,
    bytes: Vec<u8>,
    /// By uniform and element.
    units: FxHashMap<(usize, u32), u32>,
}

impl Uniforms {
    /// The values as they are right after a link.
    pub fn new(program: &Program) -> Self {
        let reflection = program.reflection();
        let bytes = vec![0; reflection.loose_block_layout().end as usize];
        let mut uniforms = Self { program: program.clone(), locations: <_>::default(), bytes, units: <_>::default() };
        for (index, uniform) in reflection.uniforms.iter().enumerate() {
            let elements = 0..uniform.array_len.unwrap_or(1);
            if let Some(first) = uniform.location {
                uniforms.locations.extend(elements.clone().map(|element| (first + element, (index, element))));
            }
            match &uniform.storage {
                UniformStorage::Loose { initial: Some(words), .. } => uniforms.store(index, 0, words.iter().copied()),
                UniformStorage::Texture { unit: Some(first), .. } => {
                    uniforms.store(index, 0, elements.map(|element| first + element));
                }
                _ => {}
            }
        }
        uniforms.set_point_size(1.0);
        uniforms
    }

    /// `glUniform*v`: whole elements from `location` on, with matrices column by column. Elements past the end of an
    /// array are ignored, as in GL. A sampler or an image takes its unit as an `i32`.
    pub fn set<T: Copy + Into<Component>>(&mut self, location: u32, values: &[T]) -> Result<(), UniformError> {
        let &(index, element) = self.locations.get(&location).ok_or(UniformError::NoSuchLocation(location))?;
        self.check_and_store(index, element, values)
    }

    /// Sets fixed-function state, which has no location: `gl_ModelViewMatrix`, `gl_Fog.color`, `gl_ClipPlane[0]`.
    /// State that the program does not use is ignored.
    pub fn set_state(&mut self, name: &str, values: &[f32]) -> Result<(), UniformError> {
        let is_state =
            |uniform: &Uniform| uniform.name == name && matches!(uniform.storage, UniformStorage::Loose { .. });
        match self.program.reflection().uniforms.iter().position(is_state) {
            Some(index) => self.check_and_store(index, 0, values),
            None => Ok(()),
        }
    }

    /// The planes that [`GlState::clip_planes`](crate::GlState::clip_planes) enables, in the space of `gl_ClipVertex`
    /// or, if the program does not write that, of `gl_Position`.
    pub fn set_clip_planes(&mut self, planes: &[[f32; 4]; 8]) {
        self.store_floats(self.program.reflection().loose_block_layout().clip_planes, planes.as_flattened());
    }

    /// `glPointSize`, for [`GlState::point_size_uniform`](crate::GlState::point_size_uniform).
    pub fn set_point_size(&mut self, size: f32) {
        self.store_floats(self.program.reflection().loose_block_layout().point_size, &[size]);
    }

    /// `glBlendColor`, for a [`Combination::Blend`](crate::emulation::Combination::Blend).
    pub fn set_blend_color(&mut self, color: [f32; 4]) {
        self.store_floats(self.program.reflection().loose_block_layout().blend_color, &color);
    }

    /// For [`Emulation::depth_clamp`](crate::emulation::Emulation::depth_clamp).
    pub fn set_depth_clamp(&mut self, clamp: DepthClamp) {
        self.store_floats(self.program.reflection().loose_block_layout().depth_clamp, clamp.floats().as_flattened());
    }

    /// For the sampler in a slot, if it has [`filters`](crate::emulation::SamplerEmulation::filters).
    pub fn set_level_range(&mut self, slot: u32, range: LevelRange) {
        let reflection = self.program.reflection();
        if slot < reflection.texture_slots() {
            self.store_floats(reflection.loose_block_layout().level_ranges + 16 * slot, &range.floats());
        }
    }

    fn store_floats(&mut self, offset: u32, values: &[f32]) {
        for (word, value) in self.bytes[offset as usize..].as_chunks_mut().0.iter_mut().zip(values) {
            *word = value.to_ne_bytes();
        }
    }

    /// The loose uniforms' block, for push constants or for [`Source::LooseUniforms`](super::Source::LooseUniforms).
    /// It serves every translation of the program: one reads only the first
    /// [`Spirv::loose_bytes`](crate::Spirv::loose_bytes). For [`own_uniforms`](crate::Spirv::own_uniforms) that have
    /// no setter here, resize a copy to that length and write them into it.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The texture or image unit for a [`Source::Texture`](super::Source::Texture).
    pub fn unit(&self, uniform: usize, element: u32) -> u32 {
        self.units.get(&(uniform, element)).copied().unwrap_or(0)
    }

    fn check_and_store<T>(&mut self, index: usize, element: u32, values: &[T]) -> Result<(), UniformError>
    where
        T: Copy + Into<Component>,
    {
        let Uniform { ref name, ty, array_len, .. } = self.program.reflection().uniforms[index];
        let components = (ty.columns() * ty.rows()) as usize;
        if !values.len().is_multiple_of(components) || (array_len.is_none() && values.len() > components) {
            return Err(UniformError::WrongCount(name.clone(), ty, values.len()));
        }
        let values = values.iter().map(|&value| value.into());
        if let Some(wrong) = values.clone().find(|value: &Component| value.bits(ty).is_none()) {
            return Err(UniformError::WrongType(name.clone(), ty, wrong));
        }
        let words = |bits: u64| [bits as u32, (bits >> 32) as u32].into_iter().take(ty.words() as usize / components);
        self.store(index, element, values.filter_map(|value| value.bits(ty)).flat_map(words));
        Ok(())
    }

    fn store(&mut self, index: usize, first_element: u32, words: impl Iterator<Item = u32>) {
        let uniform = &self.program.reflection().uniforms[index];
        let (rows, components) = (uniform.ty.rows(), uniform.ty.words());
        let positions = first_element * components..uniform.array_len.unwrap_or(1) * components;
        for (position, word) in positions.zip(words) {
            let (element, component) = (position / components, position % components);
            if let UniformStorage::Loose { layout, .. } = uniform.storage {
                if uniform.stages == crate::Stages::default() {
                    return;
                }
                let start = match uniform.ty.in_words() {
                    Some((vector, _)) => layout.offset + position / vector.rows() * 16 + position % vector.rows() * 4,
                    None => layout.offset_of(element, component / rows, component % rows),
                } as usize;
                self.bytes[start..start + 4].copy_from_slice(&word.to_ne_bytes());
            } else {
                self.units.insert((index, element), word);
            }
        }
    }
}

impl MemoryLayout {
    /// The offset of one 32-bit component. A vector is a matrix of one column.
    pub fn offset_of(self, element: u32, column: u32, row: u32) -> u32 {
        let (vector, component) = if self.row_major { (row, column) } else { (column, row) };
        self.offset + element * self.array_stride + vector * self.matrix_stride + component * 4
    }
}
