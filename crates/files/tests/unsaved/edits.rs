//! Edits that are not committed.

use std::collections::BTreeSet;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::scratch::{Scratch, readable};

#[test]
fn each_kind_of_edit_counts_once_per_path() {
    for (script, changed) in [
        ("echo longer > a", 1),
        ("echo z > a", 1),
        (": > a", 1),
        ("echo z > a; git add a", 1),
        ("echo z > a; git add a; echo y > a", 1),
        ("echo z > a; git add a; echo a > a", 1),
        ("rm a", 1),
        ("git rm -q a", 1),
        ("git rm -q --cached a", 1),
        ("rm -r src", 2),
        ("git mv a z", 2),
        ("chmod +x a", 1),
        ("rm a; ln -s b a", 1),
        ("rm a; mkfifo a", 1),
        ("rm a; mkdir a; touch a/x", 1),
        ("mv src ../moved; ln -s ../moved src", 3),
        ("touch new; git add -N new", 1),
        ("touch new src/new; ln -s nowhere link", 3),
        ("rm .git/index", 5),
    ] {
        Scratch::cloned().after(script, &[(".", changed, 0, 0)]);
    }
}

#[test]
fn what_only_looks_like_an_edit_is_none() {
    let scratch = Scratch::cloned();
    scratch.after("ln -s a link; touch empty; git add .; git commit -qm more; git push -q", &[]);
    scratch.after("touch a empty; rm link; ln -s a link; mkdir -p no/files; mkfifo pipe", &[]);
    scratch.after("git update-index --split-index", &[]);
    scratch.after("git update-index --no-split-index --index-version 4", &[]);
    scratch.after("git config core.fileMode false; chmod +x a", &[]);
}

#[test]
fn an_untracked_directory_is_one() {
    Scratch::cloned().after("mkdir -p new/deep src/new; touch new/x new/deep/y src/new/z", &[(".", 2, 0, 0)]);
}

#[test]
fn a_conflict_is_one_whichever_side_the_file_holds() {
    let scratch = Scratch::cloned();
    let script = "git switch -qc side; echo side > a; git commit -qam side; git switch -q main
        echo main > a; git commit -qam main; git push -q --all; git merge side || true";
    scratch.after(script, &[(".", 1, 0, 0)]);
    scratch.after("git checkout --ours a", &[(".", 1, 0, 0)]);
}

#[test]
fn no_setting_hides_an_edit() {
    for script in [
        "git config status.showUntrackedFiles no; touch new",
        "git update-index --assume-unchanged a; echo z > a",
        "git update-index --assume-unchanged a; rm a",
        "git update-index --skip-worktree a; echo z > a",
        "git config core.worktree $ROOT/other; git clone -q ../origin.git ../other; echo z > a",
        "git config core.trustctime false; git config core.checkStat minimal
         touch -t 202001010000 a; git add a; echo z > new; touch -r a new; mv new a",
    ] {
        Scratch::cloned().after(script, &[(".", 1, 0, 0)]);
    }
}

#[test]
fn files_left_out_of_a_sparse_checkout_are_not_deleted() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let scratch = Scratch::cloned();
        scratch.after(&format!("git sparse-checkout set {index} other; test ! -e src"), &[]);
        scratch.after("echo z > a; git add a", &[(".", 1, 0, 0)]);
    }
}

#[test]
fn converted_line_ends_are_no_edit() {
    let scratch = Scratch::cloned();
    scratch.after("git config core.autocrlf true; rm a; git checkout a; test $(wc -c < a) = 3", &[]);
    scratch.after("touch a", &[]);
    scratch.after(r"printf 'z\r\n' > a", &[(".", 1, 0, 0)]);
    Scratch::cloned().after(r"printf 'a\r\n' > a", &[(".", 1, 0, 0)]);
}

#[test]
fn a_filtered_file_is_clean_while_the_index_says_so() {
    let scratch = Scratch::cloned();
    let script = "git config filter.large.clean cksum; echo 'big filter=large' > .gitattributes
        echo content > big; touch -t 202001010000 big; git add .; git commit -qm big; git push -q";
    scratch.after(script, &[]);
    scratch.after("echo CONTENT > big", &[(".", 1, 0, 0)]);
}

#[test]
fn ignored_files_are_not_counted() {
    let scratch = Scratch::cloned();
    let script = r"printf '*.log\n!keep.log\nbuild/\nsrc/\n' > .gitignore; git add .gitignore
        git commit -qm ignore; git push -q; echo secret >> .git/info/exclude
        echo '*.mine' > ../mine; git config core.excludesFile $ROOT/mine
        mkdir build logs own; echo '*' > own/.gitignore
        touch x.log logs/y.log build/keep.log src/new secret x.mine own/x";
    scratch.after(script, &[]);
    scratch.after("touch keep.log; echo z > src/c", &[(".", 2, 0, 0)]);
}

/// The person's settings come from the environment, so this test runs itself again in another.
#[test]
fn the_persons_own_excludes_apply() {
    if let Some(folder) = std::env::var_os("FOLDER_TO_SURVEY") {
        let found = workstead_files::unsaved::survey(folder.as_ref()).repositories;
        return assert_eq!(found, readable(&[(".", 1, 0, 0)]));
    }
    for setup in [
        "mkdir -p ../.config/git; echo '*.mine' > ../.config/git/ignore",
        "echo '*.mine' > ../rules; git config -f ../.gitconfig core.excludesFile '~/rules'",
    ] {
        let scratch = Scratch::cloned();
        scratch.after(&format!("{setup}; touch x.mine new"), &[(".", 2, 0, 0)]);
        let again = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "edits::the_persons_own_excludes_apply"])
            .env_clear()
            .env("HOME", &scratch.root)
            .env("FOLDER_TO_SURVEY", scratch.root.join("project"))
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&again.stdout);
        assert!(printed.contains("1 passed"), "{printed}");
    }
}

fn step() -> impl Strategy<Value = String> {
    let file = prop::sample::select(&["a", "b", "src/c", "src/e", "src.x", "new/f", "new/deep/g", "h.log"]);
    let action = prop::sample::select(&[
        "mkdir -p $(dirname $F); echo more >> $F",
        "mkdir -p $(dirname $F); echo $F > $F",
        "rm $F",
        "chmod +x $F",
        "git add $F",
        "git add .",
        "git commit -qm step",
        "git stash -q",
        "git push -q",
        "git switch -q --detach",
        "git switch -q main",
        "basename $F >> .gitignore",
        "echo \"!$F\" >> .gitignore",
    ]);
    (file, action).prop_map(|(file, action)| format!("F={file}; ({action}) || true\n"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn counts_agree_with_git(steps in prop::collection::vec(step(), 5..30)) {
        let scratch = Scratch::cloned();
        scratch.sh(&steps.concat());
        let found = scratch.found("project").pop().unwrap_or_default();

        let status = scratch.sh("git status --porcelain --no-renames");
        let changed = status.lines().map(|line| &line[3..]).collect::<BTreeSet<_>>().len() as u64;
        let lines = |script| scratch.sh(script).lines().count() as u64;
        prop_assert_eq!(
            (found.changed, found.unpushed, found.stashes, found.unreadable),
            (changed, lines("git rev-list HEAD --branches --not --remotes"), lines("git stash list"), false)
        );
    }
}
