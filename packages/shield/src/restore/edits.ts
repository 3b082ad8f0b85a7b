import { EditedFile, type Target } from './edited-file.ts';
import { asWritten, type WantedSecrets } from './marked.ts';

const OLD_TEXT = /^(?:old_?(?:string|text|str)|search|find|pat)$/i;
const NEW_TEXT = /^(?:new_?(?:string|text|str)|replace|out)$/i;
const PATCH = /^(?:_?input|diff|patch(?:_?text)?)$/i;
const NOWHERE: Target = { path: '', text: undefined };

/**
 * The input of a call that writes to `targets`, with real values in place of the wanted placeholders. A value that
 * stays in the kind of place that it has in its file keeps its bytes. Any other is spelt for its new place.
 * @throws {Refusal}
 */
export function restoreInEdit(input: unknown, targets: readonly Target[], wanted: WantedSecrets): unknown {
  const [target = NOWHERE] = targets;
  const restoreField = (value: unknown, name: string, siblings: Record<string, unknown>): unknown => {
    if (Array.isArray(value)) return value.map((item) => restoreField(item, name, {}));
    if (typeof value === 'object' && value !== null) {
      const members = value as Record<string, unknown>;
      return Object.fromEntries(Object.entries(members).map(([key, item]) => [key, restoreField(item, key, members)]));
    }
    if (typeof value !== 'string' || !value.includes('{{')) return value;
    if (PATCH.test(name)) return restoreInPatch(value, targets, wanted);
    const old = Object.entries(siblings).find(([key]) => OLD_TEXT.test(key))?.[1];
    // A notebook's cell is given as code, and not as the JSON that holds it.
    const file = new EditedFile(name === 'new_source' ? { ...target, path: 'cell.py' } : target, wanted);
    if (OLD_TEXT.test(name)) return file.oldText(value);
    return NEW_TEXT.test(name) && typeof old === 'string' ? file.replacement(old, value) : file.newText(value);
  };
  return restoreField(input, '', {});
}

/** A patch's added lines are restored in runs, each for the file that was last named before it. */
function restoreInPatch(patch: string, targets: readonly Target[], wanted: WantedSecrets): string {
  return patch.replace(/^\+.*(?:\r?\n\+.*)*|^.+/gm, (lines, at: number) => {
    if (!lines.includes('{{')) return lines;
    const headers = patch
      .slice(0, at)
      .split('\n')
      .filter((line) => !/^[+ -]/.test(line))
      .join('\n');
    const lastNamed = ({ path }: Target) => headers.lastIndexOf(path.replace(/.*[\\/]/, ''));
    const [target = NOWHERE] = targets.toSorted((a, b) => lastNamed(b) - lastNamed(a));
    const file = new EditedFile(target, wanted);
    if (lines.startsWith('+')) return file.newText(lines.replace(/^\+/gm, '')).replace(/(?<=^|\n)/g, '+');
    if (lines.startsWith('-') && file.holdsLine(lines.slice(1))) return `-${file.oldText(lines.slice(1))}`;
    return lines.startsWith('@@') ? asWritten(lines, wanted) : file.newText(lines);
  });
}
