//! Repacks what passes between two stages into whole vectors, for a device on which it would not fit otherwise.
//!
//! A packed variable loses its slot, and so is private at both ends. Its scalars travel in the vectors of a [`Packed`].

use std::collections::BTreeSet;

use super::traffic::{Scalar, constant_outputs, read_scalars, scalars};
use super::{LinkedStage, Slot, location_count};
use crate::Stage;
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::names;
use crate::reflect::ScalarKind;

const LANES: usize = 4;

/// One scalar of a varying.
#[derive(Clone, Debug)]
pub(crate) struct Lane {
    pub global: Id<Global>,
    /// The members, elements and components that lead to it, within one vertex.
    pub path: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct PackedVector {
    pub slot: Slot,
    pub lanes: Vec<Lane>,
}

impl PackedVector {
    /// What is not interpolated travels as bits, so that floats and integers can share a vector.
    pub fn ty(&self) -> Type {
        let kind = if self.slot.qualifiers.contains(Qualifiers::FLAT) { ScalarKind::Uint } else { ScalarKind::Float };
        Type::sized(kind, self.lanes.len() as u8)
    }
}

/// One end of a packed interface.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packed {
    pub globals: Vec<Id<Global>>,
    pub vectors: Vec<PackedVector>,
    /// The inputs that take no room because their values are known, with the scalars of one vertex.
    pub constants: Vec<(Id<Global>, Vec<u32>)>,
}

/// Scalars can share a vector if they are equal in this.
pub(super) fn class(scalar: &Scalar, reader: Stage) -> Qualifiers {
    let is_interpolated = reader == Stage::Fragment
        && scalar.ty.kind().is_some_and(ScalarKind::is_real)
        && !scalar.qualifiers.contains(Qualifiers::FLAT);
    let manners = Qualifiers::NOPERSPECTIVE | Qualifiers::CENTROID | Qualifiers::SAMPLE;
    if is_interpolated { scalar.qualifiers & manners } else { Qualifiers::FLAT }
}

pub(super) fn can_pack(writer: &LinkedStage, id: Id<Global>, keeps_captures: bool) -> bool {
    let global = &writer.module.globals[id];
    // The rasterizer's state bears on colours.
    let is_plain = match global.builtin {
        Some(BuiltinVariable::Varying(varying)) => !varying.is_color(),
        other => other.is_none(),
    };
    let is_shared = writer.module.stage == Stage::TessControl
        && (writer.variables[id].is_read || global.qualifiers.contains(Qualifiers::PATCH));
    let is_recorded = keeps_captures && writer.captures.iter().any(|capture| capture.global == id);
    is_plain && !is_shared && !is_recorded
}

/// With `keeps_captures`, what transform feedback records stays whole, since the driver has to find it.
pub(crate) fn pack(writer: &mut LinkedStage, reader: &mut LinkedStage, keeps_captures: bool) {
    let (read, constants) = (read_scalars(reader), constant_outputs(writer));
    let outputs = writer.placed(Storage::Out).map(|(id, _)| id);
    let outputs: Vec<_> = outputs.filter(|&id| can_pack(writer, id, keeps_captures)).collect();
    for output in outputs {
        let slot = writer.variables[output].slot.take().expect("it was placed");
        writer.packed_outputs.globals.push(output);
        let Some((input, _)) = reader.placed(Storage::In).find(|(_, own)| own.name == slot.name) else { continue };
        reader.variables[input].slot = None;
        reader.packed_inputs.globals.push(input);
        // Reading a `sample` input also makes the shader run for each sample.
        if let Some(value) = constants.get(&output).filter(|_| !slot.qualifiers.contains(Qualifiers::SAMPLE)) {
            reader.packed_inputs.constants.push((input, value.clone()));
            continue;
        }
        let is_read =
            |scalar: &Scalar| read.get(&input).is_some_and(|uses| uses.iter().any(|used| used.covers(scalar)));
        for scalar in scalars(&reader.types, reader.vertex_type(input), &slot).into_iter().filter(is_read) {
            let index = vector_with_room(writer, reader, class(&scalar, reader.module.stage));
            let written = &mut writer.packed_outputs.vectors[index];
            written.slot.qualifiers |= slot.qualifiers & Qualifiers::INVARIANT;
            written.lanes.push(Lane { global: output, path: scalar.path.clone() });
            reader.packed_inputs.vectors[index].lanes.push(Lane { global: input, path: scalar.path });
        }
    }
    relocate(writer, reader);
}

