import type { MouseEvent } from 'react';
import { useLocation } from 'wouter';
import type { Data } from '../data.tsx';
import { count, to } from '../parts.tsx';

const WIDTH = 1000;
const HEIGHT = 100;
const brief = new Intl.NumberFormat('en', { notation: 'compact' });

/** The main context's size along the session. A click goes to that point; the list of prompts does so by keyboard. */
export function ContextChart({
  session,
  points,
  compactions,
  relays,
  shown,
}: Data<'session'> & { shown: [number, number] }) {
  const [, navigate] = useLocation();
  if (points.length < 2) return null;
  const peak = Math.max(...points.map(({ tokens }) => tokens));
  const x = (position: number) => (position / session.events) * WIDTH;
  const line = points.map(({ position, tokens }) => `${x(position)},${HEIGHT * (1 - tokens / peak / 1.1)}`).join(' ');
  const relayedAt = new Set(relays.map(({ from }) => (from === session.id ? session.events : 0)));
  const mark = (position: number, kind: string) => (
    <line key={kind + position} className={kind} x1={x(position)} x2={x(position)} y2={HEIGHT} />
  );

  function onClick({ currentTarget, clientX }: MouseEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    navigate(to.session(session.id, Math.ceil(((clientX - left) / width) * session.events)));
  }

  return (
    <figure className="chart">
      <figcaption className="facts">
        <span className="key context">Context, at most {brief.format(peak)} tokens</span>
        {compactions.length > 0 && <span className="key compaction">{count(compactions.length, 'compaction')}</span>}
        {relays.length > 0 && <span className="key relay">{count(relays.length, 'relay')}</span>}
      </figcaption>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true" onClick={onClick}>
        {shown[1] - shown[0] + 1 < session.events && (
          <rect x={x(shown[0] - 1)} width={x(shown[1] - shown[0] + 1)} height={HEIGHT} />
        )}
        <polygon
          points={`${x(points[0]?.position ?? 0)},${HEIGHT} ${line} ${x(points.at(-1)?.position ?? 0)},${HEIGHT}`}
        />
        <polyline points={line} />
        {compactions.map((position) => mark(position, 'compaction'))}
        {[...relayedAt].map((position) => mark(position, 'relay'))}
      </svg>
    </figure>
  );
}
