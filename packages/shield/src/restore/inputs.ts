/** Each of these gives a call's input with real values, or throws a {@link Refusal}. */
import { mapValues } from '../json.ts';
import { commandsIn, wordsOf } from '../shell-tree.ts';
import { placeInFile } from './documents.ts';
import { restoreInEdit } from './edits.ts';
import { restoreIn, type WantedSecrets } from './marked.ts';
import { unclear } from './place.ts';
import { placeInValue } from './values.ts';
import { usesOfVariable } from './variables.ts';

export function restoreInCommand(tool: string, input: unknown, command: string, wanted: WantedSecrets): unknown {
  const format = /powershell|pwsh/i.test(tool) ? 'powershell' : 'shell';
  const restored = restoreIn(command, wanted, (text, marker) => {
    const placeIn = (source: string) => placeInFile('', source, marker, format);
    const place = placeIn(text);
    return [
      ...place.slice(0, -1),
      ...(format === 'shell' ? usesOfVariable(text, marker, placeIn) : []),
      ...place.slice(-1),
    ];
  });
  // A tool may take the words of the command apart, and variables for it. The shell reads neither.
  const [before = [], after = []] = [command, restored].map((text) => commandsIn(text).flatMap(wordsOf));
  const isApart = !JSON.stringify(input)?.includes(JSON.stringify(command));
  return mapValues(input, (text, name) => {
    if (name === 'description') return text;
    if (text === command) return restored;
    return (isApart && after[before.indexOf(text)]) || restoreIn(text, wanted, placeInValue);
  });
}

/** The language of the code is not known. */
export function restoreInCode(input: unknown, wanted: WantedSecrets): unknown {
  return mapValues(input, (text) =>
    restoreIn(text, wanted, (code, marker) => [...placeInValue(code, marker), unclear('code')]),
  );
}

/** The arguments of an MCP tool. One that is given a path and a text may well write the text there. */
export function restoreInArguments(input: unknown, wanted: WantedSecrets, read: (path: string) => string | undefined) {
  const { path, content, edits } = Object(input) as Record<string, unknown>;
  if (typeof path === 'string' && (content ?? edits) !== undefined)
    return restoreInEdit(input, [{ path, text: read(path) }], wanted);
  return mapValues(input, (text, name = '') =>
    restoreIn(text, wanted, (value, marker) =>
      /^(?:command|cmd|script|code|expression)$/.test(name)
        ? [...placeInValue(value, marker), unclear('code')]
        : placeInValue(value, marker),
    ),
  );
}
