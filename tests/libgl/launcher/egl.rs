//! The rules of EGL that the library keeps itself: handles, errors, the choice of configs and each thread's state.

use std::ffi::{CStr, c_char};
use std::{env, thread};

use glow as gl;
use khronos_egl as egl;
use test_support::driver::Driver;
use test_support::egl::{Api, Context, Request, Screen};
use test_support::gl::{NULL, error};
use test_support::process;

use crate::bridge::{Bridge, Surface};
use crate::windows::Server;

const SURFACELESS: u32 = 0x31DD;
const COLOR_COMPONENT_TYPE: i32 = 0x3339;
const COLOR_COMPONENT_TYPE_FLOAT: i32 = 0x333B;
const NO_SUCH_ATTRIBUTE: i32 = 0x7777;
const NO_HANDLE: usize = 0;
/// A value that the library never gave out.
const STRAY: usize = 0x1234;

/// Checks that a call fails, and with which error.
macro_rules! assert_fails {
    ($name:ident $arguments:tt -> $returns:ty, $error:expr) => {{
        assert_eq!(call!($name $arguments -> $returns), 0);
        assert_eq!(egl_error(), $error);
    }};
}

/// Runs the calling test again in a process of its own, since displays and the environment are the process's.
fn in_own_process(body: impl FnOnce()) {
    let folder = tempfile::tempdir().unwrap();
    process::in_own_process(|test| test.current_dir(&folder).env("GLSLATE_CACHE_DIR", folder.path()), body);
}

fn launcher_screen() -> Screen {
    Screen::open(Driver::LibGl, Api::Gles)
}

fn with_context(body: impl FnOnce()) {
    let context = Context::new(launcher_screen(), Request::Launcher).with_pbuffer([4, 4]);
    context.make_current();
    body();
    assert_eq!(error(), gl::NO_ERROR);
}

fn egl_error() -> i32 {
    call!(eglGetError() -> i32)
}

fn terminated(attributes: &[i32]) -> Vec<i32> {
    [attributes, &[egl::NONE]].concat()
}

fn choose(display: usize, attributes: &[i32]) -> Result<Vec<usize>, i32> {
    let (list, mut configs, mut count) = (terminated(attributes), vec![NO_HANDLE; 1000], 0i32);
    if call!(eglChooseConfig(display, list.as_ptr(), configs.as_mut_ptr(), 1000, &raw mut count) -> u32) == 0 {
        return Err(egl_error());
    }
    configs.truncate(count as usize);
    Ok(configs)
}

fn ids_chosen_by_mesa(display: usize, attributes: &[i32]) -> Vec<i32> {
    let (list, mut configs, mut count) = (terminated(attributes), vec![NO_HANDLE; 1000], 0i32);
    let mesa = Driver::System;
    call!(mesa => eglChooseConfig(display, list.as_ptr(), configs.as_mut_ptr(), 1000, &raw mut count) -> u32);
    let id_of = |&config: &usize| {
        let mut id = 0;
        assert_eq!(call!(mesa => eglGetConfigAttrib(display, config, egl::CONFIG_ID, &raw mut id) -> u32), 1);
        id
    };
    configs[..count as usize].iter().map(id_of).collect()
}

fn config_attribute(display: usize, config: usize, name: i32) -> i32 {
    let mut value = 0;
    assert_eq!(call!(eglGetConfigAttrib(display, config, name, &raw mut value) -> u32), 1);
    value
}

fn context_attribute(display: usize, context: usize, name: i32) -> i32 {
    let mut value = 0;
    assert_eq!(call!(eglQueryContext(display, context, name, &raw mut value) -> u32), 1);
    value
}

/// The display, the draw surface, the read surface and the context.
fn current() -> [usize; 4] {
    let [draw, read] = [egl::DRAW, egl::READ].map(|which| call!(eglGetCurrentSurface(which) -> usize));
    [call!(eglGetCurrentDisplay() -> usize), draw, read, call!(eglGetCurrentContext() -> usize)]
}

fn assert_clearing_works() {
    call!(glClearColor(0f32, 1f32, 0f32, 1f32));
    call!(glClear(gl::COLOR_BUFFER_BIT));
    let mut pixel = [0u8; 4];
    call!(glReadPixels(0, 0, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, pixel.as_mut_ptr()));
    assert_eq!(pixel, [0, 255, 0, 255]);
}

