//! `glTexImage*` and `glTexSubImage*`.

use std::sync::Arc;

use super::compressed::is_aligned;
use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::api::legacy::Data;
use crate::backend::{Region, Target};
use crate::emulate::Source;
use crate::error::{self, Error, Result, ensure};
use crate::gl::types::*;
use crate::pixels::Layout;
use crate::state::format::Format;
use crate::state::texture::{Image, Texture};

/// The arguments with which a command defines one image.
#[derive(Clone, Copy)]
pub struct Definition {
    pub dimensions: u8,
    pub target: GLenum,
    pub level: GLint,
    pub size: [GLsizei; 3],
    pub border: GLint,
}

/// The arguments with which a command names part of an image.
#[derive(Clone, Copy)]
pub struct Part {
    pub dimensions: u8,
    pub level: GLint,
    pub offset: [GLint; 3],
    pub size: [GLsizei; 3],
}

impl Part {
    pub fn new<const N: usize>(level: GLint, offset: [GLint; N], size: [GLsizei; N]) -> Self {
        Self { dimensions: N as u8, level, offset: padded(offset, 0), size: padded(size, 1) }
    }
}

impl Definition {
    pub fn new<const N: usize>(target: GLenum, level: GLint, size: [GLsizei; N], border: GLint) -> Self {
        Self { dimensions: N as u8, target, level, size: padded(size, 1), border }
    }
}

pub fn padded<const N: usize>(values: [GLint; N], filler: GLint) -> [GLint; 3] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(filler))
}

both_forms! {
    fn glTexSubImage1D, fn glTextureSubImage1D(
        level: GLint, x: GLint, width: GLsizei, format: GLenum, ty: GLenum, pixels: *const c_void,
    ) = |context, which| context.update_image(which, Part::new(level, [x], [width]), (format, ty, pixels));
    fn glTexSubImage2D, fn glTextureSubImage2D(
        level: GLint, x: GLint, y: GLint, width: GLsizei, height: GLsizei,
        format: GLenum, ty: GLenum, pixels: *const c_void,
    ) = |context, which| context.update_image(which, Part::new(level, [x, y], [width, height]), (format, ty, pixels));
    fn glTexSubImage3D, fn glTextureSubImage3D(
        level: GLint, x: GLint, y: GLint, z: GLint, width: GLsizei, height: GLsizei, depth: GLsizei,
        format: GLenum, ty: GLenum, pixels: *const c_void,
    ) = |context, which| {
        context.update_image(which, Part::new(level, [x, y, z], [width, height, depth]), (format, ty, pixels))
    };
}

macro_rules! tex_image {
    ($(fn $name:ident($($extent:ident),*);)*) => {
        $(pub unsafe fn $name(
            &mut self, target: GLenum, level: GLint, internal: GLint, $($extent: GLsizei,)* border: GLint,
            format: GLenum, ty: GLenum, pixels: *const c_void,
        ) -> Result {
            let definition = Definition::new(target, level, [$($extent),*], border);
            // SAFETY: the application's memory holds the image.
            unsafe { self.define_from_pixels(definition, internal as GLenum, (format, ty, pixels)) }
        })*
    };
}

/// Whether pixels of this layout can fill an image of this format.
pub fn check_compatible(layout: Layout, format: Format) -> Result {
    let alike = layout.class == format.class() || layout.class.has_depth() && format.class().has_depth();
    ensure(alike, Error::InvalidOperation)
}

/// Checks what a target asks of any image, apart from its limits.
pub fn check_shape(target: Target, image: Image) -> Result {
    let [width, height, depth] = image.size;
    ensure(!matches!(target, Target::Cube | Target::CubeArray) || width == height, Error::InvalidValue)?;
    ensure(target != Target::CubeArray || depth % 6 == 0, Error::InvalidValue)?;
    ensure(target != Target::D3 || image.format.class().is_color(), Error::InvalidOperation)
}

/// How thick a border is along each axis. Layers have none.
pub fn border(target: Target) -> [u32; 3] {
    [0, 1, 2].map(|axis| (axis < target.axes()).into())
}

pub fn within_limits(target: Target, level: u32, size: [u32; 3]) -> bool {
    Region::whole(0, 0, size).fits(target.shrink(target.greatest_size(), level))
}

