//! `glGetProgramiv`, the program interface queries, and the older queries that they restate.

use std::sync::Arc;

use glslate::reflect::{Primitive, Reflection, Spacing};
use glslate::{CaptureMode, Stage};

use super::resources::{Interface, Resource, output_index};
use super::{binary, reported_length};
use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::program::Executable;

/// The older names of a uniform's properties.
const UNIFORM_PROPERTIES: &[(GLenum, GLenum)] = &[
    (gl::UNIFORM_TYPE, gl::TYPE),
    (gl::UNIFORM_SIZE, gl::ARRAY_SIZE),
    (gl::UNIFORM_NAME_LENGTH, gl::NAME_LENGTH),
    (gl::UNIFORM_BLOCK_INDEX, gl::BLOCK_INDEX),
    (gl::UNIFORM_OFFSET, gl::OFFSET),
    (gl::UNIFORM_ARRAY_STRIDE, gl::ARRAY_STRIDE),
    (gl::UNIFORM_MATRIX_STRIDE, gl::MATRIX_STRIDE),
    (gl::UNIFORM_IS_ROW_MAJOR, gl::IS_ROW_MAJOR),
    (gl::UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX, gl::ATOMIC_COUNTER_BUFFER_INDEX),
];

const BLOCK_PROPERTIES: &[(GLenum, GLenum)] = &[
    (gl::UNIFORM_BLOCK_BINDING, gl::BUFFER_BINDING),
    (gl::UNIFORM_BLOCK_DATA_SIZE, gl::BUFFER_DATA_SIZE),
    (gl::UNIFORM_BLOCK_NAME_LENGTH, gl::NAME_LENGTH),
    (gl::UNIFORM_BLOCK_ACTIVE_UNIFORMS, gl::NUM_ACTIVE_VARIABLES),
    (gl::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, gl::ACTIVE_VARIABLES),
    (gl::UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER, gl::REFERENCED_BY_VERTEX_SHADER),
    (gl::UNIFORM_BLOCK_REFERENCED_BY_TESS_CONTROL_SHADER, gl::REFERENCED_BY_TESS_CONTROL_SHADER),
    (gl::UNIFORM_BLOCK_REFERENCED_BY_TESS_EVALUATION_SHADER, gl::REFERENCED_BY_TESS_EVALUATION_SHADER),
    (gl::UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER, gl::REFERENCED_BY_GEOMETRY_SHADER),
    (gl::UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER, gl::REFERENCED_BY_FRAGMENT_SHADER),
    (gl::UNIFORM_BLOCK_REFERENCED_BY_COMPUTE_SHADER, gl::REFERENCED_BY_COMPUTE_SHADER),
];

const COUNTER_BUFFER_PROPERTIES: &[(GLenum, GLenum)] = &[
    (gl::ATOMIC_COUNTER_BUFFER_BINDING, gl::BUFFER_BINDING),
    (gl::ATOMIC_COUNTER_BUFFER_DATA_SIZE, gl::BUFFER_DATA_SIZE),
    (gl::ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS, gl::NUM_ACTIVE_VARIABLES),
    (gl::ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES, gl::ACTIVE_VARIABLES),
    (gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_VERTEX_SHADER, gl::REFERENCED_BY_VERTEX_SHADER),
    (gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_CONTROL_SHADER, gl::REFERENCED_BY_TESS_CONTROL_SHADER),
    (gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_EVALUATION_SHADER, gl::REFERENCED_BY_TESS_EVALUATION_SHADER),
    (gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_GEOMETRY_SHADER, gl::REFERENCED_BY_GEOMETRY_SHADER),
    (gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_FRAGMENT_SHADER, gl::REFERENCED_BY_FRAGMENT_SHADER),
    (gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_COMPUTE_SHADER, gl::REFERENCED_BY_COMPUTE_SHADER),
];

fn newer_name(table: &[(GLenum, GLenum)], pname: GLenum) -> Result<GLenum> {
    Ok(table.iter().find(|row| row.0 == pname).ok_or(Error::InvalidEnum)?.1)
}

/// A program as queries see it: with no resources unless its last link succeeded.
pub(super) struct View(pub Option<Arc<Executable>>);

