//! A program that parses in helper processes outlives whatever a file does to them.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use workstead_documents::Error;

use crate::{compound, pdf, word};

const READER: &str = env!("CARGO_BIN_EXE_documents-test-reader");

/// Forms within forms, which take years to draw.
fn endless_pdf() -> Vec<u8> {
    let forms: Vec<_> =
        (1..10).map(|next| format!("/X{next} Do ").repeat(50)).chain([String::new()]).collect();
    pdf::file(&["/X0 Do"], &forms, "")
}

/// Checks that the reader, started after the shell's `setup`, gives `error` and then reads a sound file.
fn fails_alone(setup: &str, name: &str, bytes: &[u8], error: &Error) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    fs::write(folder.path().join("sound.pdf"), pdf::pdf(&[&pdf::at(72, 700, "Sound")])).unwrap();
    let script = format!(r#"{setup} exec "$0" {name} sound.pdf"#);
    let output = Command::new("sh").args(["-c", &script, READER]).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), format!("{error}\n[page 1]\nSound\n"), "{output:?}");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_helper_s_error_arrives() {
    fails_alone("", "old.doc", &compound("WordDocument", b""), &Error::OldWord);
}

#[test]
fn a_stack_overflow_is_a_damaged_file() {
    let nested = "<sdt>".repeat(200_000) + &"</sdt>".repeat(200_000);
    fails_alone("", "deep.docx", &word::docx(&nested, &[]), &Error::Damaged);
}

#[test]
fn time_is_bounded() {
    // A helper keeps a lower limit that it inherits.
    fails_alone("ulimit -S -t 1;", "endless.pdf", &endless_pdf(), &Error::TooSlow);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_bounded() {
    fails_alone(
        "ulimit -S -d 50000;",
        "wide.docx",
        &word::docx(&"<p/>".repeat(1 << 20), &[]),
        &Error::TooMuchMemory,
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_helper_has_limits_and_no_environment_and_ends_with_its_parent() {
    fn eventually<T>(probe: impl Fn() -> Option<T>) -> T {
        let mut attempts = (0..3000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        attempts.find_map(|_| probe()).unwrap()
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, endless_pdf()).unwrap();
    let mut reader = Command::new(READER).arg(file.path()).spawn().unwrap();
    let children = format!("/proc/{0}/task/{0}/children", reader.id());
    let helper: u32 = eventually(|| fs::read_to_string(&children).ok()?.trim().parse().ok());
    let about = |name| fs::read_to_string(format!("/proc/{helper}/{name}")).unwrap_or_default();
    // Its second thread starts when it has the whole file.
    eventually(|| about("status").contains("Threads:\t2").then_some(()));
    let (environment, limits) = (about("environ"), about("limits"));
    reader.kill().unwrap();
    reader.wait().unwrap();

    eventually(|| Some(about("status")).filter(|status| status.is_empty() || status.contains("zombie")));
    assert_eq!(environment, "");
    let limits = limits.split_whitespace().collect::<Vec<_>>().join(" ");
    for limit in ["cpu time 60 ", "data size 1073741824 ", "core file size 0 "] {
        assert!(limits.contains(limit), "{limits}");
    }
}
