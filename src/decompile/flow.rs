//! Structured control flow, as `if`, `switch` and `while`. Whatever is not structured is refused.
//!
//! An `OpPhi` is a variable, which each block before it sets as it ends.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::functions::Block;
use super::numbers::{Kind, Sign};
use super::{Writer, Written, ids, refuse, unsupported};
use crate::limits;
use crate::spirv::{Id, Instruction};

/// The labels by which the code at hand can be left.
#[derive(Clone, Copy, Default)]
struct Exits<'a> {
    /// Where it comes to by running to its closing brace.
    end: Option<Id>,
    /// The merge block and the continue target of the innermost loop.
    in_loop: Option<(Id, Id)>,
    /// The merge block of the innermost `switch`, if that lies in this loop.
    in_switch: Option<Id>,
    /// The cases that it may fall through to.
    cases: Option<&'a FxHashSet<Id>>,
    depth: u32,
}

/// What follows the text so far.
#[derive(Clone, Copy)]
enum Next {
    Block(Id),
    Case(Id),
    Nothing,
}

struct Case {
    labels: String,
    text: String,
    next: Next,
}

impl Exits<'_> {
    fn inside(self, end: Option<Id>) -> Written<Exits<'static>> {
        if self.depth == limits::NESTING {
            return refuse(format_args!("control flow nests more than {} deep", limits::NESTING));
        }
        Ok(Exits { end, in_loop: self.in_loop, in_switch: self.in_switch, cases: None, depth: self.depth + 1 })
    }

    /// Whether going there takes a `break` or a `continue`.
    fn is_jump(self, target: Id) -> bool {
        let leaves_loop = self.in_loop.is_some_and(|(merge, continuing)| target == merge || target == continuing);
        self.end != Some(target) && (leaves_loop || self.in_switch == Some(target))
    }
}

impl<'a> Writer<'a> {
    pub(super) fn statements_from(&mut self, first: Id) -> Written {
        self.sequence(Next::Block(first), Exits::default()).map(drop)
    }

