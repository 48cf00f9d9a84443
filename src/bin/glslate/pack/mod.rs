//! OptiFine and Iris shader packs: which files are programs, and what a loader does before it compiles them.

mod include;
mod loader;
mod properties;
mod store;

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glslate::Stage;

pub use include::SourceMap;
pub use loader::compile;

use crate::files::{folder_of, is_hidden};
use crate::message::Message;
use crate::settings::Define;
use properties::Properties;
use store::Store;

const SHADERS_FOLDER: &str = "shaders";
const PROPERTIES_FILE: &str = "shaders.properties";

/// Why a loader would leave a program uncompiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    SwitchedOff,
    UnknownName,
}

impl fmt::Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SwitchedOff => "shaders.properties switches it off",
            Self::UnknownName => "Iris loads no program of this name",
        })
    }
}

/// A shader pack. Its paths start at the `shaders` folder.
pub struct Pack {
    store: Store,
    /// Sorted by path.
    shaders: Vec<(Stage, PathBuf)>,
    properties: Properties,
    feature_macros: Vec<Define>,
    switched_off: OnceLock<HashSet<PathBuf>>,
}

impl Pack {
    /// The pack that `folder` is, or is the `shaders` folder of.
    pub fn in_folder(folder: &Path) -> anyhow::Result<Option<Self>> {
        let inner = folder.join(SHADERS_FOLDER);
        match Self::in_shaders_folder(&inner)? {
            Some(pack) => Ok(Some(pack)),
            None => Self::in_shaders_folder(folder),
        }
    }

    fn in_shaders_folder(folder: &Path) -> anyhow::Result<Option<Self>> {
        // `.` and `..` do not tell their names.
        let resolved = if folder.file_name().is_some() { folder } else { &folder.canonicalize()? };
        if resolved.ends_with(SHADERS_FOLDER) && folder.is_dir() || folder.join(PROPERTIES_FILE).is_file() {
            return Ok(Self::open(Store::folder(folder)?));
        }
        Ok(None)
    }

    /// The pack at the top of a zip, or in a folder at its top.
    pub fn in_zip(path: &Path) -> anyhow::Result<Option<Self>> {
        Ok(Store::zip(path)?.and_then(Self::open))
    }

    /// The pack that has all of `files` among its shaders, and their paths in it.
    pub fn around(files: &[(Stage, PathBuf)]) -> Option<(Self, Vec<(Stage, PathBuf)>)> {
        let first = &files.first()?.1;
        loader::stage_of(first)?;
        let folder = folder_of(first);
        let above = folder.parent().filter(|parent| parent.file_name().is_some());
        [folder, above.unwrap_or(&folder.join(".."))].into_iter().find_map(|root| {
            let pack = Self::in_shaders_folder(root).ok()??;
            let root = root.canonicalize().ok()?;
            let in_pack = |(stage, path): &(Stage, PathBuf)| {
                let shader = (*stage, path.canonicalize().ok()?.strip_prefix(&root).ok()?.to_owned());
                pack.shaders.contains(&shader).then_some(shader)
            };
            let shaders = files.iter().map(in_pack).collect::<Option<_>>()?;
            Some((pack, shaders))
        })
    }

    fn open(store: Store) -> Option<Self> {
        let dimensions = Properties::read(&store, "dimension.properties");
        let named: HashSet<&str> = dimensions.keys().filter_map(|key| key.strip_prefix("dimension.")).collect();
        let is_dimension = |folder: &str| {
            let numbered = folder.strip_prefix("world").is_some_and(|number| number.parse::<i32>().is_ok());
            folder.is_empty() || numbered || named.contains(folder)
        };
        let as_shader = |path: PathBuf| {
            let wanted = is_dimension(path.parent()?.to_str()?) && !is_hidden(path.file_name()?);
            Some((loader::stage_of(&path).filter(|_| wanted)?, path))
        };
        let shaders: Vec<_> = store.top_two_levels().into_iter().filter_map(as_shader).collect();

        // Any game may have a `shaders` folder with a `shadow.vsh` in it.
        let properties = Properties::read(&store, PROPERTIES_FILE);
        let is_evidence = |name: &str| properties.exist() || loader::loads(name) && name != "shadow";
        let is_pack = shaders.iter().any(|(_, path)| is_evidence(program_name(path)));
        let feature_macros = loader::feature_macros(&properties);
        is_pack.then(|| Self { store, shaders, properties, feature_macros, switched_off: OnceLock::new() })
    }

    /// The stage files of the `shaders` folder and of every dimension's folder.
    pub fn shaders(&self) -> &[(Stage, PathBuf)] {
        &self.shaders
    }

    /// Reads the files of some shaders. Done in a fixed order, it settles which of them the pack's size limit refuses.
    pub fn read_ahead(&self, shaders: &[(Stage, PathBuf)]) {
        for (_, shader) in shaders {
            // The store remembers what it could not read, so a fault is told when the shader is assembled again.
            drop(self.assemble(shader, &[]));
        }
    }

    /// Resolves a shader's includes. An option that is among `defines` loses its own `#define`.
    pub fn assemble(&self, shader: &Path, defines: &[Define]) -> Result<SourceMap, Message> {
        include::assemble(&self.store, shader, defines)
    }

    /// The macros that a loader defines for `shader`.
    pub fn standard_macros(&self, shader: &Path) -> Vec<Define> {
        loader::standard_macros(program_name(shader), &self.feature_macros)
    }

    /// The vertex shader that a loader adds to `program` if the pack has only its fragment shader.
    pub fn missing_vertex_shader(&self, program: &[(Stage, PathBuf)]) -> Option<&'static str> {
        let [(Stage::Fragment, path)] = program else { return None };
        let vertex = path.with_extension("vsh");
        let has_one = self.shaders.binary_search_by_key(&&vertex, |(_, path)| path).is_ok();
        (!has_one).then_some(loader::FIXED_FUNCTION_VERTEX_SHADER)
    }

    /// Why a loader would not compile the program that `shader` belongs to, if it would not.
    pub fn unused(&self, shader: &Path, defines: &[Define]) -> Option<Unused> {
        if !loader::loads(program_name(shader)) {
            return Some(Unused::UnknownName);
        }
        let switched_off = self.switched_off.get_or_init(|| {
            // Options are declared in the files that programs include, so read them all.
            self.read_ahead(&self.shaders);
            let macros = loader::standard_macros("", &self.feature_macros);
            self.properties.switched_off_programs(&self.store.files_read(), defines, &macros)
        });
        switched_off.contains(&shader.with_extension("")).then_some(Unused::SwitchedOff)
    }
}

fn program_name(shader: &Path) -> &str {
    shader.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
