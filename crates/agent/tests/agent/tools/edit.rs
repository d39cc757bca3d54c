use futures::future::join_all;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{Project, call, saved_forms, toolbox_in, utf16};

fn edit(old: &str, new: &str) -> Value {
    json!({"path": "f", "old_string": old, "new_string": new})
}

async fn edited(file: impl AsRef<[u8]>, arguments: Value) -> Vec<u8> {
    let project = Project::new();
    project.put("f", file);
    project.ok("edit", arguments).await;
    project.get("f")
}

async fn refused(file: impl AsRef<[u8]>, arguments: Value, because: &str) {
    let project = Project::new();
    project.put("f", &file);
    project.refused("edit", arguments, because).await;
    assert_eq!(project.get("f"), file.as_ref());
}

#[tokio::test]
async fn a_file_keeps_the_form_that_it_was_saved_in() {
    for (before, after) in saved_forms("café\ntwo\nend").iter().zip(saved_forms("🚀\n1\n2\nend")) {
        assert_eq!(edited(before, edit("café\ntwo", "🚀\n1\n2")).await, after);
    }
}

#[tokio::test]
async fn new_lines_end_as_their_neighbours_do() {
    assert_eq!(edited("a\r\nb\nc\r\nd", edit("a\nb\nc\nd", "a\nb\nb2\nc\nd")).await, b"a\r\nb\nb2\r\nc\r\nd");
    assert_eq!(edited("a\nb\r\nc", edit("c", "c\nd")).await, b"a\nb\r\nc\r\nd");
    let everywhere = json!({"path": "f", "old_string": ";", "new_string": "\n", "replace_all": true});
    assert_eq!(edited("a;b;c\r\nd;e\n", everywhere).await, b"a\r\nb\r\nc\r\nd\ne\n");
}

#[tokio::test]
async fn line_ends_that_are_spelled_out_are_taken_as_typed() {
    let to_lf = json!({"path": "f", "old_string": "\r\n", "new_string": "\n", "replace_all": true});
    assert_eq!(edited("a\r\nb\r\n", to_lf).await, b"a\nb\n");
}

#[tokio::test]
async fn the_new_text_is_no_template() {
    assert_eq!(edited("<a.c>", edit("a.c", r"$& $1 \1 \n $$")).await, br"<$& $1 \1 \n $$>");
}

#[tokio::test]
async fn windows_1252_takes_ascii_edits_and_refuses_others_by_name() {
    assert_eq!(edited(b"caf\xe9 = 1", edit("= 1", "= 2")).await, b"caf\xe9 = 2");
    refused(b"caf\xe9 = 1", edit("café", "tea"), "Windows-1252").await;
    refused(b"caf\xe9 = 1", edit("1", "€"), "Windows-1252").await;
}

#[tokio::test]
async fn what_is_not_text_is_refused() {
    refused(b"a\0b\0", edit("a", "c"), "binary").await;
    refused(b"\xff\xfea\0\x00\xd8", edit("a", "c"), "damaged UTF-16").await;
    Project::new().refused("edit", edit("a", "b"), "no such file").await;
}

#[tokio::test]
async fn a_match_must_be_unique() {
    refused("x\na\na\na\n", edit("a", "b"), "occurs 3 times, first at line 2").await;
    refused("aaa", edit("aa", "b"), "occurs 2 times").await;
    refused("a", edit("", "b"), "empty").await;
    refused("a", edit("a", "a"), "the same").await;
}

#[tokio::test]
async fn a_near_miss_shows_the_nearest_lines() {
    let file = "fn one() {}\n\nfn two() {\n\tsay(“hello there”);\n}\n";
    refused(
        file,
        edit("fn two() {\n    say(\"hello there\");", ""),
        "3\tfn two() {\n4\t\tsay(“hello there”);",
    )
    .await;
    refused(file, edit("say(\"hallo there\");", ""), "lines:\n4\t\tsay(“hello there”);").await;
    refused(file, edit("unrelated", ""), "nor anything like it").await;
}

#[tokio::test]
async fn edits_apply_in_order_and_show_people_a_diff() {
    let project = Project::with(&[("f", "keep\none\n")]);
    project.ok("edit", edit("one", "two")).await;
    let output = project.call("edit", edit("two", "three")).await;
    assert_eq!(output.text, "Edited f at line 2.");
    assert_eq!(output.diff.unwrap(), "@@ -1,2 +1,2 @@\n keep\n-two\n+three\n");
}

#[tokio::test]
async fn chats_that_edit_one_file_at_once_lose_nothing() {
    let project = &Project::with(&[("f", "end")]);
    project.link("alias", "f");
    join_all((0..6).map(|chat| async move {
        let (tools, path) = (toolbox_in(project.top.path()), ["f", "alias"][chat % 2]);
        for line in 0..10 {
            let arguments =
                json!({"path": path, "old_string": "end", "new_string": format!("{chat} {line}\nend")});
            let output = tools.call(&call("edit", arguments), &|_| {}).await;
            assert!(!output.is_error, "{}", output.text);
        }
    }))
    .await;
    assert_eq!(String::from_utf8(project.get("f")).unwrap().lines().count(), 61);
}

fn text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..8).prop_map(|pieces| pieces.concat())
}

const IN_A_FILE: &[&str] = &["a", "b", " ", "\t", "é", "🚀", "\n", "\r\n", "\r\n", "$1", "\\"];
const TYPED: &[&str] = &["a", "b", " ", "é", "è", "\n", "\n", "$&", "\\"];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_byte_outside_the_edit_changes(
        (before, after) in (text(IN_A_FILE), text(IN_A_FILE)),
        (left, right) in (text(IN_A_FILE), text(IN_A_FILE)),
        new in text(TYPED),
        form in 0..4,
    ) {
        let save = |text: &str| match form {
            0 => text.into(),
            1 => format!("\u{feff}{text}").into(),
            2 => utf16(text, u16::to_le_bytes),
            _ => utf16(text, u16::to_be_bytes),
        };
        let lf = |text: &str| text.replace("\r\n", "\n");
        // The `#` occurs nowhere else, which makes the match unique.
        let old = format!("{left}#{right}");
        let file = save(&format!("{before}{old}{after}"));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let result = runtime.block_on(edited(file, edit(&lf(&old), &new)));

        let middle = result.strip_prefix(&save(&before)[..]).unwrap();
        let middle = middle.strip_suffix(&save(&after)[save("").len()..]).unwrap();
        let middle = [&save(""), middle].concat();
        prop_assert_eq!(lf(&encoding_rs::UTF_8.decode(&middle).0), new);
    }
}
