//! Textures: some levels and layers of an image, or part of a buffer.

use std::ops::Range;

use ash::vk;

use super::formats::{self, Format};
use super::images::{Image, ImageKey, ImageSpec, Powers, Span};
use super::table::Owner;
use super::{Gpu, Vulkan};
use crate::backend::{BufferSlice, Outcome, Region, Target, TexelData, TextureId, TextureSpec, Textures, ViewSpec};

pub enum Texture {
    /// The image ends with it.
    Whole(Part),
    View(Part),
    Buffer(BufferSlice, Format),
}

#[derive(Clone, Copy)]
pub struct Part {
    pub image: ImageKey,
    pub target: Target,
    pub format: Format,
    pub first_level: u32,
    /// Not a volume's slices, which are always all.
    pub layers: Span,
}

impl Texture {
    #[inline]
    pub fn part(&self) -> Option<&Part> {
        match self {
            Self::Whole(part) | Self::View(part) => Some(part),
            Self::Buffer(..) => None,
        }
    }
}

impl Part {
    /// A region of the texture, as one of its image.
    pub fn in_image(&self, Region { level, offset: [x, y, z], size }: Region) -> Region {
        Region { level: level + self.first_level, offset: [x, y, z + self.layers[0]], size }
    }
}

impl Gpu {
    /// Of a texture that is no buffer's.
    pub(super) fn part(&self, id: TextureId) -> Part {
        *self.textures[id].part().expect("the texture has an image")
    }

    pub(super) fn add_texture(&mut self, owner: Owner, image: Image) -> TextureId {
        let ImageSpec { target, format, .. } = image.spec;
        let layers = [0, image.spec.whole().layer_count];
        let part = Part { image: self.images.insert(image), target, format, first_level: 0, layers };
        self.textures.add(owner, Texture::Whole(part))
    }

    pub(super) fn create_texture(&mut self, owner: Owner, spec: &TextureSpec) -> Outcome<TextureId> {
        let TextureSpec { target, size: [width, height, depth], levels, .. } = *spec;
        let image = Image::new(ImageSpec {
            target,
            format: formats::format(spec.format),
            size: [width, height, depth * target.faces()],
            levels,
            samples: vk::SampleCountFlags::from_raw(spec.samples.max(1)),
            powers: Powers::empty(),
        })?;
        let id = self.add_texture(owner, image);
        // Games rely on the zeros that desktop drivers start a texture with.
        self.fill_new_image(self.part(id).image, [0; 4]).inspect_err(|_| self.destroy_texture(id))?;
        Ok(id)
    }

    fn create_view(&mut self, spec: &ViewSpec) -> Outcome<TextureId> {
        let view = match spec {
            &ViewSpec::Buffer { of, format } => Texture::Buffer(of, formats::format(format)),
            ViewSpec::Texture { of, target, format, levels, layers } => {
                let (viewed, format) = (self.part(*of), formats::format(*format));
                let own = self.images[viewed.image].spec.format;
                if format.raw != own.raw && format.raw != own.unconverted {
                    self.empower(viewed.image, Powers::ANY_FORMAT)?;
                }
                let count = if *target == Target::D3 { 1 } else { layers.len() as u32 };
                let (first_level, layers) =
                    (viewed.first_level + levels.start, [viewed.layers[0] + layers.start, count]);
                Texture::View(Part { image: viewed.image, target: *target, format, first_level, layers })
            }
        };
        Ok(self.textures.add(self.context.group, view))
    }

    pub(super) fn destroy_texture(&mut self, id: TextureId) {
        if let Some(Texture::Whole(part)) = self.textures.remove(id) {
            self.destroy_image(part.image);
        }
    }
}

impl Textures for Vulkan {
    fn create_texture(&mut self, spec: &TextureSpec) -> Outcome<TextureId> {
        self.with(|gpu| gpu.create_texture(gpu.context.group, spec))
    }

    fn create_view(&mut self, spec: &ViewSpec) -> Outcome<TextureId> {
        self.with(|gpu| gpu.create_view(spec))
    }

    fn write_texels(&mut self, texture: TextureId, region: Region, data: TexelData) {
        self.attempt(|gpu| gpu.write_texels(texture, region, data));
    }

    fn copy_texels(&mut self, from: (TextureId, Region), to: (TextureId, Region)) -> Outcome {
        self.with(|gpu| {
            let [from, to] = [from, to].map(|(id, region)| (gpu.part(id).image, gpu.part(id).in_image(region)));
            gpu.copy_region(from, to, gpu.images[from.0].spec.format.aspects)
        })
    }

    fn generate_mipmap(&mut self, texture: TextureId, levels: Range<u32>) -> Outcome {
        self.with(|gpu| gpu.generate_mipmap(texture, levels))
    }
}
