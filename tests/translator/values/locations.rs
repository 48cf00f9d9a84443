//! Varyings that are matched by location, whose names mean nothing from one stage to the next.

use glslate::{Device, Stage};

use crate::harness::{Case, check_captures};

/// How each stage spells one interface. `$` is `in` or `out`, `@` starts a name, and `#` is where the vertices go.
struct Interface {
    declarations: &'static str,
    /// The names that are copied whole from stage to stage.
    variables: &'static [&'static str],
    write: &'static str,
    read: &'static str,
}

impl Interface {
    fn declare(&self, direction: &str, per_vertex: bool) -> String {
        self.declarations.replace(['$', '@'], direction).replace('#', if per_vertex { "[]" } else { "" })
    }

    fn copy(&self, to: &str, from: &str) -> String {
        let spell = |name: &str, direction, index| name.replace('@', direction).replace('#', index);
        self.variables.iter().map(|name| format!("{} = {};", spell(name, "out", to), spell(name, "in", from))).collect()
    }

    /// All five stages, each of which gives its inputs and its outputs the same names as the others do.
    fn case(&self) -> Case {
        let shader = |layout: &str, interface: String, body: String| {
            format!("#version 450\nstruct S {{ vec2 v; float f[2]; }}; {layout} {interface}\nvoid main() {{ {body} }}")
        };
        let both = |per_vertex_output| self.declare("in", true) + &self.declare("out", per_vertex_output);
        let vertex = shader(
            "in vec4 position, a;",
            self.declare("out", false),
            format!("gl_Position = position; {}", self.write),
        );
        let control = format!(
            "gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);
             gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position; {}",
            self.copy("[gl_InvocationID]", "[gl_InvocationID]")
        );
        let evaluation = format!(
            "int n = int(gl_TessCoord.y + 2.0 * gl_TessCoord.z + 0.5); gl_Position = gl_in[n].gl_Position; {}",
            self.copy("", "[n]")
        );
        let geometry = format!(
            "for (int n = 0; n < 3; n++) {{ gl_Position = gl_in[n].gl_Position; {} EmitVertex(); }}",
            self.copy("", "[n]")
        );
        let primitives = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;";
        let fragment = shader("out vec4 colour;", self.declare("in", false), format!("colour = {};", self.read));
        Case::draw(&vertex, &fragment)
            .shader(Stage::TessControl, &shader("layout(vertices = 3) out;", both(true), control))
            .shader(Stage::TessEvaluation, &shader("layout(triangles) in;", both(false), evaluation))
            .shader(Stage::Geometry, &shader(primitives, both(false), geometry))
            .inexact()
    }

    #[track_caller]
    fn check(&self) {
        self.case().check();
        self.case().device(Device::named("adreno").unwrap()).check();
    }
}

#[test]
fn every_stage_reuses_the_names_of_vectors() {
    Interface {
        declarations: "layout(location = 0) $ vec2 @Tint#; layout(location = 1) $ vec2 @Shade#;",
        variables: &["@Tint#", "@Shade#"],
        write: "outTint = a.xy; outShade = a.zw;",
        read: "vec4(inTint, inShade)",
    }
    .check();
}

#[test]
fn every_stage_reuses_the_names_of_components() {
    Interface {
        declarations: "layout(location = 2) $ vec3 @Most#; layout(location = 2, component = 3) $ float @Rest#;",
        variables: &["@Most#", "@Rest#"],
        write: "outMost = a.xyz; outRest = a.w;",
        read: "vec4(inRest, inMost)",
    }
    .check();
}

#[test]
fn every_stage_reuses_the_names_of_arrays_and_structs() {
    Interface {
        declarations: "layout(location = 0) $ float @List#[2]; layout(location = 2) $ S @Whole#;",
        variables: &["@List#", "@Whole#"],
        write: "outList = float[](a.x, a.y); outWhole = S(a.zw, float[](a.y, a.x));",
        read: "vec4(inList[1], inWhole.v, inWhole.f[1] - inList[0] * 0.5)",
    }
    .check();
}

#[test]
fn every_stage_reuses_the_names_of_blocks() {
    Interface {
        declarations: "layout(location = 1) $ Block { vec3 v; float f; } @Data#;",
        variables: &["@Data#.v", "@Data#.f"],
        write: "outData.v = a.xyz; outData.f = a.w;",
        read: "vec4(inData.f, inData.v)",
    }
    .check();
}

#[test]
fn names_are_swapped_at_each_boundary() {
    let vertex = "#version 450\nin vec4 position, a; layout(location = 0) out vec2 p; layout(location = 1) out vec2 q;
        void main() { gl_Position = position; p = a.xy; q = a.zw; }";
    let geometry = "#version 450\nlayout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in vec2 r[]; layout(location = 1) in vec2 s[];
        layout(location = 1) out vec2 p; layout(location = 0) out vec2 q;
        void main() { for (int n = 0; n < 3; n++) { gl_Position = gl_in[n].gl_Position; p = r[n]; q = -s[n]; EmitVertex(); } }";
    let fragment = "#version 450\nlayout(location = 0) in vec2 p; layout(location = 1) in vec2 q; out vec4 colour;
        void main() { colour = vec4(p, q); }";
    Case::draw(vertex, fragment).shader(Stage::Geometry, geometry).inexact().check();
}

#[test]
fn a_location_takes_an_output_before_a_name_does() {
    let vertex = "#version 450\nin vec4 position; layout(location = 0) out vec2 tint;
        void main() { gl_Position = position; tint = vec2(0.25, 0.5); }";
    let fragment =
        "#version 450\nlayout(location = 0) in vec2 shade; layout(location = 1) in vec2 tint; out vec4 colour;
        void main() { colour = vec4(shade, tint + 1.0); }";
    Case::draw(vertex, fragment).expect_colour([0.25, 0.5, 1.0, 1.0]).check();
}

#[test]
fn a_reused_name_is_captured() {
    let sources = [
        (Stage::Vertex, "layout(location = 0) out vec2 outTint; void main() { outTint = vec2(3, gl_VertexID); }"),
        (
            Stage::Geometry,
            "layout(points) in; layout(points, max_vertices = 1) out;
             layout(location = 0) in vec2 inTint[]; layout(location = 0) out vec2 outTint;
             void main() { outTint = inTint[0] * 2.0; EmitVertex(); }",
        ),
        (
            Stage::Fragment,
            "layout(location = 0) in vec2 inTint; out vec4 colour; void main() { colour = inTint.xyxy; }",
        ),
    ];
    check_captures(&sources.map(|(stage, body)| (stage, format!("#version 450\n{body}"))), &["outTint"]);
}
