#![no_main]

use glslate_fuzz::{cache, plant};

libfuzzer_sys::fuzz_target!(init: plant("cache", cache::seeds()), |input: &[u8]| cache::run(input));
