//! Errors and warnings, and the info log that lists them.

use std::ops::Range;
use std::{fmt, io};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Stage;

/// Whether a diagnostic refuses the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Severity {
    /// The shader is accepted.
    Warning,
    /// The shader or program is refused.
    Error,
}

/// The place in a source that a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Location {
    /// In a link log, the shader's index among those given to [`Program::link`](crate::Program::link); else 0.
    pub shader: usize,
    /// The source string number, as `#line` last set it.
    pub string: u32,
    /// The line, from 1, as `#line` last set it.
    pub line: u32,
    /// The column, from 1, in bytes.
    pub column: u32,
    /// The token's bytes in the source as it was given, whatever `#line` says.
    pub bytes: Range<usize>,
}

/// One error or warning. It displays as a line of an info log: `0:12(5): error: ...`.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, unless it concerns the program as a whole.
    pub location: Option<Location>,
}

/// How a line of an info log starts.
fn place(location: Option<&Location>) -> String {
    location.map_or_else(String::new, |at| format!("{}:{}({}): ", at.string, at.line, at.column))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        write!(f, "{}{severity}: {}", place(self.location.as_ref()), self.message)
    }
}

/// The diagnostics of one compile or link. It displays as GL's info log.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Log(pub(crate) Vec<Diagnostic>);

impl Log {
    /// Every error and warning.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

/// A shader was refused.
#[derive(Clone, Debug, thiserror::Error, BorshSerialize, BorshDeserialize)]
#[error("{log}")]
#[non_exhaustive]
pub struct CompileError {
    /// At least one error, and any warnings.
    pub log: Log,
}

/// Shaders do not form a program.
#[derive(Clone, Debug, thiserror::Error, BorshSerialize, BorshDeserialize)]
#[error("{log}")]
#[non_exhaustive]
pub struct LinkError {
    /// At least one error, and any warnings.
    pub log: Log,
}

/// A linked program cannot be written for a target.
#[derive(Clone, Debug, thiserror::Error, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum TranslateError {
    /// The program uses something that the target lacks.
    #[error("{stage} shader: {reason}")]
    Unsupported {
        /// The stage that uses it.
        stage: Stage,
        /// What is lacking.
        reason: String,
    },
    /// A pass that the options ask for, or that the target needs, cannot be applied to the program.
    #[error("{pass}: {reason}")]
    Pass {
        /// Its name, as `glslate opt` spells it.
        #[borsh(deserialize_with = "read_pass_name")]
        pass: &'static str,
        /// Why not.
        reason: String,
    },
    /// The program uses more of something than the device has.
    #[error(
        "{stage} shader: {}`{name}` goes past {limit}, which is {most} on this device; the program uses {used}",
        place(location.as_ref())
    )]
    #[non_exhaustive]
    OverLimit {
        /// The stage that uses it.
        stage: Stage,
        /// GL's name for the limit.
        limit: String,
        /// The device's value.
        most: u32,
        /// The program's total.
        used: u32,
        /// The first variable that does not fit.
        name: String,
        /// Where that is declared.
        location: Option<Location>,
    },
    /// glslate made code that a later step refused: a fault of ours, worth a report.
    #[error("{stage} shader: internal error: {reason}")]
    Internal {
        /// The stage being written.
        stage: Stage,
        /// What the step said.
        reason: String,
    },
}

/// Decodes the name in [`TranslateError::Pass`].
fn read_pass_name(reader: &mut impl io::Read) -> io::Result<&'static str> {
    const NAMES: [&str; 5] = [
        "flatten-xfb-blocks",
        "legalize-multidim-array",
        "split-descriptors",
        "ubo-to-push-constants",
        "zero-base-vertex",
    ];
    let name = String::deserialize_reader(reader)?;
    NAMES.into_iter().find(|&known| known == name).ok_or_else(|| io::ErrorKind::InvalidData.into())
}
