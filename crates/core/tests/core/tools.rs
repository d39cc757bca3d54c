use proptest::prelude::*;
use workstead_core::{
    mode,
    tools::{Allowed, Layer, SwitchError, Switches, ToolState, resolve},
};

const LAYERS: [Layer; 4] = [Layer::Settings, Layer::Project, Layer::Mode, Layer::Chat];

fn switch(tool: &str, on: Option<bool>) -> Switches {
    let set = |wanted| (on == Some(wanted)).then(|| tool.to_owned()).into_iter().collect();
    Switches { off: set(false), on: set(true) }
}

fn bash(allowed: Allowed, said: &[Option<bool>]) -> ToolState {
    let switches: Vec<_> = said.iter().map(|on| switch("bash", *on)).collect();
    let layers: Vec<_> = LAYERS.into_iter().zip(&switches).collect();
    resolve(allowed, &layers).into_iter().find(|tool| tool.name == "bash").unwrap()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_layer_decides_what_it_mentions_and_otherwise_follows(said in prop::collection::vec(any::<Option<bool>>(), 1..=4)) {
        let last = said.len() - 1;
        let (now, before) = (bash(Allowed::default(), &said), bash(Allowed::default(), &said[..last]));
        prop_assert_eq!((now.on, now.layer), said[last].map_or((before.on, before.layer), |on| (on, LAYERS[last])));
        prop_assert_eq!(now.inherited, before.on);
    }

    #[test]
    fn no_layer_overrides_the_operator(said in prop::collection::vec(any::<Option<bool>>(), 0..=4)) {
        let state = bash(Allowed { code_execution: false, ..Allowed::default() }, &said);
        prop_assert_eq!((state.on, state.layer), (false, Layer::Operator));
    }
}

#[test]
fn plan_only_reads_and_only_code_has_codemode() {
    let [default, plan, code] = mode::built_in().map(|mode| {
        let tools = resolve(Allowed::default(), &[(Layer::Mode, &mode.tools)]);
        tools.into_iter().filter(|tool| tool.on).map(|tool| tool.name).collect::<Vec<_>>()
    });
    assert_eq!(
        plan,
        [
            "read",
            "ls",
            "find",
            "grep",
            "search_chats",
            "sub_agents",
            "propose_routine",
            "web_fetch",
            "web_search",
            "recall",
            "report"
        ]
    );
    assert_eq!(code.iter().filter(|tool| !default.contains(tool)).collect::<Vec<_>>(), ["codemode"]);
}

#[test]
fn switches_name_known_tools_once() {
    assert_eq!(switch("Bash", Some(false)).checked(), Err(SwitchError::Unknown("Bash".into())));
    let both = Switches { on: ["ls".into()].into(), ..switch("ls", Some(false)) };
    assert_eq!(both.checked(), Err(SwitchError::Both("ls".into())));
}
