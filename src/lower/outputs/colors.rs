//! Colours that are gathered from private variables into one whole vector for each draw buffer.
//!
//! That serves three ends: emulation needs the whole colour, ESSL has no `component`, and an array's elements that are
//! never written must take no draw buffer.

use spirv::{BuiltIn, StorageClass};

use super::Variable;
use crate::Stage;
use crate::arena::Id;
use crate::device::Limit;
use crate::emulation::{AlphaTest, ColorEmulation, Combination, Counting};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{ExpressionKind, Global, Storage, Usage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::link::Slot;
use crate::lower::Lowerer;
use crate::lower::builder::Leaf;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::emulate::blending::Destination;
use crate::lower::formula::*;
use crate::lower::place::Index;
use crate::lower::split::Part;
use crate::names;
use crate::reflect::ScalarKind;

/// A variable, or an element of one, that fills some of a colour's components.
#[derive(Clone)]
struct Source {
    global: Id<Global>,
    path: Vec<u32>,
    ty: Type,
    component: u32,
}

#[derive(Clone)]
pub(super) struct Color {
    location: u32,
    /// 1 for the second source of a blend.
    index: u32,
    sources: Vec<Source>,
    /// None for a second source that the driver does not get.
    output: Option<Variable>,
    emulation: Option<ColorEmulation>,
    destination: Option<Destination>,
}

impl Color {
    fn kind(&self) -> ScalarKind {
        self.sources[0].ty.kind().expect("a part is a number")
    }
}

impl<'a> Lowerer<'a> {
    fn color_variables(&self) -> Vec<(Id<Global>, &'a Slot)> {
        let outputs = self.stage.live_globals().filter(|(_, global)| global.storage == Storage::Out);
        outputs.filter_map(|(id, _)| Some((id, self.slot(id)?))).collect()
    }

    /// The elements of an array that the shader names, a bit for each. A run-time index may name any that exists.
    fn named_elements(&self, id: Id<Global>, slot: &Slot) -> u32 {
        let is_variable = |kind| matches!(kind, ExpressionKind::Global(global) if global == id);
        let (mut mentions, mut indexed, mut named) = (0, 0, 0u32);
        for (_, expression) in self.module.expressions.iter() {
            mentions += u32::from(is_variable(expression.kind));
            if let ExpressionKind::Index(array, index) = expression.kind
                && is_variable(self.module.expressions[array].kind)
            {
                indexed += 1;
                named |= self.module.scalar(index).and_then(|element| 1u32.checked_shl(element)).unwrap_or(0);
            }
        }
        if mentions == indexed && !self.module.globals[id].usage.contains(Usage::INDEXED_AT_RUN_TIME) {
            return named;
        }
        let existing =
            self.device.limit(Limit::DrawBuffers, Stage::Fragment).unwrap_or(u32::MAX).saturating_sub(slot.location);
        named | 1u32.checked_shl(existing).map_or(u32::MAX, |next| next - 1)
    }

    fn written_parts(&self, id: Id<Global>, slot: &Slot) -> Vec<Part> {
        let mut parts = self.parts(slot, self.stage.variables[id].ty);
        if parts.len() > 1 && !self.target.features.unwritten_color_elements {
            let named = self.named_elements(id, slot);
            parts.retain(|part| named >> part.path[0] & 1 == 1);
        }
        parts
    }

    fn drops_second_source(&self) -> bool {
        !self.target.features.second_source
            || self.state.emulation.color(0).is_some_and(|color| color.combination != Combination::Replace)
    }

    fn tallies(&self) -> bool {
        self.state.emulation.counting == Some(Counting::Tally)
    }

    pub(super) fn gathers_colors(&self) -> bool {
        let emulation = &self.state.emulation;
        let needs_gathering = |(id, slot): (Id<Global>, &Slot)| {
            let array = self.types.as_array(self.stage.variables[id].ty).and_then(|array| array.len);
            let ends_early = |len: u32| len > 1 && self.named_elements(id, slot) >> (len - 1) & 1 == 0;
            slot.index != 0 && self.drops_second_source()
                || slot.component != 0 && !self.target.features.color_components
                || !self.target.features.unwritten_color_elements && array.is_some_and(ends_early)
        };
        self.module.stage == Stage::Fragment
            && (!emulation.colors.is_empty()
                || self.tallies()
                || self.plan.smoothing.is_some()
                || emulation.alpha_to_one
                || emulation.alpha_test.is_some()
                || emulation.alpha_to_coverage.is_some()
                || self.color_variables().into_iter().any(needs_gathering))
    }

    pub(super) fn declare_gathered_colors(&mut self) {
        let mut colors: Vec<Color> = Vec::new();
        for (id, slot) in self.color_variables() {
            self.variables[id] = Some(self.private_variable(id));
            let is_broadcast = self.module.globals[id].builtin == Some(BuiltinVariable::FragColor);
            let copies = if is_broadcast { self.state.broadcast_color.clamp(1, limits::DRAW_BUFFERS) } else { 1 };
            for Part { path, slot, ty } in self.written_parts(id, slot) {
                self.spend_up_to(Limit::DrawBuffers, slot.location + 1, id);
                let source = Source { global: id, path, ty, component: slot.component };
                for location in slot.location..slot.location + copies {
                    self.add_color_source(&mut colors, (location, slot.index), source.clone());
                }
            }
        }
        if self.tallies() {
            let slot = Slot { name: format!("{}Tally", names::PREFIX), is_public: true, ..Slot::default() };
            self.publication.tally = Some(self.located_variable(StorageClass::Output, &slot, Type::VEC4));
        } else {
            colors.iter_mut().for_each(|color| self.declare_color(color));
        }
        self.publication.colors = colors;
        if self.state.emulation.alpha_to_coverage.is_some() && self.own_sample_mask().is_none() {
            let word = self.naga_type(Type::INT);
            let ty = self.nested_arrays(word, &[1]);
            let mask = self.system_variable(BuiltIn::SampleMask, StorageClass::Output, ty, Qualifiers::empty());
            self.publication.sample_mask = Some(mask);
        }
    }

    fn own_sample_mask(&self) -> Option<Id<Global>> {
        self.stage.builtin(BuiltinVariable::System(BuiltIn::SampleMask), Storage::Out)
    }

    fn add_color_source(&mut self, colors: &mut Vec<Color>, (location, index): (u32, u32), source: Source) {
        let Some(color) = colors.iter_mut().find(|color| (color.location, color.index) == (location, index)) else {
            let emulation = self.state.emulation.color(location).filter(|_| index == 0);
            let sources = vec![source];
            return colors.push(Color { location, index, sources, output: None, emulation, destination: None });
        };
        if Some(color.kind()) != source.ty.kind() {
            return self.refuse(format_args!("colours of different types share location {location}"));
        }
        color.sources.push(source);
    }

    fn declare_color(&mut self, color: &mut Color) {
        let Color { location, index, emulation, .. } = *color;
        if index != 0 && self.drops_second_source() {
            return;
        }
        let name = format!("{}Color{location}_{index}", names::PREFIX);
        let slot = Slot { name, location, index, is_public: true, ..Slot::default() };
        let kind = emulation.map_or(color.kind(), |emulation| emulation.texels.held_kind());
        let output = self.located_variable(StorageClass::Output, &slot, Type::Vector(kind, 4));
        color.output = Some(output);
        let blended = emulation.filter(|emulation| emulation.combination.reads_destination());
        color.destination = blended.map(|emulation| self.declare_destination(location, output, emulation.texels));
    }

    /// Components that the shader does not write are those of (0, 0, 0, 1).
    fn gathered(&mut self, color: &Color) -> Term {
        let mut lanes = [0, 0, 0, 1].map(|missing| Formula::from(missing).to(color.kind()));
        let mut whole = None;
        for source in &color.sources {
            let variable = self.global_place(source.global);
            let part = source.path.iter().fold(variable, |place, &part| self.part_place(place, Index::Constant(part)));
            let value = Term(self.load(&part), source.ty);
            whole = whole.or((source.ty.rows() == 4).then_some(value));
            (0..source.ty.rows())
                .for_each(|lane| lanes[source.component as usize + usize::from(lane)] = value.lane(lane));
        }
        let value = whole.unwrap_or_else(|| self.term(join(lanes)));
        let is_clamped = self.state.clamp_fragment_color && color.kind().is_real();
        let value = if is_clamped { self.term(clamp(value, 0.0, 1.0)) } else { value };
        self.smoothed(value)
    }

    /// GL does not test an integer colour.
    fn test_alpha(&mut self, color: Term, test: AlphaTest) {
        if !color.kind().is_real() {
            return;
        }
        let alpha = match test.steps {
            Some(steps) => self.term(floor(clamp(color.lane(3), 0.0, 1.0) * f32::from(steps) + 0.5)),
            None => self.term(color.lane(3)),
        };
        let reference = self.driver_uniform(DriverUniform::AlphaReference);
        let reference = self.loaded(reference, Type::FLOAT);
        self.discard_if(match (test.less, test.equal, test.greater) {
            (true, true, true) => return,
            (false, false, false) => at_most(reference, reference),
            (true, false, false) => at_most(reference, alpha),
            (true, true, false) => less(reference, alpha),
            (false, false, true) => at_most(alpha, reference),
            (false, true, true) => less(alpha, reference),
            (false, true, false) => differs(alpha, reference),
            (true, false, true) => both(at_most(alpha, reference), at_most(reference, alpha)),
        });
    }

    pub(super) fn publish_colors(&mut self, colors: &[Color]) {
        let mut values: Vec<Term> = colors.iter().map(|color| self.gathered(color)).collect();
        let find = |index| colors.iter().position(|color| (color.location, color.index) == (0, index));
        if let Some((first, samples)) = find(0).zip(self.state.emulation.alpha_to_coverage) {
            self.cover_by_alpha(values[first], samples);
        }
        if let Some(output) = self.publication.tally {
            let alpha = find(0).map_or(1.0.into(), |first| values[first].lane(3).to(ScalarKind::Float));
            let one = self.term(join([1.0.into(), 0.0.into(), 0.0.into(), alpha]));
            self.store_output(output, None, one.0);
        }
        for value in values.iter_mut().filter(|value| self.state.emulation.alpha_to_one && value.kind().is_real()) {
            *value = self.term(join([value.first(3), 1.0.into()]));
        }
        if let Some((first, test)) = find(0).zip(self.state.emulation.alpha_test) {
            self.test_alpha(values[first], test);
        }
        for (color, &value) in colors.iter().zip(&values) {
            let Some(output) = color.output else { continue };
            let value = color.emulation.map_or(value, |emulation| {
                let second = find(1).map_or(value, |second| values[second]);
                let sources =
                    [value, second].map(|source| self.term(source.to(emulation.texels.format.number.scalar())));
                self.combined(emulation, sources, color.destination)
            });
            self.store_output(output, None, value.0);
        }
    }

    fn cover_by_alpha(&mut self, color: Term, samples: u8) {
        let count = round(clamp(color.lane(3).to(ScalarKind::Float), 0.0, 1.0) * f32::from(samples));
        let mut mask = (Formula::from(1) << count.to(ScalarKind::Int)) - 1;
        let own = self.own_sample_mask().and_then(|id| self.variables[id]);
        let Some(output) = own.or(self.publication.sample_mask) else { return };
        if own.is_some() {
            let words = self.leaf(Leaf::Global(output));
            let word = self.part(words, 0);
            mask = mask & self.loaded(word, Type::INT);
        }
        let mask = self.term(mask);
        self.store_output(output, Some(0), mask.0);
    }
}
