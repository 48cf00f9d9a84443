//! How `eglChooseConfig` matches and sorts: section 3.4.1 of EGL 1.5, and the extensions that add attributes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::ensure;
use crate::backend::egl_types::EGLint;
use crate::backend::window_system::{Attribute, Config, Error, Result};
use crate::egl_enums as egl;

/// How a config's value is compared with the wanted one.
#[derive(Clone, Copy)]
enum Rule {
    AtLeast,
    Exact,
    /// Exact, and no other values may be asked for.
    OneOf(&'static [EGLint]),
    HasBits,
    Ignored,
}

// These three are in the order of preference. Any other value, such as one of Mali's integer types, comes last.
const CAVEATS: &[EGLint] = &[egl::NONE, egl::SLOW_CONFIG, egl::NON_CONFORMANT_CONFIG];
const COMPONENT_TYPES: &[EGLint] = &[egl::COLOR_COMPONENT_TYPE_FIXED_EXT, egl::COLOR_COMPONENT_TYPE_FLOAT_EXT];
const BUFFER_TYPES: &[EGLint] = &[egl::RGB_BUFFER, egl::LUMINANCE_BUFFER, egl::YUV_BUFFER_EXT];

const COLOR_SIZES: [EGLint; 5] = [egl::RED_SIZE, egl::GREEN_SIZE, egl::BLUE_SIZE, egl::LUMINANCE_SIZE, egl::ALPHA_SIZE];
const TRANSPARENT_VALUES: [EGLint; 3] =
    [egl::TRANSPARENT_RED_VALUE, egl::TRANSPARENT_GREEN_VALUE, egl::TRANSPARENT_BLUE_VALUE];

/// The last keys of the sort. The order of native visual types is ours to choose, and we have none.
const SMALLER_FIRST: [EGLint; 7] = [
    egl::BUFFER_SIZE,
    egl::SAMPLE_BUFFERS,
    egl::SAMPLES,
    egl::DEPTH_SIZE,
    egl::STENCIL_SIZE,
    egl::ALPHA_MASK_SIZE,
    egl::CONFIG_ID,
];

/// The defaults that rule a config out. Any other attribute matches every config until it is asked for.
const DEFAULTS: [(EGLint, EGLint); 6] = [
    (egl::COLOR_BUFFER_TYPE, egl::RGB_BUFFER),
    (egl::COLOR_COMPONENT_TYPE_EXT, egl::COLOR_COMPONENT_TYPE_FIXED_EXT),
    (egl::LEVEL, 0),
    (egl::RENDERABLE_TYPE, egl::OPENGL_ES_BIT),
    (egl::SURFACE_TYPE, egl::WINDOW_BIT),
    (egl::TRANSPARENT_TYPE, egl::NONE),
];

fn rule(name: EGLint) -> Rule {
    match name {
        _ if COLOR_SIZES.contains(&name) => Rule::AtLeast,
        egl::BUFFER_SIZE | egl::ALPHA_MASK_SIZE | egl::DEPTH_SIZE | egl::STENCIL_SIZE => Rule::AtLeast,
        egl::SAMPLE_BUFFERS | egl::SAMPLES | egl::COVERAGE_BUFFERS_NV | egl::COVERAGE_SAMPLES_NV => Rule::AtLeast,
        egl::YUV_NUMBER_OF_PLANES_EXT => Rule::AtLeast,
        egl::CONFORMANT | egl::RENDERABLE_TYPE | egl::SURFACE_TYPE => Rule::HasBits,
        egl::BIND_TO_TEXTURE_RGB
        | egl::BIND_TO_TEXTURE_RGBA
        | egl::NATIVE_RENDERABLE
        | egl::FRAMEBUFFER_TARGET_ANDROID
        | egl::RECORDABLE_ANDROID => Rule::OneOf(&[egl::FALSE, egl::TRUE]),
        egl::CONFIG_CAVEAT => Rule::OneOf(CAVEATS),
        egl::COLOR_BUFFER_TYPE => Rule::OneOf(BUFFER_TYPES),
        egl::TRANSPARENT_TYPE => Rule::OneOf(&[egl::NONE, egl::TRANSPARENT_RGB]),
        egl::MAX_PBUFFER_WIDTH | egl::MAX_PBUFFER_HEIGHT | egl::MAX_PBUFFER_PIXELS => Rule::Ignored,
        egl::NATIVE_VISUAL_ID | egl::CONFIG_SELECT_GROUP_EXT => Rule::Ignored,
        _ => Rule::Exact,
    }
}

impl Rule {
    fn allows_asking_for(self, wanted: EGLint) -> bool {
        match self {
            Self::AtLeast => wanted >= 0,
            Self::OneOf(values) => values.contains(&wanted),
            Self::Exact | Self::HasBits | Self::Ignored => true,
        }
    }

