//! Arguments for any command, chosen by the names and types of its parameters, so that many calls get past the checks.

use std::collections::BTreeMap;

use fastrand::Rng;
use glow as gl;

use super::commands::{Command, Parameter, enums};
use crate::harness::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Buffer,
    Feedback,
    Framebuffer,
    Pipeline,
    Program,
    Query,
    Renderbuffer,
    Sampler,
    Shader,
    Sync,
    Texture,
    VertexArray,
}

const KINDS: [Kind; 12] = {
    use Kind::*;
    [Buffer, Feedback, Framebuffer, Pipeline, Program, Query, Renderbuffer, Sampler, Shader, Sync, Texture, VertexArray]
};

pub const NEVER_MADE: usize = 0x00BA_D000;

const VERTEX: &str =
    "in vec4 a; out vec4 b; uniform mat4 m; uniform B { vec4 c; }; void main() { gl_Position = b = m * a + c; }";
const FRAGMENT: &str =
    "out vec4 a; uniform sampler2D s; uniform ivec2 i[2]; void main() { a = texelFetch(s, i[1], 0); }";

/// The enums to try, by a word in the parameter's name or else in the command's. The first row that fits is taken.
const ENUMS: [(&str, &str); 24] = [
    ("shadertype", "VERTEX_SHADER FRAGMENT_SHADER GEOMETRY_SHADER COMPUTE_SHADER"),
    ("binaryformat", "SHADER_BINARY_FORMAT_SPIR_V"),
    (
        "internalformat",
        "RGBA8 RGB8 R32F RGBA16 RG16I LUMINANCE DEPTH24_STENCIL8 DEPTH_COMPONENT32 COMPRESSED_RED_RGTC1",
    ),
    (
        "format",
        "RGBA BGRA RED RG_INTEGER LUMINANCE DEPTH_COMPONENT DEPTH_STENCIL STENCIL_INDEX COMPRESSED_RED_RGTC1 R32F",
    ),
    (
        "type",
        "UNSIGNED_BYTE FLOAT UNSIGNED_INT SHORT UNSIGNED_SHORT DOUBLE UNSIGNED_INT_24_8 UNSIGNED_INT_2_10_10_10_REV",
    ),
    ("attachment", "COLOR_ATTACHMENT0 COLOR_ATTACHMENT1 COLOR_ATTACHMENT31 DEPTH_ATTACHMENT DEPTH_STENCIL_ATTACHMENT"),
    ("usage", "STATIC_DRAW STREAM_READ"),
    ("access", "READ_ONLY READ_WRITE"),
    ("filter", "NEAREST LINEAR"),
    ("face", "FRONT BACK FRONT_AND_BACK UNIFORM UNIFORM_BLOCK PROGRAM_INPUT PROGRAM_OUTPUT BUFFER_VARIABLE"),
    (
        "identifier",
        "BUFFER TEXTURE SHADER PROGRAM QUERY SAMPLER FRAMEBUFFER RENDERBUFFER VERTEX_ARRAY TRANSFORM_FEEDBACK",
    ),
    (
        "mode",
        "TRIANGLES POINTS QUADS POLYGON LINE_LOOP LINE FILL FUNC_ADD QUERY_WAIT SEPARATE_ATTRIBS TEXTURE PROJECTION",
    ),
    ("textarget", TEXTURE_TARGETS),
    ("renderbuffertarget", "RENDERBUFFER"),
    ("ClearBufferData", BUFFER_TARGETS),
    ("ClearBufferSub", BUFFER_TARGETS),
    ("Clear", "COLOR DEPTH STENCIL DEPTH_STENCIL"),
    ("Framebuffer", "FRAMEBUFFER READ_FRAMEBUFFER COLOR_ATTACHMENT0 BACK"),
    ("Renderbuffer", "RENDERBUFFER"),
    (
        "Quer",
        "SAMPLES_PASSED ANY_SAMPLES_PASSED PRIMITIVES_GENERATED TRANSFORM_FEEDBACK_OVERFLOW TIME_ELAPSED TIMESTAMP",
    ),
    ("Tex", TEXTURE_TARGETS),
    ("Image", TEXTURE_TARGETS),
    ("Mipmap", TEXTURE_TARGETS),
    ("Buffer", BUFFER_TARGETS),
];
const TEXTURE_TARGETS: &str = "TEXTURE_2D TEXTURE_2D TEXTURE_1D TEXTURE_3D TEXTURE_1D_ARRAY TEXTURE_2D_ARRAY \
    TEXTURE_RECTANGLE TEXTURE_CUBE_MAP TEXTURE_CUBE_MAP_NEGATIVE_X TEXTURE_CUBE_MAP_ARRAY TEXTURE_BUFFER \
    TEXTURE_2D_MULTISAMPLE PROXY_TEXTURE_2D";
