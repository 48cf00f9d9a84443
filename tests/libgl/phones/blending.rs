//! Blending into formats that a phone cannot blend, under every kind of draw and test.

use glow as gl;
use test_support::gl::{NULL, integer};

use crate::blend::{self, ADD, Blend, OVER, Rule};
use crate::buffers::{atomic_count, buffer};
use crate::context::{counted, enabled};
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::probe::Fetcher;
use crate::programs::{Painter, Program};
use crate::scenario::{Reading, Readings, Scenario};
use crate::textures::Texture;

const FORMATS: [Format; 4] = [RGBA16, RGBA8_SNORM, RGBA16_SNORM, RGBA32F];
const SIDE: i32 = Painter::SIDE;
const TEXELS: usize = Painter::TEXELS;

/// Layer `n` has colour `n % 6`, so the result shows which layers were blended, and in what order.
const COLOURS: [Texel; 6] = [
    [0.9, 0.1, -0.3, 0.5],
    [0.2, 1.4, 0.6, 0.375],
    [-0.7, 0.3, 0.8, 0.625],
    [0.4, 0.7, 0.1, 0.25],
    [1.2, 0.0, 0.5, 0.4375],
    [0.1, 0.5, 0.9, 0.3125],
];

/// Every three vertices are a layer that covers the viewport. Each instance has two.
const LAYERS: &str = "
    flat out int layer;
    void main() {
        int corner = gl_VertexID % 3;
        layer = gl_VertexID / 3 + gl_InstanceID * 2;
        float z = float[](0.5, 0.75, 0.0, 0.25, -0.5, 0.0)[layer % 6];
        gl_Position = vec4(corner % 2 * 4 - 1, corner / 2 * 4 - 1, z, 1);
    }";
const LAYER_COLOUR: &str =
    "uniform vec4 colours[6]; flat in int layer; out vec4 colour; void main() { colour = colours[layer % 6]; }";

pub fn scenarios() -> Vec<Scenario> {
    let mut all = Vec::from_iter(for_formats!(fragment_tests, FORMATS));
    all.extend(for_formats!(draw_commands, FORMATS));
    all.extend(for_formats!(primitives, FORMATS));
    all.extend(for_formats!(geometry_shader, FORMATS));
    all.extend(for_formats!(hundreds_of_layers, FORMATS));
    all.extend(for_formats!(counted_once, FORMATS));
    all.extend(for_formats!(factors, [RGBA16, RGBA32F]));
    all.extend(for_formats!(dual_source, [RGBA8, RGBA16, RGBA16F]));
    all
}

/// Draws with blending, each time into a new target that has depth and stencil.
struct Bench<'a> {
    seen: &'a mut Readings,
    format: Format,
    old: Vec<Texel>,
    fetcher: Fetcher,
}

impl<'a> Bench<'a> {
    fn new(seen: &'a mut Readings, format: Format) -> Self {
        Self { seen, format, old: format.texels(TEXELS, 0), fetcher: Fetcher::new(format, SIDE) }
    }

    fn draw(&self, program: Program, blend: Blend, draw: impl FnOnce()) -> (Texture, Framebuffer) {
        let texture = Texture::new(self.format, &self.old);
        let framebuffer = Framebuffer::new(&[texture, Texture::allocate(DEPTH24_STENCIL8, SIDE)]);
        call!(glClear(gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT));
        program.set_texels("colours", RGBA32F, &COLOURS);
        blend.during(draw);
        (texture, framebuffer)
    }

    /// The right value is Mesa's, unless it is then stated.
    fn read(&mut self, label: &str, texture: Texture) -> &mut Reading {
        // Older errors fade under later layers.
        self.seen.read(label, self.fetcher.fetch(texture)).within(blend::tolerance(self.format, 4))
    }

    fn after_layers(&self, layers: impl IntoIterator<Item = usize>) -> Vec<Texel> {
        let sources = Vec::from_iter(layers.into_iter().flat_map(|layer| [COLOURS[layer % 6]; TEXELS]));
        OVER.all(self.format, &sources, &self.old)
    }

    /// Requires a draw to blend just these layers, in this order.
    fn blends(&mut self, label: &str, program: Program, layers: &[usize], draw: impl FnOnce()) -> Framebuffer {
        let (texture, framebuffer) = self.draw(program, OVER, draw);
        let right = self.after_layers(layers.iter().copied());
        self.read(label, texture).is(right);
        framebuffer
    }
}

