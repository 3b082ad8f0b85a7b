/** What the user asked for: the task in hand, the rules that still hold, and earlier requests with their answers. */
import { closingReply } from '../fold/replies.ts';
import { RULE_WEIGHTS } from '../fold/rules.ts';
import type { FullState } from '../fold/state.ts';
import { hasAtMostWords } from '../fold/wording.ts';
import type { Prompt } from '../models/state.ts';
import { oneLine } from '../text.ts';
import { block, digest } from './items.ts';
import type { Item } from './layout.ts';
import { typedPrompts } from './parts.ts';

const TERSE_LENGTH = 120;

/** A request, the short prompts that steered it, and the message with which the agent last ended a turn on it. */
interface Exchange {
  request: Prompt;
  steering: Prompt[];
  answer?: Prompt['answer'];
}

function exchangesIn(state: FullState): Exchange[] {
  const prompts = typedPrompts(state);
  const current = prompts.findIndex(({ id }) => id === state.request?.id);
  const exchanges: Exchange[] = [];
  for (const [index, prompt] of prompts.entries()) {
    const last = exchanges.at(-1);
    const opens = !last || index === current || prompt.id === state.goal?.id || (index < current && !prompt.follows);
    if (opens) exchanges.push({ request: prompt, steering: [], answer: prompt.answer });
    else Object.assign(last, { steering: [...last.steering, prompt], answer: prompt.answer ?? last.answer });
  }
  return exchanges;
}

function typed(role: string, prompt: Prompt): Item {
  const labels = [
    role,
    prompt.via === 'feedback' && 'Refusing a tool call',
    prompt.after && `After running \`${prompt.after.command}\` (output: ${prompt.after.id})`,
    prompt.answering && `Asked "${prompt.answering}"`,
  ];
  return block('user-typed', `${labels.filter(Boolean).join('. ')}: `, prompt);
}

const isAnswered = ({ answer }: Exchange) => answer !== undefined && !answer.asks;

/** An earlier request with its answer. They come and go together: alone, it would read as an order to carry out. */
function earlierItem({ request, steering, answer }: Exchange): Item {
  const words = [request, ...steering.filter(({ text }) => !hasAtMostWords(text, 1))]
    .map(({ text }) => text)
    .join(' / ');
  const asked = block(
    'user-typed',
    !answer ? '- Cut short by the next: ' : answer.asks ? '- Discussed: ' : '- Answered: ',
    {
      ...request,
      text: words,
    },
  );
  const said = answer && digest('\n  Answer: ', answer);
  return {
    id: request.id,
    render: (bytes, howToFetch) =>
      asked.render(Math.min(bytes, Math.max(240, bytes / 2)), howToFetch) + (said?.render(bytes, howToFetch) ?? ''),
  };
}

export function conversationOf(state: FullState, isKnown: (text: string) => boolean) {
  const exchanges = exchangesIn(state);
  const current = exchanges.at(-1);
  const first = exchanges.find(({ request }) => request.id === state.goal?.id);
  const past = exchanges.slice(0, -1);
  // A request that was cut short, or met with a question, is usually what the next one is about.
  const cutShort = state.version ? past.slice(past.findLastIndex(isAnswered) + 1).slice(-3) : [];
  const others = past.filter((each) => each !== first && !cutShort.includes(each));

  const goalRole = first?.answer && !cutShort.includes(first) ? '(Answered) First request' : 'First request';
  const goal = first && first !== current ? typed(goalRole, first.request) : undefined;
  const goalAnswer = goal && first?.answer && digest('Answer: ', first.answer);
  const unfinished = cutShort.flatMap((each) => [
    ...(each === first ? [] : [typed(each.answer ? 'Leading up to it' : 'Not finished', each.request)]),
    ...each.steering.slice(-3).map((prompt) => typed('Then', prompt)),
  ]);
  const before = past.at(-1);
  const asked = before !== first && before?.answer?.asks ? digest('Answer: ', before.answer) : undefined;
  const onlyRole = current?.steering.length ? 'First request' : 'First and last request';
  const request = current && typed(first === current ? onlyRole : 'Last request', current.request);
  const steering = (current?.steering ?? []).map((prompt) => typed('Then', prompt));
  const thread = current ? [current.request, ...current.steering] : [];
  const interim = thread.map(({ answer }) => answer && digest('Answer: ', answer));

  const inView = [first, ...cutShort, current].flatMap((each) =>
    each ? [each.request, ...each.steering.slice(each === current ? 0 : Infinity)] : [],
  );
  const labelOf = (id: string) => {
    const question = state.prompts.find((prompt) => prompt.id === id)?.answering;
    return question ? `- Asked "${oneLine(question, 160)}": ` : '- ';
  };
  // That the agent only acknowledged a prompt is too weak a sign to show it without its answer.
  const isAcknowledged = ({ request }: Exchange) =>
    state.rules.some(({ id, weight }) => id === request.id && weight === RULE_WEIGHTS.acknowledged);
  const rules = state.rules
    .filter(({ id }) => !past.some((each) => each.request.id === id && isAcknowledged(each)))
    .filter(({ id }) => !inView.some((prompt) => prompt.id === id && prompt.text.length < 600))
    .map((rule) => ({ ...rule, item: block('user-typed', labelOf(rule.id), rule) }));
  const byWeight = rules.toReversed().sort((a, b) => b.weight - a.weight);
  const isRuleAlone = ({ request, steering }: Exchange) =>
    steering.length === 0 && rules.some(({ text }) => text === request.text);
  const isRetyped = (each: Exchange) =>
    !each.answer && exchanges[exchanges.indexOf(each) + 1]?.request.text.startsWith(each.request.text.slice(0, -2));
  const worthShowing = others
    .filter((each) => !isRetyped(each))
    .filter((each) => !isRuleAlone(each) && (each.answer || !hasAtMostWords(each.request.text, 2)))
    .filter((each) => each === others.at(-1) || !isKnown(each.request.text));
  const earlier = worthShowing.map(earlierItem);
  const acknowledged = earlier.filter((_, index) => worthShowing.slice(index, index + 1).some(isAcknowledged));

  return {
    /** In reading order. */
    task: [
      goal,
      goalAnswer,
      ...unfinished,
      asked,
      ...[request, ...steering].flatMap((item, index) => [item, interim[index]]),
    ].filter((item) => item !== undefined),
    goal,
    goalAnswer,
    unfinished,
    request,
    steering,
    interim: interim.filter((item) => item !== undefined).reverse(),
    rules: rules.map(({ item }) => item),
    firmRules: byWeight.filter(({ weight }) => weight >= RULE_WEIGHTS.binding).map(({ item }) => item),
    likelyRules: [
      ...acknowledged.slice(0, 3),
      ...byWeight.filter(({ weight }) => weight < RULE_WEIGHTS.binding).map(({ item }) => item),
    ],
    earlier,
    /** What the last request was typed in answer to. */
    previous: before === first ? goalAnswer : before === others.at(-1) ? earlier.at(-1) : asked,
    /** The first turn of the work in hand. */
    since: (cutShort.find(({ answer }) => !answer) ?? current)?.request.turn ?? 0,
    isGoalAnswered: goalAnswer !== undefined && goalRole !== 'First request',
    /** A short request leans on what was said before it: "skip 5, and do the rest". */
    isTerse: (current?.request.text.length ?? 0) < TERSE_LENGTH,
    isAtRest: closingReply(state) !== undefined,
  };
}
