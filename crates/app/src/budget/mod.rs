//! Budgets: seeing and setting them here, and holding model calls to them in the modules below.

mod books;
mod desk;
mod fee;
mod hold;
mod housekeeping;
mod price;
mod purse;
mod shown;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    budget::{BudgetError, BudgetRecord, Hold, Limit, Period, RunBudgets, Scope},
    id::{ProjectId, RunId, UserId},
    member::{Member, Role},
    record::{Caller, Owner, ProjectRecord},
    usage::Account,
};
use workstead_store::Db;

pub(crate) use self::{
    books::close,
    fee::Payer,
    housekeeping::{Aside, Bill, Unanswered},
    purse::Purse,
};
pub use self::{
    price::{NewLocality, NewPrice},
    shown::{Budget, Budgets},
};
use crate::{App, Error, Result, audit, feed::Change, member, now, sub_agent};

/// Wakes this process's runs that wait. Those of others look again by themselves.
#[derive(Default)]
pub(crate) struct Signals {
    /// A reservation has been settled.
    settled: watch::Sender<()>,
    /// A budget or a price has changed.
    changed: watch::Sender<()>,
}

impl Signals {
    /// Follows the commit that has settled a reservation.
    pub fn settle(&self) {
        self.settled.send_replace(());
    }
}

/// With neither `tokens` nor `usd`, the budget is taken away.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBudget {
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
    /// A run's budget has none.
    #[serde(default)]
    pub period: Period,
}

/// Someone or something whose budget the caller may see.
struct Holder {
    id: Uuid,
    scope: Scope,
    name: String,
    /// The project or home in which a change is made.
    owner: Option<Owner>,
}

impl Holder {
    fn of_project(project: ProjectRecord) -> Self {
        Self {
            id: project.id.0,
            scope: Scope::Project,
            name: project.name,
            owner: Some(Owner::Project(project.id)),
        }
    }

    fn of_member(member: &Member) -> Self {
        Self { id: member.id.0, scope: Scope::Member, name: member.label(), owner: None }
    }

    /// A project's and a run's are settings like any other of theirs. The others bind people, so admins set them.
    fn least_role(&self) -> Role {
        match self.scope {
            Scope::Run | Scope::Project => Role::Member,
            Scope::Member | Scope::Organization => Role::Admin,
        }
    }
}

impl From<BudgetError> for Error {
    fn from(error: BudgetError) -> Self {
        Self::invalid("invalid", error)
    }
}

impl App {
    /// That of a run, a project, a member or the organization, by its id.
    pub async fn budget(&self, caller: &Caller, id: Uuid) -> Result<Budget> {
        self.show_budget(caller, self.budget_holder(caller, id).await?).await
    }

    pub async fn project_budget(&self, caller: &Caller, key: &str) -> Result<Budget> {
        self.show_budget(caller, Holder::of_project(self.project_record(caller, key).await?)).await
    }

    pub async fn set_budget(&self, caller: &Caller, id: Uuid, new: NewBudget) -> Result<Budget> {
        let holder = self.budget_holder(caller, id).await?;
        let (limit, period) = (Limit { tokens: new.tokens, usd: new.usd }.check()?, new.period);
        let what = match holder.scope {
            Scope::Run => "a run's budget".into(),
            Scope::Project => "the budget".into(),
            Scope::Member => format!("the budget of {}", holder.name),
            Scope::Organization => "the organization's budget".into(),
        };
        let detail = match holder.scope {
            _ if !limit.is_set() => format!("Took away {what}"),
            Scope::Run => format!("Set {what} to {limit}"),
            _ => format!("Set {what} to {limit} a {period}"),
        };
        self.change_budget(caller, holder, &detail, |set| BudgetRecord { limit, period, ..set }).await
    }

    pub async fn set_project_budget(&self, caller: &Caller, key: &str, new: NewBudget) -> Result<Budget> {
        self.set_budget(caller, self.project_record(caller, key).await?.id.0, new).await
    }

