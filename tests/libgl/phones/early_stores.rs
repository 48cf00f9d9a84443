//! Stores and atomics in the vertex and geometry stages, which no Mali has.

use glow as gl;
use test_support::gl::NULL;

use crate::buffers::{atomic_count, buffer};
use crate::context::{counted, enabled};
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

pub const SIDE: i32 = 4;
pub const FRAGMENT: &str = "out vec4 colour; void main() { colour = vec4(1); }";

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![
        voxels_beside_a_draw,
        attributes_of_every_type,
        draws_of_every_kind,
        a_draw_of_many_batches,
        atomics_that_feed_only_stores,
        the_draw_reads_what_was_stored,
        primitives_of_every_topology,
        both_stages_store,
    ];
    all.push(Scenario::new("quads_from_client_memory", quads_from_client_memory).in_compatibility_profile());
    all.extend(crate::replays::scenarios());
    all.extend(crate::tessellation_stores::scenarios());
    all
}

/// A shader that has `results`.
pub fn storing(source: &str) -> String {
    format!(
        "#version 430
        #extension GL_ARB_shader_draw_parameters : enable
        layout(std430, binding = 0) buffer Results {{ vec4 results[]; }};
        {source}"
    )
}

fn with_geometry(vertex: &str, geometry: &str) -> Program {
    Program::link(&[(gl::VERTEX_SHADER, vertex), (gl::GEOMETRY_SHADER, geometry), (gl::FRAGMENT_SHADER, FRAGMENT)])
}

/// What `work` leaves in so many `results`, which start as zeros.
pub fn stored(count: usize, work: impl FnOnce()) -> Vec<Texel> {
    let mut results = vec![[0f32; 4]; count];
    call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 0, buffer(gl::SHADER_STORAGE_BUFFER, &results)));
    work();
    call!(glMemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT));
    call!(glGetBufferSubData(gl::SHADER_STORAGE_BUFFER, 0isize, size_of_val(&results[..]), results.as_mut_ptr()));
    Vec::from_iter(results.into_iter().map(|result| result.map(f64::from)))
}

pub fn float_array(location: u32, components: i32, values: &[f32]) {
    buffer(gl::ARRAY_BUFFER, values);
    call!(glVertexAttribPointer(location, components, gl::FLOAT, 0u8, 0, NULL));
    call!(glEnableVertexAttribArray(location));
}

fn voxels_beside_a_draw(seen: &mut Readings) {
    let vertex = "#version 430
        layout(location = 0) in vec2 corner;
        layout(binding = 1) writeonly uniform uimage3D voxels;
        uniform sampler2D blocks;
        uniform int layer;
        void mark(ivec2 place) {
            if (place.x == 3) return;
            imageStore(voxels, ivec3(place, layer), uvec4(texelFetch(blocks, place, 0) * 200.0 + 1.0));
        }
        void main() {
            if (gl_VertexID % 4 == 0) mark(ivec2(corner));
            gl_Position = vec4(corner / 2.0 - 1.0, 0, 1);
        }";
    let program = Program::new(vertex, FRAGMENT);
    let quad = |[x, y]: [f32; 2]| [x, y, x + 1.0, y, x + 1.0, y + 1.0, x, y + 1.0];
    float_array(0, 2, [[0.0, 0.0], [2.0, 1.0], [3.0, 3.0]].map(quad).as_flattened());
    let indices = [0u16, 4, 8].map(|first| [0, 1, 2, 2, 3, 0].map(|corner| first + corner));
    buffer(gl::ELEMENT_ARRAY_BUFFER, &indices);
    let voxels = Texture::with_levels(Shape::Volume, R16UI, SIDE, |_, count| vec![[0.0; 4]; count]);
    voxels.bind_image(1, R16UI);
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA8, SIDE)]);
    Texture::random(Shape::Flat, RGBA8, SIDE);
    for layer in [1, 3] {
        program.set_int("layer", layer);
        let draw = || call!(glDrawElements(gl::TRIANGLES, 18, gl::UNSIGNED_SHORT, NULL));
        seen.read("samples", counted(gl::SAMPLES_PASSED, draw)).is(3.0);
    }
    call!(glMemoryBarrier(gl::TEXTURE_UPDATE_BARRIER_BIT));
    seen.read("voxels", voxels.image(0));
    seen.read("pixels", framebuffer.pixels(RGBA8));
}

