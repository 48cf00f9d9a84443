//! A link, in three steps: translation, which any thread can do; handing the code to the device; and its result.

use std::sync::Arc;

use glslate::emulation::{MovedStores, Pass};
use glslate::reflect::{Block, Dimension, Reflection, UniformStorage};
use glslate::{CaptureMode, LinkOptions, Program, Stage};
use parking_lot::Mutex;

use super::foresight::{Compiling, Translating, foresee};
use super::generated;
use super::key::{assume_usual_textures, narrowed};
use super::variant::{describe, translate};
use crate::backend::{Adapter, Code, ProgramId, SlotKind, bound_storage_blocks, caps, early_storage, texture_slots};
use crate::cache::CACHE;
use crate::emulate::Renderer;
use crate::error::{Logged, logging_panics};
use crate::state::legacy::shading::{Shading, Stages};
use crate::state::program::{
    Compiled, Dump, Executable, Habit, Key, LinkSettings, Live, Missing, Opaque, Pipeline, Values,
};
use crate::state::vertex_array::Inputs;
use crate::state::{Owned, State};

/// Samplers, images and blocks of one program: far more than a device has, and few enough to compare each with each.
const MOST_RESOURCES: usize = 4096;

/// A link as far as it goes without the device.
pub struct Draft {
    executable: Arc<Executable>,
    log: String,
    dump: Option<Dump>,
    first_variant: Option<(Key, Program, Logged<Code>)>,
    foreseen: Vec<Translating>,
}

/// A link whose variants the device is compiling.
pub struct Started {
    draft: Draft,
    first_variant: Option<(Key, Program, Logged<Owned<ProgramId>>)>,
    foreseen: Vec<Compiling>,
}

fn link_shaders(shaders: &[Compiled], options: &LinkOptions) -> Logged<Program> {
    let shaders: Vec<_> = shaders.iter().map(|compiled| compiled.shader.clone()).collect();
    logging_panics(|| CACHE.link(&shaders, options).map_err(|error| error.to_string()))
}

fn check_stages(reflection: &Reflection) -> Logged<()> {
    let lacking = reflection.stages.iter().find(|&stage| !caps().has_stage(stage));
    lacking.map_or(Ok(()), |stage| Err(format!("error: the device has no {stage} shaders\n")))
}

fn check_resources(reflection: &Reflection) -> Logged<()> {
    let textures =
        reflection.uniforms.iter().filter(|uniform| matches!(uniform.storage, UniformStorage::Texture { .. }));
    let textures: usize = textures.map(|uniform| uniform.array_len.unwrap_or(1) as usize).sum();
    if textures + reflection.uniform_blocks.len() + reflection.storage_blocks.len() > MOST_RESOURCES {
        return Err(format!("error: the program has more than {MOST_RESOURCES} samplers, images and blocks\n"));
    }
    Ok(())
}

/// `GL_MAX_DUAL_SOURCE_DRAW_BUFFERS` is 1. A device that never sees the second source cannot say so itself.
fn check_second_source(reflection: &Reflection) -> Logged<()> {
    let has_second_source = reflection.outputs.iter().any(|output| output.index > 0);
    let passes_first_buffer = reflection.outputs.iter().any(|output| output.location > Some(0));
    if has_second_source && passes_first_buffer {
        return Err("error: a program with a second source for blending can write only draw buffer 0\n".into());
    }
    Ok(())
}

/// Links, as yet with no variant. Gives the log too.
pub(super) fn link(
    shaders: Vec<Compiled>,
    settings: LinkSettings,
    patch_vertices: u32,
    dump: Option<Dump>,
) -> Logged<(Executable, String)> {
    let mut options = settings.options.clone().separable(settings.separable);
    let own = (!shaders.is_empty()).then(|| link_shaders(&shaders, &options)).transpose()?;
    let reflection = own.as_ref().map(|program| program.reflection().clone()).unwrap_or_default();
    check_stages(&reflection)?;
    check_resources(&reflection)?;
    check_second_source(&reflection)?;
    if settings.separable && reflection.uses.undeclared_per_vertex {
        return Err("error: the stages of a separable program must declare `gl_PerVertex` again to pass it on\n".into());
    }
    let log = own.as_ref().map(|program| program.log().to_string()).unwrap_or_default();
    let values = Values::new(&reflection);

    let missing = Missing::from(reflection.stages);
    let has_streams = !reflection.other_streams.is_empty();
    if has_streams {
        options = options.stream(0);
    }
    let program = match own {
        _ if settings.separable && (missing.vertex || missing.fragment) => None,
        Some(program) if !missing.any() && !has_streams => Some(program),
        _ => Some(complete(&shaders, &options, missing, &Shading::default(), patch_vertices)?),
    };
    let pipeline = program.map(|program| new_pipeline(program, (&reflection, &values), missing, options, dump));
    let live = Live {
        values,
        uniform_bindings: reflection.uniform_blocks.iter().map(|block| block.binding).collect(),
        storage_bindings: reflection.storage_blocks.iter().map(|block| block.binding).collect(),
        variants: Vec::new(),
        unused: Vec::new(),
        habits: None,
        shaded: Default::default(),
        gathered: Vec::new(),
    };
    Ok((Executable { reflection, pipeline, live: Mutex::new(live), shaders, settings, parts: Vec::new() }, log))
}

