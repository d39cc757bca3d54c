//! Runs change a real folder, through the file interface and behind its back, and are taken back.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use tempfile::TempDir;
use workstead_files::checkpoint::{
    Checkpoints, Command, Direction, Journal, MAX_FILE_BYTES, Review, Skip, Tree, UndoError,
};
use workstead_files::{Files, Folder, RelPath, Stop};

struct Bench {
    scratch: TempDir,
    root: PathBuf,
    checkpoints: Checkpoints,
}

/// A run as one process knows it.
struct Run {
    journal: Journal,
    trees: [Folder; 1],
}

impl Bench {
    fn with(script: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let (root, kept) = (scratch.path().join("root"), scratch.path().join("kept"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&kept).unwrap();
        let bench = Self { scratch, root, checkpoints: Checkpoints(kept) };
        bench.sh(script);
        bench
    }

    fn sh(&self, script: &str) {
        let mut shell = std::process::Command::new("sh");
        assert!(shell.args(["-ec", script]).current_dir(&self.root).status().unwrap().success(), "{script}");
    }

    fn run(&self, name: &str) -> Run {
        let journal = self.checkpoints.journal("chat", name);
        let tree = Tree { prefix: String::new(), owner: "project".into() };
        let folder = Folder::open(&self.root).unwrap().guarding(|_, _| vec!["hooks".into()]);
        Run { trees: [folder.recording(&journal, tree)], journal }
    }

    /// A run that is one command.
    fn ran(&self, script: &str) -> Run {
        let run = self.run("run");
        run.command(|| self.sh(script));
        run
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Every path, with its kind, mode and content.
    fn tree(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let (mut tree, mut waiting) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(path) = waiting.pop() {
            let found = path.symlink_metadata().unwrap();
            let mut content = Vec::new();
            if found.is_dir() {
                waiting.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            } else if found.is_symlink() {
                content = fs::read_link(&path).unwrap().into_os_string().into_encoded_bytes();
            } else {
                content = fs::read(&path).unwrap();
            }
            tree.insert(path, (found.permissions().mode(), content));
        }
        tree
    }

    fn stored(&self, name: &str) -> PathBuf {
        self.checkpoints.0.join(name)
    }
}

impl Run {
    fn begin(&self) -> Command {
        Command::begin(&self.trees[0], &Stop::default()).unwrap().unwrap()
    }

    fn command(&self, work: impl FnOnce()) {
        let command = self.begin();
        work();
        command.finish().unwrap();
    }

    fn write(&self, path: &str, text: &str) {
        self.trees[0].write_file(path, text.as_bytes()).unwrap();
    }

    fn attempt(&self, direction: Direction, skip_clashes: bool) -> Result<Vec<String>, UndoError> {
        self.journal.take_back(&self.trees, direction, skip_clashes)
    }

    fn undo(&self) {
        self.attempt(Direction::Undo, false).unwrap();
    }

    fn redo(&self) {
        self.attempt(Direction::Redo, false).unwrap();
    }

    fn clashes(&self) -> Vec<String> {
        match self.attempt(Direction::Undo, false) {
            Err(UndoError::Clash(paths)) => paths,
            other => panic!("{other:?}"),
        }
    }

    fn review(&self) -> Review<String> {
        self.journal.review(&self.trees, 100, |changed| changed.path).unwrap()
    }
}

#[derive(Debug, Clone)]
enum Edit {
    Write(String),
    Remove,
    Folder,
    Link(String),
    Mode(u32),
    Rename(String),
}

const PATH: &str = "[abé](/[abé]){0,2}";

fn edits() -> impl Strategy<Value = Vec<(String, Edit)>> {
    let edit = prop_oneof![
        4 => "([xy\0]\n){0,3}".prop_map(Edit::Write),
        2 => Just(Edit::Remove),
        2 => Just(Edit::Folder),
        1 => "[abé]|\\.\\./(\\.\\./\\.\\./)?a".prop_map(Edit::Link),
        1 => prop::sample::select(&[0o700, 0o755, 0o750][..]).prop_map(Edit::Mode),
        1 => PATH.prop_map(Edit::Rename),
    ];
    prop::collection::vec((PATH, edit), 0..8)
}

/// As a command would. Many edits fail, such as those below a file. None goes through a link.
fn directly(root: &Path, edits: &[(String, Edit)]) {
    let passes_a_link = |path: &Path| path.ancestors().take_while(|up| *up != root).any(Path::is_symlink);
    for (path, edit) in edits {
        let path = root.join(path);
        let parent = path.parent().unwrap();
        if passes_a_link(parent) {
            continue;
        }
        let _ = fs::create_dir_all(parent).and_then(|()| match edit {
            Edit::Remove => fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)),
            Edit::Rename(to) if !passes_a_link(&root.join(to)) => fs::rename(&path, root.join(to)),
            _ if path.is_symlink() => fs::remove_file(&path),
            Edit::Write(text) => fs::write(&path, text),
            Edit::Link(to) => symlink(to, &path),
            Edit::Mode(mode) => fs::set_permissions(&path, Permissions::from_mode(*mode)),
            Edit::Folder | Edit::Rename(_) => fs::create_dir(&path),
        });
    }
}

