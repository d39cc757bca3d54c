//! A command's life: its output, its end and its processes.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use workstead_sandbox::{Boundaries, Config, End, Executor, Gate, MAX_SCRIPT_BYTES, Spec};

use crate::rig::{ALL, FENCED, Machine, on, sleeper, until};

const LONG: Duration = Duration::from_mins(2);

#[test]
fn output_comes_in_order_with_the_way_it_ended() {
    on(&ALL, |rig| {
        let finished =
            rig.run(r"echo a; echo b >&2; echo c > /dev/stdout; cat <(echo d); printf '\xff'; exit 3");
        assert_eq!((finished.end, finished.output.as_str()), (End::Exited(3), "a\nb\nc\nd\n\u{fffd}"));
        assert_eq!(rig.run("kill -TERM $$").end, End::Signaled(15));
        assert_eq!(rig.ok("pwd").trim(), rig.folder.to_str().unwrap());
        assert_eq!(rig.ok("yes | head -1"), "y\n");
    });
}

#[test]
fn nothing_waits_for_a_person() {
    on(&ALL, |rig| {
        assert_eq!(
            rig.ok("cat; git init -q; git commit -q --allow-empty -m one; git -p log --format=%s"),
            "one\n"
        );
        rig.fails("read answer < /dev/tty");
        rig.fails("git commit --allow-empty");
    });
}

#[test]
fn a_flood_keeps_its_head_and_tail_and_memory_stays_flat() {
    on(&[Machine::Full], |rig| {
        let output = rig.ok("echo first; yes | head -c 1000000000; echo last");
        assert!(output.starts_with("first\n") && output.ends_with("last\n") && output.len() < 31_000);
        assert!(output.contains("[999970011 bytes of output left out]"));
        assert_eq!(rig.attempt("yes", Duration::from_millis(200)).unwrap().end, End::TimedOut);
        let status = fs::read_to_string(format!("/proc/{}/status", rig.server_id())).unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        assert!(peak.parse::<u32>().unwrap() < 50_000, "{peak} kB");
    });
}

#[test]
fn a_background_process_stays_for_the_next_command_and_may_go_on_writing() {
    on(&ALL, |rig| {
        rig.ok(
            "(until [ -e go ]; do sleep 0.01; done; seq 200000 && touch wrote; sleep 600) & echo $! > pid",
        );
        assert_eq!(rig.ok("touch go; until [ -e wrote ]; do sleep 0.01; done; kill $(cat pid)"), "");
    });
}

#[test]
fn a_time_out_or_a_drop_ends_that_whole_tree_and_no_other() {
    on(&ALL, |rig| {
        rig.ok(&sleeper("other"));
        let script = format!("trap '' TERM; {} echo begun; sleep 600", sleeper("late"));
        let mut limit = Duration::from_millis(200);
        while rig.attempt(&script, limit).map(|late| (late.end, late.output))
            != Ok((End::TimedOut, "begun\n".into()))
        {
            limit *= 2;
            assert!(limit < LONG);
        }
        assert_eq!(rig.sleepers("late"), 0);

        let script = format!("{} echo DROP; sleep 600", sleeper("dropped"));
        assert_eq!(rig.attempt(&script, LONG), Err("dropped".into()));
        until("the dropped tree ends", || rig.sleepers("dropped") == 0);
        assert_eq!(rig.sleepers("other"), 1);

        rig.ask::<()>("shutdown");
        assert_eq!(rig.sleepers("other"), 0);
    });
}

#[test]
fn everything_ends_when_the_server_is_killed() {
    on(&ALL, |rig| {
        rig.ok(&sleeper("left"));
        rig.begin(&format!("{} sleep 600", sleeper("running")), LONG);
        until("both run", || rig.sleepers("left") + rig.sleepers("running") == 2);
        rig.kill_server();
        until("both end", || rig.sleepers("left") + rig.sleepers("running") == 0);
        until("the temp folder goes", || fs::read_dir(rig.root.join("temp")).unwrap().count() == 0);
    });
}

#[test]
fn a_command_that_ends_its_keeper_ends_with_it() {
    on(&FENCED, |rig| {
        for signal in ["KILL", "STOP"] {
            let finished = rig.run(&format!("{} kill -{signal} $PPID; sleep 600", sleeper(signal)));
            assert_eq!((finished.end, rig.sleepers(signal)), (End::Signaled(9), 0));
        }
    });
}

