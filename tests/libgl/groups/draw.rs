//! Draws a program on made-up vertices, and reads back its pixels.

use glow as gl;
use glslate::reflect::{Primitive, Reflection, ScalarKind, Variable};
use test_support::gl::NULL;
use test_support::{call, generate};

use crate::compute::Compute;
use crate::inputs::{Output, kind_of};
use crate::values::Variation;

const SIDE: i32 = 16;
/// Of the compatibility profile.
const VERTEX_ARRAY: u32 = 0x8074;

/// Gives an attribute an array of its own. Those that are built in have no location.
fn bind_attribute(compute: &Compute, input: &Variable, variation: Variation) {
    let (kind, mut random) = (kind_of(input.ty), variation.random_for(&input.name));
    for column in 0..input.ty.columns() * input.array_len.unwrap_or(1) {
        let words = (0..variation.vertices()).flat_map(|_| variation.attribute(&input.name, kind, &mut random));
        compute.buffer(gl::ARRAY_BUFFER, &Vec::from_iter(words));
        match (input.name.as_str(), input.location) {
            ("gl_Vertex", _) => {
                call!(glEnableClientState(VERTEX_ARRAY));
                call!(glVertexPointer(4, gl::FLOAT, 0, NULL));
            }
            (name, _) if name.starts_with("gl_") => {}
            (_, Some(location)) => {
                call!(glEnableVertexAttribArray(location + column));
                match kind {
                    ScalarKind::Int => call!(glVertexAttribIPointer(location + column, 4, gl::INT, 0, NULL)),
                    ScalarKind::Uint => call!(glVertexAttribIPointer(location + column, 4, gl::UNSIGNED_INT, 0, NULL)),
                    _ => call!(glVertexAttribPointer(location + column, 4, gl::FLOAT, 0u8, 0, NULL)),
                }
            }
            _ => {}
        }
    }
}

/// The internal format, the format and the type of each draw buffer, up to the last that is written.
fn draw_buffers(reflection: &Reflection) -> Vec<[u32; 3]> {
    const FLOATS: [u32; 3] = [gl::RGBA32F, gl::RGBA, gl::FLOAT];
    let mut buffers = vec![FLOATS];
    for output in &reflection.outputs {
        let Some(first) = output.location.map(|location| location as usize) else { continue };
        let end = first + output.array_len.unwrap_or(1) as usize;
        buffers.resize(buffers.len().max(end), FLOATS);
        buffers[first..end].fill(match kind_of(output.ty) {
            ScalarKind::Int => [gl::RGBA32I, gl::RGBA_INTEGER, gl::INT],
            ScalarKind::Uint => [gl::RGBA32UI, gl::RGBA_INTEGER, gl::UNSIGNED_INT],
            _ => FLOATS,
        });
    }
    // No phone has fewer.
    buffers.truncate(4);
    buffers
}

fn mode(reflection: &Reflection) -> u32 {
    match reflection.geometry.map(|geometry| geometry.input) {
        _ if reflection.tessellation.is_some() => gl::PATCHES,
        Some(Primitive::Points) => gl::POINTS,
        Some(Primitive::Lines) => gl::LINES,
        Some(Primitive::LinesAdjacency) => gl::LINES_ADJACENCY,
        Some(Primitive::TrianglesAdjacency) => gl::TRIANGLES_ADJACENCY,
        _ => gl::TRIANGLES,
    }
}

/// The program is current.
pub fn draw(compute: &Compute, reflection: &Reflection, variation: Variation) -> Vec<Output> {
    call!(glBindVertexArray(generate!(glGenVertexArrays)));
    reflection.inputs.iter().for_each(|input| bind_attribute(compute, input, variation));
    call!(glBindFramebuffer(gl::FRAMEBUFFER, generate!(glGenFramebuffers)));
    let buffers = draw_buffers(reflection);
    let attachments = Vec::from_iter((gl::COLOR_ATTACHMENT0..).take(buffers.len()));
    call!(glDrawBuffers(attachments.len() as i32, attachments.as_ptr()));
    for (index, (&[internal, _, ty], &attachment)) in (0..).zip(buffers.iter().zip(&attachments)) {
        let target = generate!(glGenRenderbuffers);
        call!(glBindRenderbuffer(gl::RENDERBUFFER, target));
        call!(glRenderbufferStorage(gl::RENDERBUFFER, internal, SIDE, SIDE));
        call!(glFramebufferRenderbuffer(gl::FRAMEBUFFER, attachment, gl::RENDERBUFFER, target));
        match ty {
            gl::INT => call!(glClearBufferiv(gl::COLOR, index, &[0i32; 4])),
            gl::UNSIGNED_INT => call!(glClearBufferuiv(gl::COLOR, index, &[0u32; 4])),
            _ => call!(glClearBufferfv(gl::COLOR, index, &[0f32; 4])),
        }
    }
    // Thousands of large triangles would take long to fill.
    let side = if variation.is_scattered() { 0 } else { SIDE };
    call!(glViewport(0, 0, side, side));
    call!(glDrawArrays(mode(reflection), 0, variation.vertices() as i32));

    let read = |([_, format, ty], attachment): ([u32; 3], u32)| {
        let mut words = vec![0u32; (4 * SIDE * SIDE) as usize];
        call!(glReadBuffer(attachment));
        call!(glReadPixels(0, 0, SIDE, SIDE, format, ty, words.as_mut_ptr()));
        let name = format!("draw buffer {}", attachment - gl::COLOR_ATTACHMENT0);
        Output { name, are_floats: vec![ty == gl::FLOAT; words.len()], words }
    };
    buffers.into_iter().zip(attachments).map(read).collect()
}
