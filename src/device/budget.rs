//! What each stage of a program takes of OpenGL ES's limits, and whether a device has that much. All is counted before
//! any is refused, so that the message has the total.

use super::Device;
use super::gl_limits::GlLimit;
use super::limits::{COMBINED, Limit};
use crate::arena::Id;
use crate::glsl::source::Position;
use crate::glsl::tree::Global;
use crate::link::{Linked, LinkedStage};
use crate::{Stage, TranslateError};

/// Who takes a part of a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spender {
    /// Something that glslate adds, by the name that a message gives it.
    Own(&'static str),
    Variable(Id<Global>),
    /// The stage's layout, by its qualifier.
    Layout(&'static str),
}

#[derive(Clone, Copy, Debug, Hash)]
struct Expense {
    limit: Limit,
    count: u32,
    spender: Spender,
}

/// One stage's expenses, in the order of first use.
#[derive(Debug, Hash)]
pub(crate) struct Spending {
    expenses: Vec<Expense>,
    totals: [u32; Limit::ALL.len()],
}

impl Default for Spending {
    fn default() -> Self {
        Self { expenses: Vec::new(), totals: [0; _] }
    }
}

impl Spending {
    pub fn add(&mut self, limit: Limit, count: u64, spender: Spender) {
        let count = count.try_into().unwrap_or(u32::MAX);
        self.totals[limit as usize] = self.total(limit).saturating_add(count);
        self.expenses.push(Expense { limit, count, spender });
    }

    /// Counts something that needs a limit to be at least `end`, whatever the others take.
    pub fn raise_to(&mut self, limit: Limit, end: u64, spender: Spender) {
        let more = end.saturating_sub(self.total(limit).into());
        if more > 0 {
            self.add(limit, more, spender);
        }
    }

    fn total(&self, limit: Limit) -> u32 {
        self.totals[limit as usize]
    }

    pub fn shared_bytes(&self) -> u32 {
        self.total(Limit::SharedBytes)
    }

    /// The variables that take some of a limit, and how much.
    pub fn variables(&self, limit: Limit) -> Vec<(Id<Global>, u32)> {
        let expenses = self.expenses.iter().filter(|expense| expense.limit == limit);
        let by_variable = |expense: &Expense| match expense.spender {
            Spender::Variable(id) => Some((id, expense.count)),
            _ => None,
        };
        expenses.filter_map(by_variable).collect()
    }
}

type Account<'a> = (&'a LinkedStage, Spending);

impl Device {
    /// Refuses a program that takes more than the device has. `lowered` is what lowering counted in each stage.
    pub(crate) fn check_limits(&self, program: &Linked, mut lowered: Vec<Spending>) -> Result<(), TranslateError> {
        super::demands::add(program, &mut lowered);
        let accounts: Vec<Account> = program.stages.iter().zip(lowered).collect();
        for account in &accounts {
            let stage = account.0.module.stage;
            for &limit in Limit::ALL {
                if let Some((gl_limit, most)) = limit.in_stage(stage).zip(self.limit(limit, stage)) {
                    check(program, std::slice::from_ref(account), &[limit], gl_limit, most)?;
                }
            }
        }
        for &(gl_limit, parts) in COMBINED {
            if let Some(most) = self.limits.get(gl_limit) {
                check(program, &accounts, parts, gl_limit, most)?;
            }
        }
        Ok(())
    }

    /// The same for a stage that runs as a compute shader.
    pub(crate) fn check_pass_limits(
        &self,
        program: &Linked,
        stage: &LinkedStage,
        spending: Spending,
    ) -> Result<(), TranslateError> {
        let accounts = [(stage, spending)];
        for &limit in Limit::ALL {
            if let Some((gl_limit, most)) = limit.in_stage(Stage::Compute).zip(self.limit(limit, Stage::Compute)) {
                check(program, &accounts, &[limit], gl_limit, most)?;
            }
        }
        Ok(())
    }
}

/// Holds the sum of `parts` in `accounts` to `most`.
fn check(
    program: &Linked,
    accounts: &[Account],
    parts: &[Limit],
    limit: GlLimit,
    most: u32,
) -> Result<(), TranslateError> {
    let totals = accounts.iter().flat_map(|(_, spending)| parts.iter().map(|&part| spending.total(part)));
    let used = totals.fold(0, u32::saturating_add);
    if used <= most {
        return Ok(());
    }
    let mut expenses = Vec::new();
    for (linked, spending) in accounts {
        let counted = spending.expenses.iter().filter(|expense| parts.contains(&expense.limit));
        expenses.extend(counted.map(|expense| (*linked, expense)));
    }
    // Ours go first, so that the message names something that the user can change.
    expenses.sort_by_key(|(_, expense)| !matches!(expense.spender, Spender::Own(_)));
    let mut so_far = 0;
    let too_many = expenses.into_iter().find(|(_, expense)| {
        so_far += u64::from(expense.count);
        so_far > most.into()
    });
    let (linked, expense) = too_many.expect("the expenses come to the total");
    let (stage, (name, at)) = (linked.module.stage, describe(linked, expense.spender));
    let location = at.and_then(|at| program.locate(stage, at));
    Err(TranslateError::OverLimit {
        stage,
        limit: limit.name().to_owned(),
        most,
        used,
        name: name.to_owned(),
        location,
    })
}

fn describe(linked: &LinkedStage, spender: Spender) -> (&str, Option<Position>) {
    match spender {
        Spender::Own(name) => (name, None),
        Spender::Variable(id) => (linked.name(id), Some(linked.module.globals[id].at)),
        Spender::Layout(qualifier) => (qualifier, linked.module.layout.size_at),
    }
}
