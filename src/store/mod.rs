//! Entries by key: from memory, else from disk, else made once.

mod folder;
mod key;
mod memory;
mod writer;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use parking_lot::Mutex;

pub use self::folder::DiskUsage;
use self::folder::Folder;
pub(crate) use self::key::{Key, Kind};
use self::memory::{Bytes, Lookup, Memory};
use self::writer::Writer;

pub(crate) struct Store {
    memory: Mutex<Memory>,
    folder: Option<Folder>,
    /// A warm launch starts no thread.
    writer: Mutex<Option<Arc<Writer>>>,
}

/// How far an entry goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// For a part of an entry that the disk has whole.
    Memory,
    Disk,
}

/// The span of everything that goes through a store.
pub(crate) fn span() -> tracing::span::EnteredSpan {
    tracing::debug_span!("cache").entered()
}

impl Store {
    pub fn new(memory_bytes: usize, folder: Option<PathBuf>, disk_bytes: u64) -> Self {
        Self {
            memory: Mutex::new(Memory::new(memory_bytes)),
            folder: folder.map(|path| Folder { path, limit: disk_bytes }),
            writer: Mutex::new(None),
        }
    }

    /// The entry of `key`. If there is none, one of the threads that ask makes it, and it is stored if it `lasts`.
    pub fn get_or_make<T: BorshSerialize + BorshDeserialize>(
        &self,
        key: Key,
        place: Place,
        mut make: impl FnMut() -> T,
        lasts: impl FnOnce(&T) -> bool,
    ) -> T {
        let decode = |bytes: &Bytes| borsh::from_slice::<T>(bytes).ok();
        let lookup = self.memory.lock().get_or_join(key);
        let flight = match lookup {
            Lookup::Found(bytes) => return decode(&bytes).unwrap_or_else(make),
            Lookup::Missing(flight) => flight,
        };

        let mut own = None;
        let bytes = flight.get_or_init(|| {
            let is_on_disk = place == Place::Disk;
            let mut bytes = is_on_disk.then(|| self.read(key)).flatten();
            own = bytes.as_ref().and_then(decode);
            if own.is_none() {
                let made = own.insert(make());
                bytes = lasts(made).then(|| borsh::to_vec(made).ok()).flatten().map(Bytes::from);
                bytes.iter().filter(|_| is_on_disk).for_each(|bytes| self.write(key, bytes));
            }
            self.memory.lock().land(key, bytes.clone());
            bytes
        });
        own.or_else(|| bytes.as_ref().and_then(decode)).unwrap_or_else(make)
    }

    /// What is read from disk is not kept in memory: such entries are large, and seldom wanted twice.
    pub fn get(&self, key: Key) -> Option<Bytes> {
        let remembered = self.memory.lock().get(key);
        remembered.or_else(|| self.read(key))
    }

    pub fn put(&self, key: Key, bytes: Bytes) {
        self.write(key, &bytes);
        self.memory.lock().insert(key, bytes);
    }

    pub fn flush(&self) {
        if let Some(writer) = self.running_writer() {
            writer.flush();
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        Some(&self.folder.as_ref()?.path)
    }

    pub fn disk_usage(&self) -> io::Result<DiskUsage> {
        self.flush();
        self.folder.as_ref().map_or(Ok(DiskUsage::default()), Folder::usage)
    }

    pub fn clear(&self) -> io::Result<()> {
        self.flush();
        self.memory.lock().clear();
        self.folder.iter().try_for_each(|folder| folder.shrink_to(0))
    }

    fn read(&self, key: Key) -> Option<Bytes> {
        let folder = self.folder.as_ref()?;
        tracing::debug_span!("disk").in_scope(|| folder.read(key))
    }

    fn write(&self, key: Key, bytes: &Bytes) {
        let Some(folder) = &self.folder else { return };
        let mut writer = self.writer.lock();
        abandon_if_forked(&mut writer);
        writer.get_or_insert_with(|| Arc::new(Writer::start(folder.clone()))).write(key, bytes.clone());
    }

    fn running_writer(&self) -> Option<Arc<Writer>> {
        let mut writer = self.writer.lock();
        abandon_if_forked(&mut writer);
        writer.clone()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.flush();
    }
}

/// The parent writes what it had queued. Even dropping its writer could wait for ever on a lock.
fn abandon_if_forked(writer: &mut Option<Arc<Writer>>) {
    std::mem::forget(writer.take_if(|writer| !writer.is_alive()));
}
