//! A vertex and a fragment shader, often with a geometry shader between them, that pass random varyings along.
//!
//! Every scalar is a whole number at each pixel's centre. Each stage adds texels to some, and the fragment shader hashes
//! those that it reads.

use std::fmt::Write;
use std::rc::Rc;

use fastrand::Rng;

use crate::run::{Program, TEXELS, WIDTH, Work, texel};
use crate::types::{Scalar, Type};

const HEAD: &str = "#version 430
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_vote : enable
layout(binding = 0) uniform sampler2D fractions;
layout(binding = 1) uniform isampler2D integers;
layout(binding = 2) uniform usampler2D naturals;
uniform int zero;
";

/// One triangle covers the row. `column` is the pixel whose centre a vertex would be.
const POSITION: &str = "float x = gl_VertexID == 1 ? 3.0 : -1.0, column = x * 2.0 + 1.5;
gl_Position = vec4(x, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0) * 2.0;
";

const HASH_FACTOR: u32 = 16_777_619;
/// Mali-G52 has 64 components into a geometry shader, and 124 into a fragment shader. Each manner may waste three.
const MOST_WORDS: [usize; 2] = [100, 56];

struct Varying {
    ty: Type,
    qualifiers: &'static str,
    /// Of each scalar: its value in the first pixel, and what it gains with each further one.
    values: Vec<[i32; 2]>,
}

struct Generator {
    random: Rng,
    structs: String,
    varyings: Vec<Varying>,
    has_block: bool,
}

fn constructor(ty: &Type, scalars: &mut impl Iterator<Item = i32>) -> String {
    let parts: Vec<_> = ty.parts().iter().map(|part| constructor(part, scalars)).collect();
    let arguments = if parts.is_empty() { scalars.next().unwrap().to_string() } else { parts.join(", ") };
    format!("{ty}({arguments})")
}

fn name_of(scalar: Scalar) -> Type {
    Type::Vector(scalar, 1)
}

impl Generator {
    fn any_type(&mut self, depth: u32) -> Type {
        let scalar = [Scalar::Int, Scalar::Uint, Scalar::Float, Scalar::Float, Scalar::Float][self.random.usize(..5)];
        match self.random.u32(..if depth == 0 { 5 } else { 10 }) {
            0..2 => Type::Vector(scalar, 1),
            2..4 => Type::Vector(scalar, self.random.usize(2..=4)),
            4 => Type::Matrix { columns: self.random.usize(2..=4), rows: self.random.usize(2..=4) },
            5..9 => Type::Array(Rc::new(self.any_type(depth - 1)), self.random.usize(1..=9)),
            _ => {
                let members: Rc<[Type]> = (0..self.random.u32(1..=3)).map(|_| self.any_type(depth - 1)).collect();
                let list: String = members.iter().enumerate().map(|(index, ty)| format!("{ty} m{index}; ")).collect();
                let ty = Type::Struct { number: self.structs.lines().count(), members };
                writeln!(self.structs, "struct {ty} {{ {list}}};").unwrap();
                ty
            }
        }
    }

    fn choose_varyings(&mut self, most_words: usize) {
        let mut room = if self.random.bool() { most_words } else { self.random.usize(4..most_words) };
        for _ in 0..40 {
            let ty = self.any_type(2);
            let Some(rest) = room.checked_sub(ty.words()) else { continue };
            room = rest;
            let manners = ["", "", "smooth", "flat", "noperspective", "centroid", "noperspective centroid"];
            let is_real = ty.scalars_of("").iter().all(|scalar| scalar.0 == Scalar::Float);
            let qualifiers = if is_real { manners[self.random.usize(..manners.len())] } else { "flat" };
            self.varyings.push(Varying { values: vec![[0; 2]; ty.words()], ty, qualifiers });
        }
    }

    /// A loose varying's name starts with `prefix`, and a block's instance is named so.
    fn declare(&self, storage: &str, prefix: &str, vertices: &str) -> String {
        let lines = |name: &dyn Fn(usize) -> String| -> String {
            let line =
                |(index, own): (usize, &Varying)| format!("{} {storage} {} {};\n", own.qualifiers, own.ty, name(index));
            self.varyings.iter().enumerate().map(line).collect()
        };
        if self.has_block {
            format!("{storage} Block_{prefix} {{\n{}}} {prefix}{vertices};\n", lines(&|index| format!("v{index}")))
        } else {
            lines(&|index| format!("{prefix}{index}{vertices}"))
        }
    }

    fn path(&self, prefix: &str, index: usize, vertex: &str) -> String {
        if self.has_block { format!("{prefix}{vertex}.v{index}") } else { format!("{prefix}{index}{vertex}") }
    }

