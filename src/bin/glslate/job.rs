//! Takes one program from its files to its outputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use glslate::reflect::Reflection;
use glslate::{
    Cache, CompileError, CompileOptions, GlState, Program, PushConstantBlock, Shader, Stage, TranslateError,
    TranslateOptions,
};
use serde::Serialize;

use crate::excerpt::printable_path;
use crate::files::read_source;
use crate::input::ProgramInput;
use crate::message::Message;
use crate::origin::{self, Origin};
use crate::outcome::{Outcome, Status};
use crate::output::write_file;
use crate::pack;
use crate::settings::{Settings, Target};

/// A program's stages as the bytes of their files.
struct Code {
    stages: Vec<(Stage, Vec<u8>)>,
    details: TargetDetails,
}

/// What a driver must know of the translated code, beyond the program's reflection.
#[derive(Default, Serialize)]
struct TargetDetails {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    essl_captures: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    push_constants: Option<PushConstantBlock>,
}

#[derive(Serialize)]
struct ReflectionFile<'a> {
    #[serde(flatten)]
    reflection: &'a Reflection,
    #[serde(flatten)]
    details: &'a TargetDetails,
}

/// The options that all programs share.
pub struct Job<'a> {
    settings: &'a Settings,
    output: Option<&'a Path>,
    cache: &'a Cache,
    compile: CompileOptions,
    translate: TranslateOptions,
}

impl<'a> Job<'a> {
    pub fn new(settings: &'a Settings, output: Option<&'a Path>, cache: &'a Cache) -> Self {
        let compile = settings.source.compile_options(&[]);
        // A check answers for the libGL. Code that is written out must run on a plain dispatch.
        let mut state = GlState::default();
        state.emulation.moves_shared_memory = output.is_none();
        Self { settings, output, cache, compile, translate: settings.translate_options().gl_state(state) }
    }

    pub fn run(&self, input: &ProgramInput) -> Outcome {
        let _span = tracing::info_span!("program", name = %printable_path(&input.name)).entered();
        let mut outcome = Outcome::new(&input.name);
        // One program's panic must not cost the results of the others.
        if catch_unwind(AssertUnwindSafe(|| self.translate(input, &mut outcome))).is_err() {
            outcome.messages.push(Message::error("internal error: glslate panicked", None));
        }
        outcome
    }

    fn translate(&self, input: &ProgramInput, outcome: &mut Outcome) {
        let translated = self.link(input, &mut outcome.messages).and_then(|(program, origins)| {
            let code = self
                .code(&program)
                .map_err(|error| outcome.messages.push(origin::refusal_message(&error, &origins)))
                .ok()?;
            Some((program, code))
        });
        let Some((program, code)) = translated else {
            let unused =
                input.pack.as_ref().and_then(|pack| pack.unused(&input.shaders[0].1, &self.settings.source.defines));
            outcome.status = unused.map_or(Status::Failed, Status::Skipped);
            return;
        };
        let stem = self.output.map(|output| output.join(&input.name));
        match stem.map_or(Ok(()), |stem| self.write(&stem, &program, &code, &mut outcome.written)) {
            Ok(()) => outcome.status = Status::Done,
            Err(error) => outcome.add_error(&error),
        }
    }

    /// Compiles every stage, so that one run shows the errors of all, and links them.
    fn link<'p>(&self, input: &'p ProgramInput, messages: &mut Vec<Message>) -> Option<(Program, Vec<Origin<'p>>)> {
        let (mut shaders, mut origins) = (Vec::new(), Vec::new());
        for (stage, path) in &input.shaders {
            let (compiled, origin) = match self.compile(input, *stage, path) {
                Ok(compiled) => compiled,
                Err(unreadable) => {
                    messages.push(unreadable);
                    continue;
                }
            };
            let log = compiled.as_ref().map_or_else(|error| &error.log, Shader::log);
            messages.extend(origin::log_messages(log, std::slice::from_ref(&origin)));
            shaders.extend(compiled);
            origins.push(origin);
        }
        if shaders.len() < input.shaders.len() {
            return None;
        }
        let supplied = input.pack.as_ref().and_then(|pack| pack.missing_vertex_shader(&input.shaders));
        shaders.extend(supplied.and_then(|source| self.cache.compile(Stage::Vertex, source, &self.compile).ok()));
        let linked = self.cache.link(&shaders, &self.settings.link_options(shaders[0].stage()));
        messages.extend(origin::log_messages(linked.as_ref().map_or_else(|error| &error.log, Program::log), &origins));
        Some((linked.ok()?, origins))
    }

    fn compile<'p>(
        &self,
        input: &ProgramInput,
        stage: Stage,
        path: &'p Path,
    ) -> Result<(Result<Shader, CompileError>, Origin<'p>), Message> {
        let Some(pack) = &input.pack else {
            let source = read_source(path).map_err(|error| Message::unreadable(path, error))?;
            return Ok((self.cache.compile(stage, source, &self.compile), Origin::Plain(path)));
        };
        let map = pack.assemble(path, &self.settings.source.defines)?;
        let compiled = pack::compile(self.cache, stage, &map, &mut pack.standard_macros(path), &self.settings.source);
        Ok((compiled, Origin::Assembled(map)))
    }

    fn code(&self, program: &Program) -> Result<Code, TranslateError> {
        Ok(match self.settings.target {
            Target::Essl => {
                let essl = program.to_essl(&self.translate)?;
                let stages = essl.stages.into_iter().map(|(stage, text)| (stage, text.into_bytes())).collect();
                Code { stages, details: TargetDetails { essl_captures: essl.captures, ..Default::default() } }
            }
            Target::Vulkan => {
                let to_bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
                let spirv = program.to_spirv(&self.translate)?;
                let stages = spirv.stages.iter().map(|(stage, words)| (*stage, to_bytes(words))).collect();
                Code { stages, details: TargetDetails { push_constants: spirv.push_constants, ..Default::default() } }
            }
        })
    }

    fn write(&self, stem: &Path, program: &Program, code: &Code, written: &mut Vec<PathBuf>) -> anyhow::Result<()> {
        let reflection = ReflectionFile { reflection: program.reflection(), details: &code.details };
        let mut json = serde_json::to_vec(&reflection)?;
        json.push(b'\n');
        let stages = code.stages.iter().map(|(stage, bytes)| (self.stage_file(stem, *stage), bytes));
        for (path, bytes) in stages.chain([(stem.with_added_extension("json"), &json)]) {
            write_file(&path, bytes)?;
            written.push(path);
        }
        Ok(())
    }

    /// The file that receives a stage of the program whose outputs start with `stem`.
    pub fn stage_file(&self, stem: &Path, stage: Stage) -> PathBuf {
        let path = stem.with_added_extension(stage.extension());
        match self.settings.target {
            Target::Essl => path,
            Target::Vulkan => path.with_added_extension("spv"),
        }
    }
}
