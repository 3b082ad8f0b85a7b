import { gunzipSync, gzipSync } from 'node:zlib';
import { CarryonError, type Handoff, type Snapshot } from '@carryon/core';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Patch } from './capture.ts';

type StoredPatch = NonNullable<Snapshot['patch']>;

/**
 * A patch as it is stored: encrypted whole. Masking would miss a key that the diff splits and anything in a binary
 * file, and could not give back every byte.
 */
export function sealPatch(shield: ProjectShield, { text, ...contents }: Patch): StoredPatch {
  if (text.length === 0) return contents;
  const base64 = shield.seal(gzipSync(text, { level: 1 }));
  if (base64) return { ...contents, sealed: { base64 } };
  throw new CarryonError('no-key', "The vault's key cannot be read.", 'Run `carryon status` for the cause.');
}

export function unsealPatch(shield: ProjectShield, { sealed, ...contents }: StoredPatch): Patch {
  if (!sealed) return { ...contents, text: Buffer.alloc(0) };
  const packed = shield.unseal(sealed.base64);
  if (packed) return { ...contents, text: gunzipSync(packed) };
  const message = 'The patch was encrypted with a key that this vault does not have.';
  throw new CarryonError('no-key', message, 'Put back the vault of the user who made it.');
}

/** An encrypted patch can take megabytes, and tells a reader nothing. */
export function withoutCiphertext<T extends Pick<Handoff, 'snapshot'>>(handoff: T): T {
  const { snapshot } = handoff;
  if (!snapshot?.patch) return handoff;
  return { ...handoff, snapshot: { ...snapshot, patch: { ...snapshot.patch, sealed: undefined } } };
}
