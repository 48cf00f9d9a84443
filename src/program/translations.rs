//! A program's translations, under two keys.
//!
//! The key of the sources and the options leads only to a second key, that of the lowered code, and that one to the
//! output. So sources and variants that lower alike share one output, and ESSL is written for the first alone.

use std::hash::Hash;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::link::Linked;
use crate::store::{Key, Kind, Place, Store, span};
use crate::{Essl, Spirv, TranslateError, TranslateOptions, translate};

type Translated<T> = Result<T, TranslateError>;

/// Where a program that was linked through a cache keeps its translations.
pub(crate) struct Translations {
    pub store: Arc<Store>,
    pub program: Key,
}

impl Translations {
    /// `linked` is called only on a miss.
    pub fn essl<'a>(&self, linked: impl Fn() -> &'a Linked, options: &TranslateOptions) -> Translated<Essl> {
        let lower = || translate::lower_for_essl(linked(), options);
        let write_once = |stage: &translate::StageForEssl| {
            self.store.get_or_make(Key::of(Kind::EsslStage, stage), Place::Memory, || stage.write(), lasts)
        };
        self.get([Kind::EsslVariant, Kind::Essl], options, lower, |lowered| lowered.write(write_once))
    }

    pub fn spirv<'a>(&self, linked: impl Fn() -> &'a Linked, options: &TranslateOptions) -> Translated<Spirv> {
        let lower = || translate::to_spirv(linked(), options);
        self.get([Kind::SpirvVariant, Kind::Spirv], options, lower, |spirv| Ok(spirv.clone()))
    }

    fn get<Lowered: Hash, Output: BorshSerialize + BorshDeserialize>(
        &self,
        [variant_kind, output_kind]: [Kind; 2],
        options: &TranslateOptions,
        lower: impl Fn() -> Translated<Lowered>,
        write: impl Fn(&Lowered) -> Translated<Output>,
    ) -> Translated<Output> {
        let _span = span();
        let mut output = None;
        // The output is made before the first key leads to it, so that a waiting thread need not lower again.
        let lower_and_write = || {
            let lowered = lower()?;
            let key = Key::of(output_kind, &lowered);
            output = Some(self.store.get_or_make(key, Place::Disk, || write(&lowered), lasts));
            Ok(key)
        };
        let variant = Key::of(variant_kind, (self.program, options));
        let key = self.store.get_or_make(variant, Place::Disk, lower_and_write, lasts)?;
        output.unwrap_or_else(|| self.store.get_or_make(key, Place::Disk, || write(&lower()?), lasts))
    }
}

/// An internal error may be a lack of memory, which passes.
fn lasts<T>(outcome: &Translated<T>) -> bool {
    !matches!(outcome, Err(TranslateError::Internal { .. }))
}
