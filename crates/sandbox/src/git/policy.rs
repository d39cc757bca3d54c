//! Which of git's settings and files an agent may write. What is not listed, it may not.

use std::path::Path;

use super::config::Setting;

/// Settings that run nothing and lead nowhere, whatever their value. `*` stands for a subsection.
const HARMLESS: &str = "core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase \
    core.precomposeunicode core.symlinks core.autocrlf core.eol core.safecrlf core.quotepath core.longpaths \
    core.sparsecheckout core.sparsecheckoutcone core.untrackedcache core.whitespace core.abbrev index.sparse \
    extensions.objectformat extensions.refstorage extensions.worktreeconfig extensions.relativeworktrees \
    user.name user.email init.defaultbranch commit.gpgsign tag.gpgsign gc.auto maintenance.auto color.ui \
    pull.rebase pull.ff merge.ff merge.conflictstyle push.default push.autosetupremote push.followtags fetch.prune \
    rebase.autostash rebase.autosquash rerere.enabled diff.renames diff.algorithm advice.detachedhead \
    branch.*.merge branch.*.rebase branch.*.description remote.*.fetch remote.*.tagopt remote.*.prune \
    remote.*.promisor remote.*.partialclonefilter remote.*.gh-resolved submodule.active submodule.*.active \
    submodule.*.branch lfs.repositoryformatversion lfs.*.access lfs.*.locksverify \
    branch.*.vscode-merge-base branch.*.github-pr-owner-number branch.*.github-pr-base-branch branch.*.gh-merge-base \
    branch.*.gk-merge-base branch.autosetupmerge branch.autosetuprebase branch.sort tag.sort \
    fetch.prunetags rebase.updaterefs rerere.autoupdate commit.verbose diff.colormoved diff.mnemonicprefix \
    status.short status.branch log.date log.follow color.diff color.status color.branch \
    core.commentchar feature.manyfiles index.version gui.wmstate gui.geometry";
/// Settings that hold a repository's address, or may.
const ADDRESSES: &str =
    "remote.*.url remote.*.pushurl remote.pushdefault branch.*.remote branch.*.pushremote submodule.*.url";
/// The ways to another machine that are built into git. Any other scheme names a program.
const SCHEMES: [&str; 4] = ["https", "http", "ssh", "git"];
/// The hooks of githooks(5).
pub const HOOKS: &str = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg \
    commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive \
    post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate \
    fsmonitor-watchman p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit post-index-change";

pub const HELD_BACK: &str = ".held-back";

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    Harmless,
    /// Harmless unless the repository at this path is one whose hooks an agent could write.
    LocalRemote(&'a Path),
    /// Harmless if this path is in the working folder.
    Worktree(&'a Path),
    Risky,
}

pub fn judge(setting: &Setting) -> Verdict<'_> {
    let wildcard = if setting.subsection.is_some() { ".*" } else { "" };
    let pattern = format!("{}{wildcard}.{}", setting.section, setting.name);
    let among = |list: &str| list.split_whitespace().any(|listed| listed == pattern);
    if among(HARMLESS) {
        Verdict::Harmless
    } else if setting.value.contains(char::REPLACEMENT_CHARACTER) {
        Verdict::Risky
    } else if among(ADDRESSES) {
        judge_address(&setting.value)
    } else if pattern == "core.worktree" {
        Verdict::Worktree(setting.value.as_ref())
    } else {
        Verdict::Risky
    }
}

fn judge_address(address: &str) -> Verdict<'_> {
    let remote = |place: &str| {
        let host = place.split('/').next().unwrap_or_default();
        let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-@:[]".contains(&byte));
        if is_plain && !host.starts_with('-') && !host.contains("@-") {
            Verdict::Harmless
        } else {
            Verdict::Risky
        }
    };
    match address.split_once(':') {
        _ if address.starts_with(['-', '~']) || address.contains(char::is_control) => Verdict::Risky,
        Some((before, after)) if !before.contains('/') => match after.strip_prefix("//") {
            Some(place) if SCHEMES.contains(&before) => remote(place),
            Some(path) if before == "file" && path.starts_with('/') && !path.contains('%') => {
                Verdict::LocalRemote(path.as_ref())
            }
            None if !after.starts_with([':', '-']) => remote(before),
            _ => Verdict::Risky,
        },
        _ => Verdict::LocalRemote(address.as_ref()),
    }
}

/// Whether git, or a hook manager, runs a file of this name in a hooks folder.
pub fn is_hook(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_inert = name.strip_suffix(".sample").is_some() || name.contains(HELD_BACK);
    // Some file systems take other letters for these, as they do other cases.
    !is_inert && (!name.is_ascii() || HOOKS.split_whitespace().any(|hook| name.starts_with(hook)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_not_name_a_program_or_an_option() {
        for address in
            ["https://example.com/a.git", "git@example.com:a/b.git", "ssh://git@[2001:db8::1]:22/a"]
        {
            assert_eq!(judge_address(address), Verdict::Harmless, "{address}");
        }
        for address in
            ["ext::sh -c x", "hg://a", "-u x", "ssh://-oX=y/a", "ssh://`x`/a", "a:-x", "~/a", "file:///%61"]
        {
            assert_eq!(judge_address(address), Verdict::Risky, "{address}");
        }
        assert_eq!(judge_address("../a:b"), Verdict::LocalRemote("../a:b".as_ref()));
        assert_eq!(judge_address("file:///a"), Verdict::LocalRemote("/a".as_ref()));
    }
}
