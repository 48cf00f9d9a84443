//! Layouts without a variable: `layout(triangles) in;`, `layout(std140) uniform;`.

use super::Checker;
use super::layout::{DeclaredLayout, Keys, settle};
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::syntax::Qualified;
use crate::glsl::tree::Storage;
use crate::glsl::words::Qualifiers;
use crate::reflect::Primitive;
use crate::{Stage, limits};

impl Checker<'_> {
    pub(super) fn default_layout(&mut self, qualified: &Qualified) {
        let (storage, at) = (qualified.words - Qualifiers::LAYOUT, qualified.at);
        if !qualified.words.contains(Qualifiers::LAYOUT) {
            return self.lenient(Leniency::LooseSyntax, at, "these qualifiers declare nothing");
        }
        let allowed = match (storage, self.stage) {
            (Qualifiers::UNIFORM | Qualifiers::BUFFER, _) => Keys::PACKING | Keys::MATRIX,
            (Qualifiers::IN, Stage::Geometry) => Keys::PRIMITIVE | Keys::INVOCATIONS,
            (Qualifiers::IN, Stage::TessEvaluation) => Keys::PRIMITIVE | Keys::TESSELLATOR,
            (Qualifiers::IN, Stage::Fragment) => Keys::EARLY_TESTS,
            (Qualifiers::IN, Stage::Compute) => Keys::LOCAL_SIZE,
            (Qualifiers::OUT, Stage::Geometry) => Keys::PRIMITIVE | Keys::MAX_VERTICES | Keys::STREAM | Keys::XFB,
            (Qualifiers::OUT, Stage::TessControl) => Keys::VERTICES | Keys::XFB,
            (Qualifiers::OUT, Stage::Vertex | Stage::TessEvaluation) => Keys::XFB,
            _ => Keys::empty(),
        };
        let declared = self.layout(qualified.layout, allowed, &format!("this default of a {} shader", self.stage));
        if storage.intersects(Qualifiers::RESOURCE) {
            self.check_packing(storage, &declared, at);
            let defaults =
                if storage == Qualifiers::UNIFORM { &mut self.uniform_defaults } else { &mut self.buffer_defaults };
            defaults.packing = declared.layout.packing.or(defaults.packing);
            defaults.row_major = declared.layout.row_major.or(defaults.row_major);
        } else if allowed.contains(declared.keys) && !declared.keys.is_empty() {
            if declared.layout.xfb_offset.is_some() {
                self.lenient(Leniency::IdleQualifier, at, "`xfb_offset` cannot be a default");
            }
            self.default_xfb_buffer = declared.layout.xfb_buffer.unwrap_or(self.default_xfb_buffer);
            self.default_stream = declared.layout.stream.or(self.default_stream);
            self.settle_xfb_stride(&declared, self.default_xfb_buffer, at);
            self.settle_stage_layout(storage == Qualifiers::IN, &declared, at);
        }
    }

    pub(super) fn settle_xfb_stride(&mut self, declared: &DeclaredLayout, buffer: u32, at: Position) {
        if declared.xfb_stride.is_some_and(|stride| !stride.is_multiple_of(4)) {
            self.lenient(Leniency::LooseLayout, at, "`xfb_stride` must be a multiple of 4");
        }
        if !settle(&mut self.module.layout.xfb_strides[buffer as usize], declared.xfb_stride) {
            self.error(at, format_args!("transform feedback buffer {buffer} already has another stride"));
        }
    }

    fn settle_stage_layout(&mut self, is_input: bool, declared: &DeclaredLayout, at: Position) {
        use Primitive::*;
        let primitives: &[Primitive] = match self.stage {
            Stage::TessEvaluation => &[Triangles, Quads, Isolines],
            _ if is_input => &[Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency],
            _ => &[Points, LineStrip, TriangleStrip],
        };
        if declared.primitive.is_some_and(|primitive| !primitives.contains(&primitive)) {
            let verb = if is_input { "take" } else { "make" };
            return self.error(at, format!("a {} shader cannot {verb} this kind of primitive", self.stage));
        }
        let local_size =
            declared.keys.contains(Keys::LOCAL_SIZE).then(|| declared.local_size.map(|size| size.unwrap_or(1)));
        if local_size.is_some_and(|size| size.iter().product::<u32>() > limits::LOCAL_INVOCATIONS) {
            self.error(at, format_args!("a work group has at most {} invocations", limits::LOCAL_INVOCATIONS));
        }
        let layout = &mut self.module.layout;
        let vertices_before = (layout.input, layout.patch_vertices);
        if local_size.is_some() || declared.max_vertices.is_some() {
            layout.size_at = Some(at);
        }
        layout.point_mode |= declared.point_mode;
        layout.early_fragment_tests |= declared.keys.contains(Keys::EARLY_TESTS);
        let agreements = [
            settle(if is_input { &mut layout.input } else { &mut layout.output }, declared.primitive),
            settle(&mut layout.max_vertices, declared.max_vertices),
            settle(&mut layout.invocations, declared.invocations),
            settle(&mut layout.patch_vertices, declared.vertices),
            settle(&mut layout.spacing, declared.spacing),
            settle(&mut layout.clockwise, declared.clockwise),
            settle(&mut layout.local_size, local_size),
        ];
        if agreements.contains(&false) {
            return self.error(at, "this contradicts an earlier layout of the stage");
        }
        if vertices_before == (self.module.layout.input, self.module.layout.patch_vertices) {
            return;
        }
        let storage = if is_input { Storage::In } else { Storage::Out };
        for id in self.module.globals.ids() {
            let global = &self.module.globals[id];
            if global.per_vertex && global.storage == storage {
                self.size_per_vertex_array(id, at);
            }
        }
    }
}
