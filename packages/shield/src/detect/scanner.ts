import { placeholderSpans } from '../placeholder.ts';
import { rules } from '../rules/index.ts';
import type { CustomRule } from '../rules/rule.ts';
import { CleanTexts } from './clean-texts.ts';
import { decodedRegions, sourceSpan } from './escapes.ts';
import { type KnownSetting, KnownSettings } from './known-settings.ts';
import { KNOWN_VALUE, KnownValues } from './known-values.ts';
import { customFinder, findByKeyword, surveyText } from './matchers.ts';
import { findInRuns } from './runs.ts';
import { type Finding, merge, PRECAUTION, type Report, SECRET_FILE, type Span, subtract } from './span.ts';
import { findRecoveryPhrases } from './wallets.ts';

export interface ScanSettings {
  /** Rules to run beside the built-in ones. */
  readonly rules?: readonly CustomRule[];
  /** Ids of rules to leave out. */
  readonly disabledRules?: readonly string[];
  /** Values to find anywhere, whatever their shape. Those under 12 characters are ignored. */
  readonly knownValues?: readonly string[];
  /** Shorter or plainer values, to find after their names. */
  readonly knownSettings?: readonly KnownSetting[];
  /** Whether `carryon:allow` on a line exempts that line from the rules. Known values are never exempt. */
  readonly inlineAllow?: boolean;
}

/** Finds secrets: sorted, without overlaps, each within one line. `given` are findings that the caller already has. */
export type Scanner = (text: string, given?: readonly Finding[]) => readonly Finding[];

const ALLOW_COMMENT = 'carryon:allow';
/** How many layers of escapes or base64 are undone. */
const MAX_DEPTH = 3;
const NO_FINDINGS: readonly Finding[] = [];

let ranks: Map<string, number> | undefined;

/** The more specific rule names a finding: custom rules, then the built-in ones in order, then the rest. */
function rankOf(ruleId: string): number {
  ranks ??= new Map([...rules.map(({ id }) => id), KNOWN_VALUE, SECRET_FILE, PRECAUTION].map((id, rank) => [id, rank]));
  return ranks.get(ruleId) ?? -1;
}

/** `known` takes the place of the settings' known values, for a caller that keeps an index of its own. */
export function createScanner(settings: ScanSettings = {}, known = KnownValues.of(settings.knownValues)): Scanner {
  const disabled = new Set(settings.disabledRules);
  if (disabled.has(SECRET_FILE)) disabled.add(PRECAUTION);
  const custom = (settings.rules ?? []).map(customFinder);
  const named = settings.knownSettings?.length ? new KnownSettings(settings.knownSettings) : undefined;

  function collect(text: string, depth: number): readonly Finding[] {
    const survey = surveyText(text);
    const values = known?.find(text);
    const afterNames = named?.find(text);
    const knownSpans = values && afterNames ? values.concat(afterNames) : (values ?? afterNames);
    return survey || knownSpans || custom.length > 0 ? lookCloser(text, depth, survey, knownSpans) : NO_FINDINGS;
  }

  function lookCloser(text: string, depth: number, survey: ReturnType<typeof surveyText>, knownSpans: Span[] = []) {
    const findings: Finding[] = [];
    const report: Report = (ruleId, start, end) => {
      if (!disabled.has(ruleId)) findings.push({ ruleId, start, end });
    };
    for (const { start, end } of knownSpans) report(KNOWN_VALUE, start, end);
    for (const findCustom of custom) findCustom(text, report);
    if (!survey) return findings;

    const { keywords, wordStretches, runs, escapes } = survey;
    const scanDecoded = (decoded: string) => (depth < MAX_DEPTH ? collect(decoded, depth + 1) : NO_FINDINGS);
    if (keywords.length > 0) findByKeyword(text, survey, report);
    if (wordStretches.length > 0) findRecoveryPhrases(text, wordStretches, report);
    if (runs.length > 0) findInRuns(text, runs, report, scanDecoded);
    if (escapes.length === 0) return findings;
    for (const region of decodedRegions(text, escapes)) {
      for (const finding of scanDecoded(region.text)) {
        const { start, end } = sourceSpan(region, finding);
        report(finding.ruleId, start, end);
      }
    }
    return findings;
  }

  const clean = new CleanTexts();

  return (text, given) => {
    let findings = NO_FINDINGS;
    const slot = clean.slotOf(text);
    if (!clean.holds(slot, text)) {
      findings = collect(text, 0);
      if (findings.length === 0) clean.put(slot, text);
    }
    if (given) findings = findings.concat(given.filter(({ ruleId }) => !disabled.has(ruleId)));
    if (findings.length === 0) return findings;
    if (settings.inlineAllow && text.includes(ALLOW_COMMENT)) findings = withoutAllowedLines(text, findings);
    return subtract(merge([...findings], rankOf), placeholderSpans(text));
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
  return [...defaultScanner(text)];
}