pub(super) fn vector_with_room(writer: &mut LinkedStage, reader: &mut LinkedStage, qualifiers: Qualifiers) -> usize {
    let vectors = &mut reader.packed_inputs.vectors;
    let has_room = |vector: &PackedVector| vector.slot.qualifiers == qualifiers && vector.lanes.len() < LANES;
    vectors.iter().rposition(has_room).unwrap_or_else(|| {
        let name = format!("{}Packed{}{}", names::PREFIX, reader.module.stage.extension(), vectors.len());
        let vector = PackedVector { slot: Slot { name, qualifiers, ..Slot::default() }, lanes: Vec::new() };
        writer.packed_outputs.vectors.push(vector.clone());
        vectors.push(vector);
        vectors.len() - 1
    })
}

/// Closes the gaps that packing has left, and puts the vectors after what stays whole.
fn relocate(writer: &mut LinkedStage, reader: &mut LinkedStage) {
    let mut taken = BTreeSet::new();
    for (id, slot) in writer.placed(Storage::Out) {
        taken.extend(slot.location..slot.location + location_count(&writer.types, writer.vertex_type(id)));
    }
    let moved = |location: u32| taken.range(..location).count() as u32;
    for (stage, storage) in [(&mut *writer, Storage::Out), (&mut *reader, Storage::In)] {
        for (id, _) in stage.module.globals.iter().filter(|(_, global)| global.storage == storage) {
            let variable = &mut stage.variables[id];
            for slot in variable.slot.iter_mut().chain(&mut variable.back_slot) {
                slot.location = moved(slot.location);
            }
        }
    }
    let mut next = taken.len() as u32;
    for (written, read) in writer.packed_outputs.vectors.iter_mut().zip(&mut reader.packed_inputs.vectors) {
        (written.slot.location, read.slot.location) = (next, next);
        next += 1;
    }
    for index in 0..writer.captures.len() {
        if writer.captures[index].copy_location.is_some() {
            writer.captures[index].copy_location = Some(next);
            next += location_count(&writer.types, writer.captured_type(&writer.captures[index]));
        }
    }
}

/// How many vectors a stage's inputs take of an OpenGL ES driver that packs no better than it must: it splits no vector,
/// and keeps each array in one column.
pub(crate) fn essl_rows(reader: &LinkedStage) -> u32 {
    let mut by_class: Vec<(Qualifiers, [u32; LANES])> = Vec::new();
    for (id, slot) in reader.placed(Storage::In) {
        let all = scalars(&reader.types, reader.vertex_type(id), slot);
        for first in all.iter().filter(|scalar| scalar.is_first_of_vector()) {
            let class = class(first, reader.module.stage);
            let index = by_class.iter().position(|row| row.0 == class).unwrap_or_else(|| {
                by_class.push((class, [0; LANES]));
                by_class.len() - 1
            });
            // Neither a matrix's columns nor an array's elements lie side by side.
            let width = if first.is_repeated { LANES } else { first.ty.rows().into() };
            by_class[index].1[width - 1] += 1;
        }
    }
    let rows = |[ones, twos, threes, fours]: [u32; LANES]| {
        let gaps = threes + 2 * (twos % 2);
        fours + threes + twos.div_ceil(2) + ones.saturating_sub(gaps).div_ceil(LANES as u32)
    };
    by_class.into_iter().map(|row| rows(row.1)).sum()
}
