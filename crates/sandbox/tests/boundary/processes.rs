//! Jobs, terminals, and the way in to their servers.

use std::fs;
use std::time::Duration;

use serde_json::json;
use workstead_sandbox::{End, Finished};

use crate::rig::{ALL, FENCED, Machine, Rig, on, sleeper, until, web_server};

#[test]
fn a_job_lasts_as_long_as_any_of_its_processes() {
    on(&ALL, |rig| {
        rig.start("job", Some("(until [ -e go ]; do sleep 0.01; done; echo late) & echo early; cat; exit 3"));
        assert_eq!(rig.read_until("job", "\n"), "early\n");
        assert!(rig.ask_here::<bool>("hasprocesses"));
        rig.ok("touch go");
        assert_eq!(rig.read_to_end("job"), ("late\n".into(), End::Exited(3)));
        assert_eq!(rig.read_to_end("job"), (String::new(), End::Exited(3)));
        assert!(!rig.ask_here::<bool>("hasprocesses"));
    });
}

#[test]
fn a_flood_that_nobody_reads_waits_and_can_still_be_stopped_or_dropped() {
    on(&ALL, |rig| {
        for (name, is_terminal) in [("stop", false), ("drop", false), ("stop", true), ("drop", true)] {
            let script = format!("{} yes\n", sleeper(name));
            rig.start(name, (!is_terminal).then_some(&script));
            rig.type_in(name, &script);
            rig.read_until(name, if is_terminal { "y\r\ny\r\n" } else { "y\ny\n" });
            rig.ok("sleep 0.2");
            rig.request::<()>(&json!({ name: name }));
            until("the tree ends", || rig.sleepers(name) == 0 && !rig.ask_here::<bool>("hasprocesses"));
            if name == "stop" {
                let (rest, end) = rig.read_to_end(name);
                assert!(rest.len() < 2 << 20 && end == End::Signaled(9), "{} bytes, {end:?}", rest.len());
            }
        }
    });
}

#[test]
fn a_terminal_has_job_control_and_a_size() {
    on(&ALL, |rig| {
        rig.start("shell", None);
        rig.read_until("shell", "app $ ");
        rig.type_in("shell", "echo \"$TERM,$PAGER,$NO_COLOR,$(stty size < /dev/tty),$(wc -m <<< é)\"\n");
        rig.read_until("shell", "xterm-256color,,,24 200,2\r\n");
        rig.request::<()>(&json!({ "resize": ["shell", 90, 30] }));
        rig.type_in("shell", "stty size; sh -c 'echo $((6 * 7)); exec sleep 600'\n");
        assert!(rig.read_until("shell", "42\r\n").contains("30 90"));
        rig.type_in("shell", "\x1a");
        rig.read_until("shell", "Stopped");
        rig.type_in("shell", "sh -c 'echo $((6 * 8)); exec sleep 600'\n");
        rig.read_until("shell", "48\r\n");
        rig.type_in("shell", "\x03");
        rig.read_until("shell", "app $ ");
        rig.type_in("shell", "echo status $?\n");
        rig.read_until("shell", "status 130");

        rig.type_in("shell", &format!("{} seq 20000; exec sh -c 'exit 5'\n", sleeper("left")));
        let (rest, end) = rig.read_to_end("shell");
        assert!(rest.ends_with("19999\r\n20000\r\n"));
        assert_eq!((end, rig.sleepers("left")), (End::Exited(5), 0));
        rig.type_in("shell", "too late");
    });
}

#[test]
fn a_terminal_is_inside_the_boundary_and_sees_no_other_of_the_machines() {
    on(&FENCED, |rig| {
        let _machines = fs::File::options().read(true).write(true).open("/dev/ptmx").unwrap();
        rig.ok("echo shared > $TMPDIR/file");
        rig.start("shell", None);
        rig.type_in("shell", "cat $TMPDIR/file $ROOT/data/store; echo \"<$(echo /dev/pts/[0-9]*)>\"; exit\n");
        let (output, _) = rig.read_to_end("shell");
        let terminals = if rig.machine.is_full() { "</dev/pts/0>" } else { "</dev/pts/[0-9]*>" };
        assert!(
            output.contains("shared") && !output.contains("CANARY") && output.contains(terminals),
            "{output}"
        );
    });
}

