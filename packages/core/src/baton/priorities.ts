import type { Content } from './content.ts';
import type { Claim } from './layout.ts';

/**
 * Who gets room, in what order. Each essential first gets a bounded share, so that one pasted log cannot push out the
 * rest. What is left then goes by a successor's needs: the task, the present, the problem, what is done, what was learned.
 */
export function claimsOn(content: Content, budget: number): Claim[] {
  const { request, goal, steering, steps, narration, problems, lasting, uncommitted, earlier } = content;
  const part = (share: number) => Math.floor(budget * share);
  const newestFirst = earlier.toReversed();

  const essentials: Claim[] = [
    { items: [request], bytes: part(0.18) },
    { items: [goal], bytes: part(0.07) },
    { items: [...steering.toReversed(), ...content.unfinished.toReversed()], bytes: 400, share: 0.12 },
    { items: content.notes, bytes: 600, share: 0.25 },
    { items: content.changes, bytes: 300, share: 0.2 },
    { items: content.firmRules, bytes: 400, share: 0.1 },
    { items: [content.lastWord], bytes: part(content.isAtRest && !problems.live ? 0.12 : 0.08) },
    { items: content.warnings, bytes: 200, share: 0.08 },
    { items: [problems.live], bytes: part(0.08) },
    { items: uncommitted, bytes: 400, share: 0.12 },
    { items: content.activePlan, bytes: 240, share: 0.12 },
    { items: content.tasks, bytes: 200, share: 0.1 },
    { items: lasting.latestOfEach, bytes: 160, share: 0.09 },
    { items: lasting.all.slice(0, 3), bytes: 180, share: 0.03 },
    { items: content.latestFindings, bytes: 320, share: 0.18 },
    { items: steps.slice(0, 1), bytes: 400, share: 0.1 },
    { items: steps.slice(0, 5), bytes: 120, share: 0.12 },
    { items: narration.slice(0, 4), bytes: 200, share: 0.06 },
    { items: problems.verdicts, bytes: 140, share: 0.07 },
    { items: problems.tried.toReversed(), bytes: 200, share: 0.16 },
    { items: content.decisions, bytes: 300, share: 0.08 },
    { items: content.commands, bytes: 110, share: 0.06 },
    { items: content.files, share: 0.07 },
    { items: content.summaryShare > 0 ? content.summary : [], bytes: part(content.summaryShare), fill: true },
    { items: content.committed, share: 0.03 },
    { items: [content.interim[0] ?? content.previous], bytes: 440 },
    { items: content.plan, bytes: part(0.08) },
    { items: content.chain, share: 0.08 },
  ];

  const byNeed: Claim[] = [
    { items: content.notes },
    { items: content.changes, share: 0.1 },
    { items: content.firmRules, share: 0.15 },
    { items: content.tasks, bytes: 200 },
    { items: uncommitted, bytes: 400 },
    { items: [request], share: 0.25 },
    { items: content.unfinished.toReversed(), bytes: 600, share: 0.15 },
    { items: content.isTerse ? [content.previous] : [], bytes: 1300, fill: true },
    { items: content.latestFindings, bytes: 700, share: 0.1 },
    { items: content.bestFindings.slice(0, 1), bytes: 1000, share: 0.12 },
    { items: content.likelyRules, bytes: 300, share: 0.05 },
    { items: content.tasks.slice(0, 2), bytes: 500, share: 0.08 },
    { items: [...problems.others.slice(0, 2), ...problems.refused], bytes: 240, share: 0.08 },
    { items: [content.previous], bytes: 440 },
    { items: content.reports.slice(0, 2), bytes: 480, share: 0.12 },
    { items: content.bestFindings.slice(0, 3), bytes: 400, share: 0.12 },
    { items: newestFirst.slice(0, 3), bytes: 240, share: 0.15 },
    { items: steps, bytes: 120, share: 0.1 },
    { items: narration, bytes: 300, share: 0.06 },
    { items: content.files, share: 0.03 },
    { items: [content.lastWord], bytes: part(problems.live ? 0.1 : 0.22), fill: true },
    { items: [problems.live], fill: true },
    { items: [request], bytes: part(0.4), fill: true },
    { items: [content.interim[0] ?? content.previous], bytes: 1200, share: 0.1, fill: true },
    { items: content.committed, share: 0.04 },
    { items: lasting.all, bytes: 180, share: 0.05 },
    { items: content.decisions },
    { items: content.activePlan, bytes: 600, share: 0.1 },
    { items: content.plan, bytes: part(0.25), fill: true },
    { items: steps.slice(0, 4), bytes: 450, share: 0.1 },
    { items: content.done, bytes: 120, share: 0.04 },
    { items: content.helpers, bytes: 200 },
    { items: content.summary, bytes: part(0.18), fill: true },
    { items: content.isGoalAnswered ? [] : [goal], share: 0.2, fill: true },
    { items: newestFirst.slice(0, 4), bytes: 700, share: 0.3 },
    { items: [content.goalAnswer], bytes: 300 },
    { items: newestFirst, bytes: 240, share: 0.25 },
    { items: content.workingSet, bytes: 320, share: 0.2 },
    { items: content.bestFindings, bytes: 600, share: 0.2 },
    { items: content.reports, bytes: 1200, share: 0.2 },
    { items: content.likelyRules },
    { items: newestFirst, bytes: 240 },
  ];

  const whatever = [request, ...steering, ...content.unfinished, content.lastWord, ...content.plan, ...content.summary];
  return [
    ...essentials,
    ...byNeed,
    ...[...whatever, ...narration, ...content.tasks, ...uncommitted].map((item) => ({
      items: [item],
      fill: true,
    })),
    { items: newestFirst },
    { items: [goal], fill: true },
  ];
}
