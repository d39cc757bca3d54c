use proptest::prelude::*;
use workstead_core::name::{self, Name, NameError};

fn slug(name: &str) -> Result<String, NameError> {
    Name::parse(name).map(|name| name.slug)
}

#[test]
fn a_path_has_blanks_only_inside() {
    assert_eq!(name::inner_path(" my docs/a b/ "), Ok("my docs/a b".into()));
    for typed in ["docs /", "./ ../a"] {
        assert_eq!(name::inner_path(typed), Err(NameError::Path(typed.into())));
    }
}

#[test]
fn names_become_slugs() {
    for (name, expected) in [
        ("Cool Project", "cool-project"),
        ("My App (v2)", "my-app-v2"),
        ("日本語", "ri-ben-yu"),
        ("Ünï", "uni"),
        ("U\u{308}ni\u{308}", "uni"),
        ("🚀", "rocket"),
        ("../etc", "etc"),
    ] {
        assert_eq!(slug(name).as_deref(), Ok(expected));
    }
}

#[test]
fn a_refused_name_gets_its_cause() {
    assert_eq!(slug(" HOME "), Err(NameError::Reserved));
    assert_eq!(slug(".."), Err(NameError::NoLetters));
    assert_eq!(slug(" "), Err(NameError::Empty("name")));
    assert_eq!(slug("a\nb"), Err(NameError::Control("name")));
    assert_eq!(slug(&"a".repeat(300)), Err(NameError::TooLong("name", 100)));
}

#[test]
fn a_title_is_the_first_line_shortened_at_a_word() {
    assert_eq!(name::title("\u{feff}\r\n  Plan  the launch\r\nin detail").unwrap(), "Plan the launch");
    assert_eq!(name::title(&"word ".repeat(40)).unwrap(), format!("{}word…", "word ".repeat(11)));
    assert_eq!(name::title(&"字".repeat(90)).unwrap(), format!("{}…", "字".repeat(60)));
    assert_eq!(name::title(" \n\t"), None);
}

#[test]
fn a_models_name_may_hold_slashes() {
    assert_eq!(name::split_model("openrouter/maker/model"), Ok(("openrouter", "maker/model")));
    assert!(["model", "/model", "provider/"].iter().all(|typed| name::split_model(typed).is_err()));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_slug_is_one_plain_folder_name_and_its_own_slug(typed in ".{0,120}") {
        if let Ok(slug) = slug(&typed) {
            prop_assert!((1..=64).contains(&slug.len()));
            prop_assert!(slug.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')));
            prop_assert_eq!(name::slug(&slug), slug);
        }
    }

    #[test]
    fn any_wish_gives_names_with_different_slugs(wish in "(?s).{0,120}") {
        let slugs: std::collections::HashSet<_> = Name::like(&wish).skip(1).take(12).map(|name| name.slug).collect();
        prop_assert_eq!(slugs.len(), 12);
    }

    #[test]
    fn a_made_title_is_one_that_could_be_typed(message in "(?s).{0,400}") {
        if let Some(title) = name::title(&message) {
            prop_assert!(name::line("title", &title, name::MAX_TITLE_CHARS).is_ok());
        }
    }

    #[test]
    fn a_file_name_is_never_a_path(typed in r"[a./\\ ]{0,6}") {
        if let Ok(name) = name::file_name(&typed) {
            let parts: Vec<_> = std::path::Path::new(name).components().collect();
            prop_assert_eq!(parts, [std::path::Component::Normal(name.as_ref())]);
        }
    }
}
