//! The limits that an OpenGL ES driver reports, and a value for each.

/// How a driver is asked for a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Query {
    /// `glGetIntegerv`
    Plain(u32),
    /// `glGetIntegerv`, whose answer is negative.
    Negated(u32),
    /// `glGetIntegeri_v`
    Indexed(u32, u32),
}

macro_rules! gl_limits {
    ($($variant:ident = $query:expr, $name:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum GlLimit { $($variant),* }

        impl GlLimit {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn query(self) -> Query {
                use Query::*;
                match self { $(Self::$variant => $query,)* }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

gl_limits! {
    Texture3dSize = Plain(0x8073), "GL_MAX_3D_TEXTURE_SIZE";
    ArrayTextureLayers = Plain(0x88FF), "GL_MAX_ARRAY_TEXTURE_LAYERS";
    AtomicCounterBufferBindings = Plain(0x92DC), "GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS";
    AtomicCounterBufferSize = Plain(0x92D8), "GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE";
    ColorAttachments = Plain(0x8CDF), "GL_MAX_COLOR_ATTACHMENTS";
    ColorTextureSamples = Plain(0x910E), "GL_MAX_COLOR_TEXTURE_SAMPLES";
    CombinedAtomicCounters = Plain(0x92D7), "GL_MAX_COMBINED_ATOMIC_COUNTERS";
    CombinedAtomicCounterBuffers = Plain(0x92D1), "GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS";
    CombinedComputeUniformComponents = Plain(0x8266), "GL_MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS";
    CombinedFragmentUniformComponents = Plain(0x8A33), "GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS";
    CombinedGeometryUniformComponents = Plain(0x8A32), "GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS";
    CombinedImageUniforms = Plain(0x90CF), "GL_MAX_COMBINED_IMAGE_UNIFORMS";
    CombinedShaderOutputResources = Plain(0x8F39), "GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES";
    CombinedShaderStorageBlocks = Plain(0x90DC), "GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS";
    CombinedTessControlUniformComponents = Plain(0x8E1E), "GL_MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS";
    CombinedTessEvaluationUniformComponents = Plain(0x8E1F), "GL_MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS";
    CombinedTextureImageUnits = Plain(0x8B4D), "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS";
    CombinedUniformBlocks = Plain(0x8A2E), "GL_MAX_COMBINED_UNIFORM_BLOCKS";
    CombinedVertexUniformComponents = Plain(0x8A31), "GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS";
    ComputeAtomicCounters = Plain(0x8265), "GL_MAX_COMPUTE_ATOMIC_COUNTERS";
    ComputeAtomicCounterBuffers = Plain(0x8264), "GL_MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS";
    ComputeImageUniforms = Plain(0x91BD), "GL_MAX_COMPUTE_IMAGE_UNIFORMS";
    ComputeShaderStorageBlocks = Plain(0x90DB), "GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS";
    ComputeSharedMemorySize = Plain(0x8262), "GL_MAX_COMPUTE_SHARED_MEMORY_SIZE";
    ComputeTextureImageUnits = Plain(0x91BC), "GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS";
    ComputeUniformBlocks = Plain(0x91BB), "GL_MAX_COMPUTE_UNIFORM_BLOCKS";
    ComputeUniformComponents = Plain(0x8263), "GL_MAX_COMPUTE_UNIFORM_COMPONENTS";
    ComputeWorkGroupInvocations = Plain(0x90EB), "GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS";
    ComputeWorkGroupSizeX = Indexed(0x91BF, 0), "GL_MAX_COMPUTE_WORK_GROUP_SIZE[0]";
    ComputeWorkGroupSizeY = Indexed(0x91BF, 1), "GL_MAX_COMPUTE_WORK_GROUP_SIZE[1]";
    ComputeWorkGroupSizeZ = Indexed(0x91BF, 2), "GL_MAX_COMPUTE_WORK_GROUP_SIZE[2]";
    CubeMapTextureSize = Plain(0x851C), "GL_MAX_CUBE_MAP_TEXTURE_SIZE";
    DepthTextureSamples = Plain(0x910F), "GL_MAX_DEPTH_TEXTURE_SAMPLES";
    DrawBuffers = Plain(0x8824), "GL_MAX_DRAW_BUFFERS";
    FragmentAtomicCounters = Plain(0x92D6), "GL_MAX_FRAGMENT_ATOMIC_COUNTERS";
    FragmentAtomicCounterBuffers = Plain(0x92D0), "GL_MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS";
    FragmentImageUniforms = Plain(0x90CE), "GL_MAX_FRAGMENT_IMAGE_UNIFORMS";
    FragmentInputComponents = Plain(0x9125), "GL_MAX_FRAGMENT_INPUT_COMPONENTS";
    FragmentShaderStorageBlocks = Plain(0x90DA), "GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS";
    FragmentUniformBlocks = Plain(0x8A2D), "GL_MAX_FRAGMENT_UNIFORM_BLOCKS";
    FragmentUniformComponents = Plain(0x8B49), "GL_MAX_FRAGMENT_UNIFORM_COMPONENTS";
    FragmentUniformVectors = Plain(0x8DFD), "GL_MAX_FRAGMENT_UNIFORM_VECTORS";
    FramebufferHeight = Plain(0x9316), "GL_MAX_FRAMEBUFFER_HEIGHT";
    FramebufferLayers = Plain(0x9317), "GL_MAX_FRAMEBUFFER_LAYERS";
    FramebufferSamples = Plain(0x9318), "GL_MAX_FRAMEBUFFER_SAMPLES";
    FramebufferWidth = Plain(0x9315), "GL_MAX_FRAMEBUFFER_WIDTH";
    GeometryAtomicCounters = Plain(0x92D5), "GL_MAX_GEOMETRY_ATOMIC_COUNTERS";
    GeometryAtomicCounterBuffers = Plain(0x92CF), "GL_MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS";
    GeometryImageUniforms = Plain(0x90CD), "GL_MAX_GEOMETRY_IMAGE_UNIFORMS";
    GeometryInputComponents = Plain(0x9123), "GL_MAX_GEOMETRY_INPUT_COMPONENTS";
    GeometryOutputComponents = Plain(0x9124), "GL_MAX_GEOMETRY_OUTPUT_COMPONENTS";
    GeometryOutputVertices = Plain(0x8DE0), "GL_MAX_GEOMETRY_OUTPUT_VERTICES";
    GeometryShaderInvocations = Plain(0x8E5A), "GL_MAX_GEOMETRY_SHADER_INVOCATIONS";
    GeometryShaderStorageBlocks = Plain(0x90D7), "GL_MAX_GEOMETRY_SHADER_STORAGE_BLOCKS";
    GeometryTextureImageUnits = Plain(0x8C29), "GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS";
    GeometryTotalOutputComponents = Plain(0x8DE1), "GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS";
    GeometryUniformBlocks = Plain(0x8A2C), "GL_MAX_GEOMETRY_UNIFORM_BLOCKS";
    GeometryUniformComponents = Plain(0x8DDF), "GL_MAX_GEOMETRY_UNIFORM_COMPONENTS";
    ImageUnits = Plain(0x8F38), "GL_MAX_IMAGE_UNITS";
    IntegerSamples = Plain(0x9110), "GL_MAX_INTEGER_SAMPLES";
    PatchVertices = Plain(0x8E7D), "GL_MAX_PATCH_VERTICES";
    ProgramTexelOffset = Plain(0x8905), "GL_MAX_PROGRAM_TEXEL_OFFSET";
    ProgramTextureGatherOffset = Plain(0x8E5F), "GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET";
    RenderbufferSize = Plain(0x84E8), "GL_MAX_RENDERBUFFER_SIZE";
    Samples = Plain(0x8D57), "GL_MAX_SAMPLES";
    ShaderStorageBlockSize = Plain(0x90DE), "GL_MAX_SHADER_STORAGE_BLOCK_SIZE";
    ShaderStorageBufferBindings = Plain(0x90DD), "GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS";
    TessControlAtomicCounters = Plain(0x92D3), "GL_MAX_TESS_CONTROL_ATOMIC_COUNTERS";
    TessControlAtomicCounterBuffers = Plain(0x92CD), "GL_MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS";
    TessControlImageUniforms = Plain(0x90CB), "GL_MAX_TESS_CONTROL_IMAGE_UNIFORMS";
    TessControlInputComponents = Plain(0x886C), "GL_MAX_TESS_CONTROL_INPUT_COMPONENTS";
    TessControlOutputComponents = Plain(0x8E83), "GL_MAX_TESS_CONTROL_OUTPUT_COMPONENTS";
    TessControlShaderStorageBlocks = Plain(0x90D8), "GL_MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS";
    TessControlTextureImageUnits = Plain(0x8E81), "GL_MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS";
    TessControlTotalOutputComponents = Plain(0x8E85), "GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS";
    TessControlUniformBlocks = Plain(0x8E89), "GL_MAX_TESS_CONTROL_UNIFORM_BLOCKS";
    TessControlUniformComponents = Plain(0x8E7F), "GL_MAX_TESS_CONTROL_UNIFORM_COMPONENTS";
    TessEvaluationAtomicCounters = Plain(0x92D4), "GL_MAX_TESS_EVALUATION_ATOMIC_COUNTERS";
    TessEvaluationAtomicCounterBuffers = Plain(0x92CE), "GL_MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS";
    TessEvaluationImageUniforms = Plain(0x90CC), "GL_MAX_TESS_EVALUATION_IMAGE_UNIFORMS";
    TessEvaluationInputComponents = Plain(0x886D), "GL_MAX_TESS_EVALUATION_INPUT_COMPONENTS";
    TessEvaluationOutputComponents = Plain(0x8E86), "GL_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS";
    TessEvaluationShaderStorageBlocks = Plain(0x90D9), "GL_MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS";
    TessEvaluationTextureImageUnits = Plain(0x8E82), "GL_MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS";
    TessEvaluationUniformBlocks = Plain(0x8E8A), "GL_MAX_TESS_EVALUATION_UNIFORM_BLOCKS";
    TessEvaluationUniformComponents = Plain(0x8E80), "GL_MAX_TESS_EVALUATION_UNIFORM_COMPONENTS";
    TessGenLevel = Plain(0x8E7E), "GL_MAX_TESS_GEN_LEVEL";
    TessPatchComponents = Plain(0x8E84), "GL_MAX_TESS_PATCH_COMPONENTS";
    TextureBufferSize = Plain(0x8C2B), "GL_MAX_TEXTURE_BUFFER_SIZE";
    TextureImageUnits = Plain(0x8872), "GL_MAX_TEXTURE_IMAGE_UNITS";
    TextureLodBias = Plain(0x84FD), "GL_MAX_TEXTURE_LOD_BIAS";
    TextureSize = Plain(0x0D33), "GL_MAX_TEXTURE_SIZE";
    TransformFeedbackInterleavedComponents = Plain(0x8C8A), "GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS";
    TransformFeedbackSeparateAttribs = Plain(0x8C8B), "GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS";
    TransformFeedbackSeparateComponents = Plain(0x8C80), "GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS";
    UniformBlockSize = Plain(0x8A30), "GL_MAX_UNIFORM_BLOCK_SIZE";
    UniformBufferBindings = Plain(0x8A2F), "GL_MAX_UNIFORM_BUFFER_BINDINGS";
    UniformLocations = Plain(0x826E), "GL_MAX_UNIFORM_LOCATIONS";
    VaryingComponents = Plain(0x8B4B), "GL_MAX_VARYING_COMPONENTS";
    VaryingVectors = Plain(0x8DFC), "GL_MAX_VARYING_VECTORS";
    VertexAtomicCounters = Plain(0x92D2), "GL_MAX_VERTEX_ATOMIC_COUNTERS";
    VertexAtomicCounterBuffers = Plain(0x92CC), "GL_MAX_VERTEX_ATOMIC_COUNTER_BUFFERS";
    VertexAttribs = Plain(0x8869), "GL_MAX_VERTEX_ATTRIBS";
    VertexAttribBindings = Plain(0x82DA), "GL_MAX_VERTEX_ATTRIB_BINDINGS";
    VertexAttribRelativeOffset = Plain(0x82D9), "GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET";
    VertexAttribStride = Plain(0x82E5), "GL_MAX_VERTEX_ATTRIB_STRIDE";
    VertexImageUniforms = Plain(0x90CA), "GL_MAX_VERTEX_IMAGE_UNIFORMS";
    VertexOutputComponents = Plain(0x9122), "GL_MAX_VERTEX_OUTPUT_COMPONENTS";
    VertexShaderStorageBlocks = Plain(0x90D6), "GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS";
    VertexTextureImageUnits = Plain(0x8B4C), "GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS";
    VertexUniformBlocks = Plain(0x8A2B), "GL_MAX_VERTEX_UNIFORM_BLOCKS";
    VertexUniformComponents = Plain(0x8B4A), "GL_MAX_VERTEX_UNIFORM_COMPONENTS";
    VertexUniformVectors = Plain(0x8DFB), "GL_MAX_VERTEX_UNIFORM_VECTORS";
    NegativeTexelOffset = Negated(0x8904), "-GL_MIN_PROGRAM_TEXEL_OFFSET";
}

/// Stands for a limit that a device does not have, or that it has not told.
const UNLIMITED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Limits([u32; GlLimit::ALL.len()]);

impl Limits {
    pub const NONE: Self = Self([UNLIMITED; _]);

    pub(super) fn get(&self, limit: GlLimit) -> Option<u32> {
        Some(self.0[limit as usize]).filter(|&value| value != UNLIMITED)
    }

    pub(super) fn lower_to(&mut self, limit: GlLimit, value: u32) {
        let own = &mut self.0[limit as usize];
        *own = value.min(*own);
    }

    /// Lowers each limit for which `value` has one.
    pub(super) fn lower(&mut self, value: impl Fn(GlLimit) -> Option<u32>) {
        for &limit in GlLimit::ALL {
            self.lower_to(limit, value(limit).unwrap_or(UNLIMITED));
        }
    }

    pub(super) fn answer(&self, query: Query) -> Option<u32> {
        self.get(*GlLimit::ALL.iter().find(|limit| limit.query() == query)?)
    }
}
