//! Why a run waits for a budget.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Limit, Period, Rule, Scope};
use crate::usage::start_of;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    pub scope: Scope,
    /// The run, project, member or organization whose budget it is.
    pub holder_id: Uuid,
    pub limit: Limit,
    pub period: Option<Period>,
    /// When the period turns. Null if only a person can let the run go on.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
    /// The model, if it is its unknown price that is in the way.
    pub unpriced: Option<String>,
    /// All that, for a person.
    pub detail: String,
}

impl Hold {
    pub fn spent(rule: Rule, today: Date) -> Self {
        let turn = rule.period.map(|period| period.turns_on(today));
        let way_out = turn.map_or_else(String::new, |day| format!(", or on {day} at 00:00 UTC"));
        let detail = format!(
            "{} has too little left for another model call. Work goes on when it is raised{way_out}.",
            named(rule)
        );
        Self { until: turn.map(start_of), ..Self::new(rule, detail) }
    }

    pub fn unpriced(rule: Rule, model: &str) -> Self {
        let detail = format!(
            "{} is in money, and the price of {model} is unknown. Work goes on when an admin enters the price or \
             marks the provider as local, or when the budget is set in tokens alone.",
            named(rule)
        );
        Self { unpriced: Some(model.into()), ..Self::new(rule, detail) }
    }

    pub fn title(&self) -> String {
        match &self.unpriced {
            Some(model) => format!("Work waits for the price of {model}"),
            None if self.scope == Scope::Run => "A run has met its budget".into(),
            None => format!("Work waits for the {}'s budget", self.scope),
        }
    }

    fn new(Rule { scope, holder, limit, period }: Rule, detail: String) -> Self {
        Self { scope, holder_id: holder, limit, period, until: None, unpriced: None, detail }
    }
}

pub(super) fn named(Rule { scope, limit, period, .. }: Rule) -> String {
    let period = period.map_or_else(String::new, |period| format!(" a {period}"));
    format!("The {scope}'s budget of {limit}{period}")
}