#[test]
fn a_boundary_that_died_or_lost_its_folder_starts_again() {
    on(&ALL, |rig| {
        rig.ok(&sleeper("left"));
        let server = rig.server_id();
        rig.person(&format!("kill -KILL $(grep -ls '^PPid:.{server}$' /proc/*/status | cut -d/ -f3)"));
        until("its processes end", || rig.sleepers("left") == 0);
        assert_eq!(rig.ok("echo again"), "again\n");

        rig.person("cd ..; mv app gone; mkdir app; echo new > app/file");
        assert_eq!(rig.ok("cat file"), "new\n");
        rig.person("cd ..; rm -r app");
        assert!(rig.attempt("true", LONG).unwrap_err().contains("projects/app cannot be used"));
    });
}

#[test]
fn a_script_that_cannot_be_passed_is_refused_by_name() {
    on(&[Machine::Full], |rig| {
        assert_eq!(rig.run(&format!("echo fits #{}", "x".repeat(MAX_SCRIPT_BYTES - 11))).output, "fits\n");
        for script in ["x".repeat(MAX_SCRIPT_BYTES + 1), "a\0b".into()] {
            assert!(rig.attempt(&script, LONG).unwrap_err().contains("Write it to a file"));
        }
    });
}

struct Shut;

#[async_trait::async_trait]
impl Gate for Shut {
    async fn admits(&self, _host: &str, _port: u16) -> Result<(), String> {
        Err("the network is off here".into())
    }

    async fn lists(&self, _address: std::net::SocketAddr) -> bool {
        false
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_that_start_together_share_one_boundary_and_keep_their_own_output() {
    let scratch = tempfile::tempdir().unwrap();
    let [folder, home, assets] = ["folder", "home", "assets"].map(|name| scratch.path().join(name));
    fs::create_dir(&folder).unwrap();
    let spec = Spec {
        folder,
        original: None,
        home,
        assets,
        skills: None,
        library: None,
        gate: Arc::new(Shut),
        grants: workstead_sandbox::Grants::default(),
        limits: workstead_sandbox::Limits::NONE,
        tenant: None,
    };
    let helper = env!("CARGO_BIN_EXE_sandbox-test-server").into();
    let (containers, environment, private) = Default::default();
    let config = Config { executor: Executor::Sandbox, containers, helper, environment, private };
    let boundaries = Arc::new(Boundaries::new(config));
    let commands: tokio::task::JoinSet<_> = (0..20)
        .map(|number| {
            let (boundaries, spec) = (Arc::clone(&boundaries), spec.clone());
            let meet = "until [ $(ls | wc -l) = 20 ]; do sleep 0.05; done";
            let script =
                format!("mkdir -p $TMPDIR/met; cd $TMPDIR/met; touch {number}; {meet}; echo {number}");
            async move { (number, boundaries.run(&spec, &script, LONG, &|_| {}).await.unwrap()) }
        })
        .collect();
    for (number, finished) in commands.join_all().await {
        assert_eq!((finished.end, finished.output), (End::Exited(0), format!("{number}\n")));
    }
    boundaries.shutdown().await;
}

#[test]
fn ending_a_boundary_ends_its_processes_and_no_other_folders() {
    on(&ALL, |rig| {
        rig.ask_here::<()>("end");
        rig.ok("true");
        assert!(!rig.ask_here::<bool>("hasprocesses"));
        rig.ok("until [ -e go ]; do sleep 0.01; done &");
        assert!(rig.ask_here::<bool>("hasprocesses"));
        rig.person("touch go");
        until("the last process has gone", || !rig.ask_here::<bool>("hasprocesses"));

        rig.ok(&sleeper("spared"));
        rig.folder = rig.root.join("data/projects/app-old");
        rig.ok(&sleeper("ended"));
        rig.ask_here::<()>("end");
        assert_eq!((rig.sleepers("spared"), rig.sleepers("ended")), (1, 0));
        assert!(!rig.ask_here::<bool>("hasprocesses"));
        assert_eq!(rig.ok("echo again"), "again\n");
    });
}
