use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use workstead_files::{Error, Files, Folder, RelPath, Roots};

use crate::seeded;

fn roots() -> Roots {
    // Resolving looks at no file, so any folder will do.
    let files = Arc::new(Folder::open(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap());
    Roots::new(files.clone(), Path::new("/p/app")).with_read_only(
        "$ASSETS",
        files,
        Path::new("/p/app/assets"),
    )
}

fn spelled(typed: &str) -> Result<String, Error> {
    roots().resolve(typed).map(|at| at.spell(&at.path))
}

fn path_of(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(names), 1..5).prop_map(|names| names.join("/"))
}

#[test]
fn a_path_has_one_spelling() {
    for (typed, meant) in [
        ("./a//b/../c/", "a/c"),
        ("/p/app", "./"),
        ("/p/other/../app/a", "a"),
        ("$ASSETS//logo.png", "$ASSETS/logo.png"),
        ("/p/app/assets/logo.png", "$ASSETS/logo.png"),
        ("routes/$id.tsx", "routes/$id.tsx"),
        ("$id.tsx", "$id.tsx"),
        ("./$ASSETS/a", "./$ASSETS/a"),
    ] {
        assert_eq!(spelled(typed).unwrap(), meant);
    }
}

#[test]
fn what_is_not_inside_is_refused() {
    for typed in ["..", "a/../../b", "/", "/p", "/p/app-old/a", "/p/app/../app-old", "$ASSETS/../a"] {
        assert!(matches!(spelled(typed), Err(Error::Outside)), "{typed}");
    }
    for typed in ["~", "~/a", "$HOME/a", "${ASSETS}/a"] {
        assert!(matches!(spelled(typed), Err(Error::Unexpanded)), "{typed}");
    }
    assert!(matches!(spelled("a\0b"), Err(Error::Nul)));
    assert!(matches!(roots().resolve_writable("/p/app/assets/a"), Err(Error::ReadOnly)));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_resolved_path_is_plain_and_can_be_typed_again(
        start in select(&["", "/", "/p/app/", "/p/app", "$ASSETS/"][..]),
        rest in path_of(&["a", "é b", "..", ".", "", "...", "~", "$X", "app", "assets"]),
    ) {
        if let Ok(at) = roots().resolve(&format!("{start}{rest}")) {
            let is_plain = at.path.as_str().split('/').all(|name| !["", ".", ".."].contains(&name));
            prop_assert!(is_plain || at.path.is_root());
            let spelling = at.spell(&at.path);
            prop_assert_eq!(spelled(&spelling).unwrap(), spelling);
        }
    }

    /// The system's own resolution is the judge of where a path leads.
    #[test]
    fn no_tangle_of_links_leads_out_or_into_git(
        targets in vec((any::<bool>(), path_of(&["..", "..", "d", "x", "y", "f", "out", "app", ".git"])), 3),
        typed in path_of(&["d", "x", "y"]),
        last in select(&["", "f", "new"][..]),
    ) {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let app = top.join("app");
        let guarded = [top.clone(), top.join("out"), app.join(".git")];
        for folder in guarded.iter().chain([&app, &app.join("d")]) {
            fs::create_dir_all(folder).unwrap();
            fs::write(folder.join("f"), folder.to_str().unwrap()).unwrap();
        }
        for (link, (is_absolute, target)) in ["x", "y", "d/x"].iter().zip(targets) {
            symlink(if is_absolute { app.join(target) } else { target.into() }, app.join(link)).unwrap();
        }
        let state = || guarded.each_ref().map(|at| (fs::read_dir(at).unwrap().count(), fs::read(at.join("f")).ok()));
        let before = state();
        let (folder, path) = (Folder::open(&app).unwrap(), RelPath::new(&format!("{typed}/{last}")).unwrap());
        let on_disk = app.join(path.as_str());

        if let Ok(Some(read)) = folder.read_text(path.as_str(), 1000) {
            prop_assert!(Path::new(&read.text).starts_with(&app));
            prop_assert_eq!(read.text, fs::read_to_string(&on_disk).unwrap());
        }
        if folder.write_file(path.as_str(), b"written").is_ok() {
            prop_assert_eq!(fs::read(&on_disk).unwrap(), b"written");
        }
        let _ = folder.delete(&path, true);
        prop_assert_eq!(state(), before);
    }
}
