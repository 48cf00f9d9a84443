//! Clip and cull distances. What they remove must leave no trace, even where tests run before the shader.

use std::array;

use glow as gl;

use crate::buffers::atomic_count;
use crate::context::{counted, enabled};
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

const SIDE: i32 = 4;

/// Covers the viewport at a depth of 0.25, in perspective. Distance 0 keeps three columns, and distance 2 two rows.
const CLIPPED: &str = "#version 430
    out float gl_ClipDistance[4];
    void main() {
        vec2 corner = vec2(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1);
        float w = float(gl_VertexID + 1);
        gl_Position = vec4(corner, -0.5, 1) * w;
        gl_ClipDistance[0] = (corner.x + 0.5) * w;
        gl_ClipDistance[1] = -1.0;
        gl_ClipDistance[2] = corner.y * w;
        gl_ClipDistance[3] = 1.0;
    }";

pub fn scenarios() -> Vec<Scenario> {
    scenarios![
        late_tests,
        early_tests,
        early_tests_with_image_stores,
        early_tests_with_an_atomic_counter,
        cull_distances,
        cull_distances_of_points_and_lines,
    ]
}

/// One value where [`CLIPPED`] draws, and another elsewhere.
fn kept_or(kept: f64, clipped: f64) -> [f64; 16] {
    array::from_fn(|index| if index % 4 >= 1 && index / 4 >= 2 { kept } else { clipped })
}

/// A bound target where each fragment writes its depth and adds one to the stencil.
fn target() -> Framebuffer {
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA8, SIDE), Texture::allocate(DEPTH24_STENCIL8, SIDE)]);
    call!(glClear(gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT));
    call!(glEnable(gl::DEPTH_TEST));
    call!(glEnable(gl::STENCIL_TEST));
    call!(glStencilOp(gl::KEEP, gl::KEEP, gl::INCR));
    framebuffer
}

fn program(declarations: &str, statements: &str) -> Program {
    let fragment =
        format!("#version 430\n{declarations} out vec4 colour; void main() {{ colour = vec4(1); {statements} }}");
    Program::new(CLIPPED, &fragment)
}

fn draw_clipped(program: Program) {
    enabled(gl::CLIP_DISTANCE0, || enabled(gl::CLIP_DISTANCE2, || program.cover(1)));
}

fn require_clipped(seen: &mut Readings, framebuffer: Framebuffer) {
    seen.read("colour", framebuffer.reds(RGBA8)).is(kept_or(1.0, 0.0));
    seen.read("depth", framebuffer.reds(DEPTH24_STENCIL8)).is(kept_or(0.25, 1.0)).within(1e-5);
    seen.read("stencil", framebuffer.stencil()).is(kept_or(1.0, 0.0));
}

fn clips_when_enabled(seen: &mut Readings, program: Program) {
    let framebuffer = target();
    draw_clipped(program);
    require_clipped(seen, framebuffer);

    // One must be enabled: with none, Mesa's GL and GLES both clip by every distance that the shader writes.
    let framebuffer = target();
    enabled(gl::CLIP_DISTANCE3, || program.cover(1));
    seen.read("the others are off", framebuffer.reds(RGBA8)).is_all(1.0);

    target();
    let any = counted(gl::ANY_SAMPLES_PASSED, || enabled(gl::CLIP_DISTANCE1, || program.cover(1)));
    seen.read("samples of a wholly clipped draw", any).is(0.0);
}

fn late_tests(seen: &mut Readings) {
    clips_when_enabled(seen, program("", ""));
}

fn early_tests(seen: &mut Readings) {
    clips_when_enabled(seen, program("layout(early_fragment_tests) in;", ""));

    // The shader's own `discard` comes too late to stop the depth write.
    let framebuffer = target();
    draw_clipped(program("layout(early_fragment_tests) in;", "if (gl_FragCoord.x > 0.0) discard;"));
    seen.read("depth under discard", framebuffer.reds(DEPTH24_STENCIL8)).is(kept_or(0.25, 1.0)).within(1e-5);
    seen.read("colour under discard", framebuffer.reds(RGBA8)).is_all(0.0);
}

