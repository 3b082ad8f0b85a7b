import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { isNode, LineCounter, parseDocument } from 'yaml';
import schema from '../../schemas/rule-pack.schema.json' with { type: 'json' };
import type { CustomRule } from '../rules/rule.ts';
import { patternProblem } from './pattern-safety.ts';

export interface RulePackProblem {
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;
  readonly message: string;
}

/** Its message has a line for each problem: `file:line:column: what is wrong`. */
export class RulePackError extends Error {
  override readonly name = 'RulePackError';
  readonly code = 'invalid-rule-pack';
  readonly remedy: string;
  readonly file: string;
  readonly problems: readonly RulePackProblem[];

  constructor(file: string, problems: readonly RulePackProblem[]) {
    super(problems.map(({ line, column, message }) => `${file}:${line}:${column}: ${message}`).join('\n'));
    this.remedy = `Correct ${file}. Until then its rules are off, and the built-in rules stay on.`;
    this.file = file;
    this.problems = problems;
  }
}

interface Fault {
  readonly path: readonly string[];
  readonly message: string;
}

let validate: ValidateFunction<{ rules: CustomRule[] }> | undefined;

/**
 * Reads a rule pack in JSON or YAML. `file` is only used in errors.
 * @throws {RulePackError} with every problem that was found
 */
export function parseRulePack(text: string, file: string): CustomRule[] {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const problemAt = (offset: number, message: string): RulePackProblem => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(1, line), column: Math.max(1, col), message };
  };
  const refuse = (faults: readonly Fault[]) => {
    const problems = faults.map(({ path, message }) => {
      const node = document.getIn(path, true);
      return problemAt((isNode(node) && node.range?.[0]) || 0, `${path.join('.') || 'the pack'} ${message}`);
    });
    return new RulePackError(file, problems);
  };

  const syntaxProblems = document.errors.map(({ pos, message }) => problemAt(pos[0], message));
  if (syntaxProblems.length > 0) throw new RulePackError(file, syntaxProblems);
  let pack: unknown;
  try {
    pack = document.toJS();
  } catch (error) {
    throw refuse([{ path: [], message: `has an alias that cannot be expanded: ${String(error)}` }]);
  }

  validate ??= new Ajv({ allErrors: true }).compile(schema);
  if (!validate(pack)) throw refuse((validate.errors ?? []).map(schemaFault));
  const faults = ruleFaults(pack.rules);
  if (faults.length > 0) throw refuse(faults);
  return pack.rules;
}

function schemaFault({ instancePath, params, message = 'is invalid' }: ErrorObject): Fault {
  const path = instancePath.split('/').slice(1);
  const unknown: unknown = params.additionalProperty;
  return typeof unknown === 'string'
    ? { path: [...path, unknown], message: 'is not a known field' }
    : { path, message };
}

function ruleFaults(rules: readonly CustomRule[]): Fault[] {
  return rules.flatMap(({ id, pattern, ignoreCase = false }, index) => {
    const faults: Fault[] = [];
    const isRepeated = rules.findIndex((rule) => rule.id === id) < index;
    if (isRepeated) faults.push({ path: ['rules', String(index), 'id'], message: `repeats the id ${id}` });
    const message = patternProblem(pattern, ignoreCase);
    if (message) faults.push({ path: ['rules', String(index), 'pattern'], message });
    return faults;
  });
}
