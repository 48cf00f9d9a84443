//! What the commands of all kinds of object have in common.

use crate::client;
use crate::error::Result;
use crate::gl::types::*;

/// How a command names its object.
#[derive(Clone, Copy)]
pub enum Which {
    /// By the target that it is bound to.
    Bound(GLenum),
    Named(GLuint),
}

/// `glGen*` and `glCreate*`.
///
/// # Safety
/// `names` has room for `count` names.
pub unsafe fn generate(count: GLsizei, names: *mut GLuint, add: impl FnMut() -> GLuint) -> Result {
    // SAFETY: the caller's promise.
    unsafe { client::output(names, count)? }.fill_with(add);
    Ok(())
}

/// Defines the bind-to-edit and the direct form of commands that share a body.
///
/// Each row is `fn glEdit, fn glEditNamed(parameters) -> Type = |context, which| body;`. The first parameter, which the
/// row leaves out, is a target or a name, and reaches the body as a [`Which`].
/// The body runs under GL's contract for its pointers.
macro_rules! both_forms {
    ($(
        fn $bound:ident, fn $named:ident($($parameter:ident: $ty:ty),* $(,)?) $(-> $returns:ty)?
            = |$context:ident, $which:ident| $body:expr;
    )*) => {
        #[allow(unused_unsafe, reason = "some bodies take no pointer")]
        impl $crate::api::Context {
            $(
                pub unsafe fn $bound(&mut self, target: GLenum, $($parameter: $ty),*) -> Result$(<$returns>)? {
                    let ($context, $which) = (self, $crate::api::forms::Which::Bound(target));
                    // SAFETY: the application keeps GL's contract.
                    unsafe { $body }
                }

                pub unsafe fn $named(&mut self, name: GLuint, $($parameter: $ty),*) -> Result$(<$returns>)? {
                    let ($context, $which) = (self, $crate::api::forms::Which::Named(name));
                    // SAFETY: the application keeps GL's contract.
                    unsafe { $body }
                }
            )*
        }
    };
}

pub(crate) use both_forms;
