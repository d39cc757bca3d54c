use proptest::prelude::*;
use workstead_core::{
    piece::{HOME_FILES, NOTES, Piece, Topic},
    prompt,
};

fn system(pieces: &[(Topic, &str)]) -> String {
    prompt::system(&pieces.iter().map(|(topic, text)| Piece::new(*topic, "file", *text)).collect::<Vec<_>>())
}

#[test]
fn the_projects_block_opens_the_prompt_and_holds_its_notes() {
    let text = system(&[
        (Topic::Project, "Name: Demo"),
        (Topic::Notes, "Use Vec<T>."),
        (Topic::Stance, "Work well."),
    ]);
    assert_eq!(
        text,
        "<project_context>\nName: Demo\n<notes source=\"file\">\nUse Vec<T>.\n</notes>\n</project_context>\n\nWork well."
    );
    assert_eq!(system(&[(Topic::Stance, "Work well.")]), "Work well.");
}

#[test]
fn a_file_is_cut_only_past_its_cap() {
    let index = HOME_FILES.into_iter().find(|file| file.topic == Topic::Memory).unwrap();
    let (full, over) =
        (index.piece("", &"line\n".repeat(200)).unwrap(), index.piece("", &"line\n".repeat(201)).unwrap());
    assert_eq!((&full.text, full.cut), (&over.text, None));
    assert!(over.cut.unwrap().contains("200 lines"));
    assert_eq!(NOTES.piece("", &"é".repeat(8_000)).unwrap().cut, None);
    assert_eq!(NOTES.piece("", &"é".repeat(8_001)).unwrap().text, "é".repeat(8_000));
    assert_eq!(NOTES.piece("", " \n"), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn text_can_neither_close_a_tag_nor_open_one(text in "(<|/|>| |project_context|SOUL|soul|notes|note|x){1,12}") {
        let note = prompt::note(&Piece::new(Topic::Date, "clock", &text));
        let all = system(&[(Topic::Project, &text), (Topic::Notes, &text), (Topic::Soul, &text)]) + &note;
        let all = all.to_lowercase().replace(' ', "");
        for tag in ["<project_context>", "</project_context>", "</notes>", "</soul>", "<note>", "</note>"] {
            prop_assert_eq!(all.matches(tag).count(), 1);
        }
    }
}
