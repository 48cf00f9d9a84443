//! The size of points, and interpolation away from a pixel's centre.

use glow as gl;
use test_support::gl::NULL;

use crate::buffers::buffer;
use crate::context::enabled;
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

const POINT_SIZE_MIN: u32 = 0x8126;
const POINT_SIZE_MAX: u32 = 0x8127;
const POINT_DISTANCE_ATTENUATION: u32 = 0x8129;
const MODELVIEW: u32 = 0x1700;
const PROJECTION: u32 = 0x1701;
const VERTEX_ARRAY: u32 = 0x8074;

/// A strip over a target of 4 by 4 in strong perspective, with an input that equals the place in the window.
///
/// It stays within the viewport, because Mesa's clipping turns such an input into NaN.
const WINDOW_PLACE: &str = "#version 430
    noperspective out vec2 place;
    void main() {
        vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2) * 2.0 - 1.0;
        place = (corner + 1.0) * 2.0;
        gl_Position = vec4(corner, 0, 1) * vec4(1, 8, 0.5, 2)[gl_VertexID];
    }";

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![noperspective_at_an_offset, noperspective_at_a_sample, smooth_lines];
    all.extend(
        scenarios![point_size_limits, point_size_attenuation, smooth_points]
            .into_iter()
            .map(Scenario::in_compatibility_profile),
    );
    all
}

fn interpolating(expression: &str) -> Program {
    let fragment = format!(
        "#version 430
        noperspective in vec2 place;
        uniform float shift;
        out vec4 colour;
        void main() {{ colour = {expression}; }}"
    );
    Program::new(WINDOW_PLACE, &fragment)
}

fn noperspective_at_an_offset(seen: &mut Readings) {
    let program = interpolating(
        "vec4(interpolateAtOffset(place, vec2(shift, -0.25)), interpolateAtCentroid(place)) - gl_FragCoord.xyxy",
    );
    let framebuffer = Framebuffer::new(&[Texture::allocate(RGBA32F, 4)]);
    for shift in [0.375, -0.5] {
        program.set_float("shift", shift as f32);
        call!(glDrawArrays(gl::TRIANGLE_STRIP, 0, 4));
        seen.read(format!("{shift} across"), framebuffer.pixels(RGBA32F)).is_all([shift, -0.25, 0.0, 0.0]).within(1e-3);
    }
}

fn noperspective_at_a_sample(seen: &mut Readings) {
    interpolating("vec4(interpolateAtSample(place, 1), interpolateAtSample(place, 2)) - floor(place).xyxy");
    let samples = Framebuffer::new(&[Texture::multisampled(RGBA16F, 4)]);
    let positions = [1, 2].map(|index| {
        let mut position = [0f32; 2];
        call!(glGetMultisamplefv(gl::SAMPLE_POSITION, index, position.as_mut_ptr()));
        position.map(f64::from)
    });
    call!(glDrawArrays(gl::TRIANGLE_STRIP, 0, 4));
    let resolved = Framebuffer::new(&[Texture::allocate(RGBA16F, 4)]);
    samples.blit_to(resolved, gl::COLOR_BUFFER_BIT, gl::NEAREST);
    seen.read("samples 1 and 2", resolved.pixels(RGBA16F)).is_all(positions).within(2e-3);
}

/// The width of a point in the middle of the view, this far from the eye.
fn point_width(distance: f32) -> f64 {
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA8, 16)]);
    buffer(gl::ARRAY_BUFFER, &[0.0, 0.0, -distance]);
    call!(glVertexPointer(3, gl::FLOAT, 0, NULL));
    call!(glEnableClientState(VERTEX_ARRAY));
    call!(glDrawArrays(gl::POINTS, 0, 1));
    framebuffer.reds(RGBA8).iter().sum::<f64>().sqrt()
}

fn point_size_limits(seen: &mut Readings) {
    Program::new(
        "#version 120\nvoid main() { gl_Position = gl_Vertex; }",
        "#version 120\nvoid main() { gl_FragColor = vec4(1); }",
    );
    call!(glPointParameterf(POINT_SIZE_MIN, 4f32));
    call!(glPointParameterf(POINT_SIZE_MAX, 8f32));
    for (size, width) in [(2f32, 4.0), (6.0, 6.0), (12.0, 8.0)] {
        call!(glPointSize(size));
        seen.read(format!("size {size}"), point_width(0.0)).is(width);
    }
}

