//! The GLSL of fixed function's fragment stage: textures, the colour sum and fog.

use std::fmt::{Result, Write};

use super::fixed_vertex::Text;
use crate::backend::Target;
use crate::state::legacy::shading::{FogMode, FragmentShading, IMAGE_UNIT, ImageUse, Textured};
use crate::state::legacy::texturing::{Combiner, Function, Operand, Source};

pub fn write(text: &mut Text, shading: &FragmentShading) -> Result {
    text.body += "vec4 primary = gl_Color;\n";
    let units = || shading.units.iter().enumerate().filter_map(|(index, unit)| Some((index, unit.as_ref()?)));
    // Lookups come before any `discard`, after which derivatives are undefined.
    units().try_for_each(|(index, unit)| write_lookup(text, index, unit))?;
    shading.image.into_iter().try_for_each(|image| write_image(text, image))?;
    text.body += "vec4 color = primary;\n";
    for (index, combiners) in units().filter_map(|(index, unit)| Some((index, unit.combiners?))) {
        writeln!(text.declarations, "uniform vec4 glslateTextureEnvColor{index};")?;
        let [rgb, alpha] = combiners.map(|combiner| combined(index, &combiner));
        let alpha = if combiners[0].function == Function::Dot3Rgba { &rgb } else { &alpha };
        writeln!(text.body, "color = clamp(vec4(({rgb}).rgb, ({alpha}).a), 0.0, 1.0);")?;
    }
    if shading.adds_secondary {
        text.body += "color.rgb = min(color.rgb + gl_SecondaryColor.rgb, 1.0);\n";
    }
    if let Some(mode) = shading.fog {
        let clearness = match mode {
            FogMode::Linear => "(gl_Fog.end - away) * gl_Fog.scale",
            FogMode::Exp => "exp(-gl_Fog.density * away)",
            FogMode::Exp2 => "exp(-gl_Fog.density * gl_Fog.density * away * away)",
        };
        writeln!(text.body, "float away = abs(gl_FogFragCoord);")?;
        writeln!(text.body, "color.rgb = mix(gl_Fog.color.rgb, color.rgb, clamp({clearness}, 0.0, 1.0));")?;
    }
    writeln!(text.body, "gl_FragColor = color;")
}

fn write_image(text: &mut Text, image: ImageUse) -> Result {
    writeln!(
        text.declarations,
        "in vec2 glslatePlace;\nlayout(binding = {IMAGE_UNIT}) uniform sampler2D glslateImage;"
    )?;
    text.body += "vec4 pixel = texelFetch(glslateImage, clamp(ivec2(glslatePlace), ivec2(0), textureSize(glslateImage, 0) - 1), 0);\n";
    text.body += match image {
        ImageUse::Color | ImageUse::FinalColor => "primary = pixel;\n",
        ImageUse::Depth => "gl_FragDepth = pixel.r;\n",
        ImageUse::Mask => {
            text.declarations += "uniform vec4 glslateImageBit0;\n";
            "if ((int(pixel.r * 255.0 + 0.5) & int(glslateImageBit0.x)) == 0) discard;\n"
        }
    };
    Ok(())
}

fn write_lookup(text: &mut Text, index: usize, unit: &Textured) -> Result {
    let coords = format!("gl_TexCoord[{index}]");
    let (name, compares) = (format!("glslateTexture{index}"), unit.compares && unit.target != Target::D3);
    let shape = match unit.target {
        Target::D1 => "1D",
        Target::D3 => "3D",
        Target::Rectangle => "2DRect",
        Target::Cube => "Cube",
        _ => "2D",
    };
    let lookup = match (unit.target, compares) {
        (Target::Cube, true) => format!("vec4(texture({name}, {coords}))"),
        (Target::Cube, false) => format!("texture({name}, {coords}.xyz)"),
        // These old names follow `GL_DEPTH_TEXTURE_MODE`.
        (_, true) => format!("shadow{shape}Proj({name}, {coords})"),
        (_, false) => format!("textureProj({name}, {coords})"),
    };
    writeln!(
        text.declarations,
        "layout(binding = {index}) uniform sampler{shape}{} {name};",
        if compares { "Shadow" } else { "" }
    )?;
    writeln!(text.body, "vec4 texel{index} = {lookup};")
}

/// An expression of type `vec4`.
fn combined(unit: usize, combiner: &Combiner) -> String {
    let [first, second, third] = combiner.arguments.map(|(source, operand)| {
        let source = match source {
            Source::OwnTexture => format!("texel{unit}"),
            Source::Texture(other) => format!("texel{other}"),
            Source::Constant => format!("glslateTextureEnvColor{unit}"),
            Source::Primary => "primary".to_owned(),
            Source::Previous => "color".to_owned(),
        };
        match operand {
            Operand::Color => source,
            Operand::OneMinusColor => format!("(1.0 - {source})"),
            Operand::Alpha => format!("{source}.aaaa"),
            Operand::OneMinusAlpha => format!("(1.0 - {source}.aaaa)"),
        }
    });
    let value = match combiner.function {
        Function::Replace => first,
        Function::Modulate => format!("{first} * {second}"),
        Function::Add => format!("{first} + {second}"),
        Function::AddSigned => format!("{first} + {second} - 0.5"),
        Function::Interpolate => format!("mix({second}, {first}, {third})"),
        Function::Subtract => format!("{first} - {second}"),
        Function::Dot3Rgb | Function::Dot3Rgba => format!("vec4(4.0 * dot({first}.rgb - 0.5, {second}.rgb - 0.5))"),
    };
    if combiner.scale == 1 { value } else { format!("({value}) * {}.0", combiner.scale) }
}
