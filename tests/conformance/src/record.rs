//! A file of known failures: paragraphs of test names, each under the `# ` lines that give their cause.

use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

#[derive(Default)]
pub struct Record(Vec<Group>);

struct Group {
    /// Its lines, each with its `# `.
    cause: Vec<String>,
    tests: Vec<String>,
}

/// How a result differs from the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    NowFails,
    NowPasses,
}

impl Record {
    /// With no such file, no failure is known.
    pub fn read(path: &Path) -> Result<Self> {
        match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            text => Ok(Self::parse(&text.with_context(|| format!("cannot read {}", path.display()))?)),
        }
    }

    fn parse(text: &str) -> Self {
        let group = |paragraph: &str| {
            let lines = paragraph.lines().filter(|line| !line.is_empty()).map(str::to_owned);
            let (cause, tests) = lines.partition(|line| line.starts_with('#'));
            Group { cause, tests }
        };
        Self(text.split("\n\n").map(group).collect())
    }

    pub fn contains(&self, test: &str) -> bool {
        self.0.iter().flat_map(|group| &group.tests).any(|known| known == test)
    }

    /// Takes in a test's result. A new failure's cause is its message.
    pub fn note(&mut self, test: &str, failure: Option<&str>) -> Option<Change> {
        match (failure, self.contains(test)) {
            (Some(message), false) => {
                self.group_with_cause(format!("# Unexplained: {message}")).tests.push(test.to_owned());
                Some(Change::NowFails)
            }
            (None, true) => {
                self.0.iter_mut().for_each(|group| group.tests.retain(|known| known != test));
                Some(Change::NowPasses)
            }
            _ => None,
        }
    }

    fn group_with_cause(&mut self, line: String) -> &mut Group {
        let cause = vec![line];
        let position = self.0.iter().position(|group| group.cause == cause).unwrap_or_else(|| {
            self.0.push(Group { cause, tests: Vec::new() });
            self.0.len() - 1
        });
        &mut self.0[position]
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paragraph = |group: &Group| [&group.cause[..], &group.tests].concat().join("\n") + "\n";
        let paragraphs: Vec<_> = self.0.iter().filter(|group| !group.tests.is_empty()).map(paragraph).collect();
        f.write_str(&paragraphs.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::{Change, Record};

    const TEXT: &str = "# A cause\n# of two lines.\na\nb c\n\n# Another.\nd\n";

    #[test]
    fn expected_results_change_nothing() {
        let mut record = Record::parse(TEXT);
        assert_eq!([record.note("b c", Some("fail")), record.note("b", None)], [None, None]);
        assert_eq!(record.to_string(), TEXT);
    }

    #[test]
    fn a_cause_goes_with_its_last_test_and_new_failures_are_grouped_by_message() {
        let mut record = Record::parse(TEXT);
        assert_eq!(record.note("d", None), Some(Change::NowPasses));
        for test in ["e", "f"] {
            assert_eq!(record.note(test, Some("skip")), Some(Change::NowFails));
        }
        assert_eq!(record.to_string(), "# A cause\n# of two lines.\na\nb c\n\n# Unexplained: skip\ne\nf\n");
    }
}
