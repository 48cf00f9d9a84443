//! Image units. The host learns of one only when a draw or dispatch uses it.

use std::sync::Arc;

use glslate::reflect::ImageFormat;

use super::image_access::Access;
use super::{Image, Target, Texture};
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::state::Value;

#[derive(Clone)]
struct ImageUnit {
    texture: Option<Arc<Texture>>,
    view: View,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct View {
    level: GLint,
    layered: GLboolean,
    layer: GLint,
    access: GLenum,
    format: GLenum,
}

const EMPTY: ImageUnit = ImageUnit {
    texture: None,
    view: View { level: 0, layered: gl::FALSE, layer: 0, access: gl::READ_ONLY, format: gl::R8 },
};

pub struct ImageUnits {
    units: Vec<ImageUnit>,
    /// What each host unit was last given. It holds the texture so that the host's name is not used again.
    on_host: Vec<Option<HostUnit>>,
}

#[derive(Clone)]
struct HostUnit {
    unit: ImageUnit,
    seen: ImageFormat,
    access: Access,
}

impl ImageUnit {
    fn holds(&self, texture: &Arc<Texture>) -> bool {
        self.texture.as_ref().is_some_and(|held| Arc::ptr_eq(held, texture))
    }
}

impl ImageUnits {
    pub fn new() -> Self {
        let count = host::get().limits.image_units as usize;
        Self { units: vec![EMPTY; count], on_host: vec![None; count] }
    }

    pub fn forget(&mut self, texture: &Arc<Texture>) {
        self.units.iter_mut().filter(|unit| unit.holds(texture)).for_each(|unit| *unit = EMPTY);
        self.on_host.iter_mut().for_each(|unit| drop(unit.take_if(|on_host| on_host.unit.holds(texture))));
    }

    pub(super) fn texture(&self, unit: u32) -> Option<&Arc<Texture>> {
        self.units.get(unit as usize)?.texture.as_ref()
    }

    pub fn forget_host(&mut self) {
        self.on_host.fill(None);
    }

    pub fn state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let read: fn(&ImageUnit) -> Value = match pname {
            gl::IMAGE_BINDING_NAME => |unit| unit.texture.as_ref().map_or(0, |texture| texture.name).into(),
            gl::IMAGE_BINDING_LEVEL => |unit| unit.view.level.into(),
            gl::IMAGE_BINDING_LAYERED => |unit| (unit.view.layered != 0).into(),
            gl::IMAGE_BINDING_LAYER => |unit| unit.view.layer.into(),
            gl::IMAGE_BINDING_ACCESS => |unit| unit.view.access.into(),
            gl::IMAGE_BINDING_FORMAT => |unit| unit.view.format.into(),
            _ => return None,
        };
        Some(self.units.get(index as usize).map(read).ok_or(Error::InvalidValue))
    }
}

impl Context {
    pub fn glBindImageTexture(
        &mut self,
        unit: GLuint,
        name: GLuint,
        level: GLint,
        layered: GLboolean,
        layer: GLint,
        access: GLenum,
        format: GLenum,
    ) -> Result {
        let texture = if name == 0 { None } else { Some(self.find_texture(name).ok_or(Error::InvalidValue)?) };
        ensure(Format::of(format).is_some_and(Format::fits_image_units), Error::InvalidValue)?;
        ensure(
            level >= 0 && layer >= 0 && matches!(access, gl::READ_ONLY | gl::WRITE_ONLY | gl::READ_WRITE),
            Error::InvalidValue,
        )?;
        let unit = self.textures.images.units.get_mut(unit as usize).ok_or(Error::InvalidValue)?;
        *unit = ImageUnit { texture, view: View { level, layered, layer, access, format } };
        Ok(())
    }

    pub unsafe fn glBindImageTextures(&mut self, first: GLuint, count: GLsizei, names: *const GLuint) -> Result {
        let bind = |unit, name| {
            if name == 0 {
                return self.glBindImageTexture(unit, 0, 0, gl::FALSE, 0, gl::READ_ONLY, gl::R8);
            }
            let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
            let format = texture.image(0, 0).ok_or(Error::InvalidOperation)?.format.sized();
            let layered = texture.target.is_layered().into();
            self.glBindImageTexture(unit, name, 0, layered, 0, gl::READ_WRITE, format)
                .map_err(|_| Error::InvalidOperation)
        };
        // SAFETY: the application gives that many names, or none.
        unsafe { client::bind_each(first, count, host::get().limits.image_units, names, bind) }
    }

    /// Puts the application's image `unit` at the host's `host_unit`, for a shader that sees it in this format.
    pub fn prepare_image(&mut self, unit: u32, host_unit: u32, seen: ImageFormat) -> Result<Access> {
        let images = &self.textures.images;
        let wanted = images.units.get(unit as usize).ok_or(Error::InvalidOperation)?;
        let on_host = images.on_host.get(host_unit as usize).ok_or(Error::InvalidOperation)?;
        let unchanged = |old: &&HostUnit| {
            old.seen == seen
                && old.unit.view == wanted.view
                && wanted.texture.as_ref().is_some_and(|texture| old.unit.holds(texture))
        };
        if let Some(known) = on_host.as_ref().filter(unchanged) {
            return Ok(known.access);
        }
        let wanted = wanted.clone();
        let View { level, layered, layer, access: usage, .. } = wanted.view;
        // GL gives zeros for a texture whose texels have another size.
        let fits = |image: Image| image.format.natural.bytes() == seen.texels().bytes() as usize;
        let Some(texture) = wanted.texture.as_ref().filter(|texture| texture.image(level as u32, 0).is_some_and(fits))
        else {
            self.unbind_image(host_unit);
            return Ok(Access::usual(seen));
        };
        let access = match texture.target {
            Target::Buffer => Access::usual(seen),
            _ => self.hold_as_image(texture, level as u32, seen)?,
        };
        let name = texture.host_name();
        error::checked(|| {
            gles::BindImageTexture(host_unit, name, level, layered, layer, usage, access.format.gl_enum())
        })
        .map_err(|_| error::unsupported("an image format that the host lacks"))?;
        // A buffer texture may get another buffer or format unseen.
        let lasts = texture.target != Target::Buffer;
        self.textures.images.on_host[host_unit as usize] = lasts.then_some(HostUnit { unit: wanted, seen, access });
        Ok(access)
    }

    pub fn unbind_image(&mut self, host_unit: u32) {
        if let Some(on_host) = self.textures.images.on_host.get_mut(host_unit as usize) {
            gles::BindImageTexture(host_unit, 0, 0, gl::FALSE, 0, gl::READ_ONLY, gl::R32UI);
            *on_host = None;
        }
    }

    /// The format that `glBindImageTexture` gave a unit, if the unit has a texture.
    pub fn image_format(&self, unit: u32) -> Option<ImageFormat> {
        let unit = self.textures.images.units.get(unit as usize).filter(|unit| unit.texture.is_some())?;
        ImageFormat::from_gl_enum(unit.view.format)
    }
}
