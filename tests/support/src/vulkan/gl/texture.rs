//! Textures, with the sampling state that GL keeps in them.

use std::rc::Rc;

use anyhow::{Result, bail};
use example_gpu::{Gpu, Image, Owned, image_2d};
use glslate::DepthMode;
use glslate::reflect::{Dimension, ScalarKind, TextureShape};
use glslate::vulkan::ash::{self, vk};

pub type Colour = [f32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Rect,
    Cube,
}

impl Target {
    pub fn of(shape: TextureShape) -> Result<Self> {
        Ok(match (shape.dimension, shape.arrayed, shape.multisampled) {
            (Dimension::D1, false, _) => Self::D1,
            (Dimension::D1, true, _) => Self::D1Array,
            (Dimension::D2, false, false) => Self::D2,
            (Dimension::D2, true, false) => Self::D2Array,
            (Dimension::D3, ..) => Self::D3,
            (Dimension::Rect, ..) => Self::Rect,
            (Dimension::Cube, false, _) => Self::Cube,
            _ => bail!("the runner lacks textures of {shape:?}"),
        })
    }

    fn types(self) -> (vk::ImageType, vk::ImageViewType) {
        match self {
            Self::D1 => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Self::D1Array => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            Self::D2 | Self::Rect => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Self::D2Array => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Self::D3 => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
            Self::Cube => (vk::ImageType::TYPE_2D, vk::ImageViewType::CUBE),
        }
    }
}

/// It starts with nearest filtering of level 0, and clamps to its edge.
pub struct Texture<'g> {
    pub image: Rc<Image<'g>>,
    target: Target,
    pub sampling: vk::SamplerCreateInfo<'static>,
    pub mipmapped: bool,
    pub border: Colour,
    pub base_level: u32,
    pub max_level: u32,
    pub swizzle: vk::ComponentMapping,
    pub depth_mode: DepthMode,
}

impl<'g> Texture<'g> {
    /// The third size counts layers or slices. `texel` is given a position and a level.
    pub fn new(
        gpu: &'g Gpu,
        target: Target,
        format: vk::Format,
        [width, height, third]: [u32; 3],
        levels: u32,
        texel: impl Fn([u32; 3], u32) -> Colour,
    ) -> Result<Self> {
        let usage = match format {
            vk::Format::D16_UNORM => vk::ImageUsageFlags::SAMPLED,
            _ => vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::COLOR_ATTACHMENT,
        };
        let mut info = image_2d(format, [width, height], usage).image_type(target.types().0).mip_levels(levels);
        match target {
            Target::D3 => info.extent.depth = third,
            Target::Cube => info = info.array_layers(third).flags(vk::ImageCreateFlags::CUBE_COMPATIBLE),
            _ => info.array_layers = third,
        }
        let image = gpu.image(info)?;
        for level in 0..levels {
            let region = image.region(level);
            let vk::Extent3D { width, height, depth } = region.image_extent;
            let mut bytes = Vec::new();
            for index in 0..width * height * depth * info.array_layers {
                encode(
                    format,
                    texel([index % width, index / width % height, index / width / height], level),
                    &mut bytes,
                );
            }
            let staging = gpu.buffer(vk::BufferUsageFlags::TRANSFER_SRC, &bytes)?;
            // SAFETY: the buffer is as large as the region.
            gpu.run(|commands| unsafe {
                gpu.device.cmd_copy_buffer_to_image(
                    commands,
                    *staging.handle,
                    *image.handle,
                    vk::ImageLayout::GENERAL,
                    &[region],
                );
            })?;
        }
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        Ok(Self {
            image: Rc::new(image),
            target,
            sampling: vk::SamplerCreateInfo::default().address_mode_u(edge).address_mode_v(edge).address_mode_w(edge),
            mipmapped: false,
            border: [0.0; 4],
            base_level: 0,
            max_level: levels - 1,
            swizzle: vk::ComponentMapping::default(),
            depth_mode: DepthMode::default(),
        })
    }

    /// What GL samples where no texture is bound: opaque black.
    pub fn incomplete(gpu: &'g Gpu, target: Target, shape: TextureShape) -> Result<Self> {
        let format = match shape.texel {
            _ if shape.shadow => vk::Format::D16_UNORM,
            ScalarKind::Int => vk::Format::R32_SINT,
            ScalarKind::Uint => vk::Format::R32_UINT,
            _ => vk::Format::R32_SFLOAT,
        };
        Self::new(gpu, target, format, [1, 1, if target == Target::Cube { 6 } else { 1 }], 1, |_, _| [0.0; 4])
    }

    pub fn view(&self) -> Result<Owned<'g, vk::ImageView>> {
        let last = self.max_level.min(self.image.info.mip_levels - 1);
        let levels = self.image.range().base_mip_level(self.base_level).level_count(last + 1 - self.base_level);
        self.image
            .view(|whole| whole.view_type(self.target.types().1).subresource_range(levels).components(self.swizzle))
    }

    pub fn sampler(&self, gpu: &'g Gpu, compares: bool) -> Result<Owned<'g, vk::Sampler>> {
        let mut border = vk::SamplerCustomBorderColorCreateInfoEXT::default()
            .custom_border_color(vk::ClearColorValue { float32: self.border })
            .format(self.image.info.format);
        // Vulkan's way to use the first level only, and still tell minification from magnification.
        let mut info =
            self.sampling.compare_enable(compares).max_lod(if self.mipmapped { vk::LOD_CLAMP_NONE } else { 0.25 });
        if self.border != [0.0; 4] {
            info = info.border_color(vk::BorderColor::FLOAT_CUSTOM_EXT).push_next(&mut border);
        }
        // SAFETY: all that `info` points to is alive.
        unsafe { Ok(gpu.own(gpu.device.create_sampler(&info, None)?, ash::Device::destroy_sampler)) }
    }
}

pub fn bytes_in_texel(format: vk::Format) -> usize {
    if format == vk::Format::R32G32B32A32_SFLOAT { 16 } else { 4 }
}

fn encode(format: vk::Format, colour: Colour, bytes: &mut Vec<u8>) {
    match format {
        vk::Format::R8G8B8A8_UNORM => bytes.extend(colour.map(|channel| (channel * 255.0).round() as u8)),
        vk::Format::R16G16B16A16_UINT => {
            bytes.extend(colour.iter().flat_map(|&channel| (channel as u16).to_ne_bytes()))
        }
        vk::Format::D16_UNORM => bytes.extend(((colour[0] * 65535.0).round() as u16).to_ne_bytes()),
        vk::Format::B10G11R11_UFLOAT_PACK32 => {
            // These small floats are half floats with no sign and a shorter fraction.
            let [red, green, blue, _] = colour.map(|channel| u32::from(half::f16::from_f32(channel).to_bits()));
            bytes.extend((red >> 4 | (green >> 4) << 11 | (blue >> 5) << 22).to_ne_bytes());
        }
        _ => bytes.extend(&bytemuck::bytes_of(&colour)[..bytes_in_texel(format)]),
    }
}

pub fn decode(format: vk::Format, bytes: &[u8]) -> Result<Colour> {
    Ok(match format {
        vk::Format::R8G8B8A8_UNORM => [0, 1, 2, 3].map(|channel| f32::from(bytes[channel]) / 255.0),
        vk::Format::R32G32B32A32_SFLOAT => bytemuck::pod_read_unaligned(bytes),
        vk::Format::R32_SFLOAT => [bytemuck::pod_read_unaligned(bytes), 0.0, 0.0, 1.0],
        _ => bail!("the runner cannot read {format:?}"),
    })
}
