//! Types. A struct is named after all that it holds, so that stages which agree on one give it the same name.

use std::rc::Rc;

use spirv::{Decoration, Op, StorageClass};

use super::images::Image;
use super::numbers::{Kind, Number};
use super::{Writer, Written, ids, refuse, unsupported, words};
use crate::limits;
use crate::spirv::{Id, Instruction, Section, Target};

#[derive(Clone)]
pub(super) struct Type {
    pub shape: Shape,
    /// `float[2][3]` is these two, one after the other.
    pub base: Rc<str>,
    pub dimensions: Rc<str>,
    /// Its own id, unless it is an array.
    pub innermost: Id,
    /// It is or holds a sampler or an image.
    pub is_opaque: bool,
    /// Its offsets and strides are all such as `std140` could give.
    pub fits_std140: bool,
    depth: u32,
}

#[derive(Clone)]
pub(super) enum Shape {
    /// `void`, or a function's type.
    Nothing,
    Number(Number),
    /// The length is none if the buffer or an operation on constants decides it.
    Array {
        element: Id,
        len: Option<u32>,
    },
    /// With the members' positions in the order of their declaration, which is that of their offsets.
    Struct {
        members: Rc<[Id]>,
        order: Rc<[u32]>,
    },
    Image(Image),
    Pointer(StorageClass, Id),
}

impl Type {
    fn plain(id: Id, shape: Shape, name: impl ToString) -> Self {
        let is_opaque = matches!(shape, Shape::Image(_));
        Self {
            shape,
            base: name.to_string().into(),
            dimensions: "".into(),
            innermost: id,
            is_opaque,
            fits_std140: true,
            depth: 0,
        }
    }

    pub fn name(&self) -> String {
        format!("{}{}", self.base, self.dimensions)
    }
}

/// A few letters and digits that stand for a text in a name.
pub(super) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

/// `layout(a = 1, b = 2) `, of those that have a value.
pub(super) fn layout(flags: &[&str], values: &[(&str, Option<u32>)]) -> String {
    let values = values.iter().filter_map(|&(name, value)| Some(format!("{name} = {}u", value?)));
    let items: Vec<String> = flags.iter().map(|&flag| flag.to_owned()).chain(values).collect();
    if items.is_empty() { String::new() } else { format!("layout({}) ", items.join(", ")) }
}

