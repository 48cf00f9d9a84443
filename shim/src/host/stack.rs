//! Stack for the host's compiler, which recurses over a shader on the thread that links it or draws with it.

use crate::error;

/// Enough for the most branches that a stage may have, all nested. Only the pages that are touched cost memory.
const AMPLE_BYTES: usize = 32 << 20;

/// llvmpipe takes about 500 bytes for each level, and an application's thread may have as little as 256 KiB.
const MOST_SHALLOW_LEVELS: usize = 200;

/// Where to call the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stack {
    #[default]
    Callers,
    /// A new one, at the price of a few system calls.
    Ample,
}

impl Stack {
    /// The stack to draw on with this code: drivers compile again at a draw, for the state that they find.
    pub fn for_drawing<'s>(stages: impl IntoIterator<Item = &'s str>) -> Self {
        if stages.into_iter().any(|essl| inlined_nesting(essl) > MOST_SHALLOW_LEVELS) {
            Self::Ample
        } else {
            Self::Callers
        }
    }

    #[inline]
    pub fn run<T>(self, host_calls: impl FnOnce() -> T) -> T {
        match self {
            Self::Callers => host_calls(),
            // A debug callback into a virtual machine would take the strange stack for an overflow.
            Self::Ample => error::unheard(|| stacker::grow(AMPLE_BYTES, host_calls)),
        }
    }
}

/// How deep blocks can nest once calls are inlined, which is at most as deep as all functions inside one another.
fn inlined_nesting(essl: &str) -> usize {
    let (mut depth, mut deepest, mut total) = (0_usize, 0, 0);
    for brace in essl.matches(['{', '}']) {
        if brace == "{" {
            deepest = deepest.max(depth);
            depth += 1;
        } else {
            depth = depth.saturating_sub(1);
        }
        if depth == 0 {
            total += std::mem::take(&mut deepest);
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_deepest_block_of_each_function_counts() {
        assert_eq!(inlined_nesting("struct S { }; f() { { } { { } } { } } g() { } main() { { } }"), 3);
    }
}
