use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
};

use proptest::prelude::*;
use uuid::Uuid;
use workstead_core::{
    id::AgentId,
    name::{self, MAX_BRIEF_CHARS, Name},
    process::{
        NewPlacement, NewReview, NewStep, Process, ProcessChange, ProcessError, ProcessFile, ProcessType,
        Surroundings,
    },
    record::Agent,
};

fn agents() -> Vec<Agent> {
    (0..4).map(|n| Agent::new(AgentId(Uuid::from_u128(n)), Name::parse(&format!("a{n}")).unwrap())).collect()
}

/// New ids count up from `first_id`.
fn resolve(
    change: &ProcessChange,
    old: &Process,
    agents: &[Agent],
    first_id: u128,
) -> Result<Process, ProcessError> {
    let next = Cell::new(first_id);
    let (agent, new_id) = (
        |key: &str| agents.iter().find(|agent| agent.name == key),
        || Uuid::from_u128(next.replace(next.get() + 1)),
    );
    Ok(change
        .resolve(&Surroundings { old, schedules: &[], people: &[], agent: &agent, new_id: &new_id })?
        .process)
}

fn step(name: &str, agents: impl IntoIterator<Item = usize>) -> NewStep {
    let placement = |n| NewPlacement { agent: format!("a{n}"), ..NewPlacement::default() };
    NewStep {
        name: name.into(),
        placements: agents.into_iter().map(placement).collect(),
        ..NewStep::default()
    }
}

fn cycle(steps: Vec<NewStep>) -> ProcessChange {
    ProcessChange { kind: ProcessType::Cycle, steps, ..ProcessChange::default() }
}

/// Steps with names of their own, in any order.
fn steps() -> impl Strategy<Value = Vec<NewStep>> {
    let agents = prop::collection::btree_set(0..4_usize, 1..4);
    let named = |steps: BTreeMap<String, _>| -> Vec<_> {
        steps.into_iter().map(|(name, agents)| step(&name, agents)).collect()
    };
    prop::collection::btree_map("[a-f]", agents, 1..6).prop_map(named).prop_shuffle()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_agent_that_stays_on_its_step_keeps_its_placement_and_no_two_share_one(before in steps(), after in steps()) {
        let old = resolve(&cycle(before), &Process::default(), &agents(), 100).unwrap();
        let new = resolve(&cycle(after), &old, &agents(), 1_000).unwrap();
        let ids: BTreeSet<_> = new.placements().map(|(_, placement)| placement.id).collect();
        prop_assert_eq!(ids.len(), new.placements().count());
        for (step, placement) in new.placements() {
            let same = old.placements().find(|(was, it)| was.name == step.name && it.agent == placement.agent);
            prop_assert!(same.is_none_or(|(_, was)| was.id == placement.id));
            prop_assert!(old.placement(placement.id).is_none_or(|(_, was)| was.agent == placement.agent));
        }
    }

    #[test]
    fn named_placements_keep_their_ids_though_their_steps_swap_names(before in steps()) {
        let old = resolve(&cycle(before.clone()), &Process::default(), &agents(), 100).unwrap();
        let mut after = before.clone();
        for ((step, stored), other) in after.iter_mut().zip(&old.steps).zip(before.iter().rev()) {
            step.name.clone_from(&other.name);
            for (placement, stored) in step.placements.iter_mut().zip(&stored.placements) {
                placement.id = Some(stored.id);
            }
        }
        let new = resolve(&cycle(after), &old, &agents(), 1_000).unwrap();
        prop_assert!(new.placements().map(|(_, it)| it).eq(old.placements().map(|(_, it)| it)));
    }

    #[test]
    fn a_process_and_its_agents_come_back_from_their_file_as_they_were(
        name in "\\PC{0,12}x|null|~|1|0x1|1e3|no|true|-|#|2020-01-01",
        texts in prop::array::uniform2("(\\PC|[-:#|>'\" \n\n\t\r\u{1b}\u{85}\u{2028}\u{feff}]|null|---|a long run of plain words ){0,24}"),
    ) {
        let mut agents = agents();
        [agents[0].goal, agents[0].guardrails] = texts.map(|text| name::prose("text", &text, MAX_BRIEF_CHARS).unwrap());
        let review = NewStep { review: Some(NewReview::default()), ..step("Review", []) };
        let change = ProcessChange { steps: vec![NewStep { parallel: true, ..step(&name, [0, 1]) }, review], ..ProcessChange::default() };
        let process = resolve(&change, &Process::default(), &agents, 100).unwrap();

        let file = ProcessFile::of(&process, &[], &agents, &[]).unwrap();
        let read = ProcessFile::from_yaml(&file.to_yaml().unwrap());
        prop_assert_eq!(read.as_ref(), Ok(&file));
        prop_assert_eq!(resolve(&file.into_change(), &process, &agents, 1_000), Ok(process));
    }
}
