//! Seeing a firing's run to its end: in time, into the history, and to its person if it has something to say.

use jiff::Timestamp;
use workstead_core::{
    errand::Errand,
    event::{Body, Event},
    heartbeat,
    id::{ChatId, RunId, ScheduleId},
    notice::{Recipients, Subject},
    origin::Origin,
    record::Caller,
    routine,
    run::{Failure, Outcome, RunRecord, RunStatus},
    schedule::{Firing, FiringStatus, KEPT_FIRINGS, ScheduleRecord, Target, Watch, is_quiet},
    tools::Switches,
};
use workstead_store::{ChatChange, Db};

use super::work::name;
use crate::{
    App, Result,
    feed::Change,
    notice::{self, NewNotice},
    now,
    run::Ending,
};

/// How many of one schedule's answers stay in the Inbox. The older ones are in its history.
const WORDS_IN_INBOX: usize = 5;
/// A quiet firing keeps its chat until so many have followed it. Of a heartbeat's, only the latest does.
const QUIET_CHATS_WITHIN: usize = 20;

impl App {
    /// Returns when to look again, while the run is going.
    pub(crate) async fn watch_firing(&self, id: ScheduleId) -> Result<Option<Timestamp>> {
        let mut db = self.store.read().await?;
        let Some((firing, watch)) = db.open_firing(id).await? else { return Ok(None) };
        let Some(schedule) = db.schedule(id).await? else { return Ok(None) };
        let run = if let Some(run) = firing.run_id { db.run_of_anyone(run).await? } else { None };
        let Some(run) = run else {
            drop(db);
            let ended = firing.ended(FiringStatus::Stopped, "Its chat was deleted.");
            return self.close_firing(&schedule, ended, None).await.map(|()| None);
        };
        let caller = db.on_behalf_of(run.user, run.chat.0).await?;
        drop(db);
        match &run.outcome {
            Some(outcome) => self
                .close_firing(&schedule, firing.after(outcome), Some((&caller, &run)))
                .await
                .map(|()| None),
            None => self.keep_time(&caller, &schedule, &run, firing, watch).await.map(Some),
        }
    }

    async fn keep_time(
        &self,
        caller: &Caller,
        schedule: &ScheduleRecord,
        run: &RunRecord,
        firing: Firing,
        mut watch: Watch,
    ) -> Result<Timestamp> {
        let status = if run.is_waiting { FiringStatus::Waiting } else { FiringStatus::Running };
        if status != firing.status || watch.seen_at + Watch::EVERY <= now() {
            watch = watch.at(now(), run.is_waiting);
            if let Some((mut db, _)) = self.lock_open(schedule, &firing).await? {
                db.put_firing(schedule, &Firing { status, ..firing.clone() }, Some(&watch)).await?;
                db.commit().await?;
            }
            if status != firing.status {
                self.live.announce(caller, Change::Work { owner: schedule.owner });
            }
        }
        let is_heartbeat = matches!(schedule.target, Target::Heartbeat { .. });
        let limit = if is_heartbeat { heartbeat::MAX_TIME } else { routine::MAX_TIME };
        if let Some(detail) = watch.overrun(&firing, limit) {
            self.end_run(caller, run, Ending::Failed(Failure::new("timed-out", detail))).await?;
        }
        Ok(watch.seen_at + Watch::EVERY)
    }

    /// A transaction, and the schedule as it is now, unless the firing is no longer open.
    async fn lock_open(
        &self,
        schedule: &ScheduleRecord,
        firing: &Firing,
    ) -> Result<Option<(Db, ScheduleRecord)>> {
        let mut db = self.store.begin().await?;
        let locked = db.lock_schedule(schedule.owner, schedule.target.id()).await?;
        let is_open =
            db.open_firing(schedule.id).await?.is_some_and(|(open, _)| open.number == firing.number);
        Ok(locked.filter(|_| is_open).map(|locked| (db, locked)))
    }