fn new_pipeline(
    program: Program,
    (own, values): (&Reflection, &Values),
    missing: Missing,
    options: LinkOptions,
    dump: Option<Dump>,
) -> Pipeline {
    let complete = program.reflection();
    let opaque = |kind| -> Vec<_> {
        let with_word = |slot: crate::backend::TextureSlot| {
            let index = own.uniforms.iter().position(|other| other.name == complete.uniforms[slot.uniform].name);
            let own_unit = match complete.uniforms[slot.uniform].storage {
                UniformStorage::Texture { unit: Some(unit), .. } => unit as u8,
                _ => 0,
            };
            Opaque {
                slot,
                word: index.map(|index| values.range(index).start + slot.uniform_element as usize),
                own_unit,
            }
        };
        texture_slots(complete, kind).into_iter().map(with_word).collect()
    };
    let (samplers, images) = (opaque(SlotKind::Sampler), opaque(SlotKind::Image));
    let index_in = |blocks: &[Block], block: &Block| blocks.iter().position(|other| other.name == block.name);
    let storage = bound_storage_blocks(complete).into_iter().map(|index| &complete.storage_blocks[index]);
    let sampled_storage = early_storage(complete);
    let is_buffer = |own: &Opaque| own.slot.shape.dimension == Dimension::Buffer;
    Pipeline {
        inputs: Inputs::of(complete),
        has_buffer_textures: samplers.iter().chain(&images).any(is_buffer) || !sampled_storage.is_empty(),
        sampled_storage,
        uniform_blocks: complete.uniform_blocks.iter().map(|block| index_in(&own.uniform_blocks, block)).collect(),
        storage_blocks: storage.map(|block| index_in(&own.storage_blocks, block)).collect(),
        samplers,
        images,
        missing,
        shading: Shading::default(),
        number: 0,
        options,
        dump,
        program,
    }
}

fn complete(
    shaders: &[Compiled],
    options: &LinkOptions,
    missing: Missing,
    shading: &Shading,
    patch_vertices: u32,
) -> Logged<Program> {
    let all = generated::complete(shaders, missing, shading, patch_vertices);
    let linked = all.and_then(|all| link_shaders(&all, options));
    linked.map_err(|log| format!("error: cannot generate the stages that the program lacks:\n{log}"))
}

/// One more pipeline of a program, with other generated stages.
pub fn with_shading(
    executable: &Executable,
    plain: &Pipeline,
    live: &Live,
    shading: Shading,
    patch_vertices: u32,
) -> Logged<Pipeline> {
    // The link has built a variant for the default, which the same number finds.
    let number = if shading == plain.shading { plain.number } else { live.shaded.len() + 1 };
    let (shaders, options) = running_stages(executable, &plain.options, shading.stages)?;
    let missing = plain.missing.when_running(shading.stages);
    let program = complete(&shaders, &options, missing, &shading, patch_vertices)?;
    let own = (&executable.reflection, &live.values);
    Ok(Pipeline { shading, number, ..new_pipeline(program, own, missing, options, plain.dump.clone()) })
}

/// Some of a program's shaders, and how to link them so that they take the same inputs as the whole.
fn running_stages(
    executable: &Executable,
    options: &LinkOptions,
    stages: Stages,
) -> Logged<(Vec<Compiled>, LinkOptions)> {
    let (mut shaders, mut options) = (executable.shaders.clone(), options.clone());
    let (stage, captured) = match stages {
        Stages::All => return Ok((shaders, options)),
        Stages::VertexAlone => (Stage::Vertex, generated::fixed_outputs(&shaders)?),
        Stages::FragmentAlone => (Stage::Fragment, Vec::new()),
    };
    shaders.retain(|compiled| compiled.shader.stage() == stage);
    for input in executable.reflection.inputs.iter().filter(|input| !input.name.starts_with("gl_")) {
        if let (Stage::Vertex, Some(location)) = (stage, input.location) {
            options = options.bind_input(input.name.trim_end_matches("[0]"), location);
        }
    }
    Ok((shaders, options.capture(captured, CaptureMode::Interleaved).separable(false)))
}

/// The program for a variant. A generated tessellation control stage depends on the size of a patch.
pub fn program_for(executable: &Executable, pipeline: &Pipeline, key: &Key) -> Logged<Program> {
    let options = match (key.stream, key.patch_vertices) {
        (0, None) => return Ok(pipeline.program.clone()),
        (0, _) => pipeline.options.clone(),
        (stream, _) => pipeline.options.clone().stream(stream),
    };
    complete(&executable.shaders, &options, pipeline.missing, &pipeline.shading, key.patch_vertices.unwrap_or_default())
}

fn dump_log(dump: Option<&Dump>, log: &str) {
    if let Some(dump) = dump {
        dump.write("log", log.as_bytes());
    }
}

