//! The compatibility profile's alpha test.

use borsh::{BorshDeserialize, BorshSerialize};

/// Which fragments pass, by how their alpha compares with the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct AlphaTest {
    /// Those whose alpha is less.
    pub less: bool,
    /// Those whose alpha is the same.
    pub equal: bool,
    /// Those whose alpha is greater.
    pub greater: bool,
    /// For a fixed-point draw buffer, its greatest integer. Alpha is then clamped and rounded to that scale first.
    pub steps: Option<u16>,
}

impl AlphaTest {
    /// What [`OwnUniform::AlphaReference`](super::OwnUniform::AlphaReference) holds for `glAlphaFunc`'s value.
    pub fn reference(self, value: f32) -> f32 {
        self.steps.map_or(value, |steps| (value.clamp(0.0, 1.0) * f32::from(steps) + 0.5).floor())
    }
}
