//! A window's swapchain, and the draw that shows a frame in it.

use ash::prelude::VkResult;
use ash::vk::{self, SurfaceTransformFlagsKHR as Transform};

use super::SurfaceKey;
use super::platform::{NativeWindow, Platform};
use crate::backend::vulkan::barriers::{Place, Scope, Serial, Tracker};
use crate::backend::vulkan::device::device;
use crate::backend::vulkan::faults::{check, is_lost};
use crate::backend::vulkan::images::{Image, ImageSpec, Powers};
use crate::backend::vulkan::objects::{Object, create_semaphore};
use crate::backend::vulkan::own_programs::Own;
use crate::backend::vulkan::stream::Handover;
use crate::backend::vulkan::table::Owner;
use crate::backend::vulkan::timeline::wait_unlocked;
use crate::backend::vulkan::{Gpu, gpu};
use crate::backend::window_system::{Error, Result};
use crate::backend::{
    Aspect, Attachment, Fault, Outcome, Region, RenderState, SampledTexture, Target, TargetSet, Targets, TextureId,
};
use crate::egl_enums as egl;
use crate::pixels::Class;

/// A window that is hidden may keep its images. The frame is then left out, so that the game goes on.
const ACQUIRE_NANOSECONDS: u64 = 1_000_000_000;

const ROTATIONS: [Transform; 4] =
    [Transform::IDENTITY, Transform::ROTATE_90, Transform::ROTATE_180, Transform::ROTATE_270];

pub struct Window {
    surface: vk::SurfaceKHR,
    chain: Option<Chain>,
}

/// What a swapchain was made for.
#[derive(Clone, Copy, PartialEq)]
struct Fit {
    /// As the player sees it.
    size: [u32; 2],
    transform: Transform,
    waits_for_display: bool,
}

struct Chain {
    raw: vk::SwapchainKHR,
    /// None once the driver has said that it is out of date.
    fit: Option<Fit>,
    /// Each with the semaphore that says it is drawn.
    images: Vec<(TextureId, Object<vk::Semaphore>)>,
    /// Taken in turn, each with the last submission that waits for it.
    acquired: std::collections::VecDeque<(Serial, Object<vk::Semaphore>)>,
}

fn as_egl(error: vk::Result) -> Error {
    match error {
        vk::Result::ERROR_DEVICE_LOST
        | vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
            check(Err::<(), _>(error), "showing a frame").map_or_else(fault_as_egl, |()| Error::BAD_ALLOC)
        }
        _ => Error::BAD_SURFACE,
    }
}

fn fault_as_egl(fault: Fault) -> Error {
    if fault == Fault::DeviceLost { Error::Code(egl::CONTEXT_LOST) } else { Error::BAD_ALLOC }
}

impl Fit {
    /// Of the images, which lie as the display does.
    fn extent(self) -> [u32; 2] {
        let [width, height] = self.size;
        if matches!(self.transform, Transform::ROTATE_90 | Transform::ROTATE_270) { [height, width] } else { self.size }
    }

    /// The columns of the matrix, and the shift, that take a pixel of such an image to its place in GL's frame.
    fn mapping(self) -> ([f32; 4], [f32; 2]) {
        let [across, down] = self.extent().map(|side| 1.0 / side as f32);
        match self.transform {
            Transform::ROTATE_90 => ([0.0, across, down, 0.0], [0.0, 0.0]),
            Transform::ROTATE_180 => ([-across, 0.0, 0.0, down], [1.0, 0.0]),
            Transform::ROTATE_270 => ([0.0, -across, -down, 0.0], [1.0, 1.0]),
            _ => ([across, 0.0, 0.0, -down], [0.0, 1.0]),
        }
    }
}

impl Window {
    /// # Safety
    /// The window is one of the platform's.
    pub unsafe fn new(platform: Platform, native: NativeWindow) -> Result<Self> {
        // SAFETY: the caller's promise.
        let surface = unsafe { platform.create_surface(native) }.map_err(|error| match error {
            vk::Result::ERROR_NATIVE_WINDOW_IN_USE_KHR => Error::BAD_ALLOC,
            _ => Error::BAD_NATIVE_WINDOW,
        })?;
        let (window, physical) = (Self { surface, chain: None }, &device().physical);
        // SAFETY: the surface and the device are of one instance.
        let can_show = unsafe {
            device().surfaces.get_physical_device_surface_support(physical.raw, physical.queue_family, surface)
        };
        if can_show == Ok(true) { Ok(window) } else { Err(Error::BAD_NATIVE_WINDOW) }
    }

    fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the surface and the device are of one instance.
        unsafe { device().surfaces.get_physical_device_surface_capabilities(device().physical.raw, self.surface) }
            .map_err(as_egl)
    }

    /// As the player sees it.
    pub fn size(&self) -> Result<[u32; 2]> {
        self.capabilities().map(|own| [own.current_extent.width, own.current_extent.height])
    }

    fn create_chain(&self, fit: Fit, own: &vk::SurfaceCapabilitiesKHR) -> VkResult<(vk::SwapchainKHR, vk::Format)> {
        let (surfaces, physical) = (&device().surfaces, device().physical.raw);
        // SAFETY: the surface and the device are of one instance.
        let (formats, modes) = unsafe {
            (
                surfaces.get_physical_device_surface_formats(physical, self.surface)?,
                surfaces.get_physical_device_surface_present_modes(physical, self.surface)?,
            )
        };
        // The frame's bytes are already what the display is to get.
        let is_plain =
            |own: &&vk::SurfaceFormatKHR| matches!(own.format, vk::Format::R8G8B8A8_UNORM | vk::Format::B8G8R8A8_UNORM);
        let format = *formats.iter().find(is_plain).ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)?;
        let unwaiting = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let mode = unwaiting.into_iter().find(|mode| !fit.waits_for_display && modes.contains(mode));
        let is_opaque = own.supported_composite_alpha.contains(vk::CompositeAlphaFlagsKHR::OPAQUE);
        let most = if own.max_image_count == 0 { u32::MAX } else { own.max_image_count };
        let [width, height] = fit.extent();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(own.min_image_count.max(3).min(most))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(fit.transform)
            .composite_alpha(if is_opaque {
                vk::CompositeAlphaFlagsKHR::OPAQUE
            } else {
                vk::CompositeAlphaFlagsKHR::INHERIT
            })
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);
        // SAFETY: the surface has no other swapchain, and allows all that is asked.
        Ok((unsafe { device().swapchains.create_swapchain(&info, None) }?, format.format))
    }

    fn rebuild(&mut self, fit: Fit, own: &vk::SurfaceCapabilitiesKHR) -> Result {
        self.chain = None;
        let (raw, format) = self.create_chain(fit, own).map_err(as_egl)?;
        let chain = self.chain.insert(Chain { raw, fit: None, images: Vec::new(), acquired: Default::default() });
        let ([width, height], format) = (fit.extent(), device().formats.like_rgba8(format));
        let samples = vk::SampleCountFlags::TYPE_1;
        let spec = ImageSpec {
            target: Target::D2,
            format,
            size: [width, height, 1],
            levels: 1,
            samples,
            powers: Powers::empty(),
        };
        let semaphore = || create_semaphore(&Default::default()).map_err(fault_as_egl);
        // SAFETY: the swapchain has just been made.
        for image in unsafe { device().swapchains.get_swapchain_images(raw) }.map_err(as_egl)? {
            let is_drawn = semaphore()?;
            chain.images.push((gpu().add_texture(Owner::BACK_END, Image::borrowed(image, spec)), is_drawn));
            chain.acquired.push_back((Serial::default(), semaphore()?));
        }
        chain.fit = Some(fit);
        Ok(())
    }

    pub fn show(&mut self, surface: SurfaceKey, waits_for_display: bool) -> Result {
        // The window may change between the question and the answer, and then gets one more try.
        for _ in 0..2 {
            let own = self.capabilities()?;
            // With any other transform than its own, Android's compositor takes a pass to turn the frame.
            let transform =
                ROTATIONS.into_iter().find(|&known| known == own.current_transform).unwrap_or(Transform::IDENTITY);
            let fit = Fit { size: [own.current_extent.width, own.current_extent.height], transform, waits_for_display };
            if fit.size.contains(&0) || is_lost() {
                break;
            }
            if self.chain.as_ref().is_none_or(|chain| chain.fit != Some(fit)) {
                self.rebuild(fit, &own)?;
            }
            let chain = self.chain.as_mut().expect("it has been built");
            match chain.show(surface, fit) {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => chain.fit = None,
                Ok(()) | Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(error) => {
                    chain.fit = None;
                    return Err(as_egl(error));
                }
            }
        }
        Ok(())
    }
}

