//! Sets uniforms, and checks what reflection says of them.

use anyhow::{Context, Result, ensure};
use glslate::reflect::{MemoryLayout, Uniform, UniformStorage};
use glslate::vulkan::Component;

use super::{Script, bits, float, integer, lacking};

/// The number of components in a type such as `ivec3` or `mat2x4`.
fn components(ty: &str) -> usize {
    let sizes: Vec<usize> = ty.chars().filter_map(|digit| Some(digit.to_digit(10)? as usize)).collect();
    match sizes[..] {
        [size] if ty.contains("mat") => size * size,
        _ => sizes.iter().product(),
    }
}

fn component(ty: &str, word: &str) -> Result<Component> {
    Ok(match ty.chars().next() {
        Some('i' | 'b') => (integer(word)? as i32).into(),
        Some('u') => (integer(word)? as u32).into(),
        Some('d') => word.parse::<f64>()?.into(),
        _ => float(word)?.into(),
    })
}

/// The element of a uniform that `name` means.
fn element_named(uniform: &Uniform, name: &str) -> Option<u32> {
    let base = uniform.array_len.and(uniform.name.strip_suffix("[0]")).unwrap_or(&uniform.name);
    match name.strip_prefix(base)? {
        "" => Some(0),
        subscript => subscript.strip_prefix('[')?.strip_suffix(']')?.parse().ok(),
    }
}

impl Script<'_> {
    fn uniform_named(&self, name: &str) -> Option<(&Uniform, u32)> {
        self.gl.program.reflection().uniforms.iter().find_map(|uniform| Some((uniform, element_named(uniform, name)?)))
    }

    /// `name` may also be a location.
    pub(super) fn set_uniform(&mut self, ty: &str, name: &str, values: &[&str]) -> Result<()> {
        // Like C's `strtod`, piglit reads a missing value as zero.
        let values = values.iter().copied().chain(std::iter::repeat("0")).take(components(ty));
        if let Some((uniform, element)) = self.uniform_named(name)
            && let UniformStorage::Block { block, layout, .. } = uniform.storage
        {
            let (columns, rows) = (uniform.ty.columns(), uniform.ty.rows());
            let buffer = &mut self.gl.blocks[block as usize + self.block_element];
            for (index, value) in (0..columns * rows).zip(values) {
                let start = layout.offset_of(element, index / rows, index % rows) as usize;
                buffer[start..start + 4].copy_from_slice(&bits(ty, value)?.to_ne_bytes());
            }
            return Ok(());
        }
        let location = name.parse().ok().or_else(|| self.gl.program.reflection().uniform_location(name));
        let values = values.map(|value| component(ty, value)).collect::<Result<Vec<_>>>()?;
        Ok(self.gl.uniforms.set(location.context("the uniform is not active")?, &values)?)
    }

    pub(super) fn check_uniform(&self, name: &str, property: &str, expected: &str) -> Result<()> {
        let (uniform, _) = self.uniform_named(name).context("the uniform is not active")?;
        let layout = if let UniformStorage::Block { layout, .. } = uniform.storage { Some(layout) } else { None };
        let in_block =
            |property: fn(MemoryLayout) -> u32| layout.map_or("-1".into(), |layout| property(layout).to_string());
        let found = match property {
            "GL_UNIFORM_TYPE" => {
                ensure!(glsl_type(expected) == uniform.ty.to_string(), "it is a {}", uniform.ty);
                return Ok(());
            }
            "GL_UNIFORM_SIZE" => uniform.array_len.unwrap_or(1).to_string(),
            "GL_UNIFORM_OFFSET" => in_block(|layout| layout.offset),
            "GL_UNIFORM_ARRAY_STRIDE" => in_block(|layout| layout.array_stride),
            "GL_UNIFORM_MATRIX_STRIDE" => in_block(|layout| layout.matrix_stride),
            "GL_UNIFORM_IS_ROW_MAJOR" => u32::from(layout.is_some_and(|layout| layout.row_major)).to_string(),
            _ => return lacking(),
        };
        ensure!(found == expected, "it is {found}");
        Ok(())
    }

    pub(super) fn check_interface(&self, query: &[&str]) -> Result<()> {
        let reflection = self.gl.program.reflection();
        let (blocks, name, expected) = match *query {
            ["GL_SHADER_STORAGE_BLOCK", name, "GL_BUFFER_DATA_SIZE", bytes] => {
                (&reflection.storage_blocks, name, bytes)
            }
            ["GL_UNIFORM_BLOCK", name, "GL_BUFFER_DATA_SIZE", bytes] => (&reflection.uniform_blocks, name, bytes),
            _ => return lacking(),
        };
        let block = blocks.iter().find(|block| block.name == name).context("the block is not active")?;
        ensure!(block.bytes.to_string() == expected, "it is {}", block.bytes);
        Ok(())
    }
}

/// `uvec3` for `GL_UNSIGNED_INT_VEC3`.
fn glsl_type(gl_name: &str) -> String {
    let name = gl_name.trim_start_matches("GL_").to_lowercase().replace("unsigned_int", "uint");
    match name.split_once('_') {
        Some(("float", shape)) => shape.to_owned(),
        Some((scalar, shape)) => format!("{}{shape}", &scalar[..1]),
        None => name,
    }
}
