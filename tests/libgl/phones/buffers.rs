//! Buffer objects.

use glow as gl;

/// A new buffer, left bound to the target.
pub fn buffer<T>(target: u32, items: &[T]) -> u32 {
    let name = generate!(glGenBuffers);
    call!(glBindBuffer(target, name));
    call!(glBufferData(target, size_of_val(items), items.as_ptr(), gl::DYNAMIC_DRAW));
    name
}

/// A new texture of a new buffer, both left bound.
pub fn buffer_texture(internal: u32, bytes: &[u8]) -> u32 {
    let (texture, buffer) = (generate!(glGenTextures), buffer(gl::TEXTURE_BUFFER, bytes));
    call!(glBindTexture(gl::TEXTURE_BUFFER, texture));
    call!(glTexBuffer(gl::TEXTURE_BUFFER, internal, buffer));
    texture
}

/// What `work` adds to an atomic counter at binding 0.
pub fn atomic_count(work: impl FnOnce()) -> f64 {
    call!(glBindBufferBase(gl::ATOMIC_COUNTER_BUFFER, 0, buffer(gl::ATOMIC_COUNTER_BUFFER, &[0u32])));
    work();
    call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
    let mut count = u32::MAX;
    call!(glGetBufferSubData(gl::ATOMIC_COUNTER_BUFFER, 0isize, 4isize, &raw mut count));
    count.into()
}
