//! Draws one variant of a program as a driver would, filling each of its slots and each uniform of glslate's own.
//!
//! The target is 8 by 8 pixels of floats. Any message from the validation layer fails the draw.

use std::collections::HashMap;

use example_gpu::{Buffer, Gpu, Image, Owned, image_2d, pipeline};
use glslate::emulation::OwnUniform;
use glslate::vulkan::ash::{self, vk};
use glslate::vulkan::{ProgramObjects, Source, Uniforms};
use glslate::{CompileOptions, GlState, LinkOptions, Program, Shader, Spirv, Stage, TranslateOptions};
use test_support::tools;
use test_support::vulkan::gl::{Call, Colour, Target, Texture, check_validation, device_of};

pub const SIZE: u32 = 8;
pub const FLOATS: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
/// The first descriptor after that of the loose uniforms.
pub const FIRST_SLOT: u32 = 1;

/// The corners of a triangle that covers the target, by `gl_VertexID`.
pub const CORNER: &str = "vec2(gl_VertexID % 3 == 1 ? 3 : -1, gl_VertexID % 3 == 2 ? 3 : -1)";

pub fn link_with(sources: &[(Stage, &str)], options: &LinkOptions) -> Program {
    let compile = |&(stage, source): &(Stage, &str)| {
        let source = format!("#version 460 compatibility\n{source}");
        Shader::compile(stage, source, &CompileOptions::default()).unwrap()
    };
    Program::link(&sources.iter().map(compile).collect::<Vec<_>>(), options).unwrap()
}

pub fn link(vertex: &str, fragment: &str) -> Program {
    link_with(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)], &LinkOptions::default())
}

/// A program that runs this fragment shader at every pixel.
pub fn covering(fragment: &str) -> Program {
    link(&format!("void main() {{ gl_Position = vec4({CORNER}, 0, 1); }}"), fragment)
}

pub fn state(choose: impl FnOnce(&mut GlState)) -> GlState {
    let mut state = GlState::default();
    choose(&mut state);
    state
}

pub fn validate(spirv: &Spirv) {
    for (stage, words) in &spirv.stages {
        let outcome = tools::run("spirv-val", &["--target-env", "vulkan1.1"], "in.spv", bytemuck::cast_slice(words));
        assert_eq!(outcome, Ok(Vec::new()), "{stage}");
    }
}

pub fn disassembly(spirv: &Spirv, stage: Stage) -> String {
    let (_, words) = spirv.stages.iter().find(|row| row.0 == stage).unwrap();
    String::from_utf8(tools::run("spirv-dis", &["-o", "out"], "in.spv", bytemuck::cast_slice(words)).unwrap()).unwrap()
}

#[track_caller]
pub fn assert_near(actual: Colour, expected: Colour) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 1e-3);
    assert!(is_near, "{actual:?} is not {expected:?}");
}

pub struct Rig<'g> {
    gpu: &'g Gpu,
    pub spirv: Spirv,
    pub objects: ProgramObjects,
    /// The loose block.
    block: Vec<u8>,
    pub buffers: HashMap<Source, Buffer<'g>>,
    pub textures: HashMap<Source, Texture<'g>>,
    /// The location, the format and the value of each attribute. It is the same at every vertex.
    pub attributes: Vec<(u32, vk::Format, [u32; 4])>,
    pub depth_test: bool,
    colour: Image<'g>,
    depth: Image<'g>,
}

/// A descriptor set, and what was made for it alone.
struct Set<'g> {
    handle: vk::DescriptorSet,
    _pool: Owned<'g, vk::DescriptorPool>,
    images: Vec<(Owned<'g, vk::ImageView>, Owned<'g, vk::Sampler>)>,
}

impl<'g> Rig<'g> {
    pub fn new(gpu: &'g Gpu, program: &Program, state: GlState) -> Self {
        Self::lacking(gpu, &[], program, state)
    }

