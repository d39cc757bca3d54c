//! Granted variables and folders.

use serde_json::json;

use crate::rig::{ALL, FENCED, Machine, Rig, on, sleeper};

#[test]
fn variables_arrive_without_a_restart_and_are_masked_wherever_they_are_cut() {
    on(&ALL, |rig| {
        rig.ok(&sleeper("earlier"));
        rig.grants = json!({ "variables": { "KEY": "s3cret-value", "LINES2": "one-1\ntwo-2", "ON": "yes", "HOME": "/nowhere" } });
        let script = r#"printf %s "${KEY::5}"; sleep 0.05; echo "${KEY:5}" ${#KEY} $ON "$LINES2" ${HOME##*/}; printf s3c"#;
        let expected = "[masked] 12 yes [masked] home\ns3c";
        assert_eq!(rig.ok(script), expected);
        rig.start("job", Some(script));
        assert_eq!(rig.read_to_end("job").0, expected);
        assert_eq!(rig.sleepers("earlier"), 1);

        rig.start("shell", None);
        rig.type_in("shell", "echo $KEY \"$LINES2\"\n");
        rig.read_until("shell", "[masked] [masked]\r\n");
        // What is typed shows, even if a secret begins like it.
        rig.type_in("shell", "echo s3c");
        rig.read_until("shell", "echo s3c");

        rig.grants = json!({});
        assert_eq!(rig.ok("echo \"<$KEY>\""), "<>\n");
    });
}

fn grant(rig: &mut Rig, folders: &[(&str, bool)]) {
    let granted = |(name, is_writable): &(&str, bool)| json!({ "path": rig.root.join(name).components().as_path(), "is_writable": is_writable });
    rig.grants = json!({ "folders": folders.iter().map(granted).collect::<Vec<_>>() });
}

#[test]
fn folders_are_shown_as_granted_and_no_longer() {
    on(&[Machine::Full, Machine::Reduced, Machine::NoLandlock, Machine::Container], |rig| {
        rig.person("cd $ROOT; mkdir -p docs/out lib; echo text > docs/page; ln -s user link");
        assert!(
            rig.fails("cat $ROOT/docs/page").notes[0]
                .contains("grant a folder under the project's Access tab")
        );
        rig.ok(&sleeper("earlier"));

        grant(rig, &[("docs/out", true), ("docs", false), ("lib", true), ("gone", true), ("link", false)]);
        assert_eq!(
            rig.ok("cd $ROOT; cp docs/page lib; cp lib/page docs/out; chmod +x lib/page; cat lib/page"),
            "text\n"
        );
        assert_eq!(rig.sleepers("earlier"), 0);
        assert!(rig.fails("echo x > $ROOT/docs/page").notes[0].contains("granted for reading only"));
        rig.fails("chmod 777 $ROOT/docs/page");
        rig.fails("cat $ROOT/link/.ssh/id || cat $ROOT/user/.ssh/id");
        assert_eq!(rig.person("cat $ROOT/docs/page $ROOT/docs/out/page"), "text\ntext\n");

        grant(rig, &[("lib", false)]);
        rig.fails("touch $ROOT/lib/new || cat $ROOT/docs/page");
    });
}

#[test]
fn worksteads_own_folders_stay_hidden_in_a_granted_one() {
    on(&FENCED, |rig| {
        rig.person("echo text > $ROOT/page");
        for is_writable in [false, true] {
            grant(rig, &[("", is_writable), ("data", is_writable)]);
            if is_writable && rig.machine == Machine::Reduced {
                let refusal = rig.attempt("true", std::time::Duration::MAX).unwrap_err();
                assert!(refusal.contains("only the full mode can hide"));
                continue;
            }
            assert_eq!(rig.ok("touch own; cat $ROOT/page"), "text\n");
            rig.fails("cat $ROOT/data/store || cat ../app-old/secret || touch $ROOT/data/new || mv $ROOT/data $ROOT/x");
            assert_eq!(rig.run("touch $ROOT/new").end == workstead_sandbox::End::Exited(0), is_writable);
        }
    });
}

#[test]
fn git_is_guarded_in_a_writable_folder() {
    on(&FENCED, |rig| {
        rig.person("git init -q $ROOT/lib");
        grant(rig, &[("lib", true)]);
        rig.ok(
            "cd $ROOT/lib; git commit -q --allow-empty -m one; git worktree add -q side; git init -q inner",
        );
        let finished = rig.run(
            "cd $ROOT/lib; git config core.pager less; git -C inner config alias.x '!true'
             echo true | tee .git/hooks/pre-commit inner/.git/hooks/pre-push",
        );
        assert!(finished.notes.concat().contains("Held back core.pager"), "{finished:?}");
        let left = "cd $ROOT/lib; ls .git/hooks/pre-commit inner/.git/hooks/pre-push 2>/dev/null || true
            git config core.pager || git -C inner config alias.x || git -C side log --format=%s";
        assert_eq!(rig.person(left), "one\n");
    });
}
