//! Made-up values. A program does nothing on many inputs, so it runs on several variations of them.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use glslate::reflect::{DataType, ScalarKind};

use crate::inputs::kind_of;

/// Of a 2D texture, and usually of the screen.
pub const SIDE: i32 = 64;
/// Iris's `MC_RENDER_STAGE_TERRAIN_SOLID`, in which packs fill their voxels.
const SOLID_TERRAIN: u32 = 8;

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Variation {
    Small,
    /// Integers are zero, as in the first frame.
    Zeros,
    /// Floats are greater than one, and integers go past small thresholds.
    Large,
    /// Many vertices lie all over the world, so that some fall into the corner of a volume that an image has.
    Scattered,
    /// The screen and its images have room for the smallest tile of a bloom. That is slow.
    LargeScreen,
}

impl Variation {
    pub const ALL: [Self; 5] = [Self::Small, Self::Zeros, Self::Large, Self::Scattered, Self::LargeScreen];

    pub fn random_for(self, name: &str) -> Rng {
        let mut hasher = DefaultHasher::new();
        (self, name).hash(&mut hasher);
        Rng::with_seed(hasher.finish())
    }

    pub fn is_scattered(self) -> bool {
        self == Self::Scattered
    }

    pub fn screen_side(self) -> i32 {
        if self == Self::LargeScreen { 1024 } else { SIDE }
    }

    pub fn vertices(self) -> u32 {
        if self.is_scattered() { 24_000 } else { 24 }
    }

    /// It suits an index or a count, and is exact in any format of floats.
    pub fn scalar(self, kind: ScalarKind, random: &mut Rng) -> u32 {
        match (kind, self) {
            (ScalarKind::Float | ScalarKind::Double, Self::Large) => (f32::from(random.u8(1..32)) / 4.0).to_bits(),
            (ScalarKind::Float | ScalarKind::Double, _) => (f32::from(random.u8(1..32)) / 32.0).to_bits(),
            (_, Self::Zeros) => 0,
            (ScalarKind::Bool, _) => random.u32(..2),
            (_, Self::Large) => random.u32(..32),
            _ => random.u32(..4),
        }
    }

    /// A shader that compares its place with the screen's size would otherwise return at once.
    pub fn value(self, name: &str, ty: DataType, random: &mut Rng) -> Vec<u32> {
        let name = name.to_lowercase();
        let side = self.screen_side() as f32;
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let scalar = |index| match kind_of(ty) {
            ScalarKind::Float if ty.columns() > 1 && index % (ty.rows() + 1) == 0 => 1f32.to_bits(),
            ScalarKind::Float if ty.columns() > 1 && self.is_scattered() => 0,
            ScalarKind::Float if ty.columns() > 1 => (f32::from(random.i8(-2..=2)) / 32.0).to_bits(),
            ScalarKind::Float if has(&["pixelsize", "texelsize", "pixel_size"]) => (1.0 / side).to_bits(),
            ScalarKind::Float if has(&["halfview"]) => (side / 2.0).to_bits(),
            ScalarKind::Float if has(&["size", "viewwidth", "viewheight", "resolution", "view_res"]) => side.to_bits(),
            ScalarKind::Int if has(&["renderstage"]) && self != Self::Zeros => SOLID_TERRAIN,
            kind => self.scalar(kind, random),
        };
        (0..ty.columns() * ty.rows()).map(scalar).collect()
    }

    /// One vertex's four components.
    pub fn attribute(self, name: &str, kind: ScalarKind, random: &mut Rng) -> [u32; 4] {
        let name = name.to_lowercase();
        if kind == ScalarKind::Float && (name == "gl_vertex" || name.contains("position")) {
            let step = if self.is_scattered() { 2.0 } else { 1.0 / 128.0 };
            let [x, y, z] = [(); 3].map(|()| f32::from(random.i8(..)) * step);
            return [x, y, z, 1.0].map(f32::to_bits);
        }
        // Packs number their kinds of block from 10,000.
        if kind == ScalarKind::Float && name == "mc_entity" {
            return [f32::from(random.u16(10_000..10_100)).to_bits(); 4];
        }
        [(); 4].map(|()| self.scalar(kind, random))
    }
}
