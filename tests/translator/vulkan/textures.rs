//! Textures and images that the driver holds in another shape or format than the shader declares.

use glslate::emulation::{Filter, Filters, ImageEmulation, OwnUniform, SamplerEmulation};
use glslate::reflect::ImageFormat;
use glslate::vulkan::Source;
use glslate::vulkan::ash::vk;
use glslate::{Device, GlState, Stage, TranslateOptions};
use test_support::vulkan::gl::{Target, open_gpu};

use crate::rig::{FIRST_SLOT, FLOATS, Rig, assert_near, covering, disassembly, state, validate};

fn as_2d() -> GlState {
    state(|state| state.emulation.one_d_as_2d = true)
}

fn folded() -> SamplerEmulation {
    let mut sampler = SamplerEmulation::default();
    sampler.is_folded = true;
    sampler
}

#[test]
fn one_dimensional_samplers_read_one_row() {
    let program = covering(
        "uniform sampler1D s; uniform sampler1DArray a; out vec4 c;
        void main() {
            c.x = textureOffset(s, 0.375, 1).r + 100 * texelFetch(s, 3, 0).r;
            c.y = textureGrad(a, vec2(0.625, 2), 0.0, 0.0).r + 100 * texelFetchOffset(a, ivec2(0, 1), 0, 1).r;
            c.zw = vec2(textureSize(s, 0) + textureQueryLod(s, 0.5).x, dot(textureSize(a, 0), vec2(10, 1)));
        }",
    );
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, as_2d());
    let texel = |[x, _, layer]: [u32; 3]| [(x + 10 * layer) as f32; 4];
    rig.texture(FIRST_SLOT, (Target::D2, FLOATS), [4, 1, 1], texel);
    rig.texture(FIRST_SLOT + 1, (Target::D2Array, FLOATS), [4, 1, 3], texel);
    rig.cover();
    assert_eq!(rig.pixel(0, 0), [302.0, 1122.0, 4.0, 43.0]);
}

#[test]
fn a_one_dimensional_shadow_sampler_and_image_have_one_row() {
    let program = covering(
        "uniform sampler1DShadow s; layout(r32f) uniform image1DArray i; out vec4 c;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy);
            imageStore(i, at, imageLoad(i, at) * 2);
            c.xy = vec2(texture(s, vec3(0.25, 9, 0.5)), texture(s, vec3(0.75, 9, 0.5)));
            c.zw = vec2(imageLoad(i, at).r, imageSize(i).y);
        }",
    );
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, as_2d());
    let depths = rig.texture(FIRST_SLOT, (Target::D2, vk::Format::D16_UNORM), [2, 1, 1], |[x, ..]| [x as f32; 4]);
    depths.sampling.compare_op = vk::CompareOp::LESS;
    let texel = |[x, _, layer]: [u32; 3]| [(x + 10 * layer) as f32; 4];
    rig.texture(FIRST_SLOT + 1, (Target::D2Array, vk::Format::R32_SFLOAT), [8, 1, 9], texel);
    rig.cover();
    assert_eq!(rig.pixel(3, 5), [0.0, 1.0, 106.0, 9.0]);
}

#[test]
fn folded_buffers_have_their_own_texels_and_lengths() {
    let program = covering(
        "uniform samplerBuffer s[2]; uniform int one = 1; out vec4 c;
        void main() { c = vec4(texelFetch(s[one], 2050).xy, textureSize(s[0]), textureSize(s[one])); }",
    );
    let gpu = open_gpu();
    let slots = [FIRST_SLOT, FIRST_SLOT + 1];
    let mut rig =
        Rig::new(&gpu, &program, state(|state| state.emulation.samplers = slots.map(|slot| (slot, folded())).into()));
    for slot in slots {
        rig.texture(slot, (Target::D2, FLOATS), [2048, 2, 1], |[x, y, _]| {
            [(y * 2048 + x) as f32, slot as f32, 0.0, 0.0]
        });
        rig.set(OwnUniform::TextureLevels(slot), &[3000 + slot]);
    }
    rig.cover();
    assert_eq!(rig.pixel(0, 0), [2050.0, 2.0, 3001.0, 3002.0]);
}

