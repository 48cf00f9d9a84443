//! Commands that differ only in how they name their object.

/// Defines the bind-to-edit and the direct form of commands that share a body.
///
/// Each row is `fn glEdit, fn glEditNamed(parameters) -> Type = |context, which| body;`. The first parameter, which the
/// row leaves out, is a target or a name, and reaches the body as the calling module's `Which::Bound` or `Which::Named`.
/// The body runs under GL's contract for its pointers.
macro_rules! both_forms {
    ($(
        fn $bound:ident, fn $named:ident($($parameter:ident: $ty:ty),* $(,)?) $(-> $returns:ty)?
            = |$context:ident, $which:ident| $body:expr;
    )*) => {
        #[allow(unused_unsafe, reason = "some bodies take no pointer")]
        impl $crate::context::Context {
            $(
                pub unsafe fn $bound(&mut self, target: GLenum, $($parameter: $ty),*) -> Result$(<$returns>)? {
                    let ($context, $which) = (self, Which::Bound(target));
                    // SAFETY: the application keeps GL's contract.
                    unsafe { $body }
                }

                pub unsafe fn $named(&mut self, name: GLuint, $($parameter: $ty),*) -> Result$(<$returns>)? {
                    let ($context, $which) = (self, Which::Named(name));
                    // SAFETY: the application keeps GL's contract.
                    unsafe { $body }
                }
            )*
        }
    };
}

pub(crate) use both_forms;
