//! `glTextureView`.

use std::ops::Range;

use crate::api::{Context, require};
use crate::backend::{Abilities, Target};
use crate::error::{self, Error, Result, ensure};
use crate::gl::types::*;
use crate::state::names::Names;
use crate::state::texture::{Image, Texture, ViewOrigin};

/// Whether a view with one target can show a texture with the other.
fn targets_agree(view: Target, original: Target) -> bool {
    use Target::*;
    match original {
        D1 | D1Array => matches!(view, D1 | D1Array),
        D2 => matches!(view, D2 | D2Array),
        D2Array | Cube | CubeArray => matches!(view, D2 | D2Array | Cube | CubeArray),
        Multisample | MultisampleArray => view.is_multisampled(),
        D3 | Rectangle => view == original,
        Buffer | Renderbuffer => false,
    }
}

/// The part of `0..total` that a first index and a count name. The count may pass the end.
fn clamped(first: u32, count: u32, total: u32) -> Result<Range<u32>> {
    ensure(first < total && count > 0, Error::InvalidValue).map(|()| first..total.min(first.saturating_add(count)))
}

/// The layers that a view shows of an image.
fn view_layers(target: Target, [width, height, _]: [u32; 3], first: u32, count: u32, total: u32) -> Result<Range<u32>> {
    let layers = clamped(first, count, total)?;
    let fits = match target {
        Target::Cube => layers.len() == 6,
        Target::CubeArray => layers.len().is_multiple_of(6),
        _ => count == 1 || target != Target::D3 && target.has_depth(),
    };
    ensure(fits, Error::InvalidValue)?;
    ensure(width == height || !matches!(target, Target::Cube | Target::CubeArray), Error::InvalidOperation)
        .map(|()| layers)
}

impl Context {
    pub fn glTextureView(
        &mut self,
        name: GLuint,
        target: GLenum,
        original: GLuint,
        internal: GLenum,
        first_level: GLuint,
        levels: GLuint,
        first_layer: GLuint,
        layers: GLuint,
    ) -> Result {
        ensure(name != 0, Error::InvalidValue)?;
        let original = self.find_texture(original).ok_or(Error::InvalidValue)?;
        let target = Target::of(target).map_err(|_| Error::InvalidOperation)?;
        let format = self.internal_format(internal).ok_or(Error::InvalidOperation)?;
        let format = if format.must_move_to_be_drawn_to() { format.renderable() } else { format };
        let is_unused = |textures: &Names<_>| textures.is_taken(name) && textures.get(name).is_none();
        ensure(is_unused(&self.state.shared.textures.lock()), Error::InvalidOperation)?;
        let source_levels = original.contents.lock().fixed_levels.ok_or(Error::InvalidOperation)?;
        ensure(targets_agree(target, original.target), Error::InvalidOperation)?;
        let levels = clamped(first_level, levels, source_levels)?;
        let mut top = original.image(first_level, 0).ok_or(Error::InvalidValue)?;
        ensure(format.can_reinterpret(top.format), Error::InvalidOperation)?;
        let source_layers = if target == Target::D3 { 1 } else { top.size[2] * original.target.faces() };
        let layers = view_layers(target, top.size, first_layer, layers, source_layers)?;
        require(Abilities::TEXTURE_VIEW, "texture views")?;

        self.renderer.make_viewable(&original)?;
        let held = original.image(first_level, 0).ok_or(Error::InvalidValue)?.format;
        let has_same_bits = !format.loses_bits() && !held.loses_bits() && format.layout.bytes() == held.layout.bytes();
        if format.held_as != held.held_as && !has_same_bits {
            return Err(error::unsupported("a view that reinterprets a format the device lacks"));
        }
        if target != Target::D3 {
            top.size[2] = if target.has_depth() { layers.len() as u32 } else { 1 };
        }
        let view = Texture::new(name, target, self.state.profile);
        self.renderer.define_view(&view, &original, Image { format, ..top }, levels.clone(), layers)?;
        let (mut source, mut contents) = (original.contents.lock(), view.contents.lock());
        (source.has_views, contents.fixed_levels) = (true, Some(levels.len() as u32));
        contents.view = ViewOrigin {
            first_level: source.view.first_level + first_level,
            first_layer: source.view.first_layer + first_layer,
            storage_levels: source.view.storage_levels.or(source.fixed_levels),
        };
        drop((source, contents));
        self.state.shared.textures.lock().for_binding(name, false, || view);
        Ok(())
    }
}
