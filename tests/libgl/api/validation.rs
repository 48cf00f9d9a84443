//! A bad call raises the error that the GL 4.6 specification names for it, and changes nothing.
//!
//! Each call in a table has one fault, since GL leaves open which error a call with several raises.

use std::fmt::Debug;

use glow::*;

use crate::harness::*;

/// Neither an enum nor an object's name.
const BAD: u32 = 0x7777;
const RED_TEXELS: [[u8; 4]; 16] = [[255, 0, 0, 255]; 16];
const BLUE_TEXELS: [[u8; 4]; 16] = [[0, 0, 255, 255]; 16];

/// Makes each call of a table. `$observe` reads what a call could change, before it and after it.
macro_rules! refuses {
    ($observe:expr; $($error:ident: $command:ident $arguments:tt $(-> $returns:ty)?,)+) => {{
        let faults = [$(
            check_refusal(stringify!($command $arguments), $error, &$observe, &|| {
                call!($command $arguments $(-> $returns)?);
            }),
        )+];
        let faults: Vec<String> = faults.into_iter().flatten().collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }};
}

/// What is wrong with the outcome of a bad call, if anything.
fn check_refusal<T: PartialEq + Debug>(
    text: &str,
    expected: u32,
    observe: &dyn Fn() -> T,
    bad_call: &dyn Fn(),
) -> Option<String> {
    let before = observe();
    assert_eq!(error(), NO_ERROR, "before {text}");
    bad_call();
    let (raised, after) = (error(), observe());
    if raised != expected {
        return Some(format!("{text} raised {raised:#x}, not {expected:#x}"));
    }
    (after != before).then(|| format!("{text} changed {before:?} to {after:?}"))
}

/// Pieces of state that have up to four values each.
fn state_of(names: &[u32]) -> Vec<[f32; 4]> {
    let read = |&name: &u32| {
        let mut values = [0.0; 4];
        call!(glGetFloatv(name, values.as_mut_ptr()));
        values
    };
    names.iter().map(read).collect()
}

/// A new buffer of 16 bytes, left bound.
fn buffer(target: u32) -> u32 {
    let name = generate!(glGenBuffers);
    call!(glBindBuffer(target, name));
    call!(glBufferData(target, 16isize, b"0123456789abcdef".as_ptr(), STATIC_DRAW));
    name
}

fn immutable_buffer(target: u32, flags: u32) -> u32 {
    let name = buffer(target);
    call!(glBufferStorage(target, 16isize, b"0123456789abcdef".as_ptr(), flags));
    name
}

fn buffer_parameters(name: u32) -> [i32; 7] {
    let storage = [BUFFER_SIZE, BUFFER_USAGE, BUFFER_IMMUTABLE_STORAGE];
    let map = [BUFFER_MAPPED, BUFFER_ACCESS_FLAGS, BUFFER_MAP_OFFSET, BUFFER_MAP_LENGTH];
    let mut values = [-1; 7];
    for (pname, value) in storage.into_iter().chain(map).zip(&mut values) {
        call!(glGetNamedBufferParameteriv(name, pname, &raw mut *value));
    }
    values
}

fn buffer_bytes(name: u32) -> [u8; 16] {
    let mut bytes = [0; 16];
    call!(glGetNamedBufferSubData(name, 0isize, 16isize, bytes.as_mut_ptr()));
    bytes
}

/// A new immutable texture of 4 by 4 texels and two levels.
fn storage(format: u32) -> u32 {
    let name = generate!(glGenTextures);
    call!(glBindTexture(TEXTURE_2D, name));
    call!(glTexStorage2D(TEXTURE_2D, 2, format, 4, 4));
    name
}

fn filled(texels: [[u8; 4]; 16]) -> u32 {
    let name = storage(RGBA8);
    call!(glTexSubImage2D(TEXTURE_2D, 0, 0, 0, 4, 4, RGBA, UNSIGNED_BYTE, texels.as_ptr()));
    name
}

fn colors_of(texture: u32) -> [[u8; 4]; 16] {
    let mut texels = [[0; 4]; 16];
    call!(glGetTextureImage(texture, 0, RGBA, UNSIGNED_BYTE, 64, texels.as_mut_ptr()));
    texels
}

fn multisampled_renderbuffer() -> u32 {
    let name = generate!(glCreateRenderbuffers);
    call!(glNamedRenderbufferStorageMultisample(name, 4, RGBA8, 4, 4));
    name
}

