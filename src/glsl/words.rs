//! Keywords, built-in type names and reserved words.

use super::extension::Extension::*;
use super::language::{Availability, NEVER, Version, feature, since};
use super::types::Type;
use crate::reflect::{Dimension, ScalarKind, TextureShape};

/// A word that steers the parser in every version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Break,
    Case,
    Continue,
    Default,
    Discard,
    Do,
    Else,
    False,
    For,
    If,
    Return,
    Struct,
    Switch,
    True,
    While,
}

bitflags::bitflags! {
    /// The qualifiers that are a single word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Qualifiers: u32 {
        const CONST = 1;
        const IN = 1 << 1;
        const OUT = 1 << 2;
        const INOUT = 1 << 3;
        const ATTRIBUTE = 1 << 4;
        const VARYING = 1 << 5;
        const UNIFORM = 1 << 6;
        const BUFFER = 1 << 7;
        const SHARED = 1 << 8;
        const CENTROID = 1 << 9;
        const SAMPLE = 1 << 10;
        const PATCH = 1 << 11;
        const SMOOTH = 1 << 12;
        const FLAT = 1 << 13;
        const NOPERSPECTIVE = 1 << 14;
        const INVARIANT = 1 << 15;
        const PRECISE = 1 << 16;
        const LOWP = 1 << 17;
        const MEDIUMP = 1 << 18;
        const HIGHP = 1 << 19;
        const COHERENT = 1 << 20;
        const VOLATILE = 1 << 21;
        const RESTRICT = 1 << 22;
        const READONLY = 1 << 23;
        const WRITEONLY = 1 << 24;
        const LAYOUT = 1 << 25;
        const SUBROUTINE = 1 << 26;
    }
}

impl Qualifiers {
    pub const DIRECTION: Self = Self::IN.union(Self::OUT).union(Self::INOUT);
    pub const RESOURCE: Self = Self::UNIFORM.union(Self::BUFFER);
    pub const STORAGE: Self =
        Self::DIRECTION.union(Self::RESOURCE).union(Self::ATTRIBUTE).union(Self::VARYING).union(Self::SHARED);
    pub const AUXILIARY: Self = Self::CENTROID.union(Self::SAMPLE).union(Self::PATCH);
    pub const INTERPOLATION: Self = Self::SMOOTH.union(Self::FLAT).union(Self::NOPERSPECTIVE);
    pub const PRECISION: Self = Self::LOWP.union(Self::MEDIUMP).union(Self::HIGHP);
    pub const MEMORY: Self =
        Self::COHERENT.union(Self::VOLATILE).union(Self::RESTRICT).union(Self::READONLY).union(Self::WRITEONLY);

    /// The first of them, as a shader spells it.
    pub fn spelling(self) -> String {
        self.iter_names().next().map(|(name, _)| name.to_lowercase()).unwrap_or_default()
    }

    /// The versions in which one qualifier is a keyword. Elsewhere it is an ordinary name.
    pub fn availability(self) -> Availability {
        match self {
            Self::ATTRIBUTE | Self::VARYING => feature::ALWAYS,
            Self::BUFFER => feature::STORAGE_BLOCKS,
            Self::SHARED => feature::COMPUTE,
            Self::CENTROID => since(120, 300, &[ExtGpuShader4]),
            Self::SAMPLE => feature::SAMPLE_INTERPOLATION,
            Self::PATCH => feature::TESSELLATION,
            Self::SMOOTH => feature::GLSL_130,
            Self::FLAT => feature::INTEGERS,
            Self::NOPERSPECTIVE => since(130, NEVER, &[ExtGpuShader4, NvShaderNoperspectiveInterpolation]),
            Self::INVARIANT => since(120, 100, &[]),
            Self::PRECISE => feature::GPU_SHADER5,
            Self::LAYOUT => LAYOUT,
            Self::SUBROUTINE => feature::SUBROUTINES,
            _ if Self::PRECISION.contains(self) => feature::PRECISION,
            _ if Self::MEMORY.contains(self) => {
                since(420, 310, &[ArbShaderImageLoadStore, ArbShaderStorageBufferObject])
            }
            _ => feature::ALWAYS,
        }
    }
}

