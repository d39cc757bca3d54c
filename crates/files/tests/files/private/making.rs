use std::io::ErrorKind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use proptest::prelude::*;

use super::{ANY_ROOM, INVENTORY, Site};

const MIXED: &str = r#"repo .; mkdir -p node_modules/left/lib empty 'a b/日本語' locked
    echo code > node_modules/left/lib/index.js; echo run > tool; chmod 750 tool; : > nothing
    echo odd > "$(printf 'caf\351')"; echo line > "$(printf 'two\nlines')"; echo in > locked/in; chmod 555 locked
    ln -s tool near; ln -s "$ROOT/gitconfig" far; ln -s missing dangling; ln -s . loop
    touch -d 1985-10-26 node_modules/left/lib/index.js"#;

#[test]
fn a_copy_has_every_name_mode_time_and_link_and_shares_nothing() {
    let site = Site::new(MIXED);
    let (before, copy) = (site.sh(INVENTORY), site.make());
    site.assert_is_exact(&copy);
    assert!(site.patch(&copy).paths().is_empty() && site.patch(&copy).left_out().is_empty());

    site.sh_in(
        &copy,
        "commit second; for name in tool near node_modules/left/lib/index.js; do echo more >> $name; done",
    );
    assert_eq!(site.sh(INVENTORY), before);
    site.sh("chmod -R u+w ..");
}

#[test]
fn holes_stay_holes_and_what_must_not_be_copied_is_not() {
    let site = Site::new(
        "repo .; mkfifo pipe; touch .git/index.lock Cargo.lock; mkdir data; echo secret > data/key
         echo start > disk; truncate -s 64M disk; echo middle >> disk; truncate -s 128M disk; echo > id; chmod 4755 id",
    );
    let copy = site.make();
    site.sh_in(
        &copy,
        r#"test ! -e pipe; test ! -e .git/index.lock; test -e Cargo.lock; test ! -e data/key; test ! -u id
           cmp disk "$ROOT/project/disk"; test "$(du -k disk | cut -f1)" -lt 9000"#,
    );
}

