//! One stage of a linked program: its module, and what the linker decided for each global.

use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use crate::glsl::builtins::variables::FixedVarying;
use smallvec::SmallVec;
use spirv::BuiltIn;

use super::Site;
use super::packing::Packed;
use crate::arena::{Id, Table};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::report::Report;
use crate::glsl::tree::{Function, Global, Module, Storage, Usage};
use crate::glsl::types::{Member, Type, Types};
use crate::glsl::words::Qualifiers;
use crate::names;

#[derive(Clone)]
pub(crate) struct LinkedStage {
    pub module: Arc<Module>,
    pub main: Id<Function>,
    /// The module's types, and the arrays that other stages made larger.
    pub types: Types,
    pub variables: Table<Global, Variable>,
    /// It is the last stage before rasterization.
    pub feeds_rasterizer: bool,
    /// Attributes of different types share a location.
    pub has_overlapping_inputs: bool,
    pub captures: Vec<CapturePlan>,
    /// Empty but for what is [regrouped](super::regrouping), and in the copy for a device with too little room.
    pub packed_inputs: Packed,
    pub packed_outputs: Packed,
    /// For each struct, a hash of all that another stage must agree on.
    struct_digests: OnceLock<Vec<blake3::Hash>>,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub ty: Type,
    /// What `ty` was before it was [narrowed](super::narrow), if it has been.
    pub declared: Option<Type>,
    /// By code that `main` reaches, like `is_written`.
    pub is_read: bool,
    pub is_written: bool,
    /// For an input or an output that is not a system value. Without one it is an ordinary private variable.
    pub slot: Option<Slot>,
    /// Where a fragment shader's `gl_Color` comes from on back faces.
    pub back_slot: Option<Slot>,
    /// The attribute that this one is another name for.
    pub alias_of: Option<Id<Global>>,
    /// A loose uniform's place in the Vulkan block.
    pub loose_offset: Option<u32>,
    /// The Vulkan binding of a block or a counter's buffer, or of each sampler and image in a uniform.
    pub bindings: SmallVec<[u32; 1]>,
    /// `layout(binding = N)`, from whichever stage says it.
    pub gl_binding: Option<u32>,
}

/// An input's or an output's place in its interface.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    /// The variable's or the block's name in emitted code.
    pub name: String,
    pub location: u32,
    pub component: u32,
    pub index: u32,
    /// ESSL gets the location too. Other varyings match by name there, so that the driver may pack them.
    pub is_public: bool,
    pub qualifiers: Qualifiers,
    /// For a block.
    pub member_qualifiers: Vec<Qualifiers>,
    pub essl_form: EsslForm,
    /// The location of each vector, for an attribute whose vectors do not follow one another.
    pub scattered: Vec<u32>,
}

/// How ESSL declares an input or an output, since it forbids most nested types there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum EsslForm {
    #[default]
    Whole,
    /// As the one member of a block, which may have an element for each vertex.
    Wrapped,
    /// As one variable for each scalar, vector and matrix.
    Split,
}

impl Slot {
    /// The location of one of its vectors.
    pub fn location_of(&self, vector: u32) -> u32 {
        self.scattered.get(vector as usize).copied().unwrap_or(self.location + vector)
    }

    /// The name of one part of a split variable, by its location within the whole.
    pub fn part_name(&self, location: u32) -> String {
        names::derived(format_args!("at{location}"), &self.name)
    }
}

/// One output, or part of one, that transform feedback records.
#[derive(Clone, Debug)]
pub(crate) struct CapturePlan {
    pub global: Id<Global>,
    /// The members and elements that lead to it.
    pub path: Vec<u32>,
    pub buffer: u32,
    pub offset: u32,
    /// SPIR-V records only whole variables and block members. Anything else is copied to an output at this location.
    pub copy_location: Option<u32>,
}

impl LinkedStage {
    pub(super) fn new(module: Arc<Module>, report: &mut Report<Site>) -> Option<Self> {
        let Some(main) = module.main else {
            report.error(None, format_args!("the {} shader has no `main`", module.stage));
            return None;
        };
        let variables = Table::new(&module.globals, |global| Variable {
            ty: global.ty,
            declared: None,
            is_read: false,
            is_written: false,
            slot: None,
            back_slot: None,
            alias_of: None,
            loose_offset: None,
            bindings: SmallVec::new(),
            gl_binding: global.layout.binding,
        });
        let types = module.types.clone();
        let mut stage = Self {
            module,
            main,
            types,
            variables,
            feeds_rasterizer: false,
            has_overlapping_inputs: false,
            captures: Vec::new(),
            packed_inputs: Packed::default(),
            packed_outputs: Packed::default(),
            struct_digests: OnceLock::new(),
        };
        super::reach::mark(&mut stage, report);
        Some(stage)
    }

