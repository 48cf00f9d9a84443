//! Reading and writing, and input that is not what it should be.

use glslate::passes::{self, Module, Split};
use test_support::tools;

use crate::listing::compile;

/// Gives every pass something to do.
pub const BUSY_SHADER: &str = "layout(binding = 0) uniform U { mat2 turn; vec4 v[2]; } u;
    layout(binding = 1) uniform sampler2D maps[2][2];
    struct S { vec2 a; };
    layout(location = 0, xfb_offset = 0) out B { vec4 m; S s[2]; } b;
    void main() { b.m = textureLod(maps[1][0], u.turn[1], 0.0) * u.v[1]; b.s[gl_BaseVertex].a = vec2(1); }";

#[test]
fn a_module_is_written_back_as_it_was_read_in_either_byte_order() {
    let source = format!("#version 460\n{BUSY_SHADER}");
    for debug in ["-g0", "-g", "-gVS"] {
        let bytes = tools::run("glslangValidator", &["-V", debug, "-o", "out"], "in.vert", source.as_bytes()).unwrap();
        let swapped: Vec<u8> = bytes.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
        assert_eq!(Module::from_bytes(&bytes).unwrap().to_bytes(), bytes);
        assert_eq!(Module::from_bytes(&swapped).unwrap().to_bytes(), bytes);
    }
}

#[test]
fn malformed_input_says_what_is_wrong() {
    const MEMORY_MODEL: [u32; 3] = [3 << 16 | 14, 0, 1];
    const STRUCT: u32 = 3 << 16 | 30;
    let with = |version: u32, bound: u32, rest: &[u32]| {
        [&[0x0723_0203, version, 0, bound, 0], &MEMORY_MODEL[..], rest].concat()
    };
    let deep: Vec<u32> = [2 << 16 | 30, 1].into_iter().chain((2..300).flat_map(|id| [STRUCT, id, id - 1])).collect();
    let cases = [
        (vec![], "header"),
        (vec![0x7265_7623; 8], "header"),
        (with(0x1_07_00, 9, &[]), "version 1.7"),
        (with(0x1_00_00, u32::MAX, &[]), "id bound"),
        (with(0x1_00_00, 9, &[0]), "cut short"),
        (with(0x1_00_00, 9, &[1 << 16 | 9]), "opcode 9 is unknown"),
        (with(0x1_00_00, 9, &[2 << 16 | 21, 1]), "OpTypeInt lacks an operand"),
        (with(0x1_00_00, 9, &[2 << 16 | 17, 1]), "OpCapability is out of order"),
        (with(0x1_00_00, 9, &[STRUCT, 9, 1]), "outside the id bound"),
        (with(0x1_00_00, 9, &[STRUCT, 1, 2]), "never defined"),
        (with(0x1_00_00, 9, &[STRUCT, 1, 1]), "used before it is declared"),
        (with(0x1_00_00, 9, &[STRUCT, 1, 1, STRUCT, 1, 1]), "defined twice"),
        (with(0x1_00_00, 300, &deep), "nested more than 255"),
    ];
    for (words, reason) in cases {
        let error = Module::from_words(&words).unwrap_err().to_string();
        assert!(error.contains(reason), "{error:?} does not say {reason:?}");
    }
    let ragged = [compile("vert", BUSY_SHADER).to_bytes(), vec![0]].concat();
    assert!(Module::from_bytes(&ragged).unwrap_err().to_string().contains("multiple of four"));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let words = compile("vert", BUSY_SHADER).to_words();
    // Up to its entry point, a prefix can be a well-formed module with nothing in it.
    let entry_point = words.iter().position(|word| word & 0xFFFF == 15 && word >> 16 > 3).unwrap();
    for length in entry_point + 1..words.len() {
        assert!(Module::from_words(&words[..length]).is_err(), "{length} of {} words", words.len());
    }
}

#[test]
fn no_damaged_word_makes_a_pass_panic_or_change_half_a_module() {
    let words = compile("vert", BUSY_SHADER).to_words();
    let all_passes: [fn(&mut [Module]) -> _; 5] = [
        |stages| passes::flatten_xfb_blocks(stages, &["B"], &mut []),
        passes::zero_base_vertex,
        |stages| passes::ubo_to_push_constants(stages, "U", 128),
        passes::legalize_multidim_array,
        |stages| passes::split_descriptors(stages, Split::All),
    ];
    let mut survivors = 0;
    for (position, &word) in words.iter().enumerate() {
        for wrong in
            [0, u32::MAX, word ^ 1, word.wrapping_add(2), word.wrapping_sub(1 << 16), position as u32 % words[3]]
        {
            let mut damaged = words.clone();
            damaged[position] = wrong;
            let Ok(module) = Module::from_words(&damaged) else { continue };
            survivors += 1;
            let mut stages = [module];
            for pass in all_passes {
                let before = stages[0].to_words();
                let changed = pass(&mut stages) == Ok(passes::Outcome::Changed);
                assert!(changed || stages[0].to_words() == before, "word {position} as {wrong}");
            }
        }
    }
    assert!(survivors > 1000, "only {survivors} damaged modules reached the passes");
}

#[test]
fn decoration_groups_cannot_multiply_without_bound() {
    const GROUP: u32 = 1;
    let start = [0x0723_0203, 0x1_00_00, 0, 9, 0, 3 << 16 | 14, 0, 1];
    let decorations = [3 << 16 | 71, GROUP, 0].repeat(20_000);
    let group = [2 << 16 | 73, GROUP, 20_002 << 16 | 74, GROUP];
    let words = [&start[..], &decorations, &group, &[2; 20_000], &[2 << 16 | 20, 2]].concat();
    assert!(Module::from_words(&words).unwrap_err().to_string().contains("decoration groups stand for more than"));
}

#[test]
fn a_block_that_would_be_copied_too_often_is_declined() {
    let members: String = (0..100).map(|index| format!("float m{index};")).collect();
    let returns = "if (n == 1) return;".repeat(700);
    let source = format!(
        "layout(location = 0) out B {{ {members} }} b; layout(location = 0) in int n; void main() {{ b.m0 = 1.0; {returns} }}"
    );
    let outcome = passes::flatten_xfb_blocks(&mut [compile("vert", &source)], &["B"], &mut []);
    assert_eq!(outcome, Ok(passes::Outcome::Declined("the members would be copied in more than 65536 places".into())));
}
