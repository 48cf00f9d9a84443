//! Textures and renderbuffers. ES has no 1D or rectangle textures, so those are 2D ones.

use std::ops::Range;
use std::sync::atomic::Ordering;

use super::check::attempt;
use super::features::{Features, has};
use super::names::{HostName, handle, target_of};
use super::pixel_store::with_pixel_pointer;
use super::{Gles, host};
use crate::backend::{
    Exposure, Memory, Outcome, Packing, Region, Target, TexelData, TextureId, TextureSpec, Textures, ViewSpec,
};
use crate::gl::{self, types::*};
use crate::pixels::Swizzle;

/// What the host has for a new texture.
const INITIAL: Exposure = Exposure { levels: [0, 1000], swizzle: Swizzle::IDENTITY, shows_stencil: false };

pub fn host_target(target: Target) -> GLenum {
    match target {
        Target::D1 | Target::D2 | Target::Rectangle => gl::TEXTURE_2D,
        Target::D1Array | Target::D2Array => gl::TEXTURE_2D_ARRAY,
        Target::D3 => gl::TEXTURE_3D,
        Target::Cube => gl::TEXTURE_CUBE_MAP,
        Target::CubeArray => gl::TEXTURE_CUBE_MAP_ARRAY,
        Target::Buffer if has(Features::TEXTURE_BUFFER) => gl::TEXTURE_BUFFER,
        Target::Buffer => gl::TEXTURE_2D,
        Target::Multisample => gl::TEXTURE_2D_MULTISAMPLE,
        Target::MultisampleArray => gl::TEXTURE_2D_MULTISAMPLE_ARRAY,
        Target::Renderbuffer => gl::RENDERBUFFER,
    }
}

/// What the host's 2D commands call one of a texture's images.
pub fn image_target(target: Target, face: u32) -> GLenum {
    if target == Target::Cube { gl::TEXTURE_CUBE_MAP_POSITIVE_X + face } else { host_target(target) }
}

fn allocate(spec: &TextureSpec) {
    let [width, height, depth] = spec.size.map(u32::cast_signed);
    let (target, format) = (host_target(spec.target), spec.format.0);
    let (levels, samples, fixed) =
        (spec.levels as GLsizei, spec.samples as GLsizei, spec.fixed_sample_locations.into());
    match spec.target {
        Target::Renderbuffer => host::RenderbufferStorageMultisample(target, samples, format, width, height),
        Target::Multisample => host::TexStorage2DMultisample(target, samples, format, width, height, fixed),
        Target::MultisampleArray => host::TexStorage3DMultisample(target, samples, format, width, height, depth, fixed),
        layered if layered.has_depth() => host::TexStorage3D(target, levels, format, width, height, depth),
        _ => host::TexStorage2D(target, levels, format, width, height),
    }
}

impl Gles {
    /// Makes an object, which `define` gives its texels and leaves bound. If that fails, nothing is left.
    fn new_texture(&mut self, target: Target, define: impl FnOnce(&mut Self, TextureId)) -> Outcome<TextureId> {
        let generate = if target == Target::Renderbuffer { host::GenRenderbuffers } else { host::GenTextures };
        let texture = TextureId(handle(host::generate(generate), target as u8));
        self.group.textures.lock().insert(texture, INITIAL);
        attempt(|| define(self, texture)).inspect_err(|_| self.destroy_texture(texture))?;
        if target.dimensions().is_some() {
            // Draws use sampler objects. Copies and images go by these, and under any other integers are incomplete.
            host::TexParameteri(host_target(target), gl::TEXTURE_MIN_FILTER, gl::NEAREST as GLint);
            host::TexParameteri(host_target(target), gl::TEXTURE_MAG_FILTER, gl::NEAREST as GLint);
        }
        Ok(texture)
    }

    pub(super) fn destroy_texture(&mut self, texture: TextureId) {
        self.group.textures.lock().remove(&texture);
        self.group.destroyed_textures.fetch_add(1, Ordering::Relaxed);
        self.drop_stale_framebuffers();
        let is_renderbuffer = target_of(texture) == Target::Renderbuffer;
        host::delete(if is_renderbuffer { host::DeleteRenderbuffers } else { host::DeleteTextures }, texture.name());
    }

    /// Changes what shaders see of a texture. `bind` is called first if the host has to be told.
    pub(super) fn expose(
        &mut self,
        texture: TextureId,
        change: impl FnOnce(&mut Exposure),
        bind: impl FnOnce(&mut Self),
    ) {
        let mut textures = self.group.textures.lock();
        let Some(known) = textures.get_mut(&texture) else { return };
        let old = *known;
        change(known);
        let new = *known;
        drop(textures);
        if new == old {
            return;
        }
        bind(self);
        self.forget_uses_of(texture);
        let target = target_of(texture);
        let set = |pname, value: u32| host::TexParameteri(host_target(target), pname, value as GLint);
        for (index, pname) in [gl::TEXTURE_BASE_LEVEL, gl::TEXTURE_MAX_LEVEL].into_iter().enumerate() {
            if new.levels[index] != old.levels[index] && !target.is_multisampled() {
                set(pname, new.levels[index]);
            }
        }
        for (index, pname) in (gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A).enumerate() {
            if new.swizzle.0[index] != old.swizzle.0[index] {
                set(pname, new.swizzle.0[index].gl());
            }
        }
        if new.shows_stencil != old.shows_stencil {
            set(
                gl::DEPTH_STENCIL_TEXTURE_MODE,
                if new.shows_stencil { gl::STENCIL_INDEX } else { gl::DEPTH_COMPONENT },
            );
        }
    }
}

