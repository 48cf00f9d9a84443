//! What a device can do. Nothing here names a version of an API.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::SizedFormat;
use crate::gl::GLenum;
use crate::pixels::Layout;

pub struct Caps {
    /// The back end's name, which ends `GL_VERSION`.
    pub backend: &'static str,
    pub device_name: String,
    /// The device as the translator sees it.
    pub device: glslate::Device,
    pub limits: Limits,
    /// The stages that have no storage blocks or images, though others have. They read those through samplers.
    pub without_storage: Vec<glslate::Stage>,
    pub(super) abilities: Abilities,
    pub(super) formats: FxHashMap<SizedFormat, FormatCaps>,
    /// Every limit that the device has, under the number that GL gives it.
    pub(super) reported: FxHashMap<GLenum, SmallVec<[f64; 3]>>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Abilities: u64 {
        const ANISOTROPY = 1;
        const BASE_INSTANCE = 1 << 1;
        const BASE_VERTEX = 1 << 2;
        const BORDER_CLAMP = 1 << 3;
        /// Persistent maps.
        const BUFFER_STORAGE = 1 << 4;
        const CLIP_CONTROL = 1 << 5;
        const CLIP_DISTANCE = 1 << 6;
        const COLOR_BUFFER_FLOAT = 1 << 7;
        /// Compute shaders, images, storage buffers and atomic counters.
        const COMPUTE = 1 << 8;
        const COPY_IMAGE = 1 << 9;
        const CUBE_MAP_ARRAY = 1 << 10;
        const DEPTH_CLAMP = 1 << 11;
        /// Each draw buffer has its own blending and mask.
        const DRAW_BUFFERS_INDEXED = 1 << 12;
        const DUAL_SOURCE_BLEND = 1 << 13;
        /// Drawing with no attachments.
        const EMPTY_TARGETS = 1 << 14;
        const FRAMEBUFFER_FETCH = 1 << 15;
        /// Geometry shaders, layered attachments, and capturing any kind of draw.
        const GEOMETRY = 1 << 16;
        const GPU_SHADER5 = 1 << 17;
        const INDIRECT = 1 << 18;
        const MIRROR_CLAMP = 1 << 19;
        const MULTISAMPLE_ARRAY = 1 << 20;
        /// Also sample masks and positions.
        const MULTISAMPLE_TEXTURE = 1 << 21;
        const POLYGON_MODE = 1 << 22;
        const POLYGON_OFFSET_CLAMP = 1 << 23;
        const SAMPLE_SHADING = 1 << 24;
        const SRGB_DECODE = 1 << 25;
        /// Without it, every write to an sRGB image encodes.
        const SRGB_WRITE_CONTROL = 1 << 26;
        /// Sampling the stencil of a depth and stencil texture.
        const STENCIL_SAMPLING = 1 << 27;
        const STENCIL_TEXTURE = 1 << 28;
        const TESSELLATION = 1 << 29;
        const TEXTURE_BUFFER = 1 << 30;
        const TEXTURE_GATHER = 1 << 31;
        const TEXTURE_VIEW = 1 << 32;
        const TIMER_QUERY = 1 << 33;
        /// A vertex buffer may have a stride of zero.
        const VERTEX_BINDINGS = 1 << 34;

        /// A sampler's border may have any colour. Without it, only transparent black, opaque black and white.
        const ANY_BORDER = 1 << 35;
        /// Translation moves clip space's z to run from zero, whatever `glClipControl` says.
        const DEPTH_FROM_ZERO = 1 << 36;
        /// Shaders get their bases from the draw, and the commands of an indirect draw count `gl_DrawID` up.
        const DRAW_PARAMETERS = 1 << 37;
        /// An occlusion query gives the number of samples.
        const EXACT_SAMPLES = 1 << 38;
        const LOGIC_OP = 1 << 39;
        /// An attribute may lie at any address, and need not be aligned to its components.
        const LOOSE_VERTICES = 1 << 40;
        const SAMPLER_BIAS = 1 << 41;
        /// Attributes with three components of 8 or 16 bits.
        const SHORT_TRIPLES = 1 << 42;
        /// The driver may filter depth though its format does not say so, which only trying tells.
        const UNTOLD_DEPTH_FILTER = 1 << 43;

        /// It has as much as GL 4.6 is offered on.
        const GL_4 = 1 << 50;
        /// A capture may have gaps, and several values in each of several buffers.
        const ANY_CAPTURE_LAYOUT = 1 << 51;
        /// How much a capture has recorded can be drawn without waiting for the GPU.
        const COUNTS_CAPTURES = 1 << 52;
        /// Queries of generated primitives.
        const COUNTS_PRIMITIVES = 1 << 53;
        /// The number of indirect commands may be in a buffer.
        const INDIRECT_COUNT = 1 << 54;
        /// Many indirect commands take one call.
        const MULTI_DRAW = 1 << 55;
        /// Attributes of `GL_FIXED`. ES has them too, but Mesa's `glVertexAttribFormat` refuses them there.
        const FIXED_ATTRIBUTES = 1 << 60;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FormatUses: u8 {
        const SAMPLE = 1;
        const FILTER = 1 << 1;
        const RENDER = 1 << 2;
        const BLEND = 1 << 3;
        /// As the format of an image unit.
        const STORE = 1 << 4;
        const SAMPLE_BUFFER = 1 << 5;
        const STORE_BUFFER = 1 << 6;
    }
}

pub struct FormatCaps {
    pub uses: FormatUses,
    /// The layout in which an attachment's texels can be read exactly, if there is one.
    pub read_layout: Option<Layout>,
    /// The sample counts above one, greatest first.
    pub renderbuffer_samples: Vec<u32>,
    pub texture_samples: Vec<u32>,
}

/// The limits that commands are checked against. That of something which the device lacks is zero.
pub struct Limits {
    pub texture_units: u32,
    pub image_units: u32,
    pub texture_size: u32,
    pub texture_3d_size: u32,
    pub cube_map_size: u32,
    pub renderbuffer_size: u32,
    pub array_layers: u32,
    /// Of the device's own buffer textures.
    pub buffer_texels: u32,
    pub lod_bias: f32,
    pub point_size: f32,
    /// Wider lines are left to the shader.
    pub line_width: f32,
    pub viewport_size: [u32; 2],
    /// Also the number of colour attachments.
    pub draw_buffers: u32,
    pub vertex_stride: u32,
    pub vertex_offset: u32,
    pub vertex_divisor: u32,
    pub patch_vertices: u32,
    pub work_groups: [u32; 3],
    pub timer_bits: u32,

