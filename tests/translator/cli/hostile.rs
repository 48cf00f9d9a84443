//! Inputs that try to leave their folder, to steer the terminal, or to use up memory.

use crate::{FRAGMENT, Sandbox, VERTEX};

fn write_pack_zip(sandbox: &Sandbox, name: &str, files: &[(&str, &str)]) {
    let program = [("final.vsh", VERTEX), ("final.fsh", FRAGMENT)];
    let entries = program.iter().chain(files).map(|(name, text)| (format!("shaders/{name}"), text.as_bytes().to_vec()));
    sandbox.write_zip(name, entries);
}

#[test]
fn no_entry_of_a_zip_is_written_outside_the_output() {
    for command in ["translate", "expand"] {
        let sandbox = Sandbox::with(&[]);
        let files = [
            ("dimension.properties", "dimension... = up"),
            ("../composite.vsh", VERTEX),
            ("..\\deferred.vsh", VERTEX),
            ("world0/../../prepare.vsh", VERTEX),
        ];
        write_pack_zip(&sandbox, "pack.zip", &files);
        sandbox.run(&format!("{command} pack.zip -o deep/out")).exits(0).says("1 program ");
        assert!(sandbox.tree("deep").keys().all(|name| name.starts_with("out/final.")), "{}", sandbox.names("deep"));
    }
}

#[test]
fn no_name_of_a_pack_leads_outside_the_output() {
    let sandbox = Sandbox::with(&[]);
    write_pack_zip(&sandbox, "...zip", &[]);
    write_pack_zip(&sandbox, "other.zip", &[]);
    sandbox.run("translate ...zip other.zip -o out").exits(1).says("leads out of the output folder");
    assert_eq!(sandbox.names("."), "...zip other.zip");
}

#[cfg(unix)]
#[test]
fn neither_a_linked_folder_nor_a_link_in_a_zip_reaches_outside_the_pack() {
    let including = format!("{FRAGMENT}#include \"lib/secret.glsl\"");
    let sandbox = Sandbox::with(&[
        ("pack/shaders/final.fsh", &including),
        ("outside/secret.glsl", "#error hidden"),
        ("outside/final.fsh", "#error hidden"),
    ]);
    for link in ["lib", "world0"] {
        std::os::unix::fs::symlink("../../outside", sandbox.path().join("pack/shaders").join(link)).unwrap();
    }
    let ran = sandbox.run("check pack").exits(1).says("2 failed");
    assert_eq!(ran.out.matches("a link to a file outside the pack").count(), 2, "{}", ran.out);

    let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path().join("pack.zip")).unwrap());
    zip.add_symlink("shaders/final.fsh", "../outside/final.fsh", zip::write::SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap();
    sandbox.run("check pack.zip").exits(1).says("the pack has no such file");
}

#[test]
fn names_and_messages_cannot_steer_the_terminal() {
    let sandbox = Sandbox::with(&[]);
    let name = "a\u{1b}[2J\nb\u{9b}\".fsh";
    let files = [
        (name, "#error \u{1b}]0;title\u{7}"),
        ("composite.fsh", "#include \"\u{1b}[31m\""),
        ("deferred.fsh", "#error \u{1b}c"),
    ];
    write_pack_zip(&sandbox, "pack.zip", &files);
    sandbox.write("plain/\u{1b}[1m.frag", "#error");
    for flags in ["", "--device all"] {
        let ran = sandbox.run(&format!("check pack.zip plain {flags}")).exits(1).says("a\u{FFFD}[2J\u{FFFD}b");
        let said = ran.out + &ran.err;
        assert!(!said.contains(|character: char| character.is_control() && character != '\n'), "{said:?}");
    }
    let report = sandbox.run("check pack.zip --json").exits(1).json();
    assert_eq!(report["programs"][0]["name"], name.strip_suffix(".fsh").unwrap());
}

#[test]
fn a_zip_unpacks_only_so_far() {
    let sandbox = Sandbox::with(&[]);
    let switches = "#define A\n".repeat(1_600_000);
    write_pack_zip(&sandbox, "pack.zip", &[("composite.fsh", &switches)]);
    // `final` is small, and a thread of its own would finish it before the large file is read.
    for jobs in [1, 2] {
        let ran = sandbox.run(&format!("check pack.zip --jobs {jobs}")).exits(1);
        ran.says("failed final").says("the pack's sources are larger than 256 MiB");
    }
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_refused() {
    let sandbox = Sandbox::with(&[]);
    std::os::unix::fs::symlink("/dev/zero", sandbox.path().join("a.frag")).unwrap();
    sandbox.run("check a.frag").exits(1).says("it is larger than 64 MiB");
}

#[test]
fn a_rule_is_found_under_any_number_of_conditions() {
    let idle = "#if 1 / 0\nslider = A\n#else\n#endif\n";
    let properties = format!(
        "#endif\n{idle}{}program.composite.enabled = false\n",
        "#if 1\niris.features.optional = A\n".repeat(50_000)
    );
    let sandbox = Sandbox::with(&[]);
    write_pack_zip(&sandbox, "pack.zip", &[("shaders.properties", &properties), ("composite.fsh", "#error")]);
    sandbox.run("check pack.zip").exits(0).says("skipped composite (shaders.properties switches it off)");
}
