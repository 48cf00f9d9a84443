//! The few commands of piglit's `.shader_test` format that the proofs are written in. Any other fails the test.

mod drawing;
mod file;
mod probes;
mod textures;
mod uniforms;

use anyhow::{Context, Result, bail};
use example_gpu::Gpu;
use glslate::{Program, Spirv};

pub use self::file::File;
use crate::vulkan::gl::{Colour, Gl, Vertices};

/// The state of a test between its commands.
pub struct Script<'g> {
    pub gl: Gl<'g>,
    pub vertices: Vertices,
    clear_colour: Option<Colour>,
    clear_depth: Option<f32>,
    /// Which element of an array of uniform blocks `uniform` writes to.
    block_element: usize,
}

/// Punctuation and comments mean nothing.
fn words(line: &str) -> Vec<&str> {
    let code = line.split('#').next().unwrap_or_default();
    code.split(|character: char| character.is_whitespace() || "(),;".contains(character))
        .filter(|word| !word.is_empty())
        .collect()
}

/// As C reads it: decimal or hexadecimal, with any suffix ignored.
fn integer(word: &str) -> Result<i64> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
    let end = digits.find(|digit: char| !digit.is_digit(radix)).unwrap_or(digits.len());
    Ok(sign * i64::from_str_radix(&digits[..end], radix).with_context(|| format!("`{word}` is no integer"))?)
}

/// Hexadecimal gives the bits.
fn float(word: &str) -> Result<f32> {
    if word.starts_with("0x") {
        return Ok(f32::from_bits(integer(word)? as u32));
    }
    word.parse().or_else(|_| word.trim_end_matches('f').parse()).with_context(|| format!("`{word}` is no number"))
}

/// The bits of a component of a type such as `vec3`, `ivec2` or `uint`.
fn bits(ty: &str, word: &str) -> Result<u32> {
    if ty.starts_with(['i', 'u', 'b']) { Ok(integer(word)? as u32) } else { Ok(float(word)?.to_bits()) }
}

/// The first `N` words; piglit ignores any more.
fn floats<const N: usize>(words: &[&str]) -> Result<[f32; N]> {
    let values = words.iter().take(N).map(|word| float(word)).collect::<Result<Vec<_>>>()?;
    values.try_into().ok().with_context(|| format!("{N} numbers are needed"))
}

fn counts<const N: usize>(words: &[&str]) -> Result<[u32; N]> {
    Ok(floats(words)?.map(|value| value as u32))
}

fn lacking<T>() -> Result<T> {
    bail!("the runner lacks this command")
}

impl<'g> Script<'g> {
    pub fn new(gpu: &'g Gpu, file: &File, program: &Program, spirv: &Spirv) -> Result<Self> {
        let mut gl = Gl::new(gpu, program, spirv, file.size)?;
        gl.uniforms.set_state("gl_FramebufferHeight", &[file.size[1] as f32])?;
        Ok(Self { gl, vertices: Vertices::new(), clear_colour: None, clear_depth: None, block_element: 0 })
    }

    pub fn run(&mut self, commands: &str) -> Result<()> {
        commands.lines().try_for_each(|line| self.command(&words(line)).with_context(|| format!("`{}`", line.trim())))
    }

    fn command(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            [] => {}
            ["clear", "color", ref colour @ ..] => self.clear_colour = Some(floats(colour)?),
            ["clear", "depth", depth] => self.clear_depth = Some(float(depth)?),
            ["clear"] => {
                self.clear_colour.map_or(Ok(()), |colour| self.gl.clear_colour(colour))?;
                self.clear_depth.map_or(Ok(()), |depth| self.gl.clear_depth(depth))?;
            }
            ["uniform", ty, name, ref values @ ..] => self.set_uniform(ty, name, values)?,
            ["ubo", "array", "index", index] => self.block_element = index.parse()?,
            ["draw", ref rest @ ..] => self.draw(rest)?,
            ["compute", ref groups @ ..] => self.gl.dispatch(counts(groups)?)?,
            [switch @ ("enable" | "disable"), "GL_DEPTH_TEST"] => self.gl.state.depth_test = switch == "enable",
            ["probe", ref rest @ ..] => self.probe(rest)?,
            ["texture" | "image", ..] => self.texture_command(words)?,
            _ => return lacking(),
        }
        Ok(())
    }
}
