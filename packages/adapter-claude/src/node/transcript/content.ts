import { type Block, Content } from './records.ts';

/** Blocks as text. Images and documents leave only a mark: their data is large, and no use to a search. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return (Content.safeParse(content).data ?? []).map(blockText).filter(Boolean).join('\n');
}

function blockText({ type, text }: Block): string {
  return text ?? (type === 'image' || type === 'document' ? `[${type}]` : '');
}

/** The text between `<name>` and its closing tag. */
export function inTag(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.lastIndexOf(`</${name}>`);
  return start >= 0 && end > start ? text.slice(start + name.length + 2, end) : undefined;
}

/** Context that the client wraps around what was typed or what a tool returned. */
const WRAPPERS = ['system-reminder', 'ide_opened_file', 'ide_selection', 'ide_diagnostics', 'user-prompt-submit-hook'];

/** `text` without the client's blocks at its start and end. One in the middle is something that the text quotes. */
export function unwrapped(text: string): string {
  let rest = text;
  for (;;) {
    const fromStart = rest.trimStart();
    const toEnd = rest.trimEnd();
    const leading = WRAPPERS.find((name) => fromStart.startsWith(`<${name}>`) && rest.includes(`</${name}>`));
    const trailing = WRAPPERS.find((name) => toEnd.endsWith(`</${name}>`) && rest.includes(`<${name}>`));
    if (leading) rest = rest.slice(rest.indexOf(`</${leading}>`) + leading.length + 3).trimStart();
    else if (trailing) rest = rest.slice(0, rest.lastIndexOf(`<${trailing}>`)).trimEnd();
    else return rest;
  }
}
