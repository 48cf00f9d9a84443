//! One change between two draws, which the second must see however little else it does again.

use glow as gl;
use test_support::gl::NULL;

use crate::buffers::buffer;
use crate::context::enabled;
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

const SAMPLING: &str = "uniform sampler2D s; uniform float gain = 1.0; out vec4 colour;
    void main() { colour = texture(s, vec2(0.375, 0.25)) * gain; }";

pub fn scenarios() -> Vec<Scenario> {
    scenarios![textures, shapes_on_one_unit, uniforms_across_variants, vertex_buffers, buffers_made_and_deleted]
}

/// Bound, and of one pixel.
fn target() -> Framebuffer {
    Framebuffer::new(&[Texture::allocate(RGBA32F, 1)])
}

fn drawn(target: Framebuffer) -> f64 {
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
    target.reds(RGBA32F)[0]
}

/// Reading pixels makes the libGL start afresh, so a draw comes between that and the change.
fn after(target: Framebuffer, change: impl FnOnce()) -> f64 {
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
    change();
    drawn(target)
}

/// Its left column is `left`, and its right 1.
fn striped(format: Format, left: f64) -> Texture {
    Texture::new(format, &[[left; 4], [1.0; 4], [left; 4], [1.0; 4]])
}

fn textures(seen: &mut Readings) {
    let (program, target) = (Program::covering(SAMPLING), target());
    let [bytes, other_bytes, shorts] = [striped(RGBA8, 0.2), striped(RGBA8, 0.4), striped(RGBA16, 0.6)];
    bytes.bind();
    let mut read = |label: &str, change: &dyn Fn(), right: f64| {
        seen.read(label, after(target, change)).is(right).within(0.005);
    };
    read("another of the same format", &|| other_bytes.bind(), 0.4);
    read("another format", &|| shorts.bind(), 0.6);
    read("a filter", &|| shorts.filter(gl::LINEAR, gl::LINEAR), 0.7);
    read("the same filter", &|| shorts.filter(gl::LINEAR, gl::LINEAR), 0.7);
    read("the first format again", &|| bytes.bind(), 0.2);
    shorts.bind_to_unit(3);
    read("the sampler's unit", &|| program.set_int("s", 3), 0.7);
    read("a texture by its unit", &|| call!(glBindTextureUnit(3, other_bytes.name)), 0.4);
    read("none", &|| call!(glBindTextureUnit(3, 0)), 0.0);
}

/// The host has a 1D and a 2D texture at the same binding.
fn shapes_on_one_unit(seen: &mut Readings) {
    let (_program, target) = (Program::covering(SAMPLING), target());
    let line = Texture::with_levels(Shape::Line, RGBA8, 2, |_, count| vec![[1.0; 4]; count]);
    call!(glBindTexture(gl::TEXTURE_1D, 0));
    let flat = striped(RGBA8, 0.2);
    seen.read("after a 1D texture", after(target, || line.bind())).is(0.2).within(0.005);
    let both = || {
        call!(glBindTexture(gl::TEXTURE_1D, 0));
        flat.bind();
    };
    seen.read("after both", after(target, both)).is(0.2).within(0.005);
}

/// Each format has a program of its own on the host, and each must learn what changed while the other drew.
fn uniforms_across_variants(seen: &mut Readings) {
    let (program, target) = (Program::covering(SAMPLING), target());
    let textures = [striped(RGBA8, 0.2), striped(RGBA16, 0.2)];
    for (step, texture) in [0, 0, 1, 0, 1, 1, 0].into_iter().enumerate() {
        let gain = (step / 2 + 2) as f32;
        let change = || {
            program.set_float("gain", gain);
            textures[texture].bind();
        };
        seen.read(format!("step {step}"), after(target, change)).is(0.2 * f64::from(gain)).within(0.005);
    }
    call!(glBlendFunc(gl::ONE, gl::ONE));
    program.set_float("gain", 1.0);
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
    seen.read("blending", enabled(gl::BLEND, || drawn(target))).is(0.4).within(0.005);
}

fn summing_program() -> Program {
    let vertex = "layout(location = 0) in float a; layout(location = 1) in float b; layout(location = 2) in float c;
        flat out float sum;
        void main() {
            sum = a + 10.0 * b + 100.0 * c;
            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
        }";
    Program::new(vertex, "flat in float sum; out vec4 colour; void main() { colour = vec4(sum); }")
}

/// Two attributes share the third's binding point, which also has to give that one converted values.
fn vertex_buffers(seen: &mut Readings) {
    let (_program, target) = (summing_program(), target());
    let [first, second] = [[1f32, 2.0], [3.0, 4.0]].map(|pair| buffer(gl::ARRAY_BUFFER, &[pair; 3]));
    for location in 0..2u32 {
        call!(glEnableVertexAttribArray(location));
        call!(glVertexAttribFormat(location, 1, gl::FLOAT, 0u8, 4 * location));
        call!(glVertexAttribBinding(location, 2));
    }
    call!(glBindVertexBuffer(2, first, 0isize, 8));
    seen.read("another buffer", after(target, || call!(glBindVertexBuffer(2, second, 0isize, 8)))).is(43.0);
    seen.read("a current value", after(target, || call!(glVertexAttrib1f(2, 5f32)))).is(543.0);

    let doubles = buffer(gl::ARRAY_BUFFER, &[6f64; 3]);
    call!(glVertexAttribFormat(2, 1, gl::DOUBLE, 0u8, 0));
    call!(glVertexAttribBinding(2, 0));
    call!(glBindVertexBuffer(0, doubles, 0isize, 8));
    seen.read("doubles", after(target, || call!(glEnableVertexAttribArray(2)))).is(643.0);
    seen.read("the first buffer again", after(target, || call!(glBindVertexBuffer(2, first, 0isize, 8)))).is(621.0);
    seen.read("one disabled", after(target, || call!(glDisableVertexAttribArray(0)))).is(620.0);
}

/// A new buffer may get the name, ours or the host's, of the one before it.
fn buffers_made_and_deleted(seen: &mut Readings) {
    let (_program, target) = (summing_program(), target());
    call!(glEnableVertexAttribArray(0));
    for value in [1f32, 2.0, 3.0, 4.0] {
        let name = buffer(gl::ARRAY_BUFFER, &[value; 3]);
        call!(glVertexAttribPointer(0, 1, gl::FLOAT, 0u8, 0, NULL));
        seen.read(format!("buffer {value}"), drawn(target)).is(f64::from(value));
        call!(glDeleteBuffers(1, &raw const name));
    }
}
