import { around, type Layer, lineAround, PLAIN, type Place, unclear, without } from './place.ts';
import { placeInValue } from './values.ts';

/**
 * dotenv, Compose and the shells agree on no escape at all. So a value goes into the quotes that need none for it,
 * and is refused if there are none.
 */
const SINGLE = without('single quotes in an environment file', /['\n\r]|\\\\|\\$/);
const DOUBLE = without('double quotes in an environment file', /["$`\\\n\r]/);

function quoted(text: string): string | undefined {
  if (SINGLE.spell(text) !== undefined) return `'${text}'`;
  return DOUBLE.spell(text) === undefined ? undefined : `"${text}"`;
}

const WHOLE: Layer = { name: 'an environment file', spell: (text) => (PLAIN.test(text) ? text : quoted(text)) };
const SETTING =
  /^\s*(?:#+\s*)?(?:export\s+)?[\w.-]+\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(?!["'`])(.*?)(?:\s+#.*)?\s*$)/;

export function placeInDotenv(text: string, marker: string): Place {
  const [, double, single, bare] = SETTING.exec(lineAround(text, marker)) ?? [];
  const content = double ?? single ?? bare;
  if (!content?.includes(marker)) return [unclear("a line that is not plainly a setting's")];
  const isWhole = content === marker;
  const inner = placeInValue(content, marker);
  if (bare !== undefined) return [...inner, isWhole ? WHOLE : unclear('a longer value with no quotes')];
  if (double !== undefined && /\$\{[^}]*$/.test(around(content, marker).before))
    return [unclear("a variable's default")];
  return [...inner, { ...(double === undefined ? SINGLE : DOUBLE), ...(isWhole && { requote: quoted }) }];
}