fn attributes_of_every_type(seen: &mut Readings) {
    let vertex =
        "layout(location = 1) in vec4 real; layout(location = 3) in ivec4 whole; layout(location = 5) in mat2 pair;
        void main() {
            results[3 * gl_VertexID] = real;
            results[3 * gl_VertexID + 1] = vec4(whole);
            results[3 * gl_VertexID + 2] = vec4(pair[0], pair[1]);
        }";
    Program::new(&storing(vertex), FRAGMENT);
    float_array(5, 2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    call!(glVertexAttrib2f(6, 7f32, 8f32));
    // No half or float among these is infinite or tiny.
    buffer(gl::ARRAY_BUFFER, &Vec::from_iter((0..63u8).map(|index| 0x30 + index % 23 + index % 3 / 2 * 0x80)));
    [1, 3].into_iter().for_each(|location| call!(glEnableVertexAttribArray(location)));
    let integers = [gl::BYTE, gl::UNSIGNED_BYTE, gl::SHORT, gl::UNSIGNED_SHORT, gl::INT, gl::UNSIGNED_INT];
    let others = [gl::HALF_FLOAT, gl::FLOAT, gl::INT_2_10_10_10_REV, gl::UNSIGNED_INT_2_10_10_10_REV];
    for (turn, ty) in integers.into_iter().chain(others).enumerate() {
        for (is_normalized, components) in [(0u8, 3), (1, 2), (1, 4)] {
            let is_packed = others[2..].contains(&ty);
            call!(glVertexAttribPointer(1, if is_packed { 4 } else { components }, ty, is_normalized, 20, 4usize));
            call!(glVertexAttribIPointer(3, components, integers[turn % 5], 16, 8usize));
            let results = stored(9, || call!(glDrawArrays(gl::POINTS, 0, 3)));
            seen.read(format!("{components} of {ty:#x}, {is_normalized}"), results).within(1e-6);
        }
    }
    call!(glVertexAttribPointer(1, gl::BGRA, gl::UNSIGNED_BYTE, 1u8, 0, NULL));
    seen.read("BGRA", stored(9, || call!(glDrawArrays(gl::POINTS, 0, 3)))).within(1e-6);
}

fn draws_of_every_kind(seen: &mut Readings) {
    let vertex = "layout(location = 0) in float own; layout(location = 1) in float ofInstance;
        void main() {
            results[gl_VertexID + 10 * gl_InstanceID] = vec4(own, ofInstance, gl_BaseInstanceARB, gl_DrawIDARB);
        }";
    Program::new(&storing(vertex), FRAGMENT);
    float_array(0, 1, &Vec::from_iter((1..11u8).map(f32::from)));
    float_array(1, 1, &[20.0, 30.0, 40.0, 50.0]);
    // The last index ends within a word.
    buffer(gl::ELEMENT_ARRAY_BUFFER, &[0u8, 4, 255, 2, 1, 6, 3]);
    buffer(gl::DRAW_INDIRECT_BUFFER, &[[2u32, 2, 0, 1, 1], [3, 1, 4, 3, 2]]);
    let (points, bytes) = (gl::POINTS, gl::UNSIGNED_BYTE);
    for divisor in [1, 2] {
        call!(glVertexAttribDivisor(1, divisor));
        let mut read = |name: &str, draw: &dyn Fn()| _ = seen.read(format!("{name}, {divisor}"), stored(30, draw));
        read("arrays", &|| call!(glDrawArraysInstancedBaseInstance(points, 2, 3, 3, 1)));
        read("elements", &|| call!(glDrawElementsInstancedBaseVertexBaseInstance(points, 4, bytes, 3usize, 3, 2, 1)));
        read("several arrays", &|| call!(glMultiDrawArrays(points, &[1, 9, 5], &[2, 0, 3], 3)));
        read("several", &|| call!(glMultiDrawElementsBaseVertex(points, &[2, 3], bytes, &[0usize, 4], 2, &[1, 3])));
        read("indirect", &|| call!(glMultiDrawElementsIndirect(points, bytes, NULL, 2, 0)));
        for restart in [255, 4] {
            call!(glPrimitiveRestartIndex(restart));
            let draw = || call!(glDrawElements(points, if restart == 4 { 2 } else { 7 }, bytes, NULL));
            read("restarts", &|| enabled(gl::PRIMITIVE_RESTART, draw));
        }
    }
}

fn a_draw_of_many_batches(seen: &mut Readings) {
    let vertex = "#version 430
        layout(binding = 0) uniform atomic_uint count;
        void main() { if (gl_VertexID % 7 == gl_InstanceID) atomicCounterIncrement(count); }";
    Program::new(vertex, FRAGMENT);
    let draw = || enabled(gl::RASTERIZER_DISCARD, || call!(glDrawArraysInstanced(gl::POINTS, 0, 70_000, 5)));
    seen.read("count", atomic_count(draw)).is(50_000.0);
}

/// Sixteen points that fill the target, each with the `value` that `statements` leave.
fn drawing_values(declarations: &str, statements: &str) -> Framebuffer {
    let vertex = format!(
        "{declarations} flat out vec4 value;
        void main() {{
            int i = gl_VertexID;
            gl_Position = vec4(vec2(i % 4, i / 4) / 2.0 - 0.75, 0, 1);
            {statements}
        }}"
    );
    Program::new(&storing(&vertex), "flat in vec4 value; out vec4 colour; void main() { colour = value; }");
    Framebuffer::new(&[Texture::blank(RGBA32F, SIDE)])
}

fn atomics_that_feed_only_stores(seen: &mut Readings) {
    let declarations = "layout(std430, binding = 1) buffer Totals { uint count, sum; };
        layout(r32ui, binding = 0) uniform uimage2D greatest;
        float twice(float x) { return 2.0 * x; }
        uint take() { return atomicAdd(count, 1u); }";
    let statements = "value = vec4(twice(float(i)));
        uint old = 0u, found;
        while ((found = atomicCompSwap(sum, old, old + uint(i))) != old) old = found;
        imageAtomicMax(greatest, ivec2(i % 2, 0), uint(i));
        uint place = take();
        if (place >= 10u) return;
        results[place] = vec4(twice(float(place)) + 1.0);";
    let framebuffer = drawing_values(declarations, statements);
    let greatest = Texture::blank(R32UI, 2);
    greatest.bind_image(0, R32UI);
    let mut totals = [0u32; 2];
    let name = buffer(gl::SHADER_STORAGE_BUFFER, &totals);
    call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 1, name));
    seen.read("list", stored(12, || call!(glDrawArrays(gl::POINTS, 0, 16))));
    call!(glBindBuffer(gl::COPY_READ_BUFFER, name));
    call!(glGetBufferSubData(gl::COPY_READ_BUFFER, 0isize, 8isize, totals.as_mut_ptr()));
    seen.read("totals", totals.map(f64::from)).is([16.0, 120.0]);
    call!(glMemoryBarrier(gl::TEXTURE_UPDATE_BARRIER_BIT));
    seen.read("greatest", greatest.image(0));
    seen.read("pixels", framebuffer.pixels(RGBA32F));
}

