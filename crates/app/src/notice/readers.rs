//! Who a notice is for, as things stand now.

use std::collections::{HashMap, hash_map::Entry};

use workstead_core::{
    id::{UserId, WorkspaceId},
    member::Member,
    notice::{Folder, Recipients},
    record::Caller,
};
use workstead_store::Db;

use crate::Result;

/// It reads each list of people once, however many notices it is asked about.
pub(super) struct Readers {
    caller: Caller,
    members: Vec<Member>,
    inside: HashMap<WorkspaceId, Vec<UserId>>,
}

pub(super) struct Told {
    pub people: Vec<UserId>,
    /// They are told because none of its recipients can act.
    pub stand_in: bool,
}

impl Told {
    fn among(to: &Recipients, present: &[Member]) -> Self {
        let people = to.among(present);
        let stand_in = present.iter().any(|it| people.contains(&it.id) && !to.include(it.id, it.role));
        Self { people, stand_in }
    }
}

impl Readers {
    pub fn new(caller: &Caller) -> Self {
        Self { caller: *caller, members: Vec::new(), inside: HashMap::new() }
    }

    pub async fn told(&mut self, db: &mut Db, to: &Recipients, folder: Option<&Folder>) -> Result<Told> {
        if self.members.is_empty() {
            self.members = db.members(self.caller.org).await?;
        }
        let Some(folder) = folder else { return Ok(Told::among(to, &self.members)) };
        let named;
        let present = if let Some(project) = folder.owner.project().filter(|_| folder.is_restricted) {
            named = db.project_members(project).await?;
            &named
        } else {
            match self.inside.entry(folder.workspace) {
                Entry::Occupied(known) => &*known.into_mut(),
                Entry::Vacant(new) => {
                    let there = Caller { workspace: folder.workspace, ..self.caller };
                    &*new.insert(db.workspace_members(&there).await?)
                }
            }
        };
        let members = self.members.iter().filter(|member| present.contains(&member.id));
        Ok(Told::among(to, &members.cloned().collect::<Vec<_>>()))
    }
}
