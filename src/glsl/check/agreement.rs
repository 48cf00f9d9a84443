//! What the shaders of one stage must agree on, though each has a declaration of its own.

use super::Checker;
use super::builtin::PerVertexBlock;
use super::scope::Entity;
use crate::Stage;
use crate::arena::{Id, List};
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::tree::{BuiltinForm, Global, Usage};

/// Takes one more shader's form; false if an earlier shader's differs.
fn settle_form(known: &mut Option<BuiltinForm>, own: Option<BuiltinForm>) -> bool {
    own.is_none_or(|own| *known.get_or_insert_with(|| own.clone()) == own)
}

impl Checker<'_> {
    pub(super) fn compare_constants(&mut self, earlier: Id<Global>, own: &Global) {
        if !self.spend(own.value.map_or(0, List::len), own.at) {
            return;
        }
        let [first, second] = [&self.module.globals[earlier], own]
            .map(|constant| (constant.ty, constant.value.map(|value| &self.module.scalars[value])));
        if first != second {
            let message = format!("`{}` has another value in another shader of this stage", self.text(own.name));
            self.lenient(Leniency::DeclarationMismatch, own.at, message);
        }
    }

    /// At the end of the shader that starts at `at`.
    pub(super) fn settle_builtin_forms(&mut self, at: Position) {
        let frag_coord = self.frag_coord_form();
        let [input, output] = [&self.per_vertex_in, &self.per_vertex_out].map(|block| self.per_vertex_form(block));
        let agreements = [
            ("gl_FragCoord", settle_form(&mut self.module.frag_coord_form, frag_coord)),
            ("gl_PerVertex", settle_form(&mut self.module.per_vertex_forms[0], input)),
            ("gl_PerVertex", settle_form(&mut self.module.per_vertex_forms[1], output)),
        ];
        for (name, _) in agreements.into_iter().filter(|(_, agrees)| !agrees) {
            let message = format_args!("every shader of a stage that uses `{name}` must declare it in the same way");
            self.lenient(Leniency::DeclarationMismatch, at, message);
        }
    }

    fn frag_coord_form(&mut self) -> Option<BuiltinForm> {
        let name = (self.stage == Stage::Fragment).then(|| self.module.names.intern(b"gl_FragCoord"))?;
        let Entity::Global(id) = self.scopes.find(name)? else { return None };
        let is_redeclared = self.module.globals[id].usage.contains(Usage::REDECLARED);
        Some(if is_redeclared { BuiltinForm::Redeclared(Vec::new()) } else { BuiltinForm::AsItIs })
    }

    fn per_vertex_form(&self, block: &PerVertexBlock) -> Option<BuiltinForm> {
        let Some(kept) = &block.kept else { return (!block.members.is_empty()).then_some(BuiltinForm::AsItIs) };
        let mut names: Vec<String> = kept.iter().map(|&name| self.text(name)).collect();
        names.sort();
        Some(BuiltinForm::Redeclared(names))
    }
}
