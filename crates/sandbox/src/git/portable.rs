//! The settings of a repository that may go to another machine, or come from one.

use super::config::{self, Setting};
use super::policy::{Verdict, judge};

/// The text of those that run nothing, name no folder or person and hold no login, and the names of the others.
pub fn portable_git_settings(text: &[u8]) -> (String, Vec<String>) {
    let Some(settings) = config::parse(text) else {
        return (String::new(), vec!["of every kind, as they cannot be read".into()]);
    };
    let (mut all, mut dropped) = (Vec::new(), Vec::new());
    for (mut setting, _) in settings {
        if let Some(bare) = setting.name.ends_with("url").then(|| without_login(&setting.value)).flatten() {
            dropped.push(format!("for signing in to {}", name_of(&setting)));
            setting.value = bare;
        }
        all.push(setting);
    }
    // Git takes the name of a remote that has no address for a path.
    let is_remote = |name: &str| {
        let addresses = all.iter().filter(|it| it.section == "remote" && it.name == "url");
        name == "."
            || addresses
                .filter(|it| it.subsection.as_deref() == Some(name))
                .any(|it| judge(it) == Verdict::Harmless)
    };
    let mut kept = String::new();
    for setting in &all {
        let travels = match judge(setting) {
            _ if setting.section == "user" || is_by_address(setting) => false,
            Verdict::Harmless => true,
            Verdict::LocalRemote(_) => !setting.name.ends_with("url") && is_remote(&setting.value),
            Verdict::Worktree(_) | Verdict::Risky => false,
        };
        if travels { kept += &setting.to_string() } else { dropped.push(name_of(setting)) }
    }
    dropped.dedup();
    (kept, dropped)
}

/// `None` if the address has none. The account that SSH signs in to is no secret.
fn without_login(address: &str) -> Option<String> {
    let (scheme, rest) = address.split_once("://")?;
    let rest = rest.split(['?', '#']).next()?;
    let (login, place) = rest[..rest.find('/').unwrap_or(rest.len())].rsplit_once('@').unwrap_or_default();
    let is_secret = !place.is_empty() && (scheme != "ssh" || login.contains(':'));
    let bare = format!("{scheme}://{}", if is_secret { &rest[login.len() + 1..] } else { rest });
    (bare != address).then_some(bare)
}

/// Such a name may hold a login itself.
fn is_by_address(setting: &Setting) -> bool {
    setting.subsection.as_ref().is_some_and(|name| name.contains(':') || name.starts_with('/'))
}

fn name_of(setting: &Setting) -> String {
    if is_by_address(setting) { format!("{}.*.{}", setting.section, setting.name) } else { setting.key() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remotes_stay_without_their_logins_and_nothing_that_runs() {
        let text = "[core]\nbare = false\nfsmonitor = run\n[user]\nemail = a@example.com\n\
            [remote \"origin\"]\nurl = https://me:p%40ss@example.com/a.git?token=t0ken\npushurl = ssh://git@example.com/a\n\
            [remote \"near\"]\nurl = /srv/a\n[branch \"a\"]\nremote = origin\n[branch \"b\"]\nremote = near\n\
            [url \"https://t0ken@example.com\"]\ninsteadOf = x\n";
        let (kept, dropped) = portable_git_settings(text.as_bytes());
        let values: Vec<_> =
            config::parse(kept.as_bytes()).unwrap().into_iter().map(|(it, _)| it.value).collect();
        assert_eq!(values, ["false", "https://example.com/a.git", "ssh://git@example.com/a", "origin"]);
        assert_eq!(
            dropped.join(", "),
            "for signing in to remote.origin.url, core.fsmonitor, user.email, remote.near.url, branch.b.remote, url.*.insteadof"
        );
        assert_eq!(portable_git_settings(kept.as_bytes()), (kept, Vec::new()));
    }
}
