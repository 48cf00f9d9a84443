use std::thread;

use glow as gl;

use crate::harness::*;

const MAJOR_VERSION: i32 = 0x3098;
const MINOR_VERSION: i32 = 0x30FB;

#[test]
fn a_launchers_context_is_desktop_gl() {
    with_context(|| {
        assert_eq!([integer(gl::MAJOR_VERSION), integer(gl::MINOR_VERSION)], [4, 6]);
        assert!(string(gl::VERSION).starts_with("4.6 "));
        assert!(string(gl::SHADING_LANGUAGE_VERSION).starts_with("4.60"));
        assert!(string(gl::RENDERER).starts_with("glslate ("));
        assert_eq!(string(gl::EXTENSIONS).split(' ').count() as i32, integer(gl::NUM_EXTENSIONS));
    });
}

#[test]
fn lwjgl_finds_what_is_advertised_and_nothing_else() {
    with_context(|| {
        for name in ["glTexImage1D", "glBegin", "glVertexP2ui", "glBindFramebufferEXT", "glSpecializeShader"] {
            assert!(!Driver::LibGl.look_up("glXGetProcAddressARB", name).is_null(), "{name}");
        }
        for name in ["glProgramStringARB", "glNamedBufferDataEXT", "glNoSuchCommand"] {
            assert!(Driver::LibGl.look_up("glXGetProcAddress", name).is_null(), "{name}");
        }
    });
}

#[test]
fn the_first_error_is_kept_whoever_found_it() {
    with_context(|| {
        call!(glViewport(0, 0, -1, -1));
        call!(glBindTexture(gl::RGBA, 0));
        assert_eq!([error(), error()], [gl::INVALID_VALUE, gl::NO_ERROR]);
        call!(glBindTexture(gl::RGBA, 0));
        call!(glViewport(0, 0, -1, -1));
        assert_eq!([error(), error()], [gl::INVALID_ENUM, gl::NO_ERROR]);
        call!(glEnd());
        assert_eq!(error(), gl::INVALID_OPERATION);
    });
}

#[test]
fn a_core_context_refuses_what_the_profile_lacks() {
    let screen = launcher_screen();
    screen.make_current(0, screen.context(Api::Desktop, 0, &[MAJOR_VERSION, 3, MINOR_VERSION, 2]));
    assert_eq!(integer(gl::CONTEXT_PROFILE_MASK) as u32, gl::CONTEXT_CORE_PROFILE_BIT);
    call!(glBindTexture(gl::TEXTURE_2D, 77));
    assert_eq!(error(), gl::INVALID_OPERATION);
    screen.make_current(0, 0);
}

#[test]
fn a_version_after_the_newest_is_refused() {
    const BAD_MATCH: i32 = 0x3009;
    assert_eq!(launcher_screen().context(Api::Desktop, 0, &[MAJOR_VERSION, 4, MINOR_VERSION, 7]), 0);
    assert_eq!(call!(eglGetError() -> i32), BAD_MATCH);
}

#[test]
fn a_context_outlives_its_surface_and_moves_between_threads() {
    let screen = launcher_screen();
    let (context, first) = (screen.launcher_context(0), screen.pbuffer([4, 4]));
    screen.make_current(first, context);
    let name = texture(gl::RGBA8, [1, 1], RGBA_BYTES, &[1u8, 2, 3, 4]);
    call!(glBindTexture(gl::RGBA, 0));
    screen.make_current(screen.pbuffer([1, 1]), context);
    assert_eq!(call!(eglDestroySurface(screen.display, first) -> u32), 1);
    screen.make_current(0, 0);

    let elsewhere = thread::spawn(move || {
        screen.make_current(screen.pbuffer([8, 8]), context);
        let found = (error(), integer(gl::TEXTURE_BINDING_2D) as u32, texels::<u8, _>(0, RGBA_BYTES));
        screen.make_current(0, 0);
        found
    });
    assert_eq!(elsewhere.join().unwrap(), (gl::INVALID_ENUM, name, [1u8, 2, 3, 4]));
}

