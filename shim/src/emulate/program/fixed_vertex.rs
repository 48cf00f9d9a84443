//! The GLSL of fixed function's vertex stage: transformation, lighting and texture coordinates.

use std::fmt::{Result, Write};

use crate::state::legacy::shading::{FogDistance, LIT_COLORS, LightKind, Lit, Normals, VertexShading};
use crate::state::legacy::texturing::Generation;

const AXES: [(char, char); 4] = [('x', 'S'), ('y', 'T'), ('z', 'R'), ('w', 'Q')];

/// A shader's declarations, and the body of its `main`.
#[derive(Default)]
pub struct Text {
    pub declarations: String,
    pub body: String,
}

impl Text {
    pub fn finish(self) -> String {
        format!("#version 430 compatibility\n{}void main() {{\n{}}}\n", self.declarations, self.body)
    }
}

/// Writes the coordinates of these units.
pub fn write(text: &mut Text, shading: &VertexShading, units: impl Iterator<Item = usize>) -> Result {
    if shading.is_bypassed {
        // The normal's array holds the place in the image.
        text.declarations += "out vec2 glslatePlace;\n";
        text.body += "gl_Position = gl_Vertex; glslatePlace = gl_Normal.xy; gl_FogFragCoord = gl_FogCoord;
            gl_FrontColor = gl_Color; gl_FrontSecondaryColor = gl_SecondaryColor;\n";
        return units
            .into_iter()
            .try_for_each(|unit| writeln!(text.body, "gl_TexCoord[{unit}] = gl_MultiTexCoord{unit};"));
    }
    text.body += "gl_Position = ftransform();\nvec4 eye = gl_ModelViewMatrix * gl_Vertex;\ngl_ClipVertex = eye;\n";
    if shading.needs_normal() {
        text.body += match shading.normals {
            Normals::AsTheyAre => "vec3 normal = gl_NormalMatrix * gl_Normal;\n",
            Normals::Rescaled => "vec3 normal = gl_NormalScale * (gl_NormalMatrix * gl_Normal);\n",
            Normals::Normalized => {
                "vec3 normal = gl_NormalMatrix * gl_Normal;\nnormal *= inversesqrt(max(dot(normal, normal), 1e-30));\n"
            }
        };
    }
    match &shading.lighting {
        Some(lit) if lit.is_on_host => write_given_colors(text)?,
        Some(lit) => write_lighting(text, lit)?,
        None => {
            text.body += "gl_FrontColor = gl_BackColor = gl_Color;\ngl_FrontSecondaryColor = gl_BackSecondaryColor = gl_SecondaryColor;\n"
        }
    }
    let distance = match shading.fog_distance.unwrap_or(FogDistance::Absolute) {
        FogDistance::Absolute => "abs(eye.z)",
        FogDistance::Signed => "eye.z",
        FogDistance::Radial => "length(eye.xyz)",
        FogDistance::Given => "gl_FogCoord",
    };
    writeln!(text.body, "gl_FogFragCoord = {distance};")?;
    if shading.attenuates_points {
        text.body += "float away = length(eye.xyz);
            float attenuation = gl_Point.distanceConstantAttenuation
                + away * (gl_Point.distanceLinearAttenuation + away * gl_Point.distanceQuadraticAttenuation);
            gl_PointSize = min(max(gl_Point.size * inversesqrt(attenuation), gl_Point.sizeMin), gl_Point.sizeMax);\n";
    }
    units.into_iter().try_for_each(|unit| write_coords(text, unit, shading.generation[unit]))
}

fn write_coords(text: &mut Text, unit: usize, generation: [Option<Generation>; 4]) -> Result {
    writeln!(text.declarations, "uniform mat4 glslateTextureMatrix{unit};")?;
    writeln!(text.body, "{{\nvec4 coords = gl_MultiTexCoord{unit};")?;
    if generation.iter().flatten().any(|mode| matches!(mode, Generation::SphereMap | Generation::ReflectionMap)) {
        text.body += "vec3 reflected = reflect(normalize(eye.xyz), normal);\n";
    }
    for ((lane, letter), mode) in AXES.into_iter().zip(generation).filter_map(|(axis, mode)| Some((axis, mode?))) {
        let mut plane = |space: &str, vertex: &str| {
            let name = format!("glslate{space}Plane{letter}{unit}");
            text.declarations += &format!("uniform vec4 {name};\n");
            format!("dot({name}, {vertex})")
        };
        let value = match mode {
            Generation::ObjectLinear => plane("Object", "gl_Vertex"),
            Generation::EyeLinear => plane("Eye", "eye"),
            Generation::SphereMap => format!("0.5 + 0.5 * reflected.{lane} / length(reflected + vec3(0, 0, 1))"),
            Generation::ReflectionMap => format!("reflected.{lane}"),
            Generation::NormalMap => format!("normal.{lane}"),
        };
        writeln!(text.body, "coords.{lane} = {value};")?;
    }
    writeln!(text.body, "gl_TexCoord[{unit}] = glslateTextureMatrix{unit} * coords;\n}}")
}

