//! As much of a GL context as the tests need, over `glslate::vulkan`. It plays the part of the driver.

mod descriptors;
mod draw;
mod texture;
mod vertices;

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use example_gpu::pipeline;
use example_gpu::{Buffer, Gpu, Image, Owned, image_2d};
use glslate::vulkan::ash::{self, vk};
use glslate::vulkan::{self, ProgramObjects, Uniforms};
use glslate::{Device, Program, PushConstantBlock, Spirv};

pub use self::draw::Call;
pub use self::texture::{Colour, Target, Texture};
pub use self::vertices::{Column, Vertices};

/// Lavapipe, with the validation layer.
pub fn open_gpu() -> Gpu {
    Gpu::new(&[c"VK_LAYER_KHRONOS_validation"], vk::PhysicalDeviceType::CPU).expect("tests/run installs Vulkan")
}

pub fn device_of(gpu: &Gpu) -> Device {
    // SAFETY: the handles are `gpu`'s own.
    unsafe { vulkan::read_device(&gpu.instance, gpu.physical) }.unwrap()
}

/// Fails with the first thing that the validation layer has said, if it is grave enough.
pub fn check_validation(gpu: &Gpu, least: vk::DebugUtilsMessageSeverityFlagsEXT) -> Result<()> {
    match gpu.messages.lock().unwrap().iter().find(|(severity, _)| *severity >= least) {
        Some((_, message)) => bail!("validation: {message}"),
        None => Ok(()),
    }
}

pub struct Gl<'g> {
    gpu: &'g Gpu,
    pub program: Program,
    objects: ProgramObjects,
    push_constants: Option<PushConstantBlock>,
    pipelines: HashMap<pipeline::State, Owned<'g, vk::Pipeline>>,

    pub uniforms: Uniforms,
    /// The contents of each uniform block's own buffer.
    pub blocks: Vec<Vec<u8>>,
    /// By binding point.
    pub storage_buffers: HashMap<u32, Buffer<'g>>,
    pub counter_buffers: HashMap<u32, Buffer<'g>>,
    pub capture_buffers: Vec<Buffer<'g>>,
    /// By unit.
    pub textures: HashMap<(u32, Target), Texture<'g>>,
    pub images: HashMap<u32, Rc<Image<'g>>>,

    /// Each draw fills in its topology, its inputs and its format.
    pub state: pipeline::State,
    pub current_colour: Colour,
    colour: Rc<Image<'g>>,
    depth: Image<'g>,
    /// The colour image as it was last read, until something may have written to it.
    pixels: Option<Vec<u8>>,
}

impl<'g> Gl<'g> {
    pub fn new(gpu: &'g Gpu, program: &Program, spirv: &Spirv, size: [u32; 2]) -> Result<Self> {
        let reflection = program.reflection();
        let state = pipeline::State { last_vertex_provokes: true, ..Default::default() };
        let colour = gpu.image(image_2d(state.colour_format, size, vk::ImageUsageFlags::COLOR_ATTACHMENT))?;
        let mut gl = Self {
            gpu,
            program: program.clone(),
            objects: create_objects(gpu, program, spirv)?,
            push_constants: spirv.push_constants,
            pipelines: HashMap::new(),
            uniforms: Uniforms::new(program),
            blocks: reflection.uniform_blocks.iter().map(|block| vec![0; block.bytes as usize]).collect(),
            storage_buffers: HashMap::new(),
            counter_buffers: HashMap::new(),
            capture_buffers: Vec::new(),
            textures: HashMap::new(),
            images: HashMap::new(),
            state,
            current_colour: [1.0; 4],
            depth: depth_for(gpu, &colour)?,
            colour: Rc::new(colour),
            pixels: None,
        };
        gl.clear_colour([0.0; 4])?;
        gl.clear_depth(1.0)?;
        Ok(gl)
    }

    /// Draws with another translation of the program from now on.
    pub fn set_code(&mut self, spirv: &Spirv) -> Result<()> {
        self.pipelines.clear();
        self.objects = create_objects(self.gpu, &self.program, spirv)?;
        self.push_constants = spirv.push_constants;
        Ok(())
    }

