//! Which commands let the next draw keep the last one's variant and textures. Any other makes it choose them again, so
//! leaving a command out costs only time.

/// By the start of their names: these change nothing that a variant depends on.
const HARMLESS: [&str; 29] = [
    "glActiveTexture",
    "glBindBuffer",
    "glBindVertex",
    "glBufferData",
    "glBufferSubData",
    "glCopyBufferSubData",
    "glCopyNamedBufferSubData",
    "glDisableVertex",
    "glDrawArrays",
    "glDrawElements",
    "glDrawRangeElements",
    "glEnableVertex",
    "glFlushMapped",
    "glGetError",
    "glGetInteger",
    "glMapBuffer",
    "glMapNamedBuffer",
    "glMemoryBarrier",
    "glMultiDraw",
    "glNamedBufferData",
    "glNamedBufferSubData",
    "glProgramUniform",
    "glTexParameter",
    "glTextureParameter",
    "glUniform",
    "glUnmap",
    "glVertexArray",
    "glVertexAttrib",
    "glVertexBindingDivisor",
];

/// These call `Context::unsettle` themselves if they change anything, as texture parameters do.
const SELF_REPORTING: [&str; 5] = ["glBindTexture", "glBindTextureUnit", "glDisable", "glEnable", "glUseProgram"];

pub fn keeps_draws_settled(command: &str) -> bool {
    SELF_REPORTING.contains(&command) || HARMLESS.iter().any(|start| command.starts_with(start))
}
