//! The types that GL's queries name: everything in GLSL but arrays and structs.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are GLSL's types")]
pub enum ScalarKind {
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Int64,
    Uint64,
}

impl ScalarKind {
    /// Whether it has 64 bits.
    #[inline]
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Double | Self::Int64 | Self::Uint64)
    }

    /// Its size in 32-bit words.
    #[inline]
    pub fn words(self) -> u32 {
        1 + u32::from(self.is_wide())
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint | Self::Int64 | Self::Uint64)
    }

    pub(crate) fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Bool => "b",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Float => "",
            Self::Double => "d",
            Self::Int64 => "i64",
            Self::Uint64 => "u64",
        }
    }
}

/// The dimensions of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Dimension {
    /// In ESSL, a 2D texture one texel high.
    D1,
    /// Two dimensions.
    D2,
    /// Three dimensions.
    D3,
    /// A cube map.
    Cube,
    /// A rectangle texture. In ESSL and SPIR-V it is a 2D texture with normalised coordinates.
    Rect,
    /// A buffer texture.
    Buffer,
}

/// The kind of texture that a sampler or an image takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct TextureShape {
    /// What a texel is read as.
    pub texel: ScalarKind,
    /// Its dimensions.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples a texel.
    pub multisampled: bool,
    /// Whether lookups compare with a depth.
    pub shadow: bool,
}

/// The type of a uniform, input or output. It displays as its GLSL name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum DataType {
    /// One component.
    Scalar(ScalarKind),
    /// Two to four components.
    Vector(ScalarKind, u8),
    /// A matrix.
    Matrix {
        /// `Float` or `Double`.
        scalar: ScalarKind,
        /// Two to four.
        columns: u8,
        /// Two to four.
        rows: u8,
    },
    /// A sampler.
    Sampler(TextureShape),
    /// An image.
    Image(TextureShape),
    /// `atomic_uint`
    AtomicCounter,
}

impl DataType {
    /// A matrix's columns; 1 for every other type.
    pub fn columns(self) -> u32 {
        match self {
            Self::Matrix { columns, .. } => columns.into(),
            _ => 1,
        }
    }

    /// The components of a vector, or of a matrix's column; 1 for every other type.
    pub fn rows(self) -> u32 {
        match self {
            Self::Matrix { rows, .. } | Self::Vector(_, rows) => rows.into(),
            _ => 1,
        }
    }

    #[inline]
    fn is_wide(self) -> bool {
        matches!(self, Self::Scalar(kind) | Self::Vector(kind, _) | Self::Matrix { scalar: kind, .. } if kind.is_wide())
    }

    /// The size of its components together, in 32-bit words.
    #[inline]
    pub fn words(self) -> u32 {
        self.columns() * self.rows() * (1 + u32::from(self.is_wide()))
    }

    /// For a type of 64-bit components, the vectors of `uint` that hold it in emitted code: their type, and how many.
    /// They have its words in order with no gaps, each number's low word first.
    #[inline]
    pub fn in_words(self) -> Option<(Self, u32)> {
        self.is_wide().then(|| {
            let width = if self.rows() > 2 { self.rows() } else { 2 * self.rows() };
            (Self::Vector(ScalarKind::Uint, width as u8), self.words() / width)
        })
    }

    /// The type as `glGetActiveUniform` reports it, such as `GL_FLOAT_VEC4`.
    pub fn gl_enum(self) -> u32 {
        match self {
            Self::Scalar(kind) | Self::Vector(kind, _) => {
                let by_size = match kind {
                    ScalarKind::Bool => [0x8B56, 0x8B57, 0x8B58, 0x8B59],
                    ScalarKind::Int => [0x1404, 0x8B53, 0x8B54, 0x8B55],
                    ScalarKind::Uint => [0x1405, 0x8DC6, 0x8DC7, 0x8DC8],
                    ScalarKind::Float => [0x1406, 0x8B50, 0x8B51, 0x8B52],
                    ScalarKind::Double => [0x140A, 0x8FFC, 0x8FFD, 0x8FFE],
                    ScalarKind::Int64 => [0x140E, 0x8FE9, 0x8FEA, 0x8FEB],
                    ScalarKind::Uint64 => [0x140F, 0x8FF5, 0x8FF6, 0x8FF7],
                };
                by_size[self.rows() as usize - 1]
            }
            Self::Matrix { scalar, columns, rows } => {
                let by_shape = match scalar {
                    ScalarKind::Double => {
                        [[0x8F46, 0x8F49, 0x8F4A], [0x8F4B, 0x8F47, 0x8F4C], [0x8F4D, 0x8F4E, 0x8F48]]
                    }
                    _ => [[0x8B5A, 0x8B65, 0x8B66], [0x8B67, 0x8B5B, 0x8B68], [0x8B69, 0x8B6A, 0x8B5C]],
                };
                by_shape[usize::from(columns) - 2][usize::from(rows) - 2]
            }
            Self::Sampler(shape) => shape.sampler_enum(),
            Self::Image(shape) => shape.image_enum(),
            Self::AtomicCounter => 0x92DB,
        }
    }
}

