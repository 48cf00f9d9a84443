//! Pipelines. One that was not [foreseen](super::foresight) is built at the first draw that needs it.

use ash::prelude::VkResult;
use ash::vk;
use glslate::emulation::{BlendEquation, BlendFactor, LogicOp};
use glslate::vulkan::{Draw, ProgramObjects, TESSELLATION_DOMAIN_ORIGIN, Winding, front_face};

use super::device::{device, has};
use super::faults::check;
use super::features::Features;
use super::modules::Modules;
use super::objects::Object;
use super::pipeline_key::{BlendingKey, DepthStencilKey, PipelineKey, RasterKey};
use super::{Gpu, saving};
use crate::backend::{Compare, Faces, Fault, Outcome, PolygonMode, ProgramId, StencilOp, Topology};
use crate::error::{Logged, log_safely};

/// A driver's compiler recurses over a shader, and a Java thread has a small stack.
const LEAST_STACK_BYTES: usize = 4 << 20;
const FRESH_STACK_BYTES: usize = 64 << 20;

const DYNAMIC_STATES: [vk::DynamicState; 8] = [
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::LINE_WIDTH,
    vk::DynamicState::DEPTH_BIAS,
    vk::DynamicState::BLEND_CONSTANTS,
    vk::DynamicState::STENCIL_COMPARE_MASK,
    vk::DynamicState::STENCIL_WRITE_MASK,
    vk::DynamicState::STENCIL_REFERENCE,
];

/// GL and Vulkan list the comparisons in one order.
pub fn compare_op(compare: Compare) -> vk::CompareOp {
    vk::CompareOp::from_raw((compare.gl() - Compare::Never.gl()) as i32)
}

/// And so the logic operations.
fn logic_op(operation: LogicOp) -> vk::LogicOp {
    vk::LogicOp::from_raw(operation as i32 - LogicOp::Clear as i32)
}

fn topology(topology: Topology) -> vk::PrimitiveTopology {
    use vk::PrimitiveTopology as Vk;
    match topology {
        Topology::Points => Vk::POINT_LIST,
        Topology::Lines => Vk::LINE_LIST,
        Topology::LineStrip => Vk::LINE_STRIP,
        Topology::Triangles => Vk::TRIANGLE_LIST,
        Topology::TriangleStrip => Vk::TRIANGLE_STRIP,
        Topology::TriangleFan => Vk::TRIANGLE_FAN,
        Topology::LinesAdjacency => Vk::LINE_LIST_WITH_ADJACENCY,
        Topology::LineStripAdjacency => Vk::LINE_STRIP_WITH_ADJACENCY,
        Topology::TrianglesAdjacency => Vk::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::TriangleStripAdjacency => Vk::TRIANGLE_STRIP_WITH_ADJACENCY,
        Topology::Patches => Vk::PATCH_LIST,
        Topology::LineLoop | Topology::Quads | Topology::QuadStrip | Topology::Polygon => {
            unreachable!("it is listed first")
        }
    }
}

fn stencil_op(operation: StencilOp) -> vk::StencilOp {
    match operation {
        StencilOp::Keep => vk::StencilOp::KEEP,
        StencilOp::Zero => vk::StencilOp::ZERO,
        StencilOp::Replace => vk::StencilOp::REPLACE,
        StencilOp::Increment => vk::StencilOp::INCREMENT_AND_CLAMP,
        StencilOp::IncrementAndWrap => vk::StencilOp::INCREMENT_AND_WRAP,
        StencilOp::Decrement => vk::StencilOp::DECREMENT_AND_CLAMP,
        StencilOp::DecrementAndWrap => vk::StencilOp::DECREMENT_AND_WRAP,
        StencilOp::Invert => vk::StencilOp::INVERT,
    }
}

fn blend_factor(factor: BlendFactor) -> vk::BlendFactor {
    use vk::BlendFactor as Vk;
    match factor {
        BlendFactor::Zero => Vk::ZERO,
        BlendFactor::One => Vk::ONE,
        BlendFactor::SourceColor => Vk::SRC_COLOR,
        BlendFactor::OneMinusSourceColor => Vk::ONE_MINUS_SRC_COLOR,
        BlendFactor::SourceAlpha => Vk::SRC_ALPHA,
        BlendFactor::OneMinusSourceAlpha => Vk::ONE_MINUS_SRC_ALPHA,
        BlendFactor::DestinationAlpha => Vk::DST_ALPHA,
        BlendFactor::OneMinusDestinationAlpha => Vk::ONE_MINUS_DST_ALPHA,
        BlendFactor::DestinationColor => Vk::DST_COLOR,
        BlendFactor::OneMinusDestinationColor => Vk::ONE_MINUS_DST_COLOR,
        BlendFactor::SourceAlphaSaturate => Vk::SRC_ALPHA_SATURATE,
        BlendFactor::ConstantColor => Vk::CONSTANT_COLOR,
        BlendFactor::OneMinusConstantColor => Vk::ONE_MINUS_CONSTANT_COLOR,
        BlendFactor::ConstantAlpha => Vk::CONSTANT_ALPHA,
        BlendFactor::OneMinusConstantAlpha => Vk::ONE_MINUS_CONSTANT_ALPHA,
        BlendFactor::SecondAlpha => Vk::SRC1_ALPHA,
        BlendFactor::SecondColor => Vk::SRC1_COLOR,
        BlendFactor::OneMinusSecondColor => Vk::ONE_MINUS_SRC1_COLOR,
        BlendFactor::OneMinusSecondAlpha => Vk::ONE_MINUS_SRC1_ALPHA,
    }
}

