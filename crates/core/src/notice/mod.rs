//! What people are told of: work that waits for their decision, and news of work that nobody watched.

pub mod channel;
pub mod message;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    id::{ChatId, ConnectorId, NoticeId, ProposalId, RoutineId, TaskId, UserId, WorkspaceId},
    member::{Member, Role},
    memory::text::visible,
    record::Owner,
};

pub const MAX_TITLE_CHARS: usize = 200;
/// The whole of it is on the subject's own page.
pub const MAX_TEXT_CHARS: usize = 2_000;

/// What a notice is about. There is one notice on each at most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[schema(as = NoticeSubject)]
pub enum Subject {
    /// A task is on a review step.
    Review {
        task: TaskId,
    },
    /// A task's placement has failed for the last time.
    FailedPlacement {
        task: TaskId,
    },
    /// A sweep has raised a decision on a review step.
    Decision {
        decision: Uuid,
    },
    Proposal {
        proposal: ProposalId,
    },
    /// Runs wait for the budget of this run, project, member or organization.
    Budget {
        holder: Uuid,
    },
    ProposedRoutine {
        routine: RoutineId,
    },
    /// The latest failure of a routine, a placement's sweeps or an agent's heartbeat, whose id is `source`.
    FailedRun {
        source: Uuid,
        chat: Option<ChatId>,
    },
    /// What a heartbeat or a routine had to say.
    Word {
        chat: ChatId,
    },
    /// A run could not use a connector, as nobody is signed in to it.
    SignIn {
        connector: ConnectorId,
    },
    /// Edits of the drive's core layer wait for the install's owner.
    ProposedEdits,
}

/// The kinds of notice that a person chooses among.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = NoticeTopic)]
pub enum Topic {
    /// What waits for a person. It goes once it is settled, and cannot be dismissed.
    Decisions,
    Failures,
    /// What an agent has to say.
    Words,
}

impl Subject {
    /// The same for all that count as one subject.
    pub fn key(self) -> String {
        match self {
            Self::Review { task } => format!("review {task}"),
            Self::FailedPlacement { task } => format!("failed-placement {task}"),
            Self::Decision { decision } => format!("decision {decision}"),
            Self::Proposal { proposal } => format!("proposal {proposal}"),
            Self::Budget { holder } => format!("budget {holder}"),
            Self::ProposedRoutine { routine } => format!("proposed-routine {routine}"),
            Self::FailedRun { source, .. } => format!("failed-run {source}"),
            Self::Word { chat } => format!("word {chat}"),
            Self::SignIn { connector } => format!("sign-in {connector}"),
            Self::ProposedEdits => "proposed-edits".into(),
        }
    }

    pub fn topic(self) -> Topic {
        match self {
            Self::FailedRun { .. } | Self::SignIn { .. } => Topic::Failures,
            Self::Word { .. } => Topic::Words,
            _ => Topic::Decisions,
        }
    }

    /// The web app's page for it.
    pub fn path(self, folder: Option<&Folder>) -> String {
        let tab = |tab: &str| match folder {
            Some(Folder { owner: Owner::Project(_), slug, .. }) => format!("/projects/{slug}/{tab}"),
            Some(Folder { owner: Owner::Agent(_), slug, .. }) => format!("/agents/{slug}/{tab}"),
            None => "/inbox".into(),
        };
        match self {
            Self::Review { task } | Self::FailedPlacement { task } => format!("/tasks/{task}"),
            Self::Decision { .. } => tab("tasks"),
            Self::Proposal { proposal } => format!("/proposals/{proposal}"),
            Self::Budget { .. } if folder.is_some_and(|it| it.owner.project().is_some()) => tab("budget"),
            Self::Budget { .. } => "/usage".into(),
            Self::Word { chat } | Self::FailedRun { chat: Some(chat), .. } => format!("/chats/{chat}"),
            Self::ProposedRoutine { .. } | Self::FailedRun { .. } => tab("routines"),
            Self::SignIn { connector } => format!("/connectors/{connector}"),
            Self::ProposedEdits => "/organization/proposed-edits".into(),
        }
    }
}

/// Who is told: those who are named, and those who have the role or a higher one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipients {
    pub people: Vec<UserId>,
    pub role: Option<Role>,
}

impl Recipients {
    pub fn person(user: UserId) -> Self {
        Self { people: vec![user], role: None }
    }

    pub fn role(role: Role) -> Self {
        Self { people: Vec::new(), role: Some(role) }
    }

    pub fn include(&self, user: UserId, role: Role) -> bool {
        self.people.contains(&user) || self.role.is_some_and(|least| role >= least)
    }

    /// Who that is now, of those who may see the subject. If it is nobody who can act, it is the admins among
    /// them, and with no admin all who can act.
    pub fn among(&self, present: &[Member]) -> Vec<UserId> {
        let is_meant = |member: &Member| self.include(member.id, member.role);
        let circles: [&dyn Fn(&Member) -> bool; 3] =
            [&is_meant, &|member| member.role >= Role::Admin, &|_| true];
        let able = present.iter().filter(|member| member.role >= Role::Member);
        let within = |circle: &dyn Fn(&Member) -> bool| -> Vec<_> {
            able.clone().filter(|member| circle(member)).map(|member| member.id).collect()
        };
        circles.into_iter().map(within).find(|people| !people.is_empty()).unwrap_or_default()
    }
}

/// A notice as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NoticeRecord {
    pub id: NoticeId,
    pub subject: Subject,
    /// With none, it is about the organization or one of its members.
    pub owner: Option<Owner>,
    pub to: Recipients,
    pub title: String,
    pub text: String,
    /// Where it was raised. Its project may have moved since.
    pub workspace: WorkspaceId,
    /// How often it has happened since anyone last dismissed it.
    pub count: i64,
    /// When it last happened.
    pub at: Timestamp,
}

/// The project or home of a notice, as it is now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder {
    pub owner: Owner,
    pub workspace: WorkspaceId,
    pub slug: String,
    pub name: String,
    pub is_restricted: bool,
}

/// Any text, a model's too, as one line of at most so many characters.
pub fn line(text: &str, max_chars: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c == '\0').filter(|word| !word.is_empty());
    excerpt(&words.collect::<Vec<_>>().join(" "), max_chars)
}

/// The start of any text, with nothing invisible in it. A cut falls between words if it can, so that no half of
/// a secret is left for a mask to miss.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let text = visible(text);
    let mut starts = text.char_indices().map(|(at, _)| at).skip(max_chars.saturating_sub(1));
    let (Some(end), Some(_)) = (starts.next(), starts.next()) else { return text };
    let at_word = text[..end].rfind(char::is_whitespace).filter(|&space| space > end / 2).unwrap_or(end);
    format!("{}…", text[..at_word].trim_end())
}
