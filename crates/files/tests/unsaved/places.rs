//! Where the search looks.

use workstead_files::unsaved::{Survey, survey};

use crate::scratch::{Scratch, readable};

fn with_submodule() -> Scratch {
    let scratch = Scratch::cloned();
    scratch
        .after("repo ../lib; git submodule -q add $ROOT/lib deps/lib; git commit -qm lib; git push -q", &[]);
    scratch
}

#[test]
fn files_and_links_are_counted_outside_git_folders() {
    let scratch = Scratch::cloned();
    scratch.sh("mkdir -p node_modules/x; touch node_modules/x/y; ln -s .. up; mkfifo pipe; repo nested");
    assert_eq!(survey(&scratch.root.join("project")).files, 7);
    assert_eq!(survey(&scratch.root.join("missing")), Survey::default());
}

#[test]
fn nested_clones_answer_for_themselves_even_where_ignored() {
    let script = "echo build >> .git/info/exclude; repo build/x; repo vendor/y; repo z; touch z/new";
    Scratch::cloned().after(script, &[("build/x", 0, 1, 0), ("vendor/y", 0, 1, 0), ("z", 1, 1, 0)]);
}

#[test]
fn tools_folders_are_not_searched_unless_themselves_repositories() {
    for name in ["node_modules", ".venv", "venv", "__pycache__", ".tox", ".mypy_cache", ".cache"] {
        let scratch = Scratch::new();
        scratch.after(&format!("repo one/{name}/inner"), &[]);
        scratch.after(&format!("repo two/{name}"), &[(&format!("two/{name}"), 0, 1, 0)]);
    }
}

#[test]
fn links_are_not_followed() {
    Scratch::new().after("repo ../other; ln -s ../other link; ln -s . loop", &[]);
}

#[test]
fn a_submodules_work_is_counted_once() {
    let scratch = with_submodule();
    scratch.after("cd deps/lib; echo z > first; git stash -q; touch new", &[("deps/lib", 1, 0, 1)]);
    // The enclosing repository has yet to record the submodule's new commit.
    scratch.after("cd deps/lib; commit new", &[(".", 1, 0, 0), ("deps/lib", 0, 1, 1)]);
}

#[test]
fn a_deinitialized_submodule_still_has_its_commits() {
    let scratch = with_submodule();
    let script = "(cd deps/lib; commit mine); git submodule -q deinit -f deps/lib";
    scratch.after(script, &[(".git/modules/deps/lib", 0, 1, 0)]);
    scratch.after("touch deps/lib/stray", &[(".", 1, 0, 0), (".git/modules/deps/lib", 0, 1, 0)]);
}

#[test]
fn submodules_and_worktrees_are_found_in_tools_folders_too() {
    let script =
        "repo ../lib; git submodule -q add $ROOT/lib node_modules/lib; git commit -qm lib; git push -q
        git worktree add -q .cache/tree; touch node_modules/lib/new .cache/tree/new
        echo .cache >> .git/info/exclude";
    Scratch::cloned().after(script, &[(".cache/tree", 1, 0, 0), ("node_modules/lib", 1, 0, 0)]);
}

#[test]
fn a_worktree_outside_loses_its_commits_but_keeps_its_files() {
    let scratch = Scratch::cloned();
    scratch
        .after("git worktree add -q --detach ../tree; cd ../tree; commit one; touch new", &[(".", 0, 1, 0)]);
    scratch.after("rm -r ../tree", &[(".", 0, 1, 0)]);
}

#[test]
fn worktrees_inside_share_one_history() {
    let script = "repo main; cd main; git worktree add -q --detach ../a; cd ../a; commit one
        echo z > one; git stash -q; touch new";
    Scratch::new().after(script, &[("a", 1, 0, 0), ("main", 0, 2, 1)]);
}

#[test]
fn worktrees_of_a_bare_repository_inside_lose_their_commits() {
    let script = "repo ../up; git clone -q --bare ../up .bare; git -C .bare remote remove origin
        git -C .bare worktree add -q ../tree main";
    Scratch::new().after(script, &[("tree", 0, 1, 0)]);
}

#[test]
fn a_folder_whose_history_lies_outside_loses_only_edits_and_a_detached_head() {
    let worktree = Scratch::new();
    worktree.sh("repo ../main; git -C ../main worktree add -q $PWD");
    for (scratch, folder) in [(worktree, "project"), (with_submodule(), "project/deps/lib")] {
        let after = |script: &str, rows| {
            scratch.sh(&format!("cd $ROOT/{folder}; {script}"));
            assert_eq!(scratch.found(folder), readable(rows), "{folder} after: {script}");
        };
        after("commit one; echo z > one; git stash -q", &[]);
        after("git switch -q --detach; commit two; touch new", &[(".", 1, 1, 0)]);
        after("git branch kept", &[(".", 1, 0, 0)]);
    }
}

#[test]
fn of_an_enclosing_repository_only_edits_under_the_folder_count() {
    let scratch = Scratch::cloned();
    scratch.sh("mkdir src2; commit src2/x; echo z > a; git stash -q; git rm -q b; touch new src2/y src.z
         echo '*.log' > .gitignore; touch src/x.log");
    assert_eq!(scratch.found("project/src"), []);
    scratch.sh("git rm -q src/c; echo z > src/d; mkdir src/new; touch src/new/x src/new/y");
    assert_eq!(scratch.found("project/src"), readable(&[(".", 3, 0, 0)]));

    scratch.sh("mkdir -p fresh/app out.log/app; touch fresh/app/x fresh/app/y out.log/app/x");
    assert_eq!(scratch.found("project/fresh/app"), readable(&[(".", 1, 0, 0)]));
    assert_eq!(scratch.found("project/out.log/app"), []);
}
