//! Streams for those who watch: one chat in full, or hints about a whole workspace.

use std::time::Duration;

use async_stream::stream;
use futures::{Stream, StreamExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    event::Event,
    id::{AgentId, ApprovalId, ChatId, NoticeId, ProjectId, Seq, WorkspaceId},
    record::{Caller, Owner},
    run::RunStatus,
};

use crate::{
    App, Result,
    live::{POLL, State, ends_draft},
};

const PAGE: u32 = 256;
/// Words that arrive within one frame of a screen travel together.
const DRAFT_INTERVAL: Duration = Duration::from_millis(16);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Frame {
    Event(Box<Event>),
    Draft(Draft),
}

/// Work in progress. Every event but `queued`, `asked` and `decided` empties it, and a new connection gets it from its start.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Draft {
    pub r#type: DraftType,
    /// To append to the answer.
    pub text: String,
    /// To append to the reasoning.
    pub reasoning: String,
    /// The end of the running command's output, in place of the last.
    pub output: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DraftType {
    Draft,
}

/// Something that is worth fetching again.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Change {
    Chat {
        id: ChatId,
    },
    Project {
        id: ProjectId,
    },
    Agent {
        id: AgentId,
    },
    /// Its columns have changed.
    Board,
    /// The workspace's skills, or who has them.
    Skills,
    Connectors,
    /// The entries of a project, or of the company or a person.
    Memory {
        #[serde(skip_serializing)]
        project: Option<ProjectId>,
    },
    /// The jobs, terminals or listening ports in a project or a home.
    Jobs {
        #[serde(skip_serializing)]
        owner: Owner,
    },
    /// What a person has granted a project or a home.
    Access {
        #[serde(skip_serializing)]
        owner: Owner,
    },
    /// The process, tasks, Library, routines, proposals or spending of a project or a home.
    Work {
        #[serde(skip_serializing)]
        owner: Owner,
    },
    /// This and the following reach a person whichever workspace they listen to.
    Workspaces,
    /// Who takes part in one of their workspaces, or in a project of it.
    People,
    /// Their approvals.
    Inbox,
    /// Their notices, or how the last message to a channel of theirs went.
    Notices,
    /// A chat's run has ended.
    Ended {
        id: ChatId,
        workspace: WorkspaceId,
        status: RunStatus,
    },
}

impl Change {
    /// What a listener must take part in to hear of it. With none, it is for one person.
    fn subject(self, by: &Caller) -> Option<Uuid> {
        match self {
            Self::Chat { id: ChatId(id) }
            | Self::Project { id: ProjectId(id) }
            | Self::Agent { id: AgentId(id) } => Some(id),
            Self::Jobs { owner } | Self::Access { owner } | Self::Work { owner } => Some(owner.id()),
            Self::Board | Self::Skills | Self::Connectors => Some(by.workspace.0),
            Self::Memory { project } => project.map(|project| project.0),
            Self::Workspaces | Self::People | Self::Inbox | Self::Notices | Self::Ended { .. } => None,
        }
    }

    /// With what listeners are not told, for another process.
    pub(crate) fn in_full(self) -> Value {
        let mut all = json!(self);
        match self {
            Self::Memory { project } => all["project"] = json!(project),
            Self::Jobs { owner } | Self::Access { owner } | Self::Work { owner } => {
                all["owner"] = json!(owner)
            }
            _ => {}
        }
        all
    }

    pub(crate) fn of(owner: Owner) -> Self {
        match owner {
            Owner::Project(id) => Self::Project { id },
            Owner::Agent(id) => Self::Agent { id },
        }
    }
}

