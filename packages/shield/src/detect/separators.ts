import { GUTTER } from './lines.ts';
import { matchesAt } from './span.ts';

/** What stands between a name and its value. */
export interface Separator {
  readonly kind: 'pair' | 'default' | 'element' | 'typed' | 'apart' | 'operator' | 'argument' | 'space';
  readonly text: string;
}

const NEXT_LINE = String.raw`\r?\n${GUTTER}?[+-]?[ \t]{0,40}`;
/** "Of" and "for", in the languages whose word for a password can be a name. */
const OF = '(?:for|of|für|de[rs]|d[aoi]|para|per|voor|van|dla)';
/** Calls that only change the type of a literal. */
const CONVERSION = String.raw`(?:new )?(?:\[\]byte|[sS]tring|[\w:.]{0,20}(?:Secret|Secure|Password)\w{0,10}(?:::new|::from)?|String::from|Buffer\.from|Some|bytes|Optional\.of|sensitive|_T|TEXT|[\w.]{1,24}\.(?:encode|GetBytes))\((?=b?["'])`;

/**
 * `first` lists the characters that a separator can start with, and `gate` is a cheap test of what follows. They
 * spare most processes from compiling the larger patterns, which takes longer than a whole scan.
 */
function form(kind: Separator['kind'], first: string, source: string, gate?: RegExp) {
  let pattern: RegExp | undefined;
  const find = (text: string, index: number): Separator | undefined => {
    if (gate && !matchesAt(gate, text, index)) return undefined;
    pattern ??= new RegExp(String.raw`(?:${source})(?=[^\s=].{3})`, 'y');
    return matchesAt(pattern, text, index) ? { kind, text: text.slice(index, pattern.lastIndex) } : undefined;
  };
  return { first, find };
}

const FORMS = [
  // `name: DB_PASSWORD` with `value:` after it, in YAML, JSON or XML
  form(
    'pair',
    `"', \r\n`,
    `["']?,?(?:${NEXT_LINE}| )?["']?(?:Parameter)?[vV]alue["']? ?[:=] ?`,
    /["']?,?(?:\r?\n.{0,260}?|.{0,12}?)alue/y,
  ),
  form('pair', '<', `</(?:key|name)>(?:${NEXT_LINE})?<(?:string|value)>`, /<\/[kn]/y),
  // a Terraform variable's default, and a secret set on a command line
  form(
    'default',
    '"',
    String.raw`" \{(?:${NEXT_LINE}(?:type|description|sensitive) [^\n]{1,200}){0,3}${NEXT_LINE}default +?= `,
    /" \{/y,
  ),
  form('default', ` "'`, `["']? (?:--body|-b|--value|--secret-string)[ =]`, /.? -/y),
  // `<password>value`
  form('element', ' ">', String.raw`(?: [\w:]{1,20}="[^"\n]{0,40}")?"?>(?:<!\[CDATA\[)?(?![=> ])`, /[^\n>]{0,64}>/y),
  // `apiKey: &str = "`, `password string = "`, `key[32] = "`, `Token { get; } = "`
  form(
    'typed',
    '?: [',
    String.raw`(?:\??: ?[\w&'.<>[\]|? ]{1,40}?| {1,2}(?:As )?(?:[sS]tr(?:ing)?|text|N?VARCHAR2?\(\w{1,4}\))| \{ get;[a-z; ]{1,20}\}|\[\w{1,20}\]) ?:?= ?(?:${CONVERSION}|(?=[bN]?["']))`,
    /(?! ?=)[^\n=]{2,44}=/y,
  ),
  // a value on the next line
  form('operator', ' =:', ` ?(?:=${NEXT_LINE}(?=["'])|: ?[|>][+-]?${NEXT_LINE})`, / ?(?:=|: ?[|>][+-]?)[\r\n]/y),
  form('apart', '":', String.raw`"?:${NEXT_LINE}(?:- )?(?=\S{8,200}(?:\r?\n|$))`, /"?:[\r\n]/y),
  // a label of several words
  form(
    'apart',
    ' ',
    String.raw` (?:${OF} [\w@.' \xc0-\u017f-]{1,40}|\d|\([\w -]{1,30}\)): `,
    new RegExp(` (?:${OF} |[\\d(])`, 'y'),
  ),
  form('operator', ' =:', ` {0,40}(?::?=|:) ?${CONVERSION}`, / *[:=]+ ?[\w:.[\] ]{2,40}\(b?["']/y),
  // a fallback: `token = given ?? "`
  form(
    'argument',
    ' =:',
    String.raw` ?[=:] ?[\w.$?()[\]]{1,60} (?:\?\?|\|\||\?:|or) (?=["'])`,
    / ?[=:] ?\S{1,60} [?|o]/y,
  ),
  // `=`, `:`, `:=`, `=>`, a shell default, and the same after a quoted or emphasised name
  form(
    'operator',
    '"\'`[]* \t=<:?',
    String.raw`["'\x60[\]*]{0,3}[ \t]{0,40}(?:=>|(?:<-|->)(?= )|[:?]=|:-|={1,3}|:(?!:|\d{1,9}[:-]))(?:\*\* )?[ \t]{0,40}(?:!!str |&\w{1,40} )?`,
  ),
  // a quoted argument or default: `setPassword("`, `"password", "`, `PASSWORD || "`, `PASSWORD '`
  form('argument', `("')] |?`, String.raw`(?:\(|["'], ?|["']?[)\]]? ?(?:\|\||\?\?|\?:|or|to) ?|["']? )(?=["'])`),
  // the next string of the same expression, unless it has a name of its own: `"password").fill("`, `Token(value="`
  form(
    'argument',
    `("'`,
    String.raw`(?:["'][)\]]{1,2}(?:\.(?:fill|type|val|send_?[kK]eys|set\w{0,10}|unwrap_or|orElse|getOrElse|default)\(| \{ )|(?:\(|["'],? )(?:\w{1,12}:)?(?:value|default(?:_?[vV]alue)?|fallback) ?[=:] ?)(?=["'])`,
    /["'][)\]]|.{1,16}(?:value|default|fallback)/y,
  ),
  // a symbol as the name: `set :password, "`
  form('argument', ',', String.raw`(?<=[ (]:\w{1,60}), (?=["'])`),
  // a sentence
  form(
    'space',
    ' `',
    String.raw`\x60?(?: (?:for|of|on|to|in)(?: [\w@.'-]{1,40}){1,4}?)? (?:is(?: now| still| set to)?|was|(?:should|will) be|(?:(?:has been|was) )?(?:set|reset|changed) to|to):? (?:\*\*(?=\S{4,200}\*\*))?`,
    /`? (?:[iwtfosrch][a-z]{1,6})[ :]/y,
  ),
  // a flag or a table
  form('space', ' \t|│`', String.raw`\x60?[ \t]{0,40}[|│][ \t]{1,40}|[ \t]{1,40}(?=\S{6})`),
];

/** The separator that starts at `index` and has something after it. */
export function separatorAt(text: string, index: number): Separator | undefined {
  const character = text.charAt(index);
  if (character === '') return undefined;
  for (const { first, find } of FORMS) {
    const separator = first.includes(character) && find(text, index);
    if (separator) return separator;
  }
  return undefined;
}
