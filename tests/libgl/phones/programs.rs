//! Programs, their uniforms, and the draw that covers a viewport.

use std::ffi::{CStr, CString};

use glow as gl;
use test_support::gl::NULL;

use crate::formats::{Format, Kind, Texel};

/// A vertex shader in which every three vertices cover the viewport. `layer` counts them.
pub const COVER: &str = "
    flat out int layer;
    void main() {
        int corner = gl_VertexID % 3;
        layer = gl_VertexID / 3;
        gl_Position = vec4(corner % 2 * 4 - 1, corner / 2 * 4 - 1, 0, 1);
    }";

#[derive(Clone, Copy)]
pub struct Program(pub u32);

impl Program {
    /// Links and uses a program. A source is GLSL 3.30 unless it starts with its own version.
    pub fn link(stages: &[(u32, &str)]) -> Self {
        let program = call!(glCreateProgram() -> u32);
        let mut log = String::new();
        for &(stage, source) in stages {
            let version = if source.trim_start().starts_with("#version") { "" } else { "#version 330\n" };
            let source = CString::new(format!("{version}{}", source.trim_start())).unwrap();
            let shader = call!(glCreateShader(stage) -> u32);
            call!(glShaderSource(shader, 1, &source.as_ptr(), NULL));
            call!(glCompileShader(shader));
            log += &received_log(|size, text| call!(glGetShaderInfoLog(shader, size, NULL, text)));
            call!(glAttachShader(program, shader));
            call!(glDeleteShader(shader));
        }
        call!(glLinkProgram(program));
        let mut linked = 0;
        call!(glGetProgramiv(program, gl::LINK_STATUS, &raw mut linked));
        log += &received_log(|size, text| call!(glGetProgramInfoLog(program, size, NULL, text)));
        assert!(linked == 1, "a program does not link: {}", log.trim());
        call!(glUseProgram(program));
        Self(program)
    }

    pub fn new(vertex: &str, fragment: &str) -> Self {
        Self::link(&[(gl::VERTEX_SHADER, vertex), (gl::FRAGMENT_SHADER, fragment)])
    }

    pub fn covering(fragment: &str) -> Self {
        Self::new(COVER, fragment)
    }

    fn bind(self) {
        call!(glUseProgram(self.0));
    }

    fn location(self, name: &str) -> i32 {
        self.bind();
        let name = CString::new(name).unwrap();
        call!(glGetUniformLocation(self.0, name.as_ptr()) -> i32)
    }

    pub fn set_int(self, name: &str, value: i32) {
        call!(glUniform1i(self.location(name), value));
    }

    pub fn set_float(self, name: &str, value: f32) {
        call!(glUniform1f(self.location(name), value));
    }

    /// Sets an array of the vectors that a format takes.
    pub fn set_texels(self, name: &str, format: Format, texels: &[Texel]) {
        let (location, count, values) = (self.location(name), texels.len() as i32, texels.iter().flatten());
        match format.kind {
            Kind::Int => call!(glUniform4iv(location, count, Vec::from_iter(values.map(|&v| v as i32)).as_ptr())),
            Kind::Uint => call!(glUniform4uiv(location, count, Vec::from_iter(values.map(|&v| v as u32)).as_ptr())),
            _ => call!(glUniform4fv(location, count, Vec::from_iter(values.map(|&v| v as f32)).as_ptr())),
        }
    }

    /// Covers the viewport so many times in one draw, if the vertex shader is [`COVER`].
    pub fn cover(self, layers: i32) {
        self.bind();
        call!(glDrawArrays(gl::TRIANGLES, 0, 3 * layers));
    }
}

fn received_log(get: impl FnOnce(i32, *mut u8)) -> String {
    let mut log = [0u8; 600];
    get(log.len() as i32, log.as_mut_ptr());
    CStr::from_bytes_until_nul(&log).unwrap().to_string_lossy().into_owned()
}

/// Draws given texels to a target of 4 by 4.
#[derive(Clone, Copy)]
pub struct Painter {
    program: Program,
    format: Format,
}

impl Painter {
    pub const SIDE: i32 = 4;
    pub const TEXELS: usize = 16;

    pub fn new(format: Format) -> Self {
        let prefix = format.prefix();
        let program = Program::covering(&format!(
            "uniform {prefix}vec4 texels[48];
            flat in int layer;
            out {prefix}vec4 colour;
            void main() {{ colour = texels[layer * 16 + int(gl_FragCoord.y) * 4 + int(gl_FragCoord.x)]; }}"
        ));
        Self { program, format }
    }

    /// Each 16 texels, up to 48, are one more primitive over the same pixels.
    pub fn paint(self, texels: &[Texel]) {
        self.program.set_texels("texels", self.format, texels);
        self.program.cover((texels.len() / Self::TEXELS) as i32);
    }
}
