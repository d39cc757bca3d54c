//! Ending what someone has under way, once they have lost the right to it.

use futures::future::join_all;
use tokio::{sync::broadcast, time::timeout};
use workstead_core::{
    id::{ChatId, UserId},
    member::Role,
    record::{Caller, Owner},
    run::RunRecord,
};
use workstead_store::Db;

use crate::{App, Error, Result, cluster::Order, feed::Change, live::POLL, notice};

/// Someone who is about to be removed or made a viewer.
pub(super) struct Departure {
    person: Caller,
    /// The projects and homes that are theirs alone, by id, each with them in its workspace.
    folders: Vec<(Caller, String)>,
}

impl Departure {
    pub async fn of(db: &mut Db, user: UserId) -> Result<Self> {
        let (person, mut folders) = (db.member(user, None).await?, Vec::new());
        for workspace in db.workspaces(&person).await?.iter().filter(|workspace| !workspace.is_shared) {
            let inside = person.within(workspace);
            folders.extend(db.project_folders(&inside).await?.iter().map(|(id, _)| (inside, id.to_string())));
            folders.extend(db.agents(&inside).await?.iter().map(|agent| (inside, agent.id.to_string())));
        }
        Ok(Self { person, folders })
    }
}

/// What a stream shows, besides its workspace.
pub enum Subject {
    Chat(ChatId),
    /// A project or a home.
    Folder(String),
}

/// Tells whoever holds something open when to check their access again.
pub struct AccessWatch {
    caller: Caller,
    changes: broadcast::Receiver<(Caller, Change)>,
}

impl AccessWatch {
    /// At once after a change in this process, and every few seconds for those of others and for expiry.
    pub async fn due(&mut self) {
        let changed = async {
            while let Ok((by, change)) = self.changes.recv().await {
                let is_of_access = matches!(
                    change,
                    Change::Workspaces
                        | Change::People
                        | Change::Access { .. }
                        | Change::Project { .. }
                        | Change::Agent { .. }
                );
                if is_of_access && by.org == self.caller.org {
                    return;
                }
            }
        };
        let _ = timeout(POLL, changed).await;
    }
}

impl App {
    pub fn watch_access(&self, caller: &Caller) -> AccessWatch {
        AccessWatch { caller: *caller, changes: self.live.changes() }
    }

    pub async fn can_see(&self, caller: &Caller, subject: &Subject) -> bool {
        match subject {
            Subject::Chat(id) => self.chat(caller, *id).await.is_ok(),
            Subject::Folder(key) => {
                self.agent(caller, key).await.is_ok() || self.project_record(caller, key).await.is_ok()
            }
        }
    }

    /// Whether a caller who was kept for long is still a member who takes part there, and no viewer.
    pub(crate) async fn may_work(&self, caller: &Caller, owner: Owner) -> Result<bool> {
        let member = self.store.read().await?.member_record(caller.org, caller.user).await?;
        Ok(member.is_some_and(|member| member.role >= Role::Member)
            && self.takes_part(caller, owner.id()).await?)
    }

    /// Commits the change, and returns once nothing of theirs is running.
    pub(super) async fn commit_departure(&self, mut db: Db, departure: Departure) -> Result<()> {
        db.delete_tokens_of(departure.person.user).await?;
        crate::publish::forget_connection(&mut db, &departure.person).await?;
        notice::pass_on(&mut db, &departure.person).await?;
        let app = self.clone();
        // In a task of its own, as a request is dropped when its sender goes away.
        let ending = tokio::spawn(async move {
            db.commit().await?;
            app.end_work(departure).await
        });
        ending.await.map_err(Error::internal)?
    }

    async fn end_work(&self, Departure { person, folders }: Departure) -> Result<()> {
        self.live.announce(&person, Change::Workspaces);
        self.notify(&person);
        let runs = self.active_runs().await?;
        let runs =
            join_all(runs.iter().filter(|run| run.user == person.user).map(|run| self.abandon(run))).await;
        self.everywhere(Order::EndJobsOf(person.user)).await?;
        for (inside, id) in folders {
            self.everywhere(Order::EndConnectorsOf(inside.workspace)).await?;
            // Commands may have left processes behind.
            if let Ok((_, Some(folder))) = self.whereabouts(&inside, &id).await {
                self.everywhere(Order::EndBoundary(folder)).await?;
            }
        }
        self.store.write().await?.delete_approvals_for(person.user).await?;
        runs.into_iter().collect()
    }

    /// Who a run acts as. If they can no longer work there, which a crash may have kept from stopping the run, it
    /// is stopped now.
    pub(crate) async fn runner(&self, run: &RunRecord) -> Result<Option<Caller>> {
        let mut db = self.store.read().await?;
        let caller = db.runner(run).await?.filter(|caller| caller.role >= Role::Member);
        drop(db);
        if caller.is_none() {
            self.abandon(run).await?;
        }
        Ok(caller)
    }

    async fn abandon(&self, run: &RunRecord) -> Result<()> {
        let caller = self.store.read().await?.on_behalf_of(run.user, run.chat.0).await?;
        self.stop_run(&caller, run.id).await.map(drop)
    }
}
