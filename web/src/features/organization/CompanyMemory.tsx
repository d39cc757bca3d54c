import { useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { BookMarked, Plus } from 'lucide-react';
import { useState } from 'react';
import {
  addCompanyEntry,
  type Audience,
  audiencesQuery,
  companyEntriesQuery,
  withdrawEntry,
} from '@/api/company';
import type { Entry } from '@/api/memory';
import { hasProjects } from '@/api/parts';
import { useMe, useRole } from '@/api/session';
import { EntryList, ShowRetired, Writing } from '@/shared/MemoryEntries';
import { Button } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { Meter } from '@/ui/Meter';
import { Notice } from '@/ui/Notice';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { ReadOnly } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';

const KINDS = { company: undefined, department: 'Department', 'job-role': 'Job role' };
const READERS = {
  company: 'Every run reads all of these.',
  department: 'An agent reads all of these in the projects that choose this department for it.',
  'job-role': 'An agent reads all of these in the projects that choose this job role for it.',
};

const keyOf = ({ kind, name }: Audience) => `${kind}:${name}`;
const nameOf = ({ name }: Audience) => name || 'Everyone';

export function CompanyMemory() {
  const org = useMe().organization.id;
  const query = useQuery(audiencesQuery(org));
  const search = useSearch({ from: '/shell/organization/{-$tab}' });
  return (
    <ReadOnly value={!useRole('admin')}>
      <Loaded query={query}>
        {(all) => {
          const audience = all.find((one) => keyOf(one) === search.audience) ?? all[0];
          return audience && <Entries org={org} all={all} audience={audience} />;
        }}
      </Loaded>
    </ReadOnly>
  );
}

function Entries({ org, all, audience }: { org: string; all: Audience[]; audience: Audience }) {
  const [retired, setRetired] = useState(false);
  const [writing, setWriting] = useState<{ corrects?: Entry }>();
  const [withdrawing, setWithdrawing] = useState<Entry>();
  const query = useInfiniteQuery(companyEntriesQuery(org, audience, retired));
  const { kind, chars, maxChars, hasMembers } = audience;
  return (
    <Section
      title="Company memory"
      lead="What admins want agents to know, for everyone, a department or a job role. No run can change it."
      action={
        <Button changes icon={Plus} onClick={() => setWriting({})}>
          Add an entry
        </Button>
      }
    >
      <div className="flex items-center justify-between gap-4 pb-1">
        {all.length > 1 && <AudiencePicker all={all} audience={audience} />}
        <ShowRetired on={retired} onChange={setRetired} />
      </div>
      {!hasMembers && (
        <Notice tone="warn">No member has this any more, so no run reads these entries.</Notice>
      )}
      <EntryList
        query={query}
        onCorrect={(corrects) => setWriting({ corrects })}
        onWithdraw={setWithdrawing}
      >
        <Empty icon={BookMarked} title="No entries yet">
          Admins add what should always be known, such as a product’s name or a house rule.
        </Empty>
      </EntryList>
      {chars > 0 && hasMembers && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1 pt-1 text-xs text-muted">
          <p className="grow">{(kind === 'company' || hasProjects()) && READERS[kind]}</p>
          <Meter label="Room used" value={chars} max={maxChars} className="w-16" />
          {chars.toLocaleString()} of {maxChars.toLocaleString()} characters
        </div>
      )}
      {writing && (
        <Writing
          {...writing}
          title={`Add an entry for ${audience.name || 'everyone'}`}
          save={(entry) => addCompanyEntry(org, audience, entry)}
          onClose={() => setWriting(undefined)}
        />
      )}
      {withdrawing && (
        <Withdrawing org={org} entry={withdrawing} onClose={() => setWithdrawing(undefined)} />
      )}
    </Section>
  );
}

function AudiencePicker({ all, audience }: { all: Audience[]; audience: Audience }) {
  const navigate = useNavigate();
  return (
    <Picker label="Entries for" shown={nameOf(audience)}>
      {(close) => (
        <PickList
          label="Departments and job roles"
          items={all.map((one) => ({
            id: keyOf(one),
            label: nameOf(one),
            detail: KINDS[one.kind],
          }))}
          value={keyOf(audience)}
          onPick={({ id }) => {
            close();
            void navigate({ to: '.', search: { audience: id } });
          }}
        />
      )}
    </Picker>
  );
}

function Withdrawing({ org, entry, onClose }: { org: string; entry: Entry; onClose: () => void }) {
  const withdraw = useMutation({
    mutationFn: () => withdrawEntry(org, entry.id),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Withdraw this entry?"
      action="Withdraw"
      state={withdraw}
      onSubmit={() => withdraw.mutate()}
      onClose={onClose}
    >
      <p dir="auto" className="line-clamp-4 border-l-2 pl-3 wrap-anywhere whitespace-pre-wrap">
        {entry.text}
      </p>
      <p className="text-muted">No run reads it from now on. It stays on record, as retired.</p>
    </FormDialog>
  );
}
