//! `glDrawPixels`, `glCopyPixels` and `glBitmap`. Each puts its pixels in a texture, and draws that as a quad.

use std::mem::{replace, take};

use glam::{DVec4, IVec2, Vec2, Vec4, Vec4Swizzles};
use glslate::Stage;

use super::diversion::Diversions;
use super::shaded_pixels::Pixel;
use crate::api::Context;
use crate::backend::{
    ColorMask, Compare, Dirty, PolygonMode, Rectangle, Side, Stencil, StencilOp, Target, Topology, Vector,
};
use crate::client;
use crate::emulate::Mesh;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Layout, Pixels, allocate};
use crate::state::legacy::shading::{IMAGE_UNIT, ImageUse, Stages};
use crate::state::texture::{Texture, Unit};
use crate::state::vertex_array::Slot;
use crate::state::{Profile, Switches};

/// What has to do with vertices and polygons.
const UNUSED_SWITCHES: Switches = Switches::CULL_FACE
    .union(Switches::POLYGON_OFFSET_FILL)
    .union(Switches::POLYGON_STIPPLE)
    .union(Switches::LIGHTING)
    .union(Switches::from_bits_retain(u8::MAX as u64));

/// An image's size, and where two opposite corners of it go in the window.
#[derive(Clone, Copy)]
pub struct Placement {
    pub size: [GLsizei; 2],
    from: Vec2,
    to: Vec2,
}

impl Placement {
    fn unzoomed(from: Vec2, size: [GLsizei; 2]) -> Self {
        Self { size, from, to: from + IVec2::from(size).as_vec2() }
    }

    pub fn corners(from: Vec2, size: Vec2) -> [Vec2; 4] {
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| from + corner * size)
    }

    /// Where a place in the image goes.
    pub fn in_window(self, place: Vec2) -> Vec2 {
        self.from + place * ((self.to - self.from) / IVec2::from(self.size).as_vec2())
    }
}

impl Context {
    /// False if nothing is to be drawn.
    fn begin_rectangle(&mut self, size: [GLsizei; 2], token: GLenum) -> Result<bool> {
        self.require_compatibility()?;
        ensure(size[0] >= 0 && size[1] >= 0, Error::InvalidValue)?;
        self.complete_framebuffer(self.bound_framebuffer(Side::Draw), Side::Draw)?;
        let is_valid = self.state.legacy.raster_position.is_valid;
        if is_valid {
            self.report_rectangle(token);
        }
        Ok(is_valid && !size.contains(&0) && !self.commands.diversions.contains(Diversions::DOES_NOT_RENDER))
    }

    fn zoomed(&self, size: [GLsizei; 2]) -> Placement {
        let (place, zoom) =
            (self.state.legacy.raster_position.place.xy(), Vec2::from(self.state.legacy.pixel_transfer.zoom));
        // With whole steps, this covers the same pixels, and leaves no texel's edge on a pixel's centre.
        let from = Vec2::select(zoom.cmpeq(zoom.round()), (place - 0.5).ceil(), place);
        Placement { size, from, to: from + zoom * Vec2::new(size[0] as f32, size[1] as f32) }
    }

