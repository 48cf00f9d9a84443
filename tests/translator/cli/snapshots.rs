//! The code emitted for `examples/shaders` is committed, so that a change to it is a diff to read.
//!
//! To accept a change, run this test with `INSTA_UPDATE=always`.

use std::fs;
use std::path::Path;

use test_support::tools;

use crate::Sandbox;

/// Without the header, which names the versions of the tools.
fn disassemble(module: &Path) -> String {
    tools::disassemble(&fs::read(module).unwrap(), &["--no-header", "--no-indent"])
}

#[test]
fn the_examples_give_the_committed_code() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("translate examples --target essl -o out").exits(0);
    sandbox.run("translate examples --target vulkan -o out").exits(0);
    for name in sandbox.tree("out").into_keys().filter(|name| !name.ends_with(".json")) {
        let file = format!("out/{name}");
        let code = if name.ends_with(".spv") { disassemble(&sandbox.path().join(file)) } else { sandbox.read(&file) };
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name.replace('/', "."), code);
        });
    }
}
