//! Built-in variables.

use std::collections::BTreeMap;

use spirv::{BuiltIn, Decoration, StorageClass};

use super::types::{Shape, layout};
use super::values::{Origin, Value};
use super::{Writer, Written, refuse, unsupported};
use crate::Stage;
use crate::spirv::{Id, Target};

/// The members of `gl_PerVertex` that are used, by name. Compilers list them all, whether they are or not.
#[derive(Default)]
pub(super) struct Redeclarations {
    inputs: BTreeMap<&'static str, String>,
    outputs: BTreeMap<&'static str, String>,
}

fn is_per_vertex(builtin: BuiltIn) -> bool {
    matches!(builtin, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}

impl Writer<'_> {
    pub(super) fn builtin_name(&self, builtin: BuiltIn, class: StorageClass) -> Written<&'static str> {
        let is_input = class == StorageClass::Input;
        Ok(match builtin {
            BuiltIn::Position => "gl_Position",
            BuiltIn::PointSize => "gl_PointSize",
            BuiltIn::ClipDistance => "gl_ClipDistance",
            BuiltIn::CullDistance => "gl_CullDistance",
            BuiltIn::VertexId | BuiltIn::VertexIndex => "gl_VertexID",
            BuiltIn::InstanceId => "gl_InstanceID",
            BuiltIn::InstanceIndex => "(gl_InstanceID + gl_BaseInstance)",
            BuiltIn::BaseVertex => "gl_BaseVertex",
            BuiltIn::BaseInstance => "gl_BaseInstance",
            BuiltIn::DrawIndex => "gl_DrawID",
            BuiltIn::PrimitiveId if is_input && self.stage == Stage::Geometry => "gl_PrimitiveIDIn",
            BuiltIn::PrimitiveId => "gl_PrimitiveID",
            BuiltIn::InvocationId => "gl_InvocationID",
            BuiltIn::Layer => "gl_Layer",
            BuiltIn::ViewportIndex => "gl_ViewportIndex",
            BuiltIn::TessLevelOuter => "gl_TessLevelOuter",
            BuiltIn::TessLevelInner => "gl_TessLevelInner",
            BuiltIn::TessCoord => "gl_TessCoord",
            BuiltIn::PatchVertices => "gl_PatchVerticesIn",
            BuiltIn::FragCoord => "gl_FragCoord",
            BuiltIn::PointCoord => "gl_PointCoord",
            BuiltIn::FrontFacing => "gl_FrontFacing",
            BuiltIn::SampleId => "gl_SampleID",
            BuiltIn::SamplePosition => "gl_SamplePosition",
            BuiltIn::SampleMask if is_input => "gl_SampleMaskIn",
            BuiltIn::SampleMask => "gl_SampleMask",
            BuiltIn::FragDepth => "gl_FragDepth",
            BuiltIn::HelperInvocation => "gl_HelperInvocation",
            BuiltIn::NumWorkgroups => "gl_NumWorkGroups",
            BuiltIn::WorkgroupId => "gl_WorkGroupID",
            BuiltIn::LocalInvocationId => "gl_LocalInvocationID",
            BuiltIn::GlobalInvocationId => "gl_GlobalInvocationID",
            BuiltIn::LocalInvocationIndex => "gl_LocalInvocationIndex",
            BuiltIn::SubgroupSize => "gl_SubgroupSize",
            BuiltIn::NumSubgroups => "gl_NumSubgroups",
            BuiltIn::SubgroupId => "gl_SubgroupID",
            BuiltIn::SubgroupLocalInvocationId => "gl_SubgroupInvocationID",
            BuiltIn::SubgroupEqMask => "gl_SubgroupEqMask",
            BuiltIn::SubgroupGeMask => "gl_SubgroupGeMask",
            BuiltIn::SubgroupGtMask => "gl_SubgroupGtMask",
            BuiltIn::SubgroupLeMask => "gl_SubgroupLeMask",
            BuiltIn::SubgroupLtMask => "gl_SubgroupLtMask",
            _ => return unsupported(builtin),
        })
    }

    fn builtin_of(&self, target: Target) -> Written<BuiltIn> {
        let builtin = self.decoration(target, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        builtin.map_or_else(|| refuse("a built-in variable is unknown"), Ok)
    }

    /// `gl_in` or `gl_out`, in the stages that have it.
    pub(super) fn vertices(&self, class: StorageClass) -> Option<&'static str> {
        match (class, self.stage) {
            (StorageClass::Input, Stage::TessControl | Stage::TessEvaluation | Stage::Geometry) => Some("gl_in"),
            (StorageClass::Output, Stage::TessControl) => Some("gl_out"),
            _ => None,
        }
    }

    /// Takes an input or an output that is a built-in or a block of them; false for any other.
    pub(super) fn builtin_variable(&mut self, id: Id, pointer: Id, is_mentioned: bool) -> Written<bool> {
        let (class, mut ty) = self.pointer(pointer)?;
        let (innermost, vertices) = (self.ty(ty)?.innermost, self.vertices(class));
        if let Shape::Struct { members, .. } = self.ty(innermost)?.shape.clone()
            && self.is_decorated(Target::member(innermost, 0), Decoration::BuiltIn)
        {
            let value = Value { origin: Origin::BuiltinBlock(id), ..Value::new(vertices.unwrap_or(""), pointer) };
            self.set_value(id, value)?;
            self.spend(members.len())?;
            for (member, &ty) in (0..).map(|position| Target::member(innermost, position)).zip(members.iter()) {
                if self.capture_offset(member).is_some() {
                    self.use_builtin(id, member, ty)?;
                }
            }
            return Ok(true);
        } else if !self.is_decorated(id, Decoration::BuiltIn) {
            return Ok(false);
        }
        let builtin = self.builtin_of(id.into())?;
        let value = match (vertices.filter(|_| is_per_vertex(builtin)), &self.ty(ty)?.shape) {
            (Some(vertices), &Shape::Array { element, .. }) => {
                ty = element;
                Value { origin: Origin::Vertices(builtin), ..Value::new(vertices, pointer) }
            }
            _ => Value { origin: Origin::Builtin, ..Value::new(self.builtin_name(builtin, class)?, pointer) },
        };
        self.set_value(id, value)?;
        if is_mentioned || self.capture_offset(id.into()).is_some() {
            self.use_builtin(id, id.into(), ty)?;
        }
        Ok(true)
    }

    /// Gives the name of `target`, which is `variable` or a member of it, and is of this type for each vertex.
    pub(super) fn use_builtin(&mut self, variable: Id, target: Target, ty: Id) -> Written<&'static str> {
        let (builtin, (class, _)) = (self.builtin_of(target)?, self.pointer(self.value(variable)?.ty)?);
        let name = self.builtin_name(builtin, class)?;
        if is_per_vertex(builtin) {
            let offset = self.capture_offset(target);
            let buffer =
                self.decoration(target, Decoration::XfbBuffer).or(self.decoration(variable, Decoration::XfbBuffer));
            let layout = layout(&[], &[("xfb_buffer", offset.and(buffer)), ("xfb_offset", offset)]);
            let declaration = format!("{layout}{}{} {name};", self.qualifiers(target), self.ty(ty)?.name());
            let Redeclarations { inputs, outputs } = &mut self.redeclarations;
            if class == StorageClass::Input { inputs } else { outputs }.insert(name, declaration);
        }
        Ok(name)
    }

    pub(super) fn redeclare_builtins(&mut self) -> Written {
        let Redeclarations { inputs, outputs } = std::mem::take(&mut self.redeclarations);
        for (class, storage, members) in [(StorageClass::Input, "in", inputs), (StorageClass::Output, "out", outputs)] {
            let members: Vec<String> = members.into_values().collect();
            if self.stage == Stage::Fragment {
                members.iter().try_for_each(|member| self.line(format_args!("{storage} {member}")))?;
            } else if !members.is_empty() {
                let instance = self.vertices(class).map(|name| format!("{name}[]")).unwrap_or_default();
                self.line(format_args!("{storage} gl_PerVertex {{\n{}\n}} {instance};", members.join("\n")))?;
            }
        }
        Ok(())
    }
}
