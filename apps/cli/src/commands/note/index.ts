import { KnowledgeEntry } from '@carryon/core';
import { Argument, Command, Option } from '@commander-js/extra-typings';
import { collect } from '../../arguments.ts';

const reading = () => import('./read.ts');
const writing = () => import('./write.ts');
const reviewing = () => import('./review.ts');

const ID = 'its id, its name, its title or ADR-7';
const kind = () => new Option('--kind <kind>').choices(KnowledgeEntry.shape.kind.options);
const status = () => new Option('--status <status>').choices(KnowledgeEntry.shape.status.options);
const scope = (description: string) =>
  new Option('--scope <scope>', description).choices(['personal', 'global', 'team'] as const);
const WHERE = 'personal (the default), global for all your repositories, or team to put it in the repository';

/** The options that say what an entry holds. */
const withContent = (name: string) =>
  new Command(name)
    .addOption(new Option('--body <text>', 'its text, in place of the editor').conflicts('file'))
    .option('--file <path>', 'the same from a Markdown file, which may have front matter; - is standard input')
    .addOption(status())
    .option('--tag <tags>', 'tags to add; commas join several (repeatable)', collect)
    .option('--see <id>', 'a related entry (repeatable)', collect)
    .option('--ref <path>', 'a file or URL that it rests on (repeatable)', collect)
    .option('--pin', 'tell every session of it first')
    .option('--json', 'print JSON');

const create = withContent('new')
  .description('Write a note, a doc or an ADR, starting from its template')
  .argument('[title...]')
  .addOption(kind())
  .addOption(scope(WHERE))
  .action(async (words, flags) => (await writing()).newEntry({ ...flags, title: words.join(' ') || undefined }));

const edit = withContent('edit')
  .description('Change an entry; with no option, in the editor')
  .argument('<id>', ID)
  .option('--title <title>')
  .option('--untag <tags>', 'tags to remove (repeatable)', collect)
  .option('--no-pin')
  .option('--checked', 'only date it today, as it is still true')
  .action(async (id, flags) => (await writing()).editEntry(id, flags));

const supersede = withContent('supersede')
  .description('Put another entry, or a new one, in the place of an entry')
  .argument('<id>', ID)
  .argument('[successor]', 'the entry that takes its place (default: a new one of the same kind and scope)')
  .option('--title <title>', 'of the new one')
  .action(async (id, successor, flags) => (await writing()).supersede(id, successor, flags));

const record = new Command('record')
  .description('Keep a lesson, after looking for an entry that covers it already')
  .requiredOption('--what <text>', 'the lesson')
  .option('--why <text>')
  .option('--context <text>', 'where it applies')
  .option('--alternatives <text>', 'for an ADR')
  .option('--consequences <text>', 'for an ADR')
  .option('--title <title>')
  .option('--tag <tags>', 'hints for tags; commas join several (repeatable)', collect)
  .option('--ref <path>', 'a file or URL that it rests on (repeatable)', collect)
  .addOption(kind())
  .addOption(scope(WHERE))
  .addOption(new Option('--update <id>', 'add it to this entry').conflicts('new'))
  .option('--new', 'make an entry although some are alike')
  .option('--json', 'print JSON')
  .action(async (flags) => (await writing()).recordLesson(flags));

const share = new Command('share')
  .description('Move an entry into the repository, for the team')
  .argument('<id>', ID)
  .option('--json', 'print JSON')
  .action(async (id, flags) => (await writing()).share(id, flags));

const list = new Command('list')
  .description('List the entries, the latest first')
  .addOption(kind())
  .addOption(status())
  .addOption(scope('only this scope'))
  .option('--tag <tags>', 'only those with all these tags', collect)
  .option('--all', 'of every project')
  .option('--json', 'print JSON')
  .action(async (flags) => (await reading()).list(flags));

const show = new Command('show')
  .description('Print an entry whole')
  .argument('<id>', ID)
  .option('--json', 'print JSON')
  .action(async (id, flags) => (await reading()).show(id, flags));

const tags = new Command('tags')
  .description('List the tags, or register one')
  .argument('[tag]', 'a tag to register')
  .argument('[description...]')
  .addOption(scope('whose registry (default: personal)'))
  .option('--json', 'print JSON')
  .action(async (tag, words, flags) =>
    tag === undefined ? (await reading()).listTags(flags) : (await writing()).addTag(tag, words.join(' '), flags),
  );

const review = new Command('review')
  .description('Check the health of all entries, question those on one topic, or fix what needs no judgement')
  .addArgument(new Argument('[mode]').choices(['health', 'topic', 'fix'] as const).default('health' as const))
  .argument('[topic...]', 'for topic: its words')
  .option('--dry-run', 'for fix: show the changes, and make none')
  .option('-y, --yes', 'for fix: do not ask before each change')
  .option('--json', 'print JSON')
  .action(async (mode, words, flags) => (await reviewing()).review(mode, words.join(' '), flags));

export const note = new Command('note').description('Keep notes, docs and ADRs that outlive sessions');
for (const command of [create, record, list, show, edit, supersede, share, tags, review]) note.addCommand(command);
