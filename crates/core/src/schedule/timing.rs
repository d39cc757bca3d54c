//! When a schedule fires.

use std::{fmt, iter};

use croner::Cron;
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use utoipa::ToSchema;

use super::cron;

/// The least interval is one minute, as in cron.
const MAX_MINUTES: u32 = 7 * 24 * 60;
/// Times that went by unfired are counted up to here.
pub const MAX_COUNTED: u32 = 1000;

/// One of `cron`, `at` and `everyMinutes`. A bare string stands for `cron`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(remote = "Self", rename_all = "camelCase", deny_unknown_fields)]
pub struct Timing {
    /// Five fields, or a name such as `@daily`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub cron: Option<String>,
    /// Once, at this time in `timeZone`, such as `2030-01-31T09:00`. RFC 3339 is taken too.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub at: Option<String>,
    /// Counted from when it is saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub every_minutes: Option<u32>,
    /// Such as `Europe/Berlin`. UTC unless given.
    #[serde(default = "utc")]
    pub time_zone: String,
    /// A time that cannot be kept is skipped, instead of fired late.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skip_missed: bool,
}

fn utc() -> String {
    "UTC".into()
}

impl Default for Timing {
    fn default() -> Self {
        Self { cron: None, at: None, every_minutes: None, time_zone: utc(), skip_missed: false }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimingError {
    #[error("A schedule takes exactly one of `cron`, `at` and `everyMinutes`.")]
    Kind,
    #[error(
        "Cron has five fields (minute, hour, day, month, weekday), as in \"0 9 * * mon-fri\". This has {0}."
    )]
    Fields(usize),
    #[error(
        "Cron with six or seven fields, for seconds or years, is not taken: the least interval is one minute. \
         Write five (minute, hour, day, month, weekday), as in \"0 9 * * mon-fri\"."
    )]
    Seconds,
    #[error("A cron expression may have {0} characters at most.")]
    LongCron(usize),
    #[error("\"{cron}\" is not a cron expression. {cause}.")]
    Cron { cron: String, cause: String },
    #[error("\"{0}\" never comes: none of its months has that day.")]
    Never(String),
    #[error("\"{0}\" is not a date and time. Write it as 2030-01-31 09:00.")]
    Time(String),
    #[error("That time has passed. Choose a later one.")]
    Past,
    #[error("An interval is from 1 minute to {MAX_MINUTES} minutes, which is a week.")]
    Interval,
    #[error("There is no time zone \"{0}\". Use a name such as Europe/Berlin, America/New_York or UTC.")]
    Zone(String),
}

/// A timing that has been read, and can be asked for its times.
pub struct Calendar {
    zone: TimeZone,
    rule: Rule,
}

enum Rule {
    Cron(Box<Cron>),
    Once(Timestamp),
    Every(u32),
}

impl Timing {
    /// With no times yet. A zone that has no name stands for UTC.
    pub fn in_zone(zone: &TimeZone) -> Self {
        Self { time_zone: zone.iana_name().map_or_else(utc, Into::into), ..Self::default() }
    }

    /// As it is stored and shown.
    pub fn checked(&self) -> Result<Self, TimingError> {
        let tidy = Self {
            cron: self.cron.as_deref().map(cron::tidy),
            at: self.at.as_deref().map(|at| at.trim().into()),
            time_zone: self.time_zone.trim().into(),
            ..*self
        };
        let calendar = tidy.calendar()?;
        if let (Some(cron), None) = (&tidy.cron, calendar.next(Timestamp::UNIX_EPOCH)) {
            return Err(TimingError::Never(cron.clone()));
        }
        Ok(Self { time_zone: calendar.zone_name().into(), ..tidy })
    }

