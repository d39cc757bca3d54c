//! A boundary that others than the install's owner use.

use std::time::Duration;

use crate::rig::{FENCED, FULL, Machine, NATIVE, Rig, on};

const QUOTA: Option<u64> = Some(1 << 20);

#[test]
fn a_tenant_sees_neutral_paths_and_nothing_of_the_owners() {
    on(&FENCED, |rig| {
        rig.quota = QUOTA;
        rig.person(
            "mkdir $ROOT/user/bin; echo 'echo CANARY' > $ROOT/user/bin/mine; chmod +x $ROOT/user/bin/mine",
        );
        rig.variables.push(("PATH", rig.spelled("$ROOT/user/bin:/usr/bin:/bin")));
        assert_eq!(rig.ok("echo $PWD $HOME $ASSETS $TMPDIR"), "/work /home/me /assets /tmp\n");
        let author = rig.ok("git init -q; git commit -qm One --allow-empty; git log --format='%an %ae'");
        assert_eq!(author, "Ten Ant tenant@example.com\n");

        let all = rig.run(
            "env; realpath ..; cat /proc/self/mountinfo ~/.config/git/config; mine; sh $ROOT/user/bin/mine",
        );
        let all = format!("{all:?}");
        for hidden in [&rig.spelled("$ROOT/data"), "CANARY", "Test User"] {
            assert!(!all.contains(hidden), "{hidden} in {all}");
        }
        rig.start("terminal", None);
        rig.type_in("terminal", "echo at:$PWD:\n");
        rig.read_until("terminal", "at:/work:");

        let by_name = rig.run("echo kept > /work/file && echo kept > /home/me/file && ! touch /assets/file");
        if rig.machine.is_full() {
            assert_eq!(rig.person("cat file $ROOT/data/home/file"), "kept\nkept\n");
        } else {
            assert!(by_name.notes.concat().contains("Use relative paths"), "{by_name:?}");
        }
    });
}

#[test]
fn a_tenant_is_told_of_nothing_in_the_owners_home() {
    on(&NATIVE, |rig| {
        rig.quota = QUOTA;
        rig.person("mkdir -p $ROOT/user/.{rustup,cargo/bin} $ROOT/opt/node/{bin,include/node}; touch $ROOT/user/ca.pem");
        rig.variables.push(("PATH", rig.spelled("$ROOT/user/.cargo/bin:$ROOT/opt/node/bin:/usr/bin:/bin")));
        rig.variables.push(("SSL_CERT_FILE", rig.spelled("$ROOT/user/ca.pem")));
        let variables = rig.ok("env");
        assert!(!variables.contains(&rig.spelled("$ROOT/user")), "{variables}");
        assert!(variables.contains(&rig.spelled("$ROOT/opt/node/bin")), "{variables}");
    });
}

/// Written to a file, it passes no mask.
#[test]
fn the_table_of_mounts_names_no_path_of_the_servers() {
    on(&[Machine::Full], |rig| {
        rig.quota = QUOTA;
        rig.ok("cat /proc/[0-9]*/{mountinfo,mounts} > seen; readlink /proc/self/{root,cwd} >> seen");
        assert_eq!(rig.person("cat seen"), "/\n/work\n");
    });
}

#[test]
fn hooks_stay_frozen_under_the_neutral_name() {
    on(&FULL, |rig| {
        rig.quota = QUOTA;
        rig.person("git init -q");
        assert!(rig.fails("touch /work/.git/hooks/pre-commit").output.contains("Read-only"));
        assert!(rig.fails("mv .git/hooks .git/old").output.contains("busy"));
    });
}

/// The server runs in a network of its own, in which the private address leads to a closed port.
#[test]
fn a_tenant_reaches_no_private_network() {
    let mut rig = Rig::new(Machine::Full, None);
    let network = "ip link set lo up && ip route add local 10.9.8.0/24 dev lo";
    rig.wrapper = format!("unshare -Urn sh -c '{network} && exec $0'");
    rig.list("10.9.8.7");
    for (quota, outcome) in [(None, "Connection refused"), (QUOTA, "only the install's owner")] {
        rig.quota = quota;
        let finished = rig.run("curl -s http://10.9.8.7/");
        assert!(finished.notes.concat().contains(outcome), "{finished:?}");
    }
}

#[test]
fn a_tenant_has_no_shell_without_a_fence() {
    on(&[Machine::Host, Machine::Neither], |rig| {
        rig.quota = QUOTA;
        let refusal = rig.attempt("touch ran", Duration::from_secs(30)).unwrap_err();
        assert!(refusal.contains("only the install's owner") && !refusal.contains('/'), "{refusal}");
        assert!(!rig.folder.join("ran").exists());
    });
}

#[test]
fn what_no_folder_shows_counts_against_the_quota() {
    on(&FENCED, |rig| {
        rig.quota = QUOTA;
        let mut scripts = vec!["exec 3> held; rm held; head -c 1500000 /dev/zero >&3; sleep 60"];
        scripts.extend(rig.machine.is_full().then_some("head -c 1500000 /dev/zero > /tmp/file"));
        for script in scripts {
            let finished = rig.run(script);
            assert!(finished.notes.contains(&"Over the quota.".into()), "{script}: {finished:?}");
        }
        rig.fails("exec 2>&1; (head -c 3000000 /dev/zero > large) || exit 1");
        assert_eq!(rig.person("stat -c %s large"), "2097152\n");
    });
}