    pub uniform_buffers: u32,
    pub storage_buffers: u32,
    pub counter_buffers: u32,
    pub fragment_storage_blocks: u32,
    pub uniform_alignment: u32,
    pub storage_alignment: u32,
    pub texel_alignment: u32,
}

impl Caps {
    #[inline]
    pub fn has(&self, abilities: Abilities) -> bool {
        self.abilities.contains(abilities)
    }

    pub fn has_stage(&self, stage: glslate::Stage) -> bool {
        use glslate::Stage;
        self.has(match stage {
            Stage::TessControl | Stage::TessEvaluation => Abilities::TESSELLATION,
            Stage::Geometry => Abilities::GEOMETRY,
            Stage::Compute => Abilities::COMPUTE,
            _ => Abilities::empty(),
        })
    }

    pub fn format(&self, format: SizedFormat) -> &FormatCaps {
        static ABSENT: FormatCaps = FormatCaps {
            uses: FormatUses::empty(),
            read_layout: None,
            renderbuffer_samples: Vec::new(),
            texture_samples: Vec::new(),
        };
        self.formats.get(&format).unwrap_or(&ABSENT)
    }

    pub fn reported_limit(&self, name: GLenum) -> Option<&[f64]> {
        self.reported.get(&name).map(SmallVec::as_slice)
    }
}
