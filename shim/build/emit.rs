//! Writes the generated Rust.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;

use crate::commands::{Kind, keeping, kind_of};
use crate::registry::{Command, Providers, Registry};

type Source = Result<String, Box<dyn Error>>;

pub fn enums(registry: &Registry) -> Source {
    let mut out = String::new();
    for (name, &value) in &registry.enums {
        let ty = match name.as_str() {
            "TRUE" | "FALSE" => "GLboolean",
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => continue,
            _ if value > u64::from(u32::MAX) => "GLuint64",
            _ => "GLenum",
        };
        writeln!(out, "pub const {name}: {ty} = {value:#x};")?;
    }
    Ok(out)
}

/// For each core command, the names under which an ES driver may have it; the core name sorts first.
fn host_spellings(registry: &Registry) -> BTreeMap<&str, Vec<&str>> {
    let mut spellings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, command) in &registry.commands {
        let canonical = registry.canonical(name);
        let core = &registry.commands[canonical];
        let in_es = command.es.since.is_some() || !command.es.extensions.is_empty();
        if in_es && (core.desktop.since.is_some() || core.es.since.is_some()) {
            spellings.entry(canonical).or_default().push(name.as_str());
        }
    }
    spellings
}

pub fn host_functions(registry: &Registry) -> Source {
    let spellings = host_spellings(registry);
    let (mut out, mut variants, mut table) = (String::new(), String::new(), String::new());
    for (name, names) in &spellings {
        let command = &registry.commands[*name];
        let short = &name[2..];
        let (parameters, arguments) = (parameters(command), arguments(command));
        let (returns, failure) = (&command.returns, failure(name, command));
        // A draw reads client memory through pointers given earlier.
        let draws = short.starts_with("DrawArrays") || short.starts_with("DrawTransform");
        let takes_pointer = command.types().any(|ty| ty.starts_with('*') || ty == "GLsync");
        let check = if short == "GetError" { String::new() } else { format!("after_call(\"{name}\");") };
        let safety = if draws || takes_pointer { "unsafe " } else { "" };
        writeln!(
            out,
            "#[inline] pub {safety}fn {short}({parameters}) -> {returns} {{
    let Some(address) = Function::{short}.address() else {{ missing(\"{name}\"); return {failure}; }};
    // SAFETY: the host gave this address for a command of this signature.
    let value = unsafe {{ transmute::<NonNull<c_void>, unsafe extern \"C\" fn({parameters}) -> {returns}>(address)({arguments}) }};
    {check}
    value
}}"
        )?;
        writeln!(variants, "    {short},")?;
        let rows: Vec<_> = names.iter().map(|name| spelling(name, &registry.commands[*name].es)).collect();
        writeln!(table, "    &[{}],", rows.join(", "))?;
    }
    writeln!(out, "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum Function {{\n{variants}}}")?;
    writeln!(out, "const COUNT: usize = {};\nstatic SPELLINGS: [&[Spelling]; COUNT] = [\n{table}];", spellings.len())?;
    Ok(out)
}

/// The offered extensions that have commands which no version of GL has under another name.
const EXTENSIONS_WITH_COMMANDS: &[&str] = &[
    "GL_ARB_gpu_shader_int64",
    "GL_ARB_shader_objects",
    "GL_EXT_compiled_vertex_array",
    "GL_EXT_texture_integer",
    "GL_EXT_transform_feedback",
    "GL_EXT_vertex_array",
    "GL_KHR_parallel_shader_compile",
    "GL_NV_primitive_restart",
];

fn is_entry_point(command: &Command) -> bool {
    let Providers { since, extensions } = &command.desktop;
    since.is_some() || extensions.iter().any(|name| EXTENSIONS_WITH_COMMANDS.contains(&name.as_str()))
}

/// Each entry point calls `Context::glName`. The compiler takes the context's own method if there is one, and otherwise
/// that of a trait which refuses every command.
pub fn entry_points(registry: &Registry) -> Source {
    let (mut out, mut refusals, mut table) = (String::new(), String::new(), String::new());
    for (name, command) in &registry.commands {
        let canonical = registry.canonical(name);
        let in_desktop = command.desktop.since.is_some() || !command.desktop.extensions.is_empty();
        if !in_desktop || !is_entry_point(&registry.commands[canonical]) {
            continue;
        }
        let spelling = spelling(name, &command.desktop);
        writeln!(table, "    EntryPoint {{ spelling: {spelling}, address: {canonical} as *const c_void }},")?;
        if canonical != name {
            continue;
        }
        let (parameters, arguments) = (parameters(command), arguments(command));
        let (returns, failure) = (&command.returns, failure(name, command));
        writeln!(
            refusals,
            "    fn {name}(&mut self, {parameters}) -> Result<{returns}> {{ Err(error::unsupported(\"{name}\")) }}"
        )?;
        let kind = kind_of(name, command);
        let diversion = match kind {
            Kind::OfVertices => String::new(),
            Kind::Unlisted => "if context.is_diverted() { context.interrupt()?; }".to_owned(),
            Kind::Listed | Kind::ListedAnywhere => {
                out += &diverted(name, command, kind == Kind::Listed);
                format!("if context.is_diverted() {{ return diverted_{name}(context, {arguments}); }}")
            }
        };
        writeln!(
            out,
            "#[unsafe(no_mangle)] pub unsafe extern \"C\" fn {name}({parameters}) -> {returns} {{
    dispatch(\"{name}\", {failure}, |context| unsafe {{ {diversion} Context::{name}(context, {arguments}) }})
}}"
        )?;
    }
    writeln!(out, "trait Unimplemented {{\n{refusals}}}\nimpl Unimplemented for Context {{}}")?;
    writeln!(out, "/// Sorted by name.\npub(super) static ENTRY_POINTS: &[EntryPoint] = &[\n{table}];")?;
    Ok(out)
}

/// What a command that can be in a display list does in a context that is diverted.
fn diverted(name: &str, command: &Command, interrupts: bool) -> String {
    let pointers = || command.parameters.iter().filter(|(_, ty)| ty.starts_with('*')).map(|(parameter, _)| parameter);
    let kept: String = pointers().map(|own| format!("let {own} = {}?; ", keeping(name, command, own))).collect();
    let lent: String = pointers().map(|own| format!("let {own} = {own}.as_ptr(); ")).collect();
    let (parameters, call) = (parameters(command), format!("Context::{name}(context, {})", arguments(command)));
    let has_pixels = kept.contains("context.keep_") || name.starts_with("glPixelMap");
    let later = if has_pixels { format!("context.with_plain_pixels(|context| {call})") } else { call.clone() };
    let is_listed = if name.contains("TexImage") && !name.contains("Copy") { "&& !Kept::is_proxy(target)" } else { "" };
    let interruption = if interrupts { "context.interrupt()?;" } else { "" };
    format!(
        "#[cold] #[inline(never)] unsafe fn diverted_{name}(context: &mut Context, {parameters}) -> Result {{ unsafe {{
    if context.is_compiling() {is_listed} {{
        {kept}return context.record_command(\"{name}\", {interrupts}, Box::new(move |context| {{ {lent}{later} }}));
    }}
    {interruption} {call}
}} }}\n"
    )
}

fn spelling(name: &str, providers: &Providers) -> String {
    let since = providers.since.map_or("None".to_owned(), |(major, minor)| format!("Some(Version({major}, {minor}))"));
    format!("Spelling {{ name: c\"{name}\", since: {since}, extensions: &{:?} }}", providers.extensions)
}

fn parameters(command: &Command) -> String {
    let list: Vec<_> = command.parameters.iter().map(|(name, ty)| format!("r#{name}: {ty}")).collect();
    list.join(", ")
}

fn arguments(command: &Command) -> String {
    let list: Vec<_> = command.parameters.iter().map(|(name, _)| format!("r#{name}")).collect();
    list.join(", ")
}

/// What a command returns when it raises an error.
fn failure(name: &str, command: &Command) -> &'static str {
    match command.returns.as_str() {
        "GLint" => "-1",
        "GLuint" if name.ends_with("Index") => "gl::INVALID_INDEX",
        _ if name == "glClientWaitSync" => "gl::WAIT_FAILED",
        _ => "Default::default()",
    }
}
