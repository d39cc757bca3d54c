//! What only containers have. The other tests run in them too. The engine is a stand-in: see `tests/engine`.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::rig::{Machine, Rig, on, sleeper, until};

const CONTAINER: [Machine; 1] = [Machine::Container];

/// The engine's record of each container that it has.
fn containers(rig: &Rig) -> Vec<String> {
    let records = fs::read_dir(rig.root.join("user/containers")).into_iter().flatten();
    records.filter_map(|record| fs::read_to_string(record.ok()?.path()).ok()).collect()
}

fn refusal(rig: &mut Rig) -> String {
    let refusal = rig.attempt("touch ran", Duration::from_mins(1)).unwrap_err();
    assert!(!rig.folder.join("ran").exists());
    refusal
}

/// Has the engine run a script before it does anything else, which may change its arguments.
fn before_the_engine(rig: &Rig, script: &str) {
    let script = rig.spelled(&format!("#!/bin/bash\n{script}\nexec $ROOT/usual \"$@\""));
    rig.person(&format!("cd $ROOT; mv engine usual; cat > engine <<'END'\n{script}\nEND\nchmod +x engine"));
}

#[test]
fn commands_have_the_granted_image_and_cannot_change_it() {
    on(&CONTAINER, |rig| {
        rig.variables.push(("PATH", rig.spelled("$ROOT/user/bin:/usr/bin:/bin")));
        rig.ok(&format!("[[ $IMAGE = *buildpack-deps* && $PATH != *user/bin* ]]; {}", sleeper("left")));
        rig.fails("touch /new || touch /.workstead/workstead");

        rig.grants = json!({ "image": "python:3" });
        assert_eq!((rig.ok("echo $IMAGE").as_str(), rig.sleepers("left")), ("python:3\n", 0));
        assert!(rig.run("no-such-program").notes[0].contains("the image python:3"));
        until("the first is removed", || containers(rig).len() == 1);
    });
}

#[test]
fn the_engine_is_given_the_limits_and_no_secret() {
    on(&CONTAINER, |rig| {
        before_the_engine(rig, "env >> $ROOT/seen");
        rig.limits = Some(workstead_sandbox::Limits { memory: 100_000_000, processes: 50 });
        rig.grants = json!({ "variables": { "KEY": "CANARY" } });
        rig.ok("[ $KEY ]");
        let seen = containers(rig).concat() + &rig.person("cat $ROOT/seen");
        assert!(seen.contains("--memory=200000000") && seen.contains("--pids-limit=100"), "{seen}");
        assert!(!seen.contains("CANARY"), "{seen}");
    });
}

#[test]
fn a_container_is_removed_however_the_server_or_its_warden_ends() {
    on(&CONTAINER, |rig| {
        let kill_warden = |rig: &mut Rig| {
            let server = rig.server_id();
            rig.person(&format!("kill -KILL $(cat /proc/{server}/task/*/children)"));
        };
        let ends: [fn(&mut Rig); 3] = [|rig| rig.ask("shutdown"), Rig::kill_server, kill_warden];
        for end in ends {
            rig.ok(&sleeper("left"));
            until("it is listed", || containers(rig).len() == 1);
            end(rig);
            until("it is removed", || containers(rig).is_empty() && rig.sleepers("left") == 0);
        }
    });
}

#[test]
fn a_container_that_hangs_is_removed_by_force() {
    on(&CONTAINER, |rig| {
        rig.ok(&sleeper("left"));
        let record: serde_json::Value = serde_json::from_str(&containers(rig)[0]).unwrap();
        rig.person(&format!("kill -STOP {}", record["pid"]));
        rig.kill_server();
        until("it is removed", || containers(rig).is_empty() && rig.sleepers("left") == 0);
    });
}

#[test]
fn a_folders_name_cannot_add_to_a_mounts_options() {
    on(&CONTAINER, |rig| {
        rig.folder = rig.folder.join(r#"a "b",readonly,target=c:d"#);
        fs::create_dir(&rig.folder).unwrap();
        assert_eq!(rig.ok("pwd").trim_end(), rig.folder.to_str().unwrap());
    });
}

#[test]
fn nothing_runs_if_a_folder_is_swapped_for_a_link_as_the_container_starts() {
    on(&CONTAINER, |rig| {
        let swap = "cd $ROOT/data; mv assets old; ln -s projects/app-old assets";
        before_the_engine(rig, &format!("[ $1 != run ] || ({swap})"));
        assert!(refusal(rig).contains("mounted something else at"));
    });
}

#[test]
fn the_shell_is_off_and_says_why_if_no_container_starts() {
    // The helper starts even in the empty one, having brought its libraries.
    for (image, why) in [("missing", "engine pull missing`"), ("empty", "neither Bash nor /bin/sh")] {
        on(&CONTAINER, |rig| {
            rig.grants = json!({ "image": image });
            assert!(refusal(rig).contains(why));
        });
    }
    for verb in ["info", "run"] {
        on(&CONTAINER, |rig| {
            before_the_engine(rig, &format!("[ $1 != {verb} ] || {{ echo Out of order >&2; exit 125; }}"));
            let refusal = refusal(rig);
            assert!(refusal.contains("The shell is off") && refusal.contains("Out of order"), "{refusal}");
        });
    }
}
