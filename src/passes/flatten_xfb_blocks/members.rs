//! The variables that a block becomes: their names, locations, capture offsets and qualifiers.

use spirv::Decoration;

use crate::passes::{Module, Stop, decline};
use crate::spirv::{Annotation, Id, Length, Target, Type, Variable};

/// Far more than any device has locations for. It bounds the work on a module that no device would take.
pub(super) const MAX_PARTS: u32 = 1024;

/// What a member inherits from the variable and from the members around it.
const CARRIED: [Decoration; 9] = [
    Decoration::Flat,
    Decoration::NoPerspective,
    Decoration::Centroid,
    Decoration::Sample,
    Decoration::Invariant,
    Decoration::Patch,
    Decoration::RelaxedPrecision,
    Decoration::PerVertexKHR,
    Decoration::PerPrimitiveEXT,
];
const REFUSED: [Decoration; 5] =
    [Decoration::BuiltIn, Decoration::Component, Decoration::XfbBuffer, Decoration::XfbStride, Decoration::Stream];

/// A part of a block that holds no struct.
#[derive(Clone)]
pub(super) struct Member {
    pub(super) ty: Id,
    /// The indices that reach it from the block.
    pub(super) path: Vec<u32>,
    /// `Block_1_s_x`
    pub(super) name: String,
    /// `Block[1].s.x`
    gl_name: String,
    pub(super) annotations: Vec<Annotation>,
}

impl Member {
    /// Rewrites the captures of this member, or of one of its elements.
    pub(super) fn rename(&self, captures: &mut [String]) {
        for capture in captures {
            if let Some(subscript) = capture.strip_prefix(&self.gl_name)
                && (subscript.is_empty() || subscript.starts_with('['))
            {
                *capture = format!("{}{subscript}", self.name);
            }
        }
    }

    fn part(&self, ty: Id, index: u32, name: &str, gl_suffix: &str) -> Self {
        Self {
            ty,
            path: [&self.path[..], &[index]].concat(),
            // GLSL reserves names with two underscores in a row.
            name: format!("{}_{name}", self.name.trim_end_matches('_')),
            gl_name: format!("{}{gl_suffix}", self.gl_name),
            annotations: self.annotations.clone(),
        }
    }
}

/// `ty` is the variable's type without the array of vertices: a block, or an array of blocks.
pub(super) fn list(module: &Module, variable: Variable, ty: Id, name: &str) -> Result<Vec<Member>, Stop> {
    let is_carried = |annotation: &Annotation| annotation.is_any(&CARRIED) || annotation.is(Decoration::Stream);
    let annotations = module.annotations(variable.id).filter(is_carried).collect();
    let mut walk = Walk {
        module,
        variable: variable.id,
        members: Vec::new(),
        parts: 0,
        location: module.decoration(variable.id, Decoration::Location),
        buffer: module.decoration(variable.id, Decoration::XfbBuffer),
        offset: None,
    };
    walk.visit(Member { ty, path: Vec::new(), name: name.into(), gl_name: name.into(), annotations })?;
    Ok(walk.members)
}

struct Walk<'a> {
    module: &'a Module,
    variable: Id,
    members: Vec<Member>,
    parts: u32,
    /// The next free location; none while stages match by name.
    location: Option<u32>,
    buffer: Option<u32>,
    /// The next free byte of the buffer; none in a member that is not captured.
    offset: Option<u32>,
}

