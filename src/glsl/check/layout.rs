//! Reads `layout(...)`.

use super::Checker;
use crate::arena::List;
use crate::glsl::extension::Extension::*;
use crate::glsl::language::{Availability, NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::syntax::{ExpressionKind, LayoutItem};
use crate::glsl::tree::{DepthLayout, FragCoordLayout};
use crate::glsl::types::{Layout, Packing};
use crate::limits;
use crate::reflect::{ImageFormat, Primitive, Spacing};

/// What an item, or an operand of its value, costs of the checker's steps.
const STEPS_A_READING: usize = 4;

const MAY_REPEAT: Availability = since(420, 310, &[ArbShadingLanguage420pack, ArbEnhancedLayouts]);

bitflags::bitflags! {
    /// The kinds of layout qualifier. Each place allows some.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Keys: u32 {
        const LOCATION = 1;
        const COMPONENT = 1 << 1;
        const INDEX = 1 << 2;
        const BINDING = 1 << 3;
        const OFFSET = 1 << 4;
        const ALIGN = 1 << 5;
        const XFB = 1 << 6;
        const PACKING = 1 << 7;
        const MATRIX = 1 << 8;
        const FORMAT = 1 << 9;
        const PRIMITIVE = 1 << 10;
        const MAX_VERTICES = 1 << 11;
        const INVOCATIONS = 1 << 12;
        const VERTICES = 1 << 13;
        const TESSELLATOR = 1 << 14;
        const LOCAL_SIZE = 1 << 15;
        const EARLY_TESTS = 1 << 16;
        const FRAG_COORD = 1 << 17;
        const DEPTH = 1 << 18;
        const STREAM = 1 << 19;
        const STRIDES = 1 << 20;
    }
}

/// Everything that one declaration's layout qualifiers say.
#[derive(Default)]
pub(super) struct DeclaredLayout {
    pub keys: Keys,
    pub layout: Layout,
    pub xfb_stride: Option<u32>,
    pub primitive: Option<Primitive>,
    pub max_vertices: Option<u32>,
    pub invocations: Option<u32>,
    pub vertices: Option<u32>,
    pub spacing: Option<Spacing>,
    pub clockwise: Option<bool>,
    pub point_mode: bool,
    pub local_size: [Option<u32>; 3],
    pub frag_coord: FragCoordLayout,
    pub depth: Option<DepthLayout>,
}

/// Sets a qualifier of the whole stage; false if it already has another value.
pub(super) fn settle<T: PartialEq + Copy>(slot: &mut Option<T>, value: Option<T>) -> bool {
    value.is_none_or(|value| *slot.get_or_insert(value) == value)
}

enum Reading {
    Known(Keys, Availability),
    Conflicting,
    Unknown,
}

impl DeclaredLayout {
    fn read_flag(&mut self, name: &str) -> Reading {
        let primitive = match name {
            "points" => Some(Primitive::Points),
            "lines" => Some(Primitive::Lines),
            "lines_adjacency" => Some(Primitive::LinesAdjacency),
            "line_strip" => Some(Primitive::LineStrip),
            "triangles" => Some(Primitive::Triangles),
            "triangles_adjacency" => Some(Primitive::TrianglesAdjacency),
            "triangle_strip" => Some(Primitive::TriangleStrip),
            "quads" => Some(Primitive::Quads),
            "isolines" => Some(Primitive::Isolines),
            _ => None,
        };
        let settled = |agrees: bool, key, needs| if agrees { Reading::Known(key, needs) } else { Reading::Conflicting };
        let tessellator = |agrees| settled(agrees, Keys::TESSELLATOR, feature::TESSELLATION);
        let mut depth = |depth| settled(settle(&mut self.depth, Some(depth)), Keys::DEPTH, feature::DEPTH_LAYOUT);
        let mut packing = |packing, needs| {
            self.layout.packing = Some(packing);
            Reading::Known(Keys::PACKING, needs)
        };
        match name {
            _ if primitive.is_some() => {
                let needs = if self.primitive.is_some() { MAY_REPEAT } else { feature::ALWAYS };
                settled(settle(&mut self.primitive, primitive), Keys::PRIMITIVE, needs)
            }
            "shared" => packing(Packing::Shared, feature::UNIFORM_BLOCKS),
            "packed" => packing(Packing::Packed, feature::UNIFORM_BLOCKS),
            "std140" => packing(Packing::Std140, feature::UNIFORM_BLOCKS),
            "std430" => packing(Packing::Std430, feature::STORAGE_BLOCKS),
            "row_major" | "column_major" => {
                self.layout.row_major = Some(name == "row_major");
                Reading::Known(Keys::MATRIX, feature::UNIFORM_BLOCKS)
            }
            "equal_spacing" => tessellator(settle(&mut self.spacing, Some(Spacing::Equal))),
            "fractional_even_spacing" => tessellator(settle(&mut self.spacing, Some(Spacing::FractionalEven))),
            "fractional_odd_spacing" => tessellator(settle(&mut self.spacing, Some(Spacing::FractionalOdd))),
            "cw" | "ccw" => tessellator(settle(&mut self.clockwise, Some(name == "cw"))),
            "point_mode" => {
                self.point_mode = true;
                tessellator(true)
            }
            "early_fragment_tests" => Reading::Known(Keys::EARLY_TESTS, feature::IMAGES),
            "origin_upper_left" | "pixel_center_integer" => {
                self.frag_coord.origin_upper_left |= name == "origin_upper_left";
                self.frag_coord.pixel_center_integer |= name == "pixel_center_integer";
                Reading::Known(Keys::FRAG_COORD, feature::FRAG_COORD_LAYOUT)
            }
            "depth_any" => depth(DepthLayout::Any),
            "depth_greater" => depth(DepthLayout::Greater),
            "depth_less" => depth(DepthLayout::Less),
            "depth_unchanged" => depth(DepthLayout::Unchanged),
            _ => match ImageFormat::named(name) {
                Some(format) => settled(settle(&mut self.layout.format, Some(format)), Keys::FORMAT, feature::IMAGES),
                None => Reading::Unknown,
            },
        }
    }

