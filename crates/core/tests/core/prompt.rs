use proptest::prelude::*;
use workstead_core::prompt::{self, Instructions, Setting};

fn for_project(description: &str, instructions: &str) -> String {
    let instructions = Some(Instructions { text: instructions, truncated: false });
    prompt::system(Setting::Project { name: "Demo", description, folder: "/code", instructions })
}

#[test]
fn the_project_comes_first_then_the_stance_then_the_instructions() {
    let text = for_project("", "Use Vec<T> and <b>bold</b>.");
    assert!(text.starts_with(
        "<project_context>\nName: Demo\nWorking directory: /code\n</project_context>\n\nYou are"
    ));
    assert!(text.ends_with("<instructions>\nUse Vec<T> and <b>bold</b>.\n</instructions>"));
    assert!(!for_project("", " \n").contains("<instructions>"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn text_can_neither_close_a_tag_nor_open_one(text in "(<|/|>| |project_context|INSTRUCTIONS|instructions|x){1,12}") {
        let prompt = for_project(&text, &format!("x{text}")).to_lowercase().replace(' ', "");
        for tag in ["<project_context>", "</project_context>", "<instructions>", "</instructions>"] {
            prop_assert_eq!(prompt.matches(tag).count(), 1);
        }
    }
}
