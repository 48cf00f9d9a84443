//! What the application sees of a work group that the device cannot hold.

use glow::HasContext;
use test_support::call;
use test_support::driver::Driver;
use test_support::phone::Phone;
use test_support::process::{is_alone, run_alone};
use test_support::setup::{Backend, Host, Setup};

use crate::compute::{Compute, prepare};

/// Runs the calling test as PowerVR, which has the least shared memory and folds 1,024 invocations.
fn on_both_backends(body: impl FnOnce(&Compute)) {
    if is_alone() {
        return body(&Compute::open(Driver::LibGl));
    }
    for backend in Backend::ALL {
        run_alone(|child| prepare(Setup { backend, host: Host::Phone(Phone::PowerVrGe8320) }, child));
    }
}

#[test]
fn the_limits_and_the_size_are_the_desktops() {
    on_both_backends(|compute| {
        let program = compute.link("#version 430\nlayout(local_size_x = 2, local_size_y = 512) in; void main() {}");
        let mut size = [0i32; 3];
        call!(glGetProgramiv(program.unwrap().0.get(), glow::COMPUTE_WORK_GROUP_SIZE, size.as_mut_ptr()));
        assert_eq!(size, [2, 512, 1]);
        // SAFETY: the context is current.
        let sides =
            unsafe { [0, 1, 2].map(|i| compute.0.get_parameter_indexed_i32(glow::MAX_COMPUTE_WORK_GROUP_SIZE, i)) };
        assert_eq!(sides, [1024, 1024, 64]);
        assert_eq!(test_support::gl::integer(glow::MAX_COMPUTE_WORK_GROUP_INVOCATIONS), 1024);
        assert_eq!(test_support::gl::integer(glow::MAX_COMPUTE_SHARED_MEMORY_SIZE), 65536);
    });
}

#[test]
fn shared_memory_links_up_to_the_reported_size() {
    on_both_backends(|compute| {
        let with = |vectors: u32| {
            let declarations = format!("layout(local_size_x = 1) in; shared vec4 all[{vectors}];");
            compute.link(&format!("#version 430\n{declarations} void main() {{ all[gl_WorkGroupID.x]++; }}"))
        };
        with(4096).unwrap();
        let log = with(4097).unwrap_err();
        assert!(log.contains("65552") && log.contains("16384"), "{log}");
    });
}

/// Each group passes its own number through shared memory, and adds it to its word.
const NUMBERING: &str = "#version 430
layout(local_size_x = 2) in;
layout(std430, binding = 0) buffer Groups { uint groups[]; };
shared uint large[6000];
void main() {
    uint place = gl_WorkGroupID.x + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z);
    if (gl_LocalInvocationIndex == 1u) large[place % 3u * 2999u] = place + gl_NumWorkGroups.z;
    barrier();
    if (gl_LocalInvocationIndex == 1u) return;
    atomicAdd(groups[place], large[place % 3u * 2999u]);
}";

#[test]
fn every_group_runs_once_however_many_there_are() {
    on_both_backends(|compute| {
        compute.link(NUMBERING).unwrap();
        for counts in [[1, 1, 1], [65535, 2, 1], [1, 700, 3], [7, 5, 31], [0, 4, 4], [4, 0, 4], [4, 4, 0]] {
            let total: u32 = counts.iter().product();
            let buffer = compute.buffer_at(glow::SHADER_STORAGE_BUFFER, 0, &vec![0; total as usize + 300]);
            compute.dispatch(counts);
            compute.dispatch_indirectly(counts);
            let expected = (0..total).map(|place| 2 * (place + counts[2])).chain([0; 300]);
            assert!(compute.read(buffer, total as usize + 300).into_iter().eq(expected), "{counts:?}");
        }
    });
}

/// The array fills the device's shared memory, of which emulated subgroups need some.
const SUMMING: &str = "#version 430
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32, local_size_y = 32) in;
layout(std430, binding = 0) buffer Sums { uint sums[]; };
shared uint partial[4096];
void main() {
    uint own = gl_LocalInvocationIndex, sum = 0u;
    if (own % 3u != 1u) sum = subgroupAdd(own + gl_WorkGroupID.x);
    sum = subgroupMax(sum);
    if (subgroupElect()) partial[gl_SubgroupID] = sum;
    barrier();
    sum = own;
    for (uint subgroup = 0u; subgroup < gl_NumSubgroups; subgroup++) sum += partial[subgroup];
    sums[gl_WorkGroupID.x * 1024u + own] = sum;
}";

#[test]
fn subgroups_span_the_invocations_that_are_played() {
    on_both_backends(|compute| {
        compute.link(SUMMING).unwrap();
        let buffer = compute.buffer_at(glow::SHADER_STORAGE_BUFFER, 0, &[0; 2048]);
        compute.dispatch([2, 1, 1]);
        let total = |group| (0..1024).filter(|own| own % 3 != 1).map(|own| own + group).sum::<u32>();
        let expected = Vec::from_iter((0..2048).map(|place| total(place / 1024) + place % 1024));
        assert_eq!(compute.read(buffer, 2048), expected);
    });
}
