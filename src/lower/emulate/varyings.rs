//! The varyings that emulation adds. They take the locations after the program's, in an order that both ends know.

use spirv::StorageClass;

use super::plan::Cut;
use crate::emulation::Smoothing;
use crate::essl_templates::clipper;
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::link::Slot;
use crate::lower::Lowerer;
use crate::lower::resources::Variable;
use crate::names;

#[derive(Clone, Copy)]
pub(in crate::lower) enum Added {
    /// The z that depth clamping keeps from the rasterizer.
    ClipDepth,
    /// The middle of a smooth line.
    Line,
    /// How far a wide line reaches from its middle.
    Reach,
    /// `gl_ViewportIndex`
    Viewport,
    /// What a primitive's turn follows from, out of a vertex shader.
    Instance,
    /// The same out of a geometry shader.
    Primitive,
    /// One of the vectors into which clip and cull distances are packed.
    Distances(u32),
}

impl Added {
    pub fn name(self) -> String {
        let prefix = names::PREFIX;
        match self {
            Self::ClipDepth => format!("{prefix}ClipDepth"),
            Self::Line => format!("{prefix}Line"),
            Self::Reach => clipper::REACH.to_owned(),
            Self::Viewport => names::VIEWPORT_INDEX.to_owned(),
            Self::Instance => format!("{prefix}Instance"),
            Self::Primitive => format!("{prefix}Primitive"),
            Self::Distances(vector) => format!("{prefix}Distances{vector}"),
        }
    }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn added_varying(&mut self, class: StorageClass, added: Added, ty: Type) -> Variable {
        let slot = self.added_slot(class, added);
        self.located_variable(class, &slot, ty)
    }

    pub(super) fn added_slot(&mut self, class: StorageClass, added: Added) -> Slot {
        let is_output = class == StorageClass::Output;
        let before = self.program.stages.iter().rfind(|stage| stage.module.stage < self.module.stage);
        let location = match if is_output { Some(self.stage) } else { before } {
            Some(writer) if writer.feeds_rasterizer => writer.first_free_output() + self.added_before(added),
            Some(writer) => writer.first_free_output(),
            None => self.stage.locations_used()[0] + self.added_before(added),
        };
        let end = &mut self.facts.added_locations[usize::from(is_output)];
        *end = (location + 1).max(*end);
        let is_integer = matches!(added, Added::Viewport | Added::Instance | Added::Primitive);
        let qualifiers = if is_integer { Qualifiers::FLAT } else { Qualifiers::empty() };
        Slot { name: added.name(), location, qualifiers, ..Slot::default() }
    }

    /// How many of the added varyings come before this one, on the way into the rasterizer.
    fn added_before(&self, added: Added) -> u32 {
        let depth = u32::from(self.plan.depth_clamp == Cut::InFragments);
        let line = u32::from(self.plan.smoothing == Some(Smoothing::Lines));
        let reach = u32::from(self.plan.widens_lines);
        let viewport = u32::from(self.plan.viewports.is_some());
        match added {
            Added::ClipDepth => 0,
            Added::Line => depth,
            Added::Reach => depth + line,
            Added::Viewport => depth + line + reach,
            Added::Instance | Added::Primitive => depth + line + reach + viewport,
            Added::Distances(vector) => depth + line + reach + viewport + u32::from(self.plan.takes_turns) + vector,
        }
    }
}