    fn read_value(&mut self, name: &str, value: u32) -> Reading {
        let layout = &mut self.layout;
        let bindings =
            since(420, 310, &[ArbShadingLanguage420pack, ArbShaderAtomicCounters, ArbShaderStorageBufferObject]);
        let (slot, key, needs) = match name {
            "location" => (&mut layout.location, Keys::LOCATION, feature::ALWAYS),
            "component" => (&mut layout.component, Keys::COMPONENT, feature::ENHANCED_LAYOUTS),
            "index" => (
                &mut layout.index,
                Keys::INDEX,
                since(330, NEVER, &[ArbExplicitAttribLocation, ArbExplicitUniformLocation, ExtBlendFuncExtended]),
            ),
            "binding" => (&mut layout.binding, Keys::BINDING, bindings),
            "offset" => (&mut layout.offset, Keys::OFFSET, feature::ALWAYS),
            "align" => (&mut layout.align, Keys::ALIGN, feature::ENHANCED_LAYOUTS),
            "array_stride" => (&mut layout.array_stride, Keys::STRIDES, feature::ALWAYS),
            "matrix_stride" => (&mut layout.matrix_stride, Keys::STRIDES, feature::ALWAYS),
            "xfb_buffer" => (&mut layout.xfb_buffer, Keys::XFB, feature::ENHANCED_LAYOUTS),
            "xfb_offset" => (&mut layout.xfb_offset, Keys::XFB, feature::ENHANCED_LAYOUTS),
            "xfb_stride" => (&mut self.xfb_stride, Keys::XFB, feature::ENHANCED_LAYOUTS),
            "max_vertices" => (&mut self.max_vertices, Keys::MAX_VERTICES, feature::GEOMETRY),
            "invocations" => {
                (&mut self.invocations, Keys::INVOCATIONS, since(400, 320, &[ArbGpuShader5, ExtGeometryShader]))
            }
            "vertices" => (&mut self.vertices, Keys::VERTICES, feature::TESSELLATION),
            "local_size_x" => (&mut self.local_size[0], Keys::LOCAL_SIZE, feature::COMPUTE),
            "local_size_y" => (&mut self.local_size[1], Keys::LOCAL_SIZE, feature::COMPUTE),
            "local_size_z" => (&mut self.local_size[2], Keys::LOCAL_SIZE, feature::COMPUTE),
            "stream" => (&mut layout.stream, Keys::STREAM, since(400, NEVER, &[ArbGpuShader5])),
            _ => return Reading::Unknown,
        };
        // The last value holds.
        let is_repeated = slot.replace(value).is_some() && key == Keys::LOCATION;
        Reading::Known(key, if is_repeated { MAY_REPEAT } else { needs })
    }
}

