use proptest::prelude::*;
use workstead_core::search::{query, snippet, terms};

fn finds(text: &str, typed: &str) -> bool {
    let terms = terms(text);
    query(typed).iter().all(|wanted| terms.split(' ').any(|term| term == wanted))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_text_is_found_by_each_of_its_words(words in prop::collection::vec("\\PC{1,8}", 1..8)) {
        let text = words.join(" ");
        for word in &words {
            prop_assert!(finds(&text, word));
        }
    }

    #[test]
    fn text_with_no_spaces_is_found_by_any_stretch(before in "[一-龥ぁ-ん]{0,6}", part in "[一-龥ぁ-ん]{1,5}", after in "[一-龥a-z]{0,6}") {
        let text = [before, part.clone(), after].concat();
        prop_assert!(finds(&text, &part));
    }

    #[test]
    fn no_term_holds_what_a_database_would_read_as_syntax(typed in "(?s).{0,60}") {
        for term in query(&typed) {
            prop_assert!(!term.is_empty());
            prop_assert!(term.chars().all(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || "+#".contains(c)));
        }
    }

    #[test]
    fn a_snippet_is_one_short_line(text in "(?s).{0,600}", typed in ".{0,4}") {
        let snippet = snippet(&text, &query(&typed));
        prop_assert!(snippet.chars().count() <= 182 && !snippet.contains('\n'));
    }
}
