//! `GL_DEPTH_CLAMP`: nothing is clipped at the near and far planes, and depth stops at the ends of its range.

use std::array;

use glow as gl;

use crate::context::enabled;
use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear};
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

const SIDE: i32 = 8;
const DEPTH: Format = DEPTH_COMPONENT24;
const CLOSE: f32 = 1e-4;

/// A strip over the viewport. From left to right `z / w` goes from -2 to 2, and `w` from 1 to 3.
const RAMP: [Texel; 4] = [[-1.0, -1.0, -2.0, 1.0], [3.0, -3.0, 6.0, 3.0], [-1.0, 1.0, -2.0, 1.0], [3.0, 3.0, 6.0, 3.0]];

const VERTEX: &str = "
    uniform vec4 positions[4];
    out float across;
    void main() { gl_Position = positions[gl_VertexID]; across = float(gl_VertexID % 2); }";
const PLAIN: &str = "in float across; out vec4 colour; void main() { colour = vec4(1, across, gl_FragCoord.w, 1); }";

pub fn scenarios() -> Vec<Scenario> {
    scenarios![
        crosses_both_planes,
        depth_ranges,
        depth_test_sees_the_clamped_depth,
        polygon_offset,
        frag_coord,
        frag_depth,
        behind_the_eye,
        points_and_lines,
        after_a_geometry_shader,
        depth_from_zero_to_one,
        with_early_tests,
    ]
}

/// A value for each column, from how far across the viewport its centre is.
fn columns<T>(value: impl Fn(f64) -> T) -> [T; SIDE as usize] {
    array::from_fn(|column| value((column as f64 + 0.5) / f64::from(SIDE)))
}

/// The ramp's depth in the default range, unclamped.
fn ramp_depth(across: f64) -> f64 {
    2.0 * across - 0.5
}

/// A bound target with depth clamping on, where every fragment passes.
fn target() -> Framebuffer {
    let framebuffer = Framebuffer::new(&[Texture::allocate(RGBA32F, SIDE), Texture::allocate(DEPTH, SIDE)]);
    clear([0.0; 4]);
    call!(glClearBufferfv(gl::DEPTH, 0, [1f32].as_ptr()));
    call!(glEnable(gl::DEPTH_CLAMP));
    call!(glEnable(gl::DEPTH_TEST));
    call!(glDepthFunc(gl::ALWAYS));
    framebuffer
}

fn draw(program: Program, mode: u32, positions: &[Texel]) {
    program.set_texels("positions", RGBA32F, positions);
    call!(glDrawArrays(mode, 0, positions.len() as i32));
}

fn draw_ramp(program: Program) {
    draw(program, gl::TRIANGLE_STRIP, &RAMP);
}

fn require_whole_ramp(seen: &mut Readings, framebuffer: Framebuffer) {
    let colour = |across: f64| {
        let inverse_w = 1.0 - across + across / 3.0;
        [1.0, across / 3.0 / inverse_w, inverse_w, 1.0]
    };
    seen.read("colour, in perspective", framebuffer.pixels(RGBA32F)).is_all(columns(colour)).within(CLOSE);
    seen.read("depth", framebuffer.reds(DEPTH)).is_all(columns(|at| ramp_depth(at).clamp(0.0, 1.0))).within(CLOSE);
}

