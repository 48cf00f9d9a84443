//! All that the shaders which stand for fixed function depend on. What has no effect is left at its default.

use borsh::{BorshDeserialize, BorshSerialize};

use super::TEXTURE_COORDS;
use super::lighting::{LIGHTS, faces};
use super::texturing::{Combiner, Generation, Source};
use crate::backend::Target;
use crate::gl::{self, gl_enums, types::*};
use crate::state::format::Base;
use crate::state::vertex_array::Slot;
use crate::state::{State, Switches};

gl_enums! {
    FogMode {
        Linear = LINEAR,
        Exp = EXP,
        Exp2 = EXP2,
    }

    FogDistance {
        Absolute = EYE_PLANE_ABSOLUTE_NV,
        Signed = EYE_PLANE,
        Radial = EYE_RADIAL_NV,
        Given = FOG_COORD,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Shading {
    pub stages: Stages,
    pub vertex: VertexShading,
    pub fragment: FragmentShading,
}

/// Which of a program's own stages run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Stages {
    #[default]
    All,
    /// Its outputs are captured, for the host to read.
    VertexAlone,
    /// For a pixel rectangle.
    FragmentAlone,
}

/// The attributes that hold the colours of a vertex that the host has lit: by face, primary and secondary. The back's are
/// at the two locations that no attribute of fixed function has in a shader.
pub const LIT_COLORS: [[Slot; 2]; 2] = [[Slot::COLOR, Slot::SECONDARY_COLOR], [Slot::at(6), Slot::at(7)]];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct VertexShading {
    /// Vertices come in clip space with their final values, as a pixel rectangle's do.
    pub is_bypassed: bool,
    pub lighting: Option<Lit>,
    pub normals: Normals,
    pub generation: [[Option<Generation>; 4]; TEXTURE_COORDS],
    /// None for the usual one, the depth.
    pub fog_distance: Option<FogDistance>,
    pub attenuates_points: bool,
}

impl VertexShading {
    pub fn needs_normal(&self) -> bool {
        let is_by_normal = |mode: &Generation| !matches!(mode, Generation::ObjectLinear | Generation::EyeLinear);
        self.lighting.is_some() || self.generation.as_flattened().iter().flatten().any(is_by_normal)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Normals {
    #[default]
    AsTheyAre,
    Rescaled,
    Normalized,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Lit {
    /// The vertices bring [`LIT_COLORS`].
    pub is_on_host: bool,
    pub lights: [Option<LightKind>; LIGHTS],
    /// For each face, the material's colours that are the vertex's: ambient, diffuse, specular and emission.
    pub tracked: [[bool; 4]; 2],
    pub has_specular: bool,
    pub is_two_sided: bool,
    pub has_local_viewer: bool,
    pub separates_specular: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct LightKind {
    pub has_place: bool,
    pub is_spot: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct FragmentShading {
    pub image: Option<ImageUse>,
    pub units: [Option<Textured>; TEXTURE_COORDS],
    pub adds_secondary: bool,
    pub fog: Option<FogMode>,
}

/// What the texels of a pixel rectangle are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum ImageUse {
    Color,
    /// Colours that no texture and no fog changes.
    FinalColor,
    Depth,
    /// A fragment is kept if its texel has the bit that [`Legacy::image_bit`](super::Legacy::image_bit) names.
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Textured {
    pub target: Target,
    pub compares: bool,
    /// None if they name a unit that has no texture, which turns this one's off.
    pub combiners: Option<[Combiner; 2]>,
}

/// The unit that holds a pixel rectangle while it is drawn.
pub const IMAGE_UNIT: usize = TEXTURE_COORDS;

/// The first that is enabled is the unit's.
const PRECEDENCE: [Target; 5] = [Target::Cube, Target::D3, Target::Rectangle, Target::D2, Target::D1];

impl State {
    pub fn lit(&self) -> Option<Lit> {
        let lighting = &self.legacy.lighting;
        if !self.is_on(Switches::LIGHTING) {
            return None;
        }
        if self.legacy.is_lit_on_host {
            return Some(Lit { is_on_host: true, is_two_sided: lighting.two_sided, ..Lit::default() });
        }
        let is_enabled = |index: usize| self.is_on(Switches::from_bits_retain(Switches::LIGHT0.bits() << index));
        let lights: [_; LIGHTS] =
            std::array::from_fn(|index| Some(&lighting.lights[index]).filter(|_| is_enabled(index)));
        let mut tracked = [[false; 4]; 2];
        if self.is_on(Switches::COLOR_MATERIAL) {
            let (face, pname) = lighting.tracked;
            let is_named = |color: GLenum| pname == color || pname == gl::AMBIENT_AND_DIFFUSE && color <= gl::DIFFUSE;
            tracked[faces(face).unwrap_or_default()]
                .fill([gl::AMBIENT, gl::DIFFUSE, gl::SPECULAR, gl::EMISSION].map(is_named));
        }
        let shines = |color: glam::Vec4| color.truncate() != glam::Vec3::ZERO;
        let has_specular = lights.iter().flatten().any(|light| shines(light.colors[2]))
            && (0..2).any(|face| tracked[face][2] || shines(lighting.materials[face].colors[2]));
        let kind = |light: &super::lighting::Light| LightKind {
            has_place: light.position.w != 0.0,
            is_spot: light.spot_cutoff != 180.0,
        };
        Some(Lit {
            is_on_host: false,
            lights: lights.map(|light| light.map(kind)),
            tracked,
            has_specular,
            is_two_sided: lighting.two_sided,
            has_local_viewer: lighting.local_viewer && has_specular,
            separates_specular: lighting.color_control == gl::SEPARATE_SPECULAR_COLOR && has_specular,
        })
    }

    /// `fragment` is the generated stage that follows, if one does.
    pub fn vertex_shading(&self, fragment: Option<&FragmentShading>) -> VertexShading {
        if self.legacy.image.is_some() || self.legacy.stages == Stages::FragmentAlone {
            return VertexShading { is_bypassed: true, ..VertexShading::default() };
        }
        let generation = std::array::from_fn(|unit| {
            let is_read = fragment.is_none_or(|fragment| fragment.units[unit].is_some());
            self.legacy.generators[unit].map(|own| (own.is_enabled && is_read).then_some(own.mode))
        });
        let has_fog = fragment.is_none_or(|fragment| fragment.fog.is_some());
        let shading = VertexShading {
            lighting: self.lit(),
            generation,
            fog_distance: Some(self.legacy.fog.distance()).filter(|&own| has_fog && own != FogDistance::Absolute),
            attenuates_points: self.raster.points.attenuation != [1.0, 0.0, 0.0],
            ..VertexShading::default()
        };
        let normals = match shading.needs_normal() {
            true if self.is_on(Switches::NORMALIZE) => Normals::Normalized,
            true if self.is_on(Switches::RESCALE_NORMAL) => Normals::Rescaled,
            _ => Normals::AsTheyAre,
        };
        VertexShading { normals, ..shading }
    }

    /// A unit whose texture is incomplete is off.
    fn textured(&self, index: usize) -> Option<Textured> {
        let (unit, environment) = (&self.textures.units[index], &self.legacy.environments[index]);
        let target = PRECEDENCE.into_iter().find(|&target| unit.enabled[target as usize])?;
        let contents = self.textures.texture(index, target)?.contents.lock();
        let sampler = unit.sampler.as_ref().map_or(contents.parameters.sampling, |own| *own.sampling.lock()).sampler;
        let levels = contents.consistent_levels(target);
        if levels.is_empty() || sampler.filters.mipmap.is_some() && levels != contents.mipmap_levels(target) {
            return None;
        }
        let base = contents.base_image(target)?.format.base;
        let is_depth = matches!(base, Base::Depth | Base::DepthStencil);
        let base = match contents.parameters.depth_mode {
            _ if !is_depth => base,
            gl::ALPHA => Base::Alpha,
            gl::INTENSITY => Base::Intensity,
            _ => Base::Luminance,
        };
        Some(Textured {
            target,
            compares: is_depth && sampler.compare.is_some(),
            combiners: Some(environment.combiners_for(base)),
        })
    }

    pub fn fragment_shading(&self) -> FragmentShading {
        if self.legacy.image == Some(ImageUse::FinalColor) || self.legacy.stages == Stages::VertexAlone {
            return FragmentShading { image: self.legacy.image, ..FragmentShading::default() };
        }
        let mut units: [_; TEXTURE_COORDS] = std::array::from_fn(|unit| self.textured(unit));
        let is_present = units.map(|unit| unit.is_some());
        let is_missing = |&(source, _): &_| matches!(source, Source::Texture(unit) if !is_present[usize::from(unit)]);
        for unit in units.iter_mut().flatten() {
            unit.combiners.take_if(|both| both.iter().flat_map(Combiner::used).any(is_missing));
        }
        let is_lit = self.is_on(Switches::LIGHTING);
        let is_separate = is_lit && self.legacy.lighting.color_control == gl::SEPARATE_SPECULAR_COLOR;
        FragmentShading {
            image: self.legacy.image,
            units,
            adds_secondary: is_separate || self.is_on(Switches::COLOR_SUM),
            fog: self.is_on(Switches::FOG).then_some(self.legacy.fog.mode),
        }
    }
}
