//! Samplers and images, and the instructions that use them.

use std::fmt;

use spirv::{Dim, ImageOperands, Op};

use super::numbers::{Kind, Sign};
use super::types::Shape;
use super::values::{Origin, Value};
use super::{Writer, Written, ids, refuse, result_of, unsupported, words};
use crate::Stage;
use crate::reflect::ImageFormat;
use crate::spirv::{Id, Instruction};

#[derive(Clone, Copy)]
pub(super) struct Image {
    pub texel: Kind,
    pub dim: Dim,
    pub is_shadow: bool,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_storage: bool,
    pub format: Option<&'static str>,
}

impl Image {
    /// The components of a coordinate, with the layer.
    fn coordinates(self) -> u32 {
        match self.dim {
            // An image's layers count faces.
            Dim::DimCube if self.is_storage => 3,
            Dim::Dim3D | Dim::DimCube => 3 + u32::from(self.is_arrayed),
            Dim::Dim2D | Dim::DimRect => 2 + u32::from(self.is_arrayed),
            _ => 1 + u32::from(self.is_arrayed),
        }
    }

    fn has_levels(self) -> bool {
        !matches!(self.dim, Dim::DimRect | Dim::DimBuffer) && !self.is_multisampled
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimension = match self.dim {
            Dim::Dim1D => "1D",
            Dim::Dim3D => "3D",
            Dim::DimCube => "Cube",
            Dim::DimRect => "2DRect",
            Dim::DimBuffer => "Buffer",
            _ => "2D",
        };
        write!(f, "{}{}{dimension}", self.texel.prefix(), if self.is_storage { "image" } else { "sampler" })?;
        let suffixes =
            [(self.is_multisampled, "MS"), (self.is_arrayed, "Array"), (self.is_shadow && !self.is_storage, "Shadow")];
        suffixes.iter().filter(|row| row.0).try_for_each(|row| f.write_str(row.1))
    }
}

/// The optional operands of a lookup.
#[derive(Default)]
struct Options {
    bias: Option<String>,
    level: Option<String>,
    gradients: Option<String>,
    offset: Option<String>,
    four_offsets: Option<String>,
    sample: Option<String>,
}

