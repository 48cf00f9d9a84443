//! Everything that a shader pack does with a format, for every format that Iris lets it name.

use std::array;

use glow as gl;

use crate::blend::{self, ADD, EXTREMES, OVER, SUBTRACT};
use crate::context::enabled;
use crate::formats::*;
use crate::framebuffers::{Framebuffer, clear, clear_buffer, masked, merged};
use crate::pixels::Transfer;
use crate::probe::{Fetcher, Probe, Stage};
use crate::programs::Painter;
use crate::scenario::{Reading, Readings, Scenario};
use crate::textures::{Shape, Texture};

const SIDE: i32 = Painter::SIDE;
const TEXELS: usize = Painter::TEXELS;
const MASK: [bool; 4] = [true, false, true, false];

pub fn scenarios() -> Vec<Scenario> {
    let scenario = |&format: &Format| Scenario::new(format.name, move |seen| Subject::new(seen, format).try_all());
    PACK_FORMATS.iter().map(scenario).collect()
}

/// A format under test, with the programs that all of its steps share.
struct Subject<'a> {
    seen: &'a mut Readings,
    format: Format,
    painter: Painter,
    fetcher: Fetcher,
    /// What a texture holds before a step.
    old: Vec<Texel>,
    /// What a step writes.
    new: Vec<Texel>,
}

impl<'a> Subject<'a> {
    fn new(seen: &'a mut Readings, format: Format) -> Self {
        let (painter, fetcher) = (Painter::new(format), Fetcher::new(format, SIDE));
        Self { seen, format, painter, fetcher, old: format.texels(TEXELS, 1), new: format.texels(TEXELS, 2) }
    }

    fn try_all(mut self) {
        let format = self.format;
        self.upload();
        self.clear_texture();
        self.copy_image();
        if !format.is_integer() {
            self.filter("filter", Texture::new(format, &self.old), &self.old.clone());
            self.mipmaps();
        }
        // GL cannot draw to a shared exponent.
        if format == RGB9_E5 {
            return;
        }
        self.draw();
        self.clear();
        self.convert();
        if !format.is_integer() {
            self.draw_non_finite();
            self.blend();
        }
        if let Some(layout) = format.image_layout() {
            self.image(&layout);
        }
    }

    /// A texture of the old texels, bound for drawing.
    fn target(&self) -> (Texture, Framebuffer) {
        let texture = Texture::new(self.format, &self.old);
        (texture, Framebuffer::new(&[texture]))
    }

    /// Requires a shader to see exactly what the texture's format makes of these texels.
    fn holds(&mut self, label: &str, texture: Texture, texels: &[Texel]) -> &mut Reading {
        let format = texture.format;
        self.seen.read(label, self.fetcher.fetch(texture)).is(format.all_stored(texels)).within(format.exactly())
    }

    /// The ends of each channel's range, and for a format that clamps, values beyond them.
    fn extremes(&self) -> Vec<Texel> {
        let value = |index: usize, channel: usize| {
            let (least, greatest) = self.format.range(if self.format.bits[channel] == 0 { 0 } else { channel });
            match self.format.is_integer() {
                true => [least, greatest, 0.0, 1.0][(index + channel) % 4],
                false => [5.0, -3.0, 1.0, -1.0, 0.0, 1024.0, -1.25, 1.25][(index + channel) % 8],
            }
        };
        (0..TEXELS).map(|index| array::from_fn(|channel| value(index, channel))).collect()
    }

    fn upload(&mut self) {
        let (format, old, new) = (self.format, self.old.clone(), self.new.clone());
        let texture = Texture::new(format, &old);
        self.holds("upload", texture, &old);
        self.seen.read("glGetTexImage", texture.image(0)).is(format.all_stored(&old)).within(format.exactly());

        let transfer = Transfer::own(format).unwrap_or(Transfer::wide(format));
        let top = transfer.encode(&new[8..]);
        call!(glTexSubImage2D(gl::TEXTURE_2D, 0, 0, 2, SIDE, 2, transfer.layout, transfer.scalar as u32, top.as_ptr()));
        let both = [&old[..8], &new[8..]].concat();
        self.holds("glTexSubImage2D in its own type", texture, &both);
        let image = texture.image_as(0, transfer);
        self.seen.read("glGetTexImage in its own type", image).is(format.all_stored(&both)).within(format.exactly());

        // A shared exponent would round the small channels beside a large one.
        if format != RGB9_E5 {
            let extremes = self.extremes();
            self.holds("upload of extremes", Texture::new(format, &extremes), &extremes);
        }
    }

    fn draw(&mut self) {
        let (format, old, new) = (self.format, self.old.clone(), self.new.clone());
        let (texture, framebuffer) = self.target();
        self.painter.paint(&new);
        self.holds("draw", texture, &new);
        let stored = format.all_stored(&new);
        self.seen.read("draw, glReadPixels", framebuffer.pixels(format)).is(&stored).within(format.exactly());
        if let Some(transfer) = Transfer::own(format) {
            let pixels = transfer.read_pixels([SIDE; 2]);
            self.seen.read("draw, glReadPixels in its own type", pixels).is(&stored).within(format.exactly());
        }
        self.seen.read("draw, glGetTexImage", texture.image(0)).is(&stored).within(format.exactly());

        framebuffer.bind();
        masked(MASK, || self.painter.paint(&old));
        self.holds("masked draw", texture, &merged(MASK, &old, &new));

        let extremes = self.extremes();
        framebuffer.bind();
        self.painter.paint(&extremes);
        self.holds("draw of extremes", texture, &extremes);
    }

