//! Transform feedback: which outputs are recorded, and where.

use super::locations::{self, Locations};
use super::{CapturePlan, EsslForm, LinkedStage, Linker};
use crate::arena::Id;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::leniency::Leniency;
use crate::glsl::names::Symbol;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Member, Type};
use crate::names;
use crate::reflect::{Capture, DataType};
use crate::{CaptureMode, limits};

/// An output, or a part of one.
#[derive(Clone)]
struct Target {
    global: Id<Global>,
    path: Vec<u32>,
    ty: Type,
}

impl Target {
    fn part(mut self, stage: &LinkedStage, index: u32) -> Self {
        self.ty = stage.types.part(self.ty, index);
        self.path.push(index);
        self
    }

    fn member(self, stage: &LinkedStage, name: &str) -> Option<Self> {
        let index = stage.types.members(self.ty).iter().position(|member| &stage.module.names[member.name] == name)?;
        Some(self.part(stage, index as u32))
    }

    /// Where each of its scalars, vectors or matrices starts, counted from the whole variable's first location.
    fn locations(&self, stage: &LinkedStage) -> impl Iterator<Item = u32> + use<> {
        let (types, mut ty, mut first) = (&stage.types, stage.variables[self.global].ty, 0);
        for &index in &self.path {
            first += (0..index).map(|before| locations::count(types, types.part(ty, before))).sum::<u32>();
            ty = types.part(ty, index);
        }
        (first..first + locations::count(types, ty)).step_by(types.innermost(ty).columns().into())
    }

    /// `root`, then the subscripts and the member names as `spell` gives them.
    fn name(&self, stage: &LinkedStage, root: &str, spell: impl Fn(&str) -> String) -> String {
        let (mut name, mut ty) = (root.to_owned(), stage.variables[self.global].ty);
        for &index in &self.path {
            match stage.types.members(ty).get(index as usize) {
                Some(member) if name.is_empty() => name = spell(&stage.module.names[member.name]),
                Some(member) => name = format!("{name}.{}", spell(&stage.module.names[member.name])),
                None => name = format!("{name}[{index}]"),
            }
            ty = stage.types.part(ty, index);
        }
        name
    }
}

fn outputs(stage: &LinkedStage) -> impl Iterator<Item = (Target, &Global)> {
    let outputs = stage.module.globals.iter().filter(|(_, global)| global.storage == Storage::Out);
    outputs.map(|(id, global)| (Target { global: id, path: Vec::new(), ty: stage.variables[id].ty }, global))
}

/// Reads a name such as `Block[1].member[2]`.
fn find(stage: &LinkedStage, name: &str) -> Option<Target> {
    let split = |text: &'_ str| text.find(['.', '[']).unwrap_or(text.len());
    let (root, mut rest) = name.split_at(split(name));
    let mut target = outputs(stage).find_map(|(target, global)| match global.name {
        Symbol::EMPTY => target.member(stage, root),
        _ => (stage.module.link_name(global) == root).then_some(target),
    })?;
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix('.') {
            let (member, tail) = after.split_at(split(after));
            (target, rest) = (target.member(stage, member)?, tail);
        } else {
            let (digits, tail) = rest.strip_prefix('[')?.split_once(']')?;
            let index = digits
                .parse()
                .ok()
                .filter(|&index| Some(index) < stage.types.as_array(target.ty).and_then(|array| array.len))?;
            (target, rest) = (target.part(stage, index), tail);
        }
    }
    Some(target)
}

/// The parts that GL lists one by one: everything down to arrays of scalars, vectors or matrices.
fn leaves(stage: &LinkedStage, target: Target, found: &mut Vec<Target>) {
    if leaf_type(stage, target.ty).is_some() {
        return found.push(target);
    }
    for index in 0..stage.types.part_count(target.ty).unwrap_or(0) {
        leaves(stage, target.clone().part(stage, index), found);
    }
}

fn leaf_type(stage: &LinkedStage, ty: Type) -> Option<(DataType, u32)> {
    match stage.types.as_array(ty) {
        Some(array) => array.element.data_type().zip(array.len),
        None => Some((ty.data_type()?, 1)),
    }
}

/// An output, or each element of an array of blocks, since those go to one buffer after another.
fn by_buffer(stage: &LinkedStage, whole: Target, is_block: bool, found: &mut Vec<Target>) {
    match stage.types.as_array(whole.ty).filter(|_| is_block) {
        Some(array) => {
            for index in 0..array.len.unwrap_or(0) {
                if found.len() <= limits::CAPTURE_BUFFERS as usize {
                    by_buffer(stage, whole.clone().part(stage, index), is_block, found);
                }
            }
        }
        None => found.push(whole),
    }
}

