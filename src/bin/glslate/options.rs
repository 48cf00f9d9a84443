//! `glslate options`: lists what a player can set in a pack.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::excerpt::printable;
use crate::pack::{Choices, Pack, PackOption};
use crate::pack_file::Value;
use crate::report::{self, Warnings};
use crate::settings::SourceSettings;
use crate::wrong_call::WrongCall;
use crate::{input, table};

#[derive(clap::Args)]
pub struct Args {
    /// A shader pack (folder or zip)
    pack: PathBuf,
    #[command(flatten)]
    settings: SourceSettings,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    args.settings.refuse_all_profiles()?;
    let found = input::find(std::slice::from_ref(&args.pack), None)?;
    if !found.refused.is_empty() {
        return report::verdict(&found.refused, report::print(&found.refused, Warnings::None, "listed"));
    }
    let [pack] = &found.packs()[..] else {
        return Err(WrongCall(format!("{} is not one shader pack", args.pack.display())).into());
    };
    found.check_choices(&args.settings)?;
    let choices = pack.choices(&args.settings);
    report::verdict(&[], if args.json { print_json(pack, &choices) } else { print(pack, &choices) })
}

/// What Iris's menu offers.
fn values(PackOption { declaration, .. }: &PackOption) -> Vec<&str> {
    let Value::Choice(default) = &declaration.default else { return vec!["true", "false"] };
    let mut values: Vec<&str> = declaration.choices.split_whitespace().collect();
    if !values.contains(&default.as_str()) {
        values.push(default);
    }
    values
}

fn print(pack: &Pack, choices: &Choices) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut rows = vec![["option", "value", "default", "values"].map(str::to_owned).to_vec()];
    for (name, option) in pack.options().offered() {
        let (value, default) = (choices.value_of(option), &option.declaration.default);
        rows.push(vec![name.to_owned(), value.to_string(), default.to_string(), values(option).join(" ")]);
    }
    table::write(&mut out, &rows)?;
    for profile in pack.profiles() {
        let settings: String = profile.values.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        let mark = if pack.is_current(profile, choices) { " (current)" } else { "" };
        writeln!(out, "\n{}", printable(format!("profile {}{mark}:{settings}", profile.name)))?;
    }
    Ok(())
}

fn print_json(pack: &Pack, choices: &Choices) -> io::Result<()> {
    let options = pack.options().offered().map(|(name, option)| {
        let [value, default] = [choices.value_of(option), &option.declaration.default].map(Value::to_string);
        json!({ "name": name, "value": value, "default": default, "values": values(option) })
    });
    let profiles = pack.profiles().iter().map(|profile| {
        let values = profile.values.iter().map(|(name, value)| (name.clone(), json!(value.to_string())));
        let values = serde_json::Map::from_iter(values);
        json!({ "name": profile.name, "current": pack.is_current(profile, choices), "options": values })
    });
    let list = json!({ "options": Vec::from_iter(options), "profiles": Vec::from_iter(profiles) });
    io::stdout().write_all(format!("{list:#}\n").as_bytes())
}
