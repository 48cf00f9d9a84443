//! Multisampled targets: formats that phones lack, blits to them, and their own switches.

use glow as gl;

use crate::blend::{self, OVER};
use crate::context::enabled;
use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear, clear_buffer};
use crate::probe::{Fetcher, Probe};
use crate::programs::{Painter, Program};
use crate::scenario::{Readings, Scenario};
use crate::textures::{SAMPLES, Texture};

const SIDE: i32 = Painter::SIDE;
const TEXELS: usize = Painter::TEXELS;
const FORMATS: [Format; 6] = [RGBA8, RGBA16, R16_SNORM, RGBA8_SNORM, RGB16, RGBA32F];

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![blit_of_depth_and_stencil_to_samples];
    all.extend(for_formats!(draw_blend_and_resolve, FORMATS));
    all.extend(for_formats!(renderbuffer_edges, FORMATS));
    all.extend(for_formats!(blit_to_samples, [RGBA8, RGBA16, RGBA16F]));
    all.extend(for_formats!(alpha_to_one, [RGBA8, RGBA16]));
    all
}

/// A multisampled texture that can be drawn to and read sample by sample.
struct Target {
    texture: Texture,
    framebuffer: Framebuffer,
    probe: Probe,
}

impl Target {
    /// It is left bound.
    fn new(format: Format) -> Self {
        let probe = Probe::new(SIDE, "uniform sampler2DMS s; uniform int index;", &["texelFetch(s, i, index)"]);
        let texture = Texture::multisampled(format, SIDE);
        Self { texture, framebuffer: Framebuffer::new(&[texture]), probe }
    }

    fn samples(&self) -> Vec<Vec<Texel>> {
        self.texture.bind();
        let sample = |index| {
            self.probe.program.set_int("index", index);
            self.probe.run(0)
        };
        let samples = (0..SAMPLES).map(sample).collect();
        self.framebuffer.bind();
        samples
    }
}

fn resolved(framebuffer: Framebuffer, format: Format) -> Vec<Texel> {
    let texture = Texture::blank(format, SIDE);
    framebuffer.blit_to(Framebuffer::new(&[texture]), gl::COLOR_BUFFER_BIT, gl::NEAREST);
    Fetcher::new(format, SIDE).fetch(texture)
}

fn draw_blend_and_resolve(seen: &mut Readings, format: Format) {
    let (painter, target) = (Painter::new(format), Target::new(format));
    let colour = [2.0, -3.0, 1.0, 0.0];
    clear_buffer(0, format, colour);
    seen.read("cleared", target.samples()).is_all(format.stored(colour)).within(format.exactly());

    let samples = Vec::from_iter((0..SAMPLES).map(|index| format.all_stored(&format.texels(TEXELS, index as u64))));
    for (index, texels) in samples.iter().enumerate() {
        call!(glSampleMaski(0, 1u32 << index));
        enabled(gl::SAMPLE_MASK, || painter.paint(texels));
    }
    seen.read("drawn", target.samples()).is(&samples).within(format.exactly());
    let means = Vec::from_iter((0..TEXELS).map(|at| mean(&Vec::from_iter(samples.iter().map(|texels| texels[at])))));
    seen.read("resolved", resolved(target.framebuffer, format)).is(means).within(format.steps(1.0));

    target.framebuffer.bind();
    let sources = blend::sources(2 * TEXELS, 0);
    OVER.during(|| painter.paint(&sources));
    let blended = Vec::from_iter(samples.iter().map(|texels| OVER.all(format, &sources, texels)));
    seen.read("blended", target.samples()).is(blended).within(blend::tolerance(format, 2));
}

/// Covers the first column and 0.6 of the second, so that of each of its pixels the centre and two samples are in.
fn draw_edge() {
    let vertex = "void main() {
        gl_Position = vec4(vec2[](vec2(-0.2, -9), vec2(-0.2, 9), vec2(-9, 0))[gl_VertexID], 0, 1);
    }";
    Program::new(vertex, "out vec4 colour; void main() { colour = vec4(3, 0.5, 0.25, 1); }").cover(1);
}