#[test]
fn configs_are_chosen_and_sorted_as_mesa_does() {
    let pbuffers_with = |more: &[i32]| [&[egl::SURFACE_TYPE, egl::PBUFFER_BIT], more].concat();
    let lists = [
        pbuffers_with(&[]),
        pbuffers_with(&[egl::RED_SIZE, 5, egl::GREEN_SIZE, 6, egl::BLUE_SIZE, 5]),
        pbuffers_with(&[egl::ALPHA_SIZE, 1, egl::RED_SIZE, egl::DONT_CARE, egl::DEPTH_SIZE, 24]),
        pbuffers_with(&[egl::SAMPLES, 2, egl::STENCIL_SIZE, 8, egl::RENDERABLE_TYPE, egl::OPENGL_BIT]),
        pbuffers_with(&[egl::BUFFER_SIZE, 32, egl::MAX_PBUFFER_WIDTH, 1, egl::NATIVE_VISUAL_ID, 99]),
        pbuffers_with(&[COLOR_COMPONENT_TYPE, COLOR_COMPONENT_TYPE_FLOAT]),
        pbuffers_with(&[egl::MATCH_NATIVE_PIXMAP, egl::NONE]),
        vec![egl::CONFIG_ID, 3, egl::DEPTH_SIZE, 99],
    ];
    in_own_process(|| {
        let display = launcher_screen().display;
        let mesa_display = Screen::without_config(Driver::System).display;
        for list in lists {
            let expected = ids_chosen_by_mesa(mesa_display, &list);
            assert!(!expected.is_empty(), "{list:x?}");

            let our_id = |config| config_attribute(display, config, egl::CONFIG_ID);
            let chosen: Vec<_> = choose(display, &list).unwrap().into_iter().map(our_id).collect();
            assert_eq!(chosen, expected, "{list:x?}");
        }
        // Windows are the default, and this platform has none.
        assert_eq!(choose(display, &[]), Ok(Vec::new()));
        for wrong in
            [[NO_SUCH_ATTRIBUTE, 1], [egl::RED_SIZE, -2], [egl::LEVEL, egl::DONT_CARE], [egl::CONFIG_CAVEAT, 1]]
        {
            assert_eq!(choose(display, &wrong), Err(egl::BAD_ATTRIBUTE), "{wrong:x?}");
        }
    });
}

#[test]
fn each_wrong_argument_has_its_error() {
    in_own_process(|| {
        let mut value = 0;
        let display = call!(eglGetPlatformDisplay(SURFACELESS, NULL, NULL) -> usize);
        assert_fails!(eglInitialize(STRAY, NULL, NULL) -> u32, egl::BAD_DISPLAY);
        assert_fails!(eglQueryString(display, egl::VENDOR) -> usize, egl::NOT_INITIALIZED);
        assert_eq!(egl_error(), egl::SUCCESS);

        let screen = launcher_screen();
        let (context, surface) = (screen.launcher_context(0), screen.pbuffer([1, 1]));
        let config = choose(display, &[egl::SURFACE_TYPE, egl::PBUFFER_BIT]).unwrap()[0];
        assert_fails!(eglQueryString(display, 1) -> usize, egl::BAD_PARAMETER);
        assert_fails!(eglBindAPI(egl::OPENVG_API) -> u32, egl::BAD_PARAMETER);
        assert_fails!(eglGetConfigs(display, NULL, 0, NULL) -> u32, egl::BAD_PARAMETER);
        assert_fails!(eglGetConfigAttrib(display, STRAY, egl::RED_SIZE, &raw mut value) -> u32, egl::BAD_CONFIG);
        assert_fails!(eglGetConfigAttrib(display, config, egl::WIDTH, &raw mut value) -> u32, egl::BAD_ATTRIBUTE);
        assert_fails!(eglCreateContext(display, config, STRAY, NULL) -> usize, egl::BAD_CONTEXT);
        assert_fails!(eglQueryContext(display, context, egl::WIDTH, &raw mut value) -> u32, egl::BAD_ATTRIBUTE);
        assert_fails!(eglCreateWindowSurface(display, config, STRAY, NULL) -> usize, egl::BAD_MATCH);
        assert_fails!(eglCreatePixmapSurface(display, config, STRAY, NULL) -> usize, egl::BAD_MATCH);
        let negative = terminated(&[egl::WIDTH, -1, egl::HEIGHT, -1]);
        assert_fails!(eglCreatePbufferSurface(display, config, negative.as_ptr()) -> usize, egl::BAD_PARAMETER);
        assert_fails!(eglSwapInterval(display, 1) -> u32, egl::BAD_CONTEXT);
        assert_fails!(eglSwapBuffers(display, surface) -> u32, egl::BAD_SURFACE);

        assert_fails!(eglMakeCurrent(display, STRAY, STRAY, context) -> u32, egl::BAD_SURFACE);
        assert_fails!(eglMakeCurrent(display, surface, surface, STRAY) -> u32, egl::BAD_CONTEXT);
        assert_fails!(eglMakeCurrent(display, surface, NO_HANDLE, context) -> u32, egl::BAD_MATCH);
        assert_fails!(eglMakeCurrent(display, surface, surface, NO_HANDLE) -> u32, egl::BAD_MATCH);
        let shallow = call!(eglCreatePbufferSurface(display, config, NULL) -> usize);
        assert_fails!(eglMakeCurrent(display, shallow, shallow, context) -> u32, egl::BAD_MATCH);
        assert_eq!(current(), [NO_HANDLE; 4]);

        let (major, minor) = (egl::CONTEXT_MAJOR_VERSION, egl::CONTEXT_MINOR_VERSION);
        for (list, error) in [
            (&[major, 2, minor, 5][..], egl::BAD_MATCH),
            (&[major, 3, minor, 2, egl::CONTEXT_OPENGL_PROFILE_MASK, 0], egl::BAD_MATCH),
            (&[NO_SUCH_ATTRIBUTE, 1], egl::BAD_ATTRIBUTE),
        ] {
            assert_eq!((screen.context(Api::Desktop, 0, list), egl_error()), (NO_HANDLE, error), "{list:x?}");
        }
    });
}