fn the_draw_reads_what_was_stored(seen: &mut Readings) {
    let framebuffer = drawing_values("", "results[i] += vec4(i, 1, 2, 3); value = results[i] * 2.0;");
    seen.read(
        "results",
        stored(16, || {
            (0..2).for_each(|_| {
                call!(glDrawArrays(gl::POINTS, 0, 16));
                call!(glMemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT));
            })
        }),
    );
    seen.read("pixels", framebuffer.pixels(RGBA32F));
}

fn primitives_of_every_topology(seen: &mut Readings) {
    let inputs: [(&str, &[u32]); 5] = [
        ("points", &[gl::POINTS]),
        ("lines", &[gl::LINES, gl::LINE_STRIP, gl::LINE_LOOP]),
        ("triangles", &[gl::TRIANGLES, gl::TRIANGLE_STRIP, gl::TRIANGLE_FAN]),
        ("lines_adjacency", &[gl::LINES_ADJACENCY, gl::LINE_STRIP_ADJACENCY]),
        ("triangles_adjacency", &[gl::TRIANGLES_ADJACENCY, gl::TRIANGLE_STRIP_ADJACENCY]),
    ];
    let vertex = "#version 430\nout int number; void main() { number = gl_VertexID + 1; }";
    buffer(gl::ELEMENT_ARRAY_BUFFER, &[9u16, 8, 7, 6, 5, 4, 3, u16::MAX, 10, 11, 12, 13, 14, 15, 16, 17]);
    call!(glPrimitiveRestartIndex(u32::from(u16::MAX)));
    for (input, modes) in inputs {
        // GL leaves open which corner of a strip's or a fan's triangle is first, so each is listed with the next.
        let geometry = format!(
            "layout({input}) in; layout(points, max_vertices = 1) out; in int number[];
            void main() {{
                int sum = 0, turning = 0, count = number.length();
                for (int i = 0; i < count; i++) {{
                    sum += number[i];
                    turning += number[i] * number[i] * number[(i + 1) % count];
                }}
                results[gl_PrimitiveIDIn] = vec4(sum, turning, count % 3 == 0 ? 0 : number[0], 1);
            }}"
        );
        with_geometry(vertex, &storing(&geometry));
        for &mode in modes {
            seen.read(format!("{mode:#x}"), stored(16, || call!(glDrawArrays(mode, 2, 13))));
            let draw = || call!(glDrawElements(mode, 7, gl::UNSIGNED_SHORT, NULL));
            seen.read(format!("{mode:#x}, indexed"), stored(16, draw));
        }
    }
    // Mesa numbers primitives from zero again after a restart, so these are placed by their first vertex.
    let geometry = "layout(lines) in; layout(points, max_vertices = 1) out; in int number[];
        void main() { results[number[0]] = vec4(number[1]); }";
    with_geometry(vertex, &storing(geometry));
    let draw = || call!(glDrawElements(gl::LINE_LOOP, 16, gl::UNSIGNED_SHORT, NULL));
    seen.read("restarts", stored(20, || enabled(gl::PRIMITIVE_RESTART, draw)));
}

