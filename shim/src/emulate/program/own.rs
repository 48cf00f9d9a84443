//! Programs of the library's own, each built when it is first needed, or at the link that it followed before.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::reflect::Tessellation;
use glslate::{GlState, Program, Stage};
use rustc_hash::FxHashMap;

use crate::backend::{
    ATTRIBUTES, Backend, Bindings, BufferId, BufferSlice, Dirty, Draw, DrawState, Draws, Followers, Groups, ProgramId,
    RenderState, SampledTexture, Targets, Topology, UniformSlot, Vector, VertexInput, bound_storage_blocks,
};
use crate::cache::link_own;
use crate::emulate::Renderer;
use crate::emulate::draw::tessellator_sources;
use crate::emulate::image::{AreaShader, PassKey, Purpose};
use crate::error::{Error, Logged, Result};
use crate::gl;
use crate::state::Owned;
use crate::state::format::Format;
use crate::state::program::Executable;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Own {
    Pass(PassKey),
    Area(AreaShader),
    Compute(&'static str),
    /// Lists what the tessellator makes.
    Tessellator(Tessellation),
    Derivatives,
}

/// One of those as another launch can build it.
#[derive(Clone, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
struct Recipe {
    stages: Vec<(Stage, String)>,
    state: GlState,
}

#[derive(Default)]
pub struct OwnPrograms {
    used: FxHashMap<Own, Arc<OwnProgram>>,
    /// Those, and the ones that were built ahead.
    built: FxHashMap<Recipe, Arc<OwnProgram>>,
    followers: Followers<Recipe>,
}

pub struct OwnProgram {
    owned: Owned<ProgramId>,
    program: Program,
    uniforms: Vec<Option<UniformSlot>>,
    /// The binding that the source gives each storage block, in the order of a dispatch's.
    storage_bindings: Vec<usize>,
}

impl OwnProgram {
    pub fn id(&self) -> ProgramId {
        self.owned.id()
    }

    /// Sets a uniform, if the program uses it.
    pub fn set(&self, backend: &mut dyn Backend, name: &str, words: &[u32]) {
        let mut all = self.program.reflection().uniforms.iter().zip(&self.uniforms);
        if let Some((uniform, &Some(slot))) = all.find(|(uniform, _)| uniform.name == name) {
            backend.write_uniform(self.id(), slot, uniform.ty, words);
        }
    }
}

impl Own {
    fn recipe(self) -> Recipe {
        let plain = |stages| Recipe { stages, state: GlState::default() };
        match self {
            Self::Pass(key) => Recipe {
                stages: vec![(Stage::Vertex, PassKey::VERTEX_SOURCE.into()), (Stage::Fragment, key.fragment_source())],
                state: key.state(),
            },
            Self::Area(shader) => plain(vec![(Stage::Compute, shader.source())]),
            Self::Compute(source) => plain(vec![(Stage::Compute, source.into())]),
            Self::Tessellator(layout) => plain(tessellator_sources(layout)),
            Self::Derivatives => plain(super::derivatives::SOURCES.map(|(stage, text)| (stage, text.into())).into()),
        }
    }
}

impl Renderer {
    pub(in crate::emulate) fn own_program(&mut self, which: Own) -> Result<Arc<OwnProgram>> {
        if let Some(known) = self.own_programs.used.get(&which) {
            return Ok(known.clone());
        }
        let recipe = which.recipe();
        let program = self.built(&recipe).map_err(|log| {
            tracing::error!("the device cannot run a program of glslate's own: {log}");
            Error::InvalidOperation
        })?;
        self.own_programs.followers.note(recipe);
        Ok(self.own_programs.used.entry(which).or_insert(program).clone())
    }

    /// Builds those that have followed this program's link before. One that fails is left to its first use.
    pub(super) fn build_followers(&mut self, linked: &Executable) {
        let recipes = linked.live.lock().habits.as_ref().map(|habits| self.own_programs.followers.after_link(habits));
        for recipe in recipes.unwrap_or_default() {
            let _ = self.built(&recipe);
        }
    }

    fn built(&mut self, recipe: &Recipe) -> Logged<Arc<OwnProgram>> {
        if let Some(known) = self.own_programs.built.get(recipe) {
            return Ok(known.clone());
        }
        let program = Arc::new(self.build(recipe)?);
        self.own_programs.built.insert(recipe.clone(), program.clone());
        Ok(program)
    }

    fn build(&mut self, Recipe { stages, state }: &Recipe) -> Logged<OwnProgram> {
        let program = link_own(stages)?;
        let owned = self.shared.own(self.backend.start_program(self.adapter.translate(&program, state.clone())?));
        let uniforms = self.backend.finish_program(owned.id())?.uniforms;
        let blocks = bound_storage_blocks(program.reflection()).into_iter();
        let storage_bindings =
            blocks.map(|index| program.reflection().storage_blocks[index].binding as usize).collect();
        Ok(OwnProgram { owned, program, uniforms, storage_bindings })
    }

    /// Draws for a fragment shader's effects alone, on a square of so many pixels. A patch has one vertex.
    pub(in crate::emulate) fn draw_unseen(
        &mut self,
        program: &OwnProgram,
        bindings: &Bindings,
        vertices: &VertexInput,
        (topology, draw): (Topology, Draw),
        side: i32,
    ) -> Result {
        let mut render = RenderState::default();
        render.viewport.area = [0, 0, side, side];
        if topology == Topology::Patches {
            render.raster.patch_vertices = 1;
        }
        let target = self.scratch_texture(Purpose::Unseen, Format::known(gl::RGBA8), 0, render.viewport.area)?;
        let state = DrawState {
            program: program.id(),
            bindings,
            targets: &Targets::from(target.plane().aspect()),
            render: &render,
            vertices,
            constants: &[Vector::Float([0.0; 4]); ATTRIBUTES],
            topology,
            indices: None,
            capture: None,
        };
        let dirty = self.all_dirty().difference(Dirty::CONSTANTS);
        Ok(self.backend.draw(&state, dirty, Draws::Direct(&[draw]))?)
    }

    /// The buffers are by the bindings that the source gives.
    pub(in crate::emulate) fn dispatch_own(
        &mut self,
        program: &OwnProgram,
        texture: Option<SampledTexture>,
        buffers: &[BufferId],
        groups: [u32; 3],
    ) {
        let mut bindings = std::mem::take(&mut self.own_bindings);
        bindings.textures.splice(.., texture);
        let slices = program.storage_bindings.iter().map(|&binding| Some(BufferSlice::whole(buffers[binding])));
        bindings.storage_buffers.splice(.., slices);
        let dirty = self.all_dirty();
        self.backend.dispatch(program.id(), &bindings, dirty, Groups::Direct(groups));
        self.own_bindings = bindings;
    }
}
