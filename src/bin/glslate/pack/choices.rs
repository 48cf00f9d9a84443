//! What a pack is compiled with: its defaults, then the settings that Iris has saved, a profile, and `-D` and `-U`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::options::{Options, PackOption};
use super::{Pack, loader};
use crate::files::read_source;
use crate::pack_file::Value;
use crate::settings::{Define, SourceSettings};
use crate::wrong_call::WrongCall;

#[derive(Default)]
pub struct Choices {
    /// The options that have been set.
    pub values: BTreeMap<String, Value>,
    /// From `-D` and `-U`, the names that are no option of the pack's.
    pub macros: Vec<Define>,
    pub undefined: Vec<String>,
    /// Found when it is first needed.
    pub(super) switched_off: OnceLock<HashSet<PathBuf>>,
}

impl Choices {
    pub fn value_of<'a>(&'a self, option: &'a PackOption) -> &'a Value {
        self.values.get(&option.declaration.name).unwrap_or(&option.declaration.default)
    }
}

/// The lines of a Java properties file, as Iris writes them.
fn saved_settings(text: &str) -> impl Iterator<Item = (&str, String)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '!']));
    lines.filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim(), value.trim().replace('\\', "")))
}

/// Each of `-D` and `-U`, with what it would give an option.
fn given(settings: &SourceSettings) -> impl Iterator<Item = (&str, &str)> {
    let defined = settings.defines.iter().map(|define| (define.name.as_str(), define.value.as_str()));
    defined.chain(settings.undefined.iter().map(|name| (name.as_str(), "false")))
}

fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_ascii_lowercase();
    known.min_by_key(|other| strsim::osa_distance(&name, &other.to_ascii_lowercase()))
}

impl Pack {
    /// The file in which Iris has saved a player's options, if that is to be read.
    pub fn settings_file(&self, settings: &SourceSettings) -> Option<&PathBuf> {
        self.saved_settings.as_ref().filter(|path| !settings.defaults && path.is_file())
    }

    pub(super) fn choose(&self, settings: &SourceSettings) -> Choices {
        let mut choices = Choices::default();
        if let Some(bytes) = self.settings_file(settings).and_then(|path| read_source(path).ok()) {
            let text = String::from_utf8_lossy(&bytes);
            choices.values.extend(saved_settings(&text).filter_map(|(name, text)| self.options().setting(name, &text)));
        }
        if let Some(name) = &settings.profile {
            let profile = self.profiles().iter().find(|profile| profile.name.eq_ignore_ascii_case(name));
            choices.values.extend(profile.into_iter().flat_map(|profile| profile.values.clone()));
        }
        for (name, text) in given(settings) {
            let value = self.options().by_name.get(name).and_then(|option| option.parse(text));
            choices.values.extend(value.map(|value| (name.to_owned(), value)));
        }
        let is_macro = |name: &String| !self.options().by_name.contains_key(name);
        choices.macros = settings.macros().filter(|define| is_macro(&define.name)).cloned().collect();
        choices.undefined = settings.undefined.iter().filter(|name| is_macro(name)).cloned().collect();
        choices
    }

    fn check_profile(&self, name: &str) -> Result<(), WrongCall> {
        let names: Vec<&str> = self.profiles().iter().map(|profile| profile.name.as_str()).collect();
        if names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        let known = if names.is_empty() { "it has none".to_owned() } else { format!("it has {}", names.join(", ")) };
        Err(WrongCall(format!("{} has no profile `{name}`: {known}", self.shown_root().display())))
    }
}

/// Gives a warning, if there is one.
fn check_value(
    name: &str,
    text: &str,
    option: &PackOption,
    settings: &SourceSettings,
) -> Result<Option<String>, WrongCall> {
    let is_undefined = settings.undefined.iter().any(|other| other == name);
    match option.parse(text) {
        None => Err(WrongCall(format!("the option `{name}` is a switch: give it true or false, not `{text}`"))),
        Some(Value::Choice(_)) if is_undefined => {
            Err(WrongCall(format!("the option `{name}` is no switch: give it a value with -D")))
        }
        Some(_) => {
            Ok(option.hidden.map(|hidden| format!("a player cannot set `{name}` in Iris, since {}", hidden.reason())))
        }
    }
}

/// Refuses a profile or an option that the packs do not have, and gives the notes to show. With `has_other_shaders`, any
/// macro may be meant for those.
pub fn check(
    packs: &[Arc<Pack>],
    settings: &SourceSettings,
    has_other_shaders: bool,
) -> Result<Vec<String>, WrongCall> {
    let files = packs.iter().filter_map(|pack| pack.settings_file(settings));
    let mut notes: Vec<_> =
        files.map(|path| format!("note: options are as in {} (see --defaults)", path.display())).collect();
    if let Some(profile) = settings.profile.as_ref().filter(|_| !settings.wants_all_profiles()) {
        if packs.is_empty() {
            return Err(WrongCall("`--profile` is for shader packs, and no input is one".to_owned()));
        }
        packs.iter().try_for_each(|pack| pack.check_profile(profile))?;
    }
    let all = || packs.iter().map(|pack| pack.options());
    for (name, text) in given(settings) {
        for option in all().filter_map(|options| options.by_name.get(name)) {
            notes.extend(check_value(name, text, option, settings)?.map(|warning| format!("warning: {warning}")));
        }
        let knows = |options: &Options| options.by_name.contains_key(name) || options.tested.contains(name);
        if !has_other_shaders && !packs.is_empty() && !loader::may_define(name) && !all().any(knows) {
            let suggestion = nearest(name, all().flat_map(Options::offered).map(|(name, _)| name));
            let suggestion = suggestion.map(|other| format!("; the nearest is `{other}`")).unwrap_or_default();
            return Err(WrongCall(format!("the pack has no option `{name}`{suggestion}")));
        }
    }
    Ok(notes)
}
