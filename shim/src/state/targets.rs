//! For each draw buffer, what the host's blending does and what is left to the fragment shader.

use glslate::emulation::{self, BlendEquation, BlendFactor, ColorEmulation, Combination, Holder, LogicOp};
use smallvec::SmallVec;

use super::blend::{Blend, INITIAL};
use crate::context::Context;
use crate::error;
use crate::format::Format;
use crate::framebuffer::MAX_COLORS;
use crate::gl;
use crate::host::{self, Features, gles};
use crate::pixels::Class;

/// What fragment shaders have to do for the draw framebuffer.
#[derive(Default)]
pub struct ShaderTargets {
    pub colors: SmallVec<[(u32, ColorEmulation); 4]>,
    /// Whether the shader reads copies of draw buffers, and so draws in rounds.
    pub reads_copies: bool,
    /// Whether its attachments have several samples. Known only if there are colours.
    pub multisampled: bool,
}

impl Blend {
    fn in_shader(self) -> Option<emulation::Blend> {
        let [source, destination, source_alpha, destination_alpha] = self.factors.map(BlendFactor::from_gl_enum);
        let [color, alpha] = self.equations.map(BlendEquation::from_gl_enum);
        Some(emulation::Blend {
            source: [source?, source_alpha?],
            destination: [destination?, destination_alpha?],
            equations: [color?, alpha?],
        })
    }

    fn needs_missing_second_source(self) -> bool {
        let reads_it = |factor| BlendFactor::from_gl_enum(factor).is_some_and(BlendFactor::reads_second_source);
        self.enabled && !host::get().has(Features::DUAL_SOURCE_BLEND) && self.factors.into_iter().any(reads_it)
    }

    /// The same result on a buffer whose alpha must read as one, whatever the host holds there.
    fn with_opaque_destination(self) -> Self {
        let mut factors = self.factors.map(|factor| match factor {
            gl::DST_ALPHA => gl::ONE,
            gl::ONE_MINUS_DST_ALPHA | gl::SRC_ALPHA_SATURATE => gl::ZERO,
            other => other,
        });
        factors[2..].copy_from_slice(&self.factors[2..]);
        Self { factors, ..self }
    }

    /// Whether the draw buffer stays as it is.
    fn changes_nothing(self) -> bool {
        self == Self { enabled: true, ..INITIAL }
    }
}

impl Context {
    /// Shares one draw buffer's work between the host and the shader.
    fn share_blending(&self, blend: Blend, format: Format) -> (Blend, Combination) {
        if let Some(operation) = self.blending.logic_op() {
            // Floats have no logic operation, and nor has a buffer that is being converted to sRGB.
            let applies = format.component_type() != gl::FLOAT && !(format.is_srgb() && self.raster.srgb_writes);
            let combination =
                LogicOp::from_gl_enum(operation).filter(|&operation| applies && operation != LogicOp::Copy);
            return (INITIAL, combination.map_or(Combination::Replace, Combination::Logic));
        }
        if !blend.enabled || blend.changes_nothing() || format.class() == Class::Integer {
            return (INITIAL, Combination::Replace);
        }
        if format.blends_on_host() && !blend.needs_missing_second_source() {
            return (if format.hides_alpha() { blend.with_opaque_destination() } else { blend }, Combination::Replace);
        }
        (INITIAL, blend.in_shader().map_or(Combination::Replace, Combination::Blend))
    }

    /// Gives the host's blending for each draw buffer, and notes the rest for shaders.
    pub(super) fn plan_targets(&mut self) -> [Blend; MAX_COLORS] {
        let wanted = self.blending.buffers();
        let needs_window_format = self.blending.logic_op().is_some() || wanted[0].needs_missing_second_source();
        let mut targets = ShaderTargets::default();
        let on_host = std::array::from_fn(|index| {
            let image = self.draw_buffer_image(index);
            let window = || (index == 0 && needs_window_format).then(|| self.window_draw_format())?;
            let Some(format) = image.map(|image| image.format).or_else(window) else {
                return if wanted[index].enabled && !needs_window_format { wanted[index] } else { INITIAL };
            };
            let (on_host, combination) = self.share_blending(wanted[index], format);
            if format.always_converts() && !self.raster.srgb_writes {
                error::warn_once("drawing to an sRGB buffer without encoding, on a host that cannot turn that off");
            }
            if combination != Combination::Replace || format.needs_converting() {
                targets.colors.push((index as u32, ColorEmulation { texels: format.texels(), combination }));
                targets.reads_copies |=
                    combination.reads_destination() && !host::get().has(Features::FRAMEBUFFER_FETCH);
                targets.multisampled |= image.is_some_and(|image| image.samples > 0);
            }
            on_host
        });
        self.blending.targets = targets;
        on_host
    }

    /// The samples of each pixel, if `GL_SAMPLE_ALPHA_TO_COVERAGE` is on and the host would see the wrong alpha.
    pub fn emulated_alpha_to_coverage(&self, samples: u8) -> Option<u8> {
        let changes_alpha = |&(index, color): &(u32, ColorEmulation)| {
            index == 0 && (color.combination != Combination::Replace || color.texels.holder != Holder::Own)
        };
        let is_hidden = self.raster.alpha_to_one || self.blending.targets.colors.iter().any(changes_alpha);
        (samples > 0 && is_hidden && self.raster.alpha_to_coverage).then_some(samples)
    }

    /// The host's own alpha to coverage is off while a shader stands in for it.
    pub fn send_alpha_to_coverage(&mut self, is_emulated: bool) {
        let wanted = self.raster.alpha_to_coverage && !is_emulated;
        if std::mem::replace(&mut self.raster.alpha_to_coverage_on_host, wanted) != wanted {
            gles::set_enabled(gl::SAMPLE_ALPHA_TO_COVERAGE, wanted);
        }
    }
}