impl Writer<'_> {
    pub(super) fn ty(&self, id: Id) -> Written<&Type> {
        self.types.get(&id).map_or_else(|| refuse(format_args!("{id} is not a type")), Ok)
    }

    pub(super) fn number(&self, ty: Id) -> Written<Number> {
        match self.ty(ty)?.shape {
            Shape::Number(number) => Ok(number),
            _ => refuse(format_args!("the type {ty} is not a scalar, a vector or a matrix")),
        }
    }

    pub(super) fn pointer(&self, ty: Id) -> Written<(StorageClass, Id)> {
        match self.ty(ty)?.shape {
            Shape::Pointer(class, pointee) => Ok((class, pointee)),
            _ => refuse(format_args!("the type {ty} is not a pointer")),
        }
    }

    pub(super) fn is_block(&self, ty: Id) -> bool {
        self.is_decorated(ty, Decoration::Block) || self.is_decorated(ty, Decoration::BufferBlock)
    }

    /// Outside a buffer, an `Offset` is for transform feedback. Parts come before their wholes, so one pass back does.
    pub(super) fn find_laid_out_types(&mut self) {
        let declarations: Vec<_> = self.module.section(Section::Globals).map(|(_, declaration)| declaration).collect();
        let buffers = [StorageClass::Uniform as u32, StorageClass::StorageBuffer as u32];
        for declaration in declarations.into_iter().rev() {
            let is_laid_out = declaration.result.is_some_and(|id| self.laid_out.contains(&id));
            let parts = match (declaration.op, &declaration.operands[..]) {
                (Op::TypePointer, [class, pointee @ ..]) if buffers.contains(class) => pointee,
                (Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray, parts) if is_laid_out => parts,
                _ => &[],
            };
            self.laid_out.extend(parts.iter().copied().map(Id));
        }
    }

    pub(super) fn declare_type(&mut self, id: Id, instruction: &Instruction) -> Written {
        let ty = match instruction.op {
            Op::TypeVoid | Op::TypeFunction => Type::plain(id, Shape::Nothing, "void"),
            Op::TypeArray | Op::TypeRuntimeArray => self.array_type(id, instruction)?,
            Op::TypeStruct => self.struct_type(id, instruction)?,
            Op::TypeImage => {
                let image = self.image_type(instruction)?;
                Type::plain(id, Shape::Image(image), image)
            }
            Op::TypeSampledImage => {
                let [image] = ids(instruction)?;
                let image = Image { is_storage: false, ..self.image(image)? };
                Type::plain(id, Shape::Image(image), image)
            }
            Op::TypePointer => {
                let [class, pointee] = words(instruction)?;
                let class = StorageClass::from_u32(class).map_or_else(|| refuse("a storage class is unknown"), Ok)?;
                Type::plain(id, Shape::Pointer(class, Id(pointee)), "void")
            }
            _ => {
                let number = self.number_type(instruction)?;
                Type::plain(id, Shape::Number(number), number)
            }
        };
        if ty.depth > limits::TYPE_DEPTH {
            return refuse(format_args!("a type nests more than {} deep", limits::TYPE_DEPTH));
        }
        self.spend(ty.base.len() + ty.dimensions.len())?;
        self.types.insert(id, ty);
        Ok(())
    }

    fn number_type(&self, instruction: &Instruction) -> Written<Number> {
        Ok(match (instruction.op, &instruction.operands[..]) {
            (Op::TypeBool, _) => Kind::Bool.times(1),
            (Op::TypeInt, [32, 0]) => Kind::Uint.times(1),
            (Op::TypeInt, [32, _]) => Kind::Int.times(1),
            (Op::TypeInt, [64, 0]) => Kind::Uint64.times(1),
            (Op::TypeInt, [64, _]) => Kind::Int64.times(1),
            (Op::TypeFloat, [32]) => Kind::Float.times(1),
            (Op::TypeFloat, [64]) => Kind::Double.times(1),
            (Op::TypeInt | Op::TypeFloat, _) => return refuse("only numbers of 32 and 64 bits are supported"),
            (Op::TypeVector, &[component, rows @ 2..=4]) => self.number(Id(component))?.kind.times(rows),
            (Op::TypeMatrix, &[column, columns @ 2..=4]) => Number { columns, ..self.number(Id(column))? },
            (op, _) => return unsupported(op),
        })
    }

    fn array_type(&self, id: Id, instruction: &Instruction) -> Written<Type> {
        let [element] = ids(instruction)?;
        let length = instruction.operands.get(1).map(|&length| self.value(Id(length))).transpose()?;
        let len = length.and_then(|length| length.known);
        let size = len.map(|len| len.to_string()).or(length.map(|length| length.text.to_string())).unwrap_or_default();
        let (inner, stride) = (self.ty(element)?, self.decoration(id, Decoration::ArrayStride));
        if let Shape::Array { len: Some(inner_len), .. } = inner.shape
            && let Some((stride, inner_stride)) = stride.zip(self.decoration(element, Decoration::ArrayStride))
            && inner_stride.checked_mul(inner_len) != Some(stride)
        {
            return refuse("gaps between the rows of an array of arrays are not supported");
        }
        Ok(Type {
            shape: Shape::Array { element, len },
            dimensions: format!("[{size}]{}", inner.dimensions).into(),
            fits_std140: inner.fits_std140 && stride.is_none_or(|stride| stride.is_multiple_of(16)),
            depth: inner.depth + 1,
            ..inner.clone()
        })
    }

    fn struct_type(&mut self, id: Id, instruction: &Instruction) -> Written<Type> {
        if instruction.operands.len() > limits::MEMBERS {
            return refuse(format_args!("a struct has more than {} members", limits::MEMBERS));
        }
        let members: Rc<[Id]> = instruction.operands.iter().copied().map(Id).collect();
        let mut order: Vec<u32> = (0..members.len() as u32).collect();
        order.sort_by_key(|&position| self.buffer_decoration(Target::member(id, position), Decoration::Offset));
        let mut ty = Type::plain(id, Shape::Struct { members: members.clone(), order: order.as_slice().into() }, "");
        let (mut text, mut follows_struct) = (String::new(), false);
        for position in order {
            let (target, member) = (Target::member(id, position), self.ty(members[position as usize])?);
            let is_round =
                |decoration| self.decoration(target, decoration).is_none_or(|bytes| bytes.is_multiple_of(16));
            let is_vector = matches!(member.shape, Shape::Number(Number { columns: 1, .. }));
            ty.fits_std140 &= member.fits_std140 && is_round(Decoration::MatrixStride);
            ty.fits_std140 &= is_round(Decoration::Offset) || is_vector && !follows_struct;
            follows_struct = matches!(member.shape, Shape::Struct { .. });
            (ty.is_opaque, ty.depth) = (ty.is_opaque || member.is_opaque, ty.depth.max(member.depth + 1));
            text +=
                &format!("{}{} m{position};\n", self.memory_layout(target, members[position as usize])?, member.name());
        }
        self.spend(text.len())?;
        ty.base = format!("Struct{}", digest(&text)).into();
        // A block's members are declared with its variable.
        let is_declared = !self.is_block(id) && !self.is_decorated(Target::member(id, 0), Decoration::BuiltIn);
        if is_declared && self.names.insert(ty.base.to_string(), 1).is_none() {
            self.line(format_args!("struct {} {{\n{text}}};", ty.base))?;
        }
        Ok(ty)
    }

    fn buffer_decoration(&self, member: Target, decoration: Decoration) -> Option<u32> {
        self.decoration(member, decoration).filter(|_| self.laid_out.contains(&member.id))
    }

    /// Where a member of this type lies in a buffer.
    pub(super) fn memory_layout(&self, member: Target, mut ty: Id) -> Written<String> {
        let mut array_stride = None;
        while let Shape::Array { element, .. } = self.ty(ty)?.shape {
            array_stride = self.decoration(ty, Decoration::ArrayStride).filter(|_| self.laid_out.contains(&member.id));
            ty = element;
        }
        let order = self.buffer_decoration(member, Decoration::RowMajor).map(|_| "row_major");
        let [offset, matrix_stride] =
            [Decoration::Offset, Decoration::MatrixStride].map(|own| self.buffer_decoration(member, own));
        Ok(layout(
            order.as_slice(),
            &[("offset", offset), ("array_stride", array_stride), ("matrix_stride", matrix_stride)],
        ))
    }
}
