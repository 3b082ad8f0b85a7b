import { Command, Option } from '@commander-js/extra-typings';
import { collect, parseCount } from '../../arguments.ts';

const actions = () => import('./actions.ts');

const body = () =>
  new Option('--body <text>', 'its text in Markdown, whose `- [ ]` boxes join the checklist').conflicts('file');
const FILE = 'take its text from a file; - is standard input';
const NOTE = 'a note for whoever works on it next';

/** A command about one plan. */
const about = (name: string) =>
  new Command(name)
    .argument('[plan]', 'its id, its title or the start of its name (default: the one being worked on here)')
    .option('--json', 'print JSON');

const create = new Command('new')
  .description('Make a plan, and work on it here. With no text or steps, it opens in your editor.')
  .argument('[title...]', "its title (default: its issue's)")
  .addOption(body())
  .option('--file <path>', FILE)
  .option('--step <text>', 'a step for the checklist (repeatable)', collect)
  .option('--issue <number>', 'the issue that it is for, by number or URL')
  .addOption(new Option('--scope <scope>', 'team puts it in the repository').choices(['personal', 'team'] as const))
  .option('--json', 'print JSON')
  .action(async (words, flags) => (await actions()).create(words.join(' '), flags));

const list = new Command('list')
  .description('List the plans, open ones first')
  .option('--json', 'print JSON')
  .action(async (flags) => (await actions()).list(flags));

const show = about('show')
  .description("Print a plan's checklist, notes and latest revision")
  .option('--revision <n>', 'print this earlier revision', parseCount)
  .option('--log', 'print its log instead: file changes, compactions and reasoning')
  .action(async (plan, flags) => (await actions()).show(plan, flags));

const update = about('update')
  .description('Tick off steps, named by their number or words, and add notes. A paused plan becomes active again.')
  .option('--start <step>', 'mark this step as started (repeatable)', collect)
  .option('--done <step>', 'mark this step as done (repeatable)', collect)
  .option('--reopen <step>', 'mark this step as open again (repeatable)', collect)
  .option('--drop <step>', 'remove this step (repeatable)', collect)
  .option('--add <text>', 'add a step (repeatable)', collect)
  .option('--note <text>', NOTE)
  .option('--reasoning <text>', "why something was done, for the plan's log")
  .option('--issue <number>', 'link it to an issue, by number or URL')
  .action(async (plan, flags) => (await actions()).change(plan, flags));

const revise = about('revise')
  .description('Add a revision, and keep the earlier ones. With no text, it opens in your editor.')
  .addOption(body())
  .option('--file <path>', FILE)
  .option('--why <text>', 'what made it necessary')
  .option('--drop <step>', 'a step to remove (repeatable)', collect)
  .action(async (plan, flags) => (await actions()).revise(plan, flags));

const turn = (name: string, description: string, status: 'active' | 'paused' | 'completed') =>
  about(name)
    .description(description)
    .option('--note <text>', NOTE)
    .action(async (plan, flags) => (await actions()).change(plan, { ...flags, status }));

const post = about('post')
  .description("Comment on a plan's issue with its progress, and update the issue's checklist, after asking")
  .option('--message <text>', 'more words for the comment')
  .option('--dry-run', 'show what would be sent')
  .option('-y, --yes', 'do not ask')
  .action(async (plan, flags) => (await actions()).post(plan, flags));

export const plan = new Command('plan').description('Keep plans that span sessions');
for (const command of [
  create,
  list,
  show,
  update,
  revise,
  turn('pause', 'Pause a plan', 'paused'),
  turn('resume', 'Go on with a plan in this folder', 'active'),
  turn('complete', 'Mark a plan as completed', 'completed'),
  post,
])
  plan.addCommand(command);
