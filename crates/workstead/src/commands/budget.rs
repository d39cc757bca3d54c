//! Budgets, prices and usage.

use anyhow::{Context, Result, ensure};
use workstead_app::{
    Page,
    budget::{Budget, Budgets, NewBudget, NewLocality, NewPrice},
    run::Run,
    usage::UsageReport,
};
use workstead_core::{
    budget::{Hold, Limit, Period, Price, Prices, RunBudgets, Scope},
    id::RunId,
    member::{self, Member},
    run::RunStatus,
    usage::{Total, dollars, grouped},
};

use super::place;
use crate::{
    WrongUsage,
    arguments::{BudgetCommand, LimitFlags, UsageCommand, Whose},
    client::{Client, encoded},
    layout::{count, fields, listing, table},
    terminal::{self, NOTICE, Terminal},
};

pub async fn run(client: &Client, command: BudgetCommand, terminal: Terminal) -> Result<()> {
    let budget: Budget = match command {
        BudgetCommand::Show(whose) => client.get(&path(client, whose).await?).await?,
        BudgetCommand::Set { whose, limit: LimitFlags { tokens, usd }, per } => {
            ensure!(
                Limit { tokens, usd }.is_set(),
                WrongUsage("Give the budget with --tokens, --usd or both.".into())
            );
            let path = path(client, whose).await?;
            let period = match per {
                Some(period) => period,
                None => client.get::<Budget>(&path).await?.period,
            };
            client.put(&path, &NewBudget { tokens, usd, period }).await?
        }
        BudgetCommand::Remove(whose) => {
            let none = NewBudget { tokens: None, usd: None, period: Period::default() };
            client.put(&path(client, whose).await?, &none).await?
        }
        BudgetCommand::Runs { project, unattended, limit: LimitFlags { tokens, usd } } => {
            let path = format!("/projects/{}/budget", place::project(client, project.as_deref()).await?.id);
            let (mut runs, limit) =
                (client.get::<Budget>(&path).await?.runs.unwrap_or_default(), Limit { tokens, usd });
            if unattended {
                runs.unattended = limit.is_set().then_some(limit);
            } else {
                runs.every = limit;
            }
            client.put(&format!("{path}/runs"), &runs).await?
        }
        BudgetCommand::List => {
            return terminal.result(&client.get("/budgets").await?, |all: &Budgets| {
                let row = |budget: &Budget| {
                    [budget.scope.to_string(), budget.name.clone(), limit(budget), spent(budget)]
                };
                table([&all.organization].into_iter().chain(&all.members).map(row))
            });
        }
        BudgetCommand::Prices => return terminal.result(&client.get("/prices").await?, prices),
        BudgetCommand::Price { model, input, output, cache_read, cache_write } => {
            let price =
                input.zip(output).map(|(input, output)| Price { input, output, cache_read, cache_write });
            return terminal.result(&client.put("/prices/models", &NewPrice { model, price }).await?, prices);
        }
        BudgetCommand::Local { provider, is_local: local } => {
            return terminal
                .result(&client.put("/prices/local", &NewLocality { provider, local }).await?, prices);
        }
    };
    terminal.result(&budget, describe)
}

pub async fn usage(client: &Client, command: UsageCommand, terminal: Terminal) -> Result<()> {
    let UsageCommand { days, project, by } = command;
    let project = project.map(|key| format!("&project={}", encoded(&key))).unwrap_or_default();
    let report: UsageReport = client.get(&format!("/usage?days={days}{project}")).await?;
    let shares = match by.as_str() {
        "day" => &report.days,
        "agent" => &report.agents,
        "model" => &report.models,
        "member" => report.members.as_ref().context("Only an admin can see usage by member.")?,
        _ => &report.projects,
    };
    let row = |name: &str, total: &Total| {
        let tokens = format!("{} in, {} out", grouped(total.input), grouped(total.output));
        let cost = if total.unpriced_calls == total.calls {
            "unknown".into()
        } else {
            cost(total.usd, total.unpriced_calls)
        };
        [name.into(), count(total.calls, "call"), tokens, cost]
    };
    terminal.result(&report, |report| {
        if report.total.calls == 0 {
            return format!("No model was called in the last {}.", count(days.into(), "day"));
        }
        let used = shares.iter().filter(|share| share.total.calls > 0);
        table(used.map(|share| row(&share.name, &share.total)).chain([row("In all", &report.total)]))
    })
}

