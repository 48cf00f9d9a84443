#![no_main]

use glslate_fuzz::{cache, mutate, plant};

libfuzzer_sys::fuzz_target!(init: plant("cache", cache::seeds()), |input: &[u8]| cache::run(input));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::in_place(mutate::entry, buffer, size, most, seed)
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
});
