//! The context that a scenario runs in, and state that lasts for a part of one.

use test_support::egl::{Context, Profile, Request, Screen};

/// The side of the pbuffer that is each context's default framebuffer.
pub const PBUFFER_SIDE: i32 = 4;

/// Runs `work` in a new GL 3.3 context that has a vertex array bound and packs pixels tightly.
pub fn with_context<T>(screen: Screen, profile: Profile, work: impl FnOnce() -> T) -> T {
    let context = Context::new(screen, Request::Desktop([3, 3], profile)).with_pbuffer([PBUFFER_SIDE; 2]);
    context.make_current();
    call!(glBindVertexArray(generate!(glGenVertexArrays)));
    call!(glPixelStorei(glow::PACK_ALIGNMENT, 1));
    call!(glPixelStorei(glow::UNPACK_ALIGNMENT, 1));
    call!(glDisable(glow::DITHER));
    work()
}

/// Runs `work` with a capability on.
pub fn enabled<T>(capability: u32, work: impl FnOnce() -> T) -> T {
    call!(glEnable(capability));
    let result = work();
    call!(glDisable(capability));
    result
}

/// What a query of this target gives for `work`.
pub fn counted(target: u32, work: impl FnOnce()) -> f64 {
    let query = generate!(glGenQueries);
    call!(glBeginQuery(target, query));
    work();
    call!(glEndQuery(target));
    let mut count = u32::MAX;
    call!(glGetQueryObjectuiv(query, glow::QUERY_RESULT, &raw mut count));
    count.into()
}
