//! The commands of evaluators, which give their vertices to immediate mode.

use std::sync::Arc;

use glam::{Vec4, Vec4Swizzles};

use crate::api::Context;
use crate::backend::Vector;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::legacy::evaluators::{
    COLOR, COMPONENTS, COORDS, GREATEST_ORDER, Grid, Map, NORMAL, VERTICES, map_named,
};
use crate::state::vertex_array::Slot;
use crate::state::{Switches, Value};

/// Each axis is a stride and an order.
pub(super) fn check_map<const N: usize>(target: GLenum, axes: [[GLint; 2]; N]) -> Result<(usize, usize)> {
    let which @ (_, kind) = map_named(target).filter(|which| which.0 + 1 == N).ok_or(Error::InvalidEnum)?;
    let fits = |[stride, order]: [GLint; 2]| {
        stride >= COMPONENTS[kind] as GLint && (1..=GREATEST_ORDER as GLint).contains(&order)
    };
    ensure(axes.into_iter().all(fits), Error::InvalidValue).map(|()| which)
}

macro_rules! commands {
    ($(
        $ty:ty: fn $curve:ident, fn $surface:ident, fn $curve_grid:ident, fn $surface_grid:ident,
        fn $on_curve:ident, fn $on_curve_vector:ident, fn $on_surface:ident, fn $on_surface_vector:ident;
    )*) => {
        $(
            pub unsafe fn $curve(&mut self, target: GLenum, from: $ty, to: $ty, stride: GLint, order: GLint, points: *const $ty) -> Result {
                // SAFETY: the application gives the points.
                unsafe { self.set_map(target, [[from, to]], [[stride, order]], points) }
            }

            #[allow(clippy::too_many_arguments, reason = "GL's own")]
            pub unsafe fn $surface(
                &mut self, target: GLenum, u1: $ty, u2: $ty, u_stride: GLint, u_order: GLint,
                v1: $ty, v2: $ty, v_stride: GLint, v_order: GLint, points: *const $ty,
            ) -> Result {
                // SAFETY: the application gives the points.
                unsafe { self.set_map(target, [[u1, u2], [v1, v2]], [[u_stride, u_order], [v_stride, v_order]], points) }
            }

            pub fn $curve_grid(&mut self, steps: GLint, from: $ty, to: $ty) -> Result {
                self.set_grids(0, &[Grid { steps, domain: [from as f32, to as f32] }])
            }

            pub fn $surface_grid(&mut self, u_steps: GLint, u1: $ty, u2: $ty, v_steps: GLint, v1: $ty, v2: $ty) -> Result {
                let grids = [(u_steps, u1, u2), (v_steps, v1, v2)];
                self.set_grids(1, &grids.map(|(steps, from, to)| Grid { steps, domain: [from as f32, to as f32] }))
            }

            pub fn $on_curve(&mut self, u: $ty) -> Result {
                self.evaluate(0, [u as f32, 0.0])
            }

            pub unsafe fn $on_curve_vector(&mut self, place: *const $ty) -> Result {
                // SAFETY: the application gives one value.
                self.$on_curve(unsafe { client::input(place, 1)? }[0])
            }

            pub fn $on_surface(&mut self, u: $ty, v: $ty) -> Result {
                self.evaluate(1, [u as f32, v as f32])
            }

            pub unsafe fn $on_surface_vector(&mut self, place: *const $ty) -> Result {
                // SAFETY: the application gives two values.
                let place = unsafe { client::input(place, 2)? };
                self.$on_surface(place[0], place[1])
            }
        )*
    };
}

macro_rules! getters {
    ($(fn $name:ident, fn $bounded:ident: $ty:ty;)*) => {
        $(pub unsafe fn $name(&mut self, target: GLenum, query: GLenum, out: *mut $ty) -> Result {
            // SAFETY: the application has room for what it asks for.
            unsafe { self.$bounded(target, query, GLsizei::MAX, out) }
        }

        pub unsafe fn $bounded(&mut self, target: GLenum, query: GLenum, capacity: GLsizei, out: *mut $ty) -> Result {
            let value = self.map_state(target, query)?;
            client::check_capacity(capacity, value.components() * size_of::<$ty>())?;
            // SAFETY: the application has that many bytes.
            unsafe { value.store(out) };
            Ok(())
        })*
    };
}

