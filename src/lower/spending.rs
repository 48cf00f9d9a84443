//! What each stage takes of OpenGL ES's limits. It is all counted before any is refused, so that the message has the total.

use super::Lowerer;
use crate::arena::Id;
use crate::device::Limit;
use crate::glsl::builtins::TextureCall;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::tree::Global;
use crate::link::{Linked, LinkedStage};
use crate::{Device, TranslateError};

/// Who takes a part of a limit.
#[derive(Clone, Copy, Debug, Hash)]
enum Spender {
    /// Something that glslate adds, by the name that a message gives it.
    Own(&'static str),
    Variable(Id<Global>),
}

#[derive(Clone, Copy, Debug, Hash)]
struct Expense {
    limit: Limit,
    count: u32,
    spender: Spender,
}

/// One stage's expenses, in the order of first use.
#[derive(Debug, Default, Hash)]
pub(crate) struct Spending {
    expenses: Vec<Expense>,
}

impl Spending {
    fn of(&self, limit: Limit) -> impl Iterator<Item = &Expense> {
        self.expenses.iter().filter(move |expense| expense.limit == limit)
    }

    fn total(&self, limit: Limit) -> u32 {
        self.of(limit).fold(0, |total, expense| total.saturating_add(expense.count))
    }

    /// Refuses a stage that takes more than the device has.
    pub fn check(&self, program: &Linked, linked: &LinkedStage, device: &Device) -> Result<(), TranslateError> {
        let stage = linked.module.stage;
        for limit in Limit::ALL {
            let (most, mut so_far) = (device.limit(limit, stage), 0u32);
            let too_many = self.of(limit).find(|expense| {
                so_far = so_far.saturating_add(expense.count);
                so_far > most
            });
            let (name, location) = match too_many.map(|expense| expense.spender) {
                None => continue,
                Some(Spender::Own(name)) => (name, None),
                Some(Spender::Variable(id)) => (linked.name(id), program.locate(stage, linked.module.globals[id].at)),
            };
            let (name, used) = (name.to_owned(), self.total(limit));
            return Err(TranslateError::OverLimit { stage, limit: limit.gl_name(stage), most, used, name, location });
        }
        Ok(())
    }
}

impl Lowerer<'_> {
    /// Counts what a global takes of a limit.
    pub(super) fn spend(&mut self, limit: Limit, count: u32, id: Id<Global>) {
        self.spending.expenses.push(Expense { limit, count, spender: Spender::Variable(id) });
    }

    /// Counts a global that needs a limit to be at least `end`, whatever the others take.
    pub(super) fn spend_up_to(&mut self, limit: Limit, end: u32, id: Id<Global>) {
        let more = end.saturating_sub(self.spending.total(limit));
        if more > 0 {
            self.spend(limit, more, id);
        }
    }

    /// Counts something of glslate's own. It goes first, so that a message names a variable that the user can change.
    #[allow(dead_code, reason = "no emulation takes a resource yet")]
    pub(super) fn spend_own(&mut self, limit: Limit, count: u32, name: &'static str) {
        self.spending.expenses.insert(0, Expense { limit, count, spender: Spender::Own(name) });
    }

    /// Counts how far a lookup's constant offset reaches. GL leaves a gather that reaches too far undefined, and links it.
    pub(super) fn spend_on_offset(&mut self, call: &TextureCall, texture: Id<Global>) {
        let offsets = call.arguments.iter().filter(|row| row.0 == Role::Offset);
        for &(_, offset) in offsets.filter(|_| call.operation != TextureOperation::Gather) {
            let Some(parts) = self.module.constant(offset) else { continue };
            let reach = self.module.scalars[parts].iter().map(|&part| (part as i32).max(0) as u32).max().unwrap_or(0);
            self.spend_up_to(Limit::TexelOffset, reach, texture);
        }
    }

    /// All that the lowered stage takes.
    pub(super) fn finish_spending(&mut self) -> Spending {
        std::mem::take(&mut self.spending)
    }
}