    pub fn gpu(&self) -> &'g Gpu {
        self.gpu
    }

    pub fn objects(&self) -> &ProgramObjects {
        &self.objects
    }

    pub fn size(&self) -> [u32; 2] {
        [self.colour.info.extent.width, self.colour.info.extent.height]
    }

    /// A buffer of zeros that serves any purpose.
    pub fn new_buffer(&self, bytes: usize) -> Result<Buffer<'g>> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFORM_FEEDBACK_BUFFER_EXT;
        self.gpu.buffer(usage, &vec![0; bytes])
    }

    pub fn texture(&mut self, unit: u32, target: Target) -> Result<&mut Texture<'g>> {
        self.textures.get_mut(&(unit, target)).with_context(|| format!("unit {unit} has no {target:?} texture"))
    }

    /// Draws to, and reads from, this image from now on.
    pub fn set_framebuffer(&mut self, colour: Rc<Image<'g>>) -> Result<()> {
        self.depth = depth_for(self.gpu, &colour)?;
        self.colour = colour;
        self.pixels = None;
        Ok(())
    }

    pub fn clear_colour(&mut self, float32: Colour) -> Result<()> {
        self.pixels = None;
        let (image, value) = (&self.colour, vk::ClearColorValue { float32 });
        // SAFETY: the image is alive until `run` has waited.
        self.gpu.run(|commands| unsafe {
            self.gpu.device.cmd_clear_color_image(
                commands,
                *image.handle,
                vk::ImageLayout::GENERAL,
                &value,
                &[image.range()],
            );
        })
    }

    pub fn clear_depth(&mut self, depth: f32) -> Result<()> {
        pipeline::render(self.gpu, [&self.colour, &self.depth], Some(depth), |_| {})
    }

    /// The position and colour of each pixel of a rectangle that differs from the one before. Row 0 is the bottom.
    pub fn colours_in(&mut self, [left, bottom, width, height]: [u32; 4]) -> Result<Vec<(u32, u32, Colour)>> {
        let size = self.size();
        anyhow::ensure!(left + width <= size[0] && bottom + height <= size[1], "that is outside the framebuffer");
        let format = self.colour.info.format;
        let bytes = texture::bytes_in_texel(format);
        let pixels = self.pixels()?;
        let (mut colours, mut previous) = (Vec::new(), &[][..]);
        for y in bottom..bottom + height {
            for (x, texel) in (left..left + width).zip(pixels[(y * size[0] + left) as usize * bytes..].chunks(bytes)) {
                if std::mem::replace(&mut previous, texel) != texel {
                    colours.push((x, y, texture::decode(format, texel)?));
                }
            }
        }
        Ok(colours)
    }

    pub fn pixels(&mut self) -> Result<&[u8]> {
        if self.pixels.is_none() {
            self.pixels = Some(self.colour.read(texture::bytes_in_texel(self.colour.info.format))?);
        }
        Ok(self.pixels.as_deref().unwrap_or_default())
    }

    pub fn depth(&self, x: u32, y: u32) -> Result<f32> {
        let start = (y * self.size()[0] + x) as usize * 4;
        Ok(bytemuck::pod_read_unaligned(&self.depth.read(4)?[start..start + 4]))
    }

    pub fn dispatch(&mut self, [x, y, z]: [u32; 3]) -> Result<()> {
        self.pixels = None;
        let device = &self.gpu.device;
        let stage = self.objects.stages(vulkan::Draw::NonIndexed)[0];
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.objects.pipeline_layout());
        // A compute program has one pipeline, whatever the state.
        let key = pipeline::State::default();
        if !self.pipelines.contains_key(&key) {
            // SAFETY: the module and the layout are this device's.
            let pipeline = unsafe {
                let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
                self.gpu.own(made.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline)
            };
            self.pipelines.insert(key.clone(), pipeline);
        }
        let set = self.descriptor_set()?;
        self.gpu.run(|commands| {
            self.bind(commands, vk::PipelineBindPoint::COMPUTE, &key, &set);
            // SAFETY: the pipeline and all that it reads are bound, and alive until `run` has waited.
            unsafe { device.cmd_dispatch(commands, x, y, z) }
        })
    }

    fn bind(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        key: &pipeline::State,
        set: &descriptors::Set,
    ) {
        let (device, layout) = (&self.gpu.device, self.objects.pipeline_layout());
        let pushed = match self.push_constants {
            Some(PushConstantBlock::Uniform(block)) => &self.blocks[block],
            _ => self.uniforms.bytes(),
        };
        // SAFETY: the pipeline and the set were made with this layout.
        unsafe {
            device.cmd_bind_pipeline(commands, point, *self.pipelines[key]);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set.handle], &[]);
            if let Some(range) = self.objects.push_constant_range() {
                device.cmd_push_constants(commands, layout, range.stage_flags, 0, &pushed[..range.size as usize]);
            }
        }
    }
}

fn depth_for<'g>(gpu: &'g Gpu, colour: &Image) -> Result<Image<'g>> {
    let size = [colour.info.extent.width, colour.info.extent.height];
    gpu.image(image_2d(vk::Format::D32_SFLOAT, size, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT))
}

fn create_objects(gpu: &Gpu, program: &Program, spirv: &Spirv) -> Result<ProgramObjects> {
    // SAFETY: `gpu` enabled all that the device has and outlives the `Gl`; the validation layer checks the modules.
    let objects = unsafe { ProgramObjects::new(&gpu.device, program.reflection(), spirv) };
    check_validation(gpu, vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)?;
    Ok(objects?)
}