    fn draw_non_finite(&mut self) {
        let (texture, framebuffer) = self.target();
        let infinities = [[f64::INFINITY; 4], [f64::NEG_INFINITY; 4]].repeat(TEXELS / 2);
        self.painter.paint(&infinities);
        self.holds("draw of infinity", texture, &infinities);

        framebuffer.bind();
        let nans = [[f64::NAN; 4]; TEXELS];
        self.painter.paint(&nans);
        if self.format.is_normalised() {
            // GL does not say which value it becomes.
            let (least, greatest) = self.format.range(0);
            let texels = self.fetcher.fetch(texture);
            let in_range = texels.iter().flatten().map(|value| f64::from((least..=greatest).contains(value)));
            self.seen.read("draw of NaN is in range", Vec::from_iter(in_range)).is_all(1.0);
        } else {
            self.holds("draw of NaN", texture, &nans);
        }
    }

    fn blend(&mut self) {
        let (format, old) = (self.format, self.old.clone());
        for (blend, layers) in [(OVER, 1), (OVER, 3), (ADD, 3), (SUBTRACT, 1), (EXTREMES, 1)] {
            let (texture, _) = self.target();
            let sources = blend::sources(TEXELS * layers, 3);
            blend.during(|| self.painter.paint(&sources));
            let label = format!("blend {}, {layers} deep", blend.name);
            self.holds(&label, texture, &blend.all(format, &sources, &old)).within(blend::tolerance(format, layers));
        }
        let (texture, _) = self.target();
        let sources = blend::sources(TEXELS, 4);
        masked(MASK, || OVER.during(|| self.painter.paint(&sources)));
        let blended = merged(MASK, &OVER.all(format, &sources, &old), &old);
        self.holds("masked blend", texture, &blended).within(blend::tolerance(format, 1));
    }

    fn clear(&mut self) {
        let (format, new, extreme) = (self.format, self.new.clone(), self.extremes()[0]);
        let (texture, framebuffer) = self.target();
        for (what, colour) in [("extremes", extreme), ("a colour", new[0])] {
            framebuffer.bind();
            clear_buffer(0, format, colour);
            self.holds(&format!("glClearBuffer to {what}"), texture, &[colour; TEXELS]);
        }

        framebuffer.bind();
        call!(glScissor(0, 0, SIDE, 1));
        enabled(gl::SCISSOR_TEST, || masked(MASK, || clear_buffer(0, format, new[1])));
        let mut cleared = [new[0]; TEXELS];
        cleared[..4].fill(merged(MASK, &new[1..], &new)[0]);
        self.holds("masked and scissored glClearBuffer", texture, &cleared);

        if !format.is_integer() {
            for (what, colour) in [("extremes", extreme), ("a colour", new[2])] {
                framebuffer.bind();
                clear(colour);
                self.holds(&format!("glClear to {what}"), texture, &[colour; TEXELS]);
            }
        }
    }

    fn clear_texture(&mut self) {
        let (texture, colour) = (Texture::new(self.format, &self.old), self.new[3]);
        let transfer = Transfer::wide(self.format);
        let bytes = transfer.encode(&[colour]);
        call!(glClearTexImage(texture.name, 0, transfer.layout, transfer.scalar as u32, bytes.as_ptr()));
        self.holds("glClearTexImage", texture, &[colour; TEXELS]);
    }