/// Says why a run waits and how to let it go on. False if it waits for no budget any more.
pub async fn explain_hold(client: &Client, id: RunId) -> Result<bool> {
    let run: Run = client.get(&format!("/runs/{id}")).await?;
    let Some(hold) = run.hold.filter(|_| run.outcome.status == RunStatus::Waiting) else { return Ok(false) };
    let advice = format!(
        "{}\n  {}\nWith no server running, go on afterwards with: workstead chat retry {}\n",
        hold.detail,
        remedy(&hold),
        run.chat_id
    );
    terminal::remark(NOTICE, &advice);
    Ok(true)
}

fn remedy(hold: &Hold) -> String {
    if let Some(model) = &hold.unpriced {
        let model = shlex::try_quote(model).unwrap_or_default();
        return format!("workstead budget price {model} --input USD --output USD");
    }
    let whose = match hold.scope {
        Scope::Organization => "--org".into(),
        scope => format!("--{scope} {}", hold.holder_id),
    };
    let amounts = [hold.limit.tokens.map(|_| " --tokens N"), hold.limit.usd.map(|_| " --usd N")];
    format!("workstead budget set {whose}{}", amounts.into_iter().flatten().collect::<String>())
}

async fn path(client: &Client, Whose { project, run, member, org }: Whose) -> Result<String> {
    let id = match (run, member) {
        (Some(run), _) => run.0,
        (_, Some(typed)) => member::named(client.get::<Page<Member>>("/users").await?.items, &typed)?.id.0,
        _ if org => client.get::<Budgets>("/budgets").await?.organization.id,
        _ => place::project(client, project.as_deref()).await?.id.0,
    };
    Ok(format!("/budgets/{id}"))
}

fn describe(budget: &Budget) -> String {
    let RunBudgets { every, unattended } = budget.runs.unwrap_or_default();
    let default = || format!("{} (the default)", Limit { tokens: None, ..budget.unattended_default });
    let (mut each, mut unwatched) = (String::new(), String::new());
    if budget.runs.is_some() {
        (each, unwatched) = (every.to_string(), unattended.map_or_else(default, |limit| limit.to_string()));
    }
    let waiting =
        budget.hold.as_ref().map(|hold| format!("{}. {}", count(budget.waiting as u64, "run"), hold.detail));
    let all = [
        ("For", format!("the {} {}", budget.scope, budget.name)),
        ("Budget", limit(budget)),
        ("Spent", spent(budget)),
        ("Each run", each),
        ("Each unattended run", unwatched),
        ("Waiting", waiting.unwrap_or_default()),
    ];
    fields(
        &all.iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| (*label, &**text))
            .collect::<Vec<_>>(),
    )
}

fn limit(budget: &Budget) -> String {
    let limit = Limit { tokens: budget.tokens, usd: budget.usd };
    if limit.is_set() && budget.scope != Scope::Run {
        format!("{limit} a {}", budget.period)
    } else {
        limit.to_string()
    }
}

fn spent(budget: &Budget) -> String {
    let when = match budget.period {
        _ if budget.scope == Scope::Run => "so far",
        Period::Day => "today",
        Period::Month => "this month",
    };
    format!(
        "{} tokens {when}, {}",
        grouped(budget.spent_tokens),
        cost(budget.spent_usd, budget.unpriced_calls)
    )
}

fn cost(usd: f64, unpriced: u64) -> String {
    match unpriced {
        0 => dollars(usd),
        _ => format!("{} and {} of unknown price", dollars(usd), count(unpriced, "call")),
    }
}

fn prices(prices: &Prices) -> String {
    let models = prices.models.iter().map(|(model, price)| {
        [
            model.clone(),
            format!("{} in, {} out, for a million tokens", dollars(price.input), dollars(price.output)),
        ]
    });
    let providers = prices.local.iter().map(|(provider, is_local)| {
        [provider.clone(), if *is_local { "local, and so free" } else { "not local" }.into()]
    });
    listing(&models.chain(providers).collect::<Vec<_>>(), "No price has been entered.", Clone::clone)
}
