//! Display lists: their names, and running them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::compiling::{Compiling, Step};
use super::diversion::Diversions;
use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;

const GREATEST_NESTING: u32 = 64;

/// A share group's lists. Minecraft takes thousands of names at once, and uses few.
#[derive(Default)]
pub struct Lists {
    filled: BTreeMap<GLuint, Arc<[Step]>>,
    /// The end of each run of names that are taken, by its start.
    taken: BTreeMap<u64, u64>,
    labels: BTreeMap<u64, Vec<u8>>,
}

impl Lists {
    fn has(&self, name: GLuint) -> bool {
        self.taken.range(..=u64::from(name)).next_back().is_some_and(|(_, &end)| u64::from(name) < end)
    }

    pub fn label(&mut self, name: GLuint) -> Option<&mut Vec<u8>> {
        self.has(name).then(|| self.labels.entry(name.into()).or_default())
    }

    fn take_run(&mut self, count: u64) -> Option<GLuint> {
        // After the last run there is nearly always room.
        let after = self.taken.last_key_value().map_or(1, |(_, &end)| end);
        let is_free = |&start: &u64| {
            start + count <= 1 << 32
                && self.taken.range(..start + count).next_back().is_none_or(|(_, &end)| end <= start)
        };
        let start = [after, 1].into_iter().chain(self.taken.values().copied()).find(is_free)?;
        self.taken.insert(start, start + count);
        Some(start as GLuint)
    }

    fn free(&mut self, names: Range<u64>) {
        let runs = self.taken.range(..names.end).rev().take_while(|(_, end)| **end > names.start);
        for (start, end) in runs.map(|(&start, &end)| (start, end)).collect::<Vec<_>>() {
            self.taken.remove(&start);
            self.taken.extend([(start, names.start), (names.end, end)].into_iter().filter(|(start, end)| start < end));
        }
        self.labels.extract_if(names.clone(), |_, _| true).for_each(drop);
        let within = self.filled.range(names.start as GLuint..).take_while(|(name, _)| u64::from(**name) < names.end);
        within.map(|(&name, _)| name).collect::<Vec<_>>().iter().for_each(|name| _ = self.filled.remove(name));
    }
}

pub(super) fn name_bytes(ty: GLenum) -> Result<usize> {
    const TWO_BYTES: GLenum = 0x1407;
    const FOUR_BYTES: GLenum = 0x1409;
    match ty {
        gl::BYTE | gl::UNSIGNED_BYTE => Ok(1),
        gl::SHORT | gl::UNSIGNED_SHORT => Ok(2),
        gl::INT | gl::UNSIGNED_INT | gl::FLOAT => Ok(4),
        TWO_BYTES..=FOUR_BYTES => Ok((ty - TWO_BYTES) as usize + 2),
        _ => Err(Error::InvalidEnum),
    }
}

fn read_name(ty: GLenum, bytes: &[u8]) -> GLuint {
    use bytemuck::pod_read_unaligned as read;
    match ty {
        gl::BYTE => read::<i8>(bytes) as GLuint,
        gl::SHORT => read::<i16>(bytes) as GLuint,
        gl::UNSIGNED_SHORT => read::<u16>(bytes).into(),
        gl::INT | gl::UNSIGNED_INT => read(bytes),
        gl::FLOAT => read::<f32>(bytes) as GLint as GLuint,
        _ => bytes.iter().fold(0, |name, &byte| name << 8 | GLuint::from(byte)),
    }
}

impl Context {
    pub fn glGenLists(&mut self, count: GLsizei) -> Result<GLuint> {
        self.require_compatibility()?;
        let count = client::size(count)? as u64;
        Ok(if count == 0 { 0 } else { self.group.lists.lock().take_run(count).unwrap_or(0) })
    }

    pub fn glDeleteLists(&mut self, first: GLuint, count: GLsizei) -> Result {
        self.require_compatibility()?;
        let names = u64::from(first)..u64::from(first) + client::size(count)? as u64;
        if !names.is_empty() {
            self.group.lists.lock().free(names);
        }
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsList(&mut self, name: GLuint) -> Result<GLboolean> {
        self.require_compatibility().map(|()| self.group.lists.lock().has(name).into())
    }

    pub fn glNewList(&mut self, name: GLuint, mode: GLenum) -> Result {
        self.require_compatibility()?;
        ensure(name != 0, Error::InvalidValue)?;
        ensure(matches!(mode, gl::COMPILE | gl::COMPILE_AND_EXECUTE), Error::InvalidEnum)?;
        ensure(!self.is_compiling(), Error::InvalidOperation)?;
        self.commands.compiling =
            Some(Compiling { name, executes: mode == gl::COMPILE_AND_EXECUTE, steps: Vec::new() });
        self.commands.diversions |= Diversions::COMPILES;
        Ok(())
    }

    pub fn glEndList(&mut self) -> Result {
        let Compiling { name, steps, .. } = self.commands.compiling.take().ok_or(Error::InvalidOperation)?;
        self.commands.diversions -= Diversions::COMPILES;
        let steps = self.finish_steps(steps)?;
        let mut lists = self.group.lists.lock();
        if !lists.has(name) {
            lists.taken.insert(name.into(), u64::from(name) + 1);
        }
        lists.filled.insert(name, steps.into());
        drop(lists);
        self.collect_garbage();
        Ok(())
    }

    /// Each step raises its own error, and the list goes on.
    pub fn glCallList(&mut self, name: GLuint) -> Result {
        self.require_compatibility()?;
        let steps = self.group.lists.lock().filled.get(&name).cloned();
        let Some(steps) = steps.filter(|_| self.commands.call_depth < GREATEST_NESTING) else { return Ok(()) };
        self.commands.call_depth += 1;
        for step in steps.iter() {
            if let Err(error) = self.run_step(step) {
                self.raise(if let Step::Command { name, .. } = step { name } else { "glCallList" }, error);
            }
        }
        self.commands.call_depth -= 1;
        Ok(())
    }

    pub unsafe fn glCallLists(&mut self, count: GLsizei, ty: GLenum, names: *const c_void) -> Result {
        self.require_compatibility()?;
        let (each, base) = (name_bytes(ty)?, self.state.legacy.list_base);
        // SAFETY: the application gives that many names.
        let bytes =
            unsafe { client::input(names.cast::<u8>(), client::size(count)?.saturating_mul(each)) }.unwrap_or_default();
        bytes.chunks_exact(each).try_for_each(|name| self.glCallList(base.wrapping_add(read_name(ty, name))))
    }

    pub fn glListBase(&mut self, base: GLuint) -> Result {
        self.require_compatibility().map(|()| self.state.legacy.list_base = base)
    }

    pub(super) fn list_state(&self, pname: GLenum) -> Option<Value> {
        let compiling = self.commands.compiling.as_ref();
        let value = match pname {
            gl::MAX_LIST_NESTING => GREATEST_NESTING,
            gl::LIST_BASE => self.state.legacy.list_base,
            gl::LIST_INDEX => compiling.map_or(0, |list| list.name),
            gl::LIST_MODE => {
                compiling.map_or(0, |list| if list.executes { gl::COMPILE_AND_EXECUTE } else { gl::COMPILE })
            }
            _ => return None,
        };
        Some(value.into())
    }
}
