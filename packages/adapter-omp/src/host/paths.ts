import type { Resolve } from '../tools.ts';
import type { Conversation } from './conversation.ts';

const ABSOLUTE = /^(?:[/\\]|[a-z]:[/\\])/i;

/** Makes paths absolute as omp does: from the agent's folder, or with `~` from the user's. */
export function resolver({ context, shared }: Conversation): Resolve {
  const { HOME, USERPROFILE } = shared.runtime.env;
  return (given) => {
    const path = given.replace(/^~(?=[/\\])/, () => HOME ?? USERPROFILE ?? '~');
    return ABSOLUTE.test(path) ? path : `${context.cwd}/${path}`;
  };
}
