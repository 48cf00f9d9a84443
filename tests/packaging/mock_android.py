"""An SDK made of Debian's tools, and libraries that look like an NDK's. Such a library holds no libGL, and an APK
around one never leaves a test's folder."""

import platform
import shutil
from pathlib import Path

from common import HERE, ROOT, Changes, run

BUILD = ROOT / "android/build"
ABI, RUST_TARGET = {
    "x86_64": ("x86_64", "x86_64-linux-android"),
    "aarch64": ("arm64-v8a", "aarch64-linux-android"),
}[platform.machine()]
FRAMEWORK = Path("/usr/share/android-framework-res/framework-res.apk")


def link(path: Path, program: str | Path) -> None:
    original = program if isinstance(program, Path) else shutil.which(program)
    assert original and Path(original).exists(), f"{program} is missing; tests/run installs it"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(original)


def script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def make_sdk(root: Path) -> Path:
    for name in ["aapt2", "zipalign", "apksigner"]:
        link(root / "build-tools/35.0.0" / name, name)
    link(root / "platforms/android-35/android.jar", FRAMEWORK)
    return root


def only(sdk: Path | None, home: Path) -> Changes:
    """An environment that hides the user's own SDK, NDK and debug key."""
    hidden = ["ANDROID_SDK_ROOT", "ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "GLSLATE_KEYSTORE_PASSWORD"]
    return {**dict.fromkeys(hidden), "ANDROID_HOME": sdk, "ANDROID_USER_HOME": home / ".android"}


def stand_in(path: Path, *flags: str) -> Path:
    run("cc", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,max-page-size=16384", HERE / "stand_in.c", *flags, "-o", path)
    return path
