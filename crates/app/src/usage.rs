//! What has been used, over time and by whom, as far as the caller may see.

use std::collections::{BTreeMap, HashMap};

use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    member::Role,
    record::Caller,
    usage::{Total, day_of},
};
use workstead_store::{Grouping, UsageFilter};

use crate::{App, Error, Result, now};

const USUAL_DAYS: u16 = 30;
const MAX_DAYS: u16 = 366;

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsageQuery {
    /// How many days, in UTC: 30 unless given, and 366 at most.
    pub days: Option<u16>,
    /// The last of them: today unless given.
    #[param(value_type = Option<String>, format = Date)]
    pub to: Option<Date>,
    /// Only this project's, by id or slug.
    pub project: Option<String>,
}

/// An admin's covers the organization. Anyone else's covers their own calls, and the projects that they can open.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct UsageReport {
    pub total: Total,
    /// Every day, the oldest first, named by its date.
    pub days: Vec<UsageShare>,
    /// This and the following have the dearest first.
    pub projects: Vec<UsageShare>,
    pub agents: Vec<UsageShare>,
    pub models: Vec<UsageShare>,
    /// For admins.
    pub members: Option<Vec<UsageShare>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct UsageShare {
    /// Of a project, an agent or a member that the caller can see.
    pub id: Option<String>,
    pub name: String,
    #[serde(flatten)]
    pub total: Total,
}

impl App {
    pub async fn usage_report(&self, caller: &Caller, query: UsageQuery) -> Result<UsageReport> {
        let count = query.days.unwrap_or(USUAL_DAYS);
        if !(1..=MAX_DAYS).contains(&count) {
            return Err(Error::invalid("invalid", format!("`days` must be between 1 and {MAX_DAYS}.")));
        }
        let last = query.to.unwrap_or_else(|| day_of(now()));
        let first = last.saturating_sub(i32::from(count - 1).days());
        let holder = match &query.project {
            Some(key) => self.project_record(caller, key).await?.id.0,
            None => caller.org.0,
        };
        let is_admin = caller.role >= Role::Admin;
        let filter = UsageFilter { days: first..=last, holder, is_confined: !is_admin };
        let by = async |grouping| {
            Ok::<_, Error>(self.store.read().await?.totals(caller, &filter, grouping).await?)
        };
        let (days, projects, agents, models) = tokio::try_join!(
            by(Grouping::Day),
            by(Grouping::Project),
            by(Grouping::Agent),
            by(Grouping::Model)
        )?;

        let names: HashMap<_, _> = self.store.read().await?.open_names(caller).await?.into_iter().collect();
        let mut members = None;
        if is_admin {
            let everyone = self.store.read().await?.members(caller.org).await?;
            let names = everyone.into_iter().map(|member| (member.id.to_string(), member.label())).collect();
            members = Some(named(by(Grouping::Member).await?, &names, "", "Former members"));
        }
        let (mut total, days) = (Total::default(), days.into_iter().collect::<HashMap<_, _>>());
        for day in days.values() {
            total += *day;
        }
        let day = |date: Date| {
            let name = date.to_string();
            UsageShare { id: None, total: days.get(&name).copied().unwrap_or_default(), name }
        };
        Ok(UsageReport {
            total,
            days: first.series(1.day()).take_while(|date| *date <= last).map(day).collect(),
            projects: named(projects, &names, "No project", "Private or deleted projects"),
            agents: named(agents, &names, "No agent", "Private or deleted agents"),
            models: dearest_first(models.into_iter().map(|(name, total)| UsageShare {
                id: None,
                name,
                total,
            })),
            members,
        })
    }
}

/// Those whose names the caller may not know are added up under one.
fn named(
    totals: Vec<(String, Total)>,
    names: &HashMap<String, String>,
    none: &str,
    hidden: &str,
) -> Vec<UsageShare> {
    let mut shares = BTreeMap::<_, Total>::new();
    for (id, total) in totals {
        let key = match names.get(&id) {
            Some(name) => (name.as_str(), Some(id)),
            None => (if id.is_empty() { none } else { hidden }, None),
        };
        *shares.entry(key).or_default() += total;
    }
    dearest_first(shares.into_iter().map(|((name, id), total)| UsageShare { id, name: name.into(), total }))
}

fn dearest_first(shares: impl Iterator<Item = UsageShare>) -> Vec<UsageShare> {
    let mut shares: Vec<_> = shares.collect();
    let tokens = |share: &UsageShare| share.total.input + share.total.output;
    shares.sort_by(|a, b| b.total.usd.total_cmp(&a.total.usd).then(tokens(b).cmp(&tokens(a))));
    shares
}
