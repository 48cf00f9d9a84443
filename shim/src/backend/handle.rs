//! The numbers by which a back end knows its objects. It never gives the same one twice.

use std::num::NonZeroU64;

macro_rules! handles {
    ($($name:ident: $variant:ident,)*) => {
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $name(pub(super) NonZeroU64);

            impl From<$name> for Resource {
                fn from(id: $name) -> Self {
                    Self::$variant(id)
                }
            }
        )*

        /// Anything that can be destroyed.
        #[derive(Clone, Copy, Debug)]
        pub enum Resource {
            $($variant($name),)*
        }
    };
}

handles! {
    BufferId: Buffer,
    TextureId: Texture,
    ProgramId: Program,
    QueryId: Query,
    FenceId: Fence,
    CaptureId: Capture,
}
