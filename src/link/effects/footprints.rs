//! What each piece of a stage touches, and which of its loads a later store may overtake.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Piece;
use crate::arena::{Id, List};
use crate::glsl::builtins::textures::TextureOperation;
use crate::glsl::builtins::{AtomicOperation, BuiltinFunction as F};
use crate::glsl::tree::{Expression, ExpressionKind as Kind, Function, Global, Local, Statement, Storage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::link::LinkedStage;
use crate::{Stage, limits};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Global(Id<Global>),
    Local(Id<Local>),
    /// What a call of this function gives back.
    Result(Id<Function>),
    /// The vertices and strips that the stage has emitted, and the barriers that it has passed.
    Emission,
}

/// Of a statement's own expressions, and not of the statements within it.
#[derive(Default)]
pub(super) struct Footprint {
    pub mentions: Vec<Variable>,
    /// With the globals that its callees write.
    pub writes: FxHashSet<Variable>,
    /// It stores, or uses an atomic counter.
    pub needs_compute: bool,
}

#[derive(Default)]
pub(super) struct Footprints {
    pub pieces: FxHashMap<Piece, Footprint>,
    /// Those that `main` reaches, callees first.
    pub functions: Vec<Id<Function>>,
    pub first_store: Option<Option<Id<Global>>>,
}

/// Memory, by the name that all stages know it by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell<'a> {
    Member(&'a str, Option<u32>),
    /// None for a parameter, which may be any image.
    Image(Option<&'a str>),
}

impl Cell<'_> {
    fn overlaps(self, other: Self) -> bool {
        matches!((self, other), (Self::Image(None), Self::Image(_)) | (Self::Image(_), Self::Image(None)))
            || self == other
    }
}

type Loads<'a> = FxHashMap<Cell<'a>, FxHashSet<(Stage, Piece)>>;

/// What a function has done so far, with its callees.
#[derive(Clone, Default)]
struct Summary<'a> {
    loads: Loads<'a>,
    stores: FxHashSet<Cell<'a>>,
    writes: FxHashSet<Variable>,
}

#[derive(Default)]
pub(super) struct Survey<'a> {
    /// The pieces whose loads may come before a store to the same memory. In the draw, all stores have happened.
    pub overtaken: FxHashSet<(Stage, Piece)>,
    of_earlier_stages: Loads<'a>,
}

impl<'a> Survey<'a> {
    /// The stages come in pipeline order.
    pub fn stage(&mut self, stage: &'a LinkedStage) -> Footprints {
        let mut walk = Walk {
            stage,
            overtaken: &mut self.overtaken,
            found: Footprints::default(),
            summaries: FxHashMap::default(),
            so_far: Summary { loads: std::mem::take(&mut self.of_earlier_stages), ..Summary::default() },
            piece: None,
        };
        for initializer in &stage.module.initializers {
            let piece = Piece::Initializer(initializer.global);
            walk.found.pieces.entry(piece).or_default().writes.insert(Variable::Global(initializer.global));
            walk.expressions(piece, [initializer.value]);
        }
        walk.call(stage.main);
        self.of_earlier_stages = walk.so_far.loads;
        walk.found
    }
}

/// The variable that a place is part of, and the member of that.
type Root = (Variable, Option<u32>);

struct Walk<'a, 'b> {
    stage: &'a LinkedStage,
    overtaken: &'b mut FxHashSet<(Stage, Piece)>,
    found: Footprints,
    summaries: FxHashMap<Id<Function>, Summary<'a>>,
    so_far: Summary<'a>,
    piece: Option<Piece>,
}