#[test]
fn what_the_boundary_does_shows_in_a_processs_output() {
    on(&[Machine::Full], |rig| {
        rig.person("git init -q");
        rig.start("shell", None);
        rig.type_in("shell", "git config core.pager less; curl -s https://example.test\n");
        let mut seen =
            rig.read_until("shell", "\n[The boundary blocked example.test: it is not listed.]\r\n");
        if !seen.contains("[Held back") {
            seen = rig.read_until("shell", "config.held-back.]");
        }
        assert!(seen.contains("[Held back core.pager in .git/config"));

        rig.start("job", Some("printf half; git config alias.x '!true'"));
        assert!(rig.read_to_end("job").0.contains("[Held back alias.x in .git/config"));
        assert_eq!(rig.person("git config --get-regexp 'alias|pager' || true"), "");

        rig.ask_here::<()>("end");
        let (rest, end) = rig.read_to_end("shell");
        assert!(rest.contains("[The boundary ended") && end == End::Signaled(9), "{rest}");
    });
}

fn dial(rig: &mut Rig, port: u16) -> Result<String, String> {
    rig.request(&json!({ "dial": [rig.folder, port] }))
}

#[test]
fn only_the_boundarys_own_servers_are_listed_and_dialled() {
    on(&[Machine::Full, Machine::Host, Machine::Container], |rig| {
        let (_machines, foreign) = rig.serve(&web_server("127.0.0.1"));
        assert!(dial(rig, foreign).unwrap_err().contains("nothing runs"));
        rig.ok("echo served > page");
        let mut ports = ["127.0.0.1", "0.0.0.0", "::1"].map(|address| {
            rig.start(address, Some(&format!("{} &", web_server(address))));
            rig.read_until(address, "\n").trim().parse().unwrap()
        });
        for port in ports {
            assert!(dial(rig, port).unwrap().ends_with("served\n"));
        }
        ports.sort_unstable();
        assert_eq!(rig.ask_here::<Vec<u16>>("ports"), ports);
        let proxy = rig.ok("echo ${HTTP_PROXY##*:}").trim().parse().ok();
        for port in proxy.into_iter().chain([foreign]) {
            assert!(dial(rig, port).unwrap_err().contains("nothing in the boundary listens"));
        }
    });
    on(&[Machine::Reduced], |rig| {
        let (_machines, foreign) = rig.serve(&web_server("127.0.0.1"));
        rig.ok("true");
        assert!(dial(rig, foreign).is_err() && rig.ask_here::<Vec<u16>>("ports").is_empty());
    });
}

#[test]
fn a_command_outside_has_the_account_but_not_workstead_and_leaves_the_boundary_alone() {
    on(&FENCED, |rig| {
        rig.variables = vec![("WORKSTEAD_DATABASE_URL", "CANARY".into()), ("OWN", "kept".into())];
        rig.grants = json!({ "variables": { "KEY": "granted-value" } });
        rig.ok(&sleeper("inside"));
        let outside = |rig: &mut Rig, script: &str, limit: Duration| {
            let request = json!({ "outside": [rig.place(), rig.spelled(script), limit] });
            rig.request::<Result<Finished, String>>(&request).unwrap()
        };
        let script =
            format!("{} cat ~/.ssh/id; echo $OWN $KEY $PWD; env | grep -c CANARY", sleeper("outside"));
        let output = outside(rig, &script, Duration::from_mins(2)).output;
        assert_eq!(output, format!("CANARY\nkept [masked] {}\n0\n", rig.folder.display()));
        assert_eq!((rig.sleepers("inside"), rig.sleepers("outside")), (1, 0));
        assert_eq!(outside(rig, "sleep 600", Duration::from_millis(50)).end, End::TimedOut);
    });
}
