import { asHistory, recordRecall, type Services } from '@carryon/engine/internal';
import { currentSession } from './harnesses.ts';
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
