//! Packs the binary's relocations where the C library can load them. That saves each process 2 MB.

use std::{env, process::Command};

const FIRST_GLIBC_THAT_CAN: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_for_this_machine = env::var("HOST") == env::var("TARGET");
    if is_for_this_machine && glibc().is_some_and(|version| *version >= FIRST_GLIBC_THAT_CAN[..]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<Vec<u32>> {
    let said =
        String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    said.trim().strip_prefix("glibc ")?.split('.').map(|part| part.parse().ok()).collect()
}
