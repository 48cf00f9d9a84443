//! Antialiased points and lines.

use glslate::emulation::{OwnUniform, Smoothing};
use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;
use test_support::vulkan::gl::{Call, open_gpu};

use crate::rig::{Rig, assert_near, link, state};

const WHITE: &str = "out vec4 c; void main() { c = vec4(1); }";

#[test]
fn a_point_fades_at_its_rim_and_has_no_corners() {
    let program = link("void main() { gl_Position = vec4(0.125, 0.125, 0, 1); gl_PointSize = 7; }", WHITE);
    let gpu = open_gpu();
    let rig = Rig::new(&gpu, &program, state(|state| state.emulation.smoothing = Some(Smoothing::Points)));
    rig.draw(&Call::arrays(Topology::POINT_LIST, 0, 1));
    assert_near(rig.pixel(4, 4), [1.0; 4]);
    assert_near(rig.pixel(7, 6), [1.0, 1.0, 1.0, 4.0 - 13f32.sqrt()]);
    assert_eq!(rig.pixel(7, 7), [0.0; 4]);
}

#[test]
fn a_line_has_the_alpha_of_the_share_that_it_covers() {
    // Its middle is a quarter of a pixel above the centres of row 4.
    let program = link("void main() { gl_Position = 2 * vec4(gl_VertexID * 2 - 1, 0.1875, 0, 1); }", WHITE);
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, state(|state| state.emulation.smoothing = Some(Smoothing::Lines)));
    rig.set(OwnUniform::Viewport, &[0.0f32, 0.0, 8.0, 8.0]);
    rig.set(OwnUniform::LineWidth, &[1.0f32]);
    rig.draw(&Call::arrays(Topology::LINE_LIST, 0, 2));
    assert_near(rig.pixel(3, 4), [1.0, 1.0, 1.0, 0.75]);
}
