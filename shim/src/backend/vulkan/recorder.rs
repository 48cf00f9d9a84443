//! The commands that go into a command buffer.

use ash::vk;

use super::device::device;

/// A command buffer that is being recorded.
#[derive(Clone, Copy, PartialEq)]
pub struct Recorder(pub vk::CommandBuffer);

macro_rules! commands {
    ($($name:ident = $raw:ident($($argument:ident: $ty:ty),*);)*) => {
        impl Recorder {$(
            #[inline]
            pub fn $name(self, $($argument: $ty),*) {
                // SAFETY: the lock on the GPU is held, and the buffer is being recorded. Every object that a command
                // names is retired, and so lives until the command has run.
                unsafe { device().raw.$raw(self.0, $($argument),*) }
            }
        )*}
    };
}

commands! {
    barrier = cmd_pipeline_barrier(
        from: vk::PipelineStageFlags, to: vk::PipelineStageFlags, flags: vk::DependencyFlags,
        memory: &[vk::MemoryBarrier], buffers: &[vk::BufferMemoryBarrier], images: &[vk::ImageMemoryBarrier]
    );
    begin_pass = cmd_begin_render_pass(info: &vk::RenderPassBeginInfo, contents: vk::SubpassContents);
    end_pass = cmd_end_render_pass();

    bind_pipeline = cmd_bind_pipeline(point: vk::PipelineBindPoint, pipeline: vk::Pipeline);
    bind_sets = cmd_bind_descriptor_sets(
        point: vk::PipelineBindPoint, layout: vk::PipelineLayout, first: u32, sets: &[vk::DescriptorSet], offsets: &[u32]
    );
    bind_vertices = cmd_bind_vertex_buffers(first: u32, buffers: &[vk::Buffer], offsets: &[u64]);
    bind_indices = cmd_bind_index_buffer(buffer: vk::Buffer, offset: u64, ty: vk::IndexType);
    push_constants = cmd_push_constants(
        layout: vk::PipelineLayout, stages: vk::ShaderStageFlags, offset: u32, bytes: &[u8]
    );

    set_viewport = cmd_set_viewport(first: u32, viewports: &[vk::Viewport]);
    set_scissor = cmd_set_scissor(first: u32, scissors: &[vk::Rect2D]);
    set_line_width = cmd_set_line_width(width: f32);
    set_depth_bias = cmd_set_depth_bias(units: f32, clamp: f32, factor: f32);
    set_blend_color = cmd_set_blend_constants(color: &[f32; 4]);
    set_stencil_compare_mask = cmd_set_stencil_compare_mask(faces: vk::StencilFaceFlags, mask: u32);
    set_stencil_write_mask = cmd_set_stencil_write_mask(faces: vk::StencilFaceFlags, mask: u32);
    set_stencil_reference = cmd_set_stencil_reference(faces: vk::StencilFaceFlags, reference: u32);

    draw = cmd_draw(count: u32, instances: u32, first: u32, base_instance: u32);
    draw_indexed = cmd_draw_indexed(count: u32, instances: u32, first: u32, base_vertex: i32, base_instance: u32);
    draw_indirect = cmd_draw_indirect(buffer: vk::Buffer, offset: u64, count: u32, stride: u32);
    draw_indexed_indirect = cmd_draw_indexed_indirect(buffer: vk::Buffer, offset: u64, count: u32, stride: u32);
    dispatch = cmd_dispatch(x: u32, y: u32, z: u32);
    dispatch_indirect = cmd_dispatch_indirect(buffer: vk::Buffer, offset: u64);

    clear_attachments = cmd_clear_attachments(attachments: &[vk::ClearAttachment], areas: &[vk::ClearRect]);
    clear_color = cmd_clear_color_image(
        image: vk::Image, layout: vk::ImageLayout, color: &vk::ClearColorValue, ranges: &[vk::ImageSubresourceRange]
    );
    clear_depth_stencil = cmd_clear_depth_stencil_image(
        image: vk::Image, layout: vk::ImageLayout, value: &vk::ClearDepthStencilValue,
        ranges: &[vk::ImageSubresourceRange]
    );
    copy_buffer = cmd_copy_buffer(from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]);
    copy_to_image = cmd_copy_buffer_to_image(
        from: vk::Buffer, to: vk::Image, layout: vk::ImageLayout, regions: &[vk::BufferImageCopy]
    );
    copy_from_image = cmd_copy_image_to_buffer(
        from: vk::Image, layout: vk::ImageLayout, to: vk::Buffer, regions: &[vk::BufferImageCopy]
    );
    copy_image = cmd_copy_image(
        from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image, to_layout: vk::ImageLayout,
        regions: &[vk::ImageCopy]
    );
    resolve_image = cmd_resolve_image(
        from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image, to_layout: vk::ImageLayout,
        regions: &[vk::ImageResolve]
    );
    blit_image = cmd_blit_image(
        from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image, to_layout: vk::ImageLayout,
        regions: &[vk::ImageBlit], filter: vk::Filter
    );

    reset_queries = cmd_reset_query_pool(pool: vk::QueryPool, first: u32, count: u32);
    begin_query = cmd_begin_query(pool: vk::QueryPool, index: u32, flags: vk::QueryControlFlags);
    end_query = cmd_end_query(pool: vk::QueryPool, index: u32);
    write_timestamp = cmd_write_timestamp(stage: vk::PipelineStageFlags, pool: vk::QueryPool, index: u32);
}

