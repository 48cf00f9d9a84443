//! Reads a pack's files from its folder or its zip, once each, and nothing outside it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, ensure};
use walkdir::WalkDir;
use zip::ZipArchive;

use super::SHADERS_FOLDER;
use crate::files::{is_hidden, read_limited, stays_inside};
use crate::pack_file::PackFile;

const MAX_FILE_MIB: u64 = 16;
/// A small zip can unpack to any size.
const MAX_PACK_MIB: usize = 256;
/// About what is kept of a line that a loader acts on.
const DIRECTIVE_BYTES: usize = 160;

enum Container {
    /// The `shaders` folder, with links resolved.
    Folder(PathBuf),
    /// The archive, and the index of each entry under `shaders`.
    Zip(ZipArchive<BufReader<File>>, BTreeMap<PathBuf, usize>),
}

struct State {
    container: Container,
    /// Each file, or why it cannot be had.
    files: BTreeMap<PathBuf, Result<Arc<PackFile>, String>>,
    /// With what is kept about each file, and with files that were refused.
    bytes_read: usize,
}

pub struct Store {
    /// The `shaders` folder as messages name it.
    shown_root: PathBuf,
    state: Mutex<State>,
}

impl Store {
    fn new(shown_root: PathBuf, container: Container) -> Self {
        Self { shown_root, state: Mutex::new(State { container, files: BTreeMap::new(), bytes_read: 0 }) }
    }

    pub fn folder(root: &Path) -> anyhow::Result<Self> {
        Ok(Self::new(root.to_owned(), Container::Folder(root.canonicalize()?)))
    }

    /// Finds the `shaders` folder at the top of the zip, or one folder down.
    pub fn zip(path: &Path) -> anyhow::Result<Option<Self>> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        // Some Windows tools write backslashes.
        let names = archive.file_names().map(|name| Ok(PathBuf::from(name?.replace('\\', "/"))));
        let names = names.collect::<anyhow::Result<Vec<_>>>()?;
        let root_of = |name: &PathBuf| {
            let depth = name.iter().take(2).position(|part| part == SHADERS_FOLDER)?;
            (!name.iter().any(is_hidden)).then(|| (depth, name.iter().take(depth + 1).collect::<PathBuf>()))
        };
        let roots: Vec<_> = names.iter().filter_map(root_of).collect();
        let Some((depth, root)) = roots.iter().min() else {
            return Ok(None);
        };
        if let Some((_, other)) = roots.iter().find(|other| other.0 == *depth && other.1 != *root) {
            anyhow::bail!("it holds several packs ({} and {}): unpack it first", root.display(), other.display());
        }
        let entry = |(index, name): (usize, &PathBuf)| Some((name.strip_prefix(root).ok()?.to_owned(), index));
        let entries = names.iter().enumerate().filter_map(entry).filter(|(path, _)| stays_inside(path)).collect();
        Ok(Some(Self::new(path.join(root), Container::Zip(archive, entries))))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The paths in `shaders` and in its folders, sorted.
    pub fn top_two_levels(&self) -> Vec<PathBuf> {
        match &self.state().container {
            Container::Folder(root) => {
                let walk = WalkDir::new(root).max_depth(2).follow_links(true).sort_by_file_name();
                let entries = walk.into_iter().flatten();
                entries.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned())).collect()
            }
            Container::Zip(_, entries) => entries.keys().filter(|path| path.iter().count() <= 2).cloned().collect(),
        }
    }

    /// `path` has no `.` or `..` in it.
    pub fn read(&self, path: &Path) -> anyhow::Result<Arc<PackFile>> {
        let mut state = self.state();
        if !state.files.contains_key(path) {
            let file = state.load(path, self.shown_path(path)).map_err(|error| format!("{error:#}"));
            state.files.insert(path.to_owned(), file);
        }
        state.files[path].clone().map_err(anyhow::Error::msg)
    }

    pub fn shown_root(&self) -> &Path {
        &self.shown_root
    }

    pub fn shown_path(&self, path: &Path) -> PathBuf {
        self.shown_root.join(path)
    }

    /// In the order of their paths.
    pub fn files_read(&self) -> Vec<Arc<PackFile>> {
        self.state().files.values().flatten().cloned().collect()
    }
}

impl State {
    fn load(&mut self, path: &Path, shown_path: PathBuf) -> anyhow::Result<Arc<PackFile>> {
        ensure!(self.bytes_read <= MAX_PACK_MIB << 20, "the pack's sources are larger than {MAX_PACK_MIB} MiB");
        let mut bytes = Vec::new();
        let read = self.container.read(path, &mut bytes);
        self.bytes_read += bytes.len();
        read?;
        bytes.shrink_to_fit();
        let file = PackFile::new(path.to_owned(), shown_path, bytes);
        self.bytes_read += file.directives.len() * DIRECTIVE_BYTES;
        Ok(Arc::new(file))
    }
}

impl Container {
    fn read(&mut self, path: &Path, bytes: &mut Vec<u8>) -> anyhow::Result<()> {
        const MISSING: &str = "the pack has no such file";
        match self {
            Self::Folder(root) => {
                let resolved = root.join(path).canonicalize().ok().filter(|path| path.is_file()).context(MISSING)?;
                ensure!(resolved.starts_with(root), "it is a link to a file outside the pack");
                read_limited(File::open(resolved)?, MAX_FILE_MIB, bytes)
            }
            Self::Zip(archive, entries) => {
                let entry = archive.by_index(*entries.get(path).context(MISSING)?)?;
                ensure!(entry.is_file(), MISSING);
                read_limited(entry, MAX_FILE_MIB, bytes)
            }
        }
    }
}
