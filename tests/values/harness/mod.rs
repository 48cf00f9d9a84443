//! A test is a [`Case`], and [`Case::check`] judges it.
//!
//! Whatever a program declares is filled from its name (see [`inputs`]), and whatever it can write is read back:
//! colours, storage blocks, 2D images, counters, and the values that it hands to `put` (see [`probe`]).

mod compare;
#[expect(unsafe_code, reason = "calls the driver")]
mod context;
#[expect(unsafe_code, reason = "calls the driver")]
mod fixed_function;
mod inputs;
mod probe;
#[expect(unsafe_code, reason = "calls the driver")]
mod run;
#[expect(unsafe_code, reason = "calls the driver")]
mod textures;
mod validators;

use glslate::{CompileOptions, Dialect, LinkOptions, Program, Shader, Stage, TranslateError, TranslateOptions};

use compare::Observed;
use context::{Api, Context};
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
    expected_colour: Option<[f32; 4]>,
    essl_may_lack_it: bool,
}

/// What glslate made of a case, for assertions about its form.
pub struct Translation {
    pub program: Program,
    /// All stages, joined.
    pub essl: String,
    spirv: Vec<(Stage, Vec<u32>)>,
}

impl Translation {
    /// The SPIR-V of all stages, as `spirv-dis` prints it.
    pub fn disassembly(&self) -> String {
        self.spirv.iter().map(|(_, words)| validators::disassemble(words)).collect()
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

    /// The colours come from functions whose last bits GLSL leaves open.
    pub fn inexact(mut self) -> Self {
        self.inexact_colours = true;
        self
    }

    /// For a shader that Mesa refuses or leaves undefined: every pixel must have this colour.
    pub fn expect_colour(mut self, colour: [f32; 4]) -> Self {
        self.expected_colour = Some(colour);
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
        self.judge(self).unwrap_or_else(|fault| panic!("{fault}"))
    }

    /// Compares the translation of `self` with what desktop GL makes of `reference`.
    fn judge(&self, reference: &Self) -> Result<Translation, String> {
        let desktop = Context::new(Api::Desktop);
        let original = self.expected_colour.is_none().then(|| run::link(&desktop, &reference.shaders)).transpose();
        let original = original.map_err(|log| format!("the test is wrong: desktop GL refuses it\n{log}"))?;

        let (program, _) = self.link(Dialect::Lenient)?;
        if original.is_some() {
            self.link(Dialect::Strict).map_err(|log| format!("the strict dialect refuses it\n{log}"))?;
        }
        let options = TranslateOptions::default();
        let spirv = program.to_spirv(&options).map_err(|error| format!("SPIR-V: {error}"))?.stages;
        validators::check_spirv(&spirv)?;
        let essl = match program.to_essl(&options) {
            Err(TranslateError::Unsupported { .. }) if self.essl_may_lack_it => {
                return Ok(Translation { program, essl: String::new(), spirv });
            }
            translated => translated.map_err(|error| format!("ESSL: {error}"))?.stages,
        };
        let essl_text: String = essl.iter().map(|(_, source)| source.as_str()).collect();
        let with_essl = |fault: String| format!("{fault}\n---- ESSL ----\n{essl_text}");
        validators::check_essl(&essl).map_err(with_essl)?;

        let reflection = program.reflection();
        let state = fixed_function::set_and_read_state(&desktop, reflection);
        let expected = match (original, self.expected_colour) {
            (Some(original), _) => run::run(&desktop, original, self, reflection, &state),
            (None, colour) => Observed::filled_with(colour.unwrap()),
        };
        drop(desktop);
        compare::refuse_vacuous(self, &expected)?;

        let gles = Context::new(Api::Gles);
        let translated = run::link(&gles, &essl).map_err(|log| format!("GLES refuses the ESSL\n{log}"))?;
        let actual = run::run(&gles, translated, self, reflection, &state);
        compare::compare(self, &expected, &actual).map_err(with_essl)?;
        Ok(Translation { program, essl: essl_text, spirv })
    }
}

fn numbered(source: &str) -> String {
    source.lines().zip(1..).map(|(line, number)| format!("{number:4} {line}\n")).collect()
}

#[test]
fn a_wrong_bit_or_type_is_noticed() {
    let with = |value: &str| compute("uniform float x;", &format!("put({value});"));
    with("x").check();
    for wrong in ["uintBitsToFloat(floatBitsToUint(x) + 1u)", "floatBitsToUint(x)", "vec2(x)"] {
        let fault = with(wrong).judge(&with("x")).err().expect("a difference");
        assert!(fault.contains("differ"), "{fault}");
    }
}

#[test]
fn a_comparison_of_nothing_is_refused() {
    for body in ["put(0);", "if (x > 100.0)\nput(1);\nput(x);"] {
        let case = compute("uniform float x;", body);
        let fault = case.judge(&case).err().expect("a refusal");
        assert!(fault.contains("proves nothing"), "{fault}");
    }
}
