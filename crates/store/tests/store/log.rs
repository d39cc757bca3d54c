use futures::future::join_all;
use workstead_core::{
    event::{Body, Event},
    run::{Outcome, RunRecord, RunStatus},
};
use workstead_store::Error;

use crate::fixture::{Fixture, at, id};

crate::on_both!(
    events_come_back_as_they_were,
    one_of_many_writers_gets_a_place,
    a_batch_is_stored_whole_or_not_at_all,
    a_run_that_was_taken_over_cannot_append,
    a_chat_has_one_active_run,
);

fn event(run: &RunRecord, seq: i64, text: &str) -> Event {
    Event { seq, run_id: run.id, at: at(seq), body: Body::Started { model: text.into() } }
}

async fn events_come_back_as_they_were(f: Fixture) {
    let run = f.run().await;
    let events: Vec<_> = (1..=5).map(|seq| event(&run, seq, "nul \0, quote ', $1, 预算")).collect();
    assert!(f.store.append(&run, &events).await.unwrap());
    let mut db = f.store.read().await.unwrap();
    assert_eq!(db.events_after(run.chat, 1, 2).await.unwrap(), events[1..3]);
    assert_eq!(db.events_before(run.chat, 5, 2).await.unwrap(), events[2..4]);
    assert_eq!((db.last_seq(run.chat).await.unwrap(), db.last_seq(id()).await.unwrap()), (5, 0));
}

async fn one_of_many_writers_gets_a_place(f: Fixture) {
    let run = f.run().await;
    let rivals: Vec<_> = (0..8).map(|writer| [event(&run, 1, &writer.to_string())]).collect();
    let won = join_all(rivals.iter().map(async |events| f.store.append(&run, events).await.unwrap())).await;
    let winners: Vec<_> =
        rivals.into_iter().zip(won).filter(|(_, won)| *won).map(|([event], _)| event).collect();
    assert_eq!(winners.len(), 1);
    assert_eq!(f.db().await.events_after(run.chat, 0, 10).await.unwrap(), winners);
}

async fn a_batch_is_stored_whole_or_not_at_all(f: Fixture) {
    let run = f.run().await;
    assert!(f.store.append(&run, &[event(&run, 2, "there")]).await.unwrap());
    let (other, clashing) = (f.run().await, [event(&run, 1, "a"), event(&run, 2, "b")]);
    let beside = [event(&other, 1, "beside")];
    let appended = tokio::join!(f.store.append(&run, &clashing), f.store.append(&other, &beside));
    assert_eq!((appended.0.unwrap(), appended.1.unwrap()), (false, true));
    assert_eq!(f.db().await.events_after(other.chat, 0, 10).await.unwrap(), beside);
    assert_eq!(f.db().await.events_after(run.chat, 0, 10).await.unwrap(), [event(&run, 2, "there")]);
}

async fn a_run_that_was_taken_over_cannot_append(f: Fixture) {
    let run = f.run().await;
    let claims = join_all((0..4).map(async |_| f.db().await.claim_run(&run, id()).await.unwrap())).await;
    let [held] = <[_; 1]>::try_from(claims.into_iter().flatten().collect::<Vec<_>>()).unwrap();
    assert_eq!(f.db().await.active_runs().await.unwrap(), std::slice::from_ref(&held));
    assert!(!f.store.append(&run, &[event(&run, 1, "late")]).await.unwrap());
    assert!(f.store.append(&held, &[event(&run, 1, "ours")]).await.unwrap());

    f.db().await.end_run(run.id, &Outcome::of(&[], RunStatus::Stopped, None)).await.unwrap();
    assert!(!f.store.append(&held, &[event(&run, 2, "late")]).await.unwrap());
    let ended = f.db().await.run(&f.caller, run.id).await.unwrap().unwrap();
    assert_eq!(f.db().await.claim_run(&ended, id()).await.unwrap(), None);
    assert_eq!(f.db().await.run(&f.stranger, run.id).await.unwrap(), None);
}

async fn a_chat_has_one_active_run(f: Fixture) {
    let first = f.run().await;
    let second = f.new_run(first.chat, 9);
    let mut db = f.db().await;
    assert!(matches!(db.insert_run(&second).await, Err(Error::Duplicate)));
    let chat = db.chat(&f.caller, first.chat).await.unwrap().unwrap();
    assert_eq!(chat.active_run_id, Some(first.id));

    db.end_run(first.id, &Outcome::of(&[], RunStatus::Done, None)).await.unwrap();
    db.insert_run(&second).await.unwrap();
    assert_eq!(db.latest_run(first.chat).await.unwrap(), Some(second));
}
