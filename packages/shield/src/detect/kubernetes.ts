import { linesOf, withoutGutter } from './lines.ts';
import type { Report, Span } from './span.ts';
import { isStandIn } from './values.ts';

export const KUBERNETES_KEYWORDS = ['kind: Secret', 'kind: "Secret', '"kind": "Secret', '"kind":"Secret'];

const ENTRY = /^([ +-]*)"?([\w./-]+)"?:(?: +"?|"|$)/;
const COMPACT_DATA = /"(?:data|stringData)":\{([^{}]*)\}(?=,"kind":"Secret"|,"type"|\})/g;

/** Reports the values of every Secret in a text. `kind` may come before its data, or after as kubectl prints it. */
export function findKubernetesSecrets(text: string, report: Report): void {
  const reportValue = ({ start, end }: Span) => {
    if (end - start >= 4 && !isStandIn(text.slice(start, end))) report('kubernetes-secret', start, end);
  };
  for (const data of text.matchAll(COMPACT_DATA)) {
    for (const { 0: member, index } of data[0].matchAll(/":"[^"]*(?=")/g)) {
      reportValue({ start: data.index + index + 3, end: data.index + index + member.length });
    }
  }

  let values: Span[] = [];
  let isSecret = false;
  let dataIndent: number | undefined;
  let entryIndent: number | undefined;
  const endObject = () => {
    if (isSecret) values.forEach(reportValue);
    [values, isSecret] = [[], false];
  };
  for (const numbered of linesOf(text)) {
    const line = withoutGutter(numbered);
    const [lead = '', , name] = ENTRY.exec(line.text) ?? [];
    const indent = line.text.search(/[^ +-]|$/);
    const content = line.text.trimEnd().replace(/["'],?$/, '');
    if (content === '') continue;
    const isSeparator = /^[ +-]?---/.test(content);
    if (dataIndent !== undefined && indent > dataIndent && !isSeparator) {
      entryIndent ??= indent;
      const from = indent > entryIndent ? indent : lead.length + Number(content[lead.length] === "'");
      if (from > 0) values.push({ start: line.start + from, end: line.start + content.length });
      continue;
    }
    [dataIndent, entryIndent] = [name === 'data' || name === 'stringData' ? indent : undefined, undefined];
    if (isSeparator || (name === 'apiVersion' && (values.length > 0 || !isSecret))) endObject();
    if (/\bkind"?: ?"?Secret$/.test(content)) isSecret = true;
  }
  endObject();
}
