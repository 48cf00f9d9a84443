//! OptiFine and Iris shader packs.

use crate::{BROKEN, COMPUTE, FRAGMENT, Sandbox, VERTEX};

/// A pack named `pack` whose `final.fsh` is `fragment`, with `files` in its `shaders` folder.
pub fn pack(fragment: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[("pack/shaders/final.vsh", VERTEX), ("pack/shaders/final.fsh", fragment)]);
    files.iter().for_each(|(name, text)| sandbox.write(&format!("pack/shaders/{name}"), text));
    sandbox
}

/// A fragment shader that starts with `head`, and writes `VALUE`.
pub fn writing_value(head: &str) -> String {
    format!("#version 330\n{head}\nout vec4 colour;\nvoid main() {{ colour = vec4(VALUE); }}\n")
}

#[track_caller]
pub fn assert_writes(sandbox: &Sandbox, flags: &str, value: &str) {
    sandbox.run(&format!("translate pack -o out {flags}")).exits(0);
    let essl = sandbox.read("out/final.frag");
    assert!(essl.contains(&format!("vec4({value})")), "{essl}");
}

pub fn zip_pack(sandbox: &Sandbox, name: &str, rename: impl Fn(&str) -> String) {
    sandbox.write_zip(name, sandbox.tree("pack").into_iter().map(|(name, bytes)| (rename(&name), bytes)));
}

#[test]
fn a_pack_is_the_same_as_a_folder_and_as_any_zip() {
    let sandbox = Sandbox::with_examples();
    std::fs::rename(sandbox.path().join("examples/pack"), sandbox.path().join("pack")).unwrap();
    zip_pack(&sandbox, "plain.zip", str::to_owned);
    zip_pack(&sandbox, "windows.ZIP", |name| name.replace('/', "\\"));
    let nested = sandbox.tree("pack").into_iter().flat_map(|(name, bytes)| {
        [(format!("__MACOSX/shaders/._{}", name.replace('/', "")), vec![0, 5]), (format!("My Pack v1.2/{name}"), bytes)]
    });
    sandbox.write_zip("nested.zip", nested);

    sandbox.run("translate pack -o wanted").exits(0).says("11 programs translated");
    for (index, input) in ["pack/shaders", "plain.zip", "windows.ZIP", "nested.zip"].into_iter().enumerate() {
        sandbox.run(&format!("translate {input} -o out{index}")).exits(0);
        assert!(sandbox.tree(format!("out{index}")) == sandbox.tree("wanted"), "{input}");
    }
}

#[test]
fn every_dimension_is_taken_and_no_library() {
    let sandbox = pack(
        FRAGMENT,
        &[
            ("final.csh", COMPUTE),
            ("world-1/deferred4_a.csh", COMPUTE),
            ("moon/setup.csh", COMPUTE),
            ("dimension.properties", "dimension.moon = space:moon"),
            ("program/composite.fsh", BROKEN),
        ],
    );
    sandbox.run("expand pack -o out").exits(0);
    assert_eq!(
        sandbox.names("out"),
        "final.frag final.vert final_cs.comp moon/setup_cs.comp world-1/deferred4_a_cs.comp"
    );
}

#[test]
fn several_packs_get_a_folder_each() {
    let sandbox = pack(FRAGMENT, &[]);
    zip_pack(&sandbox, "packs/other.v2.zip", str::to_owned);
    sandbox.write_zip("packs/textures.zip", [("assets/stone.png".to_owned(), vec![1])]);
    sandbox.run("expand pack packs/other.v2.zip -o named").exits(0);
    assert_eq!(sandbox.names("named"), "other.v2/final.frag other.v2/final.vert pack/final.frag pack/final.vert");
    sandbox.run("expand packs -o found").exits(0);
    assert_eq!(sandbox.names("found"), "other.v2/final.frag other.v2/final.vert");
    sandbox.run("check packs/textures.zip").exits(1).says("no `shaders` folder");
}

