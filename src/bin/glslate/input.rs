//! Finds the programs in files, folders and shader packs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use glslate::Stage;
use walkdir::WalkDir;

use crate::excerpt::printable;
use crate::files::is_hidden;
use crate::outcome::Outcome;
use crate::pack::{self, Pack};
use crate::settings::SourceSettings;
use crate::wrong_call::WrongCall;

/// What a compute shader's name gains to set it apart from the program that shares its stem.
const COMPUTE_SUFFIX: &str = "_cs";

/// The files of one program.
pub struct ProgramInput {
    /// Where it goes under the output folder, without an extension.
    pub name: PathBuf,
    /// In pipeline order. In a pack, the paths start at its `shaders` folder.
    pub shaders: Vec<(Stage, PathBuf)>,
    pub pack: Option<Arc<Pack>>,
}

#[derive(Default)]
pub struct Found {
    pub programs: Vec<ProgramInput>,
    /// Inputs, and parts of them, that could not be searched.
    pub refused: Vec<Outcome>,
}

/// Shader files by the name of their program.
type Groups = BTreeMap<PathBuf, Vec<(Stage, PathBuf)>>;

/// Lists the programs of `inputs` in an order that depends on names alone. `output` is not searched.
pub fn find(inputs: &[PathBuf], output: Option<&Path>) -> Result<Found, WrongCall> {
    let mut found = Found::default();
    let output = output.and_then(|output| output.canonicalize().ok());
    let (mut files, mut packs) = (Vec::new(), Vec::new());
    for input in inputs {
        let metadata = input.metadata().map_err(|error| WrongCall(format!("{}: {error}", input.display())))?;
        let searched = if metadata.is_dir() {
            Pack::in_folder(input).and_then(|pack| {
                let Some(pack) = pack else { return found.add_folder(input, output.as_deref()) };
                packs.push((input, pack));
                Ok(())
            })
        } else if let Some(stage) = stage_of(input) {
            files.push((stage, input.clone()));
            Ok(())
        } else if is_zip(input) {
            let pack = Pack::in_zip(input).and_then(|pack| pack.context("it holds no `shaders` folder with programs"));
            pack.map(|pack| packs.push((input, pack)))
        } else {
            Err(anyhow::anyhow!(
                "its extension names no shader stage \
                 (.vert .tesc .tese .geom .frag .comp, or .vsh .tcs .tes .gsh .fsh .csh) and it is no .zip"
            ))
        };
        found.note(input, searched);
    }
    // Every pack has a `composite`, so several of them need a folder each.
    let several = packs.len() > 1;
    for (input, pack) in packs {
        let name = if several { pack_name(input) } else { PathBuf::new() };
        found.add_pack(&name, pack);
    }
    found.add_files(files);
    Ok(found)
}

impl Found {
    pub fn packs(&self) -> Vec<Arc<Pack>> {
        let mut packs: Vec<_> = self.programs.iter().filter_map(|program| program.pack.clone()).collect();
        packs.dedup_by(|left, right| Arc::ptr_eq(left, right));
        packs
    }

    pub fn has_plain_shaders(&self) -> bool {
        self.programs.iter().any(|program| program.pack.is_none())
    }

    /// Refuses options and profiles that the packs lack, and tells where other settings come from.
    pub fn check_choices(&self, settings: &SourceSettings) -> Result<(), WrongCall> {
        let notes = pack::check_choices(&self.packs(), settings, self.has_plain_shaders())?;
        BTreeSet::from_iter(notes).into_iter().for_each(|note| eprintln!("{}", printable(note)));
        Ok(())
    }

    fn note(&mut self, path: &Path, searched: anyhow::Result<()>) {
        if let Err(error) = searched {
            self.refused.push(Outcome::unreadable(path, &error));
        }
    }

