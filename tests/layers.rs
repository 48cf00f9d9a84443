//! Each top-level module imports only from those before it in one order, so no imports form a cycle.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const LIBRARY: &[&str] = &[
    // What everything else is written in terms of.
    "arena",
    "limits",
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
    "input",
    "output",
    "excerpt",
    "report",
    "job",
    // The subcommands.
    "devices",
    "translate",
    "expand",
    "opt",
    "run",
    "cache",
    "bench",
];

/// A file without its comments, whose links may lead anywhere, and without the unit tests at its end.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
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

fn imported_names(code: &str) -> Vec<&str> {
    code.split("crate::").skip(1).flat_map(first_names).collect()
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

fn check_order(root_file: &str, order: &[&str]) {
    let root_file = Path::new(env!("CARGO_MANIFEST_DIR")).join(root_file);
    let root = code_of(&root_file);
    let declared: BTreeSet<&str> = root.split("mod ").skip(1).map(leading_name).collect();
    assert_eq!(declared, order.iter().copied().collect(), "every module needs a place in the order");

    let mut faults = Vec::new();
    for (position, module) in order.iter().enumerate() {
        let folder = root_file.with_file_name(module);
        let path = if folder.is_dir() { folder } else { folder.with_extension("rs") };
        for file in files_under(path) {
            for name in imported_names(&code_of(&file)) {
                if !order[..=position].contains(&module_of(name, &root)) {
                    faults.push(format!("{} imports `{name}`, which comes after `{module}`", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_library_imports_in_one_direction() {
    check_order("src/lib.rs", LIBRARY);
}

#[test]
fn the_command_imports_in_one_direction() {
    check_order("src/bin/glslate/main.rs", COMMAND);
}

#[test]
fn imports_are_found_in_groups_and_traced_through_the_root() {
    let code = "use crate::{Stage, link::{self, Slot},\n limits,\n}; fn f() { crate::essl::write(a, b) }";
    let root = "pub use stage::{Stage, Stages};";
    let modules: Vec<&str> = imported_names(code).into_iter().map(|name| module_of(name, root)).collect();
    assert_eq!(modules, ["stage", "link", "limits", "essl"]);
}
