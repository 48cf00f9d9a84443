//! The stages that desktop GL does in fixed function, and a device wants a shader for.

use std::fmt::Write;

use glslate::reflect::{DataType, Reflection, ScalarKind, Variable};
use glslate::{CompileOptions, Dialect, LinkOptions, Stage};

use super::fixed_fragment;
use super::fixed_vertex::{self, Text};
use crate::cache::CACHE;
use crate::error::Logged;
use crate::settings;
use crate::state::legacy::TEXTURE_COORDS;
use crate::state::legacy::shading::Shading;
use crate::state::program::{Compiled, Missing};

/// The uniforms of a generated tessellation control stage.
pub const OUTER_LEVELS: &str = "glslateOuterLevels";
pub const INNER_LEVELS: &str = "glslateInnerLevels";

/// A vertex shader's outputs get this before their names, since one shader cannot have an input and an output alike.
const BEFORE_CONTROL: &str = "glslateVertex_";

/// The application's shaders, and one more for each missing stage.
pub fn complete(
    shaders: &[Compiled],
    missing: Missing,
    shading: &Shading,
    patch_vertices: u32,
) -> Logged<Vec<Compiled>> {
    let compile = |stage, source: String| Compiled::new(stage, source.as_bytes().into(), &CompileOptions::default());
    let mut all = shaders.to_vec();
    // The application's own link has been judged. This one must not fail on qualifiers that reflection does not tell.
    if settings::get().dialect != Dialect::Lenient && (missing.vertex || missing.control) {
        for compiled in &mut all {
            *compiled = Compiled::new(compiled.shader.stage(), compiled.source.clone(), &CompileOptions::default())?;
        }
    }
    if missing.vertex {
        let first = shaders.iter().map(|compiled| compiled.shader.stage()).min();
        let inputs = first.map(|stage| inputs_of(shaders, stage)).transpose()?;
        all.push(compile(Stage::Vertex, vertex(&inputs.unwrap_or_default(), shading))?);
    }
    if missing.control {
        let inputs = inputs_of(shaders, Stage::TessEvaluation)?;
        let outputs = interface_of(shaders, Stage::Vertex)?.outputs;
        let plain_names = outputs.iter().filter(|output| !is_builtin(output) && !stem(output).contains(['.', '[']));
        let plain_names = plain_names.map(stem);
        let renames = plain_names
            .fold(CompileOptions::default(), |options, name| options.define(name, format!("{BEFORE_CONTROL}{name}")));
        for compiled in all.iter_mut().filter(|compiled| compiled.shader.stage() == Stage::Vertex) {
            *compiled = Compiled::new(Stage::Vertex, compiled.source.clone(), &renames)?;
        }
        all.push(compile(Stage::TessControl, control(&outputs, &inputs, patch_vertices))?);
    }
    if missing.fragment {
        let mut text = Text::default();
        let _ = fixed_fragment::write(&mut text, &shading.fragment);
        all.push(compile(Stage::Fragment, text.finish())?);
    }
    Ok(all)
}

fn interface_of(shaders: &[Compiled], stage: Stage) -> Logged<Reflection> {
    let shaders = shaders.iter().map(|compiled| compiled.shader.clone()).filter(|shader| shader.stage() == stage);
    let program = CACHE.link(&shaders.collect::<Vec<_>>(), &LinkOptions::default().separable(true));
    Ok(program.map_err(|error| error.to_string())?.reflection().clone())
}

/// The outputs of a vertex shader that fixed function reads.
pub fn fixed_outputs(shaders: &[Compiled]) -> Logged<Vec<String>> {
    const READ: [&str; 7] = [
        "gl_Position",
        "gl_ClipVertex",
        "gl_ClipDistance",
        "gl_FrontColor",
        "gl_FrontSecondaryColor",
        "gl_TexCoord",
        "gl_FogFragCoord",
    ];
    let outputs = interface_of(shaders, Stage::Vertex)?.outputs;
    let is_written = |name: &&str| outputs.iter().any(|own| stem(own) == *name);
    Ok(READ.into_iter().filter(is_written).map(str::to_owned).collect())
}

/// What one vertex brings.
fn inputs_of(shaders: &[Compiled], stage: Stage) -> Logged<Vec<Variable>> {
    let mut inputs = interface_of(shaders, stage)?.inputs;
    inputs.retain(|input| !input.per_patch);
    inputs.iter_mut().filter(|input| input.per_vertex).for_each(|input| input.array_len = None);
    Ok(inputs)
}

