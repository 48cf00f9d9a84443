//! The steps of a display list. At its end, vertices that were given one by one become meshes in buffers.

use parking_lot::Mutex;

use super::diversion::Diversions;
use crate::api::Context;
use crate::backend::{Topology, Usage, Vector};
use crate::emulate::{Mesh, Stored};
use crate::error::Result;
use crate::gl::types::*;
use crate::state::vertex_array::{SLOTS, Slot};

pub type Action = Box<dyn Fn(&mut Context) -> Result + Send + Sync>;

pub enum Step {
    Begin(GLenum),
    End,
    Attribute(Slot, Vector),
    /// Once it is stored, the mesh has no vertices of its own.
    Mesh(Box<(Mesh, Option<Mutex<Stored>>)>),
    Command {
        name: &'static str,
        interrupts: bool,
        action: Action,
    },
}

pub struct Compiling {
    pub name: GLuint,
    pub executes: bool,
    pub steps: Vec<Step>,
}

/// The values that a list has set since its last step of another kind. They are all in its vertices too.
type Known = [Option<Vector>; SLOTS];

/// Adds a primitive's vertices to a mesh. None if one would take a value from outside the list.
fn mesh_of(mode: GLenum, run: &[Step], known: &mut Known, out: &mut Vec<Step>) -> Option<()> {
    let (mode, mut values) = (Topology::from_gl(mode).ok()?, *known);
    let (mut vertices, mut fields) = (Vec::new(), None);
    for step in run {
        let &Step::Attribute(slot, value) = step else { return None };
        values[if slot.is_position() { Slot::VERTEX } else { slot }.index()] = Some(value);
        if slot.is_position() {
            let present = values.map(|value| value.is_some());
            (*fields.get_or_insert(present) == present).then_some(())?;
            vertices.push(values.map(|value| value.unwrap_or(Vector::Float([0.0; 4]))));
        }
    }
    let mut mesh = Mesh::default();
    let slots = (0..SLOTS).filter(|&slot| fields.is_some_and(|present| present[slot]));
    slots.for_each(|slot| mesh.add_field(Slot::at(slot), vertices[0][slot]));
    if !matches!(out.last(), Some(Step::Mesh(last)) if last.0.fields == mesh.fields) {
        out.push(Step::Mesh(Box::new((mesh, None))));
    }
    let Some(Step::Mesh(last)) = out.last_mut() else { unreachable!("it has just been added") };
    let first = last.0.vertices();
    vertices.iter().for_each(|vertex| last.0.add_vertex(vertex));
    last.0.end_part(mode, first);
    values[Slot::VERTEX.index()] = None;
    *known = values;
    Some(())
}

fn with_meshes(steps: Vec<Step>) -> Vec<Step> {
    let (mut out, mut known, mut rest) = (Vec::new(), [None; SLOTS], steps.into_iter());
    let settle = |known: &mut Known, out: &mut Vec<Step>| {
        out.extend(
            known.iter_mut().zip(0..).filter_map(|(value, slot)| Some(Step::Attribute(Slot::at(slot), value.take()?))),
        );
    };
    while let Some(step) = rest.next() {
        match step {
            Step::Attribute(slot, value) if !slot.is_position() => {
                known[slot.index()] = Some(value);
                continue;
            }
            Step::Begin(mode) => {
                let length = rest.as_slice().iter().take_while(|step| matches!(step, Step::Attribute(..))).count();
                let (run, after) = rest.as_slice().split_at(length);
                if matches!(after.first(), Some(Step::End)) && mesh_of(mode, run, &mut known, &mut out).is_some() {
                    rest.nth(length);
                    continue;
                }
            }
            _ => {}
        }
        settle(&mut known, &mut out);
        out.push(step);
    }
    settle(&mut known, &mut out);
    out
}

impl Context {
    /// Adds a step to the list that is being compiled, and runs it if the list asks for that.
    pub(super) fn record(&mut self, step: Step) -> Result {
        let Some(mut compiling) = self.commands.compiling.take() else { return Ok(()) };
        self.commands.diversions -= Diversions::COMPILES;
        let outcome = if compiling.executes { self.run_step(&step) } else { Ok(()) };
        compiling.steps.push(step);
        self.commands.compiling = Some(compiling);
        self.commands.diversions |= Diversions::COMPILES;
        outcome
    }

    pub(super) fn run_step(&mut self, step: &Step) -> Result {
        match step {
            Step::Begin(mode) => self.glBegin(*mode),
            Step::End => self.glEnd(),
            Step::Attribute(slot, value) => self.set_current_attribute(*slot, *value),
            Step::Mesh(mesh) => {
                self.interrupt()?;
                self.draw_mesh(&mesh.0, mesh.1.as_ref().map(Mutex::lock).as_deref_mut())
            }
            Step::Command { interrupts, action, .. } => {
                if *interrupts && self.is_diverted() {
                    self.interrupt()?;
                }
                action(self)
            }
        }
    }

    pub(super) fn finish_steps(&mut self, steps: Vec<Step>) -> Result<Vec<Step>> {
        let mut steps = with_meshes(steps);
        for step in &mut steps {
            if let Step::Mesh(mesh) = step
                && !mesh.0.parts.is_empty()
            {
                mesh.1 = Some(Mutex::new(self.renderer.store_mesh(&mesh.0, None, Usage::StaticDraw)?));
                mesh.0.drop_vertices();
            }
        }
        Ok(steps)
    }
}
