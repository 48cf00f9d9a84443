//! Storage blocks and images that are read before the rasterizer, where a Mali's GLES has none.

use glow as gl;

use crate::buffers::{buffer, buffer_texture};
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::probe::{Probe, Stage};
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

const SIDE: i32 = 4;

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![
        members_of_every_kind,
        long_and_changing_buffers,
        arrays_of_blocks,
        a_block_past_the_reported_limit,
        in_tessellation_and_geometry_stages,
        levels_and_layers,
        image_seen_as_another_format,
    ];
    all.extend(for_formats!(images_of_every_shape, [RGBA8, R16UI]));
    all.extend(for_formats!(buffer_images, [R32UI, RG16]));
    all
}

fn probe(declarations: &str, expressions: &[&str]) -> Probe {
    Probe::in_stage(Stage::Vertex, RGBA32F, SIDE, declarations, expressions)
}

fn read_all(seen: &mut Readings, label: &str, probe: &Probe, expressions: &[&str]) {
    for (index, expression) in expressions.iter().enumerate() {
        seen.read(format!("{label}: {expression}"), probe.run(index)).within(1e-6);
    }
}

/// Floats that count up from `first`, bound whole.
fn counting_block(point: u32, first: u32, count: u32) -> u32 {
    let name = buffer(gl::SHADER_STORAGE_BUFFER, &Vec::from_iter((first..first + count).map(|number| number as f32)));
    call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, point, name));
    name
}

fn members_of_every_kind(seen: &mut Readings) {
    let expressions = [
        "one, three",
        "columns[i.x % 3], rows[i.y % 2][i.x % 3]",
        "(rows * vec2(1, 2)), (columns * vec3(1))[i.x % 3]",
        "items[i.x].weights[i.y % 3], items[i.y].place.zy, items[i.x].isOn",
        "sum(items[i.x + 4 * i.y]), items.length(), word & 0x7F0000u, number >> 16",
    ];
    for packing in ["std430", "std140"] {
        // It is not `readonly`, as packs have it.
        let declarations = format!(
            "struct Item {{ vec3 place; bool isOn; float weights[3]; }};
            layout({packing}, binding = 2) buffer Data {{
                float one; vec3 three; uint word; int number; mat3 columns; layout(row_major) mat2x3 rows; Item items[];
            }};
            float sum(Item item) {{ return item.place.y + item.weights[0] + item.weights[2]; }}"
        );
        counting_block(2, 1, 400);
        read_all(seen, packing, &probe(&declarations, &expressions), &expressions);
    }
}

fn long_and_changing_buffers(seen: &mut Readings) {
    const BLOCK: &str = "layout(std430, binding = 0) buffer Data { float data[]; };";
    let expressions = ["data[i.x], data[data.length() - 1 - i.y], data[data.length() / 2], data.length()"];
    let probe = probe(BLOCK, &expressions);
    let doubling = format!(
        "#version 430\n{BLOCK} layout(local_size_x = 4) in; void main() {{ data[gl_LocalInvocationIndex] *= 2; }}"
    );
    let doubling = Program::link(&[(gl::COMPUTE_SHADER, &doubling)]);
    for count in [200, 70_001] {
        let name = counting_block(0, 1, count);
        read_all(seen, "whole", &probe, &expressions);
        call!(glBufferSubData(gl::SHADER_STORAGE_BUFFER, 4isize, 4isize, &-7f32));
        read_all(seen, "rewritten", &probe, &expressions);
        call!(glUseProgram(doubling.0));
        call!(glDispatchCompute(1, 1, 1));
        call!(glMemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT));
        read_all(seen, "stored to", &probe, &expressions);
        call!(glBindBufferRange(gl::SHADER_STORAGE_BUFFER, 0, name, 256isize, 4 * count as isize - 260));
        read_all(seen, "a range", &probe, &expressions);
    }
}

fn arrays_of_blocks(seen: &mut Readings) {
    let declarations = "layout(std430, binding = 1) readonly buffer Data { float data[]; } all[3]; uniform int chosen;";
    let expressions = ["all[0].data[i.x], all[chosen].data[i.y], all[1].data.length(), all[chosen].data.length()"];
    (1..4).for_each(|point| _ = counting_block(point, 100 * point, 4 * point));
    let probe = probe(declarations, &expressions);
    probe.program.set_int("chosen", 2);
    read_all(seen, "the third", &probe, &expressions);
}

fn a_block_past_the_reported_limit(seen: &mut Readings) {
    let mut most = 0;
    call!(glGetIntegerv(gl::MAX_VERTEX_SHADER_STORAGE_BLOCKS, &raw mut most));
    let links = |count: i32| {
        let sum = String::from_iter((0..count).map(|index| format!(" + all[{index}].data")));
        let source = format!(
            "#version 430\nbuffer Data {{ vec4 data; }} all[{count}]; void main() {{ gl_Position = vec4(0){sum}; }}"
        );
        f64::from(std::panic::catch_unwind(|| Program::link(&[(gl::VERTEX_SHADER, &source)])).is_ok())
    };
    // On PowerVR, the colour output counts with the blocks.
    seen.read("within the limit, and past it", [links(most - 1), links(most + 1)]).is([1.0, 0.0]);
}

