use proptest::prelude::*;
use workstead_core::{
    compaction::{Keep, Plan},
    conversation::{Conversation, Next},
    event::{Body, Event, standing},
    turn::{Content, Turn},
};

use crate::log::{Log, message};

#[derive(Debug, Clone, Copy)]
enum Move {
    /// The loop does what is next. The number picks how many calls, or which result comes first.
    Step(usize),
    Queue,
    Stop,
    Compact(Keep),
    /// Stop, then edit one of the earlier messages.
    Resend(usize),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        12 => (0..4usize).prop_map(Move::Step),
        2 => Just(Move::Queue),
        1 => Just(Move::Stop),
        2 => prop_oneof![Just(Keep::Recent), Just(Keep::Request)].prop_map(Move::Compact),
        1 => (0..4usize).prop_map(Move::Resend),
    ];
    prop::collection::vec(one, 0..60)
}

fn play(log: &mut Log, one: Move) {
    let text = format!("message {}.", log.events.len());
    match (one, log.next()) {
        (Move::Step(pick), Next::Run(calls)) => {
            log.answer(&calls[pick % calls.len()], &"out ".repeat(pick * 9), false)
        }
        (Move::Step(_), Next::Deliver(waiting)) => log.push(Body::Message(waiting[0].clone())),
        (Move::Step(calls), Next::Ask) => log.reply(&vec!["ls"; calls]),
        (Move::Step(_) | Move::Stop, _) => {
            log.end();
            log.send(&text);
        }
        (Move::Queue, _) => log.push(Body::Queued(message(&text))),
        (Move::Compact(keep), Next::Ask) => drop(log.compact(keep)),
        (Move::Compact(_), _) => {}
        (Move::Resend(back), _) => {
            log.end();
            let messages = standing(&log.events).filter(|event| matches!(event.body, Body::Message(_)));
            let to = messages.take(back + 1).last().unwrap().seq;
            log.push(Body::Rewound { to });
            log.send(&text);
            assert_eq!(log.next(), Next::Ask);
        }
    }
}

fn started() -> Log {
    let mut log = Log::default();
    log.send("first.");
    log
}

fn said(conversation: &Conversation) -> Vec<String> {
    let text = |turn: &Turn| match turn {
        Turn::User { text, .. } => Some(text.clone()),
        _ => None,
    };
    conversation.turns().iter().filter_map(|turn| text(turn)).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_call_is_followed_by_its_result(moves in moves()) {
        let mut log = started();
        for one in moves {
            play(&mut log, one);
            if log.next() != Next::Ask {
                continue;
            }
            let mut owed = Vec::new();
            for turn in log.conversation().turns() {
                if let Turn::Result { call_id, .. } = &**turn {
                    prop_assert_eq!(Some(call_id.clone()), owed.pop());
                    continue;
                }
                prop_assert!(owed.is_empty());
                if let Turn::Assistant { parts, .. } = &**turn {
                    owed.extend(parts.iter().rev().filter_map(|part| match &part.content {
                        Content::Call(call) => Some(call.id.clone()),
                        _ => None,
                    }));
                }
            }
            prop_assert!(owed.is_empty());
        }
    }

    #[test]
    fn each_request_starts_with_the_one_before(moves in moves()) {
        let mut log = started();
        for one in moves {
            let before = log.conversation();
            play(&mut log, one);
            if !matches!(one, Move::Compact(_) | Move::Resend(_)) {
                prop_assert!(log.conversation().turns().starts_with(before.turns()));
            }
        }
    }

    #[test]
    fn the_end_of_a_log_that_is_whole_gives_the_same_conversation(moves in moves()) {
        let mut log = started();
        for one in moves {
            play(&mut log, one);
        }
        let whole = log.conversation();
        let plan = |conversation| Plan::new(conversation, Keep::Request).map(|plan| plan.request);
        let tails: Vec<&[Event]> = (0..log.events.len()).map(|from| &log.events[from..]).collect();
        let parts: Vec<_> = tails.into_iter().filter(|tail| Conversation::is_whole_in(tail)).map(Conversation::replay).collect();
        prop_assert!(!parts.is_empty());
        for part in &parts {
            prop_assert_eq!(part.turns(), whole.turns());
            prop_assert_eq!(part.next(log.run()), whole.next(log.run()));
            prop_assert_eq!(plan(part), plan(&whole));
        }
    }

    #[test]
    fn a_message_that_was_queued_reaches_the_model_once(moves in moves()) {
        let mut log = started();
        for one in moves.into_iter().filter(|one| !matches!(one, Move::Compact(_) | Move::Resend(_))) {
            play(&mut log, one);
        }
        log.end();
        let said = said(&log.conversation());
        for event in &log.events {
            if let Body::Queued(queued) = &event.body {
                prop_assert_eq!(said.iter().filter(|text| **text == queued.text).count(), 1);
            }
        }
    }
}

#[test]
fn compaction_keeps_the_request_however_often_it_happens() {
    let mut log = started();
    log.reply(&[]);
    log.end();
    log.send("Fix the build.");
    for _ in 0..3 {
        for step in 0..20 {
            log.step(&format!("make {step}"), &"error ".repeat(100), false);
        }
        assert!(log.compact(Keep::Recent));
        let conversation = log.conversation();
        let said = said(&conversation);
        assert!(said[0].contains("The story so far."));
        assert_eq!(said[1..], ["Fix the build."]);
        assert!((4..16).contains(&conversation.turns().len()));
    }
}

#[test]
fn a_request_alone_is_not_worth_a_summary() {
    assert!(!started().compact(Keep::Request));
}

#[test]
fn a_transcript_fits_its_budget() {
    let mut log = started();
    for _ in 0..50 {
        log.step("cat", &"日本語".repeat(5_000), false);
    }
    let transcript = Plan::new(&log.conversation(), Keep::Request).unwrap().transcript(1_000);
    assert!(transcript.len() < 4_100 && transcript.contains("first."));
}