/// Only the fixed vertex stage knows the distance from the eye.
fn point_size_attenuation(seen: &mut Readings) {
    Program::link(&[(gl::FRAGMENT_SHADER, "#version 120\nvoid main() { gl_FragColor = vec4(1); }")]);
    call!(glMatrixMode(PROJECTION));
    call!(glOrtho(-1f64, 1f64, -1f64, 1f64, 0f64, 10f64));
    call!(glMatrixMode(MODELVIEW));
    call!(glTranslatef(0f32, 0f32, -1f32));
    call!(glPointSize(12f32));
    // The size is divided by the root of a + b d + c d², where d is 3.
    for (terms, width) in [([4f32, 0.0, 0.0], 6.0), ([0.0, 3.0, 0.0], 4.0), ([0.0, 0.0, 4.0], 2.0)] {
        call!(glPointParameterfv(POINT_DISTANCE_ATTENUATION, terms.as_ptr()));
        seen.read(format!("terms {terms:?}"), point_width(2.0)).is(width);
    }
    call!(glPointParameterf(POINT_SIZE_MIN, 4f32));
    seen.read("the least size comes after it", point_width(2.0)).is(4.0);
}

/// The share of each pixel that a smooth primitive covers, in a target of 16 by 16.
fn coverage(mode: u32, count: i32, position: &str) -> Vec<f64> {
    let vertex = format!("#version 330\nvoid main() {{ gl_Position = {position}; }}");
    Program::new(&vertex, "#version 330\nout vec4 colour; void main() { colour = vec4(1); }");
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA8, 16)]);
    call!(glBlendFunc(gl::SRC_ALPHA, gl::ZERO));
    enabled(gl::BLEND, || call!(glDrawArrays(mode, 0, count)));
    framebuffer.reds(RGBA8)
}

/// GL lets a driver approximate a share, and Mesa's desktop GL does.
fn share_tolerance() -> f32 {
    let version = call!(glGetString(gl::VERSION) -> *const std::ffi::c_char);
    // SAFETY: GL's strings end in a zero and last as long as the context.
    let version = unsafe { std::ffi::CStr::from_ptr(version) };
    if version.to_string_lossy().contains("glslate") { 0.02 } else { 0.45 }
}

fn smooth_lines(seen: &mut Readings) {
    let column = |shares: Vec<f64>| Vec::from_iter(shares.into_iter().skip(8).step_by(16));
    call!(glEnable(gl::LINE_SMOOTH));
    call!(glLineWidth(2f32));
    // It runs a quarter of a pixel above the middle, in perspective.
    let level = "vec4(gl_VertexID * 2 - 1, 0.03125, 0, 1) * float(1 + 3 * gl_VertexID)";
    seen.read("level", column(coverage(gl::LINES, 2, level))[6..11].to_vec())
        .is([0.0, 0.75, 1.0, 0.25, 0.0])
        .within(share_tolerance());
    let slanted = column(coverage(gl::LINES, 2, "vec4(vec2(1, 0.75) * float(gl_VertexID * 2 - 1), 0, 1)"));
    seen.read("a slanted one's height", slanted.iter().sum::<f64>()).is(2.5).within(0.05);

    let mut width = 0f32;
    call!(glGetFloatv(gl::LINE_WIDTH, &raw mut width));
    seen.read("the width", f64::from(width)).is(2.0);
    call!(glDisable(gl::LINE_SMOOTH));
    seen.read("plain again", column(coverage(gl::LINES, 2, level))[6..11].to_vec()).is([0.0, 1.0, 1.0, 0.0, 0.0]);
}

fn smooth_points(seen: &mut Readings) {
    const POINT_SMOOTH: u32 = 0x0B10;
    call!(glEnable(POINT_SMOOTH));
    call!(glPointSize(12f32));
    let shares = coverage(gl::POINTS, 1, "vec4(0, 0, 0, 1)");
    seen.read("the centre and a corner", [shares[8 * 16 + 8], shares[2 * 16 + 2]]).is([1.0, 0.0]);
    seen.read("the area", shares.iter().sum::<f64>()).is(36.0 * std::f64::consts::PI).within(0.2);
    seen.read("a pixel on the edge", shares[4 * 16 + 3]).is(0.8).within(share_tolerance());
}