#[test]
fn includes_start_at_the_shaders_folder_or_beside_their_file() {
    let sandbox = pack(
        &writing_value("  #include \"/lib/deep/a.glsl\" // why\n//#include \"absent.glsl\""),
        &[
            ("lib/deep/a.glsl", "#include \"../b.glsl\"\n# include \"./c.glsl\"\n#define VALUE B + C"),
            ("lib/b.glsl", "#define B 2.0 // no line end"),
            ("lib/deep/c.glsl", "#include \"/lib/b.glsl\"\n#define C 5.0"),
        ],
    );
    assert_writes(&sandbox, "", "7.0");
    sandbox.run("check pack/shaders/final.fsh pack/shaders/final.vsh").exits(0);
}

#[test]
fn included_files_may_be_saved_in_any_way() {
    let sandbox = pack(&writing_value("#include \"a.glsl\""), &[("b.glsl", "\u{FEFF}#define B 2.0\r\n")]);
    sandbox.write("pack/shaders/a.glsl", b"\xEF\xBB\xBF#include \"b.glsl\"\r// caf\xE9\r#define VALUE B + 1.0\0");
    assert_writes(&sandbox, "", "3.0");
}

#[test]
fn a_late_version_moves_to_the_top() {
    let files =
        [("body.glsl", "#version 330 /* a\ncomment */\nout vec4 colour; void main() { colour = vec4(VALUE); }")];
    assert_writes(&pack("#define VALUE __VERSION__\n#include \"body.glsl\"", &files), "--strict", "330.0");
}

#[test]
fn the_standard_macros_are_defined_and_can_be_overridden() {
    let head = "#if defined IS_IRIS && defined IRIS_FEATURE_SSBO && !defined IRIS_FEATURE_CUSTOM_IMAGES
        #define VALUE MC_VERSION + MC_RENDER_STAGE_SUN
        #endif";
    let sandbox = pack(&writing_value(head), &[("shaders.properties", "iris.features.optional = \\\r\n  SSBO\r\n")]);
    assert_writes(&sandbox, "", "12105.0");
    assert_writes(&sandbox, "-D MC_VERSION=11605", "11609.0");
}

#[test]
fn options_are_set_with_macros() {
    let head = "#define QUALITY 1 // [1 2 3]
        //#define EXTRA
        #ifdef EXTRA
        #define VALUE QUALITY * 10
        #else
        #define VALUE QUALITY
        #endif";
    let sandbox = pack(&writing_value(head), &[]);
    assert_writes(&sandbox, "", "1.0");
    assert_writes(&sandbox, "-D QUALITY=3 -D EXTRA --strict", "30.0");
}

#[test]
fn the_loader_supplies_what_a_pack_leaves_out() {
    let terrain = "#version 130
        #ifndef DISTANT_HORIZONS
        #error
        #endif
        uniform mat4 projectionMatrix;
        void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(vaPosition, dhMaterialId); }";
    let lone = "#version 120\nvoid main() { gl_FragColor = gl_Color * gl_TexCoord[0]; }";
    let sandbox = pack(FRAGMENT, &[("dh_terrain.vsh", terrain), ("composite.fsh", lone)]);
    sandbox.run("translate pack -o out").exits(0);
    let reflection = sandbox.read("out/dh_terrain.json");
    assert!(reflection.contains("\"projectionMatrix\"") && reflection.contains("gl_ModelViewMatrix"), "{reflection}");
    assert!(sandbox.names("out").contains("composite.vert"));

    sandbox.run("expand pack -o expanded").exits(0);
    sandbox.run("translate expanded -o again").exits(0);
    assert!(sandbox.tree("again") == sandbox.tree("out"));
}

