//! GL's link: which stages form a program, what each reaches, and where every variable goes.

mod blocks;
mod capture;
mod declared_places;
pub(crate) mod effects;
mod endpoints;
mod locations;
pub(crate) mod narrow;
pub(crate) mod packing;
mod pipeline;
mod reach;
mod regrouping;
mod stage;
mod streams;
mod subroutines;
mod traffic;
mod uniform_list;
mod uniforms;
mod varyings;

use std::sync::{Arc, OnceLock};

use spirv::BuiltIn;

pub(crate) use self::locations::count as location_count;
pub(crate) use self::stage::{CapturePlan, EsslForm, LinkedStage, Slot};
pub(crate) use self::uniform_list::opaque_name;
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::builtins::variables::FixedVarying;
use crate::glsl::language::NEVER;
use crate::glsl::leniency::Leniency;
pub(crate) use crate::glsl::memory;
use crate::glsl::report::Report;
use crate::glsl::source::Position;
use crate::glsl::tree::{BuiltinForm, Global, Module, Storage, Usage};
use crate::reflect::{Geometry, Reflection, Spacing, Tessellation, Uses};
use crate::{Dialect, LinkError, LinkOptions, Location, Log, Shader, Stage, glsl, limits};

#[derive(Clone)]
pub(crate) struct Linked {
    /// In pipeline order.
    pub stages: Vec<LinkedStage>,
    pub reflection: Reflection,
    /// [`Reflection::captures`], by their names in ESSL.
    pub essl_captures: Vec<String>,
    /// One more than the highest Vulkan binding.
    pub binding_count: u32,
    pub is_separable: bool,
    /// The geometry shader's vertex stream that it emits.
    pub stream: u32,
    /// Kept to say where a variable is declared.
    shaders: Vec<Shader>,
    pub log: Log,
    /// Found only for a device that needs them.
    effects: OnceLock<Arc<effects::Effects>>,
}

/// Where a link diagnostic points; none for the program as a whole.
type Site = Option<(Stage, Position)>;

struct Linker<'a> {
    options: &'a LinkOptions,
    stages: Vec<LinkedStage>,
    reflection: Reflection,
    essl_captures: Vec<String>,
    report: Report<Site>,
    /// The next free Vulkan binding.
    next_binding: u32,
    /// What [`Linker::make_room`] has been asked for.
    reflection_bytes: u64,
}

pub(crate) fn link(shaders: &[Shader], options: &LinkOptions) -> Result<Linked, LinkError> {
    let _span = tracing::debug_span!("link").entered();
    // Between the programs of a pipeline, GL leaves a mismatch undefined and raises no error.
    let is_strict = options.pipeline.is_empty() && shaders.iter().any(|shader| shader.module().is_strict);
    let mut linker = Linker {
        options,
        stages: Vec::new(),
        reflection: Reflection::default(),
        essl_captures: Vec::new(),
        report: Report::new(if is_strict { Dialect::Strict } else { Dialect::Lenient }),
        next_binding: 1,
        reflection_bytes: 0,
    };
    linker.gather_stages(shaders);
    let steps = [
        Linker::check_stages,
        Linker::check_declared_places,
        Linker::link_varyings,
        Linker::link_endpoints,
        Linker::link_uniforms,
        Linker::note_uses,
        Linker::narrow_memory,
    ];
    for step in steps {
        if !linker.report.has_errors() {
            step(&mut linker);
        }
    }
    let failed = linker.report.has_errors();
    let log = linker.report.into_log(|site| locate(shaders, site?));
    if failed {
        return Err(LinkError { log });
    }
    Ok(Linked {
        stages: linker.stages,
        reflection: linker.reflection,
        essl_captures: linker.essl_captures,
        binding_count: linker.next_binding,
        is_separable: options.separable,
        stream: options.stream.unwrap_or(0),
        shaders: shaders.to_vec(),
        log,
        effects: OnceLock::new(),
    })
}

impl Linked {
    pub fn stage(&self, stage: Stage) -> Option<&LinkedStage> {
        self.stages.iter().find(|linked| linked.module.stage == stage)
    }

    pub fn effects(&self) -> &effects::Effects {
        self.effects.get_or_init(|| Arc::new(effects::Effects::of(self)))
    }

    pub fn locate(&self, stage: Stage, at: Position) -> Option<Location> {
        locate(&self.shaders, (stage, at))
    }
}