impl App {
    /// Every event after a place, in order and with no gap, and drafts between them.
    ///
    /// It ends if the log cannot be read or the server is stopping. The listener then asks again.
    pub async fn follow(
        &self,
        caller: &Caller,
        chat: ChatId,
        after: Seq,
    ) -> Result<impl Stream<Item = Frame> + use<>> {
        self.chat(caller, chat).await?;
        let (store, channel) = (self.store.clone(), self.live.channel(chat));
        let frames = stream! {
            let (mut state, mut sent) = (channel.state(), Sent { seq: after, ..Sent::default() });
            let mut read_at = None;
            loop {
                let appends = state.borrow_and_update().appends;
                if read_at != Some(appends) {
                    let Ok(events) = async { store.read().await?.events_after(chat, sent.seq, PAGE).await }.await else { return };
                    read_at = (events.len() < PAGE as usize).then_some(appends);
                    for event in events {
                        sent.pass(&event);
                        yield Frame::Event(Box::new(event));
                    }
                    continue;
                }
                let draft = sent.rest_of(&state.borrow());
                if let Some(draft) = draft {
                    yield Frame::Draft(draft);
                    sleep(DRAFT_INTERVAL).await;
                }
                if timeout(POLL, state.changed()).await.is_err() {
                    read_at = None;
                }
            }
        };
        Ok(frames.take_until(self.live.closed()))
    }

    /// It ends if the listener falls behind, who must then fetch everything again.
    pub fn changes(&self, caller: &Caller) -> impl Stream<Item = Change> + use<> {
        let (mut changes, app, own) = (self.live.changes(), self.clone(), *caller);
        let changes = stream! {
            let Ok(approvals) = app.waiting_ids(&own).await else { return };
            let Ok(notices) = app.notice_marks(&own).await else { return };
            let mut seen = Seen { approvals, notices };
            while let Ok((by, change)) = changes.recv().await {
                let Ok(is_news) = app.is_news(&own, &by, change, &mut seen).await else { return };
                if is_news {
                    yield change;
                }
            }
        };
        changes.take_until(self.live.closed()).take_until(self.live.lost_track())
    }

    /// Others' approvals and notices are news if they change the listener's Inbox.
    async fn is_news(&self, own: &Caller, by: &Caller, change: Change, seen: &mut Seen) -> Result<bool> {
        Ok(match change.subject(by) {
            Some(id) => by.workspace == own.workspace && self.takes_part(own, id).await?,
            None if matches!(change, Change::Inbox) && by.in_shared && by.org == own.org => {
                let before = std::mem::replace(&mut seen.approvals, self.waiting_ids(own).await?);
                by.user == own.user || before != seen.approvals
            }
            None if matches!(change, Change::Notices) && by.org == own.org => {
                let before = std::mem::replace(&mut seen.notices, self.notice_marks(own).await?);
                by.user == own.user || before != seen.notices
            }
            None => by.user == own.user,
        })
    }

    async fn waiting_ids(&self, caller: &Caller) -> Result<Vec<ApprovalId>> {
        let waiting = self.store.read().await?.waiting_approvals(caller).await?;
        Ok(waiting.into_iter().map(|approval| approval.id).collect())
    }

    async fn notice_marks(&self, caller: &Caller) -> Result<Vec<(NoticeId, Timestamp)>> {
        Ok(self.notices(caller).await?.into_iter().map(|notice| (notice.id, notice.at)).collect())
    }
}

/// What a listener's Inbox held when it was last looked at.
struct Seen {
    approvals: Vec<ApprovalId>,
    notices: Vec<(NoticeId, Timestamp)>,
}

/// How far one listener has got.
#[derive(Default)]
struct Sent {
    seq: Seq,
    /// The last event that emptied the listener's draft.
    emptied_at: Seq,
    text: usize,
    reasoning: usize,
    output: Vec<u8>,
}

impl Sent {
    fn pass(&mut self, event: &Event) {
        if ends_draft(event) {
            *self = Self { emptied_at: event.seq, ..Self::default() };
        }
        self.seq = event.seq;
    }

    /// What the listener lacks of the draft, provided that it belongs at the listener's place in the log.
    fn rest_of(&mut self, state: &State) -> Option<Draft> {
        let (text, reasoning) = (state.text.get(self.text..)?, state.reasoning.get(self.reasoning..)?);
        let is_news = !text.is_empty() || !reasoning.is_empty() || state.output != self.output;
        if !is_news || !(self.emptied_at.max(1)..=self.seq).contains(&state.base) {
            return None;
        }
        (self.text, self.reasoning) = (state.text.len(), state.reasoning.len());
        self.output.clone_from(&state.output);
        let output = String::from_utf8_lossy(&state.output).into();
        Some(Draft { r#type: DraftType::Draft, text: text.into(), reasoning: reasoning.into(), output })
    }
}
