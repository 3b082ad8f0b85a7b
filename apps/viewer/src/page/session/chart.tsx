import { type KeyboardEvent, type PointerEvent, useState } from 'react';
import { useLocation } from 'wouter';
import type { Data } from '../data.tsx';
import { count, Time, to } from '../parts.tsx';

const brief = new Intl.NumberFormat('en', { notation: 'compact' });
const KEYS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, PageDown: -25, PageUp: 25, Home: -1e6, End: 1e6 };

/** Round values from 0 to just above `peak`, at most five of them. */
function scaleTo(peak: number): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(peak / 4));
  const step = Math.max(1, magnitude * ([1, 2, 2.5, 5].find((each) => each * magnitude * 4 >= peak) ?? 10));
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, index) => index * step);
}

interface Props extends Data<'heading'> {
  outline: Data<'outline'>;
  /** The first and last positions on the page. */
  shown: [number, number];
}

/** The main context's size along the session. The pointer or the arrow keys pick a point, and a click or Enter goes there. */
export function ContextChart({ session, predecessor, successors, outline, shown }: Props) {
  const { length, points, compactions } = outline;
  const [, navigate] = useLocation();
  const [picked, pick] = useState<number>();
  if (points.length < 2) return null;

  const peak = Math.max(...points.map(({ tokens }) => tokens));
  const scale = scaleTo(peak);
  const x = (order: number) => ((order - 1) / (length - 1)) * 100;
  const y = (tokens: number) => 100 - (tokens / (scale.at(-1) ?? peak)) * 100;
  const line = points.map(({ order, tokens }) => `${x(order)},${y(tokens)}`).join(' ');
  const relays = [...(predecessor ? [1] : []), ...(successors.length > 0 ? [length] : [])];
  const from = x(points.findLast(({ position }) => position <= shown[0])?.order ?? 1);
  const until = x(points.find(({ position }) => position >= shown[1])?.order ?? length);
  const index = picked ?? points.length - 1;
  const point = points[index];
  const rule = (order: number, kind: string) => (
    <line key={kind + order} className={kind} x1={`${x(order)}%`} x2={`${x(order)}%`} y2="100%" />
  );

  function pointAt({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = points.map(({ order }) => Math.abs(x(order) - ((clientX - left) / width) * 100));
    return distances.indexOf(Math.min(...distances));
  }
  const go = (target: number) => navigate(to.session(session.id, { at: points[target]?.position }));
  function onKeyDown(event: KeyboardEvent) {
    const step = KEYS[event.key];
    if (event.key === 'Enter') go(index);
    if (step === undefined) return;
    event.preventDefault();
    pick(Math.max(0, Math.min(points.length - 1, index + step)));
  }

  return (
    <figure className="chart">
      <figcaption className="facts">
        <span className="key context">Context, at most {brief.format(peak)} tokens</span>
        {compactions.length > 0 && <span className="key compaction">{count(compactions.length, 'compaction')}</span>}
        {relays.length > 0 && <span className="key relay">{count(relays.length, 'relay')}</span>}
        {point && (
          <span className="reading">
            <strong>{count(point.tokens, 'token')}</strong>{' '}
            {picked === undefined ? 'at the end' : <Time at={point.at} />}
          </span>
        )}
      </figcaption>
      <div
        className="plot"
        role="slider"
        tabIndex={0}
        aria-label="Context along the session"
        aria-valuemin={0}
        aria-valuemax={points.length - 1}
        aria-valuenow={index}
        aria-valuetext={point && `${count(point.tokens, 'token')} at event ${point.position}`}
        onPointerMove={(event) => pick(pointAt(event))}
        onPointerLeave={() => pick(undefined)}
        onPointerUp={(event) => event.button === 0 && go(pointAt(event))}
        onKeyDown={onKeyDown}
      >
        <svg aria-hidden="true">
          {until - from < 100 && <rect x={`${from}%`} width={`${Math.max(0.3, until - from)}%`} height="100%" />}
          {scale.map((tokens) => (
            <g key={tokens} className="tick">
              <line x2="100%" y1={`${y(tokens)}%`} y2={`${y(tokens)}%`} />
              <text x="-8" y={`${y(tokens)}%`}>
                {brief.format(tokens)}
              </text>
            </g>
          ))}
          <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
            <polygon points={`${x(points[0]?.order ?? 1)},100 ${line} ${x(points.at(-1)?.order ?? 1)},100`} />
            <polyline points={line} />
          </svg>
          {compactions.map(({ order }) => rule(order, 'compaction'))}
          {relays.map((order) => rule(order, 'relay'))}
          {point && <circle cx={`${x(point.order)}%`} cy={`${y(point.tokens)}%`} r="4" />}
        </svg>
      </div>
      <p className="facts span">
        <Time at={session.startedAt} />
        <Time at={session.updatedAt} />
      </p>
    </figure>
  );
}
