//! The optional features of Vulkan that a shader can need, and the limits that it can pass.

use spirv::{BuiltIn, Capability};

use super::Device;
use crate::glsl::builtins::BuiltinVariable;
use crate::link::LinkedStage;
use crate::{Stage, TranslateError};

macro_rules! vulkan_features {
    ($($flag:ident = $bit:literal, $name:literal, [$($capability:ident),*];)*) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub(crate) struct VulkanFeatures: u32 {
                $(const $flag = 1 << $bit;)*
            }
        }

        impl VulkanFeatures {
            const NAMES: &[(Self, &str)] = &[$((Self::$flag, $name)),*];

            /// The feature that a SPIR-V capability needs, and Vulkan's name for it.
            fn behind(capability: Capability) -> Option<(Self, &'static str)> {
                match capability {
                    $($(Capability::$capability)|* => Some((Self::$flag, $name)),)*
                    _ => None,
                }
            }
        }
    };
}

vulkan_features! {
    GEOMETRY = 0, "geometryShader", [Geometry];
    TESSELLATION = 1, "tessellationShader", [Tessellation];
    LATE_POINT_SIZE = 2, "shaderTessellationAndGeometryPointSize", [GeometryPointSize, TessellationPointSize];
    CLIP_DISTANCE = 3, "shaderClipDistance", [ClipDistance];
    CULL_DISTANCE = 4, "shaderCullDistance", [CullDistance];
    SAMPLE_RATE = 5, "sampleRateShading", [SampleRateShading, InterpolationFunction];
    CUBE_ARRAY = 6, "imageCubeArray", [SampledCubeArray, ImageCubeArray];
    GATHER_EXTENDED = 7, "shaderImageGatherExtended", [ImageGatherExtended];
    MULTISAMPLE_IMAGES = 8, "shaderStorageImageMultisample", [StorageImageMultisample, ImageMSArray];
    READ_WITHOUT_FORMAT = 9, "shaderStorageImageReadWithoutFormat", [StorageImageReadWithoutFormat];
    WRITE_WITHOUT_FORMAT = 10, "shaderStorageImageWriteWithoutFormat", [StorageImageWriteWithoutFormat];
    MULTI_VIEWPORT = 11, "multiViewport", [MultiViewport];
    FLOAT64 = 12, "shaderFloat64", [Float64];
    DRAW_PARAMETERS = 13, "shaderDrawParameters", [DrawParameters];
    TRANSFORM_FEEDBACK = 14, "transformFeedback", [TransformFeedback];
    GEOMETRY_STREAMS = 15, "geometryStreams", [GeometryStreams];
}

impl Device {
    /// The same device without one of Vulkan's features, such as `shaderClipDistance`. That suits a feature which was
    /// not enabled, or which the driver gets wrong. A name that glslate does not look at changes nothing.
    #[must_use]
    pub fn without_vulkan_feature(mut self, name: &str) -> Self {
        self.vulkan -= VulkanFeatures::NAMES.iter().filter(|row| row.1 == name).map(|row| row.0).collect();
        self.point_size_after_vertex_stage &= self.vulkan.contains(VulkanFeatures::LATE_POINT_SIZE);
        self
    }

    /// The locations for a stage's inputs and outputs. A point size takes the room of one.
    pub(crate) fn vulkan_locations_in(&self, linked: &LinkedStage) -> [u32; 2] {
        let point_size = Some(BuiltinVariable::System(BuiltIn::PointSize));
        let has_size = linked.feeds_rasterizer || linked.live_globals().any(|(_, global)| global.builtin == point_size);
        let [inputs, outputs] = self.vulkan_locations[linked.module.stage as usize];
        [inputs, outputs.saturating_sub(has_size.into())]
    }

    /// Refuses a stage that the driver would be free to crash on.
    pub(crate) fn check_vulkan_features(&self, stage: Stage, words: &[u32]) -> Result<(), TranslateError> {
        for (feature, name) in crate::spirv::declared_capabilities(words).filter_map(VulkanFeatures::behind) {
            if !self.vulkan.contains(feature) {
                return Err(TranslateError::Unsupported { stage, reason: format!("the device lacks {name}") });
            }
        }
        Ok(())
    }

    /// Likewise.
    pub(crate) fn check_vulkan_locations(
        &self,
        linked: &LinkedStage,
        words: &[u32],
        added_locations: [u32; 2],
    ) -> Result<(), TranslateError> {
        let refuse = |reason| Err(TranslateError::Unsupported { stage: linked.module.stage, reason });
        let is_captured = crate::spirv::declared_capabilities(words).any(|own| own == Capability::TransformFeedback);
        let outputs = if is_captured { linked.first_free_output() } else { linked.locations_used()[1] };
        let limits = self.vulkan_locations_in(linked);
        let own_and_added = [linked.locations_used()[0], outputs].into_iter().zip(added_locations);
        let used = own_and_added.map(|(own, added)| own.max(added));
        for ((side, used), limit) in ["inputs", "outputs"].into_iter().zip(used).zip(limits) {
            if used > limit {
                return refuse(format!("its {side} take {used} locations, and the device has {limit}"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::VulkanFeatures;
    use crate::{CompileOptions, Device, LinkOptions, Program, Shader, Stage, TranslateOptions};

    #[test]
    fn a_missing_feature_is_named() {
        let source = "#version 330\nvoid main() { gl_Position = vec4(gl_InstanceID); }";
        let shader = Shader::compile(Stage::Vertex, source, &CompileOptions::default()).unwrap();
        let program = Program::link(&[shader], &LinkOptions::default()).unwrap();
        let translate =
            |vulkan| program.to_spirv(&TranslateOptions::default().device(Device { vulkan, ..Device::default() }));
        assert!(translate(VulkanFeatures::DRAW_PARAMETERS).is_ok());
        let refusal = translate(!VulkanFeatures::DRAW_PARAMETERS).unwrap_err();
        assert_eq!(refusal.to_string(), "vertex shader: the device lacks shaderDrawParameters");
    }
}
