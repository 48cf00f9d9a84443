//! Programs: linking them, choosing and building their variants, and giving those their uniforms.

mod derivatives;
mod fixed_fragment;
mod fixed_vertex;
mod foresight;
mod generated;
mod joined;
mod key;
mod link;
mod own;
mod uniforms;
mod variant;

pub use joined::JoinedPrograms;
pub use key::{add_fixed_state, rasterized, reshapes_primitives};
pub use link::{Draft, Started, program_for, with_shading};
pub use own::{Own, OwnPrograms};
