//! Desktop GL's fixed-function state and arrays. On GLES they are ordinary uniforms and inputs.

use std::collections::HashMap;
use std::fmt::Write;

use glow::HasContext;
use glslate::Stage;
use glslate::reflect::{Reflection, ScalarKind};
use test_support::gl::Gl;

use super::{SIZE, inputs, run};

const MODELVIEW: u32 = 0x1700;
const PROJECTION: u32 = 0x1701;
const FOG_DENSITY_TO_COLOUR: [u32; 4] = [0x0B62, 0x0B63, 0x0B64, 0x0B66];
const LIGHT0: u32 = 0x4000;
const AMBIENT_TO_SPOT_DIRECTION: [u32; 5] = [0x1200, 0x1201, 0x1202, 0x1203, 0x1204];
const ATTENUATIONS: [u32; 3] = [0x1207, 0x1208, 0x1209];
const MATERIAL_PARAMETERS: [u32; 5] = [0x1200, 0x1201, 0x1202, 0x1600, 0x1601];
const LIGHT_MODEL_AMBIENT: u32 = 0x0B53;
const CLIP_PLANE0: u32 = 0x3000;

/// The components of each `gl_` uniform, by its reflected name.
pub type State = HashMap<String, Vec<u32>>;

fn floats(name: &str, count: u32) -> Vec<f32> {
    inputs::components(name, ScalarKind::Float, count).into_iter().map(f32::from_bits).collect()
}

fn set_state(gl: &Gl) {
    // SAFETY: the context is current, the signatures are GL's, and each array is as long as its call reads.
    unsafe {
        for light in LIGHT0..LIGHT0 + 2 {
            for name in AMBIENT_TO_SPOT_DIRECTION.into_iter().chain(ATTENUATIONS) {
                let value = floats(&format!("t_light{light}{name}"), 4);
                call!(glLightfv(light, name, value.as_ptr()));
            }
        }
        for face in [glow::FRONT, glow::BACK] {
            for name in MATERIAL_PARAMETERS {
                let value = floats(&format!("t_material{face}{name}"), 4);
                call!(glMaterialfv(face, name, value.as_ptr()));
            }
        }
        for (name, value) in FOG_DENSITY_TO_COLOUR.into_iter().zip([0.25, 0.5, 4.5, 0.75]) {
            call!(glFogfv(name, [value, 0.5f32, 0.25, 1.0].as_ptr()));
        }
        call!(glLightModelfv(LIGHT_MODEL_AMBIENT, floats("t_ambient", 4).as_ptr()));
        call!(glClipPlane(CLIP_PLANE0 + 1, [0.5, -1.0, 2.0, 0.25f64].as_ptr()));

        // Neither is symmetric, and together they keep the triangle over most of the framebuffer.
        let model_view = [1f32, 0.25, 0.0, 0.0, 0.0, 2.0, 0.125, 0.0, 0.5, 0.0, 1.0, 0.0, 0.125, 0.25, 0.0, 1.0];
        let projection = [1f32, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.25, 0.5, 0.0, -0.25, -0.25, 0.0, 1.0];
        for (mode, matrix) in [(MODELVIEW, model_view), (PROJECTION, projection)] {
            call!(glMatrixMode(mode));
            call!(glLoadMatrixf(matrix.as_ptr()));
        }
        for unit in 0..3 {
            gl.active_texture(glow::TEXTURE0 + unit);
            call!(glMatrixMode(glow::TEXTURE));
            call!(glLoadMatrixf(floats(&format!("texture{unit}"), 16).as_ptr()));
        }
        // Mesa holds materials back until a draw or a query, and a dispatch is neither.
        let mut unused = [0f32; 4];
        call!(glGetMaterialfv(glow::FRONT, MATERIAL_PARAMETERS[0], unused.as_mut_ptr()));
    }
}

/// Sets desktop GL's state, and asks it, through a shader, what each reflected `gl_` uniform then holds.
pub fn set_and_read_state(gl: &Gl, reflection: &Reflection) -> State {
    let mut state = State::new();
    let mut reads = Vec::new();
    for uniform in reflection.uniforms.iter().filter(|uniform| uniform.name.starts_with("gl_")) {
        if uniform.name == "gl_FramebufferHeight" {
            state.insert(uniform.name.clone(), vec![(SIZE as f32).to_bits()]);
            continue;
        }
        for element in run::element_names(&uniform.name, uniform.array_len) {
            let (columns, rows) = (uniform.ty.columns(), uniform.ty.rows());
            let subscript = |index: u32, count: u32| if count > 1 { format!("[{index}]") } else { String::new() };
            for index in 0..columns * rows {
                let component =
                    format!("{element}{}{}", subscript(index / rows, columns), subscript(index % rows, rows));
                reads.push((&uniform.name, component));
            }
        }
    }
    if reads.is_empty() {
        return state;
    }

    set_state(gl);
    let mut source = "#version 450 compatibility
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer State { float state[]; };
        void main() {"
        .to_owned();
    for (index, (_, component)) in reads.iter().enumerate() {
        writeln!(source, "state[{index}] = {component};").unwrap();
    }
    let program = run::link(gl, &[(Stage::Compute, source + "}")]).unwrap_or_else(|log| panic!("{log}"));
    let buffer = run::Buffer::bound(gl, glow::SHADER_STORAGE_BUFFER, 0, vec![0; reads.len()]);
    // SAFETY: the context is current.
    unsafe {
        gl.use_program(Some(program));
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
    }
    for ((name, _), bits) in reads.into_iter().zip(buffer.read(gl)) {
        state.entry(name.clone()).or_default().push(bits);
    }
    state
}

/// Feeds a built-in input from the start of the bound array buffer, which has four floats for each vertex.
pub fn point_at_array(_current: &Gl, input: &str) {
    const STRIDE: i32 = 16;
    let array = match input {
        "gl_Vertex" => {
            call!(glVertexPointer(4, glow::FLOAT, STRIDE, 0usize));
            0x8074
        }
        "gl_Normal" => {
            call!(glNormalPointer(glow::FLOAT, STRIDE, 0usize));
            0x8075
        }
        "gl_Color" => {
            call!(glColorPointer(4, glow::FLOAT, STRIDE, 0usize));
            0x8076
        }
        "gl_SecondaryColor" => {
            call!(glSecondaryColorPointer(3, glow::FLOAT, STRIDE, 0usize));
            0x845E
        }
        "gl_FogCoord" => {
            call!(glFogCoordPointer(glow::FLOAT, STRIDE, 0usize));
            0x8457
        }
        _ => {
            let unit: u32 = input.strip_prefix("gl_MultiTexCoord").unwrap().parse().unwrap();
            call!(glClientActiveTexture(glow::TEXTURE0 + unit));
            call!(glTexCoordPointer(4, glow::FLOAT, STRIDE, 0usize));
            0x8078
        }
    };
    call!(glEnableClientState(array));
}
