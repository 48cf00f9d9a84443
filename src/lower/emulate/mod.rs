//! The code behind [`Emulation`](crate::emulation::Emulation).

mod attributes;
pub(super) mod blending;
mod border;
pub(super) mod buffer_images;
mod counting;
pub(super) mod depth_clamp;
pub(super) mod filtering;
mod footprint;
pub(super) mod images;
mod moved_stores;
pub(super) mod plan;
mod provoking;
mod records;
mod replay;
pub(super) mod sampled_storage;
mod smoothing;
mod sprites;
mod stipple;
mod store_pass;
mod texels;
mod turns;
pub(super) mod varyings;
pub(super) mod viewports;
mod wide_lines;
pub(super) mod words;

use spirv::{BuiltIn, StorageClass};

use super::builder::Leaf;
use super::driver_uniform::DriverUniform;
use super::formula::{Formula, Operations, Term};
use super::patch::Decorations;
use super::resources::Variable;
use super::{Lowerer, Value};
use crate::Stage;
use crate::glsl::types::Type;
use crate::link::Slot;
use crate::names;
use crate::reflect::ScalarKind;

/// The variables and functions that emulation has declared in a stage.
#[derive(Default)]
pub(super) struct Declared {
    filters: rustc_hash::FxHashMap<u32, filtering::FilterFunction>,
    depth: depth_clamp::DepthVariables,
    smoothing: smoothing::SmoothingVariables,
    held_back: Option<provoking::HeldBack>,
    turns: turns::TurnVariables,
    words: Option<Variable>,
    records: Option<Variable>,
    bases: Option<Variable>,
    /// The varying that carries `gl_ViewportIndex`.
    viewport: Option<Variable>,
}

impl Lowerer<'_> {
    /// Runs before any of the shader's own code.
    pub(super) fn begin_emulation(&mut self) {
        self.convert_attributes();
        self.declare_clamped_depth();
        self.begin_smoothing();
        self.pass_line_reach();
        self.begin_viewports();
        self.stipple_first();
        self.begin_turn();
    }

    /// Runs once the outputs have their values.
    pub(super) fn finish_emulation(&mut self) {
        self.stipple_last();
        self.finish_turn();
        if self.module.stage == Stage::Fragment {
            self.discard_uncovered();
            self.write_clamped_depth();
            self.count_samples();
        }
    }

    /// The uniforms of emulation's that Vulkan's block needs in this stage.
    pub(super) fn emulation_uniforms(&self) -> impl Iterator<Item = DriverUniform> + use<> {
        let emulation = &self.state.emulation;
        let wanted = [
            (emulation.blends(), DriverUniform::BlendColor),
            (emulation.depth_clamp, DriverUniform::DepthClamp),
            (emulation.filters(), DriverUniform::LevelRange),
        ];
        wanted.into_iter().filter_map(|(is_wanted, uniform)| is_wanted.then_some(uniform))
    }

    /// `gl_BaseVertex` or `gl_BaseInstance`.
    pub(super) fn base_from_attribute(&mut self, builtin: BuiltIn) -> Value {
        const PAIR: Type = Type::Vector(ScalarKind::Int, 2);
        let bases = self.emulated.bases.unwrap_or_else(|| {
            let (name, location) =
                (format!("{}Bases", names::PREFIX), self.state.emulation.bases_location.unwrap_or(0));
            self.located_variable(
                StorageClass::Input,
                &Slot { name, location, is_public: true, ..Slot::default() },
                PAIR,
            )
        });
        self.emulated.bases = Some(bases);
        let pair = self.load_global(bases, PAIR);
        self.term(pair.lane((builtin == BuiltIn::BaseInstance).into())).0
    }

    pub(super) fn load_global(&mut self, variable: Variable, ty: Type) -> Term {
        let pointer = self.leaf(Leaf::Global(variable));
        self.loaded(pointer, ty)
    }

    pub(super) fn store_global(&mut self, variable: Variable, value: impl Into<Formula>) {
        let (value, pointer) = (self.term(value), self.leaf(Leaf::Global(variable)));
        self.store_pointer(pointer, value.0);
    }

    pub(super) fn private_scalar(&mut self, ty: Type) -> Variable {
        let ty = self.naga_type(ty);
        self.add_global(ty, StorageClass::Private, None, Decorations::new())
    }
}
