//! Draws a scene written in desktop GLSL with Vulkan, and saves it: `cargo run --example render -- scene.png`.
//!
//! The device and the pipeline are in `examples/gpu`.

#![expect(unsafe_code, reason = "Vulkan is a C interface")]

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use example_gpu::{Gpu, Image, image_2d, pipeline};
use glslate::vulkan::ash::vk;
use glslate::vulkan::{self, ProgramObjects, Uniforms};
use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage, TranslateOptions};

const SIZE: [u32; 2] = [640, 480];
/// Along the knot, and around it.
const CELLS: [i32; 2] = [384, 32];

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).map_or(PathBuf::from("scene.png"), PathBuf::from);
    let gpu = Gpu::new(&[], vk::PhysicalDeviceType::DISCRETE_GPU)?;
    save(&draw(&gpu)?.read(4)?, &path).with_context(|| format!("cannot write {}", path.display()))?;
    // Empty unless the validation layer was turned on from outside.
    gpu.messages.lock().unwrap().iter().for_each(|(_, message)| eprintln!("{message}"));
    println!("wrote {}", path.display());
    Ok(())
}

fn draw(gpu: &Gpu) -> Result<Image<'_>> {
    let shaders = [
        Shader::compile(Stage::Vertex, include_str!("scene.vert"), &CompileOptions::default())?,
        Shader::compile(Stage::Fragment, include_str!("scene.frag"), &CompileOptions::default())?,
    ];
    let program = Program::link(&shaders, &LinkOptions::default())?;
    let reflection = program.reflection();

    // SAFETY: the handles are `gpu`'s, which enabled what the device has and outlives `objects`.
    let objects = unsafe {
        let device = vulkan::read_device(&gpu.instance, gpu.physical)?;
        let spirv = program.to_spirv(&TranslateOptions::default().device(device))?;
        ProgramObjects::new(&gpu.device, reflection, &spirv)?
    };
    // This scene has no textures and few uniforms. Another would also fill a descriptor set from `objects.slots()`.
    let range = objects.push_constant_range().context("the uniforms should fit in push constants")?;

    // `light` keeps the value that the shader gives it.
    let mut uniforms = Uniforms::new(&program);
    let location = |name| reflection.uniform_location(name).with_context(|| format!("there is no uniform {name}"));
    uniforms.set(location("viewProjection")?, view_projection().as_flattened())?;
    uniforms.set(location("cells")?, &CELLS)?;
    let pushed = &uniforms.bytes()[..range.size as usize];

    let state = pipeline::State { depth_test: true, cull: vk::CullModeFlags::BACK, ..Default::default() };
    let pipeline = pipeline::create(gpu, &objects, &state)?;
    let colour = gpu.image(image_2d(state.colour_format, SIZE, vk::ImageUsageFlags::COLOR_ATTACHMENT))?;
    let depth = gpu.image(image_2d(vk::Format::D32_SFLOAT, SIZE, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT))?;

    let background = vk::ClearColorValue { float32: [0.09, 0.10, 0.13, 1.0] };
    // SAFETY: the image is alive until `run` has waited.
    gpu.run(|commands| unsafe {
        gpu.device.cmd_clear_color_image(
            commands,
            *colour.handle,
            vk::ImageLayout::GENERAL,
            &background,
            &[colour.range()],
        );
    })?;
    // SAFETY: the pipeline has this layout and this range, and reads no buffers.
    pipeline::render(gpu, [&colour, &depth], Some(1.0), |commands| unsafe {
        gpu.device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, *pipeline);
        gpu.device.cmd_push_constants(commands, objects.pipeline_layout(), range.stage_flags, 0, pushed);
        gpu.device.cmd_draw(commands, (CELLS[0] * CELLS[1] * 6) as u32, 1, 0, 0);
    })?;
    Ok(colour)
}

/// GL's perspective, with z from -1 to 1, for an eye that looks down the z axis at the knot. Column by column.
fn view_projection() -> [[f32; 4]; 4] {
    let (near, far, distance, zoom, lift) = (6.0, 16.0, 11.0, 2.9, 0.45);
    let (scale, shift) = ((far + near) / (near - far), 2.0 * far * near / (near - far));
    [
        [zoom * SIZE[1] as f32 / SIZE[0] as f32, 0.0, 0.0, 0.0],
        [0.0, zoom, 0.0, 0.0],
        [0.0, 0.0, scale, -1.0],
        [0.0, zoom * lift, shift - scale * distance, distance],
    ]
}

fn save(pixels: &[u8], path: &Path) -> Result<()> {
    let mut encoder = png::Encoder::new(File::create(path)?, SIZE[0], SIZE[1]);
    encoder.set_color(png::ColorType::Rgba);
    // The image starts with GL's bottom row, and a PNG with the top one.
    let rows: Vec<&[u8]> = pixels.rchunks(SIZE[0] as usize * 4).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rows.concat())?;
    Ok(writer.finish()?)
}
