//! Stipples, sprites, and polygons that are drawn as their edges or corners: with fixed function and under shaders.

use glow as gl;

use crate::context::enabled;
use crate::fixed_function::{POLYGON, SIDE, frame, primitive, target};
use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear};
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

const COORD_REPLACE: u32 = 0x8862;
const EDGE_FLAG_ARRAY: u32 = 0x8079;
const LINE_STIPPLE: u32 = 0x0B24;
const POINT_SPRITE: u32 = 0x8861;
const POLYGON_STIPPLE: u32 = 0x0B42;
const PRIMITIVE_RESTART_NV: u32 = 0x8558;

/// It mirrors, so the matrices alone do not tell which way a polygon faces.
const MIRRORING: (u32, &str) = (
    gl::VERTEX_SHADER,
    "#version 120\nuniform float side;
    void main() { gl_Position = ftransform() * vec4(side, 1, 1, 1); gl_FrontColor = gl_Color; }",
);
const BY_FACE: (u32, &str) =
    (gl::FRAGMENT_SHADER, "#version 120\nvoid main() { gl_FragColor = gl_FrontFacing ? gl_Color : gl_Color.gbra; }");

/// Through the centres of pixels, counter-clockwise.
const SQUARE: [[f32; 2]; 4] = [[1.5, 1.5], [6.5, 1.5], [6.5, 6.5], [1.5, 6.5]];

pub fn scenarios() -> Vec<Scenario> {
    let all: Vec<Scenario> =
        scenarios![stippled_lines, stippled_polygons, sprites, faces, edge_flags, offsets, restarts];
    all.into_iter().map(Scenario::in_compatibility_profile).collect()
}

fn in_pixels() {
    call!(glOrtho(0f64, f64::from(SIDE), 0f64, f64::from(SIDE), -1f64, 1f64));
    call!(glColor3f(1f32, 0.5f32, 0f32));
}

/// Runs some work with fixed function, and then under shaders.
fn both_ways(mut work: impl FnMut(&str)) {
    work("fixed function");
    Program::link(&[MIRRORING, BY_FACE]).set_float("side", -1.0);
    work("shaders");
}

fn vertices(mode: u32, places: &[[f32; 2]]) {
    primitive(mode, || places.iter().for_each(|place| call!(glVertex2fv(place.as_ptr()))));
}

fn square_from_arrays() {
    call!(glEnableClientState(gl::VERTEX_ARRAY));
    call!(glVertexPointer(2, gl::FLOAT, 0, SQUARE.as_ptr()));
    call!(glDrawElements(gl::QUADS, 4, gl::UNSIGNED_BYTE, [0u8, 1, 2, 3].as_ptr()));
}

/// The middle of each of the square's edges, and its centre. Drivers differ at the ends of lines.
fn edges(seen: &mut Readings, label: &str, target: Framebuffer, draws: impl FnOnce()) {
    clear([0.0, 0.0, 0.2, 1.0]);
    draws();
    let pixels = target.pixels(RGBA8);
    seen.read(label, [[3, 1], [6, 3], [4, 6], [1, 4], [3, 4]].map(|[x, y]| pixels[y * SIDE as usize + x])).within(0.01);
}

fn stippled_lines(seen: &mut Readings) {
    let target = target();
    in_pixels();
    call!(glEnable(LINE_STIPPLE));
    both_ways(|way| {
        // The ends lie in pixels that the pattern leaves out.
        call!(glLineStipple(1, 0x0E6Au32));
        frame(seen, &format!("each line starts again, {way}"), target, || {
            vertices(gl::LINES, &[[0.5, 0.5], [7.5, 0.5], [7.5, 2.5], [0.5, 2.5], [3.5, 3.5], [3.5, 7.5]]);
        });
        call!(glLineStipple(2, 0x0026u32));
        frame(seen, &format!("a strip goes on, {way}"), target, || {
            vertices(gl::LINE_STRIP, &[[0.5, 0.5], [7.5, 0.5], [7.5, 7.5]]);
        });
    });
}

fn stippled_polygons(seen: &mut Readings) {
    let target = target();
    in_pixels();
    let rows: [u32; 32] = std::array::from_fn(|row| 0x9E37_79B9u32.wrapping_mul(row as u32 + 1));
    call!(glPolygonStipple(rows.as_ptr()));
    call!(glEnable(POLYGON_STIPPLE));
    both_ways(|way| frame(seen, way, target, || call!(glRecti(0, 0, SIDE, SIDE))));
}

