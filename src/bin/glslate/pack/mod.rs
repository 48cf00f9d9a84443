//! OptiFine and Iris shader packs: which files are programs, and what a loader does before it compiles them.

mod choices;
mod include;
mod loader;
mod options;
mod profiles;
mod properties;
mod store;
mod varyings;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glslate::Stage;

pub use choices::{Choices, check as check_choices};
pub use include::SourceMap;
pub use loader::compile;
pub use options::PackOption;
pub use varyings::{Conversion, conversion};

use crate::files::{folder_of, is_hidden};
use crate::message::Message;
use crate::settings::{Define, SourceSettings};
use options::Options;
use profiles::Profile;
use properties::Properties;
use store::Store;

const SHADERS_FOLDER: &str = "shaders";
const PROPERTIES_FILE: &str = "shaders.properties";

/// Why a loader would leave a program uncompiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    SwitchedOff,
    UnknownName,
    OtherFolder,
    NoFragmentShader,
    NeedsDistantHorizons,
}

impl fmt::Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SwitchedOff => "shaders.properties switches it off",
            Self::UnknownName => "Iris loads no program of this name",
            Self::OtherFolder => "Iris takes no dimension's programs from this folder",
            Self::NoFragmentShader => "Iris loads no program that lacks a fragment shader",
            Self::NeedsDistantHorizons => {
                "Iris loads it only with Distant Horizons, for which give -D DISTANT_HORIZONS"
            }
        })
    }
}

