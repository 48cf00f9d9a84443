//! Interface blocks.

use super::Checker;
use super::layout::{DeclaredLayout, Keys};
use super::scope::Entity;
use super::type_name::Members;
use crate::Stage;
use crate::glsl::language::feature;
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::source::Position;
use crate::glsl::syntax::{Block, Declaration, Name};
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Layout, Member, Packing, Type};
use crate::glsl::words::Qualifiers;

impl Checker<'_> {
    pub(super) fn interface_block(&mut self, block: &Block) {
        let Some(storage) = self.block_storage(block) else { return };
        if &self.module.names[block.name.symbol] == "gl_PerVertex" && matches!(storage, Storage::In | Storage::Out) {
            return self.redeclare_per_vertex(block, storage);
        }
        let anonymous = Name { symbol: Symbol::EMPTY, at: block.name.at };
        let name = block.instance.map_or(anonymous, |instance| instance.name);
        let mut global = Global { qualifiers: block.qualified.words, ..Global::new(name, Type::Error, storage) };
        self.block_layout(block, &mut global);
        let mut members = Members::default();
        for declaration in &self.syntax.declarations[block.members] {
            self.block_members(declaration, &global, &mut members);
        }
        self.check_member_sizes(&members.list, storage, block.name.at);
        global.ty = self.module.types.structure(block.name.symbol, members.list, true);
        if let Some(instance) = block.instance {
            global.ty = self.with_dimensions(global.ty, instance.dimensions, name.at);
            let inner = self.module.types.element(global.ty).filter(|&element| element.is_array());
            if instance.initializer.is_some() {
                self.error(name.at, "a block cannot have an initializer");
            } else if inner.is_some_and(|inner| self.module.types.is_unsized(inner)) {
                self.error(name.at, "only an array's outermost size may be left out");
            } else if self.module.types.is_unsized(global.ty) && matches!(storage, Storage::Uniform | Storage::Buffer) {
                self.lenient(Leniency::LooseSyntax, name.at, "an array of blocks needs a size");
            }
        }
        let vertex_type = self.per_vertex_element(&mut global);
        self.check_block_layout(&global, vertex_type);
        self.declare_block(block, global);
    }

    fn block_storage(&mut self, block: &Block) -> Option<Storage> {
        let (words, at) = (block.qualified.words, block.name.at);
        let (storage, needs) = match words & Qualifiers::STORAGE {
            Qualifiers::UNIFORM => (Storage::Uniform, feature::UNIFORM_BLOCKS),
            Qualifiers::BUFFER => (Storage::Buffer, feature::STORAGE_BLOCKS),
            Qualifiers::IN if !matches!(self.stage, Stage::Vertex | Stage::Compute) => {
                (Storage::In, feature::IO_BLOCKS)
            }
            Qualifiers::OUT if !matches!(self.stage, Stage::Fragment | Stage::Compute) => {
                (Storage::Out, feature::IO_BLOCKS)
            }
            _ => {
                self.error(at, format!("a {} shader cannot have a block with this storage qualifier", self.stage));
                return None;
            }
        };
        self.require(needs, at, "this kind of block");
        self.check_block_qualifiers(words, storage, block.qualified.at);
        Some(storage)
    }

    fn check_block_qualifiers(&mut self, words: Qualifiers, storage: Storage, at: Position) {
        self.check_interpolation(words, storage, at);
        if storage != Storage::Buffer {
            self.check_memory_qualifiers(words, Type::Void, at);
        }
        if words.contains(Qualifiers::CONST) {
            self.error(at, "nothing in a block can be `const`");
        }
    }

    fn block_layout(&mut self, block: &Block, global: &mut Global) {
        let allowed = match global.storage {
            Storage::Uniform | Storage::Buffer => Keys::PACKING | Keys::MATRIX | Keys::BINDING | Keys::ALIGN,
            storage => self.interface_keys(storage) - Keys::COMPONENT,
        };
        let declared = self.layout(block.qualified.layout, allowed, "this block");
        self.check_packing(block.qualified.words, &declared, block.qualified.at);
        if declared.keys.contains(Keys::LOCATION) {
            self.require(feature::VARYING_LOCATION, block.qualified.at, "a block's `location`");
        }
        let defaults = match global.storage {
            Storage::Uniform => self.uniform_defaults,
            Storage::Buffer => self.buffer_defaults,
            _ => Layout::default(),
        };
        let own = declared.layout;
        global.layout = Layout {
            packing: own.packing.or(defaults.packing),
            row_major: own.row_major.or(defaults.row_major),
            ..own
        };
        self.settle_xfb(global, &declared);
    }

    pub(super) fn check_packing(&mut self, words: Qualifiers, declared: &DeclaredLayout, at: Position) {
        if declared.layout.packing == Some(Packing::Std430) && !words.contains(Qualifiers::BUFFER) {
            self.error(at, "`std430` is only for `buffer` blocks");
        }
    }

    fn block_members(&mut self, declaration: &Declaration, block: &Global, members: &mut Members) {
        let (words, at, storage) = (declaration.qualified.words, declaration.qualified.at, block.storage);
        if !block.qualifiers.contains(words & Qualifiers::STORAGE) {
            self.error(at, "a member's storage qualifier must be its block's");
        }
        if declaration.ty.members.is_some() && self.language.version.number != 110 {
            self.lenient(Leniency::LooseSyntax, at, "a struct cannot be defined inside a block");
        }
        self.check_block_qualifiers(words, storage, at);
        let is_resource = matches!(storage, Storage::Uniform | Storage::Buffer);
        let allowed = if is_resource {
            Keys::MATRIX | Keys::OFFSET | Keys::ALIGN | self.spirv_member_keys()
        } else {
            self.interface_keys(storage)
        };
        let declared = self.layout(declaration.qualified.layout, allowed, "a block's member");
        if declared.keys.intersects(Keys::OFFSET | Keys::LOCATION) {
            self.require(feature::ENHANCED_LAYOUTS, at, "a member's `offset` or `location`");
        }
        self.settle_xfb_stride(&declared, block.layout.xfb_buffer.unwrap_or(0), at);
        let own = declared.layout;
        if own.stream.is_some_and(|stream| stream != block.layout.stream.unwrap_or(0)) {
            self.error(at, "a member's `stream` must be its block's");
        }
        if own.xfb_buffer.is_some_and(|buffer| Some(buffer) != block.layout.xfb_buffer) {
            self.lenient(Leniency::LooseLayout, at, "a member's `xfb_buffer` must be its block's");
        }
        let row_major = own.row_major.or(block.layout.row_major).filter(|&row_major| row_major);
        let layout = Layout { row_major, align: own.align.or(block.layout.align), ..own };
        let kept = Qualifiers::AUXILIARY | Qualifiers::INTERPOLATION | Qualifiers::INVARIANT | Qualifiers::MEMORY;
        let start = members.list.len();
        self.add_members(declaration, (words | block.qualifiers) & kept, layout, members);
        for (member, declarator) in
            members.list[start..].iter_mut().zip(&self.syntax.declarators[declaration.declarators])
        {
            if self.module.names[member.name].starts_with("gl_") {
                self.check_name(declarator.name);
            }
            if self.module.types.has(member.ty, Contents::OPAQUE) {
                self.error(
                    at,
                    "a block cannot hold a sampler, an image or a counter; bindless textures are not supported",
                );
            } else if !is_resource {
                self.check_interface_type(member.ty, storage, at);
                self.check_interface_layout(member.layout, member.ty, at);
                self.check_flat(&mut member.qualifiers, member.ty, storage, at);
            }
        }
    }

    fn check_member_sizes(&mut self, members: &[Member], storage: Storage, at: Position) {
        for (index, member) in members.iter().enumerate() {
            let types = &self.module.types;
            let inner_is_unsized =
                types.as_array(member.ty).is_some_and(|array| types.has(array.element, Contents::UNSIZED));
            let may_be_unsized = storage == Storage::Buffer && index + 1 == members.len() || !self.language.is_es();
            if inner_is_unsized || types.is_unsized(member.ty) && !may_be_unsized {
                self.error(at, format!("the member `{}` needs a size", self.text(member.name)));
            }
        }
    }

    fn declare_block(&mut self, block: &Block, global: Global) {
        let (storage, ty) = (global.storage, global.ty);
        let id = self.add_global(global);
        if self.blocks.insert((block.name.symbol, storage), id).is_some() {
            self.error(block.name.at, format!("there is already a block `{}`", self.text(block.name.symbol)));
        }
        // An input block and an output block may share a name.
        if self.scopes.find(block.name.symbol) != Some(Entity::BlockName) {
            self.declare(block.name, Entity::BlockName);
        }
        if let Some(instance) = block.instance {
            return self.declare(instance.name, Entity::Global(id));
        }
        for index in 0..self.module.types.members(ty).len() {
            let name = Name { symbol: self.module.types.members(ty)[index].name, at: block.name.at };
            self.declare(name, Entity::Member(id, index as u32));
        }
    }
}
