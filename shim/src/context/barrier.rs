//! Memory barriers.
//!
//! A barrier orders a shader's stores only against the routes that its bits name. Where this library carries out a
//! command by another route than GL's, the host's barrier must name that one too.

use super::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

/// Buffers are read back, and written, by copies.
const BUFFER_COPIES: GLbitfield = gl::BUFFER_UPDATE_BARRIER_BIT;

/// Texels are read, cleared, converted and moved by copies, through framebuffers, and by shaders that sample them.
const TEXEL_ROUTES: GLbitfield =
    gl::TEXTURE_UPDATE_BARRIER_BIT | gl::FRAMEBUFFER_BARRIER_BIT | gl::TEXTURE_FETCH_BARRIER_BIT;

/// A buffer texture may be a copy, filled by unpacking its buffer.
const BUFFER_TEXTURE_COPIES: GLbitfield = gl::PIXEL_BUFFER_BARRIER_BIT;

/// Each of the application's routes, and the others that the host may take for it.
const EMULATED_ROUTES: [(GLbitfield, GLbitfield); 9] = [
    (gl::VERTEX_ATTRIB_ARRAY_BARRIER_BIT, BUFFER_COPIES),
    (gl::ELEMENT_ARRAY_BARRIER_BIT, BUFFER_COPIES),
    // A compute shader may rewrite the commands.
    (gl::COMMAND_BARRIER_BIT, BUFFER_COPIES | gl::SHADER_STORAGE_BARRIER_BIT),
    (gl::PIXEL_BUFFER_BARRIER_BIT, BUFFER_COPIES),
    (gl::QUERY_BUFFER_BARRIER_BIT, BUFFER_COPIES),
    (gl::TEXTURE_UPDATE_BARRIER_BIT, TEXEL_ROUTES),
    (gl::FRAMEBUFFER_BARRIER_BIT, TEXEL_ROUTES),
    (gl::TEXTURE_FETCH_BARRIER_BIT, TEXEL_ROUTES | BUFFER_TEXTURE_COPIES),
    // A buffer image may be a storage block.
    (gl::SHADER_IMAGE_ACCESS_BARRIER_BIT, TEXEL_ROUTES | gl::SHADER_STORAGE_BARRIER_BIT),
];

/// The bits that `glMemoryBarrierByRegion` takes.
const REGIONAL: GLbitfield = gl::ATOMIC_COUNTER_BARRIER_BIT
    | gl::FRAMEBUFFER_BARRIER_BIT
    | gl::SHADER_IMAGE_ACCESS_BARRIER_BIT
    | gl::SHADER_STORAGE_BARRIER_BIT
    | gl::TEXTURE_FETCH_BARRIER_BIT
    | gl::UNIFORM_BARRIER_BIT;

/// The bits to give the host. Those that GL lacks stay, for the host to refuse.
fn host_barriers(barriers: GLbitfield) -> GLbitfield {
    if barriers == gl::ALL_BARRIER_BITS {
        return barriers;
    }
    let asked_for = EMULATED_ROUTES.iter().filter(|(route, _)| barriers & route != 0);
    let widened = asked_for.fold(barriers, |bits, (_, others)| bits | others);
    let has_persistent_maps = host::get().has(Features::BUFFER_STORAGE);
    let lacking = if has_persistent_maps { 0 } else { gl::CLIENT_MAPPED_BUFFER_BARRIER_BIT };
    widened & !(gl::QUERY_BUFFER_BARRIER_BIT | lacking)
}

impl Context {
    pub fn glMemoryBarrier(&mut self, barriers: GLbitfield) -> Result {
        gles::MemoryBarrier(host_barriers(barriers));
        Ok(())
    }

    pub fn glMemoryBarrierByRegion(&mut self, barriers: GLbitfield) -> Result {
        let barriers = if barriers == gl::ALL_BARRIER_BITS { REGIONAL } else { barriers };
        ensure(barriers & !REGIONAL == 0, Error::InvalidValue)?;
        let widened = host_barriers(barriers);
        // Our copies and draws are not confined to a fragment's region.
        if widened == barriers {
            gles::MemoryBarrierByRegion(barriers)
        } else {
            gles::MemoryBarrier(widened)
        }
        Ok(())
    }
}
