//! What a game's hot calls cost through the libGL, as a ratio to the same calls on the system's desktop GL.
//!
//! The rasterizer discards, so each time is that of the layers above it.

#![allow(unsafe_code, reason = "it calls a driver")]

use std::time::{Duration, Instant};

use glow::HasContext;
use test_support::driver::Driver;
use test_support::egl::{Api, Context, Profile, Request, Screen};
use test_support::gl::Gl;

const CALLS: u32 = 20_000;
/// The least time of these is taken.
const ROUNDS: usize = 7;
const SAMPLERS: u32 = 16;
const UNIFORMS: usize = 300;

struct Scene {
    gl: Gl,
    uniform: glow::UniformLocation,
    textures: [glow::Texture; 2],
    buffers: [glow::Buffer; 2],
}

/// It gets the number of the call. The scene's context is current.
type Call = unsafe fn(&Scene, u32);

// SAFETY: the context is current, and every draw reads from buffers.
const WORKLOADS: [(&str, Call); 7] = unsafe {
    [
        ("a uniform", |scene, number| scene.set_uniform(number)),
        ("the same texture", |scene, _| scene.gl.bind_texture(glow::TEXTURE_2D, Some(scene.textures[0]))),
        ("the same filter", |scene, _| scene.set_filter()),
        ("a draw", |scene, _| scene.draw()),
        ("a uniform and a draw", |scene, number| {
            scene.set_uniform(number);
            scene.draw();
        }),
        ("a texture and a draw", |scene, number| {
            scene.gl.bind_texture(glow::TEXTURE_2D, Some(scene.textures[number as usize % 2]));
            scene.draw();
        }),
        ("a vertex buffer and a draw", |scene, number| {
            scene.gl.bind_vertex_buffer(0, Some(scene.buffers[number as usize % 2]), 0, 16);
            scene.draw();
        }),
    ]
};

fn fragment_shader() -> String {
    let uniforms: String = (0..UNIFORMS).map(|index| format!("uniform vec4 u{index};")).collect();
    let samplers: String = (0..SAMPLERS).map(|index| format!("uniform sampler2D s{index};")).collect();
    let sums: String = (0..UNIFORMS).map(|index| format!("colour += u{index};")).collect();
    let lookups: String = (0..SAMPLERS).map(|index| format!("colour += texture(s{index}, colour.xy);")).collect();
    format!("#version 330\n{uniforms}{samplers} out vec4 colour; void main() {{ colour = vec4(0); {sums}{lookups} }}")
}

/// Every method needs the context to be current.
impl Scene {
    unsafe fn new(gl: Gl) -> Self {
        let vertex = "#version 330\nlayout(location = 0) in vec4 position; void main() { gl_Position = position; }";
        // SAFETY: the caller's promise.
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, &fragment_shader())] {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            gl.use_program(Some(program));

            let [target, first, second] = [(); 3].map(|()| {
                let texture = gl.create_texture().unwrap();
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::RGBA8, 4, 4);
                texture
            });
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, Some(target), 0);
            let buffers = [(); 2].map(|()| {
                let buffer = gl.create_buffer().unwrap();
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, &[0; 48], glow::STATIC_DRAW);
                buffer
            });
            gl.bind_vertex_array(Some(gl.create_vertex_array().unwrap()));
            gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);
            gl.enable(glow::RASTERIZER_DISCARD);
            Self { uniform: gl.get_uniform_location(program, "u0").unwrap(), gl, textures: [first, second], buffers }
        }
    }

    unsafe fn set_uniform(&self, number: u32) {
        // SAFETY: the caller's promise.
        unsafe { self.gl.uniform_4_f32(Some(&self.uniform), number as f32, 0.0, 0.0, 0.0) }
    }

    unsafe fn set_filter(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAG_FILTER, glow::LINEAR as i32) }
    }

    unsafe fn draw(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.gl.draw_arrays(glow::TRIANGLES, 0, 3) }
    }
}

/// The time of [`CALLS`] calls of each workload. It has a thread to itself, and so a current context.
fn measure(driver: Driver) -> [Duration; WORKLOADS.len()] {
    // SAFETY: `Gl::new` makes the context current on this thread.
    let run = || unsafe {
        let context = Context::new(Screen::open(driver, Api::Desktop), Request::Desktop([3, 3], Profile::Core));
        let scene = Scene::new(Gl::new(context));
        let times = WORKLOADS.map(|(_, call)| {
            let round = |_| {
                let start = Instant::now();
                (0..CALLS).for_each(|number| call(&scene, number));
                start.elapsed()
            };
            (0..ROUNDS).map(round).min().unwrap()
        });
        assert_eq!(scene.gl.get_error(), glow::NO_ERROR);
        times
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

fn main() {
    let [desktop, ours] = [Driver::System, Driver::LibGl].map(measure);
    println!("{:28}{:>12}{:>12}{:>8}", "", "desktop, ns", "libGL, ns", "ratio");
    for ((name, _), (desktop, ours)) in WORKLOADS.iter().zip(desktop.into_iter().zip(ours)) {
        let [desktop, ours] = [desktop, ours].map(|time| time.as_secs_f64() * 1e9 / f64::from(CALLS));
        println!("{name:28}{desktop:12.0}{ours:12.0}{:8.2}", ours / desktop);
    }
}
