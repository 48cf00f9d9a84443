//! Matches each stage's outputs with the next stage's inputs, and drops those that nobody reads.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::BuiltIn;

use super::locations::{self, Locations};
use super::regrouping;
use super::{EsslForm, LinkedStage, Linker, Site, Slot};
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::leniency::Leniency;
use crate::glsl::report::Report;
use crate::glsl::tree::{Global, Storage, Usage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::names;
use crate::{Stage, limits};

/// Vulkan promises only this many locations, so a larger interface is packed.
const LOCATIONS_WITHOUT_PACKING: u32 = 16;

/// A value that crosses from one stage to the next. One end may lie outside the program, or nowhere.
#[derive(Clone, Copy)]
struct Crossing {
    output: Option<Id<Global>>,
    input: Option<Id<Global>>,
    /// The output is a back colour, and the input is the colour that it stands in for.
    is_back: bool,
}

fn is_varying(global: &Global, storage: Storage) -> bool {
    global.storage == storage && matches!(global.builtin, None | Some(BuiltinVariable::Varying(_)))
}

fn varyings(stage: &LinkedStage, storage: Storage) -> impl Iterator<Item = (Id<Global>, &Global)> {
    stage.module.globals.iter().filter(move |(_, global)| is_varying(global, storage))
}

/// The location and component that a declaration gives.
fn declared_place(stage: &LinkedStage, id: Id<Global>) -> Option<(u32, u32)> {
    let global = &stage.module.globals[id];
    let first_member = || stage.types.members(stage.types.innermost(global.ty)).first()?.layout.location;
    Some((first_member().or(global.layout.location)?, global.layout.component.unwrap_or(0)))
}

impl Linker<'_> {
    pub(super) fn link_varyings(&mut self) {
        if !matches!(self.stages[0].module.stage, Stage::Vertex | Stage::Compute) {
            let inputs = varyings(&self.stages[0], Storage::In).filter(|&(id, _)| self.stages[0].is_live(id));
            let crossings: Vec<_> =
                inputs.map(|(id, _)| Crossing { output: None, input: Some(id), is_back: false }).collect();
            Boundary { producer: None, consumer: self.stages.first_mut(), report: &mut self.report }.place(&crossings);
        }
        if !self.options.captures.is_empty() && !self.stages.iter().any(|stage| stage.feeds_rasterizer) {
            self.report.error(None, "transform feedback needs a vertex, tessellation evaluation or geometry shader");
        }
        for index in 0..self.stages.len() {
            if self.stages[index].module.stage >= Stage::Fragment {
                break;
            }
            if self.stages[index].feeds_rasterizer {
                self.plan_captures(index);
                self.settle_streams(index);
            }
            let (before, after) = self.stages.split_at_mut(index + 1);
            let mut boundary =
                Boundary { producer: before.last_mut(), consumer: after.first_mut(), report: &mut self.report };
            if !self.options.separable {
                boundary.check_per_vertex();
            }
            if let (Some(writer), Some(reader)) = (&mut boundary.producer, &mut boundary.consumer) {
                regrouping::regroup(writer, reader, !self.options.pipeline.is_empty() || self.reflection.is_from_spirv);
            }
            let crossings = boundary.crossings();
            let mut locations = boundary.place(&crossings);
            if let (Some(writer), Some(reader)) = (boundary.producer, boundary.consumer) {
                regrouping::place(writer, reader, &mut locations);
            }
            if !self.report.has_errors() {
                self.finish_captures(index, &mut locations);
            }
        }
    }
}

struct Boundary<'a> {
    producer: Option<&'a mut LinkedStage>,
    consumer: Option<&'a mut LinkedStage>,
    report: &'a mut Report<Site>,
}

