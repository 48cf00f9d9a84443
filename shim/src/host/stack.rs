//! Stack for the host's compiler, which recurses over a shader on the thread that links it or draws with it.

use corosensei::stack::DefaultStack;
use glslate::Essl;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::error;

/// Enough for the most branches that a stage may have, all nested. Only the pages that are touched cost memory.
const AMPLE_BYTES: usize = 32 << 20;

/// llvmpipe takes about 500 bytes for each level, and an application's thread may have as little as 256 KiB.
const MOST_SHALLOW_LEVELS: usize = 200;

/// What Mesa may take for each operation, when all form one chain.
const LINK_BYTES_AN_OPERATION: usize = 1 << 10;
const DRAW_BYTES_AN_OPERATION: usize = 128;
/// What a draw takes beside that.
const DRAW_BYTES: usize = 64 << 10;

/// A caller has this much for any driver, so its stack is not measured.
const UNASKED_BYTES: usize = 96 << 10;

/// A Java thread's stack. On Android the real size is not known.
const USUAL_BYTES: usize = 1 << 20;

/// The last stack that was used, and its size. Mapping one for each draw would cost more than the draw.
static SPARE: Mutex<Option<(DefaultStack, usize)>> = Mutex::new(None);

/// What a program's code may ask of the stack, once its calls are inlined.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stack {
    nesting: usize,
    operations: usize,
}

impl Stack {
    pub fn for_code(essl: &Essl) -> Self {
        let most = |measure: fn(&str) -> usize| essl.stages.iter().map(|(_, text)| measure(text)).max().unwrap_or(0);
        Self { nesting: most(inlined_nesting), operations: most(inlined_operations) }
    }

    /// Calls the host on a stack of ours.
    #[inline(never)]
    pub fn run_on_ample<T>(self, host_calls: impl FnOnce() -> T) -> T {
        let bytes = AMPLE_BYTES + self.operations * LINK_BYTES_AN_OPERATION;
        let spare = SPARE.lock().take().filter(|(_, size)| *size >= bytes);
        let (mut stack, size) = spare.unwrap_or_else(|| (DefaultStack::new(bytes).expect("memory for a stack"), bytes));
        // A debug callback into a virtual machine would take the strange stack for an overflow.
        let value = error::unheard(|| corosensei::on_stack(&mut stack, host_calls));
        *SPARE.lock() = Some((stack, size));
        value
    }

    /// For a draw or a dispatch, where drivers compile again for the state that they find.
    #[inline]
    pub fn run<T>(self, host_calls: impl FnOnce() -> T) -> T {
        let needed = DRAW_BYTES + self.operations * DRAW_BYTES_AN_OPERATION;
        let fits = || needed <= UNASKED_BYTES || needed <= stacker::remaining_stack().unwrap_or(USUAL_BYTES);
        if self.nesting <= MOST_SHALLOW_LEVELS && fits() {
            return host_calls();
        }
        self.run_on_ample(host_calls)
    }
}

/// The name before each `(` that has one.
fn callees(line: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let names = line.match_indices('(').map(move |(end, _)| &line[line[..end].trim_end_matches(is_in_name).len()..end]);
    names.filter(|name| !name.is_empty())
}

/// About how many operations the largest function has, with its callees' at each call. Only bodies are indented.
fn inlined_operations(essl: &str) -> usize {
    let (mut sizes, mut function) = (FxHashMap::<&str, usize>::default(), "");
    for line in essl.lines() {
        if !line.starts_with(' ') {
            function = callees(line).next().unwrap_or(function);
            continue;
        }
        let calls: usize = callees(line).map(|callee| sizes.get(callee).copied().unwrap_or(1)).sum();
        let operators = line.bytes().filter(|byte| b"+-*/%&|^<>?~[".contains(byte)).count();
        *sizes.entry(function).or_default() += calls + operators;
    }
    sizes.into_values().max().unwrap_or(0)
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

    #[test]
    fn each_call_counts_as_its_callee() {
        let essl = "float f(float x)\n{\n    return (x + x) * sin(x);\n}\nvoid main()\n{\n    c = f(a) - f(b);\n}\n";
        assert_eq!(inlined_operations(essl), 7);
    }
}