#[test]
fn programs_that_the_loader_leaves_alone_may_fail() {
    let properties = "program.composite.enabled = BLOOM && !FAST
        # if you like
        #if QUALITY < 2
            program.world1/composite1.enabled = false
        #else
            program.composite2.enabled = false
        #endif";
    let options = "#define BLOOM\n#define FAST\n#define QUALITY 1 // [1 2]\n#define VALUE 1.0";
    let sandbox = pack(
        &writing_value(options),
        &[
            ("shaders.properties", properties),
            ("composite.fsh", BROKEN),
            ("world1/composite1.fsh", BROKEN),
            ("gbuffers_of_some_mod.fsh", BROKEN),
        ],
    );
    let ran = sandbox.run("check pack").exits(0).says("1 program translated, 0 failed, 3 skipped");
    ran.says("skipped composite (shaders.properties switches it off)")
        .says("skipped gbuffers_of_some_mod (Iris loads no");
    sandbox.run("check pack -D QUALITY=2").exits(1).says("failed world1/composite1");
    sandbox.write("pack/shaders/final.fsh", writing_value(&options.replace("#define FAST", "//#define FAST")));
    sandbox.run("check pack").exits(1).says("failed composite: ");
}

#[test]
fn programs_of_other_folders_and_of_absent_mods_may_fail() {
    let files = [("world0/final.fsh", FRAGMENT), ("world0/dh_water.fsh", BROKEN), ("world0/composite.vsh", BROKEN)];
    let sandbox = pack(BROKEN, &files);
    sandbox.write("pack/shaders/world0/final.vsh", VERTEX);
    (sandbox.run("check pack").exits(0))
        .says("skipped final (Iris takes no dimension's programs from this folder)")
        .says("skipped world0/composite (Iris loads no program that lacks a fragment shader)")
        .says("skipped world0/dh_water (Iris loads it only with Distant Horizons");
    sandbox.run("check pack -D DISTANT_HORIZONS").exits(1).says("failed world0/dh_water");
    sandbox.write("pack/shaders/dimension.properties", "dimension.world0 = minecraft:overworld");
    sandbox.run("check pack").exits(1).says("failed final");
}

#[test]
fn a_function_that_nothing_names_is_deleted_as_in_iris() {
    let head = "struct S { float x; };\nlayout(std140) uniform B { float y; };\n\
                float[2] unused(S s, Absent a) { if (true) { return missing; } }\nfloat used() { return 2.0; }\n#define VALUE used()";
    let sandbox = pack(&writing_value(head), &[]);
    sandbox.run("check pack --strict").exits(0);
    sandbox.write("plain.frag", writing_value(head));
    sandbox.run("check plain.frag").exits(1).says("`Absent` is not a type");
    // Iris looks once, so a call from a deleted function keeps it.
    sandbox.write("pack/shaders/final.fsh", writing_value(&format!("{head}\nvoid caller() {{ unused(); }}")));
    sandbox.run("check pack").exits(1).says("`Absent` is not a type");
}

#[test]
fn varyings_of_different_types_are_converted_as_in_iris() {
    let reading = |ty: &str| writing_value(&format!("in {ty} uv;\n#define VALUE uv"));
    let sandbox = pack(&reading("vec4"), &[]);
    sandbox.run("translate pack -o out").exits(0);
    assert!(sandbox.read("out/final.vert").contains("out vec4 uv;"));
    sandbox.write("pack/shaders/final.fsh", reading("float"));
    sandbox.run("check pack").exits(1).says("`float uv` does not match");
}

#[test]
fn biomes_weather_and_colour_spaces_have_macros() {
    let head =
        "#define VALUE CAT_DESERT + PPT_SNOW * 100 + COLOR_SPACE_REC2020 * 1000 + int(BIOME_PLAINS == BIOME_RIVER)\0";
    assert_writes(
        &pack(&writing_value(head), &[("shaders.properties", "supportsColorCorrection = true")]),
        "",
        "3212.0",
    );
}

#[test]
fn errors_point_into_the_packs_own_files_once() {
    let fragment = writing_value("#include \"/lib/a.glsl\"");
    let library = "\u{FEFF}#include \"b.glsl\"\r\n\r\nfloat f() { return missing; }\r\n";
    let files = [("composite.fsh", &*fragment), ("lib/a.glsl", library), ("lib/b.glsl", "\n\n#define VALUE f()\n")];
    let sandbox = pack(&fragment, &files);
    let ran = sandbox.run("check pack").exits(1).says("failed final: pack/shaders/lib/a.glsl:3:20").says("2 failed");
    assert_eq!(ran.err.matches("3 │ float f() { return missing; }\n").count(), 1, "{}", ran.err);

    sandbox.write("pack/shaders/lib/a.glsl", "\n\n\n");
    zip_pack(&sandbox, "pack.zip", str::to_owned);
    sandbox.run("check pack.zip").exits(1).says("pack.zip/shaders/final.fsh:4:29");
}

