//! The signed webhook by which other programs start a workflow's tasks.

use jiff::{SignedDuration, Timestamp};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use url::form_urlencoded;
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{ProjectId, TaskId},
    process::{HookRecord, checked_request},
    record::{Caller, Owner},
    task::{Request, Source},
};
use workstead_store::Db;

use super::{Delivery, signature};
use crate::{
    App, Error, ErrorKind, Result, audit,
    feed::Change,
    new_id, now,
    task::{self, Start},
};

/// Every step's agent reads all of it.
const MAX_BODY_BYTES: usize = 200 * 1024;
const MAX_TASKS_AN_HOUR: i64 = 120;
const HOUR: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct HookState {
    /// Null while the project has none.
    pub webhook: Option<Hook>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TaskWebhook)]
pub struct Hook {
    /// Deliveries go to `POST /hooks/{id}`.
    pub id: Uuid,
    pub request: String,
    /// Only in the answer that made it.
    pub secret: Option<String>,
    /// Why it starts nothing at present.
    pub problem: Option<String>,
    pub last_task_id: Option<TaskId>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub last_started_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HookChange {
    /// What each task is asked to do with the body that it is given. Only a new webhook needs it.
    pub request: Option<String>,
    /// Makes a new secret, with which the old one stops working.
    #[serde(default)]
    pub replace_secret: bool,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivered {
    /// Null for GitHub's ping.
    pub task_id: Option<TaskId>,
    /// False if the message had come before, and the task is the one that it started then.
    pub started: bool,
}

impl App {
    pub async fn hook(&self, caller: &Caller, key: &str) -> Result<HookState> {
        let project = self.project_record(caller, key).await?.id;
        let mut db = self.store.read().await?;
        let Some(hook) = db.hook_of(project).await? else { return Ok(HookState { webhook: None }) };
        let (last_task_id, last_started_at) = db.nth_latest_message(hook.id, 1).await?.unzip();
        drop(db);
        let problem = match self.secret_of(&hook).and(self.starter(&hook).await) {
            Err(error) if error.kind == ErrorKind::Internal => return Err(error),
            able => able.err().map(|error| error.detail),
        };
        let HookRecord { id, request, .. } = hook;
        Ok(HookState {
            webhook: Some(Hook { id, request, secret: None, problem, last_task_id, last_started_at }),
        })
    }

    /// Makes or changes it. From now on its tasks have the caller's rights.
    pub async fn save_hook(&self, caller: &Caller, key: &str, change: HookChange) -> Result<HookState> {
        let (mut db, standing) = self.lock_process(caller, key, None).await?;
        if !standing.process.takes_tasks() {
            return Err(Error::conflict(
                "no-workflow",
                "A webhook starts a workflow's tasks. Save a workflow first.",
            ));
        }
        let (project, old) = (standing.project.id, db.hook_of(standing.project.id).await?);
        let request = change.request.as_ref().or(old.as_ref().map(|old| &old.request));
        let request = checked_request(request.map_or("", String::as_str))?;
        let id = old.as_ref().map_or_else(new_id, |old| old.id);
        let (action, detail) = match &old {
            None => ("webhook.made", "Made a webhook that starts its tasks"),
            Some(_) if change.replace_secret => {
                ("webhook.secret-replaced", "Replaced the secret of its webhook")
            }
            Some(_) => ("webhook.changed", "Changed the request of its webhook"),
        };
        let (sealed_secret, secret) = if let Some(old) = old.filter(|_| !change.replace_secret) {
            (old.sealed_secret, None)
        } else {
            let secret = signature::new_secret()?;
            (self.vault.seal(&secret.as_str().into(), &purpose(id))?, Some(secret))
        };
        db.put_hook(&HookRecord { id, org: caller.org, project, user: caller.user, request, sealed_secret })
            .await?;
        audit::record_in(&mut db, caller, Owner::Project(project), action, detail).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Work { owner: Owner::Project(project) });
        let shown = self.hook(caller, key).await?.webhook;
        Ok(HookState { webhook: shown.map(|hook| Hook { secret, ..hook }) })
    }

    pub async fn delete_hook(&self, caller: &Caller, key: &str) -> Result<()> {
        let (mut db, project) = self.lock_project(caller, key).await?;
        remove(&mut db, caller, project.id).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Work { owner: Owner::Project(project.id) });
        Ok(())
    }

