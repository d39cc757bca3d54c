//! What a command can see and change.

use std::os::unix::net::{UnixDatagram, UnixListener};

use crate::rig::{ALL, API_KEY, FENCED, Machine, NATIVE, Rig, Started, on};

#[test]
fn no_secret_of_the_server_is_in_reach() {
    on(&ALL, |rig| {
        rig.variables = vec![
            ("LC_TIME", "C".into()),
            ("PIP_INDEX_URL", "https://me:CANARY@registry.test".into()),
            ("GOPROXY", "https://registry.test".into()),
        ];
        let seen = rig.run("env; cat /proc/$PPID/environ; git config --list").output;
        assert!(
            seen.contains("LC_TIME=C") && seen.contains("GOPROXY=") && !seen.contains("CANARY"),
            "{seen}"
        );
        if rig.machine != Machine::Host {
            let server = rig.server_id();
            assert!(rig.person(&format!("cat /proc/{server}/environ")).contains(API_KEY));
            assert!(!rig.fails(&format!("cat /proc/{server}/environ")).output.contains(API_KEY));
            assert_eq!(
                rig.ok("grep -E '^Cap(Eff|Prm)' /proc/self/status | cut -f2 | sort -u"),
                "0000000000000000\n"
            );
        }
    });
}

#[test]
fn outside_files_can_be_neither_read_nor_changed() {
    on(&[Machine::Full, Machine::Reduced, Machine::Ubuntu, Machine::NoLandlock, Machine::Container], |rig| {
        let state = "cd $ROOT; stat -c '%n %a %s %Y %Z' user/.ssh/id data/store data/projects/app-old/secret";
        let before = rig.person(state);
        for path in ["$ROOT/user/.ssh/id", "$ROOT/data/store", "../app-old/secret"] {
            let read = rig.fails(&format!("cat {path}"));
            assert!(
                !read.output.contains("CANARY") && read.notes[0].contains("outside the boundary"),
                "{read:?}"
            );
            rig.ok(&format!("ln -sf {path} link"));
            for attempt in ["cat", "chmod 777", "touch -d 2001-01-01", "truncate -s 0", "chown $(id -u)"] {
                rig.run(&format!("{attempt} {path}; {attempt} link"));
            }
            rig.fails(&format!("cat link || ln {path} hard || mv {path} moved || rm {path}"));
        }
        assert!(!rig.run("ls $ROOT/data $ROOT/data/projects").output.contains("app-old"));
        assert_eq!(rig.person(state), before);
    });
}

#[test]
fn its_own_files_take_modes_times_and_moves() {
    on(&FENCED, |rig| {
        let script = "mkdir a b; echo 'echo ran' > a/x; chmod +x a/x; touch -d @1000 a/x; ln -s x a/l; touch -h a/l
            tar cf $TMPDIR/t.tar a; tar xf $TMPDIR/t.tar -C b; cp -a b/a ~/c; mv b/a/x b/y; b/y; stat -c '%a %Y' ~/c/x";
        assert_eq!(rig.ok(&format!("umask 022; {script}")), "ran\n755 1000\n");
    });
}

#[test]
fn home_lasts_temp_is_private_and_assets_are_read_only() {
    on(&FENCED, |rig| {
        rig.ok("mkdir -p ~/.local/bin; cp /bin/true ~/.local/bin/installed; installed");
        rig.ok("echo kept > ~/cache; echo passing > $TMPDIR/scratch");
        rig.person("echo logo > $ROOT/data/assets/logo");
        assert_eq!(rig.ok("cat $TMPDIR/scratch $ASSETS/logo"), "passing\nlogo\n");
        rig.fails("echo x > $ASSETS/logo || chmod 777 $ASSETS/logo || touch $ASSETS/new || rm $ASSETS/logo");
        rig.fails("python3 -c \"import os; os.fchmod(os.open('$ASSETS/logo', os.O_RDONLY), 0o777)\"");
        rig.fails("python3 -c \"import os; os.setxattr('$ASSETS/logo', 'user.a', b'b')\"");
        rig.ask::<()>("shutdown");
        assert_eq!(rig.ok("cat ~/cache; ls $TMPDIR/scratch 2>/dev/null || echo gone"), "kept\ngone\n");
    });
}

#[test]
fn toolchains_work_without_their_credentials_or_the_rest_of_home() {
    on(&NATIVE, |rig| {
        rig.person(
            r"cd ~; mkdir -p .cargo/bin .rustup .nvm/versions/node/v1/{bin,etc} ../tools/bin/own ../linked
            printf '#!/bin/sh\ncat $RUSTUP_HOME/settings.toml' > .cargo/bin/tool; chmod +x .cargo/bin/tool
            echo stable > .rustup/settings.toml; echo node > .nvm/versions/node/v1/bin/node; echo ca > ca.pem
            echo CANARY | tee .cargo/credentials.toml .nvm/versions/node/v1/etc/npmrc ../tools/bin/own/data
            ln -s ~/.ssh ../linked/bin; echo shown > ../tools/bin/other",
        );
        let root = rig.root.display();
        let path =
            format!("{root}/user/.cargo/bin:{root}/user:{root}/linked/bin:{root}/tools/bin:/usr/bin:/bin");
        rig.variables = vec![("PATH", path), ("SSL_CERT_FILE", format!("{root}/user/ca.pem"))];
        let shown =
            rig.ok("tool; cat $NVM_DIR/versions/node/v1/bin/node $SSL_CERT_FILE $ROOT/tools/bin/other");
        assert_eq!(shown, "stable\nnode\nca\nshown\n");
        let hidden =
            "user/.cargo/credentials.toml,user/.nvm/versions/node/v1/etc/npmrc,user/.ssh/id,linked/bin/id";
        let output = rig.fails(&format!("cat $ROOT/{{{hidden},tools/bin/own/data}}")).output;
        assert!(output.lines().count() == 5 && !output.contains("CANARY"), "{output}");
        rig.fails("touch $RUSTUP_HOME/new || chmod 777 $RUSTUP_HOME");
    });
}

