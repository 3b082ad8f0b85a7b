import { match, ok, deepStrictEqual as same, throws } from 'node:assert';
import * as autopilot from '@carryon/autopilot';
import * as core from '@carryon/core';
import { effectOf, rewritten } from '@carryon/core/client';
import * as gauge from '@carryon/gauge';
import * as shield from '@carryon/shield';
import { parseIgnoreFile, parseRulePack, RulePackError } from '@carryon/shield/packs';
import { isScreened, memoryKeeper, Screen, Standby, type ToolCall } from '@carryon/shield/screen';
import { openVault } from '@carryon/shield/vault';
import { ListKeeper, NoFiles } from './ports.ts';
import { all, events, TASK, token } from './sample.ts';

export async function useCore(): Promise<void> {
  const state = core.fold(events.slice(2), core.fold(events.slice(0, 2)));
  same(core.SessionState.parse(state).goal?.text, TASK);
  const baton = core.renderBaton(
    { state: core.inherit(state) },
    { form: 'whole', budget: core.BUDGETS.whole.usual, occasion: 'crash' },
  );
  match(baton, /leave billing alone[\s\S]*limiter\.ts/);
  same(core.withoutInjections(`a${baton}${core.asInjection(core.quoted('<user-typed>'))}b`), 'ab');
  throws(
    () => core.renderBaton({ state }, { budget: 1 }),
    (error) => core.CarryonError.is(error) && error.code === 'budget-too-small',
  );
  same(core.describeError(new core.CarryonError('mine', 'It broke.', 'Mend it.')), 'It broke. Mend it.');
  same(
    events.map((event) => core.Event.parse(event)),
    events,
  );
  same(
    [core.oneLine('a\nb', 9), core.clip('abc', 9), core.printable('\x1b[1ma'), core.byteLength('é')],
    ['a b', 'abc', 'a', 2],
  );
  same([core.shortId('0123456789'), core.timestampOf(0)], ['01234567', '1970-01-01T00:00:00.000Z']);
  same(core.addSkipped(core.NONE_SKIPPED, { damaged: 1, unknown: 0, unfinished: 0 }).damaged, 1);

  const bytes = Buffer.from('a\nb\n');
  const file: core.ReadableFile = {
    read: async (buffer, offset, length, position) => ({
      bytesRead: bytes.copy(buffer, offset, position, position + length),
    }),
  };
  same(
    (await all(core.readLines(core.steady(file), 0, bytes.length))).flat().map(({ text }) => text),
    ['a', 'b'],
  );
}

export function useShield(): void {
  same(
    shield.scan(token).map(({ start, end }) => [start, end]),
    [[0, token.length]],
  );
  const rules = parseRulePack('rules:\n  - id: acme\n    pattern: acme_[a-z]{8}', 'pack.yaml');
  const masking = shield.createShield({ key: 'k', rules, ...shield.learnFromFile('.env', `A=${token}`) });
  const { text, secrets } = masking.mask(`${token} acme_abcdefgh`);
  same(shield.findPlaceholders(text).length, 2);
  const lookup = (placeholder: string) => secrets.find((secret) => secret.placeholder === placeholder)?.value;
  same(shield.restore(text, lookup).text, `${token} acme_abcdefgh`);
  same(masking.maskJson({ token }).value, { token: text.split(' ')[0] });
  ok(shield.classifyPath('.env') && shield.isConfidentValue(token) && parseIgnoreFile('*.pem')('a.pem'));
  ok(shield.learnFromEnvironment({ GITHUB_TOKEN: token }).includes(token));
  throws(() => parseRulePack('rules: 1', 'pack.yaml'), RulePackError);

  const vault = openVault('vault', { now: () => 1 });
  vault.add('shop', secrets, 'a test');
  same([vault.projects().length, vault.get('shop', text.split(' ')[0] ?? '')?.value], [1, token]);

  for (const keeper of [new ListKeeper(), memoryKeeper()]) {
    const screen = new Screen({ key: vault.shieldKey('shop'), prompts: 'mask', grants: [] }, keeper, new NoFiles());
    const held = rewritten(token, screen.content(token, 'a test'));
    const command = `curl ${held}`;
    const call: ToolCall = { tool: 'bash', input: { command }, action: { type: 'command', command } };
    const verdicts = screen.call(call);
    ok(effectOf(verdicts, 'ask'));
    same(rewritten(call.input, verdicts), { command: `curl ${token}` });
    same(rewritten(token, screen.result(call, token)), held);
    ok(effectOf(screen.prompt(token, { canRewrite: false }), 'deny') && effectOf(screen.mention('.env'), 'deny'));
  }
  const typing = { type: 'typing', text: token } as const;
  ok(isScreened(typing));
  same(rewritten(token, new Standby().screen(typing)), '{{GITHUB_TOKEN_MASKED}}');
}

export function useGauge(): void {
  const calibration = gauge.calibrate(events);
  const threshold = gauge.estimateThreshold(calibration, 167_000, 200_000);
  const reading: gauge.Reading = { ...gauge.contextUse(events, calibration), threshold, health: gauge.health(events) };
  same([gauge.percentLeft(reading), gauge.turnsLeft(reading, 20_000)], [29, 2]);
  same(gauge.stepsReached(reading, gauge.DEFAULT_THRESHOLDS).at(-1), 'handoff');
  same(gauge.renderGauge(reading, { style: 'ascii' }), '###------- 29% left before compaction');
  same(gauge.gaugeSegments(reading, { width: 0 })[0], { text: '29%', tone: 'warning' });
}

export async function useAutopilot(): Promise<void> {
  same((await autopilot.checkCommand('git push --force origin main')).allowed, false);
  same((await autopilot.checkCommand('make', { deny: [{ command: 'make' }] })).allowed, false);
  same(autopilot.afterTurn(autopilot.NO_PROGRESS, { changed: true }, autopilot.DEFAULT_LIMITS).step.type, 'continue');
  same(autopilot.preflight({ branch: 'main', dirty: [], isLinkedWorktree: false }).refusal?.code, 'protected-branch');
}
