//! Finds what `main` reaches, from the lists of uses alone.

use spirv::BuiltIn;

use super::{LinkedStage, Site};
use crate::arena::{Id, List, Table};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::report::Report;
use crate::glsl::tree::{Function, Global, Module, Storage, Traits, Use};
use crate::limits;

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    /// With the number of calls that inlining it would make.
    Done(u64),
}

#[derive(Clone, Copy, Default)]
struct Counts {
    mentions: u32,
    overwrites: u32,
    updates: u32,
}

struct Walk<'a> {
    module: &'a Module,
    report: &'a mut Report<Site>,
    functions: Table<Function, Visit>,
    globals: Table<Global, Counts>,
}

impl Walk<'_> {
    fn function(&mut self, id: Id<Function>) -> u64 {
        let function = &self.module.functions[id];
        let problem = match (self.functions[id], function.body) {
            (Visit::Done(paths), _) => return paths,
            (Visit::Open, _) => "calls itself, and GLSL has no recursion",
            (Visit::Unseen, None) => "is called but never defined",
            (Visit::Unseen, Some(body)) => {
                self.functions[id] = Visit::Open;
                let paths = limits::recurse(|| self.uses(body.uses)).saturating_add(1);
                self.functions[id] = Visit::Done(paths);
                return paths;
            }
        };
        let name = &self.module.names[function.name];
        self.report.error(Some((self.module.stage, function.at)), format_args!("`{name}` {problem}"));
        self.functions[id] = Visit::Done(1);
        1
    }

    fn uses(&mut self, uses: List<Use>) -> u64 {
        let mut paths = 0u64;
        for &used in &self.module.uses[uses] {
            match used {
                Use::Mention(id) => self.globals[id].mentions += 1,
                Use::Overwrite(id) => self.globals[id].overwrites += 1,
                Use::Update(id) => self.globals[id].updates += 1,
                Use::Call(id) => paths = paths.saturating_add(self.function(id)),
            }
        }
        paths
    }
}

pub(super) fn mark(stage: &mut LinkedStage, report: &mut Report<Site>) {
    let module = &*stage.module;
    let (functions, globals) =
        (Table::new(&module.functions, |_| Visit::Unseen), Table::new(&module.globals, |_| Counts::default()));
    let mut walk = Walk { module, report, functions, globals };
    stage.call_paths = walk.function(stage.main);
    // An initializer may call a function that reads a later global, so this goes on until nothing is added.
    let mut waiting: Vec<_> = module.initializers.iter().rev().collect();
    loop {
        let before = waiting.len();
        waiting.retain(|initializer| {
            let has_effects = module.expressions[initializer.value].traits.contains(Traits::EFFECTS);
            let is_needed = has_effects || walk.globals[initializer.global].mentions > 0;
            if is_needed {
                stage.call_paths = stage.call_paths.saturating_add(walk.uses(initializer.uses));
            }
            !is_needed
        });
        if waiting.len() == before {
            break;
        }
    }
    let mut reads_frag_coord = false;
    for (id, global) in module.globals.iter() {
        let (counts, variable) = (walk.globals[id], &mut stage.variables[id]);
        let is_read_only = matches!(global.storage, Storage::In | Storage::Uniform);
        variable.is_read = counts.mentions > counts.overwrites;
        variable.is_written = counts.overwrites + counts.updates > 0 && !is_read_only;
        reads_frag_coord |= variable.is_read && global.builtin == Some(BuiltinVariable::System(BuiltIn::FragCoord));
    }
    if let Some(height) = module.framebuffer_height {
        stage.variables[height].is_read = reads_frag_coord;
    }
}
