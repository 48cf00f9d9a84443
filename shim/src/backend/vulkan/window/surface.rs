//! A surface: its images, and the window that it may have.

use std::sync::atomic::{AtomicI32, Ordering};

use parking_lot::Mutex;

use super::configs;
use super::platform::{NativeWindow, Platform};
use super::swapchain::Window;
use crate::backend::vulkan::barriers::Serial;
use crate::backend::vulkan::faults::is_lost;
use crate::backend::vulkan::saving::save_if_due;
use crate::backend::vulkan::table::Owner;
use crate::backend::vulkan::timeline::wait_unlocked;
use crate::backend::vulkan::{Gpu, device, gpu, limits};
use crate::backend::window_system::{Error, Result, SurfaceDescription, SurfaceSetting, SurfaceTarget};
use crate::backend::{Outcome, SizedFormat, Target, TextureId, TextureSpec, WindowBuffers};
use crate::egl_enums::{self as egl, EGLint};
use crate::gl;

slotmap::new_key_type! { pub struct SurfaceKey; }

#[derive(Clone, Copy)]
pub struct SurfaceImages {
    pub buffers: WindowBuffers,
    pub color: TextureId,
    pub depth_stencil: Option<TextureId>,
    /// Of a window with several samples.
    pub resolved: Option<TextureId>,
}

pub struct Surface {
    key: SurfaceKey,
    is_pbuffer: bool,
    colorspace: EGLint,
    size: [AtomicI32; 2],
    swap_behavior: AtomicI32,
    swap_interval: AtomicI32,
    /// None once the surface is destroyed.
    window: Mutex<Option<Window>>,
    native: Mutex<Option<NativeWindow>>,
    /// The ends of the last two frames, the older first.
    frames: Mutex<[Serial; 2]>,
}

impl Gpu {
    fn make_images(
        &mut self,
        buffers: WindowBuffers,
        [width, height]: [u32; 2],
        is_shown: bool,
    ) -> Outcome<SurfaceImages> {
        let mut made = Vec::new();
        let mut make = |gpu: &mut Self, format: SizedFormat, samples| -> Outcome<TextureId> {
            // The front end holds a format that the device lacks in the same way.
            let can_be_attached = device::device().formats.by_gl.get(&format).is_some_and(|own| own.can_be_attached());
            let format = if can_be_attached {
                format
            } else {
                SizedFormat(if format.0 == gl::SRGB8 { gl::SRGB8_ALPHA8 } else { gl::RGBA8 })
            };
            let (target, size) =
                (if samples > 0 { Target::Multisample } else { Target::D2 }, [width.max(1), height.max(1), 1]);
            let spec = TextureSpec { target, format, size, levels: 1, samples, fixed_sample_locations: true };
            gpu.create_texture(Owner::BACK_END, &spec).inspect(|&texture| made.push(texture))
        };
        let color = buffers.color.expect("a config has colours");
        let images = make(self, color, buffers.samples).and_then(|texture| {
            let depth_stencil = buffers.depth_stencil.map(|format| make(self, format, buffers.samples)).transpose()?;
            let resolved = (is_shown && buffers.samples > 0).then(|| make(self, color, 0)).transpose()?;
            Ok(SurfaceImages { buffers, color: texture, depth_stencil, resolved })
        });
        images.inspect_err(|_| made.into_iter().for_each(|texture| self.destroy_texture(texture)))
    }

    fn destroy_images(&mut self, images: SurfaceImages) {
        let all = [Some(images.color), images.depth_stencil, images.resolved];
        all.into_iter().flatten().for_each(|texture| self.destroy_texture(texture));
    }
}

/// Gives the colour space.
fn check_attributes(description: &SurfaceDescription, is_pbuffer: bool) -> Result<EGLint> {
    let mut colorspace = egl::GL_COLORSPACE_LINEAR;
    for attribute in description.attributes {
        match (attribute.name, attribute.value as EGLint, is_pbuffer) {
            (egl::GL_COLORSPACE, value @ (egl::GL_COLORSPACE_LINEAR | egl::GL_COLORSPACE_SRGB), _) => {
                colorspace = value
            }
            (egl::RENDER_BUFFER, egl::BACK_BUFFER | egl::SINGLE_BUFFER, false)
            | (egl::LARGEST_PBUFFER | egl::MIPMAP_TEXTURE, _, true)
            | (egl::TEXTURE_FORMAT | egl::TEXTURE_TARGET, egl::NO_TEXTURE, true)
            | (egl::VG_COLORSPACE | egl::VG_ALPHA_FORMAT, ..) => {}
            _ => return Err(Error::BAD_ATTRIBUTE),
        }
    }
    Ok(colorspace)
}

impl Surface {
    /// # Safety
    /// A window is one of the platform's.
    pub unsafe fn new(
        platform: Platform,
        native: Option<NativeWindow>,
        description: &SurfaceDescription,
    ) -> Result<Self> {
        let (colorspace, mut buffers) =
            (check_attributes(description, native.is_none())?, configs::buffers(description.config));
        if colorspace == egl::GL_COLORSPACE_SRGB {
            buffers.color = Some(SizedFormat(match buffers.color {
                Some(SizedFormat(gl::RGBA8)) => gl::SRGB8_ALPHA8,
                Some(SizedFormat(gl::RGB8)) => gl::SRGB8,
                _ => return Err(Error::BAD_MATCH),
            }));
        }
        // SAFETY: the caller's promise.
        let window = native.map(|native| unsafe { Window::new(platform, native) }).transpose()?;
        let size = match (description.target, &window) {
            (SurfaceTarget::Pbuffer { width, height }, _) => [width as u32, height as u32],
            (_, window) => window.as_ref().and_then(|window| window.size().ok()).ok_or(Error::BAD_NATIVE_WINDOW)?,
        };
        if size.iter().any(|&side| side > limits::checked().renderbuffer_size) {
            return Err(Error::BAD_ALLOC);
        }
        let mut gpu = gpu();
        let images = gpu.make_images(buffers, size, window.is_some());
        let key = images.map(|images| gpu.surfaces.insert(images));
        drop(gpu);
        Ok(Self {
            key: key.map_err(|_| Error::BAD_ALLOC)?,
            is_pbuffer: window.is_none(),
            colorspace,
            size: size.map(|side| AtomicI32::new(side as EGLint)),
            swap_behavior: AtomicI32::new(egl::BUFFER_DESTROYED),
            swap_interval: AtomicI32::new(1),
            window: Mutex::new(window),
            native: Mutex::new(native),
            frames: Mutex::default(),
        })
    }

