//! Finds storage for a texture's images, and moves them when they have to lie together or in another format.

use std::ops::Range;
use std::sync::Arc;

use super::Placed;
use crate::backend::{Region, Target, TextureSpec, ViewSpec};
use crate::emulate::Renderer;
use crate::error::{Error, Result};
use crate::state::format::Format;
use crate::state::texture::{Contents, Held, Image, Storage, Texture};

/// The storage that some image has, and that has room for these too.
fn storage_with_room(
    contents: &Contents,
    target: Target,
    images: impl Iterator<Item = (u32, Image)> + Clone,
) -> Option<Arc<Storage>> {
    let mut all = contents.each_image(target).filter_map(|(.., held)| held.storage.as_ref());
    all.find(|storage| images.clone().all(|(level, image)| storage.image(level) == Some(image))).cloned()
}

/// The first level of the mipmap that has this image at `level`, as far up as its levels are defined, and the image there.
fn top_of_mipmap(contents: &Contents, target: Target, mut level: u32, mut top: Image) -> (u32, Image) {
    while let Some(above) = level.checked_sub(1).and_then(|above| contents.image(target, above, 0)) {
        let is_larger = target.level_count(above.size) > 1 && !above.size.contains(&0);
        if !is_larger || target.shrink(above.size, 1) != top.size || !above.format.is_like(top.format) {
            break;
        }
        (level, top.size) = (level - 1, above.size);
    }
    (level, top)
}

/// The levels to make room for when an image is defined. Most textures with only a first level so far never get another.
fn likely_levels(contents: &Contents, target: Target, level: u32, (first, top): (u32, Image)) -> Range<u32> {
    let parameters = &contents.parameters;
    let expects_more =
        level > 0 || parameters.has_max_level() || parameters.generates_mipmaps || top.format.compression.is_some();
    let last = if expects_more { parameters.max_level.max(level) } else { level };
    first..(first + target.level_count(top.size)).min(last.saturating_add(1))
}

impl Renderer {
    pub(in crate::emulate) fn new_storage(
        &mut self,
        target: Target,
        levels: Range<u32>,
        top: Image,
    ) -> Result<Arc<Storage>> {
        let Image { size, format, samples, fixed_sample_locations } = top;
        let spec = TextureSpec {
            target,
            format: format.on_device(),
            size,
            levels: levels.len() as u32,
            samples,
            fixed_sample_locations,
        };
        let texture = self.shared.own(self.backend.create_texture(&spec)?);
        Ok(Arc::new(Storage { texture, target, levels, top, _viewed: None }))
    }

    /// Gives a texture one image, whose texels are undefined.
    pub fn define_image(&mut self, texture: &Texture, level: u32, face: u32, image: Image) -> Result {
        let (target, mut contents) = (texture.target, texture.contents.lock());
        if contents.image(target, level, face) == Some(image) {
            return Ok(());
        }
        let storage = match storage_with_room(&contents, target, std::iter::once((level, image))) {
            _ if image.size.contains(&0) => None,
            Some(storage) => Some(storage),
            None => {
                let top = top_of_mipmap(&contents, target, level, image);
                Some(self.new_storage(target, likely_levels(&contents, target, level, top), top.1)?)
            }
        };
        contents.set_image(target, level, face, Held { image, storage });
        drop(contents);
        self.note_definition();
        Ok(())
    }

    /// Replaces all of a texture's images with a mipmap.
    pub fn define_mipmap(&mut self, texture: &Texture, top: Image, levels: u32) -> Result {
        if top.size.contains(&0) {
            return self.define_image(texture, 0, 0, top);
        }
        let storage = self.new_storage(texture.target, 0..levels, top)?;
        self.fill_with(texture, storage);
        Ok(())
    }

    /// Has a new texture show part of another's storage. `top` is its first image.
    pub fn define_view(
        &mut self,
        view: &Texture,
        of: &Texture,
        top: Image,
        levels: Range<u32>,
        layers: Range<u32>,
    ) -> Result {
        let (target, count) = (view.target, levels.len() as u32);
        let viewed = of.contents.lock().held(of.target, 0, 0).and_then(|held| held.storage.clone());
        let id = viewed.as_ref().ok_or(Error::InvalidOperation)?.texture.id();
        let spec = ViewSpec::Texture { of: id, target, format: top.format.on_device(), levels, layers };
        let texture = self.shared.own(self.backend.create_view(&spec)?);
        self.fill_with(view, Arc::new(Storage { texture, target, levels: 0..count, top, _viewed: viewed }));
        Ok(())
    }

    fn fill_with(&mut self, texture: &Texture, storage: Arc<Storage>) {
        let (target, mut contents) = (texture.target, texture.contents.lock());
        contents.forget_images();
        for (level, image) in storage.levels.clone().filter_map(|level| Some((level, storage.image(level)?))) {
            (0..target.faces()).for_each(|face| {
                contents.set_image(target, level, face, Held { image, storage: Some(storage.clone()) })
            });
        }
        drop(contents);
        self.note_definition();
    }

    pub(super) fn note_definition(&mut self) {
        self.shared.note_definition();
        self.collect_garbage();
    }

