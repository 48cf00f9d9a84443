//! A program's shader modules and layouts.

use std::fmt;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;

use super::modules::Module;
use super::{ShaderModules, Slot, slots, stage_flag};
use crate::reflect::Reflection;
use crate::{PushConstantBlock, Spirv, Stage};

/// How a draw finds its vertices, which decides what `gl_BaseVertex` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Draw {
    /// `vkCmdDraw` and its kin, or a dispatch.
    NonIndexed,
    /// `vkCmdDrawIndexed` and its kin.
    Indexed,
}

/// The Vulkan objects that every pipeline of one program shares. Dropping it destroys them.
pub struct ProgramObjects {
    device: ash::Device,
    modules: Vec<(Stage, Arc<Module>)>,
    non_indexed_vertex: Option<Arc<Module>>,
    slots: Vec<Slot>,
    push_constant_range: Option<vk::PushConstantRange>,
    set_layout: vk::DescriptorSetLayout,
    pipeline_layout: vk::PipelineLayout,
}

impl ProgramObjects {
    /// Creates the objects for a program's reflection and its SPIR-V.
    ///
    /// # Safety
    /// `device` outlives the result, and has the features enabled that `spirv` was translated for. `spirv` holds
    /// valid modules of the program that `reflection` describes. No command buffer that uses the pipeline layout is
    /// being recorded when the result is dropped.
    pub unsafe fn new(device: &ash::Device, reflection: &Reflection, spirv: &Spirv) -> VkResult<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::sharing(&ShaderModules::new(device), reflection, spirv, 0) }
    }

    /// The same, with the modules that other programs have for equal stages. Up to `most_dynamic` uniform buffers are
    /// dynamic ones, so that a draw can move them with no new set.
    ///
    /// # Safety
    /// As for [`Self::new`], of the device of `modules`. `most_dynamic` is within its
    /// `maxDescriptorSetUniformBuffersDynamic`.
    pub unsafe fn sharing(
        modules: &ShaderModules,
        reflection: &Reflection,
        spirv: &Spirv,
        most_dynamic: u32,
    ) -> VkResult<Self> {
        let device = modules.device();
        // Built in place, so that a failure half way destroys what was made.
        let mut objects = Self {
            device: device.clone(),
            modules: Vec::new(),
            non_indexed_vertex: None,
            slots: slots::with_dynamic_offsets(slots(reflection, spirv), most_dynamic),
            push_constant_range: spirv.push_constants.map(|block| push_constant_range(reflection, spirv, block)),
            set_layout: vk::DescriptorSetLayout::null(),
            pipeline_layout: vk::PipelineLayout::null(),
        };
        let module = |words: &[u32]| {
            // SAFETY: the caller vouches for the device and the code.
            unsafe { modules.module(words) }
        };
        for (stage, words) in &spirv.stages {
            objects.modules.push((*stage, module(words)?));
        }
        objects.non_indexed_vertex = spirv.non_indexed_vertex.as_deref().map(module).transpose()?;

        let bindings = slots::layout_bindings(&objects.slots);
        let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the device is alive, and each binding number is listed once.
        objects.set_layout = unsafe { device.create_descriptor_set_layout(&set, None)? };
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(std::slice::from_ref(&objects.set_layout))
            .push_constant_ranges(objects.push_constant_range.as_slice());
        // SAFETY: the set layout is this device's, and translation kept the range within its limit.
        objects.pipeline_layout = unsafe { device.create_pipeline_layout(&layout, None)? };
        Ok(objects)
    }

    /// The stages for a pipeline that makes this kind of draw.
    pub fn stages(&self, draw: Draw) -> Vec<vk::PipelineShaderStageCreateInfo<'static>> {
        let info = |(stage, module): &(Stage, Arc<Module>)| {
            let variant =
                self.non_indexed_vertex.as_ref().filter(|_| *stage == Stage::Vertex && draw == Draw::NonIndexed);
            let info = vk::PipelineShaderStageCreateInfo::default();
            info.stage(stage_flag(*stage)).module(variant.unwrap_or(module).handle).name(c"main")
        };
        self.modules.iter().map(info).collect()
    }

    /// Whether indexed and non-indexed draws need a pipeline each, because the program reads `gl_BaseVertex`.
    pub fn depends_on_draw(&self) -> bool {
        self.non_indexed_vertex.is_some()
    }

    /// Every descriptor to write, in the order of binding and element.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The range to fill with the block that [`Spirv::push_constants`] names.
    pub fn push_constant_range(&self) -> Option<vk::PushConstantRange> {
        self.push_constant_range
    }

    /// The layout of set 0, the only one.
    pub fn set_layout(&self) -> vk::DescriptorSetLayout {
        self.set_layout
    }

    /// The layout for every pipeline of the program.
    pub fn pipeline_layout(&self) -> vk::PipelineLayout {
        self.pipeline_layout
    }
}

fn push_constant_range(reflection: &Reflection, spirv: &Spirv, block: PushConstantBlock) -> vk::PushConstantRange {
    let size = match block {
        PushConstantBlock::Loose => spirv.loose_bytes,
        PushConstantBlock::Uniform(index) => reflection.uniform_blocks[index].bytes,
    };
    vk::PushConstantRange { stage_flags: slots::running_stages(spirv, reflection.stages), offset: 0, size }
}

impl Drop for ProgramObjects {
    fn drop(&mut self) {
        // SAFETY: each handle is null or was made from this device, which `new`'s caller keeps alive.
        unsafe {
            self.device.destroy_pipeline_layout(self.pipeline_layout, None);
            self.device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

impl fmt::Debug for ProgramObjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProgramObjects")
            .field("modules", &self.modules)
            .field("slots", &self.slots)
            .finish_non_exhaustive()
    }
}
