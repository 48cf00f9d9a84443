//! What a shader finds where GL has nothing bound. Vulkan wants a real object of the right kind there.

use ash::vk;
use glslate::reflect::{ImageFormat, ScalarKind, TextureShape};
use rustc_hash::FxHashMap;

use super::Gpu;
use super::blocks::Heap;
use super::formats;
use super::images::{Image, ImageSpec, Powers};
use super::table::Owner;
use super::textures::Texture;
use crate::backend::{BufferId, BufferSlice, Outcome, SizedFormat, Target, TextureId};
use crate::gl;

/// As large as any uniform block.
pub const ZEROS_BYTES: usize = 65536;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Use {
    /// It reads as opaque black, or as zeros if it is a buffer.
    Read,
    /// It takes stores, which are lost.
    Written,
}

#[derive(Default)]
pub struct StandIns {
    textures: FxHashMap<(Target, SizedFormat, Use), TextureId>,
    /// By [`Use`].
    buffers: [Option<BufferId>; 2],
}

fn format_for(shape: TextureShape, usage: Use) -> SizedFormat {
    SizedFormat(match (shape.texel, usage) {
        _ if shape.shadow => gl::DEPTH_COMPONENT16,
        (ScalarKind::Int, Use::Read) => gl::RGBA8I,
        (ScalarKind::Uint, Use::Read) => gl::RGBA8UI,
        (_, Use::Read) => gl::RGBA8,
        (ScalarKind::Int, Use::Written) => gl::R32I,
        (ScalarKind::Uint, Use::Written) => gl::R32UI,
        (_, Use::Written) => gl::R32F,
    })
}

impl Gpu {
    pub(super) fn stand_in_buffer(&mut self, usage: Use) -> Outcome<BufferId> {
        if let Some(known) = self.stand_ins.buffers[usage as usize] {
            return Ok(known);
        }
        let buffer = self.own_buffer(ZEROS_BYTES, Heap::Upload)?;
        self.write_buffer(buffer, 0, &vec![0; ZEROS_BYTES])?;
        Ok(*self.stand_ins.buffers[usage as usize].insert(buffer))
    }

    pub(super) fn stand_in_texture(
        &mut self,
        shape: TextureShape,
        declared: Option<ImageFormat>,
        usage: Use,
    ) -> Outcome<TextureId> {
        let sized = declared.map_or_else(|| format_for(shape, usage), |format| SizedFormat(format.gl_enum()));
        let key @ (target, ..) = (Target::of_shape(shape), sized, usage);
        if let Some(&known) = self.stand_ins.textures.get(&key) {
            return Ok(known);
        }
        let format = formats::format(sized);
        let texture = if target == Target::Buffer {
            let slice = BufferSlice { size: Some(format.bytes), ..BufferSlice::whole(self.stand_in_buffer(usage)?) };
            self.textures.add(Owner::BACK_END, Texture::Buffer(slice, format))
        } else {
            let layers = if matches!(target, Target::Cube | Target::CubeArray) { 6 } else { 1 };
            let samples = if shape.multisampled { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 };
            let powers = if usage == Use::Written { Powers::STORAGE } else { Powers::empty() };
            let image = Image::new(ImageSpec { target, format, size: [1, 1, layers], levels: 1, samples, powers })?;
            let texture = self.add_texture(Owner::BACK_END, image);
            let one = if format.kind == ScalarKind::Float { 1.0f32.to_bits() } else { 1 };
            self.fill_new_image(self.part(texture).image, [0, 0, 0, if usage == Use::Read { one } else { 0 }])?;
            texture
        };
        Ok(*self.stand_ins.textures.entry(key).or_insert(texture))
    }
}
