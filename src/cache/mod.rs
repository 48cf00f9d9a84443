//! Remembers compiles, links and translations, in memory and on disk. `docs/cache.md` describes it.

mod in_use;

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, io};

use self::in_use::InUse;
use crate::program::{self, Translations};
use crate::store::{DiskUsage, Key, Kind, Place, Store, span};
use crate::{CompileError, CompileOptions, LinkError, LinkOptions, Program, Shader, Stage, shader};

/// Where a [`Cache`] keeps its entries, and how many.
#[derive(Clone, Debug)]
pub struct CacheOptions {
    folder: Option<PathBuf>,
    memory_bytes: usize,
    disk_bytes: u64,
}

impl Default for CacheOptions {
    /// No folder.
    fn default() -> Self {
        Self { folder: None, memory_bytes: 16 << 20, disk_bytes: 512 << 20 }
    }
}

impl CacheOptions {
    /// The folder is `GLSLATE_CACHE_DIR`, or else `glslate` in the platform's cache folder, if there is one.
    pub fn from_environment() -> Self {
        // Android gives an app's cache folder to Java alone; launchers pass it on as TMPDIR.
        let platform = || if cfg!(target_os = "android") { Some(env::temp_dir()) } else { dirs::cache_dir() };
        let chosen = env::var_os("GLSLATE_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(platform()?.join("glslate")));
        folder.into_iter().fold(Self::default(), Self::folder)
    }

    /// Keeps entries in this folder too. It is made when first needed, and processes may share it.
    #[must_use]
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        // The application may change its working directory later.
        self.folder = Some(std::path::absolute(&folder).unwrap_or(folder));
        self
    }

    /// Bounds the entries in memory; 16 MiB by default.
    #[must_use]
    pub fn memory_bytes(mut self, bytes: usize) -> Self {
        self.memory_bytes = bytes;
        self
    }

    /// Bounds the entries on disk; 512 MiB by default.
    #[must_use]
    pub fn disk_bytes(mut self, bytes: u64) -> Self {
        self.disk_bytes = bytes;
        self
    }
}

/// Gives the results of [`Shader::compile`] and [`Program::link`], and of the program's translations, without running a
/// compiler for what it has seen before. A fault of the disk costs only that saving. Cloning is cheap.
///
/// ```
/// use glslate::{Cache, CacheOptions, CompileOptions, LinkOptions, Stage, TranslateOptions};
///
/// # let folder = tempfile::tempdir()?;
/// let cache = Cache::new(&CacheOptions::default().folder(folder.path()));
/// let source = "#version 430\nlayout(local_size_x = 1) in; void main() {}";
/// let shader = cache.compile(Stage::Compute, source, &CompileOptions::default())?;
/// let essl = cache.link(&[shader], &LinkOptions::default())?.to_essl(&TranslateOptions::default())?;
/// assert!(cache.disk_usage()?.entries > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Cache(Option<Arc<Shared>>);

struct Shared {
    /// Programs hold it too, for their translations.
    store: Arc<Store>,
    shaders: InUse<shader::Inner>,
    programs: InUse<program::Inner>,
}

impl Cache {
    /// A cache with nothing in memory. This does no I/O.
    pub fn new(options: &CacheOptions) -> Self {
        let store = Arc::new(Store::new(options.memory_bytes, options.folder.clone(), options.disk_bytes));
        Self(Some(Arc::new(Shared { store, shaders: InUse::new(), programs: InUse::new() })))
    }

    /// One that keeps nothing and costs nothing.
    pub fn off() -> Self {
        Self(None)
    }

    /// Off if `GLSLATE_CACHE` is `off`, `0` or `false`; else as [`CacheOptions::from_environment`] says.
    pub fn from_environment() -> Self {
        let value = env::var_os("GLSLATE_CACHE").unwrap_or_default();
        let is_off = ["off", "0", "false"].iter().any(|off| value.eq_ignore_ascii_case(off));
        if is_off { Self::off() } else { Self::new(&CacheOptions::from_environment()) }
    }

