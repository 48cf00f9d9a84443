//! Piglit's test patterns, and the commands that sample and store to them.

use anyhow::Result;
use glslate::vulkan::ash::vk;

use super::{Script, counts, floats, lacking};
use crate::vulkan::gl::{Colour, Target, Texture};

const RGBA8: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// Red, green, blue, white; yellow, magenta, cyan, black.
const PALETTE: [[u8; 3]; 8] = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, 0]];

fn palette(index: u32) -> Colour {
    let [red, green, blue] = PALETTE[index as usize].map(f32::from);
    [red, green, blue, 1.0]
}

fn format(name: &str) -> Result<vk::Format> {
    Ok(match name {
        "GL_RGBA8" => RGBA8,
        "GL_RGBA32F" => vk::Format::R32G32B32A32_SFLOAT,
        "GL_R32F" => vk::Format::R32_SFLOAT,
        "GL_R11F_G11F_B10F" => vk::Format::B10G11R11_UFLOAT_PACK32,
        _ => return lacking(),
    })
}

impl<'g> Script<'g> {
    pub(super) fn texture_command(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["texture", ref pattern @ ..] => self.make_pattern(pattern),
            ["image", "texture", unit, name] => {
                let unit = unit.parse()?;
                let image = self.gl.texture(unit, Target::D2)?.image.clone();
                if image.info.format != format(name)? {
                    return lacking();
                }
                self.gl.images.insert(unit, image);
                Ok(())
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
        let unit = unit.parse()?;
        let texture = Texture::new(self.gl.gpu(), target, format, size, levels, texel)?;
        self.gl.textures.insert((unit, target), texture);
        self.gl.texture(unit, target)
    }

    fn make_pattern(&mut self, words: &[&str]) -> Result<()> {
        match *words {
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
            _ => return lacking(),
        }
        Ok(())
    }

    fn make_tiles(
        &mut self,
        unit: &str,
        [width, height, tile_width, tile_height]: [u32; 4],
        colours: [Colour; 4],
    ) -> Result<()> {
        let tile =
            |[x, y, _]: [u32; 3], _| colours[(x / tile_width.max(1) % 2 + y / tile_height.max(1) % 2 * 2) as usize];
        self.bind(unit, (Target::D2, RGBA8), [width, height, 1], 1, tile).map(drop)
    }
}
