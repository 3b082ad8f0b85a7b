import { oneLine, printable } from '@carryon/core';
import { type Progress, STOP_REASONS, type StopReason } from './step.ts';

export interface Report {
  spec: string;
  branch: string;
  progress: Progress;
  /** Absent while it runs. */
  end?: { reason: StopReason; detail?: string };
  commits: readonly { id: string; subject: string }[];
  uncommitted: readonly string[];
  /** The text of the agent's files: TASKS.md, QUESTIONS.md, and its last word in DONE.md or HALTED.md. */
  tasks: string;
  questions: string;
  summary: string;
  refused: readonly { text: string; reason: string }[];
}

const MOST_LISTED = 200;

/** A task is a checklist item, and is finished once it is ticked. */
export function readTasks(markdown: string): { finished: string[]; open: string[] } {
  const items = [...markdown.matchAll(/^[\s\ufeff>]*?(?:[-*+]|\d+[.)]) +\[(.?)\] +(.+)/gm)];
  const titles = (isTicked: boolean) =>
    items.flatMap(([, mark = '', title = '']) => (/x/i.test(mark) === isTicked ? title.trim() : []));
  return { finished: titles(true), open: titles(false) };
}

/** The morning report, in Markdown. */
export function renderReport(report: Report): string {
  const { end, progress } = report;
  const { finished, open } = readTasks(report.tasks);
  const minutes = Math.round(progress.elapsedMs / 60_000);
  const blocks = [
    `# Autopilot: ${end ? STOP_REASONS[end.reason] : 'Running'}`,
    end?.detail && oneLine(end.detail, 600),
    [
      `- Spec: ${code(report.spec)}, on branch ${code(report.branch)}`,
      `- Loops: ${progress.loops}, in ${minutes >= 60 ? `${Math.floor(minutes / 60)} h ` : ''}${minutes % 60} min`,
      `- Tokens: ${progress.tokens.toLocaleString('en')}, cached input included`,
    ].join('\n'),
    prose("The agent's summary", report.summary),
    prose('Questions for you', report.questions),
    list('Open tasks', open),
    list('Finished tasks', finished),
    list(
      'Commits',
      report.commits.map(({ id, subject }) => `${id} ${subject}`),
    ) ?? 'There are no commits.',
    list('Not committed', report.uncommitted.map(code)),
    list(
      'Refused',
      report.refused.map(({ text, reason }) => `${code(text)}: ${reason}`),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function code(text: string): string {
  const line = oneLine(text, 200);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** A file's own title goes, and its other headings go below ours. */
function prose(title: string, markdown: string): string | undefined {
  const text = printable(markdown)
    .trim()
    .replace(/^# .*/, '')
    .replace(/^#{1,2} /gm, '### ')
    .trim();
  return text ? `## ${title}\n\n${text}` : undefined;
}

function list(title: string, items: readonly string[]): string | undefined {
  if (items.length === 0) return undefined;
  const lines = items.slice(0, MOST_LISTED).map((item) => `- ${oneLine(item, 500)}`);
  if (items.length > MOST_LISTED) lines.push(`- and ${items.length - MOST_LISTED} more`);
  return `## ${title} (${items.length})\n\n${lines.join('\n')}`;
}
