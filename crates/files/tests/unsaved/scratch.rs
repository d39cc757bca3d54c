//! A temporary directory with the folder to delete, `project`, and room beside it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use workstead_files::unsaved::{Repository, survey};

pub struct Scratch {
    pub root: PathBuf,
    _guard: tempfile::TempDir,
}

/// Path, changed, unpushed, stashes.
pub type Row<'a> = (&'a str, u64, u64, u64);

/// `repo DIR` makes a repository with one commit, and `commit NAME` adds a file in another.
const HELPERS: &str = r#"
    commit() { echo "$PWD $1" > "$1"; git add "$1"; git commit -qm "$1"; }
    repo() { git init -q "$1"; (cd "$1"; commit first); }
"#;

impl Scratch {
    /// With `project` empty.
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let root = guard.path().canonicalize().unwrap();
        fs::create_dir(root.join("project")).unwrap();
        let settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                        [protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n";
        fs::write(root.join("gitconfig"), settings).unwrap();
        Self { root, _guard: guard }
    }

    /// With `project` a clean clone of `origin.git`, holding `a`, `b`, `src/c` and `src/d`.
    pub fn cloned() -> Self {
        let scratch = Self::new();
        scratch.sh("git init -q --bare ../origin.git; git clone -q ../origin.git .; mkdir src
             for name in a b src/c src/d; do echo $name > $name; done
             git add .; git commit -qm start; git push -q");
        scratch
    }

    /// Runs a script in `project`, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-ec", &format!("{HELPERS}{script}")])
            .current_dir(self.root.join("project"))
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("ROOT", &self.root)
            .env("GIT_CONFIG_GLOBAL", self.root.join("gitconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn found(&self, folder: &str) -> Vec<Repository> {
        survey(&self.root.join(folder)).repositories
    }

    /// Runs a script, after which `project` must be readable and have just `rows` to lose.
    #[track_caller]
    pub fn after(&self, script: &str, rows: &[Row<'_>]) {
        self.sh(script);
        assert_eq!(self.found("project"), readable(rows), "after: {script}");
    }
}

pub fn readable(rows: &[Row<'_>]) -> Vec<Repository> {
    let row = |&(path, changed, unpushed, stashes): &Row<'_>| Repository {
        path: path.to_owned(),
        changed,
        unpushed,
        stashes,
        unreadable: false,
    };
    rows.iter().map(row).collect()
}
