//! Runs a program once on one driver, as an application would that knows only glslate's reflection.

use glow::{HasContext, PixelPackData};
use glslate::Stage;
use glslate::emulation::LevelRange;
use glslate::reflect::{
    DataType, Dimension, ImageFormat, Primitive, Reflection, ScalarKind, Uniform, UniformStorage, Variable,
};
use test_support::driver::Driver;
use test_support::egl::Api;
use test_support::gl::Gl;

use super::compare::Observed;
use super::fixed_function::{self, State};
use super::probe::{RECORD_WORDS, RECORDS_BLOCK};
use super::textures::{self, Format, Texture};
use super::{Case, SIZE, inputs, numbered};

const MAX_RECORDS: usize = 2048;
/// Bindings from here on go to the samplers and uniform blocks that declare none.
const FIRST_FREE_BINDING: u32 = 8;
/// Where textures are bound that no sampler reads.
const SCRATCH_UNIT: u32 = 63;
/// Every draw on desktop GL starts at this instance.
const BASE_INSTANCE: u32 = 5;
const POINT_SPRITE: u32 = 0x8861;
/// Covers the framebuffer.
const TRIANGLE: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, 3.0, -1.0, 0.25, 1.0, -1.0, 3.0, -0.25, 1.0];

pub fn link(gl: &Gl, shaders: &[(Stage, String)]) -> Result<glow::Program, String> {
    // SAFETY: the context is current.
    unsafe {
        let program = gl.create_program()?;
        for (stage, source) in shaders {
            let shader = gl.create_shader(match stage {
                Stage::Vertex => glow::VERTEX_SHADER,
                Stage::TessControl => glow::TESS_CONTROL_SHADER,
                Stage::TessEvaluation => glow::TESS_EVALUATION_SHADER,
                Stage::Geometry => glow::GEOMETRY_SHADER,
                Stage::Fragment => glow::FRAGMENT_SHADER,
                _ => glow::COMPUTE_SHADER,
            })?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader) + &numbered(source));
            }
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if gl.get_program_link_status(program) { Ok(program) } else { Err(gl.get_program_info_log(program)) }
    }
}

pub fn create_buffer(gl: &Gl, target: u32, words: &[u32]) -> glow::Buffer {
    // SAFETY: the context is current.
    unsafe {
        let buffer = gl.create_buffer().unwrap();
        gl.bind_buffer(target, Some(buffer));
        gl.buffer_data_u8_slice(target, bytemuck::cast_slice(words), glow::DYNAMIC_READ);
        buffer
    }
}

pub struct Buffer {
    handle: glow::Buffer,
    initial: Vec<u32>,
}

impl Buffer {
    pub fn bound(gl: &Gl, target: u32, binding: u32, initial: Vec<u32>) -> Self {
        let handle = create_buffer(gl, target, &initial);
        // SAFETY: the context is current.
        unsafe { gl.bind_buffer_base(target, binding, Some(handle)) };
        Self { handle, initial }
    }

    pub fn read(&self, gl: &Gl) -> Vec<u32> {
        let len = self.initial.len();
        // SAFETY: the context is current, and the mapping is checked, aligned by GL, and read before it ends.
        unsafe {
            gl.bind_buffer(glow::COPY_READ_BUFFER, Some(self.handle));
            let mapped = gl.map_buffer_range(glow::COPY_READ_BUFFER, 0, 4 * len as i32, glow::MAP_READ_BIT);
            assert!(!mapped.is_null());
            let words = std::slice::from_raw_parts(mapped.cast(), len).to_vec();
            gl.unmap_buffer(glow::COPY_READ_BUFFER);
            words
        }
    }
}

/// `a[0]`, `a[1]` and so on for an array, or else the name alone.
pub fn element_names(name: &str, array_len: Option<u32>) -> Vec<String> {
    match (array_len, name.strip_suffix("[0]")) {
        (Some(len), Some(stem)) => (0..len).map(|element| format!("{stem}[{element}]")).collect(),
        _ => vec![name.to_owned()],
    }
}