    async fn close_firing(
        &self,
        schedule: &ScheduleRecord,
        firing: Firing,
        run: Option<(&Caller, &RunRecord)>,
    ) -> Result<()> {
        let Some((mut db, schedule)) = self.lock_open(schedule, &firing).await? else { return Ok(()) };
        let purged = match run {
            Some((caller, run)) if firing.status == FiringStatus::Quiet => {
                hush(&mut db, caller, &schedule, run).await?
            }
            Some((caller, run)) if firing.status == FiringStatus::Done => {
                speak(&mut db, caller, &schedule, run).await?;
                Vec::new()
            }
            _ => Vec::new(),
        };
        db.put_firing(&schedule, &firing, None).await?;
        if schedule.wake_at != schedule.due_at {
            db.move_schedule_on(&ScheduleRecord { wake_at: Some(now()), ..schedule.clone() }).await?;
        }
        db.commit().await?;
        self.dispatch.send(self, Errand::Schedules);
        if let Some((caller, run)) = run {
            self.live.announce(caller, Change::Work { owner: schedule.owner });
            self.live.announce(caller, Change::Chat { id: run.chat });
            if firing.status == FiringStatus::Done {
                self.notify(caller);
            }
        }
        for chat in purged {
            self.blobs.remove_all(schedule.org, chat).await?;
        }
        Ok(())
    }
}

/// Tells its person what a routine or a heartbeat has answered. A sweep raises what needs one by itself.
async fn speak(db: &mut Db, caller: &Caller, schedule: &ScheduleRecord, run: &RunRecord) -> Result<()> {
    let is_heartbeat = matches!(schedule.target, Target::Heartbeat { .. });
    // From here on a person leads a heartbeat's chat, with the tools of any in its home.
    let tools = is_heartbeat.then(Switches::default);
    let shown = ChatChange { archived: Some(false), tools: tools.as_ref(), ..ChatChange::default() };
    db.update_chat(caller, run.chat, shown).await?;
    if let Target::Sweep { .. } = schedule.target {
        return Ok(());
    }
    let title = name(&schedule.target);
    let text = run.outcome.as_ref().map(|outcome| outcome.text.clone()).unwrap_or_default();
    let history = db.firings(schedule.id, KEPT_FIRINGS).await?;
    let mut spoken = history.iter().filter(|firing| firing.status == FiringStatus::Done);
    if let Some(chat) = spoken.nth(WORDS_IN_INBOX - 1).and_then(|firing| firing.chat_id) {
        notice::settle(db, Subject::Word { chat }).await?;
    }
    let (subject, to) = (Subject::Word { chat: run.chat }, Recipients::person(run.user));
    notice::raise(db, caller, NewNotice { subject, owner: Some(schedule.owner), to, title, text }).await
}

/// Archives the chat of a run that found nothing. Returns the older such chats, which it has removed for good.
async fn hush(
    db: &mut Db,
    caller: &Caller,
    schedule: &ScheduleRecord,
    run: &RunRecord,
) -> Result<Vec<ChatId>> {
    if db.latest_run(run.chat).await?.is_some_and(|latest| latest.id == run.id) {
        db.update_chat(caller, run.chat, ChatChange { archived: Some(true), ..ChatChange::default() })
            .await?;
    }
    let kept = if let Target::Heartbeat { .. } = schedule.target { 0 } else { QUIET_CHATS_WITHIN };
    let (history, mut purged) = (db.firings(schedule.id, KEPT_FIRINGS).await?, Vec::new());
    for old in history.into_iter().skip(kept).filter(|firing| firing.status == FiringStatus::Quiet) {
        if let Some(chat) = old.chat_id
            && is_of_no_use(db, caller, chat, old.run_id).await?
        {
            db.put_firing(schedule, &Firing { chat_id: None, run_id: None, ..old }, None).await?;
            db.set_chat_deleted(caller, chat, Some(now())).await?;
            purged.extend(db.purge_chats(caller, chat.0).await?);
        }
    }
    Ok(purged)
}

/// One that a person has taken out of the archive or gone on in is theirs, and one that changed files has the undo.
async fn is_of_no_use(db: &mut Db, caller: &Caller, chat: ChatId, run: Option<RunId>) -> Result<bool> {
    let is_archived = db.chat(caller, chat).await?.is_some_and(|chat| chat.archived);
    let only_run = db.latest_run(chat).await?.filter(|latest| is_archived && Some(latest.id) == run);
    let Some(run) = only_run else { return Ok(false) };
    let has_changed = |event: &Event| matches!(&event.body, Body::Result(result) if result.changed.is_some());
    Ok(!db.events_of(&run).await?.iter().any(has_changed))
}

/// A heartbeat only reads, and a firing that found nothing has nothing to remember.
pub(crate) async fn leaves_no_memory(
    db: &mut Db,
    caller: &Caller,
    run: &RunRecord,
    events: &[Event],
) -> Result<bool> {
    if !matches!(run.errand, Some(Errand::Firing(_))) {
        return Ok(false);
    }
    let origin = db.chat(caller, run.chat).await?.and_then(|chat| chat.origin);
    Ok(origin == Some(Origin::Heartbeat) || is_quiet(&Outcome::of(events, RunStatus::Done, None).text))
}
