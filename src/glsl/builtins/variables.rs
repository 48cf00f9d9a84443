//! The built-in variables and constants.

use spirv::BuiltIn;

use crate::glsl::extension::Extension::*;
use crate::glsl::language::{Availability, NEVER, feature, since};
use crate::glsl::tree::Storage;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;
use crate::{Stage, limits};

/// What a built-in variable is to the linker and to lowering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltinVariable {
    /// One that SPIR-V has too.
    System(BuiltIn),
    /// A fixed-function vertex attribute, with the location that desktop drivers alias it to.
    Attribute(u32),
    Varying(FixedVarying),
    /// GL state, which is a uniform.
    State,
    FragColor,
    FragData,
    /// `gl_in` or `gl_out`. Each member is a per-vertex array of its own, so this is only a name and a length.
    Vertices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixedVarying {
    FrontColor,
    BackColor,
    FrontSecondaryColor,
    BackSecondaryColor,
    TexCoord,
    FogFragCoord,
    ClipVertex,
}

impl FixedVarying {
    pub fn is_color(self) -> bool {
        !matches!(self, Self::TexCoord | Self::FogFragCoord | Self::ClipVertex)
    }

    pub fn back(self) -> Option<Self> {
        match self {
            Self::FrontColor => Some(Self::BackColor),
            Self::FrontSecondaryColor => Some(Self::BackSecondaryColor),
            _ => None,
        }
    }
}

