//! The notices in a person's Inbox.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{NoticeId, WorkspaceId},
    member::Role,
    notice::{Folder, MAX_TEXT_CHARS, MAX_TITLE_CHARS, NoticeRecord, Subject, Topic, excerpt, line},
    part::Part,
    record::{Caller, Cursor},
};
use workstead_store::drive::ProposedEdit;

use super::Readers;
use crate::{App, Error, Result, feed::Change, now};

const NEWS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(24 * 30);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    pub id: NoticeId,
    pub subject: Subject,
    pub topic: Topic,
    pub title: String,
    pub text: String,
    /// The title and the text before they were cut, which could split a secret.
    #[serde(skip)]
    pub(super) uncut: Option<[String; 2]>,
    /// The web app's page for it.
    pub path: String,
    /// This and the next two are null if it is about no project or home.
    pub workspace_id: Option<WorkspaceId>,
    pub folder_id: Option<Uuid>,
    pub folder_name: Option<String>,
    /// How often it has happened since anyone last dismissed it.
    pub count: i64,
    /// When it last did.
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    /// Any that are no longer in the caller's Inbox are passed over.
    pub ids: Vec<NoticeId>,
}

impl Notice {
    fn new(record: NoticeRecord, folder: Option<Folder>) -> Self {
        let NoticeRecord { id, subject, title, text, count, at, .. } = record;
        Self {
            id,
            subject,
            topic: subject.topic(),
            title: line(&title, MAX_TITLE_CHARS),
            text: excerpt(&text, MAX_TEXT_CHARS),
            uncut: Some([title, text]),
            path: subject.path(folder.as_ref()),
            workspace_id: folder.as_ref().map(|folder| folder.workspace),
            folder_id: folder.as_ref().map(|folder| folder.owner.id()),
            folder_name: folder.map(|folder| folder.name),
            count,
            at,
        }
    }

    /// The drive stores these by itself, for all organizations, so one notice is made of the newest.
    fn of_edits(ProposedEdit { id, path, user_name, created_at, .. }: ProposedEdit) -> Self {
        let subject = Subject::ProposedEdits;
        Self {
            id: id.into(),
            subject,
            topic: subject.topic(),
            title: "Review the proposed edits of core files".into(),
            text: format!("The latest is of {path}, from {user_name}."),
            uncut: None,
            path: subject.path(None),
            workspace_id: None,
            folder_id: None,
            folder_name: None,
            count: 1,
            at: created_at,
        }
    }
}

impl App {
    /// Those for the caller, in every workspace: what waits, oldest first, and then the news, newest first.
    pub(crate) async fn notices(&self, caller: &Caller) -> Result<Vec<Notice>> {
        let (mut readers, mut theirs) = (Readers::new(caller), Vec::new());
        if caller.role == Role::Viewer {
            return Ok(theirs);
        }
        let mut db = self.store.read().await?;
        for (record, folder) in db.notices(caller).await? {
            if self.holds(&record, folder.as_ref())
                && (record.to.include(caller.user, caller.role)
                    || readers
                        .told(&mut db, &record.to, folder.as_ref())
                        .await?
                        .people
                        .contains(&caller.user))
            {
                theirs.push(Notice::new(record, folder));
            }
        }
        if caller.owns_install {
            theirs.extend(db.proposed_edits(None, Cursor::START, 1).await?.pop().map(Notice::of_edits));
        }
        let (waiting, news): (Vec<_>, Vec<_>) =
            theirs.into_iter().partition(|it| it.topic == Topic::Decisions);
        Ok(waiting.into_iter().chain(news.into_iter().rev()).collect())
    }

    /// Takes news out of the caller's Inbox, and nobody else's.
    pub async fn dismiss(&self, caller: &Caller, Dismissal { ids }: Dismissal) -> Result<()> {
        let mut named = self.notices(caller).await?;
        named.retain(|notice| ids.contains(&notice.id));
        if let Some(waiting) = named.iter().find(|notice| notice.topic == Topic::Decisions) {
            let detail = format!("\"{}\" waits for a decision, and goes once it has one.", waiting.title);
            return Err(Error::conflict("waiting", detail));
        }
        let mut db = self.store.begin().await?;
        for notice in named {
            db.dismiss_notice(&notice.subject.key(), caller.user).await?;
        }
        db.commit().await?;
        self.live.announce(caller, Change::Notices);
        Ok(())
    }

    pub(crate) async fn tidy_notices(&self) -> Result<()> {
        Ok(self.store.write().await?.tidy_notices(now() - NEWS_KEPT_FOR).await?)
    }

    /// News is of a chat, and chats stay behind when their project moves to another workspace.
    fn holds(&self, record: &NoticeRecord, folder: Option<&Folder>) -> bool {
        folder.is_none_or(|folder| {
            let is_off = folder.owner.project().is_some() && self.disabled().contains(&Part::Projects);
            !is_off && (record.subject.topic() == Topic::Decisions || record.workspace == folder.workspace)
        })
    }
}
