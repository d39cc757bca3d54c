//! Merging a patch into a folder that has changed.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use similar::TextDiff;
use tempfile::TempDir;
use workstead_files::Folder;
use workstead_files::checkpoint::{Checkpoints, Direction, Journal, Side, Tree};
use workstead_files::merge::{Applied, Choices, ConflictKind, Draft, Hunk, Keep, Patch};

/// Files and links by their paths. Folders are implied.
type State = BTreeMap<String, Side>;

fn file(text: impl AsRef<[u8]>) -> Side {
    Side::File { mode: 0o644, bytes: text.as_ref().into() }
}

fn state<const N: usize>(entries: [(&str, Side); N]) -> State {
    entries.into_iter().map(|(path, side)| (path.into(), side)).collect()
}

fn read(root: &Path, below: &Path, state: &mut State) {
    for entry in fs::read_dir(root.join(below)).unwrap().map(Result::unwrap) {
        let (path, found) = (below.join(entry.file_name()), entry.metadata().unwrap());
        let side = if found.is_dir() {
            read(root, &path, state);
            continue;
        } else if found.is_symlink() {
            Side::Link(fs::read_link(entry.path()).unwrap().into_os_string().into_encoded_bytes())
        } else {
            Side::File { mode: found.permissions().mode() & 0o777, bytes: fs::read(entry.path()).unwrap() }
        };
        state.insert(path.to_str().unwrap().into(), side);
    }
}

struct Rig {
    root: PathBuf,
    patch: Patch,
    journal: Journal,
    folder: Folder,
    _scratch: TempDir,
}

impl Rig {
    fn new(base: &State, now: &State, proposed: &State) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().join("folder");
        fs::create_dir(&root).unwrap();
        for (path, side) in now {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match side {
                Side::File { mode, bytes } => {
                    fs::write(&path, bytes).unwrap();
                    fs::set_permissions(path, Permissions::from_mode(*mode)).unwrap();
                }
                Side::Link(target) => symlink(str::from_utf8(target).unwrap(), path).unwrap(),
                _ => unreachable!(),
            }
        }
        let mut draft = Draft::create(&scratch.path().join("patch")).unwrap();
        for path in base.keys().chain(proposed.keys()) {
            let [before, after] = [base, proposed].map(|side| side.get(path).unwrap_or(&Side::Absent));
            draft.add(path, before, after).unwrap();
        }
        draft.finish().unwrap();
        let journal = Checkpoints(scratch.path().into()).journal("project", "proposal");
        let tree = Tree { prefix: String::new(), owner: "project".into() };
        let folder = Folder::open(&root).unwrap().recording(&journal, tree);
        Self {
            patch: Patch::open(&scratch.path().join("patch")).unwrap(),
            root,
            journal,
            folder,
            _scratch: scratch,
        }
    }

    fn of_one(base: Side, now: Side, proposed: Side) -> Self {
        let [base, now, proposed] = [base, now, proposed]
            .map(|side| if side == Side::Absent { State::new() } else { state([("f", side)]) });
        Self::new(&base, &now, &proposed)
    }

    fn state(&self) -> State {
        let mut state = State::new();
        read(&self.root, Path::new(""), &mut state);
        state
    }

    fn apply(&self, choices: &Choices) -> Vec<(String, ConflictKind)> {
        match self.patch.apply(&self.folder, choices).unwrap() {
            Applied::Done => Vec::new(),
            Applied::Conflicts(open) => open.into_iter().map(|it| (it.path, it.kind)).collect(),
        }
    }

    fn undo(&self) {
        self.journal.take_back(std::slice::from_ref(&self.folder), Direction::Undo, false).unwrap();
    }
}

fn otherwise(keep: Keep) -> Choices {
    Choices { otherwise: Some(keep), ..Choices::default() }
}

