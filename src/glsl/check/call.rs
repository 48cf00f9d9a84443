//! Calls of the shader's own functions and of built-ins.

use smallvec::SmallVec;

use super::Checker;
use super::assign::Write;
use super::expression::type_conversion;
use super::overload::Callee;
use super::scope::{Entity, Meaning};
use crate::Stage;
use crate::arena::{Id, List};
use crate::glsl::builtins::signature::{Passing, Signature};
use crate::glsl::builtins::subgroups::{Reach, SubgroupOperation as Sub};
use crate::glsl::builtins::textures::{Role, TextureFunction, TextureOperation, TextureSignature};
use crate::glsl::builtins::{AtomicOperation, BuiltinFunction, TextureCall};
use crate::glsl::fold;
use crate::glsl::language::{NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::source::Position;
use crate::glsl::syntax::{self, Name};
use crate::glsl::tree::{Expression, ExpressionKind, Function, Local, Storage, Traits, Use};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::limits;
use crate::reflect::ScalarKind;

type Arguments = SmallVec<[Id<Expression>; 8]>;

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: Id<syntax::Expression>,
        given: List<Id<syntax::Expression>>,
        at: Position,
    ) -> Id<Expression> {
        let syntax = self.syntax;
        let name = match syntax.expressions[callee].kind {
            syntax::ExpressionKind::Name(symbol) => Some(Name { symbol, at }),
            _ => None,
        };
        let constructed = self.constructed_type(callee);
        let mut locals = SmallVec::<[(usize, Id<Local>); 8]>::new();
        let mut arguments = Arguments::new();
        let subroutine = self.subroutine_named(callee);
        if subroutine.is_some() {
            self.expects_subroutine = true;
            arguments.push(self.expression(callee));
        }
        for (index, &argument) in (arguments.len()..).zip(&syntax.arguments[given]) {
            let (argument, local) = self.possible_target(argument);
            locals.extend(local.filter(|&local| self.is_unassigned(local)).map(|local| (index, local)));
            arguments.push(argument);
        }
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        if let Some(uniform) = subroutine.filter(|_| !types.contains(&Type::Error)) {
            let dispatcher = self.dispatcher_for(uniform, &types, at);
            self.note_local_arguments(&locals, dispatcher.map(Callee::User).as_ref());
            return match dispatcher {
                Some(function) => self.user_call(function, &mut arguments, at),
                None => self.poison(),
            };
        }
        let callee = name
            .filter(|_| constructed.is_none() && !types.contains(&Type::Error))
            .and_then(|name| self.resolve_visible(name, &types));
        self.note_local_arguments(&locals, callee.as_ref());
        let name = match (constructed, name) {
            _ if types.contains(&Type::Error) => return self.poison(),
            (Some(ty), _) => return self.constructor(ty, &mut arguments, at),
            (None, Some(name)) => name,
            (None, None) => return self.refuse(at, "this cannot be called"),
        };
        match callee {
            Some(Callee::User(function)) => self.user_call(function, &mut arguments, at),
            Some(Callee::Builtin { signature, result, parameters }) => {
                self.builtin_call(name, signature, result, &parameters, &mut arguments)
            }
            Some(Callee::Texture(function, signature)) => self.texture_call(name, function, &signature, &arguments),
            None => self.poison(),
        }
    }

    /// Each of these arguments, by position, is an unassigned local. The call reads it, unless it is only `out`.
    fn note_local_arguments(&mut self, locals: &[(usize, Id<Local>)], callee: Option<&Callee>) {
        let is_only_out = |index: usize| match callee {
            Some(&Callee::User(id)) => {
                !self.module.parameters[self.module.functions[id].parameters][index].qualifiers.contains(Qualifiers::IN)
            }
            Some(Callee::Builtin { signature, .. }) => signature.parameters[index].passing == Passing::Out,
            _ => false,
        };
        let (written, read): (Vec<_>, Vec<_>) = locals.iter().copied().partition(|&(index, _)| is_only_out(index));
        read.into_iter().for_each(|(_, local)| self.note_read(local));
        written.into_iter().for_each(|(_, local)| self.note_assigned(local));
    }

    /// The type that a callee such as `vec3` or `float[2][]` names.
    fn constructed_type(&mut self, mut callee: Id<syntax::Expression>) -> Option<Type> {
        let mut sizes = SmallVec::<[_; 4]>::new();
        loop {
            let syntax::Expression { kind, at } = self.syntax.expressions[callee];
            match kind {
                syntax::ExpressionKind::Index(base, size) => {
                    sizes.push(size);
                    callee = base;
                }
                syntax::ExpressionKind::Name(symbol) => {
                    let element = self.type_named(Name { symbol, at })?;
                    return Some(sizes.into_iter().fold(element, |element, size| self.array_of(element, size, at)));
                }
                _ => return None,
            }
        }
    }

    fn resolve_visible(&mut self, name: Name, arguments: &[Type]) -> Option<Callee> {
        let Some(callee) = self.resolve(name, arguments) else {
            if self.overloads.contains_key(&name.symbol)
                || matches!(self.meaning(name.symbol), Meaning::Functions(_) | Meaning::Texture(_))
            {
                let types: Vec<String> = arguments.iter().map(|&ty| self.show(ty)).collect();
                let (text, stage) = (self.text(name.symbol), self.stage);
                self.error(name.at, format_args!("there is no `{text}({})` in a {stage} shader", types.join(", ")));
            } else {
                self.report_unknown(name, "is not a function");
            }
            return None;
        };
        if self.scopes.find(name.symbol).is_some_and(|entity| entity != Entity::Function)
            && self.language.version.number != 110
        {
            self.lenient(
                Leniency::HiddenBuiltin,
                name.at,
                format!("a variable hides the function `{}`", self.text(name.symbol)),
            );
        }
        Some(callee)
    }

    /// Checks an argument that receives a `parameter` when the call returns.
    fn out_argument(&mut self, argument: Id<Expression>, parameter: Type, at: Position) {
        self.note_write(argument, Write::Receive, at);
        if let Some(needs) = type_conversion(parameter, self.type_of(argument)) {
            self.require(needs, at, "converting an `out` argument");
        }
    }

    fn user_call(&mut self, id: Id<Function>, arguments: &mut [Id<Expression>], at: Position) -> Id<Expression> {
        let Function { result, parameters, has_effects, .. } = self.module.functions[id];
        for (argument, parameter) in arguments.iter_mut().zip(parameters.ids()) {
            let parameter = self.module.parameters[parameter];
            if parameter.qualifiers.contains(Qualifiers::OUT) {
                self.out_argument(*argument, parameter.ty, at);
            } else {
                *argument = self.converted(*argument, parameter.ty, at);
            }
            if matches!(self.module.types.innermost(parameter.ty), Type::Image(_)) {
                let dropped = self.memory_qualifiers(*argument) - parameter.qualifiers;
                if !dropped.is_empty() {
                    self.lenient(
                        Leniency::MissingQualifier,
                        at,
                        format_args!("the parameter drops the image's `{}`", dropped.spelling()),
                    );
                }
            }
        }
        self.module.uses.push(Use::Call(id));
        self.function.has_effects |= has_effects;
        let traits = if has_effects { Traits::all() } else { self.traits_of(arguments) | Traits::GUARDED };
        let list = self.module.arguments.extend(arguments.iter().copied());
        self.add(ExpressionKind::Call(id, list), result, traits)
    }

    fn builtin_call(
        &mut self,
        name: Name,
        signature: &Signature,
        result: Type,
        parameters: &[Type],
        arguments: &mut [Id<Expression>],
    ) -> Id<Expression> {
        use BuiltinFunction as F;
        let (mut function, at) = (signature.function, name.at);
        if function == F::Select && parameters[2].rows() < result.rows() {
            self.lenient(Leniency::ScalarSelector, at, "a `mix` of vectors needs a `bool` for each component");
        } else {
            let what = format_args!("this `{}`", &self.module.names[name.symbol]);
            self.report.require(&self.language, signature.needs, at, what);
        }
        let mut traits = Traits::empty();
        for ((argument, slot), &ty) in arguments.iter_mut().zip(signature.parameters).zip(parameters) {
            match slot.passing {
                Passing::In => *argument = self.converted(*argument, ty, at),
                Passing::Out => {
                    self.out_argument(*argument, ty, at);
                    traits = Traits::all();
                }
                Passing::Memory => self.check_atomic_target(*argument, at),
                Passing::Interpolant => self.check_interpolant(*argument, at),
                Passing::Constant => match self.module.scalar(*argument) {
                    Some(stream @ ..limits::VERTEX_STREAMS) => self.module.layout.streams |= 1 << stream,
                    _ => self.error(at, format_args!("a stream must be a constant below {}", limits::VERTEX_STREAMS)),
                },
            }
        }
        match function {
            F::Atomic(_) if parameters[0] == Type::Counter && parameters.len() > 1 => {
                self.module.has_counter_operations = true
            }
            F::FixedTransform => return self.fixed_transform(at),
            F::Barrier if self.stage == Stage::TessControl => self.check_patch_barrier(at),
            F::Subgroup(operation) => function = F::Subgroup(self.checked_subgroup_operation(operation, arguments, at)),
            _ => {}
        }
        if result == Type::Void && traits.is_empty() || matches!(function, F::Atomic(_)) {
            self.function.has_effects = true;
            traits = Traits::all();
        }
        if matches!(function, F::Subgroup(_)) {
            // Its result depends on which invocations evaluate it.
            traits |= Traits::GUARDED;
        } else if let Some(scalars) =
            self.operands(arguments).and_then(|operands| fold::builtin(function, result, &operands))
        {
            // `inverse` and `determinant` combine each scalar with every other.
            let width = arguments.first().map_or(0, |&first| self.module.types.components(self.type_of(first)));
            self.spend(width.pow(2) as usize, at);
            return self.add_constant(result, &scalars, at);
        }
        let list = self.module.arguments.extend(arguments.iter().copied());
        let (call, traits) = (ExpressionKind::Builtin(function, list), traits | self.traits_of(arguments));
        if function == F::Subgroup(Sub::Ballot) && result.is_wide() {
            let mask = self.add(call, Type::Vector(ScalarKind::Uint, 4), traits);
            return self.short_mask(mask);
        }
        self.add(call, result, traits)
    }

    fn checked_subgroup_operation(&mut self, operation: Sub, arguments: &[Id<Expression>], at: Position) -> Sub {
        let constant = arguments.get(1).and_then(|&second| self.module.scalar(second));
        match operation {
            // SPIR-V 1.3 broadcasts only from a constant lane.
            Sub::Broadcast if constant.is_none() => return Sub::Shuffle,
            Sub::QuadBroadcast if constant.is_none_or(|lane| lane > 3) => {
                self.error(at, "the lane of a quad must be a constant from 0 to 3");
            }
            Sub::Combine(_, Reach::Cluster) if !constant.is_some_and(u32::is_power_of_two) => {
                self.error(at, "the size of a cluster must be a constant power of two");
            }
            _ => {}
        }
        operation
    }

    fn storage_of(&self, expression: Id<Expression>) -> Storage {
        match self.module.expressions[self.module.root(expression)].kind {
            ExpressionKind::Global(id) => self.module.globals[id].storage,
            _ => Storage::Private,
        }
    }

    fn check_atomic_target(&mut self, target: Id<Expression>, at: Position) {
        if matches!(self.storage_of(target), Storage::Buffer | Storage::Shared) {
            self.note_write(target, Write::Update, at);
        } else {
            self.error(at, "an atomic function needs a `buffer` or `shared` variable");
        }
    }

    fn check_interpolant(&mut self, interpolant: Id<Expression>, at: Position) {
        if self.storage_of(interpolant) != Storage::In {
            self.error(at, "only an input can be interpolated");
        } else if matches!(self.module.expressions[interpolant].kind, ExpressionKind::Swizzle(..)) {
            self.require(since(440, NEVER, &[]), at, "interpolating a swizzle");
        }
    }

    fn check_patch_barrier(&mut self, at: Position) {
        let in_main = self.function.id.is_some_and(|id| &self.module.names[self.module.functions[id].name] == "main");
        if !in_main || self.function.branch_depth > 0 || self.function.has_returned {
            self.error(
                at,
                "a control shader's `barrier` must be in `main`, outside all control flow and before any `return`",
            );
        }
    }

    /// `ftransform()`.
    fn fixed_transform(&mut self, at: Position) -> Id<Expression> {
        let [matrix, vertex] = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|name| {
            let symbol = self.module.names.intern(name.as_bytes());
            match self.find_variable(Name { symbol, at }) {
                Some(Entity::Global(id)) => self.mention(id),
                _ => self.refuse(at, format_args!("`ftransform` needs `{name}`, which is hidden here")),
            }
        });
        self.add(ExpressionKind::Binary(BinaryOperator::Multiply, matrix, vertex), Type::VEC4, Traits::empty())
    }

    fn texture_call(
        &mut self,
        name: Name,
        function: TextureFunction,
        signature: &TextureSignature,
        given: &[Id<Expression>],
    ) -> Id<Expression> {
        let (operation, texture, at) = (function.operation, given[0], name.at);
        self.report.require(
            &self.language,
            signature.needs,
            at,
            format_args!("this `{}`", &self.module.names[name.symbol]),
        );
        let mut arguments = SmallVec::new();
        for (&(role, ty), &argument) in signature.parameters.iter().zip(&given[1..]) {
            let argument = self.converted(argument, ty, at);
            if self.check_texture_argument(operation, role, argument, at) {
                arguments.push((role, argument));
            }
        }
        let barred = match operation {
            TextureOperation::Load => Qualifiers::WRITEONLY,
            TextureOperation::Store => Qualifiers::READONLY,
            TextureOperation::Atomic(_) => Qualifiers::READONLY | Qualifiers::WRITEONLY,
            _ => Qualifiers::empty(),
        };
        if !barred.is_empty() && self.memory_qualifiers(texture).intersects(barred) {
            self.error(at, format_args!("this image is `{}`", (self.memory_qualifiers(texture) & barred).spelling()));
        }
        let writes =
            barred.contains(Qualifiers::READONLY) && operation != TextureOperation::Atomic(AtomicOperation::Load);
        self.function.has_effects |= writes;
        self.module.exchanges_floats |=
            matches!(operation, TextureOperation::Atomic(_)) && signature.result == Type::FLOAT;
        let traits = if writes { Traits::all() } else { self.traits_of(given) | Traits::GUARDED };
        let call = self.module.texture_calls.push(TextureCall {
            operation,
            projective: function.projective,
            texture,
            arguments,
        });
        self.add(ExpressionKind::Texture(call), signature.result, traits)
    }

    /// False for an argument that is ignored.
    fn check_texture_argument(
        &mut self,
        operation: TextureOperation,
        role: Role,
        argument: Id<Expression>,
        at: Position,
    ) -> bool {
        let constant = self.module.scalar(argument);
        match role {
            Role::Bias if self.stage != Stage::Fragment => {
                self.lenient(Leniency::VertexTextureBias, at, "only a fragment shader's lookups take a bias");
                return false;
            }
            Role::Offset if constant.is_none() && operation == TextureOperation::Gather => {
                self.require(feature::GPU_SHADER5, at, "an offset that is not constant");
            }
            Role::Offset if constant.is_none() => {
                self.lenient(Leniency::NonConstantInitializer, at, "a lookup's offset must be a constant expression");
            }
            Role::FourOffsets if constant.is_none() => self.error(at, "the offsets must be a constant expression"),
            Role::Component if constant.is_none_or(|component| component > 3) => {
                self.error(at, "the component must be a constant from 0 to 3");
            }
            _ => {}
        }
        true
    }
}
