//! Filtering by the shader. The driver's sampler wraps and takes the nearest texel, so each tap is one lookup at a
//! texel's centre. A sampler's lookups all call one function.

use naga::{Handle, Span};

use super::footprint::OnCube;
use super::texels::{scaled, scales};
use crate::Stage;
use crate::emulation::{Filter, Filters};
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::types::Type;
use crate::lower::builder::Builder;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::lower::patch::FunctionPatch;
use crate::lower::{Lowerer, Value};
use crate::reflect::{Dimension, ScalarKind};

/// GPUs weigh texels in 256ths, so a coordinate this near a centre gives that texel alone. Packs rely on it when they
/// read packed bytes through a linear filter.
const SNAP: f32 = 1.0 / 512.0;

/// It takes the coordinate, the level of detail, the offset in texels, and the depth to compare with.
#[derive(Clone, Copy)]
pub(super) struct FilterFunction {
    handle: Handle<naga::Function>,
    inlined_size: u64,
}

/// The arguments of a [`FilterFunction`] that no level changes.
#[derive(Clone, Copy)]
struct Request {
    position: Term,
    layer: Option<Term>,
    offset: Term,
    /// Whether texels are mixed, unless that is known.
    is_linear: Option<Term>,
    filters: Filters,
}

/// A place in one level, in texels.
struct Spot {
    level: Term,
    size: Term,
    /// Of the nearest texel.
    centre: Term,
    /// For each axis, the step to the other texel and that texel's weight.
    neighbours: Vec<(Term, Term)>,
    cube: Option<OnCube>,
}

fn result_type(lookup: &Lookup) -> Type {
    if lookup.shape.shadow { Type::FLOAT } else { Type::Vector(lookup.shape.texel, 4) }
}

