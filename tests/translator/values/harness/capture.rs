//! Transform feedback, recorded from the original shaders and from their ESSL.

use glow::HasContext;
use glslate::{CaptureMode, CompileOptions, LinkOptions, Program, Shader, Stage, TranslateOptions};
use test_support::egl::Api;

use super::context;
use super::run::{self, Buffer};

const POINTS: i32 = 2;
/// More than any test records.
const WORDS: usize = 64;

/// The ESSL must record what desktop GL does, with blocks flattened and without. Gives the flattened names.
#[track_caller]
pub fn check_captures(sources: &[(Stage, String)], names: &[&str]) -> Vec<String> {
    let expected = record(Api::Desktop, sources, names);
    assert_ne!(expected, [0; WORDS], "the test is wrong: desktop GL records nothing");

    let compile =
        |(stage, source): &(Stage, String)| Shader::compile(*stage, source.as_str(), &CompileOptions::default());
    let shaders = sources.iter().map(compile).collect::<Result<Vec<_>, _>>().unwrap();
    let options = LinkOptions::default().capture(names.iter().copied(), CaptureMode::Interleaved);
    let program = Program::link(&shaders, &options).unwrap();
    let [_, flattened] = [false, true].map(|flatten| {
        let essl = program.to_essl(&TranslateOptions::default().flatten_captured_blocks(flatten)).unwrap();
        let captures: Vec<&str> = essl.captures.iter().map(String::as_str).collect();
        assert_eq!(record(Api::Gles, &essl.stages, &captures), expected, "{captures:?} of {:#?}", essl.stages);
        essl.captures
    });
    flattened
}

fn record(api: Api, sources: &[(Stage, String)], names: &[&str]) -> Vec<u32> {
    let gl = context::open(api);
    let program = run::link(&gl, sources).unwrap_or_else(|log| panic!("{log}"));
    let buffer = Buffer::bound(&gl, glow::TRANSFORM_FEEDBACK_BUFFER, 0, vec![0; WORDS]);
    // SAFETY: the context is current, and the draw reads no arrays.
    unsafe {
        gl.transform_feedback_varyings(program, names, glow::INTERLEAVED_ATTRIBS);
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        gl.use_program(Some(program));
        // A draw needs a complete framebuffer, and a surfaceless context has none.
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.bind_renderbuffer(glow::RENDERBUFFER, gl.create_renderbuffer().ok());
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, 1, 1);
        let target = gl.get_parameter_renderbuffer(glow::RENDERBUFFER_BINDING);
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, target);
        gl.begin_transform_feedback(glow::POINTS);
        gl.draw_arrays(glow::POINTS, 0, POINTS);
        gl.end_transform_feedback();
    }
    buffer.read(&gl)
}
