use std::collections::BTreeSet;

use jiff::Timestamp;
use proptest::prelude::*;
use uuid::Uuid;
use workstead_core::{
    compaction::{Keep, Plan},
    event::{Body, ToolResult},
    id::{ChatId, EntryId, ProjectId, RunId, UserId},
    memory::{
        EntryAuthor::{self, Agent, Person},
        EntryRecord, Retirement, RunLink, Scope, note,
        selection::{Transcript, is_trivial, picks},
        text::{all_cues, fitting_cues, mask_shapes, visible},
        undo::reversal,
    },
    run::RunStatus,
    turn::Content,
};

use crate::{log::Log, seeded};

fn link(run: u8) -> RunLink {
    RunLink { chat_id: ChatId(Uuid::nil()), run_id: RunId(Uuid::from_u128(run.into())) }
}

/// Its number is its id, its text and its time.
fn entry(number: usize, author: EntryAuthor) -> EntryRecord {
    EntryRecord {
        id: EntryId(Uuid::from_u128(number as u128)),
        scope: Scope::Project(ProjectId(Uuid::nil())),
        text: number.to_string(),
        cues: String::new(),
        later_cues: String::new(),
        author,
        user: UserId(Uuid::nil()),
        agent: String::new(),
        run: None,
        original: None,
        created_at: Timestamp::from_second(number.try_into().unwrap()).unwrap(),
        retirement: None,
    }
}

fn retired_by(run: u8, is_undo: bool) -> Retirement {
    Retirement { by: None, run: Some(link(run)), is_undo, at: Timestamp::UNIX_EPOCH }
}

fn live(entries: &[EntryRecord]) -> Vec<String> {
    let mut texts: Vec<_> =
        entries.iter().filter(|it| it.retirement.is_none()).map(|it| it.text.clone()).collect();
    texts.sort();
    texts
}

/// Each step adds an entry, and may retire the one at a place.
fn play(entries: &mut Vec<EntryRecord>, run: u8, steps: &[Option<usize>]) {
    for retires in steps {
        if let Some(old) = retires.and_then(|at| entries.get_mut(at)) {
            old.retirement.get_or_insert(retired_by(run, false));
        }
        entries.push(EntryRecord { run: Some(link(run)), ..entry(entries.len(), Agent) });
    }
}

fn take_back(entries: &mut Vec<EntryRecord>, undone: &mut BTreeSet<RunId>, run: u8, redo: bool) {
    undone.remove(&link(run).run_id);
    undone.extend((!redo).then_some(link(run).run_id));
    let before = entries.clone();
    let reversal = reversal(&before, undone);
    for entry in entries.iter_mut().filter(|entry| reversal.retire.contains(&&**entry)) {
        entry.retirement = Some(retired_by(run, true));
    }
    for old in reversal.add_anew {
        let (text, original) = (old.text.clone(), old.original.or(Some(old.id)));
        entries.push(EntryRecord { text, original, run: old.run, ..entry(entries.len(), Agent) });
    }
}