    /// Whether it keeps anything.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// [`Shader::compile`]. After a hit, the front end runs only if a link or a translation misses.
    pub fn compile(
        &self,
        stage: Stage,
        source: impl Into<Vec<u8>>,
        options: &CompileOptions,
    ) -> Result<Shader, CompileError> {
        let Some(Shared { store, shaders, .. }) = self.0.as_deref() else {
            return Shader::compile(stage, source, options);
        };
        let _span = span();
        let fresh = Shader::unchecked(stage, source.into(), options);
        let key = key_of(&fresh);
        let shader = Shader(shaders.share(key, fresh.0));
        let verdict = store.get_or_make(key, Place::Disk, || shader.verdict(), |_| true);
        shader.accept(verdict)
    }

    /// [`Program::link`]. The program's translations go through this cache too.
    pub fn link(&self, shaders: &[Shader], options: &LinkOptions) -> Result<Program, LinkError> {
        let Some(Shared { store, programs, .. }) = self.0.as_deref() else { return Program::link(shaders, options) };
        let _span = span();
        let key = Key::of(Kind::Link, (shaders.iter().map(key_of).collect::<Vec<_>>(), options));
        let fresh = Program::unlinked(shaders, options, Translations { store: store.clone(), program: key });
        let program = Program(programs.share(key, fresh.0));
        let verdict = store.get_or_make(key, Place::Disk, || program.verdict(), |_| true);
        program.accept(verdict)
    }

    /// The bytes that [`Cache::put_blob`] last stored under an equal key, unless they were dropped.
    pub fn blob(&self, key: impl Hash) -> Option<Arc<[u8]>> {
        let store = self.store()?;
        let _span = span();
        store.get(Key::of(Kind::Blob, key))
    }

    /// Stores bytes of the caller's own, such as a driver's program binary. `key` must cover all that they depend on.
    pub fn put_blob(&self, key: impl Hash, bytes: impl Into<Arc<[u8]>>) {
        if let Some(store) = self.store() {
            store.put(Key::of(Kind::Blob, key), bytes.into());
        }
    }

    /// Waits until the entries made so far are on disk. So does dropping the last of a cache and its programs.
    pub fn flush(&self) {
        if let Some(store) = self.store() {
            store.flush();
        }
    }

    /// The folder of its entries.
    pub fn folder(&self) -> Option<&Path> {
        self.store()?.folder()
    }

    /// Measures the folder.
    pub fn disk_usage(&self) -> io::Result<DiskUsage> {
        self.store().map_or(Ok(DiskUsage::default()), Store::disk_usage)
    }

    /// Deletes every entry, of any build. Other files in the folder stay.
    pub fn clear(&self) -> io::Result<()> {
        self.store().map_or(Ok(()), Store::clear)
    }

    fn store(&self) -> Option<&Store> {
        Some(&self.0.as_ref()?.store)
    }
}

fn key_of(shader: &Shader) -> Key {
    let unit = shader.unit();
    // BLAKE3 hashes many chunks at once only where they are aligned, so the source goes by itself.
    let key = || Key::of(Kind::Compile, (shader.stage(), unit.options, blake3::hash(unit.source.bytes())));
    *shader.0.key.get_or_init(key)
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").field("is_on", &self.is_on()).field("folder", &self.folder()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Facts, TranslateOptions};

    const SOURCES: [(Stage, &str); 2] = [
        (Stage::Vertex, "#version 330\nflat out int v; void main() { v = gl_VertexID; }"),
        (Stage::Fragment, "#version 330\nflat in int v; void main() { if (v > 1) discard; }"),
    ];

    fn facts_through(cache: &Cache) -> Facts {
        let compile = |(stage, source)| cache.compile(stage, source, &CompileOptions::default()).expect("it compiles");
        let program = cache.link(&SOURCES.map(compile), &LinkOptions::default()).expect("it links");
        program.to_essl(&TranslateOptions::default()).expect("it translates").facts
    }

    #[test]
    fn facts_come_back_from_memory_and_from_disk() {
        let expected = facts_through(&Cache::off());
        assert!(expected.has_flat_varyings && expected.nesting == 1 && expected.operations > 0, "{expected:?}");

        let folder = tempfile::tempdir().expect("a folder can be made");
        let open = || Cache::new(&CacheOptions::default().folder(folder.path()));
        let first = open();
        assert_eq!([facts_through(&first), facts_through(&first)], [expected; 2]);
        first.flush();
        assert_eq!(facts_through(&open()), expected);
    }
}