impl Context {
    commands! {
        GLfloat: fn glMap1f, fn glMap2f, fn glMapGrid1f, fn glMapGrid2f,
            fn glEvalCoord1f, fn glEvalCoord1fv, fn glEvalCoord2f, fn glEvalCoord2fv;
        GLdouble: fn glMap1d, fn glMap2d, fn glMapGrid1d, fn glMapGrid2d,
            fn glEvalCoord1d, fn glEvalCoord1dv, fn glEvalCoord2d, fn glEvalCoord2dv;
    }

    getters! {
        fn glGetMapiv, fn glGetnMapiv: GLint;
        fn glGetMapfv, fn glGetnMapfv: GLfloat;
        fn glGetMapdv, fn glGetnMapdv: GLdouble;
    }

    /// # Safety
    /// The points are there.
    unsafe fn set_map<T: Copy + Into<f64>, const N: usize>(
        &mut self,
        target: GLenum,
        domains: [[T; 2]; N],
        axes: [[GLint; 2]; N],
        points: *const T,
    ) -> Result {
        self.require_compatibility()?;
        let (dimension, kind) = check_map(target, axes)?;
        let domains = [0, 1].map(|axis| domains.get(axis).map_or([0.0, 1.0], |ends| ends.map(|end| end.into() as f32)));
        ensure(domains.iter().all(|[from, to]| from != to), Error::InvalidValue)?;
        ensure(self.state.textures.active == 0, Error::InvalidOperation)?;
        // SAFETY: the caller's promise.
        let values = unsafe { client::input(points, super::Kept::map_length(target, axes))? };
        let [[u_stride, u_order], [v_stride, v_order]] =
            [0, 1].map(|axis| axes.get(axis).map_or([0, 1], |axis| axis.map(|own| own as usize)));
        let starts = (0..u_order).flat_map(|u| (0..v_order).map(move |v| u * u_stride + v * v_stride));
        let points = starts.map(|start| Vector::float(&values[start..][..COMPONENTS[kind]]).floats().into()).collect();
        self.state.legacy.evaluators.maps[dimension][kind] =
            Some(Arc::new(Map { orders: [u_order, v_order], domains, points }));
        Ok(())
    }

    fn map_state(&self, target: GLenum, query: GLenum) -> Result<Value> {
        self.require_compatibility()?;
        let which @ (dimension, kind) = map_named(target).ok_or(Error::InvalidEnum)?;
        let map = self.state.legacy.evaluators.map(which);
        match query {
            gl::COEFF => Ok(Value::floats(
                map.points.iter().flat_map(|point| point.to_array().into_iter().take(COMPONENTS[kind])),
            )),
            gl::ORDER => Ok(Value::integers(map.orders[..=dimension].iter().map(|&order| order as u32))),
            gl::DOMAIN => Ok(Value::floats(map.domains[..=dimension].as_flattened().iter().copied())),
            _ => Err(Error::InvalidEnum),
        }
    }

    fn set_grids(&mut self, first: usize, grids: &[Grid]) -> Result {
        self.require_compatibility()?;
        ensure(grids.iter().all(|grid| grid.steps > 0), Error::InvalidValue)?;
        self.state.legacy.evaluators.grids[first..][..grids.len()].copy_from_slice(grids);
        Ok(())
    }

