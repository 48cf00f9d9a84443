//! The flags that decide how a program is translated.

use clap::ValueEnum;
use glslate::passes::Split;
use glslate::{
    CaptureMode, CompileOptions, Device, Dialect, LinkOptions, PushConstants, Quirk, Stage, TranslateOptions, Variant,
    VulkanProfile,
};

use crate::wrong_call::WrongCall;

/// What to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Target {
    /// ESSL source, for OpenGL ES
    Essl,
    /// SPIR-V 1.3, for Vulkan 1.1
    Vulkan,
}

#[derive(Clone)]
pub enum DeviceChoice {
    /// By one of [`Device::NAMES`].
    One(&'static str),
    All,
}

/// A macro from `-D`.
#[derive(Clone, Debug)]
pub struct Define {
    pub name: String,
    pub value: String,
}

impl Define {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

/// The flags that decide how a shader is read.
#[derive(Clone, clap::Args)]
pub struct SourceSettings {
    /// Refuse what the GLSL specification refuses [env: GLSLATE_STRICT=1]
    #[arg(long)]
    strict: bool,
    /// Define a macro (as 1 if no value is given), or set a shader pack's option
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = parse_define)]
    pub defines: Vec<Define>,
    /// Leave a macro undefined, or turn off a shader pack's switch
    #[arg(short = 'U', value_name = "NAME")]
    pub undefined: Vec<String>,
    /// Set a shader pack's options as one of its profiles does; `check` also takes `all`
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Do not read the options that Iris has saved beside a pack
    #[arg(long)]
    pub defaults: bool,
}

impl SourceSettings {
    /// Those of `-D` that no `-U` names.
    pub fn macros(&self) -> impl Iterator<Item = &Define> {
        self.defines.iter().filter(|define| !self.undefined.contains(&define.name))
    }

    pub fn compile_options<'a>(&self, macros: impl IntoIterator<Item = &'a Define>) -> CompileOptions {
        let strict = self.strict || std::env::var_os("GLSLATE_STRICT").is_some_and(|value| value == "1");
        let options = CompileOptions::default().dialect(if strict { Dialect::Strict } else { Dialect::Lenient });
        macros.into_iter().fold(options, |options, define| options.define(&define.name, &define.value))
    }

    pub fn wants_all_profiles(&self) -> bool {
        self.profile.as_deref() == Some("all")
    }

    pub fn refuse_all_profiles(&self) -> Result<(), WrongCall> {
        if self.wants_all_profiles() {
            Err(WrongCall("`--profile all` makes a table: it is for `check`".to_owned()))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, clap::Args)]
pub struct Settings {
    /// What to write [default: essl; in a table of verdicts, what the libGL takes]
    #[arg(long, value_enum)]
    pub target: Option<Target>,
    /// The profile of the driver to write for (see `glslate devices`); `check` also takes `all`
    #[arg(long, value_name = "NAME", default_value = "es3.2", value_parser = parse_device)]
    pub device: DeviceChoice,
    /// Turn on one of the quirks that `glslate devices` lists
    #[arg(long = "quirk", value_name = "NAME", value_parser = parse_quirk)]
    quirks_on: Vec<Quirk>,
    /// Turn one off
    #[arg(long = "no-quirk", value_name = "NAME", value_parser = parse_quirk)]
    quirks_off: Vec<Quirk>,
    #[command(flatten)]
    pub source: SourceSettings,
    /// Record this output with transform feedback; repeat it for more, which are interleaved
    #[arg(long, value_name = "NAME")]
    xfb: Vec<String>,
    /// Turn the blocks that --xfb records from into plain variables, as Adreno needs
    #[arg(long)]
    flatten_xfb_blocks: bool,
    /// Write the form of the program for some draws only; repeat it to combine them
    #[arg(long = "variant", value_name = "NAME", value_parser = parse_variant)]
    variants: Vec<Variant>,
    /// Vulkan: put this uniform block in push constants, in place of the loose uniforms
    #[arg(long, value_name = "BLOCK")]
    push_constants: Option<String>,
    /// Vulkan: use no push constants
    #[arg(long, conflicts_with = "push_constants")]
    no_push_constants: bool,
    /// Vulkan: give each element of an array of resources its own binding
    #[arg(long)]
    split_descriptors: bool,
}

impl Settings {
    pub fn link_options(&self, first_stage: Stage) -> LinkOptions {
        // `--xfb` cannot be meant for a compute shader.
        let captures = if first_stage == Stage::Compute { &[] } else { self.xfb.as_slice() };
        LinkOptions::default().capture(captures, CaptureMode::Interleaved)
    }

    pub fn target(&self) -> Target {
        self.target.unwrap_or(Target::Essl)
    }

    fn device_name(&self) -> Option<&'static str> {
        if let DeviceChoice::One(name) = self.device { Some(name) } else { None }
    }

    pub fn vulkan_profile(&self) -> Option<VulkanProfile> {
        self.device_name().and_then(VulkanProfile::named)
    }

    pub fn device(&self) -> Device {
        let profile = self.device_name().and_then(Device::named).unwrap_or_default();
        let device = self.quirks_on.iter().fold(profile, |device, &quirk| device.with_quirk(quirk, true));
        self.quirks_off.iter().fold(device, |device, &quirk| device.with_quirk(quirk, false))
    }

    pub fn translate_options(&self) -> TranslateOptions {
        let push_constants = match &self.push_constants {
            Some(block) => PushConstants::Block(block.clone()),
            None if self.no_push_constants => PushConstants::Nothing,
            None => PushConstants::LooseUniforms,
        };
        let options = TranslateOptions::default()
            .device(self.device())
            .flatten_captured_blocks(self.flatten_xfb_blocks)
            .push_constants(push_constants)
            .split_descriptors(if self.split_descriptors { Split::All } else { Split::Composites });
        self.variants.iter().copied().fold(options, TranslateOptions::variant)
    }
}

fn parse_device(name: &str) -> Result<DeviceChoice, String> {
    match Device::NAMES.iter().find(|&&known| known == name) {
        Some(known) => Ok(DeviceChoice::One(known)),
        None if name == "all" => Ok(DeviceChoice::All),
        None => Err(format!("the devices are {}", Device::NAMES.join(", "))),
    }
}

fn parse_quirk(name: &str) -> Result<Quirk, String> {
    let names: Vec<&str> = Quirk::ALL.iter().map(|quirk| quirk.name()).collect();
    Quirk::named(name).ok_or_else(|| format!("the quirks are {}", names.join(", ")))
}

fn parse_variant(name: &str) -> Result<Variant, String> {
    Variant::named(name).ok_or_else(|| format!("the variants are {}", Variant::NAMES.join(", ")))
}

fn parse_define(text: &str) -> Result<Define, String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if !starts_well || !name.chars().all(is_name_character) {
        return Err(format!("`{name}` is not a macro name"));
    }
    Ok(Define::new(name, value))
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
