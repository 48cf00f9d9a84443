//! Faults of phones' shader compilers that the emitted code can steer around. None was reproduced on a phone: each
//! rests on its source.

macro_rules! quirks {
    ($($variant:ident = $name:literal, $description:literal, $source:literal;)*) => {
        /// A way of writing ESSL that avoids one driver's fault, and means the same on every driver.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Quirk {
            $(#[doc = $description] $variant,)*
        }

        impl Quirk {
            /// Every quirk.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// Its name for users, such as `split-struct-varyings`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The fault, and what is done about it.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description,)* }
            }

            /// Where the fault is reported.
            pub fn source(self) -> &'static str {
                match self { $(Self::$variant => $source,)* }
            }
        }
    };
}

quirks! {
    FlattenCapturedBlocks = "flatten-captured-blocks",
        "Transform feedback records nothing from a block's member, so such blocks become plain variables.",
        "MobileGL, on Adreno 830";
    CopyConstantStructArrays = "copy-constant-struct-arrays",
        "A constant array of structs cannot be indexed at run time, so it is copied to a variable first.",
        "MobileGL, on Adreno 750";
    SplitStructVaryings = "split-struct-varyings",
        "Struct varyings fail, so a fragment input block that holds one is split, as plain structs always are.",
        "MobileGL, on Adreno";
    ConstantClipDistanceIndices = "constant-clip-distance-indices",
        "Writing `gl_ClipDistance` at a run-time index fails to link, so it is written from a copy.",
        "MobileGL, on Adreno 750";
    AssignMatrixColumns = "assign-matrix-columns",
        "Vectors as arguments of a matrix constructor are miscompiled, so columns are assigned one by one.",
        "ANGLE's scalarizeVecAndMatConstructorArgs, on Mali";
    TransposeRowMajor = "transpose-row-major",
        "`row_major` matrices fail or load wrongly, so they are declared transposed and transposed on use.",
        "SPIRV-Cross issue 1593, on PowerVR";
    SimpleStructArguments = "simple-struct-arguments",
        "Complex arguments of a struct constructor are miscompiled, so each is put in a variable first.",
        "ANGLE's avoidComplexExpressionsInStructConstructor, on PowerVR";
    ZeroWithoutLoops = "zero-without-loops",
        "Loops that initialize variables are miscompiled, so one of up to 65,536 scalars is zeroed by a constant.",
        "ANGLE's dontUseLoopsToInitializeVariables, on Adreno";
}

impl Quirk {
    /// The quirk of that [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|quirk| quirk.name() == name)
    }

    pub(super) fn bit(self) -> u32 {
        1 << self as u32
    }
}
