//! The reader of the disk cache. The input's first byte picks one of a program's entries, and the rest replaces it.
//!
//! The new entry gets a right checksum, unless that byte's top bit is set, so that the decoder is reached.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::LazyLock;

use glslate::{Cache, CacheOptions, CaptureMode, CompileOptions, LinkOptions, Stage, TranslateOptions};
use tempfile::TempDir;

const FORMAT: &[u8] = b"glslate\x01";
const UNSEALED: u8 = 0x80;

const VERTEX: &str = "#version 430
    in vec4 corner; out vec2 uv; uniform mat4 turn[2]; uniform float scale = 2f;
    uniform Fog { vec3 tint; } fog;
    void main() { uv = fog.tint.xy * scale; gl_Position = turn[1] * corner; }";
const FRAGMENT: &str = "#version 430
    in vec2 uv; out vec4 color; uniform sampler2D map; buffer Counts { uint counts[]; };
    void main() { color = texture(map, uv); counts[0]++; }";

/// A cache's folder, and the entries that [`ask`] leaves in it.
struct Filled {
    folder: TempDir,
    entries: Vec<(PathBuf, Vec<u8>)>,
    answers: String,
}

static FILLED: LazyLock<Filled> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let answers = ask(&folder);
    let mut entries = crate::files(folder.path());
    // The names differ from build to build.
    entries.sort_by_key(|(_, entry)| entry.len());
    Filled { folder, entries, answers }
});

/// All that a new cache on the folder says of one program.
fn ask(folder: &TempDir) -> String {
    let cache = Cache::new(&CacheOptions::default().folder(folder.path()));
    let compile = |stage, source| cache.compile(stage, source, &CompileOptions::default());
    let shaders = match (compile(Stage::Vertex, VERTEX), compile(Stage::Fragment, FRAGMENT)) {
        (Ok(vertex), Ok(fragment)) => [vertex, fragment],
        (Err(error), _) | (_, Err(error)) => return error.to_string(),
    };
    let program = match cache.link(&shaders, &LinkOptions::default().capture(["uv"], CaptureMode::Interleaved)) {
        Ok(program) => program,
        Err(error) => return error.to_string(),
    };
    let (reflection, options) = (program.reflection(), TranslateOptions::default());
    let places =
        (reflection.uniform_location("turn[1]"), reflection.uniform_at(1), reflection.input_location("corner"));
    let (essl, spirv) = (program.to_essl(&options), program.to_spirv(&options));
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let code = hasher.hash_one((essl.map_err(|error| error.to_string()), spirv.map_err(|error| error.to_string())));
    format!("{:?}", (&shaders, &program, places, code))
}

fn answers_with(input: &[u8]) -> Option<String> {
    let (&choice, payload) = input.split_first()?;
    let Filled { folder, entries, .. } = &*FILLED;
    let (path, original) = &entries[usize::from(choice) % entries.len()];
    let key = blake3::Hash::from_hex(path.file_stem()?.as_encoded_bytes()).unwrap();
    let sealed = [FORMAT, blake3::keyed_hash(key.as_bytes(), payload).as_bytes(), payload].concat();
    fs::write(path, if choice & UNSEALED == 0 { &sealed } else { payload }).unwrap();
    let answers = ask(folder);
    fs::write(path, original).unwrap();
    // A changed key leads to a new entry.
    for file in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        if entries.iter().all(|(known, _)| *known != file) {
            fs::remove_file(file).unwrap();
        }
    }
    Some(answers)
}

pub fn run(input: &[u8]) {
    if let Some(answers) = answers_with(input)
        && input[0] & UNSEALED != 0
    {
        assert_eq!(answers, FILLED.answers, "a damaged entry was believed");
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let payloads = FILLED.entries.iter().map(|(_, entry)| &entry[FORMAT.len() + blake3::OUT_LEN..]);
    (0u8..).zip(payloads).map(|(choice, payload)| [&[choice], payload].concat()).collect()
}

#[cfg(test)]
pub(crate) fn check_that_the_decoder_is_reached() {
    let rename =
        |seed: Vec<u8>| seed.into_iter().map(|byte| if byte == b'F' { b'D' } else { byte }).collect::<Vec<_>>();
    assert!(seeds().into_iter().any(|seed| answers_with(&rename(seed)).unwrap().contains("\"Dog\"")));
}
