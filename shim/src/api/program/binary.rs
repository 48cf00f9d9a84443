//! `ARB_get_program_binary`.
//!
//! A program here is many of the device's, one for each state that it is drawn in, so its binary holds what the link was
//! given. Loading it links that again, which the cache answers. It thus outlives an update of the driver or of glslate.

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::Stage;

use crate::api::Context;
use crate::client;
use crate::error::{Error, Logged, Result, ensure};
use crate::gl::types::*;
use crate::state::program::{BINARY_FORMAT, Compiled, Executable, LinkSettings};

/// Keys the checksum that starts a binary. Change it whenever [`Contents`] changes its encoding.
const VERSION: &str = "glslate program binary 1";

#[derive(BorshSerialize, BorshDeserialize)]
struct Contents {
    sources: Vec<(Stage, Vec<u8>)>,
    settings: LinkSettings,
}

pub fn encode(executable: &Executable) -> Vec<u8> {
    let sources = executable.shaders.iter().map(|compiled| (compiled.shader.stage(), compiled.source.to_vec()));
    let contents = Contents { sources: sources.collect(), settings: executable.settings.clone() };
    let payload = borsh::to_vec(&contents).expect("a source that compiled is shorter than 4 GiB");
    [blake3::derive_key(VERSION, &payload).as_slice(), &payload].concat()
}

fn decode(binary: &[u8]) -> Option<Contents> {
    let (checksum, payload) = binary.split_first_chunk()?;
    if *checksum != blake3::derive_key(VERSION, payload) {
        return None;
    }
    borsh::from_slice(payload).ok()
}

impl Context {
    pub unsafe fn glGetProgramBinary(
        &mut self,
        program: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        format: *mut GLenum,
        binary: *mut c_void,
    ) -> Result {
        let capacity = client::size(capacity)?;
        // SAFETY: the application has room for one value.
        unsafe { client::store(length, 0) };
        let bytes = encode(&*self.linked(program)?);
        ensure(bytes.len() <= capacity, Error::InvalidOperation)?;
        // SAFETY: no more than the capacity is written, and one value for each of the others.
        unsafe {
            client::output(binary.cast::<u8>(), bytes.len())?.copy_from_slice(&bytes);
            client::store(length, bytes.len() as GLsizei);
            client::store(format, BINARY_FORMAT);
        }
        Ok(())
    }

    pub unsafe fn glProgramBinary(
        &mut self,
        name: GLuint,
        format: GLenum,
        binary: *const c_void,
        length: GLsizei,
    ) -> Result {
        self.objects().program(name)?;
        ensure(!self.state.is_recording_with(name), Error::InvalidOperation)?;
        client::size(length)?;
        if format != BINARY_FORMAT {
            self.objects().program(name)?.unlink();
            return Err(Error::InvalidEnum);
        }
        // SAFETY: the binary has that length.
        let contents = decode(unsafe { client::input(binary.cast::<u8>(), length)? });
        if let Some(Contents { settings, .. }) = &contents {
            let mut objects = self.objects();
            let own = &mut objects.program(name)?.settings;
            (own.separable, own.capture_mode) = (settings.separable, settings.capture_mode);
        }
        self.start_link(name, move || {
            let Contents { sources, settings } =
                contents.ok_or("error: the binary is damaged, or is not this driver's\n")?;
            let shaders = sources.into_iter().map(|(stage, source)| Compiled::for_application(stage, source.into()));
            Ok((shaders.collect::<Logged<_>>()?, settings))
        })
    }
}
