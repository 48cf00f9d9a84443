//! Runs a shader on the CPU. It is the judge between drivers, and refuses a shader that does anything undefined.

use crate::arithmetic::{self, Result, Undefined, Value, require};
use crate::tree::{
    Atomic, Binary, Builtin, Case, Expression, FLOAT_STEPS, IMAGE_SIDE, IMAGES, Loop, LoopKind, Operation, RUNS, SALT,
    SALT_FACTOR, Shader, Statement, Storage, TRACE, TRACE_FACTOR, Variable,
};
use crate::types::{Scalar, Type};

/// The trace of each run.
pub type Results = [u32; RUNS];

/// Far below the count at which llvmpipe gives up on a loop.
const MOST_ITERATIONS: u32 = 1000;

/// No function calls itself, so each variable has one home.
struct Machine<'s> {
    shader: &'s Shader,
    memory: Vec<Vec<Option<u32>>>,
    iterations: u32,
}

/// Some words of a variable.
struct Place {
    variable: Variable,
    offsets: Vec<usize>,
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Vec<u32>),
}

pub fn evaluate(shader: &Shader) -> Result<Results> {
    let mut results = Results::default();
    let mut texels = vec![0; shader[IMAGES].ty.words()];
    for (result, run) in results.iter_mut().zip(1_u32..) {
        let memory = shader.variables.iter().map(|variable| vec![None; variable.ty.words()]).collect();
        let mut machine = Machine { shader, memory, iterations: 0 };
        machine.set(TRACE, &[1]);
        machine.set(SALT, &[run.wrapping_mul(SALT_FACTOR)]);
        machine.set(IMAGES, &texels);
        machine.block(&shader.globals)?;
        machine.block(&shader.main)?;
        *result = machine.get(TRACE)?[0];
        texels = machine.get(IMAGES)?;
    }
    Ok(results)
}