fn both_stages_store(seen: &mut Readings) {
    let vertex = "out Corner { vec3 place; ivec2 numbers[2]; } corner; out mat2 turn;
        void main() {
            int i = gl_VertexID;
            gl_Position = vec4(i % 2 * 4 - 1, i / 2 * 4 - 1, 0, 1);
            corner.place = vec3(i, 2, 3); corner.numbers = ivec2[](ivec2(-i), ivec2(gl_InstanceID, 5)); turn = mat2(i + 1);
            results[12 + i] = vec4(i + 1);
            if (i == 1) return;
            corner.place.y = 9.0;
        }";
    let geometry = "layout(triangles, invocations = 3) in; layout(triangle_strip, max_vertices = 3) out;
        in Corner { vec3 place; ivec2 numbers[2]; } corners[]; in mat2 turn[];
        void main() {
            int own = gl_InvocationID, first = 6 * corners[0].numbers[1].x + 2 * own;
            results[first] = vec4(corners[own].place, corners[own].numbers[0].y);
            for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; EmitVertex(); }
            results[first + 1] = vec4(gl_in[own].gl_Position.xy, turn[own][1]);
        }";
    with_geometry(&storing(vertex), &storing(geometry));
    let framebuffer = Framebuffer::new(&[Texture::blank(RGBA8, SIDE)]);
    seen.read("results", stored(15, || call!(glDrawArraysInstanced(gl::TRIANGLES, 0, 3, 2))));
    seen.read("pixels", framebuffer.pixels(RGBA8)).is_all(1.0);
}

fn quads_from_client_memory(seen: &mut Readings) {
    let vertex = "layout(location = 0) in vec2 own; void main() { results[gl_VertexID] = own.xyxy; }";
    Program::new(&storing(vertex), FRAGMENT);
    let values = Vec::from_iter(1..13i16);
    call!(glBindVertexArray(0));
    call!(glVertexAttribPointer(0, 2, gl::SHORT, 0u8, 0, values.as_ptr()));
    call!(glEnableVertexAttribArray(0));
    seen.read("results", stored(6, || call!(glDrawElements(gl::QUADS, 4, gl::UNSIGNED_BYTE, &[5u8, 1, 2, 4]))));
}
