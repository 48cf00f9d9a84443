//! What old games draw with: immediate mode, display lists, lighting, texture environments, fog and the alpha test.

use glow as gl;

use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear};
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

const ADD: u32 = 0x0104;
const ALPHA_TEST: u32 = 0x0BC0;
const BITMAP: u32 = 0x1A00;
const COLOR_INDEX: u32 = 0x1900;
const COLOR_MATERIAL: u32 = 0x0B57;
const COMBINE: u32 = 0x8570;
const COMBINE_RGB: u32 = 0x8571;
const COMPILE: u32 = 0x1300;
const CURRENT_BIT: u32 = 0x0001;
const CURRENT_RASTER_COLOR: u32 = 0x0B04;
const CURRENT_RASTER_POSITION: u32 = 0x0B07;
const DECAL: u32 = 0x2101;
const DIFFUSE: u32 = 0x1201;
const ENABLE_BIT: u32 = 0x2000;
const EXP: u32 = 0x0800;
const EXP2: u32 = 0x0801;
const FOG: u32 = 0x0B60;
const FOG_COLOR: u32 = 0x0B66;
const FOG_MODE: u32 = 0x0B65;
const GREEN_SCALE: u32 = 0x0D18;
const INTERPOLATE: u32 = 0x8575;
const LIGHT0: u32 = 0x4000;
const LIGHTING: u32 = 0x0B50;
const LIGHT_MODEL_TWO_SIDE: u32 = 0x0B52;
const LINEAR_ATTENUATION: u32 = 0x1208;
const MODULATE: u32 = 0x2100;
const PIXEL_MAP_I_TO_R: u32 = 0x0C72;
pub const POLYGON: u32 = 0x0009;
const POSITION: u32 = 0x1203;
const RENDER: u32 = 0x1C00;
const RESCALE_NORMAL: u32 = 0x803A;
const RGB_SCALE: u32 = 0x8573;
const SELECT: u32 = 0x1C02;
const SHININESS: u32 = 0x1601;
const SPECULAR: u32 = 0x1202;
const SPOT_CUTOFF: u32 = 0x1206;
const SRC0_RGB: u32 = 0x8580;
const TEXTURE_ENV: u32 = 0x2300;
const TEXTURE_ENV_COLOR: u32 = 0x2201;
const TEXTURE_ENV_MODE: u32 = 0x2200;

pub const SIDE: i32 = 8;

pub fn scenarios() -> Vec<Scenario> {
    let all: Vec<Scenario> = scenarios![
        batches,
        lists,
        lit_boxes,
        textured_terrain,
        shaders_among_fixed_stages,
        stacks,
        materials_by_vertex,
        rectangles,
        rectangles_under_shaders,
        indices_and_scaled_copies,
        picking,
        picking_under_a_shader
    ];
    all.into_iter().map(Scenario::in_compatibility_profile).collect()
}

pub fn target() -> Framebuffer {
    // Only this array can point to the application's memory.
    call!(glBindVertexArray(0));
    Framebuffer::new(&[Texture::allocate(RGBA8, SIDE)])
}

pub fn frame(seen: &mut Readings, label: &str, target: Framebuffer, draws: impl FnOnce()) {
    clear([0.0, 0.0, 0.2, 1.0]);
    draws();
    seen.read(label, target.pixels(RGBA8)).within(0.01);
}

pub fn primitive(mode: u32, vertices: impl FnOnce()) {
    call!(glBegin(mode));
    vertices();
    call!(glEnd());
}

/// The corners of a quad that covers a quarter of the width, with coordinates from 0 to 1.
fn column(index: i32) {
    for [s, t] in [[0f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]] {
        call!(glTexCoord2f(s, t));
        call!(glVertex3f((index as f32 + s) / 2.0 - 1.0, t * 2.0 - 1.0, -t / 2.0));
    }
}

fn all_columns() {
    primitive(gl::QUADS, || (0..4).for_each(column));
}

/// Vertices that wait must keep the values and the state that they were given under.
fn batches(seen: &mut Readings) {
    let target = target();
    frame(seen, "a colour between and within primitives", target, || {
        primitive(gl::QUADS, || column(0));
        call!(glColor3f(1f32, 0f32, 0f32));
        primitive(gl::QUADS, || {
            column(1);
            call!(glColor3f(0f32, 1f32, 0f32));
            column(2);
            call!(glVertex2f(0f32, 0f32));
        });
        call!(glTranslatef(0f32, 1f32, 0f32));
        primitive(POLYGON, || column(3));
    });
    frame(seen, "arrays that change after their draw", target, || {
        let mut corners = [-1f32, -2.0, 0.0, -2.0, 0.0, 0.0, -1.0, 0.0];
        call!(glEnableClientState(gl::VERTEX_ARRAY));
        for colour in [[1f32, 0.5, 0.0], [0.0, 0.5, 1.0]] {
            call!(glColor3fv(colour.as_ptr()));
            call!(glVertexPointer(2, gl::FLOAT, 0, corners.as_ptr()));
            call!(glDrawArrays(gl::QUADS, 0, 4));
            corners.iter_mut().step_by(2).for_each(|x| *x += 1.0);
        }
    });
}

