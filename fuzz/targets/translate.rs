#![no_main]

use glslate_fuzz::{mutate, plant, translate};

libfuzzer_sys::fuzz_target!(init: plant("translate", translate::seeds()), |input: &[u8]| translate::run(input));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::in_place(mutate::glsl, buffer, size, most, seed)
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
});
