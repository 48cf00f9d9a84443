//! Storage blocks and images that a stage reads through samplers, because the device gives it neither.

use spirv::{Capability, Dim, ImageOperands, Op, StorageClass};

use crate::arena::Id;
use crate::device::{Limit, Spender};
use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::tree::Global;
use crate::glsl::types::{Contents, Type};
use crate::link::memory::Memory;
use crate::lower::builder::Leaf;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::lower::opaque::{Access, Texture};
use crate::lower::patch::{Decorations, ImageType};
use crate::lower::place::{Base, Index, Place};
use crate::lower::stub::{FirstOperand, Literal, Stub};
use crate::lower::texture::FOLDED_WIDTH_BITS;
use crate::lower::{Lowerer, Value};
use crate::names;
use crate::reflect::{Dimension, ScalarKind, TextureShape};

const WORD_BYTES: u32 = 4;
const CUBE_FACES: i32 = 6;
/// Stands for the records that a draw replays, which are no resource of the program's.
pub(super) const RECORDS_SLOT: u32 = u32::MAX;

/// Where a place starts in a block that is a texture of words.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Fetched {
    block: Id<Global>,
    slot: u32,
    /// The word is the sum of these two.
    known: u32,
    computed: Option<Term>,
    /// The words from one component of a vector to the next.
    step: u32,
}

