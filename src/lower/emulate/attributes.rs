//! Attributes that the driver fetches in another form than the shader declares. Each input that has such a location
//! becomes a private variable, which is filled before the shader's own code runs.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::Stage;
use crate::arena::Id;
use crate::emulation::InputEmulation;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::Type;
use crate::link::{Slot, location_count};
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::names;
use crate::reflect::ScalarKind::{self, Float, Int, Uint};

/// The fields of a `2_10_10_10_REV` word, from its lowest bit on.
const PACKED_BITS: [u32; 4] = [10, 10, 10, 2];
const PACKED_STARTS: [u32; 4] = [0, 10, 20, 30];

/// The four components of each emulated location that has been read. Inputs may share one.
type Converted = FxHashMap<u32, Term>;

/// By location.
type Emulations = FxHashMap<u32, InputEmulation>;

fn integers(signed: bool) -> ScalarKind {
    if signed { Int } else { Uint }
}

fn fetched_type(emulation: InputEmulation) -> Type {
    match emulation {
        InputEmulation::Bits(kind @ (Int | Uint)) => Type::Vector(kind, 4),
        InputEmulation::Bits(_) => Type::VEC4,
        InputEmulation::Scaled { signed } | InputEmulation::Normalized { signed, .. } => {
            Type::Vector(integers(signed), 4)
        }
        InputEmulation::Fixed { .. } => Type::Vector(Int, 4),
        InputEmulation::Packed { .. } => Type::UINT,
    }
}

/// Integers of so many bits, as fractions. The least signed integer is a second way to write -1.
fn normalized(integers: impl Operations, signed: bool, bits: [u32; 4], components: u8) -> Formula {
    let greatest = bits.map(|bits| (u32::MAX >> (32 - bits + u32::from(signed))) as f32);
    let fractions = divided(integers, greatest, components);
    if signed { max(fractions, -1.0) } else { fractions }
}

/// The components after the attribute's own are the driver's defaults, which are whole numbers.
fn divided(integers: impl Operations, mut divisors: [f32; 4], components: u8) -> Formula {
    divisors[usize::from(components.min(4))..].fill(1.0);
    integers.to(Float) / divisors
}

fn converted(emulation: InputEmulation, fetched: Term) -> Formula {
    match emulation {
        InputEmulation::Bits(_) => fetched.into(),
        InputEmulation::Scaled { .. } => fetched.to(Float),
        InputEmulation::Normalized { signed, components } => normalized(fetched, signed, [32; 4], components),
        InputEmulation::Fixed { components } => divided(fetched, [65536.0; 4], components),
        InputEmulation::Packed { signed, normalized: is_normalized } => {
            // Each field goes to the top of a word, so that the shift back extends its sign.
            let above: [u32; 4] = std::array::from_fn(|field| 32 - PACKED_STARTS[field] - PACKED_BITS[field]);
            let words = join([fetched; 4].map(Formula::from));
            let fields = (words << above).to(integers(signed)) >> PACKED_BITS.map(|bits| 32 - bits);
            if is_normalized { normalized(fields, signed, PACKED_BITS, 4) } else { fields.to(Float) }
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn convert_attributes(&mut self) {
        if self.module.stage != Stage::Vertex || self.is_pass() && !self.target.conventions.vulkan_emulations {
            return;
        }
        let (stage, emulations, mut known) = (self.stage, self.input_emulations(), Converted::default());
        for (id, _) in stage.live_globals().filter(|(_, global)| global.storage == Storage::In) {
            let variable = &stage.variables[id];
            let Some(slot) = variable.slot.as_ref().filter(|_| variable.alias_of.is_none()) else { continue };
            let mut locations = (0..location_count(self.types, variable.ty)).map(|vector| slot.location_of(vector));
            if locations.any(|location| emulations.contains_key(&location)) {
                self.convert_attribute(id, slot, &emulations, &mut known);
            }
        }
    }

    /// What the driver asks for, and the locations that are fetched whole because the target cannot declare their inputs.
    fn input_emulations(&self) -> Emulations {
        let stage = self.stage;
        let asked = self.state.emulation.inputs.iter().filter(|_| self.target.conventions.vulkan_emulations);
        let mut emulations: Emulations = asked.copied().collect();
        let inputs = stage.placed(Storage::In).filter(|&(id, _)| stage.variables[id].alias_of.is_none());
        let mut kinds = FxHashMap::default();
        for (id, slot) in inputs {
            let ty = stage.variables[id].ty;
            let kind = self.types.innermost(ty).kind().expect("an attribute is made of numbers");
            let lacks_component = slot.component != 0 && !self.target.features.attribute_components;
            for location in (0..location_count(self.types, ty)).map(|vector| slot.location_of(vector)) {
                let earlier = kinds.insert(location, kind);
                let needs_sharing = earlier.is_some_and(|earlier| {
                    earlier != kind || stage.has_overlapping_inputs || !self.target.features.attribute_components
                });
                if lacks_component || needs_sharing {
                    emulations.entry(location).or_insert(InputEmulation::Bits(kind));
                }
            }
        }
        emulations
    }

    fn convert_attribute(&mut self, id: Id<Global>, slot: &Slot, emulations: &Emulations, known: &mut Converted) {
        let (whole, mut vectors) = (self.variable_place(id, Self::private_variable), Vec::new());
        self.list_vectors(whole, &mut vectors);
        for (place, offset) in vectors.into_iter().zip(0..) {
            let slot = Slot { name: slot.part_name(offset), location: slot.location_of(offset), ..slot.clone() };
            let value = self.attribute_at(&slot, place.ty, emulations.get(&slot.location).copied(), known);
            self.store(&place, value.0);
        }
    }

    fn attribute_at(
        &mut self,
        slot: &Slot,
        ty: Type,
        emulation: Option<InputEmulation>,
        known: &mut Converted,
    ) -> Term {
        let Some(emulation) = emulation else {
            let input = self.located_variable(StorageClass::Input, slot, ty);
            return self.load_global(input, ty);
        };
        let all = *known.entry(slot.location).or_insert_with(|| self.fetch_attribute(slot.location, emulation));
        let lanes = all.lanes(&[0, 1, 2, 3][slot.component as usize..][..ty.rows().into()]);
        self.with_bits_as(lanes, ty.kind().expect("an attribute is made of numbers"))
    }

    fn fetch_attribute(&mut self, location: u32, emulation: InputEmulation) -> Term {
        let (name, ty) = (format!("{}Fetched{location}", names::PREFIX), fetched_type(emulation));
        let input = self.located_variable(
            StorageClass::Input,
            &Slot { name, location, is_public: true, ..Slot::default() },
            ty,
        );
        let fetched = self.load_global(input, ty);
        self.term(converted(emulation, fetched))
    }
}
