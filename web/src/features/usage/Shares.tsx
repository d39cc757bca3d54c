import type { UsageShare } from '@/api/usage';
import { costOf, type Measure, tokensOf, valueOf } from './measure';

interface Props {
  /** What each row is, such as "Project". */
  heading: string;
  shares: UsageShare[];
  measure: Measure;
}

const NUMBER = 'py-2 pl-3 text-right whitespace-nowrap tabular-nums sm:w-24';

/** A table whose rows are also the bars of a chart. */
export function Shares({ heading, shares, measure }: Props) {
  const most = Math.max(...shares.map((share) => valueOf(share, measure)));
  return (
    <table aria-label={`Usage by ${heading.toLowerCase()}`} className="w-full">
      <thead>
        <tr className="border-b text-xs text-muted *:font-medium">
          <th className="py-2 text-left">{heading}</th>
          <th className={NUMBER}>Calls</th>
          <th className={NUMBER}>Tokens</th>
          <th className={NUMBER}>Cost</th>
        </tr>
      </thead>
      <tbody>
        {shares.map((share) => (
          <tr key={share.id ?? share.name} className="align-top">
            <th scope="row" className="py-2 text-left font-normal wrap-anywhere">
              {share.name}
              <div className="mt-1 h-1 rounded-full bg-tint">
                <div
                  className="h-full rounded-full bg-accent"
                  style={{ width: `${(100 * valueOf(share, measure)) / (most || 1)}%` }}
                />
              </div>
            </th>
            <td className={`${NUMBER} text-muted`}>{share.calls.toLocaleString('en')}</td>
            <td className={NUMBER}>{tokensOf(share)}</td>
            <td className={NUMBER}>{costOf(share)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
