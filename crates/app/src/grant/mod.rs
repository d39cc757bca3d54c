//! What a person has granted a project or a home, beyond its folder. Secrets go in, and reach only commands.

mod account;
mod check;
mod image;
mod lease;
mod told;

use std::path::{Path, PathBuf};

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    grant::{GrantKind, GrantRecord},
    record::{Caller, Owner},
};
use workstead_sandbox::{GrantedFolder, Grants, Image};

pub use self::image::Images;
pub(crate) use self::told::piece;
use crate::{App, Error, Page, Result, audit, feed::Change, place::Place};

const MAX_GRANTS: usize = 200;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Grant {
    pub kind: GrantKind,
    /// A variable's name, a folder's path, a login's host or an image's name. Empty for the SSH agent.
    pub name: String,
    /// Of a folder.
    pub writable: bool,
    /// Why agents do not get it at present, and what to do.
    pub missing: Option<String>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum NewGrant {
    Variable {
        name: String,
        #[schema(value_type = String, write_only)]
        value: SecretString,
    },
    Folder {
        path: String,
        #[serde(default)]
        writable: bool,
    },
    Github {
        /// github.com unless given.
        host: Option<String>,
        /// Without it, `gh` is asked for the token of the account that the server runs as.
        #[schema(value_type = Option<String>, write_only)]
        token: Option<SecretString>,
    },
    SshAgent {},
    /// The container image that commands run in, in place of the default.
    Image {
        name: String,
    },
}

impl App {
    pub async fn list_grants(&self, caller: &Caller, folder: &str) -> Result<Page<Grant>> {
        let (owner, _) = self.whereabouts(caller, folder).await?;
        let records = self.store.read().await?.grants(caller, owner).await?;
        Ok(records.into_iter().map(|record| self.shown(caller, owner, record)).collect())
    }

    /// One that takes the place of another takes that away, as [`Self::revoke_grant`] does.
    pub async fn add_grant(&self, caller: &Caller, folder: &str, new: NewGrant) -> Result<Grant> {
        let place = self.folder(caller, folder).await?;
        let record = self.record_of(caller, &place, new).await?;

        let mut db = self.store.begin_in(caller).await?;
        let mut others = db.grants(caller, place.owner).await?;
        let old = others.extract_if(.., |other| other.is(record.kind, &record.name)).next();
        if others.len() >= MAX_GRANTS {
            let detail = format!("There can be {MAX_GRANTS} grants here at most. Remove some.");
            return Err(Error::invalid("invalid", detail));
        }
        check::overlaps(&record, &others, place.folder()?)?;
        if let Some(old) = &old {
            db.delete_grant(caller, place.owner, old).await?;
        }
        db.insert_grant(caller, place.owner, &record).await?;
        let detail = format!("Granted {}", workstead_core::audit::grant(&record));
        audit::record_in(&mut db, caller, place.owner, "grant.added", &detail).await?;
        db.commit().await?;

        if old.is_some_and(|old| old != record) {
            self.enforce(place.folder()?.into()).await;
        }
        self.live.announce(caller, Change::Access { owner: place.owner });
        Ok(self.shown(caller, place.owner, record))
    }

    /// When it returns, nothing that had the grant is running, and no file tool reaches it.
    pub async fn revoke_grant(
        &self,
        caller: &Caller,
        folder: &str,
        kind: GrantKind,
        name: &str,
    ) -> Result<()> {
        let (owner, folder) = self.whereabouts(caller, folder).await?;
        let mut db = self.store.begin_in(caller).await?;
        let old = db.grants(caller, owner).await?.into_iter().find(|grant| grant.is(kind, name));
        let old = old.ok_or_else(|| Error::not_found("such grant"))?;
        db.delete_grant(caller, owner, &old).await?;
        let detail = format!("Revoked {}", workstead_core::audit::grant(&old));
        audit::record_in(&mut db, caller, owner, "grant.revoked", &detail).await?;
        db.commit().await?;

        if let Some(folder) = folder {
            self.enforce(folder).await;
        }
        self.live.announce(caller, Change::Access { owner });
        Ok(())
    }

    /// All that holds at present. It is read for each command, and takes one query.
    pub(crate) async fn grants(&self, caller: &Caller, owner: Owner) -> Result<Grants> {
        let records = self.store.read().await?.grants(caller, owner).await?;
        let mut grants = Grants::default();
        for record in records {
            // What is missing is left out here, and shown to the person in the list.
            let _ = self.take_up(caller, owner, &record, &mut grants);
        }
        Ok(grants)
    }

    /// Adds one grant to `grants`, or says why it is missing.
    fn take_up(
        &self,
        caller: &Caller,
        owner: Owner,
        record: &GrantRecord,
        grants: &mut Grants,
    ) -> Result<(), &'static str> {
        let secret = || {
            let sealed = record.sealed.as_deref().unwrap_or_default();
            let opened = self.vault.open(sealed, &purpose(owner, record.kind, &record.name));
            opened.ok_or("It does not fit the data folder's secret.key. Enter it again.")
        };
        match record.kind {
            GrantKind::Variable => drop(grants.variables.insert(record.name.clone(), secret()?)),
            GrantKind::Github => grants.github = Some((record.name.clone(), secret()?)),
            GrantKind::Folder => {
                // A path that now leads elsewhere is not what a person chose.
                let real = Path::new(&record.name).canonicalize().ok();
                let path = real.filter(|real| real.is_dir() && *real == Path::new(&record.name));
                let path =
                    path.ok_or("The folder is gone, or has become a link. Put it back where it was.")?;
                grants.folders.push(GrantedFolder { path, is_writable: record.is_writable });
            }
            GrantKind::SshAgent => {
                self.check_ssh_agent()?;
                grants.ssh_agent = true;
            }
            GrantKind::Image => {
                let image = Image::try_from(record.name.clone()).map_err(|_| "Choose the image again.")?;
                self.check_image(caller, &image)?;
                grants.image = Some(image);
            }
        }
        Ok(())
    }

    fn shown(&self, caller: &Caller, owner: Owner, record: GrantRecord) -> Grant {
        let missing = self.take_up(caller, owner, &record, &mut Grants::default()).err().map(Into::into);
        Grant { kind: record.kind, name: record.name, writable: record.is_writable, missing }
    }

    async fn record_of(&self, caller: &Caller, place: &Place, new: NewGrant) -> Result<GrantRecord> {
        let plain = |kind, name| GrantRecord { kind, name, sealed: None, is_writable: false };
        let sealed = |kind, name: String, secret| {
            let sealed = Some(self.vault.seal(&secret, &purpose(place.owner, kind, &name))?);
            Ok(GrantRecord { sealed, ..plain(kind, name) })
        };
        match new {
            NewGrant::Variable { name, value } => {
                sealed(GrantKind::Variable, check::variable_name(&name)?, check::value(value)?)
            }
            NewGrant::Folder { path, writable } => {
                account::require_owner(caller)?;
                let path = self.grantable_folder(caller, &path)?;
                Ok(GrantRecord { is_writable: writable, ..plain(GrantKind::Folder, path) })
            }
            NewGrant::Github { host, token } => {
                let host = check::github_host(host.as_deref())?;
                let token = match token {
                    Some(token) => token,
                    None => self.github_token(caller, &host).await?,
                };
                sealed(GrantKind::Github, host, check::token(&token)?)
            }
            NewGrant::SshAgent {} => {
                account::require_owner(caller)?;
                self.check_ssh_agent().map_err(|why| Error::conflict("no-ssh-agent", why))?;
                Ok(plain(GrantKind::SshAgent, String::new()))
            }
            NewGrant::Image { name } => {
                let image = Image::try_from(name.trim().to_owned());
                let image = image.map_err(|error| Error::invalid("invalid", error.to_string()))?;
                self.check_image(caller, &image).map_err(|why| Error::invalid("image-not-offered", why))?;
                Ok(plain(GrantKind::Image, image.to_string()))
            }
        }
    }

    /// A process keeps its variables, open files and sockets for as long as it lives, so all must end.
    async fn enforce(&self, folder: PathBuf) {
        let app = self.clone();
        // In a task of its own, as a request is dropped when its sender goes away.
        let ending = tokio::spawn(async move {
            tokio::time::sleep(lease::TERM).await;
            app.boundaries.end(&folder).await;
        });
        let _ = ending.await;
    }
}

/// Binds a secret to its row, so that it opens for no other project, name or host.
fn purpose(owner: Owner, kind: GrantKind, name: &str) -> String {
    let kind = if kind == GrantKind::Github { "login" } else { "variable" };
    format!("{kind} {} {name}", owner.id())
}