    fn take_block(&mut self, label: Id) -> Written<Block<'a>> {
        self.body
            .blocks
            .remove(&label)
            .map_or_else(|| refuse(format_args!("the branch to {label} is not structured")), Ok)
    }

    fn sequence(&mut self, mut next: Next, exits: Exits) -> Written<Next> {
        while let Next::Block(label) = next {
            let block = self.take_block(label)?;
            next = self.construct_at(&block, exits)?;
        }
        Ok(next)
    }

    fn construct_at(&mut self, block: &Block<'_>, exits: Exits) -> Written<Next> {
        limits::recurse(|| match block.merge {
            Some(merge) if merge.op == Op::LoopMerge => self.while_loop(block, ids(merge)?, exits),
            _ => self.block(block, exits),
        })
    }

    fn branch(&mut self, target: Id, exits: Exits) -> Written<Next> {
        self.body.reached.insert(target);
        match exits.in_loop {
            _ if exits.end == Some(target) => {}
            _ if exits.in_switch == Some(target) => self.line("break;")?,
            Some((merge, _)) if merge == target && exits.in_switch.is_some() => {
                *self.body.escapes.entry(merge).or_default() += 1;
                self.line(format_args!("leaves{} = true;\nbreak;", merge.0))?;
            }
            Some((merge, _)) if merge == target => self.line("break;")?,
            Some((_, continuing)) if continuing == target => {
                self.body.continued.insert(target);
                self.line("continue;")?;
            }
            _ if exits.cases.is_some_and(|cases| cases.contains(&target)) => return Ok(Next::Case(target)),
            _ => return Ok(Next::Block(target)),
        }
        Ok(Next::Nothing)
    }

    /// Goes on after a construct, unless nothing leaves it that way.
    fn merge(&mut self, merge: Id, exits: Exits) -> Written<Next> {
        if self.body.reached.contains(&merge) { self.branch(merge, exits) } else { Ok(Next::Nothing) }
    }

    /// All the code from a branch to the closing brace.
    fn arm(&mut self, target: Id, exits: Exits) -> Written {
        let next = self.branch(target, exits)?;
        self.sequence(next, exits).map(drop)
    }

    fn block(&mut self, block: &Block<'_>, exits: Exits) -> Written<Next> {
        block.code.iter().try_for_each(|instruction| self.statement(instruction))?;
        for (phi, value) in self.body.phis.remove(&block.label).unwrap_or_default() {
            self.line(format_args!("p{} = {};", phi.0, self.text(value)?))?;
        }
        let merge =
            block.merge.filter(|merge| merge.op == Op::SelectionMerge).map(ids).transpose()?.map(|[merge]| merge);
        match (block.terminator.op, merge) {
            (Op::Branch, _) => return self.branch(ids::<1>(block.terminator)?[0], exits),
            (Op::BranchConditional, _) => return self.conditional(ids(block.terminator)?, merge, exits),
            (Op::Switch, Some(merge)) => return self.switch(block.terminator, merge, exits),
            (Op::Return, _) => self.line("return;")?,
            (Op::ReturnValue, _) => {
                self.line(format_args!("return {};", self.text(ids::<1>(block.terminator)?[0])?))?
            }
            (Op::Kill | Op::TerminateInvocation, _) => self.line("discard;")?,
            (Op::Unreachable, _) => {}
            (op, _) => return unsupported(op),
        }
        Ok(Next::Nothing)
    }

    fn conditional(&mut self, [condition, accept, reject]: [Id; 3], merge: Option<Id>, exits: Exits) -> Written<Next> {
        let (condition, inside) = (self.text(condition)?, exits.inside(merge.or(exits.end))?);
        if accept == reject {
            self.line("{")?;
            self.arm(accept, inside)?;
        } else if merge.is_none() && (exits.is_jump(accept) || exits.is_jump(reject)) {
            let (negation, jump, rest) =
                if exits.is_jump(accept) { ("", accept, reject) } else { ("!", reject, accept) };
            self.line(format_args!("if ({negation}{condition}) {{"))?;
            self.branch(jump, exits)?;
            self.line("}")?;
            return self.branch(rest, exits);
        } else {
            self.line(format_args!("if ({condition}) {{"))?;
            self.arm(accept, inside)?;
            self.line("} else {")?;
            self.arm(reject, inside)?;
        }
        self.line("}")?;
        merge.map_or(Ok(Next::Nothing), |merge| self.merge(merge, exits))
    }

    fn while_loop(&mut self, header: &Block<'_>, [merge, continuing]: [Id; 2], exits: Exits) -> Written<Next> {
        let inside = Exits { in_loop: Some((merge, continuing)), in_switch: None, ..exits.inside(Some(continuing))? };
        let (body, _) = self.aside(|writer| {
            let next = writer.block(header, inside)?;
            writer.sequence(next, inside)
        })?;
        let has_step = continuing != header.label && self.body.reached.contains(&continuing);
        let first_of_step = if has_step { Next::Block(continuing) } else { Next::Nothing };
        let (step, _) =
            self.aside(|writer| writer.sequence(first_of_step, Exits { end: Some(header.label), ..inside }))?;
        if self.body.escapes.contains_key(&merge) {
            self.line(format_args!("bool leaves{} = false;", merge.0))?;
        }
        if has_step && self.body.continued.contains(&continuing) {
            // A `continue` would skip the step if that came last.
            let flag = format!("steps{}", header.label.0);
            self.line(format_args!(
                "for (bool {flag} = false; ; {flag} = true) {{\nif ({flag}) {{\n{step}}}\n{body}}}"
            ))?;
        } else {
            self.line(format_args!("while (true) {{\n{body}{step}}}"))?;
        }
        self.merge(merge, exits)
    }

    fn switch(&mut self, instruction: &Instruction, merge: Id, exits: Exits) -> Written<Next> {
        let [selector, default] = ids(instruction)?;
        if self.number_of(selector)?.with_sign(Sign::Unsigned) != Kind::Uint.times(1) {
            return refuse("a switch needs an integer of 32 bits");
        }
        let loop_merge = exits.in_loop.map(|(merge, _)| merge);
        let escapes = |writer: &Self| loop_merge.and_then(|merge| writer.body.escapes.get(&merge).copied());
        let escapes_before = escapes(self);
        let valued = instruction.operands[2..]
            .as_chunks()
            .0
            .iter()
            .map(|&[value, target]| (format!("case {value}u:\n"), Id(target)));
        let labels: Vec<_> = valued.chain([("default:\n".to_owned(), default)]).collect();
        let cases = self.cases(&labels, Exits { in_switch: Some(merge), ..exits.inside(None)? })?;
        self.line(format_args!("switch ({}) {{", self.signed_as(selector, Sign::Unsigned)?))?;
        self.write_cases(&labels, cases)?;
        self.line("}")?;
        if let Some(merge) = loop_merge.filter(|_| escapes(self) != escapes_before) {
            self.line(format_args!("if (leaves{}) break;", merge.0))?;
        }
        self.merge(merge, exits)
    }

    fn cases(&mut self, labels: &[(String, Id)], exits: Exits) -> Written<FxHashMap<Id, Case>> {
        let targets: FxHashSet<Id> = labels.iter().map(|row| row.1).filter(|&target| !exits.is_jump(target)).collect();
        // They are taken at once, so that no case can hold another's code.
        let mut blocks = FxHashMap::default();
        for &target in &targets {
            blocks.insert(target, self.take_block(target)?);
        }
        let (exits, mut cases) = (Exits { cases: Some(&targets), ..exits }, FxHashMap::<Id, Case>::default());
        for (label, target) in labels {
            if let Some(case) = cases.get_mut(target) {
                case.labels += label;
                continue;
            }
            let (text, next) = self.aside(|writer| {
                let next = match blocks.get(target) {
                    Some(block) => writer.construct_at(block, exits)?,
                    None => writer.branch(*target, exits)?,
                };
                writer.sequence(next, exits)
            })?;
            cases.insert(*target, Case { labels: label.clone(), text, next });
        }
        Ok(cases)
    }

    /// Each case is followed by the one that it falls through to.
    fn write_cases(&mut self, labels: &[(String, Id)], mut cases: FxHashMap<Id, Case>) -> Written {
        let fallen_to: FxHashSet<Id> = cases
            .values()
            .filter_map(|case| if let Next::Case(next) = case.next { Some(next) } else { None })
            .collect();
        for &(_, first) in labels.iter().filter(|row| !fallen_to.contains(&row.1)) {
            let mut next = if cases.contains_key(&first) { Next::Case(first) } else { Next::Nothing };
            while let Next::Case(target) = next {
                let Some(case) = cases.remove(&target) else { return refuse("two cases fall through to the same one") };
                self.line(format_args!("{}{{\n{}}}", case.labels, case.text))?;
                next = case.next;
            }
        }
        if cases.is_empty() { Ok(()) } else { refuse("cases fall through in a ring") }
    }
}
