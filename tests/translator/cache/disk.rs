//! Whatever happens to the folder costs at most a miss.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, SystemTime};

use glslate::{Cache, CacheOptions};
use tempfile::tempdir;

use crate::{ALL_WORK, NO_WORK, Request, files, on_disk};

#[test]
fn each_kind_of_damage_to_each_entry_is_a_miss_and_is_mended() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    request.work_in(&on_disk(&folder));
    let entries = files(&folder);
    for (index, entry) in entries.iter().enumerate() {
        let whole = fs::read(entry).unwrap();
        let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
        let damages = [
            Vec::new(),
            whole[..20].to_vec(),
            whole[..whole.len() - 1].to_vec(),
            [whole.as_slice(), b"\n"].concat(),
            vec![0; whole.len()],
            // The format's version.
            flipped(7),
            flipped(whole.len() - 1),
            fs::read(&entries[(index + 1) % entries.len()]).unwrap(),
        ];
        for damaged in damages {
            fs::write(entry, damaged).unwrap();
            assert_ne!(request.work_in(&on_disk(&folder)), NO_WORK);
            assert_eq!(fs::read(entry).unwrap(), whole);
        }
    }
}

#[test]
fn a_folder_that_cannot_be_written_leaves_the_memory_cache() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    fs::write(folder.path().join("file"), "").unwrap();
    let cache = on_disk(folder.path().join("file/cache"));
    assert_eq!([(); 2].map(|()| request.work_in(&cache)), [ALL_WORK, NO_WORK]);
    assert!(cache.disk_usage().is_err());
}

#[test]
fn a_write_that_fails_leaves_nothing_behind() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    request.work_in(&on_disk(&folder));
    let entries = files(&folder);
    for entry in &entries {
        fs::remove_file(entry).and_then(|()| fs::create_dir(entry)).unwrap();
    }
    assert_eq!(request.work_in(&on_disk(&folder)), ALL_WORK);
    assert_eq!(files(&folder).len(), entries.len());
}

#[test]
fn a_folder_that_is_deleted_is_made_again() {
    let root = tempdir().unwrap();
    let folder = root.path().join("not/yet");
    let cache = on_disk(&folder);
    cache.put_blob(1, [1]);
    cache.flush();
    fs::remove_dir_all(&folder).unwrap();
    cache.put_blob(2, [2]);
    cache.flush();
    assert_eq!([1, 2].map(|key| on_disk(&folder).blob(key).is_some()), [false, true]);
}

#[test]
fn caches_that_share_a_folder_may_write_and_clear_at_once() {
    let (folder, request) = (tempdir().unwrap(), Request::new());
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..5 {
                    request.work_in(&on_disk(&folder));
                    on_disk(&folder).clear().unwrap();
                }
            });
        }
    });
    request.work_in(&on_disk(&folder));
    assert_eq!(request.work_in(&on_disk(&folder)), NO_WORK);
}

#[test]
fn the_folder_stays_within_its_bound_and_keeps_what_was_used_last() {
    const LIMIT: u64 = 32 * 4096;
    let folder = tempdir().unwrap();
    let open = || Cache::new(&CacheOptions::default().folder(folder.path()).disk_bytes(LIMIT));
    let fill = |keys: std::ops::Range<i32>| {
        let cache = open();
        for key in keys {
            cache.put_blob(key, [0; 1000]);
            assert!(cache.disk_usage().unwrap().bytes <= LIMIT);
        }
    };
    fill(0..20);
    let (killed_write, users_own) = (folder.path().join("part-1.glslate-cache"), folder.path().join("notes.txt"));
    for (file, days) in files(&folder).iter().map(|file| (file, 1)).chain([(&killed_write, 2), (&users_own, 2)]) {
        let file = File::options().create(true).append(true).open(file).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    }
    assert!(open().blob(7).is_some());
    fill(20..46);

    let cache = open();
    assert!((20..46).chain([7]).all(|key| cache.blob(key).is_some()));
    assert!(!killed_write.exists());
    cache.clear().unwrap();
    assert_eq!(files(&folder), [users_own]);
}
