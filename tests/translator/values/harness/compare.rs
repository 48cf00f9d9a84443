//! Compares what two runs wrote.

use std::collections::HashSet;

use super::probe::{RECORD_WORDS, RECORDERS, SCALARS};
use super::{Case, SIZE};

const INEXACT_COLOUR_ERROR: f32 = 1e-4;

/// Everything that a run could have written, as 32-bit words.
#[derive(Clone, Default)]
pub struct Observed {
    pub records: Vec<u32>,
    /// Each attachment's pixels, which start as zero.
    pub colours: Vec<Vec<u32>>,
    /// Each storage block, counter buffer and image that the run changed.
    pub memory: Vec<(String, Vec<u32>)>,
}

struct Record<'a> {
    header: u32,
    bits: &'a [u32],
}

impl Record<'_> {
    fn line(&self) -> usize {
        (self.header >> 12) as usize
    }

    fn scalar(&self) -> &'static str {
        SCALARS[(self.header >> 4 & 3) as usize]
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let error = if self.scalar() == "float" { RECORDERS[(self.header >> 8 & 3) as usize].1 } else { 0.0 };
        self.header == other.header && self.bits.iter().zip(other.bits).all(|(&a, &b)| agree(a, b, error))
    }

    fn describe(&self) -> String {
        let component = |&bits: &u32| match self.scalar() {
            "float" => format!("{:?}", f32::from_bits(bits)),
            "int" => (bits as i32).to_string(),
            _ => bits.to_string(),
        };
        format!("{}({})", self.scalar(), self.bits.iter().map(component).collect::<Vec<_>>().join(", "))
    }
}

impl Observed {
    pub fn filled_with(colour: [f32; 4]) -> Self {
        Self { colours: vec![colour.map(f32::to_bits).repeat((SIZE * SIZE) as usize)], ..Self::default() }
    }

    fn records(&self) -> Vec<Record<'_>> {
        let written = self.records.chunks(RECORD_WORDS).take_while(|words| words[0] != 0);
        written.map(|words| Record { header: words[0], bits: &words[4..][..(words[0] & 7) as usize] }).collect()
    }
}

fn agree(expected: u32, actual: u32, error: f32) -> bool {
    let (wanted, got) = (f32::from_bits(expected), f32::from_bits(actual));
    expected == actual || error > 0.0 && (wanted - got).abs() <= error * wanted.abs().max(1.0)
}

/// The lines of the shader that holds the probe, if there is one.
fn probe_lines(case: &Case) -> Vec<&str> {
    let mut sources = case.shaders.iter().map(|(_, source)| source);
    sources.find(|source| source.contains("#define put")).map_or(Vec::new(), |source| source.lines().collect())
}

/// Refuses a test whose reference run would agree with a translation that does nothing, or is undefined.
pub fn refuse_vacuous(case: &Case, expected: &Observed) -> Result<(), String> {
    let vacuous = |why: String| Err(format!("the test proves nothing: {why}"));
    let (records, lines) = (expected.records(), probe_lines(case));
    let reached: HashSet<_> = records.iter().map(Record::line).collect();
    for (line, number) in lines.iter().zip(1..) {
        let mut calls = line.match_indices('(').map(|(at, _)| line[..at].rsplit([' ', '{', ';']).next());
        let is_record = calls.any(|callee| RECORDERS.iter().any(|(name, _)| Some(*name) == callee));
        if is_record && !line.starts_with("#define") && !reached.contains(&number) {
            return vacuous(format!("`{}` never ran", line.trim()));
        }
    }
    let is_nan =
        |record: &&Record| record.scalar() == "float" && record.bits.iter().any(|&b| f32::from_bits(b).is_nan());
    if let Some(record) = records.iter().find(is_nan) {
        return vacuous(format!("`{}` is not a number", lines[record.line() - 1].trim()));
    }
    if !records.is_empty() && records.iter().flat_map(|record| record.bits).all(|&bits| bits == 0) {
        return vacuous("every record is zero".to_owned());
    }
    if let Some(target) = expected.colours.iter().position(|pixels| pixels.iter().all(|&bits| bits == 0)) {
        return vacuous(format!("nothing was drawn to target {target}"));
    }
    if records.is_empty() && expected.colours.is_empty() && expected.memory.is_empty() {
        return vacuous("nothing was written".to_owned());
    }
    Ok(())
}

pub fn compare(case: &Case, expected: &Observed, actual: &Observed) -> Result<(), String> {
    let mut differences = Vec::new();
    let (wanted, got, lines) = (expected.records(), actual.records(), probe_lines(case));
    for (wanted, got) in wanted.iter().zip(&got).filter(|(wanted, got)| !wanted.agrees_with(got)) {
        let line = lines[wanted.line() - 1].trim();
        let elsewhere = if wanted.line() == got.line() { "" } else { " from another line" };
        differences.push(format!("{line}  expected {}, got {}{elsewhere}", wanted.describe(), got.describe()));
    }
    if wanted.len() != got.len() {
        differences.push(format!("expected {} records, got {}", wanted.len(), got.len()));
    }

    let colour_error = if case.inexact_colours { INEXACT_COLOUR_ERROR } else { 0.0 };
    assert_eq!(expected.colours.len(), actual.colours.len());
    for (target, (wanted, got)) in expected.colours.iter().zip(&actual.colours).enumerate() {
        differences.extend(first_difference(&format!("colour target {target}"), wanted, got, colour_error));
    }
    let changed = |observed: &Observed| observed.memory.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    if changed(expected) != changed(actual) {
        differences.push(format!("expected changes to {:?}, got {:?}", changed(expected), changed(actual)));
    }
    for ((name, wanted), (_, got)) in expected.memory.iter().zip(&actual.memory) {
        differences.extend(first_difference(name, wanted, got, 0.0));
    }
    if differences.is_empty() {
        return Ok(());
    }
    Err(format!("{} values differ:\n{}", differences.len(), differences.join("\n")))
}

fn first_difference(name: &str, expected: &[u32], actual: &[u32], error: f32) -> Option<String> {
    let word = expected.iter().zip(actual).position(|(&wanted, &got)| !agree(wanted, got, error))?;
    let show = |bits: u32| format!("{:?} ({bits:#x})", f32::from_bits(bits));
    Some(format!("{name}, word {word}: expected {}, got {}", show(expected[word]), show(actual[word])))
}