fn author() -> impl Strategy<Value = EntryAuthor> {
    prop_oneof![Just(Person), Just(Agent)]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn only_a_later_entry_of_a_person_in_the_same_memory_retires_a_persons(
        at in 0..4usize,
        successor in prop::option::of((0..4usize, author(), any::<bool>())),
    ) {
        let new = successor.map(|(at, author, is_elsewhere)| {
            let new = entry(at, author);
            EntryRecord { scope: if is_elsewhere { Scope::Personal(new.user) } else { new.scope }, ..new }
        });
        let is_later_decision = matches!(successor, Some((later, Person, false)) if later > at);
        prop_assert_eq!(entry(at, Person).check_retirement(new.as_ref()).is_ok(), is_later_decision);
        let is_elsewhere = matches!(successor, Some((.., true)));
        prop_assert_eq!(entry(at, Agent).check_retirement(new.as_ref()).is_err(), is_elsewhere);
        let retired = EntryRecord { retirement: Some(retired_by(0, false)), ..entry(at, Agent) };
        prop_assert!(retired.check_retirement(new.as_ref()).is_err());
    }

    #[test]
    fn undoing_runs_in_turn_passes_through_every_earlier_state_and_redoing_returns(
        runs in prop::collection::vec(prop::collection::vec(prop::option::of(0..12usize), 0..5), 1..5),
    ) {
        let (mut entries, mut states) = (Vec::<EntryRecord>::new(), vec![Vec::new()]);
        for (run, steps) in (0..).zip(&runs) {
            play(&mut entries, run, steps);
            states.push(live(&entries));
        }
        let (all, mut undone) = (0..u8::try_from(runs.len()).unwrap(), BTreeSet::new());
        for _ in 0..2 {
            for run in all.clone().rev() {
                take_back(&mut entries, &mut undone, run, false);
                take_back(&mut entries, &mut undone, run, false);
                prop_assert_eq!(&live(&entries), &states[usize::from(run)]);
            }
            for run in all.clone() {
                take_back(&mut entries, &mut undone, run, true);
                prop_assert_eq!(&live(&entries), &states[usize::from(run) + 1]);
            }
        }
    }

    #[test]
    fn in_any_order_of_undos_nothing_of_an_undone_run_is_live_and_redoing_all_returns(
        runs in prop::collection::vec(prop::collection::vec(prop::option::of(0..8usize), 1..4), 4),
        moves in prop::collection::vec((0..4u8, any::<bool>()), 0..12),
    ) {
        let (mut entries, mut undone) = (Vec::new(), BTreeSet::new());
        (0..).zip(&runs).for_each(|(run, steps)| play(&mut entries, run, steps));
        let at_first = live(&entries);
        for (run, redo) in moves.into_iter().chain((0..4).rev().map(|run| (run, true))) {
            take_back(&mut entries, &mut undone, run, redo);
            let mut live = entries.iter().filter(|it| it.retirement.is_none());
            prop_assert!(live.all(|it| !undone.contains(&it.run.unwrap().run_id)));
        }
        prop_assert_eq!(live(&entries), at_first);
    }

    #[test]
    fn no_text_adds_an_entry_to_a_note_or_takes_it_past_its_cap(
        texts in prop::collection::vec(r#"(\PC{0,300}|\n|\{"id":"0{32}"\}|\{"retired":"0{31}1"\}){1,6}"#, 1..12),
    ) {
        let found: Vec<_> = (1..).zip(texts).map(|(n, text)| EntryRecord { text, ..entry(n, Agent) }).collect();
        let note = note::note("Memory", &found, &BTreeSet::new(), &[]).unwrap();
        prop_assert!((note.text.len() - note::CAUTION.len()) as u64 <= 4 * note::MAX_NOTE_TOKENS + 12);
        let (mut log, lines) = (Log::default(), note.text.lines().count());
        log.push(Body::Note(note));
        let told = note::told(&log.conversation());
        prop_assert!(told.len() == lines - 1 && told.contains(&found[0].id));
        prop_assert!(told.iter().all(|id| found.iter().any(|entry| entry.id == *id)));
    }
}

#[test]
fn common_shapes_of_secrets_are_masked_and_prose_is_not() {
    let filler = "a1B2".repeat(9);
    for prefix in
        ["sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "hf_", "npm_", "wst_"]
    {
        assert_eq!(mask_shapes(&format!("用{prefix}{filler}, then.")), "用[masked], then.");
    }
    for (text, masked) in [
        (format!("AKIA{}", "Z".repeat(16)), "[masked]"),
        (format!("eyJ{filler}.eyJ{filler}.{filler} ok"), "[masked] ok"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- ok".into(), "[masked] ok"),
        ("redis://:p@ss@host:6379/0".into(), "redis://:[masked]@host:6379/0"),
        (format!("Authorization: Bearer {filler}"), "Authorization: Bearer [masked]"),
        ("DB_PASSWORD=correcthorse make".into(), "DB_PASSWORD=[masked] make"),
        (r#"{"apiKey": "abc123def"}"#.into(), r#"{"apiKey": "[masked]"}"#),
        ("The password is hunter22.".into(), "The password is [masked]."),
    ] {
        assert_eq!(mask_shapes(&text), masked);
    }
    for prose in [
        "The token is refreshed hourly; the password: unchanged.",
        "Set TOKEN=$GITHUB_TOKEN and max_tokens=100000.",
        "See http://localhost:3000/a@b, git@host:repo and task-management-with-a-long-name.",
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b uses npm_config_registry_for_tests.",
    ] {
        assert_eq!(mask_shapes(prose), prose);
    }
}

#[test]
fn pasted_text_keeps_what_can_be_seen() {
    let coloured = "\x1b[1;32mok\x1b(B\x1b[m \x1b]8;;http://a\x1b\\link\x1b]8;;\x07 [32m\x1b] stays";
    assert_eq!(visible(coloured), "ok link [32m] stays");
    assert_eq!(visible("\u{feff} a\r\nb\rc\td\0\u{1b}\u{202e}\u{e0041} 👩‍💻 می‌شود\n"), "a\nb\nc d 👩‍💻 می‌شود");
}

#[test]
fn a_run_is_trivial_unless_it_shows_a_choice_or_an_obstacle() {
    let trivial = |message: &str, then: &dyn Fn(&mut Log), status| {
        let mut log = Log::default();
        log.send(message);
        log.reply(&["ls"]);
        then(&mut log);
        is_trivial(&log.events, status)
    };
    let result = |is_error| {
        move |log: &mut Log| log.push(Body::Result(ToolResult { is_error, ..ToolResult::default() }))
    };
    assert!(trivial("List the mustard", &result(false), RunStatus::Done));
    assert!(!trivial("List them", &result(true), RunStatus::Failed));
    assert!(trivial("List them", &result(true), RunStatus::Stopped));
    assert!(!trivial("Don’t list them", &result(false), RunStatus::Done));
    for choice in [
        "Wir nehmen ab jetzt IMMER pnpm.",
        "¡Nunca uses tabs!",
        "Мы решили: синий",
        "以后发票用蓝色",
        "必ずpnpmを使う",
    ] {
        assert!(!trivial(choice, &result(false), RunStatus::Done), "{choice}");
    }
    for errand in
        ["Wie viele Zimmer gibt es?", "Muestra los archivos", "Покажи файлы", "列出文件", "en de fr *"]
    {
        assert!(trivial(errand, &result(false), RunStatus::Done), "{errand}");
    }
    assert!(!trivial(&"预算".repeat(40), &result(false), RunStatus::Done));
    assert!(!trivial("List them", &|log| log.send("No, those"), RunStatus::Done));
    assert!(!trivial("List them", &|log| (0..2).for_each(|_| log.reply(&[])), RunStatus::Done));
}

#[test]
fn a_long_run_is_cut_to_its_start_and_end() {
    let mut log = Log::default();
    for n in 0..300 {
        log.send(&format!("Message {n} {}", "é".repeat(500)));
    }
    let question = Transcript::new(&log.events, str::to_owned).question(&[]);
    assert!(question.len() < 36_000 && question.contains("Message 0 ") && question.contains("Message 299 "));
}

#[test]
fn only_a_list_of_picks_selects_anything() {
    for answer in
        ["", "Nothing.", "] [", "[1, \"a\", [], {\"text\": 5}]", r#"[{"text": "Cut"#, r#"[{"retires": "x"}]"#]
    {
        assert_eq!(picks(answer), [], "{answer}");
    }
    let found =
        picks("<think>[hm]</think>Here:\n```json\n[7, {\"text\": \"A [b]\", \"cues\": [\"c\", \"d\"]}]\n```");
    assert_eq!((found.len(), found[0].text.as_deref()), (1, Some("A [b]")));
    assert_eq!(found[0].cues, Some(vec!["c".into(), "d".into()]));
}

#[test]
fn cues_that_do_not_fit_are_dropped_or_refused() {
    assert_eq!(all_cues(" a,, b c\nd ").unwrap(), "a, b c, d");
    for (cues, kept) in [(format!("{}, a", "é".repeat(61)), 1), ("a,".repeat(13), 12)] {
        assert_eq!(fitting_cues(&cues), vec!["a"; kept].join(", "));
        assert!(all_cues(&cues).is_err());
    }
}

#[test]
fn a_summary_is_made_without_the_entries_that_the_agent_found() {
    let mut log = Log::default();
    log.send("Go");
    log.reply(&[""]);
    let Some(Body::Reply(reply)) = log.events.last_mut().map(|event| &mut event.body) else { panic!() };
    let Content::Call(call) = &mut reply.parts[1].content else { panic!() };
    call.name = "recall".into();
    let call = call.clone();
    log.answer(&call, "porridge", false);
    log.step("ls", "toast", false);
    let transcript = Plan::new(&log.conversation(), Keep::Request).unwrap().transcript(1000);
    assert!(transcript.contains("toast") && !transcript.contains("porridge"), "{transcript}");
}