const LAYOUT: Availability = since(
    140,
    300,
    &[
        ArbComputeShader,
        ArbConservativeDepth,
        ArbExplicitAttribLocation,
        ArbExplicitUniformLocation,
        ArbFragmentCoordConventions,
        ArbSeparateShaderObjects,
        ArbShaderAtomicCounters,
        ArbShaderImageLoadStore,
        ArbShaderStorageBufferObject,
        ArbShadingLanguage420pack,
        ArbTessellationShader,
        ArbUniformBufferObject,
    ],
);

/// What the parser makes of a word. Type names are the checker's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Name,
    Keyword(Keyword),
    Qualifier(Qualifiers),
    Precision,
    /// `unsigned int`, of `EXT_gpu_shader4`.
    Unsigned,
}

pub(crate) fn classify(word: &str) -> Word {
    use Qualifiers as Q;
    match word {
        "break" => Word::Keyword(Keyword::Break),
        "case" => Word::Keyword(Keyword::Case),
        "continue" => Word::Keyword(Keyword::Continue),
        "default" => Word::Keyword(Keyword::Default),
        "discard" => Word::Keyword(Keyword::Discard),
        "do" => Word::Keyword(Keyword::Do),
        "else" => Word::Keyword(Keyword::Else),
        "false" => Word::Keyword(Keyword::False),
        "for" => Word::Keyword(Keyword::For),
        "if" => Word::Keyword(Keyword::If),
        "return" => Word::Keyword(Keyword::Return),
        "struct" => Word::Keyword(Keyword::Struct),
        "switch" => Word::Keyword(Keyword::Switch),
        "true" => Word::Keyword(Keyword::True),
        "while" => Word::Keyword(Keyword::While),
        "precision" => Word::Precision,
        "unsigned" => Word::Unsigned,
        "subroutine" => Word::Qualifier(Q::SUBROUTINE),
        "const" => Word::Qualifier(Q::CONST),
        "in" => Word::Qualifier(Q::IN),
        "out" => Word::Qualifier(Q::OUT),
        "inout" => Word::Qualifier(Q::INOUT),
        "attribute" => Word::Qualifier(Q::ATTRIBUTE),
        "varying" => Word::Qualifier(Q::VARYING),
        "uniform" => Word::Qualifier(Q::UNIFORM),
        "buffer" => Word::Qualifier(Q::BUFFER),
        "shared" => Word::Qualifier(Q::SHARED),
        "centroid" => Word::Qualifier(Q::CENTROID),
        "sample" => Word::Qualifier(Q::SAMPLE),
        "patch" => Word::Qualifier(Q::PATCH),
        "smooth" => Word::Qualifier(Q::SMOOTH),
        "flat" => Word::Qualifier(Q::FLAT),
        "noperspective" => Word::Qualifier(Q::NOPERSPECTIVE),
        "invariant" => Word::Qualifier(Q::INVARIANT),
        "precise" => Word::Qualifier(Q::PRECISE),
        "lowp" => Word::Qualifier(Q::LOWP),
        "mediump" => Word::Qualifier(Q::MEDIUMP),
        "highp" => Word::Qualifier(Q::HIGHP),
        "coherent" => Word::Qualifier(Q::COHERENT),
        "volatile" => Word::Qualifier(Q::VOLATILE),
        "restrict" => Word::Qualifier(Q::RESTRICT),
        "readonly" => Word::Qualifier(Q::READONLY),
        "writeonly" => Word::Qualifier(Q::WRITEONLY),
        "layout" => Word::Qualifier(Q::LAYOUT),
        _ => Word::Name,
    }
}

