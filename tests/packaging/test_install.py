"""Each way to install glslate gives a command that works away from the checkout."""

import re
import shutil
import tarfile
import unittest
from pathlib import Path

from common import EXAMPLES, GLSLATE, ROOT, VERSION, WFLINFO, WORKSPACE, linux_package, new_folder, run

# The libGL's mark, and the entries by which libglvnd asks for a vendor.
OTHER_EXPORTS = ["GLSLATE_GL", "__egl_Main", "__glx_Main"]


def cargo(*arguments: str | Path, results: Path) -> None:
    """Reuses the checkout's dependencies. The results go elsewhere, since `cargo install` takes away what it builds."""
    folders = {"CARGO_BUILD_BUILD_DIR": WORKSPACE["build_directory"], "CARGO_TARGET_DIR": results}
    run("cargo", *arguments, "--locked", env=folders)


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.home = new_folder(cls)
        cls.env = {"XDG_CACHE_HOME": cls.home / "cache", "GLSLATE_CACHE": "off"}
        shutil.copytree(EXAMPLES, cls.home / "shaders")
        cls.expected = cls.translations(GLSLATE)
        cls.package = linux_package()

    @classmethod
    def translations(cls, glslate: Path) -> dict[Path, bytes]:
        out = new_folder(cls)
        for target in ["essl", "vulkan"]:
            run(glslate, "translate", "shaders", "--target", target, "-o", out / target, cwd=cls.home, env=cls.env)
        return {file.relative_to(out): file.read_bytes() for file in out.rglob("*") if file.is_file()}

    def assert_translates_as_the_tested_build(self, glslate: Path) -> None:
        found = self.translations(glslate)
        self.assertIn(Path("essl/game/blur.frag"), found)
        self.assertEqual([name for name in found | self.expected if found.get(name) != self.expected.get(name)], [])

    # rustc has miscompiled the parser in release builds only, which this would show.
    def test_the_linux_package_translates(self) -> None:
        self.assert_translates_as_the_tested_build(self.package / "glslate")

    def test_the_linux_package_runs_a_program_through_a_link_to_the_command(self) -> None:
        link = self.home / "glslate"
        link.symlink_to(self.package / "glslate")
        self.assertIn("renderer string: glslate (", run(link, "run", "--", *WFLINFO, cwd=self.home, env=self.env))
        [alias] = (self.home / "cache").rglob("libGL.so.1")
        self.assertEqual(alias.resolve(), self.package / "libglslate_gl.so")

    def test_the_libgl_needs_only_the_runtimes_and_exports_only_its_apis(self) -> None:
        library = self.package / "libglslate_gl.so"
        needed = set(re.findall(r"\(NEEDED\).*\[(\S+)\.so", run("readelf", "--dynamic", library)))
        runtimes = {"libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++"}
        self.assertIn("libc", needed)
        self.assertEqual([name for name in needed - runtimes if not name.startswith("ld-linux")], [])
        exports = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
        self.assertLessEqual({"glBegin", "eglGetProcAddress", "glXGetProcAddress"}, set(exports))
        self.assertEqual([name for name in exports if not re.match("e?gl[A-Z]", name)], OTHER_EXPORTS)

    def test_the_linux_package_has_the_licences(self) -> None:
        for name in ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "docs/cli.md"]:
            self.assertEqual((self.package / name).read_bytes(), (ROOT / name).read_bytes())
        third_party = (self.package / "THIRD-PARTY.txt").read_text()
        for crate in ["clap", "glam", "naga", "spirv-cross-sys"]:
            self.assertRegex(third_party, rf"\n{crate} \S+, \S*LICENSE")

    def test_cargo_install_from_the_checkout(self) -> None:
        root = new_folder(type(self))
        # The Linux package has the release profile, which takes minutes.
        cargo("install", "--debug", "--root", root, "--path", ".", results=root)
        self.assert_translates_as_the_tested_build(root / "bin/glslate")

    def test_cargo_install_from_a_git_url(self) -> None:
        root = new_folder(type(self))
        # The files as they are now, committed or not.
        repository = root / "glslate.git"
        author = {f"GIT_{role}_{part}": "test" for role in ["AUTHOR", "COMMITTER"] for part in ["NAME", "EMAIL"]}
        env = {**author, "GIT_CONFIG_GLOBAL": "/dev/null", "GIT_DIR": repository, "GIT_WORK_TREE": ROOT}
        for command in [["init"], ["add", "--all"], ["commit", "--message=Everything"]]:
            run("git", *command, env=env)
        # cargo would take any earlier build of glslate for this one. A profile that follows the files prevents that.
        units = 256 + int(run("git", "write-tree", env=env)[:6], 16)
        profile = ["--debug", f"--config=profile.dev.package.glslate.codegen-units={units}"]
        cargo("install", *profile, "--root", root, "--git", repository.as_uri(), "glslate", results=root)
        self.assert_translates_as_the_tested_build(root / "bin/glslate")

    def test_the_crate_builds_from_its_own_files(self) -> None:
        results = new_folder(type(self))
        cargo("package", "--allow-dirty", "--package", "glslate", results=results)
        with tarfile.open(results / f"package/glslate-{VERSION}.crate") as crate:
            top_level = {name.split("/")[1] for name in crate.getnames()}
        self.assertLessEqual({"Cargo.lock", "LICENSE-APACHE", "LICENSE-MIT", "README.md"}, top_level)
        self.assertEqual(top_level & {"android", "capi", "shim", "tests"}, set())
