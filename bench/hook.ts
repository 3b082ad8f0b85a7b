import { appendFileSync } from 'node:fs';
import { Transcript } from '../test-support/transcript.ts';
import type { Figure } from './figure.ts';
import { againstNode, inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const TARGET = '2.5 or less';

/** Whole runs of `carryon hook claude`, in one session. */
export function benchHook(): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const place = new Workplace(home);
    const transcript = new Transcript('hooks', { cwd: place.project }).user('Tidy the imports').reply('I will.');
    const path = transcript.save(`${home}/hooks.jsonl`);
    const hook = (name: string, fields: object, expected = '') => {
      const payload = {
        hook_event_name: name,
        session_id: 'hooks',
        transcript_path: path,
        cwd: place.project,
        ...fields,
      };
      const variables = { CLAUDE_PID: String(process.pid), CLAUDE_PROJECT_DIR: place.project };
      const run = place.carryon(['hook', 'claude'], { input: JSON.stringify(payload), variables });
      if (!run.stdout.includes(expected) || run.stdout.includes('systemMessage'))
        throw new Error(`${name}: ${run.stdout}`);
      return run;
    };
    const read = { tool_name: 'Read', tool_input: { file_path: `${place.project}/src/main.ts` } };
    const result = (more = '') => ({
      ...read,
      tool_response: { type: 'text', file: { content: place.text() + more } },
    });
    const stop = (round: number) => {
      transcript.records.length = 0;
      transcript.user(`Go on with part ${round}`).tool('Read', read.tool_input, place.text()).reply('Done.');
      appendFileSync(path, transcript.text());
      return hook('Stop', {});
    };

    hook('SessionStart', { source: 'startup' });
    hook('PostToolUse', result(` ${place.secrets[0]}`), 'updatedToolOutput');
    return [
      ...againstNode('After a Read of 2 kB', () => hook('PostToolUse', result()), TARGET),
      ...againstNode(
        'Before a command',
        () => hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test | tail' } }),
        TARGET,
      ),
      ...againstNode('At a prompt, which opens the store', () => hook('UserPromptSubmit', { prompt: 'Go on' }), TARGET),
      ...againstNode("At a turn's end, which archives it", stop, TARGET),
    ];
  });
}