#[test]
fn a_context_and_the_display_describe_themselves() {
    in_own_process(|| {
        let screen = launcher_screen();
        let (display, context) = (screen.display, screen.launcher_context(0));
        let (draw, read) = (screen.pbuffer([1, 1]), screen.pbuffer([2, 2]));
        assert_eq!(context_attribute(display, context, egl::RENDER_BUFFER), egl::NONE);
        assert_eq!(call!(eglMakeCurrent(display, draw, read, context) -> u32), 1);
        assert_eq!(current(), [display, draw, read, context]);
        assert_eq!(context_attribute(display, context, egl::RENDER_BUFFER), egl::BACK_BUFFER);
        assert_eq!(context_attribute(display, context, egl::CONTEXT_CLIENT_TYPE), egl::OPENGL_API as i32);
        let id = context_attribute(display, context, egl::CONFIG_ID);
        let config = choose(display, &[egl::CONFIG_ID, id]).unwrap()[0];
        assert_eq!(config_attribute(display, config, egl::DEPTH_SIZE), 24);
        let apis = call!(eglQueryString(display, egl::CLIENT_APIS) -> *const c_char);
        // SAFETY: the display is initialized, so the answer is a C string.
        assert_eq!(unsafe { CStr::from_ptr(apis) }, c"OpenGL OpenGL_ES");

        assert_eq!(call!(eglBindAPI(egl::OPENGL_API) -> u32), 1);
        assert_eq!([call!(eglWaitClient() -> u32), call!(eglWaitNative(egl::CORE_NATIVE_ENGINE) -> u32)], [1, 1]);
        assert_eq!(call!(eglReleaseThread() -> u32), 1);
        assert_eq!((current(), call!(eglQueryAPI() -> u32)), ([NO_HANDLE; 4], egl::OPENGL_ES_API));
    });
}

#[test]
fn what_is_current_on_one_thread_is_refused_to_another() {
    in_own_process(|| {
        let screen = launcher_screen();
        let (display, context, surface) = (screen.display, screen.launcher_context(0), screen.pbuffer([1, 1]));
        screen.make_current(surface, context);
        let rival = thread::spawn(move || {
            assert_fails!(eglMakeCurrent(display, NO_HANDLE, NO_HANDLE, context) -> u32, egl::BAD_ACCESS);
            let own_context = screen.launcher_context(0);
            assert_fails!(eglMakeCurrent(display, surface, surface, own_context) -> u32, egl::BAD_ACCESS);
            assert_eq!(current(), [NO_HANDLE; 4]);
        });
        rival.join().unwrap();

        screen.make_current(0, 0);
        let heir = thread::spawn(move || {
            screen.make_current(surface, context);
            assert_clearing_works();
            screen.make_current(0, 0);
        });
        heir.join().unwrap();
    });
}