const BUFFER_TARGETS: &str = "ARRAY_BUFFER ELEMENT_ARRAY_BUFFER UNIFORM_BUFFER COPY_READ_BUFFER SHADER_STORAGE_BUFFER \
    TRANSFORM_FEEDBACK_BUFFER ATOMIC_COUNTER_BUFFER TEXTURE_BUFFER DRAW_INDIRECT_BUFFER PARAMETER_BUFFER";

/// The kind of object that a parameter names one of.
pub fn kind_of(command: &Command, parameter: &Parameter) -> Option<Kind> {
    if !["GLuint", "GLsync", "GLhandleARB"].contains(&parameter.ty.as_str()) {
        return None;
    }
    Some(match parameter.name.as_str() {
        "buffer" | "readBuffer" | "writeBuffer" => Kind::Buffer,
        "id" if command.name.contains("Feedback") => Kind::Feedback,
        "id" if !command.name.contains("Debug") => Kind::Query,
        "xfb" => Kind::Feedback,
        "framebuffer" | "readFramebuffer" | "drawFramebuffer" => Kind::Framebuffer,
        "pipeline" => Kind::Pipeline,
        "program" | "obj" | "containerObj" => Kind::Program,
        "renderbuffer" => Kind::Renderbuffer,
        "sampler" => Kind::Sampler,
        "shader" => Kind::Shader,
        "sync" => Kind::Sync,
        "texture" | "origtexture" | "srcName" | "dstName" => Kind::Texture,
        "array" | "vaobj" => Kind::VertexArray,
        _ => return None,
    })
}

/// Whether a parameter says how much a pointer points to.
pub fn is_amount(parameter: &Parameter) -> bool {
    !parameter.is_pointer() && parameter.ty.starts_with("GLsizei")
}

impl Kind {
    /// A new object with something in it, left bound.
    fn make(self) -> usize {
        let bound = |name: u32, bind: &dyn Fn(u32)| {
            bind(name);
            name
        };
        let name = match self {
            Kind::Buffer => bound(generate!(glGenBuffers), &|name| {
                for target in BUFFER_TARGETS.split_whitespace() {
                    call!(glBindBuffer(enums()[target] as u32, name));
                }
                call!(glBufferData(gl::ARRAY_BUFFER, 256isize, [0u8; 256].as_ptr(), gl::STATIC_DRAW));
            }),
            Kind::Feedback => bound(generate!(glGenTransformFeedbacks), &|name| {
                call!(glBindTransformFeedback(gl::TRANSFORM_FEEDBACK, name));
            }),
            Kind::Framebuffer => framebuffer(&[(gl::COLOR_ATTACHMENT0, Kind::Texture.make() as u32)]),
            Kind::Pipeline => bound(generate!(glGenProgramPipelines), &|name| call!(glBindProgramPipeline(name))),
            Kind::Program => use_program(&[(gl::VERTEX_SHADER, VERTEX), (gl::FRAGMENT_SHADER, FRAGMENT)]),
            Kind::Query => bound(generate!(glGenQueries), &|name| {
                call!(glBeginQuery(gl::ANY_SAMPLES_PASSED, name));
                call!(glEndQuery(gl::ANY_SAMPLES_PASSED));
            }),
            Kind::Renderbuffer => bound(generate!(glGenRenderbuffers), &|name| {
                call!(glBindRenderbuffer(gl::RENDERBUFFER, name));
                call!(glRenderbufferStorage(gl::RENDERBUFFER, gl::RGBA8, 4, 4));
            }),
            Kind::Sampler => bound(generate!(glGenSamplers), &|name| call!(glBindSampler(0, name))),
            Kind::Shader => shader(gl::VERTEX_SHADER, VERTEX),
            Kind::Sync => return call!(glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize),
            Kind::Texture => texture(gl::RGBA8, [4, 4], RGBA_BYTES, &[0u32; 16]),
            Kind::VertexArray => bound(generate!(glGenVertexArrays), &|name| call!(glBindVertexArray(name))),
        };
        name as usize
    }

