//! A program's loose uniforms, as the bytes of their block.

use glslate::Spirv;
use glslate::emulation::OwnUniform;
use glslate::reflect::{DataType, Reflection, UniformStorage};

use crate::backend::{AddedUniform, SamplerFact, SlotKind, UniformSlot, texture_slots};

/// In words.
#[derive(Clone, Copy)]
struct Place {
    offset: usize,
    array_stride: usize,
    matrix_stride: usize,
    is_row_major: bool,
    elements: usize,
}

pub struct Uniforms {
    words: Vec<u32>,
    /// By [`UniformSlot`].
    places: Vec<Place>,
    own: Vec<(OwnUniform, usize)>,
    /// Whether the GPU has an older copy.
    pub have_changed: bool,
}

/// None for those that the back end sets itself.
fn added_as(uniform: OwnUniform, reflection: &Reflection) -> Option<AddedUniform> {
    let position = |kind, slot| texture_slots(reflection, kind).iter().position(|listed| listed.slot() == slot);
    let of_sampler = |slot, fact| Some(AddedUniform::OfSampler(position(SlotKind::Sampler, slot)?, fact));
    Some(match uniform {
        OwnUniform::DrawId => AddedUniform::DrawId,
        OwnUniform::PointSize => AddedUniform::PointSize,
        OwnUniform::ClipPlanes => AddedUniform::ClipPlanes,
        OwnUniform::AlphaReference => AddedUniform::AlphaReference,
        OwnUniform::LineStipple => AddedUniform::LineStipple,
        OwnUniform::PolygonStipple => AddedUniform::PolygonStipple,
        OwnUniform::DepthOffset => AddedUniform::DepthOffset,
        OwnUniform::LineWidth => AddedUniform::LineWidth,
        OwnUniform::Viewport => AddedUniform::Viewport,
        OwnUniform::Viewports => AddedUniform::Viewports,
        OwnUniform::BlendColor => AddedUniform::BlendColor,
        OwnUniform::DepthClamp => AddedUniform::DepthClamp,
        OwnUniform::Numbering => AddedUniform::Numbering,
        OwnUniform::Planes => AddedUniform::Planes,
        OwnUniform::LevelRange(slot) => of_sampler(slot, SamplerFact::LevelRange)?,
        OwnUniform::NearestLevel(slot) => of_sampler(slot, SamplerFact::NearestLevel)?,
        OwnUniform::BorderColor(slot) => of_sampler(slot, SamplerFact::Border)?,
        OwnUniform::FirstWord(slot) => AddedUniform::ImageFirstWord(position(SlotKind::Image, slot)?),
        OwnUniform::TextureLevels(slot) => {
            let of_image = || position(SlotKind::Image, slot).map(AddedUniform::ImageTexels);
            of_sampler(slot, SamplerFact::Levels).or_else(of_image)?
        }
        OwnUniform::CaptureRange | OwnUniform::CaptureStarts => return None,
    })
}

impl Uniforms {
    /// With the slots of the reflection's uniforms, and of those that translation has added.
    pub fn new(
        reflection: &Reflection,
        spirv: &Spirv,
    ) -> (Self, Vec<Option<UniformSlot>>, Vec<(AddedUniform, UniformSlot)>) {
        let in_words = |bytes: u32| bytes as usize / 4;
        let mut places = Vec::new();
        let mut add = |place| {
            places.push(place);
            UniformSlot(places.len() as i32 - 1)
        };
        let loose = reflection.uniforms.iter().map(|uniform| match uniform.storage {
            UniformStorage::Loose { layout, .. }
                if spirv.loose_bytes > 0 && uniform.stages != glslate::Stages::default() =>
            {
                // A uniform of 64-bit numbers is written as an array of vectors.
                let (stride, each) =
                    uniform.ty.in_words().map_or((layout.array_stride, 1), |(_, vectors)| (16, vectors));
                Some(add(Place {
                    offset: in_words(layout.offset),
                    array_stride: in_words(stride),
                    matrix_stride: in_words(layout.matrix_stride),
                    is_row_major: layout.row_major,
                    elements: (each * uniform.array_len.unwrap_or(1)) as usize,
                }))
            }
            _ => None,
        });
        let loose = loose.collect();
        let own: Vec<_> = spirv.own_uniforms.iter().map(|&(uniform, offset)| (uniform, in_words(offset))).collect();
        let added = own.iter().filter_map(|&(uniform, offset)| {
            let place = Place { offset, array_stride: 4, matrix_stride: 0, is_row_major: false, elements: usize::MAX };
            Some((added_as(uniform, reflection)?, add(place)))
        });
        let added = added.collect();
        (Self { words: vec![0; in_words(spirv.loose_bytes)], places, own, have_changed: true }, loose, added)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn write(&mut self, UniformSlot(slot): UniformSlot, ty: DataType, words: &[u32]) {
        let (place, columns, rows) = (self.places[slot as usize], ty.columns() as usize, ty.rows() as usize);
        let [column_step, row_step] =
            if place.is_row_major { [1, place.matrix_stride] } else { [place.matrix_stride, 1] };
        for (element, values) in words.chunks_exact(columns * rows).take(place.elements).enumerate() {
            for (column, values) in values.chunks_exact(rows).enumerate() {
                let start = place.offset + element * place.array_stride + column * column_step;
                for (row, &value) in values.iter().enumerate() {
                    self.have_changed |= std::mem::replace(&mut self.words[start + row * row_step], value) != value;
                }
            }
        }
    }

    /// Sets one of glslate's own, if the code reads it.
    pub fn set(&mut self, uniform: OwnUniform, words: &[u32]) {
        if let Some(&(_, offset)) = self.own.iter().find(|row| row.0 == uniform) {
            self.words[offset..][..words.len()].copy_from_slice(words);
            self.have_changed = true;
        }
    }
}