fn blend_op(equation: BlendEquation) -> vk::BlendOp {
    match equation {
        BlendEquation::Add => vk::BlendOp::ADD,
        BlendEquation::Min => vk::BlendOp::MIN,
        BlendEquation::Max => vk::BlendOp::MAX,
        BlendEquation::Subtract => vk::BlendOp::SUBTRACT,
        BlendEquation::ReverseSubtract => vk::BlendOp::REVERSE_SUBTRACT,
    }
}

fn rasterization<'a>(raster: &RasterKey) -> vk::PipelineRasterizationStateCreateInfo<'a> {
    let winding = if raster.front_is_clockwise { Winding::Clockwise } else { Winding::CounterClockwise };
    vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(raster.clamps_depth)
        .polygon_mode(match raster.polygon_mode {
            Some(PolygonMode::Line) => vk::PolygonMode::LINE,
            Some(PolygonMode::Point) => vk::PolygonMode::POINT,
            _ => vk::PolygonMode::FILL,
        })
        .cull_mode(match raster.culls {
            None => vk::CullModeFlags::NONE,
            Some(Faces::Front) => vk::CullModeFlags::FRONT,
            Some(Faces::Back) => vk::CullModeFlags::BACK,
            Some(Faces::Both) => vk::CullModeFlags::FRONT_AND_BACK,
        })
        .front_face(front_face(winding))
        .depth_bias_enable(raster.is_offset)
}

fn depth_stencil<'a>(key: &DepthStencilKey) -> vk::PipelineDepthStencilStateCreateInfo<'a> {
    let face = |(compare, operations): (Compare, [StencilOp; 3])| {
        let [fail_op, depth_fail_op, pass_op] = operations.map(stencil_op);
        vk::StencilOpState { fail_op, depth_fail_op, pass_op, compare_op: compare_op(compare), ..Default::default() }
    };
    let [front, back] = key.stencil.map(|faces| faces.map(face)).unwrap_or_default();
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(key.depth_test.is_some())
        .depth_write_enable(key.writes_depth)
        .depth_compare_op(key.depth_test.map(compare_op).unwrap_or_default())
        .stencil_test_enable(key.stencil.is_some())
        .front(front)
        .back(back)
}

fn blend_attachments(key: &BlendingKey) -> [vk::PipelineColorBlendAttachmentState; crate::backend::MAX_COLORS] {
    key.buffers.map(|buffer| {
        let Some((mask, blend)) = buffer else { return Default::default() };
        let bits = mask.0.into_iter().rfold(0, |bits, is_written| bits << 1 | u32::from(is_written));
        let state =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::from_raw(bits));
        let Some(blend) = blend else { return state };
        let ([source, destination], equations) =
            ([blend.source, blend.destination].map(|pair| pair.map(blend_factor)), blend.equations.map(blend_op));
        state
            .blend_enable(true)
            .src_color_blend_factor(source[0])
            .dst_color_blend_factor(destination[0])
            .color_blend_op(equations[0])
            .src_alpha_blend_factor(source[1])
            .dst_alpha_blend_factor(destination[1])
            .alpha_blend_op(equations[1])
    })
}

