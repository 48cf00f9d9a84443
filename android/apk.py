"""Packs and signs the plugin."""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from getpass import getpass
from pathlib import Path
from xml.sax.saxutils import escape

import library
from library import Abi
from tools import MIN_API, ROOT, Failure, Sdk, run

SOURCES = ROOT / "android"
TARGET_API = 35
PASSWORD_VARIABLE = "GLSLATE_KEYSTORE_PASSWORD"
# The earliest that a zip file can hold. With it, the same inputs give the same entries.
FILE_TIME = (1980, 1, 1, 0, 0, 0)


@dataclass(frozen=True)
class Key:
    keystore: Path
    alias: str | None
    password: str

    @staticmethod
    def own(keystore: Path, alias: str | None) -> "Key":
        if PASSWORD_VARIABLE not in os.environ and not sys.stdin.isatty():
            raise Failure(f"set {PASSWORD_VARIABLE} to the password of {keystore}")
        password = os.environ.get(PASSWORD_VARIABLE)
        return Key(keystore, alias, getpass(f"Password of {keystore}: ") if password is None else password)

    @staticmethod
    def debug() -> "Key":
        """The key that Android's tools use for debug builds. It is kept, since an update must have the same one."""
        keystore = Path(os.environ.get("ANDROID_USER_HOME") or Path.home() / ".android").resolve() / "debug.keystore"
        alias, password = "androiddebugkey", "android"
        if not keystore.exists():
            keystore.parent.mkdir(parents=True, exist_ok=True)
            store = ["-keystore", str(keystore), "-storepass", password, "-alias", alias, "-keypass", password]
            certificate = ["-dname", "CN=Android Debug,O=Android,C=US", "-validity", "10950"]
            run("keytool", "-genkeypair", "-keyalg", "RSA", "-keysize", "2048", *store, *certificate)
        return Key(keystore, alias, password)

    def arguments(self) -> list[str]:
        alias = ["--ks-key-alias", self.alias] if self.alias else []
        return ["--ks", str(self.keystore), "--ks-pass", f"env:{PASSWORD_VARIABLE}", *alias]


def pack(libraries: dict[Abi, Path], version: str, sdk: Sdk, key: Key, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        unaligned, apk = work / "unaligned.apk", work / "plugin.apk"
        link_resources(version, sdk, work, unaligned)
        with zipfile.ZipFile(unaligned, "a") as archive:
            for abi, path in libraries.items():
                archive.writestr(zipfile.ZipInfo(f"lib/{abi.folder}/{library.NAME}", FILE_TIME), path.read_bytes())
            for name, text in licences(list(libraries)).items():
                archive.writestr(zipfile.ZipInfo(f"assets/{name}", FILE_TIME), text, zipfile.ZIP_DEFLATED)
        run(sdk.build_tools / "zipalign", "-f", str(library.PAGE_BYTES), unaligned, apk)
        schemes = ["--v1-signing-enabled", "false", "--v4-signing-enabled", "false"]
        signer = [sdk.build_tools / "apksigner", "sign", *key.arguments(), *schemes]
        run(*signer, apk, environment={PASSWORD_VARIABLE: key.password})
        output.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(apk, output)


def link_resources(version: str, sdk: Sdk, work: Path, apk: Path) -> None:
    resources, compiled = work / "res", work / "resources.zip"
    shutil.copytree(SOURCES / "res", resources)
    (resources / "values/renderer.xml").write_text(renderer_resource())
    aapt2 = sdk.build_tools / "aapt2"
    run(aapt2, "compile", "--dir", resources, "-o", compiled)

    major, minor, patch = (int(number) for number in version.split("-")[0].split("."))
    versions = ["--version-name", version, "--version-code", str(major * 1_000_000 + minor * 1000 + patch)]
    apis = ["--min-sdk-version", str(MIN_API), "--target-sdk-version", str(TARGET_API)]
    manifest = SOURCES / "AndroidManifest.xml"
    run(aapt2, "link", "-I", sdk.android_jar, "--manifest", manifest, *versions, *apis, "-o", apk, compiled)


def renderer_resource() -> str:
    """renderer.json as a string resource. aapt2 reads a quoted string's escapes as JSON does."""
    one_line = json.dumps(json.loads((SOURCES / "renderer.json").read_bytes()))
    return f'<resources><string name="renderer" formatted="false">{escape(json.dumps(one_line))}</string></resources>'


def licences(abis: list[Abi]) -> dict[str, bytes]:
    texts = {file.name: file.read_bytes() for file in sorted(ROOT.glob("LICENSE-*"))}
    targets = [f"--target={abi.rust_target}" for abi in abis]
    texts["THIRD-PARTY.txt"] = run(sys.executable, ROOT / "packaging/licences", *targets, "glslate-gl").encode()
    return texts
