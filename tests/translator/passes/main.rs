//! Each pass, before and after, on glslang's SPIR-V, on assembly in DXC's shapes and on glslate's own.
//! Every result goes through `spirv-val`. `tests/translator/vulkan` proves the same passes by drawing.

mod cli;
mod flatten_xfb_blocks;
mod legalize_multidim_array;
mod listing;
mod module;
mod pipeline;
mod split_descriptors;
mod ubo_to_push_constants;
mod zero_base_vertex;