fn fragment_tests(seen: &mut Readings, format: Format) {
    let (mut bench, program) = (Bench::new(seen, format), Program::new(LAYERS, LAYER_COLOUR));
    let tested = bench.blends("depth test", program, &[0, 2, 4], || enabled(gl::DEPTH_TEST, || program.cover(6)));
    bench.seen.read("depth", tested.reds(DEPTH24_STENCIL8)).is_all(0.25).within(1e-6);

    let tested = bench.blends("depth test with no writes", program, &[2, 3, 4, 5], || {
        call!(glClearBufferfv(gl::DEPTH, 0, [0.7f32].as_ptr()));
        call!(glDepthMask(0u8));
        enabled(gl::DEPTH_TEST, || program.cover(6));
        call!(glDepthMask(1u8));
    });
    bench.seen.read("unwritten depth", tested.reds(DEPTH24_STENCIL8)).is_all(0.7).within(1e-6);

    call!(glStencilFunc(gl::GREATER, 3, 0xFF));
    call!(glStencilOp(gl::INCR, gl::KEEP, gl::INCR));
    let tested = bench.blends("stencil test", program, &[0, 1, 2], || enabled(gl::STENCIL_TEST, || program.cover(5)));
    bench.seen.read("stencil", tested.stencil()).is_all(5.0);

    call!(glScissor(0, 1, SIDE, 2));
    let (texture, _) = bench.draw(program, OVER, || enabled(gl::SCISSOR_TEST, || program.cover(3)));
    let scissored = [&bench.old[..4], &bench.after_layers(0..3)[4..12], &bench.old[12..]].concat();
    bench.read("scissor", texture).is(&scissored);

    let (texture, _) = bench.draw(program, OVER, || {
        call!(glViewport(0, 1, SIDE, 2));
        program.cover(3);
    });
    bench.read("viewport", texture).is(&scissored);

    let discarding = Program::new(LAYERS, &LAYER_COLOUR.replace("{ colour", "{ if (layer == 2) discard; colour"));
    bench.blends("discard", discarding, &[0, 3, 4], || enabled(gl::DEPTH_TEST, || discarding.cover(6)));
}

fn draw_commands(seen: &mut Readings, format: Format) {
    let (mut bench, program) = (Bench::new(seen, format), Program::new(LAYERS, LAYER_COLOUR));
    let (triangles, short) = (gl::TRIANGLES, gl::UNSIGNED_SHORT);
    bench.blends("two draws", program, &[1, 2, 0], || {
        call!(glDrawArrays(triangles, 3, 6));
        call!(glDrawArrays(triangles, 0, 3));
    });
    bench.blends("instances", program, &[0, 1, 2, 3, 4, 5], || call!(glDrawArraysInstanced(triangles, 0, 6, 3)));
    bench.blends("glMultiDrawArrays", program, &[4, 5, 1], || {
        call!(glMultiDrawArrays(triangles, [12, 3].as_ptr(), [6, 3].as_ptr(), 2));
    });

    buffer(gl::ELEMENT_ARRAY_BUFFER, &[6u16, 7, 8, 0, 1, 2, 9, 10, 11, 99, 3, 4, 5]);
    bench.blends("elements", program, &[2, 0, 3], || call!(glDrawElements(triangles, 9, short, NULL)));
    bench.blends("base vertex and instances", program, &[3, 1, 5, 3], || {
        call!(glDrawElementsInstancedBaseVertex(triangles, 6, short, NULL, 2, 3));
    });
    bench.blends("glMultiDrawElements", program, &[1, 2, 0], || {
        call!(glMultiDrawElements(triangles, [3, 6].as_ptr(), short, [20usize, 0].as_ptr(), 2));
    });
    call!(glPrimitiveRestartIndex(99));
    bench.blends("restart", program, &[3, 1], || {
        enabled(gl::PRIMITIVE_RESTART, || call!(glDrawElements(gl::TRIANGLE_STRIP, 7, short, 12usize)));
    });

    buffer(gl::DRAW_INDIRECT_BUFFER, &[[6u32, 2, 3, 0], [3, 1, 0, 0]]);
    bench.blends("indirect", program, &[1, 2, 3, 4, 0], || call!(glMultiDrawArraysIndirect(triangles, NULL, 2, 0)));
}

