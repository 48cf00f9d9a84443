//! Shader modules, which programs with an equal stage can share.

use std::fmt;
use std::sync::{Arc, Weak};

use ash::prelude::VkResult;
use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Gives [programs](super::ProgramObjects::sharing) one `VkShaderModule` for equal code. A module ends with the last
/// program that has it.
pub struct ShaderModules {
    pub(super) device: ash::Device,
    by_code: Mutex<FxHashMap<blake3::Hash, Weak<Module>>>,
}

pub(super) struct Module {
    device: ash::Device,
    pub handle: vk::ShaderModule,
}

impl ShaderModules {
    /// One with no modules yet.
    pub fn new(device: &ash::Device) -> Self {
        Self { device: device.clone(), by_code: Mutex::default() }
    }

    /// # Safety
    /// The device outlives the result, and `words` is a valid module for it.
    pub(super) unsafe fn module(&self, words: &[u32]) -> VkResult<Arc<Module>> {
        let key = blake3::hash(bytemuck::cast_slice(words));
        if let Some(known) = self.by_code.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the caller's promise.
        let handle = unsafe { self.device.create_shader_module(&info, None) }?;
        let module = Arc::new(Module { device: self.device.clone(), handle });
        let mut by_code = self.by_code.lock();
        if by_code.len() == by_code.capacity() {
            by_code.retain(|_, module| module.strong_count() > 0);
        }
        by_code.insert(key, Arc::downgrade(&module));
        Ok(module)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the device is alive, and no program is left to build a pipeline from the module.
        unsafe { self.device.destroy_shader_module(self.handle, None) };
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
