use clap::{Args, Subcommand};
use workstead_core::{budget::Period, id::RunId};

use super::{dollars, one_of};

#[derive(Subcommand)]
pub enum BudgetCommand {
    /// Show a budget and what has been spent of it
    Show(Whose),
    /// List the budgets of the organization and its members
    List,
    /// Set a budget in tokens, money or both
    Set {
        #[command(flatten)]
        whose: Whose,
        #[command(flatten)]
        limit: LimitFlags,
        /// A day or a month in UTC [default: as it is, or month]
        #[arg(long, conflicts_with = "run", value_parser = one_of::<Period>(&["day", "month"]))]
        per: Option<Period>,
    },
    /// Take a budget away
    Remove(Whose),
    /// Set what each of a project's runs may spend. With no amount, that is taken away
    Runs {
        #[arg(long, short)]
        project: Option<String>,
        /// Only those that nobody watches. With no amount, they get the default
        #[arg(long)]
        unattended: bool,
        #[command(flatten)]
        limit: LimitFlags,
    },
    /// List the prices that were entered, and the providers that were marked
    Prices,
    /// Enter a model's price, in US dollars for a million tokens. With none, it is taken away
    Price {
        /// As provider/name
        model: String,
        #[arg(long, requires = "output", value_parser = dollars)]
        input: Option<f64>,
        #[arg(long, requires = "input", value_parser = dollars)]
        output: Option<f64>,
        #[arg(long, requires = "input", value_parser = dollars)]
        cache_read: Option<f64>,
        #[arg(long, requires = "input", value_parser = dollars)]
        cache_write: Option<f64>,
    },
    /// Mark a provider as local, and so free, or as not. With neither, its address decides
    Local {
        provider: String,
        #[arg(action = clap::ArgAction::Set)]
        is_local: Option<bool>,
    },
}

/// With none of these, it is the project that holds the current folder.
#[derive(Args)]
#[group(multiple = false)]
pub struct Whose {
    #[arg(long, short)]
    pub project: Option<String>,
    /// A run that is under way
    #[arg(long)]
    pub run: Option<RunId>,
    #[arg(long, value_name = "EMAIL")]
    pub member: Option<String>,
    /// The whole organization
    #[arg(long)]
    pub org: bool,
}

#[derive(Args)]
pub struct LimitFlags {
    /// Input and output together
    #[arg(long)]
    pub tokens: Option<u64>,
    /// US dollars
    #[arg(long, value_parser = dollars)]
    pub usd: Option<f64>,
}

#[derive(Args)]
pub struct UsageCommand {
    /// How many days, up to today
    #[arg(long, default_value_t = 30)]
    pub days: u16,
    /// Only this project's
    #[arg(long, short)]
    pub project: Option<String>,
    #[arg(long, default_value = "project", value_parser = ["day", "project", "agent", "model", "member"])]
    pub by: String,
}
