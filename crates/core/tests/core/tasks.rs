//! A task is driven by any order of outcomes and of people's acts, and must keep its promises throughout.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use proptest::{prelude::*, sample::Index};
use uuid::Uuid;
use workstead_core::{
    id::{CopyId, RunId},
    process::{Placement, Review, Step},
    run::{Failure, Outcome, RunStatus},
    task::{
        ATTEMPTS, Chore, Decided, Flow, Made, Next, Request, TaskStatus, Verdict, Work, WorkState,
        handover::{Answers, Handover, MAX_BYTES},
    },
};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

#[derive(Debug, Clone)]
enum Act {
    /// The engine does the next thing.
    Go,
    /// It tries, and cannot.
    Trip,
    End(Index, Result<(), &'static str>),
    Decide(Verdict, Option<usize>),
    Retry,
    Skip,
    Stop,
}

fn act() -> impl Strategy<Value = Act> {
    let verdict =
        prop_oneof![4 => Just(Verdict::Advance), 4 => Just(Verdict::SendBack), 1 => Just(Verdict::Reject)];
    let failure = prop::sample::select(&["provider-unavailable", "rate-limited", "bad-key", "stopped"][..]);
    prop_oneof![
        60 => Just(Act::Go),
        2 => Just(Act::Trip),
        30 => any::<Index>().prop_map(|which| Act::End(which, Ok(()))),
        15 => (any::<Index>(), failure).prop_map(|(which, code)| Act::End(which, Err(code))),
        15 => (verdict, prop::option::of(0..5usize)).prop_map(|(verdict, to)| Act::Decide(verdict, to)),
        10 => Just(Act::Retry),
        3 => Just(Act::Skip),
        1 => Just(Act::Stop),
    ]
}

/// Each is its number of placements, with none for a review, and whether it is parallel.
fn steps(shapes: &[(usize, bool)]) -> Vec<Step> {
    let step = |(place, &(count, parallel)): (usize, &(usize, bool))| Step {
        name: format!("S{place}"),
        placements: (0..count).map(|seat| Placement { id: id(place * 10 + seat), agent: id(seat) }).collect(),
        parallel,
        review: (count == 0).then(Review::default),
    };
    shapes.iter().enumerate().map(step).collect()
}

fn workflow() -> impl Strategy<Value = Vec<Step>> {
    ((1..4usize, any::<bool>()), prop::collection::vec((0..4usize, any::<bool>()), 0..5))
        .prop_map(|(first, rest)| steps(&[vec![first], rest].concat()))
}

fn id<T: From<Uuid>>(number: usize) -> T {
    Uuid::from_u128(number as u128).into()
}

/// Plays the engine, and keeps its own books.
struct World {
    flow: Flow,
    has_copies: bool,
    ids: usize,
    copies: BTreeSet<CopyId>,
    /// By visit and placement: how often it has started since a person last stepped in.
    starts: BTreeMap<(usize, usize), u32>,
    done: BTreeSet<(usize, usize)>,
    answers: Answers,
}

impl World {
    fn new(steps: Vec<Step>, has_copies: bool) -> Self {
        let (ids, copies, starts, done, answers) = Default::default();
        Self { flow: Flow::new(steps, NOW).unwrap(), has_copies, ids, copies, starts, done, answers }
    }

    fn fresh<T: From<Uuid>>(&mut self) -> T {
        self.ids += 1;
        id(self.ids)
    }

    fn play(&mut self, act: &Act) {
        let before = self.flow.clone();
        let refused = match *act {
            Act::Go => return self.go(),
            Act::Trip => return self.trip(),
            Act::End(which, result) => {
                let runs: Vec<_> = self.flow.active_runs().collect();
                return runs.get(which.index(runs.len().max(1))).map_or((), |&run| self.end(run, result));
            }
            Act::Decide(verdict, to) => self.decide(verdict, to),
            Act::Retry => self.flow.retry(None, NOW).map(|()| self.forgive(&before)).is_err(),
            Act::Skip => self.flow.skip(NOW).is_err(),
            Act::Stop => {
                self.flow.stop(NOW);
                // A second stop lets go of copies that cannot be cleared up.
                let is_stuck = before.end().is_some() && before.status() == TaskStatus::Waiting;
                self.copies.retain(|_| !is_stuck);
                false
            }
        };
        assert!(!refused || self.flow == before, "a refusal changed the task");
    }

