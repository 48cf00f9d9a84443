//! What a fragment shader does for a draw buffer.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Texels;

/// A draw buffer that the shader converts, blends or combines for. The driver's own blending is off for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct ColorEmulation {
    /// What it holds.
    pub texels: Texels,
    /// How a fragment joins what is there.
    pub combination: Combination,
}

/// How a fragment's colour joins the draw buffer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Combination {
    /// It takes its place.
    Replace,
    /// `GL_BLEND`
    Blend(Blend),
    /// `GL_COLOR_LOGIC_OP`, which a float format does not have.
    Logic(LogicOp),
}

/// One draw buffer's blending. Each pair is for the colour, and then for alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Blend {
    /// What the fragment is multiplied by.
    pub source: [BlendFactor; 2],
    /// What the draw buffer is multiplied by.
    pub destination: [BlendFactor; 2],
    /// How the two are joined.
    pub equations: [BlendEquation; 2],
}

macro_rules! gl_enums {
    ($($(#[$about:meta])* $name:ident { $($variant:ident = $value:literal,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
            #[borsh(use_discriminant = false)]
            #[expect(missing_docs, reason = "the variants are GL's")]
            #[repr(u32)]
            pub enum $name {
                $($variant = $value,)*
            }

            impl $name {
                /// The one that GL has this number for.
                pub fn from_gl_enum(value: u32) -> Option<Self> {
                    match value {
                        $($value => Some(Self::$variant),)*
                        _ => None,
                    }
                }
            }
        )*
    };
}

gl_enums! {
    /// An argument of `glBlendFunc`.
    BlendFactor {
        Zero = 0,
        One = 1,
        SourceColor = 0x0300,
        OneMinusSourceColor = 0x0301,
        SourceAlpha = 0x0302,
        OneMinusSourceAlpha = 0x0303,
        DestinationAlpha = 0x0304,
        OneMinusDestinationAlpha = 0x0305,
        DestinationColor = 0x0306,
        OneMinusDestinationColor = 0x0307,
        SourceAlphaSaturate = 0x0308,
        ConstantColor = 0x8001,
        OneMinusConstantColor = 0x8002,
        ConstantAlpha = 0x8003,
        OneMinusConstantAlpha = 0x8004,
        SecondAlpha = 0x8589,
        SecondColor = 0x88F9,
        OneMinusSecondColor = 0x88FA,
        OneMinusSecondAlpha = 0x88FB,
    }

    /// An argument of `glBlendEquation`.
    BlendEquation {
        Add = 0x8006,
        Min = 0x8007,
        Max = 0x8008,
        Subtract = 0x800A,
        ReverseSubtract = 0x800B,
    }

    /// An argument of `glLogicOp`.
    LogicOp {
        Clear = 0x1500,
        And = 0x1501,
        AndReverse = 0x1502,
        Copy = 0x1503,
        AndInverted = 0x1504,
        Noop = 0x1505,
        Xor = 0x1506,
        Or = 0x1507,
        Nor = 0x1508,
        Equivalent = 0x1509,
        Invert = 0x150A,
        OrReverse = 0x150B,
        CopyInverted = 0x150C,
        OrInverted = 0x150D,
        Nand = 0x150E,
        Set = 0x150F,
    }
}

impl BlendFactor {
    /// Whether it reads the shader's second colour, as in dual-source blending.
    pub fn reads_second_source(self) -> bool {
        matches!(self, Self::SecondColor | Self::SecondAlpha | Self::OneMinusSecondColor | Self::OneMinusSecondAlpha)
    }
}

impl Combination {
    /// Whether the shader reads the draw buffer for it.
    pub fn reads_destination(self) -> bool {
        use LogicOp::{Clear, Copy, CopyInverted, Set};
        !matches!(self, Self::Replace | Self::Logic(Clear | Copy | CopyInverted | Set))
    }
}
