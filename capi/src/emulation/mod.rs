//! What a shader does in place of a driver that lacks a format or a piece of fixed function.

mod inputs;
mod storage;
mod texels;
mod uniforms;

use std::mem::MaybeUninit;

use glslate::emulation;

use self::inputs::InputEmulation;
use self::storage::EarlyStorage;
use self::texels::{ColorEmulation, ImageEmulation, SamplerEmulation};
use crate::arguments::{choice, chosen, each, list};
use crate::status::Result;

/// Which fragments pass GL_ALPHA_TEST, by how their alpha compares with the reference.
#[repr(C)]
pub struct AlphaTest {
    less: bool,
    equal: bool,
    greater: bool,
    /// For a fixed-point draw buffer, its greatest integer, and otherwise 0.
    steps: u16,
}

impl AlphaTest {
    fn read(&self) -> emulation::AlphaTest {
        let Self { less, equal, greater, steps } = *self;
        emulation::AlphaTest { less, equal, greater, steps: (steps != 0).then_some(steps) }
    }
}

/// How a program that writes gl_ViewportIndex places its primitives, on a driver with one viewport.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Viewports {
    None,
    /// All have the driver's depth range.
    OneDepthRange,
    /// The driver's depth range is from 0 to 1, and the fragment shader writes the depth.
    OwnDepthRanges,
}
choice!(Viewports as optional emulation::Viewports: OneDepthRange, OwnDepthRanges);

/// What is antialiased.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Smoothing {
    None,
    Points,
    Lines,
}
choice!(Smoothing as optional emulation::Smoothing: Points, Lines);

/// What is stippled.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Stipple {
    None,
    Lines,
    Polygons,
}
choice!(Stipple as optional emulation::Stipple: Lines, Polygons);

/// What reaches the rasterizer.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Rasterized {
    Unknown,
    Points,
    Lines,
    Triangles,
}
choice!(Rasterized means Option<emulation::Primitives>:
    Unknown => None,
    Points => Some(emulation::Primitives::Points),
    Lines => Some(emulation::Primitives::Lines),
    Triangles => Some(emulation::Primitives::Triangles)
);

/// How ESSL counts samples for GL_SAMPLES_PASSED.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Counting {
    None,
    /// By the shader, after early tests.
    WhileDrawing,
    /// By blending: the shader's only colour is a red of 1, with the alpha of its first.
    Tally,
}
choice!(Counting as optional emulation::Counting: WhileDrawing, Tally);

/// All that one variant of a program emulates. docs/emulation.md says when to ask for which, under the same names.
#[repr(C)]
pub struct Emulation {
    samplers: *const SamplerEmulation,
    sampler_count: usize,
    images: *const ImageEmulation,
    image_count: usize,
    /// The slots of buffer images that are storage blocks.
    buffer_images: *const u32,
    buffer_image_count: usize,
    colors: *const ColorEmulation,
    color_count: usize,
    early_storage: EarlyStorage,
    /// NULL if the test is off.
    alpha_test: *const AlphaTest,
    /// The framebuffer has several samples.
    multisampled: bool,
    /// GL_SAMPLE_ALPHA_TO_ONE
    alpha_to_one: bool,
    /// GL_SAMPLE_ALPHA_TO_COVERAGE for this many samples, or 0.
    alpha_to_coverage: u8,
    /// GL_DEPTH_CLAMP
    depth_clamp: bool,
    viewports: MaybeUninit<Viewports>,
    /// GL_FIRST_VERTEX_CONVENTION, for the primitives that a geometry stage makes.
    first_vertex_convention: bool,
    smoothing: MaybeUninit<Smoothing>,
    stipple: MaybeUninit<Stipple>,
    /// A bit for each element of gl_TexCoord that has GL_COORD_REPLACE, while point sprites are drawn.
    replaced_coords: u8,
    /// The lines or points outline polygons that face back.
    faces_back: bool,
    /// A uniform is added to each vertex's depth, as the polygon offset of such outlines.
    offsets_depth: bool,
    /// Lets an added geometry stage clip and clamp, for a fragment shader that needs its early tests.
    primitives: MaybeUninit<Rasterized>,
    /// The draw is repeated in rounds, so that primitives which overlap blend in order.
    takes_turns: bool,
    /// Shared variables that the device has no room for may lie in a buffer.
    moves_shared_memory: bool,
    /// This and the next three are for ESSL.
    counting: MaybeUninit<Counting>,
    /// gl_BaseVertex and gl_BaseInstance come from an `ivec2` attribute, at `bases_location`.
    has_bases_location: bool,
    bases_location: u32,
    /// The binding point of the storage block that turns, counting and shared variables use.
    storage_binding: u32,
    /// 1D textures are 2D ones of height 1. This and the rest are for SPIR-V.
    one_d_as_2d: bool,
    /// A multisampled image is a sampler.
    samples_multisampled_images: bool,
    /// A shader that blends reads a copy of the draw buffer, and not an input attachment.
    reads_copies: bool,
    /// A uniform is added to gl_DrawID.
    offsets_draw_id: bool,
    /// The shader stores what transform feedback captures.
    stores_captures: bool,
    /// A geometry stage gives each primitive's first vertex the flat varyings of its last.
    provokes_first: bool,
    /// An added geometry stage makes lines wide.
    widens_lines: bool,
    inputs: *const InputEmulation,
    input_count: usize,
}

impl Emulation {
    pub unsafe fn read(&self) -> Result<emulation::Emulation> {
        let mut own = emulation::Emulation::default();
        own.multisampled = self.multisampled;
        own.alpha_to_one = self.alpha_to_one;
        own.alpha_to_coverage = (self.alpha_to_coverage != 0).then_some(self.alpha_to_coverage);
        own.depth_clamp = self.depth_clamp;
        own.first_vertex_convention = self.first_vertex_convention;
        own.replaced_coords = self.replaced_coords;
        own.faces_back = self.faces_back;
        own.offsets_depth = self.offsets_depth;
        own.takes_turns = self.takes_turns;
        own.moves_shared_memory = self.moves_shared_memory;
        own.bases_location = self.has_bases_location.then_some(self.bases_location);
        own.storage_binding = self.storage_binding;
        own.one_d_as_2d = self.one_d_as_2d;
        own.samples_multisampled_images = self.samples_multisampled_images;
        own.reads_copies = self.reads_copies;
        own.offsets_draw_id = self.offsets_draw_id;
        own.stores_captures = self.stores_captures;
        own.provokes_first = self.provokes_first;
        own.widens_lines = self.widens_lines;
        // SAFETY: the caller vouches for every field.
        unsafe {
            own.samplers = each(self.samplers, self.sampler_count, "samplers", |sampler| sampler.read())?;
            own.images = each(self.images, self.image_count, "images", ImageEmulation::read)?;
            own.buffer_images = list(self.buffer_images, self.buffer_image_count, "buffer_images")?.to_vec();
            own.colors = each(self.colors, self.color_count, "colors", |color| color.read())?;
            own.early_storage = self.early_storage.read()?;
            own.alpha_test = self.alpha_test.as_ref().map(AlphaTest::read);
            own.viewports = chosen(self.viewports)?;
            own.smoothing = chosen(self.smoothing)?;
            own.stipple = chosen(self.stipple)?;
            own.primitives = chosen(self.primitives)?;
            own.counting = chosen(self.counting)?;
            own.inputs = each(self.inputs, self.input_count, "inputs", |input| input.read())?;
        }
        Ok(own)
    }
}
