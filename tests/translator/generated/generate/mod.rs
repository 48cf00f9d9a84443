//! Makes a random shader from a seed.
//!
//! Operands whose order GLSL leaves open never conflict (see [`effects`]). Indices, divisors and shifts are masked, and
//! loops are counted. Whatever else is undefined, such as a float that needs rounding, is found by evaluating the
//! shader, and the seed then draws another.

mod effects;
mod expressions;
mod memory;
mod operators;
mod places;
mod statements;

use std::rc::Rc;

use fastrand::Rng;

use crate::evaluate::{Results, evaluate};
use crate::tree::{
    Block, Declaration, Expression, Function, IMAGE_SIDE, Operation, SALT, Shader, Statement, Storage, Variable,
};
use crate::types::{INT, Scalar, Type, UINT};
use effects::Effects;

/// How many operations `main` and another function may have, with their calls inlined. The drivers' time follows these.
const MAIN_BUDGET: usize = 200;
const FUNCTION_BUDGET: usize = 45;
/// The most words in a type.
const LARGEST_TYPE: usize = 12;

/// The first seed whose shader keeps [`Rules::Glslate`].
pub const FIRST_RELYING_SEED: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    /// The shader means the same on any driver.
    Glsl,
    /// It also relies on glslate's choices: operands go from left to right, and variables start at zero.
    Glslate,
}

/// What a caller has to know of a function.
struct Summary {
    effects: Effects,
    cost: usize,
}

enum Breakable {
    Loop,
    Switch,
}

struct Generator {
    random: Rng,
    rules: Rules,
    shader: Shader,
    /// The few types that this shader's variables have, so that they often meet.
    palette: Vec<Type>,
    summaries: Vec<Summary>,
    scope: Vec<Variable>,
    /// Only atomics change these once they are filled. Mesa drops the first store of a store, an atomic and a store.
    for_atomics: Vec<Variable>,
    /// What the expression at hand must not do.
    banned: Effects,
    /// What the function at hand does, so far.
    done: Effects,
    is_constant: bool,
    budget: usize,
    result: Type,
    /// The loops and switches around the statement at hand, the innermost last.
    around: Vec<Breakable>,
}

/// The seed's shader, and what it must compute.
pub fn generate(seed: u64) -> (Shader, Results) {
    let mut random = Rng::with_seed(seed);
    let rules = if seed < FIRST_RELYING_SEED { Rules::Glsl } else { Rules::Glslate };
    loop {
        let shader = Generator::new(random.fork(), rules).shader();
        if let Ok(results) = evaluate(&shader) {
            return (shader, results);
        }
    }
}