/// The versions that reserve a word without giving it a meaning.
pub(crate) fn reserved(word: &str) -> Option<Availability> {
    let (desktop, es) = match word {
        "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto" | "inline" | "noinline"
        | "volatile" | "public" | "static" | "extern" | "external" | "interface" | "long" | "short" | "double"
        | "half" | "fixed" | "unsigned" | "input" | "output" | "hvec2" | "hvec3" | "hvec4" | "dvec2" | "dvec3"
        | "dvec4" | "fvec2" | "fvec3" | "fvec4" | "sampler3DRect" | "sizeof" | "cast" | "namespace" | "using" => {
            (110, 100)
        }
        "lowp" | "mediump" | "highp" | "precision" => (120, 100),
        "superp" => (130, 100),
        "common" | "partition" | "active" | "filter" | "noperspective" => (130, 300),
        "subroutine" => (400, 300),
        "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" | "samplerBuffer" => (130, 300),
        "resource" => (420, 300),
        "patch" | "sample" => (NEVER, 300),
        _ => return None,
    };
    Some(since(desktop, es, &[]))
}

/// Whether this version reserves a word that later ones gave back.
pub(crate) fn is_reserved_only_in(version: Version, word: &str) -> bool {
    matches!((word, version.number), ("packed", ..=130) | ("row_major", 130))
}

/// The built-in type that a word names, and the versions in which it does.
pub(crate) fn builtin_type(word: &str) -> Option<(Type, Availability)> {
    let scalar = match word {
        "void" => return Some((Type::Void, feature::ALWAYS)),
        "atomic_uint" => return Some((Type::Counter, feature::COUNTERS)),
        "bool" => Some(ScalarKind::Bool),
        "int" => Some(ScalarKind::Int),
        "uint" => Some(ScalarKind::Uint),
        "float" => Some(ScalarKind::Float),
        "double" => Some(ScalarKind::Double),
        "int64_t" => Some(ScalarKind::Int64),
        "uint64_t" => Some(ScalarKind::Uint64),
        _ => None,
    };
    if let Some(kind) = scalar {
        return Some((Type::Scalar(kind), scalar_availability(kind)));
    }
    let (kind, rest) = match word.as_bytes().first()? {
        b'i' if word.starts_with("i64vec") => (ScalarKind::Int64, &word[3..]),
        b'u' if word.starts_with("u64vec") => (ScalarKind::Uint64, &word[3..]),
        b'b' => (ScalarKind::Bool, &word[1..]),
        b'i' if !word.starts_with("image") => (ScalarKind::Int, &word[1..]),
        b'u' => (ScalarKind::Uint, &word[1..]),
        b'd' => (ScalarKind::Double, &word[1..]),
        _ => (ScalarKind::Float, word),
    };
    let matrix = |columns: u8, rows: u8| Type::Matrix { scalar: kind, columns: columns - b'0', rows: rows - b'0' };
    match *rest.as_bytes() {
        [b'v', b'e', b'c', size @ b'2'..=b'4'] => Some((Type::Vector(kind, size - b'0'), scalar_availability(kind))),
        [b'm', b'a', b't', size @ b'2'..=b'4'] if kind.is_real() => {
            Some((matrix(size, size), scalar_availability(kind)))
        }
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] if kind.is_real() => {
            Some((matrix(columns, rows), if kind == ScalarKind::Double { feature::DOUBLES } else { feature::GLSL_120 }))
        }
        _ if kind == ScalarKind::Bool || kind.is_wide() => None,
        _ => match rest.strip_prefix("sampler") {
            Some(shape) => texture_shape(kind, shape).map(|shape| (Type::Sampler(shape), sampler_availability(shape))),
            None => {
                let shape = texture_shape(kind, rest.strip_prefix("image")?).filter(|shape| !shape.shadow)?;
                Some((Type::Image(shape), image_availability(shape)))
            }
        },
    }
}

