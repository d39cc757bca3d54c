//! What an engine is to mount in a container: the layout, and the helper with all that it needs to start.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::contained::{Expected, OWN};
use super::shown::{self, Shown};
use crate::layout::Layout;
use crate::{Doing, sys};

/// By their paths in the container.
#[derive(Default)]
pub struct Binds(BTreeMap<PathBuf, Bind>);

struct Bind {
    source: PathBuf,
    is_writable: bool,
    /// While it is open, no other file can get its number.
    held: File,
}

impl Binds {
    /// What hides a folder or a file is made in `temp`.
    pub fn of(layout: &Layout, temp: &Path) -> io::Result<Self> {
        let mut binds = Self::default();
        for (number, (target, shown)) in shown::all(layout).into_iter().enumerate() {
            let empty = temp.join(number.to_string());
            match shown {
                Shown::Blank => fs::create_dir(&empty).and_then(|()| binds.add(target, empty, false))?,
                Shown::Sealed => File::create_new(&empty).and_then(|_| binds.add(target, empty, false))?,
                Shown::IfThere(real) => _ = binds.add(target, real, false),
                Shown::ReadOnly(real) => binds.add(target, real, false)?,
                Shown::Writable(real) => binds.add(target, real, true)?,
            }
        }
        binds.make_mount_points(temp)?;
        Ok(binds)
    }

    pub fn add(&mut self, target: PathBuf, source: PathBuf, is_writable: bool) -> io::Result<()> {
        let held = shown::open(&source).doing(format_args!("taking {}", source.display()))?.into();
        self.0.insert(target, Bind { source, is_writable, held });
        Ok(())
    }

    /// Gives the words that start it. It brings its own loader and libraries, so any image will do.
    pub fn add_helper(&mut self) -> io::Result<Vec<PathBuf>> {
        let (helper, mut words) = (Path::new(OWN).join("workstead"), Vec::new());
        self.add(helper.clone(), std::env::current_exe()?, false)?;
        for library in sys::loaded_libraries() {
            let Some(name) = library.file_name() else { continue };
            let target = Path::new(OWN).join(name);
            if name.as_encoded_bytes().starts_with(b"ld-") {
                words = vec![target.clone(), "--library-path".into(), OWN.into()];
            }
            self.add(target, library.canonicalize()?, false)?;
        }
        words.push(helper);
        Ok(words)
    }

    /// An engine cannot make them in a blank folder, which is read-only.
    fn make_mount_points(&self, temp: &Path) -> io::Result<()> {
        for (target, bind) in &self.0 {
            let above = target.ancestors().skip(1).find_map(|above| self.0.get_key_value(above));
            let Some((above, blank)) = above.filter(|(_, above)| above.source.starts_with(temp)) else {
                continue;
            };
            let point = blank.source.join(target.strip_prefix(above).map_err(io::Error::other)?);
            if bind.held.metadata()?.is_dir() {
                fs::create_dir_all(point)?;
            } else {
                point.parent().map(fs::create_dir_all).transpose()?;
                File::create(point)?;
            }
        }
        Ok(())
    }

    pub fn has(&self, target: &str) -> bool {
        self.0.contains_key(Path::new(target))
    }

    /// The value of each `--mount`, which is a line of CSV.
    pub fn options(&self) -> impl Iterator<Item = String> {
        let field =
            |key: &str, path: &Path| format!("\"{key}={}\"", path.to_string_lossy().replace('"', "\"\""));
        self.0.iter().map(move |(target, Bind { source, is_writable, .. })| {
            let access = if *is_writable { "" } else { ",readonly" };
            format!("type=bind,{},{}{access}", field("source", source), field("target", target))
        })
    }

    pub fn expected(&self) -> io::Result<Expected> {
        let identify = |(target, bind): (&PathBuf, &Bind)| {
            bind.held.metadata().map(|found| (target.clone(), (found.dev(), found.ino())))
        };
        self.0.iter().map(identify).collect()
    }
}