impl Walk<'_> {
    fn visit(&mut self, whole: Member) -> Result<(), Stop> {
        let module = self.module;
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return decline(format!("a block has more than {MAX_PARTS} parts"));
        }
        let holds_struct = matches!(module.ty(module.dimensions(whole.ty).1), Type::Struct(_));
        match module.ty(whole.ty) {
            Type::Struct(members) => self.visit_struct(&whole, &members),
            Type::Array { element, length: Length::Known(length) } if holds_struct => {
                (0..length).try_for_each(|index| {
                    self.visit(whole.part(element, index, &index.to_string(), &format!("[{index}]")))
                })
            }
            _ => self.add(whole),
        }
    }

    fn visit_struct(&mut self, whole: &Member, members: &[Id]) -> Result<(), Stop> {
        let module = self.module;
        let is_block = module.is_block(whole.ty);
        let variable_offset = module.decoration(self.variable, Decoration::Offset);
        let alignment = capture_alignment(module, whole.ty);
        self.offset = if is_block { variable_offset } else { self.aligned_offset(alignment) };
        let start = if is_block { Some(variable_offset.unwrap_or(0)) } else { self.offset };

        for (index, &ty) in (0..).zip(members) {
            let target = Target::member(whole.ty, index);
            let name = module.name(target).unwrap_or_else(|| index.to_string());
            let mut part = whole.part(ty, index, &name, &format!(".{name}"));
            if let Some(own) = REFUSED.into_iter().find(|&decoration| module.is_decorated(target, decoration)) {
                return decline(format!("`{}` has its own {own:?}", part.gl_name));
            }
            let carried = module.annotations(target).filter(|annotation| annotation.is_any(&CARRIED));
            carried.for_each(|annotation| annotation.add_to(&mut part.annotations));

            self.location = module.decoration(target, Decoration::Location).or(self.location);
            match module.decoration(target, Decoration::Offset) {
                Some(offset) => self.offset = start.map(|start| start.saturating_add(offset)),
                None if is_block && variable_offset.is_none() => self.offset = None,
                None => {}
            }
            self.visit(part)?;
        }

        self.offset = self.aligned_offset(alignment);
        if is_block {
            // Each element of an array of blocks is captured to the next buffer.
            self.buffer = self.buffer.map(|buffer| buffer.saturating_add(1));
        }
        Ok(())
    }

    fn aligned_offset(&self, alignment: u32) -> Option<u32> {
        self.offset?.checked_next_multiple_of(alignment)
    }

    fn add(&mut self, mut member: Member) -> Result<(), Stop> {
        let Some(size) = Size::of(self.module, member.ty) else {
            return decline(format!("`{}` has no fixed size", member.gl_name));
        };
        let mut numbers = vec![(Decoration::Location, self.location)];
        self.location = self.location.map(|location| location.saturating_add(size.locations));
        if let Some(offset) = self.aligned_offset(capture_alignment(self.module, member.ty)) {
            numbers.extend([
                (Decoration::XfbBuffer, self.buffer),
                (Decoration::XfbStride, self.module.decoration(self.variable, Decoration::XfbStride)),
                (Decoration::Offset, Some(offset)),
            ]);
            self.offset = Some(offset.saturating_add(size.bytes));
        }
        let present =
            numbers.into_iter().filter_map(|(decoration, value)| Some(Annotation::number(decoration, value?)));
        member.annotations.extend(present);
        self.members.push(member);
        Ok(())
    }
}

/// Captures are packed tightly, but start at a multiple of their widest component.
fn capture_alignment(module: &Module, ty: Id) -> u32 {
    let widest = module.types_within(ty).into_iter().filter_map(|part| module.bits(part)).max();
    (widest.unwrap_or(32) / 8).max(1)
}

#[derive(Clone, Copy)]
struct Size {
    locations: u32,
    bytes: u32,
}

impl Size {
    fn of(module: &Module, ty: Id) -> Option<Self> {
        const BYTES_IN_LOCATION: u32 = 16;
        match module.ty(ty) {
            Type::Int { bits, .. } | Type::Float { bits } => Some(Self { locations: 1, bytes: bits / 8 }),
            Type::Vector { component, size } => {
                let bytes = Self::of(module, component)?.bytes.checked_mul(size)?;
                Some(Self { locations: bytes.div_ceil(BYTES_IN_LOCATION), bytes })
            }
            Type::Matrix { column: part, columns: count }
            | Type::Array { element: part, length: Length::Known(count) } => {
                let part = Self::of(module, part)?;
                Some(Self { locations: part.locations.checked_mul(count)?, bytes: part.bytes.checked_mul(count)? })
            }
            _ => None,
        }
    }
}
