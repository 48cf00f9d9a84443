//! The sections of a `.shader_test` file.

use anyhow::{Context, Result, bail};
use glslate::{CompileOptions, Dialect, Shader, Stage};

use super::{counts, float, words};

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
        let mut file = Self { version: 110, size: [250, 250], shaders: Vec::new(), commands: String::new() };
        for (title, body) in sections {
            match title {
                "require" => body.lines().try_for_each(|line| file.require(&words(line)))?,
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
}
