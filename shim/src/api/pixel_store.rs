//! `glPixelStore`.

use crate::api::Context;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};

impl Context {
    pub fn glPixelStorei(&mut self, pname: GLenum, value: GLint) -> Result {
        let field = self.state.pixels.field(pname).ok_or(Error::InvalidEnum)?;
        *field = match pname {
            gl::PACK_SWAP_BYTES | gl::UNPACK_SWAP_BYTES | gl::PACK_LSB_FIRST | gl::UNPACK_LSB_FIRST => {
                (value != 0).into()
            }
            gl::PACK_ALIGNMENT | gl::UNPACK_ALIGNMENT if !matches!(value, 1 | 2 | 4 | 8) => {
                return Err(Error::InvalidValue);
            }
            _ => value.try_into().map_err(|_| Error::InvalidValue)?,
        };
        Ok(())
    }

    pub fn glPixelStoref(&mut self, pname: GLenum, value: GLfloat) -> Result {
        self.glPixelStorei(pname, value.round() as GLint)
    }
}