/// Primitives that share vertices and fold back over each other.
fn primitives(seen: &mut Readings, format: Format) {
    let mut bench = Bench::new(seen, format);
    let vertex = "
        layout(location = 0) in vec2 position;
        flat out int layer;
        void main() { layer = gl_VertexID; gl_Position = vec4(position, 0, 1); }";
    let program = Program::new(vertex, LAYER_COLOUR);
    let folded = [[-1.0, -0.9], [-0.9, 1.0], [0.95, -1.0], [1.0, 0.8], [-1.0, -0.6], [-0.6, 0.95], [0.9, 0.1f32]];
    let along_a_row = [[-1.0, 0.25], [1.0, 0.25], [-1.0, 0.25], [0.5, 0.25]];
    buffer(gl::ARRAY_BUFFER, &[&folded[..], &along_a_row, &[[0.0; 2]; 4]].concat());
    call!(glVertexAttribPointer(0, 2, gl::FLOAT, 0u8, 0, NULL));
    call!(glEnableVertexAttribArray(0));

    for (label, mode, first, count) in
        [("strip", gl::TRIANGLE_STRIP, 0, 7), ("fan", gl::TRIANGLE_FAN, 0, 7), ("line strip", gl::LINE_STRIP, 7, 4)]
    {
        let (texture, _) = bench.draw(program, OVER, || call!(glDrawArrays(mode, first, count)));
        bench.read(label, texture);
    }
    // Every second triangle of a strip has its order reversed.
    let culled = || enabled(gl::CULL_FACE, || call!(glDrawArrays(gl::TRIANGLE_STRIP, 0, 7)));
    let (texture, _) = bench.draw(program, OVER, culled);
    bench.read("culled strip", texture);

    call!(glPointSize(4f32));
    bench.blends("points", program, &[11, 12, 13, 14], || call!(glDrawArrays(gl::POINTS, 11, 4)));

    let numbered = Program::new(LAYERS, &LAYER_COLOUR.replace("[layer % 6]", "[gl_PrimitiveID]"));
    bench.blends("gl_PrimitiveID", numbered, &[0, 1, 2], || call!(glDrawArrays(gl::TRIANGLES, 6, 9)));
}

/// The primitives that overlap come from one input.
fn geometry_shader(seen: &mut Readings, format: Format) {
    let geometry = "
        layout(points) in;
        layout(triangle_strip, max_vertices = 9) out;
        flat out int layer;
        void main() {
            for (int vertex = 0; vertex < 9; vertex++) {
                int corner = vertex % 3;
                layer = gl_PrimitiveIDIn * 3 + vertex / 3;
                gl_Position = vec4(corner % 2 * 4 - 1, corner / 2 * 4 - 1, 0, 1);
                EmitVertex();
                if (corner == 2) EndPrimitive();
            }
        }";
    let program = Program::link(&[
        (gl::VERTEX_SHADER, "void main() { gl_Position = vec4(0); }"),
        (gl::GEOMETRY_SHADER, geometry),
        (gl::FRAGMENT_SHADER, LAYER_COLOUR),
    ]);
    Bench::new(seen, format)
        .blends("two points", program, &[0, 1, 2, 3, 4, 5], || call!(glDrawArrays(gl::POINTS, 0, 2)));
}

/// More layers than eight bits can count.
fn hundreds_of_layers(seen: &mut Readings, format: Format) {
    const COUNT: usize = 321;
    let (mut bench, program) = (Bench::new(seen, format), Program::new(LAYERS, LAYER_COLOUR));
    bench.blends("in order", program, &Vec::from_iter(0..COUNT), || program.cover(COUNT as i32));

    // Each adds one step, so that a lost layer shows. An 8-bit channel has room for only a third of them.
    let step = if format.is_normalised() { format.step_at(0, 0.0) } else { 1.0 };
    let steps = [[step, 0.0, 0.0, step], [0.0, step, 0.0, 0.0], [0.0, 0.0, step, 0.0]].repeat(2);
    bench.old = vec![[0.0; 4]; TEXELS];
    let (texture, _) = bench.draw(program, ADD, || {
        program.set_texels("colours", RGBA32F, &steps);
        program.cover(COUNT as i32);
    });
    bench.read("all added", texture).is_all(step * (COUNT / 3) as f64).within(format.exactly());
}

