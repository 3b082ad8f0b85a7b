import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Transcript } from '../test-support/transcript.ts';
import { type Figure, range } from './figure.ts';
import { againstNode, inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

/** As many as the search for secret files looks at. */
const FOLDERS = 400;
const ENGINE_START_MS = 3000;

/** Whole runs of `carryon hook claude`, in one session. */
export function benchHook(): Promise<Figure[]> {
  return inScratchFolder(async (home) => {
    const place = new Workplace(home);
    for (const index of range(FOLDERS)) place.write(`src/part${index}/index.ts`, '');
    const transcript = new Transcript('hooks', { cwd: place.project }).user('Tidy the imports').reply('I will.');
    const path = transcript.save(`${home}/hooks.jsonl`);
    const hook = (name: string, fields: object, expected = '', more = {}) => {
      const payload = {
        hook_event_name: name,
        session_id: 'hooks',
        transcript_path: path,
        cwd: place.project,
        ...fields,
      };
      const variables = { CLAUDE_PID: String(process.pid), CLAUDE_PROJECT_DIR: place.project, ...more };
      const run = place.carryon(['hook', 'claude'], { input: JSON.stringify(payload), variables });
      if (!run.stdout.includes(expected) || run.stdout.includes('systemMessage'))
        throw new Error(`${name}: ${run.stdout}`);
      return run;
    };
    const stop = (round: number) => {
      transcript.records.length = 0;
      transcript
        .user(`Go on with part ${round}`)
        .tool('Read', { file_path: 'src/main.ts' }, place.text())
        .reply('Done.');
      appendFileSync(path, transcript.text());
      return hook('Stop', {});
    };

    const masks = (round: number, variables = {}) => {
      const tool_input = { file_path: place.write(`src/part${round % FOLDERS}/file${round}.ts`, '') };
      const tool_response = { type: 'text', file: { content: `${place.text()} ${place.secrets[0]}` } };
      return hook('PostToolUse', { tool_name: 'Read', tool_input, tool_response }, 'updatedToolOutput', variables);
    };
    const command = () => hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test | tail' } });
    const prompt = (round: number) => hook('UserPromptSubmit', { prompt: `Now tidy the imports of part ${round}` });
    // The engine is another process, so the hook's own CPU time says little.
    const elapsed = (...args: Parameters<typeof againstNode>) => againstNode(...args).slice(1);

    hook('SessionStart', { source: 'startup' });
    await sleep(ENGINE_START_MS);
    const figures = [
      ...elapsed('Masking a Read of 2 kB', masks, '1.5 or less'),
      ...elapsed('Before a command', command),
      ...elapsed('At a prompt', prompt, '2.5 or less'),
      ...elapsed("At a turn's end, which archives it", stop, '2.5 or less'),
      ...elapsed('Masking with no engine', (round) => masks(round + 100, { CARRYON_HOOK_IDLE_SECONDS: '0' })),
    ];
    hook('SessionEnd', { reason: 'exit' });
    return figures;
  });
}