fn build_graphics(objects: &ProgramObjects, key: &PipelineKey, pass: vk::RenderPass) -> VkResult<vk::Pipeline> {
    let PipelineKey { shape, assembly, vertices, raster, .. } = key;
    let mut stages = objects.stages(if assembly.is_indexed { Draw::Indexed } else { Draw::NonIndexed });
    stages.retain(|stage| !assembly.discards || stage.stage != vk::ShaderStageFlags::FRAGMENT);
    let (attributes, bindings, divisors) = (vertices.attributes(), vertices.bindings(), vertices.divisors());
    let mut divisor_state =
        vk::PipelineVertexInputDivisorStateCreateInfoEXT::default().vertex_binding_divisors(&divisors);
    let mut input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_attribute_descriptions(&attributes)
        .vertex_binding_descriptions(&bindings);
    if !divisors.is_empty() {
        input = input.push_next(&mut divisor_state);
    }
    let assembly_state = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(topology(assembly.topology))
        .primitive_restart_enable(assembly.restarts);
    let mut origin =
        vk::PipelineTessellationDomainOriginStateCreateInfo::default().domain_origin(TESSELLATION_DOMAIN_ORIGIN);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(raster.patch_vertices.into())
        .push_next(&mut origin);

    let mut last_vertex = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    let mut lines = vk::PipelineRasterizationLineStateCreateInfoEXT::default()
        .line_rasterization_mode(vk::LineRasterizationModeEXT::BRESENHAM);
    let mut raster_state = rasterization(raster).rasterizer_discard_enable(assembly.discards);
    if has(Features::LAST_VERTEX) {
        raster_state = raster_state.push_next(&mut last_vertex);
    }
    // Vulkan's own lines are GL's multisampled ones.
    if has(Features::BRESENHAM) && shape.samples == vk::SampleCountFlags::TYPE_1 {
        raster_state = raster_state.push_next(&mut lines);
    }
    let sample_mask = [!raster.lost_samples];
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(shape.samples)
        .sample_shading_enable(raster.sample_shading.is_some())
        .min_sample_shading(raster.sample_shading.map_or(0.0, |share| share.get()))
        .sample_mask(&sample_mask)
        .alpha_to_coverage_enable(raster.alpha_to_coverage);

    let attachments = blend_attachments(&key.blending);
    let blending = vk::PipelineColorBlendStateCreateInfo::default()
        .logic_op_enable(key.blending.logic_op.is_some())
        .logic_op(key.blending.logic_op.map(logic_op).unwrap_or_default())
        .attachments(&attachments[..shape.color_count()]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let (tests, dynamic) = (
        depth_stencil(&key.depth_stencil),
        vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&DYNAMIC_STATES),
    );
    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly_state)
        .viewport_state(&viewport)
        .rasterization_state(&raster_state)
        .multisample_state(&multisample)
        .depth_stencil_state(&tests)
        .color_blend_state(&blending)
        .dynamic_state(&dynamic)
        .layout(objects.pipeline_layout())
        .render_pass(pass);
    if assembly.topology == Topology::Patches {
        info = info.tessellation_state(&tessellation);
    }
    // SAFETY: the description borrows all that it points to, and the link has checked the program against the device.
    let built = unsafe { device().raw.create_graphics_pipelines(device().pipeline_cache.handle(), &[info], None) };
    built.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
}

fn build_compute(objects: &ProgramObjects) -> VkResult<vk::Pipeline> {
    let stage = objects.stages(Draw::NonIndexed)[0];
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(objects.pipeline_layout());
    // SAFETY: the link has checked the program against the device.
    let built = unsafe { device().raw.create_compute_pipelines(device().pipeline_cache.handle(), &[info], None) };
    built.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
}

/// With no pass, it is for a dispatch.
pub fn build(modules: &Modules, key: &PipelineKey, pass: Option<vk::RenderPass>) -> Logged<VkResult<vk::Pipeline>> {
    let _span = tracing::debug_span!("pipeline").entered();
    stacker::maybe_grow(LEAST_STACK_BYTES, FRESH_STACK_BYTES, || {
        let objects = modules.converting(key.vertices.conversions())?;
        Ok(pass.map_or_else(|| build_compute(&objects), |pass| build_graphics(&objects, key, pass)))
    })
}

/// None if the driver refuses it.
fn build_for_draw(
    modules: &Modules,
    key: &PipelineKey,
    pass: Option<vk::RenderPass>,
) -> Outcome<Option<Object<vk::Pipeline>>> {
    log_safely(|| tracing::debug!("a draw needs a pipeline"));
    let built = build(modules, key, pass);
    // A lack of memory may pass, but a compiler that fails would only fail again.
    use vk::Result as Code;
    let built = match built {
        Ok(
            result @ (Ok(_)
            | Err(Code::ERROR_OUT_OF_HOST_MEMORY | Code::ERROR_OUT_OF_DEVICE_MEMORY | Code::ERROR_DEVICE_LOST)),
        ) => Ok(Object::adopt(check(result, "building a pipeline")?)),
        Ok(Err(error)) => Err(format!("{error:?}")),
        Err(reason) => Err(reason),
    };
    let built = built.inspect_err(|reason| {
        log_safely(|| {
            tracing::error!("the Vulkan driver refuses a pipeline ({reason}); the draws that need it are left out")
        });
    });
    saving::note_new_pipeline();
    Ok(built.ok())
}

impl Gpu {
    /// For the bound key in this pass or, with none, for a dispatch.
    pub(super) fn pipeline(&mut self, id: ProgramId, pass: Option<vk::RenderPass>) -> Outcome<vk::Pipeline> {
        let Ok(program) = &mut self.programs[id] else { return Err(Fault::Refused) };
        let key = if pass.is_some() { &self.bound.key } else { &PipelineKey::default() };
        if let Some(known) = program.pipelines.get(key) {
            return known.as_deref().copied().ok_or(Fault::Refused);
        }
        let foreseen = program.foresight.take(key);
        let built = if foreseen.is_some() { foreseen } else { build_for_draw(&program.modules, key, pass)? };
        if built.is_some() {
            program.foresight.note(key);
        }
        program.pipelines.entry(key.clone()).or_insert(built).as_deref().copied().ok_or(Fault::Refused)
    }
}
