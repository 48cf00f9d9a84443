//! Shader modules, which programs with an equal stage can share.

use std::fmt;
use std::sync::{Arc, Weak};

use ash::prelude::VkResult;
use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Gives [programs](super::ProgramObjects::sharing) one `VkShaderModule` for equal code. A module ends with the last
/// program that has it.
pub struct ShaderModules(Arc<Shared>);

struct Shared {
    device: ash::Device,
    by_code: Mutex<FxHashMap<blake3::Hash, Weak<Module>>>,
}

pub(super) struct Module {
    shared: Arc<Shared>,
    key: blake3::Hash,
    pub handle: vk::ShaderModule,
}

impl ShaderModules {
    /// One with no modules yet.
    pub fn new(device: &ash::Device) -> Self {
        Self(Arc::new(Shared { device: device.clone(), by_code: Mutex::default() }))
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.0.device
    }

    /// # Safety
    /// The device outlives the result, and `words` is a valid module for it.
    pub(super) unsafe fn module(&self, words: &[u32]) -> VkResult<Arc<Module>> {
        let key = blake3::hash(bytemuck::cast_slice(words));
        if let Some(known) = self.0.by_code.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the caller's promise.
        let handle = unsafe { self.device().create_shader_module(&info, None) }?;
        let module = Arc::new(Module { shared: self.0.clone(), key, handle });
        self.0.by_code.lock().insert(key, Arc::downgrade(&module));
        Ok(module)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the device is alive, and no program is left to build a pipeline from the module.
        unsafe { self.shared.device.destroy_shader_module(self.handle, None) };
        let mut by_code = self.shared.by_code.lock();
        // Another thread may have listed a new module of the same code.
        if by_code.get(&self.key).is_some_and(|listed| listed.strong_count() == 0) {
            by_code.remove(&self.key);
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.handle.fmt(f)
    }
}

impl fmt::Debug for ShaderModules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShaderModules").finish_non_exhaustive()
    }
}
