/** "Tiny", a made-up harness: a loop with hooks and a transcript. It knows nothing of carryon. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { askModel, fromUser, type Message, resultBlock } from '../shared/model.ts';
import { runTool, type ToolCall, type ToolResult } from '../shared/tools.ts';

export interface Hooks {
  start(session: { id: string; transcript: string; cwd: string }): Promise<void>;
  /** Gives the prompt to send and more text for the model, or nothing to drop the prompt. */
  prompt(text: string): Promise<{ text: string; context: string[] } | undefined>;
  /** Stands around each call. */
  tool(call: ToolCall, run: (call: ToolCall) => Promise<ToolResult>): Promise<ToolResult>;
  turnEnd(): Promise<void>;
  exit(): Promise<void>;
}

/** One session, with a turn for each prompt. */
export async function runSession(prompts: AsyncIterable<string>, hooks: Hooks): Promise<void> {
  const id = randomUUID();
  const cwd = process.cwd();
  const transcript = join(homedir(), '.tiny', `${id}.tiny`);
  const messages: Message[] = [];
  const save = (type: string, fields: object) => {
    const line = { type, id: randomUUID(), at: new Date().toISOString(), tiny: id, cwd, ...fields };
    appendFileSync(transcript, `${JSON.stringify(line)}\n`);
  };

  async function finishTurn(): Promise<void> {
    const { text, calls } = await askModel(messages);
    if (text) {
      save('reply', { text });
      console.log(text);
    }
    if (calls.length === 0) return hooks.turnEnd();
    const content = [];
    for (const call of calls) {
      const result = await hooks.tool(call, runTool);
      save('tool', { name: call.name, input: call.input, ...result });
      content.push(resultBlock(call, result.text, result.isError));
    }
    messages.push({ role: 'user', content });
    return finishTurn();
  }

  mkdirSync(dirname(transcript), { recursive: true });
  await hooks.start({ id, transcript, cwd });
  for await (const typed of prompts) {
    const prompt = await hooks.prompt(typed);
    if (!prompt) continue;
    save('prompt', { text: prompt.text });
    messages.push(fromUser(...prompt.context, prompt.text));
    await finishTurn();
  }
  await hooks.exit();
}
