//! Previews of the sites that an agent built, and of the servers in its boundary.
//!
//! A page cannot send a token, and must never hold one. So a preview's address holds a ticket, which is good
//! for one site or port and for nothing else.

mod site;
mod tickets;

use std::{num::NonZeroU16, path::PathBuf, time::Duration};

use futures::{Stream, StreamExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;
use url::Url;
use utoipa::ToSchema;
use workstead_core::{member::Role, record::Caller, rights::Rights};
use workstead_files::RelPath;

pub use self::site::{Found, Site, SiteFile};
pub(crate) use self::tickets::Previews;
use self::tickets::{Target, Terms};
use crate::{
    App, Error, ErrorKind, Page, Result,
    access::Door,
    blocking,
    destination::{Destination, Need},
};

/// What stands for the ticket in the template of an address.
pub const TICKET: &str = "*";
/// How often the files of a page that is open are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(400);

/// A file or a port.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPreview {
    /// A page in the folder, such as `dist/index.html`.
    pub path: Option<String>,
    /// A port on the boundary's own loopback.
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub port: Option<NonZeroU16>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// Whoever has it can see the preview.
    pub url: String,
    /// Asking again puts this off, and gives the same address.
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Timestamp,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Listening {
    pub port: u16,
}

/// What a ticket admits to, as things stand now.
pub struct Visit {
    /// The address of the site's or the server's `/`.
    pub root: Url,
    pub rights: Rights,
    pub shown: Shown,
}

pub enum Shown {
    Site(Site),
    Server(DevServer),
}

pub struct DevServer {
    pub port: u16,
    /// A viewer may only fetch from it: it runs with the boundary's rights.
    pub is_read_only: bool,
    folder: PathBuf,
}

impl App {
    /// `template` is the address that previews have for this caller, with [`TICKET`] in it. The preview ends
    /// with `token`, if that is one that can be revoked.
    pub async fn preview(
        &self,
        caller: &Caller,
        token: Option<&str>,
        folder: &str,
        new: NewPreview,
        template: &str,
    ) -> Result<Preview> {
        let place = self.folder_or_copy(caller, folder).await?;
        let (target, page) = match (new.path, new.port) {
            (Some(path), None) => {
                let folder = place.folder()?.to_owned();
                let (root, page) = blocking(move || site::around(&folder, &path)).await?;
                (Target::Site(root.as_str().into()), page)
            }
            (None, Some(port)) if address(template, "a")?.path() == "/" => {
                (Target::Port(port.get()), String::new())
            }
            (None, Some(_)) => return Err(no_address()),
            _ => return Err(Error::invalid("invalid", "Give either `path` or `port`.")),
        };
        let (token, template) = (token.map(String::from), template.into());
        let terms =
            Terms { caller: *caller, token, owner: place.owner, folder: place.key(), target, template };
        let (ticket, expires_at) = self.issue_ticket(terms.clone()).await?;

        let mut url = address(&terms.template, &ticket)?;
        if let Ok(mut names) = url.path_segments_mut() {
            names.pop_if_empty().extend(page.split('/'));
        }
        Ok(Preview { url: url.into(), expires_at })
    }

    /// Keeps every command from a port on which Workstead itself listens.
    pub fn forbid_port(&self, port: u16) {
        self.boundaries.forbid_port(port);
    }

    /// What listens in the folder's boundary, lowest port first.
    pub async fn ports(&self, caller: &Caller, folder: &str) -> Result<Page<Listening>> {
        let ports = self.ports_in(&self.folder_or_copy(caller, folder).await?).await;
        Ok(ports.into_iter().map(|port| Listening { port }).collect())
    }

    /// Where a ticket's pages are served, when the install is scaled out.
    pub async fn destination_of_visit(&self, ticket: &str) -> Result<Destination> {
        let (terms, _) = self.find_ticket(ticket).await?.ok_or_else(ended)?;
        self.destination_for(Some(terms.owner), Need::Worker).await
    }

    /// Checks a ticket, and that whoever asked for it could still do so.
    pub async fn visit(&self, ticket: &str) -> Result<Visit> {
        let (terms, loaded) = self.find_ticket(ticket).await?.ok_or_else(ended)?;
        let Terms { caller, token, owner, folder, target, template } = terms;
        if let Some(token) = token
            && self.authenticate(&token, None, Door::Api).await.is_err()
        {
            return Err(ended());
        }
        let caller = self.enter_holder(&caller, owner.id()).await?;
        let folder = match self.folder_or_copy(&caller, &folder).await {
            Err(error) if error.kind == ErrorKind::NotFound => return Err(ended()),
            place => place?.folder()?.to_owned(),
        };
        let shown = match target {
            Target::Site(root) => {
                Shown::Site(Site { folder, root: RelPath::new(&root)?, loaded, moved_to: None })
            }
            Target::Port(port) => {
                Shown::Server(DevServer { port, is_read_only: caller.role == Role::Viewer, folder })
            }
        };
        Ok(Visit { root: address(&template, ticket)?, rights: self.rights(&caller, owner).await?, shown })
    }

    /// Ends once the ticket is no longer good, which is when whatever it opened must end too.
    pub fn visit_ended(&self, ticket: &str) -> impl Future<Output = ()> + use<> {
        let (app, ticket) = (self.clone(), ticket.to_owned());
        async move {
            let Ok(Some((terms, _))) = app.find_ticket(&ticket).await else { return };
            let mut watch = app.watch_access(&terms.caller);
            let lost = async {
                while app.visit(&ticket).await.is_ok() {
                    watch.due().await;
                }
            };
            tokio::select! {
                () = lost => {}
                () = app.live.closed() => {}
            }
        }
    }

    /// The site's version, now and again and again, for as long as the ticket is good.
    pub fn site_versions(&self, ticket: &str, site: Site) -> impl Stream<Item = u64> + use<> {
        let versions = async_stream::stream! {
            while let Ok(version) = site.version().await {
                yield version;
                tokio::time::sleep(WATCH_EVERY).await;
            }
        };
        versions.take_until(self.visit_ended(ticket))
    }

    pub async fn dial(&self, DevServer { port, folder, .. }: &DevServer) -> Result<TcpStream> {
        self.boundaries.dial(folder, *port).await.map_err(|cause| {
            let detail = format!("There is no answer: {cause}. Start the server, and reload.");
            Error::conflict("not-listening", detail)
        })
    }
}

fn address(template: &str, ticket: &str) -> Result<Url> {
    template.replacen(TICKET, ticket, 1).parse().map_err(Error::internal)
}

fn ended() -> Error {
    Error::new(ErrorKind::NotFound, "preview-ended", "This preview has ended. Open it again from Workstead.")
}

fn no_address() -> Error {
    let detail = "A server's preview needs a host name of its own. Point a wildcard name at Workstead and set \
        `preview_url` to it, such as `https://*.preview.example.com`. Or forward Workstead's port over SSH, \
        and open it at `localhost`.";
    Error::conflict("no-preview-url", detail)
}
