//! Sub-agents: runs that another run starts for pieces of its work, and waits for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    event::{Body, Event},
    id::{ChatId, RunId},
    name::Name,
    piece::{Piece, Topic},
    run::Outcome,
    tools::{Layer, PROPOSE_ROUTINE, SUB_AGENTS, Switches, ToolState},
    turn::Usage,
};

pub const MAX_AT_ONCE: usize = 8;
pub const MAX_PER_RUN: usize = 32;

/// What a sub-agent's run knows of the run that started it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parent {
    pub run: RunId,
    pub chat: ChatId,
    /// Its share of the steps that the parent had left.
    pub max_steps: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SubAgent {
    /// A slug, which no other sub-agent of the same run has.
    pub name: String,
    pub chat_id: ChatId,
    pub run_id: RunId,
}

/// A call has started sub-agents. Its result follows once they have all ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Handover {
    pub call_id: String,
    pub sub_agents: Vec<SubAgent>,
}

/// What a run's sub-agents used, together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = SubAgentsSpent)]
pub struct Spent {
    pub count: usize,
    pub usage: Usage,
    /// Null when the price of any call is unknown.
    pub cost_usd: Option<f64>,
}

impl Spent {
    /// `None` for no sub-agents.
    pub fn of(outcomes: &[Outcome]) -> Option<Self> {
        let mut usage = Usage::default();
        for outcome in outcomes {
            usage += outcome.usage;
        }
        let cost_usd = outcomes.iter().map(|outcome| outcome.cost_usd).sum();
        (!outcomes.is_empty()).then_some(Self { count: outcomes.len(), usage, cost_usd })
    }
}

/// Those that these events started, oldest first.
pub fn started_in(events: &[Event]) -> impl Iterator<Item = &SubAgent> {
    events.iter().flat_map(|event| match &event.body {
        Body::Handed(handover) => &handover.sub_agents[..],
        _ => &[],
    })
}

/// The handover whose call has no result yet. Such a call runs alone, so any later result is its own.
pub fn open_in(events: &[Event]) -> Option<&Handover> {
    let last = events.iter().rfind(|event| matches!(event.body, Body::Handed(_) | Body::Result(_)))?;
    if let Body::Handed(handover) = &last.body { Some(handover) } else { None }
}

/// A name like the wished one that is safe in a path and not among `taken`.
pub fn free_name(wish: &str, taken: &[String]) -> String {
    Name::like(wish).map(|name| name.slug).find(|slug| !taken.contains(slug)).unwrap_or_default()
}

/// The tools that a parent has as it hands work over, as its sub-agents' chats keep them.
pub fn ceiling(tools: &[ToolState]) -> Switches {
    let on = tools.iter().filter(|tool| tool.on && ![SUB_AGENTS, PROPOSE_ROUTINE].contains(&&*tool.name));
    Switches { on: on.map(|tool| tool.name.clone()).collect(), ..Switches::default() }
}

/// A switch that is turned on later does not reach the waiting parent, and so not its sub-agents either.
pub fn hold_under(ceiling: &Switches, tools: &mut [ToolState]) {
    for tool in tools.iter_mut().filter(|tool| tool.on && !ceiling.on.contains(&tool.name)) {
        (tool.on, tool.inherited, tool.layer) = (false, false, Layer::Chat);
    }
}

/// Makes the pieces that a chat would have those of a sub-agent. What concerns the whole request is the parent's.
pub fn recast(pieces: &mut Vec<Piece>) {
    pieces.retain(|piece| !matches!(piece.topic, Topic::Bootstrap | Topic::Playbook));
    let text = "You are a sub-agent. Another agent wrote the message, and hands you one piece of its work. Others \
                may be working in the same files: change only what your piece needs. Nobody can answer a question, \
                so decide, and say what you assumed. Only your last answer goes back, and it is filed for you: put \
                the whole result in it.";
    pieces.push(Piece::new(Topic::SubAgent, "Built in", text));
}
