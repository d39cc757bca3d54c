//! Each parser refuses damaged input, or gives what the code after it counts on.

use std::io::{Cursor, Read};

use jiff::Timestamp;
use proptest::{prelude::*, sample::select};
use serde_json::Value;
use workstead_core::{
    archive,
    connector::{ConnectorTool, paste},
    host::HostPattern,
    import::{Listing, Records, Source, Transcript, detect},
    member,
    memory::text::{mask_shapes, visible},
    name, notice, playbook,
    process::{ProcessFile, TEMPLATES},
    publish::publish_path,
    schedule::Timing,
    search,
    skill::Manifest,
};

use crate::mutate::text;

const SKILLS: [&str; 3] = [
    "---\nname: notes\ndescription: Use when: asked\ndisable-model-invocation: true\n---\nText",
    "---\nname: \"Two words\"\ndescription: >-\n  Folded\n  text\nmetadata: {a: [1, 2]}\n---\n",
    "\n---\ndescription: 'It''s quoted'\n---\n# Title\n---\n",
];
const PASTES: [&str; 4] = [
    r#"{"mcpServers": {"a": {"command": "npx", "args": ["-y", "a@1", "--token=abc"], "env": {"KEY": "b c"}},}} // A"#,
    r#""a": {"url": "https://me:pw@a.example/mcp?apiKey=abc", "headers": {"Authorization": "Bearer ${T}"}}"#,
    "claude mcp add a -t http -H 'X-Key: abc' -e A=b https://a.example/mcp",
    "KEY=abc npx -y mcp-remote \"https://a.example/mcp\"",
];
const SCHEMA: &str = r##"{"type": "object", "required": ["a b"], "$defs": {"n": {"items": {"$ref": "#/$defs/n"}}},
    "properties": {"a b": {"$ref": "#/$defs/n"}, "c": {"anyOf": [{"const": 1}, {"type": ["array", "null"]}]}}}"##;
