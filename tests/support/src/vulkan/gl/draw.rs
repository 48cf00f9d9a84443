//! Draw calls.

use anyhow::Result;
use example_gpu::pipeline;
use glslate::vulkan::Draw;
use glslate::vulkan::ash::{ext, vk};

use super::{Column, Gl, check_validation};

#[derive(Clone)]
pub struct Call {
    pub topology: vk::PrimitiveTopology,
    /// With indices, the base vertex.
    pub first: u32,
    pub count: u32,
    pub indices: Option<Vec<u32>>,
    pub first_instance: u32,
    pub instances: u32,
}

impl Call {
    pub fn arrays(topology: vk::PrimitiveTopology, first: u32, count: u32) -> Self {
        Self { topology, first, count, indices: None, first_instance: 0, instances: 1 }
    }

    pub fn elements(topology: vk::PrimitiveTopology, indices: Vec<u32>, base_vertex: u32) -> Self {
        Self { count: indices.len() as u32, indices: Some(indices), ..Self::arrays(topology, base_vertex, 0) }
    }
}

impl Gl<'_> {
    pub fn draw(&mut self, columns: &[Column], call: &Call) -> Result<()> {
        let gpu = self.gpu;
        self.pixels = None;
        let used = call.indices.iter().flatten().max().map_or(call.count, |last| last + 1);
        let mut values = self.interleave(columns, (call.first + used) as usize)?;
        // A buffer may not be empty.
        values.push([0; 4]);
        let vertices = gpu.buffer(vk::BufferUsageFlags::VERTEX_BUFFER, bytemuck::cast_slice(&values))?;
        let index_buffer =
            |indices| gpu.buffer(vk::BufferUsageFlags::INDEX_BUFFER, bytemuck::cast_slice::<u32, u8>(indices));
        let indices = call.indices.as_deref().map(index_buffer).transpose()?;

        let is_indexed = indices.is_some() && self.objects.depends_on_draw();
        self.state.draw = if is_indexed { Draw::Indexed } else { Draw::NonIndexed };
        self.state.topology = call.topology;
        self.state.colour_format = self.colour.info.format;
        if !self.pipelines.contains_key(&self.state) {
            let made = pipeline::create(gpu, &self.objects, &self.state);
            // Drawing with an invalid pipeline could crash, and lose the message.
            check_validation(gpu, vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)?;
            self.pipelines.insert(self.state.clone(), made?);
        }

        let set = self.descriptor_set()?;
        let device = &gpu.device;
        let feedback = ext::transform_feedback::Device::new(&gpu.instance, device).fp().clone();
        let captures: Vec<vk::Buffer> = self.capture_buffers.iter().map(|buffer| *buffer.handle).collect();
        let (offsets, none) = (vec![0; captures.len()], std::ptr::null::<u64>());
        // SAFETY: all that is bound is alive until `render` has waited, and the vertex buffer holds every vertex used.
        pipeline::render(gpu, [&self.colour, &self.depth], None, |commands| unsafe {
            self.bind(commands, vk::PipelineBindPoint::GRAPHICS, &self.state, &set);
            device.cmd_bind_vertex_buffers(commands, 0, &[*vertices.handle], &[0]);
            if !captures.is_empty() {
                let bind = feedback.cmd_bind_transform_feedback_buffers_ext;
                let sizes = vec![vk::WHOLE_SIZE; captures.len()];
                bind(commands, 0, captures.len() as u32, captures.as_ptr(), offsets.as_ptr(), sizes.as_ptr());
                (feedback.cmd_begin_transform_feedback_ext)(commands, 0, 0, std::ptr::null(), none);
            }
            let Call { first, count, first_instance, instances, .. } = *call;
            match &indices {
                Some(indices) => {
                    device.cmd_bind_index_buffer(commands, *indices.handle, 0, vk::IndexType::UINT32);
                    device.cmd_draw_indexed(commands, count, instances, 0, first.cast_signed(), first_instance);
                }
                None => device.cmd_draw(commands, count, instances, first, first_instance),
            }
            if !captures.is_empty() {
                (feedback.cmd_end_transform_feedback_ext)(commands, 0, 0, std::ptr::null(), none);
            }
        })
    }
}