    pub fn window(&self) -> Option<NativeWindow> {
        *self.native.lock()
    }

    /// Android lets a window have only one producer, so this frees it for the next.
    pub fn leave_window(&self) {
        (*self.window.lock(), *self.native.lock()) = (None, None);
    }

    pub fn make_current(&self) -> SurfaceKey {
        if let Some(window) = &*self.window.lock() {
            // A lost window shows at the swap.
            let _ = self.follow(window);
        }
        self.key
    }

    /// Gives the images the window's size.
    fn follow(&self, window: &Window) -> Result {
        let size = window.size()?.map(|side| side.min(limits::checked().renderbuffer_size));
        if size == self.size.each_ref().map(|side| side.load(Ordering::Relaxed) as u32) || size.contains(&0) {
            return Ok(());
        }
        let mut gpu = gpu();
        let old = gpu.surfaces[self.key];
        gpu.surfaces[self.key] = gpu.make_images(old.buffers, size, true).map_err(|_| Error::BAD_ALLOC)?;
        gpu.destroy_images(old);
        self.size.iter().zip(size).for_each(|(side, new)| side.store(new as EGLint, Ordering::Relaxed));
        Ok(())
    }

    pub fn query(&self, name: EGLint) -> Result<Option<EGLint>> {
        Ok(Some(match name {
            egl::WIDTH => self.size[0].load(Ordering::Relaxed),
            egl::HEIGHT => self.size[1].load(Ordering::Relaxed),
            egl::GL_COLORSPACE => self.colorspace,
            egl::RENDER_BUFFER => egl::BACK_BUFFER,
            egl::SWAP_BEHAVIOR => self.swap_behavior.load(Ordering::Relaxed),
            egl::MULTISAMPLE_RESOLVE => egl::MULTISAMPLE_RESOLVE_DEFAULT,
            egl::HORIZONTAL_RESOLUTION | egl::VERTICAL_RESOLUTION | egl::PIXEL_ASPECT_RATIO => egl::UNKNOWN,
            egl::VG_ALPHA_FORMAT => egl::VG_ALPHA_FORMAT_NONPRE,
            egl::VG_COLORSPACE => egl::VG_COLORSPACE_sRGB,
            egl::LARGEST_PBUFFER | egl::MIPMAP_TEXTURE | egl::MIPMAP_LEVEL => return Ok(self.is_pbuffer.then_some(0)),
            egl::TEXTURE_FORMAT | egl::TEXTURE_TARGET => return Ok(self.is_pbuffer.then_some(egl::NO_TEXTURE)),
            _ => return Err(Error::BAD_ATTRIBUTE),
        }))
    }

    pub fn set(&self, setting: SurfaceSetting) -> Result {
        match setting {
            SurfaceSetting::SwapInterval(interval) => {
                self.swap_interval.store(interval.clamp(0, configs::GREATEST_SWAP_INTERVAL), Ordering::Relaxed);
            }
            SurfaceSetting::Attribute {
                name: egl::SWAP_BEHAVIOR,
                value: value @ (egl::BUFFER_DESTROYED | egl::BUFFER_PRESERVED),
            } => {
                self.swap_behavior.store(value, Ordering::Relaxed);
            }
            SurfaceSetting::Attribute { name: egl::MULTISAMPLE_RESOLVE, value: egl::MULTISAMPLE_RESOLVE_DEFAULT }
            | SurfaceSetting::Attribute { name: egl::MIPMAP_LEVEL, .. } => {}
            SurfaceSetting::Attribute { name: egl::SWAP_BEHAVIOR | egl::MULTISAMPLE_RESOLVE, .. } => {
                return Err(Error::BAD_PARAMETER);
            }
            SurfaceSetting::Attribute { .. } => return Err(Error::BAD_ATTRIBUTE),
        }
        Ok(())
    }

    pub fn present(&self) -> Result {
        // The frame goes first, so that it does not wait for the window's image.
        let mut gpu = gpu();
        gpu.submit();
        let (frame, mut frames) = (gpu.stream.newest(), self.frames.lock());
        drop(gpu);
        save_if_due();
        if let Some(window) = &mut *self.window.lock() {
            window.show(self.key, self.swap_interval.load(Ordering::Relaxed) > 0)?;
            self.follow(window)?;
        }
        // A game that is further ahead of the GPU only adds to its latency and its memory.
        let [oldest, last] = *frames;
        *frames = [last, frame];
        wait_unlocked(oldest, u64::MAX);
        if is_lost() { Err(Error::Code(egl::CONTEXT_LOST)) } else { Ok(()) }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        let mut gpu = gpu();
        if let Some(images) = gpu.surfaces.remove(self.key) {
            gpu.destroy_images(images);
            gpu.stream.is_flush_due = true;
        }
    }
}
