use proptest::prelude::*;
use uuid::Uuid;
use workstead_core::{
    context::{Context, Setting},
    conversation::Conversation,
    mode::Mode,
    name::Name,
    piece::{Piece, Topic},
    record::{Agent, Ground, ProjectRecord},
    turn::Turn,
};

use crate::log::Log;

/// A project as it is at one message. A version of 0 is a file that is absent.
#[derive(Debug, Clone, Copy)]
struct World {
    linked: bool,
    reload: bool,
    notes: u8,
    soul: u8,
    instructions: u8,
}

fn worlds() -> impl Strategy<Value = Vec<World>> {
    let one = (prop::bool::weighted(0.7), prop::bool::weighted(0.2), 0..3u8, 0..3u8, 0..3u8);
    prop::collection::vec(
        one.prop_map(|(linked, reload, notes, soul, instructions)| World {
            linked,
            reload,
            notes,
            soul,
            instructions,
        }),
        1..12,
    )
}

fn context(world: World, reloaded_at: i64) -> Context {
    let name = || Name::parse("Demo").unwrap();
    let (project, agent) = (
        ProjectRecord::new(Uuid::nil().into(), name(), "demo".into()),
        Agent::new(Uuid::nil().into(), name()),
    );
    let files = [
        (Topic::Notes, world.notes),
        (Topic::Soul, world.soul),
        (Topic::Instructions, world.instructions),
        (Topic::Bootstrap, 1),
    ];
    let files = files.into_iter().filter(|(_, version)| *version > 0);
    let setting = Setting {
        keeps_home_private: false,
        project: Some(&project),
        agent: world.linked.then_some(&agent),
        mode: &Mode::default(),
        ground: &Ground::Folder("/demo".into()),
        today: jiff::civil::date(2030, 1, 1),
        reloaded_at,
    };
    Context::new(
        setting,
        files.map(|(topic, version)| Piece::new(topic, "file", format!("{topic:?}-{version}"))).collect(),
    )
}

fn request(conversation: &Conversation) -> Vec<String> {
    let turns = conversation.turns().iter().map(|turn| match &**turn {
        Turn::User { text, .. } => text.clone(),
        other => format!("{other:?}"),
    });
    [conversation.system().to_owned()].into_iter().chain(turns).collect()
}

/// The version of a file that the model would take for current.
fn believed(conversation: &Conversation, topic: Topic) -> String {
    let all = conversation.prompt().unwrap().1.pieces.iter().chain(conversation.notes());
    all.filter(|piece| piece.topic == topic).last().map(|piece| piece.text.clone()).unwrap_or_default()
}

fn version(topic: Topic, version: u8) -> String {
    if version == 0 { String::new() } else { format!("{topic:?}-{version}") }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_chat_is_current_and_its_cache_holds_until_a_reload(worlds in worlds()) {
        let (mut log, mut reloaded_at, mut before, mut at_reload) = (Log::default(), 0, Vec::new(), worlds[0]);
        for world in worlds {
            if world.reload {
                (reloaded_at, before, at_reload) = (log.conversation().last_seq(), Vec::new(), world);
            }
            let context = context(world, reloaded_at);
            log.send("Hello.");
            for body in context.briefing(&log.conversation()) {
                log.push(body);
            }
            let conversation = log.conversation();
            let sent = request(&conversation);
            prop_assert!(sent.starts_with(&before));
            prop_assert!(context.briefing(&conversation).is_empty());

            prop_assert_eq!(believed(&conversation, Topic::Notes), version(Topic::Notes, world.notes));
            prop_assert_eq!(believed(&conversation, Topic::Instructions), version(Topic::Instructions, at_reload.instructions));
            if world.linked && at_reload.linked {
                prop_assert_eq!(believed(&conversation, Topic::Soul), version(Topic::Soul, world.soul));
            }
            prop_assert!(at_reload.linked || !sent.concat().contains("Soul-"));
            prop_assert!(!sent.concat().contains("Bootstrap-"));
            prop_assert_eq!(sent.concat().matches("Today is Tuesday, 2030-01-01.").count(), 1);
            let differs = (world.linked, world.instructions) != (at_reload.linked, at_reload.instructions);
            prop_assert_eq!(context.is_reload_due(&conversation), differs);

            before = sent;
            log.reply(&[]);
            log.end();
        }
    }
}
