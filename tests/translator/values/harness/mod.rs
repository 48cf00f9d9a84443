//! A test is a [`Case`], and [`Case::check`] judges it.
//!
//! Whatever a program declares is filled from its name (see [`inputs`]), and whatever it can write is read back:
//! colours, storage blocks, 2D images, counters, and the values that it hands to `put` (see [`probe`]).

#[expect(unsafe_code, reason = "calls the driver")]
mod capture;
mod compare;
mod context;
#[expect(unsafe_code, reason = "calls the driver")]
mod fixed_function;
mod inputs;
mod probe;
#[expect(unsafe_code, reason = "calls the driver")]
mod run;
#[expect(unsafe_code, reason = "calls the driver")]
mod textures;

use glslate::reflect::Reflection;
use glslate::{
    CompileOptions, Device, Dialect, GlState, LinkOptions, Program, Shader, Stage, TranslateError, TranslateOptions,
};
use test_support::egl::Api;
use test_support::{tools, validators};

pub use capture::check_captures;
use compare::Observed;
use fixed_function::State;
pub use inputs::{MATRICES, SIZES, vector};
pub use probe::{check_expressions, compute, fragment, probe};

/// The width and height of the framebuffer.
const SIZE: i32 = 4;

/// A program, and how to judge it.
#[derive(Clone, Default)]
pub struct Case {
    shaders: Vec<(Stage, String)>,
    uniforms: Vec<(&'static str, Vec<u32>)>,
    extra_targets: usize,
    inexact_colours: bool,
    expected: Expected,
    essl_may_lack_it: bool,
    device: Device,
}

/// Where the right values come from.
#[derive(Clone, Default)]
enum Expected {
    /// Desktop GL runs the same source.
    #[default]
    Desktop,
    /// Desktop GL has run an equivalent source.
    Earlier(Observed),
    /// The test states the colour of every pixel.
    Colour([f32; 4]),
}

/// What glslate made of a case, for assertions about its form.
pub struct Translation {
    pub program: Program,
    /// All stages, joined.
    pub essl: String,
    spirv: Vec<(Stage, Vec<u32>)>,
    expected: Observed,
}

impl Translation {
    /// The SPIR-V of all stages, as `spirv-dis` prints it.
    pub fn disassembly(&self) -> String {
        self.spirv.iter().map(|(_, words)| tools::disassemble(bytemuck::cast_slice(words), &[])).collect()
    }
}

impl Case {
    /// A vertex and a fragment shader. The input `position`, or `gl_Vertex`, gets a triangle over the framebuffer.
    pub fn draw(vertex: &str, fragment: &str) -> Self {
        Self::default().shader(Stage::Vertex, vertex).shader(Stage::Fragment, fragment)
    }

    pub fn shader(mut self, stage: Stage, source: &str) -> Self {
        self.shaders.push((stage, source.trim_start().to_owned()));
        self
    }

    /// Gives a uniform this value rather than one made from its name.
    pub fn uniform<T: bytemuck::Pod>(mut self, name: &'static str, components: &[T]) -> Self {
        self.uniforms.push((name, bytemuck::cast_slice(components).to_vec()));
        self
    }

    /// The number of colour attachments, if it is not one.
    pub fn targets(mut self, count: usize) -> Self {
        self.extra_targets = count - 1;
        self
    }

    /// The device to write ESSL for, if it is not the default.
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self
    }

    /// The colours come from functions whose last bits GLSL leaves open.
    pub fn inexact(mut self) -> Self {
        self.inexact_colours = true;
        self
    }

    /// For a shader that Mesa refuses or leaves undefined: every pixel must have this colour.
    pub fn expect_colour(mut self, colour: [f32; 4]) -> Self {
        self.expected = Expected::Colour(colour);
        self
    }

    /// Core ESSL lacks a feature: the ESSL must be right, or be refused as unsupported.
    pub fn essl_may_lack_it(mut self) -> Self {
        self.essl_may_lack_it = true;
        self
    }

