//! Takes apart an aggregate of descriptors: finds each access that ends in one of its parts, however many steps
//! the access was written in, and points it at that part's new home.

use spirv::{Decoration, Op, StorageClass};

use super::{Annotation, Handle, Id, Module, Type, Use, Uses, Variable, operands};

/// One step into an array or a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Index {
    Constant(u32),
    Dynamic(Id),
}

impl Index {
    pub(crate) fn id(self, module: &mut Module) -> Id {
        match self {
            Self::Constant(value) => module.uint(value),
            Self::Dynamic(id) => id,
        }
    }
}

/// An access chain or an extract that reaches a part.
#[derive(Debug)]
pub(crate) struct Arrival {
    at: Handle,
    /// The steps from the variable to the part, with those of earlier chains and extracts.
    pub(crate) path: Vec<Index>,
    /// The steps that go on within the part.
    rest: Vec<Index>,
    /// If this is an extract, the load of the aggregate that it extracts from.
    load: Option<Handle>,
    class: StorageClass,
    /// Whether an index or a pointer on the way is decorated `NonUniform`.
    non_uniform: bool,
}

/// Every access to an aggregate variable.
#[derive(Debug, Default)]
pub(crate) struct Paths {
    pub(crate) arrivals: Vec<Arrival>,
    /// The chains, copies, loads and extracts whose result is still an aggregate.
    on_the_way: Vec<Handle>,
}

/// A pointer to an aggregate or, once it has been loaded, its value.
#[derive(Clone)]
struct Position {
    id: Id,
    ty: Id,
    path: Vec<Index>,
    load: Option<Handle>,
    non_uniform: bool,
}

impl Paths {
    /// `is_aggregate` tells which types are taken apart. Fails with the first use that needs one of them whole.
    pub(crate) fn follow(
        module: &Module,
        uses: &Uses,
        variable: Variable,
        is_aggregate: impl Fn(Id) -> bool,
    ) -> Result<Self, Use> {
        let is_non_uniform = |id: Id| module.is_decorated(id, Decoration::NonUniform);
        let mut paths = Self::default();
        let mut pending =
            vec![Position { id: variable.id, ty: variable.ty, path: Vec::new(), load: None, non_uniform: false }];
        while let Some(from) = pending.pop() {
            for used in uses.of(from.id) {
                let user = &module[used.at];
                let mut to = Position { id: user.result.filter(|_| used.is_subject()).ok_or(used)?, ..from.clone() };
                let mut steps: Vec<Index> = match (user.op, from.load) {
                    (Op::CopyObject, _) => Vec::new(),
                    (Op::Load, None) => {
                        to.load = Some(used.at);
                        Vec::new()
                    }
                    (Op::AccessChain | Op::InBoundsAccessChain, None) => {
                        let indices = user.view::<operands::AccessChain>().indices.iter().copied().map(Id);
                        to.non_uniform |= indices.clone().any(is_non_uniform);
                        indices.map(|id| module.integer(id).map_or(Index::Dynamic(id), Index::Constant)).collect()
                    }
                    (Op::CompositeExtract, Some(_)) => {
                        let operands::CompositeExtract { indices, .. } = user.view();
                        indices.iter().copied().map(Index::Constant).collect()
                    }
                    _ => return Err(used),
                };
                to.non_uniform |= is_non_uniform(to.id);

                let mut taken = 0;
                while taken < steps.len() && is_aggregate(to.ty) {
                    to.ty = part_type(module, to.ty, steps[taken]).ok_or(used)?;
                    taken += 1;
                }
                to.path.extend(steps.drain(..taken));
                if is_aggregate(to.ty) {
                    paths.on_the_way.push(used.at);
                    pending.push(to);
                } else {
                    let Position { path, load, non_uniform, .. } = to;
                    paths.arrivals.push(Arrival {
                        at: used.at,
                        path,
                        rest: steps,
                        load,
                        class: variable.class,
                        non_uniform,
                    });
                }
            }
        }
        Ok(paths)
    }

    /// Removes the steps on the way, once every arrival has been redirected.
    pub(crate) fn remove_steps(&self, module: &mut Module) {
        for &at in &self.on_the_way {
            module.remove(at);
        }
    }
}

fn part_type(module: &Module, aggregate: Id, index: Index) -> Option<Id> {
    match (module.ty(aggregate), index) {
        (Type::Array { element, .. }, _) => Some(element),
        (Type::Struct(members), Index::Constant(member)) => members.get(member as usize).copied(),
        _ => None,
    }
}

impl Arrival {
    /// Where the code that finds the part belongs. A buffer is read where it was read before, as it may change;
    /// an image is loaded where it is needed.
    pub(crate) fn place(&self) -> Handle {
        self.load.filter(|_| self.class != StorageClass::UniformConstant).unwrap_or(self.at)
    }

    /// Marks a value that was made for this access as non-uniform, if the access is.
    pub(crate) fn mark(&self, module: &mut Module, value: Id) {
        if self.non_uniform && !module.is_decorated(value, Decoration::NonUniform) {
            module.annotate(value, &Annotation::flag(Decoration::NonUniform));
        }
    }

    /// Makes the access start from `variable`, or from one element of it.
    pub(crate) fn redirect(&self, module: &mut Module, uses: &Uses, variable: Id, element: Option<Index>) {
        let (Some(result), Some(ty)) = (module[self.at].result, module[self.at].result_type) else { return };
        let indices: Vec<Id> = element.iter().chain(&self.rest).map(|index| index.id(module)).collect();
        if self.load.is_some() {
            let pointer = module.emit_chain(self.place(), self.class, variable, &indices, ty);
            if self.place() == self.at {
                module[self.at].rewrite(Op::Load, [pointer.0]);
            } else {
                let value = module.emit(self.place(), Op::Load, ty, &[pointer]);
                module[self.at].rewrite(Op::CopyObject, [value.0]);
            }
            if pointer != variable {
                self.mark(module, pointer);
            }
        } else if indices.is_empty() && module.type_of(variable) == Some(ty) {
            // A function's argument must be the variable itself, and not a chain with no indices.
            for used in uses.of(result) {
                module[used.at].operands.iter_mut().skip(used.operand).take(1).for_each(|word| *word = variable.0);
            }
            return module.remove(self.at);
        } else {
            module[self.at].operands = [variable].iter().chain(&indices).map(|id| id.0).collect();
        }
        self.mark(module, result);
    }
}
