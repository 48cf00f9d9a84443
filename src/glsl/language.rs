//! A shader's version and extensions, and which parts of the language they offer.

use std::fmt;

use super::extension::{Extension, Extensions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Profile {
    Core,
    Compatibility,
    Es,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub number: u16,
    pub profile: Profile,
}

impl Version {
    pub const DESKTOP_NUMBERS: &[u16] = &[110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
    pub const ES_NUMBERS: &[u16] = &[100, 300, 310, 320];

    pub fn is_es(self) -> bool {
        self.profile == Profile::Es
    }

    pub fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.is_es() { es } else { desktop }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let language = if self.is_es() { "ESSL" } else { "GLSL" };
        write!(f, "{language} {}.{:02}", self.number / 100, self.number % 100)
    }
}

/// In place of a version number: no version has it.
pub(crate) const NEVER: u16 = u16::MAX;

/// The versions and extensions that offer one part of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Availability {
    desktop: u16,
    es: u16,
    extensions: Extensions,
    /// The first core version without it. ESSL 3.00 dropped all that any core version did.
    removed: u16,
}

pub(crate) const fn since(desktop: u16, es: u16, extensions: &[Extension]) -> Availability {
    Availability { desktop, es, extensions: Extensions::of(extensions), removed: NEVER }
}

impl Availability {
    pub const fn until(self, removed: u16) -> Self {
        Self { removed, ..self }
    }

    /// The end of a message that says how to get it.
    pub fn remedy(self, version: Version) -> String {
        let number = if version.is_es() { self.es } else { self.desktop };
        let newer = (number != NEVER).then(|| Version { number, ..version }.to_string());
        let extension = self.extensions.iter().find(|extension| extension.applies_to(version.is_es()));
        let ways: Vec<String> = newer.into_iter().chain(extension.map(|found| found.name().to_owned())).collect();
        if ways.is_empty() { String::new() } else { format!("; it needs {}", ways.join(" or ")) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Language {
    pub version: Version,
    pub extensions: Extensions,
    /// `#pragma STDGL invariant(all)`
    pub all_invariant: bool,
    /// `#pragma glslate spirv`, which allows the layouts that only SPIR-V has.
    pub is_from_spirv: bool,
}

impl Language {
    /// What a shader with no `#version` is written in.
    pub const DEFAULT: Self = Self {
        version: Version { number: 110, profile: Profile::Compatibility },
        // It predates `#extension`, and is on from the start.
        extensions: Extensions::of(&[Extension::ArbTextureRectangle]),
        all_invariant: false,
        is_from_spirv: false,
    };

    #[inline]
    pub fn offers(&self, part: Availability) -> bool {
        let arrived = self.version.at_least(part.desktop, part.es) || self.extensions.intersects(part.extensions);
        arrived && !self.has_removed(part)
    }

    #[inline]
    pub fn has_removed(&self, part: Availability) -> bool {
        part.removed != NEVER
            && self.version.profile != Profile::Compatibility
            && self.version.at_least(part.removed, 300)
            && !self.has(Extension::ArbCompatibility)
    }

    pub fn has(&self, extension: Extension) -> bool {
        self.extensions.intersects(Extensions::of(&[extension]))
    }

    pub fn is_es(&self) -> bool {
        self.version.is_es()
    }
}

/// The parts of the language that several places ask about.
pub(crate) mod feature {
    use super::Extension::*;
    use super::{Availability, NEVER, since};

    pub const ALWAYS: Availability = since(0, 0, &[]);
    pub const DESKTOP: Availability = since(0, NEVER, &[]);
    pub const FIXED_FUNCTION: Availability = DESKTOP.until(140);
    pub const GLSL_120: Availability = since(120, 300, &[]);
    pub const GLSL_130: Availability = since(130, 300, &[]);
    pub const INTEGERS: Availability = since(130, 300, &[ExtGpuShader4]);
    pub const INT_TO_FLOAT: Availability = since(120, NEVER, &[ExtShaderImplicitConversions]);
    pub const INT_TO_UINT: Availability = since(400, NEVER, &[ArbGpuShader5, ExtShaderImplicitConversions]);
    pub const DOUBLES: Availability = since(400, NEVER, &[ArbGpuShaderFp64]);
    pub const PRECISION: Availability = since(130, 100, &[]);
    pub const UNIFORM_BLOCKS: Availability = since(140, 300, &[ArbUniformBufferObject]);
    pub const STORAGE_BLOCKS: Availability = since(430, 310, &[ArbShaderStorageBufferObject]);
    pub const IO_BLOCKS: Availability = since(150, 320, &[ExtShaderIoBlocks, ExtGeometryShader, ExtTessellationShader]);
    pub const GEOMETRY: Availability = since(150, 320, &[ExtGeometryShader]);
    pub const TESSELLATION: Availability = since(400, 320, &[ArbTessellationShader, ExtTessellationShader]);
    pub const COMPUTE: Availability = since(430, 310, &[ArbComputeShader]);
    pub const ARRAYS_OF_ARRAYS: Availability = since(430, 310, &[ArbArraysOfArrays]);
    pub const GPU_SHADER5: Availability = since(400, 320, &[ArbGpuShader5, ExtGpuShader5]);
    pub const BIT_FUNCTIONS: Availability = since(400, 310, &[ArbGpuShader5]);
    pub const SAMPLE_INTERPOLATION: Availability = since(400, 320, &[ArbGpuShader5, OesShaderMultisampleInterpolation]);
    pub const PACK_420: Availability = since(420, NEVER, &[ArbShadingLanguage420pack]);
    /// The parts of `ARB_shading_language_420pack` that ESSL took.
    pub const PACK_420_ES: Availability = since(420, 310, &[ArbShadingLanguage420pack]);
    pub const ENHANCED_LAYOUTS: Availability = since(440, NEVER, &[ArbEnhancedLayouts]);
    pub const SUBROUTINES: Availability = since(400, NEVER, &[ArbShaderSubroutine]);
    pub const UNIFORM_LOCATION: Availability = since(430, 310, &[ArbExplicitUniformLocation]);
    pub const IMAGES: Availability = since(420, 310, &[ArbShaderImageLoadStore]);
    pub const COUNTERS: Availability = since(420, 310, &[ArbShaderAtomicCounters]);
    pub const ATTRIBUTE_LOCATION: Availability = since(330, 300, &[ArbExplicitAttribLocation]);
    pub const VARYING_LOCATION: Availability = since(410, 310, &[ArbSeparateShaderObjects]);
    pub const FRAG_COORD_LAYOUT: Availability = since(150, NEVER, &[ArbFragmentCoordConventions]);
    /// A ballot is one, so shaders that have ballots may name them unasked.
    pub const WIDE_INTEGERS: Availability = since(NEVER, NEVER, &[ArbGpuShaderInt64, ArbShaderBallot]);
    pub const DOUBLE_ATTRIBUTES: Availability = since(410, NEVER, &[ArbVertexAttrib64bit]);
    /// Each of the other extensions brings the basic one with it.
    pub const SUBGROUPS: Availability = since(
        NEVER,
        NEVER,
        &[
            KhrSubgroupBasic,
            KhrSubgroupArithmetic,
            KhrSubgroupBallot,
            KhrSubgroupClustered,
            KhrSubgroupQuad,
            KhrSubgroupShuffle,
            KhrSubgroupShuffleRelative,
            KhrSubgroupVote,
        ],
    );
    pub const DEPTH_LAYOUT: Availability = since(420, NEVER, &[ArbConservativeDepth]);
}
