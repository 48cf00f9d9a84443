//! Indirect draws give the right bases, and read nothing back unless they must.

use glow::HasContext;
use test_support::phone::Phone;
use test_support::process::{own_tests, pass};
use test_support::setup::{Host, Setup};

use crate::harness::{Gl, gl_tests};

/// Each draw colours the column of its number with its bases.
const BASES: &str = "#version 460
    flat out vec4 found;
    void main() {
        int corner = gl_VertexID - gl_BaseVertex;
        found = vec4(gl_BaseVertex, gl_BaseInstance, 0, 255) / 255.0;
        gl_Position = vec4(gl_DrawID * 0.5 - 1.0 + corner % 2 * 0.5, corner / 2 * 4 - 1, 0, 1);
    }";

/// The same, with a value from an instanced array for the base instance.
const INSTANCED: &str = "#version 460
    layout(location = 0) in float picked;
    flat out vec4 found;
    void main() {
        found = vec4(0, picked, 0, 255) / 255.0;
        gl_Position = vec4(gl_DrawID * 0.5 - 1.0 + gl_VertexID % 2 * 0.5, gl_VertexID / 2 * 4 - 1, 0, 1);
    }";

const FRAGMENT: &str = "#version 330\nflat in vec4 found; out vec4 colour; void main() { colour = found; }";

/// Count, instances, first index, base vertex, base instance, and a word between commands.
type IndexedCommand = [u32; 6];

unsafe fn new_buffer(gl: &Gl, target: u32, bytes: &[u8]) -> glow::Buffer {
    // SAFETY: the context is current.
    unsafe {
        let buffer = gl.create_buffer().unwrap();
        gl.bind_buffer(target, Some(buffer));
        gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
        buffer
    }
}

/// Draws two commands, which follow one that is skipped. Gives the red and green of their columns.
unsafe fn draw_two(gl: &Gl) -> [[u8; 2]; 2] {
    // SAFETY: the context is current, and this is the command's signature.
    unsafe {
        let stride = size_of::<IndexedCommand>();
        new_buffer(gl, glow::ELEMENT_ARRAY_BUFFER, &[9, 0, 1, 2]);
        call!(glMultiDrawElementsIndirect(glow::TRIANGLES, glow::UNSIGNED_BYTE, stride, 2, stride as i32));
        let pixels = gl.take_pixels();
        [0, 1].map(|column| [pixels[column][0], pixels[column][1]])
    }
}

fn commands(bases: [[u32; 2]; 2]) -> Vec<u8> {
    let [first, second] = bases.map(|[vertex, instance]| [3, 1, 1, vertex, instance, 99]);
    bytemuck::cast_slice::<IndexedCommand, _>(&[[0; 6], first, second]).to_vec()
}

/// Binds an instanced array, and a buffer of commands that stays mapped.
unsafe fn mapped_commands(gl: &Gl) -> &'static mut [u8] {
    // SAFETY: the context is current, and the map is as long as was asked.
    unsafe {
        gl.program(INSTANCED, FRAGMENT);
        new_buffer(gl, glow::ARRAY_BUFFER, &[10, 20, 30, 40]);
        gl.vertex_attrib_pointer_f32(0, 1, glow::UNSIGNED_BYTE, false, 0, 0);
        gl.vertex_attrib_divisor(0, 1);
        gl.enable_vertex_attrib_array(0);
        let (size, flags) = (3 * size_of::<IndexedCommand>(), glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT);
        gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(gl.create_buffer().unwrap()));
        gl.buffer_storage(glow::DRAW_INDIRECT_BUFFER, size as i32, None, flags | glow::MAP_COHERENT_BIT);
        let access = flags | glow::MAP_COHERENT_BIT | glow::MAP_UNSYNCHRONIZED_BIT;
        std::slice::from_raw_parts_mut(gl.map_buffer_range(glow::DRAW_INDIRECT_BUFFER, 0, size as i32, access), size)
    }
}

gl_tests! {
    fn without_waiting_a_shader_gets_the_bases_of_commands_in_a_buffer(gl) {
        gl.program(BASES, FRAGMENT);
        for bases in [[[5, 6], [7, 8]], [[0, 1], [2, 0]]] {
            new_buffer(gl, glow::DRAW_INDIRECT_BUFFER, &commands(bases));
            assert_eq!(draw_two(gl), bases.map(|pair| pair.map(|base| base as u8)));
        }
        gl.draw_arrays_instanced_base_instance(glow::TRIANGLES, 0, 3, 1, 77);
        assert_eq!(gl.take_pixels()[0], [0, 77, 0, 255]);
    }

    fn without_waiting_mapped_commands_move_an_instanced_array(gl) {
        let map = mapped_commands(gl);
        for [first, second] in [[3, 1], [0, 2]] {
            map.copy_from_slice(&commands([[0, first], [0, second]]));
            assert_eq!(draw_two(gl), [first, second].map(|instance| [0, 10 + 10 * instance as u8]));
        }
    }

    fn mapped_commands_that_the_gpu_has_written_are_read_back(gl) {
        let size = mapped_commands(gl).len() as i32;
        new_buffer(gl, glow::COPY_READ_BUFFER, &commands([[0, 2], [0, 3]]));
        gl.copy_buffer_sub_data(glow::COPY_READ_BUFFER, glow::DRAW_INDIRECT_BUFFER, 0, 0, size);
        assert_eq!(draw_two(gl), [[0, 30], [0, 40]]);
    }
}

#[test]
fn a_phone_waits_only_for_what_the_gpu_has_written() {
    for (filter, waits) in [("indirect::without_waiting", false), ("indirect::mapped_commands_that", true)] {
        let mut tests = own_tests(&[filter]);
        Setup::on(Host::ProfileOf(Phone::MaliG610)).apply(&mut tests);
        let log = pass(tests.env("GLSLATE_LOG", "glslate_gl=debug")).errors;
        assert_eq!(log.contains("waits for the GPU"), waits, "{log}");
    }
}
