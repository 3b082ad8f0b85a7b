import type { Told } from '@carryon/engine';
import { carryon } from './carryon.ts';
import { report } from './output.ts';

/** Reports stored text. Where an agent ran the command, it is labelled as history and leaves a receipt. */
export async function reportHistory(
  json: boolean | undefined,
  data: object,
  text: string,
  ids: string[],
): Promise<void> {
  const quoted = await carryon.history.quote(text, ids);
  report(json, data, () => quoted);
}

/** The same for an answer in lines, or `otherwise` if it has none. */
export function reportLines(json: boolean | undefined, { lines, ...data }: Told<object>, otherwise: string) {
  const text = [...(data.rejected ?? []), lines.map((line) => line.text).join('\n') || otherwise].join('\n');
  return reportHistory(
    json,
    data,
    text,
    lines.flatMap(({ id }) => id ?? []),
  );
}
