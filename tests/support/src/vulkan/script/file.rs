//! The sections of a `.shader_test` file.

use anyhow::{Context, Result, bail, ensure};
use glslate::reflect::Reflection;
use glslate::{CompileOptions, Dialect, Shader, Stage};

use super::{bits, counts, float, words};
use crate::vulkan::gl::{Column, Vertices};

const PASSTHROUGH: &str = "#if __VERSION__ < 130
#define in attribute
#endif
in vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

pub struct File {
    /// For the shaders that have no `#version` of their own.
    version: u32,
    pub size: [u32; 2],
    pub shaders: Vec<(Stage, String)>,
    vertex_data: String,
    pub commands: String,
}

impl File {
    /// Requirements other than the version and the size are not checked: a test that needs more simply fails.
    pub fn parse(text: &str) -> Result<Self> {
        let mut sections: Vec<(&str, String)> = Vec::new();
        for line in text.lines() {
            match (line.strip_prefix('[').and_then(|rest| rest.split_once(']')), sections.last_mut()) {
                (Some((title, _)), _) => sections.push((title, String::new())),
                (None, Some((_, body))) => body.extend([line, "\n"]),
                (None, None) => {}
            }
        }
        let mut file = Self {
            version: 110,
            size: [250, 250],
            shaders: Vec::new(),
            vertex_data: String::new(),
            commands: String::new(),
        };
        for (title, body) in sections {
            match title {
                "require" => body.lines().try_for_each(|line| file.require(&words(line)))?,
                "vertex data" => file.vertex_data = body,
                "test" => file.commands += &body,
                "vertex shader passthrough" => file.shaders.push((Stage::Vertex, PASSTHROUGH.to_owned())),
                _ => match Stage::ALL.iter().find(|stage| format!("{stage} shader") == title) {
                    Some(&stage) => file.shaders.push((stage, body)),
                    None => bail!("the runner lacks the section [{title}]"),
                },
            }
        }
        Ok(file)
    }

    fn require(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["GLSL", ">=", version, ..] => self.version = (float(version)? * 100.0).round() as u32,
            ["SIZE", ref size @ ..] => self.size = counts(size)?,
            _ => {}
        }
        Ok(())
    }

    pub fn compile(&self, dialect: Dialect) -> Result<Vec<Shader>> {
        let compile = |(stage, source): &(Stage, String)| {
            let version =
                if source.contains("#version ") { String::new() } else { format!("#version {}\n", self.version) };
            Shader::compile(*stage, version + source, &CompileOptions::default().dialect(dialect))
                .with_context(|| format!("compile {stage} shader"))
        };
        self.shaders.iter().map(compile).collect()
    }

    /// Each heading is `name/type/size`, where the size is a number or a GLSL type, and may end in `/column`.
    pub fn vertices(&self, reflection: &Reflection) -> Result<Vertices> {
        let mut rows = self.vertex_data.lines().map(words).filter(|row| !row.is_empty());
        let headings = rows.next().unwrap_or_default();
        let mut columns = Vec::new();
        for heading in &headings {
            let [name, ty @ ("float" | "int" | "uint"), size, ref column @ ..] =
                heading.split('/').collect::<Vec<_>>()[..]
            else {
                bail!("the runner lacks vertex data like `{heading}`");
            };
            let components = size.chars().last().and_then(|digit| digit.to_digit(10)).unwrap_or(1) as usize;
            let first = reflection.input_location(name).with_context(|| format!("`{name}` is not an active input"))?;
            let location = first + column.first().map_or(Ok(0), |column| column.parse())?;
            columns.push((ty, Column { location, components, words: Vec::new() }));
        }
        for row in rows {
            ensure!(row.len() >= columns.iter().map(|(_, column)| column.components).sum(), "a vertex is too short");
            let mut values = row.into_iter();
            for (ty, column) in &mut columns {
                for value in values.by_ref().take(column.components) {
                    column.words.push(bits(ty, value)?);
                }
            }
        }
        Ok(columns.into_iter().map(|(_, column)| column).collect())
    }
}
