//! The tickets that are out. They end with this process, and whoever shows a preview then asks again.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use workstead_core::record::{Caller, Owner};
use workstead_files::RelPath;

use super::site::Loaded;
use crate::{Result, vault};

/// Counted from when it was last asked for. Visits do not count, so a page cannot keep itself alive.
const LIFE: SignedDuration = SignedDuration::from_hours(12);
/// One more ends the person's oldest.
const MAX_PER_PERSON: usize = 200;

#[derive(Clone, PartialEq)]
pub(super) enum Target {
    /// By the folder that is its `/`.
    Site(RelPath),
    Port(u16),
}

/// Who asked for what.
#[derive(Clone, PartialEq)]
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

impl Previews {
    /// The same terms get the same ticket, with its life renewed.
    pub(super) fn issue(&self, terms: Terms, now: Timestamp) -> Result<(String, Timestamp)> {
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
        // Hex, since a host name has no case.
        let ticket = hex::encode(vault::random::<16>()?);
        tickets.insert(ticket.clone(), Issued { terms, expires, loaded: Arc::default() });
        Ok((ticket, expires))
    }

    pub(super) fn find(&self, ticket: &str, now: Timestamp) -> Option<(Terms, Arc<Mutex<Loaded>>)> {
        let tickets = self.0.lock();
        let issued = tickets.get(ticket).filter(|issued| issued.expires > now)?;
        Some((issued.terms.clone(), Arc::clone(&issued.loaded)))
    }
}
