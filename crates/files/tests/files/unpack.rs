//! Archives that anyone could have made.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use flate2::{Compression, write::GzEncoder};
use proptest::{collection::vec, prelude::*, sample::select};
use tar::{Builder, EntryType, Header};
use tempfile::TempDir;
use workstead_files::unpack::{Limits, Refusal, Unpacked, to_folder};

const LIMITS: Limits = Limits { bytes: 1 << 20, entries: 10 };

/// `a -> b` is a link, and `a/` a folder. Names are written unchecked.
fn packed(entries: &[(&str, usize)]) -> Vec<u8> {
    let mut tar = Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for &(entry, size) in entries {
        let (mut header, (name, target)) =
            (Header::new_gnu(), entry.split_once(" -> ").unwrap_or((entry, "")));
        header.set_entry_type(match name {
            "@long" => EntryType::GNULongName,
            _ if !target.is_empty() => EntryType::Symlink,
            _ if name.ends_with('/') => EntryType::Directory,
            _ => EntryType::Regular,
        });
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_link_name_literal(target).unwrap();
        header.set_mode(0o4700);
        header.set_size(size as u64);
        header.set_cksum();
        tar.append(&header, &*vec![b'x'; size]).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn unpack(archive: Vec<u8>) -> (TempDir, Result<Unpacked, Refusal>) {
    let scratch = TempDir::new().unwrap();
    fs::create_dir(scratch.path().join("in")).unwrap();
    let unpacked = to_folder(Cursor::new(archive), &scratch.path().join("in"), LIMITS);
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    (scratch, unpacked)
}

#[test]
fn files_folders_and_links_that_stay_inside_are_made() {
    let entries = [
        ("a/b", 1 << 19),
        ("empty/", 0),
        ("a/near -> ../a/b", 0),
        ("far -> ../x", 0),
        ("top -> .", 0),
        ("sly -> top/..", 0),
    ];
    let (scratch, unpacked) = unpack(packed(&entries));
    let folder = scratch.path().join("in");
    assert_eq!(
        unpacked.unwrap().links_out.iter().map(workstead_files::RelPath::as_str).collect::<Vec<_>>(),
        ["far", "sly"]
    );
    let near = folder.join("a/near").metadata().unwrap();
    assert_eq!((near.len(), near.mode() & 0o7777), (1 << 19, 0o700));
    assert!(folder.join("empty").is_dir());
}

#[test]
fn what_escapes_expands_too_far_or_is_damaged_is_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("big", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![0; 2 << 20]).unwrap();
    let mut cut = packed(&[("a", 100)]);
    cut.truncate(cut.len() - 4);
    for (archive, cause) in [
        (packed(&[("../out", 1)]), "\"../out\" leads out"),
        (packed(&[("/out", 1)]), "\"/out\" leads out"),
        (packed(&[("up -> ..", 0), ("up/out", 1)]), "\"up\" leads out"),
        (packed(&[("a", 1 << 19), ("b", 1 << 19), ("c", 1)]), "over 1 MB or 10 files"),
        (packed(&[("a", 0); 11]), "over 1 MB or 10 files"),
        (packed(&[("a/a/a/a/a/a/a/a/a/a/a/a", 0)]), "over 1 MB or 10 files"),
        (zip.finish().unwrap().into_inner(), "over 1 MB or 10 files"),
        (packed(&[("@long", 2 << 20), ("a", 0)]), "too much lies between its files"),
        (packed(&[("a", 0), ("a/b", 0)]), "holds \"a\" twice"),
        (cut, "cannot be read"),
        (b"Hello".into(), "neither a zip nor a tar.gz"),
    ] {
        let refusal = unpack(archive).1.unwrap_err().to_string();
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
}

/// Entries whose names and links get in each other's way.
fn tangled() -> impl Strategy<Value = Vec<u8>> {
    let path = || vec(select(&["a", "a", "b", ".", "..", ""]), 1..4).prop_map(|names| names.join("/"));
    let entry =
        prop_oneof![path(), (path(), path()).prop_map(|(name, target)| format!("{name} -> {target}"))];
    vec(entry, 1..5).prop_map(|all| packed(&all.iter().map(|entry| (entry.as_str(), 0)).collect::<Vec<_>>()))
}

fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let options = zip::write::SimpleFileOptions::DEFAULT;
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_directory("a", options).unwrap();
    zip.add_symlink("a/link", "../b", options).unwrap();
    zip.start_file("b", options.large_file(true)).unwrap();
    zip.write_all(&[b'x'; 100]).unwrap();
    let gzipped = packed(&[("@long", 300), ("a", 1), ("b/", 0), ("b/link -> ../a", 0)]);
    let mut plain = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&*gzipped), &mut plain).unwrap();
    crate::mutate::bytes(vec![zip.finish().unwrap().into_inner(), gzipped, plain])
}

fn leads_out(path: &Path, root: &Path) -> bool {
    let is_folder = path.symlink_metadata().unwrap().is_dir();
    path.canonicalize().is_ok_and(|real| !real.starts_with(root))
        || (is_folder && fs::read_dir(path).unwrap().any(|entry| leads_out(&entry.unwrap().path(), root)))
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn no_archive_leads_out_or_passes_for_a_fault_of_the_disk(archive in prop_oneof![tangled(), damaged()]) {
        let (scratch, unpacked) = unpack(archive);
        prop_assert!(!matches!(unpacked, Err(Refusal::Io(_))), "{unpacked:?}");
        let root = scratch.path().join("in").canonicalize().unwrap();
        prop_assert!(unpacked.is_err() || !leads_out(&root, &root));
    }
}
