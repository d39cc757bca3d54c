//! Reading a project's settings, and finding the agents and skills that it works with.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use workstead_core::{
    archive::{AgentFile, ChatFile, Manifest, RoutineFile},
    id::AgentId,
    member::Member,
    memory::text::mask_shapes,
    mode::{self, Mode},
    process::{Process, ProcessFile},
    publish::screen::Keys,
    record::{Agent, Caller, Chat, HomeKind, Owner, ProjectRecord},
    schedule::{ScheduleRecord, Target},
};
use workstead_sandbox::{MASK, Masker};

use super::{ArchiveQuery, Export, Mask};
use crate::{App, Result, project::members_of};

/// Stands for the reviewers who are named.
const IMPORTER: &str = "whoever imports it";

impl App {
    pub(super) async fn gather_export(
        &self,
        caller: &Caller,
        key: &str,
        query: ArchiveQuery,
    ) -> Result<Export> {
        let project = self.project_record(caller, key).await?;
        let folder = self.config.present_folder(caller, &project)?;
        let keys = Arc::new(self.keys_to_look_for(caller, Owner::Project(project.id)).await?);
        let mask = self.mask_for(caller, &project, &folder, Arc::clone(&keys)).await?;

        let mut db = self.store.read().await?;
        let (all, connectors) = (db.agents(caller).await?, db.connectors(caller).await?);
        let process = db.process(project.id).await?.unwrap_or_default().1;
        let schedules = db.schedules(Owner::Project(project.id)).await?;
        let people = members_of(&mut db, caller, &project).await?;
        let mut chats = db.chats_of_project(caller, project.id).await?;
        chats.retain(|chat| !chat.empty || chat.title != workstead_core::name::UNTITLED);

        let placed = process.placements().map(|(_, placement)| placement.agent);
        let picked = chats.iter().filter_map(|chat| chat.with_agent);
        let (mut agents, mut skills) = (Vec::new(), db.skills_in_force(caller, None, true).await?);
        for agent in
            with_their_recipients(&all, project.agent.into_iter().chain(placed).chain(picked).collect())
        {
            let own = db.skills_in_force(caller, Some(agent.id), false).await?;
            let mut file = AgentFile::of(agent, &all, own.iter().map(|skill| skill.name.clone()).collect());
            file.prose().for_each(|text| *text = mask(text));
            let home = (agent.home != HomeKind::None).then(|| self.open_home(caller, agent)).transpose()?;
            agents.push((agent.clone(), file, home));
            skills.extend(own);
        }
        drop(db);
        agents.sort_by_cached_key(|(agent, ..)| AgentFile::key(agent));
        // Of several versions in use, the newest stays.
        skills.sort_by_key(|skill| skill.content.version);
        let skills: BTreeMap<_, _> = skills
            .into_iter()
            .map(|skill| (skill.name, self.version_folder(caller, skill.id, &skill.content.digest)))
            .collect();

        let key_of = |id| all.iter().find(|agent| Some(agent.id) == id).map(AgentFile::key);
        let numbers: BTreeMap<_, _> = chats.iter().map(|chat| chat.id).zip(1..).collect();
        let (mut modes, mut described) = (BTreeMap::new(), Vec::new());
        for chat in chats {
            if !modes.contains_key(&chat.mode) {
                modes.insert(chat.mode.clone(), self.mode(caller, &chat.mode).await?);
            }
            let parent = chat.parent_id.and_then(|id| numbers.get(&id).copied());
            let file = ChatFile {
                parent,
                agent: key_of(chat.with_agent),
                ..describe(&chat, &modes[&chat.mode], &mask)
            };
            described.push((chat, file));
        }
        let holds_memory =
            |id| all.iter().any(|agent| agent.memory.as_ref().is_some_and(|it| it.connector_id == id));
        Ok(Export {
            manifest: Manifest {
                agent: key_of(project.agent),
                ..self.archive_manifest(caller, &project, &mask).await?
            },
            process: (!process.steps.is_empty()).then(|| yaml(&process, &schedules, &all, &people, &mask)),
            routines: schedules.into_iter().filter_map(|schedule| routine(schedule, &mask)).collect(),
            memory_connectors: connectors
                .into_iter()
                .filter(|it| holds_memory(it.id))
                .map(|it| it.slug)
                .collect(),
            keys,
            query,
            app: self.clone(),
            caller: *caller,
            chats: described,
            skills: skills.into_iter().collect(),
            project,
            folder,
            mask,
            agents,
        })
    }

