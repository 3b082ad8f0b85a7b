import { PRECAUTION } from './detect/span.ts';

export interface KeptSecret {
  readonly placeholder: string;
  /** As it was written where it was found. */
  readonly value: string;
  readonly ruleId: string;
  /** The setting that holds it, in a secret file. */
  readonly name?: string;
  /** If `value` holds escapes, or seems to: what it stands for. There are several if that cannot be told. */
  readonly readings?: readonly string[];
}

/**
 * What to keep of a secret that has been found, given what is `held` of it. Undefined if that is nothing new. A later
 * finding can show that text which was hidden as a precaution is a secret, name it, or settle what it stands for.
 */
export function toKeep(found: KeptSecret, held: KeptSecret | undefined): KeptSecret | undefined {
  const { placeholder, value } = found;
  if (placeholder.endsWith('_MASKED}}')) return undefined;
  const ruleId = held && held.ruleId !== PRECAUTION ? held.ruleId : found.ruleId;
  const name = held?.name ?? found.name;
  const isSurer = certaintyOf(found) > (held ? certaintyOf(held) : 0);
  const readings = isSurer ? found.readings : held?.readings;
  if (held && ruleId === held.ruleId && name === held.name && !isSurer) return undefined;
  return { placeholder, value, ruleId, ...(name !== undefined && { name }), ...(readings && { readings }) };
}

/** A secret file's own syntax tells best what a value stands for. Else one reading is surer than several. */
const certaintyOf = ({ name, readings }: KeptSecret) => (readings ? (name ? 2 : 1 / readings.length) : 0);
