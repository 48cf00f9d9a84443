//! Makes up all that a program reads, from its reflection, and reads back all that it can write.

use fastrand::Rng;
use glow::HasContext;
use glslate::reflect::{
    DataType, Dimension, ImageFormat, MemoryLayout, Reflection, ScalarKind, TextureShape, Uniform, UniformStorage,
};
use test_support::call;

use crate::compute::Compute;
use crate::values::{SIDE, Variation};

/// The elements of an array whose length its buffer decides.
const UNSIZED_LEN: u32 = 16384;

/// One buffer or image after a dispatch or a draw.
#[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct Output {
    pub name: String,
    pub words: Vec<u32>,
    pub are_floats: Vec<bool>,
}

enum Writable {
    Buffer { buffer: glow::Buffer, are_floats: Vec<bool> },
    Image { texture: glow::Texture, shape: TextureShape },
}

pub struct Inputs<'a> {
    compute: &'a Compute,
    variation: Variation,
    writable: Vec<(String, Writable)>,
    next_unit: u32,
    next_image_unit: u32,
}

pub fn kind_of(ty: DataType) -> ScalarKind {
    match ty {
        DataType::Scalar(kind) | DataType::Vector(kind, _) | DataType::Matrix { scalar: kind, .. } => kind,
        _ => ScalarKind::Uint,
    }
}

/// The words of a block, and which of them are floats.
struct BlockData(Vec<u32>, Vec<bool>);

impl BlockData {
    fn new(bytes: u32) -> Self {
        Self(vec![0; bytes as usize / 4], vec![false; bytes as usize / 4])
    }

    fn fill(
        &mut self,
        variation: Variation,
        name: &str,
        ty: DataType,
        layout: MemoryLayout,
        starts: impl Iterator<Item = u32>,
    ) {
        let mut random = variation.random_for(name);
        let steps = if layout.row_major { [4, layout.matrix_stride] } else { [layout.matrix_stride, 4] };
        for start in starts {
            for (word, index) in variation.value(name, ty, &mut random).into_iter().zip(0..) {
                let at =
                    (layout.offset + start + index / ty.rows() * steps[0] + index % ty.rows() * steps[1]) as usize / 4;
                let len = self.0.len().max((at + 1).next_multiple_of(4));
                self.0.resize(len, 0);
                self.1.resize(len, false);
                (self.0[at], self.1[at]) = (word, kind_of(ty) == ScalarKind::Float);
            }
        }
    }
}

/// Where each element of an array starts.
fn elements(len: Option<u32>, stride: u32) -> impl Iterator<Item = u32> + Clone {
    let len = len.map_or(1, |len| if len == 0 { UNSIZED_LEN } else { len });
    (0..len).map(move |element| element * stride)
}

/// A plain 2D texture has this side.
fn target_and_size(shape: TextureShape, side: i32) -> Result<(u32, [i32; 3]), String> {
    Ok(match (shape.dimension, shape.arrayed, shape.multisampled) {
        (Dimension::D1, false, _) => (glow::TEXTURE_1D, [SIDE, 1, 1]),
        (Dimension::D2, false, false) => (glow::TEXTURE_2D, [side, side, 1]),
        (Dimension::D2, true, false) => (glow::TEXTURE_2D_ARRAY, [SIDE, SIDE, 4]),
        (Dimension::D3, ..) => (glow::TEXTURE_3D, [SIDE / 2; 3]),
        _ => return Err(format!("no texture is made up for {shape:?}")),
    })
}

/// The format and the type in which texels are given and read, and the internal format where none is declared.
fn texel_layout(shape: TextureShape) -> [u32; 3] {
    match shape.texel {
        _ if shape.shadow => [glow::DEPTH_COMPONENT, glow::FLOAT, glow::DEPTH_COMPONENT32F],
        ScalarKind::Int => [glow::RGBA_INTEGER, glow::INT, glow::RGBA32I],
        ScalarKind::Uint => [glow::RGBA_INTEGER, glow::UNSIGNED_INT, glow::RGBA32UI],
        _ => [glow::RGBA, glow::FLOAT, glow::RGBA16F],
    }
}