impl View {
    fn resources(&self, interface: Interface) -> impl Iterator<Item = Resource<'_>> {
        self.0.iter().flat_map(move |executable| executable.resources(interface))
    }

    pub fn resource(&self, interface: Interface, index: GLuint) -> Result<Resource<'_>> {
        self.0.as_ref().and_then(|own| own.resource(interface, index as usize)).ok_or(Error::InvalidValue)
    }

    pub fn index(&self, interface: Interface, name: &str) -> GLuint {
        let index = self.0.as_ref().and_then(|executable| executable.resource_index(interface, name));
        index.map_or(gl::INVALID_INDEX, |index| index as GLuint)
    }

    pub fn count(&self, interface: Interface) -> u32 {
        self.resources(interface).count() as u32
    }

    pub fn longest_name(&self, interface: Interface) -> u32 {
        self.resources(interface).map(|resource| resource.name().len() as u32 + 1).max().unwrap_or(0)
    }

    fn greatest(&self, interface: Interface, property: GLenum) -> GLint {
        self.resources(interface).flat_map(|resource| resource.property(property)).flatten().max().unwrap_or(0)
    }

    /// The same, unless the program's inputs are not vertex attributes.
    fn with_vertex_shader(&self) -> Self {
        Self(self.0.clone().filter(|executable| executable.reflection.stages.contains(Stage::Vertex)))
    }

    fn layout<T>(&self, of_stage: impl FnOnce(&Reflection) -> Option<T>) -> Result<T> {
        self.0.as_ref().and_then(|executable| of_stage(&executable.reflection)).ok_or(Error::InvalidOperation)
    }
}

fn primitive_enum(primitive: Primitive) -> GLenum {
    match primitive {
        Primitive::Points => gl::POINTS,
        Primitive::Lines => gl::LINES,
        Primitive::LinesAdjacency => gl::LINES_ADJACENCY,
        Primitive::LineStrip => gl::LINE_STRIP,
        Primitive::TrianglesAdjacency => gl::TRIANGLES_ADJACENCY,
        Primitive::TriangleStrip => gl::TRIANGLE_STRIP,
        Primitive::Quads => gl::QUADS,
        Primitive::Isolines => gl::ISOLINES,
        _ => gl::TRIANGLES,
    }
}

fn linked_parameter(view: &View, pname: GLenum) -> Result<Value> {
    let geometry = || view.layout(|reflection| reflection.geometry);
    let tessellation = || view.layout(|reflection| reflection.tessellation);
    let value = match pname {
        gl::LINK_STATUS => view.0.is_some().into(),
        gl::ACTIVE_ATTRIBUTES => view.with_vertex_shader().count(Interface::Input),
        gl::ACTIVE_ATTRIBUTE_MAX_LENGTH => view.with_vertex_shader().longest_name(Interface::Input),
        gl::ACTIVE_UNIFORMS => view.count(Interface::Uniform),
        gl::ACTIVE_UNIFORM_MAX_LENGTH => view.longest_name(Interface::Uniform),
        gl::ACTIVE_UNIFORM_BLOCKS => view.count(Interface::UniformBlock),
        gl::ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => view.longest_name(Interface::UniformBlock),
        gl::ACTIVE_ATOMIC_COUNTER_BUFFERS => view.count(Interface::CounterBuffer),
        gl::TRANSFORM_FEEDBACK_VARYINGS => view.count(Interface::Capture),
        gl::TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => view.longest_name(Interface::Capture),
        gl::GEOMETRY_VERTICES_OUT => geometry()?.max_vertices,
        gl::GEOMETRY_SHADER_INVOCATIONS => geometry()?.invocations,
        gl::GEOMETRY_INPUT_TYPE => primitive_enum(geometry()?.input),
        gl::GEOMETRY_OUTPUT_TYPE => primitive_enum(geometry()?.output),
        gl::TESS_CONTROL_OUTPUT_VERTICES => view.layout(|reflection| reflection.patch_vertices)?,
        gl::TESS_GEN_MODE => primitive_enum(tessellation()?.primitive),
        gl::TESS_GEN_POINT_MODE => tessellation()?.point_mode.into(),
        gl::TESS_GEN_VERTEX_ORDER if tessellation()?.clockwise => gl::CW,
        gl::TESS_GEN_VERTEX_ORDER => gl::CCW,
        gl::TESS_GEN_SPACING => match tessellation()?.spacing {
            Spacing::FractionalEven => gl::FRACTIONAL_EVEN,
            Spacing::FractionalOdd => gl::FRACTIONAL_ODD,
            _ => gl::EQUAL,
        },
        gl::COMPUTE_WORK_GROUP_SIZE => return Ok(Value::integers(view.layout(|reflection| reflection.local_size)?)),
        _ => return Err(Error::InvalidEnum),
    };
    Ok(value.into())
}