fn crosses_both_planes(seen: &mut Readings) {
    let (program, framebuffer) = (Program::new(VERTEX, PLAIN), target());
    seen.read("is enabled", f64::from(call!(glIsEnabled(gl::DEPTH_CLAMP) -> u8))).is(1.0);
    draw_ramp(program);
    require_whole_ramp(seen, framebuffer);

    let framebuffer = target();
    call!(glDisable(gl::DEPTH_CLAMP));
    draw_ramp(program);
    seen.read("clipped once it is off", framebuffer.reds(RGBA32F)).is_all([0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
}

fn depth_ranges(seen: &mut Readings) {
    let program = Program::new(VERTEX, PLAIN);
    for (near, far) in [(0.25f64, 0.75f64), (0.875, 0.125), (0.5, 0.5)] {
        let framebuffer = target();
        call!(glDepthRange(near, far));
        draw_ramp(program);
        let depths = columns(|at| near + (far - near) * ramp_depth(at).clamp(0.0, 1.0));
        seen.read(format!("from {near} to {far}"), framebuffer.reds(DEPTH)).is_all(depths).within(CLOSE);
    }
}

fn depth_test_sees_the_clamped_depth(seen: &mut Readings) {
    let program = Program::new(VERTEX, PLAIN);
    for (name, function, drawn) in [
        ("less", gl::LESS, columns(|at| f64::from(ramp_depth(at) < 1.0))),
        ("equal", gl::EQUAL, columns(|at| f64::from(ramp_depth(at) > 1.0))),
    ] {
        let framebuffer = target();
        call!(glDepthFunc(function));
        draw_ramp(program);
        seen.read(name, framebuffer.reds(RGBA32F)).is_all(drawn);
    }
}

/// The offset comes from the slope before the clamp, and is added before it.
fn polygon_offset(seen: &mut Readings) {
    let program = Program::new(VERTEX, PLAIN);
    let slope = 2.0 / f64::from(SIDE);
    // A unit is the driver's choice, so one or two steps of the buffer are both right. Mesa's is two.
    let unit = 1.5 * DEPTH.step_at(0, 0.0);
    for (factor, units, tolerance) in [(0.75, 0.0, CLOSE), (-0.75, 0.0, CLOSE), (0.0, 65_536.0, 0.002)] {
        let framebuffer = target();
        call!(glPolygonOffset(factor as f32, units as f32));
        enabled(gl::POLYGON_OFFSET_FILL, || draw_ramp(program));
        let offset = factor * slope + units * unit;
        let depths = columns(|at| (ramp_depth(at) + offset).clamp(0.0, 1.0));
        seen.read(format!("{factor} slopes, {units} units"), framebuffer.reds(DEPTH)).is_all(depths).within(tolerance);
    }
}

/// The clamp is part of the depth test, so the shader sees the depth before it.
fn frag_coord(seen: &mut Readings) {
    let framebuffer = target();
    draw_ramp(Program::new(VERTEX, "out vec4 colour; void main() { colour = vec4(gl_FragCoord.z); }"));
    seen.read("gl_FragCoord.z", framebuffer.reds(RGBA32F)).is_all(columns(ramp_depth)).within(CLOSE);
}

fn frag_depth(seen: &mut Readings) {
    let framebuffer = target();
    call!(glDepthRange(0.25f64, 0.75f64));
    draw_ramp(Program::new(VERTEX, "void main() { gl_FragDepth = 1.0 - gl_FragCoord.x / 8.0; }"));
    seen.read("depth", framebuffer.reds(DEPTH)).is_all(columns(|at| (1.0 - at).clamp(0.25, 0.75))).within(CLOSE);
}

/// A floor that runs from behind the eye to beyond the far plane. The side planes still clip it.
fn behind_the_eye(seen: &mut Readings) {
    let project = |x: f64, distance: f64| [x, -1.0, 3.0 * distance - 8.0, distance];
    let floor = [project(-40.0, -3.0), project(40.0, -3.0), project(-40.0, 20.0), project(40.0, 20.0)];
    let framebuffer = target();
    draw(Program::new(VERTEX, PLAIN), gl::TRIANGLE_STRIP, &floor);
    let drawn = columns(|up| [f64::from(up < 0.5); SIDE as usize]);
    seen.read("drawn", framebuffer.reds(RGBA32F)).is(drawn);
    // At a height of `y` on the screen, the floor is at a distance of `-1 / y`.
    let depth = |up: f64| if up < 0.5 { (2.0 + 4.0 * (2.0 * up - 1.0)).clamp(0.0, 1.0) } else { 1.0 };
    seen.read("depth", framebuffer.reds(DEPTH)).is(columns(|up| [depth(up); SIDE as usize])).within(0.01);
}

fn points_and_lines(seen: &mut Readings) {
    let (program, first_row) = (Program::new(VERTEX, PLAIN), -0.875);
    let framebuffer = target();
    draw(program, gl::LINES, &[[-1.0, first_row, -2.0, 1.0], [3.0, 3.0 * first_row, 6.0, 3.0]]);
    seen.read("line", framebuffer.reds(RGBA32F)[..8].to_vec()).is_all(1.0);
    let depths = columns(|at| ramp_depth(at).clamp(0.0, 1.0));
    seen.read("line's depth", framebuffer.reds(DEPTH)[..8].to_vec()).is(depths).within(CLOSE);

    let framebuffer = target();
    call!(glDepthRange(0.25f64, 0.75f64));
    draw(program, gl::POINTS, &[[-0.875, first_row, -5.0, 1.0], [-0.625, first_row, 5.0, 1.0]]);
    seen.read("points' depth", framebuffer.reds(DEPTH)[..3].to_vec()).is([0.25, 0.75, 1.0]).within(CLOSE);
}

fn after_a_geometry_shader(seen: &mut Readings) {
    let geometry = "
        layout(points) in;
        layout(triangle_strip, max_vertices = 4) out;
        uniform vec4 positions[4];
        out float across;
        void main() {
            for (int index = 0; index < 4; index++) {
                gl_Position = positions[index] * gl_in[0].gl_Position.z / 9.0;
                across = float(index % 2);
                EmitVertex();
            }
        }";
    let program = Program::link(&[
        (gl::VERTEX_SHADER, "void main() { gl_Position = vec4(0, 0, 9, 1); }"),
        (gl::GEOMETRY_SHADER, geometry),
        (gl::FRAGMENT_SHADER, PLAIN),
    ]);
    let framebuffer = target();
    program.set_texels("positions", RGBA32F, &RAMP);
    call!(glDrawArrays(gl::POINTS, 0, 1));
    require_whole_ramp(seen, framebuffer);
}

fn depth_from_zero_to_one(seen: &mut Readings) {
    let framebuffer = target();
    call!(glClipControl(gl::LOWER_LEFT, gl::ZERO_TO_ONE));
    draw_ramp(Program::new(VERTEX, PLAIN));
    seen.read("drawn", framebuffer.reds(RGBA32F)).is_all(1.0);
    seen.read("depth", framebuffer.reds(DEPTH)).is_all(columns(|at| (4.0 * at - 2.0).clamp(0.0, 1.0))).within(CLOSE);
}

/// Such a shader cannot clamp by writing `gl_FragDepth`, since the write has no effect.
fn with_early_tests(seen: &mut Readings) {
    let framebuffer = target();
    draw_ramp(Program::new(VERTEX, &format!("#version 430\nlayout(early_fragment_tests) in; {PLAIN}")));
    require_whole_ramp(seen, framebuffer);
}
