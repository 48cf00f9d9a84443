//! Lines and points that the CPU traces: stippled lines, and polygons that are drawn as their edges or corners.
//!
//! The CPU finds where the vertices land. From that follow each polygon's face and offset, and where a line's pattern
//! starts. Neighbours that agree on those are drawn together.

use std::ops::Range;

use glam::Vec4;

use super::assembly::{RESTART, triangles_of};
use super::mesh::{Fields, Mesh};
use crate::backend::{Abilities, Dirty, Draw, IndexType, PolygonMode, Topology, caps};
use crate::emulate::Renderer;
use crate::error::{self, Result};
use crate::gl;
use crate::state::buffer::BufferBinding;
use crate::state::format::Channel;
use crate::state::legacy::outlines::{Piece, StippleCounter};
use crate::state::vertex_array::Slot;
use crate::state::{State, Switches};

/// What the CPU has learnt of a draw's vertices.
#[derive(Default)]
struct Survey {
    /// Sorted. The other two are in this order, or empty if nothing depends on them.
    indices: Vec<u32>,
    places: Vec<Vec4>,
    edge_flags: Vec<bool>,
}

impl Survey {
    fn find<T: Copy>(&self, values: &[T], index: u32) -> Option<T> {
        values.get(self.indices.binary_search(&index).ok()?).copied()
    }

    fn place(&self, index: u32) -> Vec4 {
        self.find(&self.places, index).unwrap_or(Vec4::W)
    }

    fn starts_edge(&self, index: u32) -> bool {
        self.find(&self.edge_flags, index).unwrap_or(true)
    }
}

/// The draws that stand for a traced one.
#[derive(Default)]
struct Pieces {
    indices: Vec<u32>,
    draws: Vec<(Topology, Piece, Range<usize>)>,
}

impl Pieces {
    fn add(&mut self, mode: Topology, piece: Piece, indices: impl IntoIterator<Item = u32>) {
        let start = self.indices.len();
        self.indices.extend(indices);
        match self.draws.last_mut() {
            Some(last) if (last.0, last.1) == (mode, piece) => last.2.end = self.indices.len(),
            _ => self.draws.push((mode, piece, start..self.indices.len())),
        }
    }
}

struct Tracer<'a> {
    state: &'a State,
    mode: Topology,
    survey: Survey,
    tells_faces: bool,
    /// Of a fixed-point depth buffer.
    depth_bits: Option<u32>,
    counter: StippleCounter,
    pieces: Pieces,
}

impl Tracer<'_> {
    fn add_primitive(&mut self, corners: &[u32], number: usize) {
        if number == 0 || !matches!(self.mode, Topology::LineStrip | Topology::LineLoop) {
            self.counter = StippleCounter::default();
        }
        match *corners {
            [from, to] => self.add_line([from, to], Piece::default()),
            _ => self.add_polygon(corners, number),
        }
    }

    fn add_line(&mut self, ends: [u32; 2], mut piece: Piece) {
        if self.state.stipples_lines() {
            piece.stipple = Some(self.counter.advance(self.state, ends.map(|end| self.survey.place(end))));
        }
        self.pieces.add(Topology::Lines, piece, ends);
    }

    fn add_polygon(&mut self, corners: &[u32], number: usize) {
        let (state, places) = (self.state, Vec::from_iter(corners.iter().map(|&corner| self.survey.place(corner))));
        let faces_back = state.faces_back(&places);
        let Some(polygon_mode) = state.polygon_mode_of(faces_back) else { return };
        let outline = Piece {
            stipple: None,
            depth_offset: state.offsets(polygon_mode).then(|| state.depth_offset(&places, self.depth_bits)),
            faces_back: faces_back && self.tells_faces,
        };
        let edges = Vec::from_iter((0..corners.len()).filter(|&edge| self.survey.starts_edge(corners[edge])));
        match polygon_mode {
            PolygonMode::Point => self.pieces.add(Topology::Points, outline, edges.iter().map(|&edge| corners[edge])),
            PolygonMode::Line => {
                for edge in edges {
                    self.add_line([corners[edge], corners[(edge + 1) % corners.len()]], outline);
                }
            }
            PolygonMode::Fill => {
                let provoking = self.mode.provoking_corner(number, state.raster.first_vertex_provokes);
                self.pieces.add(Topology::Triangles, Piece::default(), triangles_of(corners, provoking));
            }
        }
    }
}

impl Renderer {
    /// Whether anything after the rasterizer depends on the way that a polygon faces.
    fn tells_faces(&self, state: &State) -> bool {
        let [front, back] = &state.fragments.stencil;
        self.plan.reads_facing || state.is_on(Switches::STENCIL_TEST) && front != back
    }

    fn needs_places(&self, state: &State) -> bool {
        let [front, back] = state.raster.polygon_mode;
        let differs_by_face = front != back || state.is_on(Switches::CULL_FACE) || self.tells_faces(state);
        differs_by_face || state.offsets(front) || state.stipples_lines()
    }

