//! Cuts a shader down to the little that shows a fault.

use crate::tree::{Block, Expression, Operation, Shader, Statement};
use crate::types::Type;

/// Visits every possible cut in a fixed order, and makes the one whose turn it is.
struct Cutter {
    /// How many more to pass over, until the cut is made.
    skip: Option<usize>,
}

/// Keeps every cut after which the shader is still `faulty`. That must refuse a shader which is no longer valid.
pub fn shrink(mut shader: Shader, mut faulty: impl FnMut(&Shader) -> bool) -> Shader {
    let (mut turn, mut has_shrunk) = (0, false);
    loop {
        let (mut smaller, mut cutter) = (shader.clone(), Cutter { skip: Some(turn) });
        cutter.shader(&mut smaller);
        match cutter.skip {
            Some(_) if has_shrunk => (turn, has_shrunk) = (0, false),
            Some(_) => return shader,
            None if faulty(&smaller) => (shader, has_shrunk) = (smaller, true),
            None => turn += 1,
        }
    }
}

fn is_plain_constant(expression: &Expression) -> bool {
    matches!(expression.operation, Operation::Literal(_) | Operation::Construct)
        && expression.operands.iter().all(is_plain_constant)
}

fn blocks_in(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::If(_, accept, reject) => vec![accept, reject],
        Statement::Switch(_, cases) => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop(header) => vec![&mut header.body],
        _ => Vec::new(),
    }
}

fn expressions_in(statement: &mut Statement) -> Vec<&mut Expression> {
    match statement {
        Statement::Declare(_, value) | Statement::Return(value) => value.iter_mut().collect(),
        Statement::Evaluate(value) | Statement::If(value, ..) | Statement::Switch(value, _) => vec![value],
        Statement::Loop(header) => header.test.iter_mut().chain(&mut header.step).collect(),
        Statement::Break | Statement::Continue => Vec::new(),
    }
}

impl Cutter {
    fn is_due(&mut self) -> bool {
        let is_due = self.skip == Some(0);
        self.skip = self.skip.and_then(|skip| skip.checked_sub(1));
        is_due
    }

    fn shader(&mut self, shader: &mut Shader) {
        let bodies = shader.functions.iter_mut().rev().map(|function| &mut function.body);
        let mut blocks: Vec<_> = [&mut shader.main].into_iter().chain(bodies).chain([&mut shader.globals]).collect();
        blocks.iter_mut().for_each(|block| self.statements(block));
        blocks.iter_mut().for_each(|block| self.expressions(block));
    }

    /// Drops a statement, or puts one of its blocks or expressions in its place.
    fn statements(&mut self, block: &mut Block) {
        for index in (0..block.len()).rev() {
            let statement = &mut block[index];
            let mut stand_ins = vec![Block::new()];
            stand_ins.extend(blocks_in(statement).into_iter().map(|inner| inner.clone()));
            match statement {
                Statement::Evaluate(whole) => {
                    stand_ins.extend(whole.operands.iter().map(|part| vec![Statement::Evaluate(part.clone())]));
                }
                Statement::If(value, ..) | Statement::Switch(value, _) => {
                    stand_ins.push(vec![Statement::Evaluate(value.clone())]);
                }
                _ => {}
            }
            match stand_ins.into_iter().find(|_| self.is_due()) {
                Some(stand_in) => drop(block.splice(index..=index, stand_in)),
                None => blocks_in(statement).into_iter().for_each(|inner| self.statements(inner)),
            }
        }
    }

    fn expressions(&mut self, block: &mut Block) {
        for statement in block {
            expressions_in(statement).into_iter().for_each(|expression| self.expression(expression));
            blocks_in(statement).into_iter().for_each(|inner| self.expressions(inner));
        }
    }

    /// Puts a constant, or an operand of the same type, in an expression's place.
    fn expression(&mut self, expression: &mut Expression) {
        if is_plain_constant(expression) {
            return;
        }
        let mut stand_ins: Vec<_> =
            (expression.ty != Type::Void).then(|| Expression::filled(&expression.ty, 1)).into_iter().collect();
        if expression.operation != Operation::Early {
            stand_ins.extend(expression.operands.iter().filter(|operand| operand.ty == expression.ty).cloned());
        }
        match stand_ins.into_iter().find(|_| self.is_due()) {
            Some(stand_in) => *expression = stand_in,
            None => expression.operands.iter_mut().for_each(|operand| self.expression(operand)),
        }
    }
}
