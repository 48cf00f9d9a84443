//! Syntax tree to typed tree: names, types, conversions, constants, and every rule that makes a compile fail.

mod access;
mod agreement;
mod assign;
mod ballot;
mod block;
mod builtin;
mod call;
mod chain;
mod construct;
mod explicit_layout;
mod expression;
mod function;
mod interface;
mod layout;
mod operator;
mod overload;
mod scope;
mod sizing;
mod stage_layout;
mod statement;
mod subroutine;
mod type_name;
mod unassigned;
mod variable;

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(super) use interface::counter_bindings;
pub(super) use sizing::size_arrays;

use self::builtin::PerVertexBlock;
use self::scope::{Meaning, Scopes};
use super::language::{Availability, Language, feature};
use super::leniency::Leniency;
use super::names::{Symbol, SymbolMap};
use super::report::Report;
use super::source::Position;
use super::syntax::{Item, Syntax};
use super::tree::{Expression, Function, Global, Module, Statement, Storage, Usage};
use super::types::{Layout, Type};
use crate::arena::Id;
use crate::{Stage, limits};

/// What is known of the function being checked.
#[derive(Default)]
struct FunctionState {
    id: Option<Id<Function>>,
    loops: u32,
    switches: u32,
    /// Branches and loops around the code at hand, `?:` and `&&` included.
    branch_depth: u32,
    unassigned: unassigned::Unassigned,
    has_returned: bool,
    has_effects: bool,
}

/// A function's name and the types of its parameters.
type FunctionKey = (Symbol, SmallVec<[Type; 4]>);

struct Checker<'a> {
    syntax: &'a Syntax,
    language: Language,
    stage: Stage,
    module: &'a mut Module,
    report: &'a mut Report,
    scopes: Scopes,
    meanings: SymbolMap<Option<Meaning>>,
    overloads: FxHashMap<Symbol, SmallVec<[Id<Function>; 2]>>,
    function: FunctionState,
    /// The statements so far of each block that is open.
    open_statements: Vec<Statement>,
    /// Globals and functions that earlier shaders of this stage declared, which this one shares by name.
    earlier_globals: FxHashMap<(Symbol, Option<Storage>), Id<Global>>,
    /// Every function of the stage, and whether this shader has declared it.
    signatures: FxHashMap<FunctionKey, (Id<Function>, bool)>,
    /// Globals whose initializer is not constant.
    computed_globals: FxHashSet<Id<Global>>,
    blocks: FxHashMap<(Symbol, Storage), Id<Global>>,
    per_vertex_in: PerVertexBlock,
    per_vertex_out: PerVertexBlock,
    /// The size of the first per-vertex array that has one, for a stage whose layout has not come yet.
    vertex_counts: FxHashMap<Storage, u32>,
    /// What `layout(std140) uniform;` and its kin last said.
    uniform_defaults: Layout,
    buffer_defaults: Layout,
    default_xfb_buffer: u32,
    default_stream: Option<u32>,
    /// Where the next atomic counter of each binding lies.
    counter_offsets: FxHashMap<u32, u32>,
    /// The outermost open scope with a default precision for `float`.
    float_precision_depth: Option<u32>,

    /// Mentions of `writeonly` buffer members, until an assignment or `.length()` accounts for them.
    write_only_reads: Vec<(Id<Expression>, Position)>,
    /// The next name may be a subroutine uniform's, since it is called or measured.
    expects_subroutine: bool,
    expression_depth: u32,
    /// The work that [`Checker::spend`] has been told of.
    steps: u64,
}

/// What a source is.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// One of the application's shaders, which starts at this position.
    Shader(Position),
    /// The [routines](super::routines) of 64-bit numbers.
    Routines,
}

