//! The syntax tree: what the source says, before any name has a meaning.

use super::names::Symbol;
use super::operator::{BinaryOperator, Step, UnaryOperator};
use super::source::Position;
use super::words::Qualifiers;
use crate::arena::{Arena, Id, List};
use crate::reflect::ScalarKind;

#[derive(Default)]
pub(crate) struct Syntax {
    pub items: Vec<Item>,
    pub expressions: Arena<Expression>,
    pub arguments: Arena<Id<Expression>>,
    pub statements: Arena<Statement>,
    pub declarations: Arena<Declaration>,
    pub declarators: Arena<Declarator>,
    pub dimensions: Arena<Option<Id<Expression>>>,
    pub layouts: Arena<LayoutItem>,
    pub prototypes: Arena<Prototype>,
    pub names: Arena<Name>,
}

/// The `[2][]` of a type or a declarator, outermost first.
pub(crate) type Dimensions = List<Option<Id<Expression>>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub at: Position,
}

#[derive(Clone, Copy)]
pub(crate) struct Expression {
    pub kind: ExpressionKind,
    pub at: Position,
}

#[derive(Clone, Copy)]
pub(crate) enum ExpressionKind {
    Name(Symbol),
    /// A scalar's bits.
    Literal(ScalarKind, u32),
    /// A 64-bit scalar's, low word first.
    WideLiteral(ScalarKind, [u32; 2]),
    Unary(UnaryOperator, Id<Expression>),
    Step(Step, Id<Expression>),
    Binary(BinaryOperator, Id<Expression>, Id<Expression>),
    Assign(Option<BinaryOperator>, Id<Expression>, Id<Expression>),
    Conditional(Id<Expression>, Id<Expression>, Id<Expression>),
    Sequence(Id<Expression>, Id<Expression>),
    /// The index is missing in the type of `float[](...)`.
    Index(Id<Expression>, Option<Id<Expression>>),
    Field(Id<Expression>, Symbol),
    /// A function call, a constructor or `.length()`.
    Call(Id<Expression>, List<Id<Expression>>),
    /// `{a, b}` in an initializer.
    Braces(List<Id<Expression>>),
}

#[derive(Clone, Copy)]
pub(crate) struct LayoutItem {
    pub name: Name,
    pub value: Option<Id<Expression>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Qualified {
    pub words: Qualifiers,
    pub layout: List<LayoutItem>,
    /// The types in `subroutine(A, B)`.
    pub subroutine_types: List<Name>,
    pub at: Position,
}

#[derive(Clone, Copy)]
pub(crate) struct TypeName {
    /// Empty for a struct without one.
    pub name: Name,
    /// Present where a struct is defined.
    pub members: Option<List<Declaration>>,
    pub dimensions: Dimensions,
}

#[derive(Clone, Copy)]
pub(crate) struct Declarator {
    /// Empty for a parameter without one.
    pub name: Name,
    pub dimensions: Dimensions,
    pub initializer: Option<Id<Expression>>,
}

/// Variables, members or one parameter.
#[derive(Clone, Copy)]
pub(crate) struct Declaration {
    pub qualified: Qualified,
    pub ty: TypeName,
    pub declarators: List<Declarator>,
}

#[derive(Clone, Copy)]
pub(crate) struct Prototype {
    pub qualified: Qualified,
    pub result: TypeName,
    pub name: Name,
    pub parameters: List<Declaration>,
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub qualified: Qualified,
    pub name: Name,
    pub members: List<Declaration>,
    pub instance: Option<Declarator>,
}

/// Something at file scope.
#[derive(Clone, Copy)]
pub(crate) enum Item {
    /// What may also stand in a function: variables, prototypes and default precisions.
    Declaration(Statement),
    Function(Id<Prototype>, List<Statement>),
    Block(Block),
    /// `layout(triangles) in;`
    Defaults(Qualified),
}

#[derive(Clone, Copy)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub at: Position,
}

#[derive(Clone, Copy)]
pub(crate) enum StatementKind {
    Empty,
    Variables(Id<Declaration>),
    Prototype(Id<Prototype>),
    /// `precision highp float;`
    Precision(Id<Declaration>),
    /// `invariant a, b;` or `precise a;`
    Requalify(Qualifiers, List<Name>),
    Expression(Id<Expression>),
    Block(List<Statement>),
    If {
        condition: Id<Expression>,
        accept: Id<Statement>,
        reject: Option<Id<Statement>>,
    },
    Switch(Id<Expression>, List<Statement>),
    /// `case N:`, or `default:`.
    Label(Option<Id<Expression>>),
    /// `for` and `while`. The condition is an expression or one variable's declaration.
    Loop {
        start: Option<Id<Statement>>,
        condition: Option<Id<Statement>>,
        step: Option<Id<Expression>>,
        body: Id<Statement>,
    },
    DoWhile(Id<Statement>, Id<Expression>),
    Break,
    Continue,
    Discard,
    Return(Option<Id<Expression>>),
}
