/**
 * Keeps the reader's place. A link leads to the top of its view, or to what it names. A reload, Back and Forward lead
 * to where the reader was, with the same things unfolded. A view arrives in parts, so the place is held until they move.
 */
import { useState } from 'react';

interface Place {
  top?: number;
  /** By the name of what can be unfolded. */
  open?: Record<string, boolean>;
}

const here = () => location.href;
const recalled = (): Place => JSON.parse(sessionStorage.getItem(here()) ?? '{}');
const remember = (change: Place) => sessionStorage.setItem(here(), JSON.stringify({ ...recalled(), ...change }));

/** Whether something is unfolded. It is stored for this address in this tab, by a name that holds no stored text. */
export function useUnfolded(name: string, atFirst = false): [boolean, (isOpen: boolean) => void] {
  const [chosen, setChosen] = useState(() => recalled().open?.[name]);
  const isOpen = chosen ?? atFirst;
  const set = (wanted: boolean) => {
    if (wanted === isOpen) return;
    remember({ open: { ...recalled().open, [name]: wanted } });
    setChosen(wanted);
  };
  return [isOpen, set];
}

/** How far below a match others count as being with it, in pixels. */
const PASSAGE = 80;
const MOST_WEIGHED = 500;

/** The first of the matches that have the most different words near them. */
function bestMatch(target: Element): Element | undefined {
  const marks = [...target.querySelectorAll('mark')].slice(0, MOST_WEIGHED).map((mark) => ({
    mark,
    top: mark.getBoundingClientRect().top,
    word: mark.textContent.toLowerCase(),
  }));
  const weights = marks.map(
    ({ top }) =>
      new Set(marks.filter((each) => each.top >= top && each.top < top + PASSAGE).map(({ word }) => word)).size,
  );
  return marks[weights.indexOf(Math.max(...weights))]?.mark;
}

function goToPlace(main: HTMLElement, top: number | undefined): void {
  const hash = location.hash.slice(1).toLowerCase();
  const isNamed = ({ id }: Element) => [id, encodeURI(id)].some((each) => each.toLowerCase() === hash);
  const target =
    [...main.querySelectorAll<HTMLElement>('[id]')].find(isNamed) ??
    main.querySelector<HTMLElement>('.target, .landing');
  if (top !== undefined || !target) {
    scrollTo({ top: top ?? 0 });
    return;
  }
  target.focus({ preventScroll: true });
  target.scrollIntoView();
  const match = bestMatch(target);
  if (match && match.getBoundingClientRect().bottom > innerHeight * 0.8) match.scrollIntoView({ block: 'center' });
}

export function keepPlace(main: HTMLElement): void {
  history.scrollRestoration = 'manual';
  let held: { top?: number; reached: number; height: number } | undefined;
  const height = () => document.documentElement.scrollHeight;
  const hold = () => {
    if (!held) return;
    goToPlace(main, held.top);
    held = { ...held, reached: scrollY, height: height() };
  };
  const arrive = () => {
    held = { top: recalled().top, reached: -1, height: -1 };
    requestAnimationFrame(hold);
  };

  new MutationObserver(hold).observe(main, { childList: true, subtree: true });
  // The router tells of each link that is followed.
  addEventListener('pushState', () => {
    sessionStorage.removeItem(here());
    arrive();
  });
  addEventListener('popstate', arrive);
  for (const name of ['pointerdown', 'keydown', 'wheel', 'input']) {
    addEventListener(name, () => (held = undefined), { capture: true, passive: true });
  }
  addEventListener('scroll', () => {
    // The browser scrolls too, when the page grows or shrinks.
    if (held && (scrollY === held.reached || height() !== held.height)) return;
    held = undefined;
    remember({ top: scrollY });
  });
  arrive();
}
