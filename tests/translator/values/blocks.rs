//! Uniform and storage blocks. Each word of a buffer tells its offset, so a wrong layout gives a wrong value.

use crate::harness::{MATRICES, compute};

const STRUCTS: &str = "struct Small { float x; }; struct Mixed { vec2 a; bool b; vec3 c; mat2 m; Small s[2]; int i; };";
const MEMBERS: &str = "float f; vec2 v2; vec3 v3; int after_v3; bool b; bvec3 b3; uvec4 u4; float floats[3];
    vec2 pairs[2]; vec3 triples[2]; bool flags[4]; Small small; float after_small; Mixed mixes[2]; ivec2 grid[2][3];
    mat3 matrices[2]; uint last;";
const READS: &str = "put(f); put(v2); put(v3); put(after_v3); put(b); put(b3); put(u4); put(floats[two]);
    put(pairs[one]); put(triples[one]); put(triples[1][two]); put(small.x); put(after_small);
    for (int i = zero; i < 4; i++) put(flags[i]);
    put(mixes[one].a); put(mixes[one].b); put(mixes[0].c); put(mixes[one].m); put(mixes[one].s[one].x);
    put(grid[one][two]); put(matrices[one]); put(matrices[one][two]); put(last);
    Mixed whole = mixes[one]; put(whole.b); put(whole.m); put(whole.s[1].x); put(whole.i); put(whole == mixes[1]);
    float list[3] = floats; put(list[one]); bool truths[4] = flags; put(truths[three]);";
const WRITES: &str = "f = 1.0; v2.y = 2.0; v3.zx = vec2(3, 4); after_v3 = 5; u4[two] = 6u; floats[one] += 7.0;
    pairs = vec2[](vec2(8), vec2(9)); triples[one] = vec3(10, 11, 12); small = Small(13.0);
    mixes[one].m[one] = vec2(14, 15); mixes[zero].s = Small[](Small(16.0), Small(17.0)); grid[one] = grid[0];
    matrices[one] = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9); matrices[0][one][two] = 18.0; last++;
    b = no; b3 = bvec3(no); flags[two] = no; mixes[0].b = no;";

fn block(layout: &str, members: &str) -> String {
    format!("{STRUCTS}\n{layout} Data {{ {members} }};")
}

#[test]
fn std140_uniform_block() {
    compute(&block("layout(std140) uniform", MEMBERS), READS).check();
}

#[test]
fn row_major_uniform_block() {
    compute(&block("layout(std140, row_major, binding = 2) uniform", MEMBERS), READS).check();
}

#[test]
fn std430_storage_block() {
    compute(&block("layout(std430, binding = 1) buffer", MEMBERS), &format!("{READS}\n{WRITES}")).check();
}

#[test]
fn std140_row_major_storage_block() {
    compute(&block("layout(std140, row_major, binding = 1) buffer", MEMBERS), &format!("{READS}\n{WRITES}")).check();
}

#[test]
fn every_matrix_in_both_orders() {
    for layout in ["layout(std140) uniform", "layout(std430, binding = 1) buffer"] {
        let (members, body): (String, String) = MATRICES
            .map(|ty| {
                let members = format!("{ty} by_column_{ty}; layout(row_major) {ty} by_row_{ty};\n");
                (members, format!("put(by_column_{ty}); put(by_row_{ty}); put(by_row_{ty}[one]);\n"))
            })
            .into_iter()
            .unzip();
        compute(&block(layout, &members), &body).check();
    }
}

#[test]
fn one_struct_in_several_layouts() {
    let declarations = format!(
        "{STRUCTS}
         layout(std140) uniform A {{ Mixed wide; layout(row_major) Mixed turned; }};
         layout(std430, binding = 1) buffer B {{ Mixed tight[2]; }};
         shared Mixed common_one; uniform Mixed loose;
         vec2 column(Mixed m) {{ return m.m[1] + m.s[1].x; }}"
    );
    compute(
        &declarations,
        "put(column(wide)); put(column(turned)); put(column(tight[one])); put(column(loose));
         common_one = turned; put(column(common_one)); put(wide == turned); put(column(yes ? tight[0] : wide));
         Mixed copy = turned; copy.b = no; tight[one] = copy; put(tight[1].m);",
    )
    .check();
}

#[test]
fn a_stored_bool_reads_back() {
    compute(
        "layout(std430, binding = 1) buffer Data { bool b; bvec4 v; };",
        "b = yes; v = bvec4(no, yes, no, yes); v.x = b; v[three] = no; put(b); put(v); put(any(v)); put(b == v.y);
         b = false; v = bvec4(false);",
    )
    .check();
}

#[test]
fn named_instances_and_arrays_of_blocks() {
    compute(
        "layout(std140) uniform Camera { mat4 view; vec3 eye; } camera;
         layout(std140, binding = 3) uniform Light { vec4 colour; float range[2]; } lights[3];
         layout(std430, binding = 2) buffer Bin { uint count; vec2 items[4]; } bins[2];
         layout(std430, row_major) buffer;
         layout(binding = 5) readonly restrict buffer Defaults { float pad[3]; mat2x3 m; } defaults;",
        "put(camera.view * vec4(1, 0, 0, 0)); put(camera.eye);
         put(lights[0].colour); put(lights[two].range[one]); put(lights[1].range[0]); put(lights.length());
         bins[1].items[two] = bins[0].items[one]; bins[0].count = 3u; put(defaults.m);",
    )
    .check();
}

#[test]
fn unsized_arrays_have_the_length_of_their_buffer() {
    compute(
        "struct Item { vec3 at; float size; ivec2 cell; };
         layout(std430, binding = 1) buffer Items { uint count; Item items[]; };
         layout(std140, binding = 2) buffer Wide { vec4 head; float tail[]; } wide;
         layout(std430, binding = 3) buffer Rows { float rows[][3]; };",
        "put(ivec4(items.length(), wide.tail.length(), rows.length(), rows[0].length()));
         put(items[items.length() - 1].cell); put(wide.tail[three]); put(rows[two][one]);
         items[two] = items[5]; wide.tail[one] = 1.0;",
    )
    .check();
}
