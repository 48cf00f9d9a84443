//! What a successful link leaves.

use std::sync::Arc;

use glslate::reflect::{DataType, Descriptor, ImageFormat, Reflection, TextureShape, UniformStorage};
use glslate::{LinkOptions, Program, Stage};
use parking_lot::Mutex;

use super::cache::CACHE;
use super::dump::Dump;
use super::generated::{self, Missing};
use super::key::Key;
use super::linking::LinkSettings;
use super::shaders::{Compiled, logging_panics};
use super::values::Values;
use super::variant::Variant;
use crate::draw::Inputs;

/// Work whose failure is told in an info log.
pub type Logged<T> = std::result::Result<T, String>;

/// Samplers, images and blocks of one program: far more than a host has, and few enough to compare each with each.
const MOST_RESOURCES: usize = 4096;

pub struct Executable {
    /// Of the application's shaders alone.
    pub reflection: Reflection,
    /// A separable program with no vertex shader has none.
    pub pipeline: Option<Pipeline>,
    pub live: Mutex<Live>,
    /// What it was linked from.
    pub shaders: Vec<Compiled>,
    pub settings: LinkSettings,
}

/// The application's shaders with the stages that ES wants and they lack.
pub struct Pipeline {
    pub program: Program,
    pub missing: Missing,
    pub inputs: Inputs,
    pub samplers: Vec<TextureSlot>,
    pub images: Vec<TextureSlot>,
    shaders: Vec<Compiled>,
    options: LinkOptions,
    pub dump: Option<Dump>,
}

/// One sampler or image: an element, if the uniform is an array.
pub struct TextureSlot {
    /// Where its unit is among the uniforms' values.
    pub word: usize,
    pub shape: TextureShape,
    pub descriptor: Descriptor,
    /// Its place within the descriptor's binding.
    pub element: u32,
    /// An image's declared format.
    pub format: Option<ImageFormat>,
}

impl TextureSlot {
    /// What the translator knows it by.
    pub fn slot(&self) -> u32 {
        self.descriptor.binding + self.element
    }
}

/// What changes after the link.
pub struct Live {
    pub values: Values,
    /// The binding point of each uniform block.
    pub uniform_bindings: Vec<u32>,
    /// The binding point of each storage block.
    pub storage_bindings: Vec<u32>,
    /// The host's programs. A refusal is kept too, so that it costs once.
    pub variants: Vec<(Key, Option<Variant>)>,
}

/// Lets go of an executable. The last to do so deletes its programs on the host, which `Drop` may not.
pub fn release(executable: Option<Arc<Executable>>) {
    if let Some(executable) = executable.and_then(Arc::into_inner) {
        executable.live.into_inner().variants.into_iter().filter_map(|(_, variant)| variant).for_each(Variant::delete);
    }
}

fn link_shaders(shaders: &[Compiled], options: &LinkOptions) -> Logged<Program> {
    let shaders: Vec<_> = shaders.iter().map(|compiled| compiled.shader.clone()).collect();
    logging_panics(|| CACHE.link(&shaders, options).map_err(|error| error.to_string()))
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

/// `GL_MAX_DUAL_SOURCE_DRAW_BUFFERS` is 1. A host that never sees the second source cannot say so itself.
fn check_second_source(reflection: &Reflection) -> Logged<()> {
    let has_second_source = reflection.outputs.iter().any(|output| output.index > 0);
    let passes_first_buffer = reflection.outputs.iter().any(|output| output.location > Some(0));
    if has_second_source && passes_first_buffer {
        return Err("error: a program with a second source for blending can write only draw buffer 0\n".into());
    }
    Ok(())
}

impl Executable {
    /// Links, as yet with no variant. Gives the log too.
    pub fn link(
        shaders: Vec<Compiled>,
        settings: LinkSettings,
        patch_vertices: u32,
        dump: Option<Dump>,
    ) -> Logged<(Self, String)> {
        let options = settings.options.clone().separable(settings.separable);
        let own = (!shaders.is_empty()).then(|| link_shaders(&shaders, &options)).transpose()?;
        let reflection = own.as_ref().map(|program| program.reflection().clone()).unwrap_or_default();
        check_resources(&reflection)?;
        check_second_source(&reflection)?;
        let log = own.as_ref().map(|program| program.log().to_string()).unwrap_or_default();
        let values = Values::new(&reflection);

        let missing = Missing::from(reflection.stages);
        let program = match own {
            _ if settings.separable && missing.vertex => None,
            Some(program) if !missing.any() => Some(program),
            _ => Some(complete(&shaders, &options, missing, patch_vertices)?),
        };
        let pipeline = program.map(|program| {
            let slots = |images| texture_slots(program.reflection(), &reflection, &values, images);
            let (samplers, images) = (slots(false), slots(true));
            Pipeline {
                inputs: Inputs::of(program.reflection()),
                program,
                missing,
                samplers,
                images,
                shaders: shaders.clone(),
                options,
                dump,
            }
        });

        let live = Live {
            values,
            uniform_bindings: reflection.uniform_blocks.iter().map(|block| block.binding).collect(),
            storage_bindings: reflection.storage_blocks.iter().map(|block| block.binding).collect(),
            variants: Vec::new(),
        };
        Ok((Self { reflection, pipeline, live: Mutex::new(live), shaders, settings }, log))
    }

    /// A texture unit that samplers of different types share.
    pub fn sampler_conflict(&self) -> Option<u32> {
        let (samplers, live) = (&self.pipeline.as_ref()?.samplers, self.live.lock());
        let unit = |slot: &TextureSlot| live.values.word(slot.word);
        let clashes =
            |slot: &&TextureSlot| samplers.iter().any(|other| unit(other) == unit(slot) && other.shape != slot.shape);
        samplers.iter().find(clashes).map(unit)
    }
}

fn complete(shaders: &[Compiled], options: &LinkOptions, missing: Missing, patch_vertices: u32) -> Logged<Program> {
    let all = generated::complete(shaders, missing, patch_vertices);
    let linked = all.and_then(|all| link_shaders(&all, options));
    linked.map_err(|log| format!("error: cannot generate the stages that the program lacks:\n{log}"))
}

/// The samplers, or the images, of a complete program.
fn texture_slots(complete: &Reflection, own: &Reflection, values: &Values, images: bool) -> Vec<TextureSlot> {
    let mut slots = Vec::new();
    for uniform in &complete.uniforms {
        let shape = match uniform.ty {
            DataType::Sampler(shape) if !images => shape,
            DataType::Image(shape) if images => shape,
            _ => continue,
        };
        let UniformStorage::Texture { format, descriptor, .. } = uniform.storage else { continue };
        let Some(index) = own.uniforms.iter().position(|other| other.name == uniform.name) else { continue };
        slots.extend(values.range(index).zip(descriptor.element..).map(|(word, element)| TextureSlot {
            word,
            shape,
            descriptor,
            element,
            format,
        }));
    }
    // An image's place in this order is its unit on the host.
    slots.sort_by_key(|slot| (slot.descriptor.binding, slot.element));
    slots
}

impl Pipeline {
    /// The program for a variant. A generated tessellation control stage depends on the size of a patch.
    pub fn program_for(&self, key: &Key) -> Logged<Program> {
        match key.patch_vertices {
            Some(vertices) => complete(&self.shaders, &self.options, self.missing, vertices),
            None => Ok(self.program.clone()),
        }
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.program.reflection().stages.contains(stage)
    }
}
