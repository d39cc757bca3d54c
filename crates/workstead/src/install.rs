//! Puts the parts together in this process.

use anyhow::Result;
use axum::Router;
use tokio_util::task::AbortOnDropHandle;
use workstead_app::{App, Config, access::Token};
use workstead_engine::{Engine, Target};

pub struct Install {
    pub app: App,
    pub engine: Engine,
    pub api: Router,
    /// Stands for the install's owner for as long as this process lives.
    pub token: String,
    relay: Option<AbortOnDropHandle<()>>,
}

impl Install {
    pub async fn open(config: Config, temporal: Option<Target>) -> Result<Self> {
        let engine = Engine::open(&config.data, temporal).await?;
        let app = App::open(config, engine.dispatch()).await?;
        let relay = if app.is_scaled_out() {
            Some(AbortOnDropHandle::new(tokio::spawn(app.relay().await?)))
        } else {
            None
        };
        let Token { token } = Token::random()?;
        Ok(Self { api: workstead_server::api(app.clone(), &token), app, engine, token, relay })
    }

    pub async fn close(self) {
        self.engine.stop().await;
        // It has a connection, which the store would wait for.
        drop(self.relay);
        self.app.close().await;
    }

    /// For a command, of which another will soon follow.
    pub async fn leave(self) {
        self.app.finish_deliveries().await;
        self.engine.stop().await;
        self.app.leave().await;
    }
}