impl Lowerer<'_> {
    /// The least and greatest level of detail, the last level, and the bias.
    pub(in crate::lower) fn level_range(&mut self, lookup: &Lookup) -> Term {
        Term(self.per_texture_uniform(DriverUniform::LevelRange, lookup), Type::VEC4)
    }

    /// The values of what a lookup gave, if the driver gave integers for them.
    pub(in crate::lower) fn delivered(&mut self, lookup: &Lookup, operation: TextureOperation, held: Term) -> Term {
        let Some(format) = lookup.sampling.integers else { return held };
        let all = self.term(scales(format));
        let scale = match lookup.get(Role::Component).filter(|_| operation == TextureOperation::Gather) {
            Some((index, _)) => Term(self.add(naga::Expression::Access { base: all.0, index }), Type::FLOAT),
            None => all,
        };
        self.term(scaled(format, held, scale))
    }

    /// The lookup's coordinate is normalised, and not yet widened.
    pub(in crate::lower) fn filtered(&mut self, lookup: &Lookup, filters: Filters) -> Value {
        let is_implicit = self.module.stage == Stage::Fragment || lookup.get(Role::GradientX).is_some();
        let level = match lookup.get(Role::Level) {
            _ if filters.mipmap.is_none() && filters.minify == filters.magnify => self.term(0.0),
            Some(level) => level.into(),
            None if is_implicit => self.level_of_detail(lookup),
            None => self.term(0.0),
        };
        let level = lookup.get(Role::Bias).map_or(level, |bias| self.term(level + Term::from(bias)));
        let axes = lookup.shape.axes();
        let offset = match lookup.get(Role::Offset) {
            Some(offset) => self.term(Term::from(offset).first(axes).to(ScalarKind::Float)).0,
            None => self.zero(Type::sized(ScalarKind::Float, axes)),
        };
        let function = self.filter_function(lookup, filters);
        self.builder.inlined += function.inlined_size;
        let reference = lookup.get(Role::Reference).map(|reference| reference.0);
        let arguments = [lookup.coordinate().0, level.0, offset].into_iter().chain(reference).collect();
        self.call(function.handle, arguments).expect("a filter has a result")
    }

    fn filter_function(&mut self, lookup: &Lookup, filters: Filters) -> FilterFunction {
        if let Some(&known) = self.emulated.filters.get(&lookup.slot) {
            return known;
        }
        let caller = std::mem::take(&mut self.builder);
        let result = naga::FunctionResult { ty: self.naga_type(result_type(lookup)), binding: None };
        self.builder.function.result = Some(result);
        let mut parameter = |ty| {
            let naga_type = self.naga_type(ty);
            Term(self.argument(naga_type), ty)
        };
        let axes = lookup.shape.axes();
        let [coordinate, level, offset] =
            [lookup.coordinate().1, Type::FLOAT, Type::sized(ScalarKind::Float, axes)].map(&mut parameter);
        let mut taps = lookup.without_arguments();
        if lookup.shape.shadow {
            taps.set(Role::Reference, parameter(Type::FLOAT).operand());
        }

        let range = self.level_range(lookup);
        let level = self.term(min(max(level + range.lane(3), range.lane(0)), range.lane(1)));
        let is_linear = match (filters.magnify, filters.minify) {
            (Filter::Linear, Filter::Nearest) => Some(self.term(at_most(level, 0.0))),
            (Filter::Nearest, Filter::Linear) => Some(self.term(less(0.0, level))),
            _ => None,
        };
        let layer = lookup.shape.arrayed.then(|| self.term(coordinate.lane(axes)));
        let request = Request { position: self.term(coordinate.first(axes)), layer, offset, is_linear, filters };
        let level = self.term(min(max(level, 0.0), range.lane(2)));
        let value = self.across_levels(&mut taps, request, level);
        self.push(naga::Statement::Return { value: Some(value.0) });

        let inlined_size = self.inlined_size(0);
        let built = Builder::finish(std::mem::replace(&mut self.builder, caller));
        self.facts.functions += 1;
        self.patch.functions.push(FunctionPatch::Named(format!("filter{}", lookup.slot)));
        let function = FilterFunction { handle: self.ir.functions.append(built, Span::UNDEFINED), inlined_size };
        self.emulated.filters.insert(lookup.slot, function);
        function
    }

    fn across_levels(&mut self, taps: &mut Lookup, request: Request, level: Term) -> Term {
        let first = self.term(match request.filters.mipmap {
            None => 0.0.into(),
            Some(Filter::Nearest) => ceil(level + 0.5) - 1.0,
            Some(Filter::Linear) => floor(level),
        });
        let finer = self.within_level(taps, request, first);
        if request.filters.mipmap != Some(Filter::Linear) {
            return finer;
        }
        self.unless(finer, less(first, level), |lowerer| {
            let second = lowerer.term(first + 1.0);
            let coarser = lowerer.within_level(taps, request, second);
            lowerer.term(mix(finer, coarser, level - first))
        })
    }

    fn within_level(&mut self, taps: &mut Lookup, request: Request, level: Term) -> Term {
        let spot = self.spot(taps, request, level);
        let nearest = self.tap(taps, request, &spot, spot.centre.into());
        if request.filters.magnify == Filter::Nearest && request.filters.minify == Filter::Nearest {
            return nearest;
        }
        let weights = spot.neighbours.iter().map(|&(_, weight)| Formula::from(weight));
        let is_between = less(0.0, weights.reduce(|sum, weight| sum + weight).expect("a texture has an axis"));
        let mixes = request.is_linear.map_or(is_between.clone(), |is_linear| both(is_linear, is_between));
        self.unless(nearest, mixes, |lowerer| {
            // Bit `i` of a corner's number says whether it has stepped along axis `i`.
            let mut corners = vec![nearest];
            for corner in 1..1 << spot.neighbours.len() {
                let steps = spot.neighbours.iter().enumerate().filter(|(axis, _)| corner >> axis & 1 == 1);
                let centre = steps.fold(Formula::from(spot.centre), |centre, (_, &(step, _))| centre + step);
                corners.push(lowerer.tap(taps, request, &spot, centre));
            }
            for &(_, weight) in &spot.neighbours {
                corners = corners.chunks(2).map(|pair| lowerer.term(mix(pair[0], pair[1], weight))).collect();
            }
            corners[0]
        })
    }

    fn spot(&mut self, taps: &Lookup, request: Request, level: Term) -> Spot {
        let (shape, number) = (taps.shape, self.term(level.to(ScalarKind::Int)));
        let size =
            Term(self.texture_size(taps, Some(number.operand())), Type::sized(ScalarKind::Int, shape.size_len()));
        let cube = (shape.dimension == Dimension::Cube).then(|| self.on_cube(request.position));
        let size = self.term(size.first(if cube.is_some() { 1 } else { shape.axes() }).to(ScalarKind::Float));
        let texels = self.term(match cube {
            Some(cube) => (cube.point * 0.5 + 0.5) * size,
            None => request.position * size + request.offset,
        });
        let centre = self.term(if cube.is_some() { min(floor(texels), size - 1.0) } else { floor(texels) } + 0.5);
        let away = self.term(texels - centre);
        let away = self.term(choose(less(abs(away), SNAP), 0.0, away));
        let unit = |axis: u8| Formula::from([0, 1, 2, 3].map(|lane| f32::from(lane == axis))).first(shape.axes());
        let axes = cube.map_or_else(|| (0..shape.axes()).map(unit).collect(), |cube| Vec::from(cube.tangents()));
        let neighbour = |axis: Formula| {
            let along = self.term(away * axis);
            (self.term(sign(along)), self.term(length(along)))
        };
        Spot { level, size, centre, neighbours: axes.into_iter().map(neighbour).collect(), cube }
    }

    fn tap(&mut self, taps: &mut Lookup, request: Request, spot: &Spot, centre: Formula) -> Term {
        let position = match spot.cube {
            // Past the face's edge, this direction meets the nearest texel of the next face.
            Some(cube) => {
                let centre = if taps.sampling.has_seams { clamp(centre, 0.5, spot.size - 0.5) } else { centre };
                mix(centre / spot.size * 2.0 - 1.0, cube.point, cube.axis)
            }
            None => centre / spot.size,
        };
        let position = self.term(position);
        let coordinate = self.term(join([position.into()].into_iter().chain(request.layer.map(Formula::from))));
        let mut tap = taps.clone();
        tap.set(Role::Coordinate, coordinate.operand());
        tap.set(Role::Level, spot.level.operand());
        self.fit_to_target(&mut tap);
        let texel = Term(self.sample(&mut tap, TextureOperation::Sample, result_type(taps)), result_type(taps));
        self.bordered(taps, position, texel)
    }
}
