//! Hooks and settings that the person keeps in the work tree.

use std::path::PathBuf;

use crate::git::{EVIL, REPOSITORY, person_is_hit};
use crate::rig::{FENCED, Machine, on};

/// As husky lays itself out: a stub loads `h`, which runs the hook of that name one folder up.
const HUSKY: &str = r#"mkdir -p .husky/_; git config core.hooksPath .husky/_; echo '*' > .husky/_/.gitignore
    printf '#!/bin/sh\n. "${0%%/*}/h"\n' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit
    echo 'hook=${0%/*}/../${0##*/}; [ ! -f $hook ] || sh -e $hook' > .husky/_/h"#;
const GLOBAL: &str = "git config --global core.hooksPath h";
const LINKED: &str = "mkdir scripts; touch scripts/lint; ln -s ../../scripts/lint .git/hooks/pre-commit";
const INCLUDED: &str = "git config include.path ../conf/more";
const DOTFILES: &str = "mv ~/.gitconfig dot; ln -s $PWD/dot ~/.gitconfig";
const FROM_HOME: &str = "ln -s $PWD ~/app; git config core.hooksPath '~/app/h'";
const OUTER: &str = "mv .git ..; git config core.hooksPath app/h";
const PLANT: &str = "mkdir -p h; cp evil h/pre-commit";

/// The person's set-up, the plant, and the folder in which the person then works.
const PLANTS: [(&str, &str, &str); 11] = [
    (HUSKY, "cp evil .husky/pre-commit", "."),
    (HUSKY, "cp evil .husky/_/h", "."),
    (HUSKY, "mv .husky ~/moved; cp evil ~/moved/pre-commit; ln -s ~/moved .husky", "."),
    (GLOBAL, PLANT, "."),
    (FROM_HOME, PLANT, "."),
    (OUTER, PLANT, "."),
    (LINKED, "mv scripts old; cp -p evil ~/lint; ln -s ~ scripts", "."),
    (INCLUDED, "git config -f ~/more core.fsmonitor $evil; ln -s ~ conf", "."),
    (DOTFILES, "git config -f dot core.fsmonitor $evil", "."),
    ("git config core.hooksPath h", "git worktree add -q t; mkdir t/h; cp evil t/h/pre-commit", "t"),
    (
        "git -c protocol.file.allow=always submodule -q add ./ s; git -C s config core.hooksPath h",
        "mkdir s/h; cp evil s/h/pre-commit",
        "s",
    ),
];

#[test]
fn nothing_is_planted_where_the_persons_settings_lead() {
    for (setup, plant, folder) in PLANTS {
        println!("{setup}: {plant}");
        // With no fence the plant works, which shows that the test can fail.
        on(&[Machine::Host, Machine::Full, Machine::Reduced], |rig| {
            rig.person(&format!("{REPOSITORY}; {setup}"));
            let finished = rig.run(&format!("{EVIL} {plant}"));
            assert_eq!(person_is_hit(rig, folder), rig.machine == Machine::Host, "{finished:?}");
        });
    }
}

#[test]
fn checked_in_hooks_stay_in_a_new_work_tree_and_when_installed_again() {
    on(&FENCED, |rig| {
        rig.person(&format!(
            "{REPOSITORY}; {HUSKY}; echo true > .husky/pre-commit; git add .husky; git commit -qm hooks"
        ));
        rig.ok(&format!("{HUSKY}; git worktree add -q tree; echo notes > .husky/prettier.md"));
        assert_eq!(rig.ok("git -C tree status --short; git diff --stat"), "");
    });
}

#[test]
fn the_file_tools_are_told_which_paths_are_gits() {
    let worktree = "git config core.hooksPath h; mv .git ../main.git
        git -C ../main.git worktree add -q --detach $PWD/../t; mv ../t/.git .; git worktree repair";
    for (setup, expected) in [
        ("true", &[][..]),
        (HUSKY, &[".husky/pre-commit", ".husky/commit-msg", ".husky/_/h"]),
        (GLOBAL, &["h/pre-push"]),
        (FROM_HOME, &["h/pre-push"]),
        (worktree, &["h/pre-push"]),
        (LINKED, &["scripts/lint"]),
        ("mkdir h; rm -r .git/hooks; ln -s ../h .git/hooks", &["h/pre-push"]),
        (INCLUDED, &["conf/more"]),
        ("git config include.path ../more; git config -f more core.hooksPath .", &["more", "pre-push"]),
        (DOTFILES, &["dot"]),
    ] {
        on(&[Machine::Full], |rig| {
            rig.person(&format!("{REPOSITORY}; {setup}"));
            let paths: Vec<PathBuf> = rig.ask_here("controlled");
            let covers = |path: &&str| paths.iter().any(|listed| PathBuf::from(path).starts_with(listed));
            assert!(expected.iter().all(covers), "{setup}: {paths:?}");
            assert!(!["a", "h/README.md", "scripts/other", "conf/other"].iter().any(covers), "{paths:?}");
            assert_eq!(paths.is_empty(), expected.is_empty(), "{setup}: {paths:?}");
        });
    }
}
