use workstead_files::checkpoint::{Side, Skip};

use super::{ANY_ROOM, Made, Site};

fn text(side: &Side) -> &str {
    if let Side::File { bytes, .. } = side { str::from_utf8(bytes).unwrap() } else { "" }
}

#[test]
fn changes_are_against_the_folder_as_it_was_copied() {
    let site = Site::new(
        "mkdir node_modules; for name in kept edited gone tool node_modules/x; do echo old > $name; done",
    );
    let copy = site.make();
    site.sh("echo person > edited; rm gone; echo person > theirs");
    site.sh_in(
        &copy,
        "echo new > edited; rm gone; chmod +x tool; touch kept; mkdir src; mv node_modules/x src/taken",
    );
    let patch = site.patch(&copy);
    assert_eq!(patch.paths(), ["edited", "gone", "src/taken", "tool"]);
    assert_eq!(patch.sides("edited").unwrap().each_ref().map(text), ["old\n", "new\n"]);
    assert_eq!(patch.sides("gone").unwrap().each_ref().map(text), ["old\n", ""]);

    site.sh_in(&copy, "echo old > edited");
    assert_eq!(site.patch(&copy).paths(), ["gone", "src/taken", "tool"]);
}

#[test]
fn what_is_ignored_is_named_if_a_person_may_miss_it() {
    let site = Site::new(
        r"repo .; printf 'dist\n*.log\n.env\nquiet\n__pycache__\n' > .gitignore; mkdir -p dist/js quiet src node_modules
          for name in dist/js/app.js quiet/file .env old.log src/main; do echo old > $name; done",
    );
    let copy = site.make();
    site.sh_in(
        &copy,
        "echo new > dist/js/app.js; echo > new.log; rm .env; mkdir __pycache__; echo > __pycache__/x; echo > node_modules/y
         truncate -s 40M large; echo src >> .gitignore; repo cloned; git status -s",
    );
    let patch = site.patch(&copy);
    // To ignore a folder is not to delete it.
    assert_eq!(patch.paths(), [".gitignore", "cloned/first"]);
    let left_out: Vec<_> = patch.left_out().iter().map(|(path, why)| (&**path, *why)).collect();
    let ignored = |path| (path, Skip::Ignored);
    assert_eq!(
        left_out,
        [
            ignored(".env"),
            ("cloned/.git", Skip::Git),
            ignored("dist"),
            ("large", Skip::Large),
            ignored("new.log")
        ]
    );
}

#[test]
fn git_work_that_no_branch_brings_back_is_named() {
    let site = Site::new(
        "repo ../library; repo .; git submodule add -q ../library lib; git commit -qm lib; repo logs/own",
    );
    let copy = site.make();
    site.sh_in(&copy, "commit plain; git -C lib status -s; git -C lib fetch -q; git -C logs/own status -s");
    assert!(site.patch(&copy).left_out().is_empty());

    site.sh_in(
        &copy,
        "echo > first; git stash -q; for it in lib logs/own; do git -C $it commit -qm x --allow-empty; done",
    );
    let patch = site.patch(&copy);
    assert_eq!(
        patch.left_out().keys().collect::<Vec<_>>(),
        [".git/logs/refs/stash", ".git/modules", "logs/own/.git"]
    );
}

#[test]
fn a_folder_inside_a_checkout_keeps_the_rules_from_above() {
    let site = Site::new("git init -q ..; echo /project/out > ../.gitignore");
    let copy = site.make();
    site.sh_in(&copy, "echo > out; echo > in");
    assert_eq!(site.patch(&copy).paths(), ["in"]);
}

#[test]
fn parallel_copies_merge_with_nothing_lost() {
    let site =
        Site::new(r"repo .; seq 20 > list; echo base > title; printf '\0a' > logo.png; echo base > spec");
    let shared = site.make();
    site.sh_in(&shared, "commit earlier");
    let [one, two] = [site.fork(&shared), site.fork(&shared)];
    site.sh_in(
        &one,
        r"sed -i 1s/.*/one/ list; echo one > title; printf '\0b' > logo.png; rm spec; commit one",
    );
    site.sh_in(
        &two,
        r"sed -i 20s/.*/two/ list; echo two > title; printf '\0c' > logo.png; echo two > spec; commit two
          mkdir node_modules; echo > node_modules/installed",
    );
    let merge = |from: &Made, label| {
        from.files.merge_into(&shared.files, shared.files.open().unwrap(), label, ANY_ROOM).unwrap()
    };
    assert_eq!(merge(&one, "p1"), [""; 0]);
    assert_eq!(merge(&two, "p2"), ["logo.png", "spec", "title"]);
    let state = "cksum list title spec *.png node_modules/*; git branch";
    let after_first = site.sh_in(&shared, state);
    assert_eq!(merge(&two, "p2"), ["logo.png", "spec", "title"]);
    assert_eq!(site.sh_in(&shared, state), after_first);

    let contents = site.sh_in(
        &shared,
        "head -1 list; tail -1 list; cat spec logo.png 'logo (p2).png'; grep -cE '^(one|two|=+)$' title",
    );
    assert_eq!(contents, "one\ntwo\ntwo\n\0b\0c3\n");
    let commits = shared.files.commits().unwrap();
    assert_eq!((commits.listed.len(), commits.tips.len()), (3, 2));
    assert_eq!(
        site.patch(&shared).paths(),
        ["earlier", "list", "logo (p2).png", "logo.png", "one", "spec", "title", "two"]
    );
}
