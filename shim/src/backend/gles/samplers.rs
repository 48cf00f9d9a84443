//! A sampler object of the host's for each way of sampling.

use glslate::emulation::Filters;

use super::features::{Features, has};
use super::host;
use crate::backend::{Border, FloatBits, Sampler, filter_enum};
use crate::gl::{self, types::*};

pub fn new_sampler(sampler: Sampler) -> GLuint {
    let name = host::generate(host::GenSamplers);
    let set = |pname, value: GLenum| host::SamplerParameteri(name, pname, value as GLint);
    let Filters { magnify, minify, mipmap } = sampler.filters;
    set(gl::TEXTURE_MAG_FILTER, filter_enum(magnify, None));
    set(gl::TEXTURE_MIN_FILTER, filter_enum(minify, mipmap));
    for (pname, wrap) in [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T, gl::TEXTURE_WRAP_R].into_iter().zip(sampler.wraps) {
        set(pname, wrap.gl());
    }
    for (pname, limit) in [gl::TEXTURE_MIN_LOD, gl::TEXTURE_MAX_LOD].into_iter().zip(sampler.lod_limits) {
        host::SamplerParameterf(name, pname, limit.get());
    }
    if let Some(compare) = sampler.compare {
        set(gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE);
        set(gl::TEXTURE_COMPARE_FUNC, compare.gl());
    }
    if !sampler.decodes_srgb && has(Features::SRGB_DECODE) {
        set(gl::TEXTURE_SRGB_DECODE_EXT, gl::SKIP_DECODE_EXT);
    }
    if sampler.anisotropy.get() > 1.0 && has(Features::ANISOTROPY) {
        host::SamplerParameterf(name, gl::TEXTURE_MAX_ANISOTROPY, sampler.anisotropy.get());
    }
    if sampler.border != Sampler::INITIAL.border && has(Features::BORDER_CLAMP) {
        let pname = gl::TEXTURE_BORDER_COLOR;
        // SAFETY: each colour has four values.
        unsafe {
            match sampler.border {
                Border::Floats(color) => host::SamplerParameterfv(name, pname, color.map(FloatBits::get).as_ptr()),
                Border::Integers(color) => host::SamplerParameterIiv(name, pname, color.as_ptr()),
            }
        }
    }
    name
}
