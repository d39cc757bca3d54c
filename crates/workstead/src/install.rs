//! Puts the parts together in this process.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use workstead_app::{App, Config, access::Token};
use workstead_engine::InProcess;

pub struct Install {
    pub app: App,
    pub engine: Arc<InProcess>,
    pub api: Router,
    /// Stands for the install's owner for as long as this process lives.
    pub token: String,
}

impl Install {
    pub async fn open(config: Config) -> Result<Self> {
        let unusable = || format!("The data folder {} cannot be written", config.data.display());
        let engine = InProcess::new(&config.data).with_context(unusable)?;
        let app = App::open(config, engine.clone()).await?;
        let Token { token } = Token::random()?;
        Ok(Self { api: workstead_server::api(app.clone(), &token), app, engine, token })
    }

    pub async fn close(self) {
        self.engine.stop().await;
        self.app.close().await;
    }

    /// For a command, of which another will soon follow.
    pub async fn leave(self) {
        self.app.finish_deliveries().await;
        self.engine.stop().await;
        self.app.leave().await;
    }
}