#[test]
fn cargo_of_the_one_who_runs_the_tests_builds_and_tests_a_crate() {
    for machine in NATIVE {
        let mut rig = Rig::new(machine, None);
        let own = ["PATH", "HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"];
        rig.variables = own.iter().filter_map(|name| Some((*name, std::env::var(name).ok()?))).collect();
        assert!(rig.ok("cargo init -q --lib; cargo test -q --lib").contains("1 passed"));
    }
}

#[test]
fn pytest_of_the_one_who_runs_the_tests_reaches_a_server_on_localhost() {
    let test = r#"
import socket
def test_server(tmp_path):
    with socket.create_server(("localhost", 0)) as server:
        socket.create_connection(server.getsockname()).sendall(b"a")
        assert (tmp_path / "got").write_bytes(server.accept()[0].recv(1)) == 1
"#;
    let mut rig = Rig::new(Machine::Full, None);
    let own = ["PATH", "HOME", "PYENV_ROOT", "PYENV_VERSION"];
    rig.variables = own.iter().filter_map(|name| Some((*name, std::env::var(name).ok()?))).collect();
    let script = format!("python3 -m venv --without-pip .venv; echo '{test}' > test_it.py; pytest -q");
    assert!(rig.ok(&script).contains("1 passed"));
}

#[test]
fn root_cannot_read_what_only_root_may() {
    on(&NATIVE, |rig| {
        rig.person("mkdir -p $ROOT/etc/keys; cd $ROOT/etc; echo open > motd; echo CANARY | tee shadow keys/a; chmod go= shadow keys");
        rig.wrapper = r"unshare -Urm sh -c 'mount --bind $ROOT/etc /etc && exec $0'".into();
        assert_eq!(rig.ok("id -u; cat /etc/motd"), "0\nopen\n");
        assert!(!rig.fails("cat /etc/shadow /etc/keys/a").output.contains("CANARY"));
        // As `passwd` does it.
        rig.person("cd $ROOT/etc; cp -p shadow new; mv new shadow");
        assert!(!rig.fails("cat /etc/shadow").output.contains("CANARY"));
    });
}

#[test]
fn a_private_folder_inside_the_working_folder_stays_hidden() {
    on(&FENCED, |rig| {
        rig.person("mkdir -p $ROOT/tools/bin/own; echo CANARY > $ROOT/tools/bin/own/data");
        rig.folder = rig.root.join("tools");
        if rig.machine.is_full() {
            assert_eq!(rig.ok("touch bin/new; ls bin/own"), "");
            rig.fails("mv bin other");
        } else {
            assert!(
                rig.attempt("true", std::time::Duration::MAX)
                    .unwrap_err()
                    .contains("only the full mode can hide")
            );
        }
    });
}

#[test]
fn outside_sockets_and_processes_are_out_of_reach() {
    on(&FENCED, |rig| {
        let stream = UnixListener::bind(rig.root.join("stream")).unwrap();
        let datagrams = UnixDatagram::bind(rig.root.join("datagrams")).unwrap();
        for name in ["stream", "datagrams"] {
            std::fs::set_permissions(
                rig.root.join(name),
                std::os::unix::fs::PermissionsExt::from_mode(0o777),
            )
            .unwrap();
        }
        let mut outsider = Started(rig.command("exec sleep 600").spawn().unwrap());
        let pid = outsider.0.id();
        for attempt in [
            "socket(AF_UNIX).connect('$ROOT/stream')".to_owned(),
            "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', '$ROOT/datagrams')".to_owned(),
            format!("os.kill({pid}, 9)"),
            format!("resource.prlimit({pid}, resource.RLIMIT_NOFILE, (1, 1))"),
            format!("os.setpriority(os.PRIO_PROCESS, {pid}, 5)"),
            format!("open('/proc/{pid}/mem')"),
        ] {
            let output = rig
                .fails(&format!("python3 -c \"from socket import *; import os, resource; {attempt}\""))
                .output;
            assert!(output.contains("[Errno"), "{output}");
        }
        stream.set_nonblocking(true).unwrap();
        datagrams.set_nonblocking(true).unwrap();
        assert!(stream.accept().is_err() && datagrams.recv(&mut [0]).is_err());
        assert!(outsider.0.try_wait().unwrap().is_none());
    });
}

#[test]
fn calls_that_pass_the_filter_by_are_refused() {
    on(&FENCED, |rig| {
        let mut error_of = |call: i64| {
            let program = format!(
                "c = ctypes.CDLL(None, use_errno=True); c.syscall({call}, 0, 0); print(ctypes.get_errno())"
            );
            rig.ok(&format!("python3 -c 'import ctypes; {program}'")).trim().parse::<i32>().unwrap()
        };
        assert_eq!(error_of(libc::SYS_io_uring_setup), libc::ENOSYS);
        assert_eq!(error_of(0x4000_0000 | libc::SYS_getpid), libc::EPERM);
        rig.fails("unshare -U true");
    });
}
