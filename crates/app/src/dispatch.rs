use workstead_core::{errand::Errand, id::ProcessId, run::RunRecord};

use crate::App;

/// Says when and where [`App::advance_run`] and [`App::see_to`] are called, and nothing else.
pub trait Dispatch: Send + Sync {
    /// This process, as the owner of the runs that it starts or takes up.
    fn process(&self) -> ProcessId;

    /// Whether a process is known to have ended.
    fn has_died(&self, process: ProcessId) -> bool;

    /// Sees to it that a stored run is advanced. It may be asked any number of times.
    ///
    /// False if somebody was at work on it already.
    fn dispatch(&self, app: &App, run: RunRecord) -> bool;

    /// Has [`App::see_to`] called soon, and never twice at once. Asked in the middle of a call, it makes another.
    fn send(&self, app: &App, errand: Errand);

    /// Hears that a selection of memory has become due, for which [`App::select`] is to be called some time.
    fn select(&self, app: &App);
}
