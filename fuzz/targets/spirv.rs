#![no_main]

use glslate_fuzz::{mutate, plant, spirv};

libfuzzer_sys::fuzz_target!(init: plant("spirv", spirv::seeds()), |input: &[u8]| spirv::run(input));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::in_place(mutate::spirv, buffer, size, most, seed)
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
});
