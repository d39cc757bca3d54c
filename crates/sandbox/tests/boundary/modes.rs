//! What each kind of machine gets, and is told.

use std::time::Duration;

use workstead_sandbox::{Diagnosis, Mode};

use crate::rig::{Machine, on};

#[test]
fn the_diagnosis_says_what_is_missing() {
    for (machine, mode, missing) in [
        (Machine::Full, Mode::Full, &[][..]),
        (Machine::Container, Mode::Full, &[]),
        (Machine::NoLandlock, Mode::Full, &["landlock"]),
        (Machine::Reduced, Mode::Reduced, &["network", "namespaces"]),
        (Machine::Ubuntu, Mode::Reduced, &["network", "namespaces"]),
        (Machine::Neither, Mode::None, &["commands"]),
        (Machine::Host, Mode::Host, &["files", "network"]),
    ] {
        on(&[machine], |rig| {
            let diagnosis: Diagnosis = rig.ask("diagnose");
            let failed: Vec<_> =
                diagnosis.checks.iter().filter(|check| !check.ok).map(|check| &*check.name).collect();
            assert_eq!((diagnosis.mode, &failed[..]), (mode, missing), "{diagnosis:?}");
            assert_eq!(rig.ask::<Result<(), String>>("availability").is_ok(), mode != Mode::None);
        });
    }
}

#[test]
fn with_no_fence_the_shell_is_off_and_says_why() {
    on(&[Machine::Neither], |rig| {
        let error = rig.attempt("touch ran", Duration::MAX).unwrap_err();
        assert!(
            error.contains("shell is off")
                && error.contains("no Landlock")
                && error.contains("making namespaces")
        );
        assert_eq!(rig.ask::<Result<(), String>>("availability"), Err(error));
        assert!(!rig.folder.join("ran").exists());
    });
}

#[test]
fn a_system_that_allows_no_user_namespaces_is_given_the_command_that_does() {
    on(&[Machine::Full], |rig| {
        // The limit belongs to the namespace that is made here, and so to this server alone.
        rig.wrapper = "unshare -Ur sh -c 'echo 0 > /proc/sys/user/max_user_namespaces && exec $0'".into();
        let diagnosis: Diagnosis = rig.ask("diagnose");
        assert_eq!(diagnosis.mode, Mode::Reduced);
        assert!(diagnosis.fix.unwrap().contains("user.max_user_namespaces=15000"));
    });
}

#[test]
fn the_reduced_mode_says_what_it_cannot_offer() {
    on(&[Machine::Reduced], |rig| {
        let finished = rig.fails("python3 -c \"import socket; socket.create_server(('127.0.0.1', 0))\"");
        assert!(finished.notes[0].contains("no sockets") && finished.notes[0].contains("workstead doctor"));
    });
}