impl TextureShape {
    /// That of `sampler2D`, `isampler2DMS` and their kin.
    pub fn two_dimensional(texel: ScalarKind, multisampled: bool) -> Self {
        Self { texel, dimension: Dimension::D2, arrayed: false, multisampled, shadow: false }
    }

    fn texel_index(self) -> usize {
        match self.texel {
            ScalarKind::Int => 1,
            ScalarKind::Uint => 2,
            _ => 0,
        }
    }

    fn sampler_enum(self) -> u32 {
        // Float, int, uint, shadow.
        let by_texel = match (self.dimension, self.arrayed, self.multisampled) {
            (Dimension::D1, false, _) => [0x8B5D, 0x8DC9, 0x8DD1, 0x8B61],
            (Dimension::D1, true, _) => [0x8DC0, 0x8DCE, 0x8DD6, 0x8DC3],
            (Dimension::D2, false, false) => [0x8B5E, 0x8DCA, 0x8DD2, 0x8B62],
            (Dimension::D2, true, false) => [0x8DC1, 0x8DCF, 0x8DD7, 0x8DC4],
            (Dimension::D2, false, true) => [0x9108, 0x9109, 0x910A, 0],
            (Dimension::D2, true, true) => [0x910B, 0x910C, 0x910D, 0],
            (Dimension::D3, ..) => [0x8B5F, 0x8DCB, 0x8DD3, 0],
            (Dimension::Cube, false, _) => [0x8B60, 0x8DCC, 0x8DD4, 0x8DC5],
            (Dimension::Cube, true, _) => [0x900C, 0x900E, 0x900F, 0x900D],
            (Dimension::Rect, ..) => [0x8B63, 0x8DCD, 0x8DD5, 0x8B64],
            (Dimension::Buffer, ..) => [0x8DC2, 0x8DD0, 0x8DD8, 0],
        };
        by_texel[if self.shadow { 3 } else { self.texel_index() }]
    }

    fn image_enum(self) -> u32 {
        const GL_IMAGE_1D: u32 = 0x904C;
        const SHAPES: u32 = 11;
        let shape = match (self.dimension, self.arrayed, self.multisampled) {
            (Dimension::D1, false, _) => 0,
            (Dimension::D2, false, false) => 1,
            (Dimension::D3, ..) => 2,
            (Dimension::Rect, ..) => 3,
            (Dimension::Cube, false, _) => 4,
            (Dimension::Buffer, ..) => 5,
            (Dimension::D1, true, _) => 6,
            (Dimension::D2, true, false) => 7,
            (Dimension::Cube, true, _) => 8,
            (Dimension::D2, false, true) => 9,
            (Dimension::D2, true, true) => 10,
        };
        GL_IMAGE_1D + SHAPES * self.texel_index() as u32 + shape
    }

    fn write_name(self, family: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimension = match self.dimension {
            Dimension::D1 => "1D",
            Dimension::D2 => "2D",
            Dimension::D3 => "3D",
            Dimension::Cube => "Cube",
            Dimension::Rect => "2DRect",
            Dimension::Buffer => "Buffer",
        };
        write!(f, "{}{family}{dimension}", self.texel.prefix())?;
        let suffixes = [(self.multisampled, "MS"), (self.arrayed, "Array"), (self.shadow, "Shadow")];
        suffixes.iter().filter(|(present, _)| *present).try_for_each(|(_, suffix)| f.write_str(suffix))
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar(ScalarKind::Bool) => f.write_str("bool"),
            Self::Scalar(ScalarKind::Int) => f.write_str("int"),
            Self::Scalar(ScalarKind::Uint) => f.write_str("uint"),
            Self::Scalar(ScalarKind::Float) => f.write_str("float"),
            Self::Scalar(ScalarKind::Double) => f.write_str("double"),
            Self::Scalar(ScalarKind::Int64) => f.write_str("int64_t"),
            Self::Scalar(ScalarKind::Uint64) => f.write_str("uint64_t"),
            Self::Vector(kind, size) => write!(f, "{}vec{size}", kind.prefix()),
            Self::Matrix { scalar, columns, rows } if columns == rows => write!(f, "{}mat{columns}", scalar.prefix()),
            Self::Matrix { scalar, columns, rows } => write!(f, "{}mat{columns}x{rows}", scalar.prefix()),
            Self::Sampler(shape) => shape.write_name("sampler", f),
            Self::Image(shape) => shape.write_name("image", f),
            Self::AtomicCounter => f.write_str("atomic_uint"),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for DataType {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
