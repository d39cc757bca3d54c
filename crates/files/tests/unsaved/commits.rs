//! Commits and stashes.

use crate::scratch::Scratch;

#[test]
fn commits_count_on_any_branch_or_a_detached_head_until_pushed() {
    let scratch = Scratch::cloned();
    scratch.after("commit one; git switch -qc side; commit two; git switch -q main", &[(".", 0, 2, 0)]);
    scratch.after("git switch -q --detach; commit three", &[(".", 0, 3, 0)]);
    scratch.after("git push -q origin main; git gc -q", &[(".", 0, 2, 0)]);
    scratch.after("git push -q origin side HEAD:refs/heads/other", &[]);
}

#[test]
fn any_one_remote_outside_is_enough() {
    let scratch = Scratch::cloned();
    scratch.after("commit one; git init -q --bare ../b.git; git remote add b ../b; git push -q b main", &[]);
    scratch.after("git remote set-url b git@example.com:b.git", &[]);
    scratch.after("git remote set-url b https://example.com/b.git", &[]);
}

#[test]
fn without_a_remote_every_commit_counts() {
    let scratch = Scratch::new();
    scratch.after("repo .; commit second", &[(".", 0, 2, 0)]);
    scratch.after("git update-ref refs/remotes/removed/main HEAD", &[(".", 0, 2, 0)]);
}

#[test]
fn a_remote_that_goes_with_the_folder_or_is_gone_saves_nothing() {
    let scratch = Scratch::new();
    scratch.sh("git init -q --bare backup.git; ln -s project/backup.git ../link; repo work; cd work
         git remote add origin ../backup.git; git push -q origin main");
    for address in
        ["../backup.git", "../backup", "$ROOT/project/backup.git", "file://$ROOT/link", "$ROOT/gone"]
    {
        scratch.after(&format!("git -C work remote set-url origin {address}"), &[("work", 0, 1, 0)]);
    }
    scratch.after("cp -R backup.git ../gone", &[]);
    scratch.after("git -C work remote set-url --push origin ../backup.git", &[("work", 0, 1, 0)]);
}

#[test]
fn an_unborn_branch_has_only_its_edits() {
    let scratch = Scratch::new();
    scratch.after("git init -q", &[]);
    scratch.after("touch x y; git add x", &[(".", 2, 0, 0)]);
    scratch.after("git add y; git commit -qm one; git switch -q --orphan fresh", &[(".", 0, 1, 0)]);
}

#[test]
fn a_shallow_clone_counts_what_it_has() {
    let scratch = Scratch::new();
    scratch.after(
        "repo ../up; (cd ../up; commit two; commit three); git clone -q --depth 2 file://$ROOT/up .",
        &[],
    );
    scratch.after("commit mine", &[(".", 0, 1, 0)]);
    scratch.after("git remote remove origin", &[(".", 0, 3, 0)]);
}

#[test]
fn a_clone_that_borrows_its_objects_is_read() {
    Scratch::new().after("repo ../up; git clone -q --shared ../up .; commit mine", &[(".", 0, 1, 0)]);
}

#[test]
fn a_replaced_commit_hides_no_history() {
    Scratch::cloned()
        .after("commit one; commit two; git replace --graft HEAD origin/main", &[(".", 0, 2, 0)]);
}

#[test]
fn each_stash_entry_counts() {
    let scratch = Scratch::cloned();
    scratch.after("for n in 1 2 3; do echo $n > a; git stash -q; done", &[(".", 0, 0, 3)]);
    scratch.after("git stash drop -q; git pack-refs --all", &[(".", 0, 0, 2)]);
    scratch.after("git stash clear", &[]);
}

#[test]
fn tag_only_commits_are_not_counted() {
    Scratch::cloned().after("commit one; git tag -am tag v1; git reset -q --hard origin/main", &[]);
}

#[test]
fn bare_repositories_are_not_counted() {
    let script = "repo ../up; git init -q --bare x.git; git init -q --bare y/.git
        git -C ../up push -q $PWD/x.git main; git -C ../up push -q $PWD/y/.git main";
    Scratch::new().after(script, &[]);
}
