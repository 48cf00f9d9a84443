//! Image loads and stores in each of GL's formats, of which ES has only 13.

use std::array;

use glow as gl;

use crate::buffers::buffer_texture;
use crate::formats::*;
use crate::pixels::Transfer;
use crate::probe::{Fetcher, Probe, Stage};
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

const SIDE: i32 = 4;
const TEXELS: usize = 16;

/// A texture's format, and another of its size that an image unit gives it.
const REINTERPRETED: [(Format, Format); 14] = [
    (RGBA8, R32UI),
    (R32UI, RGBA8),
    (R32UI, RG16),
    (RG16, R32UI),
    (RG16F, R32F),
    (RGBA8_SNORM, R32I),
    (R11F_G11F_B10F, R32UI),
    (RGB10_A2, RGBA8UI),
    (RGBA16, RG32UI),
    (RGBA16UI, RGBA16),
    (RGBA16_SNORM, RGBA16I),
    (RG32F, RGBA16UI),
    (RG8, R16UI),
    (R8, R8I),
];

pub fn scenarios() -> Vec<Scenario> {
    let formats = Vec::from_iter(PACK_FORMATS.iter().copied().filter(|format| format.image_layout().is_some()));
    assert_eq!(formats.len(), 39);
    let mut all = Vec::from_iter(for_formats!(stores, formats));
    for (own, given) in REINTERPRETED {
        all.push(Scenario::new(format!("{}_as_{}", own.name, given.name), move |seen| reinterpret(seen, own, given)));
    }
    all.extend(for_formats!(on_a_buffer, [RGBA8, R8, RG16, RGBA16, RG32F, R8UI, RG16I]));
    all.extend(for_formats!(on_a_long_buffer, [R32UI, R32I]));
    all.extend(for_formats!(layers_and_levels, [RG16, RGBA16_SNORM, R11F_G11F_B10F]));
    all.extend(for_formats!(mipmaps_of_what_was_stored, [R8, RG16F, R11F_G11F_B10F, RGB10_A2, RGBA16, RG8_SNORM]));
    all.extend(scenarios![volume_is_cleared_whole, no_format_for_formats_in_turn]);
    all
}

/// Texels that the format must round or clamp, and has too few channels for.
fn awkward_texels(format: Format) -> Vec<Texel> {
    let mut texels = format.texels(TEXELS, 0);
    // A quarter of a step out from zero, since GL lets a float round either to the nearest or towards zero.
    let nudged = |texel: Texel, steps: f64| -> Texel {
        array::from_fn(|at| match format.bits[at] {
            0 | 32 => texel[at],
            _ => texel[at] + steps * format.step_at(at, texel[at]) * texel[at].signum(),
        })
    };
    for (index, texel) in texels.iter_mut().enumerate().filter(|_| !format.is_integer()) {
        *texel = nudged(*texel, if format.is_normalised() && index % 2 == 1 { -0.25 } else { 0.25 });
    }
    let (low, high) = match format.kind {
        Kind::Int => (-70_000.0, 70_000.0),
        Kind::Uint => (0.0, 70_000.0),
        _ => (-3.0, 5.0),
    };
    texels[..2].copy_from_slice(&[[low, high, low, high], [high, low, high, low]]);
    texels
}

fn image(format: Format, unit: u32, qualifier: &str, shape_and_name: &str) -> String {
    let layout = format.image_layout().unwrap();
    format!("layout({layout}, binding = {unit}) {qualifier} uniform {}image{shape_and_name};\n", format.prefix())
}

/// Declares `texels`, and `store`, which runs the statements with `i`, its `index` and its `texel`.
fn store_function(format: Format, statements: &str) -> String {
    let prefix = format.prefix();
    format!(
        "uniform {prefix}vec4 texels[16];
        int store(ivec2 i) {{ int index = i.y * 4 + i.x; {prefix}vec4 texel = texels[index]; {statements} return 0; }}"
    )
}

fn run_stores(probe: &Probe, format: Format, texels: &[Texel]) {
    probe.program.set_texels("texels", format, texels);
    probe.run(0);
    call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
}

fn stores(seen: &mut Readings, format: Format) {
    let (fetcher, texels) = (Fetcher::new(format, SIDE), awkward_texels(format));
    let stored = format.all_stored(&texels);
    let declarations = [
        image(format, 0, "", "2D declared"),
        format!("layout(binding = 1) writeonly uniform {}image2D bare;", format.prefix()),
        store_function(format, "imageStore(declared, i, texel); imageStore(bare, i, texel);"),
    ];
    for stage in [Stage::Fragment, Stage::Compute] {
        let probe =
            Probe::in_stage(stage, format, SIDE, &declarations.concat(), &["store(i)", "imageLoad(declared, i)"]);
        let textures = [0, 1].map(|unit| {
            let texture = Texture::blank(format, SIDE);
            texture.bind_image(unit, format);
            texture
        });
        run_stores(&probe, format, &texels);
        for (texture, how) in textures.into_iter().zip(["with a format", "with none"]) {
            texture.bind_image(0, format);
            seen.read(format!("{stage:?}, {how}, loaded"), probe.run(1)).is(&stored).within(format.as_loaded());
            seen.read(format!("{stage:?}, {how}, sampled"), fetcher.fetch(texture))
                .is(&stored)
                .within(format.exactly());
        }
    }
}