    /// The current values are left as they were.
    fn evaluate(&mut self, dimension: usize, place: [f32; 2]) -> Result {
        self.require_compatibility()?;
        let evaluators = &self.state.legacy.evaluators;
        let last_of = |kinds: std::ops::Range<usize>| {
            kinds
                .rev()
                .find(|&kind| evaluators.enabled[dimension][kind])
                .map(|kind| evaluators.map((dimension, kind)).at(place))
        };
        let Some([position, by_u, by_v]) = last_of(VERTICES) else { return Ok(()) };
        let slope = |by: Vec4| by.xyz() * position.w - position.xyz() * by.w;
        let normal = match dimension == 1 && self.state.is_on(Switches::AUTO_NORMAL) {
            true => Some(slope(by_u).cross(slope(by_v)).normalize_or_zero().extend(1.0)),
            false => last_of(NORMAL..NORMAL + 1).map(|own| own[0]),
        };
        let [color, coords] = [COLOR..COLOR + 1, COORDS].map(|kinds| last_of(kinds).map(|own| own[0]));
        let given = [
            (Slot::COLOR, color),
            (Slot::NORMAL, normal),
            (Slot::texture_coord(0), coords),
            (Slot::VERTEX, Some(position)),
        ];
        let (given, current) = (given.map(|(slot, value)| value.map(|value| (slot, value))), self.state.legacy.current);
        given
            .iter()
            .flatten()
            .try_for_each(|&(slot, value)| self.set_current_attribute(slot, Vector::Float(value.into())))?;
        given[..3].iter().flatten().try_for_each(|&(slot, _)| self.set_current_attribute(slot, current[slot.index()]))
    }

    pub fn glEvalPoint1(&mut self, step: GLint) -> Result {
        self.evaluate(0, [self.state.legacy.evaluators.grids[0].at(step), 0.0])
    }

    pub fn glEvalPoint2(&mut self, u: GLint, v: GLint) -> Result {
        let [_, along_u, along_v] = self.state.legacy.evaluators.grids;
        self.evaluate(1, [along_u.at(u), along_v.at(v)])
    }

    fn evaluate_all(&mut self, dimension: usize, mode: GLenum, mut steps: impl Iterator<Item = [GLint; 2]>) -> Result {
        self.glBegin(mode)?;
        let outcome =
            steps.try_for_each(|[u, v]| if dimension == 0 { self.glEvalPoint1(u) } else { self.glEvalPoint2(u, v) });
        self.glEnd().and(outcome)
    }

    fn evaluates_vertices(&self, dimension: usize) -> Result<bool> {
        self.require_compatibility().map(|()| self.state.legacy.evaluators.enabled[dimension][VERTICES].contains(&true))
    }

    pub fn glEvalMesh1(&mut self, mode: GLenum, first: GLint, last: GLint) -> Result {
        ensure(matches!(mode, gl::POINT | gl::LINE), Error::InvalidEnum)?;
        let mode = if mode == gl::POINT { gl::POINTS } else { gl::LINE_STRIP };
        if self.evaluates_vertices(0)? { self.evaluate_all(0, mode, (first..=last).map(|u| [u, 0])) } else { Ok(()) }
    }

    pub fn glEvalMesh2(&mut self, mode: GLenum, u1: GLint, u2: GLint, v1: GLint, v2: GLint) -> Result {
        ensure(matches!(mode, gl::POINT | gl::LINE | gl::FILL), Error::InvalidEnum)?;
        let row = |v| (u1..=u2).map(move |u| [u, v]);
        match mode {
            _ if !self.evaluates_vertices(1)? => Ok(()),
            gl::POINT => self.evaluate_all(1, gl::POINTS, (v1..=v2).flat_map(row)),
            gl::LINE => {
                (v1..=v2).try_for_each(|v| self.evaluate_all(1, gl::LINE_STRIP, row(v)))?;
                (u1..=u2).try_for_each(|u| self.evaluate_all(1, gl::LINE_STRIP, (v1..=v2).map(|v| [u, v])))
            }
            _ => (v1..v2)
                .try_for_each(|v| self.evaluate_all(1, gl::QUAD_STRIP, (u1..=u2).flat_map(|u| [[u, v], [u, v + 1]]))),
        }
    }
}
