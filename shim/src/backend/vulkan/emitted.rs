//! Transform feedback of a geometry stage, without the extension.
//!
//! The stage stores its vertices with gaps, in a buffer of ours. The host waits for that, and lists the primitives.

use std::ops::Range;

use glslate::emulation::OwnUniform;
use glslate::reflect::{Capture, Geometry, Primitive, Reflection};

use super::Gpu;
use super::blocks::Heap;
use super::draws::IndexSource;
use super::indices::List;
use super::pipeline_key::Assembly;
use crate::backend::{BufferSlice, CAPTURE_BUFFERS, CaptureId, Dirty, Draw, DrawState, Draws, Fault, Outcome};

/// A draw whose places take more is repeated for each part of them.
const MOST_BYTES: usize = 16 << 20;
const MARK_BYTES: usize = 4;

/// The buffer has a mark for each place, and then the places of each buffer that is captured to.
struct Layout {
    places: usize,
    starts: [usize; CAPTURE_BUFFERS],
    bytes: usize,
    /// The buffer of each captured value, and its bytes within a vertex.
    values: Vec<(usize, Range<usize>)>,
}

impl Layout {
    /// A part has whole invocations, so that no strip is cut.
    fn new(reflection: &Reflection, geometry: Geometry, all_places: usize) -> Self {
        let strides: [usize; CAPTURE_BUFFERS] =
            std::array::from_fn(|number| reflection.capture_strides.get(number).map_or(0, |&own| own as usize));
        let (room, place_bytes) = (geometry.max_vertices.max(1) as usize, MARK_BYTES + strides.iter().sum::<usize>());
        let places = ((MOST_BYTES / place_bytes / room).max(1) * room).min(all_places).max(1);
        let mut bytes = places * MARK_BYTES;
        let starts = strides.map(|stride| {
            bytes += places * stride;
            bytes - places * stride
        });
        let value = |capture: &Capture| {
            let end = capture.ty.map(|_| capture.offset + capture.bytes())?;
            Some((capture.buffer as usize, capture.offset as usize..end as usize))
        };
        Self { places, starts, bytes, values: reflection.captures.iter().filter_map(value).collect() }
    }
}

fn corners_of(output: Primitive) -> usize {
    match output {
        Primitive::Points => 1,
        Primitive::LineStrip => 2,
        _ => 3,
    }
}

/// The places of each primitive's vertices, in GL's order.
fn list_places(marks: &[u32], corners: usize) -> Vec<usize> {
    let mut places = Vec::new();
    for (place, &position) in marks.iter().enumerate().filter(|&(_, &position)| position as usize >= corners) {
        match corners {
            3 if position.is_multiple_of(2) => places.extend([place - 1, place - 2, place]),
            _ => places.extend(place + 1 - corners..=place),
        }
    }
    places
}

impl Gpu {
    pub(super) fn draw_and_store_emitted(
        &mut self,
        id: CaptureId,
        state: &DrawState,
        (list, source): (&List, IndexSource),
        draw: Draw,
    ) -> Outcome {
        let reflection = self.program(state.program).modules.source.reflection();
        let geometry = reflection.geometry.expect("a program that captures after tessellation does not link");
        let factors = [list.primitives() as u32, draw.instances, geometry.invocations, geometry.max_vertices];
        let all_places = factors.into_iter().try_fold(1u32, u32::checked_mul).filter(|&all| all <= i32::MAX as u32);
        let all_places = all_places.ok_or(Fault::OutOfMemory)? as usize;
        let layout = Layout::new(reflection, geometry, all_places);
        let scratch = self.own_buffer(layout.bytes, Heap::Download)?;
        self.bound.set.captured = [Some(BufferSlice::whole(scratch)); _];
        let starts = layout.starts.map(|start| (start / 4) as u32);
        self.program(state.program).uniforms.set(OwnUniform::CaptureStarts, &starts);

        let outcome = (0..all_places.max(1)).step_by(layout.places).try_for_each(|first| {
            self.write_buffer(scratch, 0, &vec![0; layout.places * MARK_BYTES])?;
            let range = [0, list.primitives(), layout.places, first].map(|number| number as u32);
            self.program(state.program).uniforms.set(OwnUniform::CaptureRange, &range);
            self.mark_stale(Dirty::BUFFERS);
            let mut assembly = Assembly::listed(state, list.topology);
            assembly.discards |= first > 0;
            // The staged indices may not outlast the wait below.
            let (source, draw) = if first > 0 { self.stage_list(list, draw)? } else { (source, draw) };
            self.issue(state, assembly, source, Draws::Direct(&[draw]))?;
            let stored = self.read_buffer(scratch, 0..layout.bytes).to_vec();
            self.append_primitives(id, &layout, &stored, corners_of(geometry.output))
        });
        self.program(state.program).uniforms.set(OwnUniform::CaptureRange, &[0; 4]);
        self.bound.set.captured = [None; _];
        self.mark_stale(Dirty::BUFFERS);
        self.destroy_buffer(scratch);
        outcome
    }

    /// Writes as many whole primitives as the capture has room for.
    fn append_primitives(&mut self, id: CaptureId, layout: &Layout, stored: &[u8], corners: usize) -> Outcome {
        let marks: Vec<u32> = bytemuck::pod_collect_to_vec(&stored[..layout.places * MARK_BYTES]);
        let places = list_places(&marks, corners);
        let capture = &mut self.captures[id];
        let (buffers, written, generated) = (capture.buffers.clone(), capture.written, places.len() / corners);
        let fitting = generated.min((capture.room - written) / corners);
        capture.written += fitting * corners;
        self.add_to_queries(generated as u64, fitting as u64);
        for (number, own) in buffers.into_iter().enumerate() {
            let is_there = |(buffer, range, _): &(_, Range<usize>, _)| {
                self.buffers.get(*buffer).is_some_and(|own| range.end <= own.size)
            };
            let Some((buffer, range, stride)) = own.filter(is_there) else { continue };
            // What lies between the captured values stays as it is.
            let start = range.start + written * stride;
            let mut bytes = self.read_buffer(buffer, start..start + fitting * corners * stride).to_vec();
            for (vertex, place) in bytes.chunks_exact_mut(stride).zip(&places) {
                let source = &stored[layout.starts[number] + place * stride..];
                for (_, value) in layout.values.iter().filter(|value| value.0 == number) {
                    vertex[value.clone()].copy_from_slice(&source[value.clone()]);
                }
            }
            self.write_buffer(buffer, start, &bytes)?;
        }
        Ok(())
    }
}