const CHATS: [&str; 2] = [
    r#"[{"id": "c", "title": "A", "create_time": 1700000000.5, "current_node": "b", "mapping": {
    "a": {"message": {"author": {"role": "user"}, "create_time": 1700000001, "content": {"parts": ["Where?"]}}},
    "b": {"parent": "a", "message": {"author": {"role": "assistant"}, "create_time": "1700000002000",
    "content": {"parts": ["\ue200entity\ue202[\"city\",\"Oslo\"]\ue201 \ud83d\ude00"]}}}}}]"#,
    r#"[{"uuid": "c", "name": "A", "created_at": "2025-01-01T00:00:00Z", "chat_messages": [
    {"uuid": "a", "sender": "human", "text": "Code?", "created_at": "2025-01-01T00:00:01"},
    {"uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "content": [{"text": "Here:"},
    {"type": "tool_use", "name": "artifacts", "input": {"language": "rust", "content": "fn a() {}"}}]}]}]"#,
];
/// The one file that is read, and the names beside it.
const SOURCES: [(&str, &str, &[&str]); 4] = [
    ("projects/projects.json", r#"[{"name": "A b", "folder": "a", "publish": "a/dist"}]"#, &["projects/a/x"]),
    (
        "projects/a/config.json",
        r#"{"name": "A", "description": "B", "details": "C"}"#,
        &["projects/a/assets/x"],
    ),
    ("projects.json", r#"[{"name": "A", "docs": [{"filename": "a.pdf", "content": "B"}]}]"#, &[]),
    ("memories.json", r#"[{"memory_files": [{"path": "/topics/a.md", "content": "B"}]}]"#, &[]),
];
const TYPED: [&str; 7] = [
    "/projects/site/dist/../out",
    "docs/a b/plan.md",
    "https://*.Example.com:8080/path",
    "[::ffff:10.0.0.5]:80",
    "Ada.L@example.com",
    "C++ and 预算: \"foo-bar\" AND Straße",
    "The password = 'hunter2-hunter2', at pg://me:secret1@db/app",
];

fn timings() -> impl Strategy<Value = Timing> {
    let cron =
        text(&["30 2 * * mon-fri", "*/15 0-23/2 L * *", "0 9 15W jan,jul 5#3", "0 0 29 2 5L", "@daily"]);
    let at =
        text(&["2030-03-31 02:30", "9999-12-30T21:59:59Z", "-009999-01-03T00:00", "2030-01-31T09:00+01:00"]);
    let timing = prop_oneof![
        cron.prop_map(|cron| Timing { cron: Some(cron), ..Timing::default() }),
        at.prop_map(|at| Timing { at: Some(at), ..Timing::default() }),
    ];
    (timing, select(&["UTC", "Europe/Berlin", "Pacific/Apia", "Australia/Lord_Howe"]))
        .prop_map(|(timing, zone)| Timing { time_zone: zone.into(), ..timing })
}

fn is_inside(path: &str) -> bool {
    path.split('/').all(|name| !["", ".", ".."].contains(&name)) && !path.contains('\0')
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_process_file_that_is_read_can_be_written_and_read_again(yaml in text(&TEMPLATES.map(|it| it.text))) {
        if let Ok(file) = archive::process(&yaml) && !file.steps.is_empty() {
            prop_assert_eq!(ProcessFile::from_yaml(&file.to_yaml().unwrap()).unwrap(), file);
        }
    }

    #[test]
    fn so_can_a_playbook(yaml in text(&["- title: Plan\n  why: \"A: b\"\n  how: |\n    One\n      two\n- title: Do\n"])) {
        if let Ok(stages) = playbook::from_yaml(&yaml).and_then(|stages| playbook::checked(&stages)) {
            prop_assert_eq!(playbook::checked(&playbook::from_yaml(&playbook::to_yaml(&stages)).unwrap()).unwrap(), stages);
        }
    }

    #[test]
    fn a_skill_has_a_plain_name_or_a_fault_on_one_of_its_lines(text in text(&SKILLS)) {
        let text = text.replace('\r', "\n");
        match Manifest::parse("a/SKILL.md", &text) {
            Ok(skill) => {
                prop_assert!(is_inside(&skill.name) && !skill.name.contains('/'));
                prop_assert!(!skill.description.contains(char::is_control));
            }
            Err(broken) => prop_assert!((1..=text.split('\n').count()).contains(&broken.line.unwrap())),
        }
    }

    #[test]
    fn a_timing_that_is_taken_stays_as_it_is_and_only_goes_forward(
        timing in timings(),
        after in select(vec![Timestamp::MIN, Timestamp::UNIX_EPOCH, Timestamp::constant(1_900_000_000, 1), Timestamp::MAX]),
    ) {
        if let Ok(timing) = timing.checked() {
            prop_assert_eq!(timing.checked(), Ok(timing.clone()));
            let calendar = timing.calendar().unwrap();
            prop_assert!(calendar.words().contains(&timing.time_zone));
            prop_assert!([after].into_iter().chain(calendar.times(after).take(3)).is_sorted_by(|a, b| a < b));
        }
    }

    #[test]
    fn what_is_lifted_from_a_pasted_server_fits_back(pasted in text(&PASTES)) {
        for (_, mut server) in paste::parse(&pasted).unwrap_or_default() {
            let (pasted, secrets) = (server.clone(), server.lift_secrets());
            if pasted.placeholders().is_empty()
                && let Ok(filled) = server.filled("", |name| secrets.get(name).map(String::as_str))
                && let Ok(plain) = pasted.filled("", |_| None)
            {
                prop_assert_eq!(filled, plain);
            }
        }
    }

    #[test]
    fn a_connectors_schema_is_an_object_that_requires_only_what_it_has(schema in text(&[SCHEMA])) {
        if let Ok(schema) = serde_json::from_str::<Value>(&schema) {
            let schema = ConnectorTool::new("a", "b", "", &schema, false).parameters;
            prop_assert_eq!(&schema["type"], "object");
            for name in schema["required"].as_array().into_iter().flatten() {
                prop_assert!(schema["properties"][name.as_str().unwrap()].is_object());
            }
        }
    }

    #[test]
    fn an_imported_chat_has_a_title_and_runs_forward(file in text(&CHATS)) {
        for record in Records::new(file.as_bytes()).flatten() {
            for source in [Source::ChatGpt, Source::Claude] {
                let chat = Transcript::read(source, &record);
                prop_assert_eq!(name::line("title", &chat.title, name::MAX_TITLE_CHARS), Ok(&*chat.title));
                let times = chat.exchanges.iter().flat_map(|it| [Some(it.at), it.answer.as_ref().map(|it| it.at)]);
                prop_assert!(times.flatten().chain([chat.updated_at]).is_sorted());
            }
        }
    }

    #[test]
    fn an_import_plans_no_path_that_leads_out(
        (path, beside, file) in select(&SOURCES).prop_flat_map(|(path, file, beside)| (Just(path), Just(beside), text(&[file]))),
    ) {
        let mut listing = Listing::default();
        for path in beside.iter().chain([&path]) {
            listing.add_file(path);
        }
        let open = |wanted: &str| {
            let file = (wanted == path).then(|| file.clone()).ok_or("there is none")?;
            Ok(Box::new(Cursor::new(file)) as Box<dyn Read>)
        };
        if let Ok(plan) = detect(&listing, &open).and_then(|found| found.plan(listing, &open)) {
            let of_projects = plan.projects.iter().flat_map(|it| [&it.files, &it.kept, &it.assets]);
            for file in of_projects.chain(plan.homes.iter().map(|home| &home.files)).flatten() {
                prop_assert!(is_inside(&file.path), "{}", file.path);
            }
            prop_assert!(plan.projects.iter().all(|it| it.publish.is_empty() || is_inside(&it.publish)));
        }
    }

    #[test]
    fn what_is_typed_and_taken_is_taken_again_as_it_is(typed in text(&TYPED)) {
        if let Ok(path) = name::inner_path(&typed) {
            prop_assert!(is_inside(&path));
            prop_assert_eq!(name::inner_path(&path), Ok(path));
        }
        if let Ok(path) = publish_path(&typed, "/projects/site", "site") {
            prop_assert!(path.is_empty() || is_inside(&path));
        }
        if let Ok(host) = typed.parse::<HostPattern>() {
            prop_assert_eq!(host.to_string().parse(), Ok(host));
        }
        if let Ok(email) = member::email(&typed) {
            prop_assert_eq!(member::email(&email).ok(), Some(email));
        }
    }

    #[test]
    fn any_text_is_found_masked_and_cut(typed in text(&TYPED), max_chars in 1..40_usize) {
        let (terms, query) = (search::terms(&typed), search::query(&typed));
        prop_assert!(query.iter().all(|term| terms.split(' ').any(|it| it == term)), "{query:?} in {terms}");
        prop_assert!(!search::snippet(&typed, &query).contains('\n'));
        prop_assert!(!visible(&mask_shapes(&typed)).contains(['\0', '\x1b']));
        prop_assert!(notice::line(&typed, max_chars).chars().count() <= max_chars);
    }
}
