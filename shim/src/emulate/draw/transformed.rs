//! What the vertex stage makes of some vertices, on the host. A vertex shader runs on the device, and is captured.

use glam::Vec4;
use glslate::reflect::Capture;

use super::Route;
use super::mesh::{Fields, Mesh};
use crate::backend::{BufferSlice, Dirty, Draw, QueryKind, Topology, Usage};
use crate::emulate::Renderer;
use crate::error::{Error, Result};
use crate::pixels::allocate;
use crate::state::feedback::Recording;
use crate::state::legacy::CLIP_PLANES;
use crate::state::legacy::shading::Stages;
use crate::state::legacy::vertex::Transformed;
use crate::state::vertex_array::Slot;
use crate::state::{State, Switches};

fn floats_of(capture: &Capture) -> usize {
    capture.ty.map_or(1, |ty| ty.rows() as usize) * capture.len as usize
}

/// One vertex, from its captured outputs.
fn decode(state: &State, captures: &[Capture], record: &[f32]) -> Transformed {
    let output = |name: &str| {
        let capture = captures.iter().find(|capture| capture.name == name)?;
        Some(&record[capture.offset as usize / size_of::<f32>()..][..floats_of(capture)])
    };
    let vector = |name: &str, element: usize| Some(Vec4::from_slice(output(name)?.chunks_exact(4).nth(element)?));
    let clip = vector("gl_Position", 0).unwrap_or(Vec4::W);
    let distances: [f32; CLIP_PLANES] = match output("gl_ClipDistance") {
        Some(own) => std::array::from_fn(|plane| own.get(plane).copied().unwrap_or(0.0)),
        None => state.legacy.clip_planes.map(|plane| plane.dot(vector("gl_ClipVertex", 0).unwrap_or(clip))),
    };
    let color = |name| vector(name, 0).unwrap_or(Vec4::W).clamp(Vec4::ZERO, Vec4::ONE);
    Transformed {
        clip,
        distances,
        colors: ["gl_FrontColor", "gl_FrontSecondaryColor"].map(color),
        coords: std::array::from_fn(|unit| vector("gl_TexCoord", unit).unwrap_or(Vec4::W)),
        fog_distance: output("gl_FogFragCoord").map_or(0.0, |distance| distance[0]),
    }
}

impl Renderer {
    /// All of a mesh that has its vertices.
    pub fn transform_mesh(&mut self, state: &mut State, mesh: &Mesh) -> Result<Vec<Transformed>> {
        if !state.has_shader(glslate::Stage::Vertex) {
            return Ok((0..mesh.vertices()).map(|vertex| state.transform(&mesh.values_of(vertex, state))).collect());
        }
        let mut stored = self.store_mesh(mesh, None, Usage::StreamDraw)?;
        // SAFETY: all that it reads is in the buffer.
        stored.while_bound(state, |state| unsafe { self.run_vertex_shader(state, &[Draw::once(0, mesh.vertices())]) })
    }

    /// Where the bound arrays' elements land in clip space. The indices are sorted.
    ///
    /// # Safety
    /// The application's client arrays have those elements.
    pub(super) unsafe fn clip_places(&mut self, state: &mut State, indices: &[u32]) -> Result<Vec<Vec4>> {
        if state.has_shader(glslate::Stage::Vertex) {
            let runs = indices.chunk_by(|&index, &next| index + 1 == next);
            let draws = Vec::from_iter(runs.map(|run| Draw::once(run[0] as usize, run.len() as u32)));
            // SAFETY: the caller's promise.
            return Ok(unsafe { self.run_vertex_shader(state, &draws)? }.iter().map(|vertex| vertex.clip).collect());
        }
        let mut mesh = Mesh::with_fields(Fields::of_some_arrays(state.arrays.bound(), &[Slot::at(0), Slot::VERTEX]));
        // SAFETY: the caller's promise.
        unsafe { self.gather_elements(state, indices, &mut mesh)? };
        let to_clip = state.legacy.matrices.projection() * state.legacy.matrices.model_view();
        let place = |vertex| to_clip * Vec4::from(mesh.values_of(vertex, state)[Slot::VERTEX.index()].floats());
        Ok((0..mesh.vertices()).map(place).collect())
    }

    /// Runs no later stage. This waits for the GPU.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    unsafe fn run_vertex_shader(&mut self, state: &mut State, draws: &[Draw]) -> Result<Vec<Transformed>> {
        let (switches, recording) = (state.switches, state.feedbacks.bound_mut().recording.take());
        state.switches = (switches | Switches::RASTERIZER_DISCARD) - Switches::DEPTH_CLAMP;
        state.legacy.stages = Stages::VertexAlone;
        let vertices = self.apart_from_queries(|renderer| {
            // SAFETY: the caller's promise.
            renderer.unseen_by(QueryKind::Written, |renderer| unsafe { renderer.capture_points(state, draws) })
        });
        (state.switches, state.legacy.stages, state.dirty) = (switches, Stages::All, Dirty::OWN);
        state.feedbacks.bound_mut().recording = recording;
        vertices
    }

    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    unsafe fn capture_points(&mut self, state: &mut State, draws: &[Draw]) -> Result<Vec<Transformed>> {
        let executable = state.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let program = (&*executable, executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?);
        let route = Route::direct(Topology::Points);
        let pipeline = self.shaded(state, program, &mut executable.live.lock(), route, &mut Dirty::all())?;
        let captures = &pipeline.program.reflection().captures;
        let floats: usize = captures.iter().map(floats_of).sum();
        let count: usize = draws.iter().map(|draw| draw.count as usize).sum();
        let mut bytes = allocate(count * floats * size_of::<f32>())?;
        if bytes.is_empty() {
            return Ok(vec![decode(state, &[], &[]); count]);
        }

        let (buffer, mut slices) = (self.new_buffer(), [None; _]);
        self.reallocate(buffer.id(), bytes.len(), Usage::StreamRead, None)?;
        slices[0] = Some(BufferSlice { size: Some(bytes.len()), ..BufferSlice::whole(buffer.id()) });
        // It is not resumed as an application's is, because nothing is to count its primitives.
        let recording = Recording { is_paused: false, ..self.begin_recording(state, Topology::Points, &slices)? };
        state.feedbacks.bound_mut().recording = Some(recording);
        // SAFETY: the caller's promise.
        let mut outcome = unsafe { self.draw(state, Topology::Points, None, draws) };
        for stream in state.feedbacks.bound_mut().recording.take().into_iter().flat_map(|own| own.streams) {
            outcome = outcome.and_then(|()| stream.packed.iter().try_for_each(|packed| self.unpack_values(packed)));
            self.backend.destroy(stream.capture.into());
        }
        outcome?;
        self.backend.read_buffer(buffer.id(), 0, &mut bytes)?;
        let records: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes);
        Ok(records.chunks_exact(floats).map(|record| decode(state, captures, record)).collect())
    }
}
