//! The built-in functions and variables, as tables that are looked up by name on first use.

pub(crate) mod constants;
pub(crate) mod functions;
pub(crate) mod signature;
pub(crate) mod subgroups;
pub(crate) mod textures;
pub(crate) mod variables;

pub(crate) use functions::{AtomicOperation, BuiltinFunction};
pub(crate) use subgroups::SubgroupOperation;
pub(crate) use textures::TextureCall;
pub(crate) use variables::BuiltinVariable;
