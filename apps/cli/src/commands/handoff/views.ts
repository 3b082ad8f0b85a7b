import { CarryonError, oneLine } from '@carryon/core';
import type { HandoffSummary } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';
import { localTime, print, remark, report, table } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';

export const list = new Command('list')
  .description("List this project's handoffs: yours, then those shared in the repository or with the team")
  .option('--tree', 'put each under the one that it carries on from')
  .option('--all', 'yours of every project')
  .option('--limit <n>', 'at most this many', parseCount, 50)
  .option('--json', 'print JSON')
  .action(async ({ tree, all, limit, json }) => {
    const { handoffs, problems } = await carryon.handoffs.list({ all, limit });
    report(json, { handoffs, problems }, () => {
      if (handoffs.length === 0) return 'No handoffs yet. `carryon handoff` writes one.';
      const rows = tree ? treeRows(handoffs) : handoffs.map((each) => row(each));
      return table([['SESSION', 'LAST ACTIVE', 'REASON', 'BRANCH', 'PATCH', 'REQUEST'], ...rows]);
    });
    problems.forEach(remark);
  });

function row({ sessionId, at, reason, expired, branch, filesInPatch, title }: HandoffSummary, indent = ''): string[] {
  const occasion = expired ? `${reason}, expired` : reason;
  return [indent + sessionId, localTime(at), occasion, oneLine(branch ?? '', 40), String(filesInPatch || ''), title];
}

function treeRows(handoffs: HandoffSummary[]): string[][] {
  const rows = new Map<HandoffSummary, string[]>();
  function visit(handoff: HandoffSummary, indent: string, below: string): void {
    if (rows.has(handoff)) return;
    rows.set(handoff, row(handoff, indent));
    const successors = handoffs.filter(({ predecessor }) => predecessor === handoff.sessionId).reverse();
    for (const successor of successors) {
      const isLast = successor === successors.at(-1);
      visit(successor, below + (isLast ? '└ ' : '├ '), below + (isLast ? '  ' : '│ '));
    }
  }
  const roots = handoffs.filter(({ predecessor }) => !handoffs.some(({ sessionId }) => sessionId === predecessor));
  // Sessions that have replayed each other have no root.
  for (const handoff of [...roots, ...handoffs]) visit(handoff, '', '');
  return [...rows.values()];
}

const ID = 'the session; its start is enough (default: the latest handoff here)';

async function lookUp(id: string | undefined) {
  const found = await carryon.handoffs.find(id ?? (await carryon.handoffs.list({ limit: 1 })).handoffs[0]?.sessionId);
  if (found) return found;
  throw new CarryonError('no-handoff', 'There is no handoff here.', 'Name one from `carryon handoff list --all`.');
}

export const show = new Command('show')
  .description('Print a handoff with its whole working set, checked against the present')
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
