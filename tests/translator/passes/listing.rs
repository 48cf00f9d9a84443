//! Makes inputs for a pass, and asks questions of its validated, disassembled output.

use glslate::passes::{Module, Outcome, PassError};
use test_support::tools::{self, glslang};

const VERSIONS: [&str; 7] = ["spirv1.0", "spirv1.1", "spirv1.2", "spirv1.3", "spirv1.4", "spirv1.5", "spirv1.6"];

/// A shader for Vulkan, as SPIR-V 1.3.
pub fn compile(stage: &str, source: &str) -> Module {
    glslang(stage, source, &["-V", "--target-env", "spirv1.3"])
}

/// A shader in each version of SPIR-V, and once more with full debug information.
pub fn every_version(stage: &str, source: &str) -> Vec<Module> {
    let plain = VERSIONS.map(|version| glslang(stage, source, &["-V", "--target-env", version]));
    plain.into_iter().chain([glslang(stage, source, &["-V", "-gV", "--target-env", "spirv1.5"])]).collect()
}

/// `version` is such as `spv1.4`.
pub fn assemble(version: &str, text: &str) -> Module {
    let bytes = tools::run("spirv-as", &["--target-env", version, "-o", "out"], "in.spvasm", text.as_bytes());
    Module::from_bytes(&bytes.unwrap_or_else(|said| panic!("{said}"))).unwrap()
}

pub trait Pass: Fn(&mut [Module]) -> Result<Outcome, PassError> {}
impl<F: Fn(&mut [Module]) -> Result<Outcome, PassError>> Pass for F {}

/// Runs a pass that must change the module, and must then have nothing left to do.
pub fn rewritten(module: Module, pass: impl Pass) -> Module {
    let mut stages = [module];
    assert_eq!(pass(&mut stages), Ok(Outcome::Changed));
    assert_eq!(untouched(&stages, &pass), Ok(Outcome::Unchanged));
    let [module] = stages;
    module
}

/// The same, for a result that Vulkan must take.
pub fn changed(module: Module, pass: impl Pass) -> Listing {
    Listing::of(&rewritten(module, pass))
}

/// Runs a pass that must leave every word as it was.
pub fn untouched(stages: &[Module], pass: impl Pass) -> Result<Outcome, PassError> {
    let mut copies = stages.to_vec();
    let result = pass(&mut copies);
    assert!(stages.iter().map(Module::to_words).eq(copies.iter().map(Module::to_words)), "{result:?} changed a module");
    result
}

#[track_caller]
pub fn assert_declined(stages: &[Module], pass: impl Pass, because: &str) {
    match untouched(stages, pass) {
        Ok(Outcome::Declined(reason)) if reason.contains(because) => {}
        other => panic!("expected to be declined because of {because:?}, got {other:?}"),
    }
}

/// A valid module's instructions, each as its words in `spirv-dis`'s spelling.
pub struct Listing(Vec<Vec<String>>);

impl Listing {
    /// Validates for the first Vulkan that takes the module's version.
    pub fn of(module: &Module) -> Self {
        let environment = match module.to_words()[1] >> 8 & 0xFF {
            0 => "vulkan1.0",
            1..=3 => "vulkan1.1",
            4 | 5 => "vulkan1.2",
            _ => "vulkan1.3",
        };
        Self::validated(module, &["--target-env", environment])
    }

    pub fn validated(module: &Module, flags: &[&str]) -> Self {
        let bytes = module.to_bytes();
        let text = tools::run("spirv-dis", &["--no-header", "-o", "out"], "in.spv", &bytes).unwrap();
        let text = String::from_utf8(text).unwrap();
        if let Err(said) = tools::run("spirv-val", flags, "in.spv", &bytes) {
            panic!("{text}\n{said}");
        }
        Self(text.lines().map(|line| line.split_whitespace().map(Into::into).collect()).collect())
    }

