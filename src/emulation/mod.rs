//! What a shader does in place of a driver that lacks a format or a piece of fixed function.
//!
//! Each value here goes into [`GlState::emulation`](crate::GlState::emulation), and makes a variant of the program for
//! either target, unless it says otherwise. `docs/emulation.md` tells a driver when to ask for which.

mod alpha_test;
mod color;
mod descriptors;
mod input;
mod sampler;
mod storage;
mod texels;
mod uniforms;
mod viewports;

use std::ops::Range;

pub use alpha_test::AlphaTest;
use borsh::{BorshDeserialize, BorshSerialize};
pub use color::{Blend, BlendEquation, BlendFactor, ColorEmulation, Combination, LogicOp};
pub use descriptors::{OwnDescriptor, OwnResource};
pub use input::InputEmulation;
pub use sampler::{Filter, Filters, SamplerEmulation};
pub use storage::{EarlyStorage, MovedStores, Pass, Record, TessellationPasses};
pub use texels::{Holder, ImageEmulation, Texels};
pub use uniforms::{DepthClamp, LevelRange, OwnUniform};
pub use viewports::{VIEWPORTS, Viewport, Viewports};

pub use crate::reflect::texel_format::{Number, TexelFormat};
use crate::reflect::{Reflection, Uniform, UniformStorage};

/// The most shared memory that a compute shader can have with [`Emulation::moves_shared_memory`].
pub const MOST_SHARED_BYTES: u32 = 64 << 10;

/// What comes before the slices in the buffer for shared variables. It starts with the dispatch's three counts.
pub const SHARED_HEADER_BYTES: u32 = 16;

/// All that one variant of a program emulates. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Emulation {
    /// By slot, which is a descriptor's binding plus its element.
    pub samplers: Vec<(u32, SamplerEmulation)>,
    /// By slot.
    pub images: Vec<(u32, ImageEmulation)>,
    /// The slots of buffer images that are storage blocks. In ESSL, they take the binding points after
    /// `storage_binding`, in this order.
    pub buffer_images: Vec<u32>,
    /// Storage in the stages before the rasterizer.
    pub early_storage: EarlyStorage,
    /// By draw buffer.
    pub colors: Vec<(u32, ColorEmulation)>,
    /// The framebuffer has several samples, so what is emulated for each has to run for each.
    pub multisampled: bool,
    /// `GL_SAMPLE_ALPHA_TO_ONE`
    pub alpha_to_one: bool,
    /// `GL_SAMPLE_ALPHA_TO_COVERAGE` for this many samples, where the driver would not see the shader's own alpha.
    pub alpha_to_coverage: Option<u8>,
    /// `GL_ALPHA_TEST`, of draw buffer 0.
    pub alpha_test: Option<AlphaTest>,
    /// `GL_DEPTH_CLAMP`
    pub depth_clamp: bool,
    /// For a program that writes `gl_ViewportIndex`.
    pub viewports: Option<Viewports>,
    /// `GL_FIRST_VERTEX_CONVENTION`, for the primitives that a geometry stage makes and that are not recorded.
    pub first_vertex_convention: bool,
    /// What is drawn is antialiased.
    pub smoothing: Option<Smoothing>,
    /// What is drawn is stippled.
    pub stipple: Option<Stipple>,
    /// A bit for each element of `gl_TexCoord` that has `GL_COORD_REPLACE`, while point sprites are drawn.
    pub replaced_coords: u8,
    /// The lines or points that are drawn outline polygons that face back, so `gl_FrontFacing` is false.
    pub faces_back: bool,
    /// [`OwnUniform::DepthOffset`] is added to each vertex's depth, since no driver offsets lines and points.
    pub offsets_depth: bool,
    /// What is drawn. If a fragment shader needs its early tests, an added geometry stage then clips and
    /// clamps these, since a fragment that is tested early cannot be discarded or given another depth.
    pub primitives: Option<Primitives>,
    /// One draw is repeated in rounds, and each round lets the next primitive through at each pixel. So
    /// primitives that overlap blend in order, though the shader reads a copy of the framebuffer.
    pub takes_turns: bool,
    /// In ESSL, fragments add the samples that they cover to a counter, for `GL_SAMPLES_PASSED`.
    pub counting: Option<Counting>,
    /// In ESSL, the location of an `ivec2` attribute that holds `gl_BaseVertex` and `gl_BaseInstance` in place of
    /// uniforms, so that they can come from an indirect command.
    pub bases_location: Option<u32>,
    /// Shared variables that the device has no room for may lie in a buffer. If
    /// [`Facts::shared_slice_bytes`](crate::Facts::shared_slice_bytes) says that some do, the driver binds that, and
    /// dispatches one row of groups, no longer than the buffer has slices.
    pub moves_shared_memory: bool,
    /// In ESSL, the binding point of the storage block that turns, counting and shared variables use.
    pub storage_binding: u32,
    /// In SPIR-V, 1D samplers and images, and arrays of them, are 2D ones of height 1. In ESSL they always are.
    pub one_d_as_2d: bool,
    /// In SPIR-V, a multisampled image is a sampler, and cannot be written. In ESSL it always is.
    pub samples_multisampled_images: bool,
    /// In SPIR-V, a shader that blends reads a copy of the draw buffer, and not an input attachment.
    pub reads_copies: bool,
    /// In SPIR-V, [`OwnUniform::DrawId`] is added to `gl_DrawID`, so that a loop of draws can be a multi-draw.
    pub offsets_draw_id: bool,
    /// In SPIR-V, the vertex or geometry stage stores what transform feedback captures in storage buffers.
    pub stores_captures: bool,
    /// In SPIR-V, the driver takes flat varyings from a primitive's first vertex, so a geometry stage gives that one the
    /// values of the last.
    pub provokes_first: bool,
    /// In SPIR-V, lines are drawn, and an added geometry stage makes them `glLineWidth` wide. They then face front if
    /// the front is counter-clockwise, and must not be culled or offset.
    pub widens_lines: bool,
    /// In SPIR-V, by location, the attributes that are not fetched as the shader declares them.
    pub inputs: Vec<(u32, InputEmulation)>,
}

