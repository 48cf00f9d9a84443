//! The code emitted for `examples/shaders` is committed, so that a change to it is a diff to read.
//!
//! To accept a change, run this test with `INSTA_UPDATE=always`.

use std::path::Path;
use std::process::Command;

use crate::Sandbox;

/// Without the header, which names the versions of the tools.
fn disassemble(module: &Path) -> String {
    let output = Command::new("spirv-dis").args(["--no-header", "--no-indent"]).arg(module).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run spirv-dis, which tests/run installs: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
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