/// The output that feeds an input: the one of that name, or else the one at its location.
fn source_of<'a>(input: &'a Variable, outputs: &'a [Variable]) -> &'a Variable {
    let by_name = outputs.iter().find(|output| stem(output) == stem(input));
    let place = |variable: &Variable| (variable.location, variable.component, variable.ty);
    by_name.or_else(|| outputs.iter().find(|output| place(output) == place(input))).unwrap_or(input)
}

fn is_builtin(input: &Variable) -> bool {
    input.name.starts_with("gl_")
}

/// The name without its last `[0]`.
fn stem(input: &Variable) -> &str {
    input.name.strip_suffix("[0]").unwrap_or(&input.name)
}

/// `flat ivec2 name[][3]`, where `outer` is the first pair of brackets.
fn declaration(input: &Variable, name: &str, outer: &str) -> String {
    let is_float = matches!(
        input.ty,
        DataType::Scalar(ScalarKind::Float)
            | DataType::Vector(ScalarKind::Float, _)
            | DataType::Matrix { scalar: ScalarKind::Float, .. }
    );
    let length = input.array_len.map(|length| format!("[{length}]")).unwrap_or_default();
    format!("{}{} {name}{outer}{length};", if is_float { "" } else { "flat " }, input.ty)
}

/// `inputs` are those of the application's first stage. Its own varyings, which fixed function leaves
/// undefined, are declared so that the stages link.
fn vertex(inputs: &[Variable], shading: &Shading) -> String {
    let mut text = Text::default();
    for input in inputs.iter().filter(|input| !is_builtin(input) && !stem(input).contains(['.', '['])) {
        let _ = writeln!(text.declarations, "out {}", declaration(input, stem(input), ""));
    }
    let count = inputs.iter().find(|input| input.name.contains("gl_TexCoord")).and_then(|input| input.array_len);
    let is_read = |&unit: &usize| unit < count.unwrap_or(0) as usize || shading.fragment.units[unit].is_some();
    let _ = fixed_vertex::write(&mut text, &shading.vertex, (0..TEXTURE_COORDS).filter(is_read));
    text.finish()
}

/// Copies each vertex, and sets the default levels.
fn control(outputs: &[Variable], inputs: &[Variable], patch_vertices: u32) -> String {
    let (mut declarations, mut copies) = (String::new(), String::new());
    let mut blocks: Vec<(&str, String)> = Vec::new();
    for input in inputs {
        let (from, to) = match stem(input).split_once('.') {
            _ if is_builtin(input) => {
                let member = stem(input).trim_start_matches("gl_PerVertex.");
                if matches!(member, "gl_TessCoord" | "gl_PatchVerticesIn" | "gl_PrimitiveID") {
                    continue;
                }
                (format!("gl_in[gl_InvocationID].{member}"), format!("gl_out[gl_InvocationID].{member}"))
            }
            Some((block, member)) => {
                if blocks.last().is_none_or(|(last, _)| *last != block) {
                    blocks.push((block, String::new()));
                }
                if let Some((_, members)) = blocks.last_mut() {
                    *members += &declaration(input, member, "");
                }
                (format!("in{block}[gl_InvocationID].{member}"), format!("out{block}[gl_InvocationID].{member}"))
            }
            None => {
                let (name, renamed) = (stem(input), format!("{BEFORE_CONTROL}{}", stem(source_of(input, outputs))));
                let _ = writeln!(declarations, "in {}", declaration(input, &renamed, "[]"));
                let _ = writeln!(declarations, "out {}", declaration(input, name, "[]"));
                (format!("{renamed}[gl_InvocationID]"), format!("{name}[gl_InvocationID]"))
            }
        };
        match input.array_len {
            Some(length) => copies.extend((0..length).map(|element| format!("{to}[{element}] = {from}[{element}];\n"))),
            None => copies += &format!("{to} = {from};\n"),
        }
    }
    for (block, members) in blocks {
        let _ = writeln!(declarations, "in {block} {{ {members} }} in{block}[];");
        let _ = writeln!(declarations, "out {block} {{ {members} }} out{block}[];");
    }
    format!(
        "#version 430 compatibility
layout(vertices = {patch_vertices}) out;
uniform vec4 {OUTER_LEVELS};
uniform vec2 {INNER_LEVELS};
{declarations}
void main() {{
{copies}
for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = {OUTER_LEVELS}[i];
for (int i = 0; i < 2; i++) gl_TessLevelInner[i] = {INNER_LEVELS}[i];
}}
"
    )
}
