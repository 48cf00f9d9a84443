"""The plugin, read as Android and the launchers read it."""

import json
import os
import re
import struct
import unittest
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from common import GLSLATE, HERE, ROOT, VERSION, WFLINFO, attempt, new_folder, run
from mock_android import ABI, BUILD, make_sdk, only, stand_in

LIBRARY = "libglslate_gl.so"
# Where `tests/run` installs it.
SDL3 = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glslate-sdl3"

# For each kind of variable in the second format, the fields that have no default, and the others.
VARIABLE_FIELDS = {
    "NormalEnv": ({"key", "value"}, set()),
    "ToggleableEnv": ({"key", "value"}, {"title", "toggle"}),
    "SelectableEnv": ({"key", "items"}, {"title", "check"}),
    "CustomizableEnv": ({"key"}, {"title", "defaultValue"}),
}


@dataclass
class Element:
    name: str
    # As aapt2 prints them: a string is quoted, and a reference starts with @.
    attributes: dict[str, str] = field(default_factory=dict)


def read_manifest(apk: Path) -> list[Element]:
    elements: list[Element] = []
    for line in run("aapt2", "dump", "xmltree", "--file", "AndroidManifest.xml", apk).splitlines():
        if start := re.match(r" *E: (\S+)", line):
            elements.append(Element(start[1]))
        elif attribute := re.match(r" *A: (?:\S+:)?(\w+)(?:\(0x\w+\))?=(.*?)(?: \(Raw: .*\))?$", line):
            elements[-1].attributes[attribute[1]] = attribute[2]
    return elements


def read_strings(apk: Path) -> dict[str, str]:
    return dict(re.findall(r'resource (0x\w+) string/\w+\n +\(\) "(.*)"\n', run("aapt2", "dump", "resources", apk)))


