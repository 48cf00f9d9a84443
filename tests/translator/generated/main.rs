//! Random shaders, which mix control flow, side effects and aliasing in ways that nobody writes by hand. Each is
//! evaluated on the CPU, and must give the same bits on Mesa's desktop GL, through the libGL and through Vulkan.

#![expect(unsafe_code, reason = "calls the drivers")]

mod arithmetic;
mod evaluate;
mod generate;
mod print;
mod run;
mod shrink;
mod tree;
mod types;

use std::path::Path;
use std::{env, fs};

use anyhow::{Error, Result, ensure};
use evaluate::{Results, evaluate};
use generate::FIRST_RELYING_SEED;
use glslate::Stage;
use run::{Drivers, Route};
use test_support::validators::check_spirv;
use tree::Shader;

/// How many of a run's shaders also go through `spirv-val`, which is a process for each.
const VALIDATED_SHADERS: usize = 300;

/// `GENERATED_SEEDS=FIRST..END` chooses others.
fn seeds() -> Vec<u64> {
    let Ok(seeds) = env::var("GENERATED_SEEDS") else {
        return (0..250).chain((FIRST_RELYING_SEED..).take(50)).collect();
    };
    let (first, end) = seeds.split_once("..").expect("GENERATED_SEEDS is FIRST..END");
    let [first, end] = [first, end].map(|bound| bound.parse().expect("a seed is a number"));
    (first..end).collect()
}

/// `GENERATED_ROUTES=LibGl,Vulkan` chooses some.
fn routes() -> Vec<Route> {
    let Ok(names) = env::var("GENERATED_ROUTES") else { return Route::ALL.to_vec() };
    let named = |name| Route::ALL.into_iter().find(|route| format!("{route:?}") == name).expect("a route's name");
    names.split(',').map(named).collect()
}

fn check(drivers: &Drivers, route: Route, shader: &Shader, expected: Results, validates: bool) -> Result<()> {
    if validates && route == Route::Vulkan {
        check_spirv(&[(Stage::Compute, drivers.spirv(shader)?)]).map_err(Error::msg)?;
    }
    let found = drivers.run(route, shader)?;
    ensure!(found == expected, "{found:x?} is not {expected:x?}");
    Ok(())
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
    let drivers = unsafe { Drivers::open() };
    let mut failures = Vec::new();
    for (index, seed) in seeds().into_iter().enumerate() {
        let (shader, expected) = generate::generate(seed);
        for route in routes() {
            // The whole shader is left behind if a driver crashes.
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}-{route:?}.comp"));
            fs::write(&path, route.source(&shader)).unwrap();
            let Err(fault) = check(&drivers, route, &shader, expected, index < VALIDATED_SHADERS) else {
                fs::remove_file(path).unwrap();
                continue;
            };
            println!("{}: {fault}", path.display());
            failures.push((seed, route));
            if env::var_os("GENERATED_SHRINK").is_some() {
                fs::write(path, route.source(&shrunk(&drivers, route, &shader))).unwrap();
            }
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}