fn with_tools(folder: &Folder, edits: &[(String, Edit)]) {
    for (typed, edit) in edits {
        let path = RelPath::new(typed).unwrap();
        let _ = match edit {
            Edit::Write(text) => folder.write_file(typed, text.as_bytes()),
            Edit::Remove => folder.delete(&path, true),
            Edit::Rename(_) => folder.delete(&path, false),
            Edit::Folder => folder.make_folder(&path),
            Edit::Link(_) | Edit::Mode(_) => {
                folder.write_stream(&path, &mut typed.as_bytes(), true).map(drop)
            }
        };
    }
}

proptest! {
    #![proptest_config(crate::seeded(80))]

    #[test]
    fn undo_and_redo_give_back_the_exact_trees(
        start in edits(),
        runs in prop::collection::vec(prop::collection::vec((any::<bool>(), edits()), 1..4), 1..3),
    ) {
        let bench = Bench::with("");
        directly(&bench.root, &start);
        let mut trees = vec![bench.tree()];
        for (number, calls) in runs.iter().enumerate() {
            let run = bench.run(&number.to_string());
            for (is_command, edits) in calls {
                if *is_command {
                    run.command(|| directly(&bench.root, edits));
                } else {
                    with_tools(&run.trees[0], edits);
                }
            }
            trees.push(bench.tree());
        }
        for _ in 0..2 {
            for number in (0..runs.len()).rev() {
                bench.run(&number.to_string()).undo();
                prop_assert_eq!(&bench.tree(), &trees[number]);
            }
            for number in 0..runs.len() {
                bench.run(&number.to_string()).redo();
                prop_assert_eq!(&bench.tree(), &trees[number + 1]);
            }
        }
    }
}

#[test]
fn edits_to_other_lines_are_kept_whether_made_between_calls_or_since() {
    let bench = Bench::with("printf '1\\r\\n2\\n3\\n4\\n\\351\\n6\\n7' > a");
    let run = bench.ran("LC_ALL=C sed -i.old s/1/run/ a; rm a.old");
    bench.sh("LC_ALL=C sed -i.old s/3/between/ a; rm a.old");
    run.command(|| bench.sh("printf ' run' >> a"));
    bench.sh("LC_ALL=C sed -i.old s/4/since/ a; rm a.old; chmod 700 a");
    let edited = bench.tree();
    run.undo();
    assert_eq!(
        bench.tree()[&bench.root.join("a")],
        (0o100_700, b"1\r\n2\nbetween\nsince\n\xe9\n6\n7".into())
    );
    run.redo();
    assert_eq!(bench.tree(), edited);
}