    /// Translates for a device without these features.
    pub fn lacking(gpu: &'g Gpu, features: &[&str], program: &Program, state: GlState) -> Self {
        let device = features.iter().fold(device_of(gpu), |device, name| device.without_vulkan_feature(name));
        let spirv = program.to_spirv(&TranslateOptions::default().device(device).gl_state(state)).unwrap();
        validate(&spirv);
        let mut block = Uniforms::new(program).bytes().to_vec();
        // A buffer may not be empty.
        block.resize(spirv.loose_bytes.max(4) as usize, 0);
        let image = |format, usage| gpu.image(image_2d(format, [SIZE; 2], usage)).unwrap();
        let rig = Self {
            gpu,
            // SAFETY: `gpu` has every feature on and outlives the rig, and the modules have been validated.
            objects: unsafe { ProgramObjects::new(&gpu.device, program.reflection(), &spirv) }.unwrap(),
            spirv,
            block,
            buffers: HashMap::new(),
            textures: HashMap::new(),
            attributes: Vec::new(),
            depth_test: false,
            colour: image(FLOATS, vk::ImageUsageFlags::COLOR_ATTACHMENT),
            depth: image(vk::Format::D32_SFLOAT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
        };
        rig.clear([0.0; 4]);
        rig
    }

    /// Clears the depth too.
    pub fn clear(&self, float32: Colour) {
        let (image, range, value) = (*self.colour.handle, self.colour.range(), vk::ClearColorValue { float32 });
        // SAFETY: the image is alive until `run` has waited.
        let clear = |commands| unsafe {
            self.gpu.device.cmd_clear_color_image(commands, image, vk::ImageLayout::GENERAL, &value, &[range]);
        };
        self.gpu.run(clear).unwrap();
        pipeline::render(self.gpu, [&self.colour, &self.depth], Some(1.0), |_| {}).unwrap();
    }

    /// The code has to read it.
    #[track_caller]
    pub fn set<T: bytemuck::Pod>(&mut self, uniform: OwnUniform, values: &[T]) {
        let (_, offset) = self.spirv.own_uniforms.iter().find(|row| row.0 == uniform).expect("the code reads it");
        let bytes = bytemuck::cast_slice(values);
        self.block[*offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn store(&mut self, source: Source, words: &[u32]) {
        let buffer = self.gpu.buffer(vk::BufferUsageFlags::STORAGE_BUFFER, bytemuck::cast_slice(words));
        self.buffers.insert(source, buffer.unwrap());
    }

    pub fn words(&mut self, source: Source) -> &mut [u32] {
        bytemuck::cast_slice_mut(self.buffers.get_mut(&source).unwrap().bytes_mut())
    }

    /// Gives a slot a texture of one level. The third size counts layers or slices.
    pub fn texture(
        &mut self,
        slot: u32,
        (target, format): (Target, vk::Format),
        size: [u32; 3],
        texel: impl Fn([u32; 3]) -> Colour,
    ) -> &mut Texture<'g> {
        let source = self.objects.slots().iter().find(|own| own.binding + own.element == slot).unwrap().source;
        let texture = Texture::new(self.gpu, target, format, size, 1, |at, _| texel(at)).unwrap();
        self.textures.entry(source).insert_entry(texture).into_mut()
    }

    pub fn copy_destination(&mut self) {
        let pixels = self.pixels();
        let texel = |[x, y, _]: [u32; 3], _| pixels[(y * SIZE + x) as usize];
        let copy = Texture::new(self.gpu, Target::D2, FLOATS, [SIZE, SIZE, 1], 1, texel);
        self.textures.insert(Source::DestinationCopy(0), copy.unwrap());
    }

    /// From the bottom row on.
    pub fn pixels(&self) -> Vec<Colour> {
        self.colour.read(16).unwrap().chunks(16).map(bytemuck::pod_read_unaligned).collect()
    }

    pub fn pixel(&self, x: u32, y: u32) -> Colour {
        self.pixels()[(y * SIZE + x) as usize]
    }

    pub fn depths(&self) -> Vec<f32> {
        self.depth.read(4).unwrap().chunks(4).map(bytemuck::pod_read_unaligned).collect()
    }

    /// Draws one triangle.
    pub fn cover(&self) {
        self.draw(&Call::arrays(vk::PrimitiveTopology::TRIANGLE_LIST, 0, 3));
    }

    pub fn draw(&self, call: &Call) {
        let (gpu, layout) = (self.gpu, self.objects.pipeline_layout());
        let attribute = |(&(location, format, _), index): (&(u32, vk::Format, _), u32)| (location, format, 16 * index);
        let state = pipeline::State {
            topology: call.topology,
            attributes: self.attributes.iter().zip(0..).map(attribute).collect(),
            depth_test: self.depth_test,
            last_vertex_provokes: true,
            colour_format: FLOATS,
            ..pipeline::State::default()
        };
        let pipeline = pipeline::create(gpu, &self.objects, &state);
        // Drawing with an invalid pipeline could crash, and lose the message.
        self.check_validation();
        let pipeline = pipeline.unwrap();
        // A buffer may not be empty.
        let values: Vec<[u32; 4]> = self.attributes.iter().map(|attribute| attribute.2).chain([[0; 4]]).collect();
        let vertices = gpu.buffer(vk::BufferUsageFlags::VERTEX_BUFFER, bytemuck::cast_slice(&values)).unwrap();
        let block = gpu.buffer(vk::BufferUsageFlags::UNIFORM_BUFFER, &self.block).unwrap();
        let (set, graphics) = (self.descriptor_set(&block), vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: all that is bound was made for this layout, and is alive until `render` has waited.
        let record = |commands| unsafe {
            gpu.device.cmd_bind_pipeline(commands, graphics, *pipeline);
            gpu.device.cmd_bind_descriptor_sets(commands, graphics, layout, 0, &[set.handle], &[]);
            if let Some(range) = self.objects.push_constant_range() {
                gpu.device.cmd_push_constants(commands, layout, range.stage_flags, 0, &self.block);
            }
            gpu.device.cmd_bind_vertex_buffers(commands, 0, &[*vertices.handle], &[0]);
            gpu.device.cmd_draw(commands, call.count, call.instances, call.first, call.first_instance);
        };
        pipeline::render(gpu, [&self.colour, &self.depth], None, record).unwrap();
        self.check_validation();
    }

    fn check_validation(&self) {
        check_validation(self.gpu, vk::DebugUtilsMessageSeverityFlagsEXT::WARNING).unwrap();
    }

    fn empty_set(&self) -> Set<'g> {
        let device = &self.gpu.device;
        // A pool may not be empty.
        let types = self.objects.slots().iter().map(|slot| slot.ty).chain([vk::DescriptorType::SAMPLER]);
        let sizes: Vec<_> = types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let (info, layouts) = (vk::DescriptorPoolCreateInfo::default().max_sets(1), [self.objects.set_layout()]);
        // SAFETY: the pool has room for every slot of the layout.
        unsafe {
            let pool = device.create_descriptor_pool(&info.pool_sizes(&sizes), None).unwrap();
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let handle = device.allocate_descriptor_sets(&info).unwrap()[0];
            Set { handle, _pool: self.gpu.own(pool, ash::Device::destroy_descriptor_pool), images: Vec::new() }
        }
    }

    fn descriptor_set(&self, block: &Buffer) -> Set<'g> {
        let mut set = self.empty_set();
        for slot in self.objects.slots() {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set.handle)
                .dst_binding(slot.binding)
                .dst_array_element(slot.element)
                .descriptor_type(slot.ty);
            let (image, buffer);
            let write = if let Some(texture) = self.textures.get(&slot.source) {
                let compares = texture.image.info.format == vk::Format::D16_UNORM;
                let (view, sampler) = (texture.view().unwrap(), texture.sampler(self.gpu, compares).unwrap());
                let image_layout = vk::ImageLayout::GENERAL;
                image = [vk::DescriptorImageInfo { sampler: *sampler, image_view: *view, image_layout }];
                set.images.push((view, sampler));
                write.image_info(&image)
            } else {
                let bound = if slot.source == Source::LooseUniforms { block } else { &self.buffers[&slot.source] };
                buffer = [vk::DescriptorBufferInfo::default().buffer(*bound.handle).range(vk::WHOLE_SIZE)];
                write.buffer_info(&buffer)
            };
            // SAFETY: the set is not in use, and what it is given lives as long as it or `self` does.
            unsafe { self.gpu.device.update_descriptor_sets(&[write], &[]) }
        }
        set
    }
}
