import type { Session } from '@carryon/core';
import { Link } from 'wouter';
import { type Data, Load } from '../data.tsx';
import { cost, count, Empty, isKnowledgeId, Time, to } from '../parts.tsx';

const OCCASIONS = {
  compaction: 'after compaction',
  handoff: 'from a handoff',
  crash: 'after a crash',
  request: 'on request',
  clear: 'after /clear',
  start: 'at the start',
  resume: 'on resuming',
  prompt: 'for a prompt',
  failure: 'for a failed command',
  file: 'for a file that was opened',
  tool: 'for a call to its tools',
  notice: 'about the session',
};

type Given = Data<'injections'>[number];

/** A baton's receipt outlives the session that it came from, as a recall. */
const batonOf = (given: Given) => ('form' in given ? given : given.baton && { ...given.baton, from: given.ids[0] });

function nameOf(given: Given): string {
  const baton = batonOf(given);
  if (baton) return `A ${baton.form} baton ${OCCASIONS[baton.occasion]}`;
  if ('isPrompt' in given && given.isPrompt) return 'A prompt that started a turn in your place';
  return `${given.occasion === 'notice' ? 'A notice' : 'History'} ${OCCASIONS[given.occasion]}`;
}

export function Injections({ session }: { session: Session }) {
  return (
    <Load view="injections" query={{ id: session.id }}>
      {(given) =>
        given.length === 0 ? (
          <Empty>carryon has added nothing to this session.</Empty>
        ) : (
          <>
            <p>
              {count(given.length, 'injection')}: {cost(given.reduce((sum, { bytes }) => sum + bytes, 0))}.
            </p>
            {given.map((each, index) => (
              <Injection key={index} given={each} session={session} />
            ))}
          </>
        )
      }
    </Load>
  );
}

function Injection({ given, session: { id, project } }: { given: Given; session: Session }) {
  const from = batonOf(given)?.from;
  const quoted = from === undefined && 'ids' in given ? given.ids : [];
  return (
    <section className="card">
      <p className="facts">
        <strong>{nameOf(given)}</strong>
        <Time at={given.deliveredAt} />
        <span>{cost(given.bytes)}</span>
        {from && from !== id && <Link href={to.session(from, { project })}>Its source</Link>}
        {quoted.map((each) => (
          <Link key={each} href={isKnowledgeId(each) ? to.knowledge(project, each) : to.event(each)}>
            {each}
          </Link>
        ))}
      </p>
      {given.text ? (
        <pre>{given.text}</pre>
      ) : (
        <p className="quiet">Its text went when something in it was forgotten or masked.</p>
      )}
    </section>
  );
}
