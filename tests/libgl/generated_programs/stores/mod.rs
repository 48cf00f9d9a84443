//! A draw of four points or patches, in which every stage stores to a block, an image and a counter.
//!
//! Each invocation has a cell of its own in the block and in the image, so the order of invocations does not matter.

mod body;

use fastrand::Rng;
use glow as gl;

use self::body::{Body, Invocation, Memory};
use crate::run::{CELLS, Program, Storing, WIDTH, Work};

const INSTANCES: usize = 2;
/// The cells of each stage, which has at most three invocations for each pixel.
const STAGE_CELLS: usize = 3 * WIDTH;
/// A geometry shader emits its point only if the value has one of these bits.
const EMITTED: u32 = 0x700;
const POSITION: &str = "vec4(float(pixel) / 2.0 - 0.75, 0, 0, 1)";

#[derive(Clone, Copy)]
enum Stage {
    Vertex,
    Control,
    Evaluation,
    Geometry,
    Fragment,
}

/// What one stage hands to the next.
#[derive(Clone, Copy)]
struct Point {
    pixel: usize,
    value: u32,
}

struct Generator {
    random: Rng,
    memory: Memory,
    stages: Vec<(u32, String)>,
    has_geometry_after_tessellator: bool,
}

impl Generator {
    /// Adds a stage, whose `main` can call `run(place, value)`.
    fn add(&mut self, stage: Stage, kind: u32, rest: &str) -> Body {
        // In such a program, nothing that these two stages draw may depend on what a store changes.
        let may_load = !(self.has_geometry_after_tessellator && matches!(stage, Stage::Evaluation | Stage::Geometry));
        let body = Body::generate(&mut self.random, may_load);
        self.stages.push((kind, format!("{}{rest}\n", body.source(stage as usize * STAGE_CELLS))));
        body
    }

    fn run(&mut self, body: &Body, stage: Stage, place: usize, value: u32) -> u32 {
        Invocation::run(body, &mut self.memory, stage as usize * STAGE_CELLS + place, value)
    }

    /// `each` vertices go to a pixel. The draw takes them in the order of `indices`.
    fn vertex(&mut self, each: usize, indices: &[u8]) -> Vec<Point> {
        let count = indices.len();
        let main = format!(
            "flat out uvec2 a;
            void main() {{
                int place = gl_InstanceID * {count} + gl_VertexID, pixel = place / {each};
                a = uvec2(pixel, run(place, uint(place)));
                gl_Position = {POSITION};
            }}"
        );
        let body = self.add(Stage::Vertex, gl::VERTEX_SHADER, &main);
        let places =
            (0..INSTANCES).flat_map(|instance| indices.iter().map(move |&index| instance * count + usize::from(index)));
        places
            .map(|place| Point { pixel: place / each, value: self.run(&body, Stage::Vertex, place, place as u32) })
            .collect()
    }

    fn control(&mut self, vertices: &[Point], each: usize) -> Vec<Point> {
        let main = "layout(vertices = 2) out; flat in uvec2 a[]; flat out uvec2 b[]; patch out uint sum;
            void main() {
                uvec2 given = a[gl_InvocationID * (gl_PatchVerticesIn - 1)];
                b[gl_InvocationID] = uvec2(given.x, run(2 * int(given.x) + gl_InvocationID, given.y));
                barrier();
                if (gl_InvocationID == 1) sum = 3u * b[0].y;
                gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 1.0;
            }";
        let body = self.add(Stage::Control, gl::TESS_CONTROL_SHADER, main);
        let patch = |patch: &[Point]| {
            let pixel = patch[0].pixel;
            let [first, last] =
                [0, 1].map(|own| self.run(&body, Stage::Control, 2 * pixel + own, patch[own * (each - 1)].value));
            Point { pixel, value: first.wrapping_mul(3).wrapping_add(last) }
        };
        vertices.chunks(each).map(patch).collect()
    }

    /// A patch gives two points. The second lies outside the target.
    fn evaluation(&mut self, patches: &[Point]) -> Vec<Point> {
        let main = format!(
            "layout(isolines, point_mode) in; flat in uvec2 b[]; patch in uint sum; flat out uvec2 c;
            void main() {{
                int pixel = int(b[1].x) + {WIDTH} * int(gl_TessCoord.x);
                c = uvec2(pixel, run(pixel, sum + b[1].y));
                gl_Position = {POSITION};
            }}"
        );
        let body = self.add(Stage::Evaluation, gl::TESS_EVALUATION_SHADER, &main);
        let points =
            patches.iter().flat_map(|patch| [patch.pixel, patch.pixel + WIDTH].map(|pixel| (pixel, patch.value)));
        points.map(|(pixel, value)| Point { pixel, value: self.run(&body, Stage::Evaluation, pixel, value) }).collect()
    }

    fn geometry(&mut self, points: &[Point], input: &str) -> Vec<Point> {
        let main = format!(
            "layout(points) in; layout(points, max_vertices = 1) out; flat in uvec2 {input}[]; flat out uvec2 d;
            void main() {{
                uvec2 made = uvec2({input}[0].x, run(int({input}[0].x), {input}[0].y));
                d = made;
                gl_Position = gl_in[0].gl_Position;
                if ((made.y & {EMITTED}u) != 0u) EmitVertex();
            }}"
        );
        let body = self.add(Stage::Geometry, gl::GEOMETRY_SHADER, &main);
        let made = points
            .iter()
            .map(|&Point { pixel, value }| Point { pixel, value: self.run(&body, Stage::Geometry, pixel, value) });
        made.filter(|point| point.value & EMITTED != 0).collect()
    }

    fn fragment(&mut self, points: &[Point], input: &str) -> [u32; WIDTH] {
        let main =
            format!("flat in uvec2 {input}; out uint hash; void main() {{ hash = run(int({input}.x), {input}.y); }}");
        let (body, mut pixels) = (self.add(Stage::Fragment, gl::FRAGMENT_SHADER, &main), [0; WIDTH]);
        for point in points.iter().filter(|point| point.pixel < WIDTH) {
            pixels[point.pixel] = self.run(&body, Stage::Fragment, point.pixel, point.value);
        }
        pixels
    }
}

pub fn generate(seed: u64) -> Program {
    const { assert!((Stage::Fragment as usize + 1) * STAGE_CELLS <= CELLS) };
    let mut random = Rng::with_seed(seed);
    let (has_tessellation, has_geometry, is_indexed) = (random.u32(..4) == 0, random.u32(..3) == 0, random.bool());
    let each = if has_tessellation { random.usize(1..=3) } else { 1 };
    let mut indices: Vec<u8> = (0..(WIDTH / INSTANCES * each) as u8).collect();
    if is_indexed {
        indices.reverse();
    }
    let mut generator = Generator {
        random,
        memory: Memory::default(),
        stages: Vec::new(),
        has_geometry_after_tessellator: has_tessellation && has_geometry,
    };
    let (mut points, mut input) = (generator.vertex(each, &indices), "a");
    if has_tessellation {
        let patches = generator.control(&points, each);
        (points, input) = (generator.evaluation(&patches), "c");
    }
    if has_geometry {
        (points, input) = (generator.geometry(&points, input), "d");
    }
    let pixels = generator.fragment(&points, input);
    let patch_vertices = has_tessellation.then_some(each as i32);
    let storing = Storing {
        patch_vertices,
        vertices: indices.len() as i32,
        instances: INSTANCES as i32,
        indices: is_indexed.then_some(indices),
    };
    Program {
        stages: generator.stages,
        work: Work::Storing(storing),
        expected: [&pixels[..], &generator.memory.words()].concat(),
    }
}
