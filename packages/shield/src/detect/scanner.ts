import { placeholderSpans } from '../placeholder.ts';
import { rules } from '../rules/index.ts';
import type { CustomRule } from '../rules/rule.ts';
import { CleanTexts } from './clean-texts.ts';
import { decodedRegions, sourceSpan } from './escapes.ts';
import { KNOWN_VALUE, KnownValues } from './known-values.ts';
import { customFinder, findByKeyword, surveyText } from './matchers.ts';
import { findInRuns } from './runs.ts';
import { type Finding, merge, type Report, subtract } from './span.ts';
import { findRecoveryPhrases } from './wallets.ts';

export interface ScanSettings {
  /** Rules to run beside the built-in ones. */
  readonly rules?: readonly CustomRule[];
  /** Ids of rules to leave out. */
  readonly disabledRules?: readonly string[];
  /** Values to find anywhere, whatever their shape. Those under 12 characters are ignored. */
  readonly knownValues?: readonly string[];
  /** Whether `carryon:allow` on a line exempts that line from the rules. Known values are never exempt. */
  readonly inlineAllow?: boolean;
}

/** Finds secrets: sorted, without overlaps, each within one line. `given` are findings that the caller already has. */
export type Scanner = (text: string, given?: readonly Finding[]) => Finding[];

const ALLOW_COMMENT = 'carryon:allow';
/** How many layers of escapes or base64 are undone. */
const MAX_DEPTH = 3;

let ranks: Map<string, number> | undefined;

/** The more specific rule names a finding: custom rules, then the built-in ones in order, then the rest. */
function rankOf(ruleId: string): number {
  ranks ??= new Map([...rules.map(({ id }) => id), KNOWN_VALUE, 'secret-file'].map((id, rank) => [id, rank]));
  return ranks.get(ruleId) ?? -1;
}

export function createScanner(settings: ScanSettings = {}): Scanner {
  const disabled = new Set(settings.disabledRules);
  const custom = (settings.rules ?? []).map(customFinder);
  const known = settings.knownValues?.length ? new KnownValues(settings.knownValues) : undefined;

  function find(text: string, depth: number, report: Report): void {
    const found = surveyText(text);
    if (found.trigrams.length > 0) findByKeyword(text, found, report);
    if (found.wordStretches.length > 0) findRecoveryPhrases(text, found.wordStretches, report);
    if (found.runs.length > 0) {
      findInRuns(text, found.runs, report, (decoded) => (depth < MAX_DEPTH ? collect(decoded, depth + 1) : []));
    }
    known?.find(text, report);
    for (const findCustom of custom) findCustom(text, report);
    if (found.escapes.length === 0 || depth === MAX_DEPTH) return;
    for (const region of decodedRegions(text, found.escapes)) {
      for (const finding of collect(region.text, depth + 1)) {
        const { start, end } = sourceSpan(region, finding);
        report(finding.ruleId, start, end);
      }
    }
  }

  function collect(text: string, depth: number): Finding[] {
    const findings: Finding[] = [];
    find(text, depth, (ruleId, start, end) => {
      if (!disabled.has(ruleId)) findings.push({ ruleId, start, end });
    });
    return findings;
  }

  const clean = new CleanTexts();

  return (text, given) => {
    let findings = clean.has(text) ? [] : collect(text, 0);
    if (findings.length === 0) clean.add(text);
    if (given) findings = findings.concat(given.filter(({ ruleId }) => !disabled.has(ruleId)));
    if (findings.length === 0) return findings;
    if (settings.inlineAllow && text.includes(ALLOW_COMMENT)) findings = withoutAllowedLines(text, findings);
    return subtract(merge(findings, rankOf), placeholderSpans(text));
  };
}

function withoutAllowedLines(text: string, findings: readonly Finding[]): Finding[] {
  const lines = [...text.matchAll(/[^\n]+/g)].filter(([line]) => line.includes(ALLOW_COMMENT));
  const allowed = lines.map(({ 0: line, index }) => ({ start: index, end: index + line.length }));
  const known = findings.filter(({ ruleId }) => ruleId === KNOWN_VALUE);
  const byRule = findings.filter(({ ruleId }) => ruleId !== KNOWN_VALUE);
  return known.concat(subtract(merge(byRule, rankOf), allowed));
}

let defaultScanner: Scanner | undefined;

/** Finds the secrets in a text with the built-in rules. Findings are sorted, and never overlap or span lines. */
export function scan(text: string): Finding[] {
  defaultScanner ??= createScanner();
  return defaultScanner(text);
}