impl<'a> Inputs<'a> {
    /// The program is current.
    pub fn bind(
        compute: &'a Compute,
        program: glow::Program,
        reflection: &Reflection,
        variation: Variation,
    ) -> Result<Self, String> {
        let mut inputs = Self { compute, variation, writable: Vec::new(), next_unit: 0, next_image_unit: 0 };
        reflection.uniforms.iter().try_for_each(|uniform| inputs.set_uniform(program, uniform))?;
        inputs.bind_uniform_blocks(program, reflection);
        inputs.bind_storage_blocks(program, reflection);
        for counters in &reflection.counter_buffers {
            let data = BlockData::new(counters.bytes);
            inputs.bind_writable(
                &format!("counters {}", counters.binding),
                glow::ATOMIC_COUNTER_BUFFER,
                counters.binding,
                data,
            );
        }
        Ok(inputs)
    }

    fn set_uniform(&mut self, program: glow::Program, uniform: &Uniform) -> Result<(), String> {
        // SAFETY: the context is current.
        let location = unsafe { self.compute.0.get_uniform_location(program, &uniform.name) };
        let Some(location) = location.map(|location| location.0 as i32) else { return Ok(()) };
        let (mut random, mut words, len) =
            (self.variation.random_for(&uniform.name), Vec::new(), uniform.array_len.unwrap_or(1));
        for _ in 0..len {
            match (uniform.ty, &uniform.storage) {
                (DataType::Sampler(shape), _) => words.push(self.bind_sampler(shape, &mut random)?),
                (DataType::Image(shape), &UniformStorage::Texture { format, .. }) => {
                    words.push(self.bind_image(&uniform.name, shape, format, &mut random)?);
                }
                (ty, _) => words.extend(self.variation.value(&uniform.name, ty, &mut random)),
            }
        }
        let (columns, rows) = (uniform.ty.columns(), uniform.ty.rows());
        let command = match (uniform.ty, kind_of(uniform.ty)) {
            (DataType::Sampler(_) | DataType::Image(_), _) | (_, ScalarKind::Int | ScalarKind::Bool) => {
                format!("{rows}iv")
            }
            (_, ScalarKind::Uint) => format!("{rows}uiv"),
            (_, ScalarKind::Double) => return Err("no doubles are made up".to_owned()),
            _ if columns == 1 => format!("{rows}fv"),
            _ if columns == rows => format!("Matrix{rows}fv"),
            _ => format!("Matrix{columns}x{rows}fv"),
        };
        let address = self.compute.0.context.screen.driver.address(&format!("glUniform{command}"));
        type SetVectors = extern "C" fn(i32, u32, *const u32);
        type SetMatrices = extern "C" fn(i32, u32, u8, *const u32);
        // SAFETY: those are the commands' signatures, and there are words for all the elements.
        unsafe {
            match columns {
                1 => std::mem::transmute::<*const _, SetVectors>(address)(location, len, words.as_ptr()),
                _ => std::mem::transmute::<*const _, SetMatrices>(address)(location, len, 0, words.as_ptr()),
            }
        }
        Ok(())
    }

    /// Leaves it bound to a unit of its own.
    fn new_texture(
        &mut self,
        shape: TextureShape,
        internal: u32,
        side: i32,
        random: &mut Rng,
    ) -> Result<glow::Texture, String> {
        let ((target, [width, height, depth]), [format, ty, _]) = (target_and_size(shape, side)?, texel_layout(shape));
        let texels: Vec<u32> =
            (0..4 * width * height * depth).map(|_| self.variation.scalar(shape.texel, random)).collect();
        let (gl, texels) = (&self.compute.0, texels.as_ptr());
        // SAFETY: the context is current.
        let texture = unsafe {
            let texture = gl.create_texture()?;
            gl.active_texture(glow::TEXTURE0 + self.next_unit);
            gl.bind_texture(target, Some(texture));
            gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
            if shape.shadow {
                gl.tex_parameter_i32(target, glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE as i32);
            }
            texture
        };
        match target {
            glow::TEXTURE_1D => call!(glTexImage1D(target, 0, internal, width, 0, format, ty, texels)),
            glow::TEXTURE_2D => call!(glTexImage2D(target, 0, internal, width, height, 0, format, ty, texels)),
            _ => call!(glTexImage3D(target, 0, internal, width, height, depth, 0, format, ty, texels)),
        }
        self.next_unit += 1;
        Ok(texture)
    }

    /// Gives its unit.
    fn bind_sampler(&mut self, shape: TextureShape, random: &mut Rng) -> Result<u32, String> {
        self.new_texture(shape, texel_layout(shape)[2], SIDE, random).map(|_| self.next_unit - 1)
    }

