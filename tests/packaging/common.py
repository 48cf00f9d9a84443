"""What the tests of the packages share. `tests/run` runs them, after a debug build of the workspace."""

import atexit
import functools
import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXAMPLES = ROOT / "examples/shaders"
WFLINFO = ["wflinfo", "-p", "surfaceless_egl", "-a", "gl"]

# Variables to set, or with None to remove.
Changes = Mapping[str, str | Path | None]


def attempt(*command: str | Path, cwd: Path = ROOT, env: Changes | None = None) -> subprocess.CompletedProcess[str]:
    variables = {name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    return subprocess.run(command, cwd=cwd, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def run(*command: str | Path, cwd: Path = ROOT, env: Changes | None = None) -> str:
    """The standard output of a program that must succeed."""
    done = attempt(*command, cwd=cwd, env=env)
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def new_folder(test_class: type[unittest.TestCase]) -> Path:
    """An empty folder outside the checkout, with a space in its path. It lasts as long as the class's tests."""
    folder = tempfile.TemporaryDirectory(prefix="glslate test ")
    test_class.addClassCleanup(folder.cleanup)
    return Path(folder.name).resolve()


@functools.cache
def linux_package() -> Path:
    """The Linux package, built once and unpacked outside the checkout, with a space in its path."""
    folder = tempfile.TemporaryDirectory(prefix="glslate test ")
    atexit.register(folder.cleanup)
    home = Path(folder.name).resolve()
    run(ROOT / "packaging/linux", "dist", cwd=home)
    [archive] = (home / "dist").iterdir()
    run("tar", "-xzf", archive, cwd=home)
    return home / archive.name.removesuffix(".tar.gz")


WORKSPACE = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))
VERSION: str = next(package["version"] for package in WORKSPACE["packages"] if package["name"] == "glslate")
TARGET = Path(WORKSPACE["target_directory"])
GLSLATE = TARGET / "debug/glslate"
