//! The uniforms of glslate's own, which the driver sets.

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
    LineWidth,
}

impl DriverUniform {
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
            Self::LineWidth => "glslate_LineWidth",
        }
    }
}
