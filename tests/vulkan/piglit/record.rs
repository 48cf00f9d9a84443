//! `failures.txt`: groups of test names, each under a `# cause` line.

use std::fmt;

pub struct Record(Vec<(String, Vec<String>)>);

impl Record {
    pub fn parse(text: &str) -> Self {
        let mut groups = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            match line.strip_prefix("# ") {
                Some(cause) => groups.push((cause.to_owned(), Vec::new())),
                None => groups.last_mut().expect("a cause comes first").1.push(line.to_owned()),
            }
        }
        Self(groups)
    }

    /// Takes in a test's result, and tells how it differs from the record. A new failure's cause is its message.
    pub fn note(&mut self, test: &str, failure: Option<String>) -> Option<String> {
        let group = self.0.iter_mut().map(|(_, tests)| tests).find(|tests| tests.iter().any(|known| known == test));
        match (failure, group) {
            (Some(message), None) => {
                self.0.push((format!("Unexplained: {message}"), vec![test.to_owned()]));
                Some(format!("now fails: {test}"))
            }
            (None, Some(tests)) => {
                tests.retain(|known| known != test);
                Some(format!("now passes: {test}"))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups = self.0.iter().filter(|(_, tests)| !tests.is_empty());
        let paragraphs: Vec<_> = groups.map(|(cause, tests)| format!("# {cause}\n{}\n", tests.join("\n"))).collect();
        f.write_str(&paragraphs.join("\n"))
    }
}
