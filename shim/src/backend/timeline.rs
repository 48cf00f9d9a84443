//! Handing work to the GPU, and learning what it has done.

use super::{Fault, FenceId, QueryId, Resource};

pub trait Timeline {
    /// One query of each kind may run at a time. A timestamp is taken at once, and needs no end.
    fn begin_query(&mut self, kind: QueryKind) -> QueryId;

    fn end_query(&mut self, query: QueryId);

    /// None if the GPU has not got so far, and `wait` is false.
    fn query_result(&mut self, query: QueryId, wait: bool) -> Option<u64>;

    /// The GPU's clock now, in nanoseconds. It needs `TIMER_QUERY`.
    fn time(&mut self) -> u64;

    /// Marks the end of the work so far.
    fn fence(&mut self) -> Result<FenceId, Fault>;

    /// Whether the GPU has passed the fence, after the wait.
    fn wait(&mut self, fence: FenceId, wait: Wait) -> bool;

    /// Hands the GPU all the work so far and, if asked to, waits for its end.
    fn submit(&mut self, wait: bool);

    fn destroy(&mut self, resource: Resource);

    /// Whether the device has been reset.
    fn is_lost(&mut self) -> bool;

    /// A fault of an operation that could not report it, since the last call.
    fn take_fault(&mut self) -> Option<Fault>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryKind {
    /// Other than zero if any sample passed. With `EXACT_SAMPLES`, their number.
    Occlusion,
    /// It needs `COUNTS_PRIMITIVES`.
    Generated,
    Written,
    /// These two need `TIMER_QUERY`.
    Elapsed,
    Timestamp,
}

#[derive(Clone, Copy)]
pub enum Wait {
    /// The thread waits for at most so long.
    Thread { nanoseconds: u64, submits: bool },
    /// Only this context's later work waits.
    Gpu,
}
