//! Reading the decisions that sweeps have raised, and making them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    id::{ChatId, DecisionId, PlacementId, ProjectId},
    member::Member,
    name,
    notice::Subject,
    process::decision::{DecisionRecord, MAX_COMMENT_CHARS, Raised, Ruling, Verdict},
    record::{Caller, Cursor, Owner, ProjectRecord},
};

use crate::{
    App, Error, Page, Paging, Result, feed::Change, notice, now, process::ShownReview, project::members_of,
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RaisedDecision {
    pub id: DecisionId,
    pub project_id: ProjectId,
    pub placement_id: PlacementId,
    pub question: String,
    /// Markdown, as the agent wrote it.
    pub details: String,
    /// The name of the agent that asks.
    pub agent: String,
    /// The name of the review step.
    pub step: String,
    /// That of the sweep.
    pub chat_id: ChatId,
    /// The names of those who decide.
    pub reviewers: Vec<String>,
    /// Whether it waits, and the caller is one of them.
    pub may_decide: bool,
    #[schema(value_type = String, format = DateTime)]
    pub raised_at: Timestamp,
    /// Null while it waits.
    pub ruling: Option<ShownRuling>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownRuling {
    pub decision: Verdict,
    pub comment: String,
    /// A name. Null if they take no part any more.
    pub by: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DecisionQuery {
    /// Lists those that are decided, instead of those that wait.
    pub decided: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRuling {
    pub decision: Verdict,
    /// An answer needs one.
    pub comment: Option<String>,
}

impl App {
    /// The newest first.
    pub async fn raised_decisions(
        &self,
        caller: &Caller,
        key: &str,
        query: &DecisionQuery,
        paging: &Paging,
    ) -> Result<Page<RaisedDecision>> {
        let project = self.project_record(caller, key).await?;
        let mut db = self.store.read().await?;
        let records =
            db.decisions(project.id, query.decided == Some(true), paging.cursor()?, paging.rows()).await?;
        let people = members_of(&mut db, caller, &project).await?;
        let items = records.into_iter().map(|record| shown(record, caller, &people)).collect();
        Ok(paging.page(items, |item: &RaisedDecision| Cursor::new(item.raised_at, item.id.0)))
    }

    pub async fn raised_decision(&self, caller: &Caller, id: DecisionId) -> Result<RaisedDecision> {
        let (record, project) = self.decision_record(caller, id).await?;
        Ok(shown(record, caller, &members_of(&mut self.store.read().await?, caller, &project).await?))
    }

    /// The first decision holds. It enters the project's memory as the person's.
    pub async fn rule(&self, caller: &Caller, id: DecisionId, new: NewRuling) -> Result<RaisedDecision> {
        let (DecisionRecord { raised, .. }, project) = self.decision_record(caller, id).await?;
        let secrets = self.secrets(caller, &[Owner::Project(project.id)]).await?;
        let comment =
            name::prose("comment", &secrets.mask(&new.comment.unwrap_or_default()), MAX_COMMENT_CHARS)?;
        if new.decision == Verdict::Answer && comment.is_empty() {
            return Err(Error::invalid("invalid", "Write the answer as a comment."));
        }
        let ruling = Ruling { verdict: new.decision, comment, by: caller.user, at: now() };
        let entry = self.persons_entry(caller, project.id, &raised.entry(&ruling)).await?;

        let (mut db, project) = self.lock_project(caller, &project.id.to_string()).await?;
        let people = members_of(&mut db, caller, &project).await?;
        if !raised.review.reviewers(&people).contains(&caller.user) {
            let names = ShownReview::of(&raised.review, &people).reviewers.join(", ");
            return Err(Error::forbidden(format!(
                "Only the reviewers of \"{}\" decide this: {names}.",
                raised.step
            )));
        }
        if !db.rule_on(id, &Ruling { at: now(), ..ruling }).await? {
            return Err(Error::conflict("decided", "This has been decided already."));
        }
        if let Some(entry) = &entry {
            db.add_entry(caller.org, entry).await?;
        }
        notice::settle(&mut db, Subject::Decision { decision: id.0 }).await?;
        db.commit().await?;
        self.announce_memory(caller, Some(project.id));
        self.announce_decision(caller, project.id);
        self.raised_decision(caller, id).await
    }

    pub(super) fn announce_decision(&self, caller: &Caller, project: ProjectId) {
        self.live.announce(caller, Change::Work { owner: Owner::Project(project) });
        self.notify(caller);
    }

    async fn decision_record(
        &self,
        caller: &Caller,
        id: DecisionId,
    ) -> Result<(DecisionRecord, ProjectRecord)> {
        self.require_projects()?;
        let (mut db, missing) = (self.store.read().await?, || Error::not_found("such decision"));
        let record = db.decision(id).await?.ok_or_else(missing)?;
        let project = db.project(caller, &record.project.to_string()).await?.ok_or_else(missing)?;
        Ok((record, project))
    }
}

/// `people` are those of its project.
fn shown(record: DecisionRecord, caller: &Caller, people: &[Member]) -> RaisedDecision {
    let DecisionRecord { id, project, placement, raised, raised_at, ruling } = record;
    let Raised { question, details, agent, step, review, chat, .. } = raised;
    RaisedDecision {
        id,
        project_id: project,
        placement_id: placement,
        question,
        details,
        agent,
        step,
        chat_id: chat,
        reviewers: ShownReview::of(&review, people).reviewers,
        may_decide: ruling.is_none() && review.reviewers(people).contains(&caller.user),
        raised_at,
        ruling: ruling.map(|Ruling { verdict, comment, by, at }| {
            let by = people.iter().find(|person| person.id == by).map(Member::label);
            ShownRuling { decision: verdict, comment, by, at }
        }),
    }
}
