use proptest::prelude::*;
use workstead_core::{
    action, name,
    ready_made::ReadyMade,
    tools::{Allowed, Layer, Switches, resolve},
    write_limit::WriteLimit,
};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_turns_nothing_on_and_leaves_no_way_to_write_but_the_file_tools(
        said in prop::collection::vec(any::<Option<bool>>(), 64),
        has_paths: bool,
    ) {
        let names = resolve(Allowed::default(), &[]).into_iter().map(|tool| tool.name);
        let with = |wanted| names.clone().zip(&said).filter(|(_, on)| **on == Some(wanted)).map(|(name, _)| name).collect();
        let before = resolve(Allowed::default(), &[(Layer::Chat, &Switches { on: with(true), off: with(false) })]);
        let mut held = before.clone();
        WriteLimit::default().hold(&mut held);
        prop_assert_eq!(&held, &before);

        WriteLimit::to(has_paths.then(|| "PLAN.md".into()).into_iter().collect()).hold(&mut held);
        for (tool, before) in held.iter().zip(&before).filter(|(tool, _)| tool.on) {
            let is_file_tool = ["write", "edit", "copy", "delete"].contains(&&*tool.name);
            prop_assert!(before.on && (!tool.changes || tool.name == "codemode" || (is_file_tool && has_paths)));
        }
    }

    #[test]
    fn a_checked_path_stays_inside_and_checks_to_itself(typed in r"([ab.~:/]|\.\.){0,8}") {
        if let Ok(path) = name::inner_path(&typed) {
            prop_assert!(path.split('/').all(|name| !["", ".", ".."].contains(&name)));
            prop_assert_eq!(name::inner_path(&path), Ok(path));
        }
    }
}

#[test]
fn the_ready_made_agents_can_be_saved_as_they_are() {
    for agent in ReadyMade::ALL.map(|its| its.agent(uuid::Uuid::nil().into())) {
        assert_eq!(action::checked(&agent.actions), Ok(agent.actions));
        assert_eq!(agent.write_limit.checked(), Ok(agent.write_limit));
        assert_eq!(name::avatar(&agent.avatar), Ok(agent.avatar));
    }
}
