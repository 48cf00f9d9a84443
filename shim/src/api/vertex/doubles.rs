//! Current attribute values that are doubles. Each pair is kept as four words, in a slot of its own.

use crate::api::Context;
use crate::backend::Vector;
use crate::client;
use crate::error::Result;
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::vertex_array::Slot;

macro_rules! commands {
    ($(fn $scalar:ident, fn $vector:ident: $count:literal, [$($component:ident),+];)*) => {
        $(
            pub fn $scalar(&mut self, index: GLuint, $($component: GLdouble),+) -> Result {
                self.set_doubles(Slot::generic(index)?, &[$($component),+])
            }

            pub unsafe fn $vector(&mut self, index: GLuint, values: *const GLdouble) -> Result {
                // SAFETY: the application gives that many components.
                self.set_doubles(Slot::generic(index)?, unsafe { client::input(values, $count)? })
            }
        )*
    };
}

fn doubles_in(value: Vector) -> [f64; 2] {
    match value {
        Vector::Uint(words) => bytemuck::cast(words),
        // GL leaves it undefined for a value that was set as another type.
        _ => [0.0; 2],
    }
}

impl Context {
    /// The first half comes last, since that of attribute 0 completes a vertex.
    fn set_doubles(&mut self, slot: Slot, given: &[f64]) -> Result {
        let mut all = [0.0, 0.0, 0.0, 1.0];
        all[..given.len()].copy_from_slice(given);
        let [first, second] = bytemuck::cast::<_, [[u32; 4]; 2]>(all).map(Vector::Uint);
        self.set_current_attribute(slot.second_half(), second)?;
        self.set_current_attribute(slot, first)
    }

    commands! {
        fn glVertexAttribL1d, fn glVertexAttribL1dv: 1, [x];
        fn glVertexAttribL2d, fn glVertexAttribL2dv: 2, [x, y];
        fn glVertexAttribL3d, fn glVertexAttribL3dv: 3, [x, y, z];
        fn glVertexAttribL4d, fn glVertexAttribL4dv: 4, [x, y, z, w];
    }

    pub unsafe fn glGetVertexAttribLdv(&mut self, index: GLuint, pname: GLenum, out: *mut GLdouble) -> Result {
        let slot = Slot::generic(index)?;
        let value = match pname {
            gl::CURRENT_VERTEX_ATTRIB => {
                let halves = [slot, slot.second_half()].map(|half| self.state.legacy.current[half.index()]);
                Value::floats(halves.into_iter().flat_map(doubles_in))
            }
            _ => self.attribute_state(slot, pname)?,
        };
        // SAFETY: the application has room for the state that it names.
        unsafe { value.store(out) };
        Ok(())
    }
}