impl Generator {
    fn new(random: Rng, rules: Rules) -> Self {
        let fixed = |name: &str, ty| Declaration { name: name.to_owned(), ty, storage: Storage::Counter };
        let texels = Type::Array(Rc::new(UINT), IMAGE_SIDE * IMAGE_SIDE);
        let variables = vec![fixed("trace", UINT), fixed("salt", UINT), fixed("images", texels)];
        Self {
            random,
            rules,
            shader: Shader { variables, ..Shader::default() },
            palette: Vec::new(),
            summaries: Vec::new(),
            scope: vec![SALT],
            for_atomics: Vec::new(),
            banned: Effects::default(),
            done: Effects::default(),
            is_constant: false,
            budget: MAIN_BUDGET,
            result: Type::Void,
            around: Vec::new(),
        }
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn spend(&mut self, cost: usize) {
        self.budget = self.budget.saturating_sub(cost);
    }

    fn any_scalar(&mut self) -> Scalar {
        self.pick(&[Scalar::Bool, Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Uint, Scalar::Float, Scalar::Float])
    }

    fn any_type(&mut self) -> Type {
        self.palette[self.random.usize(..self.palette.len())].clone()
    }

    /// A type from the palette, or a part of one.
    fn any_part(&mut self) -> Type {
        let mut ty = self.any_type();
        while !ty.parts().is_empty() && self.one_in(3) {
            ty = self.pick(&ty.parts());
        }
        match ty {
            Type::Vector(scalar, size) if self.one_in(3) => Type::Vector(scalar, self.random.usize(1..=size)),
            _ => ty,
        }
    }

    fn fill_palette(&mut self) {
        self.palette.push(Type::Vector(Scalar::Int, 1));
        while self.palette.len() < 6 {
            let ty = match self.random.u32(..if self.palette.len() < 3 { 6 } else { 12 }) {
                0..2 => Type::Vector(self.any_scalar(), 1),
                2..5 => Type::Vector(self.any_scalar(), self.random.usize(2..=4)),
                5 => Type::Matrix { columns: self.pick(&[2, 2, 3, 4]), rows: self.pick(&[2, 2, 3, 4]) },
                6..9 => Type::Array(Rc::new(self.any_type()), self.random.usize(1..=4)),
                _ => {
                    let members = (0..self.random.u32(1..=3)).map(|_| self.any_type()).collect();
                    Type::Struct { number: self.shader.structs.len(), members }
                }
            };
            if ty.words() <= LARGEST_TYPE {
                self.shader.structs.extend(matches!(ty, Type::Struct { .. }).then(|| ty.clone()));
                self.palette.push(ty);
            }
        }
    }

    /// A new variable, which is not in scope yet. Scopes that do not overlap use the same names.
    fn variable(&mut self, prefix: &str, ty: &Type, storage: Storage) -> Variable {
        let name = format!("{prefix}{}", self.scope.len());
        self.shader.variables.push(Declaration { name, ty: ty.clone(), storage });
        Variable(self.shader.variables.len() - 1)
    }

    fn name(&self, variable: Variable) -> Expression {
        Expression::new(&self.shader[variable].ty, Operation::Variable(variable), [])
    }

    /// Declares the globals, and returns the statements that fill those which can have no initializer.
    fn globals(&mut self) -> Block {
        use Storage::{Buffer, Const, Plain, Shared, Uniform};
        let mut fills = Block::new();
        for index in 0..self.random.u32(4..8) {
            let (ty, storage) =
                (self.any_type(), self.pick(&[Const, Uniform, Uniform, Plain, Plain, Plain, Shared, Buffer, Buffer]));
            let storage = if index == 0 { Plain } else { storage };
            let variable = self.variable("g", &ty, storage);
            let zero = self.unwritten(&ty).filter(|_| storage == Plain);
            let value = zero.unwrap_or_else(|| self.constant(&ty, if storage == Const { 3 } else { 1 }));
            match storage {
                Shared | Buffer => {
                    self.shader.globals.extend((storage == Shared).then_some(Statement::Declare(variable, None)));
                    fills.push(self.store(variable, value));
                    if (ty.holds(&INT) || ty.holds(&UINT)) && self.random.bool() {
                        self.for_atomics.push(variable);
                    }
                }
                _ => self.shader.globals.push(Statement::Declare(variable, Some(value))),
            }
            self.scope.push(variable);
        }
        fills
    }

    fn function(&mut self) {
        let globals = self.scope.len();
        let first_own = self.shader.variables.len();
        self.result = if self.one_in(5) { Type::Void } else { self.any_part() };
        (self.budget, self.done) = (FUNCTION_BUDGET, Effects::default());
        let mut parameters = Vec::new();
        for _ in 0..self.random.u32(..=3) {
            let (ty, storage) = (self.any_part(), self.pick(&[Storage::In, Storage::In, Storage::InOut, Storage::Out]));
            let parameter = self.variable("p", &ty, storage);
            parameters.push(parameter);
            self.scope.push(parameter);
        }

        let (unset, set): (Vec<_>, Vec<_>) =
            self.scope.iter().partition(|&&name| self.shader[name].storage == Storage::Out);
        self.scope = set;
        let mut body = Block::new();
        for output in unset {
            let ty = self.name(output).ty;
            let value = self.unwritten(&ty).unwrap_or_else(|| self.full_expression(&ty, 1));
            body.push(self.store(output, value));
            self.scope.push(output);
        }
        while self.budget > FUNCTION_BUDGET / 3 && !self.one_in(6) {
            body.extend(self.statement(2));
        }
        self.budget += FUNCTION_BUDGET / 3;
        body.extend(self.note_one_from(globals));
        if self.result != Type::Void {
            body.push(self.exit());
        }
        self.scope.truncate(globals);

        let outer = (1 << first_own) - 1;
        let effects = Effects { reads: self.done.reads & outer, writes: self.done.writes & outer };
        self.summaries.push(Summary { effects, cost: (FUNCTION_BUDGET * 4 / 3 - self.budget) / 2 });
        self.shader.functions.push(Function { result: self.result.clone(), parameters, body });
    }

    fn shader(mut self) -> Shader {
        self.shader.layout = self.pick(&["std430", "std140", "std430, row_major", "std140, row_major"]);
        self.shader.has_images = self.one_in(3);
        self.fill_palette();
        let mut main = self.globals();
        for _ in 0..self.random.u32(1..=4) {
            self.function();
        }
        (self.budget, self.result) = (MAIN_BUDGET, Type::Void);
        for _ in 0..2 {
            main.extend(self.declaration());
        }
        while self.budget > 0 {
            main.extend(self.statement(3));
        }
        let changing = self.scope.iter().filter(|&&variable| self.is_writable(variable)).chain(&self.for_atomics);
        main.extend(changing.map(|&variable| Statement::Evaluate(self.name(variable).inside(Operation::Note))));
        main.extend(self.note_each_texel());
        Shader { main, ..self.shader }
    }
}
