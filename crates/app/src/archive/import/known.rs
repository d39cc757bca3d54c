//! The models and tools that an archive names, of which this install may lack some.

use std::collections::BTreeSet;

use tokio::runtime::Handle;
use workstead_core::{
    archive,
    import::{Kind, Report},
    record::Caller,
    tools::Switches,
};

use crate::App;

/// `None` also for one whose provider is not set up here.
pub(super) fn usable_model(
    app: &App,
    caller: &Caller,
    wished: Option<&str>,
    report: &mut Report,
) -> Option<String> {
    let usable = Handle::current().block_on(app.checked_model(caller, wished));
    if usable.is_err() {
        let why = "Its provider is not set up here, so the default model is used.";
        skip_once(report, format!("The model {}", wished?), why);
    }
    usable.ok().flatten().filter(|model| !model.is_empty())
}

/// A misspelt name leaves its tool on, so it is reported.
pub(super) fn switched_off(names: &BTreeSet<String>, report: &mut Report) -> Switches {
    let switches = archive::switched_off(names);
    for name in names.difference(&switches.off) {
        skip_once(report, format!("Switching off {name:?}"), "No tool has this name here.");
    }
    switches
}

fn skip_once(report: &mut Report, name: String, why: &str) {
    if !report.groups.iter().flat_map(|group| &group.items).any(|item| item.name == name) {
        report.skip(Kind::Setting, name, why);
    }
}
