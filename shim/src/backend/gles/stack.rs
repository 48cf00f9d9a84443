//! Stack for the host's compiler, which recurses over a shader on the thread that links it or draws with it.

use corosensei::stack::DefaultStack;
use glslate::Facts;
use parking_lot::Mutex;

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
    pub fn for_code(facts: Facts) -> Self {
        Self { nesting: facts.nesting as usize, operations: facts.operations as usize }
    }

    /// Calls the host on a stack of ours.
    #[inline(never)]
    pub fn run_on_ample<T>(self, host_calls: impl FnOnce() -> T) -> T {
        let bytes = AMPLE_BYTES + self.operations * LINK_BYTES_AN_OPERATION;
        let spare = SPARE.lock().take().filter(|(_, size)| *size >= bytes);
        let (mut stack, size) = spare.unwrap_or_else(|| (DefaultStack::new(bytes).expect("memory for a stack"), bytes));
        let value = corosensei::on_stack(&mut stack, host_calls);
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
