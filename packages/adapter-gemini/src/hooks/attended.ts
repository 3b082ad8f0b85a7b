import { readlinkSync } from 'node:fs';
import { argumentsOf } from '@carryon/adapter-kit/node';

/** No payload says whether a person is there. Gemini CLI runs headless if it is given `-p`, or no terminal. */
export function isAttended(pid: number): boolean {
  return !argumentsOf(pid).some((each) => /^(?:-p|--prompt)(?:=|$)/.test(each)) && hasTerminal(pid);
}

/** Only Linux can tell. */
function hasTerminal(pid: number): boolean {
  try {
    return [0, 1].every((stream) => /^\/dev\/(?:pts|tty)/.test(readlinkSync(`/proc/${pid}/fd/${stream}`)));
  } catch {
    return true;
  }
}
