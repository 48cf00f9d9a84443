//! Code that the target could express directly, but that SPIRV-Cross or a driver handles badly.

use super::Target;
use crate::device::EsslVersion;
use crate::{Device, Quirk};

/// Each is true if lowering must take that way round.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Workarounds {
    /// SPIRV-Cross starts again at the first store through a pointer parameter.
    pub out_parameters_in_globals: bool,
    /// SPIRV-Cross writes a loop's step again at each `continue`, and may fail on a branch in one.
    pub simple_loop_steps: bool,
    /// SPIRV-Cross takes quadratic time over names.
    pub few_function_names: bool,
    /// For the quirk, and for ESSL 3.00, where SPIRV-Cross would split a struct itself and lose its qualifiers.
    pub split_struct_varyings: bool,
    /// In ESSL a bitfield function takes its precision from the bits that it works on, and a constant has none.
    pub constant_bitfields_through_variable: bool,
    /// Mesa gives a load the precision of its format, and would compute all that follows in half floats.
    pub image_loads_through_variable: bool,
    /// Mesa's SPIR-V reader swaps the two transposes of a product, and then uses their old shapes.
    pub transposed_factor_through_variable: bool,

    // `Quirk` describes these.
    pub copy_constant_struct_arrays: bool,
    pub constant_clip_distance_indices: bool,
    pub assign_matrix_columns: bool,
    pub transpose_row_major: bool,
    pub simple_struct_arguments: bool,
    pub zero_without_loops: bool,
}

impl Workarounds {
    pub(super) fn of(target: Target, device: &Device) -> Self {
        let (vulkan, essl) = (target == Target::Vulkan, target == Target::Essl);
        let quirk = |quirk| essl && device.has_quirk(quirk);
        Self {
            out_parameters_in_globals: essl,
            simple_loop_steps: essl,
            few_function_names: essl,
            split_struct_varyings: quirk(Quirk::SplitStructVaryings) || essl && device.essl < EsslVersion::V310,
            constant_bitfields_through_variable: essl,
            image_loads_through_variable: essl,
            transposed_factor_through_variable: vulkan,

            copy_constant_struct_arrays: quirk(Quirk::CopyConstantStructArrays),
            constant_clip_distance_indices: quirk(Quirk::ConstantClipDistanceIndices),
            assign_matrix_columns: quirk(Quirk::AssignMatrixColumns),
            transpose_row_major: quirk(Quirk::TransposeRowMajor),
            simple_struct_arguments: quirk(Quirk::SimpleStructArguments),
            zero_without_loops: quirk(Quirk::ZeroWithoutLoops),
        }
    }
}
