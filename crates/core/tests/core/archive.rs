use proptest::prelude::*;
use serde_json::json;
use workstead_core::{
    archive::{
        ChatFile,
        log::{Customs, Line, events, portable, runs},
        narrowed, typed,
    },
    compaction::Keep,
    conversation::{Conversation, Next},
    event::{Attachment, Body, Prompt, ToolResult},
    piece::{Piece, Topic},
    rights::{Delegation, Network, Rights},
    sub_agent::SubAgent,
    turn::Blob,
};

use crate::{
    log::{Log, message},
    seeded,
};

struct Open;

impl Customs for Open {
    fn text(&self, text: &str) -> String {
        text.into()
    }

    fn is_personal(&self, _: &str) -> bool {
        false
    }

    fn attachment(&mut self, attachment: Attachment) -> Option<Attachment> {
        Some(attachment)
    }

    fn picture(&mut self, picture: Blob) -> Option<Blob> {
        Some(picture)
    }

    fn sub_agent(&mut self, sub_agent: SubAgent) -> Option<SubAgent> {
        Some(sub_agent)
    }
}

fn prompt(topic: Topic) -> Body {
    Body::Prompt(Prompt {
        text: "PERSONAL".into(),
        pieces: vec![Piece::new(topic, "", "PERSONAL")],
        ..Prompt::default()
    })
}

fn log_of(moves: &[u8]) -> Log {
    let mut log = Log::default();
    log.send("Begin");
    for (at, step) in moves.iter().enumerate() {
        match step {
            0 => log.send(&format!("Message {at}")),
            1 => log.step("ls", &format!("Result {at}"), false),
            2 => log.reply(&["left open"]),
            3 => log.end(),
            4 => log.push(prompt(Topic::Project)),
            5 => log.push(Body::Queued(message("Later"))),
            6 => _ = log.compact(Keep::Recent),
            7 => log.push(Body::Rewound { to: log.events.last().unwrap().seq }),
            8 => log.push(Body::Note(Piece::new(Topic::Recalled, "", "PERSONAL"))),
            _ => log.step("cat home:/PERSONAL", "PERSONAL", false),
        }
    }
    log
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_portable_log_is_over_holds_nothing_personal_and_travels_unchanged(moves in prop::collection::vec(0..10u8, 0..30)) {
        let lines = portable(&log_of(&moves).events, &mut Open);
        let written = serde_json::to_value(&lines).unwrap();
        prop_assert!(!written.to_string().contains("PERSONAL"));
        let arrived = events(typed::<Vec<Line>>(written).unwrap());
        prop_assert!(!matches!(Conversation::replay(&arrived).next(Log::default().run()), Next::Run(_) | Next::Deliver(_)));
        for run in runs(lines.clone()) {
            prop_assert_eq!(run.iter().filter(|event| matches!(event.body, Body::Ended(_))).count(), 1);
        }
        prop_assert_eq!(portable(&arrived, &mut Open), lines);
    }

    #[test]
    fn the_model_is_sent_the_same_turns_after_the_journey(moves in prop::collection::vec(prop::sample::select(&[0u8, 1, 3, 4, 6][..]), 0..30)) {
        let mut log = log_of(&moves);
        log.end();
        let arrived = Conversation::replay(&events(portable(&log.events, &mut Open)));
        let original = log.conversation();
        prop_assert_eq!(arrived.turns(), original.turns());
    }
}

#[test]
fn what_a_chat_did_in_a_home_before_it_was_moved_stays_there() {
    let mut log = Log::default();
    log.send("Begin");
    log.push(prompt(Topic::Soul));
    log.step("cat PERSONAL", "PERSONAL", false);
    log.push(prompt(Topic::Project));
    log.step("ls", "work", false);
    let written = serde_json::to_string(&portable(&log.events, &mut Open)).unwrap();
    assert!(!written.contains("PERSONAL") && written.contains("work"), "{written}");
}

#[test]
fn what_a_call_read_from_a_file_of_secrets_or_the_drive_stays_behind() {
    let mut log = Log::default();
    log.send("Begin");
    for command in
        ["cat .env", "grep . <config/prod.env|sort", "cat '/u/.ssh/config'", "read drive:/MEMORY.md"]
    {
        log.step(command, "SECRET", false);
    }
    log.step("cat .env.example environment.md", "work", false);
    let written = serde_json::to_string(&portable(&log.events, &mut Open)).unwrap();
    assert!(!written.contains("SECRET") && written.contains("work"), "{written}");
}

#[test]
fn a_chat_still_shows_what_it_made_if_that_lies_in_its_folder() {
    for (path, expected) in [("art/fox.png", Some("art/fox.png")), ("../../me", None)] {
        let mut log = Log::default();
        log.push(Body::Result(ToolResult { made: Some(path.into()), ..ToolResult::default() }));
        assert_eq!(json!(portable(&log.events, &mut Open))[0]["made"].as_str(), expected);
    }
}

#[test]
fn rights_only_narrow() {
    let wide = Rights {
        network: Network::On,
        registries: true,
        drive: true,
        file_changes: true,
        ..Rights::default()
    };
    assert_eq!(narrowed(&wide), Rights::default());
    let narrow = Rights { network: Network::Off, delegation: Delegation::ReadOnly, ..Rights::default() };
    assert_eq!(narrowed(&narrow), narrow);
}

#[test]
fn keys_are_read_in_any_case() {
    let chat: ChatFile = typed(json!({"Title": "A", "PRIVATECOPY": true, "tools_off": ["bash"]})).unwrap();
    assert_eq!((&*chat.title, chat.private_copy, chat.tools_off.len()), ("A", true, 1));
    let refusal = typed::<ChatFile>(json!({"Pinned": "yes"})).unwrap_err().to_string();
    assert!(refusal.starts_with("pinned: invalid type"), "{refusal}");
}
