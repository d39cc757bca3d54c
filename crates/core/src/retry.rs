//! How long to wait before a failed model call is made again.

use std::time::Duration;

pub const ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_secs(1);
/// A provider that asks for more patience than this has shut the door for now.
pub const MAX_DELAY: Duration = Duration::from_mins(5);

/// The wait after `failures` failed attempts, or `None` to give up.
///
/// `spread` is any number that differs between runs, so that those which failed together come back apart.
pub fn delay(failures: u32, retry_after: Option<Duration>, spread: u8) -> Option<Duration> {
    if failures >= ATTEMPTS {
        return None;
    }
    let delay = retry_after.unwrap_or(FIRST_DELAY * 2u32.pow(failures.saturating_sub(1)));
    (delay <= MAX_DELAY).then(|| delay + delay * u32::from(spread) / 1024)
}
