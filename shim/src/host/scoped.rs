//! Host objects and state that last for part of one command.

use smallvec::SmallVec;

use super::{Features, gles};
use crate::gl::{self, types::*};

/// Deletes a host object when dropped.
pub struct Temporary {
    pub name: GLuint,
    delete: unsafe fn(GLsizei, *const GLuint),
}

impl Temporary {
    pub fn buffer() -> Self {
        Self { name: gles::generate(gles::GenBuffers), delete: gles::DeleteBuffers }
    }

    pub fn texture() -> Self {
        Self { name: gles::generate(gles::GenTextures), delete: gles::DeleteTextures }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        gles::delete(self.delete, self.name);
    }
}

/// Keeps the application's state from touching a blit or a clear of ours, until dropped.
pub struct RawWrites(SmallVec<[GLenum; 3]>);

impl RawWrites {
    pub fn begin() -> Self {
        let srgb = super::get().has(Features::SRGB_WRITE_CONTROL).then_some(gl::FRAMEBUFFER_SRGB);
        let capabilities = [gl::SCISSOR_TEST, gl::RASTERIZER_DISCARD].into_iter().chain(srgb);
        let enabled: SmallVec<_> = capabilities.filter(|&capability| gles::IsEnabled(capability) != 0).collect();
        enabled.iter().copied().for_each(gles::Disable);
        Self(enabled)
    }
}

impl Drop for RawWrites {
    fn drop(&mut self) {
        self.0.iter().copied().for_each(gles::Enable);
    }
}
