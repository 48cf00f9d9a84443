//! Global variables. Each is named after its location or binding, which is all that SPIR-V links by.

use spirv::{Decoration, StorageClass};

use super::types::{Shape, digest, layout};
use super::values::Value;
use super::{Writer, Written, refuse, result_of, unsupported};
use crate::Stage;
use crate::spirv::{Id, Instruction, Target};

const QUALIFIERS: [(Decoration, &str); 11] = [
    (Decoration::Invariant, "invariant "),
    (Decoration::Flat, "flat "),
    (Decoration::NoPerspective, "noperspective "),
    (Decoration::Centroid, "centroid "),
    (Decoration::Sample, "sample "),
    (Decoration::Patch, "patch "),
    (Decoration::Coherent, "coherent "),
    (Decoration::Volatile, "volatile "),
    (Decoration::Restrict, "restrict "),
    (Decoration::NonWritable, "readonly "),
    (Decoration::NonReadable, "writeonly "),
];

impl Writer<'_> {
    pub(super) fn qualifiers(&self, target: Target) -> String {
        QUALIFIERS.iter().filter(|row| self.is_decorated(target, row.0)).map(|row| row.1).collect()
    }

    pub(super) fn capture_offset(&self, output: Target) -> Option<u32> {
        self.decoration(output, Decoration::Offset).filter(|_| self.captures)
    }

    /// Several variables may have one binding.
    fn unique(&mut self, name: String) -> String {
        let count = self.names.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name}_again{count}") }
    }

    pub(super) fn global_variable(&mut self, instruction: &Instruction, is_mentioned: bool) -> Written {
        let (id, pointer) = result_of(instruction)?;
        let (class, ty) = self.pointer(pointer)?;
        let is_interface = matches!(class, StorageClass::Input | StorageClass::Output);
        let is_own = match class {
            _ if is_interface => self.entry.interface.contains(&id),
            StorageClass::Workgroup => self.stage == Stage::Compute,
            _ => is_mentioned || self.entry.is_the_only_one,
        };
        if !is_own {
            return Ok(());
        }
        self.declare_stride(id, ty)?;
        let initializer = instruction.operands.get(1).map(|&value| self.text(Id(value))).transpose()?;
        if is_interface {
            self.body.output_initializers.extend(initializer.clone().map(|value| (id, value)));
            if self.builtin_variable(id, pointer, is_mentioned)? {
                return Ok(());
            }
        }
        let initializer = initializer.map(|value| format!(" = {value}")).unwrap_or_default();
        let name = match class {
            _ if is_interface => self.interface_variable(id, class, ty)?,
            StorageClass::UniformConstant => self.loose_uniform(id, ty, &initializer)?,
            StorageClass::Uniform | StorageClass::StorageBuffer => self.buffer_block(id, class, ty)?,
            StorageClass::AtomicCounter => self.counter(id, ty)?,
            StorageClass::Private | StorageClass::Workgroup => {
                let (name, shared) =
                    (format!("g{}", id.0), if class == StorageClass::Workgroup { "shared " } else { "" });
                self.line(format_args!("{shared}{} {name}{initializer};", self.ty(ty)?.name()))?;
                name
            }
            _ => return unsupported(class),
        };
        self.set_value(id, Value::new(name, pointer))
    }

    /// A decoration of a variable, or else of its block's first member.
    fn leading(&self, id: Id, ty: Id, decoration: Decoration) -> Written<Option<u32>> {
        let of_member = self.decoration(Target::member(self.ty(ty)?.innermost, 0), decoration);
        Ok(self.decoration(id, decoration).or(of_member))
    }

    fn declare_stride(&mut self, id: Id, ty: Id) -> Written {
        let Some(stride) = self.leading(id, ty, Decoration::XfbStride)?.filter(|_| self.captures) else {
            return Ok(());
        };
        let (first, mut buffers) = (self.leading(id, ty, Decoration::XfbBuffer)?.unwrap_or(0), 1);
        // Each element of an array of blocks has a buffer of its own.
        if let Shape::Array { len: Some(len), .. } = self.ty(ty)?.shape
            && self.is_block(self.ty(ty)?.innermost)
        {
            buffers = len;
        }
        let buffers = first..first.saturating_add(buffers).min(crate::limits::CAPTURE_BUFFERS);
        buffers.into_iter().try_for_each(|buffer| {
            self.line(format_args!("layout(xfb_buffer = {buffer}, xfb_stride = {stride}u) out;"))
        })
    }

    /// The members of a block, each after what `qualify` gives for it and its type.
    fn members(&self, block: Id, qualify: impl Fn(Target, Id) -> Written<String>) -> Written<String> {
        let Shape::Struct { members, order } = &self.ty(block)?.shape else { return refuse("a block is not a struct") };
        let member = |&position: &u32| {
            let (target, ty) = (Target::member(block, position), members[position as usize]);
            Ok(format!("{}{}{} m{position};\n", qualify(target, ty)?, self.qualifiers(target), self.ty(ty)?.name()))
        };
        order.iter().map(member).collect()
    }

    fn place(&self, target: Target) -> String {
        let [location, component, index] =
            [Decoration::Location, Decoration::Component, Decoration::Index].map(|own| self.decoration(target, own));
        layout(
            &[],
            &[
                ("location", location),
                ("component", component),
                ("index", index),
                ("xfb_offset", self.capture_offset(target)),
            ],
        )
    }

    fn interface_variable(&mut self, id: Id, class: StorageClass, ty: Id) -> Written<String> {
        let Some(location) = self.leading(id, ty, Decoration::Location)? else {
            return refuse(format_args!("the input or output {id} has no location"));
        };
        let (storage, declared) = (if class == StorageClass::Input { "in" } else { "out" }, self.ty(ty)?.clone());
        let is_patch = self.leading(id, ty, Decoration::Patch)?.is_some();
        let [component, index] =
            [Decoration::Component, Decoration::Index].map(|own| self.decoration(id, own).unwrap_or(0));
        let place = format!("{}{location}_{component}_{index}", if is_patch { "Patch" } else { "" });
        let name = self.unique(format!("{storage}{place}"));
        // The stage's layout gives the number of vertices.
        let dimensions = match declared.dimensions.split_once(']') {
            Some((_, inner)) if self.vertices(class).is_some() && !is_patch => format!("[]{inner}"),
            _ => declared.dimensions.to_string(),
        };
        let buffer = self.leading(id, ty, Decoration::XfbBuffer)?.filter(|_| self.captures);
        let stream = self.leading(id, ty, Decoration::Stream)?.filter(|&stream| stream != 0);
        let mut qualifiers = layout(&[], &[("xfb_buffer", buffer), ("stream", stream)])
            + &self.place(id.into())
            + &self.qualifiers(id.into());
        let mut base = declared.base.to_string();
        if self.is_block(declared.innermost) {
            let members = self.members(declared.innermost, |member, _| Ok(self.place(member)))?;
            base = format!("Block{place} {{\n{members}}}");
            qualifiers += if is_patch { "patch " } else { "" };
        }
        self.line(format_args!("{qualifiers}{storage} {base} {name}{dimensions};"))?;
        Ok(name)
    }

    fn loose_uniform(&mut self, id: Id, ty: Id, initializer: &str) -> Written<String> {
        let [location, binding] = [Decoration::Location, Decoration::Binding].map(|own| self.decoration(id, own));
        let (type_name, innermost) = (self.ty(ty)?.name(), self.ty(ty)?.innermost);
        let image = self.image(innermost).ok();
        let format = image.and_then(|image| image.format);
        let name = self.unique(match location {
            Some(location) => format!("uniform{location}"),
            None => format!("unit{}_{}", binding.unwrap_or(0), digest(&format!("{type_name}{format:?}"))),
        });
        let layout = layout(format.as_slice(), &[("location", location), ("binding", image.and(binding))]);
        self.line(format_args!("{layout}{}uniform {type_name} {name}{initializer};", self.qualifiers(id.into())))?;
        Ok(name)
    }

    fn buffer_block(&mut self, id: Id, class: StorageClass, ty: Id) -> Written<String> {
        let (declared, binding) = (self.ty(ty)?.clone(), self.decoration(id, Decoration::Binding).unwrap_or(0));
        let is_storage =
            class == StorageClass::StorageBuffer || self.is_decorated(declared.innermost, Decoration::BufferBlock);
        let storage = if is_storage { "buffer" } else { "uniform" };
        // The offsets and strides are all given. ESSL still has to find them by one rule or the other.
        let packing = if is_storage && !declared.fits_std140 { "std430" } else { "std140" };
        let members = self.members(declared.innermost, |member, ty| self.memory_layout(member, ty))?;
        let block = self.unique(format!("{storage}{binding}_{}", digest(&declared.name())));
        let (name, layout) = (format!("g{}", id.0), layout(&[packing], &[("binding", Some(binding))]));
        let qualifiers = self.qualifiers(id.into());
        self.line(format_args!(
            "{layout}{qualifiers}{storage} {block} {{\n{members}}} {name}{};",
            declared.dimensions
        ))?;
        Ok(name)
    }

    fn counter(&mut self, id: Id, ty: Id) -> Written<String> {
        let [binding, offset] =
            [Decoration::Binding, Decoration::Offset].map(|own| self.decoration(id, own).unwrap_or(0));
        let (name, dimensions) = (self.unique(format!("counter{binding}_{offset}")), self.ty(ty)?.dimensions.clone());
        self.line(format_args!(
            "layout(binding = {binding}u, offset = {offset}u) uniform atomic_uint {name}{dimensions};"
        ))?;
        Ok(name)
    }
}