impl<'a> Walk<'a, '_> {
    fn note(&mut self, change: impl FnOnce(&mut Footprint)) {
        if let Some(piece) = self.piece {
            change(self.found.pieces.entry(piece).or_default());
        }
    }

    fn call(&mut self, function: Id<Function>) {
        // An initializer that nothing needs may call a function with no body, or one that calls itself.
        let Some(body) = self.stage.module.functions[function].body else { return };
        if !self.summaries.contains_key(&function) {
            self.summaries.insert(function, Summary::default());
            let (piece, caller) = (self.piece, std::mem::take(&mut self.so_far));
            limits::recurse(|| self.statements(body.statements));
            self.piece = piece;
            self.summaries.insert(function, std::mem::replace(&mut self.so_far, caller));
            self.found.functions.push(function);
        }
        let Summary { loads, stores, writes } = self.summaries[&function].clone();
        stores.into_iter().for_each(|cell| self.overtake(cell));
        for (cell, pieces) in loads {
            self.so_far.loads.entry(cell).or_default().extend(pieces);
        }
        writes.into_iter().for_each(|variable| self.write(variable));
        self.note(|footprint| footprint.mentions.push(Variable::Result(function)));
    }

    fn statements(&mut self, statements: List<Statement>) {
        for id in statements.ids() {
            limits::recurse(|| self.statement(id));
        }
    }

    fn statement(&mut self, id: Id<Statement>) {
        let (module, piece) = (&*self.stage.module, Piece::Statement(id));
        match module.statements[id] {
            Statement::Declare(local, value) => {
                self.expressions(piece, value);
                self.note(|footprint| footprint.mentions.push(Variable::Local(local)));
                self.write(Variable::Local(local));
            }
            Statement::Evaluate(value) => self.expressions(piece, [value]),
            Statement::Return(value) => self.expressions(piece, value),
            Statement::If { condition, accept, reject } => {
                self.expressions(piece, [condition]);
                for (branch, never) in [(accept, 0), (reject, 1)] {
                    if module.scalar(condition) != Some(never) {
                        self.statements(branch);
                    }
                }
            }
            Statement::Switch(selector, cases) => {
                self.expressions(piece, [selector]);
                module.cases[cases].iter().for_each(|case| self.statements(case.body));
            }
            Statement::Loop { condition, step, body } => self.repeat(piece, [condition, step], body),
            Statement::DoWhile(body, condition) => self.repeat(piece, [Some(condition), None], body),
            Statement::Break | Statement::Continue | Statement::Discard => {}
        }
    }

    /// A loop's stores follow all of its loads.
    fn repeat(&mut self, piece: Piece, controls: [Option<Id<Expression>>; 2], body: List<Statement>) {
        let earlier = std::mem::take(&mut self.so_far.stores);
        self.expressions(piece, controls.into_iter().flatten());
        self.statements(body);
        let within = std::mem::replace(&mut self.so_far.stores, earlier);
        within.into_iter().for_each(|cell| self.overtake(cell));
    }

    fn expressions(&mut self, piece: Piece, expressions: impl IntoIterator<Item = Id<Expression>>) {
        self.piece = Some(piece);
        expressions.into_iter().for_each(|expression| self.value(expression));
    }

    fn value(&mut self, id: Id<Expression>) {
        limits::recurse(|| self.operation(id));
    }

    fn operation(&mut self, id: Id<Expression>) {
        let module = &*self.stage.module;
        match module.expressions[id].kind {
            Kind::Error | Kind::Constant(_) => {}
            Kind::Global(_) | Kind::Local(_) | Kind::Member(..) | Kind::Index(..) | Kind::Swizzle(..) => {
                if let Some(cell) = self.place(id).and_then(|root| self.member_cell(root)) {
                    self.load(cell);
                }
            }
            Kind::Length(array) => _ = self.place(array),
            Kind::Unary(_, operand) => self.value(operand),
            Kind::Binary(_, left, right) | Kind::Sequence(left, right) => {
                [left, right].into_iter().for_each(|operand| self.value(operand));
            }
            Kind::Conditional(condition, accept, reject) => {
                [condition, accept, reject].into_iter().for_each(|operand| self.value(operand));
            }
            Kind::Assign(_, target, value) => {
                self.value(value);
                self.assign(target);
            }
            Kind::Step(_, target) => self.assign(target),
            Kind::Construct(arguments) => module.arguments[arguments].iter().for_each(|&part| self.value(part)),
            Kind::Call(function, arguments) => {
                let parameters = &module.parameters[module.functions[function].parameters];
                let pairs = || parameters.iter().zip(&module.arguments[arguments]);
                pairs().for_each(|(_, &argument)| self.value(argument));
                self.call(function);
                let outs = pairs().filter(|(parameter, _)| parameter.qualifiers.contains(Qualifiers::OUT));
                outs.for_each(|(_, &argument)| self.assign(argument));
            }
            Kind::Builtin(function, arguments) => self.builtin(function, &module.arguments[arguments]),
            Kind::Texture(call) => {
                let call = &module.texture_calls[call];
                let global = self.place(call.texture).and_then(global_of);
                call.arguments.iter().for_each(|&(_, argument)| self.value(argument));
                let cell = Cell::Image(global.map(|id| self.stage.name(id)));
                match call.operation {
                    TextureOperation::Load => self.load(cell),
                    TextureOperation::Store | TextureOperation::Atomic(_) => self.store(Some(cell), global),
                    _ => {}
                }
            }
        }
    }

    fn builtin(&mut self, function: F, arguments: &[Id<Expression>]) {
        arguments.iter().for_each(|&argument| self.value(argument));
        match function {
            F::Atomic(AtomicOperation::Load) => self.note(|footprint| footprint.needs_compute = true),
            F::Atomic(_) if self.stage.module.expressions[arguments[0]].ty == Type::Counter => {
                let counter = self.place(arguments[0]).and_then(global_of);
                self.store(None, counter);
            }
            F::Atomic(_) => self.assign(arguments[0]),
            F::Modf | F::Frexp => self.assign(arguments[1]),
            F::AddCarry | F::SubtractBorrow | F::MultiplyExtended => {
                arguments[2..].iter().for_each(|&argument| self.assign(argument));
            }
            F::EmitVertex | F::EndPrimitive | F::Barrier => self.write(Variable::Emission),
            _ => {}
        }
    }

    /// Walks a place's indices. None if it is part of a value.
    fn place(&mut self, mut id: Id<Expression>) -> Option<Root> {
        let mut member = None;
        let variable = loop {
            id = match self.stage.module.expressions[id].kind {
                Kind::Global(global) => break Variable::Global(global),
                Kind::Local(local) => break Variable::Local(local),
                Kind::Member(base, position) => {
                    member = Some(position);
                    base
                }
                Kind::Swizzle(base, _) => base,
                Kind::Index(base, other) | Kind::Sequence(other, base) => {
                    self.value(other);
                    base
                }
                _ => {
                    self.value(id);
                    return None;
                }
            };
        };
        self.note(|footprint| footprint.mentions.push(variable));
        Some((variable, member))
    }

    fn member_cell(&self, root: Root) -> Option<Cell<'a>> {
        let block = global_of(root).filter(|&id| self.stage.module.globals[id].storage == Storage::Buffer)?;
        Some(Cell::Member(self.stage.name(block), root.1))
    }

    fn assign(&mut self, target: Id<Expression>) {
        let Some(root) = self.place(target) else { return };
        match self.member_cell(root) {
            Some(cell) => self.store(Some(cell), global_of(root)),
            None => self.write(root.0),
        }
    }

    fn write(&mut self, variable: Variable) {
        self.note(|footprint| _ = footprint.writes.insert(variable));
        if !matches!(variable, Variable::Local(_)) {
            self.so_far.writes.insert(variable);
        }
    }

    fn load(&mut self, cell: Cell<'a>) {
        let piece = self.piece.map(|piece| (self.stage.module.stage, piece));
        self.so_far.loads.entry(cell).or_default().extend(piece);
    }

    fn store(&mut self, cell: Option<Cell<'a>>, global: Option<Id<Global>>) {
        self.note(|footprint| footprint.needs_compute = true);
        self.found.first_store.get_or_insert(global);
        cell.into_iter().for_each(|cell| self.overtake(cell));
    }

    fn overtake(&mut self, stored: Cell<'a>) {
        self.so_far.stores.insert(stored);
        for (_, pieces) in self.so_far.loads.iter_mut().filter(|(loaded, _)| loaded.overlaps(stored)) {
            self.overtaken.extend(pieces.drain());
        }
    }
}

fn global_of((variable, _): Root) -> Option<Id<Global>> {
    if let Variable::Global(id) = variable { Some(id) } else { None }
}
