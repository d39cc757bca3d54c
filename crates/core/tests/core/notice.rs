use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use uuid::Uuid;
use workstead_core::{
    member::{Member, Role},
    notice::{
        Recipients,
        channel::{BURST, MAX_ATTEMPTS, PACE, Pace},
        excerpt,
        message::Message,
    },
};

const LINK: &str = "https://work.example.com/inbox";

fn role() -> impl Strategy<Value = Role> {
    prop::sample::select(&[Role::Viewer, Role::Member, Role::Admin, Role::Owner][..])
}

fn markup() -> impl Strategy<Value = String> {
    let pieces =
        "<!channel>|<@U1>|@here|<https://a.example\\|b>|\\[a\\]\\(https://a.example\\)|&lt;|\r\n|\u{0}|😀|.";
    prop::string::string_regex(&format!("({pieces}){{0,400}}")).unwrap()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn someone_who_can_act_is_told_whenever_there_is_one(
        roles in prop::collection::vec(role(), 0..6),
        named in prop::collection::vec(0..8_u128, 0..3),
        least in prop::option::of(role()),
    ) {
        let id = |number| Uuid::from_u128(number).into();
        let present: Vec<_> = (0..).zip(roles).map(|(n, role)| Member::new(id(n), Uuid::nil().into(), None, role)).collect();
        let to = Recipients { people: named.into_iter().map(id).collect(), role: least };
        let able = || present.iter().filter(|member| member.role != Role::Viewer);
        let told = to.among(&present);
        prop_assert_eq!(told.is_empty(), able().count() == 0);
        prop_assert!(told.iter().all(|user| able().any(|member| member.id == *user)));
        let meant: Vec<_> = able().filter(|it| to.include(it.id, it.role)).map(|it| it.id).collect();
        prop_assert!(meant.is_empty() || meant == told);
    }

    #[test]
    fn no_text_becomes_a_mention_a_link_or_a_header(title in markup(), text in markup()) {
        let message = Message::new(&title, &text, LINK.into());
        prop_assert!(!message.title().contains(char::is_control));
        let slack = message.slack();
        let theirs = slack["text"].as_str().unwrap().strip_suffix(&format!("<{LINK}|Open it in Workstead>")).unwrap();
        for active in ["<", ">", "@here", "](", "://"] {
            prop_assert!(!theirs.contains(active), "{active} is in {theirs}");
        }
        let email = message.email();
        let unquoted: Vec<_> = email.lines().filter(|line| !line.is_empty() && !line.starts_with('>')).collect();
        prop_assert_eq!(unquoted, [format!("Open it in Workstead: {LINK}")]);
    }

    #[test]
    fn a_channel_is_sent_a_burst_and_then_keeps_its_pace(gaps in prop::collection::vec(0..900_i64, 1..200)) {
        let (start, mut pace, mut sent) = (Timestamp::from_second(1_800_000_000).unwrap(), Pace::default(), 0);
        let mut now = start;
        for (earlier, gap) in (0..).zip(gaps) {
            now += SignedDuration::from_secs(gap * gap / 900);
            prop_assert!(earlier >= BURST || pace.rest_until <= now);
            if pace.rest_until <= now {
                (pace, sent) = (pace.after_sending(now), sent + 1);
            }
            prop_assert!(PACE * (sent - BURST) <= now.duration_since(start));
        }
    }
}

#[test]
fn the_widest_messages_fit_ntfy() {
    let wide = Message::new(&"😀".repeat(5_000), &"😀".repeat(5_000), LINK.into());
    for message in [Message::gather(vec![wide.clone(); 1_000], LINK.into()).unwrap(), wide] {
        assert!(message.ntfy("topic").to_string().len() <= 4_096);
    }
}

#[test]
fn tries_grow_further_apart_for_about_six_hours() {
    let now = Timestamp::UNIX_EPOCH;
    let pause = |attempts| Pace::default().after_failing(now, attempts).rest_until.as_second();
    let pauses: Vec<_> = (1..MAX_ATTEMPTS).map(pause).collect();
    assert!(pauses.is_sorted() && pauses[0] == 10);
    assert_eq!(pauses.iter().sum::<i64>() / 3_600, 6);
}

#[test]
fn a_cut_leaves_no_half_of_a_word() {
    assert_eq!(excerpt("the key of the day is s3cr3tvalue", 28), "the key of the day is…");
    assert_eq!(excerpt("日本語です", 5), "日本語です");
    assert_eq!(excerpt("日本語です", 4), "日本語…");
}
