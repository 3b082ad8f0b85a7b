import type { Place } from '@carryon/core';
import type { CallScreen, Mask } from '@carryon/memory';
import { mapText, type Stale } from '@carryon/memory/internal';
import { restore } from '@carryon/shield';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Home } from '../system/home.ts';
import { ProgressFile } from './progress.ts';

/** Puts back what was once taken for a secret and is none. Transcripts and exports from then hold its placeholder too. */
function harmlessBack(shield: ProjectShield): Mask {
  const values = new Map(shield.harmless().map(({ placeholder, value }) => [placeholder, value]));
  if (values.size === 0) return (value) => value;
  const putBack = (text: string) => (text.includes('{{') ? restore(text, (name) => values.get(name)).text : text);
  return (value) => mapText(value, putBack);
}

/** The archive's masking step. */
export function archiveMask(shield: ProjectShield): Mask {
  const [putBack, mask] = [harmlessBack(shield), shield.mask()];
  return (value) => mask(putBack(value));
}

/** The step before it: a recorded call or result is screened as a live one is. */
export function archiveScreen(shield: ProjectShield): CallScreen {
  const [putBack, recorded] = [harmlessBack(shield), shield.screen.forRecorded()];
  return {
    call: (call) => recorded.call(putBack(call)),
    result: (call, text) => recorded.result(call, putBack(text)),
  };
}

/** `ArchiveOptions.unscreened`. A project that has been screened stays so, and its file is not read again. */
export function unscreenedIn(home: Home): (place: Place) => Stale[] | undefined {
  const screened = new Set<string>();
  return ({ project }) => {
    if (screened.has(project)) return undefined;
    const { isScreened, stale } = new ProgressFile(home, project).read();
    if (isScreened) screened.add(project);
    return isScreened ? undefined : stale;
  };
}
