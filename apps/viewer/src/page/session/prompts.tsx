import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { useData } from '../data.tsx';
import { to } from '../parts.tsx';
import { useKey } from '../shortcut.ts';

/** Where the style sheet puts the list beside the conversation. Elsewhere it lies over it, and starts folded. */
const WIDE = matchMedia('(width >= 50rem)');
/** The height of what stays at the top of the window, in pixels. */
const COVERED = 100;

const eventInView = () =>
  [...document.querySelectorAll<HTMLElement>('.event:not(.subagent *)')].find(
    (event) => event.getBoundingClientRect().bottom > COVERED,
  );

/** The prompts among the events that are shown, and the nearest on either side. */
export function Prompts({
  id,
  opensAt,
  shown: [first, last],
}: {
  id: string;
  opensAt: number;
  shown: [number, number];
}) {
  const { data: prompts } = useData('prompts', { id, from: first });
  const fold = useRef<HTMLDetailsElement>(null);
  const list = useRef<HTMLOListElement>(null);
  /** The link to the prompt whose turn holds a position. */
  const linkFor = (wanted: number) =>
    list.current?.querySelectorAll('a')[Math.max(0, prompts?.findLastIndex(({ position }) => position <= wanted) ?? 0)];
  const reveal = (position: number) =>
    void list.current?.scrollTo({ top: (linkFor(position)?.offsetTop ?? 0) - COVERED });
  const reading = () => Number(eventInView()?.dataset.position ?? opensAt);

  useEffect(() => reveal(opensAt), [prompts !== undefined]);
  useKey('p', () => {
    fold.current?.setAttribute('open', '');
    linkFor(reading())?.focus();
  });

  return (
    <nav aria-label="Prompts" className="aside outline">
      <details ref={fold} open={WIDE.matches} onToggle={() => reveal(reading())}>
        <summary aria-keyshortcuts="p">
          Prompts <kbd>p</kbd>
        </summary>
        <button type="button" className="skip" onClick={() => eventInView()?.focus()}>
          Skip to the conversation
        </button>
        <ol ref={list}>
          {prompts?.map(({ position, text }) => (
            <li key={position} className={position >= first && position <= last ? 'shown' : undefined}>
              <Link href={to.session(id, { at: position })} title={text}>
                {text}
              </Link>
            </li>
          ))}
        </ol>
      </details>
    </nav>
  );
}
