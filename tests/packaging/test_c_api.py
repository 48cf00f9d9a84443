"""C and C++ programs build against the unpacked Linux package, by its pkg-config file, and run."""

import re
import shlex
import unittest
from pathlib import Path

from common import HERE, VERSION, linux_package, new_folder, run

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
VALGRIND = ["valgrind", "--quiet", "--error-exitcode=1", "--leak-check=full"]
# The first lets the second name Mesa's driver, which is unloaded before leaks are looked for.
BESIDE_MESA = ["--keep-debuginfo=yes", f"--suppressions={HERE / 'c_api/valgrind.supp'}"]
# Mesa's driver that generates no code, so that valgrind has only the program to look at.
SOFTPIPE = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "softpipe", "DRAW_USE_LLVM": "0"}


def symbols(*arguments: str | Path) -> set[str]:
    return set(run("nm", "--defined-only", "--format=just-symbols", *arguments).split())


class CApi(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.package = linux_package()
        cls.lib = cls.package / "lib"
        cls.work = new_folder(cls)

    def pkg_config(self, *arguments: str) -> list[str]:
        return shlex.split(run("pkg-config", *arguments, env={"PKG_CONFIG_PATH": self.lib / "pkgconfig"}))

    def build(self, source: Path, *flags: str, static: bool) -> Path:
        """Links it as docs/c-api.md says. Only a program with the shared library can find that."""
        compiler = ["c++", "-std=c++11"] if source.suffix == ".cpp" else ["cc", "-std=c99"]
        if static:
            archive = self.lib / "libglslate_c.a"
            glslate = [archive, "-Wl,--as-needed", *self.pkg_config("--static", "--libs", "glslate")]
        else:
            glslate = [f"-Wl,-rpath,{self.lib}", *self.pkg_config("--libs", "glslate")]
        program = self.work / f"{source.stem}-{'static' if static else 'shared'}"
        run(*compiler, *WARNINGS, *self.pkg_config("--cflags", "glslate"), source, *glslate, *flags, "-o", program)
        return program

    def test_the_example_draws_and_is_clean_under_valgrind(self) -> None:
        example, gles = self.package / "examples/draw.c", self.pkg_config("--libs", "egl", "glesv2")
        pixel = "pixel: 51 102 0 255\n"
        self.assertEqual(run(self.build(example, *gles, static=True)), pixel)
        self.assertEqual(run(*VALGRIND, *BESIDE_MESA, self.build(example, *gles, static=False), env=SOFTPIPE), pixel)

    def test_each_call(self) -> None:
        program = self.build(HERE / "c_api/calls.c", "-pthread", *self.pkg_config("--libs", "vulkan"), static=True)
        cases = run(program).split()
        for case in cases:
            with self.subTest(case):
                run(program, case, cwd=new_folder(type(self)))
        self.assertEqual([run(program, "version").strip(), *self.pkg_config("--modversion", "glslate")], [VERSION] * 2)
        # Vulkan's driver is slow there, and is not what is tested.
        cases.remove("vulkan_device")
        # Rust's runtime keeps a block for a thread that has waited, which counts as possibly lost.
        run(*VALGRIND, "--errors-for-leak-kinds=definite,indirect", program, *cases, cwd=new_folder(type(self)))

    def test_both_libraries_link_beside_another_spirv_cross(self) -> None:
        for static in [True, False]:
            with self.subTest(static=static):
                output = run(self.build(HERE / "c_api/own_spirv_cross.cpp", "-rdynamic", static=static))
                self.assertIn("local_size_x = 7", output)
                self.assertIn("glslate made 0 calls to the host's\nthe host made 2 calls to the host's\n", output)
        # The host's names really are those of the copy in the library.
        shared_names = symbols(self.work / "own_spirv_cross-shared") & symbols(self.lib / "libglslate_c.a")
        for name in ["spvc_context_create", "CompilerGLSL7compile", "_ZTVN11spirv_cross12CompilerGLSL", "StringStream"]:
            self.assertTrue(any(name in symbol for symbol in shared_names), name)

    def test_both_libraries_export_the_header_and_nothing_else(self) -> None:
        header = (self.package / "include/glslate.h").read_text()
        declared = set(re.findall(r"^\w.*\b(glslate_\w+)\(", header, re.MULTILINE))
        self.assertIn("glslate_compile", declared)
        self.assertEqual(symbols("--dynamic", self.lib / "libglslate_c.so"), declared)
        exported = symbols("--extern-only", self.lib / "libglslate_c.a")
        self.assertEqual({name for name in exported if not name.startswith("glslate_private.")}, declared)