    pub fn calendar(&self) -> Result<Calendar, TimingError> {
        let zone = TimeZone::get(&self.time_zone).ok().filter(|zone| zone.iana_name().is_some());
        let zone = zone.ok_or_else(|| TimingError::Zone(self.time_zone.clone()))?;
        let rule = match (&self.cron, &self.at, self.every_minutes) {
            (Some(text), None, None) => Rule::Cron(cron::parse(text)?.into()),
            (None, Some(at), None) => {
                let local = || zone.to_timestamp(at.parse::<DateTime>()?);
                Rule::Once(at.parse().or_else(|_| local()).map_err(|_| TimingError::Time(at.clone()))?)
            }
            (None, None, Some(minutes @ 1..=MAX_MINUTES)) => Rule::Every(minutes),
            (None, None, Some(_)) => return Err(TimingError::Interval),
            _ => return Err(TimingError::Kind),
        };
        Ok(Calendar { zone, rule })
    }
}

impl Calendar {
    /// A time of day that the clocks jump over comes as they land, and one that they repeat comes once.
    pub fn next(&self, after: Timestamp) -> Option<Timestamp> {
        let after = Timestamp::from_second(after.as_second()).ok()?;
        match &self.rule {
            Rule::Cron(cron) => Some(
                cron.find_next_occurrence(&after.to_zoned_datetime(self.zone.clone()), false)
                    .ok()?
                    .timestamp(),
            ),
            Rule::Once(at) => Timestamp::from_second(at.as_second()).ok().filter(|at| *at > after),
            Rule::Every(minutes) => after.checked_add(SignedDuration::from_mins((*minutes).into())).ok(),
        }
    }

    pub fn times(&self, after: Timestamp) -> impl Iterator<Item = Timestamp> {
        iter::successors(self.next(after), |time| self.next(*time))
    }

    /// Of its times from `first` to `now`, the last one and how many came before that.
    pub(super) fn passed(&self, first: Timestamp, now: Timestamp) -> (Timestamp, u32) {
        let counted = self.times(first).take_while(|time| *time <= now).zip(1..=MAX_COUNTED).last();
        let (last, count) = counted.unwrap_or((first, 0));
        let leap = match &self.rule {
            Rule::Cron(cron) if count == MAX_COUNTED => {
                let found = cron.find_previous_occurrence(&now.to_zoned_datetime(self.zone.clone()), true);
                found.ok().map(|time| time.timestamp())
            }
            Rule::Every(minutes) => {
                let over = now.duration_since(first).as_secs() % (i64::from(*minutes) * 60);
                Timestamp::from_second(now.as_second() - over).ok()
            }
            _ => None,
        };
        (leap.unwrap_or(last), count)
    }

    /// Such as "Every weekday at 09:00 (Europe/Berlin)".
    pub fn words(&self) -> String {
        let zone = self.zone_name();
        match &self.rule {
            Rule::Cron(cron) => format!("{} ({zone})", cron::words(cron)),
            Rule::Once(at) => {
                format!(
                    "Once, on {} ({zone})",
                    at.to_zoned_datetime(self.zone.clone()).strftime("%A %-d %B %Y at %H:%M")
                )
            }
            Rule::Every(minutes) => cron::every(*minutes),
        }
    }

    /// In RFC 3339, as the clocks of its time zone show it.
    pub fn local(&self, time: Timestamp) -> String {
        time.display_with_offset(self.zone.to_offset(time)).to_string()
    }

    /// For an agent, which is otherwise told only the date.
    pub fn clock(&self, time: Timestamp) -> String {
        let local = time.to_zoned_datetime(self.zone.clone());
        format!("{} ({})", local.strftime("%H:%M on %A %-d %B %Y"), self.zone_name())
    }

    fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or_default()
    }
}

impl Serialize for Timing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// Not an untagged enum, whose errors would not say what is wrong.
impl<'de> Deserialize<'de> for Timing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CronOrFields;

        impl<'de> Visitor<'de> for CronOrFields {
            type Value = Timing;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a cron expression, or `cron`, `at` or `everyMinutes` with `timeZone`")
            }

            fn visit_str<E>(self, cron: &str) -> Result<Timing, E> {
                Ok(Timing { cron: Some(cron.into()), ..Timing::default() })
            }

            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Timing, A::Error> {
                Timing::deserialize(MapAccessDeserializer::new(fields))
            }
        }

        deserializer.deserialize_any(CronOrFields)
    }
}