fn locate(shaders: &[Shader], (stage, at): (Stage, Position)) -> Option<Location> {
    let mut offset = at.0 as usize;
    for (index, shader) in shaders.iter().enumerate().filter(|(_, shader)| shader.stage() == stage) {
        match offset.checked_sub(shader.unit().positions()) {
            Some(rest) => offset = rest,
            None => return Some(Location { shader: index, ..shader.locate(offset) }),
        }
    }
    None
}

impl Linker<'_> {
    fn gather_stages(&mut self, shaders: &[Shader]) {
        let versions = || shaders.iter().map(|shader| shader.module().language.version);
        if versions().any(|version| {
            version.is_es()
                && versions().any(|other| (other.number == 100) != (version.number == 100) || !other.is_es())
        }) {
            self.report.lenient(
                Leniency::MixedVersions,
                None,
                "ESSL 1.00, later ESSL and desktop GLSL cannot be linked together",
            );
        }
        self.check_spirv_shaders(shaders);
        for &stage in Stage::ALL {
            let own: Vec<&Shader> = shaders.iter().filter(|shader| shader.stage() == stage).collect();
            let program = self.options.pipeline.iter().position(|stages| stages.contains(stage));
            let module = match own[..] {
                [] => continue,
                [only] if program.is_none() => Some(Arc::clone(only.module())),
                _ => self.merge(stage, &own, program),
            };
            self.reflection.stages.insert(stage);
            self.stages.extend(module.and_then(|module| LinkedStage::new(module, &mut self.report)));
        }
    }

    fn check_spirv_shaders(&mut self, shaders: &[Shader]) {
        let stages: Vec<Stage> =
            shaders.iter().filter(|shader| shader.module().language.is_from_spirv).map(Shader::stage).collect();
        self.reflection.is_from_spirv = !stages.is_empty();
        if stages.iter().any(|&stage| shaders.iter().filter(|shader| shader.stage() == stage).count() > 1) {
            self.report.error(None, "a SPIR-V shader must be the only one of its stage");
        }
    }

    /// Compiles a stage's shaders again, into one module. That is rare enough not to need a second way to merge.
    fn merge(&mut self, stage: Stage, shaders: &[&Shader], in_pipeline: Option<usize>) -> Option<Arc<Module>> {
        let units: Vec<_> = shaders.iter().map(|shader| shader.unit()).collect();
        let all_strict = units.iter().all(|unit| unit.options.dialect == Dialect::Strict);
        let mut report = Report::new(if all_strict { Dialect::Strict } else { Dialect::Lenient });
        let (module, _) = glsl::compile(stage, &units, &mut report);
        self.report.adopt_errors(report, |at| Some((stage, at)));
        let mut module = module?;
        in_pipeline.inspect(|&program| pipeline::set_apart(&mut module, program));
        Some(Arc::new(module))
    }

    fn check_stages(&mut self) {
        let has = |stage| self.reflection.stages.contains(stage);
        let needs_vertex = has(Stage::Geometry) || has(Stage::TessControl) || has(Stage::TessEvaluation);
        let problem = match self.stages.len() {
            0 => Some("the program has no shaders"),
            2.. if has(Stage::Compute) => Some("a compute shader cannot be linked with other stages"),
            _ if self.options.separable => None,
            _ if needs_vertex && !has(Stage::Vertex) => Some("geometry and tessellation shaders need a vertex shader"),
            _ if has(Stage::TessControl) && !has(Stage::TessEvaluation) => {
                Some("a tessellation control shader needs an evaluation shader")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.report.error(None, problem);
        }
        for index in 0..self.stages.len() {
            let module = Arc::clone(&self.stages[index].module);
            let is_position = |global: &Global| global.builtin == Some(BuiltinVariable::System(BuiltIn::Position));
            let writes_position =
                module.globals.iter().any(|(_, global)| is_position(global) && global.usage.contains(Usage::WRITTEN));
            if module.stage == Stage::Vertex && !writes_position && !module.language.version.at_least(140, 100) {
                self.report.lenient(Leniency::UnwrittenOutput, None, "the vertex shader does not write `gl_Position`");
            }
            let distances = |builtin| {
                let is_it = |global: &Global| {
                    global.builtin == Some(BuiltinVariable::System(builtin)) && global.storage == Storage::Out
                };
                let id = module.globals.ids().find(|&id| is_it(&module.globals[id]));
                // A block lists them without a size whether or not the shader has any.
                let has_size = |&id: &Id<Global>| {
                    module.globals[id].usage & (Usage::IMPLICITLY_SIZED | Usage::MENTIONED) != Usage::IMPLICITLY_SIZED
                };
                id.filter(has_size).and_then(|id| self.stages[index].array_len(id)).unwrap_or(0)
            };
            if distances(BuiltIn::ClipDistance) + distances(BuiltIn::CullDistance) > limits::CLIP_DISTANCES {
                let message = format_args!(
                    "the {} shader has more than {} clip and cull distances",
                    module.stage,
                    limits::CLIP_DISTANCES
                );
                self.report.error(None, message);
            }
            if let Err(missing) = self.reflect_layout(&module) {
                self.report.error(None, format_args!("the {} shader does not declare {missing}", module.stage));
            }
        }
        let mut feeding = self.stages.iter_mut().filter(|stage| stage.module.stage < Stage::Fragment);
        if let Some(last) = feeding.next_back().filter(|last| last.module.stage != Stage::TessControl) {
            last.feeds_rasterizer = true;
        }
    }

    /// Fails with what the stage should have declared.
    fn reflect_layout(&mut self, module: &Module) -> Result<(), &'static str> {
        let (layout, reflection) = (&module.layout, &mut self.reflection);
        match module.stage {
            Stage::Vertex | Stage::Fragment => {}
            Stage::TessControl => {
                reflection.patch_vertices = Some(layout.patch_vertices.ok_or("its output `vertices`")?)
            }
            Stage::TessEvaluation => {
                reflection.tessellation = Some(Tessellation {
                    primitive: layout.input.ok_or("its input primitive")?,
                    spacing: layout.spacing.unwrap_or(Spacing::Equal),
                    clockwise: layout.clockwise.unwrap_or(false),
                    point_mode: layout.point_mode,
                });
            }
            Stage::Geometry => {
                reflection.geometry = Some(Geometry {
                    input: layout.input.ok_or("its input primitive")?,
                    output: layout.output.ok_or("its output primitive")?,
                    max_vertices: layout.max_vertices.ok_or("`max_vertices`")?,
                    invocations: layout.invocations.unwrap_or(1),
                });
            }
            Stage::Compute => reflection.local_size = Some(layout.local_size.ok_or("its `local_size`")?),
        }
        Ok(())
    }

    /// Last, since reflection describes the declared types. Inputs and outputs are narrowed as they are placed.
    fn narrow_memory(&mut self) {
        for stage in &mut self.stages {
            [Storage::Uniform, Storage::Buffer, Storage::Shared].into_iter().for_each(|storage| stage.narrow(storage));
        }
    }

    fn note_uses(&mut self) {
        use BuiltinVariable::{FragColor, System, Varying};
        let mut uses = Uses::default();
        for stage in &self.stages {
            uses.early_fragment_tests |= stage.module.layout.early_fragment_tests;
            uses.float_image_exchange |= stage.module.exchanges_floats;
            uses.counter_operations |= stage.module.has_counter_operations;
            for (id, global) in stage.live_globals() {
                let rasterized =
                    stage.feeds_rasterizer && global.storage == Storage::Out && stage.variables[id].is_written;
                match global.builtin {
                    Some(FragColor) => uses.frag_color = true,
                    Some(Varying(FixedVarying::ClipVertex)) => uses.clip_vertex |= rasterized,
                    Some(Varying(varying)) => uses.legacy_colors |= varying.is_color(),
                    Some(System(BuiltIn::ClipDistance)) => uses.clip_distance |= rasterized,
                    Some(System(BuiltIn::ViewportIndex)) => uses.viewport_index |= rasterized,
                    Some(System(BuiltIn::PointCoord)) => uses.point_coord = true,
                    Some(System(BuiltIn::FrontFacing)) => uses.front_facing = true,
                    Some(System(BuiltIn::PointSize)) => uses.point_size |= rasterized,
                    Some(System(BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex)) => {
                        uses.draw_parameters = true
                    }
                    _ => {}
                }
            }
        }
        for pair in self.stages.windows(2).filter(|pair| pair[1].module.stage != Stage::Fragment) {
            let is_undeclared = |module: &Module, direction: usize| {
                module.per_vertex_forms[direction] == Some(BuiltinForm::AsItIs)
                    && module.language.version.at_least(150, NEVER)
            };
            uses.undeclared_per_vertex |= is_undeclared(&pair[0].module, 1) || is_undeclared(&pair[1].module, 0);
        }
        if uses.clip_vertex && uses.clip_distance {
            self.report.lenient(
                Leniency::MixedOutputs,
                None,
                "a shader cannot write both `gl_ClipVertex` and `gl_ClipDistance`",
            );
        }
        self.reflection.uses = uses;
    }
}