fn sprites(seen: &mut Readings) {
    let target = target();
    let fragment = "#version 120\nvoid main() { gl_FragColor = vec4(gl_TexCoord[1].st, gl_TexCoord[0].s, 1); }";
    Program::link(&[(gl::FRAGMENT_SHADER, fragment)]);
    call!(glTexCoord1f(0.75f32));
    call!(glActiveTexture(gl::TEXTURE1));
    call!(glTexEnvi(POINT_SPRITE, COORD_REPLACE, 1));
    call!(glPointSize(4f32));
    let point = || vertices(gl::POINTS, &[[0.0, 0.0]]);
    frame(seen, "a plain point", target, point);
    call!(glEnable(POINT_SPRITE));
    for origin in [gl::UPPER_LEFT, gl::LOWER_LEFT] {
        call!(glPointParameteri(gl::POINT_SPRITE_COORD_ORIGIN, origin));
        frame(seen, &format!("origin {origin:#x}"), target, point);
    }
}

fn faces(seen: &mut Readings) {
    let target = target();
    in_pixels();
    both_ways(|way| {
        call!(glPolygonMode(gl::FRONT_AND_BACK, gl::LINE));
        edges(seen, &format!("edges, {way}"), target, square_from_arrays);
        edges(seen, &format!("culled, {way}"), target, || enabled(gl::CULL_FACE, square_from_arrays));
        for filled in [gl::FRONT, gl::BACK] {
            call!(glPolygonMode(gl::FRONT_AND_BACK, gl::LINE));
            call!(glPolygonMode(filled, gl::FILL));
            clear([0.0, 0.0, 0.2, 1.0]);
            square_from_arrays();
            seen.read(format!("face {filled:#x} filled, {way}"), target.pixels(RGBA8)[4 * SIDE as usize + 3])
                .within(0.01);
        }
    });
}

fn edge_flags(seen: &mut Readings) {
    let (target, flags) = (target(), [1u8, 0, 1, 1]);
    in_pixels();
    call!(glPolygonMode(gl::FRONT_AND_BACK, gl::LINE));
    call!(glEnableClientState(EDGE_FLAG_ARRAY));
    call!(glEdgeFlagPointer(0, flags.as_ptr()));
    both_ways(|way| edges(seen, way, target, square_from_arrays));
}

fn offsets(seen: &mut Readings) {
    call!(glBindVertexArray(0));
    let target = Framebuffer::new(&[Texture::allocate(RGBA8, SIDE), Texture::allocate(DEPTH24_STENCIL8, SIDE)]);
    in_pixels();
    call!(glEnable(gl::DEPTH_TEST));
    let slope = |mode, green: f32, places: [[f32; 2]; 4]| {
        call!(glPolygonMode(gl::FRONT_AND_BACK, mode));
        call!(glColor3f(1f32, green, 0f32));
        primitive(POLYGON, || places.into_iter().for_each(|[x, y]| call!(glVertex3f(x, y, x / 16.0))));
    };
    both_ways(|way| {
        for [factor, units] in [[1f32, 0.0], [-1.0, 0.0], [0.0, 64.0], [0.0, -64.0]] {
            call!(glPolygonOffset(factor, units));
            edges(seen, &format!("{factor} and {units}, {way}"), target, || {
                call!(glClear(gl::DEPTH_BUFFER_BIT));
                slope(gl::FILL, 0.0, [[0.0, 0.0], [8.0, 0.0], [8.0, 8.0], [0.0, 8.0]]);
                enabled(gl::POLYGON_OFFSET_LINE, || slope(gl::LINE, 1.0, SQUARE));
            });
        }
    });
}

fn restarts(seen: &mut Readings) {
    let (target, corners) = (target(), [[0f32, 0.0], [3.0, 0.0], [0.0, 8.0], [3.0, 8.0], [8.0, 0.0], [8.0, 8.0]]);
    in_pixels();
    call!(glVertexPointerEXT(2, gl::FLOAT, 0, corners.len() as i32, corners.as_ptr()));
    [gl::VERTEX_ARRAY, PRIMITIVE_RESTART_NV].into_iter().for_each(|array| call!(glEnableClientState(array)));
    call!(glPrimitiveRestartIndexNV(9));
    frame(seen, "between elements", target, || {
        primitive(gl::TRIANGLE_STRIP, || {
            [0, 1, 2, 3, 9, 4, 5].into_iter().for_each(|index| call!(glArrayElement(index)))
        });
    });
}