    /// Where a region is that lies within the texture, and is not empty.
    pub fn place(&mut self, texture: &Texture, region: Region) -> Result<Placed> {
        if texture.target == Target::Cube && region.size[2] > 1 {
            self.gather_faces(texture, region.level)?;
        }
        let face = if texture.target == Target::Cube { region.offset[2] } else { 0 };
        let held = texture.contents.lock().held(texture.target, region.level, face).cloned();
        let Some(Held { image, storage: Some(storage) }) = held else { return Err(Error::InvalidOperation) };
        Ok(Placed::new(storage, image, region))
    }

    /// Puts those faces of a cube map's level in one storage that are like the first.
    pub(in crate::emulate) fn gather_faces(&mut self, texture: &Texture, level: u32) -> Result {
        let storage = texture.contents.lock().held(texture.target, level, 0).and_then(|held| held.storage.clone());
        storage.map_or(Ok(()), |storage| self.move_into(texture, &storage, |at, _| at == level))
    }

    /// Puts some levels that make a mipmap in one storage.
    pub(super) fn gather(&mut self, texture: &Texture, levels: Range<u32>) -> Result<Arc<Storage>> {
        let (target, contents) = (texture.target, texture.contents.lock());
        let base = contents.image(target, levels.start, 0).ok_or(Error::InvalidOperation)?;
        let wanted =
            levels.clone().map(|level| (level, Image { size: target.shrink(base.size, level - levels.start), ..base }));
        let own = contents.held(target, levels.start, 0).and_then(|held| held.storage.clone());
        let own = own.filter(|storage| storage.levels.end >= levels.end);
        let storage = match own.or_else(|| storage_with_room(&contents, target, wanted)) {
            Some(storage) => storage,
            None => {
                let (first, top) = top_of_mipmap(&contents, target, levels.start, base);
                let beyond = (levels.end..).take_while(|&level| contents.continues(target, (first, top), level));
                self.new_storage(target, first..levels.end + beyond.count() as u32, top)?
            }
        };
        drop(contents);
        self.move_into(texture, &storage, |_, _| true)?;
        Ok(storage)
    }

    /// Moves the images that `chosen` picks, and that the storage has room for, with their texels.
    fn move_into(
        &mut self,
        texture: &Texture,
        storage: &Arc<Storage>,
        chosen: impl Fn(u32, &Arc<Storage>) -> bool,
    ) -> Result {
        let target = texture.target;
        let to_move = |(level, face, held): (u32, u32, &Held)| {
            let (from, image) = (held.storage.clone()?, storage.image(level)?);
            let fits = image.size == held.image.size && image.format.is_like(held.image.format);
            let region = Region::whole(level, face, image.size);
            (fits && !Arc::ptr_eq(&from, storage) && chosen(level, &from))
                .then(|| (region, Placed::new(from, held.image, region)))
        };
        let moves: Vec<_> = texture.contents.lock().each_image(target).filter_map(to_move).collect();
        if moves.is_empty() {
            return Ok(());
        }
        let outcome = moves.into_iter().try_for_each(|(region, from)| {
            let mut format = storage.top.format;
            format.internal = from.image.format.internal;
            let image = Image { format, ..from.image };
            self.copy_converting(&from, &Placed::new(storage.clone(), image, region))?;
            texture.contents.lock().set_image(
                target,
                region.level,
                region.offset[2],
                Held { image, storage: Some(storage.clone()) },
            );
            Ok(())
        });
        self.note_definition();
        outcome
    }

    /// Moves every image to the format that `held_as` gives for its own. Storage that is shared stays.
    pub(super) fn hold_as(&mut self, texture: &Texture, held_as: impl Fn(Format) -> Format) -> Result {
        let must_move = |storage: &&Arc<Storage>| held_as(storage.top.format).held_as != storage.top.format.held_as;
        loop {
            let contents = texture.contents.lock();
            let mut all = contents.each_image(texture.target).filter_map(|(.., held)| held.storage.as_ref());
            let Some(old) = all.find(must_move).filter(|_| !contents.is_shared()).cloned() else { return Ok(()) };
            drop(all);
            drop(contents);
            let new =
                self.new_storage(old.target, old.levels.clone(), Image { format: held_as(old.top.format), ..old.top })?;
            self.move_into(texture, &new, |_, from| Arc::ptr_eq(from, &old))?;
        }
    }

    /// Makes sure that the device can draw to, and so also convert into, a texture's images.
    pub fn make_renderable(&mut self, texture: &Texture) -> Result {
        self.hold_as(texture, |format| if format.is_renderable() { format } else { format.renderable() })
    }

    /// Prepares a texture for being attached.
    pub fn make_drawable(&mut self, texture: &Texture) -> Result {
        texture.contents.lock().is_drawn_to = true;
        self.hold_as(texture, |format| if format.must_move_to_be_drawn_to() { format.renderable() } else { format })
    }

    /// Storage cannot move once it is shared, so it first goes to a format that has its bits and can be drawn to.
    pub fn make_viewable(&mut self, texture: &Texture) -> Result {
        let must_move =
            |format: Format| format.must_move_to_be_drawn_to() || format.loses_bits() && format.compression.is_none();
        let is_plain = texture.target.dimensions().is_some();
        self.hold_as(texture, |format| if is_plain && must_move(format) { format.renderable() } else { format })
    }
}
