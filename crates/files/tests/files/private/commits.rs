use std::fs;

use proptest::{prelude::*, sample::select};
use workstead_files::Error;
use workstead_files::private::{Branch, Repository};

use super::{ANY_ROOM, Made, Site};

impl Site {
    fn repository(&self) -> Repository {
        Repository::open(&self.scratch.root.join("project"), None).unwrap()
    }

    fn carry(&self, copy: &Made) -> Result<Vec<Branch>, Error> {
        let tips = copy.files.commits()?.tips;
        copy.files.repository().unwrap().carry(&tips, &self.repository(), "work/fix", ANY_ROOM)
    }

    fn branches(&self) -> String {
        self.sh("git fsck --strict --no-dangling; git for-each-ref refs/heads --format='%(refname:short) %(subject)'")
    }
}

fn subjects(copy: &Made) -> Vec<String> {
    copy.files.commits().unwrap().listed.into_iter().map(|commit| commit.subject).collect()
}

#[test]
fn commits_come_back_as_branches_and_nothing_is_run() {
    let site = Site::new("repo .; commit second; git branch old HEAD~; git gc -q");
    let copy = site.make();
    site.sh_in(&copy, "git checkout -q old; git branch same main");
    assert!(copy.files.commits().unwrap().tips.is_empty());

    let plant = r#"printf '#!/bin/sh\ntouch %s/ran\n' "$ROOT" > .git/hooks/reference-transaction
        chmod +x .git/hooks/reference-transaction; git config core.fsmonitor "touch $ROOT/ran""#;
    site.sh_in(&copy, "commit aside; git checkout -q main; mkdir src; commit src/one; git gc -q; commit two");
    site.sh_in(&copy, plant);
    site.sh(&format!("git commit -q --amend -m reworded; {plant}"));
    assert_eq!(subjects(&copy).len(), 3);
    let branches = site.carry(&copy).unwrap();
    assert_eq!(site.carry(&copy).unwrap(), branches);
    site.sh("test ! -e ../ran; rm .git/hooks/reference-transaction; git config --unset core.fsmonitor");
    assert_eq!(site.branches(), "main reworded\nold first\nwork/fix two\nwork/fix-2 aside\n");

    let take_back =
        || branches.iter().map(|it| site.repository().remove_branch(it).unwrap()).collect::<Vec<_>>();
    site.sh("git pack-refs --all; git checkout -q work/fix");
    assert_eq!(take_back(), [false, true]);
    site.sh("commit mine; git checkout -q main");
    assert_eq!(take_back(), [false, true]);
    site.sh("git branch -f work/fix work/fix~");
    assert_eq!(take_back(), [true, true]);
    assert_eq!(site.branches(), "main reworded\nold first\n");
}

#[test]
fn a_shallow_clone_an_amended_commit_and_a_name_in_the_way() {
    let site = Site::new(
        r#"(cd ..; repo origin; cd origin; commit second; commit third)
           git clone -q --depth 2 "file://$ROOT/origin" .; git branch work"#,
    );
    let copy = site.make();
    site.sh_in(&copy, "git commit -q --amend -m amended; commit next");
    assert_eq!(subjects(&copy), ["amended", "next"]);
    site.carry(&copy).unwrap();
    assert_eq!(site.branches(), "main third\nwork third\nwork-fix next\n");
}

#[test]
fn a_first_commit_comes_back() {
    let site = Site::new("git init -q .");
    let copy = site.make();
    site.sh_in(&copy, "commit start");
    site.carry(&copy).unwrap();
    assert_eq!(site.branches(), "work/fix start\n");
}

#[test]
fn nothing_forged_comes_back() {
    let borrow = "git -C $ROOT/other rev-parse HEAD > .git/refs/heads/main";
    let with_name = |name| {
        format!(
            r"tree=$(printf '040000 tree %s\t{name}\n' $(git write-tree) | git mktree)
              git commit-tree -p HEAD -m forged $tree > .git/refs/heads/next"
        )
    };
    let forgeries = [
        format!("{borrow}; echo $ROOT/other/.git/objects > .git/objects/info/alternates"),
        format!("{borrow}; rm -rf .git/objects; ln -s $ROOT/other/.git/objects .git/objects"),
        format!("{borrow}; (cd $ROOT/other; git gc -q); ln -s $ROOT/other/.git/objects/pack/* .git/objects/pack"),
        format!("{borrow}; echo $ROOT/other/.git > .git/commondir; mkfifo .git/packed-refs .git/shallow"),
        r"commit new; file() { git rev-parse HEAD:$1 | sed 's,..,.git/objects/&/,'; }; cp -f $(file first) $(file new)".into(),
        "git write-tree > .git/refs/heads/next".into(),
        with_name(".git"),
        with_name(".GIT"),
        with_name(".."),
    ];
    for forgery in forgeries {
        let site = Site::new("repo .; repo ../other");
        let copy = site.make();
        site.sh_in(&copy, &forgery);
        assert!(!site.carry(&copy).is_ok_and(|branches| !branches.is_empty()), "{forgery}");
        assert_eq!(site.branches(), "main first\n", "{forgery}");
    }

    let site = Site::new("repo .; repo ../other");
    let copy = site.make();
    site.sh_in(&copy, "rm -rf .git; ln -s $ROOT/other/.git .git");
    assert!(copy.files.repository().is_none() && subjects(&copy).is_empty());
}

#[test]
fn a_damaged_repository_gives_whole_commits_or_an_error() {
    let site = Site::new("repo .");
    let copy = site.make();
    let script = "seq 200 > long; git add long; commit one; echo more >> long; git add long; commit two; git gc -q
        commit three; chmod -R u+w .git; ls .git/objects/pack/*.idx .git/objects/pack/*.pack .git/packed-refs";
    let files: Vec<_> = site.sh_in(&copy, script).lines().map(|name| copy.files.path().join(name)).collect();
    let damage = select(files)
        .prop_flat_map(|file| (crate::mutate::bytes(vec![fs::read(&file).unwrap()]), Just(file)))
        .no_shrink();
    proptest!(crate::seeded(24), |((damaged, file) in damage)| {
        let whole = fs::read(&file)?;
        fs::write(&file, damaged)?;
        site.sh("rm -rf .git; git init -q --template=");
        if site.carry(&copy).is_ok() {
            site.branches();
        }
        fs::write(&file, whole)?;
    });
}