fn list(commands: impl FnOnce()) -> u32 {
    let name = call!(glGenLists(1) -> u32);
    call!(glNewList(name, COMPILE));
    commands();
    call!(glEndList());
    name
}

fn lists(seen: &mut Readings) {
    let target = target();
    let inheriting = list(|| {
        primitive(gl::QUADS, || {
            column(0);
            call!(glColor3f(0f32, 1f32, 0f32));
            column(1);
        });
    });
    let chunk = list(|| {
        let vertices = [[0f32, -1.0], [0.5, -1.0], [0.5, 1.0], [0.0, 1.0]];
        call!(glEnableClientState(gl::VERTEX_ARRAY));
        call!(glVertexPointer(2, gl::FLOAT, 0, vertices.as_ptr()));
        call!(glDrawElements(gl::QUADS, 4, gl::UNSIGNED_BYTE, [0u8, 1, 2, 3].as_ptr()));
        call!(glDisableClientState(gl::VERTEX_ARRAY));
        call!(glColor3f(1f32, 1f32, 0f32));
        primitive(gl::QUADS, || column(3));
        call!(glColor3f(0.5f32, 0.25f32, 0f32));
    });
    let both = list(|| call!(glCallLists(2, gl::UNSIGNED_INT, [inheriting, chunk].as_ptr())));
    frame(seen, "the first call", target, || call!(glCallList(both)));
    frame(seen, "with the colour that it left", target, || call!(glCallList(both)));
    call!(glDeleteLists(chunk, 1));
    frame(seen, "with one deleted", target, || call!(glCallList(both)));
}

fn lit_boxes(seen: &mut Readings) {
    let target = target();
    let faces = || {
        for (index, normal) in (0..).zip([[0f32, 0.0, 1.0], [0.6, 0.0, 0.8], [0.0, -0.8, 0.6], [0.0, 0.0, -1.0]]) {
            call!(glColor3f(0.9f32, 0.2 * index as f32, 0.5f32));
            call!(glNormal3fv(normal.as_ptr()));
            // GL does not say along which diagonal a quad is cut.
            primitive(gl::TRIANGLE_FAN, || column(index));
        }
    };
    [LIGHTING, LIGHT0, LIGHT0 + 1, COLOR_MATERIAL, RESCALE_NORMAL]
        .into_iter()
        .for_each(|switch| call!(glEnable(switch)));
    call!(glLightfv(LIGHT0, POSITION, [0.2f32, 1.0, 0.7, 0.0].as_ptr()));
    frame(seen, "a distant light", target, faces);
    call!(glLightfv(LIGHT0 + 1, DIFFUSE, [0.5f32, 0.5, 0.1, 1.0].as_ptr()));
    call!(glLightfv(LIGHT0 + 1, POSITION, [0f32, 0.0, 2.0, 1.0].as_ptr()));
    call!(glLightf(LIGHT0 + 1, LINEAR_ATTENUATION, 0.2f32));
    call!(glLightf(LIGHT0 + 1, SPOT_CUTOFF, 28f32));
    frame(seen, "and a spot", target, faces);
    call!(glMaterialfv(gl::FRONT_AND_BACK, SPECULAR, [0.4f32; 4].as_ptr()));
    call!(glMaterialf(gl::FRONT_AND_BACK, SHININESS, 3f32));
    call!(glLightModeli(LIGHT_MODEL_TWO_SIDE, 1));
    call!(glFrontFace(gl::CW));
    frame(seen, "shiny, from behind", target, faces);
}

fn materials_by_vertex(seen: &mut Readings) {
    let target = target();
    [LIGHTING, LIGHT0].into_iter().for_each(|switch| call!(glEnable(switch)));
    let strip = || {
        primitive(gl::TRIANGLE_STRIP, || {
            for (x, y) in [(0f32, 0f32), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
                call!(glMaterialfv(gl::FRONT_AND_BACK, DIFFUSE, [x, y, 0.5, 1.0].as_ptr()));
                call!(glVertex2f(2.0 * x - 1.0, 2.0 * y - 1.0));
            }
        });
    };
    frame(seen, "from the front", target, strip);
    let listed = list(strip);
    frame(seen, "in a list", target, || call!(glCallList(listed)));
    call!(glLightModeli(LIGHT_MODEL_TWO_SIDE, 1));
    call!(glFrontFace(gl::CW));
    call!(glNormal3f(0f32, 0.6f32, -0.8f32));
    frame(seen, "from behind", target, strip);
    frame(seen, "the last stays", target, all_columns);
}

