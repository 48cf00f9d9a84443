//! The locations and components that inputs and outputs declare, and GL's rules for sharing them.
//!
//! Where a variable really goes is decided elsewhere.

use rustc_hash::FxHashMap;

use super::{LinkedStage, Linker};
use crate::arena::Id;
use crate::glsl::leniency::Leniency;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Layout, Type, Types};
use crate::glsl::words::Qualifiers;
use crate::reflect::ScalarKind;
use crate::{Stage, limits};

/// Any later one is refused when it is placed.
const LOCATIONS: u32 = 4 * limits::VARYING_LOCATIONS;

/// What one scalar, vector or column takes of one location.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Claim {
    pub location: u32,
    /// A bit for each component.
    pub components: u8,
    pub kind: ScalarKind,
}

struct Walk<'a> {
    types: &'a Types,
    next: u32,
    claims: Vec<Claim>,
}

impl Walk<'_> {
    fn visit(&mut self, ty: Type, layout: Layout) {
        self.next = layout.location.unwrap_or(self.next);
        if let Some(kind) = ty.kind() {
            let words = u32::from(ty.column_words());
            let components = ((1u32 << words) - 1) << layout.component.unwrap_or(0);
            for _ in 0..ty.columns() {
                for components in [components & 0xF, components >> 4].into_iter().filter(|&bits| bits != 0) {
                    self.claims.push(Claim { location: self.next, components: components as u8, kind });
                    self.next += 1;
                }
            }
            return;
        }
        for index in 0..self.types.part_count(ty).unwrap_or(0) {
            if self.claims.len() > 4 * LOCATIONS as usize {
                return;
            }
            let own = self.types.members(ty).get(index as usize).map(|member| member.layout);
            self.visit(self.types.part(ty, index), own.unwrap_or(Layout { location: None, ..layout }));
        }
    }
}

impl LinkedStage {
    /// In the order of its parts. There are none if it declares no location.
    pub(super) fn declared_claims(&self, id: Id<Global>) -> Vec<Claim> {
        let layout = self.module.globals[id].layout;
        let of_first_member = || self.block_members(id).first()?.layout.location;
        let Some(next) = layout.location.or_else(of_first_member) else { return Vec::new() };
        let mut walk = Walk { types: &self.types, next, claims: Vec::new() };
        walk.visit(self.vertex_type(id), layout);
        walk.claims
    }

    /// Whether a block's members declare other places than those that follow from its first.
    pub(super) fn is_scattered(&self, id: Id<Global>) -> bool {
        let has_place = |layout: Layout| layout.location.is_some() || layout.component.is_some();
        if !self.block_members(id).iter().any(|member| has_place(member.layout)) {
            return false;
        }
        let claims = self.declared_claims(id);
        claims.iter().any(|claim| claim.components & 1 == 0)
            || claims.windows(2).any(|pair| pair[1].location != pair[0].location + 1)
    }
}

impl LinkedStage {
    /// The first of these variables that shares a location as GL forbids, and how.
    fn first_clash(&self, variables: impl Iterator<Item = Id<Global>>) -> Option<(Id<Global>, String)> {
        let mut taken: FxHashMap<_, Claim> = FxHashMap::default();
        for id in variables {
            let global = &self.module.globals[id];
            let space =
                (global.storage, global.qualifiers.contains(Qualifiers::PATCH), global.layout.index.unwrap_or(0));
            for claim in self.declared_claims(id) {
                let others = taken.entry((space, claim.location)).or_insert(Claim { components: 0, ..claim });
                let overlaps = others.components & claim.components != 0;
                if overlaps || others.kind != claim.kind && !(others.kind.is_integer() && claim.kind.is_integer()) {
                    let other = if overlaps { "another variable" } else { "another type" };
                    return Some((id, format!("`{}` shares location {} with {other}", self.name(id), claim.location)));
                }
                others.components |= claim.components;
            }
            if taken.len() > 8 * LOCATIONS as usize {
                break;
            }
        }
        None
    }
}

impl Linker<'_> {
    pub(super) fn check_declared_places(&mut self) {
        for stage in &self.stages {
            // Attributes may alias.
            let is_checked = |&id: &Id<Global>| match stage.module.globals[id].storage {
                Storage::In => stage.module.stage != Stage::Vertex,
                // Compilers give SPIR-V's varyings locations that clash where nothing reads them, and drivers take that.
                Storage::Out => stage.module.stage == Stage::Fragment || !stage.module.language.is_from_spirv,
                _ => false,
            };
            let checked = || stage.module.globals.ids().filter(is_checked);
            if let Some((id, message)) = stage.first_clash(checked().filter(|&id| stage.is_live(id))) {
                self.report.error(stage.site(id), message);
            } else if let Some((id, message)) = stage.first_clash(checked()) {
                self.report.lenient(Leniency::LooseLayout, stage.site(id), message);
            }
        }
    }
}
