import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claudeModel } from '@carryon/adapter-claude/node';
import { expect, it } from 'vitest';
import { CLAUDE, Claude } from './rig/claude.ts';

it("asks through Claude Code with nothing of the user's attached, and leaves no session", async () => {
  const claude = await Claude.create('mod');
  claude.putOnPath('claude', CLAUDE);
  claude.write(join(claude.claudeDir, 'CLAUDE.md'), 'Standing words of the user');
  const file = claude.write('kept.txt', 'Words in a file');
  claude.model.script([{ thinking: 'Hm', text: 'The answer' }], 'side');

  const prompt = `Sum up @"${file}"`;
  const call = { size: 'small', system: 'Be brief', prompt, maxTokens: 500, signal: AbortSignal.timeout(90_000) };
  const answer = await claudeModel(claude.env).complete(call);

  expect(answer).toMatchObject({ text: 'The answer', model: expect.stringContaining('haiku'), inputTokens: 100 });
  const [request, ...others] = claude.model.requests.filter(({ kind }) => kind !== 'other');
  expect([request.kind, others]).toEqual(['side', []]);
  expect(request.text).toContain(prompt);
  expect(request.raw).not.toMatch(/Standing words|Words in a file|USD/);
  expect(existsSync(join(claude.claudeDir, 'projects'))).toBe(false);
  expect(claude.json(['sessions', '--all']).sessions).toEqual([]);
});

it.each(['max_tokens', 'refusal'])(
  'asks only once after a stop for %s, and says what that cost',
  async (stopReason) => {
    const claude = await Claude.create();
    claude.putOnPath('claude', CLAUDE);
    claude.model.script([{ text: 'The first half', stopReason }, { text: 'and the second' }], 'side');
    const call = {
      size: 'small',
      system: 'Be brief',
      prompt: 'Hi',
      maxTokens: 500,
      signal: AbortSignal.timeout(90_000),
    };
    const { message, usage } = await claudeModel(claude.env)
      .complete(call)
      .catch((error) => error);
    expect(message).toContain('cut short or refused');
    expect(usage).toMatchObject({ inputTokens: 100, outputTokens: 10 });
    expect(usage.costUsd).toBeGreaterThan(0);
    expect(claude.model.requests.filter(({ kind }) => kind === 'side')).toHaveLength(1);
  },
);

it('asks Haiku 4.5 with no thinking, and marks nothing for the cache', async () => {
  const claude = await Claude.create('mod');
  claude.putOnPath('claude', CLAUDE);
  const call = { size: 'small', name: 'claude-haiku-4-5', system: 'Be brief', prompt: 'Hi', maxTokens: 500 };
  await claudeModel(claude.env).complete({ ...call, signal: AbortSignal.timeout(90_000) });
  const { raw } = claude.model.requests.find(({ kind }) => kind === 'side');
  expect(raw).not.toMatch(/budget_tokens|cache_control/);
});

it("names the API's error, at no cost", async () => {
  const claude = await Claude.create();
  claude.putOnPath('claude', CLAUDE);
  claude.model.script(Array(5).fill({ status: 400, text: 'No such model' }), 'side');
  const call = { size: 'small', system: 'Be brief', prompt: 'Hi', maxTokens: 500, signal: AbortSignal.timeout(90_000) };
  const failure = { message: expect.stringContaining('No such model'), usage: undefined };
  await expect(claudeModel(claude.env).complete(call)).rejects.toMatchObject(failure);
});
