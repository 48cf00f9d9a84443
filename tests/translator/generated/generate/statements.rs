//! Statements and control flow.

use super::effects::MOST_VARIABLES;
use super::{Breakable, Generator, Rules};
use crate::tree::{Binary, Block, Case, Expression, Loop, LoopKind, Operation, Statement, Storage, Variable};
use crate::types::{BOOL, INT, Type, UINT};

/// How deep a statement's expressions are.
const DEPTH: u32 = 3;

impl Generator {
    /// One statement, or a few that belong together. `nesting` is how many more levels they may have.
    pub(super) fn statement(&mut self, nesting: u32) -> Block {
        self.spend(1);
        // The rest is for parameters.
        let may_declare = self.shader.variables.len() < MOST_VARIABLES - 20;
        let may_nest = nesting > 0 && self.budget > 0;
        match self.random.u32(..23) {
            0..3 if may_nest => vec![self.branch(nesting - 1)],
            3..5 if may_nest => vec![self.switch(nesting - 1)],
            5..8 if may_nest && may_declare => vec![self.repetition(nesting - 1)],
            8..10 if may_declare => self.declaration(),
            10 | 11 if may_declare => self.overwritten_copy().unwrap_or_default(),
            12 | 13 => self.guarded_jump().into_iter().collect(),
            15 if may_declare => self.unread_store(),
            14 => {
                let ty = self.any_part();
                vec![self.noted(&ty)]
            }
            _ => self.action(DEPTH).map(Statement::Evaluate).into_iter().collect(),
        }
    }

    fn action(&mut self, depth: u32) -> Option<Expression> {
        let depth = self.random.u32(..depth);
        let action = self.side_effect(depth)?;
        let is_noted = action.ty != Type::Void && self.one_in(4);
        Some(self.finish(if is_noted { action.inside(Operation::Note) } else { action }))
    }

    fn noted(&mut self, ty: &Type) -> Statement {
        let value = self.expression(ty, DEPTH).inside(Operation::Note);
        Statement::Evaluate(self.finish(value))
    }

    fn test(&mut self) -> Expression {
        let depth = self.random.u32(..DEPTH);
        self.full_expression(&BOOL, depth)
    }

    pub(super) fn store(&self, variable: Variable, value: Expression) -> Statement {
        let operands = [self.name(variable), value];
        Statement::Evaluate(Expression::new(&self.shader[variable].ty, Operation::Assign(None), operands))
    }

    pub(super) fn unwritten(&mut self, ty: &Type) -> Option<Expression> {
        (self.rules == Rules::Glslate && self.one_in(2)).then(|| Expression::filled(ty, 0).inside(Operation::Unwritten))
    }

    pub(super) fn declaration(&mut self) -> Block {
        let (ty, storage) = (self.any_type(), if self.one_in(8) { Storage::Const } else { Storage::Plain });
        let variable = self.variable("v", &ty, storage);
        let statements = if storage == Storage::Const {
            vec![Statement::Declare(variable, Some(self.constant(&ty, DEPTH)))]
        } else if let Some(zero) = self.unwritten(&ty) {
            vec![Statement::Declare(variable, Some(zero))]
        } else if self.one_in(5) {
            let test = self.test();
            let [first, second] = [(); 2].map(|()| self.full_expression(&ty, 1));
            let choice = Statement::If(test, vec![self.store(variable, first)], vec![self.store(variable, second)]);
            vec![Statement::Declare(variable, None), choice]
        } else {
            vec![Statement::Declare(variable, Some(self.full_expression(&ty, 2)))]
        };
        self.scope.push(variable);
        statements
    }

    /// Copies something, changes it, and uses the copy: a translator that forwards the load gets the new value.
    fn overwritten_copy(&mut self) -> Option<Block> {
        let ty = self.any_part();
        let place = self.place(&ty, 0)?;
        let change = Expression::new(&ty, Operation::Assign(None), [place.clone(), self.expression(&ty, 1)]);
        let mut change = Statement::Evaluate(self.finish(change));
        if self.one_in(3) {
            change = Statement::If(self.test(), vec![change], Block::new());
        }
        let copy = self.variable("v", &ty, Storage::Plain);
        self.scope.push(copy);
        Some(vec![Statement::Declare(copy, Some(self.finish(place))), change, self.noted(&ty)])
    }

    /// Stores to a variable that nothing reads. A translator may drop the store, but not the effects of its operands.
    fn unread_store(&mut self) -> Block {
        let (ty, index) = (self.any_part(), self.index_below(2, DEPTH));
        let list = Type::Array(ty.clone().into(), 2);
        let variable = self.variable(&format!("unread{}_", self.shader.variables.len()), &list, Storage::Plain);
        let first_value = Statement::Declare(variable, Some(Expression::filled(&list, 0)));
        let place = Expression::new(&ty, Operation::Index, [self.name(variable), index]);
        let store = Expression::new(&ty, Operation::Assign(None), [place, self.expression(&ty, 1)]);
        let mut block = vec![Statement::Evaluate(self.finish(store))];
        if self.random.bool() {
            self.shader.globals.push(first_value)
        } else {
            block.insert(0, first_value)
        }
        block
    }