fn enable_texture(unit: u32) {
    call!(glActiveTexture(gl::TEXTURE0 + unit));
    let texture = Texture::random(Shape::Flat, RGBA8, 2 << unit);
    texture.bind();
    texture.filter(gl::NEAREST, gl::NEAREST);
    call!(glEnable(gl::TEXTURE_2D));
}

fn textured_terrain(seen: &mut Readings) {
    let target = target();
    call!(glColor4f(0.9f32, 0.7f32, 1f32, 0.8f32));
    enable_texture(0);
    for mode in [MODULATE, gl::REPLACE, DECAL, gl::BLEND, ADD] {
        call!(glTexEnvi(TEXTURE_ENV, TEXTURE_ENV_MODE, mode));
        frame(seen, &format!("mode {mode:#x}"), target, all_columns);
    }
    call!(glTexEnvi(TEXTURE_ENV, TEXTURE_ENV_MODE, MODULATE));
    enable_texture(1);
    call!(glMatrixMode(gl::TEXTURE));
    call!(glScalef(1f32 / 256.0, 1f32 / 256.0, 1f32));
    call!(glMultiTexCoord2f(gl::TEXTURE1, 100f32, 200f32));
    frame(seen, "a light map", target, all_columns);
    for (pname, value) in
        [(TEXTURE_ENV_MODE, COMBINE), (COMBINE_RGB, INTERPOLATE), (SRC0_RGB, gl::TEXTURE0), (RGB_SCALE, 2)]
    {
        call!(glTexEnvi(TEXTURE_ENV, pname, value));
    }
    call!(glTexEnvfv(TEXTURE_ENV, TEXTURE_ENV_COLOR, [1f32, 0.0, 0.0, 0.3].as_ptr()));
    frame(seen, "combined", target, all_columns);
    call!(glEnable(FOG));
    call!(glFogfv(FOG_COLOR, [0.7f32, 0.8, 1.0, 1.0].as_ptr()));
    for mode in [gl::LINEAR, EXP, EXP2] {
        call!(glFogi(FOG_MODE, mode));
        frame(seen, &format!("fog {mode:#x}"), target, all_columns);
    }
    call!(glEnable(ALPHA_TEST));
    for function in gl::NEVER..=gl::ALWAYS {
        call!(glAlphaFunc(function, 0.2f32));
        frame(seen, &format!("alpha test {function:#x}"), target, all_columns);
    }
}

fn shaders_among_fixed_stages(seen: &mut Readings) {
    let target = target();
    enable_texture(0);
    call!(glEnable(ALPHA_TEST));
    call!(glAlphaFunc(gl::GREATER, 0.5f32));
    let vertex =
        "#version 120\nvoid main() { gl_Position = gl_Vertex; gl_FrontColor = vec4(1); gl_TexCoord[0] = gl_Vertex; }";
    let fragment = "#version 120\nvoid main() { gl_FragData[0] = vec4(gl_TexCoord[0].st, 0, gl_TexCoord[0].t); }";
    for (label, stage) in
        [("a vertex shader", (gl::VERTEX_SHADER, vertex)), ("a fragment shader", (gl::FRAGMENT_SHADER, fragment))]
    {
        Program::link(&[stage]);
        frame(seen, label, target, all_columns);
        call!(glAlphaFunc(gl::GREATER, 0.25f32));
        frame(seen, &format!("{label}, with another reference"), target, all_columns);
    }
}

fn stacks(seen: &mut Readings) {
    let target = target();
    enable_texture(0);
    call!(glColor3f(1f32, 0.5f32, 0f32));
    call!(glPushAttrib(ENABLE_BIT | CURRENT_BIT));
    call!(glDisable(gl::TEXTURE_2D));
    call!(glEnable(LIGHTING));
    call!(glColor3f(0f32, 0f32, 0f32));
    call!(glViewport(0, 0, SIDE, SIDE / 2));
    all_columns();
    call!(glPopAttrib());
    frame(seen, "all but the viewport is back", target, all_columns);
}