impl Machine<'_> {
    fn get(&self, variable: Variable) -> Result<Vec<u32>> {
        self.memory[variable.0].iter().map(|word| word.ok_or(Undefined)).collect()
    }

    fn set(&mut self, variable: Variable, words: &[u32]) {
        self.memory[variable.0] = words.iter().copied().map(Some).collect();
    }

    fn load(&self, place: &Place) -> Result<Vec<u32>> {
        place.offsets.iter().map(|&offset| self.memory[place.variable.0][offset].ok_or(Undefined)).collect()
    }

    fn store(&mut self, place: &Place, words: &[u32]) {
        for (&offset, &word) in place.offsets.iter().zip(words) {
            self.memory[place.variable.0][offset] = Some(word);
        }
    }

    fn block(&mut self, block: &[Statement]) -> Result<Flow> {
        for statement in block {
            match self.statement(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Flow> {
        match statement {
            Statement::Declare(variable, None) => self.memory[variable.0].fill(None),
            Statement::Declare(variable, Some(value)) => {
                let words = self.words(value)?;
                self.set(*variable, &words);
            }
            Statement::Evaluate(expression) => drop(self.words(expression)?),
            Statement::If(test, accept, reject) => {
                let taken = if self.holds(test)? { accept } else { reject };
                return self.block(taken);
            }
            Statement::Switch(selector, cases) => return self.switch(selector, cases),
            Statement::Loop(header) => return self.repeat(header),
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return(value) => return self.optional(value.as_ref()).map(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) -> Result<Flow> {
        let selected = self.words(selector)?;
        let labels = cases.iter().map(|case| self.optional(case.label.as_ref())).collect::<Result<Vec<_>>>()?;
        let entry = labels.iter().position(|label| *label == selected).or(labels.iter().position(Vec::is_empty));
        for case in &cases[entry.unwrap_or(cases.len())..] {
            match self.block(&case.body)? {
                Flow::Next => {}
                Flow::Break => break,
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, header: &Loop) -> Result<Flow> {
        let start = self.words(&header.start)?;
        self.set(header.counter, &start);
        let mut skips_test = header.kind == LoopKind::DoWhile;
        while std::mem::take(&mut skips_test) || self.optional(header.test.as_ref())? != [0] {
            self.iterations += 1;
            require(self.iterations < MOST_ITERATIONS)?;
            match self.block(&header.body)? {
                Flow::Next | Flow::Continue => self.optional(header.step.as_ref())?,
                Flow::Break => break,
                jump => return Ok(jump),
            };
        }
        Ok(Flow::Next)
    }

    fn optional(&mut self, expression: Option<&Expression>) -> Result<Vec<u32>> {
        expression.map_or(Ok(Vec::new()), |expression| self.words(expression))
    }

    fn holds(&mut self, test: &Expression) -> Result<bool> {
        Ok(self.words(test)? != [0])
    }

    fn value(&mut self, expression: &Expression) -> Result<Value> {
        Ok(Value { ty: expression.ty.clone(), words: self.words(expression)? })
    }

    fn values(&mut self, expressions: &[Expression]) -> Result<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// What a member, swizzle or index takes from the words or offsets of its first operand.
    fn select<T: Copy>(&mut self, selection: &Expression, whole: &[T]) -> Result<Vec<T>> {
        let part = match &selection.operation {
            Operation::Swizzle(components) => return Ok(components.iter().map(|&index| whole[index]).collect()),
            Operation::Member(index) => *index,
            _ => self.words(&selection.operands[1])?[0] as usize,
        };
        let parts = selection.operands[0].ty.parts();
        require(part < parts.len())?;
        let start: usize = parts[..part].iter().map(Type::words).sum();
        Ok(whole[start..][..selection.ty.words()].to_vec())
    }

    fn place(&mut self, expression: &Expression) -> Result<Place> {
        let variable = expression.root().ok_or(Undefined)?;
        let offsets = match expression.operands.first() {
            None => (0..expression.ty.words()).collect(),
            Some(whole) => {
                let whole = self.place(whole)?;
                self.select(expression, &whole.offsets)?
            }
        };
        Ok(Place { variable, offsets })
    }

    fn words(&mut self, expression: &Expression) -> Result<Vec<u32>> {
        let Expression { ty, operation, operands } = expression;
        let scalar = ty.scalar().ok_or(Undefined);
        match operation {
            Operation::Literal(bits) => Ok(vec![*bits]),
            Operation::Variable(variable) => self.get(*variable),
            Operation::Member(_) | Operation::Swizzle(_) | Operation::Index => {
                let whole = self.words(&operands[0])?;
                self.select(expression, &whole)
            }
            Operation::Construct | Operation::Implicit => arithmetic::construct(ty, &self.values(operands)?),
            Operation::Negate => {
                let zero = Value { ty: Type::Vector(scalar?, 1), words: vec![0] };
                arithmetic::binary(Binary::Subtract, ty, &zero, &self.value(&operands[0])?)
            }
            Operation::Invert => {
                let mask = if scalar? == Scalar::Bool { 1 } else { u32::MAX };
                Ok(self.words(&operands[0])?.iter().map(|word| word ^ mask).collect())
            }
            Operation::Binary(operator) => {
                let sides = self.values(operands)?;
                arithmetic::binary(*operator, ty, &sides[0], &sides[1])
            }
            Operation::LogicalAnd => Ok(vec![(self.holds(&operands[0])? && self.holds(&operands[1])?).into()]),
            Operation::LogicalOr => Ok(vec![(self.holds(&operands[0])? || self.holds(&operands[1])?).into()]),
            Operation::Conditional => {
                let taken = if self.holds(&operands[0])? { 1 } else { 2 };
                self.words(&operands[taken])
            }
            Operation::Sequence | Operation::Early | Operation::Unwritten => {
                operands.iter().try_fold(Vec::new(), |_, next| self.words(next))
            }
            Operation::Assign(operator) => {
                let place = self.place(&operands[0])?;
                let right = self.value(&operands[1])?;
                self.assign(ty, &place, *operator, right)
            }
            Operation::Prefix(operator) | Operation::Postfix(operator) => {
                let place = self.place(&operands[0])?;
                let (old, scalar) = (self.load(&place)?, scalar?);
                let one =
                    Value { ty: Type::Vector(scalar, 1), words: vec![arithmetic::convert(Scalar::Int, scalar, 1)?] };
                let new = self.assign(ty, &place, Some(*operator), one)?;
                Ok(if matches!(operation, Operation::Prefix(_)) { new } else { old })
            }
            Operation::Builtin(function) => arithmetic::builtin(*function, ty, &self.values(operands)?),
            Operation::Modf => {
                let value = self.values(&operands[..1])?;
                let whole = Value { ty: ty.clone(), words: arithmetic::builtin(Builtin::Trunc, ty, &value)? };
                let place = self.place(&operands[1])?;
                self.store(&place, &whole.words);
                arithmetic::binary(Binary::Subtract, ty, &value[0], &whole)
            }
            Operation::AddCarry => {
                let (left, right) = (self.words(&operands[0])?, self.words(&operands[1])?);
                let sums = left.into_iter().zip(right).map(|(left, right)| left.overflowing_add(right));
                let (sums, carries): (Vec<_>, Vec<_>) = sums.map(|(sum, carry)| (sum, u32::from(carry))).unzip();
                let place = self.place(&operands[2])?;
                self.store(&place, &carries);
                Ok(sums)
            }
            Operation::Atomic(function) => {
                let place = self.place(&operands[0])?;
                self.atomic(*function, &place, &operands[1..])
            }
            Operation::ImageLoad => self.texel(operands).and_then(|texel| self.load(&texel)),
            Operation::ImageStore => {
                let (texel, words) = (self.texel(operands)?, self.words(&operands[2])?);
                self.store(&texel, &words);
                Ok(Vec::new())
            }
            Operation::ImageAtomic(function) => {
                let texel = self.texel(operands)?;
                self.atomic(*function, &texel, &operands[2..])
            }
            Operation::Call(function) => self.call(*function, operands),
            Operation::Note => self.note(&operands[0]),
        }
    }

    fn assign(&mut self, ty: &Type, place: &Place, operator: Option<Binary>, right: Value) -> Result<Vec<u32>> {
        let words = match operator {
            Some(operator) => {
                arithmetic::binary(operator, ty, &Value { ty: ty.clone(), words: self.load(place)? }, &right)?
            }
            None => right.words,
        };
        self.store(place, &words);
        Ok(words)
    }

    fn texel(&mut self, operands: &[Expression]) -> Result<Place> {
        let (image, x) = (self.words(&operands[0])?[0] as usize, self.words(&operands[1])?[0] as usize);
        require(image < IMAGE_SIDE && x < IMAGE_SIDE)?;
        Ok(Place { variable: IMAGES, offsets: vec![image * IMAGE_SIDE + x] })
    }

    fn atomic(&mut self, function: Atomic, place: &Place, inputs: &[Expression]) -> Result<Vec<u32>> {
        let (inputs, old) = (self.values(inputs)?, self.load(place)?);
        self.store(place, &[arithmetic::atomic(function, old[0], &inputs)]);
        Ok(old)
    }

    fn note(&mut self, operand: &Expression) -> Result<Vec<u32>> {
        let words = self.words(operand)?;
        let mut trace = self.get(TRACE)?[0];
        for (&word, (scalar, _)) in words.iter().zip(operand.ty.scalars_of("")) {
            let steps = (f32::from_bits(word) * FLOAT_STEPS) as i32;
            let hashed = if scalar == Scalar::Float { steps.cast_unsigned() } else { word };
            trace = trace.wrapping_mul(TRACE_FACTOR).wrapping_add(hashed);
        }
        self.set(TRACE, &[trace]);
        Ok(words)
    }

    fn call(&mut self, function: usize, arguments: &[Expression]) -> Result<Vec<u32>> {
        let function = &self.shader.functions[function];
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            let storage = self.shader[parameter].storage;
            if storage == Storage::In {
                inputs.push((parameter, self.words(argument)?));
                continue;
            }
            let place = self.place(argument)?;
            if storage == Storage::InOut {
                inputs.push((parameter, self.load(&place)?));
            }
            outputs.push((parameter, place));
        }
        // GLSL does not say in which order outputs are copied back.
        let mut written = std::collections::BTreeSet::new();
        for (parameter, place) in &outputs {
            require(place.offsets.iter().all(|offset| written.insert((place.variable.0, offset))))?;
            self.memory[parameter.0].fill(None);
        }
        for (parameter, words) in inputs {
            self.set(parameter, &words);
        }
        let result = match self.block(&function.body)? {
            Flow::Return(words) => words,
            _ => require(function.result == Type::Void).map(|()| Vec::new())?,
        };
        for (parameter, place) in &outputs {
            self.store(place, &self.get(*parameter)?);
        }
        Ok(result)
    }
}