fn in_tessellation_and_geometry_stages(seen: &mut Readings) {
    let with_block =
        |rest: &str| format!("#version 430\nlayout(std430, binding = 0) buffer Data {{ float data[]; }};\n{rest}");
    let control = "layout(vertices = 1) out; out float a[];
        void main() { a[gl_InvocationID] = data[0]; gl_TessLevelOuter[0] = 1.0; gl_TessLevelOuter[1] = 1.0; }";
    let evaluation = "layout(isolines) in; in float a[]; out vec2 b; void main() { b = vec2(a[0], data[1]); }";
    let geometry = "layout(lines) in; layout(triangle_strip, max_vertices = 3) out; in vec2 b[]; flat out vec3 c;
        void main() {
            for (int i = 0; i < 3; i++) {
                c = vec3(b[0], data[2]); gl_Position = vec4(i % 2 * 4 - 1, i / 2 * 4 - 1, 0, 1); EmitVertex();
            }
        }";
    let fragment = "flat in vec3 c; out vec4 colour; void main() { colour = vec4(c, data[3]); }";
    Program::link(&[
        (gl::VERTEX_SHADER, "#version 430\nvoid main() {}"),
        (gl::TESS_CONTROL_SHADER, &with_block(control)),
        (gl::TESS_EVALUATION_SHADER, &with_block(evaluation)),
        (gl::GEOMETRY_SHADER, &with_block(geometry)),
        (gl::FRAGMENT_SHADER, &with_block(fragment)),
    ]);
    counting_block(0, 5, 4);
    let framebuffer = Framebuffer::new(&[Texture::allocate(RGBA32F, SIDE)]);
    call!(glPatchParameteri(gl::PATCH_VERTICES, 1));
    call!(glDrawArrays(gl::PATCHES, 0, 1));
    seen.read("one from each stage", framebuffer.pixels(RGBA32F)).is_all([5.0, 6.0, 7.0, 8.0]);
}

fn image(format: Format, shape: &str, name: &str) -> String {
    format!("layout({}, binding = 1) uniform {}image{shape} {name};", format.image_layout().unwrap(), format.prefix())
}

fn images_of_every_shape(seen: &mut Readings, format: Format) {
    let shapes = [
        (Shape::Line, "i.x", "imageSize(map)"),
        (Shape::LineArray, "i % 3", "imageSize(map), 0, 0"),
        (Shape::Flat, "i", "imageSize(map), imageLoad(map, i + 2).xy"),
        (Shape::Rectangle, "i", "imageSize(map), 0, 0"),
        (Shape::Array, "ivec3(i, i.x % 3)", "imageSize(map), 0"),
        (Shape::Volume, "i.xyx", "imageSize(map), imageLoad(map, i.xyx - 1).x"),
        (Shape::Cube, "ivec3(i, i.x + 2)", "imageSize(map), 0, 0"),
        (Shape::CubeArray, "ivec3(i, i.x + 7)", "imageSize(map), 0"),
    ];
    for (shape, coordinate, size) in shapes {
        let expressions = [&format!("imageLoad(map, {coordinate})"), size];
        let probe = probe(&image(format, shape.suffix(), "map"), &expressions);
        Texture::random(shape, format, SIDE).bind_image(1, format);
        for (index, expression) in expressions.iter().enumerate() {
            // Mesa's own GLES loads fractions as half floats.
            seen.read(format!("{shape:?}: {expression}"), probe.run(index)).within(if format.is_integer() {
                0.0
            } else {
                5e-4
            });
        }
    }
}

fn levels_and_layers(seen: &mut Readings) {
    let declarations = image(RGBA8, "2D", "maps[2]") + "uniform sampler2D whole; uniform int chosen;";
    let expressions = ["imageLoad(maps[chosen], i)", "imageLoad(maps[1], i) + texelFetch(whole, i, 0)"];
    let probe = probe(&declarations, &expressions);
    let flat = Texture::random(Shape::Flat, RGBA8, 2 * SIDE);
    flat.filter(gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST);
    call!(glBindImageTexture(2, flat.name, 1, 0u8, 0, gl::READ_ONLY, gl::RGBA8));
    for shape in [Shape::Array, Shape::Volume, Shape::Cube] {
        let layered = Texture::random(shape, RGBA8, 2 * SIDE);
        layered.filter(gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST);
        call!(glBindImageTexture(1, layered.name, 1, 0u8, 2, gl::READ_ONLY, gl::RGBA8));
        read_all(seen, shape.suffix(), &probe, &expressions);
    }
}

fn image_seen_as_another_format(seen: &mut Readings) {
    let expressions = ["(imageLoad(map, i).xxxx >> uvec4(0, 8, 16, 24)) & 255u"];
    let probe = probe(&image(R32UI, "2D", "map"), &expressions);
    Texture::random(Shape::Flat, RGBA8, SIDE).bind_image(1, R32UI);
    read_all(seen, "RGBA8", &probe, &expressions);
}

fn buffer_images(seen: &mut Readings, format: Format) {
    let expressions = ["imageLoad(map, imageSize(map) - 1 - i.x).xy, imageLoad(map, i.y).x, imageSize(map)"];
    let probe = probe(&image(format, "Buffer", "map"), &expressions);
    for texels in [16u32, 70_000] {
        let bytes = Vec::from_iter((0..texels).flat_map(|texel| (texel * 77 + 0x5_0000).to_ne_bytes()));
        let texture = buffer_texture(format.internal, &bytes);
        call!(glBindImageTexture(1, texture, 0, 0u8, 0, gl::READ_ONLY, format.internal));
        read_all(seen, &texels.to_string(), &probe, &expressions);
    }
}