impl Boundary<'_> {
    /// Each member of `gl_PerVertex` crosses by itself, so this is only the strict dialect's concern.
    fn check_per_vertex(&mut self) {
        let (Some(producer), Some(consumer)) = (&self.producer, &self.consumer) else { return };
        let (writer, reader) = (&producer.module, &consumer.module);
        if let ([_, Some(written)], [Some(read), _]) = (&writer.per_vertex_forms, &reader.per_vertex_forms)
            && written != read
            && writer.is_strict
            && reader.is_strict
        {
            let message =
                format_args!("the {} and {} shaders declare `gl_PerVertex` differently", writer.stage, reader.stage);
            self.report.lenient(Leniency::DeclarationMismatch, None, message);
        }
    }

    fn crossings(&mut self) -> Vec<Crossing> {
        let Some(producer) = self.producer.as_deref_mut() else { return Vec::new() };
        let mut crossings = match self.consumer.as_deref_mut() {
            Some(consumer) => matched(producer, consumer, self.report),
            None => Vec::new(),
        };
        let captured: FxHashSet<_> = producer.captures.iter().map(|capture| capture.global).collect();
        let crossing: FxHashSet<_> = crossings.iter().filter_map(|crossing| crossing.output).collect();
        for (id, global) in varyings(producer, Storage::Out) {
            let is_clip_vertex = global.builtin == Some(BuiltinVariable::Varying(super::FixedVarying::ClipVertex));
            let is_kept = captured.contains(&id)
                || self.consumer.is_none() && producer.is_live(id) && !is_clip_vertex
                // Other invocations read a control shader's outputs.
                || producer.module.stage == Stage::TessControl && producer.variables[id].is_read;
            if is_kept && !crossing.contains(&id) {
                crossings.push(Crossing { output: Some(id), input: None, is_back: false });
            }
        }
        crossings
    }

    fn ends(&self, crossing: Crossing) -> impl Iterator<Item = (&LinkedStage, Id<Global>)> {
        self.producer.as_deref().zip(crossing.output).into_iter().chain(self.consumer.as_deref().zip(crossing.input))
    }

    /// A crossing's slot, but for its location. The later stage decides the interpolation.
    fn slot(&self, crossing: Crossing) -> Slot {
        let (first, first_id) = self.ends(crossing).next().expect("a crossing has an end");
        let (last, last_id) = self.ends(crossing).last().expect("a crossing has an end");
        let qualifiers = |declared: Qualifiers, ty: Type| {
            let kept = declared & (Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY);
            let is_discrete = last.types.has(ty, Contents::INTEGER) && !declared.contains(Qualifiers::PATCH);
            if is_discrete { (kept - Qualifiers::INTERPOLATION) | Qualifiers::FLAT } else { kept }
        };
        let (global, ty) = (&last.module.globals[last_id], last.vertex_type(last_id));
        let members = last.block_members(last_id);
        let name = match first.module.globals[first_id].builtin {
            Some(builtin) => names::builtin_varying(builtin).to_owned(),
            // Matched by location. The stage that reads it may have an output of the same name, which is renamed too.
            _ if first.name(first_id) != last.name(last_id) => {
                names::derived(format_args!("to{}", last.module.stage.extension()), first.name(first_id))
            }
            _ => names::identifier(first.name(first_id)).into_owned(),
        };
        // A stage's inputs may share names with its outputs.
        let may_clash = global.builtin.is_some() || !members.is_empty();
        let reader =
            self.consumer.as_ref().map(|consumer| consumer.module.stage).filter(|&stage| stage != Stage::Fragment);
        Slot {
            name: match reader {
                Some(stage) if may_clash && (self.producer.is_some() || global.builtin.is_some()) => {
                    names::derived(stage.extension(), &name)
                }
                _ => name,
            },
            qualifiers: qualifiers(global.qualifiers, if members.is_empty() { ty } else { Type::Void }),
            essl_form: match reader.filter(|_| !global.qualifiers.contains(Qualifiers::PATCH)) {
                _ if !members.is_empty() => EsslForm::Whole,
                Some(_) if ty.is_array() || last.types.depth(ty) > 1 => EsslForm::Wrapped,
                // ESSL cannot interpolate a struct's member at a chosen place.
                _ if last.module.stage == Stage::Fragment && matches!(ty, Type::Struct(_)) => EsslForm::Split,
                _ if last.types.depth(ty) <= 1 => EsslForm::Whole,
                _ if first.module.stage == Stage::TessControl || reader.is_some() => EsslForm::Wrapped,
                _ => EsslForm::Split,
            },
            member_qualifiers: members.iter().map(|member| qualifiers(member.qualifiers, member.ty)).collect(),
            ..Slot::default()
        }
    }

    /// Mesa's drivers mix up variables that lie beside an array, so within a program they move out of its way.
    fn keeps_components(&self, crossings: &[Crossing]) -> bool {
        let ends = || crossings.iter().flat_map(|&crossing| self.ends(crossing));
        let has_array =
            || ends().any(|(stage, id)| stage.vertex_type(id).is_array() && declared_place(stage, id).is_some());
        let locations = || {
            crossings
                .iter()
                .filter_map(|&crossing| self.ends(crossing).next())
                .map(|(stage, id)| u64::from(locations::count(&stage.types, stage.vertex_type(id))))
        };
        self.producer.is_none()
            || self.consumer.is_none()
            || !has_array()
            || locations().sum::<u64>() > LOCATIONS_WITHOUT_PACKING.into()
    }

    fn place(&mut self, crossings: &[Crossing]) -> Locations {
        self.producer.iter_mut().for_each(|producer| producer.narrow(Storage::Out));
        self.consumer.iter_mut().for_each(|consumer| consumer.narrow(Storage::In));
        let mut locations = Locations::default();
        let mut slots: Vec<Slot> = crossings.iter().map(|&crossing| self.slot(crossing)).collect();
        let keeps_components = self.keeps_components(crossings);
        let (mut unplaced, mut total) = (Vec::new(), 0u32);
        for (&crossing, slot) in crossings.iter().zip(&mut slots) {
            let (stage, id) = self.ends(crossing).next().expect("a crossing has an end");
            let (ty, site) = (stage.vertex_type(id), stage.site(id));
            let count = locations::count(&stage.types, ty);
            total = total.saturating_add(count);
            if total > limits::VARYING_LOCATIONS * 4 {
                self.report.error(
                    site,
                    format_args!("more than {} vectors pass between two stages", limits::VARYING_LOCATIONS * 4),
                );
                return locations;
            }
            // A block crosses whole, so members that are scattered may as well lie together anywhere.
            let is_scattered = self.ends(crossing).any(|(stage, id)| stage.is_scattered(id));
            let declared = self.ends(crossing).find_map(|(stage, id)| declared_place(stage, id));
            let Some(place) = declared.filter(|place| !is_scattered && (place.1 == 0 || keeps_components)) else {
                unplaced.push((slot, ty, count));
                continue;
            };
            if place.0 >= limits::VARYING_LOCATIONS * 4 {
                self.report.error(site, format_args!("there is no location {} between stages", place.0));
                return locations;
            }
            (slot.location, slot.component) = place;
            slot.is_public = (self.producer.is_none() || self.consumer.is_none()) && place.1 == 0;
            let is_free = locations.claim(place.0, count, locations::component_mask(&stage.types, ty, place.1));
            // GL's own rules have been checked. Vulkan's are narrower: patch variables share the others' locations, and
            // the words of a `dvec3` take more components than its numbers do.
            if !is_free {
                unplaced.push((slot, ty, count));
            }
        }
        allocate(unplaced, total > LOCATIONS_WITHOUT_PACKING, &mut locations);
        for (&crossing, slot) in crossings.iter().zip(slots) {
            if let Some((producer, id)) = self.producer.as_deref_mut().zip(crossing.output) {
                let invariant = producer.module.globals[id].qualifiers & Qualifiers::INVARIANT;
                producer.variables[id].slot = Some(Slot { qualifiers: slot.qualifiers | invariant, ..slot.clone() });
            }
            if let Some((consumer, id)) = self.consumer.as_deref_mut().zip(crossing.input) {
                let variable = &mut consumer.variables[id];
                *(if crossing.is_back { &mut variable.back_slot } else { &mut variable.slot }) = Some(slot);
            }
        }
        locations
    }
}

