//! The uniforms of glslate's own, which the driver sets.

use crate::emulation::OwnUniform;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DriverUniform {
    BaseVertex,
    BaseInstance,
    DrawID,
    UserClipPlanes,
    PointSize,
    LodBias,
    TextureLevels,
    LevelRange,
    NearestLevel,
    BlendColor,
    DepthClamp,
    Numbering,
    Planes,
    FirstWord,
    Viewport,
    Viewports,
    LineWidth,
    AlphaReference,
    LineStipple,
    PolygonStipple,
    DepthOffset,
}

/// The vectors that hold the 32 rows of a polygon stipple.
pub(super) const STIPPLE_VECTORS: u32 = 8;

impl DriverUniform {
    /// What Vulkan's block has for it. The slot matters only if it is an array by slot.
    pub fn in_block(self, slot: u32) -> OwnUniform {
        match self {
            Self::DrawID => OwnUniform::DrawId,
            Self::UserClipPlanes => OwnUniform::ClipPlanes,
            Self::PointSize => OwnUniform::PointSize,
            Self::TextureLevels => OwnUniform::TextureLevels(slot),
            Self::LevelRange => OwnUniform::LevelRange(slot),
            Self::NearestLevel => OwnUniform::NearestLevel(slot),
            Self::BlendColor => OwnUniform::BlendColor,
            Self::DepthClamp => OwnUniform::DepthClamp,
            Self::Numbering => OwnUniform::Numbering,
            Self::Planes => OwnUniform::Planes,
            Self::FirstWord => OwnUniform::FirstWord(slot),
            Self::Viewport => OwnUniform::Viewport,
            Self::Viewports => OwnUniform::Viewports,
            Self::LineWidth => OwnUniform::LineWidth,
            Self::AlphaReference => OwnUniform::AlphaReference,
            Self::LineStipple => OwnUniform::LineStipple,
            Self::PolygonStipple => OwnUniform::PolygonStipple,
            Self::DepthOffset => OwnUniform::DepthOffset,
            Self::BaseVertex | Self::BaseInstance | Self::LodBias => unreachable!("only ESSL needs {self:?}"),
        }
    }

    /// Its name in ESSL. Drivers look it up by this, so it is part of the public interface.
    pub fn name(self) -> &'static str {
        match self {
            Self::BaseVertex => "glslate_BaseVertex",
            Self::BaseInstance => "glslate_BaseInstance",
            Self::DrawID => "glslate_DrawID",
            Self::UserClipPlanes => "glslate_UserClipPlanes",
            Self::PointSize => "glslate_PointSize",
            Self::LodBias => "glslate_LodBias",
            Self::TextureLevels => "glslate_TextureLevels",
            Self::LevelRange => "glslate_LevelRange",
            Self::NearestLevel => "glslate_NearestLevel",
            Self::BlendColor => "glslate_BlendColor",
            Self::DepthClamp => "glslate_DepthClamp",
            Self::Numbering => "glslate_Numbering",
            Self::Planes => "glslate_Planes",
            Self::FirstWord => "glslate_FirstWord",
            Self::Viewport => "glslate_Viewport",
            Self::Viewports => "glslate_Viewports",
            Self::LineWidth => "glslate_LineWidth",
            Self::AlphaReference => "glslate_AlphaReference",
            Self::LineStipple => "glslate_LineStipple",
            Self::PolygonStipple => "glslate_PolygonStipple",
            Self::DepthOffset => "glslate_DepthOffset",
        }
    }
}
