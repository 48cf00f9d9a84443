//! Sets uniforms.

use anyhow::{Context, Result};
use glslate::reflect::{Uniform, UniformStorage};
use glslate::vulkan::Component;

use super::{Script, bits, float, integer};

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
}
