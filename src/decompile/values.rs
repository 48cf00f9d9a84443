//! What stands for an id in GLSL.
//!
//! Most are variables that are assigned once. GLSL has none for a pointer, a sampler or an image, so the text of those
//! is pasted wherever they are used.

use std::fmt::Display;
use std::rc::Rc;

use spirv::{BuiltIn, Decoration, StorageClass};

use super::numbers::{Number, Sign};
use super::types::Shape;
use super::{Writer, Written, refuse, result_of};
use crate::spirv::{Id, Instruction, Target};

#[derive(Clone)]
pub(super) struct Value {
    pub text: Rc<str>,
    pub ty: Id,
    /// The bits of a constant scalar, or its low word.
    pub known: Option<u32>,
    pub origin: Origin,
}

/// What a pointer leads into, where that changes how it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Plain,
    /// A built-in variable, whose integers GLSL declares signed or not as it sees fit.
    Builtin,
    /// `gl_in` or `gl_out`, whose elements stand for this member of theirs.
    Vertices(BuiltIn),
    /// A variable that has built-ins for members.
    BuiltinBlock(Id),
    /// The text is the first arguments of an image's atomic function.
    Texel,
}

impl Value {
    pub fn new(text: impl ToString, ty: Id) -> Self {
        Self { text: text.to_string().into(), ty, known: None, origin: Origin::Plain }
    }
}

/// A part of a variable or a value.
pub(super) struct Part {
    pub text: String,
    /// None once it is a part of a number.
    ty: Option<Id>,
    pub origin: Origin,
    /// The steps that it has gone into a number.
    depth_in_number: u32,
}

impl Part {
    pub fn whole(value: &Value, ty: Id) -> Self {
        Self { text: value.text.to_string(), ty: Some(ty), origin: value.origin, depth_in_number: 0 }
    }
}

impl Writer<'_> {
    pub(super) fn value(&self, id: Id) -> Written<&Value> {
        self.values.get(&id).map_or_else(|| refuse(format_args!("{id} has no value where it is used")), Ok)
    }

    pub(super) fn text(&self, id: Id) -> Written<Rc<str>> {
        Ok(self.value(id)?.text.clone())
    }

    pub(super) fn texts(&self, operands: &[u32]) -> Written<Vec<Rc<str>>> {
        operands.iter().map(|&operand| self.text(Id(operand))).collect()
    }

    pub(super) fn known(&self, id: Id) -> Written<u32> {
        self.value(id)?.known.map_or_else(|| refuse(format_args!("{id} is not a plain constant")), Ok)
    }

    pub(super) fn number_of(&self, id: Id) -> Written<Number> {
        self.number(self.value(id)?.ty)
    }

    pub(super) fn converted(&self, id: Id, wanted: Number) -> Written<String> {
        Ok(self.number_of(id)?.convert(self.text(id)?, wanted))
    }

    pub(super) fn signed_as(&self, id: Id, sign: Sign) -> Written<String> {
        self.converted(id, self.number_of(id)?.with_sign(sign))
    }

    pub(super) fn set_value(&mut self, id: Id, value: Value) -> Written {
        self.spend(value.text.len())?;
        self.values.insert(id, value);
        Ok(())
    }

    pub(super) fn is_pasted(&self, ty: Id) -> bool {
        self.types.get(&ty).is_some_and(|ty| ty.is_opaque || matches!(ty.shape, Shape::Pointer(..)))
    }

    /// Gives an instruction's result its value.
    pub(super) fn define(&mut self, instruction: &Instruction, expression: impl Display) -> Written {
        let (id, ty) = result_of(instruction)?;
        if self.is_pasted(ty) {
            return self.set_value(id, Value::new(expression, ty));
        } else if matches!(self.ty(ty)?.shape, Shape::Nothing) {
            return self.line(format_args!("{expression};"));
        }
        let name = self.name_result(id, ty)?;
        match self.body.hoisted.contains(&id) {
            true => self.line(format_args!("{name} = {expression};")),
            false => self.line(format_args!("{} {name} = {expression};", self.declared_type(id, ty)?)),
        }
    }

    /// Declares an instruction's result, for statements to fill in.
    pub(super) fn declare_result(&mut self, instruction: &Instruction) -> Written<String> {
        let (id, ty) = result_of(instruction)?;
        let name = self.name_result(id, ty)?;
        if !self.body.hoisted.contains(&id) {
            self.line(format_args!("{} {name};", self.declared_type(id, ty)?))?;
        }
        Ok(name)
    }

    fn name_result(&mut self, id: Id, ty: Id) -> Written<String> {
        let name = format!("v{}", id.0);
        self.set_value(id, Value::new(&name, ty))?;
        Ok(name)
    }

    pub(super) fn declared_type(&self, id: Id, ty: Id) -> Written<String> {
        let precise = if self.is_decorated(id, Decoration::NoContraction) { "precise " } else { "" };
        Ok(format!("{precise}{}", self.ty(ty)?.name()))
    }

    /// Goes on to a member, an element, a column or a component. `known` is the index, if it is a constant.
    pub(super) fn step(&mut self, part: &mut Part, index: &str, known: Option<u32>) -> Written {
        let whole = part.ty.take();
        match whole.map(|ty| self.ty(ty)).transpose()?.map(|ty| ty.shape.clone()) {
            Some(Shape::Struct { members, .. }) => {
                let member = known.and_then(|position| Some((position, *members.get(position as usize)?)));
                let Some(((position, ty), whole)) = member.zip(whole) else {
                    return refuse("a struct has no such member");
                };
                let name = match part.origin {
                    Origin::BuiltinBlock(variable) => {
                        part.origin = Origin::Builtin;
                        self.use_builtin(variable, Target::member(whole, position), ty)?.to_owned()
                    }
                    _ => format!("m{position}"),
                };
                let separator = if part.text.is_empty() { "" } else { "." };
                (part.text, part.ty) = (format!("{}{separator}{name}", part.text), Some(ty));
            }
            Some(Shape::Array { element, .. }) => {
                (part.text, part.ty) = (format!("{}[{index}]", part.text), Some(element));
                if let Origin::Vertices(builtin) = part.origin {
                    let member = self.builtin_name(builtin, StorageClass::Output)?;
                    (part.text, part.origin) = (format!("{}.{member}", part.text), Origin::Builtin);
                }
            }
            Some(Shape::Number(_)) | None if part.depth_in_number < 2 => {
                (part.text, part.depth_in_number) = (format!("{}[{index}]", part.text), part.depth_in_number + 1);
            }
            _ => return refuse("an index goes into something that has no parts"),
        }
        Ok(())
    }

    /// The part of a value that literal indices lead to. The whole is called `name`.
    pub(super) fn part_of(&mut self, name: &str, ty: Id, indices: &[u32]) -> Written<String> {
        let mut part = Part::whole(&Value::new(name, ty), ty);
        for &index in indices {
            self.step(&mut part, &index.to_string(), Some(index))?;
        }
        Ok(part.text)
    }
}
