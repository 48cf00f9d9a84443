//! Pixels in memory: their layouts, and conversion between them.

mod codec;
mod convert;
mod layout;
mod sized;

pub use codec::Texel;
pub use convert::{Pick, Pixels, Swizzle, allocate};
pub use layout::{Class, Encoding, Layout, Scalar};
pub use sized::{own_layout, sized_formats};
