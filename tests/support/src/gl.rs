//! Two ways to call GL: any command by its name, and the typed commands of `glow`.

use std::ffi::c_void;
use std::ops::Deref;

use crate::egl::{Api, Context};

pub const NULL: *const c_void = std::ptr::null();

/// Calls an EGL or GL function. The arguments' types are the C signature, so write `1.0f32` and `4isize`.
///
/// The call goes to [the thread's driver](crate::driver::Driver::of_thread), or to the one in `call!(driver => ...)`.
#[macro_export]
macro_rules! call {
    (@inferred $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?) $(-> $returns:ty)?) => {
        $crate::call!($crate::driver::Driver::of_thread() => $name($($argument),*) $(-> $returns)?)
    };
    ($driver:expr => $name:ident($($argument:expr),* $(,)?) $(-> $returns:ty)?) => {{
        let address = $driver.address(stringify!($name));
        assert!(!address.is_null(), "{} does not resolve", stringify!($name));
        #[allow(clippy::missing_transmute_annotations, reason = "the arguments give the type")]
        let function: extern "C" fn($($crate::call!(@inferred $argument)),*) $(-> $returns)? =
            // SAFETY: each caller passes what the function's specification asks for.
            unsafe { std::mem::transmute(address) };
        function($($argument),*)
    }};
}

/// One new name from a `glGen*` function.
#[macro_export]
macro_rules! generate {
    ($function:ident) => {{
        let mut name = 0u32;
        $crate::call!($function(1, &raw mut name));
        name
    }};
}

pub fn error() -> u32 {
    call!(glGetError() -> u32)
}

pub fn integer(pname: u32) -> i32 {
    let mut value = -1;
    call!(glGetIntegerv(pname, &raw mut value));
    value
}

/// A context with the commands of `glow`.
pub struct Gl {
    commands: glow::Context,
    pub context: Context,
}

impl Gl {
    /// Makes the context current.
    pub fn new(context: Context) -> Self {
        context.make_current();
        let driver = context.screen.driver;
        // SAFETY: the context is current, and the addresses are those of its driver.
        let commands = unsafe { glow::Context::from_loader_function(|name| driver.address(name)) };
        Self { commands, context }
    }

    pub fn api(&self) -> Api {
        self.context.api
    }
}

impl Deref for Gl {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.commands
    }
}
