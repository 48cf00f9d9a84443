//! What a translation tells its driver: where the uniforms of glslate's own lie, and its facts.

use glslate::emulation::{OwnUniform, Smoothing};
use glslate::{GlState, Program, PushConstantBlock, Spirv, TranslateOptions};

use crate::rig::{link, state, validate};

fn translated(program: &Program, state: GlState) -> Spirv {
    let spirv = program.to_spirv(&TranslateOptions::default().gl_state(state)).unwrap();
    validate(&spirv);
    spirv
}

fn moving_by_draw() -> Program {
    let vertex = "uniform mat4 m; void main() { gl_Position = m[3] * gl_DrawID; }";
    link(vertex, "out vec4 c; void main() { c = vec4(1); }")
}

#[test]
fn a_few_still_fit_in_push_constants() {
    let state = state(|state| (state.emulation.offsets_draw_id, state.emulation.takes_turns) = (true, true));
    let spirv = translated(&moving_by_draw(), state);
    assert_eq!(spirv.own_uniforms, [(OwnUniform::DrawId, 64), (OwnUniform::Numbering, 80), (OwnUniform::Planes, 96)]);
    assert_eq!((spirv.loose_bytes, spirv.push_constants), (112, Some(PushConstantBlock::Loose)));
}

#[test]
fn the_others_make_way_for_those_with_fixed_places() {
    use OwnUniform::*;
    let state = state(|state| {
        (state.clip_planes, state.point_size_uniform) = (1, true);
        (state.emulation.offsets_draw_id, state.emulation.depth_clamp) = (true, true);
        (state.emulation.smoothing, state.emulation.takes_turns) = (Some(Smoothing::Lines), true);
    });
    let spirv = translated(&moving_by_draw(), state);
    let expected = [
        (ClipPlanes, 64),
        (PointSize, 192),
        (DrawId, 196),
        (LineWidth, 200),
        (Viewport, 208),
        (DepthClamp, 224),
        (Numbering, 256),
        (Planes, 272),
    ];
    assert_eq!((&spirv.own_uniforms[..], spirv.loose_bytes), (&expected[..], 288));
}

#[test]
fn options_that_a_program_has_no_use_for_change_nothing() {
    let program = link("uniform vec4 p; void main() { gl_Position = p; }", "out vec4 c; void main() { c = vec4(1); }");
    let all = state(|state| {
        let emulation = &mut state.emulation;
        (emulation.offsets_draw_id, emulation.stores_captures) = (true, true);
        (emulation.one_d_as_2d, emulation.reads_copies) = (true, true);
    });
    assert_eq!(translated(&program, all), translated(&program, GlState::default()));
}

#[test]
fn only_the_programs_own_varyings_count_as_flat() {
    let vertex = "void main() { gl_Position = gl_FrontColor = gl_Vertex; }";
    let program = link(vertex, "void main() { gl_FragColor = gl_Color; }");
    assert!(!translated(&program, state(|state| state.emulation.takes_turns = true)).facts.has_flat_varyings);
    assert!(translated(&program, state(|state| state.flat_color = true)).facts.has_flat_varyings);
}
