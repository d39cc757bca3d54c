import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { useState } from 'react';
import { isNotFound } from '@/api/client';
import { projectQuery } from '@/api/projects';
import { type Acceptance, type Proposal, proposalQuery } from '@/api/proposals';
import { toChat, toProject, toTask } from '@/shared/links';
import { Markdown } from '@/shared/Markdown';
import { PageState } from '@/shared/PageState';
import { canBeDecided, stateOf } from '@/shared/proposal';
import { ProposalActions } from '@/shared/ProposalActions';
import { ProposalView } from '@/shared/ProposalView';
import { Ago } from '@/ui/Ago';
import { Badge } from '@/ui/Badge';
import { Notice } from '@/ui/Notice';
import { Page, PageBody } from '@/ui/Page';

export function ProposalPage() {
  const { proposalId } = useParams({ from: '/shell/proposals/$proposalId' });
  const { data, error, refetch } = useQuery(proposalQuery(proposalId));
  if (!data || isNotFound(error))
    return <PageState what="proposal" error={error} retry={refetch} />;
  return <Loaded proposal={data} />;
}

function Loaded({ proposal }: { proposal: Proposal }) {
  const { id, title, summary, remarks, chatId, taskId, atReview, status } = proposal;
  const project = useQuery(projectQuery(proposal.projectId)).data;
  const [acceptance, setAcceptance] = useState<Acceptance>();
  return (
    <Page
      title={title}
      accent={project}
      parent={project && <Link {...toProject(project, 'proposals')}>{project.name}</Link>}
      actions={<Badge>{stateOf(proposal)}</Badge>}
    >
      <PageBody>
        <div className="space-y-4">
          <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-3">
            <p className="text-muted">
              <History proposal={proposal} />
              {(taskId ?? chatId) && ' · '}
              {taskId ? (
                <Link {...toTask(taskId)} className="link">
                  Open its task
                </Link>
              ) : (
                chatId && (
                  <Link {...toChat(chatId)} className="link">
                    Open its chat
                  </Link>
                )
              )}
            </p>
            <ProposalActions proposal={proposal} acceptance={acceptance} />
          </div>
          {atReview && canBeDecided(proposal) && (
            <Notice tone="info">This proposal is decided at its task’s review.</Notice>
          )}
          {status === 'working' && (
            <Notice tone="info">
              Work on its copy goes on. This is what it held before, until that is done.
            </Notice>
          )}
          {status === 'withdrawn' && (
            <Notice tone="info">Later work on its copy left no change.</Notice>
          )}
          {remarks.map(({ by, text, at }) => (
            <blockquote key={at} className="border-l-2 pl-3 wrap-anywhere whitespace-pre-wrap">
              <p className="text-xs text-muted">
                {by} sent it back <Ago time={at} />
              </p>
              {text}
            </blockquote>
          ))}
          {summary && <Markdown text={summary} />}
          <ProposalView id={id} onChoice={atReview ? undefined : setAcceptance} />
        </div>
      </PageBody>
    </Page>
  );
}

function History({ proposal: { decision, status, createdAt } }: { proposal: Proposal }) {
  const verb = status === 'rejected' ? 'Rejected' : 'Accepted';
  const what = !decision
    ? 'Begun'
    : decision.by
      ? `${verb} by ${decision.by}`
      : 'Accepted as its checks passed,';
  return (
    <>
      {what} <Ago time={decision?.at ?? createdAt} />
    </>
  );
}
