//! The files of the disk cache: one for each entry, named by its key.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Bytes, Key};

/// Only files that end so are ever counted or deleted, since the folder may hold the user's own.
const SUFFIX: &str = ".glslate-cache";
/// An entry is this, which ends in the format's version; a checksum; and the payload.
const FORMAT: &[u8; 8] = b"glslate\x01";
const HEADER_BYTES: usize = FORMAT.len() + blake3::OUT_LEN;
/// Most file systems give out space in blocks of this size.
const BLOCK_BYTES: u64 = 4096;
/// A file's time of change stands for its last use, to this precision.
const USE_PRECISION: Duration = Duration::from_secs(3600);

/// What a cache's folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskUsage {
    /// The number of entries, of any build.
    pub entries: usize,
    /// Their size, each rounded up to 4 KiB.
    pub bytes: u64,
    /// The bound on `bytes`.
    pub limit: u64,
}

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    /// The most bytes that its entries may take.
    pub limit: u64,
}

struct Listed {
    last_use: SystemTime,
    bytes: u64,
    path: PathBuf,
}

/// The key is part of it, so that an entry is worthless under another's name.
fn checksum(key: Key, payload: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(&key.0, payload)
}

pub(super) fn space_for(payload: &[u8]) -> u64 {
    ((HEADER_BYTES + payload.len()) as u64).next_multiple_of(BLOCK_BYTES)
}

impl Folder {
    /// The space that a trim leaves free, and so the size of the largest entry.
    pub fn headroom(&self) -> u64 {
        self.limit / 8
    }

    fn file(&self, key: Key) -> PathBuf {
        self.path.join(format!("{}{SUFFIX}", blake3::Hash::from(key.0)))
    }

    /// Whatever goes wrong is a miss.
    pub fn read(&self, key: Key) -> Option<Bytes> {
        let mut file = File::open(self.file(key)).ok()?;
        let metadata = file.metadata().ok().filter(|metadata| metadata.len() <= self.headroom())?;
        let mut bytes = vec![0; metadata.len() as usize];
        file.read_exact(&mut bytes).ok()?;
        let (sum, payload) = bytes.strip_prefix(FORMAT)?.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if checksum(key, payload) != *sum {
            tracing::debug!("{} is damaged", self.file(key).display());
            return None;
        }
        if metadata.modified().is_ok_and(|time| !time.elapsed().is_ok_and(|age| age < USE_PRECISION)) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(payload.into())
    }

    /// Nothing is synced: after a power cut, the checksum tells. What a kill leaves behind ages out like an entry.
    pub fn write(&self, key: Key, payload: &[u8]) -> io::Result<()> {
        let create = || tempfile::Builder::new().prefix("part-").suffix(SUFFIX).tempfile_in(&self.path);
        // The system may delete a cache folder at any time.
        let mut file = create().or_else(|_| fs::create_dir_all(&self.path).and_then(|()| create()))?;
        file.write_all(&[FORMAT.as_slice(), checksum(key, payload).as_bytes(), payload].concat())?;
        file.persist(self.file(key))?;
        Ok(())
    }

    pub fn usage(&self) -> io::Result<DiskUsage> {
        let files = self.list()?;
        Ok(DiskUsage { entries: files.len(), bytes: files.iter().map(|file| file.bytes).sum(), limit: self.limit })
    }

    /// Deletes the entries that were used longest ago, until the others take at most `bytes`.
    pub fn shrink_to(&self, bytes: u64) -> io::Result<()> {
        let mut files = self.list()?;
        let mut total: u64 = files.iter().map(|file| file.bytes).sum();
        files.sort_unstable_by_key(|file| file.last_use);
        for file in files {
            if total <= bytes {
                break;
            }
            remove(&file.path)?;
            total -= file.bytes;
        }
        Ok(())
    }

    fn list(&self) -> io::Result<Vec<Listed>> {
        let files = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?,
        };
        let ours = files.flatten().filter(|file| file.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()));
        let describe = |file: fs::DirEntry| {
            let metadata = file.metadata().ok().filter(fs::Metadata::is_file)?;
            let bytes = metadata.len().max(1).next_multiple_of(BLOCK_BYTES);
            Some(Listed { last_use: metadata.modified().ok()?, bytes, path: file.path() })
        };
        Ok(ours.filter_map(describe).collect())
    }
}

/// Another process may have been first.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
