//! The shader's own functions.
//!
//! A function is lowered once for each set of samplers, images and counters that it is called with. So no resource is
//! ever a parameter: structs that hold them, rows of their arrays and images of any format pass like anything else.

use naga::{AddressSpace, Expression as Naga, Handle, Span, TypeInner};
use smallvec::SmallVec;

use super::builder::{Builder, Leaf};
use super::patch::FunctionPatch;
use super::place::{Base, Index, Place, Resource};
use super::statement::Flow;
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::tree::{Expression, Function, Global, Local, Usage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::names;

const NAMED_IN_ESSL: usize = 64;

/// A function, with the resources that its opaque parameters stand for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    function: Id<Function>,
    resources: Vec<ResourceShape>,
}

/// A [`Resource`] without the values of its run-time indices.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ResourceShape {
    global: Id<Global>,
    leaf: usize,
    indices: SmallVec<[IndexShape; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IndexShape {
    Constant(u32),
    /// It is computed by the caller, and passed as a parameter of this type.
    Parameter(Type),
}

/// An instance once it is lowered.
#[derive(Clone)]
pub(super) struct Callee {
    handle: Handle<naga::Function>,
    height: u32,
    inlined_size: u64,
    /// For ESSL, the global that holds each `out` parameter when it returns.
    carriers: SmallVec<[Handle<naga::GlobalVariable>; 4]>,
}

impl Lowerer<'_> {
    pub(super) fn user_call(&mut self, function: Id<Function>, given: &[Id<Expression>]) -> Option<Value> {
        let module = self.module;
        let mut instance = Instance { function, resources: Vec::new() };
        let (mut arguments, mut outs) = (Vec::with_capacity(given.len()), Vec::new());
        for (parameter, &argument) in module.parameters[module.functions[function].parameters].iter().zip(given) {
            if self.types.has(parameter.ty, Contents::OPAQUE) {
                instance.resources.push(self.resource_argument(argument, &mut arguments));
            } else if parameter.qualifiers.contains(Qualifiers::OUT) {
                outs.extend(self.out_argument(
                    parameter,
                    argument,
                    given,
                    !self.keeps_step_in(function),
                    &mut arguments,
                ));
            } else {
                arguments.push(self.value(argument));
            }
        }
        if arguments.len() > limits::PARAMETERS {
            self.refuse(format_args!("a function has more than {} parameters", limits::PARAMETERS));
        }
        let callee = self.callee(instance);
        let result = self.call(callee.handle, arguments);
        let mut carriers = callee.carriers.into_iter();
        for (variable, target) in outs {
            // A callee that was refused has no carriers.
            let pointer = variable.or_else(|| Some(self.leaf(Leaf::Global(carriers.next()?))));
            pointer
                .into_iter()
                .for_each(|pointer| self.if_really_calling(function, |lowerer| lowerer.copy_out(pointer, &target)));
        }
        result
    }

    /// A call of a function that takes only values.
    pub(super) fn plain_call(&mut self, function: Id<Function>, arguments: Vec<Value>) -> Option<Value> {
        let callee = self.callee(Instance { function, resources: Vec::new() });
        self.call(callee.handle, arguments)
    }

    /// Lowers it on first use, and counts one call of it.
    fn callee(&mut self, instance: Instance) -> Callee {
        let known = self.functions.get(&instance).cloned();
        let callee = known.unwrap_or_else(|| self.deeper(|lowerer| lowerer.instantiate(instance)));
        self.builder.height = self.builder.height.max(callee.height + 1);
        self.builder.inlined += callee.inlined_size;
        callee
    }

    fn resource_argument(&mut self, argument: Id<Expression>, arguments: &mut Vec<Value>) -> ResourceShape {
        let place = self.place(argument);
        if self.types.has(place.ty, Contents::DATA) {
            arguments.push(self.load(&place));
        }
        let resource = place.resource.expect("an opaque place has a resource");
        let shape = |&index: &Index| match index {
            Index::Constant(position) => IndexShape::Constant(position),
            Index::Computed(value, ty) => {
                arguments.push(value);
                IndexShape::Parameter(ty)
            }
        };
        ResourceShape {
            global: resource.global,
            leaf: resource.leaf,
            indices: resource.indices.iter().map(shape).collect(),
        }
    }

    fn instantiate(&mut self, instance: Instance) -> Callee {
        let function = &self.module.functions[instance.function];
        let body = function.body.expect("the linker found every body");
        let caller = std::mem::take(&mut self.builder);
        self.builder.result = Some(function.result);
        if function.result != Type::Void {
            self.builder.function.result =
                Some(naga::FunctionResult { ty: self.naga_type(function.result), binding: None });
        }
        // Its callers count too, though they are not finished.
        self.facts.functions += 1;
        if self.facts.functions > limits::FUNCTION_INSTANCES {
            self.refuse(format_args!(
                "there are more than {} functions, counting each once for every set of samplers",
                limits::FUNCTION_INSTANCES
            ));
        } else if self.depth > limits::CALL_DEPTH {
            self.refuse(format_args!("a call lies more than {} operators, blocks and calls deep", limits::CALL_DEPTH));
        } else {
            let mut resources = instance.resources.iter();
            for local in body.locals.ids().take(function.parameters.len()) {
                let is_opaque = self.types.has(self.module.locals[local].ty, Contents::OPAQUE);
                self.parameter(
                    local,
                    is_opaque.then(|| resources.next().expect("each opaque parameter has a resource")),
                );
            }
            if self.function_body(instance.function) == Flow::Continues {
                self.return_statement(None);
            }
        }
        let (height, inlined_size, carriers) = (self.builder.height, self.inlined_size(0), self.assign_carriers());
        let built = Builder::finish(std::mem::replace(&mut self.builder, caller));
        self.patch.functions.push(self.function_name(function));
        let callee =
            Callee { handle: self.ir.functions.append(built, Span::UNDEFINED), height, inlined_size, carriers };
        self.functions.insert(instance, callee.clone());
        callee
    }

    /// A name only helps a reader, and SPIRV-Cross takes quadratic time over names that repeat or are many.
    fn function_name(&self, function: &Function) -> FunctionPatch {
        let (number, name) = (self.functions.len(), &self.module.names[function.name]);
        if self.target.workarounds.few_function_names && number >= NAMED_IN_ESSL {
            return FunctionPatch::Unnamed;
        }
        FunctionPatch::Named(format!("f{number}_{}", names::identifier(name)))
    }

    pub(super) fn argument(&mut self, ty: Handle<naga::Type>) -> Value {
        let arguments = &mut self.builder.function.arguments;
        arguments.push(naga::FunctionArgument { name: None, ty, binding: None });
        let position = arguments.len() as u32 - 1;
        self.builder.add_unemitted(Naga::FunctionArgument(position))
    }

    pub(super) fn pointer_type(&mut self, ty: Type) -> Handle<naga::Type> {
        let base = self.naga_type(ty);
        self.insert_type(TypeInner::Pointer { base, space: AddressSpace::Function })
    }

    fn parameter(&mut self, id: Id<Local>, shape: Option<&ResourceShape>) {
        let local = &self.module.locals[id];
        self.count_scalars(local.ty);
        let base = if local.qualifiers.contains(Qualifiers::OUT) {
            Base::Pointer(self.out_parameter(local))
        } else if self.types.has(local.ty, Contents::DATA) {
            let ty = self.naga_type(local.ty);
            let value = self.argument(ty);
            if local.usage.intersects(Usage::WRITTEN | Usage::INDEXED_AT_RUN_TIME) {
                Base::Pointer(self.variable_with((value, local.ty)))
            } else {
                Base::Value(value)
            }
        } else {
            Base::Nothing
        };
        let resource = shape.map(|shape| {
            let index = |&index: &IndexShape| match index {
                IndexShape::Constant(position) => Index::Constant(position),
                IndexShape::Parameter(ty) => {
                    let naga_type = self.naga_type(ty);
                    Index::Computed(self.argument(naga_type), ty)
                }
            };
            Box::new(Resource {
                global: shape.global,
                leaf: shape.leaf,
                indices: shape.indices.iter().map(index).collect(),
            })
        });
        self.builder.locals.insert(id, Place { resource, ..Place::new(base, local.ty) });
        if local.qualifiers & Qualifiers::DIRECTION == Qualifiers::OUT {
            self.declare(id, None);
        }
    }
}
