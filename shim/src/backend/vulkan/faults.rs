//! The driver's failures. Each kind gets one line in the log.

use std::sync::atomic::{AtomicBool, Ordering};

use ash::prelude::VkResult;
use ash::vk;

use crate::backend::{Fault, Outcome};
use crate::error::log_safely;

static IS_LOST: AtomicBool = AtomicBool::new(false);

/// Once the device is lost, nothing more is submitted, and all work counts as done.
#[inline]
pub fn is_lost() -> bool {
    IS_LOST.load(Ordering::Relaxed)
}

/// `doing` goes after "while".
pub fn lose_device(doing: &str, error: vk::Result) -> Fault {
    if !IS_LOST.swap(true, Ordering::Relaxed) {
        log_safely(|| tracing::error!("the Vulkan device was lost while {doing} ({error:?}); nothing more is drawn"));
    }
    Fault::DeviceLost
}

pub fn out_of_memory(doing: &str) -> Fault {
    static IS_LOGGED: AtomicBool = AtomicBool::new(false);
    if !IS_LOGGED.swap(true, Ordering::Relaxed) {
        log_safely(|| tracing::error!("the Vulkan device ran out of memory while {doing}"));
    }
    Fault::OutOfMemory
}

/// For a call that has no other failures than these two.
pub fn check<T>(result: VkResult<T>, doing: &str) -> Outcome<T> {
    result.map_err(|error| match error {
        vk::Result::ERROR_DEVICE_LOST => lose_device(doing, error),
        _ => out_of_memory(doing),
    })
}
