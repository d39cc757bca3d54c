use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use workstead_agent::tools::Toolbox;
use workstead_files::{Change, Content, Entry, Error, Files, Kind, RelPath, Roots, Writable, Written};

use super::{Project, call, saved_forms};

#[tokio::test]
async fn ignore_files_are_obeyed_and_links_not_followed() {
    let skipped =
        ["a.log", "build/a", "node_modules/a", "src/node_modules/a", "src/a.tmp", "src/local", "mine"];
    let kept = [".env", "src/build/a", "src/keep.log", "z.tmp"];
    let project = Project::with(&[
        (".gitignore", "\u{feff}*.log\r\n/build/\r\n"),
        ("src/.gitignore", "!keep.log\n*.tmp"),
        (".ignore", "src/local"),
    ]);
    for path in skipped.iter().chain(&kept) {
        project.put(path, "needle");
    }
    project.link("src/loop", "..");
    project.fifo("src/pipe");
    let grep = |path| project.ok("grep", json!({"pattern": "needle", "path": path}));
    assert!(grep("").await.contains("mine:") && !grep("").await.contains("a.log"));

    project.put(".git/info/exclude", "mine\n# needle");
    assert_eq!(grep("").await, kept.map(|path| format!("{path}:1:needle")).join("\n"));
    assert_eq!(grep("src").await, "src/build/a:1:needle\nsrc/keep.log:1:needle");
    assert_eq!(project.ok("find", json!({"pattern": "*l*"})).await, "src/build/\nsrc/keep.log\nsrc/loop@");
    for (named, file) in [("a.log", "a.log"), ("build", "build/a"), ("node_modules", "node_modules/a")] {
        assert_eq!(grep(named).await, format!("{file}:1:needle"));
    }
}

#[tokio::test]
async fn find_matches_names_at_any_depth_and_paths_from_the_folder() {
    let project = Project::with(&[("a.rs", ""), ("src/b.rs", ""), ("src/deep/c.ts", ""), ("deep", "")]);
    for (pattern, path, found) in [
        ("*.rs", "", "a.rs\nsrc/b.rs"),
        ("./*.rs", "", "a.rs"),
        ("src/*", ".", "src/b.rs\nsrc/deep/"),
        ("**/*.{rs,ts}", "src", "src/b.rs\nsrc/deep/c.ts"),
        ("deep/*", "src", "src/deep/c.ts"),
        ("deep/", "", "src/deep/"),
    ] {
        assert_eq!(project.ok("find", json!({"pattern": pattern, "path": path})).await, found, "{pattern}");
    }
    project.refused("find", json!({"pattern": "{a"}), "glob").await;
    project.refused("find", json!({"pattern": "/src/*"}), "below `path`").await;
    project.refused("find", json!({"pattern": "*", "path": "absent"}), "no such file").await;
}

#[tokio::test]
async fn results_are_capped_and_say_so() {
    let project = Project::new();
    for n in 0..1001 {
        project.put(&format!("{n:04}"), "x\nx");
    }
    for (tool, arguments, end) in [
        ("grep", json!({"pattern": "x"}), "0099:2:x\n[Only the first 200 are shown."),
        ("find", json!({"pattern": "*"}), "0499\n[Only the first 500 are shown."),
        ("ls", json!({}), "0999\n[Only the first 1000 are shown. There are 1001"),
    ] {
        let text = project.ok(tool, arguments).await;
        assert!(text.starts_with("0000") && text.contains(end), "{tool}");
    }
    project.put("wide", format!("{}\n", "y".repeat(300)).repeat(199));
    let text = project.ok("grep", json!({"pattern": "y"})).await;
    assert!(text.len() < 51_000 && text.contains("[Only the first"));
}

