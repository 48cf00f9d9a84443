//! Work groups that are larger than a phone's, in invocations or in shared memory, on both back ends; and whole
//! programs with storage, emulated and not.

#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "these tests call a driver")]

mod compute;
mod dispatches;
mod draw;
mod folder;
mod generated;
mod inputs;
mod values;
