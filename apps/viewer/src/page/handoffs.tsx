import type { Notes } from '@carryon/core';
import { Fragment } from 'react';
import { Link } from 'wouter';
import { type Data, Load } from './data.tsx';
import { Badge, cost, count, Doubts, Empty, Problems, Rows, Time, to, withCode } from './parts.tsx';

type Chain = Data<'handoffs'>['chains'][number];

const WRITTEN = {
  checkpoint: 'saved on the way',
  compaction: 'saved at a compaction',
  clear: 'saved at /clear',
  exit: 'saved at exit',
  crash: 'recovered after a crash',
  request: 'handed off on request',
  shared: 'shared with you',
};

const NOTES: Record<keyof Notes, string> = {
  next: 'Next',
  decisions: 'Decided',
  failed: 'Did not work',
  avoid: 'Avoid',
  questions: 'Open questions',
  resumeWith: 'Resume with',
};

const linesOf = (notes: Notes | undefined, name: string) => [notes?.[name as keyof Notes] ?? []].flat();

/** A successor inherits its predecessor's notes. Those that are `known` are not said again. */
export function HandoffNotes({ notes, known }: { notes?: Notes; known?: Notes }) {
  if (!notes) return null;
  return (
    <dl className="pairs">
      {Object.entries(NOTES).map(([name, label]) => {
        const lines = linesOf(notes, name).filter((line) => !linesOf(known, name).includes(line));
        return (
          <Fragment key={name}>
            {lines.length > 0 && <dt>{label}</dt>}
            {lines.map((line, index) => (
              <dd key={index}>{withCode(line)}</dd>
            ))}
          </Fragment>
        );
      })}
    </dl>
  );
}

export function Handoffs({ project }: { project: string }) {
  return (
    <Load view="handoffs" query={{ project }}>
      {({ chains, problems }) => (
        <>
          <Problems problems={problems} />
          {chains.length === 0 && (
            <Empty>No handoff yet. One is written when a session with carryon is compacted, cleared or closed.</Empty>
          )}
          <Rows items={chains}>
            {(chain) => (
              <li key={chain[0]?.sessionId}>
                <Branch project={project} links={chain} />
              </li>
            )}
          </Rows>
        </>
      )}
    </Load>
  );
}

/** `links` are a session and all that come of it. A line goes on unindented, and forks where two took over from one. */
function Branch({ project, links, from }: { project: string; links: Chain; from?: Chain[number] }) {
  const childrenOf = (index: number) => {
    const depth = (links[index]?.depth ?? 0) + 1;
    const below = links.slice(index + 1);
    const starts = below.flatMap((link, at) => (link.depth === depth ? at : []));
    return starts.map((start, order) => below.slice(start, starts[order + 1]));
  };
  const last = links.findIndex((_, index) => childrenOf(index).length !== 1);
  const forks = childrenOf(last);
  return (
    <ol className="chain">
      {links.slice(0, last + 1).map((link, index) => (
        <li key={link.sessionId}>
          <Part project={project} known={(links[index - 1] ?? from)?.notes} {...link} />
        </li>
      ))}
      {forks.length > 0 && (
        <li className="forks">
          {forks.map((fork) => (
            <Branch key={fork[0]?.sessionId} project={project} links={fork} from={links[last]} />
          ))}
        </li>
      )}
    </ol>
  );
}

function Part({ project, known, doubts, ...link }: Chain[number] & { project: string; known?: Notes }) {
  const { sessionId, title, at, reason, branch, filesInPatch, received, isOpen, isSaved, expired, notes } = link;
  return (
    <>
      <Link href={to.session(sessionId, reason === 'shared' ? { project } : {})}>{title || sessionId}</Link>
      <Time at={at} />
      <p className="facts">
        {isOpen && <Badge tone="good">open now</Badge>}
        <Badge tone={reason === 'crash' && 'warn'}>{isSaved ? WRITTEN[reason] : 'not saved yet'}</Badge>
        {expired && <span>too old to be delivered unasked</span>}
        {branch && <span>{branch}</span>}
        {filesInPatch > 0 && <span>{count(filesInPatch, 'uncommitted file')}</span>}
        {received && <Link href={to.injections(sessionId)}>began with a baton of {cost(received.bytes)}</Link>}
      </p>
      <Doubts doubts={doubts} />
      <HandoffNotes notes={notes} known={known} />
    </>
  );
}