/// What `xfb_offset` asks for, as a buffer, an offset and a target each; none if that is too much.
fn declared(stage: &LinkedStage) -> Option<Vec<(u32, u32, Target)>> {
    let (mut all, mut vectors) = (Vec::new(), 0);
    for (whole, global) in outputs(stage) {
        let members = stage.block_members(whole.global);
        if global.layout.xfb_offset.is_none() && members.iter().all(|member| member.layout.xfb_offset.is_none()) {
            continue;
        }
        let mut elements = Vec::new();
        by_buffer(stage, whole, !members.is_empty(), &mut elements);
        for (buffer, element) in (global.layout.xfb_buffer.unwrap_or(0)..).zip(elements) {
            let of_member =
                |(member, index): (&Member, u32)| (member.layout.xfb_offset, element.clone().part(stage, index));
            let mut parts: Vec<_> = members.iter().zip(0..).map(of_member).collect();
            parts.extend(members.is_empty().then_some((None, element)));
            let mut running = global.layout.xfb_offset;
            for (offset, part) in parts {
                let alignment = |ty| 4 * stage.types.words_a_scalar(ty);
                let following = running.map(|end| end.next_multiple_of(alignment(part.ty)));
                let Some(mut offset) = offset.or(following) else { continue };
                vectors += stage.types.tally(part.ty).vectors;
                if vectors > limits::CAPTURED_VECTORS {
                    return None;
                }
                let mut found = Vec::new();
                leaves(stage, part, &mut found);
                for (position, leaf) in found.into_iter().enumerate() {
                    // The first keeps a misaligned offset, to be refused for it.
                    let start = if position == 0 { offset } else { offset.next_multiple_of(alignment(leaf.ty)) };
                    offset = start + 4 * stage.types.components(leaf.ty) as u32;
                    all.push((buffer, start, leaf));
                }
                running = running.map(|_| offset);
            }
        }
    }
    all.sort_by_key(|&(buffer, offset, _)| (buffer, offset));
    Some(all)
}