/// Desktop drivers give an array of attributes its bare name here, as GL did before it had interfaces.
fn described_name(resource: Resource<'_>, interface: Interface) -> &str {
    let name = resource.name();
    name.strip_suffix("[0]").filter(|_| interface == Interface::Input).unwrap_or(name)
}

/// The commands that return a resource's name, size and type.
macro_rules! describers {
    ($(fn $name:ident: $interface:ident, $view:expr;)*) => {
        $(pub unsafe fn $name(
            &mut self,
            program: GLuint,
            index: GLuint,
            capacity: GLsizei,
            length: *mut GLsizei,
            size: *mut GLint,
            ty: *mut GLenum,
            name: *mut GLchar,
        ) -> Result {
            let view = $view(self.view(program)?);
            let resource = view.resource(Interface::$interface, index)?;
            // SAFETY: the name's buffer has that capacity, and the other pointers take one value each.
            unsafe {
                client::store_string(described_name(resource, Interface::$interface).as_bytes(), capacity, length, name)?;
                client::store(size, resource.property(gl::ARRAY_SIZE)?[0]);
                client::store(ty, resource.property(gl::TYPE)?[0] as GLenum);
            }
            Ok(())
        })*
    };
}

impl Context {
    pub(super) fn view(&mut self, program: GLuint) -> Result<View> {
        Ok(View(self.objects_after_link(program).program(program)?.executable.clone()))
    }

    pub unsafe fn glGetProgramiv(&mut self, program: GLuint, pname: GLenum, out: *mut GLint) -> Result {
        if pname == gl::COMPLETION_STATUS_KHR {
            let is_complete = self.link_is_complete(program)?;
            // SAFETY: the application has room for one value.
            unsafe { client::store(out, is_complete.into()) };
            return Ok(());
        }
        let mut objects = self.objects_after_link(program);
        let program = objects.program(program)?;
        let value: Value = match pname {
            gl::DELETE_STATUS => program.deleted.into(),
            gl::VALIDATE_STATUS => program.validated.into(),
            gl::INFO_LOG_LENGTH => reported_length(program.log.as_bytes()).into(),
            gl::ATTACHED_SHADERS => (program.shaders.len() as u32).into(),
            gl::PROGRAM_SEPARABLE => program.settings.separable.into(),
            gl::PROGRAM_BINARY_RETRIEVABLE_HINT => program.binary_retrievable.1.into(),
            gl::PROGRAM_BINARY_LENGTH => {
                program.executable.as_deref().map_or(0, |linked| binary::encode(linked).len() as u32).into()
            }
            gl::TRANSFORM_FEEDBACK_BUFFER_MODE => match program.settings.capture_mode {
                CaptureMode::Separate => gl::SEPARATE_ATTRIBS.into(),
                _ => gl::INTERLEAVED_ATTRIBS.into(),
            },
            _ => linked_parameter(&View(program.executable.clone()), pname)?,
        };
        // SAFETY: the application has room for the parameter that it names.
        unsafe { value.store(out) };
        Ok(())
    }

