import type { Event } from '@carryon/core';

const VOCABULARY = 50_000;

/** Words with Zipf's distribution, the same in every run. The commonest is in nearly every event. */
export function wordSource() {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const words = (count: number) =>
    Array.from({ length: count }, () => `w${Math.floor(VOCABULARY ** random())}`).join(' ');
  return { random, words };
}

export const SESSION_EVENTS = 200;
const PROJECTS = 10;

/** The session with this number, and its events of 5 to 105 words. */
export function generatedSession(number: number, { random, words }: ReturnType<typeof wordSource>) {
  const at = new Date(Date.UTC(2024, 0, 1, number)).toISOString();
  const events = Array.from({ length: SESSION_EVENTS }, (_, index) => {
    const text = words(5 + Math.floor(random() ** 2 * 100));
    return { id: `${number}-${index}`, at, kind: index % 10 === 0 ? 'prompt' : 'reply', text } satisfies Event;
  });
  const project = `project-${number % PROJECTS}`;
  return { session: { id: `session-${number}`, harness: 'bench', project, worktree: project }, events };
}
