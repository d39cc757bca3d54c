//! The chats of an archive. Each log is read twice, to check it and to store it, so that only one is held at a time.

use std::{collections::BTreeMap, fs, sync::Arc};

use sha2::{Digest, Sha256};
use tokio::runtime::Handle;
use workstead_agent::tools::image_type;
use workstead_core::{
    archive::{
        self, ChatFile,
        log::{self, Customs, Line},
    },
    event::{Attachment, Body, Event},
    id::{ChatId, ProjectId, RunId},
    import::{Fate, Item, Kind, Report},
    mode,
    name::{self, MAX_TITLE_CHARS},
    record::{Caller, Chat, Owner},
    run::RunRecord,
    sub_agent::{Parent, SubAgent, started_in},
    turn::Blob,
};
use workstead_store::{ChatChange, Db};

use super::{
    cast::Cast,
    known::{switched_off, usable_model},
    source::{Source, bad, past},
};
use crate::{
    App, Result,
    attachment::{MAX_ATTACHMENT_BYTES, describe},
    blocking, chat,
    config::Record,
    new_id,
    run::store_past,
    search,
};

const PDF: &str = "application/pdf";

pub(super) struct Chats {
    all: Vec<Arriving>,
    /// By number, each sub-agent's chat and its run.
    sub_agents: Arc<BTreeMap<u32, (ChatId, RunId)>>,
}

#[derive(Clone)]
struct Arriving {
    number: u32,
    /// In the archive.
    folder: String,
    chat: Chat,
    /// By their ids and names in the archive, as they are here. A picture has no name.
    blobs: BTreeMap<(String, String), Option<Attachment>>,
}

impl Chats {
    pub fn read(
        app: &App,
        caller: &Caller,
        source: &Source,
        project: ProjectId,
        cast: &Cast,
        report: &mut Report,
    ) -> Result<Self> {
        let mut folders = BTreeMap::new();
        for name in source.folders(archive::CHATS)? {
            let folder = format!("{}/{name}", archive::CHATS);
            if name.parse::<u32>().ok().is_none_or(|number| folders.insert(number, folder.clone()).is_some())
            {
                return Err(bad(&folder, "a chat's folder is named by a number of its own"));
            }
        }
        let statuses = Handle::current().block_on(app.statuses(caller))?;
        let (mut chats, mut sub_agents) =
            (Self { all: Vec::new(), sub_agents: Arc::default() }, BTreeMap::new());
        for (number, folder) in folders {
            let path = format!("{folder}/{}", archive::CHAT);
            let file: ChatFile = source.required(&path)?;
            let parent = |number| chats.id(number).filter(|_| !sub_agents.contains_key(&number));
            let parent_id = file
                .parent
                .map(|number| parent(number).ok_or_else(|| bad(&path, "`parent` names no earlier chat")));
            let blank =
                chat::blank(Owner::Project(project), statuses.find(&file.status).unwrap_or(statuses.first()));
            let is_no_wider = |mode: &mode::Mode| mode.id == file.mode && mode.tools.on.is_empty();
            let chat = Chat {
                title: name::line("title", &file.title, MAX_TITLE_CHARS)
                    .ok()
                    .map(Into::into)
                    .or_else(|| name::title(&file.title))
                    .unwrap_or(blank.title.clone()),
                parent_id: parent_id.transpose()?,
                with_agent: cast.named_in(&path, file.agent.as_deref())?,
                mode: mode::built_in()
                    .into_iter()
                    .find(is_no_wider)
                    .map_or(mode::DEFAULT.into(), |mode| mode.id),
                model: usable_model(app, caller, file.model.as_deref(), report),
                tools: switched_off(&file.tools_off, report),
                private_copy: file.private_copy,
                pinned: file.pinned,
                archived: file.archived,
                prompt: file.prompt,
                created_at: past(file.created_at),
                updated_at: past(file.updated_at),
                ..blank
            };
            if chat.parent_id.is_some() {
                sub_agents.insert(number, (chat.id, new_id()));
            } else {
                report.add(
                    Fate::New,
                    Kind::Chat,
                    Item::named(&chat.title).at((!report.is_preview).then_some(chat.id.0)),
                );
            }
            chats.all.push(Arriving { number, folder, chat, blobs: BTreeMap::new() });
        }
        for arriving in &mut chats.all {
            arriving.log(source, &sub_agents)?;
            for ((id, name), _) in arriving.blobs.iter().filter(|(_, blob)| blob.is_none()) {
                let name =
                    format!("{} in \"{}\"", if name.is_empty() { id } else { name }, arriving.chat.title);
                report.skip(Kind::File, name, "It is missing from the archive, or cannot be attached.");
            }
        }
        Ok(Self { sub_agents: sub_agents.into(), ..chats })
    }

    pub fn id(&self, number: u32) -> Option<ChatId> {
        self.all.binary_search_by_key(&number, |it| it.number).ok().map(|at| self.all[at].chat.id)
    }

    pub fn last(&self) -> Option<ChatId> {
        self.all.last().map(|last| last.chat.id)
    }

    /// Of the copies that tools read.
    pub fn attached_bytes(&self) -> u64 {
        let named =
            self.all.iter().flat_map(|it| it.blobs.values().flatten()).filter(|it| !it.name.is_empty());
        named.map(|attachment| attachment.size.max(workstead_sandbox::ENTRY_BYTES)).sum()
    }

