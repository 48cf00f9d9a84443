//! Programs of the library's own, each built when it is first needed.

use std::sync::Arc;

use glslate::reflect::Tessellation;
use glslate::{CompileOptions, GlState, LinkOptions, Program, Stage};
use rustc_hash::FxHashMap;

use crate::backend::{
    ATTRIBUTES, Backend, Bindings, BufferId, BufferSlice, Dirty, Draw, DrawState, Draws, Groups, ProgramId,
    RenderState, SampledTexture, Targets, Topology, UniformSlot, Vector, VertexInput, bound_storage_blocks,
};
use crate::cache::CACHE;
use crate::emulate::Renderer;
use crate::emulate::draw::tessellator_sources;
use crate::emulate::image::{AreaShader, PassKey, Purpose};
use crate::error::{Error, Logged, Result};
use crate::gl;
use crate::state::Owned;
use crate::state::format::Format;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Own {
    Pass(PassKey),
    Area(AreaShader),
    Compute(&'static str),
    /// Lists what the tessellator makes.
    Tessellator(Tessellation),
    Derivatives,
}

#[derive(Default)]
pub struct OwnPrograms(FxHashMap<Own, Arc<OwnProgram>>);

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

impl Renderer {
    pub(in crate::emulate) fn own_program(&mut self, which: Own) -> Result<Arc<OwnProgram>> {
        if let Some(known) = self.own_programs.0.get(&which) {
            return Ok(known.clone());
        }
        let built = match which {
            Own::Pass(key) => self.build(
                &[(Stage::Vertex, PassKey::VERTEX_SOURCE), (Stage::Fragment, &key.fragment_source())],
                key.state(),
            ),
            Own::Area(shader) => self.build(&[(Stage::Compute, &shader.source())], GlState::default()),
            Own::Compute(source) => self.build(&[(Stage::Compute, source)], GlState::default()),
            Own::Tessellator(layout) => {
                let sources = tessellator_sources(layout);
                self.build(&Vec::from_iter(sources.iter().map(|(stage, text)| (*stage, &text[..]))), GlState::default())
            }
            Own::Derivatives => self.build(&super::derivatives::SOURCES, GlState::default()),
        };
        let program = built.map_err(|log| {
            tracing::error!("the device cannot run a program of glslate's own: {log}");
            Error::InvalidOperation
        })?;
        Ok(self.own_programs.0.entry(which).or_insert(Arc::new(program)).clone())
    }

    fn build(&mut self, stages: &[(Stage, &str)], state: GlState) -> Logged<OwnProgram> {
        let compile = |&(stage, source): &(Stage, &str)| {
            CACHE.compile(stage, source, &CompileOptions::default()).map_err(|error| error.to_string())
        };
        let shaders = stages.iter().map(compile).collect::<Logged<Vec<_>>>()?;
        let program = CACHE.link(&shaders, &LinkOptions::default()).map_err(|error| error.to_string())?;
        let owned = self.shared.own(self.backend.start_program(self.adapter.translate(&program, state)?));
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
