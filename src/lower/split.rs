//! Varyings and attributes that ESSL takes only in parts, and what the parts make up for on a device that lacks it.
//!
//! Without `noperspective`, a value is multiplied by `w` on its way out and by `gl_FragCoord.w` on its way in, which
//! undoes the rasterizer's perspective division. Away from the pixel's centre, it is divided by `w` as a varying.

use spirv::BuiltIn;

use super::interpolate::{Spot, interpolants, interpolates_block};
use super::{Lowerer, Value};
use crate::Stage;
use crate::arena::Id;
use crate::device::EsExtensions;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::tree::Global;
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::link::{EsslForm, LinkedStage, Slot, location_count};
use crate::names;

/// One scalar, vector or matrix of a split variable.
pub(super) struct Part {
    /// The members and elements that lead to it.
    pub path: Vec<u32>,
    pub slot: Slot,
    pub ty: Type,
}

impl Lowerer<'_> {
    pub(super) fn form(&self, id: Id<Global>, slot: &Slot) -> EsslForm {
        if !slot.scattered.is_empty() {
            return EsslForm::Split;
        }
        let handles_parts = self.plan.has_clipper() || self.plan.held_vertices > 0;
        let splits_for_clipper = handles_parts && self.stage.variables[id].ty.kind().is_none();
        if self.target.features.varyings_of_any_type {
            return if splits_for_clipper && self.is_rasterized(id) { EsslForm::Split } else { EsslForm::Whole };
        }
        let contents = self.types.contents(self.stage.variables[id].ty);
        let is_linear =
            slot.member_qualifiers.iter().chain([&slot.qualifiers]).any(|&own| self.emulates_noperspective(own));
        let splits_structs = self.target.workarounds.split_struct_varyings;
        let must_split = is_linear
            || splits_for_clipper
            || contents.contains(Contents::STRUCT) && splits_structs
            || contents.contains(Contents::BLOCK) && !self.can_rasterize_block(self.stage.variables[id].ty);
        if must_split && self.is_rasterized(id) { EsslForm::Split } else { slot.essl_form }
    }

    /// ESSL has no arrays of arrays of blocks, and cannot interpolate a block's member at a chosen place.
    fn can_rasterize_block(&self, ty: Type) -> bool {
        let interpolates = || self.program.stages.iter().any(|stage| interpolates_block(&stage.module));
        self.device.has(EsExtensions::IO_BLOCKS)
            && self.types.dimensions(ty).count() <= 1
            && !*self.interpolates_block.get_or_init(interpolates)
    }

    pub(super) fn emulates_noperspective(&self, qualifiers: Qualifiers) -> bool {
        qualifiers.contains(Qualifiers::NOPERSPECTIVE) && !self.target.features.noperspective
    }

    pub(super) fn parts(&self, whole: &Slot, ty: Type) -> Vec<Part> {
        let (mut parts, mut offset) = (Vec::new(), 0);
        let mut open = vec![(Vec::new(), ty, whole.qualifiers, false)];
        while let Some((path, ty, qualifiers, is_in_member)) = open.pop() {
            if ty.kind().is_some() {
                let (name, location) = (whole.part_name(offset), whole.location_of(offset));
                parts.push(Part { path, slot: Slot { name, location, qualifiers, ..whole.clone() }, ty });
                offset += location_count(self.types, ty);
                continue;
            }
            let has_own_qualifiers = !is_in_member && !ty.is_array();
            for index in (0..self.types.part_count(ty).unwrap_or(0)).rev() {
                let own = whole.member_qualifiers.get(index as usize).filter(|_| has_own_qualifiers);
                let (path, part) = ([&path[..], &[index]].concat(), self.types.part(ty, index));
                open.push((path, part, own.copied().unwrap_or(qualifiers), is_in_member || has_own_qualifiers));
            }
        }
        parts
    }

    pub(super) fn load_split_input(&mut self, id: Id<Global>, slot: &Slot) -> Value {
        self.join_split_input(id, slot, None)
    }

    /// Whether the stage before the rasterizer gives `w` to the fragment shader.
    pub(super) fn passes_w(&self) -> bool {
        let is_linear = |slot: &Slot| {
            slot.member_qualifiers.iter().chain([&slot.qualifiers]).any(|&own| self.emulates_noperspective(own))
        };
        let needs_w = |stage: &LinkedStage| {
            let has_linear_input = || {
                stage.live_globals().any(|(id, _)| stage.variables[id].slot.iter().any(is_linear))
                    || stage.packed_inputs.vectors.iter().any(|vector| is_linear(&vector.slot))
            };
            stage.module.stage == Stage::Fragment && has_linear_input() && interpolants(&stage.module).next().is_some()
        };
        self.program.stages.iter().any(needs_w) && self.program.stages.iter().any(|stage| stage.feeds_rasterizer)
    }

    pub(super) fn w_slot() -> Slot {
        Slot { name: format!("{}W", names::PREFIX), ..Slot::default() }
    }

    pub(super) fn inverse_w(&mut self, id: Id<Global>, spot: Option<Spot>) -> Value {
        let Some(spot) = spot.filter(|_| self.passes_w()) else {
            let position = self.load_system(BuiltIn::FragCoord, Type::VEC4);
            return self.part(position, 3);
        };
        let pointer = self.extra_input(id, &Self::w_slot(), Some(Type::FLOAT));
        let (one, w) = (self.float(1.0), self.read_at(pointer, Type::FLOAT, spot));
        self.binary(BinaryOperator::Divide, (one, Type::FLOAT), (w, Type::FLOAT))
    }

    /// With no spot, each part is read where its qualifiers say.
    pub(super) fn join_split_input(&mut self, id: Id<Global>, slot: &Slot, spot: Option<Spot>) -> Value {
        let ty = self.stage.variables[id].ty;
        let parts = self.parts(slot, ty);
        let load = |part: Part| {
            let pointer = self.extra_input(id, &part.slot, Some(part.ty));
            let value = match spot {
                Some(spot) => self.read_at(pointer, part.ty, spot),
                None => self.load_pointer(pointer),
            };
            if !self.emulates_noperspective(part.slot.qualifiers) {
                return value;
            }
            let inverse_w = self.inverse_w(id, spot);
            self.binary(BinaryOperator::Multiply, (value, part.ty), (inverse_w, Type::FLOAT))
        };
        let values: Vec<Value> = parts.into_iter().map(load).collect();
        self.assemble(ty, &mut values.into_iter())
    }

    fn assemble(&mut self, ty: Type, values: &mut impl Iterator<Item = Value>) -> Value {
        if ty.kind().is_some() {
            return values.next().expect("there is a value for each part");
        }
        let parts = self.whole_parts(ty).map(|index| self.assemble(self.types.part(ty, index), values));
        let parts = parts.collect();
        self.compose(ty, parts)
    }
}
