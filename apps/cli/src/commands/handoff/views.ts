import { CarryonError, oneLine } from '@carryon/core';
import type { ChainLink, HandoffSummary } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';
import { localTime, print, remark, report, table } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';
import { listedId } from '../../session-ids.ts';

export const list = new Command('list')
  .description("List this project's handoffs: yours, then those shared in the repository or with the team")
  .option('--tree', 'show each under the handoff whose work it went on with')
  .option('--all', 'list your handoffs of every project')
  .option('--limit <n>', 'show at most this many', parseCount, 50)
  .option('--json', 'print JSON')
  .action(async ({ tree, all, limit, json }) => {
    const found = await (tree ? carryon.handoffs.chains({ all, limit }) : carryon.handoffs.list({ all, limit }));
    const handoffs = 'chains' in found ? found.chains.flat() : found.handoffs;
    report(json, { handoffs, problems: found.problems }, () => {
      if (handoffs.length === 0) return 'No handoffs yet. `carryon handoff` writes one.';
      const rows = 'chains' in found ? found.chains.flatMap(treeRows) : handoffs.map((each) => row(each));
      return table(rows, {
        head: ['SESSION', 'LAST ACTIVE', 'REASON', 'BRANCH', 'PATCH', 'REQUEST'],
        cut: ['BRANCH', 'REQUEST'],
      });
    });
    found.problems.forEach(remark);
  });

function row(handoff: HandoffSummary, indent = '', reason: string = handoff.reason): string[] {
  const { sessionId, at, expired, branch, filesInPatch, title } = handoff;
  const occasion = expired ? `${reason}, expired` : reason;
  return [
    indent + listedId(sessionId),
    localTime(at),
    occasion,
    oneLine(branch ?? '', 40),
    String(filesInPatch || ''),
    title,
  ];
}

function treeRows(chain: ChainLink[]): string[][] {
  return chain.map((link, index) => {
    const goesOnAt = (level: number) => chain.slice(index + 1).find(({ depth }) => depth <= level)?.depth === level;
    const above = Array.from({ length: link.depth - 1 }, (_, level) => (goesOnAt(level + 1) ? '│ ' : '  '));
    const indent = link.depth > 0 ? above.join('') + (goesOnAt(link.depth) ? '├ ' : '└ ') : '';
    return row(link, indent, link.isSaved ? link.reason : 'not saved yet');
  });
}

const ID = "the session's id, or the start of it (default: the latest handoff here)";

async function lookUp(id: string | undefined) {
  const found = await carryon.handoffs.find(id ?? (await carryon.handoffs.list({ limit: 1 })).handoffs[0]?.sessionId);
  if (found) return found;
  throw new CarryonError('no-handoff', 'There is no handoff here.', 'Name one from `carryon handoff list --all`.');
}

export const show = new Command('show')
  .description('Print a whole handoff, with every file that the session worked on and what has changed in them since')
  .argument('[id]', ID)
  .option('--json', 'print JSON')
  .action(async (id, { json }) => {
    const found = await lookUp(id);
    const { markdown, data } = await found.show();
    report(json, { shared: found.isShared, handoff: data }, () => markdown.trimEnd());
  });

export const exportCommand = new Command('export')
  .description('Print a handoff as Markdown with front matter, as --share would save it')
  .argument('[id]', ID)
  .option('--patch', 'print its patch instead, without the files that hold secrets')
  .option('--binary', 'agree to include binary files')
  .option('--json', 'print both as JSON, the patch in base64')
  .action(async (id, options) => {
    const { markdown, patch } = await (await lookUp(id)).export(binaryConsent(options.binary));
    if (options.json || !options.patch) {
      const data = { markdown, patch: patch && { ...patch, text: patch.text.toString('base64') } };
      report(options.json, data, () => markdown.trimEnd());
    } else if (!patch?.text.length) remark('That handoff has no patch that can be exported.');
    // A file or a pipe needs every byte. A terminal must not be driven by them.
    else if (process.stdout.isTTY) print(patch.text.toString());
    else process.stdout.write(patch.text);
    remarkOnOmissions(patch?.omitted);
  });