/// What reaches the rasterizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[expect(missing_docs, reason = "the variants are GL's primitives")]
pub enum Primitives {
    Points,
    Lines,
    Triangles,
}

/// What is antialiased.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Smoothing {
    /// `GL_POINT_SMOOTH`
    Points,
    /// `GL_LINE_SMOOTH`. The driver draws the lines wide enough to reach every pixel that they touch.
    Lines,
}

/// What is stippled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Stipple {
    /// `GL_LINE_STIPPLE`. The driver draws each segment with its own [`OwnUniform::LineStipple`].
    Lines,
    /// `GL_POLYGON_STIPPLE`
    Polygons,
}

/// How samples are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Counting {
    /// By the shader, after early tests, unless those would change its result: see [`Shortfall::Uncounted`].
    WhileDrawing,
    /// By blending: the shader's only colour is a red of 1, with the alpha of its first.
    Tally,
}

/// Something that was asked for, and that a program's code cannot do exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Shortfall {
    /// The code counts no samples, because its tests must come last. [`Counting::Tally`] can count them first.
    Uncounted,
    /// The code counts samples that may yet fail the depth or stencil test.
    CountsUntested,
    /// A fragment shader needs early tests, and its primitives cannot be cut before it.
    EarlyTests,
    /// The triangles of one tessellated patch take their turn together.
    PatchTurns,
    /// Lines stay one pixel wide, because no geometry stage can be added.
    ThinLines,
    /// Stores to a multisampled image do nothing and its atomic functions give 0, as if `GL_MAX_IMAGE_SAMPLES` were 0.
    UnwrittenSamples,
}

impl Shortfall {
    /// What is not done, for a log.
    pub fn description(self) -> &'static str {
        match self {
            Self::Uncounted => {
                "counting the samples of a shader that discards or writes its depth, in transform feedback"
            }
            Self::CountsUntested => "counting the samples of a shader that writes to memory before the depth test",
            Self::EarlyTests => {
                "early fragment tests with emulated clipping, depth clamping, viewports, stipples or blending"
            }
            Self::PatchTurns => "blending a tessellated patch over itself, in this format",
            Self::UnwrittenSamples => "writing to a multisampled image",
            Self::ThinLines => "wide lines with a geometry shader, clip distances or transform feedback",
        }
    }
}

impl Emulation {
    pub(crate) fn sampler(&self, slot: u32) -> SamplerEmulation {
        find(&self.samplers, slot).unwrap_or_default()
    }

    pub(crate) fn image(&self, slot: u32) -> Option<ImageEmulation> {
        find(&self.images, slot)
    }

    /// How far its block's binding point is after `storage_binding`.
    pub(crate) fn buffer_image(&self, slot: u32) -> Option<u32> {
        self.buffer_images.iter().zip(1..).find(|row| *row.0 == slot).map(|row| row.1)
    }

    pub(crate) fn color(&self, draw_buffer: u32) -> Option<ColorEmulation> {
        find(&self.colors, draw_buffer)
    }

    /// Whether the elements of an array of samplers or images can share one declaration.
    pub(crate) fn treats_alike(&self, mut slots: Range<u32>) -> bool {
        let of = |slot| (self.sampler(slot), self.image(slot), self.buffer_image(slot));
        let first = of(slots.start);
        // A filter's function serves one texture.
        first.0.filters.is_none() && slots.all(|slot| of(slot) == first)
    }

    /// The same on Vulkan, where the lengths of folded buffer textures do not lie in an array.
    pub(crate) fn treats_alike_on_vulkan(&self, slots: Range<u32>) -> bool {
        !self.sampler(slots.start).is_folded && self.treats_alike(slots)
    }

    /// Whether some array is declared element by element on Vulkan.
    pub(crate) fn splits_arrays(&self, reflection: &Reflection) -> bool {
        let is_split = |uniform: &Uniform| {
            let UniformStorage::Texture { descriptor, .. } = uniform.storage else { return false };
            // A member of an array of structs is listed element by element.
            let is_in_array = uniform.array_len.is_some() || descriptor.element > 0;
            let end = descriptor.binding + descriptor.element + uniform.array_len.unwrap_or(1);
            is_in_array && !self.treats_alike_on_vulkan(descriptor.binding..end)
        };
        reflection.uniforms.iter().any(is_split)
    }

    /// Tessellation leaves no index by which to place what comes of it.
    pub(crate) fn stores_captures_of(&self, reflection: &Reflection) -> bool {
        self.stores_captures && reflection.tessellation.is_none() && !reflection.captures.is_empty()
    }

    pub(crate) fn filters(&self) -> bool {
        self.samplers.iter().any(|(_, sampler)| sampler.filters.is_some())
    }

    pub(crate) fn blends(&self) -> bool {
        self.colors.iter().any(|(_, color)| matches!(color.combination, Combination::Blend(_)))
    }
}

fn find<T: Copy>(rows: &[(u32, T)], key: u32) -> Option<T> {
    rows.iter().find(|row| row.0 == key).map(|row| row.1)
}
