import { useMemo } from 'react';
import { Link, useSearch } from 'wouter';
import { type Data, Pending, useData } from '../data.tsx';
import { patternOf } from '../marks.tsx';
import { to, useQuery } from '../parts.tsx';
import { ContextChart } from './chart.tsx';
import { Prompts } from './prompts.tsx';
import { Reading, SubagentFold, Turns } from './turns.tsx';

/** A position in the address. One past the end is the end. */
function usePosition(name: string, most: number): number | undefined {
  const given = Math.trunc(Number(useQuery(name)[0]));
  return given > 0 ? Math.min(given, most) : undefined;
}

export function Conversation(heading: Data<'heading'>) {
  const { id, project, events } = heading.session;
  const [at, from, before] = [
    usePosition('at', events),
    usePosition('from', events),
    usePosition('before', events + 1),
  ];
  const [words] = useQuery('mark');
  const address = useSearch();
  const { data: stretch, error } = useData('stretch', { id, at, from, before });
  // It takes a reading of the whole session, which must not hold up the events that were asked for.
  const { data: outline } = useData('outline', stretch && { id });
  const sought = useMemo(() => patternOf(words), [words]);
  if (!stretch) return <Pending error={error} />;

  const { turns, hasEarlier, hasLater, unfolded } = stretch;
  const [first, last] = [turns[0]?.event.position ?? 1, turns.at(-1)?.event.position ?? events];
  const pager = (label: string) =>
    (hasEarlier || hasLater) && (
      <nav aria-label={label} className="pager">
        <span>
          {hasEarlier && (
            <>
              <Link href={to.session(id)}>Start</Link> · <Link href={to.session(id, { before: first })}>← Earlier</Link>
            </>
          )}
        </span>
        <span className="quiet">
          Events {first.toLocaleString('en')} to {(turns.at(-1)?.result?.position ?? last).toLocaleString('en')}
        </span>
        <span>
          {hasLater && (
            <>
              <Link href={to.session(id, { from: last + 1 })}>Later →</Link> ·{' '}
              <Link href={to.session(id, { before: events + 1 })}>End</Link>
            </>
          )}
        </span>
      </nav>
    );
  return (
    <Reading value={{ id, project, outline, at, unfolded, sought }}>
      {outline ? <ContextChart {...heading} outline={outline} shown={[first, last]} /> : <div className="chart" />}
      <div className="columns" key={address}>
        <Prompts id={id} opensAt={unfolded.length === 0 && at ? at : before ? last : first} shown={[first, last]} />
        <div>
          {pager('Events, above')}
          {outline?.subagents
            .filter(({ after }) => after === 0)
            .map((subagent) => (
              <SubagentFold key={subagent.key} subagent={subagent} />
            ))}
          <Turns turns={turns} landing={before !== undefined} />
          {pager('Events, below')}
        </div>
      </div>
    </Reading>
  );
}