    fn delete(self, handle: usize) {
        let name = &(handle as u32);
        match self {
            Kind::Buffer => call!(glDeleteBuffers(1, name)),
            Kind::Feedback => call!(glDeleteTransformFeedbacks(1, name)),
            Kind::Framebuffer => call!(glDeleteFramebuffers(1, name)),
            Kind::Pipeline => call!(glDeleteProgramPipelines(1, name)),
            Kind::Program => call!(glDeleteProgram(*name)),
            Kind::Query => call!(glDeleteQueries(1, name)),
            Kind::Renderbuffer => call!(glDeleteRenderbuffers(1, name)),
            Kind::Sampler => call!(glDeleteSamplers(1, name)),
            Kind::Shader => call!(glDeleteShader(*name)),
            Kind::Sync => call!(glDeleteSync(handle)),
            Kind::Texture => call!(glDeleteTextures(1, name)),
            Kind::VertexArray => call!(glDeleteVertexArrays(1, name)),
        }
    }
}

/// One live and one deleted object of each kind in the current context, and memory for pointers to point to.
pub struct Arguments {
    pub random: Rng,
    pub live: BTreeMap<Kind, usize>,
    pub deleted: BTreeMap<Kind, usize>,
    /// Stays zero, which is a fine name, number, string and pixel.
    input: Vec<u64>,
    output: Vec<u64>,
    pointers: Vec<usize>,
    all_enums: Vec<usize>,
}

impl Arguments {
    pub fn new(seed: u64) -> Self {
        let [deleted, live] = [(); 2].map(|()| BTreeMap::from(KINDS.map(|kind| (kind, kind.make()))));
        deleted.iter().for_each(|(kind, name)| kind.delete(*name));
        assert_eq!(error(), gl::NO_ERROR);
        let (input, output) = (vec![0; 1 << 16], vec![0; 1 << 16]);
        let pointers = vec![input.as_ptr() as usize; 64];
        let is_core = |name: &str| {
            !["_NV", "_EXT", "_ARB", "_SGIX", "_OES", "_ATI", "_AMD"].iter().any(|end| name.ends_with(end))
        };
        let all_enums = enums().iter().filter(|(name, _)| is_core(name)).map(|(_, &value)| value as usize).collect();
        Self { random: Rng::with_seed(seed), live, deleted, input, output, pointers, all_enums }
    }

    /// Arguments with live names, small numbers and good pointers.
    pub fn plausible(&mut self, command: &Command) -> Vec<usize> {
        command.parameters.iter().map(|parameter| self.one(command, parameter)).collect()
    }

    fn one(&mut self, command: &Command, parameter: &Parameter) -> usize {
        if let Some(kind) = kind_of(command, parameter) {
            return self.live[&kind];
        }
        match parameter.ty.as_str() {
            "GLDEBUGPROC" => 0,
            ty if ty.starts_with("*const *") => self.pointers.as_ptr() as usize,
            ty if ty.starts_with("*const") => self.input.as_ptr() as usize,
            ty if ty.starts_with("*mut") => self.output.as_mut_ptr() as usize,
            "GLbitfield" => self.pick(&[0, 1, 2, 3, 0x42, 0x100, 0x4000, 0x4500]),
            "GLenum" => self.any_enum(command, parameter),
            _ if parameter.name == "internalformat" => self.any_enum(command, parameter),
            _ if is_amount(parameter) => self.pick(&[0, 1, 1, 1, 2, 4, 4, 8, 16]),
            _ => self.pick(&[0, 0, 0, 0, 0, 1, 1, 2, 4]),
        }
    }

    pub fn pick(&mut self, choices: &[usize]) -> usize {
        choices[self.random.usize(..choices.len())]
    }

    fn any_enum(&mut self, command: &Command, parameter: &Parameter) -> usize {
        let name = parameter.name.to_lowercase();
        let row = ENUMS.iter().find(|(word, _)| name.contains(word) || command.name.contains(word));
        match row.filter(|_| name != "pname" && self.random.u32(..16) != 0) {
            Some((_, names)) => enums()[self.random.choice(Vec::from_iter(names.split_whitespace())).unwrap()] as usize,
            None => self.all_enums[self.random.usize(..self.all_enums.len())],
        }
    }
}
