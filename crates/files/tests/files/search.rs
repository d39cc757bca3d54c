use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::{TempDir, tempdir};
use workstead_files::{
    Change, Content, Entry, Error, Files, Folder, Kind, RelPath, Stop, Writable, Written, search,
};

/// 40 folders of 25 files, and their paths in order.
fn tree() -> (TempDir, Vec<String>) {
    let dir = tempdir().unwrap();
    let mut paths: Vec<_> = (0..1000).map(|n| format!("{}/{}/{n}", n % 20, n % 40)).collect();
    for path in paths.iter().map(|path| dir.path().join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    paths.sort();
    (dir, paths)
}

#[test]
fn the_hits_are_the_first_by_path_at_any_limit() {
    let (dir, paths) = tree();
    let folder = Folder::open(dir.path()).unwrap();
    let visit = |_: &RelPath, kind| Vec::from_iter((kind == Kind::File).then_some(Ok(())));
    for limit in [1, 26, 500, 999, 1000] {
        let found = search(&folder, &RelPath::default(), limit, &Stop::default(), || visit).unwrap();
        assert_eq!(found.hits.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>(), paths[..limit]);
        assert_eq!(found.capped, limit < 1000);
    }
}

#[test]
fn a_stop_ends_the_walk() {
    let (dir, paths) = tree();
    let (stop, visits) = (Stop::default(), AtomicUsize::new(0));
    let visit = |_: &RelPath, _| {
        stop.request();
        visits.fetch_add(1, Ordering::Relaxed);
        Vec::<Result<(), _>>::new()
    };
    assert!(search(&Folder::open(dir.path()).unwrap(), &RelPath::default(), 9, &stop, || visit).is_err());
    assert!(visits.into_inner() < paths.len() / 2);
}

#[test]
fn a_folder_swapped_for_a_link_after_it_was_listed_is_not_entered() {
    struct Swapping(Folder, TempDir, TempDir);
    impl Files for Swapping {
        fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
            if path.as_str() == "sub" {
                fs::remove_dir(self.1.path().join("sub")).unwrap();
                symlink(self.2.path(), self.1.path().join("sub")).unwrap();
            }
            self.0.list(path)
        }
        fn read(&self, path: &RelPath) -> Result<Content, Error> {
            self.0.read(path)
        }
        fn update(&self, _: &RelPath, _: Change<'_>) -> Result<(), Error> {
            Err(Error::ReadOnly)
        }
        fn write_stream(&self, _: &RelPath, _: &mut dyn Read, _: bool) -> Result<Written, Error> {
            Err(Error::ReadOnly)
        }
        fn make_folder(&self, _: &RelPath) -> Result<(), Error> {
            Err(Error::ReadOnly)
        }
        fn writable_only(&self, _: &Writable) -> Arc<dyn Files> {
            unreachable!("a search changes nothing")
        }
        fn delete(&self, _: &RelPath, _: bool) -> Result<(), Error> {
            Err(Error::ReadOnly)
        }
    }

    let (dir, other) = (tempdir().unwrap(), tempdir().unwrap());
    fs::create_dir(dir.path().join("sub")).unwrap();
    fs::write(other.path().join("secret"), "").unwrap();
    let files = Swapping(Folder::open(dir.path()).unwrap(), dir, other);
    let visit = |_: &RelPath, kind| Vec::from_iter((kind == Kind::File).then_some(Ok(())));
    let found = search(&files, &RelPath::default(), 9, &Stop::default(), || visit).unwrap();
    assert!(matches!(&found.hits[..], [(path, Err(Error::Outside))] if path.as_str() == "sub"));
}