    /// Gives its unit.
    fn bind_image(
        &mut self,
        name: &str,
        shape: TextureShape,
        format: Option<ImageFormat>,
        random: &mut Rng,
    ) -> Result<u32, String> {
        let internal = format.map_or(texel_layout(shape)[2], ImageFormat::gl_enum);
        let (texture, unit) =
            (self.new_texture(shape, internal, self.variation.screen_side(), random)?, self.next_image_unit);
        // SAFETY: the context is current.
        unsafe { self.compute.0.bind_image_texture(unit, Some(texture), 0, true, 0, glow::READ_WRITE, internal) };
        self.writable.push((name.to_owned(), Writable::Image { texture, shape }));
        self.next_image_unit += 1;
        Ok(unit)
    }

    fn bind_uniform_blocks(&mut self, program: glow::Program, reflection: &Reflection) {
        for (block, binding) in reflection.uniform_blocks.iter().zip(0..) {
            let mut data = BlockData::new(block.bytes);
            for member in block.members.iter().map(|&member| &reflection.uniforms[member as usize]) {
                let UniformStorage::Block { layout, .. } = member.storage else { continue };
                data.fill(
                    self.variation,
                    &member.name,
                    member.ty,
                    layout,
                    elements(member.array_len, layout.array_stride),
                );
            }
            self.compute.buffer_at(glow::UNIFORM_BUFFER, binding, &data.0);
            let gl = &self.compute.0;
            // SAFETY: the context is current.
            unsafe {
                if let Some(index) = gl.get_uniform_block_index(program, &block.name) {
                    gl.uniform_block_binding(program, index, binding);
                }
            }
        }
    }

    fn bind_storage_blocks(&mut self, program: glow::Program, reflection: &Reflection) {
        for (block, binding) in reflection.storage_blocks.iter().zip(0..) {
            let mut data = BlockData::new(block.bytes);
            for member in block.members.iter().map(|&member| &reflection.buffer_variables[member as usize]) {
                let inner = elements(member.array_len, member.layout.array_stride);
                // An array of plain values is its own top level.
                let is_nested = member.name.matches('[').count() > usize::from(member.array_len.is_some());
                let outer = elements(is_nested.then_some(member.top_level_len), member.top_level_stride);
                let starts = outer.flat_map(|start| inner.clone().map(move |offset| start + offset));
                data.fill(self.variation, &member.name, member.ty, member.layout, starts);
            }
            self.bind_writable(&block.name, glow::SHADER_STORAGE_BUFFER, binding, data);
            let gl = &self.compute.0;
            // SAFETY: the context is current.
            unsafe {
                if let Some(index) = gl.get_shader_storage_block_index(program, &block.name) {
                    gl.shader_storage_block_binding(program, index, binding);
                }
            }
        }
    }

    fn bind_writable(&mut self, name: &str, target: u32, binding: u32, BlockData(words, are_floats): BlockData) {
        let buffer = self.compute.buffer_at(target, binding, &words);
        self.writable.push((name.to_owned(), Writable::Buffer { buffer, are_floats }));
    }

    pub fn read(&self) -> Vec<Output> {
        self.compute.finish();
        let read = |(name, writable): &(String, Writable)| {
            let (words, are_floats) = match writable {
                Writable::Buffer { buffer, are_floats } => {
                    (self.compute.read(*buffer, are_floats.len()), are_floats.clone())
                }
                &Writable::Image { texture, shape } => {
                    let words = self.read_image(texture, shape);
                    let are_floats = vec![shape.texel == ScalarKind::Float; words.len()];
                    (words, are_floats)
                }
            };
            Output { name: name.clone(), words, are_floats }
        };
        self.writable.iter().map(read).collect()
    }

    fn read_image(&self, texture: glow::Texture, shape: TextureShape) -> Vec<u32> {
        let ((target, size), [format, ty, _]) =
            (target_and_size(shape, self.variation.screen_side()).unwrap(), texel_layout(shape));
        let mut words = vec![0u32; 4 * size.iter().product::<i32>() as usize];
        // No sampler reads this unit.
        call!(glActiveTexture(glow::TEXTURE0 + self.next_unit));
        call!(glBindTexture(target, texture.0.get()));
        call!(glGetTexImage(target, 0, format, ty, words.as_mut_ptr()));
        words
    }
}
