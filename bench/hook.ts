import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Transcript } from '../test-support/transcript.ts';
import { type Figure, range } from './figure.ts';
import { againstNode, inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const MASKING_TARGET = '1.5 or less';
const TURN_TARGET = '2.5 or less';
/** As many as the search for secret files looks at. */
const FOLDERS = 400;
const ENGINE_START_MS = 3000;
/** Any notice but the line on the first masking, alone. It means that some part has failed open. */
const WARNING = /"systemMessage":"(?![^"\\]* carryon shield list")/;

/** Whole runs of `carryon hook claude`, in one session. */
export function benchHook(): Promise<Figure[]> {
  return inScratchFolder(async (home) => {
    const place = new Workplace(home);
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
      if (!run.stdout.includes(expected) || WARNING.test(run.stdout)) throw new Error(`${name}: ${run.stdout}`);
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

    const showing = () => `${place.text()} ${place.secrets[0]}`;
    const output = (variables = {}) => {
      const result = { tool_input: { command: 'git show' }, tool_response: { stdout: showing(), stderr: '' } };
      return hook('PostToolUse', { tool_name: 'Bash', ...result }, 'updatedToolOutput', variables);
    };
    const firstRead = (round: number) => {
      const tool_input = { file_path: place.write(`src/file${round}.ts`, '') };
      const tool_response = { type: 'text', file: { content: showing() } };
      return hook('PostToolUse', { tool_name: 'Read', tool_input, tool_response }, 'updatedToolOutput');
    };
    const command = () => hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test | tail' } });
    const prompt = (round: number) => hook('UserPromptSubmit', { prompt: `Now tidy the imports of part ${round}` });
    // The engine is another process, so the hook's own CPU time says little.
    const elapsed = (...args: Parameters<typeof againstNode>) => againstNode(...args).slice(1);

    hook('SessionStart', { source: 'startup' });
    await sleep(ENGINE_START_MS);
    const figures = [
      ...elapsed("Masking a command's result of 2 kB", () => output(), MASKING_TARGET),
      ...elapsed("Masking a file's first Read, which also looks the file up", firstRead, MASKING_TARGET),
      ...elapsed('Before a command', command),
      ...elapsed('At a prompt', prompt, TURN_TARGET),
      ...elapsed("At a turn's end, which archives it", stop, TURN_TARGET),
      ...elapsed("A command's result with no engine", () => output({ CARRYON_HOOK_IDLE_SECONDS: '0' })),
    ];
    for (const index of range(FOLDERS)) place.write(`src/part${index}/index.ts`, '');
    figures.push(...elapsed(`A command's result among ${FOLDERS} folders`, () => output(), MASKING_TARGET));
    hook('SessionEnd', { reason: 'exit' });
    return figures;
  });
}
