//! The typed tree: one stage with every name resolved, every conversion explicit and every constant folded.

use super::builtins::{BuiltinFunction, BuiltinVariable, TextureCall};
use super::language::Language;
use super::names::{Names, Symbol};
use super::operator::{BinaryOperator, Step, UnaryOperator};
use super::source::Position;
use super::subroutines::Subroutines;
use super::types::{Contents, Layout, Type, Types};
use super::words::Qualifiers;
use crate::arena::{Arena, Id, List};
use crate::reflect::{Primitive, Spacing};
use crate::{Stage, limits};

pub(crate) struct Module {
    pub stage: Stage,
    /// Of the shader with the highest version.
    pub language: Language,
    pub names: Names,
    pub types: Types,
    pub layout: StageLayout,
    pub globals: Arena<Global>,
    /// In source order, which is the order they run in.
    pub initializers: Vec<Initializer>,
    pub functions: Arena<Function>,
    pub main: Option<Id<Function>>,
    pub parameters: Arena<Parameter>,
    pub locals: Arena<Local>,
    pub statements: Arena<Statement>,
    pub cases: Arena<Case>,
    pub expressions: Arena<Expression>,
    pub arguments: Arena<Id<Expression>>,
    pub texture_calls: Arena<TextureCall>,
    /// The scalars of every constant, as bits. One of 64 bits takes two words, the low one first.
    pub scalars: Arena<u32>,
    pub uses: Arena<Use>,
    /// The uniform by which `gl_FragCoord` is turned over, for `origin_upper_left`.
    pub framebuffer_height: Option<Id<Global>>,
    /// Something is `precise`, so no arithmetic may be fused or reordered.
    pub has_precise: bool,
    /// What its types of 64-bit numbers have, all together.
    pub contents: Contents,
    /// The functions that compute with 64-bit numbers.
    pub routines: List<Function>,
    /// Some code calls `imageAtomicExchange` on a float image.
    pub exchanges_floats: bool,
    /// Some code does more to an atomic counter than read it and step it.
    pub has_counter_operations: bool,
    pub subroutines: Subroutines,
    /// It was compiled in the strict dialect.
    pub is_strict: bool,
    /// How `gl_FragCoord` is declared, if any shader uses it.
    pub frag_coord_form: Option<BuiltinForm>,
    /// The same for `gl_PerVertex`, as an input and as an output.
    pub per_vertex_forms: [Option<BuiltinForm>; 2],
}

/// What a shader makes of a built-in that all shaders must declare alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum BuiltinForm {
    AsItIs,
    /// With the sorted names of the members that it keeps.
    Redeclared(Vec<String>),
}

/// A constant's scalars in order: column by column, element by element, member by member.
pub(crate) type Constant = List<u32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DepthLayout {
    Any,
    Greater,
    Less,
    Unchanged,
}

/// What `layout(...) in;` and its kin say of the whole stage.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StageLayout {
    pub input: Option<Primitive>,
    pub output: Option<Primitive>,
    pub max_vertices: Option<u32>,
    pub invocations: Option<u32>,
    /// A bit for each vertex stream that a call names.
    pub streams: u8,
    pub patch_vertices: Option<u32>,
    pub spacing: Option<Spacing>,
    pub clockwise: Option<bool>,
    pub point_mode: bool,
    pub local_size: Option<[u32; 3]>,
    /// Where `local_size` or `max_vertices` is declared.
    pub size_at: Option<Position>,
    pub early_fragment_tests: bool,
    /// `origin_upper_left` and `pixel_center_integer`, once `gl_FragCoord` is redeclared.
    pub frag_coord: Option<FragCoordLayout>,
    pub depth: Option<DepthLayout>,
    pub xfb_strides: [Option<u32>; limits::CAPTURE_BUFFERS as usize],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FragCoordLayout {
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Private,
    /// A `const` whose value is known.
    Constant,
    In,
    Out,
    Uniform,
    Buffer,
    Shared,
}

