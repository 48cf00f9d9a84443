//! The program's own inputs and outputs: vertex attributes and fragment colours, usually.

use rustc_hash::FxHashMap;

use super::locations::{self, Locations, WHOLE};
use super::{EsslForm, LinkedStage, Linker, Site, Slot};

use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::names::Symbol;
use crate::glsl::report::Report;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Type, Types};
use crate::glsl::words::Qualifiers;
use crate::names;
use crate::reflect::Variable;
use crate::{Stage, limits};

impl Linker<'_> {
    pub(super) fn link_endpoints(&mut self) {
        let options = self.options;
        let names_match = |bound: &str, name: &str| bound.strip_suffix("[0]").unwrap_or(bound) == name;
        for stage in &mut self.stages {
            match stage.module.stage {
                Stage::Vertex => {
                    let bound = |name: &str| {
                        options.input_locations.iter().rfind(|row| names_match(&row.0, name)).map(|row| (row.1, 0))
                    };
                    place(stage, Storage::In, limits::VERTEX_ATTRIBUTES, bound, &mut self.report);
                }
                Stage::Fragment => {
                    let bound = |name: &str| {
                        options.output_locations.iter().rfind(|row| names_match(&row.0, name)).map(|row| (row.1, row.2))
                    };
                    place(stage, Storage::Out, limits::DRAW_BUFFERS, bound, &mut self.report);
                }
                _ => {}
            }
        }
        self.reflection.inputs = reflect(&self.stages[0], Storage::In);
        self.reflection.outputs = reflect(&self.stages[self.stages.len() - 1], Storage::Out);
        if self.stages[0].module.stage == Stage::Vertex {
            self.narrow_attributes();
        }
    }

    /// Finds room for the second halves of `dvec3` and its kin.
    fn narrow_attributes(&mut self) {
        let (stage, seconds) = (&mut self.stages[0], self.reflection.second_locations());
        stage.narrow(Storage::In);
        for (id, _) in stage.module.clone().globals.iter().filter(|(_, global)| global.storage == Storage::In) {
            let (site, variable) = (stage.site(id), &mut stage.variables[id]);
            let (Some(declared), Some(slot)) = (variable.declared, &mut variable.slot) else { continue };
            if variable.ty.is_array() {
                slot.essl_form = EsslForm::Split;
            }
            let firsts = slot.location..slot.location + locations::attribute_count(&stage.types, declared);
            if stage.types.innermost(declared).column_words() > 4 {
                slot.scattered = seconds
                    .iter()
                    .filter(|pair| firsts.contains(&pair.0))
                    .flat_map(|&(first, second)| [first, second])
                    .collect();
            }
            if slot.scattered.iter().any(|&location| location >= limits::VERTEX_ATTRIBUTES) {
                let (name, limit) = (stage.name(id), limits::VERTEX_ATTRIBUTES);
                self.report.error(
                    site,
                    format_args!("`{name}` counts twice, and does not fit in the {limit} attributes that there are"),
                );
            }
        }
    }
}

/// Gives locations to the live attributes or colours: first those that have one, then the rest in source order.
fn place(
    stage: &mut LinkedStage,
    storage: Storage,
    limit: u32,
    bound: impl Fn(&str) -> Option<(u32, u32)>,
    report: &mut Report<Site>,
) {
    let module = stage.module.clone();
    let is_located =
        |global: &Global| global.storage == storage && !matches!(global.builtin, Some(BuiltinVariable::System(_)));
    let writes_frag_data = stage.builtin(BuiltinVariable::FragData, Storage::Out).is_some();
    let has_own_colors =
        stage.live_globals().any(|(_, global)| global.storage == Storage::Out && global.builtin.is_none());
    let mut wanted = Vec::new();
    for (id, global) in module.globals.iter().filter(|(_, global)| is_located(global)) {
        let place = match global.builtin {
            Some(BuiltinVariable::Attribute(location)) => Some((location, 0)),
            // Where the lenient dialect lets colours mix, `gl_FragColor` gives way.
            Some(BuiltinVariable::FragColor) if has_own_colors || writes_frag_data => continue,
            Some(_) => Some((0, 0)),
            None => global
                .layout
                .location
                .map(|location| (location, global.layout.index.unwrap_or(0)))
                .or_else(|| bound(stage.name(id))),
        };
        // An unwritten colour still counts, so that the ones after it keep their places.
        if stage.is_live(id)
            || storage == Storage::Out && global.builtin.is_none() && place.is_none() && !writes_frag_data
        {
            wanted.push((id, place));
        }
    }
    wanted.sort_by_key(|(_, place)| place.is_none());
    let mut by_index = [Locations::default(), Locations::default()];
    let mut first_of_type = FxHashMap::default();
    for (id, place) in wanted {
        let (global, ty) = (&module.globals[id], stage.variables[id].ty);
        let (count, component) =
            (locations::attribute_count(&stage.types, ty).min(limit + 1), global.layout.component.unwrap_or(0));
        let (location, index) = place.unwrap_or_else(|| (by_index[0].allocate(count), 0));
        if !stage.is_live(id) {
            continue;
        }
        if location.saturating_add(count) > limit || index > 1 {
            report.error(
                stage.site(id),
                format_args!("`{}` does not fit in the {limit} locations that there are", stage.name(id)),
            );
            continue;
        }
        let mask = if global.layout.component.is_some() || global.layout.location.is_some() {
            locations::component_mask(&stage.types, ty, component)
        } else {
            WHOLE
        };
        // Desktop GL lets attributes alias.
        let may_alias = storage == Storage::In && !module.language.version.at_least(crate::glsl::language::NEVER, 300);
        let is_alias = place.is_some() && !by_index[index as usize].claim(location, count, mask);
        if is_alias && !may_alias {
            report.error(
                stage.site(id),
                format_args!("`{}` shares location {location} with another variable", stage.name(id)),
            );
        }
        // An attribute becomes another name for the one of its type at its location. Neither target has other aliasing.
        let twin = *first_of_type.entry((location, ty)).or_insert(id);
        if is_alias && may_alias && twin != id {
            (stage.variables[id].slot, stage.variables[id].alias_of) = (stage.variables[twin].slot.clone(), Some(twin));
            continue;
        }
        stage.has_overlapping_inputs |= is_alias && may_alias;
        let name = names::identifier(stage.name(id)).into_owned();
        // ESSL has no arrays of attributes, and no arrays of arrays of colours.
        let most_dimensions = u32::from(storage == Storage::Out);
        let essl_form = if stage.types.depth(ty) > most_dimensions { EsslForm::Split } else { EsslForm::Whole };
        stage.variables[id].slot =
            Some(Slot { name, location, component, index, essl_form, is_public: true, ..Slot::default() });
    }
}

