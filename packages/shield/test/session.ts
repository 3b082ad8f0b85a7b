import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { findPlaceholders } from '../src/index.ts';
import { memoryKeeper, Screen } from '../src/screen/index.ts';

export const HELD = '{{SECRET_0a1b2c3d}}';

/** A screen over a real folder, with an agent's tools. `held` is the value behind {@link HELD}. */
export function session({ held = undefined, folder = scratchFolder(), hasDisk = true, policy = {} } = {}) {
  const at = (path) => join(folder, path);
  const read = (path) =>
    existsSync(at(path)) && statSync(at(path)).isFile() ? readFileSync(at(path), 'utf8') : undefined;
  const files = {
    isIgnored: () => false,
    target: (path) => path,
    holds: (path, text) => read(path)?.includes(text) ?? false,
    read,
  };
  const keeper = memoryKeeper(held === undefined ? [] : [{ placeholder: HELD, value: held, ruleId: 'x' }]);
  const screen = new Screen({ key: 'k', ...policy }, keeper, hasDisk ? files : undefined);
  const seen = (call, value) => screen.result(call, value)[0]?.value ?? value;
  /** The input that the tool gets, or `refusal`. */
  const restored = (call) => {
    const [verdict] = screen.call(call);
    return verdict?.type === 'deny' ? { refusal: verdict.reason } : (verdict?.value ?? call.input);
  };
  const commandCall = (command) => ({ tool: 'Bash', input: { command }, action: { type: 'command', command } });

  const tools = {
    folder,
    screen,
    keeper,
    restored,
    onDisk: read,
    save(path, text) {
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), text);
    },
    read: (path, text = read(path)) => seen({ tool: 'Read', action: { type: 'read', paths: [path] } }, text),
    /** Saves and reads a file, and gives the placeholders that the agent sees in it. */
    placeholdersIn(path, text) {
      tools.save(path, text);
      return findPlaceholders(tools.read(path));
    },
    edit: (path, input) => restored({ tool: 'Edit', input, action: { type: 'edit', paths: [path] } }),
    write: (path, content) => tools.edit(path, { content }),
    command: (command) => restored(commandCall(command)),
    output: (command, text) => seen(commandCall(command), text),
    prose: (text) => screen.content(text, 'test')[0]?.value ?? text,
  };
  return tools;
}

/** With `§` for each placeholder. */
export const outline = (text) => text.replace(/\{\{\w+\}\}/g, '§');
