//! Fills a program's slots from what is bound.

use anyhow::{Context, Result, bail};
use example_gpu::{Buffer, Owned};
use glslate::DepthMode;
use glslate::reflect::DataType;
use glslate::vulkan::ash::{self, vk};
use glslate::vulkan::{Slot, Source};

use super::{Gl, Target, Texture};

/// A descriptor set, and what was made for it alone.
pub struct Set<'g> {
    pub handle: vk::DescriptorSet,
    _pool: Owned<'g, vk::DescriptorPool>,
    buffers: Vec<Buffer<'g>>,
    views: Vec<Owned<'g, vk::ImageView>>,
    samplers: Vec<Owned<'g, vk::Sampler>>,
    textures: Vec<Texture<'g>>,
}

impl<'g> Gl<'g> {
    pub(super) fn descriptor_set(&self) -> Result<Set<'g>> {
        let device = &self.gpu.device;
        // A pool may not be empty.
        let types = self.objects.slots().iter().map(|slot| slot.ty).chain([vk::DescriptorType::SAMPLER]);
        let sizes: Vec<_> = types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let pool_info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let layouts = [self.objects.set_layout()];
        // SAFETY: the pool has room for every slot of the layout.
        let (handle, _pool) = unsafe {
            let pool =
                self.gpu.own(device.create_descriptor_pool(&pool_info, None)?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            (device.allocate_descriptor_sets(&info)?[0], pool)
        };
        let mut set = Set { handle, _pool, buffers: vec![], views: vec![], samplers: vec![], textures: vec![] };

        for slot in self.objects.slots() {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(handle)
                .dst_binding(slot.binding)
                .dst_array_element(slot.element)
                .descriptor_type(slot.ty);
            let (image, buffer);
            let write = if let Source::Texture { uniform, element } = slot.source {
                image = [self.image_for(&mut set, uniform, element)?];
                write.image_info(&image)
            } else {
                buffer = [vk::DescriptorBufferInfo::default()
                    .buffer(self.buffer_for(&mut set, slot)?)
                    .range(vk::WHOLE_SIZE)];
                write.buffer_info(&buffer)
            };
            // SAFETY: the set is not in use, and what it is given lives as long as it or `self` does.
            unsafe { device.update_descriptor_sets(&[write], &[]) }
        }
        Ok(set)
    }

    /// The binding of each sampler whose texture does not have the default mode, with that mode.
    pub fn depth_modes(&self) -> Vec<(u32, DepthMode)> {
        let mode_of = |slot: &Slot| {
            let Source::Texture { uniform, element } = slot.source else { return None };
            let DataType::Sampler(shape) = self.program.reflection().uniforms[uniform].ty else { return None };
            let texture = self.textures.get(&(self.uniforms.unit(uniform, element), Target::of(shape).ok()?))?;
            (texture.depth_mode != DepthMode::default()).then_some((slot.binding, texture.depth_mode))
        };
        self.objects.slots().iter().filter_map(mode_of).collect()
    }

    fn buffer_for(&self, set: &mut Set<'g>, slot: &Slot) -> Result<vk::Buffer> {
        let reflection = self.program.reflection();
        let uniform = |bytes| self.gpu.buffer(vk::BufferUsageFlags::UNIFORM_BUFFER, bytes);
        let (bound, bytes) = match slot.source {
            Source::StorageBlock(index) => {
                let block = &reflection.storage_blocks[index];
                (self.storage_buffers.get(&block.binding), block.bytes)
            }
            Source::CounterBuffer(index) => {
                let counters = &reflection.counter_buffers[index];
                (self.counter_buffers.get(&counters.binding), counters.bytes)
            }
            _ => (None, 0),
        };
        let made = match (slot.source, bound) {
            (_, Some(buffer)) => return Ok(*buffer.handle),
            (Source::LooseUniforms, _) => uniform(self.uniforms.bytes())?,
            (Source::UniformBlock(index), _) => uniform(&self.blocks[index])?,
            // Vulkan has no empty binding points.
            _ => self.new_buffer(bytes as usize)?,
        };
        let handle = *made.handle;
        set.buffers.push(made);
        Ok(handle)
    }

    fn image_for(&self, set: &mut Set<'g>, uniform: usize, element: u32) -> Result<vk::DescriptorImageInfo> {
        let unit = self.uniforms.unit(uniform, element);
        let mut info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        let view = match self.program.reflection().uniforms[uniform].ty {
            DataType::Sampler(shape) => {
                let target = Target::of(shape)?;
                let texture = match self.textures.get(&(unit, target)) {
                    Some(texture) => texture,
                    None => {
                        set.textures.push(Texture::incomplete(self.gpu, target, shape)?);
                        &set.textures[set.textures.len() - 1]
                    }
                };
                let sampler = texture.sampler(self.gpu, shape.shadow)?;
                info.sampler = *sampler;
                set.samplers.push(sampler);
                texture.view()?
            }
            DataType::Image(_) => {
                self.images.get(&unit).with_context(|| format!("image unit {unit} is empty"))?.view(|whole| whole)?
            }
            other => bail!("a {other} has a texture's slot"),
        };
        info.image_view = *view;
        set.views.push(view);
        Ok(info)
    }
}