    fn forgive(&mut self, before: &Flow) {
        for (place, work) in before.visit().works.iter().enumerate() {
            if work.hold().is_some() {
                self.starts.remove(&(before.place(), place));
            }
        }
    }

    fn decide(&mut self, verdict: Verdict, to: Option<usize>) -> bool {
        let visit = self.flow.place();
        let decided = Decided { verdict, comment: format!("COMMENT-{visit}."), by: id(0), to };
        if self.flow.decide(visit, decided.clone(), NOW).is_err() {
            return true;
        }
        assert!(self.flow.clone().decide(visit, decided, NOW).is_err(), "a review was decided twice");
        false
    }

    fn go(&mut self) {
        match self.flow.next(Timestamp::MAX) {
            Next::Nothing | Next::At(_) => {}
            Next::Queue => self.flow.take_turn(),
            Next::Start(work) => self.start(work),
            Next::Chore(Chore::Stop(run)) => self.end(run, Err("stopped")),
            Next::Chore(chore) => {
                let mut made = Made::default();
                match chore {
                    Chore::MakeCopy if !self.has_copies => {}
                    Chore::MakeCopy | Chore::Fork { .. } => made.copy = Some(self.fresh()),
                    Chore::Merge { from: copy, .. }
                    | Chore::Settle(copy)
                    | Chore::Propose { copy, at_review: false } => {
                        assert!(self.flow.active_runs().next().is_none() && self.copies.remove(&copy));
                    }
                    Chore::Propose { .. } | Chore::Stop(_) => {}
                }
                self.copies.extend(made.copy);
                self.flow.did(chore, made, NOW);
            }
        }
    }

    fn trip(&mut self) {
        match self.flow.next(Timestamp::MAX) {
            Next::Start(work) => self.flow.not_started(work, Failure::new("no-agent", ""), NOW),
            Next::Chore(chore) if !matches!(chore, Chore::Stop(_)) => {
                self.flow.hinder(Failure::new("disk-full", ""), NOW)
            }
            _ => {}
        }
    }

    fn start(&mut self, place: usize) {
        let (key, works) = ((self.flow.place(), place), &self.flow.visit().works);
        assert!(self.flow.has_turn() && self.flow.end().is_none() && !self.done.contains(&key));
        if self.flow.step().parallel {
            let own: BTreeSet<_> =
                works.iter().filter(|work| !work.is_finished()).map(|work| work.copy).collect();
            let unfinished = works.iter().filter(|work| !work.is_finished()).count();
            assert!(!self.has_copies || own.len() == unfinished, "parallel placements share a copy");
        } else {
            assert!(works[..place].iter().all(Work::is_finished) && self.flow.active_runs().next().is_none());
        }
        self.check_handover(place);
        *self.starts.entry(key).or_default() += 1;
        assert!(self.starts[&key] <= ATTEMPTS);
        let (chat, run) = (self.fresh(), self.fresh());
        self.flow.started(place, "Agent", chat, run);
    }

    fn end(&mut self, run: RunId, result: Result<(), &str>) {
        let works = &self.flow.visit().works;
        let (visit, place) =
            (self.flow.place(), works.iter().position(|work| work.active_run() == Some(run)).unwrap());
        let outcome = match result {
            Ok(()) => Outcome::of(&[], RunStatus::Done, None),
            Err("stopped") => Outcome::of(&[], RunStatus::Stopped, None),
            Err(code) => Outcome::of(&[], RunStatus::Failed, Some(Failure::new(code, ""))),
        };
        if result.is_ok() {
            self.done.insert((visit, place));
            self.answers.insert(run, format!("ANSWER-{}-{place}-{visit}.", self.flow.visit().step));
        }
        self.flow.ended(run, &outcome, NOW);
        let once = self.flow.clone();
        self.flow.ended(run, &outcome, NOW);
        assert_eq!(self.flow, once, "a run's end counted twice");
        if result == Err("stopped") && self.flow.place() == visit {
            assert!(!matches!(self.flow.visit().works[place].state, WorkState::Retrying { .. }));
        }
    }

