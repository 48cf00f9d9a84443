//! Several draw buffers whose formats differ, and each way to write to them.

use glow as gl;
use test_support::gl::NULL;

use crate::blend::{self, ADD, OVER};
use crate::buffers::buffer;
use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear, clear_buffer, merged};
use crate::probe::Fetcher;
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

/// Four, which is all that a Mali-G52 has.
const MIXED: [Format; 4] = [RGBA16, RGBA8, RGBA16_SNORM, RGBA32F];
const OLD: Texel = [0.2, 0.4, 0.6, 0.8];
const COLOURS: [Texel; 4] =
    [[0.1234, 1.5, -0.5, 0.25], [0.71, 0.31, 2.0, 0.6], [-0.4321, -3.0, 0.9, 0.75], [7.5, -2.25, 0.3, 0.375]];

const OLD_VERTEX: &str = "#version 120\nattribute vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }";
const FOUR_OUTPUTS: &str = "
    uniform vec4 colours[4];
    layout(location = 0) out vec4 first;
    layout(location = 1) out vec4 second;
    layout(location = 2) out vec4 rest[2];
    void main() { first = colours[0]; second = colours[1]; rest[0] = colours[2]; rest[1] = colours[3]; }";

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![
        one_program_for_mixes_in_turn,
        reordered_with_a_gap,
        narrow_outputs,
        beside_integers,
        clears,
        blending_and_masks_by_buffer,
        array_of_eight_partly_written,
    ];
    let legacy = scenarios![frag_color_goes_to_all, frag_data, frag_data_by_a_loop];
    all.extend(legacy.into_iter().map(Scenario::in_compatibility_profile));
    all
}

/// A bound framebuffer of one pixel, which holds [`OLD`] in each format.
fn targets(formats: [Format; 4]) -> [Texture; 4] {
    let textures = formats.map(|format| Texture::new(format, &[OLD]));
    Framebuffer::new(&textures);
    textures
}

fn draw(program: Program) {
    program.set_texels("colours", RGBA32F, &COLOURS);
    program.cover(1);
}

fn hold(seen: &mut Readings, label: &str, textures: &[Texture], colours: [Texel; 4]) {
    let fetcher = Fetcher::new(RGBA32F, 1);
    for (&texture, colour) in textures.iter().zip(colours) {
        let (format, found) = (texture.format, fetcher.fetch(texture));
        seen.read(format!("{label}, {}", format.name), found).is(format.stored(colour)).within(format.steps(1.0));
    }
}

fn one_program_for_mixes_in_turn(seen: &mut Readings) {
    let program = Program::covering(FOUR_OUTPUTS);
    let mixes = [MIXED, [RGBA8_SNORM, RG16, R11F_G11F_B10F, RGB16], [RGBA8; 4], MIXED];
    for (index, formats) in mixes.into_iter().enumerate() {
        let textures = targets(formats);
        draw(program);
        hold(seen, &format!("mix {index}"), &textures, COLOURS);
    }
}

fn reordered_with_a_gap(seen: &mut Readings) {
    let textures = targets(MIXED);
    let order = [gl::COLOR_ATTACHMENT2, gl::NONE, gl::COLOR_ATTACHMENT3, gl::COLOR_ATTACHMENT0];
    call!(glDrawBuffers(4, order.as_ptr()));
    draw(Program::covering(FOUR_OUTPUTS));
    hold(seen, "drawn", &textures, [COLOURS[3], OLD, COLOURS[0], COLOURS[2]]);
}

fn narrow_outputs(seen: &mut Readings) {
    let textures = targets([R16, RG16_SNORM, RGB16, R8_SNORM]);
    draw(Program::covering(
        "uniform vec4 colours[4];
        layout(location = 0) out float one;
        layout(location = 1) out vec2 two;
        layout(location = 2) out vec3 three;
        layout(location = 3) out vec3 too_many;
        void main() { one = colours[0].x; two = colours[1].xy; three = colours[2].xyz; too_many = colours[3].xyz; }",
    ));
    hold(seen, "drawn", &textures, COLOURS);
}

/// Blending passes over an integer buffer.
fn beside_integers(seen: &mut Readings) {
    let textures = targets([RGBA16, RGBA32F, RGBA16UI, RG16I]);
    let program = Program::covering(
        "uniform vec4 colours[4];
        layout(location = 0) out vec4 floats[2];
        layout(location = 2) out uvec4 unsigned_values;
        layout(location = 3) out ivec2 signed_values;
        void main() {
            floats[0] = colours[0];
            floats[1] = colours[1];
            unsigned_values = uvec4(65535, 2, 3, 4);
            signed_values = ivec2(-32768, 7);
        }",
    );
    ADD.during(|| draw(program));
    seen.read("RGBA16UI", textures[2].image(0)).is([65535.0, 2.0, 3.0, 4.0]);
    seen.read("RG16I", textures[3].image(0)).is([-32768.0, 7.0, 0.0, 1.0]);
    hold(seen, "added", &textures[..2], std::array::from_fn(|at| ADD.one(textures[at % 2].format, COLOURS[at], OLD)));
}

