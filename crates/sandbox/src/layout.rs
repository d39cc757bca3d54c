//! Which files a boundary shows. Every kind of fence enforces this one description.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::toolchains::Toolchains;
use crate::{Error, GrantedFolder, SKILLS, Spec, git, tenant};

#[cfg(target_os = "linux")]
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /nix/store /gnu/store /run/current-system \
    /sys/devices/system/cpu /sys/fs/cgroup /sys/kernel/mm";
#[cfg(not(target_os = "linux"))]
const SYSTEM: &str = "/usr /bin /sbin /etc /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes \
    /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app /var/db/timezone \
    /var/select /nix/store";
/// The temp folders of a fence that has namespaces.
pub const SCRATCH: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
/// The fence makes its own of these.
const KERNEL: [&str; 2] = ["/proc", "/dev"];
/// Where a system keeps the secrets that only root may read.
const SETTINGS: [&str; 2] = ["/etc", "/usr/local/etc"];

/// All paths are real ones, free of links. Where they nest, the deepest decides.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Layout {
    pub folder: PathBuf,
    /// The folder that it is a private copy of, which is not shown.
    pub original: Option<PathBuf>,
    /// The folder's git directory, where that lies elsewhere.
    pub git_folder: Option<PathBuf>,
    /// The folders that a person has granted for writing. The others are among the readable ones.
    pub granted: Vec<PathBuf>,
    pub home: PathBuf,
    pub assets: PathBuf,
    pub skills: Option<PathBuf>,
    /// Holds each `$LIBRARY`.
    pub libraries: Option<PathBuf>,
    pub readable: Vec<PathBuf>,
    /// Other names of readable paths, such as `/bin` for `/usr/bin`.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Folders whose very listing is hidden.
    pub private: Vec<PathBuf>,
    /// Files and folders whose content is hidden.
    pub secrets: Vec<PathBuf>,
    /// Parts of writable folders that stay as they are, where the fence can see to that.
    pub frozen: Vec<PathBuf>,
    pub is_tenants: bool,
}

