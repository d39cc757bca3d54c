//! A request's way from one process to a worker.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::{ConnectInfo, Request},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::Response,
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;
use url::Url;
use workstead_app::{App, access::fingerprint, cluster::Worker, destination::Need};

use crate::{Hosts, Problem, problem::Result, proxy};

/// Only a worker's listener reads it, and whoever passes a request on writes it anew.
const HEADER: &str = "x-workstead-peer";
const CONNECTING: Duration = Duration::from_secs(5);
/// A seat seldom moves even once while a request is on its way.
const MAX_HOPS: u8 = 4;

/// What a worker cannot tell from the request itself.
#[derive(Serialize, Deserialize)]
pub(super) struct Envelope {
    /// The worker's own.
    token: String,
    pub hops: Hops,
    /// Who connected to the server, and the names that it answers to. The command line has neither.
    pub sender: Option<SocketAddr>,
    pub hosts: Option<Hosts>,
}

/// How often a request has been passed on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Hops(u8);

impl Envelope {
    /// Takes it off the request, so that the token goes no further. `None` unless it has the token with this
    /// fingerprint.
    pub fn take(request: &mut Request, expected: &str) -> Option<Self> {
        let envelope: Self = serde_json::from_slice(request.headers_mut().remove(HEADER)?.as_bytes()).ok()?;
        (fingerprint(&envelope.token) == expected).then_some(envelope)
    }
}

pub(crate) enum Passed {
    Answered(Response),
    /// No worker has acted on it, and this process can.
    Back(Request),
}

/// How a request is passed on.
pub(crate) struct Passage<'a> {
    pub app: &'a App,
    pub need: Need,
    /// What the router has taken off its path.
    pub prefix: &'a str,
    /// It came with this process's local token, which no other knows.
    pub is_local: bool,
}

impl Passage<'_> {
    /// To the first of `workers` that can be reached.
    pub async fn pass(&self, workers: &[Worker], request: Request) -> Result<Passed> {
        let (head, body) = request.into_parts();
        let mut problem = None;
        for worker in workers {
            match connect(worker).await {
                Ok(stream) => return self.send(worker, stream, head, body).await,
                Err(cause) => {
                    tracing::warn!(address = worker.address, %cause, "a worker cannot be reached");
                    // Behind a port that refuses nothing runs. Behind a silent one, commands may.
                    let may_change_work =
                        cause.kind() != io::ErrorKind::ConnectionRefused && !head.method.is_safe();
                    if may_change_work || self.need == Need::Program {
                        problem = Some(unavailable(worker, &format!("cannot be reached: {cause}")));
                    }
                }
            }
        }
        problem.map_or_else(|| Ok(Passed::Back(Request::from_parts(head, body))), Err)
    }

    async fn send(&self, worker: &Worker, stream: TcpStream, head: Parts, body: Body) -> Result<Passed> {
        let request = Request::from_parts(self.address(worker, head.clone())?, body);
        match proxy::exchange(stream, request, self.app.worker_lost(worker)).await {
            Ok(response) => Ok(Passed::Answered(response)),
            Err(_) if head.method.is_safe() && self.need != Need::Program => {
                Ok(Passed::Back(Request::from_parts(head, Body::empty())))
            }
            Err(_) => {
                Err(unavailable(worker, "stopped before it answered, so this may or may not have been done"))
            }
        }
    }

    fn address(&self, worker: &Worker, mut head: Parts) -> Result<Parts> {
        let Hops(hops) = head.extensions.get().copied().unwrap_or_default();
        if hops >= MAX_HOPS {
            return Err(unavailable(worker, "is only just taking this over"));
        }
        let envelope = Envelope {
            token: worker.token.expose_secret().into(),
            hops: Hops(hops + 1),
            sender: head.extensions.get().map(|ConnectInfo(sender)| *sender),
            hosts: head.extensions.get::<Arc<Hosts>>().map(|hosts| Hosts::clone(hosts)),
        };
        if self.is_local {
            let bearer = format!("Bearer {}", envelope.token);
            head.headers.insert(header::AUTHORIZATION, bearer.try_into().map_err(fault)?);
        }
        let envelope = serde_json::to_vec(&envelope).map_err(fault)?;
        head.headers.insert(HEADER, HeaderValue::try_from(envelope).map_err(fault)?);
        let rest = head.uri.path_and_query().map_or("/", |rest| rest.as_str());
        head.uri = format!("{}{rest}", self.prefix).try_into().map_err(fault)?;
        Ok(head)
    }
}

async fn connect(worker: &Worker) -> io::Result<TcpStream> {
    let url = Url::parse(&worker.address).map_err(io::Error::other)?;
    let authority = format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80));
    let stream = tokio::time::timeout(CONNECTING, TcpStream::connect(authority)).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Its address is for the log alone, as tenants are told nothing of the network.
fn unavailable(worker: &Worker, what: &str) -> Problem {
    let name = worker.name.as_ref().map_or("for this".into(), |name| format!("\"{name}\""));
    let detail = format!("The worker {name} {what}. Try again in a few seconds.");
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, "worker-unavailable", detail)
}

fn fault(cause: impl std::fmt::Display) -> Problem {
    let detail = format!("The request could not be passed to a worker: {cause}.");
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
}
