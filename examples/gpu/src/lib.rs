//! The application's side of Vulkan, which the example `render` and the tests both draw with.

mod gpu;
pub mod pipeline;

pub use gpu::{Buffer, Gpu, Image, Owned, image_2d};