impl Chain {
    fn show(&mut self, surface: SurfaceKey, fit: Fit) -> VkResult<()> {
        self.acquired.rotate_left(1);
        let (last_use, is_acquired) = &mut self.acquired[0];
        wait_unlocked(*last_use, u64::MAX);
        // SAFETY: nothing waits for the semaphore any more, and this thread alone has the swapchain.
        let (index, _) = unsafe {
            device().swapchains.acquire_next_image(self.raw, ACQUIRE_NANOSECONDS, **is_acquired, vk::Fence::null())
        }?;
        let (texture, is_drawn) = &self.images[index as usize];

        let mut gpu = gpu();
        let drawn = gpu.draw_frame(surface, *texture, fit);
        gpu.submit_with(Some(Handover { wait: **is_acquired, signal: **is_drawn }));
        *last_use = gpu.stream.newest();
        match drawn {
            _ if is_lost() => return Err(vk::Result::ERROR_DEVICE_LOST),
            Err(_) => return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
            Ok(()) => {}
        }
        let (semaphores, chains, indices) = ([**is_drawn], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&semaphores).swapchains(&chains).image_indices(&indices);
        // SAFETY: the image is acquired and drawn, and the lock on the queue is held.
        unsafe { device().swapchains.queue_present(device().queue, &info) }.map(drop)
    }
}

impl Gpu {
    fn draw_frame(&mut self, surface: SurfaceKey, target: TextureId, fit: Fit) -> Outcome {
        self.stream.begin()?;
        let (images, key) = (self.surfaces[surface], self.part(target).image);
        if let Some(resolved) = images.resolved {
            let [from, to] = [images.color, resolved].map(|texture| self.part(texture).image);
            let whole = Region::whole(0, 0, self.images[from].spec.size);
            self.copy_region((from, whole), (to, whole), vk::ImageAspectFlags::COLOR)?;
        }
        (self.images[key].layout, self.images[key].tracker) =
            (vk::ImageLayout::UNDEFINED, Tracker::after(Scope::COLOR.stages));
        let attachment = Attachment::Texture { texture: target, level: 0, layer: Some(0) };
        let targets = Targets::from(Aspect { attachment, class: Class::Color });
        self.invalidate(&targets, TargetSet { colors: [true; _], ..TargetSet::default() })?;

        let (program, (turn, shift), [width, height]) = (self.own_program(Own::Present)?, fit.mapping(), fit.extent());
        self.set_own_uniform(program, "turn", bytemuck::cast_slice(&turn));
        self.set_own_uniform(program, "shift", bytemuck::cast_slice(&shift));
        let mut frame =
            SampledTexture { texture: images.resolved.or(Some(images.color)), ..SampledTexture::absent(Target::D2) };
        frame.sampler.decodes_srgb = false;
        let mut render = RenderState::default();
        render.viewport.area = [0, 0, width as i32, height as i32];
        let mut bindings = std::mem::take(&mut self.bound.own_bindings);
        bindings.textures.splice(.., [frame]);
        let outcome = self.cover(program, &bindings, &targets, &render, 1);
        self.bound.own_bindings = bindings;
        self.use_image(key, Scope::PRESENT, vk::ImageLayout::PRESENT_SRC_KHR, Place::Outside);
        outcome
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        let mut gpu = gpu();
        gpu.submit();
        // No fence tells when a present has done with its semaphore. This happens only when a window changes.
        // SAFETY: the lock on the queue is held.
        let _ = check(unsafe { device().raw.queue_wait_idle(device().queue) }, "leaving a window");
        self.images.iter().for_each(|&(texture, _)| gpu.destroy_texture(texture));
        gpu.stream.wait_for_submitted();
        // SAFETY: the GPU has finished with its images, whose views are gone.
        unsafe { device().swapchains.destroy_swapchain(self.raw, None) };
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.chain = None;
        // SAFETY: it has no swapchain any more.
        unsafe { device().surfaces.destroy_surface(self.surface, None) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the image's first pixel, at its top left, is in GL's frame.
    fn source_of_first_pixel(transform: Transform) -> [f32; 2] {
        let ([a, b, c, d], [x, y]) = Fit { size: [4, 2], transform, waits_for_display: true }.mapping();
        [((a + c) * 0.5 + x) * 4.0, ((b + d) * 0.5 + y) * 2.0]
    }

    #[test]
    fn the_frame_is_turned_clockwise_as_the_transform_says() {
        let (top_left, bottom_left, bottom_right, top_right) = ([0.5, 1.5], [0.5, 0.5], [3.5, 0.5], [3.5, 1.5]);
        assert_eq!(ROTATIONS.map(source_of_first_pixel), [top_left, bottom_left, bottom_right, top_right]);
    }
}