/// However the blend is done, each fragment and each primitive happens once.
fn counted_once(seen: &mut Readings, format: Format) {
    let (mut bench, program) = (Bench::new(seen, format), Program::new(LAYERS, LAYER_COLOUR));
    let tested = || enabled(gl::DEPTH_TEST, || program.cover(6));
    for (name, target, right) in [
        ("GL_SAMPLES_PASSED", gl::SAMPLES_PASSED, 48.0),
        ("GL_ANY_SAMPLES_PASSED", gl::ANY_SAMPLES_PASSED, 1.0),
        ("GL_PRIMITIVES_GENERATED", gl::PRIMITIVES_GENERATED, 6.0),
    ] {
        let mut count = 0.0;
        bench.blends(&format!("within {name}"), program, &[0, 2, 4], || count = counted(target, tested));
        bench.seen.read(name, count).is(right);
    }
    let mut any = 1.0;
    call!(glDepthFunc(gl::GREATER));
    bench.blends("all hidden", program, &[], || any = counted(gl::ANY_SAMPLES_PASSED, tested));
    bench.seen.read("none passed", any).is(0.0);

    let counting = LAYER_COLOUR.replace("{ colour", "{ atomicCounterIncrement(count); colour");
    let counting =
        Program::new(LAYERS, &format!("#version 430\nlayout(binding = 0) uniform atomic_uint count; {counting}"));
    let mut count = 0.0;
    bench.blends("with a counter", counting, &[0, 1, 2], || count = atomic_count(|| counting.cover(3)));
    bench.seen.read("invocations", count).is(48.0);
}

/// The factors that the matrix does not use.
fn factors(seen: &mut Readings, format: Format) {
    let (mut bench, program) = (Bench::new(seen, format), Program::new(LAYERS, LAYER_COLOUR));
    let sources = [[COLOURS[0]; TEXELS], [COLOURS[1]; TEXELS]].concat();
    for (name, source, destination) in [
        ("multiply", gl::DST_COLOR, gl::SRC_COLOR),
        ("invert", gl::ONE_MINUS_DST_COLOR, gl::ONE_MINUS_SRC_COLOR),
        ("under", gl::ONE_MINUS_DST_ALPHA, gl::CONSTANT_ALPHA),
        ("saturate", gl::SRC_ALPHA_SATURATE, gl::ONE_MINUS_CONSTANT_COLOR),
        ("fade", gl::ZERO, gl::SRC_ALPHA),
    ] {
        let rule = Rule(gl::FUNC_ADD, source, destination);
        let blend = Blend { name, colour: rule, alpha: rule };
        let (texture, _) = bench.draw(program, blend, || program.cover(2));
        let right = blend.all(format, &sources, &bench.old);
        bench.read(name, texture).is(right);
    }
}

fn dual_source(seen: &mut Readings, format: Format) {
    const WEIGHTS: Texel = [0.25, 0.5, 0.75, 0.375];
    let mut bench = Bench::new(seen, format);
    let body = "uniform vec4 colours[6];
        flat in int layer;
        void main() { colour = colours[layer * 2 + 3]; weights = vec4(0.25, 0.5, 0.75, 0.375); }";
    let by_layout =
        format!("layout(location = 0) out vec4 colour; layout(location = 0, index = 1) out vec4 weights; {body}");
    let by_layout = Program::new(LAYERS, &by_layout);
    let by_call = Program::new(LAYERS, &format!("out vec4 colour, weights; {body}"));
    call!(glBindFragDataLocationIndexed(by_call.0, 0, 0, c"colour".as_ptr()));
    call!(glBindFragDataLocationIndexed(by_call.0, 0, 1, c"weights".as_ptr()));
    call!(glLinkProgram(by_call.0));

    let [by_colour, by_alpha] = [WEIGHTS, [WEIGHTS[3]; 4]];
    for (name, program, source, destination, weights) in [
        ("by colour", by_layout, gl::SRC1_COLOR, gl::ONE_MINUS_SRC1_COLOR, by_colour),
        ("by alpha, bound by a call", by_call, gl::SRC1_ALPHA, gl::ONE_MINUS_SRC1_ALPHA, by_alpha),
    ] {
        let rule = Rule(gl::FUNC_ADD, source, destination);
        let (texture, _) = bench.draw(program, Blend { name, colour: rule, alpha: rule }, || program.cover(2));
        let mix = |old: Texel, new: Texel| std::array::from_fn(|at| old[at] + (new[at] - old[at]) * weights[at]);
        let right = Vec::from_iter(bench.old.iter().map(|&old| mix(mix(old, COLOURS[3]), COLOURS[5])));
        bench.read(name, texture).is(right);
    }
    let (texture, _) = bench.draw(by_layout, OVER, || by_layout.cover(1));
    let right = bench.after_layers([3]);
    bench.read("with factors that do not use it", texture).is(right);
    bench.seen.read("has a buffer for it", f64::from(integer(gl::MAX_DUAL_SOURCE_DRAW_BUFFERS) >= 1)).is(1.0);
}
