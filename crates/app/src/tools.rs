//! Reading and setting the layers of tool switches.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    connector,
    id::ChatId,
    memory_connector::Holder,
    record::{Agent, Caller, ProjectRecord},
    rights::Rights,
    tools::{self, Layer, Switches, ToolState},
};

use crate::{App, Result, agent::AgentChange, audit, chat::ChatChange, project::ProjectChange};

/// Whose layer, with the id or slug of a project or agent.
pub enum LayerOf {
    Settings,
    Project(String),
    Agent(String),
    Chat(ChatId),
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ToolLayer {
    /// This layer's exceptions.
    pub off: Vec<String>,
    pub on: Vec<String>,
    /// Every tool, as it stands at this layer.
    pub tools: Vec<ToolState>,
}

impl App {
    pub async fn tool_layer(&self, caller: &Caller, of: &LayerOf) -> Result<ToolLayer> {
        let (mut project, mut agent) = (None, None);
        let (layer, own, rights) = match of {
            LayerOf::Settings => {
                (Layer::Settings, self.store.read().await?.workspace_tools(caller).await?, Rights::default())
            }
            LayerOf::Project(key) => {
                let project = project.insert(self.project_record(caller, key).await?);
                agent = self.agents(caller).await?.items.into_iter().find(|it| Some(it.id) == project.agent);
                if self.is_withheld(caller, agent.as_ref(), project).await? {
                    agent = None;
                }
                (Layer::Project, project.tools.clone(), project.rights.clone())
            }
            LayerOf::Agent(key) => {
                let agent = agent.insert(self.agent(caller, key).await?);
                (Layer::Agent, agent.tools.clone(), agent.rights.clone())
            }
            LayerOf::Chat(id) => {
                let setup = self.setup(caller, self.chat(caller, *id).await?).await?;
                return Ok(ToolLayer::new(self.tools_of(caller, &setup).await?, setup.chat.tools));
            }
        };
        let above = (layer != Layer::Settings).then_some((layer, &own));
        let mut tools = self.tools_under(caller, agent.as_ref(), project.as_ref(), above.as_slice()).await?;
        if let (None, Some(agent)) = (&project, &agent) {
            self.fit_to_home(caller, agent, &mut tools).await?;
        }
        tools::hold_to(rights.delegation, &mut tools);
        if let Some(agent) = agent {
            agent.write_limit.hold(&mut tools);
        }
        Ok(ToolLayer::new(tools, own))
    }

    pub async fn set_tool_layer(
        &self,
        caller: &Caller,
        of: &LayerOf,
        switches: Switches,
    ) -> Result<ToolLayer> {
        let switches = switches.checked()?;
        let tools = Some(switches.clone());
        match of {
            LayerOf::Settings => self.set_tool_defaults(caller, &switches).await?,
            LayerOf::Project(key) => drop(
                self.change_project(caller, key, ProjectChange { tools, ..ProjectChange::default() }).await?,
            ),
            LayerOf::Agent(key) => {
                drop(self.change_agent(caller, key, AgentChange { tools, ..AgentChange::default() }).await?)
            }
            LayerOf::Chat(id) => {
                drop(self.change_chat(caller, *id, ChatChange { tools, ..ChatChange::default() }).await?)
            }
        }
        self.tool_layer(caller, of).await
    }

    async fn set_tool_defaults(&self, caller: &Caller, switches: &Switches) -> Result<()> {
        let workspace = self.workspace(caller, &caller.workspace.to_string()).await?;
        let mut db = self.store.begin_in(caller).await?;
        if let Some(changes) = workstead_core::audit::switches(&db.workspace_tools(caller).await?, switches) {
            let about =
                audit::About { kind: "Workspace", name: &workspace.name, is_private: !workspace.is_shared };
            about
                .record(&mut db, caller, "tools.changed", &format!("Switched tool defaults: {changes}"))
                .await?;
        }
        db.set_workspace_tools(caller, switches).await?;
        Ok(db.commit().await?)
    }

    /// Leaves out what an agent cannot have in its home. One that outsiders steer gets no connector.
    pub(crate) async fn fit_to_home(
        &self,
        caller: &Caller,
        agent: &Agent,
        tools: &mut Vec<ToolState>,
    ) -> Result<()> {
        tools::fit_to(&self.ground_at_home(caller, agent), tools);
        let is_connectors = |tool: &ToolState| connector::is_switch(&tool.name);
        if tools.iter().any(is_connectors) && self.is_open_to_outsiders(caller, Some(agent), false).await? {
            tools.retain(|tool| !is_connectors(tool));
        }
        Ok(())
    }

    /// Every tool's state under the settings and then these layers. An agent brings its memory's connector.
    pub(crate) async fn tools_under(
        &self,
        caller: &Caller,
        agent: Option<&Agent>,
        project: Option<&ProjectRecord>,
        layers: &[(Layer, &Switches)],
    ) -> Result<Vec<ToolState>> {
        let mut db = self.store.read().await?;
        let (settings, connectors) = (db.workspace_tools(caller).await?, db.connectors(caller).await?);
        let brought = Holder::of(agent, project, &connectors).map(Holder::switches).unwrap_or_default();
        let layers = [&[(Layer::Default, &brought), (Layer::Settings, &settings)], layers].concat();
        let mut tools = tools::resolve(self.config.tools, &layers);
        let is_restricted = project.is_some_and(|project| project.is_restricted);
        tools.extend(connector::resolve(self.config.tools, &connectors, &layers, is_restricted));
        Ok(tools)
    }
}

impl ToolLayer {
    fn new(tools: Vec<ToolState>, Switches { off, on }: Switches) -> Self {
        Self { off: off.into_iter().collect(), on: on.into_iter().collect(), tools }
    }
}