    /// The instructions whose text contains `part`.
    pub fn lines(&self, part: &str) -> Vec<String> {
        self.0.iter().map(|words| words.join(" ")).filter(|line| line.contains(part)).collect()
    }

    pub fn count(&self, part: &str) -> usize {
        self.lines(part).len()
    }

    /// The last variable with this debug name, and its pointer type.
    fn variable(&self, name: &str) -> Option<(&str, &str)> {
        let names = self.0.iter().filter(|words| words.len() == 3 && words[0] == "OpName");
        let ids: Vec<&String> =
            names.filter(|words| words[2] == format!("\"{name}\"")).map(|words| &words[1]).collect();
        let found =
            self.0.iter().rfind(|words| words.len() > 3 && words[2] == "OpVariable" && ids.contains(&&words[0]))?;
        Some((&found[0], &found[3]))
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variable(name).is_some()
    }

    fn id(&self, name: &str) -> &str {
        self.variable(name).unwrap_or_else(|| panic!("no variable {name} in {:#?}", self.lines("OpName"))).0
    }

    /// Such as `Output v4float` or `UniformConstant [6]`.
    pub fn type_of(&self, name: &str) -> String {
        let pointer = self.definition(self.variable(name).unwrap_or_else(|| panic!("no variable {name}")).1);
        let (mut lengths, mut ty) = (String::new(), self.definition(&pointer[4]));
        while ty[2].ends_with("Array") {
            lengths += &format!("[{}]", ty.get(4).map_or(String::new(), |length| self.value(length)));
            ty = self.definition(&ty[3]);
        }
        let element = if ty[2].contains("Image") || ty[2].contains("Sampler") { "" } else { &ty[0][1..] };
        format!("{} {element}{lengths}", pointer[3])
    }

    fn definition(&self, id: &str) -> &[String] {
        self.0.iter().find(|words| words.first().is_some_and(|first| first == id)).unwrap()
    }

    /// An integer expression, with loads as the names of their variables.
    fn value(&self, id: &str) -> String {
        let words: Vec<&str> = self.definition(id).iter().map(String::as_str).collect();
        match words[2..] {
            ["OpConstant", _, value] => value.into(),
            ["OpIAdd", _, left, right] => format!("({} + {})", self.value(left), self.value(right)),
            ["OpIMul", _, left, right] | ["OpSpecConstantOp", _, "IMul", left, right] => {
                format!("{} * {}", self.value(left), self.value(right))
            }
            ["OpLoad" | "OpCopyObject" | "OpUConvert" | "OpSConvert", _, source] => self.value(source),
            _ => id[1..].into(),
        }
    }

    /// The indices of each access chain that starts at a variable.
    pub fn accesses(&self, name: &str) -> Vec<String> {
        let chains = self.0.iter().filter(|words| words.len() > 4 && words[2].ends_with("AccessChain"));
        let indices = |words: &Vec<String>| words[5..].iter().map(|index| self.value(index)).collect::<Vec<_>>();
        chains.filter(|words| words[4] == self.id(name)).map(|words| indices(words).join(", ")).collect()
    }

    /// Sorted, as `Flat, Location 2`.
    pub fn decorations(&self, name: &str) -> String {
        let own =
            self.0.iter().filter(|words| words.len() > 2 && words[0] == "OpDecorate" && words[1] == self.id(name));
        let mut all: Vec<String> = own.map(|words| words[2..].join(" ")).collect();
        all.sort();
        all.join(", ")
    }

    pub fn loads(&self, name: &str) -> usize {
        self.0.iter().filter(|words| words.len() > 4 && words[2] == "OpLoad" && words[4] == self.id(name)).count()
    }

    pub fn stores(&self, name: &str) -> usize {
        self.count(&format!("OpStore {} ", self.id(name)))
    }

    pub fn is_in_interface(&self, name: &str) -> bool {
        self.lines("OpEntryPoint")[0].split(' ').skip(4).any(|listed| listed == self.id(name))
    }
}
