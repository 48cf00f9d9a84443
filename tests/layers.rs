//! Each top-level module imports only from those before it in one order, so no imports form a cycle. The libGL also
//! keeps three things to one layer each: GL's commands, the host's functions and emitted ESSL.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const LIBRARY: &[&str] = &[
    // What everything else is written in terms of.
    "arena",
    "limits",
    "log_filter",
    "threads",
    "stage",
    "diagnostic",
    "options",
    "store",
    "reflect",
    "emulation",
    "gl_state",
    // SPIR-V from any compiler.
    "spirv",
    "passes",
    "decompile",
    // From source to a linked program.
    "glsl",
    "names",
    "shader",
    "link",
    // From there to code for a driver.
    "device",
    "translate_options",
    "essl_templates",
    "lower",
    "essl",
    "translate",
    // What callers hold.
    "program",
    "cache",
    "vulkan",
];

const COMMAND: &[&str] = &[
    "wrong_call",
    "files",
    "settings",
    "pack_file",
    "message",
    "pack",
    "origin",
    "outcome",
    "excerpt",
    "input",
    "output",
    "table",
    "report",
    "verdicts",
    "driver",
    "job",
    // The subcommands.
    "devices",
    "translate",
    "expand",
    "options",
    "opt",
    "run",
    "cache",
    "bench",
];

const LIBGL: &[&str] = &[
    // What everything else is written in terms of.
    "gl",
    "egl_enums",
    "error",
    "client",
    "pixels",
    "settings",
    "cache",
    "task",
    // The layers.
    "backend",
    "state",
    "emulate",
    "api",
    "entry",
    "egl",
    "glx",
];

/// `gl_enums!` names the error type for the modules that expand it.
const LIBGL_EXCEPTIONS: &[(&str, &str)] = &[("gl", "error")];

/// A source file, by its path from the folder of the crate's root.
struct Source {
    path: String,
    /// Without its comments, whose links may lead anywhere, and without the unit tests at its end.
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        Self { path: path.to_owned(), code: code.join("\n") }
    }

    /// The modules from the top level down to this file's.
    fn modules(&self) -> Vec<&str> {
        self.path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect()
    }

    /// The names that any path takes from the crate's root, in a `use` or elsewhere.
    fn imported_names(&self) -> Vec<&str> {
        let up_to_root = "super::".repeat(self.modules().len());
        let paths = self.code.split("crate::").skip(1).chain(self.code.split(&up_to_root).skip(1));
        paths.flat_map(first_names).filter(|name| !name.is_empty()).collect()
    }
}

fn leading_name(text: &str) -> &str {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    text.trim_start().split(|character| !is_in_name(character)).next().unwrap()
}