    pub unsafe fn glGetProgramInterfaceiv(
        &mut self,
        program: GLuint,
        interface: GLenum,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        let (view, interface) = (self.view(program)?, Interface::new(interface)?);
        let value = match pname {
            gl::ACTIVE_RESOURCES => view.count(interface) as GLint,
            gl::MAX_NAME_LENGTH if interface.has_names() => view.longest_name(interface) as GLint,
            gl::MAX_NUM_ACTIVE_VARIABLES if interface.has_members() => {
                view.greatest(interface, gl::NUM_ACTIVE_VARIABLES)
            }
            gl::MAX_NUM_COMPATIBLE_SUBROUTINES if matches!(interface, Interface::SubroutineUniform(_)) => {
                view.greatest(interface, gl::NUM_COMPATIBLE_SUBROUTINES)
            }
            gl::MAX_NAME_LENGTH | gl::MAX_NUM_ACTIVE_VARIABLES | gl::MAX_NUM_COMPATIBLE_SUBROUTINES => {
                return Err(Error::InvalidOperation);
            }
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(out, value) };
        Ok(())
    }

    pub unsafe fn glGetProgramResourceIndex(
        &mut self,
        program: GLuint,
        interface: GLenum,
        name: *const GLchar,
    ) -> Result<GLuint> {
        let (view, interface) = (self.view(program)?, Interface::new(interface)?);
        ensure(interface.has_names(), Error::InvalidEnum)?;
        if name.is_null() {
            return Ok(gl::INVALID_INDEX);
        }
        // SAFETY: the name is a C string.
        Ok(view.index(interface, &unsafe { client::string(name)? }))
    }

