//! Lights, the light model, materials and fog.

use glam::Vec4;

use crate::api::Context;
use crate::api::vertex::Normalize;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::legacy::lighting::{faces, is_material_color, shape};

fn fog_shape(pname: GLenum) -> (usize, bool) {
    if pname == gl::FOG_COLOR { (4, true) } else { (1, false) }
}

/// The values of a `gl*fv` or `gl*iv` call, padded with zeros. Integers stand for fractions in a colour only.
///
/// # Safety
/// `values` points to `count` values.
pub(super) unsafe fn parameter<T: Normalize + Into<f64>>(
    values: *const T,
    count: usize,
    is_color: bool,
) -> Result<Vec4> {
    let mut vector = Vec4::ZERO;
    // SAFETY: the caller's promise.
    for (index, &value) in unsafe { client::input(values, count)? }.iter().enumerate() {
        vector[index] = if is_color { value.normalize() } else { value.into() as f32 };
    }
    Ok(vector)
}

/// The four spellings of a command that sets a parameter: `f`, `i`, `fv` and `iv`. `$shape` gives a parameter's number
/// of values and whether it is a colour.
macro_rules! parameter_commands {
    (fn $f:ident, fn $i:ident, fn $fv:ident, fn $iv:ident: ($($target:ident)?), $shape:ident, $set:ident) => {
        parameter_commands!(@one $f, $fv, GLfloat, ($($target)?), $shape, $set);
        parameter_commands!(@one $i, $iv, GLint, ($($target)?), $shape, $set);
    };
    (@one $scalar:ident, $vector:ident, $ty:ty, ($($target:ident)?), $shape:ident, $set:ident) => {
        pub fn $scalar(&mut self, $($target: GLenum,)? pname: GLenum, value: $ty) -> Result {
            ensure($shape(pname).0 == 1, Error::InvalidEnum)?;
            // SAFETY: the parameter has one value.
            unsafe { self.$vector($($target,)? pname, &value) }
        }

        pub unsafe fn $vector(&mut self, $($target: GLenum,)? pname: GLenum, values: *const $ty) -> Result {
            let (count, is_color) = $shape(pname);
            // SAFETY: the application gives all of the parameter that it names.
            let value = unsafe { parameter(values, count, is_color)? };
            self.$set($($target,)? pname, value)
        }
    };
}

macro_rules! getters {
    ($(fn $name:ident: $ty:ty = $state:ident;)*) => {
        $(pub unsafe fn $name(&mut self, target: GLenum, pname: GLenum, out: *mut $ty) -> Result {
            self.require_compatibility()?;
            // SAFETY: the application has room for the parameter that it names.
            unsafe { self.state.legacy.lighting.$state(target, pname).ok_or(Error::InvalidEnum)?.store(out) };
            Ok(())
        })*
    };
}

impl Context {
    parameter_commands!(fn glLightf, fn glLighti, fn glLightfv, fn glLightiv: (light), shape, set_light);
    parameter_commands!(fn glMaterialf, fn glMateriali, fn glMaterialfv, fn glMaterialiv: (face), shape, set_material);
    parameter_commands!(
        fn glLightModelf, fn glLightModeli, fn glLightModelfv, fn glLightModeliv: (), shape, set_light_model
    );

    parameter_commands!(fn glFogf, fn glFogi, fn glFogfv, fn glFogiv: (), fog_shape, set_fog);

    fn set_light(&mut self, light: GLenum, pname: GLenum, value: Vec4) -> Result {
        self.change_shading()?.set_light(light, pname, value)
    }

    fn set_material(&mut self, face: GLenum, pname: GLenum, value: Vec4) -> Result {
        self.before_material()?;
        self.change_shading()?.set_material(face, pname, value)?;
        self.state.track_color();
        Ok(())
    }

    fn set_light_model(&mut self, pname: GLenum, value: Vec4) -> Result {
        self.change_shading()?.set_light_model(pname, value)
    }

    fn set_fog(&mut self, pname: GLenum, value: Vec4) -> Result {
        self.change_shading()?.set_fog(pname, value)
    }

    getters! {
        fn glGetLightfv: GLfloat = light_state;
        fn glGetLightiv: GLint = light_state;
        fn glGetMaterialfv: GLfloat = material_state;
        fn glGetMaterialiv: GLint = material_state;
    }

    pub fn glColorMaterial(&mut self, face: GLenum, pname: GLenum) -> Result {
        ensure(faces(face).is_ok() && is_material_color(pname), Error::InvalidEnum)?;
        self.change_shading()?.lighting.tracked = (face, pname);
        self.state.track_color();
        Ok(())
    }
}
