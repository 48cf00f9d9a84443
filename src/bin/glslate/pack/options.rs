//! The options that a pack's files declare.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::pack_file::{Declaration, DirectiveKind, PackFile, Value};

/// Why Iris does not let a player set what looks like an option.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Untested,
    Ambiguous,
}

impl Hidden {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Untested => "no `#ifdef` or `#ifndef` tests it",
            Self::Ambiguous => "it is declared with different defaults",
        }
    }
}

pub struct PackOption {
    /// The first, in the order of the files' paths.
    pub declaration: Declaration,
    pub hidden: Option<Hidden>,
}

impl PackOption {
    /// None if the option is a switch, and the text is neither on nor off.
    pub fn parse(&self, text: &str) -> Option<Value> {
        match (&self.declaration.default, text) {
            (Value::Choice(_), _) => Some(Value::Choice(text.to_owned())),
            (Value::Switch(_), "true" | "1") => Some(Value::Switch(true)),
            (Value::Switch(_), "false" | "0") => Some(Value::Switch(false)),
            (Value::Switch(_), _) => None,
        }
    }
}

#[derive(Default)]
pub struct Options {
    pub by_name: BTreeMap<String, PackOption>,
    /// The macros that an `#ifdef` or an `#ifndef` tests.
    pub tested: BTreeSet<String>,
}

impl Options {
    pub fn of(files: &[Arc<PackFile>]) -> Self {
        let mut options = Self::default();
        for directive in files.iter().flat_map(|file| &file.directives) {
            match &directive.kind {
                DirectiveKind::Test(name) => _ = options.tested.insert(name.clone()),
                DirectiveKind::Option(declaration) => options.declare(declaration),
                DirectiveKind::Version | DirectiveKind::Include(_) => {}
            }
        }
        for (name, option) in &mut options.by_name {
            if matches!(option.declaration.default, Value::Switch(_)) && !options.tested.contains(name) {
                option.hidden = Some(Hidden::Untested);
            }
        }
        options
    }

    fn declare(&mut self, declaration: &Declaration) {
        let first = || PackOption { declaration: declaration.clone(), hidden: None };
        let known = self.by_name.entry(declaration.name.clone()).or_insert_with(first);
        if known.declaration.default != declaration.default {
            known.hidden = Some(Hidden::Ambiguous);
        }
    }

    /// Those that a player can set.
    pub fn offered(&self) -> impl Iterator<Item = (&str, &PackOption)> {
        self.by_name.iter().filter(|(_, option)| option.hidden.is_none()).map(|(name, option)| (name.as_str(), option))
    }

    /// What a profile or a settings file makes of an option. As in Iris, whatever does not fit is ignored.
    pub fn setting(&self, name: &str, text: &str) -> Option<(String, Value)> {
        let option = self.by_name.get(name).filter(|option| option.hidden.is_none())?;
        Some((name.to_owned(), option.parse(text)?))
    }
}
