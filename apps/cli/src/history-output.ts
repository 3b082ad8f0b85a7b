import { asHistory, recordRecall, type Services } from '@carryon/engine/internal';
import { currentSession } from './current-session.ts';
import { report } from './output.ts';

/** Reports stored text. Where an agent ran the command, it is labelled as history and leaves a receipt. */
export async function reportHistory(
  services: Services,
  json: boolean | undefined,
  data: object,
  { text, ids }: { text: string; ids: string[] },
): Promise<void> {
  const to = currentSession();
  if (to) await recordRecall(services, { to, occasion: 'tool', ids }, text);
  report(json, data, () => (to ? asHistory(text) : text));
}

/** Lines of history as one text with its ids, or `otherwise` if there are none. */
export const joined = (lines: { text: string; id?: string }[], otherwise: string) => ({
  text: lines.map(({ text }) => text).join('\n') || otherwise,
  ids: lines.flatMap(({ id }) => id ?? []),
});
