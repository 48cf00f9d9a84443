//! Blending and logic operations, for a draw buffer that the driver cannot do them on.

use spirv::{BuiltIn, Capability, Decoration, Dim, Op, StorageClass};

use super::texels::masks;
use crate::device::Limit;
use crate::emulation::{
    Blend, BlendEquation, BlendFactor, ColorEmulation, Combination, Holder, LogicOp, Number, OwnResource, Texels,
};
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::builder::Leaf;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::patch::{Decorations, ImageType};
use crate::lower::resources::Variable;
use crate::lower::stub::{FirstOperand, Literal, Stub};
use crate::lower::target::DrawBufferRead;
use crate::names;
use crate::reflect::ScalarKind;

/// Where a shader finds what a draw buffer holds.
#[derive(Clone, Copy)]
pub(in crate::lower) enum Destination {
    /// In its own output, by `GL_EXT_shader_framebuffer_fetch`.
    Output(Variable),
    /// In a copy, or in an input attachment.
    Texture { variable: Variable, placeholder: naga::Handle<naga::Type>, placeholder_index: usize },
}

/// The colours that a blend's factors are made of.
#[derive(Clone, Copy)]
struct Inputs {
    source: Term,
    second_source: Term,
    destination: Term,
    constant: Option<Term>,
}

/// The colour's components, and alpha's.
const PARTS: [&[u8]; 2] = [&[0, 1, 2], &[3]];

impl Inputs {
    fn factor(self, factor: BlendFactor, lanes: &[u8]) -> Formula {
        use BlendFactor::*;
        let constant = || self.constant.expect("a blend that reads the constant has loaded it");
        match factor {
            Zero => 0.0.into(),
            One => 1.0.into(),
            SourceColor => self.source.lanes(lanes),
            SourceAlpha => self.source.lane(3),
            DestinationColor => self.destination.lanes(lanes),
            DestinationAlpha => self.destination.lane(3),
            ConstantColor => constant().lanes(lanes),
            ConstantAlpha => constant().lane(3),
            SecondColor => self.second_source.lanes(lanes),
            SecondAlpha => self.second_source.lane(3),
            SourceAlphaSaturate if lanes == [3] => 1.0.into(),
            SourceAlphaSaturate => min(self.source.lane(3), self.destination.lane(3).one_minus()),
            OneMinusSourceColor => self.factor(SourceColor, lanes).one_minus(),
            OneMinusSourceAlpha => self.factor(SourceAlpha, lanes).one_minus(),
            OneMinusDestinationColor => self.factor(DestinationColor, lanes).one_minus(),
            OneMinusDestinationAlpha => self.factor(DestinationAlpha, lanes).one_minus(),
            OneMinusConstantColor => self.factor(ConstantColor, lanes).one_minus(),
            OneMinusConstantAlpha => self.factor(ConstantAlpha, lanes).one_minus(),
            OneMinusSecondColor => self.factor(SecondColor, lanes).one_minus(),
            OneMinusSecondAlpha => self.factor(SecondAlpha, lanes).one_minus(),
        }
    }

    /// A factor of zero hides even an infinity, as in hardware.
    fn weighted(self, color: Term, factor: BlendFactor, lanes: &[u8]) -> Formula {
        match factor {
            BlendFactor::Zero => Formula::from([0.0; 4]).lanes(lanes),
            _ => color.lanes(lanes) * self.factor(factor, lanes),
        }
    }

    fn blended(self, blend: Blend) -> Formula {
        join(PARTS.into_iter().enumerate().map(|(part, lanes)| {
            let source = self.weighted(self.source, blend.source[part], lanes);
            let destination = self.weighted(self.destination, blend.destination[part], lanes);
            match blend.equations[part] {
                BlendEquation::Add => source + destination,
                BlendEquation::Subtract => source - destination,
                BlendEquation::ReverseSubtract => destination - source,
                BlendEquation::Min => min(self.source.lanes(lanes), self.destination.lanes(lanes)),
                BlendEquation::Max => max(self.source.lanes(lanes), self.destination.lanes(lanes)),
            }
        }))
    }
}

