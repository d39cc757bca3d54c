//! Exporting a process, and importing one from a file or a template.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    process::{ProcessError, ProcessFile, ProcessType, TEMPLATES},
    record::{Agent, Caller},
};

use super::{ShownProcess, Standing};
use crate::{App, Error, Page, Result, agent, feed::Change, new_id};

const NO_CHECKS: &str = "This project has no checks. To have its tests run on each change before you decide, add \
                         their command on the Proposals tab, or with `workstead proposal settings --check`.";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProcessText {
    /// YAML.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProcessTemplate {
    pub id: String,
    pub name: String,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: ProcessType,
    /// Their names.
    pub steps: Vec<String>,
    /// The file to import.
    pub text: String,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct ImportQuery {
    /// The version that it replaces. Without one, it replaces whatever is there.
    pub version: Option<i64>,
    /// Reads every schedule of the file in this time zone.
    pub time_zone: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    pub process: ShownProcess,
    /// What was made, and where the result differs from the file.
    pub notes: Vec<String>,
}

pub fn templates() -> Result<Page<ProcessTemplate>> {
    let shown = TEMPLATES.iter().map(|template| {
        let ProcessFile { kind, steps, .. } = ProcessFile::from_yaml(template.text)?;
        Ok(ProcessTemplate {
            id: template.id.into(),
            name: template.name.into(),
            description: template.description.into(),
            kind,
            steps: steps.into_iter().map(|step| step.name).collect(),
            text: template.text.into(),
        })
    });
    shown.collect()
}

impl App {
    pub async fn export_process(&self, caller: &Caller, key: &str) -> Result<ProcessText> {
        let project = self.project_record(caller, key).await?;
        let Standing { process, schedules, agents, people, .. } =
            Standing::read(&mut self.store.read().await?, caller, project).await?;
        if process.steps.is_empty() {
            return Err(Error::not_found("process in this project"));
        }
        Ok(ProcessText { text: ProcessFile::of(&process, &schedules, &agents, &people)?.to_yaml()? })
    }

    /// It makes the agents that are missing, changes none that exist, and switches no schedule on. If it is
    /// refused, it has made nothing.
    pub async fn import_process(
        &self,
        caller: &Caller,
        key: &str,
        bytes: &[u8],
        query: &ImportQuery,
    ) -> Result<Imported> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(ProcessError::File("The file is not UTF-8 text. Save it as UTF-8.".into()).into());
        }
        let mut file = ProcessFile::from_yaml(&text)?;
        if let Some(zone) = &query.time_zone {
            file.timings().for_each(|timing| timing.time_zone.clone_from(zone));
        }
        let has_checks = !self.proposal_settings(caller, key).await?.checks.is_empty();
        let (mut db, mut standing) = self.lock_process(caller, key, query.version).await?;
        let (made, differing) = sort_out(file.placed_agents(new_id)?, &standing.agents);
        standing.agents.extend(made.iter().cloned());
        let strangers = file.drop_strangers(&standing.people, &caller.user.to_string());
        let has_schedules = file.timings().next().is_some();

        let mut resolved = standing.resolve(&file.into_change())?;
        for new in &mut resolved.schedules {
            new.is_on = standing
                .schedules
                .iter()
                .any(|old| old.is_on && old.target == new.target && old.timing == new.timing);
        }
        let has_one_off = has_schedules && resolved.schedules.iter().any(|schedule| !schedule.is_on);
        for agent in &made {
            db.put_agent(caller, agent).await?;
        }
        let process = self.commit_process(caller, db, &standing, resolved).await?;
        for agent in &made {
            self.live.announce(caller, Change::Agent { id: agent.id });
        }

        let lists = [
            ("New agents", made.into_iter().map(|agent| agent.name).collect()),
            (
                "Agents that were here already and stay as they are, though the file describes them otherwise",
                differing,
            ),
            (
                "Reviewers who cannot review here and were left out, so a step with no other is yours",
                strangers,
            ),
        ];
        let listed = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let mut notes: Vec<_> =
            listed.map(|(what, names)| format!("{what}: {}.", names.join(", "))).collect();
        notes.extend(
            has_one_off.then(|| "New and changed schedules are off until you switch them on.".into()),
        );
        if standing.process.steps.is_empty() && !has_checks {
            notes.push(NO_CHECKS.into());
        }
        Ok(Imported { process, notes })
    }
}

/// Those to make, and the names of those that exist in another form.
fn sort_out(described: Vec<Agent>, existing: &[Agent]) -> (Vec<Agent>, Vec<String>) {
    let (mut missing, mut differing) = (Vec::new(), Vec::new());
    for new in described {
        match agent::find(existing, &new.name) {
            Err(_) => missing.push(new),
            Ok(old)
                if (&old.goal, &old.guardrails, &old.playbook)
                    == (&new.goal, &new.guardrails, &new.playbook) => {}
            Ok(old) => differing.push(old.name.clone()),
        }
    }
    (missing, differing)
}