/// A new framebuffer that lacks any attachment, left bound.
fn incomplete_framebuffer() -> u32 {
    let name = generate!(glCreateFramebuffers);
    call!(glBindFramebuffer(FRAMEBUFFER, name));
    name
}

#[test]
fn buffers() {
    with_context(|| {
        let names = [buffer(ARRAY_BUFFER), immutable_buffer(COPY_WRITE_BUFFER, 0)];
        let (plain, data) = (names[0], [7u8; 32].as_ptr());
        let points = integer(MAX_UNIFORM_BUFFER_BINDINGS);
        let observe = || {
            let bindings = state_of(&[ARRAY_BUFFER_BINDING, UNIFORM_BUFFER_BINDING]);
            (names.map(buffer_parameters), names.map(buffer_bytes), bindings)
        };
        refuses! { observe;
            INVALID_ENUM: glBindBuffer(BAD, plain),
            INVALID_VALUE: glDeleteBuffers(-1, &plain),
            INVALID_ENUM: glBufferData(ARRAY_BUFFER, 4isize, data, BAD),
            INVALID_VALUE: glBufferData(ARRAY_BUFFER, -1isize, data, STATIC_DRAW),
            INVALID_OPERATION: glBufferData(UNIFORM_BUFFER, 4isize, data, STATIC_DRAW),
            INVALID_OPERATION: glBufferData(COPY_WRITE_BUFFER, 4isize, data, STATIC_DRAW),
            INVALID_OPERATION: glNamedBufferData(BAD, 4isize, data, STATIC_DRAW),
            INVALID_VALUE: glBufferStorage(ARRAY_BUFFER, 0isize, data, 0),
            INVALID_VALUE: glBufferStorage(ARRAY_BUFFER, 4isize, data, MAP_PERSISTENT_BIT),
            INVALID_VALUE: glBufferStorage(ARRAY_BUFFER, 4isize, data, MAP_READ_BIT | MAP_COHERENT_BIT),
            INVALID_OPERATION: glBufferStorage(COPY_WRITE_BUFFER, 4isize, data, 0),
            INVALID_VALUE: glBufferSubData(ARRAY_BUFFER, -1isize, 4isize, data),
            INVALID_VALUE: glBufferSubData(ARRAY_BUFFER, 13isize, 4isize, data),
            INVALID_VALUE: glBufferSubData(ARRAY_BUFFER, isize::MAX, 4isize, data),
            INVALID_OPERATION: glBufferSubData(COPY_WRITE_BUFFER, 0isize, 4isize, data),
            INVALID_VALUE: glCopyBufferSubData(ARRAY_BUFFER, COPY_WRITE_BUFFER, 1isize, 0isize, 16isize),
            INVALID_VALUE: glCopyBufferSubData(ARRAY_BUFFER, COPY_WRITE_BUFFER, 0isize, 1isize, 16isize),
            INVALID_VALUE: glCopyBufferSubData(ARRAY_BUFFER, ARRAY_BUFFER, 0isize, 3isize, 4isize),
            INVALID_ENUM: glClearBufferData(ARRAY_BUFFER, DEPTH_COMPONENT16, RED, UNSIGNED_BYTE, data),
            INVALID_VALUE: glClearBufferSubData(ARRAY_BUFFER, RGBA8, 2isize, 4isize, RGBA, UNSIGNED_BYTE, data),
            INVALID_ENUM: glBindBufferBase(ARRAY_BUFFER, 0, names[1]),
            INVALID_VALUE: glBindBufferBase(UNIFORM_BUFFER, points, plain),
            INVALID_VALUE: glBindBufferRange(UNIFORM_BUFFER, 0, plain, 0isize, 0isize),
            INVALID_VALUE: glBindBufferRange(UNIFORM_BUFFER, 0, plain, 1isize, 4isize),
        }
    });
}

