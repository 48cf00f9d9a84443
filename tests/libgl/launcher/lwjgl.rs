//! What LWJGL's `GL.createCapabilities` asks of a library.

use glow::{self as gl, HasContext};
use roxmltree::{Document, Node};
use test_support::driver::Driver;

/// Resolves through `glXGetProcAddress`, and checks that no version or extension would be switched off for a missing
/// command.
pub fn create_capabilities() -> gl::Context {
    let resolve = |name: &str| Driver::LibGl.look_up("glXGetProcAddress", name);
    // SAFETY: a context is current, and the addresses are GL's commands.
    let api = unsafe { gl::Context::from_loader_function(resolve) };
    let queries = [gl::MAJOR_VERSION, gl::MINOR_VERSION, gl::CONTEXT_FLAGS, gl::CONTEXT_PROFILE_MASK];
    // SAFETY: each has one value.
    let [major, minor, flags, profile] = queries.map(|query| unsafe { api.get_parameter_i32(query) } as u32);
    assert_eq!([major, minor, flags, profile], [4, 6, 0, gl::CONTEXT_COMPATIBILITY_PROFILE_BIT]);
    assert!(!api.version().is_embedded);

    let registry = Document::parse(str::from_utf8(khronos_api::GL_XML).unwrap()).unwrap();
    let is_offered = |node: &Node| match node.tag_name().name() {
        "feature" => node.attribute("api") == Some("gl"),
        "extension" => api.supported_extensions().contains(node.attribute("name").unwrap()),
        _ => false,
    };
    let is_for_desktop =
        |list: &Node| list.has_tag_name("require") && list.attribute("api").is_none_or(|only| only == "gl");
    let lists = registry.descendants().filter(is_offered).flat_map(|node| node.children()).filter(is_for_desktop);
    let commands = lists.flat_map(|list| list.children()).filter(|node| node.has_tag_name("command"));
    let names: Vec<_> = commands.map(|command| command.attribute("name").unwrap()).collect();
    assert!(names.contains(&"glBegin") && names.contains(&"glBufferStorage"));
    let missing: Vec<_> = names.into_iter().filter(|name| resolve(name).is_null()).collect();
    assert!(missing.is_empty(), "{missing:?}");
    api
}
