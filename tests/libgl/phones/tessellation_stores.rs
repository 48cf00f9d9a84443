//! Stores and atomics in the tessellation stages, and in a geometry stage after them.

use glow as gl;
use test_support::gl::{NULL, integer};

use crate::buffers::{atomic_count, buffer};
use crate::context::counted;
use crate::early_stores::{FRAGMENT, float_array, stored, storing};
use crate::formats::*;
use crate::programs::Program;
use crate::replays::{SHOWING_VALUE, float_target};
use crate::scenario::{Readings, Scenario};

const VERTEX: &str = "#version 430
    layout(location = 0) in float given; out float weight;
    void main() { weight = given; gl_Position = vec4(gl_VertexID); }";

/// Has a patch's first weight for its outer levels, and one more for its inner ones.
const CONTROL: &str = "#version 430
    layout(vertices = 2) out; in float weight[]; out Point { vec2 pair; } points[]; patch out int number;
    void main() {
        points[gl_InvocationID].pair = vec2(weight[gl_InvocationID], gl_PatchVerticesIn);
        number = gl_PrimitiveID + 1;
        for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = weight[0];
        for (int i = 0; i < 2; i++) gl_TessLevelInner[i] = weight[0] + 1.0;
    }";

const COVERING: &str = "gl_Position = vec4(gl_TessCoord.xy * 2.0 - 1.0, 0, 1);";

pub fn scenarios() -> Vec<Scenario> {
    scenarios![
        a_control_shader_stores_across_a_barrier,
        an_evaluation_shader_stores,
        an_evaluation_shader_stores_without_a_control_shader,
        a_geometry_shader_sums_the_tessellators_primitives,
        levels_that_depend_on_atomics,
        each_tessellated_vertex_draws_its_ticket,
        early_stages_have_counters,
    ]
}

fn tessellating(control: Option<&str>, evaluation: &str, geometry: Option<&str>, fragment: &str) {
    let stages = [
        (gl::VERTEX_SHADER, Some(VERTEX)),
        (gl::TESS_CONTROL_SHADER, control),
        (gl::TESS_EVALUATION_SHADER, Some(evaluation)),
        (gl::GEOMETRY_SHADER, geometry),
        (gl::FRAGMENT_SHADER, Some(fragment)),
    ];
    Program::link(&Vec::from_iter(stages.into_iter().filter_map(|(stage, source)| Some((stage, source?)))));
}

fn a_control_shader_stores_across_a_barrier(seen: &mut Readings) {
    let control = "layout(vertices = 3) out; in float weight[]; out float doubled[];
        void main() {
            doubled[gl_InvocationID] = 2.0 * weight[gl_InvocationID % gl_PatchVerticesIn];
            gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);
            barrier();
            float last = gl_in[gl_PatchVerticesIn - 1].gl_Position.x;
            results[3 * gl_PrimitiveID + gl_InvocationID] = vec4(doubled[(gl_InvocationID + 1) % 3], last, gl_PatchVerticesIn, 1);
        }";
    let evaluation = format!("#version 430\nlayout(quads) in; void main() {{ {COVERING} }}");
    tessellating(Some(&storing(control)), &evaluation, None, FRAGMENT);
    float_array(0, 1, &Vec::from_iter((1..11u8).map(f32::from)));
    buffer(gl::ELEMENT_ARRAY_BUFFER, &[9u16, 2, 4, 4, 0, 7, 1, 3, 8, 5, 6]);
    let framebuffer = float_target();
    for vertices in [2, 5] {
        call!(glPatchParameteri(gl::PATCH_VERTICES, vertices));
        let draw = || call!(glDrawElements(gl::PATCHES, 10, gl::UNSIGNED_SHORT, NULL));
        seen.read(format!("patches of {vertices}"), stored(18, draw));
    }
    seen.read("pixels", framebuffer.pixels(RGBA32F)).is_all(1.0);
}

fn an_evaluation_shader_stores(seen: &mut Readings) {
    let evaluation = format!(
        "layout(quads) in; in Point {{ vec2 pair; }} points[]; patch in int number;
        void main() {{
            ivec2 place = ivec2(round(gl_TessCoord.xy * 6.0));
            results[49 * gl_PrimitiveID + 7 * place.y + place.x] =
                vec4(points[1].pair, number, gl_TessLevelInner[1] + float(gl_PatchVerticesIn));
            {COVERING}
        }}"
    );
    tessellating(Some(CONTROL), &storing(&evaluation), None, FRAGMENT);
    // The second patch is discarded.
    float_array(0, 1, &[2.0, 7.0, 0.0, 0.0, 8.0, 0.0, 1.0, 9.0, 0.0]);
    let _framebuffer = float_target();
    let draw = || call!(glDrawArrays(gl::PATCHES, 0, 9));
    let results = stored(3 * 49, || _ = seen.read("samples", counted(gl::SAMPLES_PASSED, draw)).is(32.0));
    seen.read("results", results);
}

fn an_evaluation_shader_stores_without_a_control_shader(seen: &mut Readings) {
    let evaluation = "layout(isolines) in; in float weight[];
        void main() { results[int(round(gl_TessCoord.x * 3.0 + gl_TessCoord.y * 8.0))] = vec4(weight[gl_PatchVerticesIn - 1]); }";
    tessellating(None, &storing(evaluation), None, FRAGMENT);
    float_array(0, 1, &[2.0, 7.0, 5.0, 6.0]);
    call!(glPatchParameteri(gl::PATCH_VERTICES, 4));
    call!(glPatchParameterfv(gl::PATCH_DEFAULT_OUTER_LEVEL, [2f32, 3.0, 1.0, 1.0].as_ptr()));
    let _framebuffer = float_target();
    seen.read("results", stored(8, || call!(glDrawArrays(gl::PATCHES, 0, 4)))).is_all(6.0);
}

