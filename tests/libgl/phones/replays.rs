//! Drawn values that depend on an atomic function, or on a value that is then overwritten. A Mali replays them.

use glow as gl;
use test_support::gl::NULL;

use crate::buffers::{atomic_count, buffer};
use crate::context::{counted, enabled};
use crate::early_stores::{SIDE, float_array, stored, storing};
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

pub const SHOWING_VALUE: &str = "flat in vec4 value; out vec4 colour; void main() { colour = value; }";
const TICKETS: &str = "layout(binding = 0) uniform atomic_uint tickets;";
const PIXELS: usize = (SIDE * SIDE) as usize;

pub fn scenarios() -> Vec<Scenario> {
    scenarios![
        each_point_draws_its_ticket,
        old_values_are_drawn,
        replayed_strips_keep_their_primitives,
        a_replay_of_many_batches,
        a_geometry_shader_emits_by_its_tickets,
    ]
}

pub fn float_target() -> Framebuffer {
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA32F, SIDE)]);
    call!(glClearBufferfv(gl::COLOR, 0, [0f32; 4].as_ptr()));
    framebuffer
}

/// The order of the tickets is open, so each pixel is followed to the result that it names.
fn each_point_draws_its_ticket(seen: &mut Readings) {
    let vertex = format!(
        "{TICKETS} layout(location = 0) in float column; flat out vec4 value;
        void main() {{
            uint ticket = atomicCounterIncrement(tickets);
            results[ticket] = vec4(column + 4.0 * float(gl_InstanceID));
            value = vec4(ticket, atomicCounter(tickets) > ticket, 0, 0);
            gl_Position = vec4(vec2(column, gl_InstanceID) / 2.0 - 0.75, 0, 1);
        }}"
    );
    Program::new(&storing(&vertex), SHOWING_VALUE);
    float_array(0, 1, &[9.0, 3.0, 1.0, 0.0, 2.0]);
    let (framebuffer, mut count) = (float_target(), 0.0);
    let results = stored(PIXELS, || count = atomic_count(|| call!(glDrawArraysInstanced(gl::POINTS, 1, 4, 4))));
    seen.read("count", count).is(PIXELS as f64);
    let pixels = framebuffer.pixels(RGBA32F);
    let owners = Vec::from_iter(pixels.iter().map(|pixel| results[pixel[0] as usize][0]));
    seen.read("owners", owners).is(Vec::from_iter((0..PIXELS).map(|pixel| pixel as f64)));
    seen.read("counter has grown", Vec::from_iter(pixels.iter().map(|pixel| pixel[1]))).is_all(1.0);
}

fn old_values_are_drawn(seen: &mut Readings) {
    let vertex = "flat out vec4 value;
        void main() {
            int i = gl_VertexID;
            value = results[i] + vec4(0, 0, gl_DrawIDARB, 0);
            results[i] += vec4(i, 1, 0, 0);
            gl_Position = vec4(vec2(i % 4, i / 4) / 2.0 - 0.75, 0, 1);
        }";
    Program::new(&storing(vertex), SHOWING_VALUE);
    buffer(gl::ELEMENT_ARRAY_BUFFER, &[7u8, 2, 255, 9, 4, 15]);
    call!(glPrimitiveRestartIndex(255));
    let framebuffer = float_target();
    let results = stored(PIXELS, || {
        call!(glDrawArrays(gl::POINTS, 0, 16));
        call!(glMemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT));
        call!(glMultiDrawArrays(gl::POINTS, &[1, 9], &[4, 5], 2));
        call!(glMemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT));
        let draw = || call!(glDrawElements(gl::POINTS, 6, gl::UNSIGNED_BYTE, NULL));
        seen.read("samples", counted(gl::SAMPLES_PASSED, || enabled(gl::PRIMITIVE_RESTART, draw))).is(5.0);
    });
    seen.read("results", results);
    seen.read("pixels", framebuffer.pixels(RGBA32F));
}

fn replayed_strips_keep_their_primitives(seen: &mut Readings) {
    let vertex = format!(
        "{TICKETS} flat out float number;
        void main() {{
            int i = gl_VertexID;
            number = float(i) + float(atomicCounterIncrement(tickets) / 1000u);
            gl_Position = vec4(float(i / 2) * 1.1 - 1.0, float(i % 2 + gl_InstanceID) - 1.0, 0, 1);
        }}"
    );
    let fragment =
        "flat in float number; out vec4 colour; void main() { colour = vec4(number, gl_PrimitiveID, 0, 1); }";
    Program::new(&storing(&vertex), fragment);
    for convention in [gl::LAST_VERTEX_CONVENTION, gl::FIRST_VERTEX_CONVENTION] {
        call!(glProvokingVertex(convention));
        let framebuffer = float_target();
        atomic_count(|| call!(glDrawArraysInstanced(gl::TRIANGLE_STRIP, 0, 6, 2)));
        seen.read(format!("{convention:#x}"), framebuffer.pixels(RGBA32F));
    }
}

fn a_replay_of_many_batches(seen: &mut Readings) {
    let vertex = format!(
        "{TICKETS} flat out vec4 value;
        void main() {{
            value = vec4(gl_InstanceID, atomicCounterIncrement(tickets) < 1000000u, 0, 0);
            gl_Position = vec4(vec2(gl_VertexID - 69996, gl_InstanceID) / 2.0 - 0.75, 0, 1);
        }}"
    );
    Program::new(&storing(&vertex), SHOWING_VALUE);
    let framebuffer = float_target();
    seen.read("count", atomic_count(|| call!(glDrawArraysInstanced(gl::POINTS, 0, 70_000, 4)))).is(280_000.0);
    seen.read("pixels", framebuffer.pixels(RGBA32F));
}

/// Each invocation fills some of the two pixels that it owns, as its count of earlier visits tells.
fn a_geometry_shader_emits_by_its_tickets(seen: &mut Readings) {
    let vertex = "#version 430\nflat out int row; void main() { row = gl_InstanceID; }";
    let geometry = "#version 430
        layout(lines, invocations = 2) in; layout(triangle_strip, max_vertices = 8) out;
        layout(std430, binding = 1) buffer Visits { uint visits[]; };
        flat in int row[]; flat out vec4 value;
        void main() {
            int y = 2 * row[1] + gl_PrimitiveIDIn;
            uint earlier = atomicAdd(visits[2 * y + gl_InvocationID], 1u);
            for (int x = 0; x < int(earlier % 3u); x++) {
                for (int corner = 0; corner < 4; corner++) {
                    value = vec4(earlier, x, y, 1);
                    gl_Position = vec4(vec2(2 * gl_InvocationID + x + corner % 2, y + corner / 2) / 2.0 - 1.0, 0, 1);
                    EmitVertex();
                }
                EndPrimitive();
            }
        }";
    Program::link(&[
        (gl::VERTEX_SHADER, vertex),
        (gl::GEOMETRY_SHADER, geometry),
        (gl::FRAGMENT_SHADER, SHOWING_VALUE),
    ]);
    let visits = buffer(gl::SHADER_STORAGE_BUFFER, &[0u32, 1, 2, 3, 5, 4, 8, 7]);
    call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 1, visits));
    for round in 0..2 {
        let framebuffer = float_target();
        call!(glDrawArraysInstanced(gl::LINE_STRIP, 0, 3, 2));
        call!(glMemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT));
        seen.read(format!("round {round}"), framebuffer.pixels(RGBA32F));
    }
}