fn reflect(stage: &LinkedStage, storage: Storage) -> Vec<Variable> {
    let is_attribute = storage == Storage::In && stage.module.stage == Stage::Vertex;
    let is_color = storage == Storage::Out && stage.module.stage == Stage::Fragment;
    let mut listed = Vec::new();
    for (id, global) in stage.live_globals().filter(|(_, global)| global.storage == storage) {
        let slot = stage.variables[id].slot.as_ref();
        if slot.is_none() && !matches!(global.builtin, Some(BuiltinVariable::System(_))) {
            continue;
        }
        let name = match global.name {
            Symbol::EMPTY => String::new(),
            _ if global.per_vertex && global.builtin.is_some() => format!("gl_PerVertex.{}", stage.name(id)),
            _ => stage.name(id).to_owned(),
        };
        let whole = stage.declared_type(id);
        let vertex = if global.per_vertex { stage.types.part(whole, 0) } else { whole };
        let per_vertex = global.per_vertex && global.builtin.is_none() && vertex.data_type().is_some();
        let first = Variable {
            name,
            ty: crate::reflect::DataType::AtomicCounter,
            array_len: None,
            location: slot.map(|slot| global.layout.location.unwrap_or(slot.location)),
            component: slot.map_or(0, |slot| slot.component),
            index: slot.map_or(0, |slot| slot.index),
            per_patch: global.qualifiers.contains(Qualifiers::PATCH),
            per_vertex,
            has_public_location: global.builtin.is_none()
                && (is_attribute || is_color || global.layout.location.is_some()),
        };
        list_parts(
            stage,
            if per_vertex { whole } else { vertex },
            first,
            if is_attribute { locations::attribute_count } else { locations::count },
            &mut listed,
        );
    }
    listed
}

/// Lists a variable member by member. `whole` has its name and first location.
fn list_parts(
    stage: &LinkedStage,
    ty: Type,
    whole: Variable,
    count: fn(&Types, Type) -> u32,
    listed: &mut Vec<Variable>,
) {
    let array = stage.types.as_array(ty);
    if let Some(data) = array.map_or(ty, |array| array.element).data_type() {
        let name = if array.is_some() { whole.name + "[0]" } else { whole.name };
        return listed.push(Variable { name, ty: data, array_len: array.and_then(|array| array.len), ..whole });
    }
    let mut location = whole.location;
    for index in 0..stage.types.part_count(ty).unwrap_or(0) {
        let name = match stage.types.members(ty).get(index as usize) {
            Some(member) if whole.name.is_empty() => stage.module.names[member.name].to_owned(),
            Some(member) => format!("{}.{}", whole.name, &stage.module.names[member.name]),
            None => format!("{}[{index}]", whole.name),
        };
        let part = stage.types.part(ty, index);
        let layout = stage.types.members(ty).get(index as usize).map(|member| member.layout).unwrap_or_default();
        location = layout.location.or(location);
        let component = layout.component.unwrap_or(whole.component);
        let has_public_location = whole.has_public_location || layout.location.is_some();
        list_parts(
            stage,
            part,
            Variable { name, location, component, has_public_location, ..whole.clone() },
            count,
            listed,
        );
        location = location.map(|location| location + count(&stage.types, part));
    }
}
