//! Cron as people type it, and in plain words.

use croner::{
    Cron, CronComponent,
    errors::CronError,
    parser::{CronParser, FixedTimeRule},
};

use super::TimingError;

const MAX_CHARS: usize = 500;
/// More times of day than this read better as a pattern than as a list.
const MAX_LISTED_TIMES: usize = 4;
const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// With single spaces, in lower case, and with the names of days and months cut to three letters.
pub(super) fn tidy(typed: &str) -> String {
    let fields: Vec<_> = typed.trim_start_matches('\u{feff}').split_whitespace().collect();
    let names = DAYS.iter().chain(&MONTHS).map(|name| name.to_lowercase());
    names.fold(fields.join(" ").to_lowercase(), |cron, name| cron.replace(&name, &name[..3]))
}

pub(super) fn parse(cron: &str) -> Result<Cron, TimingError> {
    let bad = |cause: String| TimingError::Cron { cron: cron.into(), cause };
    match cron.split_whitespace().count() {
        _ if cron.len() > MAX_CHARS => return Err(TimingError::LongCron(MAX_CHARS)),
        1 if cron.starts_with('@') => {}
        5 => {}
        6 | 7 => return Err(TimingError::Seconds),
        count => return Err(TimingError::Fields(count)),
    }
    // By croner's own rule `30 2,14 * * *` is an interval, which a change of the clocks would drop or double.
    let parser = CronParser::builder().fixed_time_rule(FixedTimeRule::NoWildcard).sloppy_ranges(true);
    parser.build().parse(cron).map_err(|error| match error {
        _ if cron.starts_with('@') => bad("Those are @hourly, @daily, @weekly, @monthly and @yearly".into()),
        CronError::InvalidPattern(cause)
        | CronError::IllegalCharacters(cause)
        | CronError::ComponentError(cause) => {
            bad(cause.replace("CronPattern", "It").trim_end_matches('.').into())
        }
        other => bad(other.to_string()),
    })
}

/// The common patterns as a person would say them, and the rest as croner does.
pub(super) fn words(cron: &Cron) -> String {
    everyday_words(cron).unwrap_or_else(|| cron.describe().trim_end_matches('.').into())
}

fn everyday_words(cron: &Cron) -> Option<String> {
    let pattern = &cron.pattern;
    if pattern.days.has_modifiers()
        || pattern.days_of_week.has_modifiers()
        || pattern.months.values().len() < 12
    {
        return None;
    }
    let (minutes, hours) = (pattern.minutes.values(), pattern.hours.values());
    let days =
        match (pattern.is_dom_wildcard(), pattern.is_dow_wildcard(), &pattern.days_of_week.values()[..]) {
            (true, true, _) => None,
            (true, false, [1, 2, 3, 4, 5]) => Some("Every weekday".into()),
            (true, false, days) => {
                let names =
                    days.iter().filter_map(|day| DAYS.get(usize::from(*day)).map(ToString::to_string));
                Some(format!("Every {}", list(names.collect())))
            }
            (false, true, _) => match pattern.days.values()[..] {
                [day] if day <= 28 => Some(format!("On day {day} of every month")),
                [day] => Some(format!("On day {day} of every month that has one")),
                _ => return None,
            },
            (false, false, _) => return None,
        };
    if minutes.len() * hours.len() <= MAX_LISTED_TIMES {
        let times =
            hours.iter().flat_map(|hour| minutes.iter().map(move |minute| format!("{hour:02}:{minute:02}")));
        return Some(format!("{} at {}", days.as_deref().unwrap_or("Every day"), list(times.collect())));
    }
    match (days, &minutes[..], step(&pattern.hours)?) {
        (None, [0], hours) => Some(every(u32::from(hours) * 60)),
        (None, [minute], hours) => Some(format!("{} at {minute} past", every(u32::from(hours) * 60))),
        (None, _, 1) => Some(every(step(&pattern.minutes)?.into())),
        _ => None,
    }
}

/// The distance between its values, if that is the same all the way round the clock.
fn step(field: &CronComponent) -> Option<u16> {
    let values = field.values();
    let step = *values.get(1)?;
    ((field.max + 1).is_multiple_of(step) && values.into_iter().eq((0..=field.max).step_by(step.into())))
        .then_some(step)
}

pub(super) fn every(minutes: u32) -> String {
    match (minutes / 60, minutes % 60) {
        (0, 1) => "Every minute".into(),
        (1, 0) => "Every hour".into(),
        (hours, 0) => format!("Every {hours} hours"),
        _ => format!("Every {minutes} minutes"),
    }
}

fn list(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
