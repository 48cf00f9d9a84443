//! The values of subroutine uniforms. They are the context's, and last only until the program in use changes.

use glslate::Stage;
use glslate::reflect::SubroutineUniform;

/// The uniform that stands for a subroutine uniform in a variant.
#[derive(Clone, Copy)]
pub struct Selector {
    stage: Stage,
    location: u32,
    len: u32,
    default: u32,
}

impl From<&SubroutineUniform> for Selector {
    fn from(uniform: &SubroutineUniform) -> Self {
        let (len, default) = (uniform.array_len.unwrap_or(1), uniform.compatible.first().copied().unwrap_or(0));
        Self { stage: uniform.stage, location: uniform.location, len, default }
    }
}

/// For each stage that the application has chosen for, a subroutine's index at each location.
#[derive(Default)]
pub struct Choices(Vec<(Stage, Vec<u32>)>);

impl Choices {
    pub fn set(&mut self, stage: Stage, indices: &[u32]) {
        self.0.retain(|(other, _)| *other != stage);
        self.0.push((stage, indices.to_vec()));
    }

    /// Gives whether there were any.
    #[inline]
    pub fn forget(&mut self) -> bool {
        let had_any = !self.0.is_empty();
        self.0.clear();
        had_any
    }

    /// The index that each element has.
    pub fn of(&self, Selector { stage, location, len, default }: Selector) -> impl Iterator<Item = u32> {
        let chosen = self.0.iter().find(|(own, _)| *own == stage).map_or(&[][..], |(_, indices)| indices);
        (location..location + len).map(move |location| chosen.get(location as usize).copied().unwrap_or(default))
    }
}