/// The values that a qualifier may have.
fn value_range(name: &str) -> std::ops::RangeInclusive<u32> {
    match name {
        "binding" => 0..=u16::MAX.into(),
        // The linker knows how many there are.
        "location" => 0..=i32::MAX as u32,
        "component" => 0..=3,
        "index" => 0..=limits::SUBROUTINES - 1,
        "xfb_buffer" => 0..=limits::CAPTURE_BUFFERS - 1,
        "stream" => 0..=limits::VERTEX_STREAMS - 1,
        "max_vertices" => 0..=limits::GEOMETRY_VERTICES,
        "invocations" => 1..=limits::GEOMETRY_INVOCATIONS,
        "vertices" => 1..=limits::PATCH_VERTICES,
        "local_size_x" => 1..=limits::LOCAL_SIZE[0],
        "local_size_y" => 1..=limits::LOCAL_SIZE[1],
        "local_size_z" => 1..=limits::LOCAL_SIZE[2],
        "align" => 1..=1 << 12,
        _ => 0..=1 << 28,
    }
}

impl Checker<'_> {
    /// Reads layout qualifiers, and reports those that are not `allowed` on `what`.
    pub(super) fn layout(&mut self, items: List<LayoutItem>, allowed: Keys, what: &str) -> DeclaredLayout {
        let mut declared = DeclaredLayout::default();
        for item in &self.syntax.layouts[items] {
            // Each name of a declaration has its layout read again.
            if !self.spend(STEPS_A_READING, item.name.at) {
                break;
            }
            let (mut name, at) = (self.text(item.name.symbol), item.name.at);
            if !self.language.is_es() {
                name.make_ascii_lowercase();
            }
            let reading = match item.value {
                None => declared.read_flag(&name),
                Some(expression) => {
                    if !matches!(self.syntax.expressions[expression].kind, ExpressionKind::Literal(..)) {
                        self.require(feature::ENHANCED_LAYOUTS, at, "an expression in a layout qualifier");
                    }
                    let earlier = self.module.expressions.len();
                    let Some(value) = self.constant_count(expression, &format!("`{name}`")) else { continue };
                    self.spend(STEPS_A_READING * (self.module.expressions.len() - earlier), at);
                    if !self.layout_value_fits(&name, value, at) {
                        continue;
                    }
                    declared.read_value(&name, value)
                }
            };
            match reading {
                Reading::Known(key, needs) if allowed.contains(key) => {
                    self.require(needs, at, format_args!("`layout({name})`"));
                    declared.keys |= key;
                }
                Reading::Known(..) => {
                    self.lenient(Leniency::IdleQualifier, at, format_args!("`{name}` does not apply to {what}"))
                }
                Reading::Conflicting => {
                    self.error(at, format_args!("`{name}` contradicts an earlier layout qualifier"))
                }
                Reading::Unknown if name.starts_with("bindless_") || name.starts_with("bound_") => {
                    self.error(at, "bindless textures are not supported");
                }
                Reading::Unknown => self.error(at, format_args!("`{name}` is not a layout qualifier in this form")),
            }
        }
        declared.layout = only(declared.layout, declared.keys);
        declared
    }

    fn layout_value_fits(&mut self, name: &str, value: u32, at: Position) -> bool {
        let range = value_range(name);
        if name == "align" && !value.is_power_of_two() {
            self.error(at, "`align` must be a power of two");
        } else if !range.contains(&value) {
            self.error(at, format_args!("`{name}` must be from {} to {}", range.start(), range.end()));
        } else {
            return true;
        }
        false
    }
}

/// Drops what the lenient dialect ignores.
fn only(layout: Layout, keys: Keys) -> Layout {
    let has = |key| keys.contains(key);
    Layout {
        location: layout.location.filter(|_| has(Keys::LOCATION)),
        component: layout.component.filter(|_| has(Keys::COMPONENT)),
        index: layout.index.filter(|_| has(Keys::INDEX)),
        binding: layout.binding.filter(|_| has(Keys::BINDING)),
        offset: layout.offset.filter(|_| has(Keys::OFFSET)),
        align: layout.align.filter(|_| has(Keys::ALIGN)),
        array_stride: layout.array_stride.filter(|_| has(Keys::STRIDES)),
        matrix_stride: layout.matrix_stride.filter(|_| has(Keys::STRIDES)),
        xfb_buffer: layout.xfb_buffer.filter(|_| has(Keys::XFB)),
        xfb_offset: layout.xfb_offset.filter(|_| has(Keys::XFB)),
        stream: layout.stream.filter(|_| has(Keys::STREAM)),
        packing: layout.packing.filter(|_| has(Keys::PACKING)),
        row_major: layout.row_major.filter(|_| has(Keys::MATRIX)),
        format: layout.format.filter(|_| has(Keys::FORMAT)),
    }
}
