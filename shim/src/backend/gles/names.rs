//! A handle holds the host's name for its object, and a serial number, since the host uses its names again.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::backend::{BufferId, CaptureId, ProgramId, QueryId, QueryKind, Target, TextureId};
use crate::gl::types::*;

/// Above the name are a few bits that tell the object's kind, and above those the serial number.
const KIND_SHIFT: u32 = 32;
const KIND_BITS: u32 = 4;

const TARGETS: [Target; 12] = {
    use Target::*;
    [D1, D2, D3, D1Array, D2Array, Rectangle, Cube, CubeArray, Buffer, Multisample, MultisampleArray, Renderbuffer]
};

const QUERY_KINDS: [QueryKind; 5] = {
    use QueryKind::*;
    [Occlusion, Generated, Written, Elapsed, Timestamp]
};

pub fn handle(name: GLuint, kind: u8) -> NonZeroU64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
    let bits = (serial << KIND_BITS | u64::from(kind)) << KIND_SHIFT | u64::from(name);
    NonZeroU64::new(bits).unwrap_or(NonZeroU64::MAX)
}

fn kind(handle: NonZeroU64) -> usize {
    (handle.get() >> KIND_SHIFT) as usize % (1 << KIND_BITS)
}

pub trait HostName: Copy {
    fn name(self) -> GLuint;
}

macro_rules! host_names {
    ($($id:ty),*) => {
        $(impl HostName for $id {
            #[inline]
            fn name(self) -> GLuint {
                self.0.get() as GLuint
            }
        })*
    };
}

host_names!(BufferId, TextureId, ProgramId, QueryId, CaptureId);

impl<T: HostName> HostName for Option<T> {
    #[inline]
    fn name(self) -> GLuint {
        self.map_or(0, T::name)
    }
}

pub fn target_of(texture: TextureId) -> Target {
    TARGETS[kind(texture.0)]
}

pub fn kind_of(query: QueryId) -> QueryKind {
    QUERY_KINDS[kind(query.0)]
}
