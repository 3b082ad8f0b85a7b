import type { Command } from 'unbash';
import { commandsIn, programOf, wordsOf } from '../shell-tree.ts';
import type { ToolCall } from './types.ts';

/** Programs that print the files named to them, whole or in part. */
const VIEWERS =
  /^(?:cat|bat|batcat|tac|nl|head|tail|less|more|sort|uniq|cut|tr|rev|fold|paste|column|strings|xxd|od|hexdump|base64|type|Get-Content|gc)$/;
/** Viewers whose first operand is a pattern or a program, unless `-e` or `-f` gives that. */
const SEARCHERS = /^(?:[ef]?grep|rg|ag|ack)$/;
const FILTERS = /^(?:sed|g?awk|jq|yq)$/;
/** Viewers that print lines as they are. */
const FAITHFUL = /^(?:cat|bat|batcat|tac|nl|head|tail|less|more|sort|uniq|type|Get-Content|gc)$/;
const TAKES_A_VALUE = /^(?:-[ABCefgmt]|--(?:regexp|glob|type|include|exclude|exclude-dir))$/;
/** Viewers' options with which they print no line of the file. */
const QUIET = { search: /^-[a-zA-Z]*[qclL]|^--(?:quiet|count|files)/, filter: /^-i|^--in-place/ };
const SILENT = /^(?:cd|test|\[|true|source|\.)$/;
const WRAPPERS = /^(?:sudo|command|time|nice|busybox)$/;
const SHELLS = /^(?:ba|z|da)?sh$/;

/** What a call's result shows, as far as the call tells. */
export interface Shown {
  /** The files that it prints. */
  files: string[];
  /** The result also holds text from elsewhere. */
  isMixed: boolean;
  /** Its lines start with the path of the file that they come from. */
  isSearch: boolean;
  /** A program may have changed the files' lines. */
  isReshaped?: boolean;
}

const NOTHING: Shown = { files: [], isMixed: false, isSearch: false };

export function shownBy({ tool, action }: ToolCall): Shown {
  if (action?.type === 'command') return shownByScript(action.command);
  return {
    files: action?.type === 'read' ? [...action.paths] : [],
    isMixed: false,
    isSearch: /grep|^search_file_content$/i.test(tool),
  };
}

function shownByScript(script: string): Shown {
  const steps = commandsIn(script).map(shownByCommand);
  return {
    files: steps.flatMap(({ files }) => files),
    isMixed: steps.some(({ isMixed }) => isMixed),
    isSearch: steps.some(({ isSearch }) => isSearch),
    isReshaped: steps.some(({ isReshaped }) => isReshaped),
  };
}

function shownByCommand(command: Command): Shown {
  const words = wordsOf(command);
  while (WRAPPERS.test(words[0] ?? '') || (words[0] === 'git' && words[1] === 'grep')) words.shift();
  const [path = 'true', ...rest] = words;
  const program = programOf(path);
  if (SHELLS.test(program) && /^-[a-z]*c$/.test(rest[0] ?? '')) return shownByScript(rest[1] ?? '');
  // As in `git show HEAD:.env`.
  const versions =
    program === 'git' && /^(?:show|cat-file)$/.test(rest[0] ?? '')
      ? rest.slice(1).filter((word) => !word.startsWith('-'))
      : [];
  if (versions.length > 0 && versions.every((word) => word.includes(':')))
    return { ...NOTHING, files: versions.map((word) => word.replace(/.*:/, '')) };

  const isSearch = SEARCHERS.test(program);
  const hasPattern = isSearch || FILTERS.test(program);
  const isQuiet = hasPattern && rest.some((word) => QUIET[isSearch ? 'search' : 'filter'].test(word));
  if (isQuiet || (!hasPattern && !VIEWERS.test(program))) {
    return {
      files: [],
      isMixed: !SILENT.test(program),
      isSearch: rest.some((word) => /(?:^|\s)(?:[ef]?grep|rg)(?:\s|$)/.test(word)),
    };
  }

  const isValue = (index: number) => hasPattern && TAKES_A_VALUE.test(rest[index - 1] ?? '');
  const operands = rest.filter((word, index) => !/^-|^\+?\d+$/.test(word) && !isValue(index));
  if (hasPattern && !rest.some((word) => /^(?:-[ef]$|--regexp)/.test(word))) operands.shift();
  const inputs = command.redirects.flatMap((each) => (each.operator === '<' && each.target?.value) || []);
  const isReshaped = isSearch
    ? rest.includes('-o')
    : !FAITHFUL.test(program) || rest.some((word) => /^-[a-z]*[AEe]/.test(word));
  return { files: [...(program === 'tr' ? [] : operands), ...inputs], isMixed: false, isSearch, isReshaped };
}

const PATH_LIKE = /[\p{L}\d_.~$@*/\\-]+/gu;
const MOST_SEARCHED = 100_000;

/** Whatever in a call could be a file's name. Any program can print a file, and only some are known to. */
export function namedBy({ tool, input, action }: ToolCall): string[] {
  if (action ? !['command', 'code', 'mcp'].includes(action.type) : /grep|glob/i.test(tool)) return [];
  const text = action?.type === 'command' ? action.command : (JSON.stringify(input) ?? '').replace(/\\[n"]/g, ' ');
  return [...new Set(text.slice(0, MOST_SEARCHED).match(PATH_LIKE))].filter((word) => /[./]|_rsa|_ed25519/.test(word));
}