struct Run<'a> {
    gl: &'a Gl,
    program: glow::Program,
    case: &'a Case,
    reflection: &'a Reflection,
    buffers: Vec<(String, Buffer)>,
    /// Each 2D image, with its first contents.
    images: Vec<(String, Texture, Vec<u32>)>,
    next_unit: u32,
}

pub fn run(gl: &Gl, program: glow::Program, case: &Case, reflection: &Reflection, state: &State) -> Observed {
    let (buffers, images) = (Vec::new(), Vec::new());
    let mut run = Run { gl, program, case, reflection, buffers, images, next_unit: FIRST_FREE_BINDING };
    // SAFETY: the context is current.
    unsafe { gl.use_program(Some(program)) };
    if gl.api() == Api::Desktop {
        run.assert_uniforms_are_reflected();
    } else {
        run.set_driver_uniforms();
    }
    for uniform in &reflection.uniforms {
        run.set_uniform(uniform, state);
    }
    run.bind_buffers();

    let mut observed = Observed::default();
    if reflection.stages.contains(Stage::Compute) {
        let groups = if reflection.local_size == Some([1, 1, 1]) { [1, 1, 1] } else { [3, 2, 1] };
        // SAFETY: the context is current.
        unsafe { gl.dispatch_compute(groups[0], groups[1], groups[2]) };
    } else {
        observed.colours = run.draw();
    }
    // SAFETY: the context is current.
    unsafe { gl.memory_barrier(glow::ALL_BARRIER_BITS) };

    for (name, buffer) in run.buffers {
        let words = buffer.read(gl);
        if name == RECORDS_BLOCK {
            observed.records = words;
        } else if words != buffer.initial {
            observed.memory.push((name, words));
        }
    }
    for (name, image, initial) in run.images {
        let words = read_pixels(gl, &image, textures::WIDTH, textures::HEIGHT);
        observed.memory.extend((words != initial).then_some((name, words)));
    }
    // SAFETY: the context is current.
    assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR, "on {}", if gl.api() == Api::Gles { "GLES" } else { "GL" });
    observed
}