#[derive(Clone, Debug)]
pub(crate) struct Global {
    /// Empty for a block without an instance name.
    pub name: Symbol,
    pub at: Position,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub layout: Layout,
    pub builtin: Option<BuiltinVariable>,
    /// A constant's value or a uniform's initializer.
    pub value: Option<Constant>,
    /// Its outermost dimension is the vertices of a primitive or a patch.
    pub per_vertex: bool,
    /// One more than the highest constant index into it.
    pub extent: u32,
    /// The same for each member of a block, or for the element of a per-vertex array.
    pub inner_extents: Vec<u32>,
    /// A buffer's member that has no size, is not the last and is never indexed.
    pub never_sized_member: Option<usize>,
    pub usage: Usage,
}

bitflags::bitflags! {
    /// What the source does with a variable, whether or not `main` reaches that code.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Usage: u8 {
        const MENTIONED = 1;
        const WRITTEN = 1 << 1;
        const INDEXED_AT_RUN_TIME = 1 << 2;
        /// Its size came from its uses, so another stage may enlarge it.
        const IMPLICITLY_SIZED = 1 << 3;
        const REDECLARED = 1 << 4;
        /// A local that may be read before it is written.
        const NEEDS_ZERO = 1 << 5;
    }
}

pub(crate) struct Initializer {
    pub global: Id<Global>,
    pub value: Id<Expression>,
    pub uses: List<Use>,
}

/// One mention of something outside a function. The linker finds what `main` reaches from these alone.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Use {
    Mention(Id<Global>),
    /// An earlier mention was the target of a plain `=`, and so did not read.
    Overwrite(Id<Global>),
    /// An earlier mention was the target of any other write.
    Update(Id<Global>),
    Call(Id<Function>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub ty: Type,
    /// Has `IN`, `OUT` or both, and never `INOUT`.
    pub qualifiers: Qualifiers,
}

pub(crate) struct Function {
    pub name: Symbol,
    pub at: Position,
    pub result: Type,
    pub parameters: List<Parameter>,
    pub body: Option<Body>,
    /// Whether a call does more than give a value. True until the body has been seen.
    pub has_effects: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Body {
    /// Starts with the parameters.
    pub locals: List<Local>,
    pub statements: List<Statement>,
    pub uses: List<Use>,
}

pub(crate) struct Local {
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub value: Option<Constant>,
    pub extent: u32,
    pub usage: Usage,
    /// Mentions, less those that are the target of a plain `=`.
    pub reads: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Statement {
    Declare(Id<Local>, Option<Id<Expression>>),
    Evaluate(Id<Expression>),
    If { condition: Id<Expression>, accept: List<Statement>, reject: List<Statement> },
    Switch(Id<Expression>, List<Case>),
    Loop { condition: Option<Id<Expression>>, step: Option<Id<Expression>>, body: List<Statement> },
    DoWhile(List<Statement>, Id<Expression>),
    Break,
    Continue,
    Discard,
    Return(Option<Id<Expression>>),
}

/// One label, and the statements up to the next.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    /// None for `default`.
    pub value: Option<u32>,
    pub body: List<Statement>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// Evaluating it changes something.
        const EFFECTS = 1;
        /// It calls, samples or indexes at run time, so it is evaluated only where GLSL says.
        const GUARDED = 1 << 1;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Expression {
    pub kind: ExpressionKind,
    /// For a variable whose array size comes later, the variable's own type is the final one.
    pub ty: Type,
    pub traits: Traits,
}

#[derive(Clone, Copy)]
pub(crate) enum ExpressionKind {
    Error,
    Constant(Constant),
    Global(Id<Global>),
    Local(Id<Local>),
    Member(Id<Expression>, u32),
    Index(Id<Expression>, Id<Expression>),
    /// The base is never a swizzle itself.
    Swizzle(Id<Expression>, Swizzle),
    Unary(UnaryOperator, Id<Expression>),
    /// Both sides have one kind of component, but for shifts.
    Binary(BinaryOperator, Id<Expression>, Id<Expression>),
    Conditional(Id<Expression>, Id<Expression>, Id<Expression>),
    Assign(Option<BinaryOperator>, Id<Expression>, Id<Expression>),
    Step(Step, Id<Expression>),
    Sequence(Id<Expression>, Id<Expression>),
    /// Also every conversion.
    Construct(List<Id<Expression>>),
    /// An `out` argument keeps its own type.
    Call(Id<Function>, List<Id<Expression>>),
    Builtin(BuiltinFunction, List<Id<Expression>>),
    Texture(Id<TextureCall>),
    /// The length of an array that had no size yet, or of a buffer's last member.
    Length(Id<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Swizzle {
    lanes: [u8; 4],
    len: u8,
}

impl Swizzle {
    /// Takes one to four lanes.
    pub fn new(lanes: impl IntoIterator<Item = u8>) -> Self {
        let mut swizzle = Self { lanes: [0; 4], len: 0 };
        for lane in lanes {
            swizzle.lanes[usize::from(swizzle.len)] = lane;
            swizzle.len += 1;
        }
        swizzle
    }

    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.len.into()]
    }

