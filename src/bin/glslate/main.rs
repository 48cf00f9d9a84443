//! The `glslate` command.

fn main() {}
