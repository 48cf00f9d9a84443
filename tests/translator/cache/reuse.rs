//! What a hit saves.

use std::sync::Barrier;
use std::thread;

use glslate::{Cache, CacheOptions, Device, PushConstants, Stage, TranslateOptions, Variant};
use tempfile::tempdir;

use crate::{ALL_WORK, FRAGMENT, NO_WORK, Request, counting, files, in_memory, on_disk};

#[test]
fn a_hit_in_memory_or_on_disk_runs_no_compiler() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    assert!(!request.answers(&Cache::off()).logs[1].diagnostics().is_empty());
    let cache = on_disk(&folder);
    assert_eq!(request.work_in(&cache), ALL_WORK);
    assert_eq!(request.work_in(&cache), NO_WORK);
    cache.flush();
    assert_eq!(request.work_in(&on_disk(&folder)), NO_WORK);
}

#[test]
fn refusals_are_remembered_with_their_logs() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    let refusals = |cache: &Cache| {
        let no_such_block = TranslateOptions::default().push_constants(PushConstants::Block("Absent".into()));
        let compute = cache.compile(
            Stage::Compute,
            "#version 430\nlayout(local_size_x = 1) in; void main() {}",
            &request.compile,
        );
        let compute = compute.unwrap();
        let old_device = TranslateOptions::default().device(Device::named("es3.0").unwrap());
        [
            format!("{:?}", cache.compile(Stage::Vertex, "void main() { fog; }", &request.compile).unwrap_err()),
            format!("{:?}", cache.link(&[compute.clone(), compute.clone()], &request.link).unwrap_err()),
            format!("{:?}", cache.link(&[compute], &request.link).unwrap().to_essl(&old_device).unwrap_err()),
            format!("{:?}", request.program(cache).to_spirv(&no_such_block).unwrap_err()),
        ]
    };
    let expected = refusals(&Cache::off());
    assert_eq!(refusals(&on_disk(&folder)), expected);
    assert_eq!(counting(|| refusals(&on_disk(&folder))), (expected, NO_WORK));
}

#[test]
fn after_a_hit_the_front_end_runs_once_for_all_missing_variants() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    request.work_in(&on_disk(&folder));
    let program = request.program(&on_disk(&folder));
    for (device, expected) in [("es3.0", [2, 1, 2, 2]), ("es3.1", [0, 0, 2, 2])] {
        let options = TranslateOptions::default().device(Device::named(device).unwrap());
        let (essl, work) = counting(|| program.to_essl(&options).unwrap());
        assert_eq!((essl, work), (request.program(&Cache::off()).to_essl(&options).unwrap(), expected));
    }
}

#[test]
fn comments_and_dead_code_cost_no_essl_writing() {
    let folder = tempdir().unwrap();
    Request::new().work_in(&on_disk(&folder));
    let dead = "// A comment.\nuniform vec3 unused;\nconst int QUALITY = 3;\nvec3 fog() { return unused * 9.5; }\n";
    let edited = Request::with_fragment(&FRAGMENT.replace("in vec2", &format!("{dead}in vec2")));
    assert_eq!(edited.work_in(&on_disk(&folder)), [2, 1, 4, 0]);
}

#[test]
fn variants_with_equal_output_store_it_once() {
    let (folder, mut request) = (tempdir().unwrap(), Request::new());
    request.work_in(&on_disk(&folder));
    let before = files(&folder);
    request.translate = request.translate.variant(Variant::ZeroBaseVertex);
    request.work_in(&on_disk(&folder));
    let added = files(&folder).into_iter().filter(|file| !before.contains(file));
    let sizes: Vec<u64> = added.map(|file| file.metadata().unwrap().len()).collect();
    assert!(sizes.len() == 2 && sizes.iter().all(|&size| size < 100), "{sizes:?}");
}

#[test]
fn threads_that_ask_at_once_compile_once() {
    const THREADS: usize = 8;
    let (cache, request, barrier) = (in_memory(), Request::new(), Barrier::new(THREADS));
    let ask = || {
        barrier.wait();
        request.work_in(&cache)
    };
    let work = thread::scope(|scope| [(); THREADS].map(|()| scope.spawn(ask)).map(|thread| thread.join().unwrap()));
    assert_eq!([0, 1, 2, 3].map(|compiler| work.iter().map(|work| work[compiler]).sum::<usize>()), ALL_WORK);
}

#[test]
fn memory_keeps_what_was_used_last_within_its_bound() {
    let cache = Cache::new(&CacheOptions::default().memory_bytes(35_000));
    for key in 0..5 {
        cache.put_blob(key, vec![0; 10_000]);
        cache.blob(0);
    }
    cache.put_blob(5, vec![0; 40_000]);
    assert_eq!((0..6).filter(|key| cache.blob(key).is_some()).collect::<Vec<_>>(), [0, 3, 4]);
}

#[test]
fn a_cache_with_no_room_or_switched_off_still_answers() {
    for cache in [Cache::new(&CacheOptions::default().memory_bytes(0)), Cache::off()] {
        assert_eq!([(); 2].map(|()| Request::new().work_in(&cache)), [ALL_WORK; 2]);
    }
}

#[test]
fn a_stage_that_two_programs_have_is_written_once() {
    let (cache, other) =
        (Cache::new(&CacheOptions::default()), Request::with_fragment(&FRAGMENT.replace("* fade", "+ fade")));
    let write = |request: &Request, cache| request.program(cache).to_essl(&request.translate).unwrap();
    write(&Request::new(), &cache);
    let (essl, [.., written]) = counting(|| write(&other, &cache));
    assert_eq!((essl, written), (write(&other, &Cache::off()), 1));
}
