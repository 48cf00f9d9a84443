//! `glGetTexLevelParameter*`.

use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::Target;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::buffer::{Buffer, BufferRange};
use crate::state::format::{Channel, Format};
use crate::state::texture::Image;

/// Each channel, and the parameters for its size and type.
const CHANNELS: [(Channel, GLenum, Option<GLenum>); 8] = [
    (Channel::Red, gl::TEXTURE_RED_SIZE, Some(gl::TEXTURE_RED_TYPE)),
    (Channel::Green, gl::TEXTURE_GREEN_SIZE, Some(gl::TEXTURE_GREEN_TYPE)),
    (Channel::Blue, gl::TEXTURE_BLUE_SIZE, Some(gl::TEXTURE_BLUE_TYPE)),
    (Channel::Alpha, gl::TEXTURE_ALPHA_SIZE, Some(gl::TEXTURE_ALPHA_TYPE)),
    (Channel::Luminance, gl::TEXTURE_LUMINANCE_SIZE, Some(gl::TEXTURE_LUMINANCE_TYPE)),
    (Channel::Intensity, gl::TEXTURE_INTENSITY_SIZE, Some(gl::TEXTURE_INTENSITY_TYPE)),
    (Channel::Depth, gl::TEXTURE_DEPTH_SIZE, Some(gl::TEXTURE_DEPTH_TYPE)),
    (Channel::Stencil, gl::TEXTURE_STENCIL_SIZE, None),
];

both_forms! {
    fn glGetTexLevelParameteriv, fn glGetTextureLevelParameteriv(level: GLint, pname: GLenum, data: *mut GLint)
        = |context, which| context.level_parameter(which, level, pname).map(|value| value.store(data));
    fn glGetTexLevelParameterfv, fn glGetTextureLevelParameterfv(level: GLint, pname: GLenum, data: *mut GLfloat)
        = |context, which| context.level_parameter(which, level, pname).map(|value| value.store(data));
}

impl Context {
    fn level_parameter(&mut self, which: Which, level: GLint, pname: GLenum) -> Result<Value> {
        ensure(pname != gl::TEXTURE_BORDER || !self.is_core(), Error::InvalidEnum)?;
        let (texture, face) = match which {
            Which::Bound(target) => {
                if let Some(proxy) = Target::of_proxy(target) {
                    let image = self.state.textures.proxies.get(&(proxy, proxy.check_level(level)?));
                    return image_parameter(proxy, image.copied(), pname);
                }
                let (target, face) = Target::of_image(target)?;
                (self.bound_texture(target), face)
            }
            Which::Named(_) => (self.select_texture(which, |_| true)?, 0),
        };
        let mut image = texture.image(texture.target.check_level(level)?, face);
        let BufferRange { buffer, offset, size } = texture.contents.lock().buffer.clone();
        let size = size.unwrap_or_else(|| buffer.get().map_or(0, Buffer::size));
        if let Some(image) = image.as_mut().filter(|_| texture.target == Target::Buffer) {
            image.size[0] = (size / image.format.natural.bytes()) as u32;
        }
        match pname {
            gl::TEXTURE_BUFFER_DATA_STORE_BINDING => Ok(buffer.name().into()),
            gl::TEXTURE_BUFFER_OFFSET => Ok((offset as i64).into()),
            gl::TEXTURE_BUFFER_SIZE => Ok((size as i64).into()),
            _ => image_parameter(texture.target, image, pname),
        }
    }
}

fn image_parameter(target: Target, image: Option<Image>, pname: GLenum) -> Result<Value> {
    let format = image.map(|image| image.format);
    let size = image.map_or([0; 3], |image| target.reorder(image.size));
    if let Some(&(channel, size_name, _)) = CHANNELS.iter().find(|(_, size, ty)| *size == pname || *ty == Some(pname)) {
        let present = format.filter(|format| format.bits(channel) > 0);
        return Ok(present
            .map_or(0, |format| if pname == size_name { format.bits(channel) } else { format.component_type() })
            .into());
    }
    let compression = format.and_then(|format| format.compression);
    let initial_format = if target == Target::Buffer { gl::R8 } else { gl::RGBA };
    Ok(match pname {
        gl::TEXTURE_WIDTH => size[0].into(),
        gl::TEXTURE_HEIGHT => size[1].into(),
        gl::TEXTURE_DEPTH => size[2].into(),
        gl::TEXTURE_BORDER => 0.into(),
        gl::TEXTURE_INTERNAL_FORMAT => format.map_or(initial_format, Format::reported).into(),
        gl::TEXTURE_SAMPLES => image.map_or(0, |image| image.samples).into(),
        gl::TEXTURE_FIXED_SAMPLE_LOCATIONS => image.is_none_or(|image| image.fixed_sample_locations).into(),
        gl::TEXTURE_SHARED_SIZE => {
            if format.is_some_and(|format| format.internal == gl::RGB9_E5) { 5 } else { 0 }.into()
        }
        gl::TEXTURE_COMPRESSED => compression.is_some().into(),
        gl::TEXTURE_COMPRESSED_IMAGE_SIZE => {
            (compression.ok_or(Error::InvalidOperation)?.image_bytes(size) as i64).into()
        }
        _ => return Err(Error::InvalidEnum),
    })
}