impl Draft {
    /// `likely` is the state that a program which could see all of it would be compiled for.
    pub fn new(
        adapter: &Arc<dyn Adapter>,
        shaders: Vec<Compiled>,
        settings: LinkSettings,
        likely: Key,
    ) -> Logged<Self> {
        let dump = Dump::sources(&shaders);
        let linked = link(shaders, settings, likely.patch_vertices.unwrap_or_default(), dump.clone());
        let (executable, log) = linked.inspect_err(|log| dump_log(dump.as_ref(), log))?;
        dump_log(dump.as_ref(), &log);
        let executable = Arc::new(executable);
        let foreseen = foresee(adapter, &executable);
        let first_variant = executable.pipeline.as_ref().map(|pipeline| {
            let key = narrowed(likely, pipeline);
            let code = translate(&**adapter, pipeline, &pipeline.program, &key, 0);
            (key, pipeline.program.clone(), code)
        });
        Ok(Self { executable, log, dump, first_variant, foreseen })
    }

    /// Whether [`Renderer::start_link`] need not wait.
    pub fn is_translated(&self) -> bool {
        self.foreseen.iter().all(Translating::is_done)
    }
}

impl Renderer {
    /// Has the device link the variant for the present state, so that a refusal shows in the link's log.
    pub fn start_link(&mut self, state: &State, mut draft: Draft) -> Started {
        let first = draft.first_variant.take().zip(draft.executable.pipeline.as_ref());
        let first_variant = first.map(|((mut key, mut program, mut code), pipeline)| {
            let mut present = Key::default();
            assume_usual_textures(&mut present, pipeline);
            super::key::add_fixed_state(&mut present, state, None, pipeline, crate::backend::Topology::Triangles);
            if present != key
                && let Ok(for_present) = program_for(&draft.executable, pipeline, &present)
            {
                code = translate(&*self.adapter, pipeline, &for_present, &present, 0);
                (key, program) = (present, for_present);
            }
            (key, program, code.map(|code| self.shared.own(self.backend.start_program(code))))
        });
        let foreseen = match (&first_variant, &draft.executable.pipeline) {
            (Some((key, _, Ok(_))), Some(pipeline)) => {
                self.start_foreseen(std::mem::take(&mut draft.foreseen), Some(&Habit::new(pipeline, key)))
            }
            _ => Vec::new(),
        };
        Started { draft, first_variant, foreseen }
    }

    /// Whether [`Self::finish_link`] need not wait.
    pub fn link_is_ready(&mut self, started: &Started) -> bool {
        let program = started.first_variant.as_ref().and_then(|(.., program)| program.as_ref().ok());
        let mut all = program.map(Owned::id).into_iter().chain(started.foreseen.iter().map(Compiling::id));
        all.all(|program| self.backend.program_is_ready(program))
    }

    pub fn finish_link(&mut self, started: Started) -> Logged<(Arc<Executable>, String)> {
        let Started { draft, first_variant, foreseen } = started;
        let Draft { executable, log, dump, .. } = draft;
        if let Some((key, program, started)) = first_variant {
            let finish = |started: Owned<ProgramId>| {
                let info = self.backend.finish_program(started.id())?;
                if info.needs_fine_derivatives {
                    self.require_fine_derivatives()?;
                }
                Ok(describe(started, info, program.reflection(), &executable.reflection))
            };
            let variant = started.and_then(finish).inspect_err(|log| dump_log(dump.as_ref(), log))?;
            let moved_stores = variant.moved_stores;
            executable.live.lock().unused.push((key, variant));
            self.finish_foreseen(foreseen, &executable);
            for pass in moved_stores.into_iter().flat_map(MovedStores::passes) {
                self.link_pass(&executable, pass).inspect_err(|log| dump_log(dump.as_ref(), log))?;
            }
            self.build_followers(&executable);
        }
        Ok((executable, log))
    }

    /// Builds a compute shader that does the program's stores, so that a refusal of that fails the link too.
    fn link_pass(&mut self, executable: &Executable, pass: Pass) -> Logged<()> {
        let Some(pipeline) = &executable.pipeline else { return Ok(()) };
        let (mut key, variants) = (Key::default(), &mut executable.live.lock().unused);
        assume_usual_textures(&mut key, pipeline);
        key.patch_vertices = variants[0].0.patch_vertices;
        key.state.emulation.early_storage.pass = Some(pass);
        if variants.iter().all(|(built, _)| *built != key) {
            let variant = self.build_variant(&key, (executable, pipeline), variants.len())?;
            variants.push((key, variant));
        }
        Ok(())
    }

    /// The program that stands in for fixed function.
    pub(in crate::emulate) fn link_without_shaders(&mut self, state: &State) -> Logged<Arc<Executable>> {
        let draft = Draft::new(&self.adapter, Vec::new(), LinkSettings::default(), Key::likely(state))?;
        let started = self.start_link(state, draft);
        Ok(self.finish_link(started)?.0)
    }
}
