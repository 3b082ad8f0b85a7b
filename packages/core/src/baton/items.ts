import { clip } from '../text.ts';
import { abridged, condensed, opening } from './excerpt.ts';
import type { Item } from './layout.ts';
import { quoted } from './markup.ts';
import { type HowToFetch, pointer } from './wording.ts';

/** In a shorter excerpt, the way to the rest would take the place of what it is there to say. */
const POINTED_BYTES = 450;

export interface Passage {
  id: string;
  text: string;
  clipped?: boolean;
}

const cutNote = (id: string, howToFetch?: HowToFetch) =>
  pointer(id, howToFetch, (how) => `\n[… cut; the whole text: ${how}]`) || '\n[… cut]';

/** One line of stored text. With an `id`, a cut says how to fetch the whole. */
export function line(text: string, id?: string): Item {
  const flat = quoted(text).replace(/(?<!\s)\s*\n\s*/g, ' ');
  return {
    id,
    render: (bytes, howToFetch) => clip(flat, bytes, (id && pointer(id, howToFetch, (how) => ` [… ${how}] `)) || '…'),
  };
}

export const lines = (texts: string[]) => texts.map((text) => line(text));

/** An item of a list, after a label that is never cut. */
export function point(label: string, text: string): Item {
  const { render } = line(text);
  return { render: (bytes) => `- ${quoted(label)}${render(bytes)}` };
}

/** Text of many lines, kept word for word between tags that say who wrote it. */
export function block(tag: 'user-typed' | 'agent-wrote', label: string, { id, text, clipped }: Passage): Item {
  const safe = quoted(text)
    .trim()
    .replace(/\n{3,}/g, '\n\n');
  return {
    id,
    render(bytes, howToFetch) {
      const cut = `${cutNote(id, howToFetch)}\n`;
      const shown = bytes > 0 ? clip(safe, bytes, bytes < POINTED_BYTES ? ' […] ' : cut) : '';
      return `${quoted(label)}<${tag}>${shown}${clipped && shown === safe ? cut : ''}</${tag}>`;
    },
  };
}

/** A message of the agent, word for word as far as there is room. */
export function message(label: string, passage: Passage): Item {
  const safe = quoted(passage.text).trim();
  // In prose the conclusion is at the end, and a list must keep all of its items.
  return (safe.match(/^(?:\**\d+\.|[-*]) /gm) ?? []).length >= 3
    ? shortened(label, passage.id, safe)
    : block('agent-wrote', label, passage);
}

/** A line, and under it a program's output, indented so that none of it can pass for a heading of ours. */
export function withOutput(heading: string, output: string, id?: string): Item {
  const head = line(heading);
  const body = quoted(output).trim();
  return {
    id,
    render(bytes) {
      const shown = bytes > 0 ? opening(body, bytes) : '';
      const below =
        shown.includes('\n') || shown.length > 100 ? shown.replace(/^|\n/g, '\n    ') : shown && ` → ${shown}`;
      return `- ${head.render(Math.max(bytes, 200))}${below}`;
    },
  };
}

/** What the agent wrote at length, in short. */
export function digest(label: string, { id, text }: Passage): Item {
  return shortened(label, id, quoted(condensed(text)));
}

function shortened(label: string, id: string, short: string): Item {
  return {
    id,
    render(bytes, howToFetch) {
      const shown = bytes > 0 ? abridged(short, bytes) : '';
      const rest = bytes >= POINTED_BYTES && shown !== short ? cutNote(id, howToFetch) : '';
      return `${quoted(label)}<agent-wrote>${shown}${rest}</agent-wrote>`;
    },
  };
}
