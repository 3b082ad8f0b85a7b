import { renderGauge } from '@carryon/gauge';
import type { Config } from '../../config/schema.ts';
import { count } from '../../system/format.ts';
import type { SessionHealth } from './health.ts';
import { gaugeLook } from './look.ts';

export function describeHealth(facts: SessionHealth, config: Config): string {
  const { score, state, causes, context, workingSet } = facts;
  const look = gaugeLook(config.gauge, { NO_COLOR: '1' });
  const rate = context?.tokensPerTurn ? `, ${count(context.tokensPerTurn, 'token')} a turn` : '';
  // They are looked for only when a handoff is written, so 0 may not mean none.
  const symbols = workingSet.symbols > 0 ? `, ${count(workingSet.symbols, 'symbol')}` : '';
  const languages = Object.entries(workingSet.languages).map(([language, files]) => `${language} ${files}`);
  return [
    `Health ${score} of 100: ${state}`,
    ...causes.flatMap(({ cost, text, remedy }) => [`  -${cost}  ${text}`, `       ${remedy}`]),
    ...(context
      ? [
          `Context: ${renderGauge({ ...context, health: undefined }, look)} (${context.tokens.toLocaleString('en')} of ${count(context.threshold, 'token')}${rate})`,
        ]
      : []),
    `Working set: ${count(workingSet.files, 'file')}, ${workingSet.edited} edited, ${workingSet.changed} changed since${symbols}`,
    ...(languages.length > 0 ? [`  ${languages.join(', ')}`] : []),
  ].join('\n');
}
