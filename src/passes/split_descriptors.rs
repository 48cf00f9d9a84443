//! Vulkan has no structs of descriptors, and some drivers and translators want no arrays of them either.
//!
//! ```text
//! before       struct S { sampler2D tex; sampler2D more[2]; };   binding 4: S s[2]
//! composites   4: s[0].tex    5: s[0].more (an array)            7: s[1].tex    8: s[1].more
//! all          4: s[0].tex    5: s[0].more[0]   6: s[0].more[1]  7: s[1].tex    ...
//! ```
//!
//! Declines a dynamic index into what must be split, an aggregate that is used whole, an array with no fixed
//! length, and a new binding that something else in the program has.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Decoration;

use super::{Module, Outcome, PassError, Stop, decline, escapes_whole, rewrite};
use crate::spirv::{Annotation, Id, Index, Length, Paths, Target, Type, Uses, Variable};

/// What [`split_descriptors`] takes apart. The members of a buffer block never are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Split {
    /// Structs that hold resources, and arrays of such structs. An array of resources inside one stays whole.
    Composites,
    /// Arrays of samplers, images and buffer blocks.
    Arrays,
    /// Both.
    All,
}

/// Gives each member or element a variable of its own, named like `s[1][0].tex`, with bindings that run on from the
/// original's.
pub fn split_descriptors(stages: &mut [Module], split: Split) -> Result<Outcome, PassError> {
    let plan_program = |stages: &[Module]| {
        let plans = stages.iter().map(|module| plan(module, split)).collect::<Result<Vec<_>, _>>()?;
        check_bindings(stages, &plans)?;
        Ok(plans)
    };
    rewrite(stages, plan_program, apply)
}

/// Decorations whose value counts up from one piece to the next.
const RUNNING: [Decoration; 3] = [Decoration::Binding, Decoration::InputAttachmentIndex, Decoration::Location];
/// Decorations that mean something only inside a struct.
const LAYOUT: [Decoration; 4] =
    [Decoration::Offset, Decoration::MatrixStride, Decoration::RowMajor, Decoration::ColMajor];

struct Plan {
    uses: Uses,
    aggregates: Vec<Aggregate>,
}

struct Aggregate {
    variable: Variable,
    pieces: Vec<Piece>,
    paths: Paths,
    /// For each arrival of `paths`, an index into `pieces`.
    destinations: Vec<usize>,
}

/// A variable to be.
#[derive(Clone)]
struct Piece {
    ty: Id,
    path: Vec<u32>,
    name: Option<String>,
    annotations: Vec<Annotation>,
    binding: Option<u32>,
}

fn plan(module: &Module, split: Split) -> Result<Option<Plan>, Stop> {
    let mut uses = None;
    let mut aggregates = Vec::new();
    let mut room = module.interface_room();
    for variable in module.variables().filter(|variable| variable.is_bound()) {
        if !is_split(module, split, variable.ty) {
            continue;
        }
        let name = module.describe_variable(variable);
        if module.has_initializer(variable) {
            return decline(format!("{name} has an initializer"));
        }
        let split_types: FxHashSet<Id> =
            module.types_within(variable.ty).into_iter().filter(|&ty| is_split(module, split, ty)).collect();
        let uses = uses.get_or_insert_with(|| Uses::new(module));
        let paths = Paths::follow(module, uses, variable, |ty| split_types.contains(&ty))
            .map_err(|used| escapes_whole(module, variable, used))?;
        let pieces = cut(module, variable, &split_types, &mut room)?;

        let mut destinations = Vec::new();
        for arrival in &paths.arrivals {
            let constant = |index: &Index| if let Index::Constant(value) = *index { Some(value) } else { None };
            let Some(path) = arrival.path.iter().map(constant).collect::<Option<Vec<u32>>>() else {
                return decline(format!("{name} has a dynamic index into what must be split"));
            };
            match pieces.binary_search_by(|piece| piece.path.cmp(&path)) {
                Ok(piece) => destinations.push(piece),
                Err(_) => return decline(format!("{name} has an index that is out of range")),
            }
        }
        aggregates.push(Aggregate { variable, pieces, paths, destinations });
    }
    Ok(uses.map(|uses| Plan { uses, aggregates }))
}

fn is_split(module: &Module, split: Split, ty: Id) -> bool {
    let element = module.dimensions(ty).1;
    if module.is_resource(element) {
        element != ty && split != Split::Composites
    } else {
        split != Split::Arrays && module.types_within(element).into_iter().any(|part| module.is_resource(part))
    }
}

