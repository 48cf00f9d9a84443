//! For each draw buffer, what the device's blending does and what is left to the fragment shader.

use glslate::emulation::{Blend, BlendFactor, ColorEmulation, Combination, Counting, Emulation, Holder, LogicOp};
use smallvec::SmallVec;

use crate::backend::{Abilities, Blending, Dirty, MAX_COLORS, caps};
use crate::emulate::Renderer;
use crate::error::{self, Error, Result, ensure};
use crate::gl;
use crate::pixels::Class;
use crate::state::format::Format;
use crate::state::raster::REPLACE;
use crate::state::{State, Switches};

/// What fragment shaders have to do for the draw framebuffer.
#[derive(Default, PartialEq)]
pub struct ShaderTargets {
    colors: SmallVec<[(u32, ColorEmulation); 4]>,
    /// Whether the shader reads copies of draw buffers, and so draws in rounds.
    reads_copies: bool,
}

fn reads_second_source(blend: Blend) -> bool {
    blend.source.into_iter().chain(blend.destination).any(BlendFactor::reads_second_source)
}

/// The same result on a buffer whose alpha must read as one, whatever the device holds there.
fn with_opaque_destination(mut blend: Blend) -> Blend {
    for factor in [&mut blend.source[0], &mut blend.destination[0]] {
        *factor = match *factor {
            BlendFactor::DestinationAlpha => BlendFactor::One,
            BlendFactor::OneMinusDestinationAlpha | BlendFactor::SourceAlphaSaturate => BlendFactor::Zero,
            other => other,
        };
    }
    blend
}

/// Shares one draw buffer's work between the device and the shader.
fn share(state: &State, index: usize, format: Format, has_logic: bool) -> (Option<Blend>, Combination) {
    let (blend, operation) = (state.fragments.blending[index], state.fragments.logic_op);
    if state.is_on(Switches::COLOR_LOGIC_OP) {
        // Floats have no logic operation, and nor has a buffer that is being converted to sRGB.
        let applies =
            format.component_type() != gl::FLOAT && !(format.is_srgb() && state.is_on(Switches::FRAMEBUFFER_SRGB));
        return (
            None,
            if applies && !has_logic && operation != LogicOp::Copy {
                Combination::Logic(operation)
            } else {
                Combination::Replace
            },
        );
    }
    if !state.fragments.blends[index] || blend == REPLACE || format.class() == Class::Integer {
        return (None, Combination::Replace);
    }
    if format.blends_on_device() && (caps().has(Abilities::DUAL_SOURCE_BLEND) || !reads_second_source(blend)) {
        return (Some(if format.hides_alpha() { with_opaque_destination(blend) } else { blend }), Combination::Replace);
    }
    (None, Combination::Blend(blend))
}

impl Renderer {
    /// Gives what that has made dirty.
    pub(super) fn plan_blending(&mut self, state: &State) -> Result<Dirty> {
        let (fragments, colors) = (&state.fragments, &self.plan.framebuffer.colors);
        let (mut targets, mut buffers) = (ShaderTargets::default(), [None; MAX_COLORS]);
        let mut first = None;
        // The device's logic operation is for all buffers or for none.
        let has_logic = caps().has(Abilities::LOGIC_OP)
            && state.is_on(Switches::COLOR_LOGIC_OP)
            && colors.iter().flatten().all(|plane| !plane.format.needs_converting());
        for (index, plane) in colors.iter().enumerate() {
            let Some(format) = plane.as_ref().map(|plane| &plane.format) else { continue };
            let has_two_sources =
                |index: usize| fragments.blends[index] && reads_second_source(fragments.blending[index]);
            ensure(index == 0 || !has_two_sources(0) && !has_two_sources(index), Error::InvalidOperation)?;
            let (on_device, combination) = share(state, index, *format, has_logic);
            if format.always_converts() && !state.is_on(Switches::FRAMEBUFFER_SRGB) {
                error::warn_once("drawing to an sRGB buffer without encoding, on a device that cannot turn that off");
            }
            if combination != Combination::Replace || format.needs_converting() {
                targets.colors.push((index as u32, ColorEmulation { texels: format.texels(), combination }));
                targets.reads_copies |= combination.reads_destination() && !caps().has(Abilities::FRAMEBUFFER_FETCH);
            }
            buffers[index] = on_device;
            first.get_or_insert(on_device);
        }
        // Draw buffers that are absent blend like the first, so that one call can set them all.
        let for_absent = first.flatten().filter(|&blend| !reads_second_source(blend));
        (0..MAX_COLORS).filter(|&index| colors[index].is_none()).for_each(|index| buffers[index] = for_absent);
        self.plan.render.blending = Blending {
            buffers,
            masks: fragments.masks,
            color: fragments.blend_color,
            logic_op: has_logic.then_some(fragments.logic_op),
            dithers: state.is_on(Switches::DITHER),
            encodes_srgb: state.is_on(Switches::FRAMEBUFFER_SRGB),
        };
        let is_same = targets == self.plan.shader_targets;
        self.plan.shader_targets = targets;
        Ok(if is_same { Dirty::BLENDING } else { Dirty::BLENDING | Dirty::VARIANT })
    }

    /// Adds what the draw framebuffer, and a query on it, leave to the fragment shader.
    pub(super) fn add_target_state(&self, state: &State, emulation: &mut Emulation) {
        let (targets, samples) = (&self.plan.shader_targets, self.plan.framebuffer.samples as u8);
        emulation.counting = self.queries.sample_counting();
        if emulation.counting != Some(Counting::Tally) {
            emulation.colors.extend_from_slice(&targets.colors);
            emulation.multisampled = samples > 0 && targets.reads_copies;
            let can_take_turns = caps().limits.fragment_storage_blocks > 0 && caps().has(Abilities::GEOMETRY);
            emulation.takes_turns = targets.reads_copies && can_take_turns;
        }
        if samples == 0 {
            return;
        }
        emulation.multisampled |= emulation.counting.is_some() && !targets.reads_copies;
        emulation.alpha_to_one = state.is_on(Switches::SAMPLE_ALPHA_TO_ONE);
        // The device's own alpha to coverage would see the wrong alpha.
        let changes_alpha = |&(index, color): &(u32, ColorEmulation)| {
            index == 0 && (color.combination != Combination::Replace || color.texels.holder != Holder::Own)
        };
        let is_hidden = emulation.alpha_to_one || targets.colors.iter().any(changes_alpha);
        emulation.alpha_to_coverage = (is_hidden && state.is_on(Switches::SAMPLE_ALPHA_TO_COVERAGE)).then_some(samples);
    }
}
