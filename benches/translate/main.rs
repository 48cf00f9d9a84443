//! Cold translation on one thread: in total and by phase.
//!
//! It runs on the example shaders, or on the folder or pack that `GLSLATE_BENCH_INPUT` names.

mod phases;
mod workload;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use workload::{Sources, Target};

fn translate_all(programs: &[&Sources], target: Target) {
    for program in programs {
        black_box(workload::translate(program, target)).unwrap();
    }
}

fn bench_target(criterion: &mut Criterion, name: &str, all: &[Sources], target: Target) {
    let programs = all.iter().filter(|program| workload::translate(program, target).is_ok());
    let programs: Vec<&Sources> = programs.collect();
    println!("{name}: timing {} of {} programs; the others are refused", programs.len(), all.len());
    assert!(!programs.is_empty(), "nothing to time");

    let mut group = criterion.benchmark_group(name);
    let bytes = programs.iter().flat_map(|program| program.iter()).map(|(_, source)| source.len() as u64).sum();
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Bytes(bytes));
    let run = || translate_all(&programs, target);
    group.bench_function("total", |bencher| bencher.iter(run));
    for phase in phases::time(run).into_keys() {
        group.bench_function(phase.name(), |bencher| {
            bencher.iter_custom(|iterations| (0..iterations).map(|_| phases::time(run)[&phase]).sum());
        });
    }
    group.finish();
}

fn bench(criterion: &mut Criterion) {
    for input in workload::inputs() {
        let programs = workload::load(&input);
        let name = input.file_name().unwrap_or_default().display();
        bench_target(criterion, &format!("{name}/vulkan"), &programs, Target::Vulkan);
        bench_target(criterion, &format!("{name}/essl"), &programs, Target::Essl);
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = bench
}
criterion_main!(benches);
