//! An agent's regular look at what its `WATCH.md` lists.

use jiff::SignedDuration;

use crate::{
    prompt::tagged,
    schedule::{Firing, FiringStatus, QUIET},
    tools::{PROPOSE_ROUTINE, REPORT, SUB_AGENTS, Switches},
};

pub const FILE: &str = "WATCH.md";
pub const MAX_FILE_BYTES: usize = 64 * 1024;
pub const USUAL_MINUTES: u32 = 30;
/// How long one look may take.
pub const MAX_TIME: SignedDuration = SignedDuration::from_mins(10);
/// How many of its latest words it is reminded of.
const REMINDERS: usize = 3;

/// Nothing that changes anything, tells anyone else or starts other work.
pub fn tools() -> Switches {
    let mut tools = Switches::read_only();
    tools.off.extend([PROPOSE_ROUTINE, REPORT, SUB_AGENTS].map(String::from));
    tools
}

/// Whether the file has words besides headings, comments and items that are empty or ticked off.
pub fn lists_something(file: &str) -> bool {
    let mut parts = file.split("<!--");
    let first = parts.next().unwrap_or_default();
    let shown: String = [first]
        .into_iter()
        .chain(parts.map(|part| part.split_once("-->").map_or(part, |(_, after)| after)))
        .collect();
    let lines: Vec<_> = shown.lines().map(str::trim).collect();
    let is_underline =
        |line: &&str| line.len() > 1 && ['=', '-'].iter().any(|c| line.trim_matches(*c).is_empty());
    lines.iter().enumerate().any(|(at, line)| {
        let item = without_bullet(line);
        let is_heading = line.trim_start_matches('#').starts_with([' ', '\t']) && line.starts_with('#')
            || (item == *line && lines.get(at + 1).is_some_and(is_underline));
        !is_heading
            && !item.starts_with("[x]")
            && !item.starts_with("[X]")
            && item.contains(char::is_alphanumeric)
    })
}

fn without_bullet(line: &str) -> &str {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')']);
    numbered.or(line.strip_prefix(['-', '*', '+'])).unwrap_or(line).trim_start()
}

/// `history` has the newest first.
pub fn message(file: &str, history: &[Firing], now: &str) -> String {
    let mut text = format!(
        "This is your heartbeat, at {now}. Nobody is watching, and you can only read. Look at each thing that your \
         {FILE} lists:\n\n{}\n\n",
        tagged("watch", file.trim())
    );
    let spoken = history.iter().filter(|firing| firing.status == FiringStatus::Done).take(REMINDERS);
    let spoken: Vec<_> = spoken.map(|firing| format!("{:.0}: {}", firing.at, firing.detail)).collect();
    if !spoken.is_empty() {
        text += "For your information, you have said this already. Say it again only if it has changed:\n\n";
        text += &(tagged("said", &spoken.join("\n")) + "\n\n");
    }
    text + &format!(
        "If something needs a person's attention, say what and why in a few lines, which they are sent. If nothing \
         does, answer with {QUIET} alone."
    )
}
