//! Builds the web app into `OUT_DIR`, from where it is embedded. `PREBUILT_WEB` names a finished build instead.

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// What is in `web/` besides its sources.
const NOT_SOURCES: [&str; 5] = ["node_modules", "dist", "e2e", "test-results", "playwright-report"];

fn main() {
    match built_web_app() {
        Ok(folder) => println!("cargo::rustc-env=WEB_DIST={}", folder.display()),
        Err(error) => println!("cargo::error={error}"),
    }
}

fn built_web_app() -> Result<PathBuf, Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=PREBUILT_WEB");
    if let Some(folder) = env::var_os("PREBUILT_WEB") {
        return Ok(folder.into());
    }
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../web");
    let scratch = Path::new(&env::var("OUT_DIR")?).join("web");
    let installed = scratch.join("node_modules/.installed-from");

    fs::create_dir_all(&scratch)?;
    for old in source_entries(&scratch)? {
        if old.is_dir() { fs::remove_dir_all(old) } else { fs::remove_file(old) }?;
    }
    for source in source_entries(&sources)? {
        println!("cargo::rerun-if-changed={}", source.display());
        copy_into(&source, &scratch)?;
    }
    let lock = fs::read(scratch.join("package-lock.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(&scratch, &["ci", "--include=dev", "--no-audit", "--no-fund"])?;
        fs::write(&installed, lock)?;
    }
    npm(&scratch, &["run", "build"])?;
    Ok(scratch.join("dist"))
}

fn source_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| !NOT_SOURCES.iter().any(|name| path.ends_with(name))).collect())
}

fn copy_into(source: &Path, folder: &Path) -> io::Result<()> {
    let target = folder.join(source.file_name().unwrap_or_default());
    if !source.is_dir() {
        return fs::copy(source, target).map(drop);
    }
    fs::create_dir(&target)?;
    fs::read_dir(source)?.try_for_each(|entry| copy_into(&entry?.path(), &target))
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    // Cargo reads a build script's standard output as instructions.
    match Command::new("npm").args(arguments).current_dir(folder).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => {
            Err(format!("`npm {}` failed for the web app; `cargo build -vv` shows why", arguments.join(" ")))
        }
        Err(error) => {
            Err(format!("building the web app needs Node.js 20.19 or later, with npm on PATH: {error}"))
        }
    }
}