    /// Notes one of the variables that came into scope after the first `outer`.
    pub(super) fn note_one_from(&mut self, outer: usize) -> Option<Statement> {
        let variable = *self.random.choice(&self.scope[outer..])?;
        let note = self.name(variable).inside(Operation::Note);
        self.spend(note.ty.words());
        Some(Statement::Evaluate(self.finish(note)))
    }

    fn block(&mut self, nesting: u32) -> Block {
        let outer = self.scope.len();
        let mut block: Block = (0..self.random.u32(1..=3)).flat_map(|_| self.statement(nesting)).collect();
        block.extend(self.note_one_from(outer));
        self.scope.truncate(outer);
        block
    }

    pub(super) fn exit(&mut self) -> Statement {
        let ty = self.result.clone();
        Statement::Return((ty != Type::Void).then(|| self.full_expression(&ty, 2)))
    }

    fn jump(&mut self) -> Option<Statement> {
        // Mesa's GLSL compiler sends a `continue` in two switches back to the start of the outer one.
        let can_continue = matches!(self.around[..], [.., Breakable::Loop] | [.., Breakable::Loop, Breakable::Switch]);
        match self.random.u32(..5) {
            0 | 1 if can_continue => Some(Statement::Continue),
            2 | 3 if !self.around.is_empty() => Some(Statement::Break),
            // A return from `main` hides all that follows it, so it is rare.
            _ if self.result != Type::Void || self.one_in(6) => Some(self.exit()),
            _ => None,
        }
    }

    fn guarded_jump(&mut self) -> Option<Statement> {
        let jump = self.jump()?;
        Some(Statement::If(self.test(), vec![jump], Block::new()))
    }

    /// A block that sometimes ends in a jump, and more seldom has dead code after that.
    fn arm(&mut self, nesting: u32) -> Block {
        let mut block = self.block(nesting);
        if self.one_in(4) {
            block.extend(self.jump());
            if self.one_in(6) {
                block.extend(self.action(1).map(Statement::Evaluate));
            }
        }
        block
    }

    fn branch(&mut self, nesting: u32) -> Statement {
        let (test, accept) = (self.test(), if self.one_in(12) { Block::new() } else { self.arm(nesting) });
        let reject = match self.random.u32(..5) {
            0 | 1 => self.arm(nesting),
            2 if self.budget > 0 => vec![self.branch(nesting)],
            _ => Block::new(),
        };
        Statement::If(test, accept, reject)
    }

    fn switch(&mut self, nesting: u32) -> Statement {
        let ty = self.pick(&[INT, UINT]);
        let lowest = self.pick(&[0, 0, 5, u32::MAX]);
        let selector = self.full_expression(&ty, 2).with(Binary::And, Expression::literal(&ty, 3));
        let selector = selector.with(Binary::Add, Expression::literal(&ty, lowest));
        let mut labels: Vec<_> =
            (0..4).map(|label| Some(Expression::literal(&ty, lowest.wrapping_add(label)))).collect();
        labels.push(None);
        self.random.shuffle(&mut labels);
        labels.truncate(self.random.usize(1..=4));

        self.around.push(Breakable::Switch);
        let case = |label| {
            let mut body = if self.one_in(4) { Block::new() } else { self.arm(nesting.min(1)) };
            body.extend(self.random.bool().then_some(Statement::Break));
            Case { label, body }
        };
        let cases = labels.into_iter().map(case).collect();
        self.around.pop();
        Statement::Switch(selector, cases)
    }

    /// Every kind of loop counts up from zero to at most three.
    fn repetition(&mut self, nesting: u32) -> Statement {
        let kind = self.pick(&[LoopKind::For, LoopKind::For, LoopKind::While, LoopKind::DoWhile]);
        let bound = match self.random.u32(..3) {
            0 => Expression::literal(&INT, self.random.u32(1..=3)),
            _ => self
                .full_expression(&INT, 1)
                .with(Binary::And, Expression::literal(&INT, 1))
                .with(Binary::Add, Expression::literal(&INT, 2)),
        };
        let counter = self.variable("i", &INT, Storage::Counter);
        self.scope.push(counter);
        let increment = self.pick(&[Operation::Prefix(Binary::Add), Operation::Postfix(Binary::Add)]);
        let increment = self.name(counter).inside(increment);
        let (counted, mut step) = match kind {
            LoopKind::For if !self.one_in(6) => (self.name(counter), Some(increment)),
            _ => (increment, None),
        };
        if kind == LoopKind::For && self.one_in(3) {
            let steps: Vec<_> = self.action(2).into_iter().chain(step).collect();
            step = steps.last().map(|last| Expression::new(&last.ty, Operation::Sequence, steps.clone()));
        }
        let mut test = Expression::new(&BOOL, Operation::Binary(Binary::Less), [counted, bound]);
        if self.one_in(3) {
            let mut sides = [test, self.test()];
            self.random.shuffle(&mut sides);
            test = Expression::new(&BOOL, Operation::LogicalAnd, sides);
        }

        self.around.push(Breakable::Loop);
        let mut body = self.arm(nesting);
        self.around.pop();
        self.scope.pop();

        let test = if self.one_in(5) {
            body.insert(0, Statement::If(test.inside(Operation::Invert), vec![Statement::Break], Block::new()));
            (kind != LoopKind::For).then(|| Expression::literal(&BOOL, 1))
        } else {
            Some(test)
        };
        Statement::Loop(Box::new(Loop { kind, counter, start: Expression::literal(&INT, 0), test, step, body }))
    }
}
