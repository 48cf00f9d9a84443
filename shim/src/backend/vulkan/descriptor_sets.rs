//! Descriptor sets, kept by their contents. A set is written once, and never changed.

use std::collections::VecDeque;

use ash::vk::{self, DescriptorType as Ty};
use glslate::vulkan::Slot;
use rustc_hash::FxHashMap;

use super::barriers::Serial;
use super::device::device;
use super::faults::check;
use super::objects::{Object, create_descriptor_pool};
use super::stream::Stream;
use crate::backend::Outcome;

/// Of each type in one pool, and so the most that a program can have.
const MOST_DESCRIPTORS: u32 = glslate::vulkan::LinkLimits::DESCRIPTORS;
const SETS_IN_POOL: u32 = 256;
/// With more, all sets are forgotten.
const MOST_POOLS: usize = 32;

const TYPES: [Ty; 7] = [
    Ty::COMBINED_IMAGE_SAMPLER,
    Ty::STORAGE_IMAGE,
    Ty::UNIFORM_TEXEL_BUFFER,
    Ty::STORAGE_TEXEL_BUFFER,
    Ty::UNIFORM_BUFFER,
    Ty::UNIFORM_BUFFER_DYNAMIC,
    Ty::STORAGE_BUFFER,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Descriptor {
    Image(vk::ImageView, vk::ImageLayout, vk::Sampler),
    Buffer { buffer: vk::Buffer, offset: u64, range: u64 },
    Texels(vk::BufferView),
}

#[derive(Default)]
pub struct DescriptorSets {
    known: FxHashMap<vk::DescriptorSetLayout, FxHashMap<Box<[Descriptor]>, vk::DescriptorSet>>,
    /// Those that the known sets are from. The last has room for so many sets and descriptors.
    pools: Vec<Object<vk::DescriptorPool>>,
    room: [u32; 2],
    /// Each with the last submission that may use it.
    forgotten: VecDeque<(Serial, Object<vk::DescriptorPool>)>,
    destructions: u64,
}

fn write(set: vk::DescriptorSet, slot: &Slot, descriptor: Descriptor) {
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(slot.binding)
        .dst_array_element(slot.element)
        .descriptor_type(slot.ty);
    // SAFETY: no command has the set yet, and the descriptor suits the slot's type.
    let update = |write| unsafe { device().raw.update_descriptor_sets(&[write], &[]) };
    let (image, buffer, texels);
    update(match descriptor {
        Descriptor::Image(image_view, image_layout, sampler) => {
            image = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
            write.image_info(&image)
        }
        Descriptor::Buffer { buffer: raw, offset, range } => {
            buffer = [vk::DescriptorBufferInfo { buffer: raw, offset, range }];
            write.buffer_info(&buffer)
        }
        Descriptor::Texels(view) => {
            texels = [view];
            write.texel_buffer_view(&texels)
        }
    });
}

impl DescriptorSets {
    /// The descriptors are those of the slots.
    pub fn get(
        &mut self,
        layout: vk::DescriptorSetLayout,
        slots: &[Slot],
        descriptors: &[Descriptor],
        stream: &mut Stream,
    ) -> Outcome<vk::DescriptorSet> {
        // A new object may have the handle of one that a known set names.
        if std::mem::replace(&mut self.destructions, stream.destructions) != stream.destructions
            || self.pools.len() > MOST_POOLS
        {
            self.known.clear();
            self.forgotten.extend(self.pools.drain(..).map(|pool| (stream.serial(), pool)));
            self.room = [0; 2];
        }
        if let Some(&set) = self.known.get(&layout).and_then(|sets| sets.get(descriptors)) {
            return Ok(set);
        }
        let set = self.allocate(layout, slots, stream)?;
        slots.iter().zip(descriptors).for_each(|(slot, &descriptor)| write(set, slot, descriptor));
        self.known.entry(layout).or_default().insert(descriptors.into(), set);
        Ok(set)
    }

    fn allocate(
        &mut self,
        layout: vk::DescriptorSetLayout,
        slots: &[Slot],
        stream: &Stream,
    ) -> Outcome<vk::DescriptorSet> {
        let bindings = slots.chunk_by(|left, right| left.binding == right.binding);
        let count: u32 = bindings.map(|elements| elements[elements.len() - 1].element + 1).sum();
        if self.room[0] == 0 || self.room[1] < count {
            let pool = self.empty_pool(stream)?;
            self.pools.push(pool);
            self.room = [SETS_IN_POOL, MOST_DESCRIPTORS];
        }
        self.room = [self.room[0] - 1, self.room[1] - count];
        let (pool, layouts) = (*self.pools[self.pools.len() - 1], [layout]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool has room, and only the holder of the lock uses it.
        Ok(check(unsafe { device().raw.allocate_descriptor_sets(&info) }, "binding resources")?[0])
    }

    fn empty_pool(&mut self, stream: &Stream) -> Outcome<Object<vk::DescriptorPool>> {
        if let Some((_, pool)) = self.forgotten.pop_front_if(|(serial, _)| *serial <= stream.completed()) {
            // SAFETY: the GPU has finished with its sets.
            check(unsafe { device().raw.reset_descriptor_pool(*pool, Default::default()) }, "binding resources")?;
            return Ok(pool);
        }
        let sizes = TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: MOST_DESCRIPTORS });
        create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(SETS_IN_POOL).pool_sizes(&sizes))
    }
}