fn logic(operation: LogicOp, source: Term, destination: Term) -> Formula {
    match operation {
        LogicOp::Clear => [0u32; 4].into(),
        LogicOp::And => source & destination,
        LogicOp::AndReverse => source & destination.complement(),
        LogicOp::Copy => source.into(),
        LogicOp::AndInverted => source.complement() & destination,
        LogicOp::Noop => destination.into(),
        LogicOp::Xor => source ^ destination,
        LogicOp::Or => source | destination,
        LogicOp::Nor => (source | destination).complement(),
        LogicOp::Equivalent => (source ^ destination).complement(),
        LogicOp::Invert => destination.complement(),
        LogicOp::OrReverse => source | destination.complement(),
        LogicOp::CopyInverted => source.complement(),
        LogicOp::OrInverted => source.complement() | destination,
        LogicOp::Nand => (source & destination).complement(),
        LogicOp::Set => [u32::MAX; 4].into(),
    }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn declare_destination(
        &mut self,
        location: u32,
        output: Variable,
        texels: Texels,
    ) -> Destination {
        let read = self.target.conventions.draw_buffer_read;
        if read == DrawBufferRead::FramebufferFetch {
            self.facts.fetches_framebuffer = true;
            return Destination::Output(output);
        }
        let mut image = ImageType {
            dim: Dim::Dim2D,
            shadow: false,
            arrayed: false,
            multisampled: self.state.emulation.multisampled,
            format: None,
        };
        let mut decorations = Decorations::new();
        if read == DrawBufferRead::Copy {
            self.spend_own(Limit::Samplers, 1, "a copy of a draw buffer");
            if self.target.conventions.descriptor_sets {
                decorations = self.own_binding(OwnResource::DestinationCopy(location));
            }
        } else {
            self.patch.require(Capability::InputAttachment);
            self.facts.input_attachments |= 1 << location;
            (image.dim, image.format) = (Dim::DimSubpassData, Some(spirv::ImageFormat::Unknown));
            decorations.extend([
                (Decoration::DescriptorSet, Some(0)),
                (Decoration::Binding, Some(self.program.binding_count + location)),
                (Decoration::InputAttachmentIndex, Some(location)),
            ]);
        }
        let (placeholder, placeholder_index) = self.image_type(texels.held_kind(), image);
        let name = Some(format!("{}Destination{location}", names::PREFIX));
        let variable = self.add_global(placeholder, StorageClass::UniformConstant, name, decorations);
        Destination::Texture { variable, placeholder, placeholder_index }
    }

    fn read_destination(&mut self, destination: Destination, texels: Texels) -> Term {
        let ty = Type::Vector(texels.held_kind(), 4);
        let (variable, placeholder, placeholder_index) = match destination {
            Destination::Output(output) => {
                let pointer = self.leaf(Leaf::Global(output));
                let held = self.loaded(pointer, ty);
                return self.decoded(texels, held);
            }
            Destination::Texture { variable, placeholder, placeholder_index } => {
                (variable, placeholder, placeholder_index)
            }
        };
        let pair = Type::Vector(ScalarKind::Int, 2);
        let is_copy = self.target.conventions.draw_buffer_read == DrawBufferRead::Copy;
        let (stub, pixel) = if is_copy {
            (Stub::new(Op::ImageFetch).taking(FirstOperand::Image(placeholder_index)), self.pixel().0)
        } else {
            (Stub::new(Op::ImageRead), self.zero(pair))
        };
        let detail = match self.state.emulation.multisampled {
            true => Some((spirv::ImageOperands::SAMPLE, self.load_system(BuiltIn::SampleId, Type::INT))),
            false => is_copy.then(|| (spirv::ImageOperands::LOD, self.zero(Type::INT))),
        };
        let literal = detail.map(|(mask, _)| Literal { word: mask.bits(), arguments_after: 1 });
        let pointer = self.leaf(Leaf::Global(variable));
        let mut operands = vec![(self.load_pointer(pointer), placeholder), self.typed(pixel, pair)];
        operands.extend(detail.map(|(_, value)| self.typed(value, Type::INT)));
        let held = self.stub_value(Stub { literal, ..stub }, ty, &operands);
        self.decoded(texels, Term(held, ty))
    }

    /// The fragment's column and row.
    pub(super) fn pixel(&mut self) -> Term {
        let position = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        self.term(position.first(2).to(ScalarKind::Int))
    }

    /// What to write to a draw buffer for the shader's two colours.
    pub(in crate::lower) fn combined(
        &mut self,
        ColorEmulation { texels, combination }: ColorEmulation,
        sources: [Term; 2],
        destination: Option<Destination>,
    ) -> Term {
        let format = texels.format;
        let destination = destination.map_or(sources[0], |destination| self.read_destination(destination, texels));
        let color = match combination {
            Combination::Blend(blend) if format.number.scalar() == ScalarKind::Float => {
                let mut in_range =
                    |color: Term| if format.number.is_normalized() { self.clamped(format, color) } else { color };
                let [source, second_source] = sources.map(&mut in_range);
                let constant = self.blend_constant(blend, texels);
                self.term(Inputs { source, second_source, destination, constant }.blended(blend))
            }
            Combination::Logic(operation) if format.number != Number::Float => {
                let source = self.clamped(format, sources[0]);
                let [source, destination] = [source, destination].map(|color| self.texel_bits(format, color));
                let bits = self.term(logic(operation, source, destination) & masks(format));
                self.texel_value(format, bits)
            }
            _ => sources[0],
        };
        let color = if texels.holder == Holder::Own { color } else { self.own_channels(format, color) };
        self.encoded(texels, color)
    }

    fn blend_constant(&mut self, blend: Blend, texels: Texels) -> Option<Term> {
        use BlendFactor::{ConstantAlpha, ConstantColor, OneMinusConstantAlpha, OneMinusConstantColor};
        let mut factors = blend.source.into_iter().chain(blend.destination);
        factors.find(|f| matches!(f, ConstantColor | ConstantAlpha | OneMinusConstantColor | OneMinusConstantAlpha))?;
        let pointer = self.driver_uniform(DriverUniform::BlendColor);
        let color = self.loaded(pointer, Type::VEC4);
        Some(if texels.format.number.is_normalized() { self.clamped(texels.format, color) } else { color })
    }
}