    fn add_folder(&mut self, root: &Path, output: Option<&Path>) -> anyhow::Result<()> {
        let before = self.programs.len() + self.refused.len();
        let mut groups = Groups::new();
        let mut walk = WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    // A link to a folder above adds nothing, and a broken link matters only if it names a shader.
                    let path = error.path().unwrap_or(root).to_owned();
                    if error.loop_ancestor().is_none() && (path.is_dir() || stage_of(&path).is_some()) {
                        self.note(&path, Err(error.into()));
                    }
                    continue;
                }
            };
            let (path, hidden) = (entry.path(), is_hidden(entry.file_name()));
            let name = path.strip_prefix(root)?;
            if entry.file_type().is_dir() {
                let is_output = || output.is_some() && path.canonicalize().ok().as_deref() == output;
                if hidden || is_output() || self.add_nested_pack(path, name, Pack::in_folder(path)) {
                    walk.skip_current_dir();
                }
            } else if hidden || !entry.file_type().is_file() {
                continue;
            } else if let Some(stage) = stage_of(path) {
                groups.entry(name.with_extension("")).or_default().push((stage, path.to_owned()));
            } else if is_zip(path) {
                self.add_nested_pack(path, &name.with_extension(""), Pack::in_zip(path));
            }
        }
        for (name, shaders) in groups {
            self.add_group(name, shaders, None);
        }
        if self.programs.len() + self.refused.len() == before {
            bail!("it holds no shaders");
        }
        Ok(())
    }

    /// Returns whether `path` is dealt with.
    fn add_nested_pack(&mut self, path: &Path, name: &Path, pack: anyhow::Result<Option<Pack>>) -> bool {
        let Some(pack) = pack.transpose() else { return false };
        let added = pack.map(|pack| self.add_pack(name, pack));
        self.note(path, added);
        true
    }

    fn add_pack(&mut self, name: &Path, pack: Pack) {
        let pack = Arc::new(pack);
        let mut groups = Groups::new();
        for (stage, path) in pack.shaders() {
            groups.entry(name.join(path.with_extension(""))).or_default().push((*stage, path.clone()));
        }
        for (name, shaders) in groups {
            self.add_group(name, shaders, Some(&pack));
        }
    }

    /// Files that were named one by one: those with one stem form a program, wherever they lie, unless that would
    /// give it a stage twice. Then each folder has a program of its own.
    fn add_files(&mut self, mut files: Vec<(Stage, PathBuf)>) {
        files.sort();
        files.dedup();
        let mut groups = Groups::new();
        for (stage, path) in files {
            groups.entry(path.file_stem().unwrap_or_default().into()).or_default().push((stage, path));
        }
        for (name, mut shaders) in groups {
            if shaders.windows(2).all(|pair| pair[0].0 != pair[1].0) {
                self.add_named_files(&name, &shaders);
                continue;
            }
            shaders.sort_by(|(_, a), (_, b)| a.cmp(b));
            for neighbours in shaders.chunk_by(|(_, a), (_, b)| a.parent() == b.parent()) {
                self.add_named_files(&name, neighbours);
            }
        }
    }

    /// A pack's own files need its includes and macros, however they are named.
    fn add_named_files(&mut self, name: &Path, shaders: &[(Stage, PathBuf)]) {
        match Pack::around(shaders) {
            Some((pack, shaders)) => self.add_group(name.to_owned(), shaders, Some(&Arc::new(pack))),
            None => self.add_group(name.to_owned(), shaders.to_vec(), None),
        }
    }

    fn add_group(&mut self, name: PathBuf, mut shaders: Vec<(Stage, PathBuf)>, pack: Option<&Arc<Pack>>) {
        shaders.sort();
        if let Some(pack) = pack {
            pack.read_ahead(&shaders);
        }
        let compute = shaders.split_off(shaders.partition_point(|(stage, _)| *stage != Stage::Compute));
        let mut compute_name = name.clone();
        if pack.is_some() || !shaders.is_empty() {
            compute_name.as_mut_os_string().push(COMPUTE_SUFFIX);
        }
        for (name, shaders) in [(name, shaders), (compute_name, compute)] {
            if !shaders.is_empty() {
                self.programs.push(ProgramInput { name, shaders, pack: pack.cloned() });
            }
        }
    }
}

fn pack_name(input: &Path) -> PathBuf {
    let path = input.canonicalize().unwrap_or_else(|_| input.to_owned());
    let name = if path.is_file() {
        path.file_stem()
    } else if path.ends_with("shaders") {
        path.parent().and_then(Path::file_name)
    } else {
        path.file_name()
    };
    name.unwrap_or_default().into()
}

fn stage_of(path: &Path) -> Option<Stage> {
    Stage::from_extension(&path.extension()?.to_str()?.to_ascii_lowercase())
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}
