//! The cache. A test learns which compilers ran from the library's `tracing` spans.

mod disk;
mod keys;
mod reuse;

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use glslate::reflect::Reflection;
use glslate::{
    Cache, CacheOptions, CompileOptions, Essl, LinkOptions, Log, Program, Shader, Spirv, Stage, TranslateOptions,
};
use tracing::Subscriber;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

const VERTEX: &str = "#version 330
    in vec4 corner;
    out vec2 uv;
    uniform Camera { mat4 view; };
    void main() { gl_Position = view * corner; uv = corner.xy; }";
/// Its log has a warning.
const FRAGMENT: &str = "#version 330
    #extension GL_NO_such_thing : enable
    in vec2 uv;
    uniform float fade = 0.5;
    uniform sampler2D maps[2];
    out vec4 colour;
    void main() { colour = texture2D(maps[1], uv) * fade; }";

/// The spans of the front end, the linker, the lowering and SPIRV-Cross.
const COMPILERS: [&str; 4] = ["preprocess", "link", "lower", "essl"];

thread_local! {
    static ENTERED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

struct SpanNames;

impl<S: Subscriber> Layer<S> for SpanNames {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        ENTERED.with_borrow_mut(|entered| entered.push(span.metadata().name()));
    }
}

/// Must come before any span, since `tracing` remembers who listens.
fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(SpanNames)).unwrap();
    });
}

/// The result of `work`, and how often it ran each of [`COMPILERS`].
fn counting<T>(work: impl FnOnce() -> T) -> (T, [usize; 4]) {
    listen();
    ENTERED.take();
    let result = work();
    let entered = ENTERED.take();
    (result, COMPILERS.map(|compiler| entered.iter().filter(|&&name| name == compiler).count()))
}

const NO_WORK: [usize; 4] = [0; 4];
/// Two stages, for two targets.
const ALL_WORK: [usize; 4] = [2, 1, 4, 2];

#[derive(Clone)]
struct Request {
    sources: Vec<(Stage, String)>,
    compile: CompileOptions,
    link: LinkOptions,
    translate: TranslateOptions,
}

/// All that a caller can learn of a program.
#[derive(Debug, PartialEq)]
struct Answers {
    logs: Vec<Log>,
    reflection: Reflection,
    essl: Essl,
    spirv: Spirv,
}

impl Request {
    fn new() -> Self {
        Self::with_fragment(FRAGMENT)
    }

    fn with_fragment(fragment: &str) -> Self {
        listen();
        Self {
            sources: vec![(Stage::Vertex, VERTEX.to_owned()), (Stage::Fragment, fragment.to_owned())],
            compile: CompileOptions::default(),
            link: LinkOptions::default(),
            translate: TranslateOptions::default(),
        }
    }

    fn shaders(&self, cache: &Cache) -> Vec<Shader> {
        let compile = |(stage, source): &(Stage, String)| cache.compile(*stage, source.as_str(), &self.compile);
        self.sources.iter().map(compile).collect::<Result<_, _>>().unwrap()
    }

    fn program(&self, cache: &Cache) -> Program {
        cache.link(&self.shaders(cache), &self.link).unwrap()
    }

    fn answers(&self, cache: &Cache) -> Answers {
        let shaders = self.shaders(cache);
        let program = cache.link(&shaders, &self.link).unwrap();
        Answers {
            logs: shaders.iter().map(Shader::log).chain([program.log()]).cloned().collect(),
            reflection: program.reflection().clone(),
            essl: program.to_essl(&self.translate).unwrap(),
            spirv: program.to_spirv(&self.translate).unwrap(),
        }
    }

    /// Checks that the cache gives what no cache gives, and returns the work that it did.
    #[track_caller]
    fn work_in(&self, cache: &Cache) -> [usize; 4] {
        let (answers, work) = counting(|| self.answers(cache));
        assert_eq!(answers, self.answers(&Cache::off()));
        work
    }
}

fn in_memory() -> Cache {
    listen();
    Cache::new(&CacheOptions::default())
}

/// As a new process would open it.
fn on_disk(folder: impl AsRef<Path>) -> Cache {
    listen();
    Cache::new(&CacheOptions::default().folder(folder.as_ref()))
}

fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}
