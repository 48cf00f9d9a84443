//! Scenarios of plain desktop GL, run on Mesa's desktop GL and on the libGL as each of six phones.
//!
//! There is a test for each host and topic, such as `mali_g52::matrix`. `docs/testing.md` says how to run one scenario.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "these tests call a driver")]

#[macro_use]
extern crate test_support;

#[macro_use]
mod scenario;

mod blend;
mod buffers;
mod compare;
mod context;
mod formats;
mod framebuffers;
mod pixels;
mod probe;
mod programs;
mod runner;
mod subject;
mod textures;

// The topics.
mod blending;
mod buffer_textures;
mod changes;
mod clipping;
mod copies;
mod depth_clamp;
mod depth_textures;
mod draw_buffers;
mod early_reads;
mod early_stores;
mod fixed_function;
mod images;
mod lod;
mod logic_ops;
mod matrix;
mod multisampling;
mod outlines;
mod queries;
mod rasterising;
mod replays;
mod sampling;
mod tessellation_stores;
mod wrapping;

use runner::Topic;
use subject::Subject;
use test_support::phone::Phone;
use test_support::setup::Host;

/// A module for each host, with a test for each topic.
macro_rules! tests {
    (topics: $topics:tt, hosts: { $($module:ident: $host:expr,)* }) => {
        tests!(@topics $topics);
        $(tests!(@host $module, $host, $topics);)*
    };
    (@topics [$($topic:ident),* $(,)?]) => {
        struct Topics {
            $($topic: Topic,)*
        }
        static TOPICS: Topics = Topics { $($topic: Topic::new(stringify!($topic), $topic::scenarios),)* };
    };
    (@host $module:ident, $host:expr, [$($topic:ident),* $(,)?]) => {
        mod $module {
            use super::*;
            $(#[test]
            fn $topic() {
                TOPICS.$topic.test($host, stringify!($module));
            })*
        }
    };
}

tests! {
    topics: [
        blending,
        buffer_textures,
        changes,
        clipping,
        copies,
        depth_clamp,
        depth_textures,
        draw_buffers,
        early_reads,
        early_stores,
        fixed_function,
        images,
        lod,
        logic_ops,
        matrix,
        multisampling,
        outlines,
        queries,
        rasterising,
        sampling,
        wrapping,
    ],
    hosts: {
        desktop: Subject::Desktop,
        plain: Subject::LibGl(Host::Whole),
        adreno_610: Subject::LibGl(Host::Phone(Phone::Adreno610)),
        adreno_740: Subject::LibGl(Host::Phone(Phone::Adreno740)),
        mali_g52: Subject::LibGl(Host::Phone(Phone::MaliG52)),
        mali_g610: Subject::LibGl(Host::Phone(Phone::MaliG610)),
        mali_g715: Subject::LibGl(Host::Phone(Phone::MaliG715)),
        powervr_ge8320: Subject::LibGl(Host::Phone(Phone::PowerVrGe8320)),
        vulkan_adreno_610: Subject::OnVulkan(Host::Phone(Phone::Adreno610)),
        vulkan_mali_g52: Subject::OnVulkan(Host::Phone(Phone::MaliG52)),
    }
}