#[test]
fn what_is_destroyed_while_current_loses_its_handle_and_works_until_released() {
    in_own_process(|| {
        let screen = launcher_screen();
        let (display, context, surface) = (screen.display, screen.launcher_context(0), screen.pbuffer([4, 4]));
        screen.make_current(surface, context);
        assert_eq!(call!(eglDestroySurface(display, surface) -> u32), 1);
        assert_eq!(call!(eglDestroyContext(display, context) -> u32), 1);
        assert_fails!(eglDestroySurface(display, surface) -> u32, egl::BAD_SURFACE);
        assert_fails!(eglMakeCurrent(display, NO_HANDLE, NO_HANDLE, context) -> u32, egl::BAD_CONTEXT);
        assert_eq!(current(), [display, surface, surface, context]);
        assert_clearing_works();
        screen.make_current(0, 0);
    });
}

#[test]
fn a_terminated_display_keeps_what_is_current_and_starts_again_empty() {
    in_own_process(|| {
        let screen = launcher_screen();
        let (display, context, surface) = (screen.display, screen.launcher_context(0), screen.pbuffer([4, 4]));
        screen.make_current(surface, context);
        assert_eq!([call!(eglTerminate(display) -> u32), call!(eglTerminate(display) -> u32)], [1, 1]);
        assert_fails!(eglSwapBuffers(display, surface) -> u32, egl::NOT_INITIALIZED);
        assert_clearing_works();
        screen.make_current(0, 0);
        assert_eq!(current(), [NO_HANDLE; 4]);

        assert_eq!(launcher_screen().display, display);
        assert_fails!(eglDestroyContext(display, context) -> u32, egl::BAD_CONTEXT);
        with_context(assert_clearing_works);
    });
}

#[test]
fn the_hosts_extensions_take_our_handles_and_report_their_errors() {
    in_own_process(|| {
        let display = call!(eglGetPlatformDisplayEXT(SURFACELESS, NULL, NULL) -> usize);
        assert_eq!(display, launcher_screen().display);
        with_context(|| {
            let fence = call!(eglCreateSyncKHR(display, egl::SYNC_FENCE, NULL) -> usize);
            let flush = egl::SYNC_FLUSH_COMMANDS_BIT;
            assert_eq!(call!(eglClientWaitSync(display, fence, flush, u64::MAX) -> i32), egl::CONDITION_SATISFIED);
            assert_eq!(call!(eglDestroySync(display, fence) -> u32), 1);
            assert_fails!(eglDestroySync(display, fence) -> u32, egl::BAD_PARAMETER);

            // The last call's error counts, whoever found it.
            assert_eq!(call!(eglDestroyContext(display, STRAY) -> u32), 0);
            assert_fails!(eglDestroySyncKHR(display, fence) -> u32, egl::BAD_PARAMETER);
            assert_eq!(call!(eglDestroySyncKHR(display, fence) -> u32), 0);
            assert_eq!((call!(eglQueryAPI() -> u32), egl_error()), (egl::OPENGL_ES_API, egl::SUCCESS));
        });
        assert!(Driver::LibGl.address("eglCreatePixmapSurfaceHI").is_null());
    });
}

#[test]
fn a_window_gets_a_new_surface_while_its_destroyed_one_is_current() {
    in_own_process(|| {
        let server = Server::start();
        // SAFETY: this test runs alone in a process of its own, and has started no thread.
        unsafe {
            env::set_var("DISPLAY", server.name());
            env::set_var("EGL_PLATFORM", "x11");
            env::set_var("LIBGL_ALWAYS_SOFTWARE", "1");
        }
        let (bridge, window) = (Bridge::open(), server.window([16, 8]));
        let (display, context) = (bridge.display, bridge.context(0));
        let first = bridge.surface(Surface::Window(window));
        bridge.make_current(first, context);
        assert_eq!(call!(eglDestroySurface(display, first) -> u32), 1);

        let config =
            choose(display, &[egl::CONFIG_ID, context_attribute(display, context, egl::CONFIG_ID)]).unwrap()[0];
        let second = call!(eglCreatePlatformWindowSurfaceEXT(display, config, &raw const window, NULL) -> usize);
        bridge.make_current(second, context);
        assert_eq!(bridge.current_size(), [16, 8]);
        assert_clearing_works();
        bridge.swap();
        bridge.close(second, context);
    });
}
