//! An X server with no screen, whose windows stand for Android's.

use std::ffi::{CString, c_char, c_int, c_uint, c_ulong, c_void};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use libloading::Library;

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Window(c_ulong);

type Display = *mut c_void;
type CreateWindow = extern "C" fn(Display, Window, c_int, c_int, c_uint, c_uint, c_uint, c_ulong, c_ulong) -> Window;

pub struct Server {
    process: Child,
    name: String,
    xlib: Library,
    display: Display,
}

impl Server {
    pub fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        // It ends with its last client, should the test crash.
        xvfb.args(["-displayfd", "1", "-terminate", "-nolisten", "tcp", "-screen", "0", "128x128x24"]);
        let mut process = xvfb.stdout(Stdio::piped()).spawn().expect("Xvfb, which tests/run installs");
        let mut number = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        let name = format!(":{}", number.trim());

        // SAFETY: Xlib's initialisers ask nothing of their caller.
        let xlib = unsafe { Library::new("libX11.so.6") }.unwrap();
        // SAFETY: that is its signature.
        let open = unsafe { xlib.get::<extern "C" fn(*const c_char) -> Display>(b"XOpenDisplay") }.unwrap();
        let display = open(CString::new(name.as_str()).unwrap().as_ptr());
        assert!(!display.is_null());
        Self { process, name, xlib, display }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn window(&self, [width, height]: [c_uint; 2]) -> Window {
        // SAFETY: those are their signatures.
        let (root, create, sync) = unsafe {
            (
                self.xlib.get::<extern "C" fn(Display) -> Window>(b"XDefaultRootWindow").unwrap(),
                self.xlib.get::<CreateWindow>(b"XCreateSimpleWindow").unwrap(),
                self.xlib.get::<extern "C" fn(Display, c_int) -> c_int>(b"XSync").unwrap(),
            )
        };
        let window = create(self.display, root(self.display), 0, 0, width, height, 0, 0, 0);
        sync(self.display, 0);
        window
    }

    /// One of Xlib's functions, whose signature the caller names.
    fn function<T: Copy>(&self, name: &str) -> T {
        // SAFETY: each caller names the signature that Xlib gives the function.
        *unsafe { self.xlib.get::<T>(name.as_bytes()) }.unwrap()
    }

    /// Puts a window on the screen, at this size.
    pub fn show(&self, window: Window, [width, height]: [c_uint; 2]) {
        self.function::<extern "C" fn(Display, Window, c_uint, c_uint) -> c_int>("XResizeWindow")(
            self.display,
            window,
            width,
            height,
        );
        self.function::<extern "C" fn(Display, Window) -> c_int>("XMapWindow")(self.display, window);
        self.function::<extern "C" fn(Display, c_int) -> c_int>("XSync")(self.display, 0);
    }

    /// What the player sees at a pixel, counted from the top left, as `0xRRGGBB`.
    pub fn pixel(&self, window: Window, [x, y]: [c_int; 2]) -> c_ulong {
        const Z_PIXMAP: c_int = 2;
        type GetImage = extern "C" fn(Display, Window, c_int, c_int, c_uint, c_uint, c_ulong, c_int) -> *mut c_void;
        let image = self.function::<GetImage>("XGetImage")(self.display, window, x, y, 1, 1, !0, Z_PIXMAP);
        let pixel = self.function::<extern "C" fn(*mut c_void, c_int, c_int) -> c_ulong>("XGetPixel")(image, 0, 0);
        self.function::<extern "C" fn(*mut c_void) -> c_int>("XDestroyImage")(image);
        pixel & 0xFF_FFFF
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
