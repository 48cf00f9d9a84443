//! What a successful link leaves.
//!
//! An [`Executable`] holds the values of its uniforms. Each draw asks it for the device's program that suits the GL
//! state, a [`Variant`], and gives that the values which it has not seen.

mod dump;
mod pipeline_object;
mod subroutines;
mod values;
mod variant;

use std::sync::Arc;

pub use dump::{Dump, refused_shader};
use glslate::reflect::Reflection;
use glslate::{CaptureMode, CompileOptions, LinkOptions, Program, Shader, Stage, Stages};
use parking_lot::Mutex;
pub use pipeline_object::{Part, PipelineObject, Staged};
use rustc_hash::FxHashMap;
pub use subroutines::{Choices, Selector};
pub use values::{PlainType, Stamp, UNIFORM_LOCATIONS, Values};
pub use variant::{DriverUniform, FixedFunctionUniform, Habit, Key, Parameters, Variant};

use super::legacy::shading::{self, Shading};
use super::names::Containers;
use super::vertex_array::Inputs;
use crate::backend::{Habits, SampledStorage, TextureSlot, caps};
use crate::cache::CACHE;
use crate::error::{Logged, logging_panics};
use crate::gl::types::*;
use crate::settings;

/// The format of program binaries, outside the range that Khronos gives out.
pub const BINARY_FORMAT: GLenum = u32::from_be_bytes(*b"glsl");

/// What any desktop driver has. A shader may declare counters there on every device, as long as it does not use them.
const DESKTOP_COUNTER_BINDINGS: u32 = 8;

/// A context's part.
#[derive(Default)]
pub struct Current {
    /// `GL_CURRENT_PROGRAM`
    pub name: GLuint,
    /// What draws: that program's, or else the bound pipeline's. It outlives a failed relink.
    pub executable: Option<Arc<Executable>>,
    /// What `glUniform*` sets.
    pub active: Option<Arc<Executable>>,
    /// GL allows no draw with the bound pipeline.
    pub is_refused: bool,
    /// `glMaxShaderCompilerThreadsKHR`, once it is called.
    pub compiler_threads: Option<GLuint>,
    pub subroutines: Choices,
    pub pipelines: Containers<PipelineObject>,
}

impl Current {
    /// The program whose outputs transform feedback records.
    pub fn recorded_name(&self) -> GLuint {
        let of_pipeline = self.pipelines.bound().last_before_rasterizer().filter(|_| self.name == 0);
        of_pipeline.map_or(self.name, |program| program.name)
    }

    /// The executable that has this stage, as the application linked it.
    pub fn at(&self, stage: Stage) -> Option<&Arc<Executable>> {
        match self.name {
            0 => self.pipelines.bound().at(stage).map(|program| &program.executable),
            _ => self.active.as_ref().filter(|own| own.reflection.stages.contains(stage)),
        }
    }
}

/// A shader with the source that it came from.
#[derive(Clone)]
pub struct Compiled {
    pub shader: Shader,
    pub source: Arc<[u8]>,
}

impl Compiled {
    /// The error is the info log.
    pub fn new(stage: Stage, source: Arc<[u8]>, options: &CompileOptions) -> Logged<Self> {
        let shader = logging_panics(|| CACHE.compile(stage, &*source, options).map_err(|error| error.to_string()))?;
        Ok(Self { shader, source })
    }

    /// Compiles a shader of the application's, in the chosen dialect.
    pub fn for_application(stage: Stage, source: Arc<[u8]>) -> Logged<Self> {
        let counter_bindings = caps().limits.counter_buffers.max(DESKTOP_COUNTER_BINDINGS);
        let options = CompileOptions::default().dialect(settings::get().dialect).counter_bindings(counter_bindings);
        Self::new(stage, source.clone(), &options).inspect_err(|log| refused_shader(stage, &source, log))
    }
}

/// What a link is given besides its shaders.
#[derive(Clone, Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct LinkSettings {
    pub options: LinkOptions,
    pub capture_mode: CaptureMode,
    pub separable: bool,
}

/// The stages that a program leaves to fixed function.
#[derive(Clone, Copy)]
pub struct Missing {
    pub vertex: bool,
    pub control: bool,
    pub fragment: bool,
}

impl From<Stages> for Missing {
    fn from(stages: Stages) -> Self {
        let lacks = |stage| !stages.contains(stage) && !stages.contains(Stage::Compute);
        Self {
            vertex: lacks(Stage::Vertex),
            control: lacks(Stage::TessControl) && stages.contains(Stage::TessEvaluation),
            fragment: lacks(Stage::Fragment),
        }
    }
}