fn scalar_availability(kind: ScalarKind) -> Availability {
    match kind {
        ScalarKind::Uint => feature::INTEGERS,
        ScalarKind::Double => feature::DOUBLES,
        ScalarKind::Int64 | ScalarKind::Uint64 => feature::WIDE_INTEGERS,
        _ => feature::ALWAYS,
    }
}

/// Reads the `2DArrayShadow` of `sampler2DArrayShadow`.
pub(crate) fn texture_shape(texel: ScalarKind, name: &str) -> Option<TextureShape> {
    let plain = name.strip_suffix("Shadow");
    let (dimension, arrayed, multisampled) = match plain.unwrap_or(name) {
        "1D" => (Dimension::D1, false, false),
        "1DArray" => (Dimension::D1, true, false),
        "2D" => (Dimension::D2, false, false),
        "2DArray" => (Dimension::D2, true, false),
        "2DMS" => (Dimension::D2, false, true),
        "2DMSArray" => (Dimension::D2, true, true),
        "2DRect" => (Dimension::Rect, false, false),
        "3D" => (Dimension::D3, false, false),
        "Cube" => (Dimension::Cube, false, false),
        "CubeArray" => (Dimension::Cube, true, false),
        "Buffer" => (Dimension::Buffer, false, false),
        _ => return None,
    };
    let compares =
        texel == ScalarKind::Float && !multisampled && !matches!(dimension, Dimension::D3 | Dimension::Buffer);
    let shadow = plain.is_some();
    (compares || !shadow).then_some(TextureShape { texel, dimension, arrayed, multisampled, shadow })
}

fn sampler_availability(shape: TextureShape) -> Availability {
    let float = shape.texel == ScalarKind::Float;
    match (shape.dimension, shape.arrayed) {
        (_, false) if shape.multisampled => since(150, 310, &[ArbTextureMultisample]),
        (_, true) if shape.multisampled => {
            since(150, 320, &[ArbTextureMultisample, OesTextureStorageMultisample2dArray])
        }
        (Dimension::Cube, true) => since(400, 320, &[ArbTextureCubeMapArray, ExtTextureCubeMapArray]),
        (Dimension::Buffer, _) => since(140, 320, &[ExtGpuShader4, ExtTextureBuffer]),
        (Dimension::Rect, _) if float => since(140, NEVER, &[ArbTextureRectangle]),
        (Dimension::Rect, _) => since(140, NEVER, &[ExtGpuShader4]),
        (Dimension::D1, false) if float => feature::DESKTOP,
        (Dimension::D1, true) if float => since(130, NEVER, &[ExtGpuShader4, ExtTextureArray]),
        (Dimension::D1, _) => since(130, NEVER, &[ExtGpuShader4]),
        _ if !float => feature::INTEGERS,
        (Dimension::D2, true) => since(130, 300, &[ExtGpuShader4, ExtTextureArray]),
        (Dimension::D2, false) if shape.shadow => since(110, 300, &[ExtShadowSamplers]),
        (Dimension::D3, _) => since(110, 300, &[OesTexture3d]),
        (Dimension::Cube, _) if shape.shadow => feature::INTEGERS,
        _ => feature::ALWAYS,
    }
}

fn image_availability(shape: TextureShape) -> Availability {
    match (shape.dimension, shape.arrayed) {
        _ if shape.multisampled => since(420, NEVER, &[ArbShaderImageLoadStore]),
        (Dimension::D1 | Dimension::Rect, _) => since(420, NEVER, &[ArbShaderImageLoadStore]),
        (Dimension::Cube, true) => since(420, 320, &[ArbShaderImageLoadStore, ExtTextureCubeMapArray]),
        (Dimension::Buffer, _) => since(420, 320, &[ArbShaderImageLoadStore, ExtTextureBuffer]),
        _ => feature::IMAGES,
    }
}