class Plugin(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = new_folder(cls)
        cls.env = only(make_sdk(cls.folder / "sdk"), cls.folder)
        cls.library = stand_in(cls.folder / "given.so")
        cls.apk = cls.pack("first")
        cls.manifest = read_manifest(cls.apk)
        cls.strings = read_strings(cls.apk)

    @classmethod
    def pack(cls, output: str, *arguments: str, **variables: str) -> Path:
        run(BUILD, "--library", cls.library.name, "-o", output, *arguments, cwd=cls.folder, env={**cls.env, **variables})
        [apk] = (cls.folder / output).iterdir()
        return apk

    def element(self, name: str) -> dict[str, str]:
        [element] = [element for element in self.manifest if element.name == name]
        return element.attributes

    def meta_data(self, name: str) -> dict[str, str]:
        entries = [element.attributes for element in self.manifest if element.name == "meta-data"]
        [entry] = [entry for entry in entries if entry["name"] == f'"{name}"']
        return entry

    def string(self, name: str) -> str:
        """`Bundle.getString`, which gives nothing for a value that was compiled to a number."""
        value = self.meta_data(name)["value"]
        self.assertRegex(value, '^[@"]')
        return self.strings[value[1:]] if value.startswith("@") else value[1:-1]

    def resource(self, name: str) -> str:
        """`Resources.getString` of `Bundle.getInt`."""
        return self.strings[self.meta_data(name)["resource"][1:]]

    def signer(self, apk: Path) -> list[str]:
        report = run("apksigner", "verify", "--verbose", "--print-certs", apk)
        self.assertRegex(report, r"Verified using v2 scheme .*: true")
        return re.findall(r"certificate (?:DN|SHA-256 digest): (.*)", report)

    def test_android_would_install_it_and_launchers_find_it(self) -> None:
        self.assertEqual(self.apk.name, f"glslate-{VERSION}.apk")
        self.assertIn("plugin", self.element("manifest")["package"])
        self.assertEqual(self.element("manifest")["versionName"], f'"{VERSION}"')
        self.assertGreater(int(self.element("manifest")["versionCode"]), 0)
        self.assertEqual(self.element("uses-sdk"), {"minSdkVersion": "26", "targetSdkVersion": "35"})
        self.assertEqual(self.element("application")["extractNativeLibs"], "true")
        # With no code in the APK, the activity's class must be Android's.
        self.assertEqual(self.element("application")["hasCode"], "false")
        self.assertEqual(self.element("activity"), {"name": '"android.app.Activity"', "exported": "true"})
        self.assertEqual(self.element("action"), {"name": '"android.intent.action.MAIN"'})
        self.assertIn(f"native-code: '{ABI}'", run("aapt2", "dump", "badging", self.apk))

    def test_the_first_format(self) -> None:
        self.assertEqual(self.meta_data("fclPlugin")["value"], "true")
        self.assertEqual(self.string("des"), "glslate")
        self.assertNotIn("minMCVer", run("aapt2", "dump", "xmltree", "--file", "AndroidManifest.xml", self.apk))
        # With no slash, the EGL library would be looked for among the launcher's own.
        self.assertEqual(self.string("renderer").split(":"), ["glslate", LIBRARY, f"/{LIBRARY}"])
        for name in ["pojavEnv", "boatEnv"]:
            variables = dict(pair.split("=") for pair in self.string(name).split(":"))
            self.assertEqual((variables["POJAV_RENDERER"], variables["LIBGL_ES"]), ("opengles3", "3"))

    def test_the_second_format(self) -> None:
        config = json.loads(self.resource("fclPlugin_V2"))
        variables = config.pop("env")
        paths = dict.fromkeys(["rendererGLPath", "rendererEGLPath"], f"**|{LIBRARY}")
        # The parser wants each of these, even those that are null.
        rest = {"dlopenLibPaths": [], "minMCVer": None, "maxMCVer": None}
        self.assertEqual(config, {"displayName": "glslate", "rendererId": "opengles3", **paths, **rest})
        self.assertIn({"type": "NormalEnv", "key": "LIBGL_ES", "value": "3"}, variables)
        for variable in variables:
            required, optional = VARIABLE_FIELDS[variable.pop("type")]
            self.assertEqual(variable.keys() - optional, required)
            if "title" in optional:
                self.assertTrue(self.resource(variable["title"]["key"]))
            if "toggle" in optional:
                # It is on unless it says otherwise.
                self.assertIs(variable["toggle"], False)

    def test_the_libgl_takes_every_setting(self) -> None:
        variables = json.loads(self.resource("fclPlugin_V2"))["env"]
        settings = {variable["key"]: variable for variable in variables if variable["type"] != "NormalEnv"}
        self.assertLessEqual({"GLSLATE_STRICT", "GLSLATE_CACHE", "GLSLATE_LOG", "GLSLATE_DUMP_DIR"}, settings.keys())
        manual = (ROOT / "docs/shim.md").read_text()
        for name in settings:
            self.assertIn(f"`{name}=", manual)

        def choices(name: str) -> list[str]:
            return [settings[name]["items"]["defaultValue"], *settings[name]["items"]["values"]]

        for version in choices("GLSLATE_GL_VERSION"):
            report = run(GLSLATE, "run", "--", *WFLINFO, env={"GLSLATE_GL_VERSION": version})
            self.assertIn(f"version string: {version} ", report)
        for backend in choices("GLSLATE_BACKEND"):
            # Mesa's Vulkan is software, which `auto` leaves alone.
            report = run(GLSLATE, "run", "--", *WFLINFO, env={"GLSLATE_BACKEND": backend})
            self.assertIn(f"glslate {VERSION} {'Vulkan' if backend == 'vulkan' else 'GLES'}", report)
        for level in choices("GLSLATE_LOG"):
            log = attempt(GLSLATE, "run", "--", *WFLINFO, env={"GLSLATE_LOG": level}).stderr
            self.assertEqual(f"glslate {VERSION}" in log and "host: " in log, level != "warn", log)

    def test_minecraft_starts_through_sdl3_where_egl_is_1_4(self) -> None:
        game, host = self.folder / "game", self.folder / "mock_host.so"
        mock_source = ROOT / "tests/libgl/api/programs/mock_host.c"
        run("cc", "-shared", "-fPIC", mock_source, "-o", host, "-Wl,--no-as-needed", "-lEGL")
        sdl3 = [f"-I{SDL3}/include", f"-L{SDL3}/lib", f"-Wl,-rpath,{SDL3}/lib", "-lSDL3"]
        run("cc", HERE / "sdl3_game.c", "-o", game, *sdl3)

        # ZalithLauncher 2 sets the first before the plugin's variables. Some versions put two folders in the second.
        library = GLSLATE.with_name(LIBRARY)
        launcher = {"SDL_OPENGL_LIBRARY": "opengles3", "SDL_EGL_LIBRARY": f"{self.folder}/{library}"}
        # A window through EGL, as on Android. The plugin's choice of a window that is not sRGB matters only on a host
        # that cannot turn the encoding off.
        phone = {"SDL_VIDEO_DRIVER": "x11", "SDL_VIDEO_FORCE_EGL": "1", "GLSLATE_EGL": host, "GLSLATE_DEVICE": "es3.2"}
        command = ["xvfb-run", "--auto-servernum", game, library]
        without_plugin = attempt(*command, env={**phone, **launcher})
        self.assertIn("glGetError mismatch", without_plugin.stdout + without_plugin.stderr)

        variables = json.loads(self.resource("fclPlugin_V2"))["env"]
        fixed = [variable for variable in variables if variable["type"] == "NormalEnv"]
        plugin = {variable["key"]: variable["value"].replace("**|", f"{library.parent}/") for variable in fixed}
        self.assertRegex(run(*command, env={**phone, **launcher, **plugin}), r"glslate \(.*\n51 102 153\n")

    def test_what_android_maps_is_stored_and_aligned(self) -> None:
        content = self.apk.read_bytes()
        with zipfile.ZipFile(self.apk) as archive:
            self.assertEqual(archive.read(f"lib/{ABI}/{LIBRARY}"), self.library.read_bytes())
            for name, alignment in [(f"lib/{ABI}/{LIBRARY}", 16384), ("resources.arsc", 4)]:
                entry = archive.getinfo(name)
                name_and_extra = struct.unpack_from("<HH", content, entry.header_offset + 26)
                start = entry.header_offset + 30 + sum(name_and_extra)
                self.assertEqual((entry.compress_type, start % alignment), (zipfile.ZIP_STORED, 0), name)

    def test_it_carries_the_licences_of_what_is_linked(self) -> None:
        with zipfile.ZipFile(self.apk) as archive:
            self.assertEqual(archive.read("assets/LICENSE-MIT"), (ROOT / "LICENSE-MIT").read_bytes())
            third_party = archive.read("assets/THIRD-PARTY.txt").decode()
        self.assertIn("native/SPIRV-Cross/LICENSE", third_party)
        self.assertRegex(third_party, r"\nparanoid-android \S+: MIT")
        self.assertNotIn("\nclap ", third_party)

    def test_the_debug_key_stays_so_that_an_update_installs(self) -> None:
        self.assertEqual(self.signer(self.pack("second")), self.signer(self.apk))

    def test_a_key_of_ones_own(self) -> None:
        for alias in ["other", "release"]:
            store = ["-keystore", "my.keystore", "-storepass", "pass word", "-alias", alias]
            run("keytool", "-genkeypair", "-keyalg", "EC", "-dname", f"CN={alias}", *store, cwd=self.folder)
        key = ["--keystore", "my.keystore", "--key-alias", "release"]
        self.assertEqual(self.signer(self.pack("own", *key, GLSLATE_KEYSTORE_PASSWORD="pass word"))[0], "CN=release")
        for password, reason in [("wrong", "apksigner failed"), (None, "set GLSLATE_KEYSTORE_PASSWORD")]:
            self.assert_refused(["--library", self.library, *key], reason, GLSLATE_KEYSTORE_PASSWORD=password)

    def test_a_library_that_a_phone_could_not_load_is_refused(self) -> None:
        self.assert_refused(["--library", GLSLATE.with_name(LIBRARY)], "was not built for Android")
        self.assert_refused(["--library", ROOT / "README.md"], "readelf failed")
        self.assert_refused(["--library", self.library] * 2, "two of the libraries are for one ABI")
        for flags, reason in [
            (["-Wl,--no-as-needed", "-lstdc++"], "needs libstdc++.so.6"),
            (["-Wl,-z,max-page-size=4096"], "not aligned for pages of 16 KiB"),
            (["-DglClear=glXSwapBuffers"], "exports more than GL and EGL, such as glXSwapBuffers"),
            (["-DglClear=__cxa_throw"], "exports more than GL and EGL, such as __cxa_throw"),
            (["-DeglGetProcAddress=eglOther"], "does not export eglGetProcAddress"),
        ]:
            self.assert_refused(["--library", stand_in(self.folder / "bad.so", *flags)], reason)

    def assert_refused(self, arguments: list[str | Path], reason: str, **variables: str | None) -> None:
        done = attempt(BUILD, *arguments, "-o", "refused", cwd=self.folder, env={**self.env, **variables})
        self.assertEqual(done.returncode, 1)
        self.assertIn(reason, done.stderr)
        self.assertFalse((self.folder / "refused").exists())
