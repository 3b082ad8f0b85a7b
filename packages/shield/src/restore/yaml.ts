import { inJson, withDoubledDollars, withDoubledQuotes } from '../spelling/write.ts';
import { around, type Layer, layer, lineAround, type Place, unclear, without } from './place.ts';
import { placeInValue } from './values.ts';

/** What every YAML version reads, unquoted, as that very string. */
const isPlainString = (text: string) =>
  /^(?:[A-Za-z/_]|\d+[A-DF-Zacdf-npqrsu-wyz])[\w@%+=./-]*$/.test(text) &&
  !/^(?:true|false|yes|no|on|off|null|y|n)$/i.test(text);

const WHOLE = layer('YAML', (text) => (isPlainString(text) ? text : JSON.stringify(text)));
const PART = without('a longer YAML value with no quotes', /\s|:$|^#/);
const PART_IN_FLOW = without('a YAML list or map on one line', /[^\w@%+=./-]/);
const START = without('the start of a YAML value with no quotes', /^\W|\s|:$/);
const DOUBLE = layer('a YAML string in " quotes', inJson);
const SINGLE = layer("a YAML string in ' quotes", (text) =>
  /[\n\r]/.test(text) ? undefined : withDoubledQuotes(text),
);
const BLOCK = without('a block of text in YAML', /^\s|[\n\r]/);
/** Compose fills in variables, whatever the quotes. */
const COMPOSE = layer('a Compose file', withDoubledDollars);

/** The dashes, key, anchor and tag before a value. */
const LEAD = /^\s*(?:- +)*(?:("[^"]*"|'[^']*'|[^\s"'[{#].*?): +)?(?:[&!]\S+ +)*/;
const SCALAR = /"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|[^\s,[\]{}:"'](?:[^,[\]{}:]|:(?![\s"']))*/g;
const COMMAND_KEY = /^(?:run|(?:before_|after_)?script|commands?|cmds?|entrypoint|shell|test)$/;

/** It reads the marker's line and those above it, since it may be given only a part of a file. */
export function placeInYaml(text: string, marker: string, isCompose: boolean): Place {
  const line = lineAround(text, marker);
  const above = ancestorsOf(around(text, marker).before);
  const [lead = '', key] = LEAD.exec(line) ?? [];
  if (
    COMMAND_KEY.test(key ?? '') ||
    above.some((each) => COMMAND_KEY.test(LEAD.exec(`${each} `)?.[1] ?? '') && /^\s*-|[|>]/.test(each + line))
  )
    return [unclear('a command in YAML')];
  const compose = isCompose ? [COMPOSE] : [];

  if (above.some((each) => /(?:^|[:-] +)[|>][\d+-]{0,2}\s*(?:#.*)?$/.test(each)))
    return line.trim() === marker ? [...compose, BLOCK] : [unclear(BLOCK.name)];
  const value = line.slice(lead.length);
  const scalar = lead.trim() || above.length > 0 ? scalarIn(value, marker) : undefined;
  return scalar ? [...placeInValue(scalar.content, marker), ...compose, scalar.layer] : [unclear('YAML')];
}

function scalarIn(value: string, marker: string): { content: string; layer: Layer } | undefined {
  const isFlow = /^[[{]/.test(value);
  if (!isFlow && !/^["'#]/.test(value)) {
    const content = value.replace(/\s+#.*|\s+$/, '');
    if (!content.includes(marker)) return undefined;
    return { content, layer: content === marker ? WHOLE : content.startsWith(marker) ? START : PART };
  }
  const [token, double, single] = [...value.matchAll(SCALAR)].find(([each]) => each.includes(marker)) ?? [];
  if (double !== undefined) return { content: double, layer: DOUBLE };
  if (single !== undefined) return { content: single, layer: SINGLE };
  return isFlow && token ? { content: token, layer: token.trim() === marker ? WHOLE : PART_IN_FLOW } : undefined;
}

/** The lines that the last one is indented under, the nearest first. */
function ancestorsOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  const indentOf = (line: string) => line.search(/\S|$/);
  let indent = indentOf(lines.pop() ?? '');
  return lines.reverse().filter((line) => {
    if (!line.trim() || indentOf(line) >= indent) return false;
    indent = indentOf(line);
    return true;
  });
}
