//! Company memory, which admins keep. No tool and no selection writes it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    company::{self, Audience, AudienceKind},
    id::{AgentId, EntryId},
    member::Role,
    memory::{EntryRecord, Scope},
    piece::Piece,
    record::{Caller, Cursor, ProjectRecord},
};
use workstead_store::Db;

use super::{Entry, NewEntry, blank, no_such_entry, put_entry};
use crate::{App, Error, Page, Paging, Result, audit, member, new_id, project};

/// With neither, the whole company.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct WhichAudience {
    pub department: Option<String>,
    pub job_role: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CompanyQuery {
    /// Lists the retired entries too.
    pub retired: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedAudience {
    #[serde(flatten)]
    pub audience: Audience,
    /// Whether any member is in it. With none, no run reads its entries.
    pub has_members: bool,
    /// Of its live entries.
    pub chars: usize,
    pub max_chars: usize,
}

impl WhichAudience {
    fn audience(&self) -> Result<Audience> {
        Ok(match (&self.department, &self.job_role) {
            (None, None) => Audience::COMPANY,
            (Some(name), None) => Audience::named(AudienceKind::Department, name)?,
            (None, Some(name)) => Audience::named(AudienceKind::JobRole, name)?,
            _ => return Err(Error::invalid("invalid", "Name a department or a job role, but not both.")),
        })
    }
}

impl App {
    /// Those that the caller may read, of all that have members or have had entries.
    pub async fn audiences(&self, caller: &Caller) -> Result<Page<ListedAudience>> {
        let mut db = self.store.read().await?;
        let (reader, present) =
            (member::record_of(&mut db, caller).await?, Audience::among(&db.members(caller.org).await?));
        let mut all = Audience::distinct([present.clone(), db.audiences(caller.org).await?].concat());
        all.retain(|audience| audience.is_open_to(&reader));
        let mut listed = Vec::new();
        for audience in all {
            listed.push(ListedAudience {
                has_members: present.contains(&audience),
                chars: company::size(&db.company_texts(caller.org, &audience).await?),
                max_chars: company::MAX_CHARS,
                audience,
            });
        }
        Ok(listed.into_iter().collect())
    }

    /// The newest first.
    pub async fn company_memory(
        &self,
        caller: &Caller,
        which: &WhichAudience,
        query: &CompanyQuery,
        paging: &Paging,
    ) -> Result<Page<Entry>> {
        let (audience, mut db) = (which.audience()?, self.store.read().await?);
        if !audience.is_open_to(&member::record_of(&mut db, caller).await?) {
            return Err(Error::forbidden(format_args!(
                "The entries for {} are for its members and for admins.",
                audience.label()
            )));
        }
        let Some(id) = db.audience_id(caller.org, &audience).await? else { return Ok(Page::from_iter([])) };
        let with_retired = query.retired == Some(true);
        let records = db.entries(Scope::Company(id), with_retired, paging.cursor()?, paging.rows()).await?;
        drop(db);
        let Page { items, next } = paging.page(records, |entry| Cursor::new(entry.created_at, entry.id.0));
        Ok(Page { items: self.show_entries(caller, items).await?, next })
    }

    pub async fn add_company_entry(
        &self,
        caller: &Caller,
        which: &WhichAudience,
        new: NewEntry,
    ) -> Result<Entry> {
        member::require(caller, Role::Admin)?;
        if !new.cues.is_empty() {
            return Err(Error::invalid(
                "invalid",
                "Company memory is read whole, so its entries take no cues.",
            ));
        }
        let text = self.secrets(caller, &[]).await?.entry_text(&new.text)?;
        let entry = self.decide_for(caller, &which.audience()?, text, new.retires).await?;
        self.show_entries(caller, vec![entry]).await?.pop().ok_or_else(no_such_entry)
    }

    /// Only a later decision retires an entry, so this adds one that says nothing, and that no list shows.
    pub async fn withdraw_company_entry(&self, caller: &Caller, id: EntryId) -> Result<()> {
        member::require(caller, Role::Admin)?;
        let audience = self.store.read().await?.audience_of(caller.org, id).await?;
        self.decide_for(caller, &audience.ok_or_else(no_such_entry)?, String::new(), Some(id)).await?;
        Ok(())
    }

    async fn decide_for(
        &self,
        caller: &Caller,
        audience: &Audience,
        text: String,
        retires: Option<EntryId>,
    ) -> Result<EntryRecord> {
        let mut db = self.store.begin().await?;
        // Two entries must not both get the last room.
        db.lock_organization(caller.org).await?;
        let scope = scope_for(&mut db, caller, audience).await?;
        let entry = put_entry(&mut db, caller, EntryRecord { text, ..blank(caller, scope) }, retires).await?;
        company::check_size(&db.company_texts(caller.org, audience).await?)
            .map_err(|full| Error::conflict("memory-full", full))?;
        let deed = match retires {
            None => "Added",
            Some(_) if entry.text.is_empty() => "Withdrew",
            Some(_) => "Replaced",
        };
        let detail = format!("{deed} an entry of company memory for {}", audience.label());
        audit::record(&mut db, caller, "company-memory.changed", &detail).await?;
        db.commit().await?;
        self.announce_memory(caller, None);
        Ok(entry)
    }

    /// The company's entries, and with a project those that are chosen there for the agent at work.
    pub(crate) async fn company_pieces(
        &self,
        caller: &Caller,
        project: Option<&ProjectRecord>,
        agent: Option<AgentId>,
    ) -> Result<Vec<Piece>> {
        let (mut db, mut audiences) = (self.store.read().await?, vec![Audience::COMPANY]);
        if let Some(project) = project {
            audiences.extend(project::audiences_in_force(&mut db, caller, project, agent).await?);
        }
        let mut pieces = Vec::new();
        for audience in audiences {
            pieces.extend(audience.piece(&db.company_texts(caller.org, &audience).await?));
        }
        Ok(pieces)
    }
}

/// A name that nobody has is most likely mistyped, and an entry under it could never be deleted.
async fn scope_for(db: &mut Db, caller: &Caller, audience: &Audience) -> Result<Scope> {
    if let Some(id) = db.audience_id(caller.org, audience).await? {
        return Ok(Scope::Company(id));
    }
    let present = Audience::among(&db.members(caller.org).await?);
    let Some(spelled) = present.iter().find(|other| *other == audience) else {
        let detail =
            format!("No member has {}. Check the name, or give it to a member first.", audience.label());
        return Err(Error::invalid("no-such-audience", detail));
    };
    let id = new_id();
    db.add_audience(caller.org, id, spelled).await?;
    Ok(Scope::Company(id))
}