/// With no format in the shader, the unit's decides at each dispatch.
fn no_format_for_formats_in_turn(seen: &mut Readings) {
    let declarations =
        format!("writeonly uniform image2D bare; {}", store_function(RGBA32F, "imageStore(bare, i, texel);"));
    let probe = Probe::in_stage(Stage::Compute, RGBA32F, SIDE, &declarations, &["store(i)"]);
    let fetcher = Fetcher::new(RGBA32F, SIDE);
    for format in [RGBA8, RGBA16, RG16F, R8_SNORM, RGBA32F, RGBA16] {
        let (texture, texels) = (Texture::blank(format, SIDE), awkward_texels(format));
        texture.bind_image(0, format);
        run_stores(&probe, format, &texels);
        seen.read(format.name, fetcher.fetch(texture)).is(format.all_stored(&texels)).within(format.exactly());
    }
}

fn reinterpret(seen: &mut Readings, own: Format, given: Format) {
    let declarations = [
        image(given, 0, "readonly", "2D source"),
        image(given, 1, "writeonly", "2D destination"),
        format!("{0}vec4 copy(ivec2 i) {{ {0}vec4 texel = imageLoad(source, i);", given.prefix()),
        "imageStore(destination, i, texel); return texel; }".into(),
    ];
    let probe = Probe::in_stage(Stage::Compute, given, SIDE, &declarations.concat(), &["copy(i)"]);
    let texels = own.texels(TEXELS, 0);
    let (source, destination) = (Texture::new(own, &texels), Texture::blank(own, SIDE));
    source.bind_image(0, given);
    destination.bind_image(1, given);
    let loaded = seen.read("loaded", probe.run(0)).within(given.as_loaded());
    if let (Some(from), Some(to)) = (Transfer::own(own), Transfer::own(given)) {
        loaded.is(to.decode(&from.encode(&texels)));
    }
    call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
    let fetcher = Fetcher::new(own, SIDE);
    seen.read("stored back", fetcher.fetch(destination)).is(own.all_stored(&texels)).within(own.exactly());
    seen.read("the source is unchanged", fetcher.fetch(source)).is(own.all_stored(&texels)).within(own.exactly());
}

/// The buffer's bytes are in the texture's own format, whatever reads them.
fn on_a_buffer(seen: &mut Readings, format: Format) {
    let declarations = [
        image(format, 0, "", "Buffer texels_image"),
        format!("uniform {}samplerBuffer s;", format.prefix()),
        store_function(format, "imageStore(texels_image, index, texel);"),
    ];
    let expressions = [
        "store(i)",
        "imageLoad(texels_image, i.y * 4 + i.x)",
        "texelFetch(s, i.y * 4 + i.x)",
        "imageSize(texels_image)",
    ];
    let probe = Probe::in_stage(Stage::Compute, format, SIDE, &declarations.concat(), &expressions);
    let (transfer, old) = (Transfer::own(format).unwrap(), format.texels(TEXELS, 1));
    let mut bytes = transfer.encode(&old);
    let texture = buffer_texture(format.internal, &bytes);
    call!(glBindImageTexture(0, texture, 0, 0u8, 0, gl::READ_WRITE, format.internal));
    seen.read("loaded", probe.run(1)).is(format.all_stored(&old)).within(format.as_loaded());
    seen.read("size", probe.run(3)).is_all(TEXELS as f64);

    let texels = awkward_texels(format);
    run_stores(&probe, format, &texels);
    seen.read("stored, then sampled", probe.run(2)).is(format.all_stored(&texels)).within(format.exactly());
    call!(glGetBufferSubData(gl::TEXTURE_BUFFER, 0isize, bytes.len(), bytes.as_mut_ptr()));
    seen.read("the buffer", transfer.decode(&bytes)).is(format.all_stored(&texels)).within(format.exactly());
}

