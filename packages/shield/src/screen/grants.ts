import type { SyntaxNode } from 'unbash';
import { placeholderSpans } from '../placeholder.ts';
import { isCommand, parseShell } from '../shell-tree.ts';
import type { ScreenPolicy, Verdict } from './types.ts';

/** Substitutions and here-documents, with which a value can pass from one program to another. */
const NESTED = /\$\(|`|<<|[<>]\(|\$'/;

/** Whether this keeps the names in a script from being taken for the programs that they usually are. */
function isMisleading(node: SyntaxNode): boolean {
  if (node.type === 'Assignment') return /^(?:PATH$|LD_|DYLD_)/.test(node.name);
  return node.type === 'Function' || (isCommand(node) && /^(?:export|alias)$/.test(node.name?.value ?? ''));
}

/** The programs that a placeholder is handed to, or undefined if that cannot be told for certain. */
export function programsGiven(source: string, placeholder: string): string[] | undefined {
  if (NESTED.test(source)) return undefined;
  const { branches, isWhole } = parseShell(source);
  const nodes = branches.map(({ node }) => node);
  if (!isWhole || nodes.some(isMisleading)) return undefined;
  const commands = nodes.filter(isCommand);
  const programs = placeholderSpans(source)
    .filter(({ start, end }) => source.slice(start, end) === placeholder)
    .map(({ start }) => commands.find(({ pos, end }) => pos <= start && start < end)?.name?.value);
  return programs.length > 0 && programs.every((program) => program !== undefined) ? programs : undefined;
}

/** The question to the user, before `receiver` gets real values. */
export function askFor(
  placeholders: string[],
  { grants = [], remedies }: ScreenPolicy,
  receiver: string,
  programsOf: (placeholder: string) => string[] | undefined,
): Verdict {
  const granted = placeholders.every((placeholder) =>
    programsOf(placeholder)?.every((program) =>
      grants.some((grant) => grant.placeholder === placeholder && grant.program === program),
    ),
  );
  const reason = `carryon: this gives the real value of ${placeholders.join(', ')} to ${receiver}, which could send it anywhere.`;
  const remedy = remedies?.grant ?? 'For unattended use, the user can run `carryon shield grant`.';
  return { type: 'ask', reason: granted ? reason : `${reason} ${remedy}`.trim(), granted };
}
