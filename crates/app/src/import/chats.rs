//! Chats, a batch at a time. Each is stored whole, with the record of its import, in one transaction.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::Read,
};

use bytes::Bytes;
use jiff::Timestamp;
use workstead_core::{
    event::{Attachment, Body, Event, Message},
    id::{AgentId, ProjectId, Seq},
    import::{
        ChatState, Enclosure, Exchange, Fate, Growth, Item, Kind, Records, Source, Transcript, left_out,
        unreadable,
    },
    name,
    record::{Chat, Owner},
    run::{Outcome, RunStatus},
};
use workstead_files::{Files, RelPath};
use workstead_store::{ChatChange, Db};

use super::{
    bad_import,
    contents::open_text,
    job::{Job, digest},
};
use crate::{Error, Result, attachment::MAX_ATTACHMENT_BYTES, blocking, chat, feed::Change, now, search};

/// A batch ends at either, so that other writers never wait long.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_CHATS: usize = 200;
const DIGEST_CHARS: usize = 16;

/// Where chats go. A preview may have neither.
#[derive(Default)]
pub(super) struct Places {
    pub home: Option<AgentId>,
    /// By their keys in the source.
    pub projects: HashMap<String, ProjectId>,
}

/// The files of the source that messages may name.
struct Enclosures {
    paths: BTreeMap<String, String>,
    named: HashSet<String>,
}

/// What a chat is to gain.
struct Addition {
    key: String,
    chat: Chat,
    state: ChatState,
    /// The exchanges from here on leave the conversation.
    rewind_to: Option<Seq>,
    exchanges: Vec<(String, Exchange, Vec<Attachment>)>,
}

