//! A geometry stage that clips lines or triangles, and clamps their depth, for a fragment shader with early tests. It
//! also makes lines wide.
//!
//! A corner is held as its weights for the primitive's own vertices, so any varying follows from it.
//! It is written as ESSL for OpenGL ES, and as desktop GLSL for glslate to turn into SPIR-V.

use std::fmt::{self, Write};

use crate::device::EsslVersion;
use crate::emulation::Primitives;
use crate::glsl::words::Qualifiers;
use crate::reflect::DataType;

pub(crate) const CLIP_DISTANCES: &str = "glslate_RasterizedDistances";
pub(crate) const CULL_DISTANCES: &str = "glslate_RasterizedCullDistances";
pub(crate) const REACH: &str = "glslate_Reach";

/// What the stage before calls a varying, since one stage cannot have an input and an output of one name.
pub(crate) fn unclipped_name(name: &str) -> String {
    format!("glslate_Unclipped_{name}")
}

/// The output of the stage before for a clip distance or, counting on, a cull distance.
pub(crate) fn distance_name(index: u32) -> String {
    format!("glslate_UnclippedDistance{index}")
}

/// A scalar, vector or matrix that the fragment shader may read.
#[derive(Clone, Hash)]
pub(crate) struct Varying {
    pub name: String,
    pub ty: DataType,
    pub qualifiers: Qualifiers,
    /// Its location and component, unless varyings match by name.
    pub place: Option<(u32, u32)>,
}

/// Where the stage before puts a clip or a cull distance.
#[derive(Clone, Hash)]
pub(crate) enum Distance {
    /// In an output of its own, which [`distance_name`] names.
    Separate,
    /// In a component of the varying with this name.
    Packed { varying: String, lane: usize },
    /// Nowhere, since it cuts nothing and nothing reads it.
    Unused,
}

/// What the source is written in.
#[derive(Clone, Copy)]
pub(crate) enum Language {
    Essl(EsslVersion),
    /// Its positions are in Vulkan's clip space already.
    Glsl,
}

#[derive(Clone, Hash)]
pub(crate) struct Clipper {
    pub primitives: Primitives,
    pub varyings: Vec<Varying>,
    pub clip_distances: u32,
    /// Those of them that clip.
    pub enabled: Vec<u32>,
    pub cull_distances: u32,
    /// Each clip distance, and then each cull distance.
    pub distances: Vec<Distance>,
    pub clamps_depth: bool,
    pub widens_lines: bool,
}

/// Keeps the part of the polygon, or of the line, where the distance is not negative.
const CUT: &str = "
void cut(vec3 distances) {
    vec3 kept[MOST];
    int total = 0;
    for (int i = 0; i < count; i++) {
        vec3 here = corners[i], next = corners[i + 1 == count ? 0 : i + 1];
        float from = dot(here, distances), to = dot(next, distances);
        if (from >= 0.0 && total < MOST) kept[total++] = here;
        if ((from >= 0.0) != (to >= 0.0) && (VERTICES == 3 || i == 0) && total < MOST) {
            kept[total++] = from >= 0.0 ? mix(here, next, from / (from - to)) : mix(next, here, to / (to - from));
        }
    }
    for (int i = 0; i < total; i++) corners[i] = kept[i];
    count = total;
}
";

const EMIT_ALL: &str = "
void emitAll() {
    if (count < VERTICES) return;
    // A strip takes a convex polygon's corners from both ends in turn.
    for (int i = 0; i < count; i++) emit(corners[i == 0 ? 0 : (i & 1) == 1 ? (i + 1) / 2 : count - i / 2]);
    EndPrimitive();
}
";

/// GL widens a line along the axis that it runs less along. The corners go round counter-clockwise.
const EMIT_WIDE_LINE: &str = "
void emitAll() {
    if (count < VERTICES) return;
    vec4 from = gl_in[0].gl_Position, to = gl_in[1].gl_Position;
    vec2 reach = glslate_Unclipped_glslate_Reach[0], run = (to.xy * from.w - from.xy * to.w) / reach;
    vec2 left = reach * (abs(run.x) >= abs(run.y) ? vec2(0, sign(run.x)) : vec2(-sign(run.y), 0));
    for (int i = 0; i < 4; i++) {
        aside = (i & 1) == 0 ? left : -left;
        emit(corners[i / 2]);
    }
    EndPrimitive();
}
";

