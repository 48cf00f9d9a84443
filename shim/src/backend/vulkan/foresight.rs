//! Builds on the compiler threads the pipelines that a program was drawn with before.

use std::sync::Arc;

use ash::vk;
use glslate::reflect::Reflection;
use glslate::{GlState, Spirv};

use super::device::device;
use super::lifetime::Permit;
use super::modules::Modules;
use super::objects::Object;
use super::pipeline_key::PipelineKey;
use super::programs::Facts;
use super::render_passes::compatible_pass;
use super::{pipelines, saving};
use crate::backend::{Habits, Origin};
use crate::error::Logged;
use crate::task::Task;

pub type Build = Task<Object<vk::Pipeline>>;

#[derive(Default)]
pub struct Foresight {
    habits: Option<Habits<PipelineKey>>,
    origin: Origin,
    /// Those that no draw has taken yet.
    builds: Vec<(PipelineKey, Build)>,
    /// Those of the back end's own programs that its link has begun.
    of_followers: Vec<Build>,
}

fn build(modules: &Modules, key: &PipelineKey, permit: Permit) -> Logged<Object<vk::Pipeline>> {
    let attempt = || {
        // A dispatch has no targets. The stores of a program that draws can be one too.
        let draws = !key.shape.samples.is_empty();
        let pass = draws.then(|| compatible_pass(key.shape)).transpose().ok()?;
        pipelines::build(modules, key, pass.as_deref().copied()).ok()?.ok().map(Object::adopt)
    };
    let built = permit.run(attempt).flatten().ok_or("the pipeline is left to its draw")?;
    saving::note_new_pipeline();
    Ok(built)
}

impl Foresight {
    /// A key is valid for any code with the same interface, state and facts, on the same driver.
    pub fn new(reflection: &Reflection, spirv: &Spirv, state: &GlState, facts: &Facts) -> Self {
        let (properties, features) = (&device().physical.properties, device().physical.features.bits());
        let driver = (properties.vendor_id, properties.device_id, properties.driver_version);
        let scope = (driver, properties.pipeline_cache_uuid, features, state, facts);
        Self { habits: Habits::of(reflection, scope, &spirv.stages), ..Self::default() }
    }

    pub fn start(&mut self, modules: &Arc<Modules>) {
        let Some((habits, permit)) = self.habits.as_ref().zip(Permit::new()) else { return };
        let (keys, origin) = habits.recall();
        let start = |key: PipelineKey| {
            let (modules, wanted) = (modules.clone(), key.clone());
            (key, Task::spawn(move || build(&modules, &wanted, permit)))
        };
        (self.builds, self.origin) = (keys.into_iter().map(start).collect(), origin);
    }

    /// The builds that a link waits for. The driver's cache has those of the program's own code, so they are quick. New
    /// code is compiled while the game goes on to its next link.
    pub fn awaited(&self) -> impl Iterator<Item = &Build> {
        let own = self.builds.iter().map(|(_, build)| build).filter(|_| self.origin == Origin::Own);
        own.chain(&self.of_followers)
    }

    pub fn habits(&self) -> Option<&Habits<PipelineKey>> {
        self.habits.as_ref()
    }

    pub fn await_follower(&mut self, follower: &Self) {
        self.of_followers.extend(follower.awaited().cloned());
    }

    pub fn forget_followers(&mut self) {
        self.of_followers.clear();
    }

    /// Waits for the key's pipeline, if it was foreseen and the driver builds it.
    pub fn take(&mut self, key: &PipelineKey) -> Option<Object<vk::Pipeline>> {
        let index = self.builds.iter().position(|(foreseen, _)| foreseen == key)?;
        self.builds.swap_remove(index).1.into_result().ok()
    }

    pub fn note(&self, key: &PipelineKey) {
        self.habits.iter().for_each(|habits| habits.note(key.clone()));
    }

    pub fn cancel(&mut self) {
        self.builds.clear();
    }
}
