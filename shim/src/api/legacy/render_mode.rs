//! Selection and feedback. Primitives are transformed and clipped on the host, and nothing is drawn.

use glslate::Stage;

use super::diversion::Diversions;
use crate::api::Context;
use crate::backend::{PolygonMode, Topology};
use crate::client;
use crate::emulate::Mesh;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::legacy::vertex::Transformed;

const MOST_NAMES: usize = 64;
/// `GL_2D`, after which come the four other types of feedback.
const FIRST_TYPE: GLenum = 0x600;
const TYPES: GLenum = 5;

/// Words of the application's, which it leaves to us while their mode lasts.
#[derive(Default)]
struct Output {
    address: usize,
    room: usize,
    written: usize,
    is_given: bool,
}

impl Output {
    fn new(address: usize, room: GLsizei) -> Result<Self> {
        ensure(address != 0 || room == 0, Error::InvalidValue)?;
        Ok(Self { address, room: client::size(room)?, written: 0, is_given: true })
    }

    fn push(&mut self, word: u32) {
        if self.written < self.room {
            // SAFETY: the application has given that much room, for as long as the mode lasts.
            unsafe {
                client::store(std::ptr::with_exposed_provenance_mut::<u32>(self.address).add(self.written), word)
            };
        }
        self.written += 1;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Render,
    Select,
    Feedback,
}

#[derive(Default)]
pub struct RenderMode {
    mode: Mode,
    selection: Output,
    names: Vec<GLuint>,
    /// The least and the greatest depth since the names last changed.
    hit: Option<[f32; 2]>,
    hits: GLint,
    feedback: Output,
    /// From [`FIRST_TYPE`].
    feedback_type: GLenum,
}

impl RenderMode {
    pub fn note_hit(&mut self, depth: f32) {
        if self.mode == Mode::Select {
            self.hit = Some(self.hit.map_or([depth; 2], |[least, greatest]| [least.min(depth), greatest.max(depth)]));
        }
    }

    fn write_hit(&mut self) {
        let Some(depths) = self.hit.take() else { return };
        let depths = depths.map(|depth| (f64::from(depth) * f64::from(u32::MAX)).round() as u32);
        let words = [self.names.len() as u32].into_iter().chain(depths).chain(self.names.iter().copied());
        words.for_each(|word| self.selection.push(word));
        self.hits += 1;
    }

    fn write_number(&mut self, number: f32) {
        if self.mode == Mode::Feedback {
            self.feedback.push(number.to_bits());
        }
    }

    fn write_vertex(&mut self, [place, color, coords]: [glam::Vec4; 3]) {
        self.note_hit(place.z);
        let counts = [[2, 0, 0], [3, 0, 0], [3, 4, 0], [3, 4, 4], [4, 4, 4]][self.feedback_type as usize];
        let numbers = [place, color, coords]
            .into_iter()
            .zip(counts)
            .flat_map(|(own, count)| own.to_array().into_iter().take(count));
        numbers.for_each(|number| self.write_number(number));
    }

    pub fn state(&self, pname: GLenum) -> Option<Value> {
        let value = match pname {
            gl::RENDER_MODE => [gl::RENDER, gl::SELECT, gl::FEEDBACK][self.mode as usize],
            gl::NAME_STACK_DEPTH => self.names.len() as u32,
            gl::MAX_NAME_STACK_DEPTH => MOST_NAMES as u32,
            gl::SELECTION_BUFFER_SIZE => self.selection.room as u32,
            gl::FEEDBACK_BUFFER_SIZE => self.feedback.room as u32,
            gl::FEEDBACK_BUFFER_TYPE => FIRST_TYPE + self.feedback_type,
            _ => return None,
        };
        Some(value.into())
    }

    pub fn pointer(&self, pname: GLenum) -> usize {
        if pname == gl::SELECTION_BUFFER_POINTER { self.selection.address } else { self.feedback.address }
    }
}

impl Context {
    pub unsafe fn glSelectBuffer(&mut self, room: GLsizei, buffer: *mut GLuint) -> Result {
        ensure(!self.is_core() && self.commands.render_mode.mode != Mode::Select, Error::InvalidOperation)?;
        Output::new(buffer.expose_provenance(), room).map(|output| self.commands.render_mode.selection = output)
    }

    pub unsafe fn glFeedbackBuffer(&mut self, room: GLsizei, ty: GLenum, buffer: *mut GLfloat) -> Result {
        ensure(!self.is_core() && self.commands.render_mode.mode != Mode::Feedback, Error::InvalidOperation)?;
        ensure((FIRST_TYPE..FIRST_TYPE + TYPES).contains(&ty), Error::InvalidEnum)?;
        let own = &mut self.commands.render_mode;
        (own.feedback, own.feedback_type) = (Output::new(buffer.expose_provenance(), room)?, ty - FIRST_TYPE);
        Ok(())
    }

    pub fn glRenderMode(&mut self, mode: GLenum) -> Result<GLint> {
        self.require_compatibility()?;
        let own = &mut self.commands.render_mode;
        let (mode, has_buffer) = match mode {
            gl::RENDER => (Mode::Render, true),
            gl::SELECT => (Mode::Select, own.selection.is_given),
            gl::FEEDBACK => (Mode::Feedback, own.feedback.is_given),
            _ => return Err(Error::InvalidEnum),
        };
        ensure(has_buffer, Error::InvalidOperation)?;
        own.write_hit();
        let unless_full = |output: &Output, count| if output.written > output.room { -1 } else { count };
        let result = match std::mem::replace(&mut own.mode, mode) {
            Mode::Render => 0,
            Mode::Select => unless_full(&own.selection, own.hits),
            Mode::Feedback => unless_full(&own.feedback, own.feedback.written as GLint),
        };
        (own.selection.written, own.feedback.written, own.hits) = (0, 0, 0);
        own.names.clear();
        self.commands.diversions.set(Diversions::DOES_NOT_RENDER, mode != Mode::Render);
        Ok(result)
    }

