//! A compute program of `uint`s whose invocations talk through shared memory, and never race.

/// The elements of a private array.
pub const ARRAY_LEN: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub struct Variable(pub usize);

#[derive(Clone, Copy)]
pub enum Id {
    LocalIndex,
    Local(usize),
    Global(usize),
    Group(usize),
    Groups(usize),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Xor,
    /// Folds the high bits down, since conditions test the low ones.
    Mix,
}

/// An index wraps at its array's length.
pub enum Expression {
    Constant(u32),
    Id(Id),
    Variable(Variable),
    Element(Variable, Box<Expression>),
    Shared(usize, Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Choose(Box<Condition>, Box<[Expression; 2]>),
    /// A uniform argument, another, and an `inout` one.
    Call(usize, Box<[Expression; 2]>, Variable),
}

pub enum Condition {
    /// That it is no multiple of 3.
    Test(Expression),
    Both(Box<[Condition; 2]>),
    Either(Box<[Condition; 2]>),
}

pub type Block = Vec<Statement>;

pub enum Statement {
    Declare(Variable, Expression),
    DeclareArray(Variable, [Expression; ARRAY_LEN as usize]),
    Assign(Variable, Expression),
    AssignElement(Variable, Expression, Expression),
    If(Condition, Block, Block),
    /// The selector wraps at the number of cases, of which the first is `default`. Each falls through to the next.
    Switch(Expression, Vec<Block>),
    Loop(Loop),
    Break,
    Continue,
    /// In `main`, it gives the invocation's result.
    Return(Expression),
    Barrier,
    /// Between two barriers, each invocation stores a variable to an element of its own, `turn` further on.
    Publish {
        array: usize,
        turn: u32,
        value: Variable,
    },
    /// Between two barriers, each invocation adds a variable to the element that it names.
    AtomicAdd {
        array: usize,
        value: Variable,
    },
}

pub struct Loop {
    pub counter: Variable,
    /// It wraps at 4, and is evaluated once.
    pub rounds: Expression,
    /// Assigned after each round, in the loop's step or last test.
    pub step: Option<(Variable, Expression)>,
    pub tests_last: bool,
    pub body: Block,
}

pub struct Function {
    pub parameters: [Variable; 3],
    pub body: Block,
}

#[derive(Default)]
pub struct Program {
    pub size: [u32; 3],
    pub groups: [u32; 3],
    /// For each shared array, how far apart the elements in use lie. It has one of those for each invocation.
    pub strides: Vec<u32>,
    pub variables: usize,
    pub globals: Vec<(Variable, u32)>,
    pub functions: Vec<Function>,
    pub main: Block,
}

impl Program {
    pub fn invocations(&self) -> u32 {
        self.size.iter().product()
    }
}