impl Context {
    tex_image! {
        fn glTexImage1D(width);
        fn glTexImage2D(width, height);
        fn glTexImage3D(width, height, depth);
    }

    unsafe fn define_from_pixels(&mut self, definition: Definition, internal: GLenum, data: Data) -> Result {
        let layout = self.image_layout(data)?;
        // The application gives plain texels, and compressing them would only lose some.
        let format = self.internal_format(internal).ok_or(Error::InvalidValue)?.decompressed();
        check_compatible(layout, format)?;
        let Some((texture, region)) = self.check_definition(definition, format)? else { return Ok(()) };
        let size = Region::unsigned(definition.size)?;
        // SAFETY: the caller's promise.
        let source = unsafe { self.image_source(data, (definition.dimensions, size))? };
        self.define_image(&texture, region, texture.holding(format))?;
        let Some(source) = source else { return Ok(()) };
        let source = match definition.border {
            0 => source,
            _ => {
                let whole = self.renderer.pixels_of(source)?;
                Source::Pixels(whole.cropped(texture.target.reorder(size), border(texture.target), region.size))
            }
        };
        self.renderer.upload(&texture, region, source)?;
        self.renderer.after_change(&texture, region.level)
    }

    /// The texture and region that a definition names. A proxy's is answered here, and has none.
    pub fn check_definition(
        &mut self,
        definition: Definition,
        format: Format,
    ) -> Result<Option<(Arc<Texture>, Region)>> {
        let proxy = Target::of_proxy(definition.target);
        let (target, face) = proxy.map_or_else(|| Target::of_image(definition.target), |target| Ok((target, 0)))?;
        ensure(target.dimensions() == Some(definition.dimensions), Error::InvalidEnum)?;
        let level = target.check_level(definition.level)?;
        let mut size = target.reorder(Region::unsigned(definition.size)?);
        if definition.border == 1 && !self.is_core() && target != Target::Rectangle && format.compression.is_none() {
            error::warn_once("the texels of a texture's border; only the interior is kept");
            for (extent, border) in size.iter_mut().zip(border(target)) {
                *extent = extent.checked_sub(2 * border).ok_or(Error::InvalidValue)?;
            }
        } else {
            ensure(definition.border == 0, Error::InvalidValue)?;
        }
        let image = Image::new(size, format);
        check_shape(target, image)?;

        let fits = within_limits(target, level, image.size);
        if proxy.is_some() {
            self.set_proxy(target, level, fits.then_some(image));
            return Ok(None);
        }
        ensure(fits, Error::InvalidValue)?;
        let texture = self.bound_texture(target);
        ensure(texture.contents.lock().fixed_levels.is_none(), Error::InvalidOperation)?;
        Ok(Some((texture, Region::whole(level, face, image.size))))
    }

    pub fn set_proxy(&mut self, target: Target, level: u32, image: Option<Image>) {
        match image {
            Some(image) => self.state.textures.proxies.insert((target, level), image),
            None => self.state.textures.proxies.remove(&(target, level)),
        };
    }

    pub fn define_image(&mut self, texture: &Texture, whole: Region, format: Format) -> Result {
        self.renderer.define_image(texture, whole.level, whole.offset[2], Image::new(whole.size, format))
    }

    /// The texture, region and format of a command that changes part of an image.
    pub fn select_part(&mut self, which: Which, part: Part) -> Result<(Arc<Texture>, Region, Format)> {
        let (texture, face) = self.select_image(which, part.dimensions)?;
        let region = Region::new(texture.target, face, part.level, part.offset, part.size)?;
        let image = texture.image_under(region)?;
        ensure(image.format.compression.is_none() || is_aligned(region, image), Error::InvalidOperation)?;
        Ok((texture, region, image.format))
    }

    unsafe fn update_image(&mut self, which: Which, part: Part, data: Data) -> Result {
        let layout = self.image_layout(data)?;
        let (texture, region, format) = self.select_part(which, part)?;
        check_compatible(layout, format)?;
        let size = (part.dimensions, texture.target.reorder(region.size));
        // SAFETY: the caller's promise.
        let source = unsafe { self.image_source(data, size)? };
        let Some(source) = source.filter(|_| !region.is_empty()) else { return Ok(()) };
        self.renderer.upload(&texture, region, source)?;
        self.renderer.after_change(&texture, region.level)
    }
}
