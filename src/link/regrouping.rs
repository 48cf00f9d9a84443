//! Where stages match by location alone, they may have different types in the same places, such as a block and plain
//! variables.
//!
//! No target can match those, so their scalars travel in [packed](super::packing) vectors.

use rustc_hash::FxHashMap;

use super::locations::Locations;
use super::packing::{Lane, can_pack, class, vector_with_room};
use super::traffic::{Scalar, scalars};
use super::{LinkedStage, Slot, location_count};
use crate::arena::Id;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::reflect::ScalarKind;

/// A location, a component, and what lies there.
type Place = (u32, u32, ScalarKind);

type PlacedScalars = Vec<(Place, Scalar)>;

/// The live variables that declare their places, each with its scalars there.
fn located(stage: &LinkedStage, storage: Storage) -> Vec<(Id<Global>, PlacedScalars)> {
    let is_candidate = |&(id, global): &(Id<Global>, &Global)| {
        let ty = stage.vertex_type(id);
        let is_plain = !global.qualifiers.contains(Qualifiers::PATCH) && !stage.types.has(ty, Contents::WIDE);
        is_plain && location_count(&stage.types, ty) <= limits::VARYING_LOCATIONS
    };
    let with_scalars = |(id, global): (Id<Global>, &Global)| {
        let member_qualifiers = stage.block_members(id).iter().map(|member| member.qualifiers).collect();
        let slot = Slot { qualifiers: global.qualifiers, member_qualifiers, ..Slot::default() };
        let places = stage.declared_claims(id).into_iter().flat_map(|claim| {
            let components = (0..4).filter(move |component| claim.components >> component & 1 == 1);
            components.map(move |component| (claim.location, component, claim.kind))
        });
        (id, places.zip(scalars(&stage.types, stage.vertex_type(id), &slot)).collect())
    };
    let variables = stage.live_globals().filter(|(_, global)| global.storage == storage).filter(is_candidate);
    variables.take(4 * limits::VARYING_LOCATIONS as usize).map(with_scalars).collect()
}

fn is_struct(stage: &LinkedStage, id: Id<Global>) -> bool {
    matches!(stage.types.innermost(stage.vertex_type(id)), Type::Struct(_))
}

/// Within one program of GLSL, only structs and blocks may differ.
pub(super) fn regroup(writer: &mut LinkedStage, reader: &mut LinkedStage, is_by_location_alone: bool) {
    let is_located_struct = |(id, global): (Id<Global>, &Global)| {
        global.storage == Storage::In && global.layout.location.is_some() && is_struct(reader, id)
    };
    if !is_by_location_alone && !reader.live_globals().any(is_located_struct) {
        return;
    }
    let outputs = located(writer, Storage::Out).into_iter().filter(|&(id, _)| can_pack(writer, id, true));
    let lanes = outputs
        .flat_map(|(global, all)| all.into_iter().map(move |(place, own)| (place, Lane { global, path: own.path })));
    let sources: FxHashMap<Place, Lane> = lanes.collect();
    for (input, read) in located(reader, Storage::In) {
        let is_grouped_otherwise = |lane: &Lane| {
            let types = [writer.vertex_type(lane.global), reader.vertex_type(input)];
            let are_structs = is_struct(writer, lane.global) && is_struct(reader, input);
            !writer.same_type(types[0], reader, types[1]) && (is_by_location_alone || are_structs)
        };
        if !read.iter().filter_map(|(place, _)| sources.get(place)).any(is_grouped_otherwise) {
            continue;
        }
        reader.packed_inputs.globals.push(input);
        for (source, scalar) in read.into_iter().filter_map(|(place, scalar)| Some((sources.get(&place)?, scalar))) {
            let index = vector_with_room(writer, reader, class(&scalar, reader.module.stage));
            writer.packed_outputs.vectors[index].lanes.push(source.clone());
            reader.packed_inputs.vectors[index].lanes.push(Lane { global: input, path: scalar.path });
            if !writer.packed_outputs.globals.contains(&source.global) {
                writer.packed_outputs.globals.push(source.global);
            }
        }
    }
}

/// Once the variables that cross whole have their locations.
pub(super) fn place(writer: &mut LinkedStage, reader: &mut LinkedStage, locations: &mut Locations) {
    for (written, read) in writer.packed_outputs.vectors.iter_mut().zip(&mut reader.packed_inputs.vectors) {
        let location = locations.allocate(1);
        (written.slot.location, read.slot.location) = (location, location);
    }
}
