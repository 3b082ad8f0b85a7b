/**
 * Writes a report of each public entry point, from its built declarations, so that a change to one shows in review.
 * With `--check` it fails instead if a report is out of date.
 */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { emit, ROOT } from './generated.ts';

const QUIET = { default: { logLevel: ExtractorLogLevel.None } };
const drafts = mkdtempSync(join(tmpdir(), 'carryon-api-'));

const entries = readdirSync(join(ROOT, 'packages')).flatMap((name) => {
  const manifest = join(ROOT, 'packages', name, 'package.json');
  const exports: Record<string, { types?: string }> = JSON.parse(readFileSync(manifest, 'utf8')).exports;
  return Object.entries(exports).flatMap(([path, { types }]) => {
    if (!types || path.startsWith('./internal')) return [];
    const entry = basename(types, '.d.ts');
    const config = ExtractorConfig.prepare({
      configObjectFullPath: undefined,
      packageJsonFullPath: manifest,
      configObject: {
        projectFolder: join(manifest, '..'),
        mainEntryPointFilePath: join(manifest, '..', types),
        newlineKind: 'lf',
        compiler: { overrideTsconfig: { compilerOptions: { module: 'nodenext', strict: true, types: ['node'] } } },
        apiReport: {
          enabled: true,
          includeForgottenExports: true,
          reportFileName: `${name}-${entry}`,
          reportFolder: drafts,
          reportTempFolder: drafts,
          tagsToReport: {},
        },
        messages: { extractorMessageReporting: QUIET, tsdocMessageReporting: QUIET },
      },
    });
    return { config, draft: join(drafts, `${name}-${entry}.api.md`), report: `packages/${name}/api/${entry}.md` };
  });
});

let compilerState: CompilerState | undefined;
for (const { config, draft, report } of entries) {
  const additionalEntryPoints = entries.map((each) => each.config.mainEntryPointFilePath);
  compilerState ??= CompilerState.create(config, { additionalEntryPoints });
  const { succeeded } = Extractor.invoke(config, {
    compilerState,
    localBuild: true,
    messageCallback(message) {
      message.handled = message.logLevel !== ExtractorLogLevel.Error;
    },
  });
  if (!succeeded) process.exitCode = 1;
  // Nothing here has a release tag, so the notes on those are noise.
  emit(report, readFileSync(draft, 'utf8').replace(/^ *\/\/ (?:@public.*|\(undocumented\)|\(No @package.*)\n/gm, ''));
}
rmSync(drafts, { recursive: true });