fn write_given_colors(text: &mut Text) -> Result {
    text.body += "gl_FrontColor = gl_Color;\ngl_FrontSecondaryColor = gl_SecondaryColor;\n";
    for (slot, name) in LIT_COLORS[1].into_iter().zip(["BackColor", "BackSecondaryColor"]) {
        writeln!(text.declarations, "layout(location = {}) in vec4 glslateGiven{name};", slot.index())?;
        writeln!(text.body, "gl_{name} = glslateGiven{name};")?;
    }
    Ok(())
}

/// Leaves `toLight`, and `share`, which is how much of the light arrives.
fn write_arrival(body: &mut String, light: &str, kind: LightKind) -> Result {
    if kind.has_place {
        writeln!(
            body,
            "vec3 toLight = {light}[3].xyz - eye.xyz / eye.w;\nfloat away = length(toLight);\ntoLight /= away;"
        )?;
        writeln!(body, "float share = 1.0 / dot({light}[5].xyz, vec3(1.0, away, away * away));")?;
    } else {
        writeln!(body, "vec3 toLight = {light}[3].xyz;\nfloat share = 1.0;")?;
    }
    if kind.is_spot {
        writeln!(body, "float aim = -dot(toLight, {light}[4].xyz);")?;
        writeln!(body, "share *= aim < {light}[4].w ? 0.0 : pow(max(aim, 1e-30), {light}[5].w);")?;
    }
    Ok(())
}

/// `state::legacy::uniforms` gives the rows of a light and of a material.
fn write_lighting(text: &mut Text, lit: &Lit) -> Result {
    let Text { declarations, body } = text;
    let faces = if lit.is_two_sided { &[("Front", "normal"), ("Back", "-normal")][..] } else { &[("Front", "normal")] };
    let colors = |face: usize| -> [String; 4] {
        std::array::from_fn(|row| {
            if lit.tracked[face][row] { "gl_Color".to_owned() } else { format!("glslateMaterial{face}[{row}]") }
        })
    };
    for face in 0..faces.len() {
        let [ambient, _, _, emission] = colors(face);
        writeln!(declarations, "uniform vec4 glslateMaterial{face}[5];")?;
        writeln!(
            body,
            "vec3 primary{face} = {emission}.rgb + {ambient}.rgb * gl_LightModel.ambient.rgb, secondary{face} = vec3(0);"
        )?;
    }
    let to_viewer = if lit.has_local_viewer { "normalize(-eye.xyz / eye.w)" } else { "vec3(0, 0, 1)" };
    for (index, kind) in lit.lights.iter().enumerate().filter_map(|(index, &kind)| Some((index, kind?))) {
        let light = format!("glslateLight{index}");
        writeln!(declarations, "uniform vec4 {light}[6];")?;
        *body += "{\n";
        write_arrival(body, &light, kind)?;
        for (face, (_, normal)) in faces.iter().enumerate() {
            let [ambient, diffuse, specular, _] = colors(face);
            writeln!(body, "float facing{face} = max(dot({normal}, toLight), 0.0);")?;
            writeln!(
                body,
                "primary{face} += share * ({ambient}.rgb * {light}[0].rgb + facing{face} * {diffuse}.rgb * {light}[1].rgb);"
            )?;
            if lit.has_specular {
                let shine = format!(
                    "pow(max(dot({normal}, normalize(toLight + {to_viewer})), 1e-30), glslateMaterial{face}[4].x)"
                );
                writeln!(
                    body,
                    "if (facing{face} > 0.0) secondary{face} += share * {shine} * {specular}.rgb * {light}[2].rgb;"
                )?;
            }
        }
        *body += "}\n";
    }
    for (face, (side, _)) in faces.iter().enumerate() {
        if !lit.separates_specular {
            writeln!(body, "primary{face} += secondary{face};\nsecondary{face} = vec3(0);")?;
        }
        writeln!(body, "gl_{side}Color = vec4(primary{face}, {}.a);", colors(face)[1])?;
        writeln!(body, "gl_{side}SecondaryColor = vec4(secondary{face}, 1.0);")?;
    }
    Ok(())
}
