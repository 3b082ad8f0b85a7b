import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readSkills } from '@carryon/adapter-kit/skills';
import manifest from './package.json' with { type: 'json' };

const NO_ENGINE =
  '{"systemMessage": "carryon: No engine, so work is not being saved and nothing is masked. To mend it: carryon doctor --fix"}';

const HOOK = `# Every hook runs this. It fails open: whatever goes wrong, the hook succeeds and the session goes on.
[ "$CARRYON_DISABLE" = 1 ] || { CODEX_PID=$PPID "\${0%/*}/bin/carryon" hook codex 2>/dev/null && exit 0; }

if grep '"hook_event_name": *"SessionStart"' >/dev/null && [ "$CARRYON_DISABLE" != 1 ]; then
  echo '${NO_ENGINE}'
fi
exit 0
`;

const REQUEST_HOOK = `# Runs after each request to the model, so it starts carryon only for one that failed.
input=$(cat)
case $input in *'"status":"failed"'*) ;; *) exit 0 ;; esac
[ "$CARRYON_DISABLE" = 1 ] && exit 0
export CODEX_PID=$PPID
notice=$(printf %s "$input" | "\${0%/*}/bin/carryon" hook codex 2>/dev/null | sed -n 's/^{"systemMessage":"\\(.*\\)"}$/\\1/p')
[ -z "$notice" ] && exit 0

# Codex shows what this hook says only if the hook fails, which changes nothing else.
printf '%s\\n' "$notice" >&2
exit 2
`;

const WINDOWS_HOOK = `// What hook.sh and after-request.sh do, for Windows. It is given the event's name, and fails open.
const { buffer } = require('node:stream/consumers');
const { answer } = require('./bin/carryon.cjs');

const [event] = process.argv.slice(2);

function handle(input) {
  if (process.env.CARRYON_DISABLE === '1') return;
  if (event !== 'PostModelRequest')
    return process.stdout.write(answer('codex', input) ?? (event === 'SessionStart' ? '${NO_ENGINE}' : ''));

  const { systemMessage } = JSON.parse((input.includes('"status":"failed"') && answer('codex', input)) || '{}');
  if (!systemMessage) return;
  console.error(systemMessage);
  process.exitCode = 2;
}

buffer(process.stdin).then(handle).catch(() => {});
`;

/** Writes what the installer copies into Codex's skills folder. */
export function writePluginFiles(folder: string): void {
  const files = new Map([
    ['.codex-plugin/plugin.json', `${JSON.stringify({ name: 'carryon', version: manifest.version }, null, 2)}\n`],
    ['hook.sh', HOOK],
    ['hook.cjs', WINDOWS_HOOK],
    ['after-request.sh', REQUEST_HOOK],
  ]);
  for (const { name, description, instructions, isForUserOnly } of readSkills()) {
    // Codex fills nothing in: the model finds the arguments in the prompt.
    const body = instructions.replace('$ARGUMENTS', '').replaceAll('/carryon:', '$$carryon:').trim();
    files.set(
      `skills/${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`,
    );
    if (isForUserOnly) files.set(`skills/${name}/agents/openai.yaml`, 'policy:\n  allow_implicit_invocation: false\n');
  }
  rmSync(folder, { recursive: true, force: true });
  for (const [name, text] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