/// The name that a path starts with, or that each path in a pair of braces does.
fn first_names(paths: &str) -> Vec<&str> {
    if !paths.starts_with('{') {
        return vec![leading_name(paths)];
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, mark) in paths.match_indices(['{', '}', ',']) {
        match mark {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
        if depth == 1 && mark != "}" {
            names.push(leading_name(&paths[at + 1..]));
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// The module that the crate's root re-exports a name from, or else the name itself.
fn module_of<'a>(name: &'a str, root: &'a str) -> &'a str {
    let mut exports = root.split("pub use ").skip(1).filter_map(|export| export.split_once("::"));
    exports.find(|(_, names)| first_names(names).contains(&name)).map_or(name, |(module, _)| module)
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn sources_in(folder: &str) -> Vec<Source> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut sources = Vec::new();
    for file in files_under(folder.clone()) {
        if file.extension().is_some_and(|extension| extension == "rs") {
            let path = file.strip_prefix(&folder).unwrap().to_str().unwrap();
            sources.push(Source::new(path, &fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(!sources.is_empty(), "{} has no sources", folder.display());
    sources
}

/// Each import from a later module, but for the pairs of importer and imported in `exceptions`.
fn upward_imports(sources: &[Source], root: &str, order: &[&str], exceptions: &[(&str, &str)]) -> Vec<String> {
    let mut faults = Vec::new();
    for (position, &module) in order.iter().enumerate() {
        for source in sources.iter().filter(|source| source.modules()[0] == module) {
            for name in source.imported_names() {
                let imported = module_of(name, root);
                if !order[..=position].contains(&imported) && !exceptions.contains(&(module, imported)) {
                    faults.push(format!("{} imports `{name}`, which comes after `{module}`", source.path));
                }
            }
        }
    }
    faults
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn check_order(folder: &str, root_file: &str, order: &[&str], exceptions: &[(&str, &str)]) {
    let sources = sources_in(folder);
    let root = &sources.iter().find(|source| source.path == root_file).unwrap().code;
    let declared: BTreeSet<&str> = root.split("mod ").skip(1).map(leading_name).collect();
    assert_eq!(declared, order.iter().copied().collect(), "every module needs a place in the order");
    assert_none(upward_imports(&sources, root, order, exceptions));
}

/// Something that only a part of the libGL may do.
struct Privilege {
    action: &'static str,
    /// The folders and files that may.
    holders: &'static [&'static str],
    is_used_by: fn(line: &str) -> bool,
}

const COMMANDS: Privilege =
    Privilege { action: "implements `Context`", holders: &["api/"], is_used_by: implements_context };

const HOST_FUNCTIONS: Privilege = Privilege {
    action: "reaches the host's functions",
    holders: &["backend/gles/", "backend/vulkan/"],
    is_used_by: reaches_the_host,
};

const EMITTED_ESSL: Privilege = Privilege {
    action: "reads emitted ESSL",
    // The dump only writes the text to a file.
    holders: &["backend/gles/", "state/program/dump.rs"],
    is_used_by: reads_essl,
};

fn implements_context(line: &str) -> bool {
    let header = line.split(['{', '<']).next().unwrap().trim();
    let last_name = header.rsplit([' ', ':']).next().unwrap();
    leading_name(header) == "impl" && last_name == "Context"
}

/// A function of the host's comes from a back end's modules, from their table or bindings, or from the linker.
fn reaches_the_host(line: &str) -> bool {
    const ROUTES: [&str; 9] =
        ["gles::", "/gles.rs", "vulkan::", " ash::", "libloading", "dlopen", "dlsym", "extern \"C\" {", "#[link"];
    const CHOICES: [&str; 3] = ["gles::IMPLEMENTATION", "vulkan::IMPLEMENTATION", "vulkan::Candidate"];
    let beside_the_choice = CHOICES.iter().fold(line.to_owned(), |line, choice| line.replace(choice, ""));
    ROUTES.iter().any(|route| beside_the_choice.contains(route))
}

/// The text is to be had only by translating, or by opening a `Translation`.
fn reads_essl(line: &str) -> bool {
    ["to_essl", "Translation::Essl", "Translation::{", "Translation::*"].iter().any(|route| line.contains(route))
}

impl Privilege {
    fn breaches(&self, sources: &[Source]) -> Vec<String> {
        let mut faults = Vec::new();
        for source in sources {
            if self.holders.iter().any(|holder| source.path.starts_with(holder)) {
                continue;
            }
            for line in source.code.lines().filter(|line| (self.is_used_by)(line)) {
                faults.push(format!("{} {}: {}", source.path, self.action, line.trim()));
            }
        }
        faults
    }

    fn check(&self) {
        let sources = sources_in("shim/src");
        assert_none(self.breaches(&sources));
        // After a renaming, the rule could hold only because it no longer matches anything.
        let mut lines = sources.iter().flat_map(|source| source.code.lines());
        assert!(lines.any(self.is_used_by), "nothing {} any more", self.action);
    }

    fn is_breached_by(&self, path: &str, text: &str) -> bool {
        !self.breaches(&[Source::new(path, text)]).is_empty()
    }
}

#[test]
fn the_library_imports_in_one_direction() {
    check_order("src", "lib.rs", LIBRARY, &[]);
}

#[test]
fn the_command_imports_in_one_direction() {
    check_order("src/bin/glslate", "main.rs", COMMAND, &[]);
}

#[test]
fn the_libgl_imports_in_one_direction() {
    check_order("shim/src", "lib.rs", LIBGL, LIBGL_EXCEPTIONS);
}

#[test]
fn only_the_api_has_commands() {
    COMMANDS.check();
}

#[test]
fn only_the_back_ends_call_the_host() {
    HOST_FUNCTIONS.check();
}

#[test]
fn only_the_gles_back_end_reads_essl() {
    EMITTED_ESSL.check();
}

#[test]
fn imports_are_found_in_groups_and_traced_through_the_root() {
    let code = "use crate::{Stage, link::{self, Slot},\n limits,\n}; fn f() { crate::essl::write(a, b) }";
    let (source, root) = (Source::new("vulkan.rs", code), "pub use stage::{Stage, Stages};");
    let modules: Vec<&str> = source.imported_names().into_iter().map(|name| module_of(name, root)).collect();
    assert_eq!(modules, ["stage", "link", "limits", "essl"]);
}

#[test]
fn an_upward_import_is_found_in_any_spelling() {
    let faults = |path, text| upward_imports(&[Source::new(path, text)], "", LIBGL, LIBGL_EXCEPTIONS);
    assert_eq!(
        faults("state/buffer.rs", "use crate::api::Context;"),
        ["state/buffer.rs imports `api`, which comes after `state`"]
    );
    for (path, text) in [
        ("backend/gles/draws.rs", "fn f(state: &crate::state::State) {}"),
        ("state/mod.rs", "use crate::{backend::Dirty, emulate::Renderer};"),
        ("state/mod.rs", "use super::emulate::Renderer;"),
        ("api/buffer/map.rs", "use super::super::super::entry;"),
        ("gl.rs", "use crate::client;"),
    ] {
        assert_eq!(faults(path, text).len(), 1, "{path}: {text}");
    }
    for (path, text) in [
        ("api/draw.rs", "use crate::{api::Context, state::State};"),
        ("state/buffer.rs", "use super::names::Names;"),
        ("state/buffer.rs", "/// See [`crate::api`]."),
        ("state/buffer.rs", "mod tests {\n    use crate::api::Context;\n}"),
    ] {
        assert_none(faults(path, text));
    }
}

#[test]
fn a_privilege_is_found_only_outside_its_holders() {
    for (privilege, text) in [
        (&COMMANDS, "impl Context {"),
        (&COMMANDS, "    impl Drop for crate::api::Context {}"),
        (&HOST_FUNCTIONS, "use crate::backend::gles::host;"),
        (&HOST_FUNCTIONS, "use ash::vk;"),
        (&HOST_FUNCTIONS, "unsafe extern \"C\" {\n    fn glFlush();\n}"),
        (&HOST_FUNCTIONS, "let address = libc::dlsym(library, name);"),
        (&EMITTED_ESSL, "let Translation::Essl(essl) = &code.translation;"),
        (&EMITTED_ESSL, "let essl = program.to_essl(&options)?;"),
    ] {
        assert!(privilege.is_breached_by("emulate/mod.rs", text), "{text}");
        assert!(privilege.is_breached_by("backend/mod.rs", text), "{text}");
        assert!(!privilege.is_breached_by(&format!("{}mod.rs", privilege.holders[0]), text), "{text}");
    }
    for (privilege, text) in [
        (&COMMANDS, "impl EglContext {"),
        (&COMMANDS, "fn with_context(action: impl FnOnce(&mut Context)) {"),
        (&HOST_FUNCTIONS, "Choice::Gles => &gles::IMPLEMENTATION,"),
        (&HOST_FUNCTIONS, "pub unsafe extern \"C\" fn glFlush() {"),
        (&EMITTED_ESSL, "format.for_essl() == format"),
    ] {
        assert!(!privilege.is_breached_by("emulate/mod.rs", text), "{text}");
    }
}
