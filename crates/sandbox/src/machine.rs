//! What all boundaries start from: the settings, and what is found out about the machine once.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::census::Census;
use crate::container::{self, Containers, Engine, Finder, Order};
use crate::environment::Environment;
use crate::proxy::Router;
use crate::toolchains::Toolchains;
use crate::{Config, Error, Executor, Spec};

pub struct Machine {
    pub executor: Executor,
    pub helper: PathBuf,
    pub router: Arc<Router>,
    pub census: Arc<Census>,
    pub private: Vec<PathBuf>,
    containers: Containers,
    finder: Finder,
    pub environment: Environment,
    /// The owner's, and the tenants'.
    toolchains: [OnceLock<Toolchains>; 2],
}

impl Machine {
    pub fn new(config: Config) -> Self {
        let Config { executor, containers, helper, environment, private } = config;
        Self {
            executor,
            helper,
            router: Arc::default(),
            census: Arc::default(),
            private,
            containers,
            finder: Finder::default(),
            environment: Environment::new(&environment),
            toolchains: Default::default(),
        }
    }

    /// The first call blocks.
    pub fn engine(&self) -> Result<Engine, Error> {
        self.finder.find(self.containers.engine.as_deref(), &self.environment).map_err(container::unavailable)
    }

    pub fn order(&self, spec: &Spec) -> Result<Order, Error> {
        let image = spec.grants.image.as_ref().unwrap_or(&self.containers.image);
        Ok(Order { engine: self.engine()?, image: image.clone() })
    }

    pub fn toolchains(&self, for_tenants: bool) -> &Toolchains {
        self.toolchains[usize::from(for_tenants)]
            .get_or_init(|| Toolchains::find(&self.environment, &self.private, for_tenants))
    }
}