/// The triangles' signed areas add up to the domain's, however it is cut.
fn a_geometry_shader_sums_the_tessellators_primitives(seen: &mut Readings) {
    let geometry = "#version 430
        layout(triangles) in; layout(points, max_vertices = 1) out; in vec3 place[];
        layout(std430, binding = 1) buffer Sums { int sums[]; };
        void main() {
            int own = 2 * int(place[2].z);
            atomicAdd(sums[own], 1);
            float area = determinant(mat2(place[1].xy - place[0].xy, place[2].xy - place[0].xy));
            atomicAdd(sums[own + 1], int(round(area * 1000000.0)));
        }";
    float_array(0, 1, &[3.5, 0.0, 0.0, 6.25, 0.0, 0.0]);
    let _framebuffer = float_target();
    for layout in ["triangles, fractional_odd_spacing", "quads, fractional_even_spacing, cw"] {
        let evaluation = format!(
            "#version 430\nlayout({layout}) in; patch in int number; out vec3 place;
            void main() {{ place = vec3(gl_TessCoord.xy, number - 1); }}"
        );
        tessellating(Some(CONTROL), &evaluation, Some(geometry), FRAGMENT);
        let mut sums = [0i32; 4];
        call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 1, buffer(gl::SHADER_STORAGE_BUFFER, &sums)));
        call!(glDrawArrays(gl::PATCHES, 0, 6));
        call!(glMemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT));
        call!(glGetBufferSubData(gl::SHADER_STORAGE_BUFFER, 0isize, size_of_val(&sums), sums.as_mut_ptr()));
        seen.read(layout, sums.map(f64::from)).within(1e-4);
    }
}

fn levels_that_depend_on_atomics(seen: &mut Readings) {
    let control = "#version 430
        layout(vertices = 2) out; in float weight[]; out float old[]; patch out float row;
        layout(std430, binding = 1) buffer Visits { int visits[]; };
        void main() {
            old[gl_InvocationID] = float(atomicAdd(visits[2 * gl_PrimitiveID + gl_InvocationID], 1)) + weight[1];
            barrier();
            if (gl_InvocationID == 0) return;
            row = float(gl_PrimitiveID);
            gl_TessLevelOuter = float[](1, old[0] - weight[1], 1, 1);
        }";
    let evaluation = "#version 430
        layout(isolines, point_mode) in; in float old[]; patch in float row; flat out vec4 value;
        void main() {
            value = vec4(old[0], old[1], gl_PrimitiveID, 1);
            gl_Position = vec4(vec2(gl_TessCoord.x * gl_TessLevelOuter[1], row) / 2.0 - 0.75, 0, 1);
        }";
    tessellating(Some(control), evaluation, None, SHOWING_VALUE);
    float_array(0, 1, &[0.0, 0.5, 0.0, 0.25, 0.0, 0.75, 0.0, 0.125]);
    call!(glPatchParameteri(gl::PATCH_VERTICES, 2));
    call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 1, buffer(gl::SHADER_STORAGE_BUFFER, &[1, 9, 3, 8, 0, 7, 2, 6])));
    let framebuffer = float_target();
    call!(glDrawArrays(gl::PATCHES, 0, 8));
    seen.read("pixels", framebuffer.pixels(RGBA32F));
}

/// A quad's corners are at the centres of its pixels, and each draws where its ticket says that it is.
fn each_tessellated_vertex_draws_its_ticket(seen: &mut Readings) {
    let evaluation = "layout(quads, point_mode) in; layout(binding = 0) uniform atomic_uint tickets;
        patch in int number; flat out vec4 value;
        void main() {
            vec2 place = gl_TessCoord.xy * vec2(3, 1) + vec2(0, 2 * number - 2);
            uint ticket = atomicCounterIncrement(tickets);
            results[ticket] = vec4(round(place), 0, 0);
            value = vec4(ticket);
            gl_Position = vec4(place / 2.0 - 0.75, 0, 1);
        }";
    let control = "#version 430
        layout(vertices = 1) out; patch out int number;
        void main() { number = gl_PrimitiveID + 1; gl_TessLevelOuter = float[](1, 3, 1, 3); gl_TessLevelInner = float[](1, 1); }";
    tessellating(Some(control), &storing(evaluation), None, SHOWING_VALUE);
    let framebuffer = float_target();
    let results = stored(64, || _ = atomic_count(|| call!(glDrawArraysInstanced(gl::PATCHES, 0, 6, 2))));
    let places = framebuffer.pixels(RGBA32F).into_iter().map(|pixel| results[pixel[0] as usize]);
    seen.read("places", Vec::from_iter(places));
}

fn early_stages_have_counters(seen: &mut Readings) {
    let limits = [
        gl::MAX_VERTEX_ATOMIC_COUNTERS,
        gl::MAX_TESS_CONTROL_ATOMIC_COUNTERS,
        gl::MAX_TESS_EVALUATION_ATOMIC_COUNTERS,
        gl::MAX_GEOMETRY_ATOMIC_COUNTERS,
    ];
    seen.read("limits", limits.map(|pname| f64::from(integer(pname).min(8)))).is_all(8.0);
    let evaluation = "#version 430
        layout(isolines, point_mode) in; layout(binding = 0) uniform atomic_uint count;
        void main() { atomicCounterIncrement(count); }";
    tessellating(Some(CONTROL), evaluation, None, FRAGMENT);
    // Their vertices take several buffers.
    float_array(0, 1, &[40.0; 300]);
    let _framebuffer = float_target();
    seen.read("count", atomic_count(|| call!(glDrawArrays(gl::PATCHES, 0, 300)))).is(100.0 * 40.0 * 41.0);
}
