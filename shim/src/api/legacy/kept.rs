//! Copies of what a command's pointers point to, for a display list.

use super::indices::index_layout;
use crate::api::Context;
use crate::backend::Target;
use crate::client;
use crate::emulate::{Direction, Span, Transfer};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::pixels::Layout;
use crate::state::buffer::{BufferBinding, BufferTarget};
use crate::state::legacy::evaluators::{COMPONENTS, map_named};
use crate::state::pixel_store::PixelStore;

/// In words, so that it suits any type. None stands for a null pointer.
#[derive(Default)]
pub struct Kept(Option<Vec<u64>>);

impl Kept {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self(Some(bytemuck::pod_collect_to_vec(bytes)))
    }

    /// Rows of whole bytes, each with its first pixel in the highest bit.
    pub(super) fn bitmap(width: GLsizei, bits: &[bool]) -> Self {
        let byte =
            |eight: &[bool]| eight.iter().zip(0..).fold(0, |byte, (&bit, place)| byte | u8::from(bit) << (7 - place));
        let rows = bits.chunks(width.max(1) as usize);
        Self::of(&rows.flat_map(|row| row.chunks(8).map(byte)).collect::<Vec<u8>>())
    }

    pub fn as_ptr<T>(&self) -> *const T {
        self.0.as_ref().map_or(std::ptr::null(), |words| words.as_ptr().cast())
    }

    /// With a bad count nothing is kept, and the command raises its error when the list runs.
    ///
    /// # Safety
    /// The pointer is null, or there are that many values.
    pub unsafe fn values<T>(pointer: *const T, count: i64) -> Result<Self> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { client::input(pointer.cast::<u8>(), count.saturating_mul(size_of::<T>() as i64)) };
        Ok(bytes.map(Self::of).unwrap_or_default())
    }

    /// # Safety
    /// These are the arguments of `glCallLists`.
    pub unsafe fn names(count: GLsizei, ty: GLenum, names: *const c_void) -> Result<Self> {
        let each = super::lists::name_bytes(ty).unwrap_or(0);
        // SAFETY: the caller's promise.
        unsafe { Self::values(names.cast::<u8>(), i64::from(count) * each as i64) }
    }

    pub fn parameter_length(pname: GLenum) -> i64 {
        use gl::*;
        match pname {
            AMBIENT | DIFFUSE | SPECULAR | EMISSION | AMBIENT_AND_DIFFUSE | POSITION | LIGHT_MODEL_AMBIENT
            | FOG_COLOR => 4,
            TEXTURE_ENV_COLOR | OBJECT_PLANE | EYE_PLANE | TEXTURE_BORDER_COLOR | TEXTURE_SWIZZLE_RGBA => 4,
            PATCH_DEFAULT_OUTER_LEVEL => 4,
            SPOT_DIRECTION | COLOR_INDEXES | POINT_DISTANCE_ATTENUATION => 3,
            PATCH_DEFAULT_INNER_LEVEL => 2,
            _ => 1,
        }
    }

    /// Each axis is a stride and an order.
    pub fn map_length<const N: usize>(target: GLenum, axes: [[GLint; 2]; N]) -> i64 {
        super::evaluators::check_map(target, axes).map_or(0, |_| {
            let last: i64 = axes.iter().map(|&[stride, order]| i64::from(stride) * i64::from(order - 1)).sum();
            last + map_named(target).map_or(0, |(_, kind)| COMPONENTS[kind] as i64)
        })
    }

    /// A proxy's image is tried at once, even while a list is compiled.
    pub fn is_proxy(target: GLenum) -> bool {
        Target::of_proxy(target).is_some()
    }
}

impl Context {
    /// # Safety
    /// With no pixel buffer, the pointer is null or has the image.
    pub unsafe fn keep_pixels<const N: usize>(
        &mut self,
        size: [GLsizei; N],
        format: GLenum,
        ty: GLenum,
        pixels: *const c_void,
    ) -> Result<Kept> {
        let sides: Result<Vec<u32>> = size.iter().map(|&side| Ok(client::size(side)? as u32)).collect();
        let layout = if self.are_indices(format, ty) { index_layout(ty) } else { Layout::new(format, ty) };
        let (Ok(layout), Ok(sides)) = (layout, sides) else { return Ok(Kept::default()) };
        let size = std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1));
        if ty == gl::BITMAP {
            let [width, height, depth] = size.map(u32::cast_signed);
            // SAFETY: the caller's promise.
            return unsafe { self.keep_bitmap([width, height.saturating_mul(depth)], pixels.cast()) };
        }
        // SAFETY: the caller's promise.
        let transfer = unsafe { Transfer::new(&self.state, Direction::Unpack, layout, (N as u8, size), pixels)? };
        // Scales and maps are those of the time when the list runs.
        Ok(if transfer.span.is_null() {
            Kept::default()
        } else {
            Kept::of(&self.renderer.unpack_unchanged(&transfer)?.bytes)
        })
    }

    /// # Safety
    /// With no pixel buffer, the pointer is null or has that many bytes.
    pub unsafe fn keep_span(&mut self, length: GLsizei, start: *const c_void) -> Result<Kept> {
        // SAFETY: the caller's promise.
        let span = unsafe { Span::new(&self.state, Direction::Unpack, start, client::size(length)?)? };
        Ok(if span.is_null() { Kept::default() } else { Kept::of(&self.renderer.read_span(&span)?) })
    }

    /// # Safety
    /// With no pixel buffer, the pointer is null or has the bitmap.
    pub unsafe fn keep_bitmap(&mut self, size: [GLsizei; 2], start: *const GLubyte) -> Result<Kept> {
        // SAFETY: the caller's promise.
        let bits = match unsafe { self.unpack_bitmap(size, start) } {
            Err(Error::InvalidValue) | Ok(None) => return Ok(Kept::default()),
            bits => bits?.unwrap_or_default(),
        };
        Ok(Kept::bitmap(size[0], &bits))
    }

    /// Runs commands whose pixels are ours, with no gaps and in no buffer.
    pub fn with_plain_pixels<T>(&mut self, commands: impl FnOnce(&mut Self) -> T) -> T {
        const TARGETS: [BufferTarget; 2] = [BufferTarget::PixelPack, BufferTarget::PixelUnpack];
        let (stores, plain) = (self.state.pixels, PixelStore { alignment: 1, ..PixelStore::default() });
        (self.state.pixels.pack, self.state.pixels.unpack) = (plain, plain);
        let buffers = TARGETS.map(|target| std::mem::replace(self.state.buffer_at_mut(target), BufferBinding::NONE));
        let outcome = commands(self);
        self.state.pixels = stores;
        TARGETS.into_iter().zip(buffers).for_each(|(target, buffer)| *self.state.buffer_at_mut(target) = buffer);
        outcome
    }
}