    pub async fn set_run_budgets(&self, caller: &Caller, key: &str, runs: RunBudgets) -> Result<Budget> {
        let holder = Holder::of_project(self.project_record(caller, key).await?);
        let (every, unattended) = (runs.every.check()?, runs.unattended.map(Limit::check).transpose()?);
        let unattended = unattended.map_or_else(|| "the default".into(), |limit| limit.to_string());
        let detail =
            format!("Set the budget of each run to {every}, and of each unattended one to {unattended}");
        self.change_budget(caller, holder, &detail, |set| BudgetRecord { runs, ..set }).await
    }

    async fn change_budget(
        &self,
        caller: &Caller,
        holder: Holder,
        detail: &str,
        change: impl FnOnce(BudgetRecord) -> BudgetRecord,
    ) -> Result<Budget> {
        member::require(caller, holder.least_role())?;
        let is_moot = |hold: &Hold, account: &Account| {
            hold.holder_id == holder.id
                || (hold.scope == Scope::Run && account.project == Some(ProjectId(holder.id)))
        };
        let mut db = self.begin_revision(caller, is_moot).await?;
        let mut set = change(db.budget(caller.org, holder.id).await?.unwrap_or_default());
        if !set.limit.is_set() {
            set.period = Period::default();
        }
        db.put_budget(caller.org, holder.id, &set).await?;
        match holder.owner {
            Some(owner) => audit::record_in(&mut db, caller, owner, "budget.changed", detail).await?,
            None => audit::record(&mut db, caller, "budget.changed", detail).await?,
        }
        self.commit_revision(caller, db).await?;
        holder.owner.inspect(|&owner| self.live.announce(caller, Change::Work { owner }));
        self.show_budget(caller, holder).await
    }

    /// A transaction for a change of budgets or prices, with all that has been spent in the books. The runs whose
    /// holds it may make moot are `running` from its commit, and each waits anew if it must.
    async fn begin_revision(&self, caller: &Caller, is_moot: impl Fn(&Hold, &Account) -> bool) -> Result<Db> {
        let mut runs = self.active_runs().await?;
        runs.retain(|run| run.org == caller.org);
        for run in &runs {
            self.catch_up(run).await?;
        }
        let (mut db, mut lifted) = (self.store.begin().await?, Vec::new());
        for run in &runs {
            let Some(tab) = db.tab(run.id).await? else { continue };
            if let Some(hold) = tab.hold.filter(|hold| is_moot(hold, &tab.account)) {
                db.set_hold(run.id, None).await?;
                lifted.push((run, hold.holder_id));
            }
        }
        db.revise_budgets(caller.org).await?;
        for (run, holder) in lifted {
            books::settle_notice(&mut db, run, holder).await?;
        }
        Ok(db)
    }

    async fn commit_revision(&self, caller: &Caller, mut db: Db) -> Result<()> {
        db.hasten_housekeeping(caller.org, now()).await?;
        db.commit().await?;
        self.budgets.changed.send_replace(());
        self.dispatch.select(self);
        self.notify(caller);
        Ok(())
    }

    /// A member sees their own and the organization's, and an admin every member's.
    async fn budget_holder(&self, caller: &Caller, id: Uuid) -> Result<Holder> {
        let mut db = self.store.read().await?;
        if id == caller.org.0 {
            let name = db.organization(&id.to_string()).await?.map(|org| org.name).unwrap_or_default();
            return Ok(Holder { id, scope: Scope::Organization, name, owner: None });
        }
        if (id == caller.user.0 || caller.role >= Role::Admin)
            && let Some(member) = db.member_record(caller.org, UserId(id)).await?
        {
            return Ok(Holder::of_member(&member));
        }
        if self.require_projects().is_ok()
            && let Some(project) = db.project(caller, &id.to_string()).await?
        {
            return Ok(Holder::of_project(project));
        }
        let run = db.run(caller, RunId(id)).await?.filter(|run| run.outcome.is_none());
        let run = run.ok_or_else(|| Error::not_found("such project, member or run that is under way"))?;
        sub_agent::refuse(run.parent.is_some())?;
        drop(db);
        let chat = self.chat(caller, run.chat).await?;
        Ok(Holder { id, scope: Scope::Run, owner: chat.owner(), name: chat.title })
    }
}
