//! The lifetime of a back end's shared objects. The last holder may go when no context is current.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::backend::Resource;

/// Objects that nothing holds any more.
#[derive(Default)]
pub struct Graveyard(Mutex<Vec<Resource>>);

impl Graveyard {
    pub fn take_one(&self) -> Option<Resource> {
        self.0.lock().pop()
    }
}

pub struct Owned<Id: Copy + Into<Resource>> {
    id: Id,
    graveyard: Arc<Graveyard>,
}

impl<Id: Copy + Into<Resource>> Owned<Id> {
    pub(super) fn new(id: Id, graveyard: &Arc<Graveyard>) -> Self {
        Self { id, graveyard: graveyard.clone() }
    }

    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }
}

impl<Id: Copy + Into<Resource>> Drop for Owned<Id> {
    fn drop(&mut self) {
        self.graveyard.0.lock().push(self.id.into());
    }
}