fn call(function: &str, arguments: impl IntoIterator<Item = Option<String>>) -> String {
    format!("{function}({})", arguments.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// A part of a function's name, if the function has this argument.
fn suffix(argument: &Option<String>, suffix: &'static str) -> &'static str {
    if argument.is_some() { suffix } else { "" }
}

impl Writer<'_> {
    pub(super) fn image_type(&self, instruction: &Instruction) -> Written<Image> {
        const STORAGE: u32 = 2;
        let [texel, dim, depth, arrayed, multisampled, usage, format] = words(instruction)?;
        let Some(dim) = Dim::from_u32(dim).filter(|&dim| dim as u32 <= Dim::DimBuffer as u32) else {
            return refuse("an image has a dimension that OpenGL lacks");
        };
        Ok(Image {
            texel: self.number(Id(texel))?.kind,
            dim,
            is_shadow: depth == 1,
            is_arrayed: arrayed != 0,
            is_multisampled: multisampled != 0,
            is_storage: usage == STORAGE,
            format: spirv::ImageFormat::from_u32(format).and_then(ImageFormat::qualifier_of),
        })
    }

    pub(super) fn image(&self, ty: Id) -> Written<Image> {
        match self.ty(ty)?.shape {
            Shape::Image(image) => Ok(image),
            _ => refuse(format_args!("the type {ty} is not an image")),
        }
    }

    /// `operands` starts with their mask.
    fn options(&self, operands: &[u32]) -> Written<Options> {
        let (mut options, mut rest) = (Options::default(), operands.iter().skip(1));
        let mut next = || match rest.next() {
            Some(&id) if self.number_of(Id(id)).is_ok() => self.signed_as(Id(id), Sign::Signed),
            Some(&id) => Ok(self.text(Id(id))?.to_string()),
            None => refuse("an image instruction lacks an operand"),
        };
        for option in ImageOperands::from_bits_retain(operands.first().copied().unwrap_or(0)).iter() {
            match option {
                ImageOperands::BIAS => options.bias = Some(next()?),
                ImageOperands::LOD => options.level = Some(next()?),
                ImageOperands::GRAD => options.gradients = Some(format!("{}, {}", next()?, next()?)),
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => options.offset = Some(next()?),
                ImageOperands::CONST_OFFSETS => options.four_offsets = Some(next()?),
                ImageOperands::SAMPLE => options.sample = Some(next()?),
                _ => return unsupported(option),
            }
        }
        Ok(options)
    }

    /// SPIR-V lets a coordinate have more components than are used.
    fn coordinate(&self, value: Id, kind: Kind, count: u32) -> Written<String> {
        self.converted(value, kind.times(count))
    }

    pub(super) fn image_operation(&self, instruction: &Instruction) -> Written<String> {
        let ([texture], result) = (ids(instruction)?, self.number(result_of(instruction)?.1)?);
        let (image, name) = (self.image(self.value(texture)?.ty)?, Some(self.text(texture)?.to_string()));
        let family = if image.is_storage { "image" } else { "texture" };
        let second = |kind, count| {
            Ok::<_, super::SpecializeError>(Some(self.coordinate(ids::<2>(instruction)?[1], kind, count)?))
        };
        let text = match instruction.op {
            Op::ImageQuerySize => call(&format!("{family}Size"), [name]),
            Op::ImageQuerySizeLod => call("textureSize", [name, second(Kind::Int, 1)?.filter(|_| image.has_levels())]),
            Op::ImageQueryLevels => call("textureQueryLevels", [name]),
            Op::ImageQuerySamples => call(&format!("{family}Samples"), [name]),
            Op::ImageQueryLod => {
                call("textureQueryLod", [name, second(Kind::Float, image.coordinates() - u32::from(image.is_arrayed))?])
            }
            Op::ImageRead => {
                let coordinate = second(Kind::Int, image.coordinates())?;
                call("imageLoad", [name, coordinate, self.options(&instruction.operands[2..])?.sample])
            }
            Op::ImageFetch => {
                let coordinate = second(Kind::Int, image.coordinates())?;
                let Options { level, offset, sample, .. } = self.options(&instruction.operands[2..])?;
                let level = image.has_levels().then(|| level.unwrap_or("0".to_owned()));
                call(&format!("texelFetch{}", suffix(&offset, "Offset")), [name, coordinate, level, sample, offset])
            }
            Op::ImageGather | Op::ImageDrefGather => {
                let (coordinate, [_, _, third]) = (second(Kind::Float, image.coordinates())?, ids(instruction)?);
                let Options { offset, four_offsets, .. } = self.options(&instruction.operands[3..])?;
                let function =
                    format!("textureGather{}{}", suffix(&offset, "Offset"), suffix(&four_offsets, "Offsets"));
                let third = Some(self.signed_as(third, Sign::Signed)?);
                let (reference, component) =
                    if instruction.op == Op::ImageGather { (None, third) } else { (third, None) };
                call(&function, [name, coordinate, reference, offset, four_offsets, component])
            }
            _ => self.sample(instruction, image, name)?,
        };
        Ok(format!("{result}({text})"))
    }

    fn sample(&self, instruction: &Instruction, image: Image, name: Option<String>) -> Written<String> {
        let (is_projective, compares) = match instruction.op {
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => (false, false),
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => (false, true),
            Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => (true, false),
            Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => (true, true),
            op => return unsupported(op),
        };
        let ([_, given], count) = (ids(instruction)?, image.coordinates());
        let mut coordinate = self.coordinate(given, Kind::Float, count + u32::from(is_projective))?;
        if compares {
            // GLSL puts the reference in the coordinate, and no earlier than third.
            let (position, reference) =
                (self.coordinate(given, Kind::Float, count)?, self.text(ids::<3>(instruction)?[2])?);
            let position = if count == 1 { format!("{position}, 0.0") } else { position };
            coordinate = match count.max(2) + 1 {
                _ if is_projective => format!("vec4({position}, {reference}, {})", self.lane(given, count)?),
                size @ ..=4 => format!("vec{size}({position}, {reference})"),
                _ => format!("{position}, {reference}"),
            };
        }
        let Options { bias, level, gradients, offset, .. } =
            self.options(&instruction.operands[2 + usize::from(compares)..])?;
        // Compilers name level 0 for a plain lookup outside the fragment stage, even where GLSL cannot.
        let level = level.filter(|_| image.has_levels() && !(compares && count > 2 && self.stage != Stage::Fragment));
        let projection = if is_projective { "Proj" } else { "" };
        let function = format!(
            "texture{projection}{}{}{}",
            suffix(&level, "Lod"),
            suffix(&gradients, "Grad"),
            suffix(&offset, "Offset")
        );
        Ok(call(&function, [name, Some(coordinate), level, gradients, offset, bias]))
    }

    pub(super) fn image_write(&mut self, instruction: &Instruction) -> Written {
        let [texture, coordinate, texel] = ids(instruction)?;
        let image = self.image(self.value(texture)?.ty)?;
        let padding = ", 0".repeat(4 - self.number_of(texel)?.rows as usize);
        let arguments = [
            Some(self.text(texture)?.to_string()),
            Some(self.coordinate(coordinate, Kind::Int, image.coordinates())?),
            self.options(&instruction.operands[3..])?.sample,
            Some(format!("{}({}{padding})", image.texel.times(4), self.text(texel)?)),
        ];
        self.line(format_args!("{};", call("imageStore", arguments)))
    }

    pub(super) fn texel_pointer(&mut self, instruction: &Instruction) -> Written {
        let ((id, ty), [texture, coordinate, sample]) = (result_of(instruction)?, ids(instruction)?);
        let image = self.image(self.pointer(self.value(texture)?.ty)?.1)?;
        let mut text =
            format!("{}, {}", self.text(texture)?, self.coordinate(coordinate, Kind::Int, image.coordinates())?);
        if image.is_multisampled {
            text = format!("{text}, {}", self.signed_as(sample, Sign::Signed)?);
        }
        self.set_value(id, Value { origin: Origin::Texel, ..Value::new(text, ty) })
    }
}