#[test]
fn maps() {
    with_context(|| {
        let names = [buffer(ARRAY_BUFFER), immutable_buffer(COPY_WRITE_BUFFER, MAP_READ_BIT)];
        let (read, write) = (MAP_READ_BIT, MAP_WRITE_BIT);
        let observe = || names.map(buffer_parameters);
        refuses! { observe;
            INVALID_ENUM: glMapBuffer(ARRAY_BUFFER, BAD) -> usize,
            INVALID_VALUE: glMapBufferRange(ARRAY_BUFFER, -1isize, 4isize, read) -> usize,
            INVALID_VALUE: glMapBufferRange(ARRAY_BUFFER, 13isize, 4isize, read) -> usize,
            INVALID_VALUE: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, read | 1 << 20) -> usize,
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 0isize, read) -> usize,
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, 0) -> usize,
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, read | MAP_INVALIDATE_RANGE_BIT) -> usize,
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, read | MAP_UNSYNCHRONIZED_BIT) -> usize,
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, read | MAP_FLUSH_EXPLICIT_BIT) -> usize,
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, write | MAP_PERSISTENT_BIT) -> usize,
            INVALID_OPERATION: glMapBufferRange(COPY_WRITE_BUFFER, 0isize, 4isize, write) -> usize,
            INVALID_OPERATION: glFlushMappedBufferRange(ARRAY_BUFFER, 0isize, 4isize),
            INVALID_OPERATION: glUnmapBuffer(ARRAY_BUFFER) -> u8,
        }

        call!(glMapBufferRange(ARRAY_BUFFER, 4isize, 8isize, write | MAP_FLUSH_EXPLICIT_BIT) -> usize);
        call!(glMapBufferRange(COPY_WRITE_BUFFER, 0isize, 4isize, read) -> usize);
        let spare = buffer(COPY_READ_BUFFER);
        refuses! { observe;
            INVALID_OPERATION: glMapBufferRange(ARRAY_BUFFER, 0isize, 4isize, write) -> usize,
            INVALID_OPERATION: glBufferSubData(ARRAY_BUFFER, 4isize, 4isize, [7u8; 4].as_ptr()),
            INVALID_OPERATION: glCopyNamedBufferSubData(spare, names[0], 0isize, 4isize, 4isize),
            INVALID_VALUE: glFlushMappedBufferRange(ARRAY_BUFFER, 5isize, 4isize),
            INVALID_OPERATION: glFlushMappedBufferRange(COPY_WRITE_BUFFER, 0isize, 4isize),
        }
        assert_eq!(call!(glUnmapBuffer(ARRAY_BUFFER) -> u8), 1);
        assert_eq!(&buffer_bytes(names[0]), b"0123456789abcdef");
    });
}