fn clears(seen: &mut Readings) {
    let textures = targets(MIXED);
    clear(COLOURS[0]);
    hold(seen, "glClear", &textures, [COLOURS[0]; 4]);
    let textures = targets(MIXED);
    clear_buffer(0, MIXED[0], COLOURS[1]);
    clear_buffer(2, MIXED[2], COLOURS[2]);
    hold(seen, "glClearBuffer", &textures, [COLOURS[1], OLD, COLOURS[2], OLD]);
}

fn blending_and_masks_by_buffer(seen: &mut Readings) {
    let (program, fetcher) = (Program::covering(FOUR_OUTPUTS), Fetcher::new(RGBA32F, 1));
    let mut require = |label: &str, textures: [Texture; 4], colours: [Texel; 4]| {
        for (texture, colour) in textures.into_iter().zip(colours) {
            let (format, found) = (texture.format, fetcher.fetch(texture));
            seen.read(format!("{label}, {}", format.name), found).is(colour).within(blend::tolerance(format, 1));
        }
    };
    let over: [Texel; 4] = std::array::from_fn(|at| OVER.one(MIXED[at], COLOURS[at], OLD));
    let textures = targets(MIXED);
    OVER.during(|| draw(program));
    require("all blended", textures, over);

    let textures = targets(MIXED);
    OVER.during(|| {
        call!(glDisablei(gl::BLEND, 2));
        call!(glBlendFunciARB(3, gl::ONE, gl::ONE));
        call!(glColorMaski(0, 0, 1, 1, 0));
        draw(program);
    });
    call!(glColorMask(1, 1, 1, 1));
    let masked = merged([false, true, true, false], &over, &[OLD])[0];
    require(
        "each its own way",
        textures,
        [masked, over[1], MIXED[2].stored(COLOURS[2]), ADD.one(MIXED[3], COLOURS[3], OLD)],
    );
}

/// Older versions of Iris declare all eight colours for every program.
fn array_of_eight_partly_written(seen: &mut Readings) {
    let textures = targets(MIXED);
    let order = [gl::COLOR_ATTACHMENT0, gl::NONE, gl::COLOR_ATTACHMENT2];
    call!(glDrawBuffers(3, order.as_ptr()));
    draw(Program::covering(
        "uniform vec4 colours[4];
        layout(location = 0) out vec4 iris_FragData[8];
        void main() { iris_FragData[0] = colours[0]; iris_FragData[2] = colours[2]; }",
    ));
    hold(seen, "drawn", &textures, [COLOURS[0], OLD, COLOURS[2], OLD]);
}

fn draw_glsl_120(body: &str) {
    let fragment = format!("#version 120\nuniform vec4 colours[4]; void main() {{ {body} }}");
    let program = Program::new(OLD_VERTEX, &fragment);
    buffer(gl::ARRAY_BUFFER, &[[-1f32, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
    let location = call!(glGetAttribLocation(program.0, c"corner".as_ptr()) -> i32);
    call!(glVertexAttribPointer(location, 2, gl::FLOAT, 0u8, 0, NULL));
    call!(glEnableVertexAttribArray(location));
    draw(program);
    call!(glDisableVertexAttribArray(location));
}

fn frag_color_goes_to_all(seen: &mut Readings) {
    let textures = targets(MIXED);
    draw_glsl_120("gl_FragColor = colours[0];");
    hold(seen, "drawn", &textures, [COLOURS[0]; 4]);
}

fn frag_data(seen: &mut Readings) {
    let textures = targets(MIXED);
    draw_glsl_120(
        "gl_FragData[0] = colours[0];
        gl_FragData[1] = colours[1];
        gl_FragData[2].rgb = colours[2].rgb;
        gl_FragData[2].a = colours[2].a;
        gl_FragData[3] = colours[3];
        if (colours[0].x > 0.0) return;
        gl_FragData[0] = vec4(0);",
    );
    hold(seen, "drawn", &textures, COLOURS);
}

fn frag_data_by_a_loop(seen: &mut Readings) {
    let textures = targets(MIXED);
    draw_glsl_120("for (int index = 0; index < 4; index++) gl_FragData[index] = colours[index];");
    hold(seen, "drawn", &textures, COLOURS);
}
