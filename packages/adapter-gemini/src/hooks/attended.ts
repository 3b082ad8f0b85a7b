import { readlinkSync } from 'node:fs';
import { argumentsOf } from '@carryon/adapter-kit/node';

const known = new Map<number, boolean>();

/** No payload says whether a person is there. Gemini CLI runs headless if it is given `-p`, or no terminal. */
export function isAttended(pid: number): boolean {
  const answer =
    known.get(pid) ?? (!argumentsOf(pid).some((each) => /^(?:-p|--prompt)(?:=|$)/.test(each)) && hasTerminal(pid));
  known.set(pid, answer);
  return answer;
}

/** Only Linux can tell. */
function hasTerminal(pid: number): boolean {
  try {
    return [0, 1].every((stream) => /^\/dev\/(?:pts|tty)/.test(readlinkSync(`/proc/${pid}/fd/${stream}`)));
  } catch {
    return true;
  }
}
