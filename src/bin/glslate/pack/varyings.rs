//! Varyings whose type differs between two stages. Iris converts them where the first stage ends, so that they link.

use std::fmt::Write;

use glslate::reflect::{DataType, Variable};
use glslate::{Cache, LinkOptions, Shader};

use crate::settings::Define;

/// What the writer's own variables, and its `main`, get before their names.
const PREFIX: &str = "iris_template_";

/// What to compile a shader again with.
pub struct Conversion {
    pub macros: Vec<Define>,
    /// Goes after the shader's own text.
    pub epilogue: String,
}

/// The expression that makes one type of the other. None if Iris leaves the two as they are.
fn converted(value: &str, from: DataType, to: DataType) -> Option<String> {
    match (from, to) {
        _ if from == to => None,
        (DataType::Vector(_, own), DataType::Vector(_, wanted)) if own < wanted => {
            Some(format!("{to}({value}, vec4(0))"))
        }
        _ => (std::mem::discriminant(&from) == std::mem::discriminant(&to)).then(|| format!("{to}({value})")),
    }
}

/// None if the writer's outputs need no change.
pub fn conversion(cache: &Cache, writer: &Shader, reader: &Shader) -> Option<Conversion> {
    let alone =
        |shader: &Shader| cache.link(std::slice::from_ref(shader), &LinkOptions::default().separable(true)).ok();
    let (writer, reader) = (alone(writer)?, alone(reader)?);
    let is_plain = |output: &&Variable| !output.name.starts_with("gl_") && !output.name.contains(['.', '[']);
    let (mut names, mut declarations, mut assignments) = (Vec::new(), String::new(), String::new());
    for output @ Variable { name, .. } in writer.reflection().outputs.iter().filter(is_plain) {
        let input = reader.reflection().inputs.iter().find(|input| input.name == *name);
        let value = input.and_then(|input| converted(&format!("{PREFIX}{name}"), output.ty, input.ty));
        let Some((input, value)) = input.zip(value) else { continue };
        let _ = writeln!(declarations, "#undef {name}\nout {} {name};", input.ty);
        let _ = write!(assignments, "{name} = {value}; ");
        names.push(name.as_str());
    }
    let macros = names.iter().chain(&["main"]).map(|name| Define::new(*name, format!("{PREFIX}{name}"))).collect();
    let epilogue = format!("{declarations}#undef main\nvoid main() {{ {PREFIX}main(); {assignments}}}");
    (!names.is_empty()).then_some(Conversion { macros, epilogue })
}