impl Layout {
    /// With no `toolchains` it shows none of the machine's programs, since an image has its own.
    pub fn new(spec: &Spec, private: &[PathBuf], toolchains: Option<&Toolchains>) -> Result<Self, Error> {
        let folder = usable(&spec.folder, real_folder(&spec.folder))?;
        let made = |path| {
            DirBuilder::new().recursive(true).mode(0o700).create(path).and_then(|()| real_folder(path))
        };
        let is_tenants = spec.tenant.is_some();
        // Git would need it at its real path.
        let git_folder = git::folder_elsewhere(&folder).filter(|_| !is_tenants);
        let mut layout = Self {
            frozen: git::frozen_paths(&folder, git_folder.as_deref()),
            home: usable(&spec.home, made(&spec.home))?,
            assets: usable(&spec.assets, made(&spec.assets))?,
            skills: spec.skills.as_ref().map(|skills| usable(skills, made(skills))).transpose()?,
            libraries: spec.libraries().map(|all| usable(all, real_folder(all))).transpose()?,
            private: private
                .iter()
                .map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()))
                .collect(),
            secrets: toolchains.map(|found| found.credentials.clone()).unwrap_or_default(),
            folder,
            original: spec.original.clone(),
            git_folder,
            is_tenants,
            ..Self::default()
        };
        let mut grants: Vec<_> = spec.grants.folders.iter().collect();
        grants.sort_by_key(|grant| &grant.path);
        for grant in grants {
            layout.grant(grant);
        }

        let system =
            SYSTEM.split_whitespace().filter_map(|named| Some((named.into(), fs::canonicalize(named).ok()?)));
        let places = toolchains.map(|found| system.chain(found.folders.iter().cloned()));
        let mut places: Vec<(PathBuf, PathBuf)> = places.into_iter().flatten().collect();
        places.sort_by(|(_, one), (_, other)| one.cmp(other));
        for (named, real) in places {
            let is_taken = |path: &Path| {
                within(path, layout.writable().chain(&layout.private))
                    || layout.names().any(|(_, name)| path.starts_with(name))
            };
            if is_taken(&named) || is_taken(&real) {
                continue;
            }
            if named != real {
                layout.links.push((named, real.clone()));
            }
            if !within(&real, &layout.readable) {
                layout.readable.push(real);
            }
        }
        if is_tenants || rustix::process::geteuid().is_root() {
            for settings in SETTINGS.iter().filter_map(|path| fs::canonicalize(path).ok()) {
                find_secrets(&settings, &mut layout.secrets);
            }
        }
        layout.secrets.retain(|secret| within(secret, &layout.readable) && !within(secret, &layout.private));
        Ok(layout)
    }

    /// A grant only ever adds. One whose folder has gone, or has become a link, is left out.
    fn grant(&mut self, GrantedFolder { path, is_writable }: &GrantedFolder) {
        let is_real = real_folder(path).is_ok_and(|real| real == *path);
        if !is_real || self.private.contains(path) || KERNEL.iter().any(|own| path.starts_with(own)) {
            return;
        }
        if !is_writable {
            return self.show(path);
        }
        if !self.can_write(path) {
            self.granted.push(path.clone());
        }
        self.frozen.extend(git::frozen_paths(path, None));
    }

    /// Makes a real path readable, unless it is.
    pub fn show(&mut self, path: &Path) {
        if !self.shows(path) {
            self.readable.push(path.to_owned());
        }
    }

    /// The real paths that go by another name, and that name.
    pub fn names(&self) -> impl Iterator<Item = (&Path, &str)> {
        let original = self.original.as_deref().and_then(Path::to_str).filter(|_| !self.is_tenants);
        let fixed = self.fixed_names().map(|(real, name)| -> (&Path, &str) { (real, name) });
        original.map(|name| (&*self.folder, name)).into_iter().chain(fixed)
    }

    /// Those that have the same name on every machine.
    pub fn fixed_names(&self) -> impl Iterator<Item = (&Path, &'static str)> {
        let names =
            [(&*self.folder, tenant::WORK), (&*self.home, tenant::HOME), (&*self.assets, tenant::ASSETS)];
        // The owner's own folders keep their paths, which may begin with that name.
        let is_free = !self.writable().chain(&self.readable).any(|path| path.starts_with(SKILLS));
        let skills = self.skills.as_deref().filter(|_| is_free).map(|real| (real, SKILLS));
        let libraries = self.libraries.as_deref().map(|real| (real, tenant::LIBRARY));
        names.into_iter().chain(libraries).filter(|_| self.is_tenants).chain(skills)
    }

    /// Where a fence that has namespaces shows a real path.
    pub fn named(&self, path: &Path) -> PathBuf {
        let below = |(real, name): (&Path, &str)| {
            Some(Path::new(name).components().chain(path.strip_prefix(real).ok()?.components()).collect())
        };
        self.names().filter_map(below).last().unwrap_or_else(|| path.to_owned())
    }

    /// The layout as it looks from inside such a fence.
    pub fn renamed(&self) -> Self {
        let mut seen = self.clone();
        let own = [&mut seen.folder, &mut seen.home, &mut seen.assets];
        for path in own
            .into_iter()
            .chain(&mut seen.skills)
            .chain(&mut seen.libraries)
            .chain(&mut seen.private)
            .chain(&mut seen.frozen)
        {
            *path = self.named(path);
        }
        seen
    }

    /// The path that the owner knows the working folder by.
    pub fn known_folder(&self) -> &Path {
        self.original.as_deref().unwrap_or(&self.folder)
    }

    /// The folders in which git is guarded.
    pub fn trees(&self) -> Vec<PathBuf> {
        [&self.folder].into_iter().chain(&self.granted).cloned().collect()
    }

    pub fn writable(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.folder, &self.home].into_iter().chain(&self.git_folder).chain(&self.granted)
    }

    pub fn read_only(&self) -> impl Iterator<Item = &PathBuf> {
        self.readable.iter().chain(self.given())
    }

    /// The read-only folders that the server fills.
    pub fn given(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.assets].into_iter().chain(&self.skills).chain(&self.libraries)
    }

    pub fn hidden(&self) -> impl Iterator<Item = &PathBuf> {
        self.private.iter().chain(&self.secrets)
    }

    /// The folders between a writable one and something protected in it. Renaming one would take
    /// the protected thing away from its name.
    pub fn pinned(&self) -> BTreeSet<PathBuf> {
        let protected = self.frozen.iter().chain(&self.private).chain([&self.folder]);
        let above = protected.flat_map(|path| path.ancestors().skip(1));
        above
            .filter(|path| self.is_inside_writable(path) && self.can_write(path))
            .map(Path::to_owned)
            .collect()
    }

    pub fn is_inside_writable(&self, path: &Path) -> bool {
        path.parent().is_some_and(|parent| within(parent, self.writable()))
    }

    /// The folder in `temp` that holds the working folder. A boundary's own temp folder has it only
    /// as the way there.
    pub fn neighbourhood(&self, temp: &Path) -> Option<&Path> {
        self.known_folder().ancestors().find(|above| !self.is_tenants && above.parent() == Some(temp))
    }

    pub fn shows(&self, path: &Path) -> bool {
        let links = self.links.iter().map(|(named, _)| named);
        let shown = depth(path, self.writable().chain(self.read_only()).chain(links));
        shown.is_some() && shown >= depth(path, self.hidden())
    }

    pub fn can_write(&self, path: &Path) -> bool {
        let writable = depth(path, self.writable());
        writable.is_some() && writable >= depth(path, self.hidden().chain(self.read_only()))
    }
}

/// How deep the deepest of the `roots` is that holds `path`.
fn depth<'a>(path: &Path, roots: impl Iterator<Item = &'a PathBuf>) -> Option<usize> {
    roots.filter(|root| path.starts_with(root)).map(|root| root.components().count()).max()
}

pub fn is_systems(path: &Path) -> bool {
    SYSTEM.split_whitespace().any(|folder| path.starts_with(folder))
}

pub fn within<'a>(path: &Path, roots: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    roots.into_iter().any(|root| path.starts_with(root))
}

fn real_folder(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    match real.to_str() {
        _ if !real.is_dir() => Err(io::ErrorKind::NotADirectory.into()),
        Some("/") => Err(io::Error::other("it is the whole file system")),
        Some(_) => Ok(real),
        None => Err(io::Error::other("its name is not UTF-8")),
    }
}

fn usable(path: &Path, real: io::Result<PathBuf>) -> Result<PathBuf, Error> {
    real.map_err(|source| Error::Folder { path: path.to_owned(), source })
}

/// Commands need no capability to read the account's own files, so those that others cannot read are hidden.
fn find_secrets(folder: &Path, secrets: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
            continue;
        }
        match entry.metadata() {
            Ok(found) if found.mode() & 0o004 == 0 => secrets.push(entry.path()),
            Ok(found) if found.is_dir() => find_secrets(&entry.path(), secrets),
            _ => {}
        }
    }
}
