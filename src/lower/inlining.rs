//! Bounds what a driver will make of a stage. GPUs' compilers inline every call and split aggregates into scalars, and
//! one that runs out of memory over that takes the application with it.

use super::Lowerer;
use crate::glsl::types::Type;
use crate::limits;

impl Lowerer<'_> {
    /// Counts an array or a struct that the function at hand declares, takes or stores.
    pub(super) fn count_scalars(&mut self, ty: Type) {
        if ty.kind().is_none() {
            self.builder.inlined += self.types.components(ty);
        }
    }

    /// The operations of the function just built, with its callees' at each call and `more` beside them.
    pub(super) fn inlined_size(&mut self, more: u64) -> u64 {
        let size = self.builder.inlined + self.builder.function.expressions.len() as u64 + more;
        if size > limits::INLINED_OPERATIONS {
            self.refuse(format_args!(
                "it comes to more than {} operations and scalars once its calls are inlined",
                limits::INLINED_OPERATIONS
            ));
        }
        size.min(limits::INLINED_OPERATIONS)
    }
}
