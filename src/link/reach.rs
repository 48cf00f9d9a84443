//! Finds what `main` reaches, from the lists of uses alone.

use rustc_hash::FxHashMap;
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
    Done,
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
    /// The uses of initializers that count only once their global is mentioned.
    waiting: FxHashMap<Id<Global>, Vec<List<Use>>>,
    /// Those of initializers that count, and have yet to be walked.
    needed: Vec<List<Use>>,
}

impl Walk<'_> {
    fn function(&mut self, id: Id<Function>) {
        let function = &self.module.functions[id];
        let problem = match (self.functions[id], function.body) {
            (Visit::Done, _) => return,
            (Visit::Open, _) => "calls itself, and GLSL has no recursion",
            (Visit::Unseen, None) => "is called but never defined",
            (Visit::Unseen, Some(body)) => {
                self.functions[id] = Visit::Open;
                limits::recurse(|| self.uses(body.uses));
                self.functions[id] = Visit::Done;
                return;
            }
        };
        let name = &self.module.names[function.name];
        self.report.error(Some((self.module.stage, function.at)), format_args!("`{name}` {problem}"));
        self.functions[id] = Visit::Done;
    }

    fn uses(&mut self, uses: List<Use>) {
        for &used in &self.module.uses[uses] {
            match used {
                Use::Mention(id) => {
                    if self.globals[id].mentions == 0 {
                        self.needed.extend(self.waiting.remove(&id).into_iter().flatten());
                    }
                    self.globals[id].mentions += 1;
                }
                Use::Overwrite(id) => self.globals[id].overwrites += 1,
                Use::Update(id) => self.globals[id].updates += 1,
                Use::Call(id) => self.function(id),
            }
        }
    }
}

pub(super) fn mark(stage: &mut LinkedStage, report: &mut Report<Site>) {
    let module = &*stage.module;
    let (functions, globals) =
        (Table::new(&module.functions, |_| Visit::Unseen), Table::new(&module.globals, |_| Counts::default()));
    let mut walk = Walk { module, report, functions, globals, waiting: FxHashMap::default(), needed: Vec::new() };
    for initializer in &module.initializers {
        if module.expressions[initializer.value].traits.contains(Traits::EFFECTS) {
            walk.needed.push(initializer.uses);
        } else {
            walk.waiting.entry(initializer.global).or_default().push(initializer.uses);
        }
    }
    walk.function(stage.main);
    while let Some(uses) = walk.needed.pop() {
        walk.uses(uses);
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