pub(crate) type StructDescription = (&'static str, &'static [(&'static str, Type)]);

#[derive(Clone, Copy)]
pub(crate) enum Element {
    Plain(Type),
    Struct(StructDescription),
}

#[derive(Clone, Copy)]
pub(crate) enum Length {
    Single,
    Fixed(u32),
    /// Sized by its uses, up to this.
    UpTo(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct VariableDescription {
    pub builtin: BuiltinVariable,
    pub storage: Storage,
    pub element: Element,
    pub length: Length,
    pub needs: Availability,
}

const fn floats(size: u8) -> Type {
    Type::sized(ScalarKind::Float, size)
}

const fn square(size: u8) -> Type {
    Type::Matrix { scalar: ScalarKind::Float, columns: size, rows: size }
}

const FLOAT: Type = Type::FLOAT;
const VEC4: Type = Type::VEC4;

const DEPTH_RANGE: StructDescription = ("gl_DepthRangeParameters", &[("near", FLOAT), ("far", FLOAT), ("diff", FLOAT)]);
const POINT: StructDescription = (
    "gl_PointParameters",
    &[
        ("size", FLOAT),
        ("sizeMin", FLOAT),
        ("sizeMax", FLOAT),
        ("fadeThresholdSize", FLOAT),
        ("distanceConstantAttenuation", FLOAT),
        ("distanceLinearAttenuation", FLOAT),
        ("distanceQuadraticAttenuation", FLOAT),
    ],
);
const MATERIAL: StructDescription = (
    "gl_MaterialParameters",
    &[("emission", VEC4), ("ambient", VEC4), ("diffuse", VEC4), ("specular", VEC4), ("shininess", FLOAT)],
);
const LIGHT_SOURCE: StructDescription = (
    "gl_LightSourceParameters",
    &[
        ("ambient", VEC4),
        ("diffuse", VEC4),
        ("specular", VEC4),
        ("position", VEC4),
        ("halfVector", VEC4),
        ("spotDirection", floats(3)),
        ("spotExponent", FLOAT),
        ("spotCutoff", FLOAT),
        ("spotCosCutoff", FLOAT),
        ("constantAttenuation", FLOAT),
        ("linearAttenuation", FLOAT),
        ("quadraticAttenuation", FLOAT),
    ],
);
const LIGHT_MODEL: StructDescription = ("gl_LightModelParameters", &[("ambient", VEC4)]);
const LIGHT_MODEL_PRODUCTS: StructDescription = ("gl_LightModelProducts", &[("sceneColor", VEC4)]);
const LIGHT_PRODUCTS: StructDescription =
    ("gl_LightProducts", &[("ambient", VEC4), ("diffuse", VEC4), ("specular", VEC4)]);
const FOG: StructDescription =
    ("gl_FogParameters", &[("color", VEC4), ("density", FLOAT), ("start", FLOAT), ("end", FLOAT), ("scale", FLOAT)]);

pub(crate) fn struct_named(name: &str) -> Option<(StructDescription, Availability)> {
    let all = [DEPTH_RANGE, POINT, MATERIAL, LIGHT_SOURCE, LIGHT_MODEL, LIGHT_MODEL_PRODUCTS, LIGHT_PRODUCTS, FOG];
    let found = all.into_iter().find(|description| description.0 == name)?;
    Some((found, if name == DEPTH_RANGE.0 { feature::ALWAYS } else { feature::FIXED_FUNCTION }))
}

impl VariableDescription {
    fn new(builtin: BuiltinVariable, storage: Storage, ty: Type, needs: Availability) -> Self {
        Self { builtin, storage, element: Element::Plain(ty), length: Length::Single, needs }
    }

    fn array(self, length: Length) -> Self {
        Self { length, ..self }
    }
}

/// A member of `gl_PerVertex`, as an output.
pub(crate) fn per_vertex(name: &str) -> Option<VariableDescription> {
    let system =
        |builtin, ty, needs| VariableDescription::new(BuiltinVariable::System(builtin), Storage::Out, ty, needs);
    let fixed = |varying, ty| {
        VariableDescription::new(BuiltinVariable::Varying(varying), Storage::Out, ty, feature::FIXED_FUNCTION)
    };
    let distances = Length::UpTo(limits::CLIP_DISTANCES);
    Some(match name {
        "gl_Position" => system(BuiltIn::Position, VEC4, feature::ALWAYS),
        "gl_PointSize" => system(BuiltIn::PointSize, FLOAT, feature::ALWAYS),
        "gl_ClipDistance" => {
            system(BuiltIn::ClipDistance, FLOAT, since(130, NEVER, &[ExtClipCullDistance])).array(distances)
        }
        "gl_CullDistance" => {
            system(BuiltIn::CullDistance, FLOAT, since(450, NEVER, &[ArbCullDistance, ExtClipCullDistance]))
                .array(distances)
        }
        "gl_ClipVertex" => fixed(FixedVarying::ClipVertex, VEC4),
        "gl_FrontColor" => fixed(FixedVarying::FrontColor, VEC4),
        "gl_BackColor" => fixed(FixedVarying::BackColor, VEC4),
        "gl_FrontSecondaryColor" => fixed(FixedVarying::FrontSecondaryColor, VEC4),
        "gl_BackSecondaryColor" => fixed(FixedVarying::BackSecondaryColor, VEC4),
        "gl_TexCoord" => fixed(FixedVarying::TexCoord, VEC4).array(Length::UpTo(limits::TEXTURE_COORDINATES)),
        "gl_FogFragCoord" => fixed(FixedVarying::FogFragCoord, FLOAT),
        _ => return None,
    })
}

pub(crate) fn variable(name: &str, stage: Stage) -> Option<VariableDescription> {
    let own = match stage {
        Stage::Vertex => vertex(name).or_else(|| per_vertex(name)),
        Stage::TessControl => primitive(name, stage),
        Stage::TessEvaluation | Stage::Geometry => primitive(name, stage).or_else(|| per_vertex(name)),
        Stage::Fragment => fragment(name),
        Stage::Compute => compute(name),
    };
    own.or_else(|| state(name)).or_else(|| subgroup(name, stage))
}

fn input(builtin: BuiltIn, ty: Type, needs: Availability) -> VariableDescription {
    VariableDescription::new(BuiltinVariable::System(builtin), Storage::In, ty, needs)
}

fn output(builtin: BuiltIn, ty: Type, needs: Availability) -> VariableDescription {
    VariableDescription { storage: Storage::Out, ..input(builtin, ty, needs) }
}

fn vertex(name: &str) -> Option<VariableDescription> {
    let attribute = |location, ty| {
        VariableDescription::new(BuiltinVariable::Attribute(location), Storage::In, ty, feature::FIXED_FUNCTION)
    };
    let draw =
        if name.ends_with("ARB") { since(NEVER, NEVER, &[ArbShaderDrawParameters]) } else { since(460, NEVER, &[]) };
    Some(match name {
        "gl_VertexID" => input(BuiltIn::VertexIndex, Type::INT, feature::INTEGERS),
        "gl_InstanceID" => {
            input(BuiltIn::InstanceIndex, Type::INT, since(140, 300, &[ArbDrawInstanced, ExtGpuShader4]))
        }
        "gl_InstanceIDARB" => input(BuiltIn::InstanceIndex, Type::INT, since(NEVER, NEVER, &[ArbDrawInstanced])),
        "gl_BaseVertex" | "gl_BaseVertexARB" => input(BuiltIn::BaseVertex, Type::INT, draw),
        "gl_BaseInstance" | "gl_BaseInstanceARB" => input(BuiltIn::BaseInstance, Type::INT, draw),
        "gl_DrawID" | "gl_DrawIDARB" => input(BuiltIn::DrawIndex, Type::INT, draw),
        "gl_ViewportIndex" => {
            output(BuiltIn::ViewportIndex, Type::INT, since(NEVER, NEVER, &[AmdVertexShaderViewportIndex]))
        }
        "gl_Vertex" => attribute(0, VEC4),
        "gl_Normal" => attribute(2, floats(3)),
        "gl_Color" => attribute(3, VEC4),
        "gl_SecondaryColor" => attribute(4, VEC4),
        "gl_FogCoord" => attribute(5, FLOAT),
        _ => match name.strip_prefix("gl_MultiTexCoord")?.as_bytes() {
            [unit @ b'0'..=b'7'] => attribute(8 + u32::from(unit - b'0'), VEC4),
            _ => return None,
        },
    })
}

/// The variables of the stages that see a whole primitive.
fn primitive(name: &str, stage: Stage) -> Option<VariableDescription> {
    let geometry = stage == Stage::Geometry;
    let level = |builtin, len| {
        let storage = if stage == Stage::TessControl { Storage::Out } else { Storage::In };
        VariableDescription { storage, ..input(builtin, FLOAT, feature::ALWAYS).array(Length::Fixed(len)) }
    };
    let vertices = |storage| {
        let description = VariableDescription::new(BuiltinVariable::Vertices, storage, Type::Void, feature::ALWAYS);
        VariableDescription { element: Element::Struct(("gl_PerVertex", &[])), ..description }
    };
    Some(match name {
        "gl_in" => vertices(Storage::In),
        "gl_out" if stage == Stage::TessControl => vertices(Storage::Out),
        "gl_InvocationID" if stage == Stage::TessControl => input(BuiltIn::InvocationId, Type::INT, feature::ALWAYS),
        "gl_InvocationID" if geometry => {
            input(BuiltIn::InvocationId, Type::INT, since(400, 320, &[ArbGpuShader5, ExtGeometryShader]))
        }
        "gl_PrimitiveIDIn" if geometry => input(BuiltIn::PrimitiveId, Type::INT, feature::ALWAYS),
        "gl_PrimitiveID" if geometry => output(BuiltIn::PrimitiveId, Type::INT, feature::ALWAYS),
        "gl_Layer" if geometry => output(BuiltIn::Layer, Type::INT, feature::ALWAYS),
        "gl_ViewportIndex" if geometry => {
            output(BuiltIn::ViewportIndex, Type::INT, since(410, NEVER, &[ArbViewportArray]))
        }
        _ if geometry => return None,
        "gl_PrimitiveID" => input(BuiltIn::PrimitiveId, Type::INT, feature::ALWAYS),
        "gl_PatchVerticesIn" => input(BuiltIn::PatchVertices, Type::INT, feature::ALWAYS),
        "gl_TessLevelOuter" => level(BuiltIn::TessLevelOuter, 4),
        "gl_TessLevelInner" => level(BuiltIn::TessLevelInner, 2),
        "gl_TessCoord" if stage == Stage::TessEvaluation => input(BuiltIn::TessCoord, floats(3), feature::ALWAYS),
        _ => return None,
    })
}

fn fragment(name: &str) -> Option<VariableDescription> {
    let interpolated =
        |output: &str| per_vertex(output).map(|found| VariableDescription { storage: Storage::In, ..found });
    let color = |builtin| VariableDescription::new(builtin, Storage::Out, VEC4, feature::ALWAYS.until(420));
    let samples = since(400, 320, &[ArbSampleShading, OesSampleVariables]);
    let layer = since(430, 320, &[ArbFragmentLayerViewport, ExtGeometryShader]);
    Some(match name {
        "gl_FragCoord" => input(BuiltIn::FragCoord, VEC4, feature::ALWAYS),
        "gl_FrontFacing" => input(BuiltIn::FrontFacing, Type::BOOL, feature::ALWAYS),
        "gl_PointCoord" => input(BuiltIn::PointCoord, floats(2), feature::ALWAYS),
        "gl_PrimitiveID" => {
            input(BuiltIn::PrimitiveId, Type::INT, since(150, 320, &[ExtGpuShader4, ExtGeometryShader]))
        }
        "gl_Layer" => input(BuiltIn::Layer, Type::INT, layer),
        "gl_ViewportIndex" => input(BuiltIn::ViewportIndex, Type::INT, since(430, NEVER, &[ArbFragmentLayerViewport])),
        "gl_SampleID" => input(BuiltIn::SampleId, Type::INT, samples),
        "gl_SamplePosition" => input(BuiltIn::SamplePosition, floats(2), samples),
        "gl_SampleMaskIn" => {
            input(BuiltIn::SampleMask, Type::INT, since(400, 320, &[ArbGpuShader5, OesSampleVariables]))
                .array(Length::Fixed(1))
        }
        "gl_SampleMask" => output(BuiltIn::SampleMask, Type::INT, samples).array(Length::Fixed(1)),
        "gl_HelperInvocation" => input(BuiltIn::HelperInvocation, Type::BOOL, since(450, 310, &[])),
        "gl_FragDepth" => output(BuiltIn::FragDepth, FLOAT, since(110, 300, &[])),
        "gl_FragDepthEXT" => output(BuiltIn::FragDepth, FLOAT, since(NEVER, NEVER, &[ExtFragDepth])),
        "gl_FragColor" => color(BuiltinVariable::FragColor),
        "gl_FragData" => color(BuiltinVariable::FragData).array(Length::Fixed(limits::DRAW_BUFFERS)),
        "gl_Color" => interpolated("gl_FrontColor")?,
        "gl_SecondaryColor" => interpolated("gl_FrontSecondaryColor")?,
        "gl_TexCoord" | "gl_FogFragCoord" | "gl_ClipDistance" | "gl_CullDistance" => interpolated(name)?,
        _ => return None,
    })
}

fn compute(name: &str) -> Option<VariableDescription> {
    let triple = |builtin| input(builtin, Type::Vector(ScalarKind::Uint, 3), feature::ALWAYS);
    Some(match name {
        "gl_NumWorkGroups" => triple(BuiltIn::NumWorkgroups),
        "gl_WorkGroupID" => triple(BuiltIn::WorkgroupId),
        "gl_LocalInvocationID" => triple(BuiltIn::LocalInvocationId),
        "gl_GlobalInvocationID" => triple(BuiltIn::GlobalInvocationId),
        "gl_LocalInvocationIndex" => input(BuiltIn::LocalInvocationIndex, Type::UINT, feature::ALWAYS),
        _ => return None,
    })
}

/// A subgroup's masks, by the middle of their names.
pub(crate) const MASKS: [(&str, BuiltIn); 5] = [
    ("Eq", BuiltIn::SubgroupEqMask),
    ("Ge", BuiltIn::SubgroupGeMask),
    ("Gt", BuiltIn::SubgroupGtMask),
    ("Le", BuiltIn::SubgroupLeMask),
    ("Lt", BuiltIn::SubgroupLtMask),
];

fn subgroup(name: &str, stage: Stage) -> Option<VariableDescription> {
    let needs = if name.ends_with("ARB") { since(NEVER, NEVER, &[ArbShaderBallot]) } else { feature::SUBGROUPS };
    let builtin = match name {
        "gl_SubgroupSize" | "gl_SubGroupSizeARB" => BuiltIn::SubgroupSize,
        "gl_SubgroupInvocationID" | "gl_SubGroupInvocationARB" => BuiltIn::SubgroupLocalInvocationId,
        "gl_SubgroupID" if stage == Stage::Compute => BuiltIn::SubgroupId,
        "gl_NumSubgroups" if stage == Stage::Compute => BuiltIn::NumSubgroups,
        _ => {
            let relation = name.strip_prefix("gl_Subgroup")?.strip_suffix("Mask")?;
            let &(_, mask) = MASKS.iter().find(|row| row.0 == relation)?;
            let needs = since(NEVER, NEVER, &[KhrSubgroupBallot, ArbShaderBallot]);
            return Some(input(mask, Type::Vector(ScalarKind::Uint, 4), needs));
        }
    };
    Some(input(builtin, Type::UINT, needs))
}

/// Not GLSL's: the height that turns `gl_FragCoord` over for `origin_upper_left`.
pub(crate) const FRAMEBUFFER_HEIGHT: &str = "gl_FramebufferHeight";

fn state(name: &str) -> Option<VariableDescription> {
    let plain = |ty| VariableDescription::new(BuiltinVariable::State, Storage::Uniform, ty, feature::FIXED_FUNCTION);
    let of = |description| VariableDescription { element: Element::Struct(description), ..plain(Type::Void) };
    let (units, lights) = (Length::Fixed(limits::TEXTURE_COORDINATES), Length::Fixed(limits::LIGHTS));
    let matrix = name.strip_suffix("Transpose").unwrap_or(name);
    match matrix.strip_suffix("Inverse").unwrap_or(matrix) {
        "gl_ModelViewMatrix" | "gl_ProjectionMatrix" | "gl_ModelViewProjectionMatrix" => return Some(plain(square(4))),
        "gl_TextureMatrix" => return Some(plain(square(4)).array(units)),
        _ => {}
    }
    Some(match name {
        "gl_DepthRange" => VariableDescription { needs: feature::ALWAYS, ..of(DEPTH_RANGE) },
        "gl_NumSamples" => {
            VariableDescription { needs: since(400, 320, &[ArbSampleShading, OesSampleVariables]), ..plain(Type::INT) }
        }
        "gl_NormalMatrix" => plain(square(3)),
        "gl_NormalScale" => plain(FLOAT),
        "gl_ClipPlane" => plain(VEC4).array(Length::Fixed(limits::CLIP_DISTANCES)),
        "gl_Point" => of(POINT),
        "gl_FrontMaterial" | "gl_BackMaterial" => of(MATERIAL),
        "gl_LightSource" => of(LIGHT_SOURCE).array(lights),
        "gl_LightModel" => of(LIGHT_MODEL),
        "gl_FrontLightModelProduct" | "gl_BackLightModelProduct" => of(LIGHT_MODEL_PRODUCTS),
        "gl_FrontLightProduct" | "gl_BackLightProduct" => of(LIGHT_PRODUCTS).array(lights),
        "gl_Fog" => of(FOG),
        "gl_TextureEnvColor" | "gl_EyePlaneS" | "gl_EyePlaneT" | "gl_EyePlaneR" | "gl_EyePlaneQ"
        | "gl_ObjectPlaneS" | "gl_ObjectPlaneT" | "gl_ObjectPlaneR" | "gl_ObjectPlaneQ" => plain(VEC4).array(units),
        _ => return None,
    })
}