#[test]
fn sync_objects() {
    with_context(|| {
        let [sync, deleted] = [(); 2].map(|()| call!(glFenceSync(SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize));
        call!(glDeleteSync(deleted));
        let out = std::cell::Cell::new(-1);
        let observe = || ([sync, deleted].map(|sync| call!(glIsSync(sync) -> u8)), out.get());
        refuses! { observe;
            INVALID_ENUM: glFenceSync(BAD, 0) -> usize,
            INVALID_VALUE: glFenceSync(SYNC_GPU_COMMANDS_COMPLETE, 1) -> usize,
            INVALID_VALUE: glDeleteSync(deleted),
            INVALID_VALUE: glClientWaitSync(deleted, 0, 0u64) -> u32,
            INVALID_VALUE: glClientWaitSync(sync, 2, 0u64) -> u32,
            INVALID_VALUE: glWaitSync(deleted, 0, TIMEOUT_IGNORED),
            INVALID_VALUE: glWaitSync(sync, 1, TIMEOUT_IGNORED),
            INVALID_VALUE: glWaitSync(sync, 0, 5u64),
            INVALID_VALUE: glGetSynciv(deleted, SYNC_STATUS, 1, NULL, out.as_ptr()),
            INVALID_VALUE: glGetSynciv(sync, SYNC_STATUS, -1, NULL, out.as_ptr()),
            INVALID_ENUM: glGetSynciv(sync, BAD, 1, NULL, out.as_ptr()),
        }
        assert_eq!((call!(glClientWaitSync(deleted, 0, 0u64) -> u32), error()), (WAIT_FAILED, INVALID_VALUE));
    });
}

#[test]
fn framebuffers() {
    with_context(|| {
        let (other, renderbuffer) = (storage(RGBA8), multisampled_renderbuffer());
        call!(glBindRenderbuffer(RENDERBUFFER, renderbuffer));
        framebuffer(&[(COLOR_ATTACHMENT0, storage(RGBA8))]);
        let (first, beyond) = (COLOR_ATTACHMENT0, COLOR_ATTACHMENT0 + integer(MAX_COLOR_ATTACHMENTS) as u32);
        let (too_many, too_wide) = (integer(MAX_DRAW_BUFFERS) + 1, integer(MAX_RENDERBUFFER_SIZE) + 1);
        let observe = || {
            let (mut attached, mut width) = (0, 0);
            let name = FRAMEBUFFER_ATTACHMENT_OBJECT_NAME;
            call!(glGetFramebufferAttachmentParameteriv(FRAMEBUFFER, first, name, &raw mut attached));
            call!(glGetRenderbufferParameteriv(RENDERBUFFER, RENDERBUFFER_WIDTH, &raw mut width));
            (attached, width, state_of(&[DRAW_FRAMEBUFFER_BINDING, DRAW_BUFFER0, DRAW_BUFFER1, READ_BUFFER]))
        };
        refuses! { observe;
            INVALID_ENUM: glBindFramebuffer(BAD, 0),
            INVALID_ENUM: glCheckFramebufferStatus(BAD) -> u32,
            INVALID_ENUM: glFramebufferTexture2D(BAD, first, TEXTURE_2D, other, 0),
            INVALID_ENUM: glFramebufferTexture2D(FRAMEBUFFER, BAD, TEXTURE_2D, other, 0),
            INVALID_OPERATION: glFramebufferTexture2D(FRAMEBUFFER, beyond, TEXTURE_2D, other, 0),
            INVALID_OPERATION: glFramebufferTexture2D(FRAMEBUFFER, first, TEXTURE_2D, BAD, 0),
            INVALID_OPERATION: glFramebufferTexture2D(FRAMEBUFFER, first, TEXTURE_RECTANGLE, other, 0),
            INVALID_VALUE: glFramebufferTexture2D(FRAMEBUFFER, first, TEXTURE_2D, other, -1),
            INVALID_OPERATION: glFramebufferTextureLayer(FRAMEBUFFER, first, other, 0, 0),
            INVALID_ENUM: glFramebufferRenderbuffer(FRAMEBUFFER, first, BAD, renderbuffer),
            INVALID_OPERATION: glFramebufferRenderbuffer(FRAMEBUFFER, first, RENDERBUFFER, BAD),
            INVALID_OPERATION: glNamedFramebufferTexture(BAD, first, other, 0),
            INVALID_ENUM: glRenderbufferStorage(RENDERBUFFER, BAD, 2, 2),
            INVALID_VALUE: glRenderbufferStorage(RENDERBUFFER, RGBA8, -1, 2),
            INVALID_VALUE: glRenderbufferStorage(RENDERBUFFER, RGBA8, too_wide, 2),
            INVALID_ENUM: glDrawBuffer(BAD),
            INVALID_OPERATION: glDrawBuffer(BACK),
            INVALID_VALUE: glDrawBuffers(too_many, [NONE; 64].as_ptr()),
            INVALID_ENUM: glDrawBuffers(2, [NONE, FRONT_AND_BACK].as_ptr()),
            INVALID_OPERATION: glDrawBuffers(2, [first, first].as_ptr()),
            INVALID_OPERATION: glDrawBuffers(2, [NONE, beyond].as_ptr()),
            INVALID_ENUM: glReadBuffer(BAD),
            INVALID_OPERATION: glReadBuffer(BACK),
        }

        call!(glBindFramebuffer(FRAMEBUFFER, 0));
        refuses! { || state_of(&[DRAW_BUFFER0, READ_BUFFER]);
            INVALID_OPERATION: glFramebufferTexture2D(FRAMEBUFFER, first, TEXTURE_2D, other, 0),
            INVALID_OPERATION: glDrawBuffer(first),
            INVALID_OPERATION: glReadBuffer(first),
        }
    });
}

#[test]
fn blits() {
    with_context(|| {
        let with_depth = |color, depth| framebuffer(&[(COLOR_ATTACHMENT0, color), (DEPTH_ATTACHMENT, storage(depth))]);
        let target = filled(RED_TEXELS);
        let (from, to) = (with_depth(filled(BLUE_TEXELS), DEPTH_COMPONENT16), with_depth(target, DEPTH_COMPONENT16));
        let float_depth = with_depth(filled(BLUE_TEXELS), DEPTH_COMPONENT32F);
        let [unsigned, signed] = [RGBA8UI, RGBA8I].map(|format| framebuffer(&[(COLOR_ATTACHMENT0, storage(format))]));
        let [empty, samples] = [(); 2].map(|()| incomplete_framebuffer());
        call!(glNamedFramebufferRenderbuffer(samples, COLOR_ATTACHMENT0, RENDERBUFFER, multisampled_renderbuffer()));
        let (color, both) = (COLOR_BUFFER_BIT, COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT);
        refuses! { || colors_of(target);
            INVALID_VALUE: glBlitNamedFramebuffer(from, to, 0, 0, 4, 4, 0, 0, 4, 4, color | 1, NEAREST),
            INVALID_ENUM: glBlitNamedFramebuffer(from, to, 0, 0, 4, 4, 0, 0, 4, 4, color, BAD),
            INVALID_OPERATION: glBlitNamedFramebuffer(BAD, to, 0, 0, 4, 4, 0, 0, 4, 4, color, NEAREST),
            INVALID_OPERATION: glBlitNamedFramebuffer(from, to, 0, 0, 4, 4, 0, 0, 4, 4, both, LINEAR),
            INVALID_OPERATION: glBlitNamedFramebuffer(float_depth, to, 0, 0, 4, 4, 0, 0, 4, 4, both, NEAREST),
            INVALID_OPERATION: glBlitNamedFramebuffer(unsigned, to, 0, 0, 4, 4, 0, 0, 4, 4, color, NEAREST),
            INVALID_OPERATION: glBlitNamedFramebuffer(unsigned, signed, 0, 0, 4, 4, 0, 0, 4, 4, color, NEAREST),
            INVALID_OPERATION: glBlitNamedFramebuffer(signed, signed, 0, 0, 2, 2, 2, 2, 4, 4, color, LINEAR),
            INVALID_OPERATION: glBlitNamedFramebuffer(samples, to, 0, 0, 2, 2, 0, 0, 4, 4, color, NEAREST),
            INVALID_FRAMEBUFFER_OPERATION: glBlitNamedFramebuffer(empty, to, 0, 0, 4, 4, 0, 0, 4, 4, color, NEAREST),
            INVALID_FRAMEBUFFER_OPERATION: glBlitNamedFramebuffer(from, empty, 0, 0, 4, 4, 0, 0, 4, 4, color, NEAREST),
        }
        call!(glBlitNamedFramebuffer(from, to, 0, 0, 4, 4, 0, 0, 4, 4, both, NEAREST));
        assert_eq!(colors_of(target), BLUE_TEXELS);
    });
}

#[test]
fn clears() {
    with_context(|| {
        let target = filled(RED_TEXELS);
        framebuffer(&[(COLOR_ATTACHMENT0, target)]);
        let (zeros, buffers) = ([0u32; 4].as_ptr(), integer(MAX_DRAW_BUFFERS));
        refuses! { || colors_of(target);
            INVALID_VALUE: glClear(COLOR_BUFFER_BIT | 1),
            INVALID_ENUM: glClearBufferfv(STENCIL, 0, zeros),
            INVALID_ENUM: glClearBufferiv(DEPTH, 0, zeros),
            INVALID_ENUM: glClearBufferuiv(STENCIL, 0, zeros),
            INVALID_ENUM: glClearBufferfi(COLOR, 0, 0f32, 0),
            INVALID_VALUE: glClearBufferfv(COLOR, -1, zeros),
            INVALID_VALUE: glClearBufferfv(COLOR, buffers, zeros),
            INVALID_VALUE: glClearBufferfv(DEPTH, 1, zeros),
            INVALID_VALUE: glClearBufferfi(DEPTH_STENCIL, 1, 0f32, 0),
            INVALID_OPERATION: glClearNamedFramebufferfv(BAD, COLOR, 0, zeros),
            INVALID_OPERATION: glClearTexImage(0, 0, RGBA, UNSIGNED_BYTE, zeros),
            INVALID_OPERATION: glClearTexImage(target, 0, DEPTH_COMPONENT, FLOAT, zeros),
            INVALID_OPERATION: glClearTexImage(target, 0, RGBA_INTEGER, UNSIGNED_BYTE, zeros),
            INVALID_OPERATION: glClearTexSubImage(target, 0, 1, 0, 0, 4, 4, 1, RGBA, UNSIGNED_BYTE, zeros),
        }

        // Colours are no depth, so the framebuffer is no longer complete.
        call!(glFramebufferTexture2D(FRAMEBUFFER, DEPTH_ATTACHMENT, TEXTURE_2D, storage(RGBA8), 0));
        refuses! { || colors_of(target);
            INVALID_FRAMEBUFFER_OPERATION: glClear(COLOR_BUFFER_BIT),
            INVALID_FRAMEBUFFER_OPERATION: glClearBufferfv(COLOR, 0, zeros),
        }
    });
}

#[test]
fn views() {
    with_context(|| {
        let (original, bound) = (storage(RGBA8), generate!(glGenTextures));
        call!(glBindTexture(TEXTURE_2D, bound));
        let (mutable, view) = (texture(RGBA8, [4, 4], RGBA_BYTES, &RED_TEXELS), generate!(glGenTextures));
        let observe = || call!(glIsTexture(view) -> u8);
        refuses! { observe;
            INVALID_VALUE: glTextureView(0, TEXTURE_2D, original, RGBA8, 0, 1, 0, 1),
            INVALID_OPERATION: glTextureView(BAD, TEXTURE_2D, original, RGBA8, 0, 1, 0, 1),
            INVALID_OPERATION: glTextureView(bound, TEXTURE_2D, original, RGBA8, 0, 1, 0, 1),
            INVALID_VALUE: glTextureView(view, TEXTURE_2D, BAD, RGBA8, 0, 1, 0, 1),
            INVALID_OPERATION: glTextureView(view, TEXTURE_2D, mutable, RGBA8, 0, 1, 0, 1),
            INVALID_OPERATION: glTextureView(view, TEXTURE_3D, original, RGBA8, 0, 1, 0, 1),
            INVALID_OPERATION: glTextureView(view, TEXTURE_2D, original, RG8, 0, 1, 0, 1),
            INVALID_VALUE: glTextureView(view, TEXTURE_2D, original, RGBA8, 2, 1, 0, 1),
            INVALID_VALUE: glTextureView(view, TEXTURE_2D, original, RGBA8, 0, 1, 1, 1),
            INVALID_VALUE: glTextureView(view, TEXTURE_2D, original, RGBA8, 0, 1, 0, 2),
        }
        call!(glTextureView(view, TEXTURE_2D, original, R32F, 0, 1, 0, 1));
        assert_eq!(observe(), 1);
    });
}

#[test]
fn image_copies() {
    with_context(|| {
        let (from, to, narrow) = (filled(BLUE_TEXELS), filled(RED_TEXELS), storage(RG8));
        let samples = multisampled_renderbuffer();
        let incomplete = texture(RGBA8, [4, 4], RGBA_BYTES, &BLUE_TEXELS);
        call!(glTexParameteri(TEXTURE_2D, TEXTURE_BASE_LEVEL, 1));
        let lacks_mipmap = texture(RGBA8, [4, 4], RGBA_BYTES, &BLUE_TEXELS);
        call!(glTexParameteri(TEXTURE_2D, TEXTURE_MIN_FILTER, LINEAR_MIPMAP_LINEAR));
        let flat = TEXTURE_2D;
        refuses! { || colors_of(to);
            INVALID_ENUM: glCopyImageSubData(from, TEXTURE_BUFFER, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_ENUM: glCopyImageSubData(from, TEXTURE_3D, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_VALUE: glCopyImageSubData(BAD, flat, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_VALUE: glCopyImageSubData(from, flat, 2, 0, 0, 0, to, flat, 0, 0, 0, 0, 1, 1, 1),
            INVALID_VALUE: glCopyImageSubData(from, flat, 0, 1, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_VALUE: glCopyImageSubData(from, flat, 0, 0, 0, 0, to, flat, 0, 0, -1, 0, 4, 4, 1),
            INVALID_VALUE: glCopyImageSubData(from, flat, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 2),
            INVALID_OPERATION: glCopyImageSubData(narrow, flat, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_OPERATION: glCopyImageSubData(incomplete, flat, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_OPERATION: glCopyImageSubData(lacks_mipmap, flat, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_OPERATION: glCopyImageSubData(from, flat, 0, 0, 0, 0, lacks_mipmap, flat, 0, 0, 0, 0, 4, 4, 1),
            INVALID_OPERATION: glCopyImageSubData(samples, RENDERBUFFER, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1),
        }
        call!(glTextureParameteri(lacks_mipmap, TEXTURE_MIN_FILTER, LINEAR));
        call!(glCopyImageSubData(lacks_mipmap, flat, 0, 0, 0, 0, to, flat, 0, 0, 0, 0, 4, 4, 1));
        assert_eq!(colors_of(to), BLUE_TEXELS);
    });
}

#[test]
fn draws() {
    with_context(|| {
        let target = filled(RED_TEXELS);
        let complete = framebuffer(&[(COLOR_ATTACHMENT0, target)]);
        use_program(&[(VERTEX_SHADER, COVER), (FRAGMENT_SHADER, "out vec4 c; void main() { c = vec4(0, 0, 1, 1); }")]);
        call!(glBindVertexArray(generate!(glGenVertexArrays)));
        buffer(ELEMENT_ARRAY_BUFFER);
        call!(glBufferData(ELEMENT_ARRAY_BUFFER, 3isize, [0u8, 1, 2].as_ptr(), STATIC_DRAW));
        buffer(DRAW_INDIRECT_BUFFER);
        call!(glBufferData(DRAW_INDIRECT_BUFFER, 20isize, [3u32, 1, 0, 0, 0].as_ptr(), STATIC_DRAW));
        let observe = || colors_of(target);
        refuses! { observe;
            INVALID_ENUM: glDrawArrays(BAD, 0, 3),
            INVALID_VALUE: glDrawArrays(TRIANGLES, 0, -3),
            INVALID_VALUE: glDrawArraysInstanced(TRIANGLES, 0, 3, -1),
            INVALID_OPERATION: glDrawArrays(PATCHES, 0, 3),
            INVALID_VALUE: glMultiDrawArrays(TRIANGLES, [0, 0].as_ptr(), [3, -3].as_ptr(), 2),
            INVALID_VALUE: glMultiDrawArrays(TRIANGLES, [0].as_ptr(), [3].as_ptr(), -1),
            INVALID_ENUM: glDrawElements(TRIANGLES, 3, FLOAT, NULL),
            INVALID_VALUE: glDrawElements(TRIANGLES, -3, UNSIGNED_BYTE, NULL),
            INVALID_VALUE: glDrawRangeElements(TRIANGLES, 2, 0, 3, UNSIGNED_BYTE, NULL),
            INVALID_VALUE: glDrawArraysIndirect(TRIANGLES, 2usize),
            INVALID_OPERATION: glDrawArraysIndirect(TRIANGLES, 8usize),
            INVALID_OPERATION: glMultiDrawArraysIndirect(TRIANGLES, NULL, 2, 0),
            INVALID_VALUE: glMultiDrawArraysIndirect(TRIANGLES, NULL, 1, 18),
        }

        call!(glMapBuffer(ELEMENT_ARRAY_BUFFER, READ_ONLY) -> usize);
        refuses! { observe;
            INVALID_OPERATION: glDrawElements(TRIANGLES, 3, UNSIGNED_BYTE, NULL),
        }
        call!(glUnmapBuffer(ELEMENT_ARRAY_BUFFER) -> u8);

        incomplete_framebuffer();
        refuses! { observe;
            INVALID_FRAMEBUFFER_OPERATION: glDrawArrays(TRIANGLES, 0, 3),
            INVALID_FRAMEBUFFER_OPERATION: glDrawArraysIndirect(TRIANGLES, NULL),
        }
        call!(glBindFramebuffer(FRAMEBUFFER, complete));
        call!(glDrawElements(TRIANGLES, 3, UNSIGNED_BYTE, NULL));
        assert_eq!(observe(), BLUE_TEXELS);
    });
}

#[test]
fn raster_state() {
    with_context(|| {
        let (buffers, mask_words) = (integer(MAX_DRAW_BUFFERS), integer(MAX_SAMPLE_MASK_WORDS));
        let observe = || {
            let shapes = [VIEWPORT, SCISSOR_BOX, LINE_WIDTH, POINT_SIZE, CULL_FACE_MODE, FRONT_FACE, POLYGON_MODE];
            let vertices = [PROVOKING_VERTEX, CLIP_ORIGIN, CLIP_DEPTH_MODE, PATCH_VERTICES];
            let tests = [DEPTH_FUNC, STENCIL_FUNC, STENCIL_REF, STENCIL_FAIL, STENCIL_WRITEMASK];
            let colors = [BLEND, BLEND_SRC_RGB, BLEND_EQUATION_RGB, LOGIC_OP_MODE, COLOR_WRITEMASK];
            [&shapes[..], &vertices, &tests, &colors].map(state_of)
        };
        refuses! { observe;
            INVALID_ENUM: glEnable(BAD),
            INVALID_VALUE: glViewport(1, 1, -1, 2),
            INVALID_VALUE: glScissor(1, 1, 2, -1),
            INVALID_VALUE: glLineWidth(0f32),
            INVALID_VALUE: glPointSize(0f32),
            INVALID_ENUM: glCullFace(CW),
            INVALID_ENUM: glFrontFace(BACK),
            INVALID_ENUM: glPolygonMode(BAD, LINE),
            INVALID_ENUM: glPolygonMode(FRONT_AND_BACK, BAD),
            INVALID_ENUM: glProvokingVertex(BAD),
            INVALID_ENUM: glClipControl(UPPER_LEFT, BAD),
            INVALID_VALUE: glPatchParameteri(PATCH_VERTICES, 0),
            INVALID_VALUE: glSampleMaski(mask_words, 0),
            INVALID_ENUM: glDepthFunc(BAD),
            INVALID_ENUM: glStencilFunc(BAD, 1, 1),
            INVALID_ENUM: glStencilFuncSeparate(BAD, LESS, 1, 1),
            INVALID_ENUM: glStencilOp(INCR, KEEP, BAD),
            INVALID_ENUM: glStencilMaskSeparate(BAD, 1),
            INVALID_ENUM: glBlendFunc(SRC_ALPHA, BAD),
            INVALID_ENUM: glBlendEquationSeparate(MIN, BAD),
            INVALID_VALUE: glBlendFunciARB(buffers, SRC_ALPHA, ONE),
            INVALID_VALUE: glEnablei(BLEND, buffers),
            INVALID_VALUE: glColorMaski(buffers, 0u8, 0u8, 0u8, 0u8),
            INVALID_ENUM: glLogicOp(BAD),
        }
    });
}

#[test]
fn viewport_arrays() {
    with_context(|| {
        let count = integer(MAX_VIEWPORTS);
        let observe = || state_of(&[VIEWPORT, SCISSOR_BOX, DEPTH_RANGE]);
        refuses! { observe;
            INVALID_VALUE: glViewportIndexedf(count, 0f32, 0f32, 1f32, 1f32),
            INVALID_VALUE: glViewportArrayv(0, 2, [[1f32; 4], [1.0, 1.0, -1.0, 1.0]].as_ptr()),
            INVALID_VALUE: glScissorArrayv(count - 1, 2, [[1; 4]; 2].as_ptr()),
            INVALID_VALUE: glScissorIndexed(0, 1, 1, 1, -1),
            INVALID_VALUE: glDepthRangeIndexed(count, 0.25f64, 0.5f64),
            INVALID_VALUE: glEnablei(SCISSOR_TEST, count),
        }
    });
}

#[test]
fn pipelines_streams_and_counts() {
    with_context(|| {
        let (pipeline, query) = (generate!(glGenProgramPipelines), generate!(glGenQueries));
        let whole = use_program(&[(VERTEX_SHADER, "void main() { gl_Position = vec4(0); }")]);
        call!(glBindProgramPipeline(pipeline));
        buffer(DRAW_INDIRECT_BUFFER);
        buffer(PARAMETER_BUFFER);
        refuses! { || state_of(&[PROGRAM_PIPELINE_BINDING]);
            INVALID_OPERATION: glBindProgramPipeline(BAD),
            INVALID_OPERATION: glUseProgramStages(pipeline, VERTEX_SHADER_BIT, whole),
            INVALID_VALUE: glUseProgramStages(pipeline, 1 << 20, 0),
            INVALID_VALUE: glBeginQueryIndexed(PRIMITIVES_GENERATED, integer(MAX_VERTEX_STREAMS), query),
            INVALID_VALUE: glBeginQueryIndexed(SAMPLES_PASSED, 1, query),
            INVALID_OPERATION: glPauseTransformFeedback(),
            INVALID_OPERATION: glDrawTransformFeedback(POINTS, 0),
            INVALID_VALUE: glMultiDrawArraysIndirectCount(POINTS, NULL, 2isize, 1, 0),
            INVALID_OPERATION: glMultiDrawArraysIndirectCount(POINTS, NULL, 16isize, 1, 0),
        }
    });
}

#[test]
fn bounded_queries_write_nothing_past_their_room() {
    with_context(|| {
        const PIXEL_MAP_R_TO_R: u32 = 0x0C76;
        const MAP1_VERTEX_3: u32 = 0x0D97;
        const COEFF: u32 = 0x0A00;
        let room = std::cell::Cell::new([0x55u8; 128]);
        refuses! { || room.get();
            INVALID_OPERATION: glGetnPolygonStipple(127, room.as_ptr()),
            INVALID_OPERATION: glGetnPixelMapfv(PIXEL_MAP_R_TO_R, 3, room.as_ptr()),
            INVALID_OPERATION: glGetnMapfv(MAP1_VERTEX_3, COEFF, 11, room.as_ptr()),
        }
        call!(glGetnPolygonStipple(128, room.as_ptr()));
        assert_eq!(room.get(), [0xFF; 128]);
    });
}
