//! Writes EGL's enums, its entry points, and typed calls into another EGL.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use roxmltree::{Document, Node};

use crate::registry::Registry;

type Source = Result<String, Box<dyn Error>>;

/// The objects that the front end keeps tables of. An extension's function that makes one must be ours.
const TRACKED_TYPES: [&str; 3] = ["EGLDisplay", "EGLSurface", "EGLContext"];

/// These leave the thread's error alone. A caller may look up `eglGetError` only once something has failed.
const KEEP_THE_ERROR: [&str; 2] = ["eglGetError", "eglGetProcAddress"];

/// A function of EGL 1.5, or one of an extension that makes a tracked object.
struct Function {
    name: String,
    /// As in a signature.
    parameters: String,
    /// As in a call.
    arguments: String,
    returns: String,
    /// `None` for a core function.
    extension: Option<String>,
}

pub fn generate(out: &Path) -> Result<(), Box<dyn Error>> {
    let document = Document::parse(str::from_utf8(khronos_api::EGL_XML)?)?;
    let functions = functions(&document)?;
    fs::write(out.join("egl_enums.rs"), enums(&document)?)?;
    fs::write(out.join("egl_entry_points.rs"), entry_points(&functions)?)?;
    fs::write(out.join("egl_calls.rs"), calls(&functions)?)?;
    Ok(())
}

fn functions(document: &Document) -> Result<Vec<Function>, Box<dyn Error>> {
    let named = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
    let core: BTreeSet<_> = named("feature").flat_map(required_commands).collect();

    let mut functions = Vec::new();
    for (name, command) in Registry::parse(khronos_api::EGL_XML)?.commands {
        let extension = if core.contains(name.as_str()) {
            None
        } else if TRACKED_TYPES.contains(&command.returns.as_str()) {
            let provider = named("extension").find(|node| required_commands(*node).any(|listed| listed == name));
            Some(provider.and_then(|node| node.attribute("name")).ok_or("a function of no extension")?.to_owned())
        } else {
            continue;
        };
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (parameter, ty) in &command.parameters {
            write!(parameters, "r#{parameter}: {}, ", rust_type(ty))?;
            write!(arguments, "r#{parameter}, ")?;
        }
        functions.push(Function { name, parameters, arguments, returns: rust_type(&command.returns), extension });
    }
    Ok(functions)
}

fn required_commands<'a>(provider: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    provider.descendants().filter(|node| node.has_tag_name("command")).filter_map(|node| node.attribute("name"))
}

/// Respells the few C types that GL's registry never uses.
fn rust_type(ty: &str) -> String {
    match ty {
        "*const char" => "*const c_char".to_owned(),
        "__eglMustCastToProperFunctionPointerType" => "*const c_void".to_owned(),
        _ => ty.replace("struct ", ""),
    }
}

/// Every enum that is an `EGLint`, which leaves out null handles and 64-bit times.
fn enums(document: &Document) -> Source {
    let mut out = String::new();
    for node in document.descendants().filter(|node| node.has_tag_name("enum")) {
        let name = node.attribute("name").and_then(|name| name.strip_prefix("EGL_"));
        let value = node.attribute("value").and_then(integer);
        if let (Some(name), Some(value)) = (name, value) {
            writeln!(out, "pub const {name}: EGLint = {value};")?;
        }
    }
    Ok(out)
}

fn integer(text: &str) -> Option<i32> {
    let text = text.trim_start_matches("EGL_CAST(EGLint,").trim_end_matches(')');
    match text.strip_prefix("0x") {
        Some(digits) => i32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Each entry point calls the function of its name in `commands`, so one that is not written fails to compile.
fn entry_points(functions: &[Function]) -> Source {
    let (mut out, mut lookup) = (String::new(), String::new());
    for Function { name, parameters, arguments, returns, extension } in functions {
        let call = format!("unsafe {{ commands::{name}({arguments}) }}");
        let body = if KEEP_THE_ERROR.contains(&name.as_str()) {
            format!("catch_unwind(|| {call}).unwrap_or_default()")
        } else if returns == "EGLBoolean" {
            format!("run(|| {call}.map(|()| TRUE))")
        } else {
            format!("run(|| {call}.map(Into::into))")
        };
        let export = if extension.is_none() { "#[unsafe(no_mangle)]" } else { "" };
        writeln!(out, "{export} pub unsafe extern \"C\" fn {name}({parameters}) -> {returns} {{ {body} }}")?;

        let entry_point = format!("EntryPoint {{ address: {name} as *const c_void, extension: {extension:?} }}");
        writeln!(lookup, "        b\"{name}\" => Some({entry_point}),")?;
    }
    writeln!(out, "pub fn entry_point(name: &CStr) -> Option<EntryPoint> {{")?;
    writeln!(out, "    match name.to_bytes() {{\n{lookup}        _ => None,\n    }}\n}}")?;
    Ok(out)
}

/// The including module gives `find`, which looks a name up, and `last_error`. EGL's functions fail by returning zero.
fn calls(functions: &[Function]) -> Source {
    let mut out = String::new();
    let core = functions.iter().filter(|function| function.extension.is_none());
    let core_names: Vec<_> = core.map(|function| format!("c\"{}\"", function.name)).collect();
    writeln!(out, "pub const CORE_FUNCTIONS: &[&CStr] = &[{}];", core_names.join(", "))?;
    for Function { name, parameters, arguments, returns, .. } in functions {
        writeln!(
            out,
            "pub unsafe fn {name}({parameters}) -> Result<{returns}> {{
    type Signature = unsafe extern \"C\" fn({parameters}) -> {returns};
    static FUNCTION: std::sync::LazyLock<Option<Signature>> = std::sync::LazyLock::new(|| {{
        // SAFETY: EGL gives the function of this name this signature.
        find(c\"{name}\").map(|address| unsafe {{ std::mem::transmute::<*const c_void, Signature>(address) }})
    }});
    let function = FUNCTION.ok_or(Error::Unsupported)?;
    // SAFETY: the caller keeps EGL's contract.
    let value = unsafe {{ function({arguments}) }};
    if value == <{returns}>::default() {{ Err(last_error()) }} else {{ Ok(value) }}
}}"
        )?;
    }
    Ok(out)
}