/// A cube cannot be fetched from, so its faces are layers.
pub(in crate::lower) fn sampled_shape(image: TextureShape) -> TextureShape {
    match image.dimension {
        Dimension::Cube => TextureShape { dimension: Dimension::D2, arrayed: true, ..image },
        _ => image,
    }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn samples_storage(&self) -> bool {
        self.state.emulation.early_storage.is_sampled && !self.target.conventions.descriptor_sets && self.only_reads()
    }

    pub(in crate::lower) fn fetched_block(&mut self, id: Id<Global>) -> Place {
        let (variable, packing) = (&self.stage.variables[id], self.module.globals[id].layout.packing);

        let start = Fetched { block: id, slot: variable.bindings[0], known: 0, computed: None, step: 1 };
        let memory = Some(Memory::of_block(packing));
        Place { memory, is_read_only: true, ..Place::new(Base::Fetched(start), variable.ty) }
    }

    pub(in crate::lower) fn fetched_part(&mut self, whole: &Place, mut at: Fetched, index: Index) -> Place {
        let (types, mut memory) = (self.types, whole.memory.expect("a block has a layout"));
        let position = if let Index::Constant(position) = index { position } else { 0 };
        let (ty, members) = (types.part(whole.ty, position), types.members(whole.ty));
        let mut stride = 0;
        match whole.ty {
            // ESSL has made the index of a block constant.
            Type::Array(_) if types.has(ty, Contents::BLOCK) => {
                at.slot += position * types.dimensions(ty).product::<u32>()
            }
            Type::Array(_) => stride = memory.array_stride(types, ty) / WORD_BYTES,
            Type::Struct(_) => {
                at.known += memory.member_offsets(types, members)[position as usize] / WORD_BYTES;
                memory = memory.of_member(&members[position as usize]);
            }
            Type::Matrix { .. } => {
                let apart = memory.matrix_stride(types, whole.ty).expect("it is a matrix") / WORD_BYTES;
                (stride, at.step) = if memory.row_major { (1, apart) } else { (apart, 1) };
            }
            _ => stride = at.step,
        }
        match index {
            Index::Constant(position) => at.known = at.known.wrapping_add(position.wrapping_mul(stride)),
            Index::Computed(value, ty) => {
                let words = Term(value, ty).to(ScalarKind::Uint) * stride;
                at.computed = Some(self.term(at.computed.map_or(words.clone(), |earlier| earlier + words)));
            }
        }
        Place { memory: Some(memory), is_read_only: true, ..Place::new(Base::Fetched(at), ty) }
    }

    pub(in crate::lower) fn fetch_scalar(&mut self, at: Fetched, ty: Type) -> Value {
        let index = at.computed.map_or(at.known.into(), |computed| computed + at.known);
        let word = self.fetch_word(Spender::Variable(at.block), at.slot, index);
        match ty.kind().expect("a scalar is a number") {
            ScalarKind::Bool => self.term(differs(word, 0u32)).0,
            kind => self.with_bits_as(word, kind).0,
        }
    }

    /// The length of the array that ends a block.
    pub(in crate::lower) fn fetched_length(&mut self, block: Place, member: u32) -> Value {
        let array = self.part_place(block, Index::Constant(member));
        let (Base::Fetched(at), Some(memory)) = (array.base, array.memory) else { unreachable!("so is its block") };
        let stride = memory.array_stride(self.types, self.types.part(array.ty, 0)) / WORD_BYTES;
        let lengths = self.driver_uniform(DriverUniform::TextureLevels);
        let pointer = self.part(lengths, at.slot);
        let words = self.loaded(pointer, Type::INT);
        self.term(max(words - at.known as i32, 0) / stride as i32).0
    }

    fn is_folded_block(&self, slot: u32) -> bool {
        slot == RECORDS_SLOT
            || !self.target.features.buffer_textures
            || self.state.emulation.early_storage.folded_blocks.contains(&slot)
    }

    /// The sampler of a storage block, or of a buffer image that would be one.
    pub(in crate::lower) fn words_sampler(&mut self, spender: Spender, slot: u32) -> Texture {
        if let Some(&known) = self.resources.textures.get(&(slot, Access::Read)) {
            return known;
        }
        let dim = if self.is_folded_block(slot) { Dim::Dim2D } else { Dim::DimBuffer };
        if dim == Dim::DimBuffer {
            self.patch.require(Capability::SampledBuffer);
        }
        let image = ImageType { dim, shadow: false, arrayed: false, multisampled: false, format: None };
        self.storage_sampler(spender, slot, image, ScalarKind::Uint)
    }

    pub(in crate::lower) fn storage_sampler(
        &mut self,
        spender: Spender,
        slot: u32,
        image: ImageType,
        held_kind: ScalarKind,
    ) -> Texture {
        let (placeholder, placeholder_index) = self.image_type(held_kind, image);
        self.spending.add(Limit::Samplers, 1, spender);
        let name = match slot {
            RECORDS_SLOT => format!("{}Records", names::PREFIX),
            _ => format!("{}Storage{slot}", names::PREFIX),
        };
        let texture = Texture {
            variable: self.add_global(placeholder, StorageClass::UniformConstant, Some(name), Decorations::new()),
            placeholder,
            placeholder_index,
            has_format: true,
            is_atomic: false,
            held_kind,
            conversion: None,
            in_storage: None,
        };
        self.resources.textures.insert((slot, Access::Read), texture);
        texture
    }

    pub(in crate::lower) fn fetch_word(&mut self, spender: Spender, slot: u32, index: Formula) -> Term {
        const TEXEL: Type = Type::Vector(ScalarKind::Uint, 4);
        let (texture, mut coordinate) = (self.words_sampler(spender, slot), self.term(index.to(ScalarKind::Int)));
        let mut stub = Stub::new(Op::ImageFetch).taking(FirstOperand::Image(texture.placeholder_index));
        let mut level = None;
        if self.is_folded_block(slot) {
            let bits = FOLDED_WIDTH_BITS as i32;
            coordinate = self.term(join([coordinate & ((1 << bits) - 1), coordinate >> bits]));
            stub.literal = Some(Literal { word: ImageOperands::LOD.bits(), arguments_after: 1 });
            level = Some(self.term(0));
        }
        let pointer = self.leaf(Leaf::Global(texture.variable));
        let mut operands = vec![(self.load_pointer(pointer), texture.placeholder)];
        operands.extend([coordinate].into_iter().chain(level).map(|term| self.typed(term.0, term.1)));
        let texel = Term(self.stub_value(stub, TEXEL, &operands), TEXEL);
        self.term(texel.lane(0))
    }

    /// `imageSize` or `imageLoad`, which gives zeros outside the image.
    pub(in crate::lower) fn access_sampled_image(
        &mut self,
        mut lookup: Lookup,
        operation: TextureOperation,
        result: Type,
    ) -> Value {
        let declared = lookup.shape;
        (lookup.is_image, lookup.shape) = (false, sampled_shape(declared));
        let size = Term(self.texture_size(&lookup, None), Type::sized(ScalarKind::Int, lookup.shape.size_len()));
        if operation != TextureOperation::Load {
            return match declared.dimension {
                Dimension::Cube if declared.arrayed => self.term(join([size.first(2), size.lane(2) / CUBE_FACES])).0,
                Dimension::Cube => self.term(size.first(2)).0,
                _ => size.0,
            };
        }
        let coordinate = Term::from(lookup.coordinate());
        let mut inside = self.term(less(coordinate.to(ScalarKind::Uint), size.to(ScalarKind::Uint)));
        if !inside.1.is_scalar() {
            let operands = [inside.operand()].into_iter().collect();
            inside = Term(self.pure_builtin(BuiltinFunction::All, Type::BOOL, operands), Type::BOOL);
        }
        if declared.dimension != Dimension::Buffer {
            lookup.set(Role::Level, (self.zero(Type::INT), Type::INT));
        }
        let zero = Term(self.zero(result), result);
        let load = |lowerer: &mut Self| {
            Term(lowerer.access_texel(&mut lookup, operation, result).expect("a load has a result"), result)
        };
        self.unless(zero, inside.into(), load).0
    }
}
