//! The settings, the process and the routines of an archive: none wider than the defaults, and nothing switched on.

use tokio::runtime::Handle;
use workstead_core::{
    archive::{self, Manifest, RoutineFile},
    audit,
    import::{Fate, Item, Kind, Report},
    process::{Process, Resolved, Surroundings},
    proposal::Landing,
    record::{Caller, Owner, ProjectRecord},
    routine::{MAX_ROUTINES, Routine},
    schedule::{Target, Timing},
};
use workstead_store::Db;

use super::{
    cast::Cast,
    known::switched_off,
    source::{Source, bad},
};
use crate::{
    App, Result, new_id, now,
    project::{self, ProjectChange},
    routine, schedule,
};

const OFF: &str = "It is off until you switch it on.";

pub(super) struct Settings {
    pub project: ProjectRecord,
    process: Option<Process>,
    schedules: Vec<(Target, Timing)>,
}

impl Settings {
    pub fn read(
        app: &App,
        caller: &Caller,
        source: &Source,
        manifest: Manifest,
        mut project: ProjectRecord,
        cast: &Cast,
        report: &mut Report,
    ) -> Result<Self> {
        report_withheld(&manifest, report);
        let Manifest { description, color, accent, archived, agent, publish, rights, tools, .. } = manifest;
        let change = ProjectChange {
            description: Some(description),
            color: Some(color),
            accent: Some(accent),
            archived: Some(archived),
            tools: Some(switched_off(&tools.off, report)),
            ..ProjectChange::default()
        };
        project::apply(&mut project, change)
            .and_then(|()| app.set_publish_path(caller, &mut project, Some(&format!("./{publish}"))))
            .map_err(|why| bad(archive::MANIFEST, why))?;
        project.rights = archive::narrowed(&rights);
        project.agent = cast.named_in(archive::MANIFEST, agent.as_deref())?;

        let mut settings = Self { project, process: None, schedules: Vec::new() };
        if let Some(yaml) = source.text(archive::PROCESS)? {
            let Resolved { process, schedules } = resolve(app, caller, &yaml, cast)?;
            let note =
                if schedules.is_empty() { "" } else { "Its schedules are off until you switch them on." };
            report.add(Fate::New, Kind::Process, Item::named("The process").noting(note));
            settings.schedules.extend(schedules.into_iter().map(|it| (it.target, it.timing)));
            settings.process = Some(process);
        }
        let routines: Vec<RoutineFile> = source.json(archive::ROUTINES)?.unwrap_or_default();
        if routines.len() > MAX_ROUTINES {
            return Err(bad(
                archive::ROUTINES,
                format_args!("a project has {MAX_ROUTINES} routines at most"),
            ));
        }
        for (number, RoutineFile { name, prompt, timing, tools_off }) in (1..).zip(routines) {
            let (place, tools) =
                (format!("{}, routine {number}", archive::ROUTINES), switched_off(&tools_off, report));
            let routine = routine::checked(Routine { id: new_id(), name, prompt, tools, proposed_in: None });
            let routine = routine.map_err(|why| bad(&place, why))?;
            report.add(
                Fate::New,
                Kind::Process,
                Item::named(format!("The routine \"{}\"", routine.name)).noting(OFF),
            );
            settings
                .schedules
                .push((Target::Routine(routine), timing.checked().map_err(|why| bad(&place, why))?));
        }
        Ok(settings)
    }

    /// All but the project's own record.
    pub async fn store(&self, db: &mut Db, caller: &Caller) -> Result<()> {
        let id = self.project.id;
        if let Some(process) = &self.process {
            db.insert_process(caller, id, 1, process, now()).await?;
        }
        for (target, timing) in &self.schedules {
            schedule::put(db, caller, Owner::Project(id), target.clone(), timing, false).await?;
        }
        Ok(())
    }
}

/// It can place only the archive's agents, and name no reviewer but the caller.
fn resolve(app: &App, caller: &Caller, yaml: &str, cast: &Cast) -> Result<Resolved> {
    let reading = async { app.store.read().await?.member_record(caller.org, caller.user).await };
    let people = Vec::from_iter(Handle::current().block_on(reading)?);
    let mut file = archive::process(yaml).map_err(|why| bad(archive::PROCESS, why))?;
    file.drop_strangers(&[], &caller.user.to_string());
    let (old, agent) = (Process::default(), |key: &str| cast.agent(key));
    let around = Surroundings { old: &old, schedules: &[], people: &people, agent: &agent, new_id: &new_id };
    file.into_change().resolve(&around).map_err(|why| bad(archive::PROCESS, why))
}

/// So that a person knows what to grant.
fn report_withheld(Manifest { rights, tools, proposals, .. }: &Manifest, report: &mut Report) {
    if let Some(had) = audit::rights(&archive::narrowed(rights), rights) {
        report.skip(
            Kind::Setting,
            "Wider rights",
            format!("It had: {had}. Grant what it needs on its Access tab."),
        );
    }
    if !tools.on.is_empty() {
        let names = tools.on.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        report.skip(
            Kind::Setting,
            "Tools that were switched on",
            format!("{names}. Switch them on its Tools tab."),
        );
    }
    for command in &proposals.checks {
        let name = format!("The check `{}`", audit::outline(command));
        report.skip(Kind::Setting, name, "It would run by itself. Add it on the Proposals tab.");
    }
    if proposals.unattended != Landing::Propose {
        let why = "Unattended runs make proposals until you choose otherwise on the Proposals tab.";
        report.skip(Kind::Setting, "Changes that need no review", why);
    }
}
