import type { StoredEvent } from '@carryon/core';
import { createContext, Fragment, memo, use } from 'react';
import { Link } from 'wouter';
import type { Turn } from '../../server/reading/turns.ts';
import { type Data, Load } from '../data.tsx';
import { Sought } from '../marks.tsx';
import { Badge, count, Folded, Time, to } from '../parts.tsx';
import { CallInput, Content, Whole } from './content.tsx';

type Subagent = Data<'outline'>['subagents'][number];

/** What all of a session's turns are drawn by. The outline comes after the turns do. */
export const Reading = createContext<{
  id: string;
  project: string;
  outline?: Data<'outline'>;
  /** The position of the event that the address names, the subagents around it, and the words to mark in it. */
  at?: number;
  unfolded: number[];
  sought?: RegExp;
}>({ id: '', project: '', unfolded: [] });

/** With `landing`, the view opens at the last of them. `speaker` is the subagent whose turns they are. */
export function Turns({ turns, speaker, landing }: { turns: Turn[]; speaker?: string; landing?: boolean }) {
  const { outline, at, sought, project } = use(Reading);
  const { subagents = [], rewound = [] } = outline ?? {};
  return turns.map((turn) => {
    const { event, result } = turn;
    const holds = (position?: number) =>
      position !== undefined && [event.position, result?.position].includes(position);
    const isRewound = rewound.some(([first, last]) => first <= event.position && event.position <= last);
    const states = [holds(at) && 'target', isRewound && 'rewound', landing && turn === turns.at(-1) && 'landing'];
    return (
      <Fragment key={event.id}>
        <div
          id={event.id}
          data-position={event.position}
          tabIndex={-1}
          className={['event', event.kind, ...states].filter(Boolean).join(' ')}
        >
          <Sought value={holds(at) ? sought : undefined}>
            <Inside turn={turn} project={project} speaker={speaker} isTarget={holds(at)} isRewound={isRewound} />
          </Sought>
        </div>
        {subagents
          .filter(({ after }) => holds(after))
          .map((subagent) => (
            <SubagentFold key={subagent.key} subagent={subagent} />
          ))}
      </Fragment>
    );
  });
}

export function SubagentFold({ subagent: { key, name, task, calls } }: { subagent: Subagent }) {
  const { id, at, unfolded } = use(Reading);
  const isAround = unfolded.includes(key);
  const summary = (
    <>
      <Badge tone="relay">subagent</Badge>
      <strong>{name}</strong>
      <span className="subject">{task}</span>
      <span>{count(calls, 'call')}</span>
    </>
  );
  return (
    <div className="subagent">
      <Folded name={`subagent ${key}`} startsOpen={isAround} summary={summary}>
        <Load view="subagent" query={{ id, key, at: isAround ? at : undefined }}>
          {(turns) => <Turns turns={turns} speaker={name} />}
        </Load>
      </Folded>
    </div>
  );
}

interface Props {
  turn: Turn;
  project: string;
  speaker?: string;
  isTarget: boolean;
  isRewound: boolean;
}

const Inside = memo(({ turn, project, speaker = 'Agent', isTarget, isRewound }: Props) => {
  const { event } = turn;
  const rewound = isRewound && <Badge tone="warn">rewound</Badge>;
  switch (event.kind) {
    case 'prompt':
    case 'reply':
      return (
        <>
          <p className="facts">
            <strong>{event.kind === 'prompt' ? 'You' : speaker}</strong>
            <Link href={to.session(event.sessionId, { at: event.position })}>
              <Time at={event.at} />
            </Link>
            {event.kind === 'prompt' && event.images ? <Badge>with {count(event.images, 'image')}</Badge> : null}
            {rewound}
          </p>
          <Whole turn={turn}>{(shown) => <Content event={shown.event} />}</Whole>
        </>
      );
    case 'rewind':
      return <p className="divider">Went back to an earlier point</p>;
    case 'compaction':
      return (
        <p className="divider">{`Compacted${event.tokensBefore ? ` from ${count(event.tokensBefore, 'token')}` : ''}`}</p>
      );
    default:
      return (
        <Folded
          name={event.id}
          startsOpen={isTarget}
          summary={
            <>
              <Summary turn={turn} />
              {rewound}
            </>
          }
        >
          <Whole turn={turn}>
            {(shown) => (
              <>
                {event.kind === 'call' ? <CallInput turn={shown} /> : <Content event={shown.event} />}
                {shown.result && <Content event={shown.result} />}
              </>
            )}
          </Whole>
          {event.kind === 'call' && event.action?.type === 'edit' && (
            <p className="facts">
              {turn.paths?.map((path) => (
                <Link key={path} href={to.file(project, path)}>
                  All changes to {path}
                </Link>
              ))}
            </p>
          )}
        </Folded>
      );
  }
});

function Summary({ turn: { event, result, subject, diff } }: { turn: Turn }) {
  const [label, words] = headingOf(event);
  const judged = result ?? event;
  const outcome = judged.kind === 'result' ? judged.outcome : 'ok';
  return (
    <>
      <strong>{label}</strong>
      <span className="subject">{subject ?? words.slice(0, 200)}</span>
      {diff && (
        <span className="sizes">
          <span className="good">+{diff.added}</span> <span className="bad">−{diff.removed}</span>
        </span>
      )}
      {diff?.isEverywhere && <Badge>every occurrence</Badge>}
      {event.kind === 'plan' && (
        <Badge tone={event.status === 'rejected' ? 'bad' : event.status === 'approved' && 'good'}>{event.status}</Badge>
      )}
      {outcome !== 'ok' && outcome !== 'unknown' && (
        <Badge tone={outcome === 'error' ? 'bad' : 'warn'}>{outcome}</Badge>
      )}
    </>
  );
}

const TOPICS = {
  interruption: 'Interrupted',
  command: 'Command',
  summary: 'Summary',
  agent: 'Message',
  error: 'Error',
};

function headingOf(event: StoredEvent): [label: string, words: string] {
  switch (event.kind) {
    case 'call':
      return [event.tool, ''];
    case 'result':
      return [`Result of ${event.tool ?? 'a call that is not on record'}`, event.text];
    case 'notice':
      return [TOPICS[event.topic], event.text];
    case 'decision':
      return ['Decision', `${event.question} → ${event.answer}`];
    case 'plan':
      return ['Plan', event.text.replace(/^#+ /, '')];
    case 'tasks':
      return [
        'Tasks',
        event.changes
          .map(({ key, title = `Task ${key}`, status = 'changed' }) => (event.replace ? title : `${title}: ${status}`))
          .join(' · '),
      ];
    default:
      return [event.kind, ''];
  }
}
