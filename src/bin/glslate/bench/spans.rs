//! Records `tracing` spans on one thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tracing::Subscriber;
use tracing::span::Id;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

pub struct Span {
    pub name: &'static str,
    pub start: Instant,
    pub length: Duration,
    /// Its length, less that of the spans inside it.
    pub own_time: Duration,
}

#[derive(Default)]
struct Recording {
    /// The start of each open span, and the time spent so far in those inside it.
    open: Vec<(Instant, Duration)>,
    closed: Vec<Span>,
}

#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Recording>>);

impl Recorder {
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        tracing::subscriber::with_default(tracing_subscriber::registry().with(self.clone()), work)
    }

    /// The spans that have closed since the last call, in that order.
    pub fn take(&self) -> Vec<Span> {
        self.0.lock().closed.drain(..).collect()
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_enter(&self, _: &Id, _: Context<'_, S>) {
        self.0.lock().open.push((Instant::now(), Duration::ZERO));
    }

    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        let mut recording = self.0.lock();
        let (Some((start, inside)), Some(metadata)) = (recording.open.pop(), context.metadata(id)) else { return };
        let length = start.elapsed();
        if let Some((_, inside_parent)) = recording.open.last_mut() {
            *inside_parent += length;
        }
        recording.closed.push(Span { name: metadata.name(), start, length, own_time: length - inside });
    }
}