    pub unsafe fn glDrawPixels(
        &mut self,
        width: GLsizei,
        height: GLsizei,
        format: GLenum,
        ty: GLenum,
        pixels: *const c_void,
    ) -> Result {
        let is_integer = Layout::new(format, gl::INT).is_ok_and(|layout| layout.class == Class::Integer);
        ensure(!is_integer, Error::InvalidOperation)?;
        let data = (format, ty, pixels);
        let (layout, size) = (self.image_layout(data)?, [client::size(width)? as u32, client::size(height)? as u32, 1]);
        let target = self.complete_framebuffer(self.bound_framebuffer(Side::Draw), Side::Draw)?;
        let lacks_buffer = layout.class.has_stencil() && target.stencil.is_none()
            || layout.class.has_depth() && target.depth.is_none();
        ensure(!lacks_buffer, Error::InvalidOperation)?;
        // SAFETY: the application gives the pixels.
        let source = unsafe { self.image_source(data, (2, size))? };
        let (true, Some(source)) = (self.begin_rectangle([width, height], gl::DRAW_PIXEL_TOKEN)?, source) else {
            return Ok(());
        };
        let (pixels, placement) = (self.renderer.pixels_of(source)?, self.zoomed([width, height]));
        let clamps =
            target.colors.iter().flatten().all(|plane| plane.format.component_type() == gl::UNSIGNED_NORMALIZED);
        if self.state.has_shader(Stage::Fragment) && !layout.class.has_stencil() {
            return self.shade_image(placement, layout.class, &pixels);
        }
        if layout.class == Class::Color {
            let is_bytes = pixels.layout.simplified().ty == gl::UNSIGNED_BYTE;
            let (internal, ty) = if is_bytes { (gl::RGBA8, gl::UNSIGNED_BYTE) } else { (gl::RGBA32F, gl::FLOAT) };
            let to = Layout::known(gl::RGBA, ty);
            let bytes = if clamps && !is_bytes {
                pixels.convert_with(to, |texel| texel.map(|part| part.clamp(0.0, 1.0)))?
            } else {
                pixels.convert(to)?
            };
            return self.with_image(placement, (internal, gl::RGBA, ty), &bytes, |context| {
                context.draw_image(ImageUse::Color, placement)
            });
        }
        if layout.class.has_depth() {
            let depths: Vec<f32> = pixels.texels().map(|texel| texel[0] as f32).collect();
            self.with_image(placement, (gl::R32F, gl::RED, gl::FLOAT), bytemuck::cast_slice(&depths), |context| {
                if layout.class.has_stencil() {
                    context.write_depths(placement)
                } else {
                    context.draw_image(ImageUse::Depth, placement)
                }
            })?;
        }
        if layout.class.has_stencil() {
            let indices: Vec<u8> = pixels.texels().map(|texel| texel[1] as i64 as u8).collect();
            self.with_image(placement, (gl::R8, gl::RED, gl::UNSIGNED_BYTE), &indices, |context| {
                context.write_indices(placement)
            })?;
        }
        Ok(())
    }

    fn shade_image(&mut self, placement: Placement, class: Class, pixels: &Pixels) -> Result {
        let raster = self.raster_pixel();
        let pixel = |texel| match class {
            Class::Color => Pixel { color: DVec4::from(texel).as_vec4(), ..raster },
            _ => Pixel { depth: DVec4::from(texel).x.clamp(0.0, 1.0) as f32, ..raster },
        };
        self.shade_pixels(placement, pixels.texels().map(pixel).map(Some))
    }

    /// Pixels of the read framebuffer, with no scale or map.
    pub(super) fn read_unchanged(&mut self, area: Rectangle, format: GLenum, ty: GLenum) -> Result<Vec<u8>> {
        let [x, y, width, height] = area;
        let mut bytes = allocate(width as usize * height as usize * Layout::known(format, ty).bytes())?;
        let operations = take(&mut self.state.legacy.pixel_transfer);
        // SAFETY: there is room for the pixels.
        let outcome = self.with_plain_pixels(|context| unsafe {
            context.glReadPixels(x, y, width, height, format, ty, bytes.as_mut_ptr().cast())
        });
        self.state.legacy.pixel_transfer = operations;
        outcome.map(|()| bytes)
    }

    /// Writes RGBA bytes through nothing but the scissor, dithering and the colour masks.
    pub(super) fn put_colors(&mut self, [x, y, width, height]: Rectangle, bytes: &[u8]) -> Result {
        let placement = Placement::unzoomed(IVec2::new(x, y).as_vec2(), [width, height]);
        self.with_image(placement, (gl::RGBA8, gl::RGBA, gl::UNSIGNED_BYTE), bytes, |context| {
            context.state.switches &= Switches::SCISSOR_TEST | Switches::MULTISAMPLE | Switches::DITHER;
            context.state.fragments.blends = [false; _];
            context.draw_image(ImageUse::FinalColor, placement)
        })
    }

    /// The pixels go through the host.
    pub fn glCopyPixels(&mut self, x: GLint, y: GLint, width: GLsizei, height: GLsizei, kind: GLenum) -> Result {
        let (format, ty) = match kind {
            gl::COLOR => (gl::RGBA, gl::FLOAT),
            gl::DEPTH => (gl::DEPTH_COMPONENT, gl::FLOAT),
            gl::STENCIL => (gl::STENCIL_INDEX, gl::UNSIGNED_BYTE),
            gl::DEPTH_STENCIL => (gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV),
            _ => return Err(Error::InvalidEnum),
        };
        let layout = Layout::known(format, ty);
        let (_, [right, top]) = self.check_read_source(layout.class)?;
        if !self.begin_rectangle([width, height], gl::COPY_PIXEL_TOKEN)? {
            return Ok(());
        }
        // What lies outside the source is undefined, and is left out.
        let [left, bottom] = [x.clamp(0, right), y.clamp(0, top)];
        let [width, height] =
            [x.saturating_add(width).clamp(left, right) - left, y.saturating_add(height).clamp(bottom, top) - bottom];
        let bytes = self.read_unchanged([left, bottom, width, height], format, ty)?;
        let (legacy, skipped) = (&mut self.state.legacy, Vec2::new(left as f32 - x as f32, bottom as f32 - y as f32));
        let position = legacy.raster_position;
        legacy.raster_position.place += (skipped * Vec2::from(legacy.pixel_transfer.zoom)).extend(0.0).extend(0.0);
        // SAFETY: the pixels are there.
        let outcome = self.with_plain_pixels(|context| unsafe {
            context.glDrawPixels(width, height, format, ty, bytes.as_ptr().cast())
        });
        self.state.legacy.raster_position = position;
        outcome
    }

