//! The tool by which a sweep puts a question to people, and goes on.

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError, Toolbox};
use workstead_core::{
    id::{DecisionId, PlacementId, ProjectId},
    name,
    notice::Subject,
    origin::Origin,
    process::{
        Process, Review, Step,
        decision::{DecisionRecord, MAX_DETAILS_CHARS, MAX_OPEN, MAX_QUESTION_CHARS, RAISE_DECISION, Raised},
    },
    record::{Caller, Owner},
    run::RunRecord,
};

use crate::{
    App, Error, Result, new_id,
    notice::{self, NewNotice},
    now,
    setup::Setup,
};

struct RaiseDecision {
    app: App,
    caller: Caller,
    project: ProjectId,
    placement: PlacementId,
    agent: String,
    /// With none, the tool is only looked at.
    run: Option<RunRecord>,
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// One line that makes sense alone, best answered by yes or no.
    question: String,
    /// What you found, the options, and what you recommend. The reviewers see nothing else of this sweep.
    details: Option<String>,
    /// The name of the review step. Unless given, the next one after your own step.
    step: Option<String>,
}

impl App {
    /// Only a sweep has it, and only in a cycle with a review step.
    pub(crate) async fn add_sweep_tool(
        &self,
        caller: &Caller,
        setup: &Setup,
        run: Option<&RunRecord>,
        tools: &mut Toolbox,
    ) -> Result<()> {
        let Setup { chat, project: Some(project), agent: Some(agent), .. } = setup else { return Ok(()) };
        let (Some(Origin::Sweep { placement, .. }), None) = (chat.origin, chat.parent_id) else {
            return Ok(());
        };
        let (_, process) = self.store.read().await?.process(project.id).await?.unwrap_or_default();
        if process.reviews().next().is_some() {
            let (app, caller, agent) = (self.clone(), *caller, agent.name.clone());
            tools.add(RaiseDecision {
                app,
                caller,
                project: project.id,
                placement,
                agent,
                run: run.cloned(),
            });
        }
        Ok(())
    }
}

impl RaiseDecision {
    async fn raise(&self, input: Input) -> Result<String> {
        let Self { app, caller, project, placement, agent, run } = self;
        let run =
            run.as_ref().ok_or_else(|| Error::invalid("invalid", "Only a run can raise a decision."))?;
        let secrets = app.secrets(caller, &[Owner::Project(*project)]).await?;
        let question = name::line("question", &secrets.mask(&input.question), MAX_QUESTION_CHARS)?.to_owned();
        let details = name::prose(
            "text of the details",
            &secrets.mask(&input.details.unwrap_or_default()),
            MAX_DETAILS_CHARS,
        )?;

        let mut db = app.store.begin_in(caller).await?;
        let (_, process) = db.process(*project).await?.unwrap_or_default();
        let (step, review) = review_step(&process, *placement, input.step.as_deref())?;
        // Each sweep's own are the newest, so a call that is repeated after a crash finds its first try.
        let earlier = db.decisions_of(*project, *placement, 2 * MAX_OPEN).await?;
        let is_same = |it: &DecisionRecord| {
            it.raised.question.eq_ignore_ascii_case(&question)
                && (it.ruling.is_none() || it.raised.run == run.id)
        };
        if earlier.iter().any(is_same) {
            return Ok("That is raised already.".into());
        }
        if earlier.iter().filter(|it| it.ruling.is_none()).count() >= MAX_OPEN as usize {
            let detail =
                format!("{MAX_OPEN} of your decisions wait already. Put this one in your answer instead.");
            return Err(Error::conflict("too-many", detail));
        }

        let (id, owner) = (new_id::<DecisionId>(), Owner::Project(*project));
        let notice = NewNotice {
            subject: Subject::Decision { decision: id.0 },
            owner: Some(owner),
            to: review.recipients(),
            title: question.clone(),
            text: format!("{agent} asks on \"{}\".", step.name),
        };
        let (agent, step, review) = (agent.clone(), step.name.clone(), review.clone());
        let raised = Raised { question, details, agent, step, review, chat: run.chat, run: run.id };
        let record = DecisionRecord {
            id,
            project: *project,
            placement: *placement,
            raised,
            raised_at: now(),
            ruling: None,
        };
        db.insert_decision(caller, &record).await?;
        notice::raise(&mut db, caller, notice).await?;
        db.commit().await?;
        app.announce_decision(caller, *project);
        Ok(format!(
            "Raised on \"{}\". The answer comes with a later sweep, so go on without it.",
            record.raised.step
        ))
    }
}

fn review_step<'a>(
    process: &'a Process,
    from: PlacementId,
    named: Option<&str>,
) -> Result<(&'a Step, &'a Review)> {
    let found = if let Some(name) = named.map(str::trim).filter(|name| !name.is_empty()) {
        process.reviews().find(|(step, _)| step.name.to_lowercase() == name.to_lowercase())
    } else {
        let later = process.steps.iter().skip_while(|step| step.placements.iter().all(|it| it.id != from));
        later.chain(&process.steps).find_map(|step| Some((step, step.review.as_ref()?)))
    };
    found.ok_or_else(|| {
        let steps: Vec<_> = process.reviews().map(|(step, _)| &step.name).collect();
        Error::invalid("invalid", format!("There is no such review step. The process has {steps:?}."))
    })
}

impl Tool for RaiseDecision {
    type Input = Input;
    const NAME: &str = RAISE_DECISION;
    const DESCRIPTION: &str = "Ask the project's reviewers for a decision. It returns at once, and a later sweep is told the answer.";
    const EFFECT: Effect = Effect::Resumes;

    async fn run(&self, input: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        self.raise(input).await.map(Output::from).map_err(ToolError::new)
    }
}
