//! Every command that the library exports, from Khronos's registry, and a way to call any of them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use test_support::driver::Driver;

use super::registry::Registry;

pub struct Command {
    pub name: String,
    /// Those that are not floats.
    pub parameters: Vec<Parameter>,
    pub returns: String,
    address: usize,
}

pub struct Parameter {
    pub name: String,
    /// In Rust's syntax, with GL's names.
    pub ty: String,
}

impl Parameter {
    pub fn is_pointer(&self) -> bool {
        self.ty.starts_with('*')
    }
}

static GL: LazyLock<Registry> = LazyLock::new(|| Registry::parse(khronos_api::GL_XML));

pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| exported(&GL));

pub fn glx_functions() -> Vec<Command> {
    exported(&Registry::parse(khronos_api::GLX_XML))
}

/// By name, without `GL_`.
pub fn enums() -> &'static BTreeMap<String, u64> {
    &GL.enums
}

fn exported(registry: &Registry) -> Vec<Command> {
    let is_float = |ty: &str| ["GLfloat", "GLclampf", "GLdouble", "GLclampd"].contains(&ty);
    let mut commands = Vec::new();
    for (name, command) in &registry.commands {
        let Some(address) = Driver::LibGl.export(name) else {
            assert!(!registry.in_a_desktop_version.contains(name), "{name} is not exported");
            continue;
        };
        let parameters = command.parameters.iter().filter(|(_, ty)| !is_float(ty));
        let parameters = parameters.map(|(name, ty)| Parameter { name: name.clone(), ty: ty.clone() }).collect();
        commands.push(Command { name: name.clone(), parameters, returns: command.returns.clone(), address });
    }
    commands
}

/// Calls a function with these integers and pointers, and with `float` for each of its floats.
///
/// # Safety
/// The function asks no more of its pointers than they give.
pub unsafe fn call_address(address: usize, arguments: &[usize], float: f32) -> usize {
    // On 64-bit Linux, floats and integers each fill their own registers in order, the other integers take a word of
    // stack each, and the caller cleans up. So one signature with enough of both suits every command.
    #[rustfmt::skip]
    type Any = unsafe extern "C" fn(
        usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
        f64, f64, f64, f64, f64, f64, f64, f64,
    ) -> usize;
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] =
        std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
    // It is about the same number, whether it is read as a double or as a float.
    let x = f64::from_bits(f64::from(float).to_bits() & !0xFFFF_FFFF | u64::from(float.to_bits()));
    // SAFETY: as above, and the caller vouches for the pointers.
    unsafe {
        std::mem::transmute::<usize, Any>(address)(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, x, x, x, x, x, x, x, x)
    }
}

impl Command {
    /// The result, which is zero if there is none.
    ///
    /// # Safety
    /// As for [`call_address`].
    pub unsafe fn call(&self, arguments: &[usize], float: f32) -> usize {
        // SAFETY: the same contract.
        let register = unsafe { call_address(self.address, arguments, float) };
        match self.returns.as_str() {
            "()" => 0,
            "GLboolean" => register & 0xFF,
            "GLint" | "GLuint" | "GLenum" | "GLhandleARB" => register & 0xFFFF_FFFF,
            _ => register,
        }
    }
}
