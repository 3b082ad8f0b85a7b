import { type EventOf, printable } from '@carryon/core';
import { diffLines } from 'diff';

type Call = EventOf<'call'>;
type Line = { sign: string; text: string };

const fieldsOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value !== null ? Object.entries(value) : [['input', value ?? '']];
const textOf = (value: unknown) => printable(typeof value === 'string' ? value : JSON.stringify(value, null, 2));

/** What a folded call shows of itself. */
export function subjectOf({ action, input }: Call, cwd = ''): string {
  if (action?.type === 'command') return action.command;
  if (action?.type === 'agent') return action.task;
  if (action && 'paths' in action)
    return action.paths.map((path) => (cwd && path.startsWith(cwd) ? path.slice(cwd.length + 1) : path)).join(', ');
  return fieldsOf(input)
    .flatMap(([, value]) => (typeof value === 'string' ? value : []))
    .join('  ');
}

/** Tools name an edit's parts differently, but all have an old and a new text, a whole new content, or a patch. */
function changesIn(input: unknown): Line[][] {
  const fields = fieldsOf(input);
  const text = (name: RegExp) =>
    fields.find(([key, value]) => name.test(key) && typeof value === 'string')?.[1] as string | undefined;
  const before = text(/^old/);
  const after = text(/^(?:new|content$)/);
  const patch = text(/^(?:_?input|patch|diff)$/);
  if (patch)
    return [
      printable(patch)
        .trimEnd()
        .split('\n')
        .map((line) =>
          /^[+-]/.test(line) ? { sign: line.charAt(0), text: line.slice(1) } : { sign: ' ', text: line },
        ),
    ];
  if (after === undefined)
    return fields.flatMap(([, value]) =>
      Array.isArray(value) ? value.flatMap((each) => (typeof each === 'object' ? changesIn(each) : [])) : [],
    );
  const parts = diffLines(printable(before ?? ''), printable(after), { ignoreNewlineAtEof: true, timeout: 500 }) ?? [];
  const lines = parts.flatMap(({ added, removed, value }) =>
    value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => ({ sign: added ? '+' : removed ? '-' : ' ', text: line })),
  );
  return lines.length > 0 ? [lines] : [];
}

export function CallInput({ event: { action, input } }: { event: Call }) {
  if (action?.type === 'command') return <pre>$ {printable(action.command)}</pre>;
  const changes = action?.type === 'edit' ? changesIn(input) : [];
  if (changes.length === 0)
    return (
      <pre>
        {fieldsOf(input)
          .map(([name, value]) => `${name}: ${textOf(value)}`)
          .join('\n')}
      </pre>
    );
  const lines = changes.flatMap((change, index) => (index > 0 ? [{ sign: ' ', text: '⋯' }, ...change] : change));
  return (
    <pre className="diff">
      {lines.map(({ sign, text }, index) => {
        const Tag = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
        return <Tag key={index}>{`${sign} ${text}\n`}</Tag>;
      })}
    </pre>
  );
}