#[test]
fn edits_of_one_text_merge_however_it_is_saved() {
    let cases: [[&[u8]; 4]; 7] = [
        [b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n", b"A\nb\nC\n"],
        [b"a\r\nb\r\nc", b"A\r\nb\r\nc", b"a\r\nb\r\nC", b"A\r\nb\r\nC"],
        // One side has changed the line ends, or added a byte-order mark.
        [b"a\nb\nc\n", b"a\r\nb\r\nc\r\n", b"a\nB\nc\n", b"a\r\nB\r\nc\r\n"],
        [b"a\r\nb\r\nc\r\n", b"A\r\nb\r\nc\r\n", b"a\nb\nC\n", b"A\nb\nC\n"],
        [b"a\nb\n", b"\xef\xbb\xbfa\nb\n", b"A\nb\n", b"\xef\xbb\xbfA\nb\n"],
        [b"a\r\nb\nc\r\n", b"A\r\nb\nc\r\n", b"a\r\nb\nC\r\n", b"A\r\nb\nC\r\n"],
        [b"caf\xe9\nb\nc\n", b"th\xe9\nb\nc\n", b"caf\xe9\nb\n\xa3\n", b"th\xe9\nb\n\xa3\n"],
    ];
    for [base, now, proposed, merged] in cases {
        let rig = Rig::of_one(file(base), file(now), file(proposed));
        assert_eq!(rig.apply(&Choices::default()), []);
        assert_eq!(rig.state()["f"], file(merged));
        rig.undo();
        assert_eq!(rig.state()["f"], file(now));
    }
}

#[test]
fn a_mode_merges_apart_from_the_bytes() {
    let runnable = |bytes: &[u8]| Side::File { mode: 0o755, bytes: bytes.into() };
    let rig = Rig::of_one(file(b"\0old"), file(b"\0new"), runnable(b"\0old"));
    assert_eq!(rig.apply(&Choices::default()), []);
    assert_eq!(rig.state()["f"], runnable(b"\0new"));
}

#[test]
fn a_conflict_writes_nothing_until_it_is_settled() {
    let link = |to: &str| Side::Link(to.into());
    for (base, now, proposed, kind) in [
        (file("a\n"), file("b\n"), file("c\n"), ConflictKind::BothChanged),
        (file("\0a\n\n\nz"), file("\0b\n\n\nz"), file("\0a\n\n\ny"), ConflictKind::BothChanged),
        (link("a"), link("b"), link("c"), ConflictKind::BothChanged),
        (file("a\n"), link("b"), file("c\n"), ConflictKind::BothChanged),
        (Side::Absent, file("b\n"), file("c\n"), ConflictKind::BothAdded),
        (file("a\n"), Side::Absent, file("c\n"), ConflictKind::DeletedInFolder),
        (file("a\n"), file("b\n"), Side::Absent, ConflictKind::DeletedInProposal),
    ] {
        let rig = Rig::of_one(base, now, proposed.clone());
        let before = rig.state();
        assert_eq!(rig.apply(&Choices::default()), [("f".into(), kind)]);
        assert_eq!(rig.state(), before);
        assert_eq!(rig.apply(&otherwise(Keep::Proposal)), []);
        assert_eq!(rig.state().get("f").unwrap_or(&Side::Absent), &proposed);
        rig.undo();
        assert_eq!(rig.state(), before);
    }
}

#[test]
fn both_sides_can_be_kept_between_markers() {
    let rig = Rig::of_one(file("a\r\n"), file("b\r\n"), file("c\r\n"));
    rig.apply(&otherwise(Keep::Both));
    assert_eq!(rig.state()["f"], file("<<<<<<< folder\r\nb\r\n=======\r\nc\r\n>>>>>>> proposal\r\n"));
}

#[test]
fn nothing_is_written_through_a_link_over_a_folder_or_among_gits_files() {
    let now = state([("docs", Side::Link("src".into())), ("src/a", file("")), ("out/mine", file(""))]);
    let proposed = state([("docs/b", file("b")), ("out", file("o")), (".git/hooks/pre-commit", file("h"))]);
    let rig = Rig::new(&State::new(), &now, &proposed);
    let kinds: Vec<_> = rig.apply(&Choices::default()).into_iter().map(|(_, kind)| kind).collect();
    assert_eq!(kinds, [ConflictKind::Protected, ConflictKind::InTheWay, ConflictKind::InTheWay]);
    assert_eq!(rig.apply(&otherwise(Keep::Proposal)), []);
    assert_eq!(rig.state(), now);
}

#[test]
fn what_cannot_all_be_written_is_taken_back() {
    // Each is harmless, but together they would make the folder a repository of git's.
    let proposed = state([
        ("a", file("new")),
        ("bare/HEAD", file("")),
        ("bare/objects/o", file("")),
        ("bare/refs/r", file("")),
    ]);
    let base = state([("a", file("old"))]);
    let rig = Rig::new(&base, &base, &proposed);
    rig.patch.apply(&rig.folder, &Choices::default()).unwrap_err();
    assert_eq!(rig.state(), base);
    assert!(!rig.journal.exists());
}

fn states() -> impl Strategy<Value = State> {
    let text = prop::collection::vec("[ab]\n", 0..6).prop_map(|lines| file(lines.concat()));
    let side = prop_oneof![4 => text, 1 => "[xy]".prop_map(|to| Side::Link(to.into()))];
    prop::collection::btree_map("[pq](/[pq]){0,2}", side, 0..6).prop_map(|all: State| {
        let is_free = |path: &str| !path.match_indices('/').any(|(at, _)| all.contains_key(&path[..at]));
        all.clone().into_iter().filter(|(path, _)| is_free(path)).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 150, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_unchanged_folder_becomes_the_copy(base in states(), proposed in states()) {
        let rig = Rig::new(&base, &base, &proposed);
        prop_assert_eq!(rig.apply(&Choices::default()), []);
        prop_assert_eq!(rig.state(), proposed);
    }

    #[test]
    fn any_merge_spares_other_files_is_made_once_and_can_be_undone(base in states(), now in states(), proposed in states()) {
        let rig = Rig::new(&base, &now, &proposed);
        prop_assert_eq!(rig.apply(&otherwise(Keep::Both)), []);
        let merged = rig.state();
        for (path, side) in now.iter().filter(|(path, _)| base.get(*path) == proposed.get(*path)) {
            prop_assert_eq!(merged.get(path), Some(side));
        }
        rig.apply(&otherwise(Keep::Both));
        prop_assert_eq!(rig.state(), merged);
        rig.undo();
        prop_assert_eq!(rig.state(), now);
    }

    #[test]
    fn hunks_are_taken_as_their_headers_say(old in "([ab]\r?\n){0,12}c?", new in "([ab]\r?\n){0,12}c?", radius in 0..3_usize) {
        prop_assume!(old != new);
        let diff = TextDiff::from_lines(&old, &new).unified_diff().context_radius(radius).to_string();
        let hunks: Vec<_> = diff.lines().filter_map(Hunk::parse).collect();
        for (hunks, wanted) in [(hunks, &new), (Vec::new(), &old)] {
            let rig = Rig::of_one(file(&old), file(&old), file(&new));
            rig.apply(&Choices { hunks: [("f".into(), hunks)].into(), ..Choices::default() });
            prop_assert_eq!(&rig.state()["f"], &file(wanted));
        }
    }
}
