//! A prompt on a schedule.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    id::{ChatId, RoutineId},
    schedule::QUIET,
    tools::{Switches, ToolState},
};

/// For one project or home.
pub const MAX_ROUTINES: usize = 500;
/// For one project or home, while they wait for a person.
pub const MAX_PROPOSED: usize = 10;
/// How long the run of a routine or a sweep may work.
pub const MAX_TIME: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Routine {
    pub id: RoutineId,
    pub name: String,
    pub prompt: String,
    /// Its exceptions to the tools of its project or home.
    pub tools: Switches,
    /// The chat whose agent proposed it, until a person accepts it. It does nothing meanwhile.
    pub proposed_in: Option<ChatId>,
}

/// The layer of a routine that is proposed in a chat with these tools: nothing is switched on, and all that the chat
/// lacks is switched off.
pub fn no_wider_than(tools: &[ToolState]) -> Switches {
    let is_on = |name: &String| tools.iter().any(|tool| tool.on && tool.name == *name);
    // A connector that is off takes its tools with it.
    let off = tools.iter().filter(|tool| !tool.on && tool.connector.as_ref().is_none_or(is_on));
    let off = off.map(|tool| tool.name.clone());
    Switches { off: off.collect(), ..Switches::default() }
}

impl Routine {
    pub fn message(&self, now: &str) -> String {
        format!(
            "{}\n\n---\nThis is a routine, started at {now} with nobody watching. Your last answer is sent to the person \
             who set it up. If there was nothing to do and nothing to tell, answer with {QUIET} alone.",
            self.prompt
        )
    }
}
