//! The level of detail, from how many texels a pixel covers, and the gradients that give a chosen level.

use spirv::BuiltIn;

use crate::Stage;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::types::Type;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::lower::{Lowerer, Value};
use crate::reflect::{Dimension, ScalarKind};

/// A cube map's direction, as a point on a cube from -1 to 1.
#[derive(Clone, Copy)]
pub(super) struct OnCube {
    pub point: Term,
    /// The length that the direction was divided by.
    pub major: Term,
    /// 1 for the axis that the face is across, and 0 for the others.
    pub axis: Term,
}

impl OnCube {
    /// The axes along which the face's s and t run, whichever way.
    pub fn tangents(self) -> [Formula; 2] {
        let [x, y] = [0, 1].map(|lane| self.axis.lane(lane));
        [join([x.clone().one_minus(), 0.0.into(), x]), join([0.0.into(), y.clone().one_minus(), y])]
    }
}

impl Lowerer<'_> {
    pub(super) fn on_cube(&mut self, direction: Term) -> OnCube {
        let lengths = self.term(abs(direction));
        let major = self.term(max(max(lengths.lane(0), lengths.lane(1)), lengths.lane(2)));
        let is_z = self.term(equal(lengths.lane(2), major).to(ScalarKind::Float));
        let is_y = self.term(equal(lengths.lane(1), major).to(ScalarKind::Float) * is_z.one_minus());
        let axis = self.term(join([(is_y + is_z).one_minus(), is_y.into(), is_z.into()]));
        OnCube { point: self.term(direction / major), major, axis }
    }

    /// The coordinate without its layer.
    pub(super) fn position(&mut self, lookup: &Lookup) -> Term {
        self.term(Term::from(lookup.coordinate()).first(lookup.shape.axes()))
    }

    /// The lookup's own gradients, or else its position's. Outside a fragment shader they are zero.
    pub(in crate::lower) fn gradients(&mut self, lookup: &Lookup) -> [Term; 2] {
        if let Some((x, y)) = lookup.get(Role::GradientX).zip(lookup.get(Role::GradientY)) {
            return [x.into(), y.into()];
        }
        let position = self.position(lookup);
        if self.module.stage != Stage::Fragment {
            return [Term(self.zero(position.1), position.1); 2];
        }
        [self.term(dfdx(position)), self.term(dfdy(position))]
    }

    /// With no bias and no limits.
    pub(in crate::lower) fn level_of_detail(&mut self, lookup: &Lookup) -> Term {
        let (gradients, size) = (self.gradients(lookup), Term::from(self.real_size(lookup)));
        let cube = (lookup.shape.dimension == Dimension::Cube).then(|| {
            let direction = self.position(lookup);
            self.on_cube(direction)
        });
        let [x, y] = gradients.map(|gradient| match cube {
            Some(OnCube { point, major, axis }) => {
                let outwards = dot(gradient, axis * point);
                length(gradient - point * outwards) * size.lane(0) / (major * 2.0)
            }
            None => length(gradient * size),
        });
        self.term(log2(max(max(x, y), f32::MIN_POSITIVE)))
    }

    /// Turns a level or a bias into gradients, for a lookup that takes nothing else or whose coordinate will change.
    pub(in crate::lower) fn level_as_gradients(&mut self, lookup: &mut Lookup) {
        let (level, bias) = (lookup.take(Role::Level), lookup.take(Role::Bias));
        let gradients = match level {
            Some(_) => [self.gradient_of_one_texel(lookup); 2],
            None => self.gradients(lookup),
        };
        let scale = level.or(bias).map(|exponent| self.term(exp2(Term::from(exponent))));
        for (role, gradient) in [Role::GradientX, Role::GradientY].into_iter().zip(gradients) {
            let gradient = scale.map_or(gradient, |scale| self.term(gradient * scale));
            lookup.set(role, gradient.operand());
        }
    }

    fn gradient_of_one_texel(&mut self, lookup: &Lookup) -> Term {
        let (position, width) = (self.position(lookup), Term::from(self.real_size(lookup)).lane(0));
        if lookup.shape.dimension != Dimension::Cube {
            return self.term(Formula::from([1.0, 0.0, 0.0, 0.0]).first(position.1.rows()) / width);
        }
        let cube = self.on_cube(position);
        let [along, _] = cube.tangents();
        self.term(along * (cube.major * 2.0 / width))
    }

    /// A biased lookup in a cube map array with a comparison, to which ESSL gives no bias, level or gradient.
    ///
    /// The driver takes the level from how the coordinates differ within each square of four pixels. So there is one
    /// lookup for each of the four, in which that pixel keeps its coordinate and the others move away from it.
    pub(in crate::lower) fn biased_by_neighbours(&mut self, lookup: &mut Lookup, bias: Term) -> Value {
        let (coordinate, [along_x, along_y]) = (Term::from(lookup.coordinate()), self.gradients(lookup));
        let pixel = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        let parity = self.term((pixel.first(2).to(ScalarKind::Int) & 1).to(ScalarKind::Float));
        // A window's rows may be counted from either end, so the odd pixel need not be the second.
        let direction = self.term(join([dfdx(parity.lane(0)), dfdy(parity.lane(1))]));
        let stretch = self.term(exp2(bias) - 1.0);
        let mut result = self.term(0.0);
        for corner in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let away = self.term((parity - join(corner.map(Formula::from))) * direction);
            let moved = coordinate.first(3) + (along_x * away.lane(0) + along_y * away.lane(1)) * stretch;
            let moved = self.term(join([moved, coordinate.lane(3)]));
            lookup.set(Role::Coordinate, moved.operand());
            let value = Term(self.sample(lookup, TextureOperation::Sample, Type::FLOAT), Type::FLOAT);
            result = self.term(choose(equal(dot(away, away), 0.0), value, result));
        }
        result.0
    }
}
