//! `glRasterPos` and `glWindowPos`.

use glam::Vec4;

use crate::api::Context;
use crate::backend::Vector;
use crate::client;
use crate::emulate::Mesh;
use crate::error::Result;
use crate::gl::types::*;
use crate::state::legacy::shading::FogDistance;
use crate::state::legacy::vertex::RasterPosition;
use crate::state::vertex_array::Slot;

macro_rules! commands {
    ($($set:ident, $parts:tt: $(fn $scalar:ident, fn $vector:ident: $ty:ty),+;)*) => {
        $($(commands!(@one $set, $parts, $scalar, $vector, $ty);)+)*
    };
    (@one $set:ident, [$($part:ident),+], $scalar:ident, $vector:ident, $ty:ty) => {
        pub fn $scalar(&mut self, $($part: $ty),+) -> Result {
            self.$set(Vector::float(&[$($part),+]))
        }

        pub unsafe fn $vector(&mut self, values: *const $ty) -> Result {
            // SAFETY: the application gives as many components as the scalar form takes.
            self.$set(Vector::float(unsafe { client::input(values, [$(stringify!($part)),+].len())? }))
        }
    };
}

impl Context {
    commands! {
        set_raster_position, [x, y]: fn glRasterPos2s, fn glRasterPos2sv: GLshort, fn glRasterPos2i, fn glRasterPos2iv: GLint,
            fn glRasterPos2f, fn glRasterPos2fv: GLfloat, fn glRasterPos2d, fn glRasterPos2dv: GLdouble;
        set_raster_position, [x, y, z]: fn glRasterPos3s, fn glRasterPos3sv: GLshort, fn glRasterPos3i, fn glRasterPos3iv: GLint,
            fn glRasterPos3f, fn glRasterPos3fv: GLfloat, fn glRasterPos3d, fn glRasterPos3dv: GLdouble;
        set_raster_position, [x, y, z, w]: fn glRasterPos4s, fn glRasterPos4sv: GLshort, fn glRasterPos4i, fn glRasterPos4iv: GLint,
            fn glRasterPos4f, fn glRasterPos4fv: GLfloat, fn glRasterPos4d, fn glRasterPos4dv: GLdouble;
        set_window_position, [x, y]: fn glWindowPos2s, fn glWindowPos2sv: GLshort, fn glWindowPos2i, fn glWindowPos2iv: GLint,
            fn glWindowPos2f, fn glWindowPos2fv: GLfloat, fn glWindowPos2d, fn glWindowPos2dv: GLdouble;
        set_window_position, [x, y, z]: fn glWindowPos3s, fn glWindowPos3sv: GLshort, fn glWindowPos3i, fn glWindowPos3iv: GLint,
            fn glWindowPos3f, fn glWindowPos3fv: GLfloat, fn glWindowPos3d, fn glWindowPos3dv: GLdouble;
    }

    fn set_raster_position(&mut self, position: Vector) -> Result {
        self.require_compatibility()?;
        let (mut mesh, mut attributes) = (Mesh::default(), self.state.legacy.current);
        attributes[Slot::VERTEX.index()] = position;
        mesh.add_field(Slot::VERTEX, position);
        mesh.add_vertex(&attributes);
        let vertex = self.renderer.transform_mesh(&mut self.state, &mesh)?[0];
        let state = &self.state;
        if vertex.clip.w == 0.0 || state.boundaries().any(|boundary| boundary.distance(&vertex) < 0.0) {
            self.state.legacy.raster_position.is_valid = false;
            return Ok(());
        }
        let (place, colors, coords, fog_distance) =
            (state.in_window(vertex.clip), vertex.colors, vertex.coords, vertex.fog_distance);
        self.state.legacy.raster_position = RasterPosition { is_valid: true, place, colors, coords, fog_distance };
        self.commands.render_mode.note_hit(place.z);
        Ok(())
    }

    fn set_window_position(&mut self, position: Vector) -> Result {
        self.require_compatibility()?;
        let (legacy, [near, far]) = (&mut self.state.legacy, self.state.raster.depth_range.map(|depth| depth as f32));
        let ([x, y, z, _], current) =
            (position.floats(), |slot: Slot| Vec4::from(legacy.current[slot.index()].floats()));
        legacy.raster_position = RasterPosition {
            is_valid: true,
            place: Vec4::new(x, y, near + z.clamp(0.0, 1.0) * (far - near), 1.0),
            colors: [Slot::COLOR, Slot::SECONDARY_COLOR].map(|slot| current(slot).clamp(Vec4::ZERO, Vec4::ONE)),
            coords: std::array::from_fn(|unit| current(Slot::texture_coord(unit))),
            fog_distance: if legacy.fog.distance() == FogDistance::Given { current(Slot::FOG_COORD).x } else { 0.0 },
        };
        self.commands.render_mode.note_hit(legacy.raster_position.place.z);
        Ok(())
    }
}
