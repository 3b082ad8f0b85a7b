import { asHistory, recordRecall, rejectionLines, type Services } from '@carryon/engine/internal';
import { currentSession } from './harnesses.ts';
import { report } from './output.ts';

/** Reports stored text. Where an agent ran the command, it is labelled as history and leaves a receipt. */
export async function reportHistory(
  services: Services,
  json: boolean | undefined,
  data: object,
  { text: found, ids }: { text: string; ids: string[] },
): Promise<void> {
  const doubts = 'hits' in data ? [] : await rejectionLines(services, [{ text: found, id: ids.join(' ') }]);
  const text = [...doubts.map((line) => line.text), found].join('\n');
  const to = await currentSession();
  if (to) await recordRecall(services, { to, occasion: 'tool', ids }, text);
  report(json, doubts.length > 0 ? { ...data, rejected: doubts.map((line) => line.text) } : data, () =>
    to ? asHistory(text) : text,
  );
}

/** Lines of history as one text with its ids, or `otherwise` if there are none. */
export const joined = (lines: { text: string; id?: string }[], otherwise: string) => ({
  text: lines.map(({ text }) => text).join('\n') || otherwise,
  ids: lines.flatMap(({ id }) => id ?? []),
});
