//! The host's shader objects. The newest are kept, since many of a pack's stages come out the same as another's.

use std::num::NonZeroUsize;
use std::thread::{self, ThreadId};

use glslate::Stage;
use lru::LruCache;
use parking_lot::Mutex;

use super::host;
use crate::gl::{self, types::*};

/// Each holds memory of the driver's, and equal stages are mostly linked close together.
const MOST_KEPT: NonZeroUsize = NonZeroUsize::new(32).unwrap();

/// A thread takes only its own, for nothing orders another thread's compile before its link.
pub struct HostShaders(Mutex<LruCache<(ThreadId, Stage, blake3::Hash), GLuint>>);

impl Default for HostShaders {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_KEPT)))
    }
}

impl HostShaders {
    /// Gives the shader, which lasts at least as long as it is attached.
    pub fn attach(&self, program: GLuint, stage: Stage, text: &str) -> GLuint {
        let key = (thread::current().id(), stage, blake3::hash(text.as_bytes()));
        if let Some(&shader) = self.0.lock().get(&key) {
            host::AttachShader(program, shader);
            return shader;
        }
        let shader = compile(stage, text);
        host::AttachShader(program, shader);
        if let Some((_, oldest)) = self.0.lock().push(key, shader) {
            host::DeleteShader(oldest);
        }
        shader
    }

    pub fn delete_all(&self) {
        while let Some((_, shader)) = self.0.lock().pop_lru() {
            host::DeleteShader(shader);
        }
    }
}

fn compile(stage: Stage, text: &str) -> GLuint {
    tracing::debug!("the host gets a new {stage} shader");
    let shader = host::CreateShader(gl::shader_type(stage));
    // SAFETY: there is one string, of that length.
    unsafe { host::ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as GLint)) };
    host::CompileShader(shader);
    shader
}
