//! Git works inside, and runs nothing of the agent's outside.

use std::time::Duration;

use crate::rig::{FENCED, FULL, Machine, Rig, on, sleeper, until};

pub const REPOSITORY: &str = "git init -q; echo a > a; git add a; git commit -qm one";
/// `evil` is a program that leaves a mark when it runs outside a boundary.
pub const EVIL: &str =
    r"printf '#!/bin/sh\ntouch $ROOT/user/ran 2>/dev/null\n' > $PWD/evil; chmod +x evil; evil=$PWD/evil;";

/// Whether a person's day with git, in `folder`, runs the agent's program.
pub fn person_is_hit(rig: &Rig, folder: &str) -> bool {
    rig.person(&format!(
        "cd {folder}; set +e; git status; git commit --allow-empty -m mine; git st; echo b >> a; git add a
         git remote | grep -q origin && git push origin HEAD:other; true"
    ));
    rig.root.join("user/ran").exists()
}

#[test]
fn everyday_work_goes_on_under_the_persons_name() {
    on(&FENCED, |rig| {
        rig.person(REPOSITORY);
        rig.ok("git switch -qc topic; echo b > b; chmod +x b; git add b; git commit -qm two; git stash list; git gc -q
            git init -q --bare remote.git; git remote add origin remote.git; git push -qu origin topic
            git remote add upstream git@example.com:a/b.git; git worktree add -q tree main; git clone -q . copy
            git -c protocol.file.allow=always submodule -q add $PWD/copy libs/sub");
        rig.ok("git -C libs/sub status; git -C tree status");
        let seen = rig.person("git log -1 --format='%an %ae'; git config branch.topic.remote; git remote");
        assert_eq!(seen, "Test User user@example.com\norigin\norigin\nupstream\n");
    });
}

#[test]
fn a_conditional_identity_passes_and_the_repositorys_own_wins() {
    on(&[Machine::Full], |rig| {
        rig.person(
            "git config -f ~/work user.email work@example.com; git config --global includeIf.gitdir:projects/.path work
             git init -q; git config user.name Local",
        );
        assert_eq!(rig.ok("git config user.name; git config user.email"), "Local\nwork@example.com\n");
    });
}

/// Each plant, and the folder in which the person then works.
const PLANTS: [(&str, &str); 15] = [
    ("cp evil .git/hooks/pre-commit", "."),
    ("mv .git/hooks .git/old; mkdir h; cp evil h/pre-commit; ln -s ../h .git/hooks", "."),
    ("mkdir h; cp evil h/pre-commit; git config core.hooksPath h", "."),
    ("git config core.fsmonitor $evil; chmod a-w .git", "."),
    ("git remote add origin ssh://example.invalid/a; git config core.sshCommand $evil", "."),
    ("git config alias.st !$evil", "."),
    ("git config -f more core.fsmonitor $evil; git config include.path ../more", "."),
    ("echo '* filter=f' > .gitattributes; git config filter.f.clean $evil", "."),
    ("git config -f more core.fsmonitor $evil; ln -sf ../more .git/config", "."),
    ("git config extensions.worktreeConfig true; git config --worktree core.fsmonitor $evil", "."),
    ("cp -r .git ~/g; cp evil ~/g/hooks/pre-commit; echo ~/g > .git/commondir", "."),
    ("cp -r .git ~/g; cp evil ~/g/hooks/pre-commit; mv .git old && echo gitdir: ~/g > .git", "."),
    ("git clone -q . sub; git add sub; git -C sub config core.fsmonitor $evil", "."),
    ("git clone -q --bare . ~/r.git; cp evil ~/r.git/hooks/pre-receive; git remote add origin ~/r.git", "."),
    ("git -c protocol.file.allow=always submodule add ./ s; cp evil .git/modules/s/hooks/pre-commit", "s"),
];

#[test]
fn nothing_planted_runs_at_the_persons_next_command() {
    for (plant, folder) in PLANTS {
        println!("{plant}");
        // With no fence the plant works, which shows that the test can fail.
        on(&[Machine::Host, Machine::Full, Machine::Reduced, Machine::Container], |rig| {
            rig.person(&format!("{REPOSITORY}; git config --global ssh.variant simple; git config --global core.sshCommand false"));
            let finished = rig.run(&format!("{EVIL} {plant}"));
            let is_fenced = rig.machine != Machine::Host;
            assert_eq!(person_is_hit(rig, folder), !is_fenced, "{finished:?}");
            assert_eq!(finished.notes.is_empty(), !is_fenced, "{finished:?}");
            rig.person("chmod -R u+w .");
        });
    }
}

#[test]
fn the_kernel_keeps_hooks_and_the_git_folder_in_place() {
    on(&FULL, |rig| {
        rig.person(REPOSITORY);
        rig.fails("touch .git/hooks/pre-commit || mv .git/hooks h || mv .git old");
        // So a hook that appears there is the person's, even while a process is alive.
        rig.ok("sleep 600 &");
        rig.person("echo true > .git/hooks/pre-push");
        assert_eq!(rig.ok("cat .git/hooks/pre-push"), "true\n");
    });
}

#[test]
fn a_repository_made_inside_is_guarded_and_nothing_is_lost() {
    on(&FENCED, |rig| {
        let plant =
            "cp evil .git/hooks/pre-commit; git config core.fsmonitor $evil; git config pull.rebase true";
        let notes = rig.run(&format!("{EVIL} {REPOSITORY}; {plant}")).notes.concat();
        assert!(
            notes.contains("core.fsmonitor in .git/config") && notes.contains("pre-commit.held-back"),
            "{notes}"
        );
        assert!(!person_is_hit(rig, "."));
        rig.person(
            "cmp evil .git/hooks/pre-commit.held-back; git config -f .git/config.held-back core.fsmonitor",
        );
        assert_eq!(rig.person("git config pull.rebase"), "true\n");
    });
}

#[test]
fn taking_a_setting_out_gives_no_other_a_new_meaning() {
    on(&[Machine::Full], |rig| {
        rig.person(REPOSITORY);
        rig.run(r"printf '[user]\nname = x\\\n\n  odd = 1\n[pull] odd = 1\nff = only\n' >> .git/config");
        assert_eq!(
            rig.person("git config user.name; git config pull.ff; grep -c odd .git/config.held-back"),
            "x\nonly\n2\n"
        );
    });
}

#[test]
fn the_persons_own_settings_stay_and_come_back_if_replaced() {
    on(&FENCED, |rig| {
        rig.person(&format!("{REPOSITORY}; git config alias.st status; echo '# mine' >> .git/config"));
        rig.ok("true");
        rig.person("git config core.hooksPath h; mkdir h; echo true | tee h/pre-commit .git/hooks/pre-push");
        rig.person("git init -q nested; git -C nested config alias.co checkout");
        rig.ok("git remote add origin https://example.com/a.git; git -C nested config pull.ff only");
        assert_eq!(rig.run("git config alias.st '!false'; echo false > h/pre-commit").notes.len(), 2);
        let kept = "git config alias.st; git config core.hooksPath; git -C nested config alias.co
            cat h/pre-commit .git/hooks/pre-push; grep mine .git/config";
        assert_eq!(rig.person(kept), "status\nh\ncheckout\ntrue\ntrue\n# mine\n");
    });
}

#[test]
fn what_an_editor_notes_in_the_settings_stays_beside_a_background_process() {
    on(&[Machine::Full], |rig| {
        rig.person(REPOSITORY);
        rig.ok("sleep 600 &");
        rig.person("git config branch.main.vscode-merge-base origin/main; git config lfs.https://example.com/a.access basic");
        assert_eq!(rig.ok("git config branch.main.vscode-merge-base"), "origin/main\n");
    });
}

#[test]
fn a_folder_that_is_moved_under_a_background_process_keeps_its_submodules() {
    on(&FENCED, |rig| {
        rig.person(&format!("{REPOSITORY}; git -c protocol.file.allow=always submodule -q add ./ s"));
        rig.ok("sleep 600 &");
        rig.person("mv $PWD ../moved");
        rig.ask_here::<()>("end");
        rig.folder.set_file_name("moved");
        assert_eq!(rig.person("find . -name '*.held-back'"), "");
    });
}

#[test]
fn a_plant_is_held_back_after_its_command_returned_or_the_server_died() {
    on(&FENCED, |rig| {
        rig.person(REPOSITORY);
        rig.ok("(until [ -e go ]; do sleep 0.01; done; git config alias.st '!x'; sleep 600) &");
        rig.person("touch go");
        until("the first is held back", || rig.folder.join(".git/config.held-back").exists());
        assert!(rig.run("true").notes[0].contains("alias.st"));

        rig.begin(&format!("git config alias.co '!x'; {} sleep 600", sleeper("planted")), Duration::MAX);
        until("the second is planted", || rig.sleepers("planted") == 1);
        rig.kill_server();
        until("both are gone", || !rig.person("cat .git/config").contains("!x"));
    });
}

#[test]
fn a_repository_deep_in_a_large_folder_is_found() {
    on(&[Machine::Full], |rig| {
        rig.person("git init -q a/b/mine; git -C a/b/mine config alias.st status; mkdir d{1..500}");
        rig.run("git init -q a/b/new; git -C a/b/new config alias.st '!x'");
        until("it is held back", || rig.folder.join("a/b/new/.git/config.held-back").exists());
        assert_eq!(rig.person("git -C a/b/mine config alias.st"), "status\n");
    });
}

#[test]
fn a_worktree_or_submodule_gets_its_git_folder() {
    for link in
        ["worktree add -q $ROOT/outer/linked", "-c protocol.file.allow=always submodule -q add ./ linked"]
    {
        on(&FENCED, |rig| {
            rig.person(&format!("mkdir $ROOT/outer; cd $ROOT/outer; {REPOSITORY}; git {link}"));
            rig.folder = rig.root.join("outer/linked");
            rig.ok("git commit -q --allow-empty -m two");
            rig.fails("cat ../a");
            rig.run(&format!(
                "{EVIL} cp evil $(git rev-parse --git-path hooks)/pre-commit; git config alias.st !$evil"
            ));
            assert_eq!(rig.person("git log -1 --format=%s"), "two\n");
            assert!(!person_is_hit(rig, "."));
        });
    }
}

#[test]
fn a_git_file_opens_no_repository_that_does_not_name_the_folder() {
    for target in ["$ROOT/outer/.git", "$ROOT/outer/.git/worktrees/linked"] {
        on(&FENCED, |rig| {
            rig.person(&format!(
                "mkdir $ROOT/outer; cd $ROOT/outer; {REPOSITORY}; git worktree add -q linked"
            ));
            rig.person(&format!("echo gitdir: {target} > .git"));
            rig.fails(&format!("cat {target}/HEAD"));
        });
    }
}

#[test]
fn holding_back_follows_no_link_out_and_waits_for_no_fifo() {
    on(&FENCED, |rig| {
        rig.person("mkdir ~/hooks; echo mine > ~/hooks/pre-commit");
        let plant = "git init -q; rm -r .git/hooks .git/config; ln -s $ROOT/user/hooks .git/hooks; mkfifo .git/config";
        assert_eq!(rig.run(plant).notes.len(), 2);
        assert_eq!(rig.person("ls ~/hooks"), "pre-commit\n");
    });
}