impl Linker<'_> {
    pub(super) fn plan_captures(&mut self, index: usize) {
        let Some(in_shader) = declared(&self.stages[index]) else { return self.too_many_captures() };
        self.check_declared_strides(index, &in_shader);
        if in_shader.is_empty() {
            return self.plan_named_captures(index);
        }
        if in_shader.iter().any(|&(buffer, ..)| buffer >= limits::CAPTURE_BUFFERS) {
            return self
                .report
                .error(None, format_args!("transform feedback has only {} buffers", limits::CAPTURE_BUFFERS));
        }
        for (buffer, offset, target) in in_shader {
            let stage = &self.stages[index];
            let is_anonymous = stage.module.globals[target.global].name == Symbol::EMPTY;
            let name = target.name(stage, if is_anonymous { "" } else { stage.name(target.global) }, str::to_owned);
            match offset.checked_sub(*self.stride(buffer)) {
                Some(_) if offset.is_multiple_of(4) => *self.stride(buffer) = offset,
                _ => self
                    .report
                    .error(None, format_args!("the `xfb_offset` of `{name}` is misaligned or overlaps another")),
            }
            self.add_capture(index, name, target, buffer);
        }
        for (buffer, declared) in (0..).zip(self.stages[index].module.layout.xfb_strides) {
            match declared.filter(|_| self.reflection.captures.iter().any(|capture| capture.buffer == buffer)) {
                Some(stride) if stride >= *self.stride(buffer) && stride.is_multiple_of(4) => {
                    *self.stride(buffer) = stride
                }
                Some(_) => self
                    .report
                    .error(None, format_args!("the `xfb_stride` of buffer {buffer} is misaligned or too small")),
                None => {}
            }
        }
    }

    /// The shader's own layout may rely only on `gl_MaxTransformFeedbackInterleavedComponents`.
    fn check_declared_strides(&mut self, index: usize, in_shader: &[(u32, u32, Target)]) {
        let (stage, most) = (&self.stages[index], 4 * limits::CAPTURED_COMPONENTS);
        let end = |(_, offset, target): &(u32, u32, Target)| offset + 4 * stage.types.components(target.ty) as u32;
        if stage
            .module
            .layout
            .xfb_strides
            .into_iter()
            .flatten()
            .chain(in_shader.iter().map(end))
            .any(|bytes| bytes > most)
        {
            let message = format_args!("a vertex takes more than {most} bytes of a transform feedback buffer");
            self.report.lenient(Leniency::LooseLayout, None, message);
        }
    }

    fn too_many_captures(&mut self) {
        let most = limits::CAPTURED_VECTORS;
        self.report.last_error(None, format_args!("transform feedback records more than {most} vectors"));
    }

    /// The bytes so far of one vertex in a buffer.
    fn stride(&mut self, buffer: u32) -> &mut u32 {
        let strides = &mut self.reflection.capture_strides;
        strides.resize(strides.len().max(buffer as usize + 1), 0);
        &mut strides[buffer as usize]
    }

    fn plan_named_captures(&mut self, index: usize) {
        let interleaved = self.options.capture_mode == CaptureMode::Interleaved;
        let mut buffer = 0;
        for name in &self.options.captures {
            let skipped = name
                .strip_prefix("gl_SkipComponents")
                .and_then(|count| count.parse().ok())
                .filter(|count| (1..=4).contains(count));
            if buffer == limits::CAPTURE_BUFFERS {
                return self.report.error(None, format_args!("transform feedback has only {buffer} buffers"));
            }
            if interleaved && (name == "gl_NextBuffer" || skipped.is_some()) {
                let (offset, len) = (*self.stride(buffer), skipped.unwrap_or(0));
                self.reflection.captures.push(Capture { name: name.clone(), ty: None, len, buffer, offset, stream: 0 });
                *self.stride(buffer) += 4 * len;
                buffer += u32::from(skipped.is_none());
                continue;
            }
            match find(&self.stages[index], name) {
                Some(target) => self.add_capture(index, name.clone(), target, buffer),
                None => {
                    self.report.error(None, format_args!("transform feedback names `{name}`, which is not an output"))
                }
            }
            buffer += u32::from(!interleaved);
        }
    }

    fn add_capture(&mut self, index: usize, name: String, target: Target, buffer: u32) {
        let offset = *self.stride(buffer);
        let stage = &mut self.stages[index];
        let Some((ty, len)) = leaf_type(stage, target.ty) else {
            return self
                .report
                .error(None, format_args!("transform feedback must name the members of `{name}` one by one"));
        };
        if u64::from(len) > limits::CAPTURED_VECTORS || stage.captures.len() as u64 >= limits::CAPTURED_VECTORS {
            return self.too_many_captures();
        }
        let overlaps = |other: &CapturePlan| {
            other.global == target.global && other.path.iter().zip(&target.path).all(|(a, b)| a == b)
        };
        if stage.captures.iter().any(overlaps) {
            return self.report.error(None, format_args!("transform feedback names `{name}` twice"));
        }
        stage.variables[target.global].is_written = true;
        stage.captures.push(CapturePlan {
            global: target.global,
            path: target.path,
            buffer,
            offset,
            copy_location: None,
        });
        self.reflection.captures.push(Capture { name, ty: Some(ty), len, buffer, offset, stream: 0 });
        *self.stride(buffer) += 4 * ty.words() * len;
    }

    /// Names the captures for ESSL and places their copies for Vulkan, once the outputs have their slots.
    pub(super) fn finish_captures(&mut self, index: usize, locations: &mut Locations) {
        let stage = &mut self.stages[index];
        if !stage.feeds_rasterizer {
            return;
        }
        let mut plans = 0..;
        for capture in &self.reflection.captures {
            let Some(position) = capture.ty.and_then(|_| plans.next()) else {
                self.essl_captures.push(capture.name.clone());
                continue;
            };
            let plan = &stage.captures[position];
            let (global, variable) = (&stage.module.globals[plan.global], &stage.variables[plan.global]);
            let whole = Target { global: plan.global, path: Vec::new(), ty: variable.ty };
            let target = plan.path.iter().fold(whole, |target, &index| target.part(stage, index));
            let root = variable.slot.as_ref().map_or(stage.name(plan.global), |slot| &slot.name);
            match variable.slot.as_ref().filter(|slot| slot.essl_form == EsslForm::Split) {
                Some(slot) => {
                    self.essl_captures.extend(target.locations(stage).map(|location| slot.part_name(location)))
                }
                None if global.builtin == Some(BuiltinVariable::System(spirv::BuiltIn::ViewportIndex)) => {
                    self.essl_captures.push(names::VIEWPORT_INDEX.to_owned())
                }
                None => {
                    self.essl_captures.push(target.name(stage, root, |member| names::identifier(member).into_owned()))
                }
            }
            let is_member = plan.path.len() == 1 && stage.module.block_name(global).is_some();
            let shares_buffer =
                stage.captures.iter().all(|other| other.global != plan.global || other.buffer == plan.buffer);
            // A system value may be adjusted for Vulkan after GL would have recorded it.
            let is_system = matches!(global.builtin, Some(BuiltinVariable::System(_)));
            if is_system || !(plan.path.is_empty() || is_member && shares_buffer) {
                stage.captures[position].copy_location =
                    Some(locations.allocate(locations::count(&stage.types, target.ty)));
            }
        }
    }
}