/// A shader pack. Its paths start at the `shaders` folder.
pub struct Pack {
    store: Store,
    /// Sorted by path.
    shaders: Vec<(Stage, PathBuf)>,
    properties: Properties,
    own_macros: Vec<Define>,
    /// The folders whose programs Iris loads.
    loaded_folders: HashSet<PathBuf>,
    /// Where Iris would save a player's options.
    saved_settings: Option<PathBuf>,
    /// These three are found when they are first needed, since they take all of the pack's files.
    options: OnceLock<Options>,
    profiles: OnceLock<Vec<Profile>>,
    /// By profile.
    choices: Mutex<BTreeMap<Option<String>, Arc<Choices>>>,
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
            let outer = folder.canonicalize()?.parent().map(Path::to_owned);
            return Ok(Self::open(Store::folder(folder)?, outer.as_deref()));
        }
        Ok(None)
    }

    /// The pack at the top of a zip, or in a folder at its top.
    pub fn in_zip(path: &Path) -> anyhow::Result<Option<Self>> {
        Ok(Store::zip(path)?.and_then(|store| Self::open(store, Some(path))))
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

    /// `whole` is the zip, or the folder around the `shaders` folder.
    fn open(store: Store, whole: Option<&Path>) -> Option<Self> {
        let dimensions = Properties::read(&store, "dimension.properties");
        let named: HashSet<&str> = dimensions.entries().filter_map(|(key, _)| key.strip_prefix("dimension.")).collect();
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
        is_pack.then(|| Self {
            own_macros: loader::macros_of_pack(&properties),
            loaded_folders: loaded_folders(&dimensions, &shaders),
            saved_settings: whole.map(|path| path.with_added_extension("txt")),
            store,
            shaders,
            properties,
            options: OnceLock::new(),
            profiles: OnceLock::new(),
            choices: Mutex::default(),
        })
    }

    /// The stage files of the `shaders` folder and of every dimension's folder.
    pub fn shaders(&self) -> &[(Stage, PathBuf)] {
        &self.shaders
    }

    /// Reads the files of some shaders. Done in a fixed order, it settles which of them the pack's size limit refuses.
    pub fn read_ahead(&self, shaders: &[(Stage, PathBuf)]) {
        for (_, shader) in shaders {
            // The store remembers what it could not read, so a fault is told when the shader is assembled again.
            drop(self.assemble(shader, &Choices::default()));
        }
    }

    /// The `shaders` folder, as messages name it.
    pub fn shown_root(&self) -> &Path {
        self.store.shown_root()
    }

    pub fn options(&self) -> &Options {
        self.options.get_or_init(|| {
            self.read_ahead(&self.shaders);
            let mut files = self.store.files_read();
            files.retain(|file| file.path.extension().is_none_or(|extension| extension != "properties"));
            Options::of(&files)
        })
    }

    pub fn profiles(&self) -> &[Profile] {
        self.profiles.get_or_init(|| profiles::read(&self.properties, self.options()))
    }

    /// Whether every option is as the profile has it.
    pub fn is_current(&self, profile: &Profile, choices: &Choices) -> bool {
        profile.values.iter().all(|(name, value)| choices.value_of(&self.options().by_name[name]) == value)
    }

    /// In one run, the settings differ only in their profile.
    pub fn choices(&self, settings: &SourceSettings) -> Arc<Choices> {
        let mut known = self.choices.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(settings.profile.clone()).or_insert_with(|| Arc::new(self.choose(settings))).clone()
    }

    /// Resolves a shader's includes, and sets its options.
    pub fn assemble(&self, shader: &Path, choices: &Choices) -> Result<SourceMap, Message> {
        include::assemble(&self.store, shader, &choices.values)
    }

    /// The macros that a loader defines for `shader`, as the user has changed them.
    pub fn macros(&self, shader: &Path, choices: &Choices) -> Vec<Define> {
        with_users_macros(loader::standard_macros(program_name(shader), &self.own_macros), choices)
    }

    /// The vertex shader that a loader adds to `program` if the pack has only its fragment shader.
    pub fn missing_vertex_shader(&self, program: &[(Stage, PathBuf)]) -> Option<&'static str> {
        let [(Stage::Fragment, path)] = program else { return None };
        let vertex = path.with_extension("vsh");
        let has_one = self.shaders.binary_search_by_key(&&vertex, |(_, path)| path).is_ok();
        (!has_one).then_some(loader::FIXED_FUNCTION_VERTEX_SHADER)
    }

    fn switched_off(&self, choices: &Choices) -> HashSet<PathBuf> {
        let values = self.options().by_name.iter().map(|(name, option)| (name.as_str(), choices.value_of(option)));
        // The properties see every feature, asked for or not.
        let macros = with_users_macros(loader::standard_macros("", &loader::feature_macros(|_| true)), choices);
        let mut programs = self.properties.switched_off_programs(&values.collect(), &macros);
        // Of the profiles that fit, Iris takes the first of those that set the most options.
        let fitting = self.profiles().iter().rev().filter(|profile| self.is_current(profile, choices));
        programs.extend(
            fitting.max_by_key(|profile| profile.values.len()).into_iter().flat_map(|own| own.switched_off.clone()),
        );
        programs
    }

    /// Why a loader would not compile the program that `shader` belongs to, if it would not.
    pub fn unused(&self, (stage, shader): &(Stage, PathBuf), choices: &Choices) -> Option<Unused> {
        let (name, fragment) = (program_name(shader), shader.with_extension("fsh"));
        if !loader::loads(name) {
            Some(Unused::UnknownName)
        } else if !shader.parent().is_some_and(|folder| self.loaded_folders.contains(folder)) {
            // Iris still resolves the includes of those in the `shaders` folder itself.
            (shader.iter().count() > 1 || self.assemble(shader, choices).is_ok()).then_some(Unused::OtherFolder)
        } else if *stage != Stage::Compute && self.shaders.iter().all(|(_, path)| *path != fragment) {
            Some(Unused::NoFragmentShader)
        } else if name.starts_with("dh_") && choices.macros.iter().all(|own| own.name != loader::DISTANT_HORIZONS) {
            Some(Unused::NeedsDistantHorizons)
        } else {
            let switched_off = choices.switched_off.get_or_init(|| self.switched_off(choices));
            switched_off.contains(&shader.with_extension("")).then_some(Unused::SwitchedOff)
        }
    }
}

fn with_users_macros(mut macros: Vec<Define>, choices: &Choices) -> Vec<Define> {
    macros.retain(|own| {
        !choices.undefined.contains(&own.name) && choices.macros.iter().all(|other| other.name != own.name)
    });
    macros.extend_from_slice(&choices.macros);
    macros
}

/// The `shaders` folder itself serves the dimensions that have no other, unless a folder is for all of those.
fn loaded_folders(dimensions: &Properties, shaders: &[(Stage, PathBuf)]) -> HashSet<PathBuf> {
    let mut named: Vec<_> =
        dimensions.entries().filter_map(|(key, list)| Some((key.strip_prefix("dimension.")?, list))).collect();
    if named.is_empty() {
        named = vec![("world0", "*"), ("world-1", ""), ("world1", "")];
        named.retain(|(folder, _)| shaders.iter().any(|(_, path)| path.starts_with(folder)));
    }
    let is_for_all = |list: &str| list.split_whitespace().any(|dimension| matches!(dimension, "*" | "*:*"));
    let root = named.iter().all(|(_, list)| !is_for_all(list)).then_some("");
    named.into_iter().map(|(folder, _)| folder).chain(root).map(PathBuf::from).collect()
}

fn program_name(shader: &Path) -> &str {
    shader.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
