use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tokio::{net::TcpListener, sync::oneshot};
use workstead_app::cluster::ClusterRole;

use crate::{
    install::Install, settings::Settings, signals::Signals, telemetry::Telemetry, terminal::Terminal,
};

#[derive(Serialize)]
struct Ready<'a> {
    address: &'a str,
}

pub async fn run(data: &Path, terminal: Terminal) -> Result<()> {
    let Settings { mut app, temporal, worker, listen, telemetry, .. } = Settings::read(data)?;
    let _telemetry = Telemetry::start(&telemetry)?;
    ensure!(
        temporal.is_some(),
        "A worker needs `database_url` and `temporal.address`. Without them, the server does the runs."
    );
    let listener = TcpListener::bind(worker.listen).await;
    let listener = listener
        .with_context(|| format!("The worker cannot listen on {}. Set `worker.listen`", worker.listen))?;
    let (socket, mut signals) = (listener.local_addr()?, Signals::listen()?);
    let shift = worker.shift(socket)?;

    app.worker_folder = worker.own_folder(&app)?;
    app.cluster = Some(ClusterRole::Worker { name: worker.name.clone() });
    let install = Install::open(app, temporal).await?;
    install.app.forbid_port(listen.port());
    workstead_models::warm_up();

    let (_serves, stopped) = oneshot::channel::<()>();
    let (app, api, token) = (install.app.clone(), install.api.clone(), install.token.clone());
    tokio::spawn(async move {
        workstead_server::serve_worker(listener, app, api, &token, async { drop(stopped.await) }).await
    });
    let address = &shift.address;
    let name = worker.name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default();
    let ready =
        || terminal.result(&Ready { address }, |_| format!("The worker{name} is running, at {address}."));
    let worked = install
        .engine
        .work(&install.app, (&shift, &install.token.as_str().into()), ready, signals.next())
        .await;
    install.app.drain();
    install.close().await;
    worked
}
