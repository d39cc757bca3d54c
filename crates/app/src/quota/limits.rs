//! The operator's `[limits]`.

use std::{collections::BTreeMap, num::NonZero};

use serde::Deserialize;
use workstead_core::admission::RunLimits;
use workstead_sandbox as sandbox;

const MB: u64 = 1 << 20;
/// What one worker takes.
const SCALED_OUT_RUNS: usize = 100;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    member_storage_mb: u64,
    organization_storage_mb: u64,
    memory_mb: u64,
    processes: u64,
    owner_memory_mb: u64,
    owner_processes: u64,
    organization_runs: Option<NonZero<usize>>,
    provider_runs: BTreeMap<String, NonZero<usize>>,
    /// Whether tenants' commands reach private networks, as the owner's do.
    pub(crate) private_networks: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            member_storage_mb: 10 << 10,
            organization_storage_mb: 100 << 10,
            memory_mb: 4 << 10,
            processes: 2048,
            // Which leaves the boundary's own bound: most of the machine's.
            owner_memory_mb: u64::MAX,
            owner_processes: 16_384,
            organization_runs: None,
            provider_runs: BTreeMap::new(),
            private_networks: false,
        }
    }
}

impl Limits {
    #[must_use]
    pub fn of_runs(&self, is_scaled_out: bool) -> RunLimits {
        RunLimits {
            organization: self
                .organization_runs
                .map(NonZero::get)
                .or(is_scaled_out.then_some(SCALED_OUT_RUNS)),
            providers: self.provider_runs.iter().map(|(name, most)| (name.clone(), most.get())).collect(),
        }
    }

    pub(super) fn member_storage(&self) -> u64 {
        self.member_storage_mb.saturating_mul(MB)
    }

    pub(super) fn organization_storage(&self) -> u64 {
        self.organization_storage_mb.saturating_mul(MB)
    }

    pub(crate) fn of_commands(&self, is_tenant: bool) -> sandbox::Limits {
        let (memory_mb, processes) = if is_tenant {
            (self.memory_mb, self.processes)
        } else {
            (self.owner_memory_mb, self.owner_processes)
        };
        sandbox::Limits { memory: memory_mb.saturating_mul(MB), processes }
    }
}
