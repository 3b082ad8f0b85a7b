import { memoize } from '../memo.ts';
import { findByKeyword, surveyText } from './matchers.ts';
import { ruleForNamedValue } from './named-values.ts';
import { kindOfName } from './names.ts';
import type { Finding } from './span.ts';

const HEADER = /^(?:(?:proxy-)?authorization|(?:set-)?cookie|client-key-data)$/i;
const kindOfField = memoize((name) => (HEADER.test(name) ? 'header' : kindOfName(name)));

/** Whether a field's name says anything about its value. */
export const isTellingField = (name: string) => kindOfField(name) !== undefined;

/** Finds what only the name of a field gives away, for a value that is held apart from its name. */
export function findInField(name: string, value: string): Finding[] {
  const findings: Finding[] = [];
  const kind = kindOfField(name);
  if (kind === 'header') {
    const label = `${name}: `;
    const survey = surveyText(label + value);
    if (!survey) return findings;
    findByKeyword(label + value, survey, (ruleId, start, end) => {
      if (start >= label.length) findings.push({ ruleId, start: start - label.length, end: end - label.length });
    });
  } else if (kind) {
    const line = value.trimEnd();
    const setting = /^(?:[A-Z0-9_]+|--.*)$/.test(name) ? 'literal' : 'quoted';
    const ruleId = !line.includes('\n') && ruleForNamedValue(name, kind, line, setting);
    if (ruleId) findings.push({ ruleId, start: 0, end: line.length });
  }
  return findings;
}