    /// An `int` that is not known before the shader runs, with its value.
    fn term(&mut self) -> (String, i32) {
        let (x, unit) = (self.random.usize(..TEXELS), self.random.usize(..3));
        let sampler = ["fractions", "integers", "naturals"][unit];
        let lookup = match self.random.u32(..8) {
            0 => format!("texelFetch({sampler}, ivec2({x}, zero), 0).r"),
            1 => format!("textureLod({sampler}, vec2({x}.5 / {TEXELS}.0, 0.5), 0.0).r"),
            _ => return (format!("(zero + {x})"), x as i32),
        };
        let number = if unit == 0 { format!("int(round({lookup} * 255.0))") } else { format!("int({lookup})") };
        // All invocations have the same number, so these give it back.
        let text = match self.random.u32(..8) {
            0 => format!("subgroupBroadcastFirst({number})"),
            1 => format!("subgroupMax({number})"),
            2 => format!("(subgroupAllEqual({number}) ? {number} : -1)"),
            _ => number,
        };
        (text, if unit == 1 { texel(unit, x).cast_signed().into() } else { texel(unit, x).into() })
    }

    fn vertex(&mut self) -> String {
        let mut body = POSITION.to_owned();
        for index in 0..self.varyings.len() {
            let (path, ty) = (self.path("a", index, ""), self.varyings[index].ty.clone());
            if self.random.u32(..6) == 0 {
                self.varyings[index].values.fill_with(|| [self.random.i32(0..100), 0]);
                let value = constructor(&ty, &mut self.varyings[index].values.iter().map(|value| value[0]));
                writeln!(body, "{path} = {value};").unwrap();
                continue;
            }
            for (position, (scalar, path)) in ty.scalars_of(&path).into_iter().enumerate() {
                let ((text, value), slope) = (self.term(), self.random.i32(0..4));
                // The last vertex provokes.
                let is_flat = self.varyings[index].qualifiers == "flat";
                let variable = if is_flat { "gl_VertexID" } else { "column" };
                writeln!(body, "{path} = {}({text} + {slope} * {variable});", name_of(scalar)).unwrap();
                self.varyings[index].values[position] = if is_flat { [value + 2 * slope, 0] } else { [value, slope] };
            }
        }
        format!("{HEAD}{}{}void main() {{\n{body}}}\n", self.structs, self.declare("out", "a", ""))
    }

    fn geometry(&mut self) -> String {
        let mut body = "gl_Position = gl_in[i].gl_Position;\n".to_owned();
        for index in 0..self.varyings.len() {
            let path = self.path("b", index, "");
            writeln!(body, "{path} = {};", self.path("a", index, "[i]")).unwrap();
            let mut scalars = self.varyings[index].ty.scalars_of(&path);
            let (position, (text, value)) = (self.random.usize(..scalars.len()), self.term());
            let (scalar, path) = scalars.swap_remove(position);
            writeln!(body, "{path} += {}({text});", name_of(scalar)).unwrap();
            self.varyings[index].values[position][0] += value;
        }
        format!(
            "{HEAD}layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;\n{}{}{}\
             void main() {{ for (int i = 0; i < 3; i++) {{\n{body}EmitVertex();\n}} }}\n",
            self.structs,
            self.declare("in", "a", "[]"),
            self.declare("out", "b", ""),
        )
    }

    fn fragment(&mut self, prefix: &str) -> (String, Vec<u32>) {
        let (first, value) = self.term();
        let (mut body, mut hashes) =
            (format!("hash = uint({first}) + 1u;\n"), vec![(value + 1).cast_unsigned(); WIDTH]);
        for index in 0..self.varyings.len() {
            let (share_read, is_dynamic) = (self.random.u32(0..8), self.random.bool());
            let scalars = self.varyings[index].ty.scalars_of(&self.path(prefix, index, ""));
            for ((scalar, path), &[first, slope]) in scalars.into_iter().zip(&self.varyings[index].values) {
                if self.random.u32(..4) >= share_read {
                    continue;
                }
                let path = if is_dynamic { path.replacen('[', "[zero + ", 1) } else { path };
                let number = if scalar == Scalar::Float { format!("int(round({path}))") } else { path };
                writeln!(body, "hash = hash * {HASH_FACTOR}u + uint({number});").unwrap();
                for (hash, column) in hashes.iter_mut().zip(0..) {
                    *hash = hash.wrapping_mul(HASH_FACTOR).wrapping_add_signed(first + slope * column);
                }
            }
        }
        let inputs = self.declare("in", prefix, "");
        (format!("{HEAD}{}{inputs}out uint hash;\nvoid main() {{\n{body}}}\n", self.structs), hashes)
    }
}

pub fn generate(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let (has_geometry, has_block) = (random.u32(..3) == 0, random.u32(..3) == 0);
    let mut generator = Generator { random, structs: String::new(), varyings: Vec::new(), has_block };
    generator.choose_varyings(MOST_WORDS[usize::from(has_geometry)]);
    let mut stages = vec![(glow::VERTEX_SHADER, generator.vertex())];
    stages.extend(has_geometry.then(|| (glow::GEOMETRY_SHADER, generator.geometry())));
    let (fragment, expected) = generator.fragment(if has_geometry { "b" } else { "a" });
    stages.push((glow::FRAGMENT_SHADER, fragment));
    Program { stages, work: Work::Triangle, expected }
}
