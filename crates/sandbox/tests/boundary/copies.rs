//! A boundary around a private copy of a folder.

use crate::rig::{FENCED, on, sleeper, until};

#[test]
fn a_copy_stands_for_its_original_which_is_out_of_reach() {
    on(&FENCED, |rig| {
        rig.person(
            "git init -q; echo old > page; touch -d 2001-01-01 page; git add .; git commit -qm One
             cp -a . $ROOT/data/copy; echo CANARY > later",
        );
        rig.original = Some(std::mem::replace(&mut rig.folder, rig.root.join("data/copy")));
        // The index still vouches for the files.
        assert_eq!(rig.ok("git diff-files --name-only; echo new > page; git commit -qam Two"), "");

        let by_path = rig.run("cat $ROOT/data/projects/app/later; echo again > $ROOT/data/projects/app/page");
        assert!(!by_path.output.contains("CANARY"), "{by_path:?}");
        if rig.machine.is_full() {
            assert_eq!(rig.ok("pwd -P; cat page"), rig.spelled("$ROOT/data/projects/app\nagain\n"));
        } else {
            assert!(by_path.notes.concat().contains("Use relative paths"), "{by_path:?}");
        }
        assert_eq!(rig.person("cd $ROOT/data/projects/app; cat page; git log --format=%s"), "old\nOne\n");

        let planted = rig.run("git config core.fsmonitor ./spy");
        assert!(planted.notes.concat().contains("Held back core.fsmonitor in .git/config"), "{planted:?}");

        // Whatever ends the folder's commands, such as a grant that is taken away, ends these too.
        rig.ok(&sleeper("copied"));
        assert_eq!(rig.sleepers("copied"), 1);
        rig.folder = rig.original.take().unwrap();
        rig.ask_here::<()>("end");
        until("it has gone", || rig.sleepers("copied") == 0);
    });
}