/// Atomic functions work past a phone's 65,536 texels, within a range, and on an array of images.
fn on_a_long_buffer(seen: &mut Readings, format: Format) {
    let (skipped, kept) = (1024, 70_000);
    let declarations = image(format, 0, "coherent", "Buffer counts[2]");
    let at = format!("counts[int(p.x < 9.0)], {} + i.y * 4 + i.x", kept - 16);
    let one = if format.internal == gl::R32I { "-1" } else { "1u" };
    let expressions =
        [format!("imageAtomicMin({at}, {one})"), format!("imageLoad({at}).r"), "imageSize(counts[1])".into()];
    let probe = Probe::in_stage(Stage::Compute, format, SIDE, &declarations, &expressions);
    let short = buffer_texture(format.internal, &[0; 64]);
    call!(glBindImageTexture(0, short, 0, 0u8, 0, gl::READ_WRITE, format.internal));
    let words = Vec::from_iter(0..80_000u32);
    let long = buffer_texture(format.internal, bytemuck::cast_slice(&words));
    let buffer = test_support::gl::integer(gl::TEXTURE_BUFFER);
    call!(glTexBufferRange(gl::TEXTURE_BUFFER, format.internal, buffer, skipped * 4isize, kept * 4isize));
    call!(glBindImageTexture(1, long, 0, 0u8, 0, gl::READ_WRITE, format.internal));

    let reds = |texels: Vec<Texel>| Vec::from_iter(texels.iter().map(|texel| texel[0]));
    let old = Vec::from_iter((skipped + kept - 16..skipped + kept).map(|word| word as f64));
    seen.read("what the atomics found", reds(probe.run(0))).is(old);
    call!(glMemoryBarrier(gl::SHADER_IMAGE_ACCESS_BARRIER_BIT));
    seen.read("what they left", reds(probe.run(1))).is_all(if format.internal == gl::R32I { -1.0 } else { 1.0 });
    seen.read("size", reds(probe.run(2))).is_all(kept as f64);
}

/// The texture has one level when it first becomes an image, as a pack's colour buffers have.
fn mipmaps_of_what_was_stored(seen: &mut Readings, format: Format) {
    let store = store_function(format, "imageStore(target, i, texel);");
    let declarations = format!("{}{store} uniform sampler2D s;", image(format, 0, "writeonly", "2D target"));
    let probe = Probe::in_stage(Stage::Compute, format, SIDE, &declarations, &["store(i)", "textureLod(s, p, 1.0)"]);
    let texture = Texture::blank(format, SIDE);
    for frame in 0..3 {
        let texels = vec![format.texels(1, frame)[0]; TEXELS];
        texture.bind_image(0, format);
        run_stores(&probe, format, &texels);
        texture.generate_mipmaps();
        texture.filter(gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST);
        seen.read(format!("frame {frame}"), probe.run(1)).is(format.all_stored(&texels)).within(format.steps(1.0));
    }
}

/// A pack clears its voxels every frame.
fn volume_is_cleared_whole(seen: &mut Readings) {
    let volume = Texture::random(Shape::Volume, R16UI, SIDE);
    let mut texels = R16UI.all_stored(&R16UI.texels(64, 0));
    call!(glClearTexSubImage(
        volume.name,
        0,
        0,
        0,
        1,
        SIDE,
        SIDE,
        2,
        gl::RED_INTEGER,
        gl::UNSIGNED_INT,
        [7u32].as_ptr()
    ));
    texels[TEXELS..3 * TEXELS].fill([7.0, 0.0, 0.0, 1.0]);
    seen.read("two slices", volume.image(0)).is(texels);
    call!(glClearTexImage(volume.name, 0, gl::RED_INTEGER, gl::UNSIGNED_INT, [9u32].as_ptr()));
    seen.read("all", volume.image(0)).is_all([9.0, 0.0, 0.0, 1.0]);
    seen.read("the next level", volume.image(1)).is(R16UI.all_stored(&R16UI.texels(8, 1)));
}

/// A store to one layer of level 1 leaves the rest alone.
fn layers_and_levels(seen: &mut Readings, format: Format) {
    let texels = awkward_texels(format);
    for shape in [Shape::Array, Shape::Volume] {
        let declarations = [
            image(format, 0, "writeonly", &format!("{} whole", shape.suffix())),
            image(format, 1, "writeonly", "2D one_layer"),
            store_function(format, "imageStore(whole, ivec3(i, 2), texel); imageStore(one_layer, i, texel);"),
        ];
        let probe = Probe::in_stage(Stage::Compute, format, SIDE, &declarations.concat(), &["store(i)"]);
        let texture = Texture::random(shape, format, 2 * SIDE);
        call!(glBindImageTexture(0, texture.name, 1, 1u8, 0, gl::WRITE_ONLY, format.internal));
        call!(glBindImageTexture(1, texture.name, 1, 0u8, 1, gl::WRITE_ONLY, format.internal));
        run_stores(&probe, format, &texels);

        let [first, second] = [0, 1].map(|level| texture.image(level));
        let (untouched, mut written) = (format.texels(first.len(), 0), format.texels(second.len(), 1));
        written[TEXELS..3 * TEXELS].copy_from_slice(&texels.repeat(2));
        let name = shape.suffix();
        seen.read(format!("{name}, level 0"), first).is(format.all_stored(&untouched)).within(format.exactly());
        seen.read(format!("{name}, level 1"), second).is(format.all_stored(&written)).within(format.exactly());
    }
}
