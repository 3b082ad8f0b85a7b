import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { useData } from '../data.tsx';
import { to } from '../parts.tsx';
import { useKey } from '../shortcut.ts';

/** Where the style sheet puts the list beside the conversation. Elsewhere it lies over it, and starts folded. */
const WIDE = matchMedia('(width >= 50rem)');

/** The prompts among the events that are shown, and the nearest on either side. */
export function Prompts({ id, shown: [first, last] }: { id: string; shown: [number, number] }) {
  const { data: prompts = [] } = useData('prompts', { id, from: first });
  const fold = useRef<HTMLDetailsElement>(null);
  const list = useRef<HTMLOListElement>(null);
  const nearest = prompts.findLast(({ position }) => position <= first) ?? prompts[0];
  const current = () => list.current?.querySelector<HTMLElement>('.nearest a');

  const reveal = () => list.current?.scrollTo({ top: (current()?.offsetTop ?? 0) - 60 });
  useEffect(() => void reveal(), [nearest?.position]);
  useKey('p', () => {
    fold.current?.setAttribute('open', '');
    current()?.focus();
  });

  return (
    <nav aria-label="Prompts" className="aside outline">
      <details ref={fold} open={WIDE.matches} onToggle={reveal}>
        <summary aria-keyshortcuts="p">
          Prompts <kbd>p</kbd>
        </summary>
        <button type="button" className="skip" onClick={() => document.querySelector<HTMLElement>('.event')?.focus()}>
          Skip to the conversation
        </button>
        <ol ref={list}>
          {prompts.map((prompt) => {
            const { position, text } = prompt;
            const states = [position >= first && position <= last && 'shown', prompt === nearest && 'nearest'];
            return (
              <li key={position} className={states.filter(Boolean).join(' ')}>
                <Link href={to.session(id, { at: position })} title={text}>
                  {text}
                </Link>
              </li>
            );
          })}
        </ol>
      </details>
    </nav>
  );
}
