//! Images, atomics, atomic counters, shared variables and barriers.

use glslate::{Stage, TranslateError, TranslateOptions};

use crate::harness::{Case, compute, fragment};

const ATOMICS: [&str; 7] = ["Add", "Min", "Max", "And", "Or", "Xor", "Exchange"];

/// Each atomic on `target`, whose last arguments are made by `operand`.
fn each_atomic(family: &str, target: &str, operands: [&str; 2]) -> String {
    let [a, b] = operands;
    let plain = ATOMICS.map(|name| format!("put({family}{name}({target}, {a})); put({family}Add({target}, {b}));\n"));
    let swaps = format!(
        "{family}Exchange({target}, {a}); put({family}CompSwap({target}, {b}, {b}));
         put({family}CompSwap({target}, {a}, {b})); put({family}Add({target}, {a}));\n"
    );
    plain.concat() + &swaps
}

#[test]
fn atomics_on_buffers() {
    let body = each_atomic("atomic", "signed_one", ["w_a", "-p_b"])
        + &each_atomic("atomic", "cells[two].pair.y", ["w_c", "p_d"]);
    compute(
        "struct Cell { float pad; uvec2 pair; }; uniform int w_a, p_b; uniform uint w_c, p_d;
         layout(std430, binding = 1) coherent buffer Data { int signed_one; Cell cells[]; };",
        &body,
    )
    .check();
}

#[test]
fn atomics_on_shared_variables() {
    let body = each_atomic("atomic", "lone", ["w_a", "-p_b"]) + &each_atomic("atomic", "list[one]", ["w_c", "p_d"]);
    compute(
        "shared int lone; shared uint list[3]; uniform int w_a, p_b; uniform uint w_c, p_d;",
        &format!("lone = 5; list[1] = 0x80000005u;\n{body}put(lone); put(list[1]);"),
    )
    .check();
}

#[test]
fn atomics_on_images() {
    let body = each_atomic("imageAtomic", "ints, ivec2(two, 1)", ["w_a", "-p_b"])
        + &each_atomic("imageAtomic", "uints, ivec3(1, 2, one)", ["w_c", "p_d"]);
    compute(
        "layout(r32i, binding = 1) uniform iimage2D ints; layout(r32ui, binding = 2) uniform uimage3D uints;
         uniform int w_a, p_b; uniform uint w_c, p_d;",
        &body,
    )
    .check();
}

/// ESSL has it, but SPIRV-Cross cannot write it.
#[test]
fn exchanging_a_float_texel_is_refused_for_essl() {
    let declaration = "layout(r32f, binding = 1) uniform image2D floats;";
    let translation =
        compute(declaration, "put(imageAtomicExchange(floats, ivec2(1), 2.5));").essl_may_lack_it().check();
    let refusal = translation.program.to_essl(&TranslateOptions::default()).unwrap_err();
    assert!(matches!(refusal, TranslateError::Unsupported { .. }), "{refusal}");
}

#[test]
fn images_of_every_shape() {
    let shapes = [
        ("image1D", "three"),
        ("image2D", "ivec2(5, two)"),
        ("image3D", "ivec3(5, two, 3)"),
        ("image2DRect", "ivec2(5, two)"),
        ("imageCube", "ivec3(5, two, 4)"),
        ("imageBuffer", "three"),
        ("image1DArray", "ivec2(5, two)"),
        ("image2DArray", "ivec3(5, 1, two)"),
        ("imageCubeArray", "ivec3(5, two, 9)"),
    ];
    let texels = [("", "r32f"), ("i", "r32i"), ("u", "r32ui")].into_iter().cycle();
    for ((shape, at), (prefix, format)) in shapes.into_iter().zip(texels) {
        compute(
            &format!("layout({format}, binding = 1) coherent uniform {prefix}{shape} picture;"),
            &format!(
                "put(imageSize(picture)); put(imageLoad(picture, {at}));
                 imageStore(picture, {at}, {prefix}vec4(three + 200)); memoryBarrierImage();
                 put(imageLoad(picture, {at})); put(imageLoad(picture, {at} - 1));"
            ),
        )
        .check();
    }
}

