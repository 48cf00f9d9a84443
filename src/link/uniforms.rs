//! Uniforms outside blocks: their agreement between stages, locations, offsets and descriptors.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::locations::{Locations, WHOLE};
use super::memory::Memory;
use super::uniform_list::{self, ENTRY_BYTES, Entry, listing_bytes, opaque_name};
use super::{LinkedStage, Linker};
use crate::arena::Id;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Layout, Packing, Type};
use crate::names;
use crate::reflect::{CounterBuffer, DataType, Descriptor, Uniform, UniformStorage};
use crate::{Stages, limits};

/// In scalars.
const LARGEST_UNREAD_INITIALIZER: usize = 1024;

/// One uniform or block, as each stage declares it.
pub(super) struct Shared {
    /// An index into the linker's stages, and the global there.
    pub declarations: SmallVec<[(usize, Id<Global>); 2]>,
    /// The stages that use it.
    pub stages: Stages,
    /// With whatever any stage says of its location and binding.
    pub layout: Layout,
}

impl Linker<'_> {
    pub(super) fn link_uniforms(&mut self) {
        let mut all = self.gather_uniforms();
        for shared in &mut all {
            if !self.report.is_full() {
                self.check_agreement(shared);
            }
        }
        if self.report.has_errors() {
            return;
        }
        let is_block = |shared: &Shared| self.first(shared).0.types.has(self.first(shared).1.ty, Contents::BLOCK);
        let (blocks, mut loose): (Vec<_>, Vec<_>) = all.into_iter().partition(is_block);
        loose.retain(|shared| self.is_active(shared) || shared.layout.location.is_some());
        let mut locations = Locations::default();
        for shared in &loose {
            if !self.report.is_full() {
                self.claim_locations(shared, &mut locations);
            }
        }
        loose.retain(|shared| self.is_active(shared));
        let (selectors, mut loose): (Vec<_>, Vec<_>) = loose.into_iter().partition(|shared| self.is_selector(shared));
        // Those that no code reads must not move the others.
        loose.sort_by_key(|shared| shared.stages == Stages::default());
        for shared in &loose {
            if !self.report.has_errors() {
                self.add_uniform(shared, &mut locations);
            }
        }
        // GL counts a block as active even if nothing uses it, unless it is `packed`.
        for shared in blocks
            .iter()
            .filter(|shared| shared.stages != Stages::default() || shared.layout.packing != Some(Packing::Packed))
        {
            if !self.report.is_full() {
                self.add_block(shared);
            }
        }
        self.link_subroutines(&selectors);
    }

    /// Desktop drivers keep a uniform that has an initializer, and applications go on to set it.
    fn is_active(&self, shared: &Shared) -> bool {
        shared.stages != Stages::default() || self.keeps_initializer(shared)
    }

    /// Not a table so large that it could fail the link.
    fn keeps_initializer(&self, shared: &Shared) -> bool {
        self.initial_value(shared).is_some_and(|scalars| scalars.len() <= LARGEST_UNREAD_INITIALIZER)
    }

    fn is_selector(&self, shared: &Shared) -> bool {
        let (stage, id) = shared.declarations[0];
        self.stages[stage].module.subroutines.selectors.contains_key(&id)
    }

    /// Accounts for what a uniform or a block adds to the reflection; false, with an error, if there is no room.
    pub(super) fn make_room(&mut self, shared: &Shared, bytes: u64) -> bool {
        self.reflection_bytes += bytes;
        let fits = self.reflection_bytes <= limits::REFLECTION_BYTES;
        if !fits {
            let ((index, id), most) = (shared.declarations[0], limits::REFLECTION_BYTES >> 20);
            let message = format_args!("the program's uniforms and blocks take more than {most} MiB to describe");
            self.report.last_error(self.stages[index].site(id), message);
        }
        fits
    }

    pub(super) fn first(&self, shared: &Shared) -> (&LinkedStage, &Global) {
        let (stage, id) = shared.declarations[0];
        (&self.stages[stage], &self.stages[stage].module.globals[id])
    }

    fn gather_uniforms(&self) -> Vec<Shared> {
        let (mut all, mut by_name) = (Vec::new(), FxHashMap::default());
        for (index, stage) in self.stages.iter().enumerate() {
            for (id, global) in stage
                .module
                .globals
                .iter()
                .filter(|(_, global)| matches!(global.storage, Storage::Uniform | Storage::Buffer))
            {
                let is_block = stage.module.block_name(global).is_some();
                // Packs declare hundreds of uniforms that they never use, and lenient drivers never compare those.
                let says_nothing = global.layout == Layout::default() && global.value.is_none();
                if self.report.is_lenient() && !is_block && says_nothing && !stage.is_live(id) {
                    continue;
                }
                let position = *by_name.entry((stage.name(id), is_block, global.storage)).or_insert_with(|| {
                    all.push(Shared {
                        declarations: SmallVec::new(),
                        stages: Stages::default(),
                        layout: global.layout,
                    });
                    all.len() - 1
                });
                all[position].declarations.push((index, id));
                if stage.is_live(id) {
                    all[position].stages.insert(stage.module.stage);
                }
            }
        }
        all
    }

    fn check_agreement(&mut self, shared: &mut Shared) {
        let longest = shared.declarations.iter().filter_map(|&(stage, id)| self.stages[stage].array_len(id)).max();
        for &(stage, id) in &shared.declarations {
            self.stages[stage].grow(id, longest, false);
        }
        if !self.make_room(shared, self.initial_value(shared).map_or(0, size_of_val) as u64) {
            return;
        }
        let (first, first_id) = (&self.stages[shared.declarations[0].0], shared.declarations[0].1);
        let initial = self.initial_value(shared).map(<[u32]>::to_vec);
        for &(index, id) in &shared.declarations[1..] {
            let (stage, layout) = (&self.stages[index], &mut shared.layout);
            let global = &stage.module.globals[id];
            let differ = |a: Option<u32>, b: Option<u32>| a.zip(b).is_some_and(|(a, b)| a != b);
            let member_layouts = |stage: &LinkedStage, id| {
                stage.block_members(id).iter().map(|member| member.layout).collect::<Vec<_>>()
            };
            let difference = if !first.same_type(first.variables[first_id].ty, stage, stage.variables[id].ty) {
                "type"
            } else if differ(layout.location, global.layout.location) || differ(layout.binding, global.layout.binding) {
                "location or binding"
            } else if Memory::of_block(layout.packing) != Memory::of_block(global.layout.packing)
                || (layout.format, layout.offset) != (global.layout.format, global.layout.offset)
                || member_layouts(first, first_id) != member_layouts(stage, id)
            {
                "layout"
            } else if global.value.is_some_and(|value| Some(&stage.module.scalars[value]) != initial.as_deref()) {
                "initializer"
            } else {
                (layout.location, layout.binding) =
                    (layout.location.or(global.layout.location), layout.binding.or(global.layout.binding));
                continue;
            };
            let message =
                format_args!("`{}` has another {difference} in the {} shader", stage.name(id), first.module.stage);
            self.report.error(stage.site(id), message);
        }
    }

    fn initial_value(&self, shared: &Shared) -> Option<&[u32]> {
        shared.declarations.iter().find_map(|&(stage, id)| {
            let module = &self.stages[stage].module;
            Some(&module.scalars[module.globals[id].value?])
        })
    }

    /// Takes the locations of a uniform that declares one, and refuses any that has too many.
    fn claim_locations(&mut self, shared: &Shared, locations: &mut Locations) {
        let (index, id) = shared.declarations[0];
        let stage = &self.stages[index];
        let (ty, name) = (stage.variables[id].ty, stage.name(id));
        let count = stage.types.tally(ty).values;
        if u64::from(shared.layout.location.unwrap_or(0)) + count > limits::UNIFORM_LOCATIONS.into() {
            let message = format_args!("`{name}` does not fit in {} uniform locations", limits::UNIFORM_LOCATIONS);
            return self.report.error(stage.site(id), message);
        }
        if !self.make_room(shared, listing_bytes(stage, ty, name) + count * ENTRY_BYTES) {
            return;
        }
        let stage = &self.stages[index];
        if shared.layout.location.is_some_and(|first| !locations.claim(first, count as u32, WHOLE)) {
            self.report
                .error(stage.site(id), format_args!("`{}` shares a location with another uniform", stage.name(id)));
        } else if let Some(first) = shared.layout.location.filter(|_| !self.is_active(shared)) {
            self.reflection.inactive_locations.push(first..first + count as u32);
        }
    }

    pub(super) fn take_bindings(&mut self, count: u32) -> u32 {
        self.next_binding += count;
        self.next_binding - count
    }

    pub(super) fn add_uniform(&mut self, shared: &Shared, locations: &mut Locations) {
        let (index, id) = shared.declarations[0];
        let (module, ty) = (Arc::clone(&self.stages[index].module), self.stages[index].variables[id].ty);
        let (global, stage) = (&module.globals[id], &self.stages[index]);
        let name = &module.names[global.name];
        let is_counter = stage.types.innermost(ty) == Type::Counter;
        let has_location = !is_counter && global.builtin.is_none();
        let mut location = shared
            .layout
            .location
            .or_else(|| has_location.then(|| locations.allocate(stage.types.tally(ty).values as u32)));
        let is_read = shared.stages != Stages::default();
        let loose_offset = (is_read && stage.types.has(ty, Contents::DATA)).then(|| {
            let extent = Memory::LOOSE.extent(&stage.types, ty);
            let offset = self.reflection.loose_uniform_bytes.next_multiple_of(extent.align as u32);
            self.reflection.loose_uniform_bytes = offset.saturating_add(extent.size as u32);
            offset
        });
        let entries = uniform_list::entries(stage, ty, Memory::LOOSE, loose_offset.unwrap_or(0));
        let leaves = 0..stage.types.tally(ty).leaves as usize;
        let leaves: Vec<_> = leaves.map(|leaf| stage.types.leaf_dimensions(ty, leaf)).collect();
        let counter_buffer = is_counter.then(|| self.counter_buffer(shared, entries.len(), leaves[0].iter().product()));
        let bindings: SmallVec<[u32; 1]> = match counter_buffer {
            Some(buffer) => [self.reflection.counter_buffers[buffer as usize].descriptor.binding].into(),
            None => leaves.iter().map(|dimensions| self.take_bindings(dimensions.iter().product())).collect(),
        };
        let root = names::identifier(name);
        for entry in entries {
            let storage = self.storage_of(shared, &entry, &bindings, counter_buffer);
            let essl_name = match leaves.get(entry.leaf).filter(|_| !matches!(storage, UniformStorage::Loose { .. })) {
                None => format!("{root}{}", entry.essl_suffix),
                Some(dimensions) if dimensions.is_empty() => {
                    opaque_name(&self.stages[index].types, ty, name, entry.leaf)
                }
                Some(_) => {
                    format!("{}[{}]", opaque_name(&self.stages[index].types, ty, name, entry.leaf), entry.element)
                }
            };
            let name = format!("{name}{}", entry.suffix);
            let essl_name = Some(essl_name).filter(|essl_name| *essl_name != name);
            self.reflection.uniforms.push(Uniform {
                name,
                essl_name,
                ty: entry.ty,
                array_len: entry.array_len,
                location,
                stages: shared.stages,
                storage,
            });
            location = location.map(|location| location + entry.array_len.unwrap_or(1));
        }
        for &(stage, id) in &shared.declarations {
            let variable = &mut self.stages[stage].variables[id];
            (variable.loose_offset, variable.bindings, variable.gl_binding) =
                (loose_offset, bindings.clone(), shared.layout.binding);
        }
    }

    fn storage_of(
        &self,
        shared: &Shared,
        entry: &Entry,
        bindings: &[u32],
        counter_buffer: Option<u32>,
    ) -> UniformStorage {
        match (entry.ty, counter_buffer) {
            (_, Some(buffer)) => {
                UniformStorage::Counter { buffer, offset: shared.layout.offset.unwrap_or(0) + 4 * entry.element }
            }
            (DataType::Sampler(_) | DataType::Image(_), _) => UniformStorage::Texture {
                unit: shared.layout.binding.map(|first| first + entry.element),
                format: shared.layout.format,
                descriptor: Descriptor { binding: bindings[entry.leaf], element: entry.element },
            },
            _ => {
                let scalars = (entry.ty.words() * entry.array_len.unwrap_or(1)) as usize;
                let initial = self.initial_value(shared).map(|whole| whole[entry.first_scalar..][..scalars].to_vec());
                UniformStorage::Loose { layout: entry.layout, initial }
            }
        }
    }

    /// Enters `counters` atomic counters, which will be the next `entries` uniforms, in their buffer.
    fn counter_buffer(&mut self, shared: &Shared, entries: usize, counters: u32) -> u32 {
        let (binding, offset) = (shared.layout.binding.unwrap_or(0), shared.layout.offset.unwrap_or(0));
        let index =
            self.reflection.counter_buffers.iter().position(|buffer| buffer.binding == binding).unwrap_or_else(|| {
                let descriptor = Descriptor { binding: self.take_bindings(1), element: 0 };
                self.reflection.counter_buffers.push(CounterBuffer {
                    binding,
                    bytes: 0,
                    members: Vec::new(),
                    stages: Stages::default(),
                    descriptor,
                });
                self.reflection.counter_buffers.len() - 1
            });
        // Each counter is compared with the buffers and with its buffer's counters so far.
        let compared = index + self.reflection.counter_buffers[index].members.len();
        self.make_room(shared, compared as u64);
        let (buffer, uniforms) = (&mut self.reflection.counter_buffers[index], &self.reflection.uniforms);
        let end = offset + 4 * counters;
        for other in buffer.members.iter().map(|&member| &uniforms[member as usize]) {
            let UniformStorage::Counter { offset: start, .. } = other.storage else { continue };
            if start < end && offset < start + 4 * other.array_len.unwrap_or(1) {
                self.report.error(None, format_args!("another atomic counter overlaps `{}`", other.name));
            }
        }
        buffer.bytes = buffer.bytes.max(end);
        buffer.members.extend((uniforms.len() as u32..).take(entries));
        shared.stages.iter().for_each(|stage| buffer.stages.insert(stage));
        index as u32
    }
}