    fn change_names(&mut self, change: impl FnOnce(&mut Vec<GLuint>) -> Result) -> Result {
        self.require_compatibility()?;
        let own = &mut self.commands.render_mode;
        own.write_hit();
        if own.mode == Mode::Select { change(&mut own.names) } else { Ok(()) }
    }

    pub fn glInitNames(&mut self) -> Result {
        self.change_names(|names| {
            names.clear();
            Ok(())
        })
    }

    pub fn glLoadName(&mut self, name: GLuint) -> Result {
        self.change_names(|names| names.last_mut().map(|last| *last = name).ok_or(Error::InvalidOperation))
    }

    pub fn glPushName(&mut self, name: GLuint) -> Result {
        self.change_names(|names| ensure(names.len() < MOST_NAMES, Error::StackOverflow).map(|()| names.push(name)))
    }

    pub fn glPopName(&mut self) -> Result {
        self.change_names(|names| names.pop().map(drop).ok_or(Error::StackUnderflow))
    }

    pub fn glPassThrough(&mut self, token: GLfloat) -> Result {
        self.require_compatibility()?;
        [gl::PASS_THROUGH_TOKEN as f32, token]
            .into_iter()
            .for_each(|number| self.commands.render_mode.write_number(number));
        Ok(())
    }

    pub(super) fn report_rectangle(&mut self, token: GLenum) {
        let (own, position) = (&mut self.commands.render_mode, &self.state.legacy.raster_position);
        if own.mode == Mode::Feedback {
            own.write_number(token as f32);
            own.write_vertex([position.place, position.colors[0], position.coords[0]]);
        }
    }

    pub(super) fn report_mesh(&mut self, mesh: &Mesh) -> Result {
        if self.state.has_shader(Stage::Geometry) || self.state.has_shader(Stage::TessEvaluation) {
            return Err(error::unsupported("selection and feedback with tessellation or a geometry shader"));
        }
        let all = self.renderer.transform_mesh(&mut self.state, mesh)?;
        for &(mode, ref range) in &mesh.parts {
            mode.for_each_primitive(&Vec::from_iter(range.clone()), |vertices, number| {
                let corners = match mode {
                    Topology::LinesAdjacency | Topology::LineStripAdjacency => &vertices[1..3],
                    Topology::TrianglesAdjacency | Topology::TriangleStripAdjacency => {
                        &[vertices[0], vertices[2], vertices[4]]
                    }
                    _ => vertices,
                };
                let mut vertices = Vec::from_iter(corners.iter().map(|&corner| all[corner as usize]));
                if self.state.legacy.flat_color {
                    let provoking = mode.provoking_corner(number, self.state.raster.first_vertex_provokes);
                    let colors = vertices[provoking.min(vertices.len() - 1)].colors;
                    vertices.iter_mut().for_each(|vertex| vertex.colors = colors);
                }
                if vertices.len() < 3 {
                    return self.report(vertices, number == 0 || mode == Topology::Lines);
                }
                let edges = (0..corners.len()).filter(|&edge| mesh.starts_edge(mode, corners[edge], &self.state));
                self.report_polygon(vertices, Vec::from_iter(edges));
            });
        }
        Ok(())
    }

    /// `edges` are those that an outline has.
    fn report_polygon(&mut self, vertices: Vec<Transformed>, edges: Vec<usize>) {
        let faces_back = self.state.faces_back(&Vec::from_iter(vertices.iter().map(|vertex| vertex.clip)));
        let ends = match self.state.polygon_mode_of(faces_back) {
            None => return,
            Some(PolygonMode::Fill) => return self.report(vertices, true),
            Some(PolygonMode::Line) => 2,
            Some(PolygonMode::Point) => 1,
        };
        for edge in edges {
            self.report((0..ends).map(|end| vertices[(edge + end) % vertices.len()]).collect(), edge == 0);
        }
    }

    /// Clips a point, a line or a polygon, and writes what is left.
    fn report(&mut self, mut vertices: Vec<Transformed>, resets_stipple: bool) {
        let given = vertices.len();
        for boundary in self.state.boundaries() {
            let mut kept = Vec::new();
            for (index, vertex) in vertices.iter().enumerate() {
                let next = &vertices[(index + 1) % vertices.len()];
                let [here, there] = [vertex, next].map(|own| boundary.distance(own));
                kept.extend((here >= 0.0).then_some(*vertex));
                if (here < 0.0) != (there < 0.0) && (given > 2 || index == 0) {
                    kept.push(vertex.lerp(next, here / (here - there)));
                }
            }
            vertices = kept;
        }
        let own = &mut self.commands.render_mode;
        match given {
            _ if vertices.len() < given.min(3) => return,
            1 => own.write_number(gl::POINT_TOKEN as f32),
            2 => own.write_number(if resets_stipple { gl::LINE_RESET_TOKEN } else { gl::LINE_TOKEN } as f32),
            _ => [gl::POLYGON_TOKEN as f32, vertices.len() as f32]
                .into_iter()
                .for_each(|number| own.write_number(number)),
        }
        vertices.iter().for_each(|vertex| {
            own.write_vertex([self.state.in_window(vertex.clip), vertex.colors[0], vertex.coords[0]])
        });
    }
}
