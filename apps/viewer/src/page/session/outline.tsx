import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { Data } from '../data.tsx';
import { to } from '../parts.tsx';

const AROUND = 100;

/** The prompts among the events that are shown, and the nearest on either side. */
export function Outline({ session, prompts, shown: [first, last] }: Data<'session'> & { shown: [number, number] }) {
  const before = prompts.filter(({ position }) => position < first).slice(-AROUND);
  const within = prompts.filter(({ position }) => position >= first && position <= last);
  const after = prompts.filter(({ position }) => position > last).slice(0, AROUND);
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    if (first) box.current?.scrollTo({ top: box.current.querySelectorAll('li')[before.length - 3]?.offsetTop ?? 0 });
  }, [first, before.length]);

  return (
    <nav ref={box} aria-label="Prompts" className="outline">
      <h2>Prompts</h2>
      <ol>
        {[...before, ...within, ...after].map((prompt) => (
          <li key={prompt.position} className={within.includes(prompt) ? 'shown' : undefined}>
            <Link href={to.session(session.id, prompt.position)}>{prompt.text}</Link>
          </li>
        ))}
      </ol>
    </nav>
  );
}