#[test]
fn a_spare_keeps_what_is_unchanged_and_nothing_of_the_run_before() {
    let site = Site::new(&format!(
        "{MIXED}; mkdir one two; echo 1 > one/same; echo 2 > two/same; echo 3 > twin; echo 3 > twin2; echo 4 > sly
         echo 5 > mine; touch -d 2001-01-01 one/same two/same twin twin2 sly mine"
    ));
    let first = site.make();
    let kept = "stat -c '%i %z' node_modules/left/lib/index.js";
    let untouched = site.sh_in(&first, kept);
    site.sh_in(
        &first,
        r#"commit second; mv one swap; mv two one; mv swap two; ln -f twin twin2; echo 9 > sly; touch -d 2001-01-01 sly
           mkdir -p deep/er; echo > deep/er/file; chmod 0 deep/er deep; rm -r 'a b'; ln -s "$ROOT/project" 'a b'
           rm tool; mkdir tool; rmdir empty; mkfifo empty; ln -sfn elsewhere near; echo > node_modules/planted"#,
    );
    site.sh("echo 6 > mine; touch -d 2001-01-01 mine; rm nothing; commit third");
    let before = site.sh(INVENTORY);
    site.discard(&first);
    assert!(site.copies.find(&first.id, first.files.original()).is_none());

    let second = site.make();
    site.assert_is_exact(&second);
    assert_eq!((site.sh_in(&second, kept), site.sh(INVENTORY)), (untouched, before));
    assert!(site.patch(&second).paths().is_empty() && second.files.commits().unwrap().tips.is_empty());

    site.discard(&second);
    site.copies.remove_spares(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(site.sh("ls ../copies"), "spare-0\n");
    site.copies.remove_spares(SystemTime::now()).unwrap();
    assert_eq!(site.sh("ls ../copies; chmod -R u+w .."), "");
}

#[test]
fn a_copy_that_fails_at_any_point_leaves_nothing() {
    let site = Site::new("mkdir a b; for name in a/1 a/2 b/3 4; do echo $name > $name; done");
    let project = site.scratch.root.join("project");
    for allowed in 0.. {
        let asked = AtomicU64::new(0);
        let room = |_| {
            if asked.fetch_add(1, Relaxed) < allowed { Ok(()) } else { Err(ErrorKind::QuotaExceeded.into()) }
        };
        match site.attempt(&project, None, &room) {
            Err(error) => {
                assert_eq!((error.kind(), &*site.sh("ls ../copies")), (ErrorKind::QuotaExceeded, ""))
            }
            Ok(copy) => {
                assert!(allowed > 6);
                return site.assert_is_exact(&copy);
            }
        }
    }
}

#[test]
fn a_worktree_and_its_submodule_become_repositories_of_their_own() {
    let site = Site::new(
        "cd ..; rmdir project; repo library; repo main; cd main; git submodule add -q ../library vendor/lib
         git commit -qm lib; git worktree add -q -b topic ../project; cd ../project; git submodule -q update --init
         echo staged > staged; git add staged",
    );
    let (root, inventory) = (&site.scratch.root, format!("cd ../main; {INVENTORY}"));
    let before = site.sh(&inventory);
    for _ in 0..2 {
        let copy = site.attempt(&root.join("project"), Some(&root.join("main/.git")), ANY_ROOM).unwrap();
        assert_eq!(site.sh_in(&copy, "git status -sb"), "## topic\nA  staged\n");
        site.sh_in(&copy, "(cd vendor/lib; commit inner); commit outer; git checkout -q main");
        assert_eq!(copy.files.commits().unwrap().listed[0].subject, "outer");
        site.discard(&copy);
    }
    assert_eq!(site.sh(&inventory), before);
}

#[test]
fn a_submodule_becomes_a_repository_of_its_own() {
    let site = Site::new(
        "cd ..; rmdir project; repo library; git init -q .; git submodule add -q ./library project",
    );
    let root = &site.scratch.root;
    let copy =
        site.attempt(&root.join("project"), Some(&root.join(".git/modules/project")), ANY_ROOM).unwrap();
    assert_eq!(site.sh_in(&copy, "commit second; git status -s; git log --format=%s"), "second\nfirst\n");
    assert_eq!(site.sh("git status -s; git log --format=%s"), "first\n");
}

/// Few names, sizes and times, so that different files often look alike.
fn step() -> impl Strategy<Value = String> {
    let path = || prop::sample::select(&["a", "b", "a/a", "a/b", "b/a", "a/a/a"][..]);
    prop_oneof![
        3 => (path(), 0..3).prop_map(|(path, text)| {
            format!("mkdir -p $(dirname {path}); echo {text} > {path}; touch -c -d 2001-01-01 {path}")
        }),
        1 => path().prop_map(|path| format!("rm -rf {path}")),
        1 => path().prop_map(|path| format!("rm -rf {path}; ln -s nowhere/at/all {path}")),
        1 => path().prop_map(|path| format!("chmod 700 {path}")),
        2 => (path(), path()).prop_map(|(one, other)| format!("mv -T {one} x; mv -T {other} {one}; mv -T x {other}")),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(16))]

    #[test]
    fn a_spare_always_comes_to_equal_the_folder(
        rounds in prop::collection::vec([prop::collection::vec(step(), 0..6), prop::collection::vec(step(), 0..6)], 3),
    ) {
        let site = Site::new("");
        for [by_person, by_run] in rounds {
            site.sh(&format!("set +e\n{}\ntrue", by_person.join("\n")));
            let copy = site.make();
            site.assert_is_exact(&copy);
            site.sh_in(&copy, &format!("set +e\n{}\ntrue", by_run.join("\n")));
            site.discard(&copy);
        }
    }
}
