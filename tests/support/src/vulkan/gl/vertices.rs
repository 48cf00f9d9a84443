//! Vertex arrays, and the current values that stand in where there is none.

use anyhow::{Result, bail};
use glslate::reflect::{DataType, ScalarKind, Variable};
use glslate::vulkan::ash::vk;

use super::Gl;

/// One vertex array.
#[derive(Clone)]
pub struct Column {
    pub location: u32,
    pub components: usize,
    /// The bits of every vertex's components.
    pub words: Vec<u32>,
}

pub type Vertices = Vec<Column>;

impl Column {
    pub fn floats<const N: usize>(location: u32, vertices: &[[f32; N]]) -> Self {
        Self { location, components: N, words: vertices.as_flattened().iter().map(|value| value.to_bits()).collect() }
    }
}

impl Gl<'_> {
    /// Gives every input location four components in each of `count` vertices, and describes them in `self.state`.
    pub(super) fn interleave(&mut self, columns: &[Column], count: usize) -> Result<Vec<[u32; 4]>> {
        let mut sources = Vec::new();
        self.state.attributes.clear();
        for input in &self.program.reflection().inputs {
            let Some(first) = input.location else { continue };
            let (format, current) = self.current_value(input)?;
            for location in first..first + input.ty.columns() * input.array_len.unwrap_or(1) {
                if self.state.attributes.iter().all(|&(taken, ..)| taken != location) {
                    self.state.attributes.push((location, format, sources.len() as u32 * 16));
                    sources.push((columns.iter().find(|column| column.location == location), current));
                }
            }
        }
        self.state.stride = sources.len() as u32 * 16;

        let mut values = Vec::new();
        for vertex in 0..count {
            for &(column, mut value) in &sources {
                if let Some(given) = column.and_then(|column| column.words.chunks(column.components).nth(vertex)) {
                    value[..given.len()].copy_from_slice(given);
                }
                values.push(value);
            }
        }
        Ok(values)
    }

    fn current_value(&self, input: &Variable) -> Result<(vk::Format, [u32; 4])> {
        let floats = match input.name.as_str() {
            "gl_Color" => self.current_colour,
            "gl_Normal" => [0.0, 0.0, 1.0, 1.0],
            _ => [0.0, 0.0, 0.0, 1.0],
        };
        let (DataType::Scalar(kind) | DataType::Vector(kind, _) | DataType::Matrix { scalar: kind, .. }) = input.ty
        else {
            bail!("`{}` is a {}", input.name, input.ty);
        };
        Ok(match kind {
            ScalarKind::Int => (vk::Format::R32G32B32A32_SINT, [0, 0, 0, 1]),
            ScalarKind::Uint => (vk::Format::R32G32B32A32_UINT, [0, 0, 0, 1]),
            _ => (vk::Format::R32G32B32A32_SFLOAT, floats.map(f32::to_bits)),
        })
    }
}