fn renderbuffer_edges(seen: &mut Readings, format: Format) {
    let framebuffer = Framebuffer::of_renderbuffer(format, SIDE, SAMPLES).0;
    let (inside, outside) = (format.stored([3.0, 0.5, 0.25, 1.0]), format.stored([0.125, -0.5, 0.75, 0.0]));
    clear(outside);
    draw_edge();
    let row = [inside, mean(&[inside, outside]), outside, outside];
    seen.read("resolved", resolved(framebuffer, format)).is_all(row).within(format.steps(1.5));
}

/// With `GL_MULTISAMPLE` off, a pixel's centre decides for all of its samples.
fn blit_to_samples(seen: &mut Readings, format: Format) {
    let (painter, target) = (Painter::new(format), Target::new(format));
    let (first, second) = (format.texels(TEXELS, 0), format.texels(TEXELS, 1));
    Framebuffer::new(&[Texture::new(format, &first)]).blit_to(target.framebuffer, gl::COLOR_BUFFER_BIT, gl::NEAREST);
    seen.read("each sample has the pixel", target.samples()).is_all(&first).within(format.exactly());

    call!(glSampleMaski(0, 2u32));
    enabled(gl::SAMPLE_MASK, || painter.paint(&second));
    let copy = Target::new(format);
    target.framebuffer.blit_to(copy.framebuffer, gl::COLOR_BUFFER_BIT, gl::NEAREST);
    seen.read("samples are copied", copy.samples()).is([&first, &second, &first, &first]).within(format.exactly());

    let source = Framebuffer::new(&[Texture::new(format, &second)]);
    call!(glScissor(0, 0, SIDE, 1));
    enabled(gl::SCISSOR_TEST, || source.blit_to(copy.framebuffer, gl::COLOR_BUFFER_BIT, gl::NEAREST));
    let scissored = [&second[..4], &first[4..]].concat();
    seen.read("scissored", &copy.samples()[3]).is(scissored).within(format.exactly());
}

fn blit_of_depth_and_stencil_to_samples(seen: &mut Readings) {
    let (format, both) = (DEPTH24_STENCIL8, gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT);
    let depths = format.all_stored(&format.texels(TEXELS, 0));
    let source = Framebuffer::new(&[Texture::new(format, &depths)]);
    call!(glClearBufferiv(gl::STENCIL, 0, [0xA5].as_ptr()));
    let samples = Framebuffer::new(&[Texture::multisampled(format, SIDE)]);
    source.blit_to(samples, both, gl::NEAREST);
    let back = Framebuffer::new(&[Texture::blank(format, SIDE)]);
    samples.blit_to(back, both, gl::NEAREST);
    seen.read("depth", back.pixels(format)).is(depths).within(format.exactly());
    seen.read("stencil", back.stencil()).is_all(f64::from(0xA5));
}

fn alpha_to_one(seen: &mut Readings, format: Format) {
    let (painter, target) = (Painter::new(format), Target::new(format));
    let texels = format.texels(TEXELS, 0);
    let opaque = Vec::from_iter(texels.iter().map(|&[red, green, blue, _]| [red, green, blue, 1.0]));
    enabled(gl::SAMPLE_ALPHA_TO_ONE, || painter.paint(&texels));
    seen.read("on", target.samples()).is_all(&opaque).within(format.exactly());
    painter.paint(&texels);
    seen.read("off", target.samples()).is_all(&texels).within(format.exactly());

    clear([0.0; 4]);
    enabled(gl::SAMPLE_ALPHA_TO_ONE, || OVER.during(|| painter.paint(&texels)));
    seen.read("before blending", target.samples()).is_all(&opaque).within(format.steps(1.0));

    // Coverage comes from the alpha before it is replaced.
    clear([0.0; 4]);
    let alternating = [[1.0, 1.0, 1.0, 0.0], [1.0; 4]].repeat(TEXELS / 2);
    enabled(gl::SAMPLE_ALPHA_TO_ONE, || enabled(gl::SAMPLE_ALPHA_TO_COVERAGE, || painter.paint(&alternating)));
    seen.read("after coverage", target.samples()).is_all([[0.0; 4], [1.0; 4]]);

    let single = Framebuffer::new(&[Texture::blank(format, SIDE)]);
    enabled(gl::SAMPLE_ALPHA_TO_ONE, || painter.paint(&texels));
    seen.read("with one sample it does nothing", single.pixels(format)).is(&texels).within(format.exactly());
}
