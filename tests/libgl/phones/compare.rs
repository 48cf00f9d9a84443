//! Judges a scenario's readings against the stated values and the reference.

use crate::scenario::{Number, Reading, Readings, Tolerance};

/// What is wrong with the reference's own readings, or makes them prove nothing.
pub fn faults_of_reference(reference: &Readings) -> Vec<String> {
    let mut faults = reference.mishaps.clone();
    if reference.taken.iter().all(|reading| is_blank(right_values(reading))) {
        faults.push("it reads only zeros".into());
    }
    for reading in &reference.taken {
        let fault = gl_error(reading).or_else(|| match &reading.stated {
            Some(stated) => difference(reading, stated),
            None => is_blank(&reading.found).then(|| "only zeros".into()),
        });
        faults.extend(fault.map(|fault| format!("{}: {fault}", reading.label)));
    }
    faults
}

/// What is wrong with the libGL's readings.
pub fn faults(found: &Readings, reference: &Readings) -> Vec<String> {
    let mut faults = found.mishaps.clone();
    if faults.is_empty() && found.taken.len() != reference.taken.len() {
        faults.push(format!("{} readings, where desktop GL has {}", found.taken.len(), reference.taken.len()));
    }
    for (reading, reference) in found.taken.iter().zip(&reference.taken) {
        let fault = gl_error(reading).or_else(|| difference(reading, right_values(reference)));
        faults.extend(fault.map(|fault| format!("{}: {fault}", reading.label)));
    }
    faults
}

fn right_values(reference: &Reading) -> &[Number] {
    reference.stated.as_ref().unwrap_or(&reference.found)
}

fn is_blank(values: &[Number]) -> bool {
    values.iter().all(|value| value.get() == 0.0 || value.get().is_nan())
}

fn gl_error(reading: &Reading) -> Option<String> {
    (reading.error != glow::NO_ERROR).then(|| format!("GL error {:#06x}", reading.error))
}

fn is_near(found: &[Number], right: &[Number], index: usize, tolerance: Tolerance) -> bool {
    let (found, right) = (found[index].get(), right[index].get());
    if !right.is_finite() {
        return found == right || (found.is_nan() && right.is_nan());
    }
    (found - right).abs() <= f64::from(tolerance.0[index % 4]) * right.abs().max(1.0)
}

/// Describes the first group of four values, which is a texel in most readings, that has a wrong one.
fn difference(reading: &Reading, right: &[Number]) -> Option<String> {
    let count = right.len();
    if reading.found.len() != count {
        return Some(format!("{} values instead of {count}", reading.found.len()));
    }
    let wrong = Vec::from_iter((0..count).filter(|&index| !is_near(&reading.found, right, index, reading.tolerance)));
    let first = *wrong.first()?;
    let shown = |values: &[Number]| {
        let group = values.chunks(4).nth(first / 4).unwrap();
        Vec::from_iter(group.iter().map(|value| show(value.get()))).join(" ")
    };
    Some(format!(
        "[{}] is ({}), not ({}) within {:.1e}; {} of {count} values differ",
        first / 4,
        shown(&reading.found),
        shown(right),
        reading.tolerance.0[first % 4],
        wrong.len(),
    ))
}

fn show(value: f64) -> String {
    let is_32_bit_integer = value.fract() == 0.0 && value.abs() <= f64::from(u32::MAX);
    if is_32_bit_integer { value.to_string() } else { format!("{:?}", value as f32) }
}
