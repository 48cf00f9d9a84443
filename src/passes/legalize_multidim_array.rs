//! Vulkan's arrays of descriptors have one dimension.
//!
//! ```text
//! before   uniform sampler2D maps[2][3];     texture(maps[i][j], uv)
//! after    uniform sampler2D maps[6];        texture(maps[i * 3 + j], uv)
//! ```
//!
//! Declines when a row, or the whole array, is needed as such: passed to a function, stored, or chosen by a phi.
//! Function, private and workgroup arrays are no descriptors, and are left alone.

use spirv::Op;

use super::{Module, Outcome, PassError, Stop, decline, escapes_whole, rewrite};
use crate::spirv::{Arrival, Id, Index, Length, Paths, Type, Uses, Variable};

/// Gives every array of arrays of samplers, images, uniform blocks or storage blocks one dimension, in row-major order.
pub fn legalize_multidim_array(stages: &mut [Module]) -> Result<Outcome, PassError> {
    rewrite(stages, |stages| stages.iter().map(plan).collect(), apply)
}

struct Plan {
    uses: Uses,
    arrays: Vec<Array>,
}

struct Array {
    variable: Variable,
    /// Outermost first.
    lengths: Vec<Length>,
    element: Id,
    paths: Paths,
}

fn plan(module: &Module) -> Result<Option<Plan>, Stop> {
    let mut uses = None;
    let mut arrays = Vec::new();
    for variable in module.variables().filter(|variable| variable.is_bound()) {
        let (lengths, element) = module.dimensions(variable.ty);
        if lengths.len() < 2 || !module.is_resource(element) {
            continue;
        }
        if !has_flat_length(module, &lengths) {
            return decline(format!("the length of {} is no 32-bit number", module.describe_variable(variable)));
        }
        let uses = uses.get_or_insert_with(|| Uses::new(module));
        let paths = Paths::follow(module, uses, variable, |ty| ty != element)
            .map_err(|used| escapes_whole(module, variable, used))?;
        arrays.push(Array { variable, lengths, element, paths });
    }
    Ok(uses.map(|uses| Plan { uses, arrays }))
}

fn has_flat_length(module: &Module, lengths: &[Length]) -> bool {
    let mut product = Some(1_u32);
    for (depth, &length) in lengths.iter().enumerate() {
        match length {
            Length::Known(length) => product = product.and_then(|product| product.checked_mul(length)),
            Length::Specialized(id) if width(module, id) == Some(32) => {}
            Length::Runtime if depth == 0 => {}
            Length::Specialized(_) | Length::Runtime => return false,
        }
    }
    product.is_some()
}

fn width(module: &Module, integer: Id) -> Option<u32> {
    match module.ty(module.type_of(integer)?) {
        Type::Int { bits, .. } => Some(bits),
        _ => None,
    }
}

fn apply(module: &mut Module, Plan { uses, arrays }: Plan) {
    let flattened = |array: &Array| {
        let length = array.lengths.iter().fold(Length::Known(1), |product, &length| multiply(module, product, length));
        Variable { ty: module.array_type(array.element, length), ..array.variable }
    };
    let variables: Vec<Variable> = arrays.iter().map(flattened).collect();
    module.redeclare(&variables);
    for Array { variable, lengths, paths, .. } in arrays {
        for arrival in &paths.arrivals {
            let index = row_major_index(module, arrival, &lengths);
            arrival.redirect(module, &uses, variable.id, Some(index));
        }
        paths.remove_steps(module);
    }
    module.remove_dead_types();
}

fn as_index(length: Length) -> Option<Index> {
    match length {
        Length::Known(length) => Some(Index::Constant(length)),
        Length::Specialized(id) => Some(Index::Dynamic(id)),
        Length::Runtime => None,
    }
}

fn multiply(module: &mut Module, left: Length, right: Length) -> Length {
    match (as_index(left), as_index(right)) {
        (Some(Index::Constant(1)), _) => right,
        (Some(Index::Constant(left)), Some(Index::Constant(right))) => Length::Known(left * right),
        (Some(left), Some(right)) => {
            let (left, right) = (left.id(module), right.id(module));
            Length::Specialized(module.specialized_product(left, right))
        }
        _ => Length::Runtime,
    }
}

/// Constant indices give a constant, so that a device with no dynamic indexing still takes the shader.
fn row_major_index(module: &mut Module, arrival: &Arrival, lengths: &[Length]) -> Index {
    let mut flat = Index::Constant(0);
    for (&index, &length) in arrival.path.iter().zip(lengths) {
        // Only the outermost length can be unknown, and that one multiplies zero.
        if let Some(length) = as_index(length) {
            flat = arithmetic(module, arrival, Op::IMul, flat, length);
        }
        flat = arithmetic(module, arrival, Op::IAdd, flat, index);
    }
    flat
}

fn arithmetic(module: &mut Module, arrival: &Arrival, op: Op, left: Index, right: Index) -> Index {
    match (op, left, right) {
        (Op::IMul, Index::Constant(left), Index::Constant(right)) => Index::Constant(left.wrapping_mul(right)),
        (Op::IAdd, Index::Constant(left), Index::Constant(right)) => Index::Constant(left.wrapping_add(right)),
        (Op::IMul, Index::Constant(0), _) => left,
        (Op::IAdd, Index::Constant(0), other) | (Op::IAdd, other, Index::Constant(0)) => other,
        _ => {
            let operands = [left, right].map(|operand| in_32_bits(module, arrival, operand));
            Index::Dynamic(emit_uint(module, arrival, op, &operands))
        }
    }
}

/// Integer arithmetic may mix signs, but not widths.
fn in_32_bits(module: &mut Module, arrival: &Arrival, index: Index) -> Id {
    let id = index.id(module);
    if width(module, id) == Some(32) { id } else { emit_uint(module, arrival, Op::UConvert, &[id]) }
}

fn emit_uint(module: &mut Module, arrival: &Arrival, op: Op, operands: &[Id]) -> Id {
    let uint = module.uint_type();
    let value = module.emit(arrival.place(), op, uint, operands);
    arrival.mark(module, value);
    value
}
