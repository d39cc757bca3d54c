//! Private copies, with real git on both sides.

mod changes;
mod commits;
mod making;
#[expect(dead_code, reason = "the rest serves the tests of unsaved work")]
#[path = "../../unsaved/scratch.rs"]
mod scratch;

use std::cell::Cell;
use std::io;
use std::path::Path;

use workstead_files::merge::{Draft, Patch};
use workstead_files::private::{Copies, PrivateCopy, Room, Source};

use self::scratch::Scratch;

/// Every name below the working directory, with all that a copy keeps of it.
const INVENTORY: &str =
    "find . \\( -type d -printf '%p d %m %T@\\n' \\) -o -printf '%p %y %m %T@ %s %n %l\\n' | cat -v | sort
    find . -type f -exec cksum {} + | cat -v | sort";
const ANY_ROOM: Room<'static> = &|_| Ok(());

struct Site {
    scratch: Scratch,
    copies: Copies,
    count: Cell<u32>,
}

struct Made {
    id: String,
    files: PrivateCopy,
}

impl Site {
    fn new(script: &str) -> Self {
        let scratch = Scratch::new();
        scratch.sh(script);
        Self { copies: Copies(scratch.root.join("copies")), scratch, count: Cell::new(0) }
    }

    fn next(&self) -> String {
        (self.count.replace(self.count.get() + 1)).to_string()
    }

    fn attempt(&self, folder: &Path, git_folder: Option<&Path>, room: Room<'_>) -> io::Result<Made> {
        let (id, original) = (self.next(), self.scratch.root.join("project"));
        let source = Source { folder, git_folder, hidden: &[original.join("data")] };
        Ok(Made { files: self.copies.make(&id, &original, &source, room)?, id })
    }

    fn make(&self) -> Made {
        self.attempt(&self.scratch.root.join("project"), None, ANY_ROOM).unwrap()
    }

    fn fork(&self, from: &Made) -> Made {
        self.attempt(&from.files.path(), None, ANY_ROOM).unwrap()
    }

    fn discard(&self, copy: &Made) {
        self.copies.withdraw(&copy.id).unwrap();
        self.copies.discard(&copy.id, true).unwrap();
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.scratch.sh(script)
    }

    #[track_caller]
    fn sh_in(&self, copy: &Made, script: &str) -> String {
        self.sh(&format!("cd '{}'\n{script}", copy.files.path().display()))
    }

    fn patch(&self, copy: &Made) -> Patch {
        copy.files.changes(Draft::create(&self.scratch.root.join(self.next())).unwrap()).unwrap()
    }

    #[track_caller]
    fn assert_is_exact(&self, copy: &Made) {
        assert_eq!(self.sh_in(copy, INVENTORY), self.sh(INVENTORY));
    }
}
