//! A compute shader as a tree, which can be printed, evaluated and shrunk.

use crate::types::{Scalar, Type};

/// An index into [`Shader::variables`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable(pub usize);

/// The hash of every value that was noted, which is the shader's result.
pub const TRACE: Variable = Variable(0);
/// A `uint` that differs in each of a shader's runs.
pub const SALT: Variable = Variable(1);
/// The texels of an array of images, each of one row. They start at zero, and last from run to run.
pub const IMAGES: Variable = Variable(2);
/// How many images there are, and how many texels each has.
pub const IMAGE_SIDE: usize = 2;
pub const RUNS: usize = 4;
pub const SALT_FACTOR: u32 = 2_654_435_769;
pub const TRACE_FACTOR: u32 = 16_777_619;
/// Every float is a whole number of these parts of one.
pub const FLOAT_STEPS: f32 = 16.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// A global or a local.
    Plain,
    /// Only its loop's header writes it.
    Counter,
    Const,
    Uniform,
    Shared,
    /// A member of a storage block.
    Buffer,
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    LogicalXor,
}

/// Each is named as in GLSL, but for the first letter's case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Abs,
    All,
    Any,
    BitCount,
    BitfieldExtract,
    BitfieldInsert,
    BitfieldReverse,
    Ceil,
    Clamp,
    Cross,
    Dot,
    Equal,
    FindLSB,
    FindMSB,
    Floor,
    Fma,
    Fract,
    GreaterThanEqual,
    LessThan,
    MatrixCompMult,
    Max,
    Min,
    Mix,
    Mod,
    Not,
    NotEqual,
    OuterProduct,
    RoundEven,
    Sign,
    Step,
    Transpose,
    Trunc,
}

/// Each is named as in GLSL, after `atomic` or `imageAtomic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Add,
    And,
    CompSwap,
    Exchange,
    Max,
    Min,
    Or,
    Xor,
}

impl Atomic {
    pub const ALL: [Self; 8] =
        [Self::Add, Self::And, Self::CompSwap, Self::Exchange, Self::Max, Self::Min, Self::Or, Self::Xor];

    pub fn inputs(self) -> usize {
        if self == Self::CompSwap { 2 } else { 1 }
    }
}

#[derive(Clone, PartialEq)]
pub enum Operation {
    Literal(u32),
    Variable(Variable),
    Member(usize),
    Swizzle(Vec<usize>),
    Index,
    Construct,
    /// A conversion that the source leaves unsaid.
    Implicit,
    Negate,
    /// `~` or `!`
    Invert,
    Binary(Binary),
    LogicalAnd,
    LogicalOr,
    Conditional,
    Sequence,
    Assign(Option<Binary>),
    /// `++` for `Add`, and `--` for `Subtract`.
    Prefix(Binary),
    Postfix(Binary),
    Builtin(Builtin),
    /// `modf(x, whole)`
    Modf,
    /// `uaddCarry(x, y, carry)`
    AddCarry,
    /// Its first operand is a part of a buffer or of a shared variable.
    Atomic(Atomic),
    /// The first operands of these three choose one of [`IMAGES`], and a texel.
    ImageLoad,
    ImageStore,
    ImageAtomic(Atomic),
    /// An index into [`Shader::functions`].
    Call(usize),
    /// Hashes its operand into [`TRACE`], and returns it.
    Note,
    /// Its operand, which reads something that a later operand writes.
    Early,
    /// Its operand, which is zero, as the first value of something that the source leaves unwritten.
    Unwritten,
}

#[derive(Clone)]
pub struct Expression {
    pub ty: Type,
    pub operation: Operation,
    pub operands: Vec<Expression>,
}

impl Expression {
    pub fn new(ty: &Type, operation: Operation, operands: impl Into<Vec<Expression>>) -> Self {
        Self { ty: ty.clone(), operation, operands: operands.into() }
    }

    pub fn literal(ty: &Type, bits: u32) -> Self {
        Self::new(ty, Operation::Literal(bits), [])
    }

    /// A value whose every scalar is this whole number.
    pub fn filled(ty: &Type, number: u8) -> Self {
        match ty {
            Type::Vector(Scalar::Float, 1) => Self::literal(ty, f32::from(number).to_bits()),
            Type::Vector(_, 1) => Self::literal(ty, number.into()),
            _ => Self::new(
                ty,
                Operation::Construct,
                Vec::from_iter(ty.parts().iter().map(|part| Self::filled(part, number))),
            ),
        }
    }

    /// An operator whose result has the type of its left side.
    pub fn with(self, operator: Binary, right: Expression) -> Self {
        Self::new(&self.ty.clone(), Operation::Binary(operator), [self, right])
    }

    /// An operation whose result has the type of its one operand.
    pub fn inside(self, operation: Operation) -> Self {
        Self::new(&self.ty.clone(), operation, [self])
    }

    /// The variable that an l-value is part of.
    pub fn root(&self) -> Option<Variable> {
        match self.operation {
            Operation::Variable(variable) => Some(variable),
            Operation::Member(_) | Operation::Swizzle(_) | Operation::Index => self.operands[0].root(),
            _ => None,
        }
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    For,
    While,
    DoWhile,
}

#[derive(Clone)]
pub struct Loop {
    pub kind: LoopKind,
    pub counter: Variable,
    pub start: Expression,
    pub test: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Block,
}

#[derive(Clone)]
pub struct Case {
    /// `None` is `default`.
    pub label: Option<Expression>,
    pub body: Block,
}

#[derive(Clone)]
pub enum Statement {
    Declare(Variable, Option<Expression>),
    Evaluate(Expression),
    If(Expression, Block, Block),
    Switch(Expression, Vec<Case>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<Expression>),
}

#[derive(Clone)]
pub struct Function {
    pub result: Type,
    pub parameters: Vec<Variable>,
    pub body: Block,
}

#[derive(Clone, Default)]
pub struct Shader {
    pub structs: Vec<Type>,
    pub variables: Vec<Declaration>,
    /// The layout qualifiers of the storage block.
    pub layout: &'static str,
    pub has_images: bool,
    /// Declarations only.
    pub globals: Block,
    pub functions: Vec<Function>,
    pub main: Block,
}

impl std::ops::Index<Variable> for Shader {
    type Output = Declaration;

    fn index(&self, variable: Variable) -> &Declaration {
        &self.variables[variable.0]
    }
}
