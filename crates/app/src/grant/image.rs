//! Who may choose which container image.
//!
//! The engine's images are the whole machine's, and one may hold what is not for everyone. So a tenant has only
//! those that the operator lists.

use serde::Serialize;
use utoipa::ToSchema;
use workstead_core::record::Caller;
use workstead_sandbox::{Executor, Image};

use crate::{App, boundary::is_tenant};

#[derive(Debug, Serialize, ToSchema)]
pub struct Images {
    /// Null unless commands run in containers.
    pub default: Option<String>,
    /// The others that the operator lists.
    pub listed: Vec<String>,
    /// Whether the caller may also name any other that the engine has.
    pub any: bool,
}

impl App {
    pub fn images(&self, caller: &Caller) -> Images {
        let settings = Some(&self.config.containers).filter(|_| self.config.executor == Executor::Container);
        let listed = settings.iter().flat_map(|it| it.images.iter().filter(|image| **image != it.image));
        Images {
            default: settings.map(|it| it.image.to_string()),
            listed: listed.map(Image::to_string).collect(),
            any: settings.is_some() && !is_tenant(caller),
        }
    }

    /// Asked at each use too, so that taking one off the list holds for those who had chosen it.
    pub(super) fn check_image(&self, caller: &Caller, image: &Image) -> Result<(), &'static str> {
        let settings = &self.config.containers;
        if self.config.executor != Executor::Container {
            Err("This server runs no containers. Its `executor` setting turns them on.")
        } else if is_tenant(caller) && *image != settings.image && !settings.images.contains(image) {
            Err(
                "This server does not offer that image. The install's owner can add it to `container.images`.",
            )
        } else {
            Ok(())
        }
    }
}
