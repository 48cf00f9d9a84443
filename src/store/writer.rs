//! The thread that writes entries and keeps the folder within its limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{io, process};

use super::folder::{Folder, space_for};
use super::{Bytes, Key};

/// When the disk falls this far behind, new entries are not written.
const BACKLOG_BYTES: usize = 64 << 20;

/// How long entries gather before they are written. Waking the thread for each would slow the caller.
const GATHERING: Duration = Duration::from_millis(20);

enum Request {
    Write(Key, Bytes),
    /// The sender is dropped once all earlier requests are done.
    Flush(Sender<()>),
}

pub(super) struct Writer {
    requests: Sender<Request>,
    backlog: Arc<AtomicUsize>,
    thread: Option<Thread>,
    process: u32,
}

impl Writer {
    pub fn start(folder: Folder) -> Self {
        let (requests, received) = mpsc::channel();
        let backlog = Arc::<AtomicUsize>::default();
        let shared = backlog.clone();
        let started =
            thread::Builder::new().name("glslate-cache".into()).spawn(move || serve(&folder, received, &shared));
        let started = started.inspect_err(|error| tracing::warn!("cannot start the cache's writer: {error}"));
        Self { requests, backlog, thread: started.ok().map(|handle| handle.thread().clone()), process: process::id() }
    }

    /// Whether its thread is in this process. A fork leaves it behind, perhaps holding the channel's lock.
    pub fn is_alive(&self) -> bool {
        self.process == process::id()
    }

    pub fn write(&self, key: Key, bytes: Bytes) {
        if self.backlog.load(Ordering::Relaxed) < BACKLOG_BYTES {
            self.backlog.fetch_add(bytes.len(), Ordering::Relaxed);
            let _ = self.requests.send(Request::Write(key, bytes));
        }
    }

    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        if self.requests.send(Request::Flush(done)).is_ok() {
            self.thread.iter().for_each(Thread::unpark);
            let _ = wait.recv();
        }
    }
}

fn serve(folder: &Folder, requests: Receiver<Request>, backlog: &AtomicUsize) {
    let mut room = 0;
    let mut has_warned = false;
    let next_batch = || {
        let first = requests.recv().ok()?;
        thread::park_timeout(GATHERING);
        Some([first].into_iter().chain(requests.try_iter()))
    };
    for request in std::iter::from_fn(next_batch).flatten() {
        match request {
            Request::Flush(done) => drop(done),
            Request::Write(key, bytes) => {
                if let Err(error) = write_within_limit(folder, &mut room, key, &bytes)
                    && !std::mem::replace(&mut has_warned, true)
                {
                    tracing::warn!("cannot write to the cache in {}: {error}", folder.path.display());
                }
                backlog.fetch_sub(bytes.len(), Ordering::Relaxed);
            }
        }
    }
}

/// `room` is what may be written before the folder is measured again, which also finds what other processes added.
fn write_within_limit(folder: &Folder, room: &mut u64, key: Key, payload: &[u8]) -> io::Result<()> {
    let space = space_for(payload);
    if space > folder.headroom() {
        return Ok(());
    }
    if space > *room {
        folder.shrink_to(folder.limit - folder.headroom())?;
        *room = folder.headroom();
    }
    *room -= space;
    folder.write(key, payload)
}