    pub(super) fn site(&self, id: Id<Global>) -> Site {
        Some((self.module.stage, self.module.globals[id].at))
    }

    pub fn is_live(&self, id: Id<Global>) -> bool {
        self.variables[id].is_read || self.variables[id].is_written
    }

    pub fn live_globals(&self) -> impl Iterator<Item = (Id<Global>, &Global)> {
        self.module.globals.iter().filter(|&(id, _)| self.is_live(id))
    }

    /// The inputs or outputs that have a slot.
    pub fn placed(&self, storage: Storage) -> impl Iterator<Item = (Id<Global>, &Slot)> {
        let globals = self.module.globals.iter().filter(move |(_, global)| global.storage == storage);
        globals.filter_map(|(id, _)| Some((id, self.variables[id].slot.as_ref()?)))
    }

    pub fn builtin(&self, builtin: BuiltinVariable, storage: Storage) -> Option<Id<Global>> {
        self.live_globals()
            .find(|(_, global)| global.builtin == Some(builtin) && global.storage == storage)
            .map(|(id, _)| id)
    }

    /// The output that clip planes are applied to.
    pub fn clipped_vertex(&self) -> Option<Id<Global>> {
        let output = |builtin| self.builtin(builtin, Storage::Out);
        output(BuiltinVariable::Varying(FixedVarying::ClipVertex))
            .or(output(BuiltinVariable::System(BuiltIn::Position)))
    }

    pub fn name(&self, id: Id<Global>) -> &str {
        self.module.link_name(&self.module.globals[id])
    }

    /// A block's members; none for any other variable.
    pub(super) fn block_members(&self, id: Id<Global>) -> &[Member] {
        let is_block = self.module.block_name(&self.module.globals[id]).is_some();
        if is_block { self.types.members(self.types.innermost(self.variables[id].ty)) } else { &[] }
    }

    /// An input's or output's type for one vertex.
    pub fn vertex_type(&self, id: Id<Global>) -> Type {
        let ty = self.variables[id].ty;
        if self.module.globals[id].per_vertex { self.types.part(ty, 0) } else { ty }
    }

    pub fn captured_type(&self, capture: &CapturePlan) -> Type {
        capture.path.iter().fold(self.variables[capture.global].ty, |ty, &part| self.types.part(ty, part))
    }

    /// Makes an array as long as another stage has it, if its size came from its uses or `regardless`.
    pub(super) fn grow(&mut self, id: Id<Global>, len: Option<u32>, regardless: bool) {
        let may_grow = regardless || self.module.globals[id].usage.contains(Usage::IMPLICITLY_SIZED);
        if may_grow && self.array_len(id).is_some_and(|own| Some(own) < len) {
            let element = self.types.part(self.vertex_type(id), 0);
            let grown = self.types.array(element, len);
            let vertices = self.types.as_array(self.variables[id].ty).filter(|_| self.module.globals[id].per_vertex);
            self.variables[id].ty = vertices.map_or(grown, |vertices| self.types.array(grown, vertices.len));
        }
    }

    pub(super) fn array_len(&self, id: Id<Global>) -> Option<u32> {
        self.types.as_array(self.vertex_type(id))?.len
    }

    pub(super) fn show(&self, ty: Type) -> String {
        self.types.display(ty, &self.module.names).to_string()
    }

    /// Whether a type of this stage is the same as one of another.
    pub(super) fn same_type(&self, own: Type, other: &Self, theirs: Type) -> bool {
        match (own, theirs) {
            (Type::Array(a), Type::Array(b)) => {
                let (a, b) = (self.types[a], other.types[b]);
                a.len == b.len && self.same_type(a.element, other, b.element)
            }
            (Type::Struct(a), Type::Struct(b)) => self.struct_digests()[a.index()] == other.struct_digests()[b.index()],
            _ => own == theirs,
        }
    }

    /// Comparing structs member by member would take exponential time.
    fn struct_digests(&self) -> &[blake3::Hash] {
        self.struct_digests.get_or_init(|| {
            let mut digests: Vec<blake3::Hash> = Vec::new();
            for (_, definition) in self.types.structs() {
                let mut text = self.module.names[definition.name].to_owned();
                for member in &definition.members {
                    let _ = write!(
                        text,
                        ";{} {}",
                        self.types.display(member.ty, &self.module.names),
                        &self.module.names[member.name]
                    );
                    if let Type::Struct(inner) = self.types.innermost(member.ty) {
                        let _ = write!(text, "={}", digests[inner.index()]);
                    }
                }
                digests.push(blake3::hash(text.as_bytes()));
            }
            digests
        })
    }
}
