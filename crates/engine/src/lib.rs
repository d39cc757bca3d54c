//! Says when and where a run is advanced. It holds no rule.

mod errands;
mod in_process;
mod memory;
mod presence;

pub use in_process::InProcess;
