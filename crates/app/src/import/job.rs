//! One pass over a source. For a preview it takes every decision, and leaves out every write.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};
use uuid::Uuid;
use workstead_core::{
    import::{Fate, Kind, Plan, Report},
    record::Caller,
};
use workstead_files::Folder;
use workstead_store::{Db, Imported};

use super::{ImportChoice, chats::Places};
use crate::{App, Result};

pub(super) struct Job<'a> {
    pub app: &'a App,
    pub caller: &'a Caller,
    pub source: Folder,
    pub report: &'a mut Report,
    /// The keys that have been met, and the names that have been given out, which a preview stores nowhere else.
    seen: HashSet<String>,
    /// The digests of the skills that have been added, by name, for the same reason.
    pub skills: HashMap<String, String>,
}

impl<'a> Job<'a> {
    pub fn new(app: &'a App, caller: &'a Caller, source: Folder, report: &'a mut Report) -> Self {
        Self { app, caller, source, report, seen: HashSet::new(), skills: HashMap::new() }
    }

    /// Returns the name of the agent that takes the main home and the chats.
    pub async fn run(mut self, plan: Plan, choice: &ImportChoice) -> Result<Option<String>> {
        let has_main = !plan.chats.is_empty() || plan.homes.iter().any(|home| home.name.is_empty());
        let main = if has_main { Some(self.chosen_agent(choice.agent.as_deref()).await?) } else { None };
        for home in plan.homes {
            let agent = if home.name.is_empty() { main.clone() } else { self.own_agent(&home.name).await? };
            if let Some(agent) = agent {
                self.home(&agent, home).await?;
            }
        }
        for skill in plan.skills {
            self.skill(skill, None).await?;
        }
        let mut places = Places { home: main.as_ref().and_then(|agent| agent.id), ..Places::default() };
        for project in plan.projects {
            let key = project.key.clone();
            places.projects.extend(self.project(project).await?.map(|id| (key, id)));
        }
        self.chats(plan.chats, plan.enclosures, &places).await?;
        for (kind, item) in plan.skipped {
            self.report.add(Fate::Skipped, kind, item);
        }
        Ok(main.map(|agent| agent.name))
    }

    pub fn writes(&self) -> bool {
        !self.report.is_preview
    }

    /// What something of the source is remembered by. It has one length, and tells nothing.
    pub fn key(&self, kind: Kind, name: &str) -> String {
        digest(serde_json::json!([self.report.source, kind, name]).to_string())
    }

    pub fn is_first_sight(&mut self, key: &str) -> bool {
        self.seen.insert(key.into())
    }

    pub async fn earlier(&self, key: &str) -> Result<Option<Imported>> {
        Ok(self.app.store.read().await?.imported(self.caller, key).await?)
    }

    pub async fn remember(&self, db: &mut Db, key: &str, target: Uuid, state: String) -> Result<()> {
        Ok(db.put_imported(self.caller, key, &Imported { target, state }).await?)
    }

    /// For something imported that is not to be found here: reports it if it could still be had, and says so.
    pub async fn is_put_away(&mut self, earlier: Option<&Imported>, kind: Kind, name: &str) -> Result<bool> {
        let Some(earlier) = earlier else { return Ok(false) };
        let is_anywhere = self.app.store.read().await?.is_anywhere(self.caller, earlier.target).await?;
        if is_anywhere {
            self.report.skip(
                kind,
                name,
                "It was imported before, and has been moved away or put in the trash.",
            );
        }
        Ok(is_anywhere)
    }
}

pub(super) fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