    /// Samples at the corners between texels, where each is a quarter of the result.
    fn filter(&mut self, label: &str, texture: Texture, texels: &[Texel]) {
        let probe = Probe::new(SIDE, "uniform sampler2D s;", &["texture(s, (p + 0.5) / 4.0)"]);
        texture.filter(gl::LINEAR, gl::LINEAR);
        let stored = self.format.all_stored(texels);
        let at = |x: usize, y: usize| stored[y % 4 * 4 + x % 4];
        let corner = |(x, y)| mean(&[at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)]);
        let means = Vec::from_iter((0..TEXELS).map(|index| corner((index % 4, index / 4))));
        self.seen.read(label, probe.run(0)).is(means).within(self.format.steps(2.0));
    }

    fn mipmaps(&mut self) {
        let format = self.format;
        let probe = Probe::new(2, "uniform sampler2D s; uniform float lod;", &["textureLod(s, p / 2.0, lod)"]);
        let texture = Texture::new(format, &self.old);
        texture.generate_mipmaps();
        texture.filter(gl::LINEAR_MIPMAP_LINEAR, gl::LINEAR);
        let second = halved(&format.all_stored(&self.old));
        let third = halved(&second)[0];
        self.seen.read("generated level 1", texture.image(1)).is(&second).within(format.steps(2.0));
        self.seen.read("generated level 2", texture.image(2)).is(third).within(format.steps(3.0));
        probe.program.set_float("lod", 1.5);
        let between = Vec::from_iter(second.iter().map(|&texel| mean(&[texel, third])));
        self.seen.read("sample between levels", probe.run(0)).is(between).within(format.steps(3.0));
    }

    fn image(&mut self, layout: &str) {
        let (format, prefix, old, new) = (self.format, self.format.prefix(), self.old.clone(), self.new.clone());
        let declarations = format!(
            "layout({layout}, binding = 0) readonly uniform {prefix}image2D source;
            layout({layout}, binding = 1) writeonly uniform {prefix}image2D destination;
            uniform {prefix}vec4 texels[16];
            {prefix}vec4 exchange(ivec2 i) {{
                imageStore(destination, i, texels[i.y * 4 + i.x]);
                return imageLoad(source, i);
            }}"
        );
        let probe = Probe::in_stage(Stage::Fragment, format, SIDE, &declarations, &["exchange(i)"]);
        let (source, (destination, framebuffer)) = (Texture::new(format, &old), self.target());
        source.bind_image(0, format);
        destination.bind_image(1, format);
        probe.program.set_texels("texels", format, &new);
        self.seen.read("imageLoad", probe.run(0)).is(format.all_stored(&old)).within(format.as_loaded());
        call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
        self.holds("imageStore", destination, &new);
        let image = destination.image(0);
        self.seen.read("imageStore, glGetTexImage", image).is(format.all_stored(&new)).within(format.exactly());

        if !format.is_integer() {
            self.filter("filter after imageStore", destination, &new);
            let sources = blend::sources(TEXELS, 5);
            framebuffer.bind();
            OVER.during(|| self.painter.paint(&sources));
            self.holds("blend after imageStore", destination, &OVER.all(format, &sources, &new))
                .within(blend::tolerance(format, 1));
        }
        let drawn = format.texels(TEXELS, 6);
        framebuffer.bind();
        self.painter.paint(&drawn);
        destination.bind_image(0, format);
        source.bind_image(1, format);
        self.seen.read("imageLoad after a draw", probe.run(0)).is(format.all_stored(&drawn)).within(format.as_loaded());
    }

    /// Blits and `glCopyTexSubImage2D`, to and from other formats.
    fn convert(&mut self) {
        let format = self.format;
        let mut pairs = vec![(format, format), (format, format.widest()), (format.widest(), format)];
        if !format.is_integer() && format.bits[0] >= 8 {
            let other = if format == RGBA16 { RGBA8 } else { RGBA16 };
            pairs.extend([(format, other), (other, format)]);
        }
        for (from, to) in pairs {
            // GL does not say what becomes of an integer that does not fit.
            let texels = if format.is_integer() { self.new.clone() } else { from.texels(TEXELS, 7) };
            let tolerance = if to == from || to == format.widest() { format.exactly() } else { to.steps(1.0) };
            let converted = from.all_stored(&texels);
            let source = Framebuffer::new(&[Texture::new(from, &texels)]);

            let blitted = Texture::blank(to, SIDE);
            source.blit_to(Framebuffer::new(&[blitted]), gl::COLOR_BUFFER_BIT, gl::NEAREST);
            self.holds(&format!("blit from {} to {}", from.name, to.name), blitted, &converted).within(tolerance);

            source.bind();
            let copied = Texture::blank(to, SIDE);
            call!(glCopyTexSubImage2D(gl::TEXTURE_2D, 0, 0, 0, 0, 0, SIDE, SIDE));
            let label = format!("glCopyTexSubImage2D from {} to {}", from.name, to.name);
            self.holds(&label, copied, &converted).within(tolerance);
        }
    }

    fn copy_image(&mut self) {
        let (format, old, new) = (self.format, self.old.clone(), self.new.clone());
        let copy = |from: Texture, to: Texture, rows: i32| {
            let flat = Shape::Flat as u32;
            call!(glCopyImageSubData(from.name, flat, 0, 0, 0, 0, to.name, flat, 0, 0, 0, 0, SIDE, rows, 1));
        };
        let (source, destination) = (Texture::new(format, &new), Texture::new(format, &old));
        copy(source, destination, 2);
        self.holds("glCopyImageSubData", destination, &[&new[..8], &old[8..]].concat());

        // The bits are copied, so unsigned integers of the same size show them.
        let is_twin = |twin: &&Format| twin.kind == Kind::Uint && twin.texel_bits() == format.texel_bits();
        let twin = PACK_FORMATS.iter().filter(is_twin).max_by_key(|twin| twin.bits == format.bits);
        if let Some(&twin) = twin.filter(|&&twin| twin != format && format.bits[0] >= 8) {
            let bits = Texture::blank(twin, SIDE);
            copy(source, bits, SIDE);
            // Several codes of a shared exponent have one value.
            if format != RGB9_E5 {
                self.seen.read(format!("glCopyImageSubData to {}", twin.name), bits.image(0));
            }
            copy(bits, destination, SIDE);
            self.holds(&format!("glCopyImageSubData from {}", twin.name), destination, &new);
        }
    }
}
