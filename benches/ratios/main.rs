//! The ratios of `docs/performance.md`, from the CPU time and the peak memory of whole processes.
//!
//! It runs on the example shaders, or on the folder or pack that `GLSLATE_BENCH_INPUT` names. The comparison with
//! glslang + SPIRV-Cross needs the feature `peer`.

#[cfg(feature = "peer")]
mod comparison;
mod growth;
mod measure;
#[cfg(feature = "peer")]
mod peer;
#[cfg(feature = "peer")]
#[path = "../translate/workload.rs"]
mod workload;

fn main() {
    #[cfg(feature = "peer")]
    if let Some(role) = comparison::Role::of_this_process() {
        return role.play();
    }
    println!("{:48}{:>22}{:>26}", "", "CPU time", "peak memory");
    #[cfg(feature = "peer")]
    comparison::print();
    growth::print();
}
