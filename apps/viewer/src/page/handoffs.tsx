import type { Notes } from '@carryon/core';
import { Fragment } from 'react';
import { Link } from 'wouter';
import { type Data, Load } from './data.tsx';
import { Badge, cost, count, Empty, Problems, Rows, Time, to } from './parts.tsx';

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

export function HandoffNotes({ notes }: { notes?: Notes }) {
  if (!notes) return null;
  return (
    <dl className="pairs">
      {Object.entries(NOTES).map(([name, label]) => {
        const lines = [notes[name as keyof Notes] ?? []].flat();
        return (
          <Fragment key={name}>
            {lines.length > 0 && <dt>{label}</dt>}
            {lines.map((line, index) => (
              <dd key={index}>{line}</dd>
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
function Branch({ project, links }: { project: string; links: Chain }) {
  const childrenOf = (index: number) => {
    const depth = (links[index]?.depth ?? 0) + 1;
    const below = links.slice(index + 1);
    const starts = below.flatMap((link, at) => (link.depth === depth ? at : []));
    return starts.map((start, order) => below.slice(start, starts[order + 1]));
  };
  const last = links.findIndex((_, index) => childrenOf(index).length !== 1);
  return (
    <ol className="chain">
      {links.slice(0, last + 1).map((link, index) => (
        <li key={link.sessionId}>
          <Part project={project} {...link} />
          {index === last &&
            childrenOf(last).map((fork) => <Branch key={fork[0]?.sessionId} project={project} links={fork} />)}
        </li>
      ))}
    </ol>
  );
}

function Part({ project, ...link }: Chain[number] & { project: string }) {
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
      <HandoffNotes notes={notes} />
    </>
  );
}
