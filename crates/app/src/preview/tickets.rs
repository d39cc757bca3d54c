//! The tickets that are out. In a single process they end with it, and whoever shows a preview then asks again.
//! Several processes share them through the database.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use workstead_core::record::{Caller, Owner};

use super::site::Loaded;
use crate::{App, Error, Result, access::fingerprint, now, vault};

const PURPOSE: &str = "preview ticket";
/// Counted from when it was last asked for. Visits do not count, so a page cannot keep itself alive.
const LIFE: SignedDuration = SignedDuration::from_hours(12);
/// One more ends the person's oldest.
const MAX_PER_PERSON: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Target {
    /// By the folder that is its `/`.
    Site(String),
    Port(u16),
}

/// Who asked for what.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms {
    pub caller: Caller,
    /// The one that it was asked for with, which must stay good.
    pub token: Option<String>,
    pub owner: Owner,
    /// The id of the owner, or of its private copy.
    pub folder: String,
    pub target: Target,
    pub template: String,
}

struct Issued {
    terms: Terms,
    expires: Timestamp,
    loaded: Arc<Mutex<Loaded>>,
}

#[derive(Default)]
pub(crate) struct Previews(Mutex<HashMap<String, Issued>>);

impl App {
    /// The same terms get the same ticket, with its life renewed.
    pub(super) async fn issue_ticket(&self, terms: Terms) -> Result<(String, Timestamp)> {
        let now = now();
        if !self.is_scaled_out() {
            return self.previews.issue(terms, now);
        }
        let (ticket, expires) = (new_ticket()?, now + LIFE);
        let terms_hash = fingerprint(&serde_json::to_string(&terms).map_err(Error::internal)?);
        let plain = serde_json::to_string(&(&ticket, &terms)).map_err(Error::internal)?;
        let sealed = self.vault.seal(&plain.into(), PURPOSE)?;
        let mut db = self.store.write().await?;
        db.delete_expired_tickets(now).await?;
        let standing =
            db.put_ticket(&terms.caller, &fingerprint(&ticket), &terms_hash, &sealed, expires).await?;
        db.thin_out_tickets(terms.caller.user, MAX_PER_PERSON).await?;
        let lost = || Error::internal("This preview was opened under another secret.key. Sign in again.");
        Ok((self.open_ticket(&standing).ok_or_else(lost)?.0, expires))
    }

    pub(super) async fn find_ticket(&self, ticket: &str) -> Result<Option<(Terms, Arc<Mutex<Loaded>>)>> {
        let now = now();
        if !self.is_scaled_out() {
            return Ok(self.previews.find(ticket, now));
        }
        let stored = self.store.read().await?.ticket(&fingerprint(ticket), now).await?;
        Ok(stored.and_then(|(sealed, expires)| {
            let (ticket, terms) = self.open_ticket(&sealed).filter(|(own, _)| own == ticket)?;
            Some((terms.clone(), self.previews.follow(ticket, terms, expires, now)))
        }))
    }

    fn open_ticket(&self, sealed: &str) -> Option<(String, Terms)> {
        serde_json::from_str(self.vault.open(sealed, PURPOSE)?.expose_secret()).ok()
    }
}

impl Previews {
    fn issue(&self, terms: Terms, now: Timestamp) -> Result<(String, Timestamp)> {
        let (mut tickets, expires) = (self.0.lock(), now + LIFE);
        tickets.retain(|_, issued| issued.expires > now);
        if let Some((ticket, issued)) = tickets.iter_mut().find(|(_, issued)| issued.terms == terms) {
            issued.expires = expires;
            return Ok((ticket.clone(), expires));
        }
        let own = tickets.iter().filter(|(_, issued)| issued.terms.caller.user == terms.caller.user);
        if own.clone().count() >= MAX_PER_PERSON
            && let Some(oldest) = own.min_by_key(|(_, issued)| issued.expires).map(|(it, _)| it.clone())
        {
            tickets.remove(&oldest);
        }
        let ticket = new_ticket()?;
        tickets.insert(ticket.clone(), Issued { terms, expires, loaded: Arc::default() });
        Ok((ticket, expires))
    }

    fn find(&self, ticket: &str, now: Timestamp) -> Option<(Terms, Arc<Mutex<Loaded>>)> {
        let tickets = self.0.lock();
        let issued = tickets.get(ticket).filter(|issued| issued.expires > now)?;
        Some((issued.terms.clone(), Arc::clone(&issued.loaded)))
    }

    /// What this process has served on a stored ticket.
    fn follow(&self, ticket: String, terms: Terms, expires: Timestamp, now: Timestamp) -> Arc<Mutex<Loaded>> {
        let mut tickets = self.0.lock();
        if !tickets.contains_key(&ticket) {
            tickets.retain(|_, issued| issued.expires > now);
        }
        let issued =
            tickets.entry(ticket).or_insert_with(|| Issued { terms, expires, loaded: Arc::default() });
        issued.expires = expires;
        Arc::clone(&issued.loaded)
    }
}

/// In hex, since a host name has no case.
fn new_ticket() -> Result<String> {
    Ok(hex::encode(vault::random::<16>()?))
}
