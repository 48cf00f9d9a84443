//! Pixels in memory: their layouts, and conversion between them.

mod codec;
mod convert;
mod layout;
mod sized;

pub use codec::{Texel, unpack_floats};
pub use convert::{Pick, Pixels, Swizzle, allocate};
pub use layout::{Class, Encoding, Layout, Scalar};
pub use sized::{own_layout, sized_formats};
