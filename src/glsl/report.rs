//! Collects diagnostics by position; lines and columns are worked out once at the end.

use std::fmt::Display;

use super::language::{Availability, Language};
use super::leniency::Leniency;
use super::source::Position;
use crate::{Diagnostic, Dialect, Location, Log, Severity, limits};

/// `Place` is whatever locates a diagnostic: a position while compiling, a stage's position while linking.
#[derive(Debug)]
pub(crate) struct Report<Place = Position> {
    pub dialect: Dialect,
    entries: Vec<(Severity, Place, String)>,
    /// [`limits::ERRORS`] or more once no further error is wanted.
    errors: usize,
    warnings: usize,
    /// A pack repeats a liberty hundreds of times, and one warning of each kind says enough.
    leniencies_seen: u32,
}

impl<Place> Report<Place> {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, entries: Vec::new(), errors: 0, warnings: 0, leniencies_seen: 0 }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether no further error would be shown, so that looking for one is pointless.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::ERRORS
    }

    pub fn is_lenient(&self) -> bool {
        self.dialect == Dialect::Lenient
    }

    #[cold]
    pub fn error(&mut self, at: Place, message: impl Display) {
        self.errors += 1;
        if self.errors <= limits::ERRORS {
            self.entries.push((Severity::Error, at, message.to_string()));
        }
    }

    /// Reports a limit. Any error after it would be a consequence.
    #[cold]
    pub fn last_error(&mut self, at: Place, message: impl Display) {
        self.error(at, message);
        self.errors = limits::ERRORS;
    }

    #[cold]
    pub fn warning(&mut self, at: Place, message: impl Display) {
        self.warnings += 1;
        if self.warnings <= limits::ERRORS {
            self.entries.push((Severity::Warning, at, message.to_string()));
        }
    }

    /// An error in the strict dialect and a warning in the lenient one. Either way the caller carries on.
    #[cold]
    pub fn lenient(&mut self, leniency: Leniency, at: Place, message: impl Display) {
        let bit = 1 << leniency as u32;
        if !self.is_lenient() {
            self.error(at, message);
        } else if self.leniencies_seen & bit == 0 {
            self.leniencies_seen |= bit;
            self.warning(at, format_args!("{message} [{}]", leniency.name()));
        }
    }

    /// For GLSL that was written from SPIR-V, whose rules are looser. No warning would be of use to its author.
    pub fn allow_all_liberties(&mut self) {
        (self.dialect, self.leniencies_seen) = (Dialect::Lenient, !0);
    }

    /// Reports `what` unless the shader's version or extensions offer it.
    #[inline]
    pub fn require(&mut self, language: &Language, needs: Availability, at: Place, what: impl Display) {
        if !language.offers(needs) {
            self.unavailable(language, needs, at, &what);
        }
    }

    #[cold]
    fn unavailable(&mut self, language: &Language, needs: Availability, at: Place, what: &dyn Display) {
        let version = language.version;
        if language.has_removed(needs) {
            self.lenient(Leniency::RemovedFeature, at, format_args!("{what} is no longer part of {version}"));
        } else {
            let remedy = needs.remedy(version);
            self.lenient(Leniency::NewerFeature, at, format_args!("{what} is not part of {version}{remedy}"));
        }
    }

    /// Takes over another report's errors.
    pub fn adopt_errors<Other>(&mut self, other: Report<Other>, place: impl Fn(Other) -> Place) {
        for (_, at, message) in other.entries.into_iter().filter(|entry| entry.0 == Severity::Error) {
            self.error(place(at), message);
        }
    }

    pub fn into_log(self, locate: impl Fn(Place) -> Option<Location>) -> Log {
        let diagnostics = self.entries.into_iter();
        Log(diagnostics.map(|(severity, at, message)| Diagnostic { severity, message, location: locate(at) }).collect())
    }
}