fn early_tests_with_image_stores(seen: &mut Readings) {
    let program = program(
        "layout(early_fragment_tests) in; layout(r32ui) uniform uimage2D visits;",
        "imageAtomicAdd(visits, ivec2(gl_FragCoord), 1u);",
    );
    let visits = Texture::blank(R32UI, SIDE);
    visits.bind_image(0, R32UI);
    let framebuffer = target();
    // The second draw fails the depth test, so its shader must not run.
    draw_clipped(program);
    draw_clipped(program);
    call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
    require_clipped(seen, framebuffer);
    seen.read("visits", Framebuffer::new(&[visits]).reds(R32UI)).is(kept_or(1.0, 0.0));
}

fn early_tests_with_an_atomic_counter(seen: &mut Readings) {
    let program = program(
        "layout(early_fragment_tests) in; layout(binding = 0) uniform atomic_uint count;",
        "atomicCounterIncrement(count);",
    );
    let framebuffer = target();
    seen.read("invocations", atomic_count(|| draw_clipped(program))).is(6.0);
    seen.read("invocations when hidden", atomic_count(|| draw_clipped(program))).is(0.0);
    require_clipped(seen, framebuffer);
}

/// Each vertex has its position in `xy` and two cull distances in `zw`.
fn pixels_drawn(program: Program, mode: u32, vertices: &[Texel]) -> f64 {
    let framebuffer = target();
    program.set_texels("vertices", RGBA32F, vertices);
    call!(glDrawArrays(mode, 0, vertices.len() as i32));
    framebuffer.reds(RGBA8).iter().sum()
}

fn culling_program() -> Program {
    let vertex = "#version 450
        uniform vec4 vertices[3];
        out float gl_CullDistance[2];
        void main() {
            gl_Position = vec4(vertices[gl_VertexID].xy, 0, 1);
            gl_CullDistance[0] = vertices[gl_VertexID].z;
            gl_CullDistance[1] = vertices[gl_VertexID].w;
        }";
    Program::new(vertex, "out vec4 colour; void main() { colour = vec4(1); }")
}

/// A primitive goes only if one distance is negative at all of its vertices, and otherwise stays whole.
fn cull_distances(seen: &mut Readings) {
    let program = culling_program();
    for (label, first, second, pixels) in [
        ("none negative", [1.0, 0.0, 1.0], [1.0; 3], 16.0),
        ("the first all negative", [-1.0; 3], [1.0; 3], 0.0),
        ("the second all negative", [1.0; 3], [-0.1, -5.0, -1.0], 0.0),
        ("one vertex is in", [-9.0, -9.0, 0.01], [1.0; 3], 16.0),
        ("each vertex is out by one or the other", [-1.0, -1.0, 1.0], [1.0, -1.0, -1.0], 16.0),
    ] {
        let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];
        let vertices: [Texel; 3] = array::from_fn(|at| [corners[at][0], corners[at][1], first[at], second[at]]);
        seen.read(label, pixels_drawn(program, gl::TRIANGLES, &vertices)).is(pixels);
    }
}

fn cull_distances_of_points_and_lines(seen: &mut Readings) {
    let program = culling_program();
    let points = [[0.25, 0.25, 1.0, 1.0], [0.75, 0.25, 1.0, -1.0], [0.25, 0.75, -1.0, 1.0]];
    seen.read("points", pixels_drawn(program, gl::POINTS, &points)).is(1.0);
    for (label, end, pixels) in [("a line with one end in", 1.0, 4.0), ("a line with none", -1.0, 0.0)] {
        seen.read(label, pixels_drawn(program, gl::LINES, &[[-1.0, 0.25, -1.0, 1.0], [1.0, 0.25, end, 1.0]]))
            .is(pixels);
    }
}