    /// Its signature stands for a caller. Nothing is stored or counted for a request without one.
    pub async fn deliver_to_hook(&self, id: Uuid, delivery: &Delivery<'_>) -> Result<Delivered> {
        self.require_projects()?;
        let hook = self.store.read().await?.hook(id).await?.ok_or_else(no_such_hook)?;
        let key = delivery.verified_key(&self.secret_of(&hook)?, now())?;
        let caller = self.starter(&hook).await?;
        if (delivery.header)("x-github-event") == Some("ping") {
            return Ok(Delivered { task_id: None, started: false });
        }
        let request = Request { text: hook.request.clone(), outside: text_of(delivery)? };

        let (mut db, project) = self.lock_project(&caller, &hook.project.to_string()).await?;
        if db.hook(id).await?.is_none_or(|present| present.sealed_secret != hook.sealed_secret) {
            return Err(no_such_hook());
        }
        if let Some(task) = db.task_of_message(id, &key).await? {
            return Ok(Delivered { task_id: Some(task), started: false });
        }
        check_rate(&mut db, id).await?;
        let task =
            task::start(&mut db, &caller, &project, Start { title: None, request, source: Source::Webhook })
                .await?;
        db.insert_hook_message(&hook, &key, task, now()).await?;
        db.commit().await?;
        self.task_started(&caller, project.id, task);
        Ok(Delivered { task_id: Some(task), started: true })
    }

    /// Who saved it last, if they can still start tasks in its project.
    async fn starter(&self, hook: &HookRecord) -> Result<Caller> {
        let found = self.firer(hook.org, hook.user, Owner::Project(hook.project)).await?;
        found
            .map_err(|reason| Error::conflict("held", format_args!("This webhook starts no tasks. {reason}")))
    }

    fn secret_of(&self, hook: &HookRecord) -> Result<SecretString> {
        self.vault.open(&hook.sealed_secret, &purpose(hook.id)).ok_or_else(|| {
            Error::conflict(
                "secret-lost",
                "The webhook's secret cannot be read on this server any more. Replace it.",
            )
        })
    }
}

/// It does nothing if the project has none.
pub(super) async fn remove(db: &mut Db, caller: &Caller, project: ProjectId) -> Result<()> {
    if db.delete_hook(project).await? {
        audit::record_in(db, caller, Owner::Project(project), "webhook.removed", "Removed its webhook")
            .await?;
    }
    Ok(())
}

async fn check_rate(db: &mut Db, hook: Uuid) -> Result<()> {
    let oldest = db.nth_latest_message(hook, MAX_TASKS_AN_HOUR).await?;
    let wait = oldest.map(|(_, at)| HOUR - now().duration_since(at)).filter(SignedDuration::is_positive);
    let Some(seconds) = wait.map(|wait| wait.unsigned_abs().as_secs() + 1) else { return Ok(()) };
    let detail =
        format!("A webhook starts {MAX_TASKS_AN_HOUR} tasks an hour at most. Send it again in {seconds} s.");
    Err(Error::new(ErrorKind::Throttled { seconds }, "too-many-tasks", detail))
}

/// `None` for an empty body.
fn text_of(Delivery { header, body }: &Delivery) -> Result<Option<String>> {
    // Unless told otherwise, GitHub wraps its JSON in a form.
    let is_form =
        header("content-type").is_some_and(|kind| kind.starts_with("application/x-www-form-urlencoded"));
    let wrapped = form_urlencoded::parse(body).next().filter(|(name, _)| is_form && name == "payload");
    let text = match wrapped {
        Some((_, payload)) => payload,
        None => str::from_utf8(body)
            .map_err(|_| Error::invalid("invalid", "The body must be UTF-8 text."))?
            .into(),
    };
    if text.len() > MAX_BODY_BYTES {
        let detail = format!(
            "A webhook's body may have {} KB at most. Send a link to the rest.",
            MAX_BODY_BYTES >> 10
        );
        return Err(Error::invalid("too-large", detail));
    }
    Ok((!text.trim().is_empty()).then(|| text.into()))
}

fn purpose(hook: Uuid) -> String {
    format!("task webhook {hook}")
}

fn no_such_hook() -> Error {
    Error::not_found("such webhook")
}
