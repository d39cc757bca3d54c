//! What a run is told of memory, along with a message.

use workstead_core::{
    conversation::Conversation,
    event::Body,
    memory::{Scope, note},
    record::Caller,
};

use super::Desk;
use crate::{App, Result};

impl App {
    /// Adds a note to a briefing's `events`, if there is anything to tell.
    pub(crate) async fn brief_on_memory(
        &self,
        caller: &Caller,
        desk: Option<&Desk>,
        conversation: &Conversation,
        events: &mut Vec<Body>,
    ) -> Result<()> {
        let Some(desk @ &Desk { scope, run, .. }) = desk else { return Ok(()) };
        let mut told = note::told(conversation);
        // A new system prompt takes all earlier notes out of the conversation.
        if events.iter().any(|body| matches!(body, Body::Prompt(_))) {
            told.clear();
        }
        let (mut found, mut retired) = (Vec::new(), Vec::new());
        if !told.is_empty() {
            let mut db = self.store.read().await?;
            for (id, successor) in db.retired_among(&told).await? {
                retired.push(id);
                if let Some(successor) = successor {
                    found.extend(db.entry(scope, successor).await?);
                }
            }
        }
        // With no run there is no message yet to recall anything for.
        if run.is_some() {
            found
                .extend(self.recall(caller, scope, &note::question(conversation), note::MAX_RECALLED).await?);
        }
        let found = desk.screen(self, found).await?;
        let source = match scope {
            Scope::Project(_) => "The project's memory",
            Scope::Personal(_) => "Personal memory",
            Scope::Company(_) => "Company memory",
        };
        events.extend(note::note(source, &found, &told, &retired).map(Body::Note));
        Ok(())
    }
}