#[test]
fn an_array_is_indexed_at_run_time_beside_one_that_is_split() {
    let program = covering(
        "uniform sampler2D filtered[2], plain[2]; buffer Block { float value; } blocks[2];
        uniform int one = 1; out vec4 c;
        void main() {
            c = vec4(texture(filtered[one], vec2(0)).r, texture(plain[one], vec2(0)).r, blocks[one].value, 1);
        }",
    );
    let mut sampler = SamplerEmulation::default();
    sampler.filters = Some(Filters { magnify: Filter::Linear, minify: Filter::Linear, mipmap: None });
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, state(|state| state.emulation.samplers.push((FIRST_SLOT + 1, sampler))));
    for slot in FIRST_SLOT..FIRST_SLOT + 4 {
        rig.texture(slot, (Target::D2, FLOATS), [1; 3], |_| [slot as f32; 4]);
    }
    rig.store(Source::StorageBlock(0), &[5f32.to_bits()]);
    rig.store(Source::StorageBlock(1), &[6f32.to_bits()]);
    rig.cover();
    assert_eq!(rig.pixel(0, 0), [2.0, 4.0, 6.0, 1.0]);
}

#[test]
fn buffer_images_are_words_of_storage_buffers() {
    let program = covering(
        "layout(rg8ui) uniform uimageBuffer pairs; layout(r32i) uniform iimageBuffer sums[2]; out vec4 c;
        void main() {
            imageAtomicAdd(sums[1], 0, -1);
            if (gl_FragCoord.xy != vec2(0.5)) return;
            imageStore(pairs, 1, uvec4(0xAB, 300, 0, 0));
            imageStore(pairs, 3, uvec4(1));
            c = vec4(imageLoad(pairs, 2).xyw, imageSize(pairs));
        }",
    );
    let (gpu, slots) = (open_gpu(), [FIRST_SLOT, FIRST_SLOT + 1, FIRST_SLOT + 2]);
    let mut rig = Rig::new(&gpu, &program, state(|state| state.emulation.buffer_images = slots.into()));
    slots.into_iter().for_each(|slot| rig.store(Source::BufferImage(slot), &[100, 0x0403_0201, 0x0807_0605]));
    rig.set(OwnUniform::FirstWord(slots[0]), &[1]);
    rig.set(OwnUniform::TextureLevels(slots[0]), &[3]);
    rig.set(OwnUniform::TextureLevels(slots[2]), &[1]);
    rig.cover();
    assert_eq!(rig.pixel(0, 0), [5.0, 6.0, 1.0, 3.0]);
    assert_eq!(rig.words(Source::BufferImage(slots[0])), [100, 0xFFAB_0201, 0x0807_0605]);
    assert_eq!(rig.words(Source::BufferImage(slots[2]))[0], 100 - 64);
}

#[test]
fn an_image_reinterprets_the_bits_of_its_texture() {
    let program = covering("layout(r32ui) uniform uimage2D i; out vec4 c; void main() { c = imageLoad(i, ivec2(0)); }");
    let image = ImageEmulation { texture: ImageFormat::Rg16, held_as: ImageFormat::Rgba16ui };
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, state(|state| state.emulation.images.push((FIRST_SLOT, image))));
    rig.texture(FIRST_SLOT, (Target::D2, vk::Format::R16G16B16A16_UINT), [1; 3], |_| [5.0, 2.0, 7.0, 7.0]);
    rig.cover();
    assert_near(rig.pixel(0, 0), [131_077.0, 0.0, 0.0, 1.0]);
}

#[test]
fn an_image_without_an_entry_is_declared_in_its_own_or_its_bound_format() {
    let program = covering(
        "layout(rg16) uniform image2D own; writeonly uniform uimage2D bound;
        void main() { imageStore(bound, ivec2(0), uvec4(imageLoad(own, ivec2(0)))); }",
    );
    let state = state(|state| state.image_formats.push((FIRST_SLOT + 1, ImageFormat::R8ui)));
    let device = Device::default().without_vulkan_feature("shaderStorageImageWriteWithoutFormat");
    let spirv = program.to_spirv(&TranslateOptions::default().device(device).gl_state(state)).unwrap();
    validate(&spirv);
    let code = disassembly(&spirv, Stage::Fragment);
    assert!(code.contains("%float 2D 0 0 0 2 Rg16\n") && code.contains("%uint 2D 0 0 0 2 R8ui\n"), "{code}");
}
