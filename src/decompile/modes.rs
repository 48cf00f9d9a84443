//! The start of the shader, and the layouts that stand for execution modes.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, Op};

use super::{Writer, Written, refuse, unsupported};
use crate::Stage;
use crate::spirv::{Id, Section};

impl<'a> Writer<'a> {
    /// The entry point's modes, each with its operands.
    fn modes(&self) -> impl Iterator<Item = (Option<Mode>, &'a [u32])> + use<'a> {
        let function = self.entry.function.0;
        self.module.section(Section::Entries).filter_map(move |(_, instruction)| {
            let (&[subject, mode], operands) = instruction.operands.split_first_chunk()?;
            let is_mode = matches!(instruction.op, Op::ExecutionMode | Op::ExecutionModeId);
            (is_mode && subject == function).then(|| (Mode::from_u32(mode), operands))
        })
    }

    pub(super) fn header(&mut self) -> Written {
        self.line("#version 460\n#pragma glslate spirv")?;
        let mut capabilities = self.module.section(Section::Capabilities);
        if capabilities.any(|(_, capability)| capability.operands.first() == Some(&(Capability::Int64 as u32))) {
            self.line("#extension GL_ARB_gpu_shader_int64 : require")?;
        }
        let mut frag_coord = Vec::new();
        for (mode, operands) in self.modes() {
            match mode {
                Some(Mode::OriginUpperLeft) => frag_coord.push("origin_upper_left"),
                Some(Mode::PixelCenterInteger) => frag_coord.push("pixel_center_integer"),
                Some(Mode::Xfb) => self.captures = true,
                Some(Mode::OriginLowerLeft | Mode::DepthReplacing | Mode::LocalSize | Mode::LocalSizeId) => {}
                Some(mode) => self.mode(mode, operands.first().copied().unwrap_or(0))?,
                None => return refuse("an execution mode is unknown"),
            }
        }
        if !frag_coord.is_empty() {
            self.line(format_args!("layout({}) in vec4 gl_FragCoord;", frag_coord.join(", ")))?;
        }
        Ok(())
    }

    fn mode(&mut self, mode: Mode, count: u32) -> Written {
        let (qualifier, subject) = match mode {
            Mode::OutputVertices if self.stage == Stage::TessEvaluation => return Ok(()),
            Mode::OutputVertices if self.stage == Stage::TessControl => (format!("vertices = {count}"), "out"),
            Mode::OutputVertices => (format!("max_vertices = {count}"), "out"),
            Mode::Invocations => (format!("invocations = {count}"), "in"),
            // SPIR-V lets either tessellation stage set up the tessellator, and GL only the later one.
            _ if self.stage == Stage::TessControl => return Ok(()),
            _ => flag(mode).map(|(qualifier, subject)| (qualifier.to_owned(), subject))?,
        };
        self.line(format_args!("layout({qualifier}) {subject};"))
    }

    /// It comes after the constants, since those may give it.
    pub(super) fn work_group_size(&mut self) -> Written {
        let mut size = None;
        for (mode, operands) in self.modes() {
            match (mode, operands) {
                (Some(Mode::LocalSize), &[x, y, z]) => size = Some([x, y, z].map(|side| side.to_string())),
                (Some(Mode::LocalSizeId), &[x, y, z]) => {
                    size = Some([self.text(Id(x))?, self.text(Id(y))?, self.text(Id(z))?].map(|side| side.to_string()));
                }
                _ => {}
            }
        }
        let mut globals = self.module.section(Section::Globals).filter_map(|(_, global)| global.result);
        let builtin =
            globals.find(|&id| self.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32));
        if let Some(constant) = builtin.and_then(|id| self.values.get(&id)) {
            size = Some(["x", "y", "z"].map(|side| format!("{}.{side}", constant.text)));
        }
        match size.filter(|_| self.stage == Stage::Compute) {
            Some([x, y, z]) => {
                self.line(format_args!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"))
            }
            None => Ok(()),
        }
    }
}

/// A mode without operands, as a qualifier and what that is said of.
fn flag(mode: Mode) -> Written<(&'static str, &'static str)> {
    const DEPTH: &str = "out float gl_FragDepth";
    Ok(match mode {
        Mode::SpacingEqual => ("equal_spacing", "in"),
        Mode::SpacingFractionalEven => ("fractional_even_spacing", "in"),
        Mode::SpacingFractionalOdd => ("fractional_odd_spacing", "in"),
        Mode::VertexOrderCw => ("cw", "in"),
        Mode::VertexOrderCcw => ("ccw", "in"),
        Mode::PointMode => ("point_mode", "in"),
        Mode::EarlyFragmentTests => ("early_fragment_tests", "in"),
        Mode::InputPoints => ("points", "in"),
        Mode::InputLines => ("lines", "in"),
        Mode::InputLinesAdjacency => ("lines_adjacency", "in"),
        Mode::Triangles => ("triangles", "in"),
        Mode::InputTrianglesAdjacency => ("triangles_adjacency", "in"),
        Mode::Quads => ("quads", "in"),
        Mode::Isolines => ("isolines", "in"),
        Mode::OutputPoints => ("points", "out"),
        Mode::OutputLineStrip => ("line_strip", "out"),
        Mode::OutputTriangleStrip => ("triangle_strip", "out"),
        Mode::DepthGreater => ("depth_greater", DEPTH),
        Mode::DepthLess => ("depth_less", DEPTH),
        Mode::DepthUnchanged => ("depth_unchanged", DEPTH),
        _ => return unsupported(mode),
    })
}
