//! Indirect draws. Reading commands back waits for the GPU, so that comes last of these ways:
//!
//! 1. Commands that the application wrote to its own memory or to a persistent map are read there.
//! 2. The device reads them, if it has base instances and the shader reads no base.
//! 3. The device reads them [rewritten](super::rewritten), if no array has to move by the base instance.

use super::counted::is_cheaper_to_wait;
use super::execute::read_in_place;
use super::{Escort, Route};
use crate::backend::{Abilities, Draw, Draws, IndexType, IndirectCommands, Topology, caps};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::state::State;
use crate::state::buffer::Buffer;

const COUNT_BYTES: usize = 4;

/// Where a word is that tells how many commands there are.
#[derive(Clone, Copy)]
pub struct CountAt<'a> {
    pub buffer: &'a Buffer,
    pub offset: usize,
}

/// How some commands lie in memory.
#[derive(Clone, Copy)]
pub struct Commands {
    pub offset: usize,
    pub stride: usize,
    pub count: usize,
    pub indices: Option<IndexType>,
}

impl Commands {
    /// A stride of zero packs them tightly.
    pub fn new(offset: usize, stride: usize, count: usize, indices: Option<IndexType>) -> Self {
        Self { offset, stride: if stride == 0 { command_bytes(indices) } else { stride }, count, indices }
    }

    pub fn bytes(self) -> usize {
        self.count.checked_sub(1).map_or(0, |others| others * self.stride + command_bytes(self.indices))
    }

    fn at_most(self, count: &[u8]) -> Self {
        Self { count: self.count.min(count.first_chunk().map_or(0, |&word| u32::from_ne_bytes(word) as usize)), ..self }
    }

    pub fn decode(self, bytes: &[u8]) -> impl Iterator<Item = Draw> {
        (0..self.count).map(move |index| Draw::from_command(&bytes[index * self.stride..], self.indices))
    }
}

fn command_bytes(indices: Option<IndexType>) -> usize {
    if indices.is_some() { 20 } else { 16 }
}

/// A location that the current program leaves free, if it reads a draw's parameters.
fn location_for_bases(state: &State) -> Option<u8> {
    let executable = state.program.executable.as_ref().filter(|own| own.reflection.uses.draw_parameters);
    let executable = executable.filter(|_| !caps().has(Abilities::DRAW_PARAMETERS))?;
    Some(executable.pipeline.as_ref()?.inputs.free_location().filter(|_| state.recording().is_none())? as u8)
}

impl Renderer {
    /// The buffer has the commands.
    ///
    /// # Safety
    /// The application keeps what it draws from.
    pub unsafe fn draw_indirect(
        &mut self,
        state: &mut State,
        mode: Topology,
        buffer: &Buffer,
        mut commands: Commands,
        mut count: Option<CountAt>,
    ) -> Result {
        let mut bytes = std::mem::take(&mut self.streams.command_bytes);
        if let Some(at) = count {
            if at.buffer.copy_from_map(at.offset, COUNT_BYTES, &mut bytes) {
                (commands, count) = (commands.at_most(&bytes), None);
            } else if !caps().has(Abilities::INDIRECT_COUNT) && is_cheaper_to_wait(commands.count) {
                (commands, count) = (commands.at_most(&self.read_back(at.buffer, at.offset, COUNT_BYTES)?), None);
            }
        }
        if count.is_some() || !buffer.copy_from_map(commands.offset, commands.bytes(), &mut bytes) {
            let Commands { offset, stride, count: most, indices } = commands;
            let in_buffer = IndirectCommands { buffer: buffer.id(), offset, stride, count: most, counted_by: None };
            if self.draw_without_reading(state, mode, indices, in_buffer, count)? {
                return Ok(());
            }
            if let Some(at) = count {
                commands = commands.at_most(&self.read_back(at.buffer, at.offset, COUNT_BYTES)?);
            }
            bytes = self.read_back(buffer, offset, commands.bytes())?;
        }
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.draw_all(state, mode, commands.indices, commands.decode(&bytes)) };
        self.streams.command_bytes = bytes;
        outcome
    }

    /// False if the commands have to be read back.
    fn draw_without_reading(
        &mut self,
        state: &mut State,
        mode: Topology,
        ty: Option<IndexType>,
        mut commands: IndirectCommands,
        count: Option<CountAt>,
    ) -> Result<bool> {
        let bases_location = location_for_bases(state);
        if !self.prepare(state, Route { mode, bases_location })? || commands.count == 0 {
            return Ok(true);
        }
        let (plan, fetch) = (&self.plan, &state.arrays.bound().fetch);
        let is_alone = plan.escort == Escort::Nothing && plan.moved_stores.is_none() && !self.needs_tracing(state);
        let is_unhelped = !plan.parameters.reads_bases() && plan.assembly.is_none() && is_alone;
        let is_rewritten = !caps().has(Abilities::BASE_INSTANCE) || bases_location.is_some();
        let Some(indices) = read_in_place(state, ty).filter(|_| is_unhelped && !(is_rewritten && fetch.instanced != 0))
        else {
            return Ok(false);
        };
        match count {
            Some(at) if caps().has(Abilities::INDIRECT_COUNT) => {
                commands.counted_by = Some((at.buffer.id(), at.offset))
            }
            Some(at) => commands = self.empty_past_count(commands, at, ty.is_some())?,
            None => {}
        }
        if is_rewritten {
            commands = self.rewrite_commands(commands, ty.is_some())?;
        }
        let draw_id = self.plan.parameters.draw_id;
        if bases_location.is_none() && (draw_id.is_none() || caps().has(Abilities::DRAW_PARAMETERS)) {
            self.set_parameter(draw_id, &[0]);
            return self.issue(&fetch.direct, indices, Draws::Indirect(commands)).map(|()| true);
        }
        for index in 0..commands.count {
            let one = IndirectCommands { offset: commands.offset + index * commands.stride, count: 1, ..commands };
            let mut input = fetch.direct.clone();
            bases_location.inspect(|&location| super::rewritten::add_bases(&mut input, location.into(), one));
            self.set_parameter(draw_id, &[index as i32]);
            self.issue_from(&input, indices, Draws::Indirect(one))?;
        }
        Ok(true)
    }
}
