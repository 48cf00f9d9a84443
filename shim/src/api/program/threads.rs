//! Whether a context's compiles and links go to the compiler threads.

use crate::api::Context;
use crate::error::{Logged, Result};
use crate::gl::types::*;
use crate::task::Task;

impl Context {
    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> Logged<T> + Send + 'static) -> Task<T> {
        if self.compiles_in_parallel() { Task::spawn(work) } else { Task::run_here(work) }
    }

    /// Whether a compile or a link may go on after its call returns.
    pub fn compiles_in_parallel(&self) -> bool {
        self.state.program.compiler_threads != Some(0)
    }

    /// The count is a hint, of which the pool heeds only zero.
    pub fn glMaxShaderCompilerThreadsKHR(&mut self, count: GLuint) -> Result {
        self.state.program.compiler_threads = Some(count);
        Ok(())
    }
}