/// Gives each slot a location. If `pack`, scalars and short vectors that are interpolated alike share one.
fn allocate(mut slots: Vec<(&mut Slot, Type, u32)>, pack: bool, locations: &mut Locations) {
    let mut partly_used = Vec::new();
    if pack {
        slots.sort_by_key(|(_, ty, _)| std::cmp::Reverse(ty.rows()));
    }
    for (slot, ty, count) in slots {
        if !pack || !matches!(ty, Type::Scalar(_) | Type::Vector(..)) {
            slot.location = locations.allocate(count);
            continue;
        }
        let (class, size) = ((ty.kind(), slot.qualifiers), u32::from(ty.rows()));
        let found = partly_used.iter().position(|&(other, _, used)| other == class && used + size <= 4);
        let index = found.unwrap_or_else(|| {
            partly_used.push((class, locations.allocate(1), 0));
            partly_used.len() - 1
        });
        (_, slot.location, slot.component) = partly_used[index];
        partly_used[index].2 += size;
    }
}

/// The outputs that the consumer reads. Every declared pair must agree, read or not.
fn matched(producer: &mut LinkedStage, consumer: &mut LinkedStage, report: &mut Report<Site>) -> Vec<Crossing> {
    let (writer, reader) = (producer.module.clone(), consumer.module.clone());
    let key = |module: &'_ crate::glsl::tree::Module, global: &Global| module.block_name(global).is_some();
    let outputs = writer.globals.iter().filter(|(_, global)| is_varying(global, Storage::Out));
    let by_name: FxHashMap<_, _> =
        outputs.map(|(id, global)| ((writer.link_name(global), key(&writer, global)), id)).collect();
    let fixed = |builtin| {
        writer
            .globals
            .iter()
            .find(|(_, global)| global.storage == Storage::Out && global.builtin == builtin)
            .map(|(id, _)| id)
    };
    let place = |stage: &LinkedStage, id| {
        Some((declared_place(stage, id)?, stage.module.globals[id].qualifiers.contains(Qualifiers::PATCH)))
    };
    let mut by_place = FxHashMap::default();
    for (place, id) in varyings(producer, Storage::Out).filter_map(|(id, _)| Some((place(producer, id)?, id))) {
        by_place.entry(place).or_insert(id);
    }
    let at_same_place = |consumer: &LinkedStage, input| by_place.get(&place(consumer, input)?).copied();
    // A location decides before a name does.
    let live_inputs = varyings(consumer, Storage::In).filter(|&(input, _)| consumer.is_live(input));
    let located: FxHashSet<_> = live_inputs.filter_map(|(input, _)| at_same_place(consumer, input)).collect();
    let mut crossings = Vec::new();
    for (input, global) in reader.globals.iter().filter(|(_, global)| global.storage == Storage::In) {
        let output = match global.builtin {
            _ if consumer.packed_inputs.globals.contains(&input) => continue,
            Some(
                BuiltinVariable::Varying(_) | BuiltinVariable::System(BuiltIn::ClipDistance | BuiltIn::CullDistance),
            ) => fixed(global.builtin),
            Some(_) => continue,
            None => at_same_place(consumer, input).or_else(|| {
                let named = by_name.get(&(reader.link_name(global), key(&reader, global)));
                named.copied().filter(|output| !located.contains(output))
            }),
        };
        if let (Some(BuiltinVariable::Varying(color)), Stage::Fragment) = (global.builtin, reader.stage) {
            let back = color.back().and_then(|back| fixed(Some(BuiltinVariable::Varying(back))));
            if let Some(back) = back.filter(|&back| producer.variables[back].is_written && consumer.is_live(input)) {
                check_pair(producer, back, consumer, input, report);
                crossings.push(Crossing { output: Some(back), input: Some(input), is_back: true });
            }
        }
        let Some(output) = output else {
            if global.builtin.is_none() && global.usage.contains(Usage::MENTIONED) && global.layout.location.is_none() {
                let message = format_args!("the {} shader has no output `{}`", writer.stage, consumer.name(input));
                report.lenient(Leniency::UnmatchedInput, consumer.site(input), message);
            }
            continue;
        };
        let is_unwritten =
            global.usage.contains(Usage::MENTIONED) && !writer.globals[output].usage.contains(Usage::WRITTEN);
        if is_unwritten && global.builtin.is_none() && !reader.language.version.at_least(130, 100) {
            let message = format_args!("the {} shader never writes `{}`", writer.stage, consumer.name(input));
            report.lenient(Leniency::UnwrittenOutput, consumer.site(input), message);
        }
        if place(producer, output).zip(place(consumer, input)).is_some_and(|(written, read)| written != read) {
            let message =
                format_args!("`{}` has another location in the {} shader", consumer.name(input), writer.stage);
            report.lenient(Leniency::QualifierMismatch, consumer.site(input), message);
        }
        let agrees = check_pair(producer, output, consumer, input, report);
        // Between primitive stages ESSL passes clip distances like any varying, since it cannot size those of `gl_in`.
        let crosses = is_varying(global, Storage::In) || reader.stage != Stage::Fragment;
        if agrees && crosses && consumer.is_live(input) && producer.is_live(output) {
            crossings.push(Crossing { output: Some(output), input: Some(input), is_back: false });
        }
    }
    crossings
}

