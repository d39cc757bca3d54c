import { useQuery } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import { hasProjects } from '@/api/parts';
import { useMe } from '@/api/session';
import { usageQuery, type UsageReport } from '@/api/usage';
import { formatCount, plural } from '@/lib/format';
import { Button } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';
import { DayChart } from './DayChart';
import { costOf, type Measure, tokensOf, valueOf } from './measure';
import { Shares } from './Shares';

const RANGES = [
  { value: '7', label: 'Week' },
  { value: '30', label: 'Month' },
  { value: '90', label: 'Quarter' },
  { value: '365', label: 'Year' },
];

const MEASURES = [
  { value: 'cost', label: 'Cost' },
  { value: 'tokens', label: 'Tokens' },
] as const;

const FIRST_ROWS = 8;

/** What was used lately, in one project or in all that this person may see. */
export function Report({ project }: { project?: string }) {
  const [days, setDays] = useState('30');
  const query = useQuery(usageQuery(Number(days), project));
  return (
    <Section title={`The last ${days} days`}>
      <Choice
        label="Range"
        options={RANGES}
        value={days}
        onChange={setDays}
        className="grid-cols-4 pb-2 *:min-h-8 sm:w-fit"
      />
      <Loaded query={query}>
        {(report) =>
          report.total.calls > 0 ? (
            <Figures report={report} byProject={!project && hasProjects()} />
          ) : (
            <Empty icon={ChartColumn} title="Nothing was used in this time">
              Start a chat. Its cost and tokens show here once its run has ended.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function Figures({ report, byProject }: { report: UsageReport; byProject: boolean }) {
  const { total, days, projects, agents, models, members } = report;
  const { alone } = useMe();
  const [chosen, setChosen] = useState<Measure>();
  const [showsAll, setShowsAll] = useState(false);
  const measure = chosen ?? (total.usd > 0 ? 'cost' : 'tokens');
  const tables = [
    { heading: 'Project', shares: byProject ? projects : [] },
    { heading: 'Agent', shares: agents },
    { heading: 'Model', shares: models },
    { heading: 'Member', shares: alone ? [] : (members ?? []) },
  ].filter(({ shares }) => shares.length > 0);
  const figures = [
    [
      'Cost',
      costOf(total),
      total.unpricedCalls > 0 && `${plural(total.unpricedCalls, 'call')} with no price`,
    ],
    ['Tokens', tokensOf(total), `${formatCount(total.input)} in, ${formatCount(total.output)} out`],
    [
      'Calls',
      total.calls.toLocaleString('en'),
      total.estimatedCalls > 0 && `${total.estimatedCalls} estimated`,
    ],
  ] as const;
  return (
    <div className="space-y-6">
      <div className="space-y-5 rounded-xl border p-4">
        <div className="flex flex-wrap items-start justify-between gap-4">
          <dl className="flex flex-wrap gap-x-8 gap-y-3">
            {figures.map(([label, value, note]) => (
              <div key={label}>
                <dt className="text-xs text-muted">{label}</dt>
                <dd className="text-xl font-semibold tracking-tight tabular-nums">{value}</dd>
                {note && <dd className="text-xs text-muted">{note}</dd>}
              </div>
            ))}
          </dl>
          <Choice
            label="Chart"
            options={MEASURES}
            value={measure}
            onChange={setChosen}
            className="grid-cols-2 *:min-h-8"
          />
        </div>
        <DayChart days={days} measure={measure} />
      </div>
      {tables.map(({ heading, shares }) => (
        <Shares
          key={heading}
          heading={heading}
          measure={measure}
          shares={shares
            .toSorted((a, b) => valueOf(b, measure) - valueOf(a, measure))
            .slice(0, showsAll ? undefined : FIRST_ROWS)}
        />
      ))}
      {!showsAll && tables.some(({ shares }) => shares.length > FIRST_ROWS) && (
        <Button look="quiet" onClick={() => setShowsAll(true)}>
          Show all rows
        </Button>
      )}
    </div>
  );
}
