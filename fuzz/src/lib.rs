//! What each fuzz target does with an input, and the inputs that it starts from. A panic is a finding.

pub mod cache;
pub mod mutate;
pub mod preprocess;
pub mod spirv;
pub mod translate;

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files under a folder, with their contents.
fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
}

/// Random choices that depend only on the first eight bytes.
fn choices(bytes: &[u8]) -> fastrand::Rng {
    fastrand::Rng::with_seed(bytes.iter().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte)))
}

/// Adds seeds to the folder that `cargo fuzz` keeps a target's corpus in.
pub fn plant(target: &str, seeds: Vec<Vec<u8>>) {
    let corpus = in_crate("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for seed in seeds {
        fs::write(corpus.join(blake3::hash(&seed).to_string()), seed).unwrap();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survives(run: fn(&[u8]), seeds: Vec<Vec<u8>>, mutation: mutate::Mutation) {
        assert!(seeds.len() > 5, "the seeds are missing");
        let mut random = fastrand::Rng::with_seed(1);
        for seed in seeds {
            run(&seed);
            mutation(&seed, &mut random).iter().for_each(|mutant| run(mutant));
        }
    }

    #[test]
    fn every_target_takes_its_seeds_and_a_mutant_of_each() {
        survives(preprocess::run, preprocess::seeds(), mutate::glsl);
        survives(translate::run, translate::seeds(), mutate::glsl);
        survives(spirv::run, spirv::seeds(), mutate::spirv);
        survives(cache::run, cache::seeds(), mutate::entry);
        cache::check_that_the_decoder_is_reached();
    }
}
