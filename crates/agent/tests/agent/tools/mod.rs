//! The file tools, called as a model calls them, on real folders and drives.

mod boundary;
mod change;
mod codemode;
mod conformance;
mod copy;
mod database;
mod documents;
mod drive;
mod edit;
mod notes;
mod read;
mod roots;
mod search;
mod toolbox;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;
use workstead_agent::tools::{Output, Toolbox};
use workstead_core::turn::Call;
use workstead_files::{Access, Folder, Roots};
use workstead_sandbox::git_controlled;

/// A working folder `app`, with `assets`, `project` and `home` beside it.
struct Project {
    top: TempDir,
    tools: Toolbox,
}

impl Project {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        for folder in ["app", "assets", "project", "project/assets", "home"] {
            fs::create_dir(top.path().join(folder)).unwrap();
        }
        Self { tools: toolbox_in(top.path()), top }
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        for (path, text) in files {
            project.put(path, text);
        }
        project
    }

    fn at(&self, path: &str) -> PathBuf {
        self.top.path().join("app").join(path)
    }

    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), bytes).unwrap();
    }

    fn get(&self, path: &str) -> Vec<u8> {
        fs::read(self.at(path)).unwrap()
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.get(path)).unwrap()
    }

    fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.at(path)).unwrap();
    }

    fn fifo(&self, path: &str) {
        assert!(Command::new("mkfifo").arg(self.at(path)).status().unwrap().success());
    }

    async fn call(&self, name: &str, arguments: Value) -> Output {
        self.tools.call(&call(name, arguments), &|_| {}).await
    }

    async fn ok(&self, name: &str, arguments: Value) -> String {
        let output = self.call(name, arguments).await;
        assert!(!output.is_error, "{}", output.text);
        output.text
    }

    async fn refused(&self, name: &str, arguments: Value, because: &str) {
        let output = self.call(name, arguments.clone()).await;
        assert!(output.is_error && output.text.contains(because), "{name} {arguments}: {}", output.text);
    }
}

fn toolbox_in(top: &Path) -> Toolbox {
    toolbox_shown(top, &[])
}

fn toolbox_shown(top: &Path, shown: &[(&str, &str)]) -> Toolbox {
    let open = |name| Folder::open(&top.join(name)).unwrap();
    let roots = Roots::new(Arc::new(open("app").guarding(git_controlled)), &top.join("app"))
        .with_read_only("$ASSETS", Arc::new(open("assets")), &top.join("assets"))
        .with("project:", Arc::new(open("project").keeping(&["assets"])), Access::Write)
        .with("home:", Arc::new(open("home")), Access::WriteOnly(&["MEMORY.md", "memory/"]))
        .with_alias("/memory", "project:/memory");
    let mut tools = Toolbox::default();
    tools.add_file_tools(&roots, shown);
    tools
}

fn call(name: &str, arguments: Value) -> Call {
    Call { id: "1".into(), name: name.into(), arguments, invalid: None }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

/// `text` as editors save it.
fn saved_forms(text: &str) -> [Vec<u8>; 5] {
    let crlf = text.replace('\n', "\r\n");
    let (little, big) = (utf16(&crlf, u16::to_le_bytes), utf16(text, u16::to_be_bytes));
    [text.into(), format!("\u{feff}{text}").into(), crlf.into(), little, big]
}
