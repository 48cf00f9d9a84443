//! A graphics pipeline that keeps GL's conventions, and a pass to draw with it in.

use anyhow::Result;
use glslate::vulkan::ash::{self, vk};
use glslate::vulkan::{Draw, ProgramObjects, TESSELLATION_DOMAIN_ORIGIN, Winding, front_face};

use crate::gpu::{Gpu, Image, Owned};

/// The part of GL's state that Vulkan bakes into a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub draw: Draw,
    pub topology: vk::PrimitiveTopology,
    pub patch_vertices: u32,
    /// The location, format and offset of each input, all in one vertex buffer.
    pub attributes: Vec<(u32, vk::Format, u32)>,
    pub stride: u32,
    pub polygon_mode: vk::PolygonMode,
    pub cull: vk::CullModeFlags,
    pub depth_test: bool,
    /// GL's provoking vertex, which needs `VK_EXT_provoking_vertex`.
    pub last_vertex_provokes: bool,
    pub colour_format: vk::Format,
}

impl Default for State {
    fn default() -> Self {
        Self {
            draw: Draw::NonIndexed,
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            patch_vertices: 3,
            attributes: Vec::new(),
            stride: 0,
            polygon_mode: vk::PolygonMode::FILL,
            cull: vk::CullModeFlags::NONE,
            depth_test: false,
            last_vertex_provokes: false,
            colour_format: vk::Format::R8G8B8A8_UNORM,
        }
    }
}

pub fn create<'g>(gpu: &'g Gpu, objects: &ProgramObjects, state: &State) -> Result<Owned<'g, vk::Pipeline>> {
    let stages = objects.stages(state.draw);
    let attribute =
        |&(location, format, offset)| vk::VertexInputAttributeDescription { location, binding: 0, format, offset };
    let attributes: Vec<_> = state.attributes.iter().map(attribute).collect();
    let buffers = [vk::VertexInputBindingDescription::default().stride(state.stride)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_attribute_descriptions(&attributes)
        .vertex_binding_descriptions(if attributes.is_empty() { &[] } else { &buffers });
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(state.topology);

    let mut origin =
        vk::PipelineTessellationDomainOriginStateCreateInfo::default().domain_origin(TESSELLATION_DOMAIN_ORIGIN);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(state.patch_vertices)
        .push_next(&mut origin);
    let mut provoking = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    let mut raster = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(front_face(Winding::CounterClockwise))
        .cull_mode(state.cull)
        .polygon_mode(state.polygon_mode)
        .line_width(1.0);
    if state.last_vertex_provokes {
        raster = raster.push_next(&mut provoking);
    }

    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(state.depth_test)
        .depth_write_enable(state.depth_test)
        .depth_compare_op(vk::CompareOp::LESS);
    let writes = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(std::slice::from_ref(&state.colour_format))
        .depth_attachment_format(vk::Format::D32_SFLOAT);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .layout(objects.pipeline_layout())
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .push_next(&mut formats);
    // SAFETY: the modules and the layout are this device's, and all that `info` points to is alive.
    unsafe {
        let made = gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        Ok(gpu.own(made.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline))
    }
}

/// Draws over the whole of a colour image and a depth image. `depth_clear` clears the latter first.
pub fn render(
    gpu: &Gpu,
    [colour, depth]: [&Image; 2],
    depth_clear: Option<f32>,
    record: impl FnOnce(vk::CommandBuffer),
) -> Result<()> {
    let views = [colour.view(|whole| whole)?, depth.view(|whole| whole)?];
    let [colour_target, mut depth_target] = views
        .each_ref()
        .map(|view| vk::RenderingAttachmentInfo::default().image_view(**view).image_layout(vk::ImageLayout::GENERAL));
    if let Some(depth) = depth_clear {
        let value = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } };
        depth_target = depth_target.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value);
    }
    let vk::Extent3D { width, height, .. } = colour.info.extent;
    let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
    let info = vk::RenderingInfo::default()
        .render_area(area)
        .layer_count(1)
        .color_attachments(std::slice::from_ref(&colour_target))
        .depth_attachment(&depth_target);
    // GL's viewport as it is: the shaders have moved z into 0..1 already, and y is not flipped.
    let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
    // SAFETY: the views outlive the submission, which `run` waits for.
    gpu.run(|commands| unsafe {
        gpu.device.cmd_begin_rendering(commands, &info);
        gpu.device.cmd_set_viewport(commands, 0, &[viewport]);
        gpu.device.cmd_set_scissor(commands, 0, &[area]);
        record(commands);
        gpu.device.cmd_end_rendering(commands);
    })
}
