//! How each command behaves between `glBegin` and `glEnd`, and while a display list is compiled.

use crate::registry::Command;

/// What an entry point does first, in a context that is diverted.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It looks after itself: it gives vertices or their values, or only says where those are.
    OfVertices,
    /// It goes into a display list, and may come between `glBegin` and `glEnd`.
    ListedAnywhere,
    Listed,
    /// It runs at once, even while a list is compiled.
    Unlisted,
}

const OF_VERTICES: &[&str] = &[
    "ArrayElement",
    "Color3",
    "Color4",
    "ColorP",
    "ClientActiveTexture",
    "DisableClientState",
    "EdgeFlag",
    "EnableClientState",
    "FogCoord",
    "Index",
    "MultiTexCoord",
    "Normal",
    "Rect",
    "SecondaryColor",
    "TexCoord",
    "Vertex2",
    "Vertex3",
    "Vertex4",
    "VertexP",
    "VertexAttribPointer",
    "VertexAttribIPointer",
    "VertexAttribLPointer",
    "DrawArrays",
    "DrawElements",
    "DrawRangeElements",
    "MultiDraw",
];

const LISTED_ANYWHERE: &[&str] = &["CallList", "EvalCoord", "EvalPoint", "Material", "PrimitiveRestartNV"];

/// Of the commands that give nothing back. From section 21.4 of GL 4.6's compatibility profile.
const UNLISTED: &[&str] = &[
    "Attach",
    "BindAttribLocation",
    "BindBuffer",
    "BindFrag",
    "BindFramebuffer",
    "BindProgramPipeline",
    "BindRenderbuffer",
    "BindSamplers",
    "BindTextures",
    "BindImageTextures",
    "BindVertex",
    "Blit",
    "Buffer",
    "ClearBufferData",
    "ClearBufferSubData",
    "ClearNamed",
    "ClearTex",
    "CompileShader",
    "CompressedTexture",
    "CopyBuffer",
    "CopyImage",
    "CopyNamed",
    "Debug",
    "Delete",
    "Detach",
    "DisableVertex",
    "EnableVertex",
    "EndList",
    "Finish",
    "Flush",
    "Framebuffer",
    "Generate",
    "Get",
    "InterleavedArrays",
    "Invalidate",
    "LinkProgram",
    "LockArrays",
    "MaxShaderCompiler",
    "MemoryBarrier",
    "Named",
    "NewList",
    "Object",
    "PixelStore",
    "PopClientAttrib",
    "PopDebug",
    "PrimitiveRestartIndex",
    "ProgramBinary",
    "ProgramParameter",
    "PushClientAttrib",
    "PushDebug",
    "Release",
    "Renderbuffer",
    "ShaderBinary",
    "ShaderSource",
    "Specialize",
    "TexBuffer",
    "TexImage2DMultisample",
    "TexImage3DMultisample",
    "TexStorage",
    "Texture",
    "TransformFeedback",
    "UnlockArrays",
    "Validate",
    "Vertex",
    "WaitSync",
];

pub fn kind_of(name: &str, command: &Command) -> Kind {
    let short = &name[2..];
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| short.starts_with(prefix));
    let sets_attribute = short
        .strip_prefix("VertexAttrib")
        .is_some_and(|rest| rest.trim_start_matches(['I', 'L', 'P']).starts_with(|next: char| next.is_ascii_digit()));
    let gives_back =
        command.returns != "()" || command.types().any(|ty| ty.starts_with("*mut") || ty.matches('*').count() > 1);
    match short {
        "Begin" | "End" => Kind::OfVertices,
        "IndexMask" => Kind::Listed,
        _ if short.contains("Indirect") => Kind::Unlisted,
        _ if sets_attribute || is_among(OF_VERTICES) => Kind::OfVertices,
        _ if is_among(LISTED_ANYWHERE) => Kind::ListedAnywhere,
        _ if gives_back || is_among(UNLISTED) => Kind::Unlisted,
        _ => Kind::Listed,
    }
}

/// An expression that copies what a pointer parameter of a listed command points to.
pub fn keeping(name: &str, command: &Command, parameter: &str) -> String {
    let has = |wanted: &str| command.parameters.iter().any(|(own, _)| own == wanted);
    let length = command.lengths.get(parameter).map_or("", String::as_str);
    let size: Vec<_> = ["width", "height", "depth"].into_iter().filter(|side| has(side)).collect();
    let count = match length {
        _ if name == "glPolygonStipple" => return format!("context.keep_bitmap([32, 32], {parameter})"),
        _ if name == "glBitmap" => return format!("context.keep_bitmap([width, height], {parameter})"),
        _ if parameter == "pixels" => {
            return format!("context.keep_pixels([{}], format, r#type, pixels)", size.join(", "));
        }
        "imageSize" => return format!("context.keep_span(imageSize, {parameter})"),
        _ if name == "glCallLists" => return "Kept::names(n, r#type, lists)".to_owned(),
        _ if has("ustride") => "Kept::map_length(target, [[ustride, uorder], [vstride, vorder]])".to_owned(),
        _ if has("order") => "Kept::map_length(target, [[stride, order]])".to_owned(),
        _ if has("pname") => "Kept::parameter_length(pname)".to_owned(),
        _ if name.starts_with("glClearBuffer") => "if buffer == gl::COLOR { 4 } else { 1 }".to_owned(),
        // The registry's lengths of uniforms' values have gaps and slips, so these come from the name.
        _ if name.contains("Uniform") && has("location") => {
            let sides = name
                .chars()
                .take_while(|&next| next != 'u' || name.contains("Matrix"))
                .filter_map(|digit| digit.to_digit(10));
            let sides: Vec<_> = sides.collect();
            let each = if name.contains("Matrix") { sides[0] * sides[sides.len() - 1] } else { sides[0] };
            format!("i64::from(count) * {each}")
        }
        _ if name.contains("Arrayv")
            || name.starts_with("glViewportIndexed")
            || name.starts_with("glScissorIndexed") =>
        {
            let each = if name.starts_with("glDepthRange") { 2 } else { 4 };
            if has("count") { format!("i64::from(count) * {each}") } else { each.to_string() }
        }
        _ if has(length) => format!("i64::from({length})"),
        _ => length
            .parse::<u32>()
            .unwrap_or_else(|_| panic!("the length of {name}'s {parameter} is {length:?}"))
            .to_string(),
    };
    format!("Kept::values({parameter}, {count})")
}
