//! Running a project's checks on a proposal. They get a copy of its copy, so nothing that they write is kept.

use std::{
    fs::{self, File, TryLockError},
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use workstead_core::{
    approval::Request,
    proposal::{Acceptance, Check, CheckStatus, Findings, Landing, ProposalSettings, ProposalStatus},
    record::Caller,
    rights::{Purpose, Rights, Verdict},
};
use workstead_sandbox::{End, Finished, Gate, Spec};

use super::{Record, Ruling};
use crate::{App, Error, Result, live::POLL};

/// Past this, the checks themselves are likely to be what brings the server down.
const MAX_ATTEMPTS: u32 = 3;

/// Whether the checks that were begun for `read` are still wanted.
fn is_wanted(record: &Record, read: &Record) -> bool {
    record.status == ProposalStatus::Checking
        && (record.revision, record.details.attempts) == (read.revision, read.details.attempts)
}

impl App {
    /// The right to run a proposal's checks, unless somebody has it. It holds between processes too.
    pub(super) fn turn_at_checks(&self, record: &Record) -> Result<Option<File>> {
        let folder = self.proposal_folder(record);
        fs::create_dir_all(&folder)?;
        let turn = File::create(folder.join("checks"))?;
        match turn.try_lock() {
            Err(TryLockError::Error(error)) => Err(error.into()),
            locked => Ok(locked.ok().map(|()| turn)),
        }
    }

    /// Takes it out of [`ProposalStatus::Checking`]. An attempt that is cut off starts again from the first check.
    pub(super) async fn check_proposal(&self, caller: &Caller, read: Record, may_work: bool) -> Result<()> {
        let begin = |record: &mut Record| {
            let is_due = is_wanted(record, &read);
            record.details.attempts += 1;
            is_due
        };
        let Some(record) = self.amend_proposal(caller, read.copy, begin).await? else { return Ok(()) };
        let settings = self.proposal_settings_of(caller, record.project.0).await?;
        let overtaken = async {
            while self.record_of_copy(record.copy).await?.is_some_and(|now| is_wanted(&now, &record)) {
                tokio::time::sleep(POLL).await;
            }
            Ok::<_, Error>(())
        };
        let ran = match self.bench(caller, &record, may_work).await {
            Ok(spec) => tokio::select! {
                ran = self.run_checks(caller, &record, &spec, &settings) => ran,
                overtaken = overtaken => overtaken,
            },
            Err(error) => Err(error),
        };
        self.clear_bench(caller, &record).await?;

        let give_up = |now: &mut Record| {
            let Err(error) = &ran else { return is_wanted(now, &record) };
            for check in &mut now.details.checks {
                (check.status, check.output) = (CheckStatus::NotRun, error.detail.clone());
            }
            is_wanted(now, &record)
        };
        let Some(checked) = self.amend_proposal(caller, record.copy, give_up).await? else { return Ok(()) };
        let objection = self.accept_if_allowed(caller, &checked).await.err();
        let open = |now: &mut Record| {
            let is_due = is_wanted(now, &record);
            now.status = ProposalStatus::Open;
            now.details.problem = objection.map(|why| format!("It was not accepted automatically: {why}"));
            is_due
        };
        self.amend_proposal(caller, record.copy, open).await.map(drop)
    }

    /// The boundary of a fresh copy that holds exactly what the proposal does.
    async fn bench(&self, caller: &Caller, record: &Record, may_work: bool) -> Result<Spec> {
        let refuse = |detail: &str| Err(Error::conflict("not-run", detail));
        self.clear_bench(caller, record).await?;
        if !may_work {
            return refuse(
                "The member whose work this is can no longer work here. Renew it to run the checks as you.",
            );
        } else if record.details.attempts > MAX_ATTEMPTS {
            return refuse(
                "The checks were interrupted too many times. Look at the server's log, then renew it.",
            );
        }
        let project = self.project_record(caller, &record.project.to_string()).await?;
        if project.archived {
            return refuse("The project is archived. Bring it back, then renew the proposal.");
        }
        self.require_shell()?;

        let bench = self.make_copy(caller, project.id, Some(record.copy)).await?;
        let note = |now: &mut Record| {
            now.details.bench = Some(bench);
            true
        };
        self.amend_proposal(caller, record.copy, note).await?;
        if !self.is_current(record, &self.freeze(caller, record).await?) {
            return refuse("Something has changed the copy since this proposal was made. Renew it.");
        }
        let spec = self.spec(caller, &self.place_on(caller, bench).await?).await?;
        Ok(Spec { gate: Arc::new(Unasking { gate: Arc::clone(&spec.gate), rights: project.rights }), ..spec })
    }

    pub(super) async fn clear_bench(&self, caller: &Caller, record: &Record) -> Result<()> {
        let Some(bench) = self.record_of_copy(record.copy).await?.and_then(|now| now.details.bench) else {
            return Ok(());
        };
        self.discard_copy(caller, bench).await?;
        self.amend_proposal(caller, record.copy, |now| now.details.bench.take_if(|it| *it == bench).is_some())
            .await
            .map(drop)
    }

    async fn run_checks(
        &self,
        caller: &Caller,
        record: &Record,
        spec: &Spec,
        settings: &ProposalSettings,
    ) -> Result<()> {
        let limit = Duration::from_secs(settings.check_seconds.into());
        for (place, Check { command, .. }) in record.details.checks.iter().enumerate() {
            let began = Instant::now();
            let finished = self.boundaries.run(spec, command, limit, &|_| {}).await;
            let (status, output) = finished
                .map_or_else(|error| (CheckStatus::NotRun, error.to_string()), |it| judged(it, limit));
            let milliseconds = began.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
            let enter = |now: &mut Record| {
                let is_due = is_wanted(now, record);
                if let Some(check) = now.details.checks.get_mut(place) {
                    *check = Check { command: command.clone(), status, output, milliseconds };
                }
                is_due
            };
            self.amend_proposal(caller, record.copy, enter).await?;
        }
        Ok(())
    }

    /// Fails with the reason, if the project would have it accepted and it is not.
    async fn accept_if_allowed(&self, caller: &Caller, record: &Record) -> Result<()> {
        let (settings, details) =
            (self.proposal_settings_of(caller, record.project.0).await?, &record.details);
        if settings.unattended != Landing::AcceptIfChecksPass
            || !details.is_unattended
            || record.is_at_review()
        {
            return Ok(());
        }
        let findings = Findings {
            checks: &details.checks,
            commands: &settings.checks,
            is_finished: details.is_finished,
            was_sent_back: !details.remarks.is_empty(),
            left_out: details.contents.left_out.len(),
            held_back: details.contents.held_back.len(),
        };
        if let Some(why) = findings.objection() {
            return Err(Error::conflict("objection", format_args!("{why}.")));
        }
        let all = Acceptance { revision: Some(record.revision), as_shown: true, ..Acceptance::default() };
        let verdict =
            self.verdict(caller, record.clone(), Ruling::Accept(all), None).await.map_err(|error| {
                if error.code == "conflicts" {
                    Error::conflict("objection", "it conflicts with the folder.")
                } else {
                    error
                }
            })?;
        let mut db = self.store.begin().await?;
        verdict.store(&mut db).await?;
        Ok(db.commit().await?)
    }
}

fn judged(Finished { end, output, notes, .. }: Finished, limit: Duration) -> (CheckStatus, String) {
    let (status, ending) = match end {
        End::Exited(0) => (CheckStatus::Passed, None),
        End::Exited(code) => (CheckStatus::Failed, Some(format!("Exit code {code}"))),
        End::Signaled(signal) => (CheckStatus::Failed, Some(format!("Ended by signal {signal}"))),
        End::TimedOut => (CheckStatus::TimedOut, Some(format!("Stopped after {} s", limit.as_secs()))),
    };
    let remarks = ending.into_iter().chain(notes).map(|remark| format!("[{remark}]"));
    let lines: Vec<_> = [output.trim_end().to_owned()].into_iter().chain(remarks).collect();
    (status, lines.join("\n").trim_start_matches('\n').into())
}

/// Refuses a host that the project does not list, where a command would wait for a person.
struct Unasking {
    gate: Arc<dyn Gate>,
    rights: Rights,
}

#[async_trait]
impl Gate for Unasking {
    async fn admits(&self, host: &str, port: u16) -> Result<(), String> {
        match self.rights.judge(&Request::Host { host: host.into(), port, purpose: Purpose::Command }) {
            Verdict::Allow => self.gate.admits(host, port).await,
            Verdict::Ask | Verdict::Refuse(_) => {
                Err("a check reaches only the hosts that the project allows".into())
            }
        }
    }

    async fn lists(&self, address: SocketAddr) -> bool {
        self.gate.lists(address).await
    }

    async fn withdraws(&self, host: &str, address: SocketAddr) {
        self.gate.withdraws(host, address).await;
    }

    async fn dismisses(&self) {
        self.gate.dismisses().await;
    }
}
