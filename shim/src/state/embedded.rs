//! What an OpenGL ES context has of its own. In all else it is one of the compatibility profile, which has all of ES.

use std::ffi::{CStr, CString};
use std::sync::{Arc, LazyLock};

use crate::gl::Version;

/// Those with no commands of their own, which programs for ES 2 look for.
pub const EXTENSIONS: &[&CStr] = &[
    c"GL_EXT_blend_minmax",
    c"GL_EXT_frag_depth",
    c"GL_EXT_shader_texture_lod",
    c"GL_EXT_texture_compression_s3tc",
    c"GL_EXT_texture_rg",
    c"GL_EXT_unpack_subimage",
    c"GL_OES_depth24",
    c"GL_OES_depth_texture",
    c"GL_OES_element_index_uint",
    c"GL_OES_fbo_render_mipmap",
    c"GL_OES_packed_depth_stencil",
    c"GL_OES_rgb8_rgba8",
    c"GL_OES_standard_derivatives",
    c"GL_OES_surfaceless_context",
    c"GL_OES_texture_npot",
];

pub static JOINED_EXTENSIONS: LazyLock<CString> = LazyLock::new(|| {
    let names = Vec::from_iter(EXTENSIONS.iter().map(|name| name.to_bytes()));
    CString::new(names.join(&b' ')).unwrap_or_default()
});

/// The newest ES that this version of GL contains.
pub fn version_within(desktop: Version) -> Version {
    if desktop >= Version(4, 5) { Version(3, 1) } else { Version(3, 0) }
}

/// In ES, a shader with no `#version` is ESSL 1.00.
pub fn with_version(source: Arc<[u8]>) -> Arc<[u8]> {
    let directive = without_blanks(&source).strip_prefix(b"#").map(without_blanks);
    if directive.is_some_and(|name| name.starts_with(b"version")) {
        return source;
    }
    [b"#version 100\n#line 1\n", &*source].concat().into()
}

/// From the first thing that is neither white space nor a comment.
fn without_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        let end: &[u8] = match text {
            [b'/', b'/', ..] => b"\n",
            [b'/', b'*', ..] => b"*/",
            _ => return text,
        };
        let length = text[2..].windows(end.len()).position(|next| next == end);
        text = length.map_or(&[], |length| &text[2 + length + end.len()..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_directive_at_the_start_is_a_version() {
        let is_kept = |source: &str| *with_version(source.as_bytes().into()) == *source.as_bytes();
        assert!(is_kept("/* a */ // b\n # version 300 es\n"));
        assert!(!is_kept("// #version 300 es\nvoid main() {}"));
        assert!(!is_kept("/*/ #version 300 es"));
    }
}
