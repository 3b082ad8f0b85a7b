import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { FileFinding } from '@carryon/engine';
import { rules } from '@carryon/shield';
import manifest from '../../../package.json' with { type: 'json' };

const toUri = (path: string) =>
  isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/');

/** Findings as SARIF 2.1.0, which code-scanning services read. */
export function toSarif(findings: FileFinding[]): object {
  const used = [...new Set(findings.map(({ ruleId }) => ruleId))];
  const describe = (id: string) => ({
    id,
    shortDescription: { text: rules.find((rule) => rule.id === id)?.format ?? id },
  });
  const results = findings.map(({ path, line, column, endColumn, ruleId }) => ({
    ruleId,
    level: 'error',
    message: { text: `A secret was found by the rule ${ruleId}.` },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: toUri(path) },
          region: { startLine: line, startColumn: column, endColumn },
        },
      },
    ],
  }));
  const driver = { name: 'carryon', version: manifest.version, rules: used.map(describe) };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  };
}
