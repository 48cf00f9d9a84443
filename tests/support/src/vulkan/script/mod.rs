//! Runs piglit's `.shader_test` format. A command that is not known here fails the test.

mod buffers;
mod drawing;
mod file;
mod fixed_function;
mod probes;
mod textures;
mod uniforms;

use anyhow::{Context, Result, bail, ensure};
use example_gpu::Gpu;
use glslate::vulkan::ash::vk;
use glslate::{Dialect, LinkOptions, Program, Spirv, Stage, TranslateOptions};

pub use self::file::File;
use crate::vulkan::gl::{Colour, Gl, Vertices, device_of};

pub fn run(gpu: &Gpu, text: &str, dialect: Dialect) -> Result<()> {
    let file = File::parse(text)?;
    let mut shaders = file.compile(dialect)?;
    let options = LinkOptions::default().bind_input("piglit_vertex", 0).bind_input("piglit_texcoord", 1);
    let linked = Program::link(&shaders, &options);
    if file.commands.lines().any(|line| words(line) == ["link", "error"]) {
        ensure!(linked.is_err(), "it linked, and must not");
        return Ok(());
    }
    let mut program = linked.context("link")?;

    let draws = file.commands.lines().any(|line| words(line).first() == Some(&"draw"));
    if draws && fixed_function::add_missing_stages(&mut shaders)? {
        program = Program::link(&shaders, &options).context("link with fixed-function stages")?;
    }
    let spirv = program.to_spirv(&TranslateOptions::default().device(device_of(gpu)))?;
    let has = |wanted| spirv.stages.iter().any(|(stage, _)| *stage == wanted);
    ensure!(!draws || has(Stage::TessControl) == has(Stage::TessEvaluation), "Vulkan needs both tessellation stages");
    Script::new(gpu, &file, &program, &spirv)?.run(&file.commands)
}

/// The state of a test between its commands.
pub struct Script<'g> {
    pub gl: Gl<'g>,
    pub vertices: Vertices,
    clear_colour: Option<Colour>,
    clear_depth: Option<f32>,
    tolerance: Colour,
    active_unit: u32,
    fixed_function: fixed_function::State,
    /// Which element of an array of uniform blocks `uniform` writes to.
    block_element: usize,
    display_list: Vec<String>,
    /// While a list is being recorded: whether its commands also run.
    recording: Option<bool>,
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
        fixed_function::set_initial_state(&mut gl)?;
        Ok(Self {
            gl,
            vertices: file.vertices(program.reflection())?,
            clear_colour: None,
            clear_depth: None,
            tolerance: [0.01; 4],
            active_unit: 0,
            fixed_function: <_>::default(),
            block_element: 0,
            display_list: Vec::new(),
            recording: None,
        })
    }

    pub fn run(&mut self, commands: &str) -> Result<()> {
        for line in commands.lines() {
            if let Some(also_runs) = self.recording
                && words(line) != ["endlist"]
            {
                self.display_list.push(line.to_owned());
                if !also_runs {
                    continue;
                }
            }
            self.command(&words(line)).with_context(|| format!("`{}`", line.trim()))?;
        }
        Ok(())
    }

    fn command(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            // A failed link has ended the test already, every submission ends with a full barrier, and hints are hints.
            [] | ["link", "success"] | ["memory", "barrier", _] | ["hint", ..] => {}
            ["clear", "color", ref colour @ ..] => self.clear_colour = Some(floats(colour)?),
            ["clear", "depth", depth] => self.clear_depth = Some(float(depth)?),
            ["clear"] => {
                self.clear_colour.map_or(Ok(()), |colour| self.gl.clear_colour(colour))?;
                self.clear_depth.map_or(Ok(()), |depth| self.gl.clear_depth(depth))?;
            }
            ["uniform", ty, name, ref values @ ..] => self.set_uniform(ty, name, values)?,
            ["ubo", "array", "index", index] => self.block_element = index.parse()?,
            ["active", "uniform", name, property, value] => self.check_uniform(name, property, value)?,
            ["verify", "program_interface_query", ref query @ ..] => self.check_interface(query)?,
            ["draw", ref rest @ ..] => self.draw(rest)?,
            ["compute", ref groups @ ..] => self.gl.dispatch(counts(groups)?)?,
            ["patch", "parameter", "vertices", count] => self.gl.state.patch_vertices = count.parse()?,
            ["polygon", "mode", "GL_FRONT_AND_BACK", mode] => {
                self.gl.state.polygon_mode = match mode {
                    "GL_POINT" => vk::PolygonMode::POINT,
                    "GL_LINE" => vk::PolygonMode::LINE,
                    _ => vk::PolygonMode::FILL,
                };
            }
            [switch @ ("enable" | "disable"), "GL_DEPTH_TEST"] => self.gl.state.depth_test = switch == "enable",
            ["tolerance", ref tolerance @ ..] => self.tolerance = floats(tolerance)?,
            ["ssbo" | "atomic", ..] | ["probe", "ssbo" | "atomic", ..] => self.buffer_command(words)?,
            ["probe", ref rest @ ..] => self.probe(rest)?,
            ["relative", "probe", ref rest @ ..] => self.relative_probe(rest)?,
            ["texture" | "texparameter" | "image" | "fb", ..] => self.texture_command(words)?,
            ["newlist", mode] => (self.display_list, self.recording) = (Vec::new(), Some(mode != "GL_COMPILE")),
            ["endlist"] => self.recording = None,
            ["calllist"] => self.run(&self.display_list.join("\n"))?,
            ["deletelist"] => self.display_list.clear(),
            _ => self.fixed_function_command(words)?,
        }
        Ok(())
    }
}
