//! Whatever can change a result misses.

use glslate::passes::Split;
use glslate::{CaptureMode, Device, Dialect, GlState, LinkOptions, PushConstants, Stage, TranslateOptions, Variant};

use crate::{ALL_WORK, FRAGMENT, NO_WORK, Request, in_memory};

#[test]
fn a_change_of_source_misses_for_that_shader_alone() {
    let cache = in_memory();
    let _in_use = Request::new().program(&cache);
    assert_eq!(Request::with_fragment(&FRAGMENT.replace("maps[1]", "maps[0]")).work_in(&cache), [1, 1, 4, 2]);
}

#[test]
fn the_stage_the_dialect_and_the_macros_are_in_a_shaders_key() {
    let (cache, Request { compile, .. }) = (in_memory(), Request::new());
    let source = "#version 330\n#ifdef BROKEN\n#if BROKEN\n#error\n#endif\n#endif\nvoid main() { discard; }";
    assert!(cache.compile(Stage::Fragment, source, &compile).is_ok());
    assert!(cache.compile(Stage::Vertex, source, &compile).is_err());
    assert!(cache.compile(Stage::Fragment, source, &compile.clone().define("BROKEN", "1")).is_err());
    assert!(cache.compile(Stage::Fragment, source, &compile.clone().define("BROKEN", "0")).is_ok());
    assert!(cache.compile(Stage::Fragment, source, &compile.clone().define("BROKE", "N1")).is_ok());

    let liberty = "#version 110\nvoid main() { float x = 1; }";
    assert!(cache.compile(Stage::Fragment, liberty, &compile).is_ok());
    assert!(cache.compile(Stage::Fragment, liberty, &compile.dialect(Dialect::Strict)).is_err());
}

#[test]
fn each_link_option_misses() {
    let (cache, plain) = (in_memory(), LinkOptions::default);
    for link in [
        plain(),
        plain().bind_input("corner", 3),
        plain().bind_input("corner", 4),
        plain().bind_output("colour", 1, 0),
        plain().capture(["uv", "gl_Position"], CaptureMode::Interleaved),
        plain().capture(["uv", "gl_Position"], CaptureMode::Separate),
        plain().separable(true),
    ] {
        let request = Request { link, ..Request::new() };
        assert_eq!(request.work_in(&cache)[..3], ALL_WORK[..3], "{:?}", request.link);
        assert_eq!(request.work_in(&cache), NO_WORK);
    }
}

#[test]
fn each_translation_option_misses() {
    let (cache, plain) = (in_memory(), TranslateOptions::default);
    let mut clamped = GlState::default();
    clamped.clamp_fragment_color = true;
    for translate in [
        plain(),
        plain().device(Device::named("es3.0").unwrap()),
        plain().device(Device::gles(3, 2, |_| true)),
        plain().gl_state(clamped),
        plain().variant(Variant::ZeroBaseVertex),
        plain().push_constants(PushConstants::Nothing),
        plain().split_descriptors(Split::All),
        plain().flatten_captured_blocks(true),
    ] {
        let request = Request { translate, ..Request::new() };
        assert_eq!(request.work_in(&cache)[..3], ALL_WORK[..3], "{:?}", request.translate);
        assert_eq!(request.work_in(&cache), NO_WORK);
    }
}

#[test]
fn a_blob_has_its_own_key_and_the_last_value() {
    let cache = in_memory();
    cache.put_blob(("driver", 1), *b"old");
    cache.put_blob(("driver", 1), *b"new");
    assert_eq!(cache.blob(("driver", 1)).as_deref(), Some(b"new".as_slice()));
    assert_eq!(cache.blob(("driver", 2)), None);
}
