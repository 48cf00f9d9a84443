//! Piglit's test patterns, and the commands that sample, store to and draw on them.

use anyhow::Result;
use glslate::DepthMode;
use glslate::vulkan::ash::vk;

use super::{Script, counts, float, floats, lacking};
use crate::vulkan::gl::{Colour, Target, Texture};

const RGBA8: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// Red, green, blue, white; yellow, magenta, cyan, black.
const PALETTE: [[u8; 3]; 8] = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, 0]];

fn palette(index: u32) -> Colour {
    let [red, green, blue] = PALETTE[index as usize].map(f32::from);
    [red, green, blue, 1.0]
}

fn target(name: &str) -> Result<Target> {
    Ok(match name {
        "1D" => Target::D1,
        "1DArray" => Target::D1Array,
        "2D" => Target::D2,
        "2DArray" => Target::D2Array,
        "3D" => Target::D3,
        "Rect" => Target::Rect,
        _ => return lacking(),
    })
}

fn format(name: &str) -> Result<vk::Format> {
    Ok(match name {
        // A driver may leave the generic compressed format uncompressed.
        "GL_RGBA" | "GL_RGBA8" | "GL_COMPRESSED_RGBA" => RGBA8,
        "GL_RGBA32F" => vk::Format::R32G32B32A32_SFLOAT,
        "GL_R32F" => vk::Format::R32_SFLOAT,
        "GL_R11F_G11F_B10F" => vk::Format::B10G11R11_UFLOAT_PACK32,
        _ => return lacking(),
    })
}

/// Width, height and layers, from as many numbers as the target has dimensions.
fn size(target: Target, numbers: &[&str]) -> Result<[u32; 3]> {
    match (target, numbers) {
        (Target::D1, &[width]) => counts(&[width, "1", "1"]),
        (Target::D1Array, &[width, layers]) => counts(&[width, "1", layers]),
        (_, &[width, height]) => counts(&[width, height, "1"]),
        _ => counts(numbers),
    }
}

impl<'g> Script<'g> {
    pub(super) fn texture_command(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["texture", ref pattern @ ..] => self.make_pattern(pattern),
            ["texparameter", name, parameter, ref values @ ..] => {
                set_parameter(self.gl.texture(self.active_unit, target(name)?)?, parameter, values)
            }
            ["image", "texture", unit, name] => {
                self.active_unit = unit.parse()?;
                let image = self.gl.texture(self.active_unit, Target::D2)?.image.clone();
                if image.info.format != format(name)? {
                    return lacking();
                }
                self.gl.images.insert(self.active_unit, image);
                Ok(())
            }
            ["fb", "tex", "2d", unit] => {
                let image = self.gl.texture(unit.parse()?, Target::D2)?.image.clone();
                self.gl.set_framebuffer(image)
            }
            _ => lacking(),
        }
    }

    fn bind(
        &mut self,
        unit: &str,
        (target, format): (Target, vk::Format),
        size: [u32; 3],
        levels: u32,
        texel: impl Fn([u32; 3], u32) -> Colour,
    ) -> Result<&mut Texture<'g>> {
        self.active_unit = unit.parse()?;
        let texture = Texture::new(self.gl.gpu(), target, format, size, levels, texel)?;
        self.gl.textures.insert((self.active_unit, target), texture);
        self.gl.texture(self.active_unit, target)
    }

    fn make_pattern(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["rgbw", "1D", unit] => {
                self.bind(unit, (Target::D1, RGBA8), [4, 1, 1], 1, |[x, ..], _| palette(x))?;
            }
            ["rgbw", "3D", unit] => {
                self.bind(unit, (Target::D3, RGBA8), [2; 3], 1, |[x, y, z], _| palette(x + 2 * y + 4 * z))?;
            }
            ["rgbw" | "junk", name @ ("1DArray" | "2DArray"), unit, ref numbers @ ..] => {
                let target = target(name)?;
                let layer_colour =
                    |[.., layer]: [u32; 3], _| if words[0] == "junk" { [0.5; 4] } else { palette(layer % 4) };
                self.bind(unit, (target, RGBA8), size(target, numbers)?, 1, layer_colour)?;
            }
            ["rgbw", unit, width, height, ref name @ ..] => {
                let [width, height] = counts(&[width, height])?;
                let format = name.first().map_or(Ok(RGBA8), |name| format(name))?;
                let quadrant =
                    |[x, y, _]: [u32; 3], _| palette(u32::from(x >= width / 2) + 2 * u32::from(y >= height / 2));
                self.bind(unit, (Target::D2, format), [width, height, 1], 1, quadrant)?;
            }
            ["miptree", unit] => {
                self.bind(unit, (Target::D2, RGBA8), [8, 8, 1], 4, |_, level| palette(level))?.mipmapped = true
            }
            ["checkerboard", unit, "0", width, height, ref colours @ ..] => {
                let ([width, height], colours) = (counts(&[width, height])?, floats::<8>(colours)?);
                let [even, odd]: [Colour; 2] = bytemuck::cast(colours);
                self.make_tiles(unit, [width, height, width / 2, height / 2], [even, odd, odd, even])?;
            }
            ["quads", unit, "0", ref numbers @ ..] if numbers.len() == 20 => {
                self.make_tiles(unit, counts(numbers)?, bytemuck::cast(floats::<16>(&numbers[4..])?))?;
            }
            [pattern, unit, ref numbers @ ..] if pattern.starts_with("shadow") => {
                let target = target(pattern.trim_start_matches("shadow"))?;
                let size = size(target, numbers)?;
                let ramp = |[x, ..]: [u32; 3], _| [x as f32 / (size[0] - 1) as f32; 4];
                self.bind(unit, (target, vk::Format::D16_UNORM), size, 1, ramp)?.sampling.compare_op =
                    vk::CompareOp::GREATER;
            }
            _ => return lacking(),
        }
        Ok(())
    }

    /// Tiles of four colours, with a red border.
    fn make_tiles(
        &mut self,
        unit: &str,
        [width, height, tile_width, tile_height]: [u32; 4],
        colours: [Colour; 4],
    ) -> Result<()> {
        let tile =
            |[x, y, _]: [u32; 3], _| colours[(x / tile_width.max(1) % 2 + y / tile_height.max(1) % 2 * 2) as usize];
        let texture = self.bind(unit, (Target::D2, RGBA8), [width, height, 1], 1, tile)?;
        texture.border = palette(0);
        set_parameter(texture, "wrap_s", &["clamp_to_border"])?;
        set_parameter(texture, "wrap_t", &["clamp_to_border"])
    }
}