#[test]
fn threads_make_textures_for_the_context_that_they_share_with() {
    with_context(|| {
        let main = call!(eglGetCurrentContext() -> usize);
        let loaders = [10u8, 20, 30].map(|shade| {
            thread::spawn(move || {
                let screen = launcher_screen();
                screen.make_current(0, screen.launcher_context(main));
                let names = [(); 20].map(|()| texture(gl::RGBA8, [1, 1], RGBA_BYTES, &[shade; 4]));
                call!(glFinish());
                screen.make_current(0, 0);
                (shade, names)
            })
        });
        for (shade, names) in loaders.map(|loader| loader.join().unwrap()) {
            for name in names {
                call!(glBindTexture(gl::TEXTURE_2D, name));
                assert_eq!(texels::<u8, _>(0, RGBA_BYTES), [shade; 4]);
            }
        }
    });
}

#[test]
fn commands_do_nothing_with_no_context() {
    call!(glBindTexture(gl::TEXTURE_2D, 1));
    call!(glViewport(0, 0, 1, 1));
    assert!(call!(glGetString(gl::VERSION) -> *const u8).is_null());
}

#[test]
fn a_debug_callback_hears_of_our_errors_and_labels_stay() {
    extern "C" fn count(_: u32, kind: u32, _: u32, _: u32, _: i32, _: *const u8, errors: &mut u32) {
        *errors += u32::from(kind == gl::DEBUG_TYPE_ERROR);
    }
    with_context(|| {
        let mut errors = 0u32;
        call!(glEnable(gl::DEBUG_OUTPUT));
        call!(glEnable(gl::DEBUG_OUTPUT_SYNCHRONOUS));
        call!(glDebugMessageCallback(count as *const (), &raw mut errors));
        call!(glPointSize(-1.0f32));
        assert_eq!((error(), errors), (gl::INVALID_VALUE, 1));

        call!(glBindTexture(gl::TEXTURE_2D, 500));
        call!(glObjectLabel(gl::TEXTURE, 500, -1, c"atlas".as_ptr()));
        let mut label = [0u8; 6];
        call!(glGetObjectLabel(gl::TEXTURE, 500, 6, NULL, label.as_mut_ptr()));
        assert_eq!((&label, errors), (b"atlas\0", 1));
    });
}

#[test]
fn commands_that_mods_call_unasked_have_addresses_and_work() {
    with_context(|| {
        let fragment = "layout(location = 0) uniform vec4 given; out vec4 color; void main() { color = given; }";
        let program = use_program(&[(gl::VERTEX_SHADER, COVER), (gl::FRAGMENT_SHADER, fragment)]);
        call!(glProgramUniform4f(program, 0, 0f32, 1f32, 0f32, 1f32));
        call!(glDrawArrays(gl::TRIANGLES, 0, 3));
        assert_eq!(pixel::<u8, _>([1, 1], RGBA_BYTES), [0, 255, 0, 255]);

        call!(glClearDepthf(0.25f32));
        call!(glDepthRangef(0.5f32, 0.75f32));
        let mut depths = [0f32; 3];
        call!(glGetFloatv(gl::DEPTH_CLEAR_VALUE, depths.as_mut_ptr()));
        call!(glGetFloatv(gl::DEPTH_RANGE, depths[1..].as_mut_ptr()));
        assert_eq!(depths, [0.25, 0.5, 0.75]);
    });
}

#[test]
fn the_source_of_a_wrong_name_is_not_read() {
    with_context(|| {
        let unreadable = std::ptr::dangling::<*const u8>();
        call!(glShaderSource(999, 1, unreadable, NULL));
        assert_eq!(error(), gl::INVALID_VALUE);
        call!(glShaderSource(call!(glCreateProgram() -> u32), 1, unreadable, NULL));
        assert_eq!(error(), gl::INVALID_OPERATION);
    });
}