    /// `next` applied to this one's result.
    pub fn then(self, next: Self) -> Self {
        Self::new(next.lanes().iter().map(|&lane| self.lanes[usize::from(lane)]))
    }
}

impl Module {
    pub fn new(stage: Stage, names: Names) -> Self {
        Self {
            stage,
            language: Language::DEFAULT,
            names,
            types: Types::default(),
            layout: StageLayout::default(),
            globals: Arena::default(),
            initializers: Vec::new(),
            functions: Arena::default(),
            main: None,
            parameters: Arena::default(),
            locals: Arena::default(),
            statements: Arena::default(),
            cases: Arena::default(),
            expressions: Arena::default(),
            arguments: Arena::default(),
            texture_calls: Arena::default(),
            scalars: Arena::default(),
            uses: Arena::default(),
            framebuffer_height: None,
            has_precise: false,
            contents: Contents::empty(),
            routines: List::EMPTY,
            exchanges_floats: false,
            has_counter_operations: false,
            subroutines: Subroutines::default(),
            is_strict: false,
            frag_coord_form: None,
            per_vertex_forms: [None, None],
        }
    }

    #[inline]
    pub fn constant(&self, expression: Id<Expression>) -> Option<Constant> {
        if let ExpressionKind::Constant(value) = self.expressions[expression].kind { Some(value) } else { None }
    }

    /// The bits of a constant scalar.
    pub fn scalar(&self, expression: Id<Expression>) -> Option<u32> {
        self.constant(expression).map(|value| self.scalars[value][0])
    }

    /// What members, indices and swizzles are taken of.
    pub fn root(&self, expression: Id<Expression>) -> Id<Expression> {
        self.accesses(expression).last().unwrap_or(expression)
    }

    /// An expression, what it is a part of, and so on to the root.
    pub fn accesses(&self, expression: Id<Expression>) -> impl Iterator<Item = Id<Expression>> {
        use ExpressionKind::{Index, Member, Swizzle};
        std::iter::successors(Some(expression), |&part| match self.expressions[part].kind {
            Member(base, _) | Index(base, _) | Swizzle(base, _) => Some(base),
            _ => None,
        })
    }

    /// The block's name, if the global is a block or an array of blocks.
    pub fn block_name(&self, global: &Global) -> Option<Symbol> {
        match self.types.innermost(global.ty) {
            Type::Struct(id) if self.types[id].is_block => Some(self.types[id].name),
            _ => None,
        }
    }

    /// The name by which other shaders know a global.
    pub fn link_name(&self, global: &Global) -> &str {
        &self.names[self.block_name(global).unwrap_or(global.name)]
    }
}

impl Primitive {
    /// The length of a geometry shader's input arrays.
    pub(crate) fn vertex_count(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip | Self::Isolines => 2,
            Self::Triangles | Self::TriangleStrip => 3,
            Self::LinesAdjacency | Self::Quads => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}