/// Draws what lies before the near plane, between the planes, and past the far one, each with its own depths.
const CLAMP_DEPTH: &str = "
    vec3 z = EACH(gl_Position.z), w = EACH(gl_Position.w);
    vec3 pastNear = z - glslate_DepthClamp[1].w * w, beforeFar = w - z;
    if (any(lessThan(pastNear, vec3(0.0)))) { start(); cut(-pastNear); emitAll(); }
    if (any(lessThan(beforeFar, vec3(0.0)))) { start(); cut(-beforeFar); emitAll(); }
    start(); cut(pastNear); cut(beforeFar); emitAll();
";

fn qualifier_words(qualifiers: Qualifiers) -> String {
    let all = [
        (Qualifiers::FLAT, "flat "),
        (Qualifiers::NOPERSPECTIVE, "noperspective "),
        (Qualifiers::CENTROID, "centroid "),
        (Qualifiers::SAMPLE, "sample "),
    ];
    all.into_iter().filter(|row| qualifiers.contains(row.0)).map(|row| row.1).collect()
}

fn layout_words(place: Option<(u32, u32)>) -> String {
    match place {
        None => String::new(),
        // A matrix may not name a component.
        Some((location, 0)) => format!("layout(location = {location}) "),
        Some((location, component)) => format!("layout(location = {location}, component = {component}) "),
    }
}

impl Clipper {
    pub fn source(&self, language: Language) -> String {
        let mut source = String::new();
        self.write(&mut source, language).expect("a string takes all that is written");
        source
    }

    /// With its calls inlined. The numbers are those of each part of [`Clipper::source`], rounded up.
    pub fn operations(&self) -> u32 {
        const CUT: u32 = 50;
        const EACH_VALUE: u32 = 10;
        let values = self.varyings.len() as u32 + self.clip_distances + self.cull_distances;
        let emit_all = 40 + values * EACH_VALUE;
        let start = 20 + self.enabled.len() as u32 * CUT;
        let piece = start + emit_all;
        let culling = self.cull_distances * EACH_VALUE;
        let pieces = if self.clamps_depth { 40 + 3 * piece + 4 * CUT } else { piece };
        culling + pieces
    }

    /// With its calls inlined. `cut` has a branch in a loop, and clamping calls it in a branch.
    pub fn nesting(&self) -> u32 {
        if self.clamps_depth { 3 } else { 2 }
    }

    fn vertices(&self) -> usize {
        if self.primitives == Primitives::Lines { 2 } else { 3 }
    }

    /// A line's last vertex stands for a triangle's third too, with no weight.
    fn at_each_vertex(&self, array: &str) -> [String; 3] {
        [0, 1, self.vertices() - 1].map(|vertex| format!("{array}[{vertex}]"))
    }

    fn weighed(&self, array: &str, weights: &str) -> String {
        let [first, second, third] = self.at_each_vertex(array);
        format!("{first} * {weights}.x + {second} * {weights}.y + {third} * {weights}.z")
    }

    fn distances(&self, index: u32) -> String {
        let at_each_vertex = match &self.distances[index as usize] {
            Distance::Separate => self.at_each_vertex(&distance_name(index)),
            Distance::Packed { varying, lane } => {
                self.at_each_vertex(&unclipped_name(varying)).map(|vector| format!("{vector}[{lane}]"))
            }
            Distance::Unused => unreachable!("a distance that cuts is passed on"),
        };
        format!("vec3({})", at_each_vertex.join(", "))
    }

    fn write(&self, out: &mut String, language: Language) -> fmt::Result {
        self.write_version(out, language)?;
        self.write_declarations(out, language)?;
        self.write_emit(out, language)?;
        out.push_str(CUT);
        out.push_str(if self.widens_lines { EMIT_WIDE_LINE } else { EMIT_ALL });
        writeln!(out, "\nvoid start() {{")?;
        writeln!(out, "    count = VERTICES;")?;
        writeln!(out, "    for (int i = 0; i < VERTICES; i++) corners[i] = vec3(equal(ivec3(i), ivec3(0, 1, 2)));")?;
        self.enabled.iter().try_for_each(|&index| writeln!(out, "    cut({});", self.distances(index)))?;
        writeln!(out, "}}\n\nvoid main() {{")?;
        for index in self.clip_distances..self.clip_distances + self.cull_distances {
            writeln!(out, "    if (all(lessThan({}, vec3(0.0)))) return;", self.distances(index))?;
        }
        out.push_str(if self.clamps_depth { CLAMP_DEPTH } else { "    start();\n    emitAll();\n" });
        writeln!(out, "}}")
    }

