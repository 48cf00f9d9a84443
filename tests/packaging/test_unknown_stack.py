"""On Android `stacker` does not know the thread's stack, and maps a new one at each outermost call."""

import unittest

from common import GLSLATE, HERE, attempt, new_folder, run


class UnknownStack(unittest.TestCase):
    def test_a_longer_shader_maps_no_more_stacks(self) -> None:
        folder = new_folder(type(self))
        run("cc", "-shared", "-fPIC", HERE / "unknown_stack.c", "-o", folder / "unknown_stack.so")

        def stacks(functions: int) -> int:
            lines = ["#version 430", "#define TWICE(x) (x + x)", "buffer B { float sum; };"]
            lines += [f"void f{index}() {{ sum += TWICE({index}.0); }}" for index in range(functions)]
            lines += ["void main() {", *(f"f{index}();" for index in range(functions)), "}"]
            (folder / "sum.comp").write_text("\n".join([*lines, "layout(local_size_x = 1) in;"]))
            env = {"LD_PRELOAD": "./unknown_stack.so", "GLSLATE_CACHE": "off"}
            done = attempt(GLSLATE, "check", "sum.comp", cwd=folder, env=env)
            self.assertEqual(done.returncode, 0, done.stderr)
            return done.stderr.count("new stack")

        self.assertGreater(stacks(1), 0)
        self.assertEqual(stacks(100), stacks(1))
