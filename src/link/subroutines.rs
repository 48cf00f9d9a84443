//! Lists each stage's subroutines, and gives locations to its subroutine uniforms.

use std::sync::Arc;

use super::Linker;
use super::locations::{Locations, WHOLE};
use super::uniforms::Shared;
use crate::glsl::subroutines::SubroutineUniform;
use crate::limits;
use crate::reflect;

impl Linker<'_> {
    /// `selectors` are the active ones. They become the last uniforms, so that GL's own keep their indices.
    pub(super) fn link_subroutines(&mut self, selectors: &[Shared]) {
        for index in 0..self.stages.len() {
            let module = Arc::clone(&self.stages[index].module);
            let subroutines = &module.subroutines;
            self.reflection.subroutines.extend(subroutines.functions.iter().map(|(id, subroutine)| {
                reflect::Subroutine {
                    stage: module.stage,
                    name: module.names[module.functions[subroutine.function].name].to_owned(),
                    index: subroutines.index(id),
                }
            }));
            // An inactive uniform keeps the locations that it declares.
            let mut locations = Locations::default();
            for (_, uniform) in subroutines.uniforms.iter().filter(|(_, uniform)| uniform.location.is_some()) {
                self.place_subroutine_uniform(index, uniform, &mut locations);
            }
            for shared in selectors.iter().filter(|shared| shared.declarations[0].0 == index) {
                let uniform = &subroutines.uniforms[subroutines.selectors[&shared.declarations[0].1]];
                let location =
                    uniform.location.or_else(|| self.place_subroutine_uniform(index, uniform, &mut locations));
                if let Some(location) = location.filter(|_| !self.report.has_errors()) {
                    self.add_subroutine_uniform(shared, uniform, location);
                }
            }
        }
    }

    fn place_subroutine_uniform(
        &mut self,
        index: usize,
        uniform: &SubroutineUniform,
        locations: &mut Locations,
    ) -> Option<u32> {
        let (stage, most) = (&self.stages[index], limits::SUBROUTINE_LOCATIONS);
        let count = stage.types.components(stage.variables[uniform.selector].ty).min((most + 1).into()) as u32;
        let first =
            (!self.report.has_errors()).then(|| uniform.location.unwrap_or_else(|| locations.allocate(count)))?;
        let problem = if first + count > most {
            format!("does not fit in {most} subroutine uniform locations")
        } else if uniform.location.is_some() && !locations.claim(first, count, WHOLE) {
            "shares a location with another subroutine uniform".to_owned()
        } else {
            return Some(first);
        };
        self.report
            .error(stage.site(uniform.selector), format_args!("`{}` {problem}", &stage.module.names[uniform.name]));
        None
    }

    fn add_subroutine_uniform(&mut self, shared: &Shared, uniform: &SubroutineUniform, mut location: u32) {
        let first = self.reflection.uniforms.len();
        self.add_uniform(shared, &mut Locations::default());
        let stage = &self.stages[shared.declarations[0].0];
        let subroutines = &stage.module.subroutines;
        // An array of arrays has a selector for each row.
        for (selector, row) in self.reflection.uniforms.iter().enumerate().skip(first) {
            let subscripts = &row.name[stage.name(uniform.selector).len()..];
            self.reflection.subroutine_uniforms.push(reflect::SubroutineUniform {
                stage: stage.module.stage,
                name: format!("{}{subscripts}", &stage.module.names[uniform.name]),
                array_len: row.array_len,
                location,
                compatible: subroutines.types[uniform.ty].compatible.iter().map(|&id| subroutines.index(id)).collect(),
                selector: selector as u32,
            });
            location += row.array_len.unwrap_or(1);
        }
    }
}