    fn is_met(self, wanted: EGLint, value: EGLint) -> bool {
        match self {
            Self::AtLeast => value >= wanted,
            Self::Exact | Self::OneOf(_) => value == wanted,
            Self::HasBits => value & wanted == wanted,
            Self::Ignored => true,
        }
    }
}

/// Whether this is an attribute of the display's configs.
pub fn is_listed(configs: &[Arc<Config>], name: EGLint) -> bool {
    configs.iter().any(|config| config.get(name).is_some())
}

/// The configs that match, best first.
pub fn choose(configs: &[Arc<Config>], attributes: &[Attribute]) -> Result<Vec<Arc<Config>>> {
    let wanted = Wanted::new(configs, attributes)?;
    let mut chosen: Vec<_> = configs.iter().filter(|config| wanted.matches(config)).cloned().collect();
    chosen.sort_by_cached_key(|config| wanted.rank(config));
    Ok(chosen)
}

/// The value of each attribute that has a say.
struct Wanted(BTreeMap<EGLint, EGLint>);

impl Wanted {
    fn new(configs: &[Arc<Config>], attributes: &[Attribute]) -> Result<Self> {
        let mut wanted: BTreeMap<_, _> = DEFAULTS.into_iter().filter(|&(name, _)| is_listed(configs, name)).collect();
        for &Attribute { name, value } in attributes {
            let value = value as EGLint;
            ensure(is_listed(configs, name), Error::BAD_ATTRIBUTE)?;
            if value == egl::DONT_CARE {
                ensure(name != egl::LEVEL, Error::BAD_ATTRIBUTE)?;
                wanted.remove(&name);
            } else {
                ensure(rule(name).allows_asking_for(value), Error::BAD_ATTRIBUTE)?;
                wanted.insert(name, value);
            }
        }

        if wanted.contains_key(&egl::CONFIG_ID) {
            wanted.retain(|&name, _| name == egl::CONFIG_ID);
        }
        if wanted.get(&egl::SURFACE_TYPE).is_some_and(|mask| mask & egl::WINDOW_BIT == 0) {
            wanted.remove(&egl::NATIVE_VISUAL_TYPE);
        }
        if wanted.get(&egl::TRANSPARENT_TYPE) == Some(&egl::NONE) {
            wanted.retain(|name, _| !TRANSPARENT_VALUES.contains(name));
        }
        Ok(Self(wanted))
    }

    fn matches(&self, config: &Config) -> bool {
        self.0.iter().all(|(&name, &wanted)| config.get(name).is_some_and(|value| rule(name).is_met(wanted, value)))
    }

    /// Smaller is better.
    fn rank(&self, config: &Config) -> impl Ord + use<> {
        let value = |name| config.get(name).unwrap_or(0);
        let place_in = |order: &[EGLint], name| order.iter().take_while(|&&listed| listed != value(name)).count();
        // Only the channels that were asked for count.
        let asked_for = COLOR_SIZES.into_iter().filter(|name| self.0.get(name).is_some_and(|&size| size > 0));
        let color_bits: EGLint = asked_for.map(value).sum();
        (
            value(egl::CONFIG_SELECT_GROUP_EXT),
            place_in(CAVEATS, egl::CONFIG_CAVEAT),
            place_in(COMPONENT_TYPES, egl::COLOR_COMPONENT_TYPE_EXT),
            place_in(BUFFER_TYPES, egl::COLOR_BUFFER_TYPE),
            Reverse(color_bits),
            SMALLER_FIRST.map(value),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use super::*;
    use crate::backend::window_system::ConfigHandle;

    /// Kinds of config that phones have and Mesa lacks. Each is a change to a plain one, and they count from 1.
    const CHANGES: [(EGLint, EGLint); 5] = [
        (egl::CONFIG_CAVEAT, egl::SLOW_CONFIG),
        (egl::COLOR_COMPONENT_TYPE_EXT, egl::COLOR_COMPONENT_TYPE_FLOAT_EXT),
        (egl::COLOR_BUFFER_TYPE, egl::YUV_BUFFER_EXT),
        (egl::RECORDABLE_ANDROID, egl::TRUE),
        (egl::RECORDABLE_ANDROID, egl::FALSE),
    ];

    fn chosen_ids(list: &[(EGLint, EGLint)]) -> Result<Vec<EGLint>> {
        let config = |(id, change)| {
            let plain = [(egl::CONFIG_ID, id), (egl::CONFIG_CAVEAT, egl::NONE), (egl::RECORDABLE_ANDROID, egl::FALSE)];
            let attributes = DEFAULTS.into_iter().chain(plain).chain([change]).collect();
            Arc::new(Config { handle: ConfigHandle(NonZeroUsize::MIN), attributes })
        };
        let configs: Vec<_> = (1..).zip(CHANGES).map(config).collect();
        let attributes: Vec<_> = list.iter().map(|&(name, value)| Attribute { name, value: value as isize }).collect();
        Ok(choose(&configs, &attributes)?.iter().filter_map(|config| config.get(egl::CONFIG_ID)).collect())
    }

    #[test]
    fn float_and_yuv_configs_come_only_when_asked_for_and_after_plain_ones() {
        assert_eq!(chosen_ids(&[]), Ok(vec![4, 5, 1]));
        assert_eq!(chosen_ids(&[CHANGES[1]]), Ok(vec![2]));
        let any_color = [(egl::COLOR_COMPONENT_TYPE_EXT, egl::DONT_CARE), (egl::COLOR_BUFFER_TYPE, egl::DONT_CARE)];
        assert_eq!(chosen_ids(&any_color), Ok(vec![4, 5, 3, 2, 1]));
    }

    #[test]
    fn an_extensions_attribute_is_known_if_the_configs_have_it() {
        assert_eq!(chosen_ids(&[(egl::RECORDABLE_ANDROID, egl::TRUE)]), Ok(vec![4]));
        assert_eq!(chosen_ids(&[(egl::FRAMEBUFFER_TARGET_ANDROID, egl::TRUE)]), Err(Error::BAD_ATTRIBUTE));
    }
}