impl Textures for Gles {
    fn create_texture(&mut self, spec: &TextureSpec) -> Outcome<TextureId> {
        self.new_texture(spec.target, |gles, texture| {
            match spec.target {
                Target::Renderbuffer => host::BindRenderbuffer(gl::RENDERBUFFER, texture.name()),
                _ => gles.bind_for_editing(texture),
            }
            allocate(spec);
        })
    }

    fn create_view(&mut self, spec: &ViewSpec) -> Outcome<TextureId> {
        match *spec {
            ViewSpec::Buffer { of, format } => self.new_texture(Target::Buffer, |gles, view| {
                gles.bind_for_editing(view);
                let (buffer, offset) = (of.buffer.name(), of.offset as GLintptr);
                match of.size {
                    Some(size) => {
                        host::TexBufferRange(gl::TEXTURE_BUFFER, format.0, buffer, offset, size as GLsizeiptr)
                    }
                    None => host::TexBuffer(gl::TEXTURE_BUFFER, format.0, buffer),
                }
            }),
            ViewSpec::Texture { of, target, format, ref levels, ref layers } => {
                self.new_texture(target, |gles, view| {
                    let [level_count, layer_count] = [levels, layers].map(|range| range.len() as GLuint);
                    let (name, target) = (view.name(), host_target(target));
                    host::TextureView(
                        name,
                        target,
                        of.name(),
                        format.0,
                        levels.start,
                        level_count,
                        layers.start,
                        layer_count,
                    );
                    gles.bind_for_editing(view);
                })
            }
        }
    }

    fn write_texels(&mut self, texture: TextureId, region: Region, TexelData { memory, packing }: TexelData) {
        let (target, level) = (target_of(texture), region.level as GLint);
        let [[x, y, z], [width, height, depth]] = [region.offset, region.size].map(|all| all.map(u32::cast_signed));
        let (image_stride, span) = match packing {
            Packing::Blocks { bytes, .. } => (bytes / depth as usize, bytes),
            Packing::Texels { layout, row_stride, image_stride } => {
                self.pixel_store.set_for_writing(layout, region.size, [row_stride, image_stride]);
                let last_row = (depth - 1) as usize * image_stride + (height - 1) as usize * row_stride;
                (image_stride, last_row + width as usize * layout.bytes())
            }
        };
        let memory = match memory {
            Memory::Process(bytes) => Memory::Process(bytes[..span].as_ptr().cast_mut()),
            Memory::Buffer(buffer, offset) => Memory::Buffer(buffer, offset),
        };
        self.bind_for_editing(texture);
        // SAFETY: the memory spans the region, and the host has its spacing.
        with_pixel_pointer(gl::PIXEL_UNPACK_BUFFER, memory, |start| unsafe {
            if target.has_depth() {
                let target = host_target(target);
                return match packing {
                    Packing::Texels { layout, .. } => {
                        host::TexSubImage3D(
                            target,
                            level,
                            x,
                            y,
                            z,
                            width,
                            height,
                            depth,
                            layout.format,
                            layout.ty,
                            start,
                        );
                    }
                    Packing::Blocks { format, bytes } => {
                        let (format, bytes) = (format.0, bytes as GLsizei);
                        host::CompressedTexSubImage3D(
                            target, level, x, y, z, width, height, depth, format, bytes, start,
                        );
                    }
                };
            }
            for (index, face) in region.layers().enumerate() {
                let (target, start) = (image_target(target, face), start.wrapping_byte_add(index * image_stride));
                match packing {
                    Packing::Texels { layout, .. } => {
                        host::TexSubImage2D(target, level, x, y, width, height, layout.format, layout.ty, start);
                    }
                    Packing::Blocks { format, .. } => {
                        let bytes = image_stride as GLsizei;
                        host::CompressedTexSubImage2D(target, level, x, y, width, height, format.0, bytes, start);
                    }
                }
            }
        });
    }

    fn copy_texels(&mut self, from: (TextureId, Region), to: (TextureId, Region)) -> Outcome {
        let place = |(texture, region): (TextureId, Region)| {
            (
                texture.name(),
                host_target(target_of(texture)),
                region.level as GLint,
                region.offset.map(u32::cast_signed),
            )
        };
        let [width, height, depth] = from.1.size.map(u32::cast_signed);
        let ((from, from_target, from_level, [x, y, z]), (to, to_target, to_level, at)) = (place(from), place(to));
        #[rustfmt::skip]
        let copy = || host::CopyImageSubData(
            from, from_target, from_level, x, y, z, to, to_target, to_level, at[0], at[1], at[2], width, height, depth,
        );
        attempt(copy)
    }

    fn generate_mipmap(&mut self, texture: TextureId, levels: Range<u32>) -> Outcome {
        self.bind_for_editing(texture);
        self.expose(texture, |seen| seen.levels = [levels.start, levels.end - 1], |_| {});
        host::GenerateMipmap(host_target(target_of(texture)));
        Ok(())
    }
}
