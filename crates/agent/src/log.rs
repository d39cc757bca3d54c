use workstead_core::{
    conversation::Conversation,
    event::{Body, Event},
};

use crate::{Halt, Host};

/// A conversation that changes only by events that have been stored.
pub(crate) struct Log<'a, H> {
    pub host: &'a H,
    pub conversation: Conversation,
}

impl<H: Host> Log<'_, H> {
    pub async fn record(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<(), Halt> {
        let bodies: Vec<_> = bodies.into_iter().collect();
        if !bodies.is_empty() {
            let events = self.host.append(self.conversation.last_seq(), bodies).await?;
            self.apply(&events);
        }
        Ok(())
    }

    /// False if a message arrived first.
    pub async fn finish(&mut self) -> Result<bool, Halt> {
        let news = self.host.finish(self.conversation.last_seq()).await?;
        self.apply(&news);
        Ok(news.is_empty())
    }

    /// What must be recorded before the model is asked: the system prompt if there is none, and new notes.
    pub async fn missing_context(&self) -> Result<Vec<Body>, Halt> {
        let mut bodies = Vec::new();
        if self.conversation.system().is_none() {
            bodies.push(Body::Prompt { text: self.host.system_prompt().await? });
        }
        bodies.extend(
            self.host.notes().into_iter().filter(|note| self.conversation.is_news(note)).map(Body::Note),
        );
        Ok(bodies)
    }

    fn apply(&mut self, events: &[Event]) {
        for event in events {
            self.conversation.apply(event);
        }
    }
}