impl Job<'_> {
    pub async fn chats(
        &mut self,
        lists: Vec<String>,
        paths: BTreeMap<String, String>,
        places: &Places,
    ) -> Result<()> {
        let statuses = self.app.statuses(self.caller).await?;
        // Years of chats would bury the work that is still to do.
        let status = statuses.find("done").unwrap_or(statuses.first());
        let (mut enclosures, source) = (Enclosures { paths, named: HashSet::new() }, self.report.source);
        for path in lists {
            let refusal = |why: String| bad_import(unreadable(&path, &why));
            let mut records = Records::new(open_text(&self.source, &path).map_err(refusal)?);
            loop {
                let batch;
                (batch, records) = blocking(move || Ok((next_batch(source, &mut records), records))).await?;
                let (batch, mut additions) = (batch.map_err(refusal)?, Vec::new());
                if batch.is_empty() {
                    break;
                }
                for (transcript, digests) in batch {
                    additions.extend(self.chat(transcript, digests, places, status, &mut enclosures).await?);
                }
                self.store(additions).await?;
            }
        }
        for (_, path) in enclosures.paths.iter().filter(|(id, _)| !enclosures.named.contains(*id)) {
            self.report.skip(Kind::File, path, "It came with no message that is imported.");
        }
        Ok(())
    }

    async fn chat(
        &mut self,
        transcript: Transcript,
        digests: Vec<String>,
        places: &Places,
        status: &str,
        enclosures: &mut Enclosures,
    ) -> Result<Option<Addition>> {
        let Transcript { key, title, project, is_archived, created_at, updated_at, exchanges } = transcript;
        let key = self.key(Kind::Chat, &key);
        enclosures.named.extend(exchanges.iter().flat_map(|it| &it.enclosures).map(|it| it.id.clone()));
        if exchanges.is_empty() || !self.is_first_sight(&key) {
            let why =
                if exchanges.is_empty() { "Nothing was said in it." } else { "The source has it twice." };
            self.report.skip(Kind::Chat, title, why);
            return Ok(None);
        }
        let Some((here, mut state, kept)) = self.compare(&key, &title, &digests, updated_at).await? else {
            return Ok(None);
        };
        let fate = if here.is_some() { Fate::Updated } else { Fate::New };
        let project = project.and_then(|key| places.projects.get(&key).copied());
        let new = project.map(Owner::Project).or(places.home.map(Owner::Agent)).filter(|_| self.writes());
        let new = new.map(|owner| Chat {
            title: title.clone(),
            archived: is_archived,
            created_at: known(created_at),
            ..chat::blank(owner, status)
        });
        let chat = here.or(new).map(|chat| Chat { updated_at: known(updated_at), ..chat });
        self.report.add(fate, Kind::Chat, Item::named(&title).at(chat.as_ref().map(|chat| chat.id.0)));

        let rewind_to = state.exchanges.drain(kept..).next().map(|(_, seq)| seq);
        state.updated_at = updated_at;
        let (chat, mut added) = (chat.filter(|_| self.writes()), Vec::new());
        for (digest, mut exchange) in digests.into_iter().zip(exchanges).skip(kept) {
            let mut attachments = Vec::new();
            for enclosure in std::mem::take(&mut exchange.enclosures) {
                let name = name::file_name(&enclosure.name).unwrap_or("attachment").to_owned();
                match (self.bytes_of(enclosure, enclosures).await?, &chat) {
                    (Ok(bytes), Some(chat)) => {
                        attachments.push(self.app.enclose(self.caller, chat, &name, bytes).await?);
                    }
                    (Ok(_), None) => {}
                    (Err(why), _) => {
                        self.report.skip(Kind::File, format!("{title}: {name}"), why);
                        let gap = if exchange.text.is_empty() { "" } else { "\n\n" };
                        exchange.text.extend([gap, "(", &name, " was attached, and is not imported.)"]);
                    }
                }
            }
            added.push((digest, exchange, attachments));
        }
        Ok(chat.map(|chat| Addition { key, chat, state, rewind_to, exchanges: added }))
    }

    /// The chat if it is here, how it was left, and how many exchanges stay. With nothing to add, it is reported.
    async fn compare(
        &mut self,
        key: &str,
        title: &str,
        digests: &[String],
        updated_at: Timestamp,
    ) -> Result<Option<(Option<Chat>, ChatState, usize)>> {
        let fresh = Some((None, ChatState::default(), 0));
        let Some(earlier) = self.earlier(key).await? else { return Ok(fresh) };
        let here = self.app.store.read().await?.chat(self.caller, earlier.target.into()).await?;
        let Some(here) = here else {
            return Ok(if self.is_put_away(Some(&earlier), Kind::Chat, title).await? { None } else { fresh });
        };
        let state: ChatState = serde_json::from_str(&earlier.state).map_err(Error::internal)?;
        let (item, last_seq) =
            (Item::named(&here.title).at(here.id.0), self.app.store.read().await?.last_seq(here.id).await?);
        match state.growth(digests, updated_at, last_seq) {
            Growth::After { kept } if here.owner().is_some() => return Ok(Some((Some(here), state, kept))),
            Growth::None | Growth::After { .. } => self.report.add(Fate::Present, Kind::Chat, item),
            Growth::Both => {
                let why = "It has gone on both there and here, so the source's newer messages are left out.";
                self.report.add(Fate::Skipped, Kind::Chat, item.noting(why));
            }
        }
        Ok(None)
    }

    /// Or why there are none. A preview reads no file, and gets them empty.
    async fn bytes_of(&self, enclosure: Enclosure, all: &Enclosures) -> Result<Result<Bytes, String>> {
        if let Some(why) = left_out(&enclosure.name).filter(|why| !why.is_empty()) {
            return Ok(Err(why.into()));
        }
        let Some(path) = all.paths.get(&enclosure.id) else {
            return Ok(enclosure.text.map(Bytes::from).ok_or_else(|| "The export does not hold it.".into()));
        };
        let (source, path, writes) = (self.source.clone(), RelPath::new(path)?, self.writes());
        blocking(move || {
            let mut content = source.read(&path)?;
            if content.size > MAX_ATTACHMENT_BYTES as u64 {
                return Ok(Err(format!("It is over {} MB.", MAX_ATTACHMENT_BYTES >> 20)));
            }
            Ok(Ok(content.read_up_to(if writes { MAX_ATTACHMENT_BYTES } else { 0 })?.into()))
        })
        .await
    }

    async fn store(&self, additions: Vec<Addition>) -> Result<()> {
        let Some(id) = additions.last().map(|last| last.chat.id) else { return Ok(()) };
        let mut db = self.app.store.begin().await?;
        for addition in additions {
            self.add(&mut db, addition).await?;
        }
        db.commit().await?;
        self.app.live.announce(self.caller, Change::Chat { id });
        Ok(())
    }

    async fn add(
        &self,
        db: &mut Db,
        Addition { key, chat, mut state, mut rewind_to, exchanges }: Addition,
    ) -> Result<()> {
        let mut change = ChatChange { active_at: Some(chat.updated_at), ..ChatChange::default() };
        if state.last_seq == 0 {
            db.insert_chat(self.caller, &chat).await?;
            search::index_title(db, chat.id, &chat.title).await?;
            change.archived = Some(chat.archived);
        }
        if !db.update_chat(self.caller, chat.id, change).await?
            || db.last_seq(chat.id).await? != state.last_seq
        {
            let detail = format!("The chat \"{}\" was changed during the import. Import again.", chat.title);
            return Err(Error::conflict("busy", detail));
        }
        for (digest, exchange, attachments) in exchanges {
            let source = self.report.source;
            let run = self.app.new_run(self.caller, chat.id, &exchange.model(source), state.last_seq + 1);
            let (reply, answered_at) =
                (exchange.reply(source), exchange.answer.map_or(exchange.at, |it| it.at));
            let mut event = |at, body| {
                state.last_seq += 1;
                Event { seq: state.last_seq, run_id: run.id, at: known(at), body }
            };
            let mut events =
                Vec::from_iter(rewind_to.take().map(|to| event(exchange.at, Body::Rewound { to })));
            let message = Message { text: exchange.text, attachments, ..Message::default() };
            let message = event(exchange.at, Body::Message(message));
            let (begins, status) =
                (message.seq, if reply.is_some() { RunStatus::Done } else { RunStatus::Stopped });
            events.push(message);
            events.extend(reply.map(|reply| event(answered_at, Body::Reply(reply))));
            let outcome = Outcome::of(&events, status, None);
            events.push(event(answered_at, Body::Ended(outcome)));
            state.exchanges.push((digest, begins));
            crate::run::store_past(db, &run, &events).await?;
        }
        self.remember(db, &key, chat.id.0, serde_json::to_string(&state).map_err(Error::internal)?).await
    }
}

/// Each chat comes with the digests of its exchanges. Empty at the end.
fn next_batch(
    source: Source,
    records: &mut Records<impl Read>,
) -> Result<Vec<(Transcript, Vec<String>)>, String> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES && batch.len() < BATCH_CHATS {
        let Some(record) = records.next() else { break };
        let (transcript, mut digests) = (Transcript::read(source, &record?), Vec::new());
        for exchange in &transcript.exchanges {
            let said =
                [&*exchange.text, "\0", exchange.answer.as_ref().map_or("", |answer| &answer.text)].concat();
            let enclosed = exchange.enclosures.iter().filter_map(|enclosure| enclosure.text.as_ref());
            bytes += exchange.answer.as_ref().map_or(0, |answer| answer.reasoning.len());
            bytes += said.len() + enclosed.map(String::len).sum::<usize>();
            digests.push(digest(said)[..DIGEST_CHARS].to_owned());
        }
        batch.push((transcript, digests));
    }
    Ok(batch)
}

/// A time that the source does not have, or that is yet to come, is now.
fn known(time: Timestamp) -> Timestamp {
    if time == Timestamp::default() { now() } else { time.min(now()) }
}