#[test]
fn images_with_four_channels() {
    compute(
        "layout(rgba32f, binding = 0) readonly uniform image2D source;
         layout(rgba32f, binding = 1) writeonly uniform image2D target;
         layout(rgba8, binding = 2) writeonly restrict uniform image2D bytes;
         layout(rgba32i, binding = 3) writeonly uniform iimage2D ints;
         layout(rgba32ui, binding = 4) readonly uniform uimage2D list[2];",
        "vec4 texel = imageLoad(source, ivec2(6, three)); put(texel);
         imageStore(target, ivec2(two, 1), texel.wzyx); imageStore(bytes, ivec2(7, 0), texel);
         imageStore(ints, ivec2(0, 3), -ivec4(imageLoad(list[1], ivec2(1)) + imageLoad(list[0], ivec2(2))));",
    )
    .check();
}

#[test]
fn image_forms_that_essl_lacks() {
    let cases = [
        (
            "layout(binding = 1) writeonly uniform image2D picture;",
            "imageStore(picture, ivec2(two), vec4(1, 2, 3, 4));",
        ),
        (
            "layout(rgba32f, binding = 1) uniform image2D picture;",
            "imageStore(picture, ivec2(two), imageLoad(picture, ivec2(1)) + 1.0);",
        ),
    ];
    for (declaration, body) in cases {
        compute(declaration, body).essl_may_lack_it().check();
    }
}

#[test]
fn atomic_counters() {
    compute(
        "layout(binding = 0) uniform atomic_uint first; layout(binding = 0) uniform atomic_uint second;
         layout(binding = 0, offset = 16) uniform atomic_uint list[3];
         layout(binding = 1, offset = 4) uniform atomic_uint other;
         uint twice(atomic_uint counter) { atomicCounterIncrement(counter); return atomicCounterIncrement(counter); }",
        "put(atomicCounterIncrement(first)); put(atomicCounter(first));
         put(atomicCounterDecrement(second)); put(atomicCounter(second));
         put(atomicCounterIncrement(list[two])); put(atomicCounterDecrement(list[0])); put(twice(other));",
    )
    .check();
}

#[test]
fn atomic_counter_arithmetic() {
    let calls =
        ATOMICS.into_iter().chain(["Subtract"]).map(|name| format!("put(atomicCounter{name}ARB(counter, p_a));\n"));
    compute(
        "#extension GL_ARB_shader_atomic_counter_ops : require
         layout(binding = 0, offset = 8) uniform atomic_uint counter; uniform uint p_a;",
        &(calls.collect::<String>() + "put(atomicCounterCompSwapARB(counter, 0u, 7u));"),
    )
    .essl_may_lack_it()
    .check();
}

#[test]
fn fragments_count_themselves() {
    fragment(
        "layout(early_fragment_tests) in; layout(binding = 0) uniform atomic_uint count;
         layout(std430, binding = 1) buffer Sums { uint columns[4]; };",
        "atomicCounterIncrement(count); atomicAdd(columns[int(gl_FragCoord.x)], uint(gl_FragCoord.y) + 1u);",
    )
    .check();
}

#[test]
fn invocations_share_memory_across_a_barrier() {
    let source = "#version 430
        layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
        const uint COUNT = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
        layout(std430, binding = 1) buffer Sums { uvec2 sums[]; };
        shared uint partial[COUNT]; shared uint arrivals;
        void wait() { memoryBarrierShared(); groupMemoryBarrier(); barrier(); }
        void main() {
            uint me = gl_LocalInvocationIndex;
            uint group = gl_WorkGroupID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x;
            if (me == 0u) arrivals = 0u;
            partial[me] = gl_GlobalInvocationID.x * 100u + gl_GlobalInvocationID.y * 10u + gl_LocalInvocationID.z;
            wait();
            atomicAdd(arrivals, 1u);
            for (uint stride = COUNT / 2u; stride > 0u; stride /= 2u) {
                if (me < stride) partial[me] += partial[me + stride];
                wait();
            }
            memoryBarrier(); memoryBarrierBuffer(); memoryBarrierAtomicCounter();
            sums[group * COUNT + me] = uvec2(partial[COUNT - 1u - me], arrivals);
        }";
    Case::default().shader(Stage::Compute, source).check();
}
