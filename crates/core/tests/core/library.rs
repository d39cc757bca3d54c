use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use proptest::{prelude::*, sample::select};
use uuid::Uuid;
use workstead_core::library::{Cause, Seat, Standpoint, Stored, Version, View, saves};

/// Writes as the files crate does. A version's size tells it from all others.
#[derive(Default)]
struct Library(Vec<Version>);

fn seat(task: u128, step: u32, placement: u128) -> Standpoint {
    let seat = Seat { step, placement: Uuid::from_u128(placement).into() };
    Standpoint { task: Some(Uuid::from_u128(task).into()), seat: Some(seat) }
}

impl Library {
    fn view(&self, from: Standpoint) -> View {
        let mut view = View::new(from);
        self.0.iter().for_each(|version| view.apply(version.clone()));
        view
    }

    fn files(&self, from: Standpoint) -> BTreeMap<String, i64> {
        self.view(from).below("").map(|(path, version)| (path.into(), version.number)).collect()
    }

    /// The version's number, unless the change is refused.
    fn change(&mut self, from: Standpoint, path: &str, writes: bool) -> Option<i64> {
        let view = self.view(from);
        if view.has_folder(path) || view.is_blocked(path) || !(writes || view.file(path).is_some()) {
            return None;
        }
        let (number, stored) = (view.last() + 1, view.stored_path(path));
        self.0.push(Version {
            number,
            alias: (stored != path).then(|| path.into()),
            path: stored,
            content: writes.then_some(Stored { id: Uuid::nil(), size: number.cast_unsigned() }),
            previous: None,
            from,
            run: from.seat.map(|seat| seat.placement.0.into()),
            cause: Cause::Edit,
            at: Timestamp::UNIX_EPOCH,
        });
        Some(number)
    }
}

fn paths() -> impl Strategy<Value = &'static str> {
    select(&["a.md", "a (2).md", "b", "b/c", "b/c/d", "b (2)/c", "e/f.txt"][..])
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn placements_of_a_step_work_as_if_alone_and_the_next_gets_all_that_they_saved(
        before in prop::collection::vec(paths(), 0..3),
        changes in prop::collection::vec((0..3usize, paths(), prop::bool::weighted(0.75)), 0..20),
    ) {
        let mut library = Library::default();
        for path in before {
            library.change(Standpoint::default(), path, true);
        }
        let (start, seats) = (library.view(Standpoint::default()).last(), [1, 2, 3].map(|id| seat(1, 0, id)));
        let mut alone = seats.map(|from| library.files(from));
        for (who, path, writes) in changes {
            match library.change(seats[who], path, writes) {
                Some(number) if writes => drop(alone[who].insert(path.into(), number)),
                Some(_) => drop(alone[who].remove(path)),
                None => {}
            }
            prop_assert_eq!(&seats.map(|from| library.files(from)), &alone);
        }
        let own = |files: &BTreeMap<String, i64>| files.values().copied().filter(|number| *number > start).collect::<Vec<_>>();
        let saved: BTreeSet<i64> = alone.iter().flat_map(own).collect();
        prop_assert_eq!(&BTreeSet::from_iter(own(&library.files(seat(1, 1, 4)))), &saved);
        let listed = saves(&library.0[usize::try_from(start).unwrap()..]).into_iter().filter(|save| save.is_current);
        prop_assert_eq!(listed.map(|save| save.version).collect::<BTreeSet<_>>(), saved);
    }

    #[test]
    fn a_task_keeps_its_own_saves_and_no_path_is_both_file_and_folder(
        changes in prop::collection::vec((0..3usize, paths(), prop::bool::weighted(0.75)), 0..20),
    ) {
        let (mut library, standpoints) = (Library::default(), [seat(1, 0, 1), seat(2, 0, 1), Standpoint::default()]);
        let mut own = BTreeMap::new();
        for (who, path, writes) in changes {
            if let Some(number) = library.change(standpoints[who], path, writes).filter(|_| who == 0) {
                own.insert(path, writes.then_some(number));
            }
            let seen = library.files(standpoints[0]);
            prop_assert!(own.iter().all(|(path, number)| seen.get(*path) == number.as_ref()), "{seen:?} {own:?}");
            for from in standpoints {
                let view = library.view(from);
                prop_assert!(view.below("").all(|(path, _)| !view.has_folder(path)));
            }
        }
    }
}

#[test]
fn a_numbered_name_keeps_its_extension_and_fits_a_disk() {
    let (long, cut) = (format!("{}.md", "é".repeat(126)), format!("{} (2).md", "é".repeat(124)));
    for (path, numbered) in [("v1.2/plan", "v1.2/plan (2)"), (".env", ".env (2)"), (&*long, &*cut)] {
        let mut library = Library::default();
        library.change(seat(1, 0, 1), path, true);
        assert_eq!(library.view(seat(1, 0, 2)).stored_path(path), numbered);
    }
}
