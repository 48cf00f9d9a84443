//! Evaluates GLSL expressions over a square of pixels, to see what a shader sees.

use glow as gl;

use crate::formats::{Format, RGBA32F, Texel};
use crate::framebuffers::Framebuffer;
use crate::programs::Program;
use crate::textures::Texture;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
}

/// One program for several expressions, since compiling is what takes time.
///
/// An expression may use `vec2 p`, the centre of its pixel, and `ivec2 i`, the pixel's index.
pub struct Probe {
    pub program: Program,
    stage: Stage,
    results: Texture,
    framebuffer: Framebuffer,
}

impl Probe {
    /// In the fragment stage, with floats for results.
    pub fn new(side: i32, declarations: &str, expressions: &[impl AsRef<str>]) -> Self {
        Self::in_stage(Stage::Fragment, RGBA32F, side, declarations, expressions)
    }

    /// The results are the vectors that `format` takes. Making a probe unbinds the first unit's 2D texture.
    pub fn in_stage(
        stage: Stage,
        format: Format,
        side: i32,
        declarations: &str,
        expressions: &[impl AsRef<str>],
    ) -> Self {
        let vector = format!("{}vec4", format.prefix());
        let case = |(index, text)| format!("if (which == {index}) return {vector}({text});\n");
        let cases = String::from_iter(expressions.iter().map(AsRef::<str>::as_ref).enumerate().map(case));
        let common = format!(
            "#version 430
            {declarations}
            uniform int which;
            {vector} evaluate(vec2 p) {{ ivec2 i = ivec2(p); {cases} return {vector}(0); }}\n"
        );
        let program = match stage {
            Stage::Vertex => Program::new(
                &format!(
                    "{common} flat out {vector} value;
                    void main() {{
                        vec2 p = vec2(gl_VertexID % {side}, gl_VertexID / {side}) + 0.5;
                        value = evaluate(p);
                        gl_Position = vec4(p / {side}.0 * 2.0 - 1.0, 0, 1);
                    }}"
                ),
                &format!("flat in {vector} value; out {vector} result; void main() {{ result = value; }}"),
            ),
            Stage::Fragment => Program::covering(&format!(
                "{common} out {vector} result; void main() {{ result = evaluate(gl_FragCoord.xy); }}"
            )),
            Stage::Compute => Program::link(&[(
                gl::COMPUTE_SHADER,
                &format!(
                    "{common} layout(local_size_x = {side}, local_size_y = {side}) in;
                    layout({}, binding = {RESULTS_UNIT}) writeonly uniform {}image2D results;
                    void main() {{
                        ivec2 i = ivec2(gl_LocalInvocationID);
                        imageStore(results, i, evaluate(vec2(i) + 0.5));
                    }}",
                    format.widest().image_layout().unwrap(),
                    format.prefix(),
                ),
            )]),
        };
        let results = Texture::allocate(format.widest(), side);
        call!(glBindTexture(gl::TEXTURE_2D, 0));
        Self { program, stage, results, framebuffer: Framebuffer::new(&[results]) }
    }

    /// The value of one expression at each pixel. It leaves its own framebuffer and program bound.
    pub fn run(&self, expression: usize) -> Vec<Texel> {
        self.framebuffer.bind();
        self.program.set_int("which", expression as i32);
        match self.stage {
            Stage::Vertex => call!(glDrawArrays(gl::POINTS, 0, self.results.side.pow(2))),
            Stage::Fragment => self.program.cover(1),
            Stage::Compute => {
                self.results.bind_image(RESULTS_UNIT, self.results.format);
                call!(glDispatchCompute(1, 1, 1));
                call!(glMemoryBarrier(gl::FRAMEBUFFER_BARRIER_BIT));
            }
        }
        self.framebuffer.pixels(self.results.format)
    }
}

/// The last image unit that every phone has.
const RESULTS_UNIT: u32 = 7;

/// Reads 2D textures as a shader does, which shows a value that `glReadPixels` would clamp.
pub struct Fetcher(Probe);

impl Fetcher {
    /// For textures that take the same GLSL types as this format.
    pub fn new(format: Format, side: i32) -> Self {
        let sampler = format!("uniform {}sampler2D s;", format.prefix());
        Self(Probe::in_stage(Stage::Fragment, format, side, &sampler, &["texelFetch(s, i, 0)"]))
    }

    pub fn fetch(&self, texture: Texture) -> Vec<Texel> {
        texture.bind();
        let texels = self.0.run(0);
        call!(glBindTexture(gl::TEXTURE_2D, 0));
        texels
    }
}

/// For a probe whose side is 8: directions to every face of a cube whose side is 4, with some where a linear filter
/// reaches over an edge. None is near a corner, where GL leaves the result open.
pub const CUBE_DIRECTION: &str = "
    int face(vec2 p) { return (int(p.y) + int(p.x) / 4 * 3) % 6; }
    vec3 direction(vec2 p) {
        vec2 across = (p - 4.0) / 4.0 * vec2(1, 0.75);
        vec3 towards = vec3(face(p) % 2 == 0 ? 1 : -1, int(p.y) % 2 == 0 ? across : across.yx);
        return face(p) < 2 ? towards : face(p) < 4 ? towards.yxz : towards.yzx;
    }";