    pub unsafe fn glBitmap(
        &mut self,
        width: GLsizei,
        height: GLsizei,
        left: GLfloat,
        below: GLfloat,
        right: GLfloat,
        up: GLfloat,
        bitmap: *const GLubyte,
    ) -> Result {
        // SAFETY: the application gives the bitmap.
        let bits = unsafe { self.unpack_bitmap([width, height], bitmap)? };
        if let (true, Some(bits)) = (self.begin_rectangle([width, height], gl::BITMAP_TOKEN)?, bits) {
            // A whole number that has been through the matrices may come out a little short.
            let from = (self.state.legacy.raster_position.place.xy() - Vec2::new(left, below) + 1e-4).floor();
            let (placement, pixel) = (Placement::unzoomed(from, [width, height]), self.raster_pixel());
            if self.state.has_shader(Stage::Fragment) {
                self.shade_pixels(placement, bits.iter().map(|is_set| is_set.then_some(pixel)))?;
            } else {
                let format = (gl::R8, gl::RED, gl::UNSIGNED_BYTE);
                self.with_image(placement, format, bytemuck::cast_slice(&bits), |context| {
                    context.draw_mask(1, placement)
                })?;
            }
        }
        let position = &mut self.state.legacy.raster_position;
        if position.is_valid {
            (position.place.x, position.place.y) = (position.place.x + right, position.place.y + up);
        }
        Ok(())
    }

    /// Runs draws with the vertex stage's state out of the way, and with the raster position's values as the current ones.
    pub(super) fn in_window_space(&mut self, placement: Placement, draws: impl FnOnce(&mut Self) -> Result) -> Result {
        let size = self.complete_framebuffer(self.bound_framebuffer(Side::Draw), Side::Draw)?.size();
        let state = &mut self.state;
        let (raster, fragments, switches) = (state.raster.clone(), state.fragments.clone(), state.switches);
        let (current, clamps, position) =
            (state.legacy.current, state.legacy.color_clamps, state.legacy.raster_position);
        (state.raster.viewport, state.raster.depth_range) = ([0, 0, size[0], size[1]], [0.0, 1.0]);
        (state.raster.polygon_mode, state.raster.clip_control) = ([PolygonMode::Fill; 2], Default::default());
        // Pixels face front, however they are zoomed.
        state.raster.front_is_clockwise = (placement.to - placement.from).element_product() < 0.0;
        (state.switches, state.dirty) = (switches - UNUSED_SWITCHES, Dirty::OWN);
        state.legacy.color_clamps[0] = gl::FIXED_ONLY;
        let constants = [
            (Slot::COLOR, position.colors[0]),
            (Slot::SECONDARY_COLOR, position.colors[1]),
            (Slot::FOG_COORD, Vec4::splat(position.fog_distance)),
        ];
        let coords = position.coords.into_iter().enumerate().map(|(unit, coords)| (Slot::texture_coord(unit), coords));
        for (slot, value) in constants.into_iter().chain(coords) {
            state.legacy.current[slot.index()] = Vector::Float(value.into());
        }

        let outcome = draws(self);

        let (state, legacy) = (&mut self.state, (current, clamps, None, Stages::All));
        (state.legacy.current, state.legacy.color_clamps, state.legacy.image, state.legacy.stages) = legacy;
        (state.raster, state.fragments, state.switches, state.dirty) = (raster, fragments, switches, Dirty::OWN);
        outcome
    }

    /// A place in the window, within [`Self::in_window_space`].
    pub(super) fn in_clip_space(&self, place: Vec2, depth: f32) -> Vector {
        let [.., width, height] = self.state.raster.viewport;
        let share = (place / IVec2::new(width, height).as_vec2()).extend(depth);
        Vector::Float((share * 2.0 - 1.0).extend(1.0).into())
    }

