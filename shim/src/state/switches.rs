//! The one table of `glEnable`.

use super::State;
use crate::backend::{Abilities, Dirty, caps};
use crate::error::{self, Error, Result};
use crate::gl::{self, types::*};

/// Where a switch exists.
#[derive(Clone, Copy)]
enum Offered {
    Always,
    InCompatibility,
    With(Abilities),
}

/// Each row gives a switch, what changes with it, and where it exists.
macro_rules! switches {
    ($($name:ident: $dirty:ident $(| $more:ident)*, $offered:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers the flags")]
        enum Bit { $($name),* }

        bitflags::bitflags! {
            #[derive(Clone, Copy, PartialEq, Eq)]
            pub struct Switches: u64 { $(const $name = 1 << Bit::$name as u32;)* }
        }

        #[inline]
        fn describe(capability: GLenum) -> Option<(Switches, Dirty, Offered)> {
            use Offered::*;
            match capability {
                $(gl::$name => Some((Switches::$name, Dirty::$dirty $(| Dirty::$more)*, $offered)),)*
                _ => None,
            }
        }
    };
}

switches! {
    // These eight come first, so that they are the lowest byte.
    CLIP_DISTANCE0: RASTER | VARIANT, Always;
    CLIP_DISTANCE1: RASTER | VARIANT, Always;
    CLIP_DISTANCE2: RASTER | VARIANT, Always;
    CLIP_DISTANCE3: RASTER | VARIANT, Always;
    CLIP_DISTANCE4: RASTER | VARIANT, Always;
    CLIP_DISTANCE5: RASTER | VARIANT, Always;
    CLIP_DISTANCE6: RASTER | VARIANT, Always;
    CLIP_DISTANCE7: RASTER | VARIANT, Always;

    COLOR_LOGIC_OP: BLENDING, Always;
    CULL_FACE: RASTER, Always;
    DEBUG_OUTPUT: UNIFORMS, Always;
    DEBUG_OUTPUT_SYNCHRONOUS: UNIFORMS, Always;
    DEPTH_CLAMP: RASTER | VARIANT, Always;
    DEPTH_TEST: DEPTH_STENCIL, Always;
    DITHER: BLENDING, Always;
    FRAMEBUFFER_SRGB: BLENDING, Always;
    LINE_SMOOTH: VARIANT, Always;
    MULTISAMPLE: RASTER, Always;
    POINT_SMOOTH: VARIANT, Always;
    POINT_SPRITE: VARIANT, Always;
    POLYGON_OFFSET_FILL: RASTER, Always;
    POLYGON_OFFSET_LINE: RASTER, Always;
    POLYGON_OFFSET_POINT: RASTER, Always;
    POLYGON_SMOOTH: RASTER, Always;
    PRIMITIVE_RESTART: VERTICES, Always;
    PRIMITIVE_RESTART_FIXED_INDEX: VERTICES, Always;
    PROGRAM_POINT_SIZE: VARIANT, Always;
    RASTERIZER_DISCARD: RASTER | VARIANT, Always;
    SAMPLE_ALPHA_TO_COVERAGE: VARIANT, Always;
    SAMPLE_ALPHA_TO_ONE: VARIANT, Always;
    SAMPLE_COVERAGE: RASTER, Always;
    SAMPLE_MASK: RASTER, With(Abilities::MULTISAMPLE_TEXTURE);
    SAMPLE_SHADING: RASTER, With(Abilities::SAMPLE_SHADING);
    SCISSOR_TEST: VIEWPORT, Always;
    STENCIL_TEST: DEPTH_STENCIL, Always;
    TEXTURE_CUBE_MAP_SEAMLESS: IMAGES, Always;

    ALPHA_TEST: VARIANT, InCompatibility;
    AUTO_NORMAL: UNIFORMS, InCompatibility;
    INDEX_LOGIC_OP: UNIFORMS, InCompatibility;
    LINE_STIPPLE: VARIANT, InCompatibility;
    POLYGON_STIPPLE: VARIANT, InCompatibility;
    COLOR_MATERIAL: VARIANT, InCompatibility;
    COLOR_SUM: VARIANT, InCompatibility;
    FOG: VARIANT, InCompatibility;
    LIGHTING: VARIANT, InCompatibility;
    LIGHT0: VARIANT, InCompatibility;
    LIGHT1: VARIANT, InCompatibility;
    LIGHT2: VARIANT, InCompatibility;
    LIGHT3: VARIANT, InCompatibility;
    LIGHT4: VARIANT, InCompatibility;
    LIGHT5: VARIANT, InCompatibility;
    LIGHT6: VARIANT, InCompatibility;
    LIGHT7: VARIANT, InCompatibility;
    NORMALIZE: VARIANT, InCompatibility;
    RESCALE_NORMAL: VARIANT, InCompatibility;
    VERTEX_PROGRAM_TWO_SIDE: VARIANT, InCompatibility;
}

/// Switches that change nothing here, each with the state in which something is then not done, and what that is.
const IGNORED: [(Switches, bool, &str); 2] = [
    (Switches::MULTISAMPLE, false, "turning multisampling off"),
    (Switches::POLYGON_SMOOTH, true, "smoothing polygons"),
];

impl Switches {
    /// A bit for each `GL_CLIP_DISTANCEi`.
    pub fn clip_distances(self) -> u8 {
        self.bits() as u8
    }
}

impl State {
    #[inline]
    fn switch(&self, capability: GLenum) -> Option<(Switches, Dirty)> {
        let (switch, dirty, offered) = describe(capability)?;
        let exists = match offered {
            Offered::Always => true,
            Offered::InCompatibility => !self.is_core(),
            Offered::With(ability) => caps().has(ability),
        };
        exists.then_some((switch, dirty))
    }

    pub fn is_enabled(&self, capability: GLenum) -> Option<bool> {
        if capability == gl::BLEND {
            return Some(self.fragments.blends[0]);
        }
        let plain = self.switch(capability).map(|(switch, _)| self.is_on(switch));
        let of_texture = || Some(self.textures.active().enabled[self.enabled_target(capability)? as usize]);
        let of_array = || Some(self.arrays.bound().is_enabled(self.client_array(capability)?));
        plain.or_else(of_texture).or_else(of_array).or_else(|| self.is_legacy_switch_on(capability))
    }

    #[inline]
    pub fn set_enabled(&mut self, capability: GLenum, enabled: bool) -> Result {
        if capability == gl::BLEND {
            self.set(Dirty::BLENDING, |state| &mut state.fragments.blends, [enabled; _]);
            return Ok(());
        }
        let Some((switch, dirty)) = self.switch(capability) else {
            return self.set_other_switch(capability, enabled);
        };
        if switch == Switches::SCISSOR_TEST && self.fragments.scissor_tests.share() {
            self.dirty |= dirty;
        }
        if self.is_on(switch) != enabled {
            self.switches.toggle(switch);
            self.dirty |= dirty;
            if let Some((.., what)) = IGNORED.into_iter().find(|row| (row.0, row.1) == (switch, enabled)) {
                error::warn_once(what);
            }
            self.track_color();
        }
        Ok(())
    }

    fn set_other_switch(&mut self, capability: GLenum, enabled: bool) -> Result {
        if let Some(slot) = self.client_array(capability) {
            self.arrays.bound_mut().set_enabled(slot, enabled);
            self.dirty |= Dirty::VERTICES;
            return Ok(());
        }
        let switch = match self.enabled_target(capability) {
            Some(target) => &mut self.textures.active_mut().enabled[target as usize],
            None => self.legacy_switch(capability).ok_or(Error::InvalidEnum)?,
        };
        if std::mem::replace(switch, enabled) != enabled {
            self.dirty |= Dirty::VARIANT;
        }
        Ok(())
    }
}
