//! Boundaries that are OCI containers. The engine only raises the fence: init is the container's first process,
//! and the warden, the proxy and the overseer work as they do for any other.

mod engine;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::engine::{Engine, Finder};
use crate::Error;
use crate::environment::Variables;

/// It has Bash, git, curl and a compiler.
const DEFAULT_IMAGE: &str = "docker.io/library/buildpack-deps:stable";
const MAX_IMAGE_BYTES: usize = 255;

/// The operator's settings for [`Executor::Container`](crate::Executor::Container).
#[derive(Clone, Debug, Default)]
pub struct Containers {
    /// A program's name or full path. With none, Podman or else Docker.
    pub engine: Option<PathBuf>,
    /// For a boundary that is granted no other.
    pub image: Image,
    /// The others that a tenant may choose.
    pub images: BTreeSet<Image>,
}

/// The name of an image, which no engine can take for an option.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Image(String);

#[derive(Debug, thiserror::Error)]
#[error("That is not the name of an image. One looks like docker.io/library/python:3.13")]
pub struct BadImage;

impl TryFrom<String> for Image {
    type Error = BadImage;

    fn try_from(name: String) -> Result<Self, BadImage> {
        let is_plain = name.len() <= MAX_IMAGE_BYTES
            && name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/:@".contains(&byte));
        if is_plain { Ok(Self(name)) } else { Err(BadImage) }
    }
}

impl Default for Image {
    fn default() -> Self {
        Self(DEFAULT_IMAGE.into())
    }
}

impl fmt::Display for Image {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(to)
    }
}

/// What a warden is to start.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub engine: Engine,
    pub image: Image,
}

/// One that has started.
#[derive(Serialize, Deserialize)]
pub struct Container {
    pub image: Image,
    /// Init's process id, as the server sees it. Its parent is the engine's.
    pub init: i32,
    /// The words that start the helper inside.
    pub helper: Vec<PathBuf>,
    pub contents: Contents,
}

/// What init finds in the image.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub variables: Variables,
    pub shell: PathBuf,
    pub ssh_programs: Vec<PathBuf>,
}

pub fn unavailable(reason: String) -> Error {
    let advice =
        "`container.engine` names the Podman or Docker to use, and `executor = \"sandbox\"` needs neither.";
    Error::Unavailable { reason, advice: advice.into() }
}