impl Run<'_> {
    /// A uniform that reflection missed would be zero on both sides, and hide a fault.
    fn assert_uniforms_are_reflected(&self) {
        // SAFETY: the context is current.
        let count = unsafe { self.gl.get_active_uniforms(self.program) };
        for index in 0..count {
            // SAFETY: the context is current.
            let name = unsafe { self.gl.get_active_uniform(self.program, index) }.unwrap().name;
            let reflected = self.reflection.uniforms.iter().any(|uniform| uniform.name == name);
            assert!(reflected || name.starts_with("gl_"), "reflection lacks the active uniform {name}");
        }
    }

    /// What ESSL cannot ask for, and so reads from uniforms of glslate's own.
    fn set_driver_uniforms(&self) {
        let mut levels = [textures::LEVELS; 16];
        for uniform in &self.reflection.uniforms {
            if let (DataType::Sampler(shape), UniformStorage::Texture { descriptor, .. }) =
                (uniform.ty, &uniform.storage)
                && shape.multisampled
            {
                levels[descriptor.binding as usize] = textures::SAMPLES;
            }
        }
        let values: [(_, &[i32]); 3] = [
            ("glslate_BaseInstance", &[BASE_INSTANCE as i32]),
            ("glslate_TextureLevels", &levels),
            ("glslate_NearestLevel", &[1; 16]),
        ];
        let range = LevelRange { limits: [-1000.0, 1000.0], last: textures::LEVELS as u32 - 1, bias: 0.0 };
        // SAFETY: as below.
        unsafe {
            let ranges = self.gl.get_uniform_location(self.program, "glslate_LevelRange");
            self.gl.uniform_4_f32_slice(ranges.as_ref(), [range.floats(); 16].as_flattened());
        }
        for (name, value) in values {
            // SAFETY: the context is current, and GL ignores values beyond an array's end.
            unsafe { self.gl.uniform_1_i32_slice(self.gl.get_uniform_location(self.program, name).as_ref(), value) };
        }
    }

    fn name<'n>(&self, name: &'n str, essl_name: &'n Option<String>) -> &'n str {
        essl_name.as_deref().filter(|_| self.gl.api() == Api::Gles).unwrap_or(name)
    }

    fn location(&self, uniform: &Uniform) -> Option<glow::UniformLocation> {
        // SAFETY: the context is current.
        unsafe { self.gl.get_uniform_location(self.program, self.name(&uniform.name, &uniform.essl_name)) }
    }

    fn set_uniform(&mut self, uniform: &Uniform, state: &State) {
        let elements = uniform.array_len.unwrap_or(1);
        match &uniform.storage {
            UniformStorage::Loose { initial, .. } => {
                let given = self.case.uniforms.iter().find(|(name, _)| *name == uniform.name).map(|(_, bits)| bits);
                // Desktop GL knows these values by itself.
                let known = initial.as_ref().or(state.get(&uniform.name));
                let count = elements * uniform.ty.columns() * uniform.ty.rows();
                let made = inputs::components(&uniform.name, inputs::scalar_of(uniform.ty), count);
                if given.is_some() || known.is_none() || self.gl.api() == Api::Gles {
                    self.upload(uniform, given.or(known).unwrap_or(&made));
                }
            }
            UniformStorage::Texture { unit, format, .. } => {
                let first = unit.unwrap_or(self.next_unit);
                self.next_unit += if unit.is_none() { elements } else { 0 };
                for (name, unit) in element_names(&uniform.name, uniform.array_len).into_iter().zip(first..) {
                    self.bind_texture(name, uniform.ty, *format, unit);
                }
                if matches!(uniform.ty, DataType::Sampler(_)) && (unit.is_none() || self.gl.api() == Api::Gles) {
                    let units: Vec<_> = (first as i32..).take(elements as usize).collect();
                    // SAFETY: the context is current.
                    unsafe { self.gl.uniform_1_i32_slice(self.location(uniform).as_ref(), &units) };
                }
            }
            _ => {}
        }
    }

    fn upload(&self, uniform: &Uniform, bits: &[u32]) {
        let Some(location) = self.location(uniform) else { return };
        let (mut columns, mut rows, mut count) =
            (uniform.ty.columns(), uniform.ty.rows(), uniform.array_len.unwrap_or(1));
        assert_eq!(bits.len() as u32, count * columns * rows, "the components of {}", uniform.name);
        let doubles: Vec<f64> = bits.iter().map(|&bits| f32::from_bits(bits).into()).collect();
        let (suffix, data) = match inputs::scalar_of(uniform.ty) {
            ScalarKind::Double if self.gl.api() == Api::Desktop => ("d", doubles.as_ptr().cast()),
            ScalarKind::Double => {
                let (vector, each) = uniform.ty.in_words().unwrap();
                (columns, rows, count) = (1, vector.rows(), count * each);
                ("ui", doubles.as_ptr().cast())
            }
            ScalarKind::Float => ("f", bits.as_ptr()),
            ScalarKind::Uint => ("ui", bits.as_ptr()),
            _ => ("i", bits.as_ptr()),
        };
        type Address = *const std::ffi::c_void;
        let address_of = |name: &str| {
            let address = Driver::System.address(name);
            assert!(!address.is_null(), "{name} does not resolve");
            address
        };
        // SAFETY: the context is current, the signatures are GL's, and the length of the data was checked.
        unsafe {
            if columns == 1 {
                let set = address_of(&format!("glUniform{rows}{suffix}v"));
                std::mem::transmute::<Address, extern "system" fn(u32, u32, *const u32)>(set)(location.0, count, data);
            } else {
                let shape = if columns == rows { columns.to_string() } else { format!("{columns}x{rows}") };
                let set = address_of(&format!("glUniformMatrix{shape}{suffix}v"));
                let set = std::mem::transmute::<Address, extern "system" fn(u32, u32, u8, *const u32)>(set);
                set(location.0, count, 0, data);
            }
        }
    }

    fn bind_texture(&mut self, name: String, ty: DataType, format: Option<ImageFormat>, unit: u32) {
        let gl = self.gl;
        // SAFETY: the context is current.
        let activate = |unit| unsafe { gl.active_texture(glow::TEXTURE0 + unit) };
        match ty {
            DataType::Sampler(shape) => {
                activate(unit);
                textures::create(gl, &name, shape, None);
            }
            DataType::Image(shape) => {
                activate(SCRATCH_UNIT);
                let image = textures::create(gl, &name, shape, format);
                // SAFETY: the context is current.
                unsafe {
                    gl.bind_image_texture(unit, Some(image.handle), 0, true, 0, glow::READ_WRITE, image.format.0)
                };
                if shape.dimension == Dimension::D2 && !shape.arrayed {
                    let initial = read_pixels(gl, &image, textures::WIDTH, textures::HEIGHT);
                    self.images.push((name, image, initial));
                }
            }
            _ => unreachable!("{ty} takes no texture"),
        }
    }

    fn bind_buffers(&mut self) {
        let gl = self.gl;
        for (index, block) in self.reflection.uniform_blocks.iter().enumerate() {
            let mut binding = block.binding;
            // SAFETY: the context is current.
            unsafe {
                let found = gl.get_uniform_block_index(self.program, self.name(&block.name, &block.essl_name));
                if let Some(found) = found.filter(|_| binding == 0 || gl.api() == Api::Gles) {
                    binding = FIRST_FREE_BINDING + index as u32;
                    gl.uniform_block_binding(self.program, found, binding);
                }
            }
            Buffer::bound(gl, glow::UNIFORM_BUFFER, binding, inputs::block_words(index));
        }
        for (index, block) in self.reflection.storage_blocks.iter().enumerate() {
            let is_records = block.name == RECORDS_BLOCK;
            let words = if is_records { vec![0; MAX_RECORDS * RECORD_WORDS] } else { inputs::block_words(index) };
            self.buffers
                .push((block.name.clone(), Buffer::bound(gl, glow::SHADER_STORAGE_BUFFER, block.binding, words)));
        }
        for counters in &self.reflection.counter_buffers {
            let name = format!("counter buffer {}", counters.binding);
            let words = inputs::components(&name, ScalarKind::Uint, 16);
            self.buffers.push((name, Buffer::bound(gl, glow::ATOMIC_COUNTER_BUFFER, counters.binding, words)));
        }
    }

    fn feed(&self, input: &Variable, reflected_location: u32) {
        let gl = self.gl;
        let kind = inputs::scalar_of(input.ty);
        for slot in 0..input.array_len.unwrap_or(1) * input.ty.columns() {
            let mut words = match input.name.as_str() {
                "position" | "gl_Vertex" => TRIANGLE.map(f32::to_bits).to_vec(),
                name if name.starts_with("gl_") => inputs::components(&format!("t_{name}"), kind, 12),
                name => inputs::components(&format!("{name}{slot}"), kind, 12),
            };
            if input.name == "gl_SecondaryColor" {
                // Its array has no alpha.
                words.chunks_mut(4).for_each(|colour| colour[3] = 1f32.to_bits());
            }
            create_buffer(gl, glow::ARRAY_BUFFER, &words);
            if gl.api() == Api::Desktop && input.name.starts_with("gl_") {
                return fixed_function::point_at_array(gl, &input.name);
            }
            // SAFETY: the context is current, and the buffer has four words for each of three vertices.
            unsafe {
                let first = match gl.api() {
                    Api::Desktop => gl.get_attrib_location(self.program, &input.name),
                    Api::Gles => Some(reflected_location),
                };
                let Some(location) = first.map(|first| first + slot) else { return };
                match kind {
                    ScalarKind::Int => gl.vertex_attrib_pointer_i32(location, 4, glow::INT, 0, 0),
                    ScalarKind::Uint => gl.vertex_attrib_pointer_i32(location, 4, glow::UNSIGNED_INT, 0, 0),
                    _ => gl.vertex_attrib_pointer_f32(location, 4, glow::FLOAT, false, 0, 0),
                }
                gl.enable_vertex_attrib_array(location);
            }
        }
    }

    fn create_target(&self, format: Format, attachment: u32) -> Texture {
        let gl = self.gl;
        // SAFETY: the context is current.
        unsafe {
            let handle = gl.create_texture().unwrap();
            gl.bind_texture(glow::TEXTURE_2D, Some(handle));
            gl.tex_storage_2d(glow::TEXTURE_2D, 1, format.0, SIZE, SIZE);
            gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, glow::TEXTURE_2D, Some(handle), 0);
            Texture { handle, format }
        }
    }

    /// Draws two instances of three vertices, behind a depth test against 0.75, and returns each target's pixels.
    fn draw(&self) -> Vec<Vec<u32>> {
        let gl = self.gl;
        let mode = match self.reflection.geometry.map(|geometry| geometry.input) {
            _ if self.reflection.tessellation.is_some() => glow::PATCHES,
            Some(Primitive::Points) => glow::POINTS,
            Some(Primitive::Lines) => glow::LINE_STRIP,
            _ => glow::TRIANGLES,
        };
        let kind_at = |location| {
            let output = self.reflection.outputs.iter().find(|output| output.location == Some(location));
            output.map_or(ScalarKind::Float, |output| inputs::scalar_of(output.ty))
        };
        let locations = 0..=self.case.extra_targets as u32;
        let attachments: Vec<_> = locations.clone().map(|location| glow::COLOR_ATTACHMENT0 + location).collect();
        // SAFETY: the context is current, and `feed` gives every input three vertices.
        unsafe {
            gl.bind_vertex_array(Some(gl.create_vertex_array().unwrap()));
            for input in &self.reflection.inputs {
                input.location.into_iter().for_each(|location| self.feed(input, location));
            }
            gl.active_texture(glow::TEXTURE0 + SCRATCH_UNIT);
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            let create =
                |location| self.create_target(Format::four_of(kind_at(location)), attachments[location as usize]);
            let targets: Vec<_> = locations.clone().map(create).collect();
            self.create_target(Format(glow::DEPTH_COMPONENT32F, 0, 0), glow::DEPTH_ATTACHMENT);
            gl.draw_buffers(&attachments);
            for location in locations {
                match kind_at(location) {
                    ScalarKind::Int => gl.clear_buffer_i32_slice(glow::COLOR, location, &[0; 4]),
                    ScalarKind::Uint => gl.clear_buffer_u32_slice(glow::COLOR, location, &[0; 4]),
                    _ => gl.clear_buffer_f32_slice(glow::COLOR, location, &[0.0; 4]),
                }
            }
            gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[0.75]);
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(glow::LEQUAL);
            if self.reflection.uses.clip_distance {
                gl.enable(glow::CLIP_DISTANCE0);
                gl.enable(glow::CLIP_DISTANCE1);
            }
            gl.viewport(0, 0, SIZE, SIZE);
            match gl.api() {
                Api::Desktop => {
                    // GLES always behaves so.
                    for capability in [glow::TEXTURE_CUBE_MAP_SEAMLESS, glow::PROGRAM_POINT_SIZE, POINT_SPRITE] {
                        gl.enable(capability);
                    }
                    gl.draw_arrays_instanced_base_instance(mode, 0, 3, 2, BASE_INSTANCE);
                }
                Api::Gles => gl.draw_arrays_instanced(mode, 0, 3, 2),
            }
            targets.iter().map(|target| read_pixels(gl, target, SIZE, SIZE)).collect()
        }
    }
}

fn read_pixels(gl: &Gl, texture: &Texture, width: i32, height: i32) -> Vec<u32> {
    let mut words = vec![0; (4 * width * height) as usize];
    let ty = texture.format.2;
    let format = if matches!(ty, glow::INT | glow::UNSIGNED_INT) { glow::RGBA_INTEGER } else { glow::RGBA };
    // SAFETY: the context is current, and there are four words for every pixel.
    unsafe {
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
        let attachment = glow::COLOR_ATTACHMENT0;
        gl.framebuffer_texture_2d(glow::READ_FRAMEBUFFER, attachment, glow::TEXTURE_2D, Some(texture.handle), 0);
        let pixels = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut words)));
        gl.read_pixels(0, 0, width, height, format, ty, pixels);
    }
    words
}
