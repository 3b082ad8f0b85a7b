import type { Background } from '../services/events.ts';

/** Has `background` take events in the order that they happened, each when the one before has been answered. */
export function oneAtATime(background: Background): Background {
  let previous: Promise<unknown> = Promise.resolve();
  return (host, event) => {
    const answer = previous.then(() => background(host, event));
    previous = answer.catch(() => {});
    return answer;
  };
}