    /// Runs draws in window space, with no program and with an image in [`IMAGE_UNIT`].
    fn with_image(
        &mut self,
        placement: Placement,
        (internal, format, ty): (GLenum, GLenum, GLenum),
        bytes: &[u8],
        draws: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let (state, mut unit) = (&mut self.state, Unit::default());
        unit.textures[Target::D2 as usize] =
            Some(self.commands.image.get_or_insert_with(|| Texture::new(0, Target::D2, Profile::Core)).clone());
        let textures =
            (replace(&mut state.textures.units[IMAGE_UNIT], unit), replace(&mut state.textures.active, IMAGE_UNIT));
        let (executable, operations) = (state.program.executable.take(), take(&mut state.legacy.pixel_transfer));

        let [width, height] = placement.size;
        let outcome = self.with_plain_pixels(|context| {
            // SAFETY: the bytes are the image's.
            unsafe {
                for filter in [gl::TEXTURE_MIN_FILTER, gl::TEXTURE_MAG_FILTER] {
                    context.glTexParameteri(gl::TEXTURE_2D, filter, gl::NEAREST as GLint)?;
                }
                context.glTexImage2D(
                    gl::TEXTURE_2D,
                    0,
                    internal as GLint,
                    width,
                    height,
                    0,
                    format,
                    ty,
                    bytes.as_ptr().cast(),
                )
            }
        });
        let outcome = outcome.and_then(|()| self.in_window_space(placement, draws));

        let state = &mut self.state;
        (state.textures.units[IMAGE_UNIT], state.textures.active) = textures;
        (state.program.executable, state.legacy.pixel_transfer, state.dirty) = (executable, operations, Dirty::OWN);
        self.collect_garbage();
        outcome
    }

    fn draw_image(&mut self, usage: ImageUse, placement: Placement) -> Result {
        let (mut mesh, mut values) = (Mesh::default(), self.state.legacy.current);
        [Slot::VERTEX, Slot::NORMAL].into_iter().for_each(|slot| mesh.add_field(slot, Vector::Float([0.0; 4])));
        for corner in Placement::corners(Vec2::ZERO, IVec2::from(placement.size).as_vec2()) {
            values[Slot::VERTEX.index()] = self.in_clip_space(placement.in_window(corner), self.raster_pixel().depth);
            values[Slot::NORMAL.index()] = Vector::float(&corner.to_array());
            mesh.add_vertex(&values);
        }
        mesh.end_part(Topology::Quads, 0);
        (self.state.legacy.image, self.state.dirty) = (Some(usage), Dirty::OWN);
        self.draw_mesh(&mesh, None)
    }

    fn draw_mask(&mut self, bit: u8, placement: Placement) -> Result {
        self.state.change_legacy().image_bit = bit;
        self.draw_image(ImageUse::Mask, placement)
    }

    /// Only the scissor and the write masks apply to pixels that have stencil indices.
    fn write_directly(&mut self, test: Switches) {
        self.state.switches = self.state.switches
            & (Switches::SCISSOR_TEST | Switches::MULTISAMPLE | Switches::RASTERIZER_DISCARD)
            | test;
        self.state.fragments.masks = [ColorMask([false; 4]); _];
        self.state.fragments.depth_compare = Compare::Always;
    }

    fn write_depths(&mut self, placement: Placement) -> Result {
        self.write_directly(Switches::DEPTH_TEST);
        self.draw_image(ImageUse::Depth, placement)
    }

    /// One draw zeroes the indices, and one more sets each bit.
    fn write_indices(&mut self, placement: Placement) -> Result {
        self.write_directly(Switches::STENCIL_TEST);
        let writable = self.state.fragments.stencil[0].write_mask;
        let replacing = |reference, write_mask| Stencil {
            compare: Compare::Always,
            reference,
            compare_mask: !0,
            write_mask,
            operations: [StencilOp::Replace; 3],
        };
        self.state.fragments.stencil = [replacing(0, writable); 2];
        self.draw_image(ImageUse::Color, placement)?;
        (0..u8::BITS).map(|place| 1u8 << place).filter(|&bit| writable & u32::from(bit) != 0).try_for_each(|bit| {
            self.state.fragments.stencil = [replacing(u8::MAX.into(), bit.into()); 2];
            self.draw_mask(bit, placement)
        })
    }
}