    async fn archive_manifest(
        &self,
        caller: &Caller,
        project: &ProjectRecord,
        mask: &Mask,
    ) -> Result<Manifest> {
        let ProjectRecord { name, description, color, accent, archived, publish, mut rights, tools, .. } =
            project.clone();
        let mut proposals = self.proposal_settings(caller, &project.id.to_string()).await?;
        proposals.checks = proposals.checks.iter().map(|command| mask(command)).collect();
        rights.commands = rights.commands.iter().map(|command| mask(command)).collect();
        // These are on the server's network.
        rights.hosts.retain(|host| host.address().is_none());
        let format = workstead_core::archive::FORMAT;
        Ok(Manifest {
            format,
            name,
            description: mask(&description),
            color,
            accent,
            archived,
            agent: None,
            publish,
            rights,
            tools,
            proposals,
        })
    }

    async fn mask_for(
        &self,
        caller: &Caller,
        project: &ProjectRecord,
        folder: &Path,
        keys: Arc<Keys>,
    ) -> Result<Mask> {
        let secrets = self.secrets(caller, &[Owner::Project(project.id)]).await?;
        let mut paths = Masker::new(std::iter::empty());
        paths.rename(folder, ".");
        paths.rename(&self.config.record(caller, project.id.0).assets(), "$ASSETS");
        paths.rename(&self.config.data, "$WORKSTEAD_DATA");
        if let Some(home) = &self.config.user_home {
            paths.rename(home, "~");
        }
        Ok(Box::new(move |text| {
            without_keys(&keys, mask_shapes(&paths.clone().whole(&secrets.mask_known(text))))
        }))
    }
}

/// What would keep a file behind leaves in no text either, such as the key for publishing.
fn without_keys(keys: &Keys, text: String) -> String {
    if !keys.are_in(text.as_bytes()) {
        return text;
    }
    let masked = |word: &str| {
        if keys.are_in(word.as_bytes()) {
            MASK.to_owned() + &word[word.trim_end().len()..]
        } else {
            word.into()
        }
    };
    let text: String = text.split_inclusive(char::is_whitespace).map(masked).collect();
    if keys.are_in(text.as_bytes()) { MASK.into() } else { text }
}

/// These agents, and those that their actions hand work to.
fn with_their_recipients(all: &[Agent], mut ahead: Vec<AgentId>) -> impl Iterator<Item = &Agent> {
    let mut found = BTreeSet::new();
    while let Some(id) = ahead.pop() {
        let Some(agent) = all.iter().find(|agent| agent.id == id).filter(|_| found.insert(id)) else {
            continue;
        };
        let is_named =
            |other: &&Agent| agent.actions.iter().any(|action| action.agent.as_ref() == Some(&other.slug));
        ahead.extend(all.iter().filter(is_named).map(|other| other.id));
    }
    all.iter().filter(move |agent| found.contains(&agent.id))
}

/// A mode of the workspace's own leaves behind the tools that it switches off.
fn describe(chat: &Chat, mode: &Mode, mask: &Mask) -> ChatFile {
    let Chat { status, pinned, model, created_at, updated_at, mut tools, .. } = chat.clone();
    if !mode.built_in {
        tools.off.extend(mode.tools.off.difference(&tools.on).cloned());
    }
    ChatFile {
        title: mask(&chat.title),
        prompt: mask(&chat.prompt),
        // Only its task led to it, and that stays behind.
        archived: chat.archived || (chat.task().is_some() && !pinned),
        mode: if mode.built_in { mode.id.clone() } else { mode::DEFAULT.into() },
        tools_off: tools.off,
        private_copy: chat.wants_copy(),
        status,
        pinned,
        model,
        created_at,
        updated_at,
        ..ChatFile::default()
    }
}

fn yaml(
    process: &Process,
    schedules: &[ScheduleRecord],
    agents: &[Agent],
    people: &[Member],
    mask: &Mask,
) -> Result<String, String> {
    let mut file = ProcessFile::of(process, schedules, agents, people).map_err(|why| why.to_string())?;
    file.agents.clear();
    file.drop_strangers(&[], IMPORTER);
    for start in &mut file.starts {
        start.request = mask(&start.request);
    }
    file.to_yaml().map_err(|why| why.to_string())
}

/// One that is only proposed is not the project's yet.
fn routine(ScheduleRecord { target, timing, .. }: ScheduleRecord, mask: &Mask) -> Option<RoutineFile> {
    let Target::Routine(routine) = target else { return None };
    let file = RoutineFile {
        name: routine.name,
        prompt: mask(&routine.prompt),
        timing,
        tools_off: routine.tools.off,
    };
    routine.proposed_in.is_none().then_some(file)
}
