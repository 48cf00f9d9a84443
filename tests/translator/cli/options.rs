//! A pack's options, profiles and saved settings.

use serde_json::json;

use crate::packs::{assert_writes, pack, writing_value, zip_pack};
use crate::{BROKEN, Sandbox};

/// Each option gives the value some digits.
const OPTIONS: &str = "#define BLOOM
    // #define DOF // Blurs.
    #define QUALITY 1 // Of shadows. [1 2 3]
    const int shadowMapResolution = 4000; // [2000 4000]
    const int other = 1; // [1 2]
    #define UNTESTED
    #ifdef BLOOM
    const int bloom = 10;
    #else
    const int bloom = 0;
    #endif
    #ifndef DOF
    #define VALUE QUALITY + bloom + shadowMapResolution
    #else
    #define VALUE QUALITY + bloom + shadowMapResolution + 100
    #endif";

const PROFILES: &str = "profile.LOW = !BLOOM shadowMapResolution=2000 ABSENT !program.composite
    profile.HIGH = profile.LOW profile.HIGH BLOOM DOF \\
        QUALITY:3";

fn with_options() -> Sandbox {
    pack(&writing_value(OPTIONS), &[("shaders.properties", PROFILES)])
}

#[test]
fn switches_values_and_constants_are_set() {
    let sandbox = with_options();
    let cases = [
        ("", "4011.0"),
        ("-D BLOOM=false", "4001.0"),
        ("-U BLOOM", "4001.0"),
        ("-D DOF=false -D BLOOM=true", "4011.0"),
        ("-D DOF", "4111.0"),
        ("-D shadowMapResolution=1000 -D QUALITY=2 --strict", "1012.0"),
    ];
    cases.into_iter().for_each(|(flags, value)| assert_writes(&sandbox, flags, value));
}

#[test]
fn an_option_is_set_only_where_it_is_declared() {
    let head = "#ifdef NEVER\n#define VALUE 1 // [1 2]\n#endif\n#ifndef VALUE\n#define VALUE 7\n#endif";
    assert_writes(&pack(&writing_value(head), &[]), "-D VALUE=2", "7.0");
}

#[test]
fn what_is_no_option_is_refused_with_the_nearest() {
    let sandbox = with_options();
    sandbox.run("check pack -D BLOM").exits(2).says("no option `BLOM`; the nearest is `BLOOM`");
    sandbox.run("check pack -U quality").exits(2).says("the nearest is `QUALITY`");
    sandbox.run("check pack -D other=2").exits(2).says("no option `other`");
    sandbox.run("check pack -D BLOOM=3").exits(2).says("give it true or false");
    sandbox.run("check pack -U QUALITY").exits(2).says("is no switch");
    sandbox.run("check pack -U UNTESTED").exits(0).says("a player cannot set `UNTESTED` in Iris");
    sandbox.run("check pack -D MC_GL_VENDOR_NVIDIA").exits(0);
}

#[test]
fn a_macro_is_left_undefined() {
    let source = writing_value("#if defined IS_IRIS || defined OWN\n#error\n#endif\n#define VALUE 1.0");
    let sandbox = pack(&source, &[]);
    sandbox.run("check pack").exits(1);
    sandbox.run("check pack -U IS_IRIS").exits(0);
    sandbox.write("plain.frag", source);
    sandbox.run("check plain.frag -D OWN -U OWN").exits(0);
}

#[test]
fn profiles_set_options_and_include_each_other() {
    let sandbox = with_options();
    assert_writes(&sandbox, "--profile LOW", "2001.0");
    assert_writes(&sandbox, "--profile high", "2113.0");
    assert_writes(&sandbox, "--profile HIGH -U DOF", "2013.0");
    sandbox.run("check pack --profile ULTRA").exits(2).says("no profile `ULTRA`: it has LOW, HIGH");
    sandbox.run("translate pack -o out --profile all").exits(2);

    sandbox.write("pack/shaders/composite.fsh", BROKEN);
    sandbox.run("check pack").exits(1);
    sandbox.run("check pack --profile LOW").exits(0).says("skipped composite");
}

#[test]
fn saved_settings_are_read_beside_the_pack() {
    let sandbox = with_options();
    sandbox.write("pack.txt", "#Thu Jan 01\nDOF=true\nQUALITY=2\nGONE=1\nBLOOM=perhaps\n");
    assert_writes(&sandbox, "", "4112.0");
    assert_writes(&sandbox, "--profile LOW -D QUALITY=3", "2103.0");
    assert_writes(&sandbox, "--defaults", "4011.0");

    zip_pack(&sandbox, "other.zip", str::to_owned);
    sandbox.write("other.zip.txt", "BLOOM=false");
    sandbox.run("translate other.zip -o zipped").exits(0).says("other.zip.txt");
    assert!(sandbox.read("zipped/final.frag").contains("vec4(4001.0)"));
}

#[test]
fn options_and_profiles_are_listed() {
    let sandbox = with_options();
    let expected = "\
option               value  default  values
BLOOM                false  true     true false
DOF                  false  false    true false
QUALITY              1      1        1 2 3
shadowMapResolution  2000   4000     2000 4000

profile LOW (current): BLOOM=false shadowMapResolution=2000

profile HIGH: BLOOM=true DOF=true QUALITY=3 shadowMapResolution=2000
";
    assert_eq!(sandbox.run("options pack --profile LOW").exits(0).out, expected);
    let listed = sandbox.run("options pack --json").exits(0).json();
    assert_eq!(
        listed["options"][2],
        json!({ "name": "QUALITY", "value": "1", "default": "1", "values": ["1", "2", "3"] })
    );
    assert_eq!(listed["profiles"][1]["options"]["DOF"], "true");
    sandbox.write("plain.frag", BROKEN);
    sandbox.run("options plain.frag").exits(2).says("not one shader pack");
}
