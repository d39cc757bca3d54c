use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use proptest::{prelude::*, sample::select};
use serde_json::{from_value, json};
use workstead_core::{
    heartbeat::lists_something,
    schedule::{Calendar, Firing, FiringStatus, LATE_AFTER, MAX_COUNTED, Situation, Timing, Watch, is_quiet},
};

/// Their clocks change at 02:00 or 03:00, at midnight, by half an hour, backwards in name, or never.
const ZONES: [&str; 7] = [
    "Europe/Berlin",
    "America/New_York",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Europe/Dublin",
    "Asia/Kolkata",
    "UTC",
];

fn timing(cron: &str, zone: &str) -> Timing {
    Timing { cron: Some(cron.into()), time_zone: zone.into(), ..Timing::default() }
}

fn calendar(cron: &str, zone: &str) -> Calendar {
    timing(cron, zone).checked().unwrap().calendar().unwrap()
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// The next times in Berlin, as day, clock and offset.
fn in_berlin(cron: &str, after: &str, count: usize) -> String {
    let calendar = calendar(cron, "Europe/Berlin");
    let short = |local: String| format!("{}{}", &local[8..16], &local[19..22]);
    calendar.times(time(after)).take(count).map(|it| short(calendar.local(it))).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_time_of_day_comes_once_on_both_nights_when_the_clocks_change() {
    let (spring, autumn) = ("2027-03-27T22:00:00Z", "2027-10-30T22:00:00Z");
    assert_eq!(in_berlin("30 2 * * *", spring, 2), "28T03:00+02 29T02:30+02");
    assert_eq!(in_berlin("30 2 * * *", autumn, 2), "31T02:30+02 01T02:30+01");
    assert_eq!(in_berlin("30 2,14 * * *", spring, 2), "28T03:00+02 28T14:30+02");
    assert_eq!(in_berlin("30 2,14 * * *", autumn, 2), "31T02:30+02 31T14:30+01");
    // Also for a server that starts within the repeated hour.
    assert_eq!(in_berlin("30 2 * * *", "2027-10-31T01:10:00Z", 1), "01T02:30+01");
    // What is hourly stays an hour apart.
    assert_eq!(in_berlin("30 * * * *", "2027-03-28T00:00:00Z", 2), "28T01:30+01 28T03:30+02");
    assert_eq!(in_berlin("30 * * * *", "2027-10-31T00:00:00Z", 3), "31T02:30+02 31T02:30+01 31T03:30+01");

    for (at, local) in
        [("2027-03-28 02:30", "2027-03-28T03:30:00+02:00"), ("2027-10-31T02:30", "2027-10-31T02:30:00+02:00")]
    {
        let once =
            from_value::<Timing>(json!({"at": at, "timeZone": "Europe/Berlin"})).unwrap().calendar().unwrap();
        assert_eq!(once.times(time(spring)).map(|it| once.local(it)).collect::<Vec<_>>(), [local]);
    }
}

/// jiff turns to this copy where the system has no time zones, as in a slim container.
#[test]
fn time_zones_are_built_in() {
    assert!(jiff::tz::TimeZoneDatabase::bundled().get("Europe/Berlin").is_ok());
}

#[test]
fn cron_is_taken_as_people_type_it_and_said_in_plain_words() {
    for (typed, words) in [
        ("\u{feff} 0  9\t* *\u{a0}Mon-FRI\r\n", "Every weekday at 09:00"),
        ("0 9 ? * monday-Friday", "Every weekday at 09:00"),
        ("05 09,17 * * *", "Every day at 09:05 and 17:05"),
        ("0 9 * * 7", "Every Sunday at 09:00"),
        ("0 9 * * mon,wed,fri", "Every Monday, Wednesday and Friday at 09:00"),
        ("@Daily", "Every day at 00:00"),
        ("@hourly", "Every hour"),
        ("@monthly", "On day 1 of every month at 00:00"),
        ("0 9 31 * *", "On day 31 of every month that has one at 09:00"),
        ("* * * * *", "Every minute"),
        ("0/15 * * * *", "Every 15 minutes"),
        ("10 */2 * * *", "Every 2 hours at 10 past"),
        // These are not evenly spaced, and are not said to be.
        ("*/45 * * * *", "At minute 0 and 45 past every hour"),
        ("0 9 L * *", "At 09:00, on the last day of the month"),
        ("0 9 1 JANUARY *", "At 09:00, on day 1, in January"),
    ] {
        assert_eq!(calendar(typed, " utc").words(), format!("{words} (UTC)"), "{typed}");
    }
}

#[test]
fn what_is_no_timing_is_refused_by_its_cause() {
    for (typed, cause) in [
        (json!("0 0 9 * * *"), "six or seven fields"),
        (json!("0 9 * *"), "This has 4"),
        (json!(""), "This has 0"),
        (json!("@reboot"), "@hourly, @daily"),
        (json!("61 9 * * *"), "is not a cron expression"),
        (json!("*/0 * * * *"), "is not a cron expression"),
        (json!("0 9 * * mon–fri"), "illegal character '–'"),
        (json!("0 0 30 feb *"), "never comes"),
        (json!({"cron": "@daily", "timeZone": "+02:00"}), "no time zone"),
        (json!({"cron": "@daily", "timeZone": "Etc/Unknown"}), "no time zone"),
        (json!({"at": "01/02/2030"}), "2030-01-31 09:00"),
        (json!({"everyMinutes": 0}), "from 1 minute"),
        (json!({"cron": "@daily", "everyMinutes": 5}), "exactly one"),
    ] {
        let error = from_value::<Timing>(typed.clone()).unwrap().checked().unwrap_err().to_string();
        assert!(error.contains(cause), "{typed}: {error}");
    }
    assert!(from_value::<Timing>(json!({"timezone": "UTC"})).unwrap_err().to_string().contains("`timeZone`"));
}

#[test]
fn only_the_word_itself_at_the_end_is_quiet() {
    for quiet in
        ["NOTHING_TO_REPORT", "`nothing_to_report`.", "I looked.\n\n**NOTHING\\_TO\\_REPORT**\n", " "]
    {
        assert!(is_quiet(quiet), "{quiet}");
    }
    for spoken in ["NOTHING_TO_REPORT\nBut the disk is full.", "I cannot say NOTHING_TO_REPORT", "Fire!"] {
        assert!(!is_quiet(spoken), "{spoken}");
    }
}

#[test]
fn headings_comments_and_empty_or_ticked_items_are_nothing_to_watch() {
    for empty in [
        "",
        " \n\u{a0}\n",
        "# Watch\n\n## Daily\n",
        "Watch\n=====\n",
        "- \n1.\n* [ ]\n---",
        "<!-- Add\nthings -->",
        "- [x] Rent",
    ] {
        assert!(!lists_something(empty), "{empty:?}");
    }
    for listing in [
        "# Watch\n- Rent",
        "Rent",
        "#general on Slack",
        "- [ ] 家賃",
        "- Rent\n---",
        "<!-- a --> Rent",
        "<!-- Rent",
    ] {
        assert!(lists_something(listing), "{listing:?}");
    }
}

#[test]
fn only_work_counts_against_a_run_which_still_does_not_wait_for_ever() {
    let (start, hour) = (time("2030-01-01T00:00:00Z"), SignedDuration::from_hours(1));
    let firing = Firing::new(FiringStatus::Running, None, start);
    let ends_after = |step, is_waiting| {
        let mut watch = Watch { seen_at: start, worked: 0 };
        while watch.overrun(&firing, hour).is_none() {
            watch = watch.at(watch.seen_at + step, is_waiting);
        }
        watch.seen_at.duration_since(start).as_hours()
    };
    assert_eq!(ends_after(Watch::EVERY, false), 1);
    assert_eq!(ends_after(Watch::EVERY, true), 7 * 24);
    // A laptop that sleeps.
    assert_eq!(ends_after(hour * 8, false), 7 * 24);
}

fn crons() -> impl Strategy<Value = String> {
    let minutes = select(&["*", "0", "30", "*/20", "0,1", "10-12"][..]);
    let hours = select(&["*", "0", "2", "1-3", "2,14", "*/2", "23"][..]);
    (minutes, hours, select(&["* * *", "* * sun", "* * 1-5", "1,L * *"][..]))
        .prop_map(|(m, h, days)| format!("{m} {h} {days}"))
}

/// A zone, and a moment in the day before one of its changes of the clocks.
fn moments() -> impl Strategy<Value = (&'static str, Timestamp)> {
    (select(&ZONES[..]), 0..6usize, 0..86_400_000i64).prop_map(|(zone, nth, millis)| {
        let from = time("2026-01-01T00:00:00Z");
        let change = TimeZone::get(zone).unwrap().following(from).nth(nth).map_or(from, |it| it.timestamp());
        (zone, change - SignedDuration::from_millis(millis))
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_is_a_timing_or_an_error(typed in "([-*/,?#@+LW0-9a-zß]{1,5} ){4}[-*/,?#+L0-9a-zß]{1,5}|\\PC{0,30}") {
        if let Ok(tidy) = timing(&typed, "UTC").checked() {
            prop_assert!(!tidy.calendar().unwrap().words().is_empty());
            prop_assert_eq!(tidy.checked().unwrap(), tidy);
        }
    }

    #[test]
    fn times_are_a_minute_or_more_apart_and_the_same_from_any_moment_between(
        cron in crons(), (zone, after) in moments(), share in 0..100i32,
    ) {
        let calendar = calendar(&cron, zone);
        let times: Vec<_> = calendar.times(after).take(60).collect();
        prop_assert!(times[0] > after);
        for pair in times.windows(2) {
            let gap = pair[1].duration_since(pair[0]);
            prop_assert!(gap >= SignedDuration::from_mins(1));
            prop_assert_eq!(calendar.next(pair[0] + gap / 100 * share), Some(pair[1]));
        }
    }

    #[test]
    fn a_daily_time_comes_once_on_each_day(minute in 0..60, hour in 0..24, (zone, after) in moments()) {
        let (calendar, zone) = (calendar(&format!("{minute} {hour} * * *"), zone), TimeZone::get(zone).unwrap());
        let days: Vec<_> = calendar.times(after).take(4).map(|it| zone.to_datetime(it).date()).collect();
        prop_assert!(days.windows(2).all(|pair| pair[0].tomorrow().ok() == Some(pair[1])), "{days:?}");
    }

    #[test]
    fn every_time_that_has_come_is_fired_or_skipped_and_at_most_one_is_fired(
        cron in prop::option::weighted(0.8, crons()), (zone, after) in moments(),
        delay in prop_oneof![0..120i64, 0..200_000i64], restarted: bool, is_busy: bool, has_waited: bool, skips_missed: bool,
    ) {
        let every_minutes = cron.is_none().then_some(1);
        let calendar = Timing { cron, every_minutes, ..timing("", zone) }.calendar().unwrap();
        let due_at = calendar.next(after).unwrap();
        let now = due_at + SignedDuration::from_secs(delay);
        let come: Vec<_> = calendar.times(after).take_while(|time| *time <= now).collect();
        let up_since = if restarted { now } else { after };
        let Some(plan) = Situation { due_at, now, up_since, is_busy, has_waited, skips_missed }.plan(&calendar) else {
            prop_assert!(is_busy && !skips_missed);
            return Ok(());
        };
        let last = come[come.len() - 1];
        let is_on_time = !is_busy && !has_waited && last >= up_since && now.duration_since(last) <= LATE_AFTER;
        prop_assert_eq!(plan.next, calendar.times(after).find(|time| *time > now));
        prop_assert_eq!(
            plan.firing.as_ref().map(|firing| (firing.due_at, firing.late.is_none())),
            (is_on_time || !skips_missed).then_some((Some(last), is_on_time))
        );
        let skipped = u32::try_from(come.len()).unwrap() - u32::from(plan.firing.is_some());
        prop_assert_eq!(plan.skipped.map_or(0, |it| it.times), skipped.min(MAX_COUNTED));
    }
}
