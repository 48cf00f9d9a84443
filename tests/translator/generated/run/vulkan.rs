//! Runs a compute shader through glslate's Vulkan back end.

use anyhow::Result;
use example_gpu::{Gpu, Image, image_2d};
use glslate::vulkan::ash::{self, vk};
use glslate::vulkan::{self, Draw, ProgramObjects, Source, Uniforms};
use glslate::{CompileOptions, Dialect, LinkOptions, Program, Shader, Spirv, Stage, TranslateOptions};

use super::{MEMORY, results_in};
use crate::evaluate::Results;
use crate::tree::{IMAGE_SIDE, RUNS};

pub struct Vulkan {
    gpu: Gpu,
    options: TranslateOptions,
}

impl Vulkan {
    pub fn open() -> Result<Self> {
        let gpu = Gpu::new(&[], vk::PhysicalDeviceType::CPU)?;
        // SAFETY: the device is the instance's.
        let device = unsafe { vulkan::read_device(&gpu.instance, gpu.physical)? };
        Ok(Self { gpu, options: TranslateOptions::default().device(device) })
    }

    /// In the strict dialect; the libGL has the lenient one.
    pub fn translate(&self, source: &str) -> Result<(Program, Spirv)> {
        let shader = Shader::compile(Stage::Compute, source, &CompileOptions::default().dialect(Dialect::Strict))?;
        let program = Program::link(&[shader], &LinkOptions::default())?;
        let spirv = program.to_spirv(&self.options)?;
        Ok((program, spirv))
    }

    fn new_image(&self) -> Result<Image<'_>> {
        let size = [IMAGE_SIDE as u32, 1];
        let image = self.gpu.image(image_2d(vk::Format::R32_UINT, size, vk::ImageUsageFlags::STORAGE))?;
        let (layout, zero) = (vk::ImageLayout::GENERAL, vk::ClearColorValue::default());
        // SAFETY: the image is bound, and in that layout.
        self.gpu.run(|commands| unsafe {
            self.gpu.device.cmd_clear_color_image(commands, *image.handle, layout, &zero, &[image.range()]);
        })?;
        Ok(image)
    }

    pub fn run(&self, source: &str) -> Result<Results> {
        let (program, spirv) = self.translate(source)?;
        let (gpu, device, uniforms) = (&self.gpu, &self.gpu.device, Uniforms::new(&program));
        let mut memory = gpu.buffer(vk::BufferUsageFlags::STORAGE_BUFFER, &MEMORY)?;
        // A buffer may not be empty.
        let loose = gpu.buffer(vk::BufferUsageFlags::UNIFORM_BUFFER, &[uniforms.bytes(), &[0; 4]].concat())?;
        let images: Vec<_> = (0..IMAGE_SIDE).map(|_| self.new_image()).collect::<Result<_>>()?;
        let views: Vec<_> = images.iter().map(|image| image.view(|whole| whole)).collect::<Result<_>>()?;
        // SAFETY: all is made from this device for this program, and outlives the commands, which are waited for.
        unsafe {
            let objects = ProgramObjects::new(device, program.reflection(), &spirv)?;
            let (layout, set_layouts) = (objects.pipeline_layout(), [objects.set_layout()]);
            let info =
                vk::ComputePipelineCreateInfo::default().stage(objects.stages(Draw::NonIndexed)[0]).layout(layout);
            let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = gpu.own(pipelines.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline);

            let sizes: Vec<_> = objects
                .slots()
                .iter()
                .map(|slot| vk::DescriptorPoolSize { ty: slot.ty, descriptor_count: 1 })
                .collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = gpu.own(device.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&set_layouts);
            let sets = device.allocate_descriptor_sets(&info)?;
            for slot in objects.slots() {
                let buffer = if matches!(slot.source, Source::LooseUniforms) { &loose } else { &memory };
                let buffer = [vk::DescriptorBufferInfo::default().buffer(*buffer.handle).range(vk::WHOLE_SIZE)];
                let unit = if let Source::Texture { element, .. } = slot.source { element as usize } else { 0 };
                let image = [vk::DescriptorImageInfo::default()
                    .image_view(*views[unit])
                    .image_layout(vk::ImageLayout::GENERAL)];
                // Vulkan reads the one that suits the type.
                let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(slot.binding);
                let write = write.dst_array_element(slot.element).descriptor_type(slot.ty);
                device.update_descriptor_sets(&[write.buffer_info(&buffer).image_info(&image)], &[]);
            }

            let record = |commands| {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, *pipeline);
                device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
                if let Some(range) = objects.push_constant_range() {
                    let bytes = &uniforms.bytes()[..range.size as usize];
                    device.cmd_push_constants(commands, layout, range.stage_flags, 0, bytes);
                }
                device.cmd_dispatch(commands, 1, 1, 1);
            };
            let barrier = [vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::SHADER_WRITE)
                .dst_access_mask(vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE)];
            let stage = vk::PipelineStageFlags::COMPUTE_SHADER;
            gpu.run(|commands| {
                for _ in 0..RUNS {
                    record(commands);
                    device.cmd_pipeline_barrier(commands, stage, stage, <_>::default(), &barrier, &[], &[]);
                }
            })?;
        }
        Ok(results_in(memory.bytes_mut()))
    }
}