    fn write_version(&self, out: &mut String, language: Language) -> fmt::Result {
        let Language::Essl(version) = language else { return writeln!(out, "#version 450") };
        match version {
            EsslVersion::V320 => writeln!(out, "#version 320 es")?,
            _ => writeln!(out, "#version 310 es\n#extension GL_EXT_geometry_shader : require")?,
        }
        if self.varyings.iter().any(|varying| varying.qualifiers.contains(Qualifiers::NOPERSPECTIVE)) {
            writeln!(out, "#extension GL_NV_shader_noperspective_interpolation : require")?;
        }
        Ok(())
    }

    fn write_declarations(&self, out: &mut String, language: Language) -> fmt::Result {
        let vertices = self.vertices();
        // Each plane can add a corner to a triangle, and clamping makes up to three pieces.
        let gained = |planes: usize| if vertices == 3 { self.enabled.len() + planes } else { 0 };
        let most = vertices + gained(2);
        let emitted = if self.clamps_depth { most + 2 * (vertices + gained(1)) } else { vertices + gained(0) };
        let (input, output, emitted) = match vertices {
            3 => ("triangles", "triangle_strip", emitted),
            _ if self.widens_lines => ("lines", "triangle_strip", 2 * emitted),
            _ => ("lines", "line_strip", emitted),
        };
        writeln!(out, "#define VERTICES {vertices}\n#define MOST {most}")?;
        writeln!(out, "#define EACH(x) vec3(gl_in[0].x, gl_in[1].x, gl_in[VERTICES - 1].x)")?;
        writeln!(out, "precision highp float;\nprecision highp int;")?;
        writeln!(out, "layout({input}) in;\nlayout({output}, max_vertices = {emitted}) out;")?;
        writeln!(out, "invariant gl_Position;")?;
        match language {
            Language::Essl(_) => writeln!(out, "uniform vec4 glslate_DepthClamp[2];")?,
            // All that is read of it is the near plane, which Vulkan has at 0.
            Language::Glsl => writeln!(out, "const vec4 glslate_DepthClamp[2] = vec4[](vec4(0), vec4(0));")?,
        }
        for Varying { name, ty, qualifiers, place } in &self.varyings {
            let words = layout_words(*place) + &qualifier_words(*qualifiers);
            writeln!(out, "{words}in {ty} {}[];\n{words}out {ty} {name};", unclipped_name(name))?;
        }
        if let Language::Essl(_) = language {
            self.write_separate_distances(out)?;
        }
        if self.widens_lines {
            writeln!(out, "vec2 aside;")?;
        }
        writeln!(out, "vec3 corners[MOST];\nint count;")
    }

    fn write_separate_distances(&self, out: &mut String) -> fmt::Result {
        for index in 0..self.clip_distances + self.cull_distances {
            writeln!(out, "in float {}[];", distance_name(index))?;
        }
        for (name, len) in [(CLIP_DISTANCES, self.clip_distances), (CULL_DISTANCES, self.cull_distances)] {
            if len > 0 {
                writeln!(out, "out float {name}[{len}];")?;
            }
        }
        Ok(())
    }

    fn write_emit(&self, out: &mut String, language: Language) -> fmt::Result {
        writeln!(out, "\nvoid emit(vec3 at) {{")?;
        writeln!(
            out,
            "    vec4 position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[VERTICES - 1].gl_Position) * at;"
        )?;
        if self.clamps_depth {
            writeln!(out, "    position.z = min(max(position.z, glslate_DepthClamp[1].w * position.w), position.w);")?;
        }
        writeln!(out, "    vec3 onScreen = at * EACH(gl_Position.w) / position.w;")?;
        for Varying { name, qualifiers, .. } in &self.varyings {
            let input = unclipped_name(name);
            let value = match qualifiers {
                _ if qualifiers.contains(Qualifiers::FLAT) => format!("{input}[VERTICES - 1]"),
                _ if qualifiers.contains(Qualifiers::NOPERSPECTIVE) => self.weighed(&input, "onScreen"),
                _ => self.weighed(&input, "at"),
            };
            writeln!(out, "    {name} = {value};")?;
        }
        // Packed distances are among the varyings.
        if let Language::Essl(_) = language {
            let clips = (0..self.clip_distances).map(|index| (CLIP_DISTANCES, index));
            let culls = (0..self.cull_distances).map(|index| (CULL_DISTANCES, index));
            for ((name, element), index) in clips.chain(culls).zip(0..) {
                writeln!(out, "    {name}[{element}] = dot({}, at);", self.distances(index))?;
            }
        }
        if self.widens_lines {
            writeln!(out, "    position.xy += aside * position.w;")?;
        }
        writeln!(out, "    gl_Position = position;\n    gl_PrimitiveID = gl_PrimitiveIDIn;\n    EmitVertex();\n}}")
    }
}