impl Missing {
    pub fn any(self) -> bool {
        self.vertex || self.control || self.fragment
    }

    pub fn when_running(self, stages: shading::Stages) -> Self {
        match stages {
            shading::Stages::All => self,
            shading::Stages::VertexAlone => Self { vertex: false, control: false, fragment: true },
            shading::Stages::FragmentAlone => Self { vertex: true, control: false, fragment: false },
        }
    }
}

pub struct Executable {
    /// Of the application's shaders alone.
    pub reflection: Reflection,
    /// A separable program that lacks a stage has none. It draws as a part of another executable.
    pub pipeline: Option<Pipeline>,
    pub live: Mutex<Live>,
    /// What it was linked from.
    pub shaders: Vec<Compiled>,
    pub settings: LinkSettings,
    /// The separable programs that it is made of, if the application did not link it.
    pub parts: Vec<Part>,
}

impl Executable {
    /// The error is for a validation's log.
    pub fn check_samplers(&self) -> Logged<()> {
        let live = &mut *self.live.lock();
        self.gather(live);
        let conflict = self.pipeline.as_ref().and_then(|own| own.sampler_conflict(&live.values, 0..own.samplers.len()));
        conflict.map_or(Ok(()), |unit| Err(format!("error: samplers of different types use texture unit {unit}\n")))
    }
}

/// The application's shaders with the stages that a device wants and they lack.
pub struct Pipeline {
    pub program: Program,
    pub missing: Missing,
    /// What the generated stages do, and which of the program's pipelines that makes this.
    pub shading: Shading,
    pub number: usize,
    pub inputs: Inputs,
    /// These four are in the order of a draw's bindings.
    pub samplers: Vec<Opaque>,
    pub images: Vec<Opaque>,
    /// Each block's index in the application's reflection.
    pub uniform_blocks: Vec<Option<usize>>,
    pub storage_blocks: Vec<Option<usize>>,
    /// What it may read through samplers, with the slots.
    pub sampled_storage: Vec<(SampledStorage, u32)>,
    /// Whether it samples a buffer texture or storage, or has a buffer image. Those follow memory that changes unseen.
    pub has_buffer_textures: bool,
    pub options: LinkOptions,
    pub dump: Option<Dump>,
}

/// A sampler or an image.
#[derive(Clone, Copy)]
pub struct Opaque {
    pub slot: TextureSlot,
    /// Where its unit is among the uniforms' values.
    pub word: Option<usize>,
    /// The unit of one that is not the application's.
    pub own_unit: u8,
}

impl Opaque {
    #[inline]
    pub fn unit(&self, values: &Values) -> usize {
        self.word.map_or(self.own_unit.into(), |word| values.word(word) as usize)
    }
}

/// What changes after the link.
pub struct Live {
    pub values: Values,
    /// The binding point of each uniform block.
    pub uniform_bindings: Vec<u32>,
    /// The binding point of each storage block.
    pub storage_bindings: Vec<u32>,
    /// The device's programs that draws have asked for. A refusal is kept too, so that it costs once.
    pub variants: Vec<(Key, Option<Variant>)>,
    /// Those that the link built, until a draw asks for them.
    pub unused: Vec<(Key, Variant)>,
    pub habits: Option<Habits<Habit>>,
    /// In the compatibility profile, its pipeline for each state of fixed function that it has drawn in.
    pub shaded: FxHashMap<Shading, Arc<Pipeline>>,
    /// When each part's values were last copied.
    pub gathered: Vec<Stamp>,
}

impl Pipeline {
    #[inline]
    pub fn depends_on_shading(&self, state: &super::State) -> bool {
        (self.missing.vertex || self.missing.fragment) && !state.is_core()
            || state.legacy.stages != shading::Stages::All
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.program.reflection().stages.contains(stage)
    }

    /// A texture unit that samplers of different types share, of those with these indices.
    pub fn sampler_conflict(&self, values: &Values, among: impl Iterator<Item = usize> + Clone) -> Option<usize> {
        let among = among.filter(|&index| !self.samplers[index].slot.is_image);
        let mut samplers = among.map(|index| (self.samplers[index].unit(values), self.samplers[index].slot.shape));
        while let Some((unit, shape)) = samplers.next() {
            if samplers.clone().any(|other| other.0 == unit && other.1 != shape) {
                return Some(unit);
            }
        }
        None
    }
}
