//! The device's first work, and the process's end.
//!
//! A driver makes some of its statics at their first use, and `exit` destroys those before it runs any handler that was
//! registered earlier. Its threads, and ours that call it, must be idle by then.

use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Once, OnceLock, RwLock};

use ash::vk;

use super::faults::is_lost;
use super::table::Owner;
use super::{gpu, saving};
use crate::backend::{Outcome, Region, SizedFormat, Target, TextureSpec};
use crate::gl;

/// A forked child has none of the driver's threads.
static PROCESS: OnceLock<u32> = OnceLock::new();

/// How often the device has come to rest.
static RESTS: AtomicU64 = AtomicU64::new(0);
/// Shared by the work that runs under a [`Permit`].
static WORKING: RwLock<()> = RwLock::new(());

/// Lets a compiler thread call the driver, unless the device has come to rest since.
#[derive(Clone, Copy)]
pub struct Permit(u64);

impl Permit {
    pub fn new() -> Option<Self> {
        (is_own_process() && !is_lost()).then(|| Self(RESTS.load(Ordering::SeqCst)))
    }

    pub fn run<T>(self, work: impl FnOnce() -> T) -> Option<T> {
        static AFTER_FIRST_WORK: Once = Once::new();
        let _working = WORKING.read();
        let value = (self.0 == RESTS.load(Ordering::SeqCst)).then(work)?;
        // The driver's compiler has made its statics now.
        AFTER_FIRST_WORK.call_once(rest_at_exit);
        Some(value)
    }
}

fn is_own_process() -> bool {
    PROCESS.get() == Some(&std::process::id())
}

/// Clears a texel and reads it back.
fn try_device() -> Outcome {
    let (format, size) = (SizedFormat(gl::RGBA8), [1; 3]);
    let spec = TextureSpec { target: Target::D2, format, size, levels: 1, samples: 0, fixed_sample_locations: true };
    let mut gpu = gpu();
    let texture = gpu.create_texture(Owner::BACK_END, &spec)?;
    let image = gpu.part(texture).image;
    gpu.settle(image)?;
    gpu.download(image, Region::whole(0, 0, size), vk::ImageAspectFlags::COLOR, 4)?;
    gpu.destroy_texture(texture);
    Ok(())
}

/// Shows that the device works, and has the driver make its statics before any exit handler that uses GL is registered.
pub fn begin() -> Result<(), String> {
    if try_device().is_err() || is_lost() {
        return Err("the Vulkan device fails its first commands".to_owned());
    }
    PROCESS.get_or_init(std::process::id);
    rest_at_exit();
    Ok(())
}

fn rest_at_exit() {
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(come_to_rest) };
}

extern "C" fn come_to_rest() {
    if is_own_process() {
        let _ = catch_unwind(|| {
            RESTS.fetch_add(1, Ordering::SeqCst);
            drop(WORKING.write());
            gpu().stream.wait_for_submitted();
            saving::save_now();
        });
    }
}

/// In `exit`, the calling thread's locals end before any static.
pub fn wait_at_this_threads_end() {
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            come_to_rest();
        }
    }
    thread_local!(static GUARD: Guard = const { Guard });
    let _ = GUARD.try_with(|_| ());
}
