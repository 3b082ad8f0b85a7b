import type { Command } from 'unbash';
import { isCommand, nodesOf } from './shell.ts';
import type { ToolCall } from './types.ts';

/** Programs that print the files named to them, whole or in part. */
const VIEWERS =
  /^(?:cat|bat|tac|nl|head|tail|less|more|sort|uniq|cut|tr|diff|strings|xxd|od|hexdump|base64|type|Get-Content)$/;
/** Viewers whose first operand is a pattern or a program, unless `-e` or `-f` gives that. */
const SEARCHERS = /^(?:[ef]?grep|rg|ag|ack)$/;
const FILTERS = /^(?:sed|g?awk|jq|yq)$/;
const TAKES_A_VALUE = /^(?:-[ABCefgmt]|--(?:regexp|glob|type|include|exclude|exclude-dir))$/;
const SILENT = /^(?:cd|test|\[|true|source|\.)$/;

/** What a call's result shows, as far as the call tells. */
export interface Shown {
  files: string[];
  /** The result also holds text from elsewhere. */
  isMixed: boolean;
  /** Its lines start with the path of the file that they come from. */
  isSearch: boolean;
}

export function shownBy({ tool, action }: ToolCall): Shown {
  if (action?.type !== 'command') {
    const files = action?.type === 'read' ? [...action.paths] : [];
    return { files, isMixed: false, isSearch: /grep/i.test(tool) };
  }
  const steps = nodesOf(action.command).filter(isCommand).map(stepOf);
  return {
    files: steps.flatMap(({ files }) => files),
    isMixed: steps.some(({ isMixed }) => isMixed),
    isSearch: steps.some(({ isSearch }) => isSearch),
  };
}

function stepOf({ name, args, redirects }: Command): Shown {
  const words = [name?.value ?? 'true', ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  const [path = '', ...rest] = words[0] === 'sudo' || words.join(' ').startsWith('git grep') ? words.slice(1) : words;
  const program = path.replace(/.*\//, '');
  const isSearch = SEARCHERS.test(program);
  const hasPattern = isSearch || FILTERS.test(program);
  if (!hasPattern && !VIEWERS.test(program)) return { files: [], isMixed: !SILENT.test(program), isSearch };

  const isValue = (index: number) => hasPattern && TAKES_A_VALUE.test(rest[index - 1] ?? '');
  const operands = rest.filter((word, index) => !/^-|^\d+$/.test(word) && !isValue(index));
  if (hasPattern && !rest.some((word) => /^(?:-[ef]$|--regexp)/.test(word))) operands.shift();
  const inputs = redirects.flatMap((each) => (each.operator === '<' && each.target?.value) || []);
  // `.env*` shows at least what `.env` would.
  return { files: [...operands, ...inputs].map((file) => file.replace(/(?<=\w)\*$/, '')), isMixed: false, isSearch };
}
