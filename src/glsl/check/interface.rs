//! The qualifiers and types that inputs, outputs and uniforms may have.

use super::Checker;
use super::layout::{DeclaredLayout, Keys};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::extension::Extension;
use crate::glsl::language::{NEVER, feature, since};
use crate::glsl::leniency::Leniency;
use crate::glsl::report::Report;
use crate::glsl::source::Position;
use crate::glsl::syntax::{Name, Qualified};
use crate::glsl::tree::{Global, Module, Storage, Usage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::{Stage, limits};

/// Refuses the atomic counters that are at none of the `count` binding points.
pub(in crate::glsl) fn counter_bindings(module: &Module, count: u32, report: &mut Report) {
    for (_, global) in module.globals.iter().filter(|(_, global)| global.layout.binding >= Some(count)) {
        if module.types.innermost(global.ty) == Type::Counter {
            report.error(global.at, format_args!("there are only {count} binding points for atomic counters"));
        }
    }
}

impl Checker<'_> {
    pub(super) fn storage(&mut self, qualified: &Qualified) -> Storage {
        let (words, at) = (qualified.words & Qualifiers::STORAGE, qualified.at);
        let is_vertex = self.stage == Stage::Vertex;
        let storage = match words {
            Qualifiers::UNIFORM => Storage::Uniform,
            Qualifiers::BUFFER => Storage::Buffer,
            Qualifiers::SHARED if self.stage == Stage::Compute => Storage::Shared,
            Qualifiers::ATTRIBUTE if is_vertex => Storage::In,
            Qualifiers::VARYING if is_vertex || self.stage == Stage::Geometry => Storage::Out,
            Qualifiers::VARYING if self.stage == Stage::Fragment => Storage::In,
            Qualifiers::IN if self.stage != Stage::Compute => Storage::In,
            Qualifiers::OUT if self.stage != Stage::Compute => Storage::Out,
            _ if words == Qualifiers::VARYING | Qualifiers::OUT => {
                self.require(since(NEVER, NEVER, &[Extension::ExtGpuShader4]), at, "`varying out`");
                return Storage::Out;
            }
            _ if words.is_empty() => return Storage::Private,
            _ => {
                self.error(at, format!("a {} shader has no `{}` variables", self.stage, words.spelling()));
                return Storage::Private;
            }
        };
        if words.intersects(Qualifiers::ATTRIBUTE | Qualifiers::VARYING) && self.language.is_es() {
            self.require(feature::ALWAYS.until(420), at, "this storage qualifier");
        }
        if words.intersects(Qualifiers::DIRECTION) {
            let with_layouts = [
                Extension::ArbExplicitAttribLocation,
                Extension::ArbFragmentCoordConventions,
                Extension::ArbSeparateShaderObjects,
            ];
            self.require(since(130, 300, &with_layouts), at, "`in` or `out` at file scope");
        }
        if qualified.words.contains(Qualifiers::CONST) {
            self.error(at, format_args!("`const` and `{}` cannot stand together", words.spelling()));
        }
        storage
    }

    /// Whether a variable passes between two stages, and is not a vertex attribute or a fragment's colour.
    fn is_varying(&self, storage: Storage) -> bool {
        storage == Storage::In && self.stage != Stage::Vertex
            || storage == Storage::Out && self.stage != Stage::Fragment
    }

    pub(super) fn interface_keys(&self, storage: Storage) -> Keys {
        let located = Keys::LOCATION | Keys::COMPONENT;
        match (storage, self.stage) {
            (Storage::In, _) => located,
            (Storage::Out, Stage::Fragment) => located | Keys::INDEX,
            (Storage::Out, Stage::Geometry) => located | Keys::XFB | Keys::STREAM,
            (Storage::Out, _) => located | Keys::XFB,
            _ => Keys::empty(),
        }
    }

    pub(super) fn variable_layout(&mut self, qualified: &Qualified, storage: Storage, ty: Type) -> DeclaredLayout {
        let allowed = match (storage, self.module.types.innermost(ty)) {
            (Storage::Uniform, Type::Counter) => Keys::BINDING | Keys::OFFSET,
            (Storage::Uniform, Type::Image(_)) => Keys::LOCATION | Keys::BINDING | Keys::FORMAT,
            (Storage::Uniform, Type::Sampler(_)) => Keys::LOCATION | Keys::BINDING,
            (Storage::Uniform, _) => Keys::LOCATION,
            _ => self.interface_keys(storage),
        };
        let declared = self.layout(qualified.layout, allowed, "this variable");
        if declared.keys.contains(Keys::LOCATION) {
            if qualified.words.intersects(Qualifiers::ATTRIBUTE | Qualifiers::VARYING) {
                self.lenient(Leniency::RemovedFeature, qualified.at, "a `location` goes with `in` or `out`");
            }
            let needs = match storage {
                Storage::Uniform => feature::UNIFORM_LOCATION,
                _ if self.is_varying(storage) => feature::VARYING_LOCATION,
                _ => feature::ATTRIBUTE_LOCATION,
            };
            self.require(needs, qualified.at, "a `location` on this kind of variable");
        } else if declared.keys.intersects(Keys::INDEX | Keys::COMPONENT) {
            self.error(qualified.at, "`index` and `component` need a `location`");
        }
        if declared.layout.index > Some(1) {
            self.error(qualified.at, "`index` must be from 0 to 1");
        }
        declared
    }

    /// A global that is not a block, with all that its qualifiers say.
    pub(super) fn qualified_global(&mut self, qualified: &Qualified, storage: Storage, name: Name, ty: Type) -> Global {
        let mut global = Global { qualifiers: qualified.words, ..Global::new(name, ty, storage) };
        if !qualified.layout.is_empty() {
            let declared = self.variable_layout(qualified, storage, ty);
            global.layout = declared.layout;
            self.settle_xfb(&mut global, &declared);
        } else if storage == Storage::Out {
            global.layout.stream = self.default_stream;
        }
        match storage {
            Storage::Uniform => self.check_uniform(&mut global),
            Storage::Buffer => self.error(name.at, "`buffer` variables must be in a block"),
            _ => self.refuse_opaque(ty, name.at),
        }
        self.check_memory_qualifiers(qualified.words, ty, qualified.at);
        self.check_interpolation(qualified.words, storage, qualified.at);
        if matches!(storage, Storage::In | Storage::Out) {
            let vertex_type = self.per_vertex_element(&mut global);
            self.check_interface_type(vertex_type, storage, name.at);
            self.check_flat(&mut global.qualifiers, vertex_type, storage, name.at);
            self.check_interface_layout(global.layout, vertex_type, name.at);
        }
        global
    }

    pub(super) fn settle_xfb(&mut self, global: &mut Global, declared: &DeclaredLayout) {
        if global.storage == Storage::Out {
            global.layout.stream = global.layout.stream.or(self.default_stream);
            let buffer = *global.layout.xfb_buffer.get_or_insert(self.default_xfb_buffer);
            self.settle_xfb_stride(declared, buffer, global.at);
        }
    }

    /// Notes whether an input or output is per vertex, and gives the type of one vertex's share.
    pub(super) fn per_vertex_element(&mut self, global: &mut Global) -> Type {
        if self.language.all_invariant && global.storage == Storage::Out {
            global.qualifiers |= Qualifiers::INVARIANT;
        }
        if !self.is_per_vertex(global.storage, global.qualifiers.contains(Qualifiers::PATCH))
            || global.ty == Type::Error
        {
            return global.ty;
        }
        let Some(array) = self.module.types.as_array(global.ty) else {
            let name = self.module.link_name(global);
            self.report.error(global.at, format_args!("`{name}` must be an array, with an element for each vertex"));
            return Type::Error;
        };
        global.per_vertex = true;
        array.element
    }

    fn check_uniform(&mut self, global: &mut Global) {
        let at = global.at;
        match self.module.types.innermost(global.ty) {
            Type::Image(shape) => match global.layout.format {
                Some(format) if format.texel() != shape.texel => {
                    self.error(at, "this format does not suit the image's type")
                }
                None if self.language.is_es() || !global.qualifiers.contains(Qualifiers::WRITEONLY) => {
                    self.lenient(Leniency::MissingQualifier, at, "an image that may be read needs a format");
                }
                _ => {}
            },
            Type::Counter => {
                if global.layout.binding.is_none() {
                    self.lenient(Leniency::MissingQualifier, at, "an atomic counter needs a `binding`");
                }
                let next = self.counter_offsets.entry(*global.layout.binding.get_or_insert(0)).or_insert(0);
                let offset = *global.layout.offset.get_or_insert(*next);
                *next = offset.saturating_add(4 * self.module.types.components(global.ty) as u32);
                if u64::from(offset) > limits::BLOCK_BYTES {
                    self.error(at, "this atomic counter's buffer is too large");
                } else if !offset.is_multiple_of(4) {
                    self.error(at, "an atomic counter's offset must be a multiple of 4");
                }
            }
            ty if self.module.types.has(ty, Contents::COUNTER) => {
                self.error(at, "a struct cannot hold an atomic counter")
            }
            _ => {}
        }
    }

    pub(super) fn check_memory_qualifiers(&mut self, qualifiers: Qualifiers, ty: Type, at: Position) {
        let memory = qualifiers & Qualifiers::MEMORY;
        if !memory.is_empty() && !matches!(self.module.types.innermost(ty), Type::Image(_) | Type::Error) {
            self.lenient(
                Leniency::IdleQualifier,
                at,
                format_args!("`{}` is for images and buffers", memory.spelling()),
            );
        }
    }

    pub(super) fn check_interpolation(&mut self, qualifiers: Qualifiers, storage: Storage, at: Position) {
        let varying_only = qualifiers & (Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY);
        let has_patches =
            matches!((self.stage, storage), (Stage::TessControl, Storage::Out) | (Stage::TessEvaluation, Storage::In));
        if qualifiers.contains(Qualifiers::PATCH) && !has_patches {
            self.error(at, "`patch` is for a control shader's outputs and an evaluation shader's inputs");
        } else if !varying_only.is_empty() && !self.is_varying(storage) {
            let message = format_args!("`{}` is only for variables that pass between stages", varying_only.spelling());
            self.lenient(Leniency::IdleQualifier, at, message);
        } else if qualifiers.contains(Qualifiers::VARYING)
            && qualifiers.intersects(Qualifiers::INTERPOLATION)
            && self.language.version.number >= 130
            && !self.language.has(Extension::ExtGpuShader4)
        {
            self.lenient(
                Leniency::RemovedFeature,
                at,
                "an interpolation qualifier goes with `in` or `out`, not `varying`",
            );
        }
        self.check_invariant(qualifiers, storage, at);
    }

    pub(super) fn check_invariant(&mut self, qualifiers: Qualifiers, storage: Storage, at: Position) {
        let allowed = match storage {
            Storage::In => self.is_varying(storage) && !(self.language.is_es() && self.language.version.number >= 300),
            Storage::Out => self.is_varying(storage) || self.language.version.at_least(130, 100),
            _ => false,
        };
        if qualifiers.contains(Qualifiers::INVARIANT) && !allowed {
            self.lenient(Leniency::IdleQualifier, at, "`invariant` is for a stage's outputs");
        }
    }

    pub(super) fn check_interface_type(&mut self, ty: Type, storage: Storage, at: Position) {
        let contents = self.module.types.contents(ty);
        let (what, barred) = match storage {
            _ if self.is_varying(storage) => ("a variable that passes between stages", Contents::BOOL),
            Storage::In => ("a vertex input", Contents::BOOL | Contents::STRUCT),
            _ => ("a fragment output", Contents::BOOL | Contents::STRUCT | Contents::MATRIX | Contents::WIDE),
        };
        if contents.intersects(barred) {
            return self.error(at, format!("{what} cannot be a `{}`", self.show(ty)));
        }
        if contents.contains(Contents::INTEGER) {
            self.require(feature::INTEGERS, at, format_args!("an integer as {what}"));
        }
        if contents.contains(Contents::DOUBLE) && !self.is_varying(storage) {
            self.require(feature::DOUBLE_ATTRIBUTES, at, format_args!("a double as {what}"));
        }
        if contents.contains(Contents::STRUCT) {
            self.require(since(150, 300, &[]), at, format_args!("a struct as {what}"));
        }
        if contents.contains(Contents::ARRAY) && self.stage == Stage::Vertex && storage == Storage::In {
            self.require(since(150, NEVER, &[]), at, "an array as a vertex input");
        }
    }

    /// Integers cannot be interpolated, so the lenient dialect supplies a missing `flat`.
    pub(super) fn check_flat(&mut self, qualifiers: &mut Qualifiers, ty: Type, storage: Storage, at: Position) {
        let needs_flat = match (self.stage, storage) {
            (Stage::Fragment, Storage::In) => true,
            (Stage::Vertex, Storage::Out) => self.language.is_es() && self.language.version.number == 300,
            _ => false,
        };
        if needs_flat
            && !qualifiers.contains(Qualifiers::FLAT)
            && self.module.types.has(ty, Contents::INTEGER | Contents::DOUBLE)
        {
            self.lenient(
                Leniency::MissingQualifier,
                at,
                format!("a varying of type `{}` must be `flat`", self.show(ty)),
            );
            *qualifiers = (*qualifiers - Qualifiers::INTERPOLATION) | Qualifiers::FLAT;
        }
    }

    /// A fragment shader writes its colours in one way only.
    pub(super) fn check_color_outputs(&mut self) {
        let is_color = |global: &&Global| {
            let is_output = self.stage == Stage::Fragment && global.storage == Storage::Out;
            is_output
                && global.usage.contains(Usage::WRITTEN)
                && !matches!(global.builtin, Some(BuiltinVariable::System(_)))
        };
        let mut colors = self.module.globals.iter().map(|(_, global)| global).filter(is_color);
        let Some(first) = colors.next() else { return };
        if let Some(other) = colors.find(|other| other.builtin != first.builtin) {
            let (a, b) = (&self.module.names[first.name], &self.module.names[other.name]);
            self.report.lenient(
                Leniency::MixedOutputs,
                other.at,
                format_args!("a shader cannot write both `{a}` and `{b}`"),
            );
        }
    }
}