    pub unsafe fn glGetProgramResourceName(
        &mut self,
        program: GLuint,
        interface: GLenum,
        index: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        name: *mut GLchar,
    ) -> Result {
        let (view, interface) = (self.view(program)?, Interface::new(interface)?);
        ensure(interface.has_names(), Error::InvalidEnum)?;
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(view.resource(interface, index)?.name().as_bytes(), capacity, length, name) }
    }

    pub unsafe fn glGetProgramResourceiv(
        &mut self,
        program: GLuint,
        interface: GLenum,
        index: GLuint,
        count: GLsizei,
        properties: *const GLenum,
        capacity: GLsizei,
        length: *mut GLsizei,
        out: *mut GLint,
    ) -> Result {
        let view = self.view(program)?;
        let resource = view.resource(Interface::new(interface)?, index)?;
        ensure(count > 0, Error::InvalidValue)?;
        let mut values = Vec::new();
        // SAFETY: there are `count` properties, and no more than the capacity is written.
        unsafe {
            for &property in client::input(properties, count)? {
                values.extend(resource.property(property)?);
            }
            values.truncate(client::size(capacity)?);
            client::store(length, values.len() as GLsizei);
            Value::integers(values).store(out);
        }
        Ok(())
    }

    pub unsafe fn glGetProgramResourceLocation(
        &mut self,
        program: GLuint,
        interface: GLenum,
        name: *const GLchar,
    ) -> Result<GLint> {
        let executable = self.linked(program)?;
        // SAFETY: the name is null or a C string.
        let (name, reflection) = (unsafe { client::string(name) }.unwrap_or_default(), &executable.reflection);
        let location = match Interface::new(interface)? {
            Interface::Uniform => reflection.uniform_location(&name),
            Interface::Input => reflection.input_location(&name),
            Interface::Output => reflection.output_location(&name),
            Interface::SubroutineUniform(stage) => reflection.subroutine_uniform_location(stage, &name),
            _ => return Err(Error::InvalidEnum),
        };
        Ok(location.filter(|_| !reflection.is_from_spirv).map_or(-1, u32::cast_signed))
    }

    pub unsafe fn glGetProgramResourceLocationIndex(
        &mut self,
        program: GLuint,
        interface: GLenum,
        name: *const GLchar,
    ) -> Result<GLint> {
        let executable = self.linked(program)?;
        ensure(interface == gl::PROGRAM_OUTPUT, Error::InvalidEnum)?;
        // SAFETY: the name is null or a C string.
        let name = unsafe { client::string(name) }.unwrap_or_default();
        let reflection = &executable.reflection;
        let array = name.split('[').next().filter(|_| reflection.output_location(&name).is_some());
        let output = array.and_then(|array| executable.resource_index(Interface::Output, array));
        Ok(output.map_or(-1, |output| output_index(reflection, &reflection.outputs[output]).cast_signed()))
    }

    pub unsafe fn glGetUniformLocation(&mut self, program: GLuint, name: *const GLchar) -> Result<GLint> {
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceLocation(program, gl::UNIFORM, name) }
    }

    pub unsafe fn glGetAttribLocation(&mut self, program: GLuint, name: *const GLchar) -> Result<GLint> {
        if !self.linked(program)?.reflection.stages.contains(Stage::Vertex) {
            return Ok(-1);
        }
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceLocation(program, gl::PROGRAM_INPUT, name) }
    }

    pub unsafe fn glGetFragDataLocation(&mut self, program: GLuint, name: *const GLchar) -> Result<GLint> {
        if !self.linked(program)?.reflection.stages.contains(Stage::Fragment) {
            return Ok(-1);
        }
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceLocation(program, gl::PROGRAM_OUTPUT, name) }
    }

    pub unsafe fn glGetFragDataIndex(&mut self, program: GLuint, name: *const GLchar) -> Result<GLint> {
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceLocationIndex(program, gl::PROGRAM_OUTPUT, name) }
    }

    pub unsafe fn glGetUniformBlockIndex(&mut self, program: GLuint, name: *const GLchar) -> Result<GLuint> {
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceIndex(program, gl::UNIFORM_BLOCK, name) }
    }

    pub unsafe fn glGetUniformIndices(
        &mut self,
        program: GLuint,
        count: GLsizei,
        names: *const *const GLchar,
        indices: *mut GLuint,
    ) -> Result {
        let view = self.view(program)?;
        // SAFETY: there are `count` C strings, and room for as many indices.
        unsafe {
            for (&name, index) in client::input(names, count)?.iter().zip(client::output(indices, count)?) {
                *index = view.index(Interface::Uniform, &client::string(name)?);
            }
        }
        Ok(())
    }

    describers! {
        fn glGetActiveUniform: Uniform, std::convert::identity;
        fn glGetActiveAttrib: Input, |view: View| view.with_vertex_shader();
        fn glGetTransformFeedbackVarying: Capture, std::convert::identity;
    }

    pub unsafe fn glGetActiveUniformName(
        &mut self,
        program: GLuint,
        index: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        name: *mut GLchar,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceName(program, gl::UNIFORM, index, capacity, length, name) }
    }

    pub unsafe fn glGetActiveUniformBlockName(
        &mut self,
        program: GLuint,
        index: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        name: *mut GLchar,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glGetProgramResourceName(program, gl::UNIFORM_BLOCK, index, capacity, length, name) }
    }

    pub unsafe fn glGetActiveUniformsiv(
        &mut self,
        program: GLuint,
        count: GLsizei,
        indices: *const GLuint,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        let (view, property) = (self.view(program)?, newer_name(UNIFORM_PROPERTIES, pname)?);
        let mut values = Vec::new();
        // SAFETY: there are `count` indices, and room for as many values.
        unsafe {
            for &index in client::input(indices, count)? {
                values.extend(view.resource(Interface::Uniform, index)?.property(property)?);
            }
            Value::integers(values).store(out);
        }
        Ok(())
    }

    pub unsafe fn glGetActiveUniformBlockiv(
        &mut self,
        program: GLuint,
        index: GLuint,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        let value = self.older_property(program, Interface::UniformBlock, index, BLOCK_PROPERTIES, pname)?;
        // SAFETY: the application has room for the property that it names.
        unsafe { value.store(out) };
        Ok(())
    }

    pub unsafe fn glGetActiveAtomicCounterBufferiv(
        &mut self,
        program: GLuint,
        index: GLuint,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        let value = self.older_property(program, Interface::CounterBuffer, index, COUNTER_BUFFER_PROPERTIES, pname)?;
        // SAFETY: the application has room for the property that it names.
        unsafe { value.store(out) };
        Ok(())
    }

    fn older_property(
        &mut self,
        program: GLuint,
        interface: Interface,
        index: GLuint,
        names: &[(GLenum, GLenum)],
        pname: GLenum,
    ) -> Result<Value> {
        let view = self.view(program)?;
        Ok(Value::integers(view.resource(interface, index)?.property(newer_name(names, pname)?)?))
    }
}