    /// Compiles and links, and returns the warnings too.
    pub fn link(&self, dialect: Dialect) -> Result<(Program, String), String> {
        let options = CompileOptions::default().dialect(dialect);
        let compile = |(stage, source): &(Stage, String)| {
            Shader::compile(*stage, source.as_str(), &options).map_err(|error| format!("{error}{}", numbered(source)))
        };
        let shaders = self.shaders.iter().map(compile).collect::<Result<Vec<_>, _>>()?;
        let program = Program::link(&shaders, &LinkOptions::default()).map_err(|error| error.to_string())?;
        let warnings = shaders.iter().map(Shader::log).chain([program.log()]).map(ToString::to_string).collect();
        Ok((program, warnings))
    }

    #[track_caller]
    pub fn check(&self) -> Translation {
        self.judge().unwrap_or_else(|fault| panic!("{fault}"))
    }

    /// This case must record what `earlier` did, line for line.
    fn same_as(mut self, earlier: &Translation) -> Self {
        self.expected = Expected::Earlier(earlier.expected.clone());
        self
    }

    /// The right values, and the fixed-function state that they were computed with.
    fn expectation(&self, reflection: &Reflection) -> Result<(Observed, State), String> {
        Ok(match &self.expected {
            Expected::Desktop => {
                let desktop = context::open(Api::Desktop);
                let original = run::link(&desktop, &self.shaders);
                let original = original.map_err(|log| format!("the test is wrong: desktop GL refuses it\n{log}"))?;
                let state = fixed_function::set_and_read_state(&desktop, reflection);
                (run::run(&desktop, original, self, reflection, &state), state)
            }
            Expected::Earlier(observed) => (observed.clone(), State::new()),
            Expected::Colour(colour) => (Observed::filled_with(*colour), State::new()),
        })
    }

    fn judge(&self) -> Result<Translation, String> {
        let (program, _) = self.link(Dialect::Lenient)?;
        if !matches!(self.expected, Expected::Colour(_)) {
            self.link(Dialect::Strict).map_err(|log| format!("the strict dialect refuses it\n{log}"))?;
        }
        let (expected, state) = self.expectation(program.reflection())?;
        compare::refuse_vacuous(self, &expected)?;

        let mut gl_state = GlState::default();
        gl_state.broadcast_color += self.extra_targets as u32;
        let options = TranslateOptions::default().device(self.device.clone()).gl_state(gl_state);
        let spirv = program.to_spirv(&options).map_err(|error| format!("SPIR-V: {error}"))?.stages;
        validators::check_spirv(&spirv)?;
        let essl = match program.to_essl(&options) {
            Err(TranslateError::Unsupported { .. }) if self.essl_may_lack_it => {
                return Ok(Translation { program, essl: String::new(), spirv, expected });
            }
            translated => translated.map_err(|error| format!("ESSL: {error}"))?.stages,
        };
        let essl_text: String = essl.iter().map(|(_, source)| source.as_str()).collect();
        let with_essl = |fault: String| format!("{fault}\n---- ESSL ----\n{essl_text}");
        validators::check_essl(&essl).map_err(with_essl)?;

        let gles = context::open(Api::Gles);
        let translated = run::link(&gles, &essl).map_err(|log| format!("GLES refuses the ESSL\n{log}"))?;
        let actual = run::run(&gles, translated, self, program.reflection(), &state);
        compare::compare(self, &expected, &actual).map_err(with_essl)?;
        Ok(Translation { program, essl: essl_text, spirv, expected })
    }
}

fn numbered(source: &str) -> String {
    source.lines().zip(1..).map(|(line, number)| format!("{number:4} {line}\n")).collect()
}

#[test]
fn a_wrong_bit_or_type_is_noticed() {
    let with = |value: &str| compute("uniform float x;", &format!("put({value});"));
    let right = with("x").check();
    for wrong in ["uintBitsToFloat(floatBitsToUint(x) + 1u)", "floatBitsToUint(x)", "vec2(x)"] {
        let fault = with(wrong).same_as(&right).judge().err().expect("a difference");
        assert!(fault.contains("differ"), "{fault}");
    }
}

#[test]
fn a_comparison_of_nothing_is_refused() {
    for body in ["put(0);", "if (x > 100.0)\nput(1);\nput(x);"] {
        let fault = compute("uniform float x;", body).judge().err().expect("a refusal");
        assert!(fault.contains("proves nothing"), "{fault}");
    }
}