impl Recorder {
    /// It needs `VK_KHR_draw_indirect_count`. Each buffer comes with an offset.
    pub fn draw_counted(
        self,
        is_indexed: bool,
        commands: (vk::Buffer, u64),
        count: (vk::Buffer, u64),
        most: u32,
        stride: u32,
    ) {
        let functions = device().counted_draws.fp();
        let function = match is_indexed {
            true => functions.cmd_draw_indexed_indirect_count_khr,
            false => functions.cmd_draw_indirect_count_khr,
        };
        // SAFETY: as for the other commands.
        unsafe { function(self.0, commands.0, commands.1, count.0, count.1, most, stride) }
    }
}

/// Where transform feedback keeps its place in each buffer, or null.
pub struct Counters {
    pub buffers: [vk::Buffer; 4],
    pub offsets: [u64; 4],
}

impl Counters {
    /// Vulkan wants no more of them than there are buffers bound.
    fn count(&self) -> u32 {
        self.buffers.iter().rposition(|&buffer| buffer != vk::Buffer::null()).map_or(0, |last| last as u32 + 1)
    }
}

/// These need `VK_EXT_transform_feedback`.
impl Recorder {
    pub fn bind_capture_buffer(self, index: u32, buffer: vk::Buffer, offset: u64, size: u64) {
        let function = device().feedback.fp().cmd_bind_transform_feedback_buffers_ext;
        // SAFETY: as for the other commands, and each list has one element.
        unsafe { function(self.0, index, 1, &buffer, &offset, &size) }
    }

    /// With no counters, it starts at the beginning of each buffer.
    pub fn begin_capture(self, counters: Option<&Counters>) {
        let function = device().feedback.fp().cmd_begin_transform_feedback_ext;
        // SAFETY: as for the other commands, and the lists are as long as is said.
        unsafe {
            match counters {
                Some(own) => function(self.0, 0, own.count(), own.buffers.as_ptr(), own.offsets.as_ptr()),
                None => function(self.0, 0, 0, std::ptr::null(), std::ptr::null()),
            }
        }
    }

    pub fn end_capture(self, counters: &Counters) {
        let function = device().feedback.fp().cmd_end_transform_feedback_ext;
        // SAFETY: as for the other commands, and the lists are as long as is said.
        unsafe { function(self.0, 0, counters.count(), counters.buffers.as_ptr(), counters.offsets.as_ptr()) }
    }
}