#[test]
fn a_clash_changes_nothing_unless_it_is_skipped() {
    let bench = Bench::with("echo old | tee clean same gone > removed");
    let run = bench.ran("echo run | tee clean same gone > added; rm removed; mkdir made; touch made/a");
    bench.sh("echo mine | tee same added removed > made/mine; rm gone");
    let before = bench.tree();
    assert_eq!(run.clashes(), ["added", "gone", "removed", "same"]);
    assert_eq!(bench.tree(), before);

    assert_eq!(run.attempt(Direction::Undo, true).unwrap(), ["clean", "made/a"]);
    let texts = ["clean", "same", "added", "removed", "made/mine"].map(|path| bench.text(path));
    assert_eq!(texts, ["old\n", "mine\n", "mine\n", "mine\n", "mine\n"]);
    run.redo();
    assert_eq!(bench.tree(), before);
}

#[test]
fn runs_that_take_turns_in_one_folder_are_undone_apart() {
    let bench = Bench::with("");
    let (first, second) = (bench.run("first"), bench.run("second"));
    first.command(|| bench.sh("touch a"));
    second.command(|| bench.sh("touch b"));
    second.write("c", "");
    first.command(|| bench.sh("touch d"));
    assert_eq!([first.review().files, second.review().files], [["a", "d"], ["b", "c"]]);
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen() {
    let bench = Bench::with("echo one > a; cp -p a ../time");
    let run = bench.ran("true");
    run.command(|| bench.sh("echo two > a; touch -r ../time a"));
    run.undo();
    assert_eq!(bench.text("a"), "one\n");
}

#[test]
fn what_is_skipped_is_named_and_never_deleted() {
    let bench = Bench::with(
        "printf 'build\\n*.env\\n' > .gitignore; mkdir build; touch build/a a.env; seq 9 > b.env",
    );
    let run = bench.run("run");
    run.command(|| {
        bench.sh("echo kept > .gitignore; echo new | tee -a a.env build/b > kept; mv b.env moved");
        File::create(bench.root.join("large")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    });
    run.command(|| {});
    let Review { files, skipped, .. } = run.review();
    assert_eq!(files, [".gitignore"]);
    let ignored = ["a.env", "b.env", "build", "kept"].map(|path| (path, Skip::Ignored));
    let expected = ignored.into_iter().chain([("large", Skip::Large), ("moved", Skip::Moved)]);
    assert_eq!(skipped, expected.map(|(path, why)| (path.to_owned(), why)).collect::<Vec<_>>());
    run.undo();
    bench.sh("ls a.env build/a build/b kept large moved > /dev/null; grep -q build .gitignore");
}

#[test]
fn what_lies_too_deep_is_skipped_and_the_rest_is_undone() {
    let bench = Bench::with("echo old > a");
    let run = bench.ran(
        "echo new > a; mkdir -p $(printf 'd/%.0s' $(seq 300)) top
         for n in $(seq 25); do mkdir next; mv top next/$(printf %0200d 0); mv next top; done",
    );
    let skipped = run.review().skipped;
    let depths: Vec<_> = skipped.iter().map(|(path, why)| (path.split('/').count(), *why)).collect();
    assert_eq!(depths, [(257, Skip::Unreadable), (22, Skip::Unreadable)]);
    run.undo();
    assert_eq!(bench.text("a"), "old\n");
}

#[test]
fn a_file_is_restored_if_the_command_that_changed_it_also_ignored_it_or_a_tool_wrote_it() {
    let bench = Bench::with("echo secret > .gitignore; echo old | tee a > secret");
    let before = bench.tree();
    let run = bench.ran("echo a >> .gitignore; echo new > a");
    run.write("secret", "new");
    run.undo();
    assert_eq!(bench.tree(), before);
}

#[test]
fn an_undo_follows_no_link_and_writes_nothing_that_git_runs() {
    let bench = Bench::with("mkdir ../outside in hooks .git other; touch in/a hooks/a .git/HEAD");
    let run = bench.ran("rm in/a hooks/a; echo new > .git/HEAD");
    for target in ["../outside", "other", ".git"] {
        bench.sh(&format!("rm -r in; ln -s {target} in"));
        let before = bench.tree();
        assert_eq!(run.clashes(), ["hooks/a", "in/a"]);
        assert!(matches!(run.attempt(Direction::Undo, true), Err(UndoError::OnlyClashes(_))));
        assert_eq!(bench.tree(), before);
        assert!(!run.review().is_undone);
    }
    assert!(!bench.scratch.path().join("outside/a").exists());
}

#[test]
fn a_command_that_a_crash_cut_off_is_undone_but_not_what_came_long_after() {
    let bench = Bench::with("echo old > a");
    let cut_off = |name, script| {
        let _unfinished = bench.run(name).begin();
        bench.sh(script);
    };
    cut_off("first", "echo new > a");
    bench.run("first").undo();
    assert_eq!(bench.text("a"), "old\n");

    cut_off("second", "echo mine > a");
    let journal = File::open(bench.stored("chat.second")).unwrap();
    journal.set_modified(SystemTime::now() - Duration::from_mins(1)).unwrap();
    bench.run("second").undo();
    assert_eq!(bench.text("a"), "mine\n");
    assert_eq!(bench.run("second").review().skipped, [("a".into(), Skip::Unknown)]);
}

#[test]
fn an_undo_that_stopped_half_way_can_be_finished_and_redone() {
    let bench = Bench::with("mkdir .git; seq 9 | tee a > b");
    let start = bench.tree();
    let Run { journal, trees: [folder] } = bench.ran("echo run | tee -a a b > c");
    let end = bench.tree();
    // `b` becomes unwritable once the undo has begun.
    let folder = folder.guarding(|dir, _| Vec::from_iter((!dir.exists("c")).then(|| "b".into())));
    let stopped = journal.take_back(&[folder], Direction::Undo, false);
    assert!(matches!(stopped, Err(UndoError::Stopped(path, _)) if path == "b"));
    assert_ne!(bench.text("a"), bench.text("b"));

    bench.run("run").undo();
    assert_eq!(bench.tree(), start);
    bench.run("run").redo();
    assert_eq!(bench.tree(), end);
}

#[test]
fn a_journal_that_is_torn_anywhere_keeps_its_earlier_calls_and_takes_more() {
    let bench = Bench::with("echo old > a");
    let (start, journal) = (bench.tree(), bench.stored("chat.run"));
    bench.run("run").write("a", "new");
    let length = fs::read(&journal).unwrap().len();
    bench.run("run").write("torn", "text");
    let whole = fs::read(&journal).unwrap();
    for cut in length..whole.len() {
        bench.sh("printf new > a; rm -f torn");
        fs::write(&journal, &whole[..cut]).unwrap();
        bench.run("run").write("b", "later");
        assert_eq!(bench.run("run").review().files, ["a", "b"]);
        bench.run("run").undo();
        assert_eq!(bench.tree(), start);
    }
}

#[test]
fn an_undo_whose_content_is_damaged_changes_nothing() {
    let bench = Bench::with("echo first > a; echo ORIGINAL > b");
    drop(bench.ran("rm a b"));
    let mut bytes = fs::read(bench.stored("chat.run")).unwrap();
    let at = bytes.windows(8).position(|window| window == b"ORIGINAL").unwrap();
    bytes[at] = 0;
    fs::write(bench.stored("chat.run"), bytes).unwrap();
    assert!(matches!(bench.run("run").attempt(Direction::Undo, true), Err(UndoError::Gone)));
    assert_eq!(bench.tree().len(), 1);
}

#[test]
fn unchanged_content_is_stored_once() {
    let bench = Bench::with("seq 100000 | tee a > b");
    for name in ["first", "second"] {
        bench.run(name).command(|| bench.sh("date >> c"));
    }
    let stored =
        fs::read_dir(&bench.checkpoints.0).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(stored.sum::<u64>() < bench.text("a").len() as u64 + 10_000);
}

#[test]
fn new_commits_are_named_in_an_enclosing_repository_and_a_nested_one() {
    let commit = "git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m";
    let bench = Bench::with(&format!("git init -q ..; {commit} Earlier"));
    let run = bench.ran(&format!(
        "{commit} Around; git checkout -qb other; git init -q nested; cd nested; {commit} Inside"
    ));
    let subjects: Vec<_> = run.review().commits.into_iter().map(|commit| commit.subject).collect();
    assert_eq!(subjects, ["Around", "Inside"]);
    run.undo();
    assert!(bench.root.join("nested/.git/HEAD").exists());
}

#[test]
fn what_came_out_of_a_skipped_path_is_neither_shown_nor_deleted() {
    for (script, moved, kept) in [
        ("mv data/a.csv a.csv", "a.csv", "a.csv"),
        ("mv data raw; touch raw/README", "raw", "raw/a.csv"),
        ("mv .env .env.local; echo B=1 >> .env.local", ".env.local", ".env.local"),
    ] {
        // The pause lets the file system's clock tick.
        let bench = Bench::with(
            "printf 'data/\\n.env\\n' > .gitignore; mkdir data; echo only | tee .env old > data/a.csv; sleep 0.1",
        );
        let run = bench.ran(&format!("{script}; mv old new"));
        assert_eq!(run.review().files, ["new", "old"]);
        assert!(run.review().skipped.contains(&(moved.into(), Skip::Moved)), "{script}");
        run.undo();
        assert!(bench.text(kept).starts_with("only") && !bench.root.join("new").exists());
    }
}

#[test]
fn what_another_run_writes_during_a_command_is_that_runs_even_after_a_crash() {
    for is_crash in [false, true] {
        let bench = Bench::with("");
        let (first, second) = (bench.run("first"), bench.run("second"));
        let command = first.begin();
        second.write("in/theirs", "theirs");
        second.write("both", "theirs");
        bench.sh("touch own; echo own >> both");
        if is_crash {
            drop(command)
        } else {
            command.finish().unwrap()
        }
        assert_eq!(first.clashes(), ["both"]);
        assert_eq!(first.attempt(Direction::Undo, true).unwrap(), ["own"]);
        assert_eq!(second.attempt(Direction::Undo, true).unwrap(), ["in/theirs"]);
    }
}

#[test]
fn what_changed_while_two_commands_ran_clashes_for_both() {
    let bench = Bench::with("");
    let (first, second) = (bench.run("first"), bench.run("second"));
    first.command(|| {
        bench.sh("touch before");
        second.command(|| bench.sh("touch during"));
        bench.sh("touch after");
    });
    assert_eq!([first.clashes(), second.clashes()], [["during"]; 2]);
    assert_eq!(first.attempt(Direction::Undo, true).unwrap(), ["after", "before"]);
}

#[test]
fn what_something_skipped_replaced_comes_back_once_its_name_is_free() {
    let bench = Bench::with(
        "printf 'data\\n.env\\n' > .gitignore; mkdir data in; echo secret | tee .env > data/a; \
         echo old | tee cfg in/a > large",
    );
    let run = bench.run("run");
    run.command(|| {
        bench.sh("mv .env cfg; rm -r in; mv data in; chmod 700 in");
        File::create(bench.root.join("large")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    });
    assert_eq!(run.clashes(), ["cfg", "in/a", "large"]);
    bench.sh("mv cfg .env; mv in data; rm large");
    run.undo();
    assert_eq!(["cfg", "in/a", "large"].map(|path| bench.text(path)), ["old\n"; 3]);
}

#[test]
fn a_damaged_baseline_costs_one_file_and_is_made_anew() {
    let bench = Bench::with("echo first > a; echo ORIGINAL | tee b > c; sleep 0.1");
    let run = bench.ran("true");
    let mut bytes = fs::read(bench.stored("project.baseline")).unwrap();
    let at = bytes.windows(8).position(|window| window == b"ORIGINAL").unwrap();
    bytes[at] = 0;
    fs::write(bench.stored("project.baseline"), bytes).unwrap();
    run.command(|| bench.sh("echo new | tee a > b"));
    assert_eq!(run.review().skipped, [("b".into(), Skip::Damaged)]);
    run.command(|| bench.sh("rm c"));
    run.undo();
    assert_eq!(["a", "b", "c"].map(|path| bench.text(path)), ["first\n", "new\n", "ORIGINAL\n"]);
}

#[test]
fn the_rules_of_a_checkout_around_the_folder_hold_unless_they_ignore_all_of_it() {
    for (rules, covered) in
        [("*.env\n/root/target/", &["own.env"][..]), ("*", &[".env", "own.env", "target/a"])]
    {
        let bench = Bench::with(&format!(
            "git init -q ..; echo '{rules}' > ../.gitignore; echo '!own.env' > .ignore"
        ));
        assert_eq!(bench.ran("mkdir target; touch .env own.env target/a").review().files, covered);
    }
}

#[test]
fn a_repository_that_was_renamed_stays_whole_and_its_old_commits_are_not_the_runs() {
    let commit = "git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m";
    let bench = Bench::with(&format!("git init -q r; cd r; touch a; {commit} Earlier"));
    let run = bench.ran(&format!("mv r r2; touch other; cd r2; {commit} New"));
    let subjects: Vec<_> = run.review().commits.into_iter().map(|commit| commit.subject).collect();
    assert_eq!(subjects, ["New"]);
    assert_eq!(run.clashes(), ["r", "r/a", "r2", "r2/a"]);
    assert_eq!(run.attempt(Direction::Undo, true).unwrap(), ["other"]);
}

impl Bench {
    /// What a person does through the server.
    fn by_hand(&self, paths: &[&str], script: &str) {
        let paths: Vec<_> = paths.iter().map(|path| RelPath::new(path).unwrap()).collect();
        let change = || {
            self.sh(script);
            Ok::<_, std::io::Error>(())
        };
        self.checkpoints.unclaimed("project", &Folder::open(&self.root).unwrap(), &paths, change).unwrap();
    }
}

#[test]
fn what_a_person_saves_moves_or_deletes_during_a_command_is_not_the_commands() {
    let bench = Bench::with("mkdir old gone; echo old | tee saved both real old/a > gone/a; ln -s real link");
    bench.by_hand(&["own"], "touch own");
    assert_eq!(
        fs::read_dir(&bench.checkpoints.0).unwrap().count(),
        1,
        "with no command there is only a lock"
    );
    let run = bench.run("run");
    run.command(|| {
        bench.by_hand(&["saved"], "echo mine > saved");
        bench.by_hand(&["saved"], "echo again >> saved");
        bench.by_hand(&["link"], "echo mine > link");
        bench.by_hand(&["new/er/a"], "mkdir -p new/er; echo mine > new/er/a");
        bench.by_hand(&["old", "moved"], "mv old moved");
        bench.by_hand(&["gone"], "rm -r gone");
        bench.by_hand(&["both"], "echo mine > both");
        bench.sh("rm own; echo run >> both");
    });
    assert_eq!(run.review().files, ["both", "own"]);
    assert_eq!(run.clashes(), ["both"]);
    assert_eq!(run.attempt(Direction::Undo, true).unwrap(), ["own"]);
}

#[test]
fn an_undo_or_redo_during_another_runs_command_is_not_that_commands() {
    let bench = Bench::with("echo old > a");
    let (first, second) = (bench.ran("mkdir made; echo new | tee a > made/b"), bench.run("second"));
    second.command(|| first.undo());
    bench.sh("touch between");
    assert_eq!(second.review().files, [""; 0]);
    second.command(|| first.redo());
    assert_eq!(second.review().files, [""; 0]);
}

#[test]
fn what_changed_while_a_command_waited_for_a_person_clashes_even_after_a_crash() {
    for is_crash in [false, true] {
        let bench = Bench::with("touch deleted");
        let run = bench.run("run");
        let mut command = run.begin();
        bench.sh("touch before");
        command.set_waiting(true).unwrap();
        bench.sh("rm deleted");
        command.set_waiting(true).unwrap();
        bench.sh("touch saved");
        if is_crash {
            drop(command);
        } else {
            command.set_waiting(false).unwrap();
            bench.sh("touch after");
            command.finish().unwrap();
        }
        assert_eq!(run.clashes(), ["deleted", "saved"]);
        assert_eq!(run.attempt(Direction::Undo, true).unwrap().len(), if is_crash { 1 } else { 2 });
    }
}

#[test]
fn the_only_copy_of_a_skipped_file_clashes() {
    for (size, scripts) in [
        (9, &["cp .env x; rm .env"][..]),
        (9, &["cp .env x", "rm .env"]),
        (9, &["cp .env x; seq 9 | tr 1 2 > .env"]),
        (9, &["cp .env y", "mv y x; echo other > new.env; mv new.env .env"]),
        (99_999, &["cp .env x; rm .env"]),
    ] {
        let bench = Bench::with(&format!("echo '*.env' > .gitignore; seq {size} > .env"));
        let (run, only) = (bench.ran("seq 9 | tr 1 3 > unrelated"), bench.text(".env"));
        for script in scripts {
            run.command(|| bench.sh(script));
        }
        assert!(run.review().skipped.contains(&("x".into(), Skip::OnlyCopy)), "{scripts:?}");
        assert_eq!(run.clashes(), ["x"]);
        assert_eq!(run.attempt(Direction::Undo, true).unwrap(), ["unrelated"]);
        assert_eq!(bench.text("x"), only);
    }
}

#[test]
fn a_copy_is_undone_if_its_original_stays_or_is_the_runs_own_and_a_deleted_folder_is_named() {
    let bench = Bench::with("printf '*.env\\ndata\\n' > .gitignore; seq 9 > .env; mkdir data");
    let run = bench.ran("cp .env x; mv .env moved.env; seq 5 | tee example > own.env; rmdir data");
    run.command(|| bench.sh("rm own.env"));
    assert!(run.review().skipped.contains(&("data".into(), Skip::Removed)));
    assert_eq!(run.attempt(Direction::Undo, false).unwrap(), ["example", "x"]);
}

#[test]
fn changes_are_seen_in_folders_that_had_come_to_rest() {
    // The pause lets the file system's clock tick, so that stamps vouch for files and folders.
    let bench = Bench::with(
        "mkdir -p a/b c/d e f odd; echo old | tee a/b/edited c/d/x e/gone f/mode > a/b/hidden; \
         touch \"odd/$(printf '\\377')\" ../time a/.gitignore; touch -r ../time a/b/edited f; sleep 0.1",
    );
    let (before, run) = (bench.tree(), bench.ran("true"));
    run.command(|| {
        bench.sh("echo new > a/b/edited; rm -r c e/gone; touch c f/new; chmod 700 f/mode");
        bench.sh("touch -r ../time a/b/edited f; echo hidden > a/.gitignore");
    });
    assert_eq!(run.review().files, ["a/.gitignore", "a/b/edited", "c", "c/d/x", "e/gone", "f/mode", "f/new"]);
    run.command(|| {});
    let skipped = [("a/b/hidden".into(), Skip::Ignored), ("odd/\u{fffd}".into(), Skip::Unreadable)];
    assert_eq!(run.review().skipped, skipped);
    run.undo();
    assert_eq!(bench.tree(), before);
}

#[test]
fn a_run_that_outwaited_its_journal_starts_another() {
    let bench = Bench::with("");
    let run = bench.ran("true");
    bench.checkpoints.prune(SystemTime::now() + Duration::from_mins(1)).unwrap();
    run.write("a", "");
    assert_eq!(bench.run("run").review().files, ["a"]);
}
