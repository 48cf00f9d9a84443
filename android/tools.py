"""Finds the Android SDK and NDK, and runs programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Android 8.0, which the launchers need too.
MIN_API = 26
# Rust's standard library for Android needs it.
MIN_NDK = 25


class Failure(Exception):
    """Something that the user can put right. The message says how."""


def run(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    """Runs a program in the repository, and returns its standard output."""
    if shutil.which(command[0]) is None:
        raise Failure(f"{command[0]} is missing")
    done = subprocess.run(command, cwd=ROOT, env={**os.environ, **(environment or {})}, stdout=subprocess.PIPE)
    output = done.stdout.decode()
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed with status {done.returncode}\n{output}".rstrip())
    return output


def folder_named_by(*variables: str) -> Path | None:
    for variable in variables:
        if value := os.environ.get(variable):
            if not Path(value).is_dir():
                raise Failure(f"{variable} is {value}, which is not a folder")
            return Path(value).resolve()
    return None


def newest(folders: Iterable[Path]) -> Path | None:
    """The one whose name has the highest version. A preview, such as `36.0.0-rc1`, comes after every release."""

    def rank(folder: Path) -> tuple[bool, list[int]]:
        is_release = re.fullmatch(r"(android-)?[\d.]+", folder.name) is not None
        return is_release, [int(number) for number in re.findall(r"\d+", folder.name)]

    return max(folders, key=rank, default=None)


@dataclass(frozen=True)
class Sdk:
    root: Path
    build_tools: Path
    android_jar: Path

    @staticmethod
    def find() -> "Sdk":
        usual = [Path.home() / "Android/Sdk", Path.home() / "Library/Android/sdk"]
        root = folder_named_by("ANDROID_HOME", "ANDROID_SDK_ROOT") or next(filter(Path.is_dir, usual), None)
        if root is None:
            raise Failure(f"there is no Android SDK in {usual[0]} or {usual[1]}: set ANDROID_HOME to yours")
        programs = ["aapt2", "zipalign", "apksigner"]
        complete = (found for found in root.glob("build-tools/*") if all((found / name).exists() for name in programs))
        build_tools = newest(complete)
        if build_tools is None:
            raise Failure(f"{root} has no build tools with {', '.join(programs)}: run sdkmanager 'build-tools;35.0.0'")
        platform = newest(jar.parent for jar in root.glob("platforms/*/android.jar"))
        if platform is None:
            raise Failure(f"{root} has no platform: run sdkmanager 'platforms;android-35'")
        return Sdk(root, build_tools, platform / "android.jar")


@dataclass(frozen=True)
class Ndk:
    programs: Path

    @staticmethod
    def find(sdk: Sdk) -> "Ndk":
        installed = [*sdk.root.glob("ndk/*/source.properties"), *sdk.root.glob("ndk-bundle/source.properties")]
        root = folder_named_by("ANDROID_NDK_HOME", "ANDROID_NDK_ROOT") or newest(file.parent for file in installed)
        advice = "run sdkmanager 'ndk;27.2.12479018', or set ANDROID_NDK_HOME"
        if root is None:
            raise Failure(f"{sdk.root} has no NDK: {advice}")
        properties = root / "source.properties"
        revision = properties.is_file() and re.search(r"Pkg\.Revision\s*=\s*(\d+)", properties.read_text())
        if revision and int(revision[1]) < MIN_NDK:
            raise Failure(f"{root} is NDK r{revision[1]}, and r{MIN_NDK} or later is needed: {advice}")
        programs = next(root.glob("toolchains/llvm/prebuilt/*/bin"), None)
        if not revision or programs is None:
            raise Failure(f"{root} is not an NDK: {advice}")
        return Ndk(programs)
