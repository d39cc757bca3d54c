use proptest::prelude::*;
use workstead_core::{
    event::Body,
    publish::{
        publish_path, reroot,
        screen::{self, Keys, Reason},
        transcript::{self, Said, Speaker, Transcript},
    },
};

use crate::log::Log;

const FOLDER: &str = "/srv/projects/my-app";

fn stored(typed: &str) -> String {
    publish_path(typed, FOLDER, "my-app").unwrap()
}

#[test]
fn whatever_is_typed_is_a_path_under_the_project() {
    for (typed, kept) in [
        ("/dist", "dist"),
        ("./dist/", "dist"),
        ("my-app/dist", "dist"),
        ("projects/my-app/dist", "dist"),
        ("/srv/projects/my-app/dist", "dist"),
        ("\u{feff} dist\\web\r\n", "dist/web"),
        ("../../etc", "etc"),
        ("/", ""),
        ("my-app", ""),
        ("./my-app/dist", "my-app/dist"),
        ("my-app-old/dist", "my-app-old/dist"),
        ("/srv/projects/my-app-old", "srv/projects/my-app-old"),
    ] {
        assert_eq!(stored(typed), kept, "{typed}");
    }
    assert!(publish_path("a\0b", FOLDER, "my-app").is_err());
}

#[test]
fn names_are_screened_in_any_case() {
    for (name, reason) in [
        (".ENV.production", Some(Reason::Environment)),
        ("prod.env", Some(Reason::Environment)),
        (".Git", Some(Reason::Git)),
        ("Server.PEM", Some(Reason::KeyName)),
        (".DS_Store", Some(Reason::Hidden)),
        ("..\\up", Some(Reason::Hidden)),
        ("a\\b", Some(Reason::OddName)),
        (".well-known", None),
        ("keyboard.js", None),
        ("environment.html", None),
    ] {
        assert_eq!(screen::by_name(name), reason, "{name}");
    }
    assert_eq!(screen::by_choice(".output/public"), None);
    assert_eq!(screen::by_choice("app/.git/objects"), Some(Reason::Git));
}

#[test]
fn keys_are_told_from_what_a_site_rightly_holds() {
    let hook = "https://chat.example.com/hooks/Zx81kQw0pLm42nBv";
    let keys =
        Keys::new(["production", "https://api.example.com/v1", "pässword(of the.database", hook]).unwrap();
    let (start, body) = (["-----BEGIN RSA", "PRIVATE KEY-----"].join(" "), "a1B2".repeat(12));
    for text in [
        format!("{start}\r\n{body}"),
        format!(r#"{{"private_key": "{start}\n{body}"}}"#),
        format!("key='sk-proj-{body}'"),
        format!("ghp_{body}"),
        format!("fetch('{hook}')"),
        "x=pässword(of the.database;".into(),
    ] {
        assert!(keys.are_in(text.as_bytes()), "{text}");
    }
    for text in [
        format!("if (pem.startsWith('{start}')) return"),
        format!("AIza{body} pk_live_{body} task-{body}"),
        ".sk-fading-circle-with-a-very-long-class-name-of-2-parts {}".into(),
        "mode='production'; fetch('https://api.example.com/v1')".into(),
    ] {
        assert!(!keys.are_in(text.as_bytes()), "{text}");
    }
}

#[test]
fn only_paths_of_a_sites_files_are_moved() {
    let text = br#"import "/app.js"; url(/bg.png); go('/about'); get("/no.js"); "//app.js"; a/app.js"#;
    let moved = reroot(text, "/at/", |path| ["app.js", "bg.png", "about"].contains(&path));
    assert_eq!(
        String::from_utf8_lossy(&moved),
        r#"import "/at/app.js"; url(/at/bg.png); go('/about'); get("/no.js"); "//app.js"; a/app.js"#
    );
}

#[test]
fn a_transcript_has_what_stands_and_no_call() {
    let mut log = Log::default();
    log.send("Edited away");
    log.push(Body::Rewound { to: 1 });
    log.send("Hello");
    log.step("cat MEMORY.md", "Private", false);
    let said = Transcript::of(&log.events, str::to_uppercase).messages;
    assert_eq!(said.iter().map(|said| said.text.as_str()).collect::<Vec<_>>(), ["HELLO", "SAID."]);
}

#[test]
fn a_title_holds_no_part_of_a_key() {
    let (key, mut log) = ("a1B2".repeat(30), Log::default());
    log.send(&format!("Try {key}"));
    let cut = workstead_core::name::title(&format!("Try {key}")).unwrap();
    let title = |title: &str| transcript::title(title, &log.events, |text| text.replace(&key, "[masked]"));
    assert_eq!(title(&format!("{cut} (fork)")), "Try [masked] (fork)");
    assert_eq!(title("Renamed"), "Renamed");
}

fn page(text: &str) -> String {
    let said = |role| Said { role, text: text.into(), at: jiff::Timestamp::UNIX_EPOCH };
    Transcript { messages: [Speaker::User, Speaker::Assistant].map(said).into(), ..Transcript::default() }
        .page(text)
}

#[test]
fn an_answer_is_drawn_from_its_markdown() {
    let page = page("**Bold** ![cat](https://example.com/cat.png) [x](javascript:go)");
    assert!(page.contains(r#"<strong>Bold</strong> <a href="https://example.com/cat.png">cat</a> x</p>"#));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_stored_path_stays_inside_and_can_be_given_back(typed in r"(my-app|dist|srv|\.|\.\.|/|\\|é){0,12}") {
        let kept = stored(&typed);
        prop_assert!(kept.is_empty() || kept.split('/').all(|name| !["", ".", ".."].contains(&name)));
        prop_assert_eq!(stored(&format!("./{kept}")), kept);
    }

    #[test]
    fn no_text_makes_a_page_run_or_load(
        text in r#"(<script>|<img src=x>|</title>|!|\[a\]|\(javascript:x\)|\(https://x\)|\[|\]|<javascript:x>|```|"|\n| ){0,16}"#,
    ) {
        let page = page(&text);
        prop_assert!(["<script", "<img", "href=\"javascript"].iter().all(|part| !page.contains(part)));
        prop_assert_eq!(page.matches("</title>").count(), 1);
        prop_assert_eq!(page.matches("<a ").count(), page.matches("</a>").count());
    }
}
