//! A linked program.

mod translations;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use self::translations::Translations;
use crate::link::{self, Linked};
use crate::reflect::Reflection;
use crate::{Essl, LinkError, LinkOptions, Log, Shader, Spirv, TranslateError, TranslateOptions, limits, translate};

/// Shaders that have been linked. Cloning is cheap.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    linked: OnceLock<Result<Linked, LinkError>>,
    cached: Option<Cached>,
}

/// The part of a program that was linked through a cache. After a hit, the link runs only if a translation misses.
struct Cached {
    shaders: Vec<Shader>,
    options: LinkOptions,
    recalled: OnceLock<(Reflection, Log)>,
    translations: Translations,
}

impl Program {
    /// `glLinkProgram`. A stage may have several shaders.
    ///
    /// A program may lack its vertex or its fragment shader, as in GL's compatibility profile; its outer inputs or
    /// outputs are then kept whole.
    pub fn link(shaders: &[Shader], options: &LinkOptions) -> Result<Self, LinkError> {
        let linked = limits::recurse(|| link::link(shaders, options))?;
        Ok(Self(Arc::new(Inner { linked: Ok(linked).into(), cached: None })))
    }

    /// The answers to GL's program queries.
    pub fn reflection(&self) -> &Reflection {
        self.recalled().map_or_else(|| &self.linked().reflection, |(reflection, _)| reflection)
    }

    /// The link's warnings.
    pub fn log(&self) -> &Log {
        self.recalled().map_or_else(|| &self.linked().log, |(_, log)| log)
    }

    /// Writes every stage as SPIR-V 1.3 for Vulkan 1.1.
    pub fn to_spirv(&self, options: &TranslateOptions) -> Result<Spirv, TranslateError> {
        match &self.0.cached {
            Some(cached) => cached.translations.spirv(|| self.linked(), options),
            None => translate::to_spirv(self.linked(), options),
        }
    }

    /// Writes every stage as ESSL.
    pub fn to_essl(&self, options: &TranslateOptions) -> Result<Essl, TranslateError> {
        match &self.0.cached {
            Some(cached) => cached.translations.essl(|| self.linked(), options),
            None => translate::to_essl(self.linked(), options),
        }
    }

    /// A program that the linker has not seen. It may reach a caller only once it is known to link.
    pub(crate) fn unlinked(shaders: &[Shader], options: &LinkOptions, translations: Translations) -> Self {
        let (shaders, options) = (shaders.to_vec(), options.clone());
        let cached = Cached { shaders, options, recalled: OnceLock::new(), translations };
        Self(Arc::new(Inner { linked: OnceLock::new(), cached: Some(cached) }))
    }

    /// What a cache keeps of the link.
    pub(crate) fn verdict(&self) -> Result<(Reflection, Log), LinkError> {
        let linked = self.outcome().as_ref().map_err(LinkError::clone)?;
        Ok((linked.reflection.clone(), linked.log.clone()))
    }

    /// Takes the verdict on an equal program for its own.
    pub(crate) fn accept(self, verdict: Result<(Reflection, Log), LinkError>) -> Result<Self, LinkError> {
        let answers = verdict?;
        if let Some(cached) = &self.0.cached {
            cached.recalled.get_or_init(|| answers);
        }
        Ok(self)
    }

    fn recalled(&self) -> Option<&(Reflection, Log)> {
        self.0.cached.as_ref()?.recalled.get()
    }

    fn outcome(&self) -> &Result<Linked, LinkError> {
        self.0.linked.get_or_init(|| {
            let cached = self.0.cached.as_ref().expect("only a cache puts off a link");
            limits::recurse(|| link::link(&cached.shaders, &cached.options))
        })
    }

    fn linked(&self) -> &Linked {
        self.outcome().as_ref().expect("this build has linked the same program before")
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("reflection", self.reflection())
            .field("log", self.log())
            .finish_non_exhaustive()
    }
}
