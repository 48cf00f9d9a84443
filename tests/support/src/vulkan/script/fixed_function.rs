//! The compatibility profile's state, and the stages that it supplies when a program has none.

use anyhow::Result;
use glslate::reflect::DataType;
use glslate::{CompileOptions, GlState, Shader, Stage, TranslateOptions};

use super::{Script, floats, lacking};
use crate::vulkan::gl::{Gl, device_of};

const VERTEX: &str = "#version 120
void main() {
    gl_Position = ftransform();
    gl_FrontColor = gl_Color;
    gl_TexCoord[0] = gl_MultiTexCoord0;
}";
const FRAGMENT: &str = "#version 120\nvoid main() { gl_FragColor = gl_Color; }";

/// Tells whether any was missing.
pub fn add_missing_stages(shaders: &mut Vec<Shader>) -> Result<bool> {
    let given = shaders.len();
    for (stage, source) in [(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)] {
        if shaders.iter().all(|shader| shader.stage() != stage) {
            shaders.push(Shader::compile(stage, source, &CompileOptions::default())?);
        }
    }
    Ok(shaders.len() > given)
}

/// Of the state that does not start at zero, the matrices, the depth range and some of the lights'.
pub fn set_initial_state(gl: &mut Gl) -> Result<()> {
    for uniform in gl.program.reflection().uniforms.iter().filter(|uniform| uniform.name.starts_with("gl_")) {
        if let DataType::Matrix { columns, .. } = uniform.ty {
            let size = usize::from(columns);
            let identity: Vec<f32> = (0..size * size).map(|index| f32::from(index % (size + 1) == 0)).collect();
            gl.uniforms.set_state(&uniform.name, &identity.repeat(uniform.array_len.unwrap_or(1) as usize))?;
        }
    }
    for light in 0..8 {
        gl.uniforms.set_state(&format!("gl_LightSource[{light}].ambient"), &[0.0, 0.0, 0.0, 1.0])?;
        gl.uniforms.set_state(&format!("gl_LightSource[{light}].constantAttenuation"), &[1.0])?;
    }
    gl.uniforms.set_state("gl_DepthRange.far", &[1.0])?;
    gl.uniforms.set_state("gl_DepthRange.diff", &[1.0])?;
    Ok(gl.uniforms.set_state("gl_FramebufferHeight", &[gl.size()[1] as f32])?)
}

/// What has to be compiled into the program.
#[derive(Default)]
pub struct State {
    wanted: GlState,
    /// What the current translation has.
    compiled: GlState,
    planes: [[f32; 4]; 8],
    program_point_size: bool,
}

impl State {
    fn switch(&mut self, name: &str, on: bool) -> Result<()> {
        match (name, name.strip_prefix("GL_CLIP_PLANE")) {
            ("GL_VERTEX_PROGRAM_TWO_SIDE", _) => self.wanted.two_sided_color = on,
            ("GL_PROGRAM_POINT_SIZE", _) => self.program_point_size = on,
            (_, Some(index)) => {
                let index: u8 = index.parse()?;
                self.wanted.clip_planes = self.wanted.clip_planes & !(1 << index) | u8::from(on) << index;
            }
            _ => return lacking(),
        }
        Ok(())
    }
}

impl Script<'_> {
    /// Translates the program again if the state that it can see has changed.
    pub(super) fn apply_fixed_function_state(&mut self) -> Result<()> {
        let uses = self.gl.program.reflection().uses;
        let mut state = self.fixed_function.wanted.clone();
        if uses.clip_distance {
            state.disabled_clip_distances = !std::mem::take(&mut state.clip_planes);
        }
        state.depth_modes = self.gl.depth_modes();
        state.point_size_uniform = uses.point_size && !self.fixed_function.program_point_size;
        if state != self.fixed_function.compiled {
            let options = TranslateOptions::default().device(device_of(self.gl.gpu())).gl_state(state.clone());
            self.gl.set_code(&self.gl.program.to_spirv(&options)?)?;
            self.fixed_function.compiled = state;
        }
        Ok(())
    }

    pub(super) fn fixed_function_command(&mut self, words: &[&str]) -> Result<()> {
        let [width, height] = self.gl.size().map(|size| size as f32);
        match *words {
            ["ortho"] => self.set_projection(orthographic([0.0, width, 0.0, height]))?,
            ["ortho", ref sides @ ..] => self.set_projection(orthographic(floats(sides)?))?,
            ["frustum", ref sides @ ..] => self.set_projection(perspective(floats(sides)?))?,
            ["color", ref colour @ ..] => self.gl.current_colour = floats(colour)?,
            ["light", index, parameter, "float", ref values @ ..] => {
                let name = format!("gl_LightSource[{index}].{}", parameter.trim_start_matches("GL_").to_lowercase());
                self.gl.uniforms.set_state(&name, &floats::<4>(values)?)?;
            }
            ["clip", "plane", index, ref plane @ ..] => {
                let planes = &mut self.fixed_function.planes;
                planes[index.parse::<usize>()?] = floats(plane)?;
                self.gl.uniforms.set_clip_planes(planes);
                self.gl.uniforms.set_state("gl_ClipPlane[0]", planes.as_flattened())?;
            }
            ["shade", "model", model] => self.fixed_function.wanted.flat_color = model == "flat",
            [switch @ ("enable" | "disable"), name] => self.fixed_function.switch(name, switch == "enable")?,
            _ => return lacking(),
        }
        Ok(())
    }

    /// The model-view matrix stays the identity.
    fn set_projection(&mut self, columns: [[f32; 4]; 4]) -> Result<()> {
        for name in ["gl_ProjectionMatrix", "gl_ModelViewProjectionMatrix"] {
            self.gl.uniforms.set_state(name, columns.as_flattened())?;
        }
        Ok(())
    }
}

fn orthographic([left, right, bottom, top]: [f32; 4]) -> [[f32; 4]; 4] {
    let (width, height) = (right - left, top - bottom);
    [
        [2.0 / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 / height, 0.0, 0.0],
        [0.0, 0.0, -1.0, 0.0],
        [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0],
    ]
}

fn perspective([left, right, bottom, top, near, far]: [f32; 6]) -> [[f32; 4]; 4] {
    let (width, height, depth) = (right - left, top - bottom, far - near);
    [
        [2.0 * near / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 * near / height, 0.0, 0.0],
        [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
        [0.0, 0.0, -2.0 * far * near / depth, 0.0],
    ]
}