/// The position of a name in a list. Vulkan's enumerants are listed in their order.
fn enumerant(names: &str, name: &str) -> Result<i32> {
    names.split(' ').position(|known| known == name).map_or_else(lacking, |position| Ok(position as i32))
}

fn set_parameter(texture: &mut Texture, parameter: &str, values: &[&str]) -> Result<()> {
    let filter = |name| enumerant("nearest linear", name);
    let wrap = |name| {
        enumerant("repeat mirrored_repeat clamp_to_edge clamp_to_border", name).map(vk::SamplerAddressMode::from_raw)
    };
    let sampling = &mut texture.sampling;
    match (parameter, values) {
        ("mag", &[name]) => sampling.mag_filter = vk::Filter::from_raw(filter(name)?),
        ("min", &[name]) => {
            let (within, between) = name.split_once("_mipmap_").unwrap_or((name, "nearest"));
            sampling.min_filter = vk::Filter::from_raw(filter(within)?);
            sampling.mipmap_mode = vk::SamplerMipmapMode::from_raw(filter(between)?);
            texture.mipmapped = within != name;
        }
        ("wrap_s", &[name]) => sampling.address_mode_u = wrap(name)?,
        ("wrap_t", &[name]) => sampling.address_mode_v = wrap(name)?,
        ("wrap_r", &[name]) => sampling.address_mode_w = wrap(name)?,
        ("border_color", _) => texture.border = floats(values)?,
        ("lod_bias", &[bias]) => sampling.mip_lod_bias = float(bias)?,
        ("base_level", &[level]) => texture.base_level = level.parse()?,
        ("max_level", &[level]) => texture.max_level = level.parse()?,
        ("compare_func", &[name]) => {
            sampling.compare_op =
                vk::CompareOp::from_raw(enumerant("never less equal lequal greater notequal gequal always", name)?);
        }
        ("swizzle_r", &[name]) => {
            texture.swizzle.r =
                vk::ComponentSwizzle::from_raw(enumerant("identity zero one red green blue alpha", name)?);
        }
        ("depth_mode", &[name]) => {
            let modes = [DepthMode::Luminance, DepthMode::Intensity, DepthMode::Alpha, DepthMode::Red];
            texture.depth_mode = modes[enumerant("luminance intensity alpha red", name)? as usize];
        }
        _ => return lacking(),
    }
    Ok(())
}
