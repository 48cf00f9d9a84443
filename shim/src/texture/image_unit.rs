//! Image units. The host learns of one only when a draw or dispatch uses it.

use std::sync::Arc;

use super::{Target, Texture};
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
    on_host: Vec<Option<ImageUnit>>,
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
        self.on_host.iter_mut().for_each(|unit| drop(unit.take_if(|unit| unit.holds(texture))));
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

    /// Puts the application's image `unit` at the host's `host_unit`.
    pub fn prepare_image(&mut self, unit: u32, host_unit: u32) -> Result {
        let images = &self.textures.images;
        let wanted = images.units.get(unit as usize).ok_or(Error::InvalidOperation)?;
        let on_host = images.on_host.get(host_unit as usize).ok_or(Error::InvalidOperation)?;
        let unchanged = |old: &ImageUnit| {
            old.view == wanted.view && wanted.texture.as_ref().is_some_and(|texture| old.holds(texture))
        };
        if on_host.as_ref().is_some_and(unchanged) {
            return Ok(());
        }

        let wanted = wanted.clone();
        let usable = |texture: &&Arc<Texture>| texture.image(wanted.view.level as u32, 0).is_some();
        let Some(texture) = wanted.texture.as_ref().filter(usable) else {
            gles::BindImageTexture(host_unit, 0, 0, gl::FALSE, 0, gl::READ_ONLY, gl::R32UI);
            self.textures.images.on_host[host_unit as usize] = None;
            return Ok(());
        };
        let View { level, layered, layer, access, format } = wanted.view;
        let format = self.hold_as_image(texture, level as u32, Format::known(format))?;
        error::checked(|| {
            gles::BindImageTexture(host_unit, texture.host_name(), level, layered, layer, access, format)
        })
        .map_err(|_| error::unsupported("an image format that the host lacks"))?;
        self.textures.images.on_host[host_unit as usize] = Some(wanted);
        Ok(())
    }

    /// Gives a texture the storage that an image unit of format `seen_as` needs. Returns the host's format for the unit.
    fn hold_as_image(&mut self, texture: &Texture, level: u32, seen_as: Format) -> Result<GLenum> {
        let own = texture.image(level, 0).ok_or(Error::InvalidOperation)?.format;
        let declared = seen_as.for_images().host;
        let reinterprets = own.sized() != seen_as.sized();
        if reinterprets && declared != seen_as.sized() {
            return Err(error::unsupported("seeing a texture as another image format that ES lacks"));
        }
        let held_as: fn(Format) -> Format = if reinterprets { Format::renderable } else { Format::for_images };
        let changes_format = held_as(own).host != own.host;
        let contents = texture.contents.lock();
        let (is_fixed, is_view) = (contents.fixed_on_host, contents.view.storage_levels.is_some());
        drop(contents);

        let is_buffer = texture.target == Target::Buffer;
        if texture.target.is_buffer_copy() || changes_format && (is_buffer || is_view) {
            return Err(error::unsupported("this buffer texture or view as an image"));
        }
        if reinterprets && held_as(own).loses_bits() {
            return Err(error::unsupported("reinterpreting a format that the host lacks"));
        }
        if changes_format || !is_fixed && !is_buffer {
            self.move_images(texture, true, held_as)?;
        }
        Ok(declared)
    }

    /// The format that `glBindImageTexture` gave a unit, if the unit has a texture.
    pub fn image_format(&self, unit: u32) -> Option<GLenum> {
        self.textures.images.units.get(unit as usize).filter(|unit| unit.texture.is_some()).map(|unit| unit.view.format)
    }
}
