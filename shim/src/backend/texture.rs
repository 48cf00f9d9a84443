//! Textures. Each has one format and one mipmap for life; the front end makes GL's changeable ones out of these.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::{BufferId, BufferSlice, Outcome, TextureId};
use crate::gl::{GLenum, GLint};
use crate::pixels::Layout;

pub trait Textures {
    fn create_texture(&mut self, spec: &TextureSpec) -> Outcome<TextureId>;

    /// A texture whose texels are another's, or a buffer's. What it views outlives it.
    fn create_view(&mut self, spec: &ViewSpec) -> Outcome<TextureId>;

    /// Replaces a region that is not empty.
    fn write_texels(&mut self, texture: TextureId, region: Region, data: TexelData);

    /// Copies bits between formats whose texels, or blocks, have one size. It needs `COPY_IMAGE`.
    fn copy_texels(&mut self, from: (TextureId, Region), to: (TextureId, Region)) -> Outcome;

    /// Fills the other levels from the first, in a format that can be filtered and drawn to. It may be declined.
    fn generate_mipmap(&mut self, texture: TextureId, levels: Range<u32>) -> Outcome;
}

/// One of GL's sized or compressed internal formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SizedFormat(pub GLenum);

#[derive(Clone, Copy)]
pub struct TextureSpec {
    pub target: Target,
    pub format: SizedFormat,
    /// A cube map's depth is one.
    pub size: [u32; 3],
    pub levels: u32,
    pub samples: u32,
    pub fixed_sample_locations: bool,
}

pub enum ViewSpec {
    /// It needs `TEXTURE_VIEW`.
    Texture { of: TextureId, target: Target, format: SizedFormat, levels: Range<u32>, layers: Range<u32> },
    /// It needs `TEXTURE_BUFFER`.
    Buffer { of: BufferSlice, format: SizedFormat },
}

/// Bytes in the process's memory, or from an offset in a buffer.
#[derive(Clone, Copy)]
pub enum Memory<Bytes> {
    Process(Bytes),
    Buffer(BufferId, usize),
}

#[derive(Clone, Copy)]
pub struct TexelData<'a> {
    pub memory: Memory<&'a [u8]>,
    pub packing: Packing,
}

#[derive(Clone, Copy)]
pub enum Packing {
    /// In the texture's own layout. The strides are in bytes.
    Texels { layout: Layout, row_stride: usize, image_stride: usize },
    /// This many bytes of blocks in the texture's own format, with no gaps.
    Blocks { format: SizedFormat, bytes: usize },
}

impl Packing {
    pub fn tight(layout: Layout, [width, height, _]: [u32; 3]) -> Self {
        let row_stride = width as usize * layout.bytes();
        Self::Texels { layout, row_stride, image_stride: row_stride * height as usize }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Target {
    D1,
    D2,
    D3,
    D1Array,
    D2Array,
    Rectangle,
    Cube,
    CubeArray,
    Buffer,
    Multisample,
    MultisampleArray,
    /// A 2D image, with samples or without, that no shader reads.
    Renderbuffer,
}

impl Target {
    /// Of those that a shader can read.
    pub const COUNT: usize = 11;

    pub fn of_shape(shape: glslate::reflect::TextureShape) -> Self {
        use glslate::reflect::Dimension;
        let (single, array) = match shape.dimension {
            _ if shape.multisampled => (Self::Multisample, Self::MultisampleArray),
            Dimension::D1 => (Self::D1, Self::D1Array),
            Dimension::D3 => return Self::D3,
            Dimension::Cube => (Self::Cube, Self::CubeArray),
            Dimension::Rect => return Self::Rectangle,
            Dimension::Buffer => return Self::Buffer,
            _ => (Self::D2, Self::D2Array),
        };
        if shape.arrayed { array } else { single }
    }

    /// The number in the name of the commands that define it; none for those that `glTexImage*D` cannot.
    pub fn dimensions(self) -> Option<u8> {
        match self {
            Self::D1 => Some(1),
            Self::D2 | Self::D1Array | Self::Rectangle | Self::Cube => Some(2),
            Self::D3 | Self::D2Array | Self::CubeArray => Some(3),
            Self::Buffer | Self::Multisample | Self::MultisampleArray | Self::Renderbuffer => None,
        }
    }

    /// How many of its coordinates wrap.
    pub fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub fn faces(self) -> u32 {
        if self == Self::Cube { 6 } else { 1 }
    }

    /// Whether one image has several layers or slices.
    pub fn has_depth(self) -> bool {
        matches!(self, Self::D3 | Self::D1Array | Self::D2Array | Self::CubeArray | Self::MultisampleArray)
    }

    pub fn is_layered(self) -> bool {
        self == Self::Cube || self.has_depth()
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Multisample | Self::MultisampleArray)
    }

    pub fn has_mipmaps(self) -> bool {
        self.dimensions().is_some() && self != Self::Rectangle
    }

    /// Exchanges the application's coordinates and ours: a 1D array's layers are its rows.
    pub fn reorder<T>(self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self == Self::D1Array { [x, z, y] } else { [x, y, z] }
    }

    /// The size of a level.
    pub fn shrink(self, size: [u32; 3], levels: u32) -> [u32; 3] {
        let [width, height, depth] = size.map(|extent| extent.checked_shr(levels).unwrap_or(0).max(1));
        [width, height, if self == Self::D3 { depth } else { size[2] }]
    }

    /// How many levels a whole mipmap of this size has.
    pub fn level_count(self, [width, height, depth]: [u32; 3]) -> u32 {
        let longest = width.max(height).max(if self == Self::D3 { depth } else { 1 });
        if self.has_mipmaps() { longest.max(1).ilog2() + 1 } else { 1 }
    }
}

/// An x, y, width and height.
pub type Rectangle = [GLint; 4];

/// A box within one level. A cube map's faces are its layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub level: u32,
    pub offset: [u32; 3],
    pub size: [u32; 3],
}

impl Region {
    pub fn whole(level: u32, face: u32, size: [u32; 3]) -> Self {
        Self { level, offset: [0, 0, face], size }
    }

    pub fn is_empty(self) -> bool {
        self.size.contains(&0)
    }

    pub fn layers(self) -> std::ops::Range<u32> {
        self.offset[2]..self.offset[2] + self.size[2]
    }

    pub fn fits(self, extent: [u32; 3]) -> bool {
        (0..3).all(|axis| self.offset[axis].saturating_add(self.size[axis]) <= extent[axis])
    }

    /// The x, y, width and height of each layer.
    pub fn rectangle(self) -> Rectangle {
        [self.offset[0], self.offset[1], self.size[0], self.size[1]].map(|value| value as GLint)
    }
}