    /// Blobs go straight to their places, where nothing finds them until their chats are stored.
    pub fn stage(&self, app: &App, caller: &Caller, source: &Source, record: &Record) -> Result<()> {
        for Arriving { folder, chat, blobs, .. } in &self.all {
            for ((id, _), attachment) in blobs {
                let Some(Attachment { name, path, .. }) = attachment else { continue };
                let mut blob = source.read(&format!("{folder}/{}/{id}", archive::BLOBS))?;
                let bytes = blob.read_up_to(MAX_ATTACHMENT_BYTES)?;
                if !name.is_empty() {
                    let copy = record.assets().join(path);
                    copy.parent().map(fs::create_dir_all).transpose()?;
                    fs::write(copy, &bytes)?;
                }
                Handle::current().block_on(app.blobs.put(caller.org, chat.id, bytes.into()))?;
            }
        }
        Ok(())
    }

    /// After an import that has failed, whose error is the one to tell.
    pub async fn remove_blobs(&self, app: &App, caller: &Caller) {
        for Arriving { chat, .. } in self.all.iter().filter(|it| !it.blobs.is_empty()) {
            if app.blobs.remove_all(caller.org, chat.id).await.is_err() {
                return;
            }
        }
    }

    pub async fn store(&self, app: &App, db: &mut Db, caller: &Caller, source: &Source) -> Result<()> {
        let mut parents = BTreeMap::new();
        for arriving in &self.all {
            let (mut its, source, sub_agents) =
                (arriving.clone(), source.clone(), Arc::clone(&self.sub_agents));
            let (chat, lines) = (&arriving.chat, blocking(move || its.log(&source, &sub_agents)).await?);
            db.insert_chat(caller, chat).await?;
            let (pinned, archived) = (Some(chat.pinned), Some(chat.archived));
            db.update_chat(caller, chat.id, ChatChange { pinned, archived, ..ChatChange::default() }).await?;
            if chat.parent_id.is_none() {
                search::index_title(db, chat.id, &chat.title).await?;
            }
            let mut known_id = self.sub_agents.get(&arriving.number).map(|(_, run)| *run);
            for mut events in log::runs(lines) {
                let run = app.new_run(caller, chat.id, model_of(&events), events[0].seq);
                let parent = chat.parent_id.and_then(|parent| parents.get(&(parent, chat.id)).copied());
                let run = RunRecord { id: known_id.take().unwrap_or(run.id), parent, ..run };
                let as_parent = Parent { run: run.id, chat: chat.id, max_steps: 0 };
                parents
                    .extend(started_in(&events).map(|sub_agent| ((chat.id, sub_agent.chat_id), as_parent)));
                for event in &mut events {
                    event.run_id = run.id;
                }
                store_past(db, &run, &events).await?;
            }
        }
        Ok(())
    }
}

impl Arriving {
    fn log(&mut self, source: &Source, sub_agents: &BTreeMap<u32, (ChatId, RunId)>) -> Result<Vec<Line>> {
        let mut lines: Vec<Line> = source.lines(&format!("{}/{}", self.folder, archive::LOG))?;
        for line in &mut lines {
            line.at = past(line.at);
        }
        Ok(log::portable(&log::events(lines), &mut Entering { arriving: self, source, sub_agents }))
    }
}

fn model_of(run: &[Event]) -> &str {
    let named = run
        .iter()
        .find_map(|event| if let Body::Reply(reply) = &event.body { Some(&*reply.model) } else { None });
    named.and_then(|model| name::line("model", model, name::MAX_TITLE_CHARS).ok()).unwrap_or_default()
}

/// Lets a log name nothing but what has come with it.
struct Entering<'a> {
    arriving: &'a mut Arriving,
    source: &'a Source,
    sub_agents: &'a BTreeMap<u32, (ChatId, RunId)>,
}

impl Entering<'_> {
    /// Its id, type and size come from its bytes, whatever the log says.
    fn blob(&mut self, id: String, name: String) -> Option<Attachment> {
        let Arriving { folder, chat, blobs, .. } = &mut *self.arriving;
        let read = |(id, name): &(String, String)| {
            let mut file = self
                .source
                .read(&format!("{folder}/{}/{}", archive::BLOBS, name::file_name(id).ok()?))
                .ok()?;
            let bytes = file
                .read_up_to(MAX_ATTACHMENT_BYTES + 1)
                .ok()
                .filter(|bytes| bytes.len() <= MAX_ATTACHMENT_BYTES)?;
            let described = |name| describe(chat.id, hex::encode(Sha256::digest(&bytes)), name, &bytes);
            if name.is_empty() {
                let media_type = image_type(&bytes).or(bytes.starts_with(b"%PDF").then_some(PDF))?.into();
                return Some(Attachment { media_type, ..described("") });
            }
            name::file_name(name).ok().map(described)
        };
        blobs.entry((id, name)).or_insert_with_key(read).clone()
    }
}

impl Customs for Entering<'_> {
    fn text(&self, text: &str) -> String {
        text.into()
    }

    fn is_personal(&self, _: &str) -> bool {
        false
    }

    fn attachment(&mut self, Attachment { id, name, .. }: Attachment) -> Option<Attachment> {
        self.blob(id, name).filter(|attachment| !attachment.name.is_empty())
    }

    fn picture(&mut self, picture: Blob) -> Option<Blob> {
        self.blob(picture.id, String::new()).map(|Attachment { id, media_type, .. }| Blob { id, media_type })
    }

    fn sub_agent(&mut self, SubAgent { name, chat_id, .. }: SubAgent) -> Option<SubAgent> {
        let &(chat_id, run_id) = self.sub_agents.get(&chat_id.0.as_u128().try_into().ok()?)?;
        Some(SubAgent { name, chat_id, run_id })
    }
}
