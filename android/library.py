"""Builds libglslate_gl.so with the NDK, and refuses a library that a phone could not load."""

import re
from enum import Enum
from pathlib import Path

from tools import MIN_API, Failure, Ndk, run

NAME = "libglslate_gl.so"
PAGE_BYTES = 16384
# A launcher's process cannot see the plugin's other files, so even the C++ runtime must be linked in.
SYSTEM_LIBRARIES = {"libandroid.so", "libc.so", "libdl.so", "liblog.so", "libm.so"}
EXPORT = re.compile(r"egl[A-Z]\w+|gl(?!X)[A-Z]\w+|glXGetProcAddress(ARB)?")
LOOKUPS = {"eglGetProcAddress", "glXGetProcAddress", "glXGetProcAddressARB"}


class Abi(Enum):
    ARM64 = "arm64-v8a", "aarch64-linux-android", "aarch64-linux-android", "AArch64"
    ARM = "armeabi-v7a", "armv7-linux-androideabi", "armv7a-linux-androideabi", "ARM"
    X86_64 = "x86_64", "x86_64-linux-android", "x86_64-linux-android", "Advanced Micro Devices X86-64"
    X86 = "x86", "i686-linux-android", "i686-linux-android", "Intel 80386"

    def __init__(self, folder: str, rust_target: str, clang_target: str, elf_machine: str) -> None:
        self.folder = folder
        self.rust_target = rust_target
        self.clang_target = clang_target
        self.elf_machine = elf_machine


def require_rust_targets(abis: list[Abi]) -> None:
    def is_installed(target: str) -> bool:
        return Path(run("rustc", "--print", "target-libdir", "--target", target).strip()).is_dir()

    if missing := [abi.rust_target for abi in abis if not is_installed(abi.rust_target)]:
        raise Failure(f"Rust's standard library for Android is missing: run rustup target add {' '.join(missing)}")


def build(abi: Abi, ndk: Ndk, target_folder: Path) -> Path:
    clang = ndk.programs / f"{abi.clang_target}{MIN_API}-clang"
    target = abi.rust_target.replace("-", "_")
    environment = {
        f"CARGO_TARGET_{target.upper()}_LINKER": str(clang),
        f"CC_{target}": str(clang),
        f"CXX_{target}": f"{clang}++",
        f"AR_{target}": str(ndk.programs / "llvm-ar"),
        f"CXXSTDLIB_{target}": "c++_static",
    }
    link_arguments = [
        # rustc links with -nodefaultlibs, which leaves out the two archives that libc++ rests on.
        "-lc++abi",
        run(clang, "-print-libgcc-file-name").strip(),
        # Otherwise a symbol that the oldest Android lacks would show only when a phone loads the library.
        "-Wl,--no-undefined",
        f"-Wl,-z,max-page-size={PAGE_BYTES}",
        f"-Wl,-soname,{NAME}",
        "-Wl,--build-id",
    ]
    cargo = ["cargo", "rustc", "--package", "glslate-gl", "--release", "--locked", "--target", abi.rust_target]
    run(*cargo, "--", *(f"-Clink-arg={argument}" for argument in link_arguments), environment=environment)
    return target_folder / abi.rust_target / "release" / NAME


def check(path: Path, readelf: str | Path) -> Abi:
    """The ABI of a library that is fit for the plugin."""
    parts = ["--file-header", "--program-headers", "--section-headers", "--dynamic", "--dyn-syms"]
    report = run(readelf, "--wide", *parts, path, environment={"LC_ALL": "C"})

    def find(pattern: str) -> set[str]:
        return set(re.findall(pattern, report, re.MULTILINE))

    abi = next((abi for abi in Abi if abi.elf_machine in find(r"^ +Machine: +(.+)$")), None)
    # The NDK's start-up code brings this note.
    if abi is None or ".note.android.ident" not in report:
        raise Failure(f"{path} was not built for Android")
    if needed := find(r"\(NEEDED\).*\[(.+)\]") - SYSTEM_LIBRARIES:
        raise Failure(f"{path} needs {', '.join(sorted(needed))}, which a phone does not have")
    if any(int(alignment, 16) < PAGE_BYTES for alignment in find(r"^ +LOAD .* (0x\w+)$")):
        raise Failure(f"{path} is not aligned for pages of {PAGE_BYTES >> 10} KiB")
    exports = find(r"^ *\d+: .* (?:GLOBAL|WEAK) .* \d+ ([^@\s]+)\S*$")
    if missing := LOOKUPS - exports:
        raise Failure(f"{path} does not export {', '.join(sorted(missing))}")
    if strays := sorted(name for name in exports if not EXPORT.fullmatch(name)):
        raise Failure(f"{path} exports more than GL and EGL, such as {', '.join(strays[:5])}")
    return abi