    /// Whether the planned draw would be wrong if the device, or [`Assembly`](super::assembly::Assembly), did it alone.
    pub(super) fn needs_tracing(&self, state: &State) -> bool {
        let (mode, [front, back]) = (self.plan.route.mode, state.raster.polygon_mode);
        if !self.plan.may_be_traced {
            return false;
        }
        if front != back || state.stipples_lines() || state.offsets(front) || state.may_hide_edges(mode) {
            return true;
        }
        // A device would show the diagonals of a quad.
        if caps().has(Abilities::POLYGON_MODE) { mode.is_quad_or_polygon() } else { self.needs_places(state) }
    }

    /// False if the draws cannot be traced, and are to go ahead as they are.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    pub(super) unsafe fn draw_traced(
        &mut self,
        state: &mut State,
        ty: Option<IndexType>,
        draws: &[Draw],
    ) -> Result<bool> {
        let mode = self.plan.route.mode;
        let reads_parameters = state.program.executable.as_ref().is_some_and(|own| own.reflection.uses.draw_parameters);
        let is_single = draws.iter().all(|draw| draw.instances == 1 && draw.base_instance == 0);
        let has_plain_primitives = !self.plan.reshapes_primitives && (mode.makes_lines() || mode.makes_polygons());
        if !is_single || !has_plain_primitives || reads_parameters || state.recording().is_some() {
            if state.raster.polygon_mode[0] != state.raster.polygon_mode[1] {
                return Err(error::unsupported("two polygon modes with instances, later stages or a capture"));
            }
            error::warn_once("stipples, edge flags and outlines' offsets with instances, later stages or a capture");
            return Ok(false);
        }

        let mut indices = Vec::new();
        for &draw in draws {
            // SAFETY: the caller's promise.
            indices.extend(unsafe { self.read_indices(state, ty, draw)? });
            indices.push(RESTART);
        }
        let depth = self.plan.framebuffer.depth.map(|plane| plane.format.held());
        let depth_bits = depth.filter(|own| own.component_type() != gl::FLOAT).map(|own| own.bits(Channel::Depth));
        let tells_faces = self.tells_faces(state);
        // SAFETY: the caller's promise.
        let survey = unsafe { self.survey(state, mode, &indices)? };
        let (counter, pieces) = Default::default();
        let mut tracer = Tracer { state, mode, survey, tells_faces, depth_bits, counter, pieces };
        for run in indices.split(|&index| index == RESTART) {
            mode.for_each_primitive(run, |corners, number| tracer.add_primitive(corners, number));
        }
        let pieces = tracer.pieces;
        // SAFETY: the caller's promise.
        unsafe { self.draw_pieces(state, &pieces) }.map(|()| true)
    }

    /// # Safety
    /// The application's client arrays have these elements.
    unsafe fn survey(&mut self, state: &mut State, mode: Topology, indices: &[u32]) -> Result<Survey> {
        let mut survey = Survey::default();
        survey.indices.extend(indices.iter().filter(|&&index| index != RESTART));
        survey.indices.sort_unstable();
        survey.indices.dedup();
        let count = survey.indices.len() as u32;
        if state.may_hide_edges(mode) {
            let mut flags = Mesh::with_fields(Fields::of_some_arrays(state.arrays.bound(), &[Slot::EDGE_FLAG]));
            // SAFETY: the caller's promise.
            unsafe { self.gather_elements(state, &survey.indices, &mut flags)? };
            survey.edge_flags.extend((0..count).map(|vertex| flags.starts_edge(mode, vertex, state)));
        }
        if self.needs_places(state) {
            // SAFETY: the caller's promise.
            survey.places = unsafe { self.clip_places(state, &survey.indices)? };
        }
        Ok(survey)
    }

    /// # Safety
    /// The application's client arrays have the pieces' elements.
    unsafe fn draw_pieces(&mut self, state: &mut State, pieces: &Pieces) -> Result {
        let (switches, raster, stencil) = (state.switches, state.raster.clone(), state.fragments.stencil);
        let elements = std::mem::replace(&mut state.arrays.bound_mut().element_buffer, BufferBinding::NONE);
        state.switches -= Switches::PRIMITIVE_RESTART | Switches::PRIMITIVE_RESTART_FIXED_INDEX;
        state.raster.polygon_mode = [PolygonMode::Fill; 2];
        let outcome = pieces.draws.iter().try_for_each(|(mode, piece, range)| {
            // Each triangle has its provoking vertex last already.
            state.raster.first_vertex_provokes = raster.first_vertex_provokes && *mode == Topology::Lines;
            state.fragments.stencil = if piece.faces_back { [stencil[1]; 2] } else { stencil };
            state.legacy.piece = Some(*piece);
            state.dirty |= Dirty::VARIANT | Dirty::DEPTH_STENCIL | Dirty::VERTICES;
            let indices = &pieces.indices[range.clone()];
            let draw = Draw::once(indices.as_ptr().expose_provenance(), indices.len() as u32);
            // SAFETY: the caller's promise, and the indices outlive the draw.
            unsafe { self.draw(state, *mode, Some(IndexType::Int), &[draw]) }
        });
        (state.switches, state.raster, state.fragments.stencil) = (switches, raster, stencil);
        (state.arrays.bound_mut().element_buffer, state.legacy.piece, state.dirty) = (elements, None, Dirty::OWN);
        outcome
    }
}
