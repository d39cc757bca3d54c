use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::thread;

use tempfile::tempdir;
use workstead_files::{Error, Files, Folder, RelPath, Stop, Text};

fn text_of(bytes: &[u8], max_bytes: usize) -> Result<Text, Error> {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("AGENTS.md"), bytes).unwrap();
    Folder::open(dir.path()).unwrap().read_text("AGENTS.md", max_bytes).map(Option::unwrap)
}

#[test]
fn text_is_the_same_however_it_was_saved_and_wherever_it_is_cut() {
    let clean = "\n\n\n\n\n\n# Café\n🚀\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for saved in [clean.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        for max in 0..=clean.len() {
            let text = clean[..clean.floor_char_boundary(max)].to_owned();
            assert_eq!(text_of(&saved, max).unwrap(), Text { text, truncated: max < clean.len() });
        }
    }
}

#[test]
fn text_in_another_encoding_is_refused_by_name() {
    for bytes in [&b"caf\xe9"[..], b"h\0i\0"] {
        assert!(text_of(bytes, 100).unwrap_err().to_string().contains("save it as UTF-8"));
    }
}

#[test]
fn absent_text_is_none_but_a_link_out_is_an_error() {
    let (dir, other) = (tempdir().unwrap(), tempdir().unwrap());
    symlink(other.path().join("a"), dir.path().join("out")).unwrap();
    let folder = Folder::open(dir.path()).unwrap();
    assert_eq!(folder.read_text("no/such.md", 10).unwrap(), None);
    assert!(matches!(folder.read_text("out", 10), Err(Error::Outside)));
}

/// What a reader can see at any moment is what a crash at that moment would leave.
#[test]
fn a_file_is_old_or_new_and_never_half() {
    let dir = tempdir().unwrap();
    let folder = Folder::open(dir.path()).unwrap();
    let versions = [vec![b'a'; 300_000], vec![b'b'; 200_000]];
    folder.write_file("f", &versions[0]).unwrap();
    thread::scope(|scope| {
        let writer = scope.spawn(|| (1..30).for_each(|n| folder.write_file("f", &versions[n % 2]).unwrap()));
        while !writer.is_finished() {
            assert!(versions.contains(&fs::read(dir.path().join("f")).unwrap()));
        }
    });
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

#[test]
fn a_declined_update_makes_no_folders() {
    let dir = tempdir().unwrap();
    let folder = Folder::open(dir.path()).unwrap();
    folder.update(&RelPath::new("a/b/c").unwrap(), &mut |_| Err(Error::NotFound)).unwrap_err();
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[test]
fn a_link_swapped_in_during_an_update_is_not_followed() {
    let (dir, other) = (tempdir().unwrap(), tempdir().unwrap());
    let folder = Folder::open(dir.path()).unwrap();
    let update_while = |path, meanwhile: &dyn Fn()| {
        folder.update(&RelPath::new(path).unwrap(), &mut |_| {
            meanwhile();
            Ok(b"new".into())
        })
    };
    folder.write_file("sub/f", b"old").unwrap();

    update_while("sub/f", &|| {
        fs::rename(dir.path().join("sub"), dir.path().join("moved")).unwrap();
        symlink(other.path(), dir.path().join("sub")).unwrap();
    })
    .unwrap();
    update_while("fresh/f", &|| symlink(other.path(), dir.path().join("fresh")).unwrap()).unwrap_err();
    update_while("g", &|| symlink(other.path().join("g"), dir.path().join("g")).unwrap()).unwrap_err();

    assert_eq!(fs::read(dir.path().join("moved/f")).unwrap(), b"new");
    assert_eq!(fs::read_dir(other.path()).unwrap().count(), 0);
}

#[test]
fn a_stream_that_fails_leaves_the_old_file_and_nothing_else() {
    let dir = tempdir().unwrap();
    let (folder, path) = (Folder::open(dir.path()).unwrap(), RelPath::new("assets/a").unwrap());
    folder.write_from(&path, &mut &b"old"[..]).unwrap();

    let stop = Stop::default();
    stop.request();
    let mut broken = io::repeat(1).take(1 << 20).chain(stop.watch(io::empty()));
    assert_eq!(folder.write_from(&path, &mut broken).unwrap_err().to_string(), "stopped");
    assert_eq!(fs::read(dir.path().join("assets/a")).unwrap(), b"old");
    assert_eq!(fs::read_dir(dir.path().join("assets")).unwrap().count(), 1);
}

#[test]
fn a_deep_nest_is_removed_on_a_small_stack() {
    let scratch = tempdir().unwrap();
    for top in ["deleted", "purged"] {
        fs::create_dir_all(scratch.path().join(top).join("d/".repeat(400))).unwrap();
    }
    let (folder, purged) = (Folder::open(scratch.path()).unwrap(), scratch.path().join("purged"));
    let remove = move || {
        folder.delete(&RelPath::new("deleted").unwrap(), true).unwrap();
        workstead_files::remove(&purged).unwrap();
    };
    thread::Builder::new().stack_size(48 << 10).spawn(remove).unwrap().join().unwrap();
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}

#[test]
fn two_who_remove_one_folder_both_succeed() {
    let scratch = tempdir().unwrap();
    let top = scratch.path().join("top");
    for number in 0..300 {
        fs::create_dir_all(top.join(format!("{number}/inner"))).unwrap();
    }
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| workstead_files::remove(&top).unwrap());
        }
    });
    assert!(!top.exists());
}
