//! What an application asks of a config or a context, and what to ask the host for instead.

use super::Int;
use crate::context::Profile;
use crate::gl::{self, GLbitfield, Version};

const NONE: Int = 0x3038;
const DONT_CARE: Int = -1;
const RENDERABLE_TYPE: Int = 0x3040;
const CONFORMANT: Int = 0x3042;
const ES2_BIT: Int = 0x4;
const OPENGL_BIT: Int = 0x8;
const ES3_BIT: Int = 0x40;

const MAJOR_VERSION: Int = 0x3098;
const MINOR_VERSION: Int = 0x30FB;
const FLAGS: Int = 0x30FC;
const PROFILE_MASK: Int = 0x30FD;
const DEBUG: Int = 0x31B0;
const FORWARD_COMPATIBLE: Int = 0x31B1;
const NO_ERROR: Int = 0x31B3;
const DEBUG_BIT: Int = 0x1;
const FORWARD_COMPATIBLE_BIT: Int = 0x2;
const CORE_PROFILE_BIT: Int = 0x1;

/// # Safety
/// `list` is null, or pairs followed by `EGL_NONE`.
pub unsafe fn read(mut list: *const Int) -> Vec<[Int; 2]> {
    let mut pairs = Vec::new();
    // SAFETY: the caller's promise.
    unsafe {
        while !list.is_null() && *list != NONE {
            pairs.push([*list, *list.add(1)]);
            list = list.add(2);
        }
    }
    pairs
}

fn terminated(pairs: impl IntoIterator<Item = [Int; 2]>) -> Vec<Int> {
    pairs.into_iter().flatten().chain([NONE]).collect()
}

fn lists_apis(attribute: Int) -> bool {
    matches!(attribute, RENDERABLE_TYPE | CONFORMANT)
}

/// A config for desktop GL is one for ES 3.
pub fn config_for_host(pairs: Vec<[Int; 2]>) -> Vec<Int> {
    terminated(pairs.into_iter().map(|[attribute, value]| {
        let wants_desktop = lists_apis(attribute) && value != DONT_CARE && value & OPENGL_BIT != 0;
        [attribute, if wants_desktop { value & !OPENGL_BIT | ES3_BIT } else { value }]
    }))
}

pub fn config_value_from_host(attribute: Int, value: Int) -> Int {
    if lists_apis(attribute) && value & (ES2_BIT | ES3_BIT) != 0 { value | OPENGL_BIT } else { value }
}

/// The context that an application asked for.
pub struct Request {
    pub version: Version,
    pub profile: Profile,
    /// `GL_CONTEXT_FLAGS`
    pub flags: GLbitfield,
    for_host: Vec<[Int; 2]>,
}

impl Request {
    /// With ES bound, as launchers leave it, the version is one of ES and asks nothing of desktop GL.
    pub fn new(pairs: Vec<[Int; 2]>, desktop_bound: bool) -> Self {
        let (mut version, mut profile_mask, mut egl_flags) = (Version(1, 0), CORE_PROFILE_BIT, 0);
        let mut for_host = Vec::new();
        for [attribute, value] in pairs {
            match attribute {
                MAJOR_VERSION if desktop_bound => version.0 = value.try_into().unwrap_or(u8::MAX),
                MINOR_VERSION if desktop_bound => version.1 = value.try_into().unwrap_or(u8::MAX),
                PROFILE_MASK => profile_mask = value,
                FLAGS => egl_flags |= value,
                DEBUG if value != 0 => egl_flags |= DEBUG_BIT,
                FORWARD_COMPATIBLE if value != 0 => egl_flags |= FORWARD_COMPATIBLE_BIT,
                // Emulation learns from the host's errors, so it must have them.
                MAJOR_VERSION | MINOR_VERSION | DEBUG | FORWARD_COMPATIBLE | NO_ERROR => {}
                _ => for_host.push([attribute, value]),
            }
        }
        if egl_flags & !FORWARD_COMPATIBLE_BIT != 0 {
            for_host.push([FLAGS, egl_flags & !FORWARD_COMPATIBLE_BIT]);
        }

        let forward_compatible = egl_flags & FORWARD_COMPATIBLE_BIT != 0 && version >= Version(3, 0);
        // 3.1 has no profiles, and leaves out what is deprecated unless the driver chooses otherwise.
        let core = version == Version(3, 1) || version > Version(3, 1) && profile_mask & CORE_PROFILE_BIT != 0;
        let mut flags = if forward_compatible { gl::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT } else { 0 };
        if egl_flags & DEBUG_BIT != 0 {
            flags |= gl::CONTEXT_FLAG_DEBUG_BIT;
        }
        Self { version, profile: if core { Profile::Core } else { Profile::Compatibility }, flags, for_host }
    }

    /// The attributes of an ES 3 context. A driver gives the newest ES 3 that it has.
    pub fn for_host(&self) -> Vec<Int> {
        terminated(self.for_host.iter().copied().chain([[MAJOR_VERSION, 3]]))
    }
}
