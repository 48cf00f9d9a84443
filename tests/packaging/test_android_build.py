"""How android/build finds its tools and what it asks of cargo, with a mock NDK and a cargo that compiles nothing."""

import os
import shlex
import shutil
import unittest
import zipfile
from pathlib import Path

from common import VERSION, attempt, new_folder, run
from mock_android import ABI, BUILD, RUST_TARGET, link, make_sdk, only, script, stand_in

CLANG_TARGETS = ["aarch64-linux-android", "armv7a-linux-androideabi", "x86_64-linux-android", "i686-linux-android"]


def make_ndk(root: Path, revision: str) -> Path:
    programs = root / "toolchains/llvm/prebuilt/linux-x86_64/bin"
    for target in CLANG_TARGETS:
        script(programs / f"{target}26-clang", "echo /builtins.a")
    link(programs / "llvm-readelf", "readelf")
    (root / "source.properties").write_text(f"Pkg.Desc = Android NDK\r\nPkg.Revision = {revision}\r\n")
    return programs


class Build(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = new_folder(type(self))
        self.sdk = make_sdk(self.folder / "sdk")
        stand_in(self.folder / "built.so")
        self.mock("rustc", '[ "$2" = target-libdir ]', 'echo "$HERE/std-$4"')
        build = 'mkdir -p "$CARGO_TARGET_DIR/$7/release" && cp "$HERE/built.so" "$CARGO_TARGET_DIR/$7/release/libglslate_gl.so"'
        self.mock("cargo", '[ "$1" = rustc ]', f'printf "%s\\n" "$@" >>"$HERE/calls" && env >>"$HERE/calls" && {build}')
        (self.folder / f"std-{RUST_TARGET}").mkdir()
        self.env = {
            **only(self.sdk, self.folder),
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "CARGO_TARGET_DIR": self.folder / "target",
            "HERE": self.folder,
        }

    def mock(self, program: str, condition: str, action: str) -> None:
        real = shlex.quote(shutil.which(program) or program)
        script(self.folder / "bin" / program, f'if {condition}; then {action}; else exec {real} "$@"; fi')

    def calls(self) -> set[str]:
        """The arguments and variables that cargo was to build with."""
        return set((self.folder / "calls").read_text().splitlines())

    def failure(self, *arguments: str, **variables: str | Path | None) -> str:
        done = attempt(BUILD, *arguments, env={**self.env, **variables})
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        self.assertFalse((self.folder / "target/dist").exists())
        return done.stderr

    def test_it_builds_with_the_newest_ndk_and_packs_the_result(self) -> None:
        for revision in ["9.0.1", "26.3.11579264"]:
            make_ndk(self.sdk / "ndk" / revision, revision)
        programs = make_ndk(self.sdk / "ndk/27.2.12479018", "27.2.12479018")
        (self.sdk / "ndk/28.0.0-unfinished").mkdir()
        for version in ["9.0.0", "36.0.0-rc1"]:
            for name in ["aapt2", "zipalign", "apksigner"]:
                script(self.sdk / "build-tools" / version / name, "exit 9")

        apk = Path(run(BUILD, "--abi", ABI, cwd=self.folder, env=self.env).strip())
        self.assertEqual(apk, self.folder / f"target/dist/glslate-{VERSION}.apk")
        with zipfile.ZipFile(apk) as archive:
            self.assertEqual(archive.read(f"lib/{ABI}/libglslate_gl.so"), (self.folder / "built.so").read_bytes())
        clang, target = programs / f"{RUST_TARGET}26-clang", RUST_TARGET.replace("-", "_")
        expected = {
            "--release",
            f"CARGO_TARGET_{target.upper()}_LINKER={clang}",
            f"CXX_{target}={clang}++",
            f"CXXSTDLIB_{target}=c++_static",
            "-Clink-arg=-lc++abi",
            "-Clink-arg=/builtins.a",
            "-Clink-arg=-Wl,--no-undefined",
            "-Clink-arg=-Wl,-z,max-page-size=16384",
        }
        self.assertEqual(expected - self.calls(), set())

    def test_a_named_ndk_wins_and_each_abi_has_its_compiler(self) -> None:
        make_ndk(self.sdk / "ndk/29.0.1", "29.0.1")
        programs = make_ndk(self.folder / "my ndk", "25.2.9519653")
        (self.folder / "std-armv7-linux-androideabi").mkdir()
        # The mock gives the same file for both, which the check of the results must notice.
        message = self.failure("--abi", "armeabi-v7a", "--abi", ABI, ANDROID_NDK_HOME=self.folder / "my ndk")
        self.assertIn("two of the libraries are for one ABI", message)
        self.assertIn(f"CC_armv7_linux_androideabi={programs}/armv7a-linux-androideabi26-clang", self.calls())

    def test_it_names_what_is_missing(self) -> None:
        self.assertIn("set ANDROID_HOME", self.failure(ANDROID_HOME=None, HOME=self.folder))
        self.assertIn("ANDROID_HOME is /no/such/sdk, which is not a folder", self.failure(ANDROID_HOME="/no/such/sdk"))
        self.assertIn("sdkmanager 'build-tools;", self.failure(ANDROID_HOME=self.folder))
        self.assertIn("has no NDK: run sdkmanager 'ndk;", self.failure())
        self.assertIn("is not an NDK", self.failure(ANDROID_NDK_HOME=self.sdk))
        make_ndk(self.sdk / "ndk-bundle", "22.1.7171670")
        self.assertIn("is NDK r22, and r25 or later is needed", self.failure())

        make_ndk(self.sdk / "ndk/27.0.1", "27.0.1")
        (self.folder / f"std-{RUST_TARGET}").rmdir()
        self.assertIn("run rustup target add aarch64-linux-android\n", self.failure())
        self.assertFalse((self.folder / "calls").exists())

    def test_the_sdk_is_found_in_its_usual_place(self) -> None:
        usual = make_sdk(self.folder / "Android/Sdk")
        shutil.rmtree(usual / "platforms")
        self.assertIn(f"{usual} has no platform", self.failure(ANDROID_HOME=None, HOME=self.folder))

    def test_a_failed_build_gives_no_apk(self) -> None:
        make_ndk(self.sdk / "ndk/27.0.1", "27.0.1")
        self.mock("cargo", '[ "$1" = rustc ]', "exit 101")
        self.assertIn("cargo failed with status 101", self.failure("--abi", ABI))
