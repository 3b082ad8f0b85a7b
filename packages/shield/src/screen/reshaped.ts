import type { Line } from '../detect/lines.ts';

/**
 * A file's settings as lines of their own again, where a program such as `xargs` or `jq -Rs` has run them together.
 * Otherwise the first one's value would be taken to hold all the others.
 */
export function withSettingsApart(lines: readonly Line[], file = ''): Line[] {
  const names = [...file.matchAll(/^(?:export )?(\w+)=/gm)].map(([, name]) => name);
  if (names.length < 2) return [...lines];
  const joint = new RegExp(
    String.raw`(?:[ \t,]|\\[nr])+(?=(?:export )?(?:${names.join('|')})=)|(?:\\[nr])+"$|^"(?=\w+=)`,
    'g',
  );
  return lines.flatMap((line) => {
    if (file.includes(line.text)) return line;
    const parts: Line[] = [];
    let from = 0;
    for (const { 0: gap, index } of [...line.text.matchAll(joint), { 0: '', index: line.text.length }]) {
      parts.push({ text: line.text.slice(from, index), start: line.start + from });
      from = index + gap.length;
    }
    return parts;
  });
}
