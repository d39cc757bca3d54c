//! Works out which skills a chat has. That is settled whenever a message is about to reach the model.

use std::sync::Arc;

use workstead_core::{
    context::knows_agent,
    conversation::Conversation,
    id::ChatId,
    record::{Agent, Caller, HomeKind, ProjectRecord},
    skill::{self, Invocation, SkillOrigin},
};
use workstead_files::{Files, Folder, RelPath};

use super::{Kit, OfferedSkills};
use crate::{App, Error, Result, blocking, setup::Setup};

const IN_A_PROJECT: &str = ".agents/skills";

impl App {
    pub async fn chat_skills(&self, caller: &Caller, id: ChatId) -> Result<OfferedSkills> {
        let setup = self.setup(caller, self.chat(caller, id).await?).await?;
        Ok(self.kit_of_chat(caller, &setup).await?.offered())
    }

    /// What a new chat there would have.
    pub async fn project_skills(&self, caller: &Caller, key: &str) -> Result<OfferedSkills> {
        let project = self.project_record(caller, key).await?;
        let mut agent =
            self.agents(caller).await?.items.into_iter().find(|agent| Some(agent.id) == project.agent);
        if self.is_withheld(caller, agent.as_ref(), &project).await? {
            agent = None;
        }
        Ok(self.gather(caller, Some(&project), agent.as_ref(), false).await?.offered())
    }

    /// `None` unless the message begins with `/` and the name of one of the chat's skills.
    pub(crate) async fn invocation(
        &self,
        caller: &Caller,
        setup: &Setup,
        message: &str,
    ) -> Result<Option<Box<Invocation>>> {
        let Some((name, arguments)) = skill::invoked(message) else { return Ok(None) };
        let (kit, arguments) = (self.kit_of_chat(caller, setup).await?, arguments.to_owned());
        blocking(move || kit.invoke(&name, &arguments).map_err(|error| Error::of_file(&name, error))).await
    }

    pub(crate) async fn kit(
        &self,
        caller: &Caller,
        setup: &Setup,
        conversation: &Conversation,
    ) -> Result<Arc<Kit>> {
        // Until a reload, a chat has nothing of a newly linked agent.
        let agent = setup
            .agent
            .as_ref()
            .filter(|agent| knows_agent(conversation, Some(agent.id), setup.chat.reloaded_at));
        let kit = self.gather(caller, setup.project.as_ref(), agent, setup.is_placed()).await?;
        if !kit.is_empty() {
            kit.note_opened_in(conversation.turns());
        }
        Ok(Arc::new(kit))
    }

    async fn kit_of_chat(&self, caller: &Caller, setup: &Setup) -> Result<Arc<Kit>> {
        // Only a link can have changed, and a long log takes a while to read.
        let is_linked = setup.project.is_some() && setup.agent.is_some();
        let conversation =
            if is_linked { self.conversation(setup.chat.id).await? } else { Conversation::default() };
        self.kit(caller, setup, &conversation).await
    }

    /// Of those with one name, the project's own wins, then the workspace's, then the drive's. An agent that people
    /// outside the workspace can steer has only those of the workspace's that it was given. So has one that `is_placed`.
    async fn gather(
        &self,
        caller: &Caller,
        project: Option<&ProjectRecord>,
        agent: Option<&Agent>,
        is_placed: bool,
    ) -> Result<Kit> {
        let (id, with_marked) = (
            agent.map(|agent| agent.id),
            !is_placed && !self.is_open_to_outsiders(caller, agent, false).await?,
        );
        let in_force = async || self.store.read().await?.skills_in_force(caller, id, with_marked).await;
        let mut stored = in_force().await?;
        if stored.iter().any(|skill| skill.follows_core) {
            self.follow_core(caller, &self.core_skills().await?).await?;
            stored = in_force().await?;
        }
        let drive = agent.filter(|agent| agent.home == HomeKind::Drive).map(|_| self.drive(caller, None));
        let own = project.filter(|_| !is_placed);
        let folder = own.map(|project| self.config.project_folder(caller, project)).transpose()?;
        let own =
            own.filter(|_| folder.is_some_and(|folder| folder.join(IN_A_PROJECT).symlink_metadata().is_ok()));
        if stored.is_empty() && drive.is_none() && own.is_none() {
            return Ok(Kit::default());
        }
        let own = own.map(|project| self.config.present_folder(caller, project)).transpose()?;
        let (app, caller) = (self.clone(), *caller);
        blocking(move || {
            let mut kit = Kit::default();
            if let Some(folder) = own {
                let folder: Arc<dyn Files> = Arc::new(Folder::open(&folder)?);
                kit.add_found(&folder, &RelPath::new(IN_A_PROJECT)?, SkillOrigin::Project);
            }
            for skill in stored {
                kit.add_stored(app.version_folder(&caller, skill.id, &skill.content.digest), skill);
            }
            if let Some(drive) = drive {
                kit.add_found(
                    &(drive as Arc<dyn Files>),
                    &RelPath::new(super::core::FOLDER)?,
                    SkillOrigin::Drive,
                );
            }
            Ok(kit)
        })
        .await
    }
}
