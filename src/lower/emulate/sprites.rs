//! `GL_COORD_REPLACE`: some elements of `gl_TexCoord` give a fragment's place in its point.

use spirv::BuiltIn;

use crate::Stage;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::place::{Base, Index, Place};
use crate::reflect::ScalarKind;

const VEC2: Type = Type::Vector(ScalarKind::Float, 2);

impl Lowerer<'_> {
    /// `coords` is the input `gl_TexCoord`.
    pub(in crate::lower) fn with_sprite_coords(&mut self, coords: Place) -> Place {
        let replaced = self.state.emulation.replaced_coords;
        if replaced == 0 || self.module.stage != Stage::Fragment {
            return coords;
        }
        let point = self.system_input(BuiltIn::PointCoord, VEC2);
        let point = Term(self.load(&point), VEC2);
        let sprite = self.term(join([point.into(), 0.0.into(), 1.0.into()]));
        let mut elements = Vec::new();
        for unit in 0..self.types.part_count(coords.ty).unwrap_or(0) {
            let given = self.part_place(coords.clone(), Index::Constant(unit));
            elements.push(if replaced >> unit & 1 == 1 { sprite.0 } else { self.load(&given) });
        }
        Place::new(Base::Value(self.compose(coords.ty, elements)), coords.ty)
    }
}