#[tokio::test]
async fn grep_takes_a_regex_or_plain_text() {
    let project = Project::with(&[("f", "Call(a.b)\naxb\n")]);
    assert_eq!(project.ok("grep", json!({"pattern": "a.b"})).await, "f:1:Call(a.b)\nf:2:axb");
    assert_eq!(project.ok("grep", json!({"pattern": "(a.b", "literal": true})).await, "f:1:Call(a.b)");
    assert_eq!(project.ok("grep", json!({"pattern": "(?i)^call"})).await, "f:1:Call(a.b)");
    project.refused("grep", json!({"pattern": "(a.b"}), "set literal").await;
    project.refused("grep", json!({"pattern": "a\nb"}), "one line").await;
}

#[tokio::test]
async fn grep_finds_text_however_it_was_saved() {
    let project = Project::new();
    for saved in saved_forms(&format!("café\n\n{}café", "filler\n".repeat(20_000))) {
        project.put("f", saved);
        assert_eq!(project.ok("grep", json!({"pattern": "^café$"})).await, "f:1:café\nf:20003:café");
        assert_eq!(project.ok("grep", json!({"pattern": "^$"})).await, "f:2:");
    }
}

#[tokio::test]
async fn grep_names_what_it_could_not_search() {
    let project = Project::with(&[("binary", "caf\0")]);
    project.put("legacy", b"caf\xe9");
    assert_eq!(project.ok("grep", json!({"pattern": "caf"})).await, "legacy:1:caf\u{fffd}");
    assert!(project.ok("grep", json!({"pattern": "café"})).await.starts_with("[legacy: not UTF-8"));
    assert!(
        project.ok("grep", json!({"pattern": "caf", "path": "binary"})).await.starts_with("[binary: binary")
    );
}

#[tokio::test]
async fn grep_shows_the_part_of_a_long_line_that_matched() {
    let project = Project::with(&[("f", &format!("{0}needle{0}", "€".repeat(100_000)))]);
    let text = project.ok("grep", json!({"pattern": "needle"})).await;
    assert!(
        text.len() < 320 && text.starts_with("f:1:…€") && text.contains("needle") && text.ends_with("€…")
    );
}

/// A tree of one endless file, which tells when it is opened and when it is closed.
struct Endless(UnboundedSender<&'static str>);

struct Lines(UnboundedSender<&'static str>);

impl Files for Endless {
    fn read(&self, _: &RelPath) -> Result<Content, Error> {
        self.0.send("opened").unwrap();
        Ok(Content {
            size: u64::MAX,
            executable: false,
            modified: std::time::UNIX_EPOCH,
            reader: Box::new(Lines(self.0.clone())),
        })
    }
    fn list(&self, _: &RelPath) -> Result<Vec<Entry>, Error> {
        Ok(vec![Entry { name: "f".into(), kind: Kind::File }])
    }
    fn update(&self, _: &RelPath, _: Change<'_>) -> Result<(), Error> {
        Err(Error::ReadOnly)
    }
    fn write_stream(&self, _: &RelPath, _: &mut dyn io::Read, _: bool) -> Result<Written, Error> {
        Err(Error::ReadOnly)
    }

    fn make_folder(&self, _: &RelPath) -> Result<(), Error> {
        Err(Error::ReadOnly)
    }

    fn writable_only(&self, _: &Writable) -> Arc<dyn Files> {
        Arc::new(Self(self.0.clone()))
    }

    fn delete(&self, _: &RelPath, _: bool) -> Result<(), Error> {
        Err(Error::ReadOnly)
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::repeat(b'\n').read(buffer)
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.0.send("closed").unwrap();
    }
}

#[tokio::test]
async fn dropping_a_call_stops_its_work() {
    let (sender, mut events) = unbounded_channel();
    let mut tools = Toolbox::default();
    tools.add_file_tools(&Roots::new(Arc::new(Endless(sender)), Path::new("/")), &[]);
    for call in
        [call("grep", json!({"pattern": "x"})), call("read", json!({"path": "f", "offset": u64::MAX}))]
    {
        tokio::select! {
            output = tools.call(&call, &|_| {}) => panic!("{output:?}"),
            event = events.recv() => assert_eq!(event, Some("opened")),
        }
        assert_eq!(events.recv().await, Some("closed"));
    }
}
