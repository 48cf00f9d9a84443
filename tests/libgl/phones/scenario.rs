//! A scenario, and the readings that it takes.

use borsh::{BorshDeserialize, BorshSerialize};
use test_support::egl::Profile;

/// Plain desktop GL that starts in a new context and records what it reads back.
pub struct Scenario {
    pub name: String,
    pub profile: Profile,
    pub run: Box<dyn Fn(&mut Readings)>,
}

impl Scenario {
    pub fn new(name: impl Into<String>, run: impl Fn(&mut Readings) + 'static) -> Self {
        Self { name: name.into(), profile: Profile::Core, run: Box::new(run) }
    }

    pub fn in_compatibility_profile(self) -> Self {
        Self { profile: Profile::Compatibility, ..self }
    }
}

/// Scenarios that are named after their functions.
macro_rules! scenarios {
    ($($function:ident),* $(,)?) => { vec![$($crate::scenario::Scenario::new(stringify!($function), $function)),*] };
}

/// The scenario of a function for each of several formats.
macro_rules! for_formats {
    ($function:ident, $formats:expr) => {
        $formats.into_iter().map(|format: $crate::formats::Format| {
            let name = format!("{}/{}", stringify!($function), format.name);
            $crate::scenario::Scenario::new(name, move |seen| $function(seen, format))
        })
    };
}

/// An `f64` as its bits, since borsh refuses a NaN. It holds every 32-bit integer and float exactly.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub struct Number(u64);

impl Number {
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// A number, or nested lists of them.
pub trait Numbers {
    fn numbers(&self) -> Vec<Number>;
}

impl Numbers for f64 {
    fn numbers(&self) -> Vec<Number> {
        vec![Number(self.to_bits())]
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    fn numbers(&self) -> Vec<Number> {
        self.iter().flat_map(T::numbers).collect()
    }
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn numbers(&self) -> Vec<Number> {
        self.iter().flat_map(T::numbers).collect()
    }
}

impl<T: Numbers> Numbers for &T {
    fn numbers(&self) -> Vec<Number> {
        T::numbers(self)
    }
}

/// How far each of four channels may be from the right value. Above one, it is relative to that value.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub struct Tolerance(pub [f32; 4]);

impl From<f32> for Tolerance {
    fn from(distance: f32) -> Self {
        Self([distance; 4])
    }
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Reading {
    pub label: String,
    pub found: Vec<Number>,
    /// The specification's value. Without it, the right value is Mesa's.
    pub stated: Option<Vec<Number>>,
    pub tolerance: Tolerance,
    /// What `glGetError` gave for the calls since the last reading.
    pub error: u32,
}

impl Reading {
    pub fn is(&mut self, stated: impl Numbers) -> &mut Self {
        self.stated = Some(stated.numbers());
        self
    }

    /// States one value, or one texel, for the whole reading.
    pub fn is_all(&mut self, stated: impl Numbers) -> &mut Self {
        self.stated = Some(stated.numbers().into_iter().cycle().take(self.found.len()).collect());
        self
    }

    pub fn within(&mut self, tolerance: impl Into<Tolerance>) -> &mut Self {
        self.tolerance = tolerance.into();
        self
    }
}

/// All that one run of a scenario gave.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Readings {
    pub taken: Vec<Reading>,
    /// Panics, a crash, or a GL error after the last reading.
    pub mishaps: Vec<String>,
}

impl Readings {
    /// Records values, which must be exact unless the reading is then given a tolerance.
    pub fn read(&mut self, label: impl Into<String>, found: impl Numbers) -> &mut Reading {
        self.taken.push(Reading {
            label: label.into(),
            found: found.numbers(),
            stated: None,
            tolerance: Tolerance::default(),
            error: call!(glGetError() -> u32),
        });
        self.taken.last_mut().unwrap()
    }
}
