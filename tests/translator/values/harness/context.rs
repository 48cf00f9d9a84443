//! The two contexts of Mesa that each shader runs on.

use test_support::driver::Driver;
use test_support::egl::{Api, Context, Profile, Request, Screen};
use test_support::gl::Gl;

/// A new context, current on this thread until it is dropped with everything in it. Keep one at a time.
pub fn open(api: Api) -> Gl {
    let request = match api {
        Api::Desktop => Request::Desktop([4, 5], Profile::Compatibility),
        Api::Gles => Request::Gles([3, 2]),
    };
    Gl::new(Context::new(Screen::without_config(Driver::System), request))
}
