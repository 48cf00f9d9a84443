//! The table of live objects. A handle is a number that is never given twice, so a stale one finds nothing.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::RwLock;

use crate::status::{Failure, Result, Status, guard};

static OBJECTS: RwLock<BTreeMap<u64, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

/// A kind of handle. Each has an `Object` type of its own, which is how the kinds are told apart.
pub trait Handle: Copy {
    type Object: Any + Send + Sync;
    const NAME: &str;

    fn from_id(id: u64) -> Self;
    fn id(self) -> u64;

    fn new(object: Self::Object) -> Self {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        OBJECTS.write().insert(id, Arc::new(object));
        Self::from_id(id)
    }

    /// The object lasts while this is held, even if another thread frees the handle.
    fn object(self) -> Result<Arc<Self::Object>> {
        let object = OBJECTS.read().get(&self.id()).cloned().ok_or_else(|| not_live(self))?;
        object.downcast().map_err(|_| refusal::<Self>("is a handle of another kind"))
    }

    fn free(self) -> Status {
        guard(|| {
            // Held until the table is unlocked, since dropping a cache waits for the disk.
            let _object = self.object()?;
            let mut objects = OBJECTS.write();
            objects.remove(&self.id()).ok_or_else(|| not_live(self))?;
            if objects.is_empty() {
                // An emptied map keeps a node, which a leak checker would show.
                objects.clear();
            }
            Ok(())
        })
    }
}

fn refusal<H: Handle>(fault: &str) -> Failure {
    Status::InvalidHandle.because(format_args!("the Glslate{} {fault}", H::NAME))
}

fn not_live<H: Handle>(handle: H) -> Failure {
    refusal::<H>(if handle.id() == 0 { "is zero" } else { "has been freed, or was never made" })
}

macro_rules! handle {
    ($name:ident => $object:ty) => {
        impl $crate::handles::Handle for $name {
            type Object = $object;
            const NAME: &str = stringify!($name);

            fn from_id(id: u64) -> Self {
                Self { id }
            }

            fn id(self) -> u64 {
                self.id
            }
        }
    };
}
pub(crate) use handle;
