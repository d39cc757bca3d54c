use std::sync::Arc;

use workstead_core::{
    conversation::Conversation,
    event::{Body, Event},
};

use crate::{Briefing, Halt, Host, tools::Toolbox};

/// A conversation that changes only by events that have been stored, and the tools that go with it.
pub(crate) struct Log<'a, H> {
    pub host: &'a H,
    pub conversation: Conversation,
    pub tools: Arc<Toolbox>,
    pub is_briefed: bool,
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

    /// Brings context and tools up to date, if a message or a compaction has come since they last were.
    pub async fn brief(&mut self) -> Result<(), Halt> {
        if !self.is_briefed {
            let Briefing { events, tools } = self.host.brief(&self.conversation).await?;
            (self.tools, self.is_briefed) = (Arc::new(tools), true);
            self.record(events).await?;
        }
        Ok(())
    }

    fn apply(&mut self, events: &[Event]) {
        for event in events {
            self.is_briefed &= !matches!(event.body, Body::Message(_) | Body::Compacted(_));
            self.conversation.apply(event);
        }
    }
}
