//! How many runs may be at work at once, and whose turn it is.

use std::collections::BTreeMap;

use crate::id::OrgId;

/// Sub-agents, and runs that wait for a person or a budget, count against neither.
#[derive(Debug, Default)]
pub struct RunLimits {
    pub organization: Option<usize>,
    /// By name, over all organizations.
    pub providers: BTreeMap<String, usize>,
}

/// What a run draws on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draw {
    pub org: OrgId,
    pub provider: String,
}

#[derive(Debug, Default)]
pub struct Crowd {
    pub at_work: Vec<Draw>,
    /// Each kind that is queued, once.
    pub queued: Vec<Draw>,
}

impl RunLimits {
    pub fn is_empty(&self) -> bool {
        self.organization.is_none() && self.providers.is_empty()
    }

    /// Whether a run may start that has `older` queued runs of its own kind before it.
    ///
    /// A provider's free places go first to the organizations that have least of it.
    pub fn admit(&self, run: &Draw, older: usize, crowd: &Crowd) -> bool {
        let at_work =
            |is_counted: &dyn Fn(&Draw) -> bool| crowd.at_work.iter().filter(|it| is_counted(it)).count();
        let has_room =
            |org, older| self.organization.is_none_or(|most| at_work(&|it| it.org == org) + older < most);
        let is_turn = |most: &usize| {
            let own = at_work(&|it| it == run);
            let before = crowd.queued.iter().filter(|other| {
                other.provider == run.provider && at_work(&|it| it == *other) < own && has_room(other.org, 0)
            });
            at_work(&|it| it.provider == run.provider) + before.count() < *most
        };
        has_room(run.org, older) && self.providers.get(&run.provider).is_none_or(is_turn)
    }
}
