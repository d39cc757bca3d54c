use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tokio::{net::TcpListener, sync::oneshot};
use workstead_app::access::{Credential, Token};
use workstead_server::Hosts;

use crate::{
    client::Client,
    install::Install,
    rendezvous::{self, Address, Claim},
    settings::{self, Settings},
    signals::Signals,
    telemetry::Telemetry,
    terminal::{self, NOTICE, Terminal},
};

/// How long requests under way get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Serialize)]
struct SignIn {
    url: String,
}

impl SignIn {
    /// The code is in the fragment, which browsers never send and so no proxy logs.
    fn new(address: &Address, code: &Token) -> Self {
        Self { url: format!("{}/sign-in#{}", address.origin, code.token) }
    }

    fn print(&self, terminal: Terminal) -> Result<()> {
        terminal.result(self, |link| {
            format!("Workstead is running. Sign in with this link, which works once:\n\n  {}\n", link.url)
        })
    }

    /// On a machine with no browser, the printed link does the job.
    fn open(&self) {
        let _ = open::that_detached(&self.url);
    }
}

pub async fn serve(data: &Path, listen: Option<SocketAddr>, terminal: Terminal) -> Result<()> {
    run(data, listen, |link| link.print(terminal)).await
}

pub async fn serve_and_open(data: &Path, terminal: Terminal) -> Result<()> {
    if Address::find(data)?.is_some() {
        return open(data, terminal).await;
    }
    run(data, None, |link| link.print(terminal).map(|()| link.open())).await
}

pub async fn open(data: &Path, terminal: Terminal) -> Result<()> {
    let address = Address::find(data)?.context("No server is running. Start one with `workstead`.")?;
    let code = Client::to(address.clone()).post("/sign-in-codes", &()).await?;
    let link = SignIn::new(&address, &code);
    if terminal.is_attended() {
        link.open();
    }
    link.print(terminal)
}

async fn run(
    data: &Path,
    listen: Option<SocketAddr>,
    ready: impl FnOnce(SignIn) -> Result<()>,
) -> Result<()> {
    let mut settings = Settings::read(data)?;
    let _telemetry = Telemetry::start(&settings.telemetry)?;
    let mut claim = Claim::take(data)?;
    ensure!(
        claim.is_some() || settings.temporal.is_some(),
        "A server is already running on {}. `workstead open` signs you in to it.",
        data.display()
    );
    let listen = listen.unwrap_or(settings.listen);
    let listener = TcpListener::bind(listen).await;
    let listener = listener.with_context(|| {
        format!("Workstead cannot listen on {listen}. Choose another with `serve --listen`")
    })?;
    let mut signals = Signals::listen()?;

    let socket = reachable(listener.local_addr()?);
    let origin = settings::origin(settings.public_url.as_ref(), socket);
    settings.app.origin.clone_from(&origin);
    let install = Install::open(settings.app, settings.temporal).await?;
    install.app.forbid_port(socket.port());
    let address = Address { host: rendezvous::host(), socket, origin, token: install.token.clone() };
    if let Some(claim) = &mut claim {
        claim.publish(&address)?;
    }
    let code = install.app.create_sign_in_code(&install.app.install_owner(), &Credential::Local).await?;
    ready(SignIn::new(&address, &code))?;
    let hosts = Hosts {
        any_address: !listen.ip().is_loopback(),
        public_url: settings.public_url,
        preview_url: settings.preview_url,
    };
    if hosts.any_address && hosts.public_url.is_none() {
        terminal::remark(
            NOTICE,
            "Other machines can connect, over plain HTTP. Put a TLS proxy in front and set `public_url`.\n",
        );
    }
    workstead_models::warm_up();
    install.engine.keep_watch(&install.app);

    let (stop, stopped) = oneshot::channel::<()>();
    let mut serving = tokio::spawn(workstead_server::serve(
        listener,
        install.app.clone(),
        install.api.clone(),
        hosts,
        async { drop(stopped.await) },
    ));
    tokio::select! {
        () = signals.next() => {}
        ended = &mut serving => return Ok(ended??),
    }
    if !settings.drain.is_zero() {
        install.app.give_notice();
        tracing::info!(seconds = settings.drain.as_secs(), "draining; a second signal ends the wait");
        let _ = tokio::time::timeout(settings.drain, signals.next()).await;
    }
    drop(stop);
    install.app.drain();
    let _ = tokio::time::timeout(GRACE, serving).await;
    install.close().await;
    Ok(())
}

/// An address that this machine can connect to, also when the server listens on all of them.
fn reachable(mut socket: SocketAddr) -> SocketAddr {
    match socket.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => socket.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => socket.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    socket
}
