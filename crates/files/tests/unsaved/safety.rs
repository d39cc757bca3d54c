//! Repositories that cannot be read, and those that would like to be obeyed.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::scratch::Scratch;

#[track_caller]
fn assert_unreadable(scratch: &Scratch, script: &str, path: &str) {
    scratch.sh(script);
    let found = scratch.found("project");
    let verdicts: Vec<_> = found.iter().map(|it| (it.path.as_str(), it.unreadable)).collect();
    assert_eq!(verdicts, [(path, true)], "after: {script}");
}

#[test]
fn a_damaged_repository_is_unreadable() {
    for script in [
        "rm .git/HEAD",
        "echo junk > .git/HEAD",
        "echo junk > .git/index",
        ": > .git/index",
        "echo '[junk' > .git/config",
        ": > .git/refs/heads/main",
        "echo junk > .git/refs/heads/other",
        "echo junk > .git/packed-refs",
        "echo junk > .git/refs/stash",
        "rm -rf .git/objects/??",
        "commit one; commit two; rm -f .git/objects/$(git rev-parse HEAD^ | sed 's,..,&/,')",
        "rm -rf .git; echo 'gitdir: ../gone' > .git",
        "echo ../../../gone > .git/objects/info/alternates",
    ] {
        assert_unreadable(&Scratch::cloned(), script, ".");
    }
}

#[test]
fn damage_is_reported_where_it_is() {
    assert_unreadable(&Scratch::cloned(), "repo inner; rm inner/.git/HEAD", "inner");
    assert_unreadable(&Scratch::new(), "repo ..; rm ../.git/HEAD", ".");
    Scratch::new().after("mkdir .git", &[]);
}

#[test]
fn formats_that_the_library_lacks_are_unreadable() {
    assert_unreadable(&Scratch::new(), "git init -q --object-format=sha256; commit one", ".");
    // Git has had this format since 2.45. An older one can only be told to claim it.
    let reftable = "if git init -q --ref-format=reftable; then git commit -qm one --allow-empty
        else git init -q; git config extensions.refStorage reftable; fi";
    assert_unreadable(&Scratch::new(), reftable, ".");
}

#[test]
fn a_directory_that_cannot_be_listed_is_unreadable() {
    // Too deep to name, since permissions would not stop a test that runs as root.
    let scratch = Scratch::new();
    scratch.sh("name=$(printf %0200d 0); mkdir top
         for n in $(seq 25); do mkdir next; mv top next/$name; mv next top; done");
    let found = scratch.found("project");
    assert!(matches!(&found[..], [only] if only.unreadable && only.path.starts_with("top/")), "{found:?}");
}

#[test]
fn a_pipe_in_place_of_a_git_file_is_unreadable() {
    for file in [
        ".git",
        ".git/HEAD",
        ".git/config",
        ".git/index",
        ".git/commondir",
        ".git/packed-refs",
        ".git/shallow",
        ".git/refs/heads/main",
        ".git/objects/info/alternates",
    ] {
        assert_unreadable(&Scratch::cloned(), &format!("rm -rf {file}; mkfifo {file}"), ".");
    }
    assert_unreadable(&Scratch::cloned(), "mkfifo ../pipe; ln -sf $ROOT/pipe .git/index", ".");
}

#[test]
fn a_pipe_that_a_setting_names_is_not_opened() {
    let script = "mkfifo ../pipe .gitignore .gitattributes; touch new
        for key in core.excludesFile gitoxide.core.indexFile gitoxide.core.shallowFile include.path
        do git config -f ../more $key $ROOT/pipe; done; cat ../more >> .git/config";
    Scratch::cloned().after(script, &[(".", 1, 0, 0)]);
}

#[test]
fn looking_runs_nothing_and_changes_nothing() {
    let scratch = Scratch::cloned();
    scratch.sh(r"echo z > a; git stash -q; commit one; touch b; echo SRC/C > src/c
        printf '#!/bin/sh\ntouch %s/ran\n' $ROOT > ../trap; chmod +x ../trap
        echo '* filter=x diff=x' > .git/info/attributes; mkdir -p .git/hooks
        for hook in post-index-change reference-transaction; do cp ../trap .git/hooks/$hook; done
        for key in core.fsmonitor filter.x.clean filter.x.smudge filter.x.process diff.x.textconv \
            diff.external core.sshCommand core.pager credential.helper remote.origin.uploadpack
        do git config $key $ROOT/trap; done");
    let before = snapshot(&scratch.root);
    scratch.after("", &[(".", 1, 1, 1)]);
    assert_eq!(snapshot(&scratch.root), before);
    // Git itself does spring the trap.
    scratch.sh("test ! -e ../ran; git status || true; test -e ../ran");
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let scratch = Scratch::new();
    let script = r#"repo ../up; git -C ../up config uploadpack.allowFilter true
        git clone -q --no-checkout --filter=tree:0 file://$ROOT/up .
        git config remote.origin.uploadpack "touch $ROOT/ran; false""#;
    assert_unreadable(&scratch, script, ".");
    scratch.sh("test ! -e ../ran; git ls-tree HEAD || true; test -e ../ran");
}

/// Every path with its bytes and the time of its last change, which a passing lock file would move.
fn snapshot(path: &Path) -> Vec<(PathBuf, Vec<u8>, i64, i64)> {
    let stat = path.metadata().unwrap();
    let mut all =
        vec![(path.to_owned(), fs::read(path).unwrap_or_default(), stat.ctime(), stat.ctime_nsec())];
    all.extend(fs::read_dir(path).into_iter().flatten().flat_map(|entry| snapshot(&entry.unwrap().path())));
    all.sort();
    all
}