    fn handover(&self, place: usize) -> Handover {
        let sources = self.flow.sources(self.flow.visit().works[place].placement.id);
        let answers = sources.runs().map(|run| (run, self.answers[&run].clone())).collect();
        sources.handover(&Request { text: "REQUEST".into(), outside: None }, &answers, &[])
    }

    fn check_handover(&self, place: usize) {
        let (text, flow, step) = (self.handover(place).text(), &self.flow, self.flow.visit().step);
        assert!(text.contains("REQUEST"));
        for other in (0..flow.step().placements.len()).filter(|&other| other != place) {
            assert!(!text.contains(&format!("ANSWER-{step}-{other}-")), "it is told of a neighbour: {text}");
        }
        let visits: Vec<_> = flow.visits().collect();
        let preceding = (0..step).rfind(|&earlier| flow.steps()[earlier].review.is_none());
        let latest = visits.iter().rposition(|visit| Some(visit.step) == preceding);
        for &(visit, seat) in &self.done {
            let (from, answer) = (visits[visit].step, format!("-{seat}-{visit}."));
            if from < step {
                assert_eq!(text.contains(&answer), Some(visit) == latest, "{answer} in {text}");
            }
        }
        for (review, visit) in visits.iter().enumerate() {
            if visit.decided.as_ref().is_some_and(|decided| decided.to == Some(step)) {
                assert!(text.contains(&format!("COMMENT-{review}.")));
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_order_of_events_repeats_work_strands_a_task_or_loses_a_copy(
        steps in workflow(),
        has_copies: bool,
        acts in prop::collection::vec(act(), 0..250),
    ) {
        let mut world = World::new(steps, has_copies);
        for act in &acts {
            let before = world.flow.clone();
            world.play(act);
            let flow = &world.flow;
            prop_assert!(before.status().is_open() || *flow == before, "an ended task changed");
            prop_assert!(before.visits().take(before.place()).eq(flow.visits().take(before.place())));
            prop_assert!(flow.status() != TaskStatus::Waiting || flow.call().is_some(), "it waits, and nobody is told");
            prop_assert!(flow.status().is_open() || flow.call().is_none());
            prop_assert!(flow.status() == TaskStatus::Running || !flow.has_turn());
            prop_assert_eq!(&serde_json::from_str::<Flow>(&serde_json::to_string(flow).unwrap()).unwrap(), flow);
        }
        // From anywhere, willing agents and people bring it to an end.
        for _ in 0..100 {
            let run = world.flow.active_runs().next();
            run.inspect(|&run| world.end(run, Ok(())));
            for act in [Act::Go, Act::Retry, Act::Decide(Verdict::Advance, None)] {
                world.play(&act);
            }
        }
        prop_assert!(!world.flow.status().is_open());
        prop_assert!(world.copies.is_empty());
    }

    #[test]
    fn a_handover_is_bounded_and_its_rest_can_be_read(sizes in prop::collection::vec(0..60_000usize, 1..4)) {
        let mut world = World::new(steps(&[(sizes.len(), false), (1, false)]), false);
        while world.flow.place() == 0 {
            world.go();
            let run = world.flow.active_runs().next();
            run.inspect(|&run| world.end(run, Ok(())));
        }
        let runs: Vec<_> = world.flow.visits().flat_map(|visit| &visit.works).flat_map(|work| work.runs.clone()).collect();
        world.answers = runs.into_iter().zip(sizes.iter().map(|&size| "語".repeat(size))).collect();
        let handover = world.handover(0);
        let mut unread = vec![handover.text()];
        prop_assert!(unread[0].len() < MAX_BYTES + 2_000);
        let mut read = 0;
        while let Some(text) = unread.pop() {
            read += text.matches('語').count();
            for cut in text.split("with part ").skip(1) {
                let mut numbers = cut.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok());
                unread.push(handover.page(numbers.next().unwrap(), numbers.next().unwrap()).unwrap());
            }
        }
        prop_assert_eq!(read, sizes.iter().sum::<usize>());
    }
}