fn rectangles(seen: &mut Readings) {
    let target = target();
    frame(seen, "a bitmap, zoomed pixels and a copy", target, || {
        call!(glColor3f(1f32, 0f32, 0f32));
        call!(glRasterPos2f(-0.75f32, -0.75f32));
        call!(glBitmap(3, 2, 1f32, 0f32, 3f32, 1f32, [0xA0u32, 0x60].map(u32::to_le).as_ptr()));
        call!(glPixelZoom(2f32, -1f32));
        call!(glPixelTransferf(GREEN_SCALE, 0.5f32));
        call!(glDrawPixels(2, 1, gl::RGBA, gl::UNSIGNED_BYTE, [10u8, 200, 30, 255, 90, 100, 250, 255].as_ptr()));
        call!(glWindowPos2i(0, 7));
        call!(glCopyPixels(0, 0, 4, 3, gl::COLOR));
        call!(glPixelTransferf(GREEN_SCALE, 1f32));
    });
}

const SHIFTING: (u32, &str) = (
    gl::VERTEX_SHADER,
    "#version 120\nuniform float shift;
    void main() { gl_Position = gl_Vertex + vec4(shift, 0, 0, 0); gl_FrontColor = gl_Color.bgra; }",
);

fn rectangles_under_shaders(seen: &mut Readings) {
    let (target, mut values) = (target(), [0f32; 4]);
    let fragment = "#version 120\nuniform float scale;\nvoid main() { gl_FragColor = gl_Color.grba * scale; }";
    let program = Program::link(&[SHIFTING, (gl::FRAGMENT_SHADER, fragment)]);
    program.set_float("shift", 1.5);
    program.set_float("scale", 0.8);
    call!(glColor3f(1f32, 0.5f32, 0f32));
    call!(glRasterPos2f(-2f32, -0.5f32));
    for (pname, stated) in
        [(CURRENT_RASTER_POSITION, [2.0, 2.0, 0.5, 1.0]), (CURRENT_RASTER_COLOR, [0.0, 0.5, 1.0, 1.0])]
    {
        call!(glGetFloatv(pname, values.as_mut_ptr()));
        seen.read(format!("state {pname:#x}"), values.map(f64::from)).is(stated);
    }
    frame(seen, "a bitmap and zoomed pixels", target, || {
        call!(glBitmap(3, 2, 0f32, 0f32, 0f32, 3f32, [0xA0u8, 0x60].as_ptr()));
        call!(glPixelZoom(2f32, 1f32));
        call!(glDrawPixels(1, 2, gl::RGB, gl::UNSIGNED_BYTE, [10u8, 200, 30, 90, 100, 250].as_ptr()));
    });
}

fn indices_and_scaled_copies(seen: &mut Readings) {
    let target = target();
    for (map, entries) in (PIXEL_MAP_I_TO_R..).zip([[0f32, 1.0, 0.2, 0.4], [0.6, 0.0, 1.0, 0.2], [0.4; 4], [1.0; 4]]) {
        call!(glPixelMapfv(map, 4, entries.as_ptr()));
    }
    frame(seen, "indices in bytes and in bits", target, || {
        call!(glDrawPixels(3, 2, COLOR_INDEX, gl::UNSIGNED_BYTE, [0u8, 1, 2, 3, 5, 6].as_ptr()));
        call!(glWindowPos2i(0, 4));
        call!(glDrawPixels(8, 1, COLOR_INDEX, BITMAP, [0x35u8].as_ptr()));
    });
    let copy = Texture::allocate(RGBA8, SIDE);
    copy.bind();
    call!(glPixelTransferf(GREEN_SCALE, 0.5f32));
    call!(glCopyTexSubImage2D(gl::TEXTURE_2D, 0, 0, 0, 0, 0, SIDE, SIDE));
    call!(glPixelTransferf(GREEN_SCALE, 1f32));
    seen.read("a scaled copy", copy.image(0)).within(0.01);
}

fn picking(seen: &mut Readings) {
    pick(seen, [-3, 1, 2]);
}

fn picking_under_a_shader(seen: &mut Readings) {
    Program::link(&[SHIFTING]).set_float("shift", -2.0);
    pick(seen, [1, 5, 6]);
}

/// The first of the columns is to miss the view.
fn pick(seen: &mut Readings, columns: [i32; 3]) {
    let (_target, mut hits) = (target(), [0u32; 8]);
    let columns = columns.map(|index| list(|| primitive(gl::QUADS, || column(index))));
    call!(glSelectBuffer(hits.len() as i32, hits.as_mut_ptr()));
    call!(glRenderMode(SELECT) -> i32);
    call!(glPushName(0));
    for (name, column) in (10..).zip(columns) {
        call!(glLoadName(name));
        call!(glCallList(column));
    }
    seen.read("hits", f64::from(call!(glRenderMode(RENDER) -> i32))).is(2.0);
    seen.read("names", [hits[3], hits[7]].map(f64::from)).is([11.0, 12.0]);
    seen.read("depths", [hits[1], hits[2]].map(|depth| f64::from(depth) / f64::from(u32::MAX)))
        .is([0.25, 0.5])
        .within(1e-6);
}
