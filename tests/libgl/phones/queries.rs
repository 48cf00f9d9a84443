//! `GL_SAMPLES_PASSED`, which counts, where ES only says whether any sample passed.

use glow as gl;

use crate::context::{PBUFFER_SIDE, counted, enabled};
use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear, masked};
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::{SAMPLES, Texture};

const SIDE: i32 = 4;
const WHITE: &str = "out vec4 colour; void main() { colour = vec4(1); }";

pub fn scenarios() -> Vec<Scenario> {
    scenarios![whole_draws, after_tests, after_the_shader, multisampled, only_draws_count, two_queries_read_late]
}

fn samples(work: impl FnOnce()) -> f64 {
    counted(gl::SAMPLES_PASSED, work)
}

/// Bound, with a depth of 0.25 in the first row and 0.75 in the others. A covering draw is at 0.5.
fn target() -> Framebuffer {
    let depths = [[[0.25; 4]; 4], [[0.75; 4]; 4], [[0.75; 4]; 4], [[0.75; 4]; 4]].concat();
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA8, SIDE), Texture::new(DEPTH24_STENCIL8, &depths)]);
    call!(glClear(gl::STENCIL_BUFFER_BIT));
    framebuffer
}

fn whole_draws(seen: &mut Readings) {
    let (program, other) = (Program::covering(WHITE), Program::covering("void main() {}"));
    target();
    seen.read("nothing", samples(|| {})).is(0.0);
    seen.read("one layer", samples(|| program.cover(1))).is(16.0);
    seen.read("300 layers", samples(|| program.cover(300))).is(4800.0);
    seen.read("instances", samples(|| call!(glDrawArraysInstanced(gl::TRIANGLES, 0, 3, 5)))).is(80.0);
    seen.read("two programs", samples(|| [program, other].into_iter().for_each(|one| one.cover(1)))).is(32.0);
    seen.read("with no colour written", samples(|| masked([false; 4], || program.cover(1)))).is(16.0);
    let across_targets = || {
        program.cover(1);
        Framebuffer { name: 0, side: PBUFFER_SIDE }.bind();
        program.cover(2);
    };
    seen.read("a texture and then the pbuffer", samples(across_targets)).is(48.0);

    let mut bits = 0;
    call!(glGetQueryiv(gl::SAMPLES_PASSED, gl::QUERY_COUNTER_BITS, &raw mut bits));
    seen.read("the counter has enough bits", f64::from(bits >= 24)).is(1.0);
}

fn after_tests(seen: &mut Readings) {
    let program = Program::covering(WHITE);
    let framebuffer = target();
    call!(glScissor(1, 0, 3, 3));
    seen.read("scissor", samples(|| enabled(gl::SCISSOR_TEST, || program.cover(1)))).is(9.0);
    seen.read("depth, which hides the second layer", samples(|| enabled(gl::DEPTH_TEST, || program.cover(2)))).is(12.0);
    call!(glStencilFunc(gl::GREATER, 3, 0xFF));
    call!(glStencilOp(gl::KEEP, gl::KEEP, gl::INCR));
    seen.read("stencil", samples(|| enabled(gl::STENCIL_TEST, || program.cover(5)))).is(48.0);
    seen.read("the stencil buffer", framebuffer.stencil()).is_all(3.0);
}

fn after_the_shader(seen: &mut Readings) {
    for (label, statement, count, depths) in [
        ("discard", "if (gl_FragCoord.x < 1.0) discard;", 9.0, [0.75, 0.5, 0.5, 0.5]),
        ("gl_FragDepth", "gl_FragDepth = gl_FragCoord.x < 1.0 ? 0.125 : 0.875;", 4.0, [0.125, 0.75, 0.75, 0.75]),
    ] {
        let program = Program::covering(&format!("out vec4 colour; void main() {{ colour = vec4(1); {statement} }}"));
        let framebuffer = target();
        seen.read(label, samples(|| enabled(gl::DEPTH_TEST, || program.cover(1)))).is(count);
        let last_row = framebuffer.reds(DEPTH24_STENCIL8)[12..].to_vec();
        seen.read(format!("depth after {label}"), last_row).is(depths).within(1e-5);
    }
}

fn multisampled(seen: &mut Readings) {
    let program = Program::covering(WHITE);
    Framebuffer::new(&[Texture::multisampled(RGBA8, SIDE)]);
    seen.read("every sample", samples(|| program.cover(1))).is(f64::from(16 * SAMPLES));
}

/// The libGL may draw to clear, blit or make mipmaps, and that must not count.
fn only_draws_count(seen: &mut Readings) {
    let program = Program::covering(WHITE);
    let texture = Texture::new(RGBA16, &RGBA16.texels(16, 0));
    let (source, destination) = (Framebuffer::new(&[texture]), target());
    let count = samples(|| {
        program.cover(1);
        source.bind();
        masked([true, false, true, true], || clear([0.5; 4]));
        source.blit_to(destination, gl::COLOR_BUFFER_BIT, gl::NEAREST);
        texture.generate_mipmaps();
        destination.bind();
        program.cover(1);
    });
    seen.read("two draws", count).is(32.0);
}

fn two_queries_read_late(seen: &mut Readings) {
    let program = Program::covering(WHITE);
    target();
    let [first, second] = [generate!(glGenQueries), generate!(glGenQueries)];
    // Beginning a query again forgets its count.
    for (query, layers) in [(first, 7), (second, 2), (first, 3)] {
        call!(glBeginQuery(gl::SAMPLES_PASSED, query));
        program.cover(layers);
        call!(glEndQuery(gl::SAMPLES_PASSED));
        program.cover(1);
    }
    let counts = [first, second].map(|query| {
        let mut count = 0u64;
        call!(glGetQueryObjectui64v(query, gl::QUERY_RESULT, &raw mut count));
        count as f64
    });
    seen.read("counts", counts).is([48.0, 32.0]);
}