fn check_pair(
    producer: &mut LinkedStage,
    output: Id<Global>,
    consumer: &mut LinkedStage,
    input: Id<Global>,
    report: &mut Report<Site>,
) -> bool {
    let is_builtin = consumer.module.globals[input].builtin.is_some();
    // Built-in arrays may differ in size between stages.
    producer.grow(output, consumer.array_len(input), is_builtin);
    consumer.grow(input, producer.array_len(output), is_builtin);
    let (written, read) = (producer.vertex_type(output), consumer.vertex_type(input));
    let (site, name, stage) = (consumer.site(input), consumer.name(input), producer.module.stage);
    let (theirs, own) = (producer.module.globals[output].qualifiers, consumer.module.globals[input].qualifiers);
    if !producer.same_type(written, consumer, read) || (theirs ^ own).contains(Qualifiers::PATCH) {
        let (written, read) = (producer.show(written), consumer.show(read));
        let message = format_args!("the input `{read} {name}` does not match the {stage} shader's `{written}`");
        if consumer.is_live(input) {
            report.error(site, message);
        } else {
            report.lenient(Leniency::UnmatchedInput, site, message);
        }
        return false;
    }
    if !consumer.block_members(input).is_empty() {
        let (written, read) = (producer.declared_claims(output), consumer.declared_claims(input));
        if !written.is_empty() && !read.is_empty() && written != read {
            let message = format_args!("the members of `{name}` have other locations in the {stage} shader");
            if consumer.is_live(input) {
                report.error(site, message);
            } else {
                report.lenient(Leniency::LooseLayout, site, message);
            }
        }
    }
    let version = consumer.module.language.version;
    let mut must_agree = Qualifiers::empty();
    must_agree.set(Qualifiers::FLAT | Qualifiers::NOPERSPECTIVE, version.is_es() || version.number < 440);
    must_agree.set(Qualifiers::INVARIANT, !version.at_least(420, 300) && !is_builtin);
    // A colour without a qualifier follows `glShadeModel`, which is not the same as `smooth`.
    must_agree.set(Qualifiers::SMOOTH, is_builtin && version.number < 440);
    let is_passed = !is_builtin || producer.variables[output].is_written && consumer.is_live(input);
    let members = producer.block_members(output).iter().zip(consumer.block_members(input));
    let differences = members.fold(theirs ^ own, |all, (a, b)| all | (a.qualifiers ^ b.qualifiers));
    let is_sampled_alike = !(theirs ^ own).contains(Qualifiers::SAMPLE) || version.at_least(430, 100);
    must_agree.set(Qualifiers::SAMPLE, !is_sampled_alike && consumer.module.stage == Stage::Fragment);
    if differences.intersects(must_agree) && is_passed {
        let qualifier = (differences & must_agree).spelling();
        report.lenient(
            Leniency::QualifierMismatch,
            site,
            format_args!("`{name}` is `{qualifier}` in only one of two stages"),
        );
    }
    true
}