/// The pieces of a variable, in order. `room` is how many more parts the module may be given.
fn cut(module: &Module, variable: Variable, split_types: &FxHashSet<Id>, room: &mut usize) -> Result<Vec<Piece>, Stop> {
    let described = module.describe_variable(variable);
    let annotations = module.annotations(variable.id).filter(|annotation| !annotation.is_any(&RUNNING)).collect();
    let name = module.name(variable.id);
    let mut pending = vec![Piece { ty: variable.ty, path: Vec::new(), name, annotations, binding: None }];
    let mut pieces = Vec::new();
    while let Some(whole) = pending.pop() {
        if !split_types.contains(&whole.ty) {
            pieces.push(whole);
            continue;
        }
        let shape = module.ty(whole.ty);
        let count = match &shape {
            Type::Array { length: Length::Known(length), .. } => *length as usize,
            Type::Struct(members) => members.len(),
            _ => return decline(format!("{described} has an array with no fixed length")),
        };
        let Some(left) = room.checked_sub(count) else {
            return decline(format!("{described} has more parts than a module can have variables"));
        };
        *room = left;
        pending.extend((0..count as u32).rev().map(|index| part(module, &whole, &shape, index)));
    }
    match number(module, variable, &mut pieces) {
        Some(()) => Ok(pieces),
        None => decline(format!("the bindings of {described} cannot be counted")),
    }
}

fn part(module: &Module, whole: &Piece, shape: &Type, index: u32) -> Piece {
    let mut part = whole.clone();
    part.path.push(index);
    let mut suffix = format!("[{index}]");
    match shape {
        Type::Array { element, .. } => part.ty = *element,
        Type::Struct(members) => {
            let member = Target::member(whole.ty, index);
            part.ty = members[index as usize];
            suffix = format!(".{}", module.name(member).unwrap_or_else(|| index.to_string()));
            let carried = module.annotations(member).filter(|own| !own.is_any(&LAYOUT) && !own.is_any(&RUNNING));
            carried.for_each(|annotation| annotation.add_to(&mut part.annotations));
        }
        _ => {}
    }
    part.name = part.name.map(|name| name + &suffix);
    part
}

/// Hands out the running decorations. Plain data, which OpenGL allows beside samplers, takes only locations.
fn number(module: &Module, variable: Variable, pieces: &mut [Piece]) -> Option<()> {
    for decoration in RUNNING {
        let Some(mut next) = module.decoration(variable.id, decoration) else { continue };
        for piece in pieces.iter_mut() {
            if decoration == Decoration::Location || module.is_resource(module.dimensions(piece.ty).1) {
                piece.annotations.push(Annotation::number(decoration, next));
                if decoration == Decoration::Binding {
                    piece.binding = Some(next);
                }
                next = next.checked_add(slots(module, piece.ty, &mut FxHashMap::default())?)?;
            }
        }
    }
    Some(())
}

/// The bindings, or uniform locations, that a type uses up.
fn slots(module: &Module, ty: Id, known: &mut FxHashMap<Id, u32>) -> Option<u32> {
    if let Some(&count) = known.get(&ty) {
        return Some(count);
    }
    let count = match module.ty(ty) {
        Type::Array { element, length: Length::Known(length) } => slots(module, element, known)?.checked_mul(length)?,
        Type::Array { .. } => return None,
        Type::Struct(members) if !module.is_block(ty) => {
            members.into_iter().try_fold(0_u32, |sum, member| sum.checked_add(slots(module, member, known)?))?
        }
        _ => 1,
    };
    known.insert(ty, count);
    Some(count)
}

/// Variables that shared a binding may go on sharing, as one resource does between stages. No others may meet.
fn check_bindings(stages: &[Module], plans: &[Option<Plan>]) -> Result<(), Stop> {
    let mut owners = FxHashMap::default();
    for (module, plan) in stages.iter().zip(plans) {
        let aggregates = plan.iter().flat_map(|plan| &plan.aggregates);
        let aggregates: FxHashMap<Id, &Aggregate> = aggregates.map(|split| (split.variable.id, split)).collect();
        for variable in module.variables() {
            let Some(original) = module.decoration(variable.id, Decoration::Binding) else { continue };
            // OpenGL has no sets, and numbers its textures apart from each kind of buffer.
            let space = module.decoration(variable.id, Decoration::DescriptorSet).ok_or(variable.class as u32);
            let bindings = match aggregates.get(&variable.id) {
                Some(aggregate) => aggregate.pieces.iter().filter_map(|piece| piece.binding).collect(),
                None => vec![original],
            };
            for binding in bindings {
                let &mut (other_original, other_module, other) =
                    owners.entry((space, binding)).or_insert((original, module, variable));
                if other_original != original {
                    let (first, second) = (other_module.describe_variable(other), module.describe_variable(variable));
                    return decline(format!("{first} and {second} would collide at binding {binding}"));
                }
            }
        }
    }
    Ok(())
}

fn apply(module: &mut Module, Plan { uses, aggregates }: Plan) {
    for Aggregate { variable, pieces, paths, destinations } in aggregates {
        let mut ids = Vec::new();
        for piece in pieces {
            let id = module.add_variable(variable.class, piece.ty);
            if let Some(name) = &piece.name {
                module.add_name(id, name);
            }
            for annotation in &piece.annotations {
                module.annotate(id, annotation);
            }
            ids.push(id);
        }
        for (arrival, piece) in paths.arrivals.iter().zip(destinations) {
            arrival.redirect(module, &uses, ids[piece], None);
        }
        paths.remove_steps(module);
        module.replace_variable(variable, &ids);
    }
    module.remove_dead_types();
}
