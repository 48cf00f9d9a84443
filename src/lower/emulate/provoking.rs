//! A geometry stage's flat outputs, on a device that takes them from the other end of each primitive than GL is set to.
//!
//! Some outputs are held back, by two vertices for triangles and one for lines. For a device that takes the first vertex,
//! those are the ones that are not flat: the vertex that starts a primitive is emitted with the flat values of the one that
//! ends it. For a device that takes the last, they are the flat ones. No more vertices are emitted than before.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use crate::Stage;
use crate::glsl::types::Type;
use crate::lower::builder::Leaf;
use crate::lower::formula::*;
use crate::lower::patch::{Decorations, GlobalPatch};
use crate::lower::resources::Variable;
use crate::lower::stub::Stub;
use crate::lower::{Lowerer, Value};

#[derive(Clone)]
pub(super) struct HeldBack {
    /// Each output, with its earlier values, oldest first.
    outputs: Vec<(Variable, Vec<Variable>)>,
    /// How many of those the present strip has filled.
    filled: Variable,
}

fn is_of_whole_primitive(global: &GlobalPatch) -> bool {
    let builtins = [BuiltIn::Layer, BuiltIn::PrimitiveId, BuiltIn::ViewportIndex].map(|builtin| Some(builtin as u32));
    global.decorations.iter().any(|(decoration, operand)| match decoration {
        Decoration::BuiltIn => builtins.contains(operand),
        other => *other == Decoration::Flat,
    })
}

impl Lowerer<'_> {
    /// Follows the declarations of all outputs.
    pub(in crate::lower) fn hold_outputs_back(&mut self) {
        if self.module.stage != Stage::Geometry || self.plan.held_vertices == 0 {
            return;
        }
        let globals = self.ir.global_variables.iter().zip(&self.patch.globals);
        let outputs = globals.filter(|(_, patch)| patch.class == StorageClass::Output);
        let (flat, others): (Vec<_>, Vec<_>) = outputs.partition(|(_, patch)| is_of_whole_primitive(patch));
        if flat.is_empty() {
            return;
        }
        let held = match self.state.emulation.first_vertex_convention {
            true => {
                flat.into_iter().filter(|(_, patch)| patch.decorations.contains(&(Decoration::Flat, None))).collect()
            }
            false => others,
        };
        let held: Vec<_> = held.into_iter().map(|((output, global), _)| (output, global.ty)).collect();
        let with_earlier = |(output, ty)| {
            let copies = (0..self.plan.held_vertices)
                .map(|_| self.add_global(ty, StorageClass::Private, None, Decorations::new()));
            (output, copies.collect())
        };
        let outputs = held.into_iter().map(with_earlier).collect();
        self.emulated.held_back = Some(HeldBack { outputs, filled: self.private_scalar(Type::INT) });
    }

    fn value_of(&mut self, variable: Variable) -> Value {
        let pointer = self.leaf(Leaf::Global(variable));
        self.load_pointer(pointer)
    }

    /// Once the strip has filled them all, emits the earlier values at these places, and then puts the outputs back.
    fn emit_earlier(&mut self, held: &HeldBack, places: std::ops::Range<usize>) {
        let filled = self.load_global(held.filled, Type::INT);
        // A strip's first vertices end no primitive, so their flat values do not matter.
        let needed = if self.state.emulation.first_vertex_convention { 0 } else { self.plan.held_vertices };
        let is_full = self.term(at_most(i32::from(needed), filled));
        let emit = |lowerer: &mut Self| {
            let present: Vec<_> = held.outputs.iter().map(|&(output, _)| (output, lowerer.value_of(output))).collect();
            for place in places {
                for (output, earlier) in &held.outputs {
                    let value = lowerer.value_of(earlier[place]);
                    lowerer.store_output(*output, None, value);
                }
                lowerer.call_stub(Stub::new(Op::EmitVertex), None, &[]);
            }
            present.into_iter().for_each(|(output, value)| lowerer.store_output(output, None, value));
        };
        self.branch(is_full.0, emit, |_| {});
    }

    /// The outputs have been published.
    pub(in crate::lower) fn emit_vertex(&mut self) {
        let Some(held) = self.emulated.held_back.clone() else {
            self.call_stub(Stub::new(Op::EmitVertex), None, &[]);
            return;
        };
        self.emit_earlier(&held, 0..1);
        for (output, earlier) in &held.outputs {
            for (&older, &newer) in earlier.iter().zip(earlier[1..].iter().chain([output])) {
                let value = self.value_of(newer);
                self.store_output(older, None, value);
            }
        }
        let filled = self.load_global(held.filled, Type::INT);
        self.store_global(held.filled, filled + 1);
    }

    /// Comes before the end of a strip, and of the shader.
    pub(in crate::lower) fn emit_held_vertices(&mut self) {
        if let Some(held) = self.emulated.held_back.clone().filter(|_| !self.state.emulation.first_vertex_convention) {
            self.emit_earlier(&held, 0..self.plan.held_vertices.into());
            self.store_global(held.filled, 0);
        }
    }
}