#[test]
fn a_missing_include_is_an_error_even_in_a_dead_branch() {
    pack("#version 330\n#if 0\n#include \"gone.glsl\"\n#endif", &[])
        .run("check pack")
        .exits(1)
        .says("final.fsh:3:1: cannot include \"gone.glsl\": the pack has no such file");
}

#[test]
fn an_include_may_step_out_of_the_shaders_folder_and_back_in() {
    for target in ["/../shaders/lib/value.glsl", "../shaders/lib/value.glsl"] {
        let head = format!("#include \"{target}\"");
        assert_writes(&pack(&writing_value(&head), &[("lib/value.glsl", "#define VALUE 3.0")]), "", "3.0");
    }
}

#[test]
fn the_ids_of_entities_need_no_declaration_in_any_stage() {
    let ids = "#define VALUE entityId + blockEntityId + currentRenderedItemId";
    let vertex = "#version 120\nvoid main() { gl_Position = vec4(entityId == 3); }";
    pack(&writing_value(ids), &[("final.vsh", vertex)]).run("check pack").exits(0);
}

#[test]
fn includes_never_leave_the_pack() {
    for target in ["../outside.glsl", "/../outside.glsl", "lib/../../../outside.glsl", "..\\outside.glsl"] {
        let sandbox = pack(&writing_value(&format!("#include \"{target}\"")), &[]);
        sandbox.write("pack/outside.glsl", "#define VALUE 1.0");
        sandbox.write("outside.glsl", "#define VALUE 1.0");
        zip_pack(&sandbox, "pack.zip", str::to_owned);
        sandbox.run("check pack").exits(1).says("it lies outside the pack");
        sandbox.run("check pack.zip").exits(1).says("it lies outside the pack");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_pack() {
    let sandbox = pack(&writing_value("#include \"link.glsl\""), &[("real.glsl", "#define VALUE 4.0")]);
    sandbox.write("outside.glsl", "#define VALUE 1.0");
    let link = sandbox.path().join("pack/shaders/link.glsl");
    std::os::unix::fs::symlink("real.glsl", &link).unwrap();
    assert_writes(&sandbox, "", "4.0");
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("../../outside.glsl", &link).unwrap();
    sandbox.run("check pack").exits(1).says("a link to a file outside the pack");
}

#[test]
fn cycles_are_spelled_out() {
    pack("#include \"a.glsl\"", &[("a.glsl", "#include \"lib/b.glsl\""), ("lib/b.glsl", "\n#include \"/a.glsl\"")])
        .run("check pack")
        .exits(1)
        .says("lib/b.glsl:2:1")
        .says("cycle: a.glsl -> lib/b.glsl -> a.glsl");
}

#[test]
fn depth_count_and_size_are_limited() {
    let chain = |length: usize, copies: usize, last: &str| {
        let sandbox = pack("#include \"0.glsl\"", &[(&format!("{length}.glsl"), last)]);
        for level in 0..length {
            sandbox.write(
                &format!("pack/shaders/{level}.glsl"),
                format!("#include \"{}.glsl\"\n", level + 1).repeat(copies),
            );
        }
        sandbox
    };
    chain(40, 1, FRAGMENT).run("check pack").exits(0);
    chain(100, 1, FRAGMENT).run("check pack").exits(1).says("nested more than 64 deep");
    chain(40, 2, "").run("check pack").exits(1).says("more than 20000 includes");
    chain(6, 2, &"/".repeat(1 << 20)).run("check pack").exits(1).says("larger than 32 MiB");
    chain(0, 1, &"x".repeat(17 << 20)).run("check pack").exits(1).says("larger than 16 MiB");
}
