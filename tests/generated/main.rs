//! Random shaders, which mix control flow, side effects and aliasing in ways that nobody writes by hand. Each is
//! evaluated on the CPU, and must give the same bits on Mesa's desktop GL, through the libGL and through Vulkan.

#![expect(unsafe_code, reason = "calls the drivers")]

mod arithmetic;
mod evaluate;
mod generate;
#[expect(dead_code, reason = "only buffers are needed here")]
#[path = "../../examples/render/gpu.rs"]
mod gpu;
mod print;
mod run;
mod shrink;
mod tree;
mod types;

use std::ops::Range;
use std::path::Path;

use evaluate::evaluate;
use run::{Drivers, Route};
use tree::Shader;

const USUAL_SEEDS: Range<u64> = 0..60;

fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("GENERATED_SEEDS").ok()?;
    let (first, end) = seeds.split_once("..").expect("GENERATED_SEEDS is FIRST..END");
    let [first, end] = [first, end].map(|bound| bound.parse().expect("a seed is a number"));
    Some(first..end)
}

/// The smallest form of a shader that still fails on this route in the same way: refused, or with wrong results.
fn shrunk(drivers: &Drivers, route: Route, shader: &Shader) -> Shader {
    let is_refused = drivers.run(route, shader).is_err();
    let witness = if route == Route::Desktop { Route::Vulkan } else { Route::Desktop };
    shrink::shrink(shader.clone(), |smaller| {
        let Ok(expected) = evaluate(smaller) else { return false };
        match drivers.run(route, smaller) {
            Ok(found) => !is_refused && found != expected,
            Err(_) => is_refused && drivers.run(witness, smaller).is_ok(),
        }
    })
}

/// This is the only test here, because it sets the drivers' environment.
#[test]
fn random_shaders_agree() {
    // SAFETY: no other test runs, and no driver has started its threads.
    let drivers = unsafe { Drivers::open() }.unwrap();
    let mut failures = Vec::new();
    for seed in chosen_seeds().unwrap_or(USUAL_SEEDS) {
        let (shader, expected) = generate::generate(seed);
        for route in Route::ALL {
            let fault = match drivers.run(route, &shader) {
                Ok(found) if found == expected => continue,
                Ok(found) => format!("{found:x?} is not {expected:x?}"),
                Err(error) => error.to_string(),
            };
            let shrinks = std::env::var_os("GENERATED_SHRINK").is_some();
            let shader = if shrinks { &shrunk(&drivers, route, &shader) } else { &shader };
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}-{route:?}.comp"));
            std::fs::write(&path, route.source(shader)).unwrap();
            println!("{}: {fault}", path.display());
            failures.push((seed, route));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}