/// Adds one source to its stage's module.
pub(super) fn check(syntax: &Syntax, language: Language, origin: Origin, module: &mut Module, report: &mut Report) {
    if let Origin::Shader(base) = origin
        && (base == Position(0) || language.version.number > module.language.version.number)
    {
        (module.language, module.is_strict) = (language, !report.is_lenient());
    }
    module.expressions.reserve(syntax.expressions.len() * 9 / 8);
    module.arguments.reserve(syntax.arguments.len() * 5 / 4);
    module.statements.reserve(syntax.statements.len());
    module.locals.reserve(syntax.declarators.len());
    module.scalars.reserve(syntax.expressions.len() / 3);
    let mut checker = Checker {
        syntax,
        language,
        stage: module.stage,
        scopes: Scopes::new(&module.names),
        meanings: SymbolMap::for_names(&module.names),
        module,
        report,
        overloads: FxHashMap::default(),
        function: FunctionState::default(),
        open_statements: Vec::new(),
        earlier_globals: FxHashMap::default(),
        signatures: FxHashMap::default(),
        computed_globals: FxHashSet::default(),
        blocks: FxHashMap::default(),
        per_vertex_in: PerVertexBlock::default(),
        per_vertex_out: PerVertexBlock::default(),
        vertex_counts: FxHashMap::default(),
        uniform_defaults: Layout::default(),
        buffer_defaults: Layout::default(),
        default_xfb_buffer: 0,
        default_stream: None,
        counter_offsets: FxHashMap::default(),
        float_precision_depth: None,

        write_only_reads: Vec::new(),
        expects_subroutine: false,
        expression_depth: 0,
        steps: 0,
    };
    if let Origin::Shader(base) = origin {
        checker.adopt_earlier_shaders();
        checker.check_stage_exists(base);
    }
    for item in &syntax.items {
        if checker.report.is_full() {
            return;
        }
        match *item {
            Item::Declaration(statement) => checker.statement(&statement),
            Item::Function(prototype, body) => checker.function_definition(&syntax.prototypes[prototype], body),
            Item::Block(block) => checker.interface_block(&block),
            Item::Defaults(qualified) => checker.default_layout(&qualified),
        }
    }
    checker.check_color_outputs();
    if let Origin::Shader(base) = origin {
        checker.settle_builtin_forms(base);
    }
    for (_, at) in checker.write_only_reads {
        checker.report.error(at, "this member of a buffer is `writeonly`");
    }
}

impl Checker<'_> {
    fn adopt_earlier_shaders(&mut self) {
        for id in self.module.globals.ids() {
            // The rules on declaring before use hold for each shader by itself.
            self.module.globals[id].usage -= Usage::REDECLARED;
            let global = &self.module.globals[id];
            if let Some(len) =
                self.module.types.as_array(global.ty).and_then(|array| array.len).filter(|_| global.per_vertex)
            {
                self.vertex_counts.entry(global.storage).or_insert(len);
            }
            let key = self.sharing_key(global);
            self.earlier_globals.insert(key, id);
        }
        for (id, function) in self.module.functions.iter() {
            let types = self.module.parameters[function.parameters].iter().map(|parameter| parameter.ty);
            self.signatures.insert((function.name, types.collect()), (id, false));
        }
        self.computed_globals.extend(self.module.initializers.iter().map(|initializer| initializer.global));
    }

    /// Variables share one namespace; blocks and the members of `gl_in` and `gl_out` have one for each storage.
    fn sharing_key(&self, global: &Global) -> (Symbol, Option<Storage>) {
        match self.module.block_name(global) {
            Some(block) => (block, Some(global.storage)),
            None => (global.name, (global.builtin.is_some() && global.per_vertex).then_some(global.storage)),
        }
    }

    /// Whether this is a stage's second or later shader. Each has passed on its own by then.
    fn is_merging(&self) -> bool {
        !self.earlier_globals.is_empty()
    }

    fn check_stage_exists(&mut self, at: Position) {
        let needs = match self.stage {
            Stage::Vertex | Stage::Fragment => return,
            Stage::Geometry => feature::GEOMETRY,
            Stage::TessControl | Stage::TessEvaluation => feature::TESSELLATION,
            Stage::Compute => feature::COMPUTE,
        };
        let stage = self.stage;
        self.require(needs, at, format_args!("a {stage} shader"));
    }

    /// Accounts for work that a short source can ask much of. False if it is not to be done.
    #[inline]
    fn spend(&mut self, steps: usize, at: Position) -> bool {
        self.steps += steps as u64;
        if self.steps > limits::CHECK_STEPS {
            let work = "folding constants and comparing declarations";
            self.report.last_error(at, format_args!("{work} takes more than {} steps", limits::CHECK_STEPS));
        }
        self.steps <= limits::CHECK_STEPS
    }

    #[inline]
    fn require(&mut self, needs: Availability, at: Position, what: impl Display) {
        self.report.require(&self.language, needs, at, what);
    }

    #[cold]
    fn error(&mut self, at: Position, message: impl Display) {
        self.report.error(at, message);
    }

    #[cold]
    fn lenient(&mut self, leniency: Leniency, at: Position, message: impl Display) {
        self.report.lenient(leniency, at, message);
    }

    /// A name for a message.
    fn text(&self, symbol: Symbol) -> String {
        self.module.names[symbol].to_owned()
    }

    /// A type for a message.
    fn show(&self, ty: Type) -> String {
        self.module.types.display(ty, &self.module.names).to_string()
    }
}
