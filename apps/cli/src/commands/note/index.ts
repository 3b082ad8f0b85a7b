import { KnowledgeEntry } from '@carryon/core';
import { Argument, Command, Option } from '@commander-js/extra-typings';
import { collect } from '../../arguments.ts';

const reading = () => import('./read.ts');
const writing = () => import('./write.ts');
const reviewing = () => import('./review.ts');

const ID = 'the entry: its id, name or title, or a number such as ADR-7';
const kind = () => new Option('--kind <kind>', 'the kind of entry').choices(KnowledgeEntry.shape.kind.options);
const status = () => new Option('--status <status>', "the entry's status").choices(KnowledgeEntry.shape.status.options);
const scope = (description: string) =>
  new Option('--scope <scope>', description).choices(['personal', 'global', 'team'] as const);
const WHERE = 'personal (the default), global for all your repositories, or team to put it in the repository';

/** The options that say what an entry holds. */
const withContent = (name: string) =>
  new Command(name)
    .addOption(new Option('--body <text>', 'its text, so that no editor is opened').conflicts('file'))
    .option('--file <path>', 'take its text from a Markdown file, which may have front matter; - is standard input')
    .addOption(status())
    .option('--tag <tags>', 'tags to add; commas join several (repeatable)', collect)
    .option('--see <id>', 'a related entry (repeatable)', collect)
    .option('--ref <path>', 'a file or URL that it rests on (repeatable)', collect)
    .option('--pin', 'put it first among the entries that each session is told of')
    .option('--json', 'print JSON');

const create = withContent('new')
  .description('Write a note, a doc or an ADR, starting from its template')
  .argument('[title...]', 'its title')
  .addOption(kind())
  .addOption(scope(WHERE))
  .action(async (words, flags) => (await writing()).newEntry({ ...flags, title: words.join(' ') || undefined }));

const edit = withContent('edit')
  .description('Change an entry. With no option, it opens in your editor.')
  .argument('<id>', ID)
  .option('--title <title>', 'its title')
  .option('--untag <tags>', 'tags to remove (repeatable)', collect)
  .option('--no-pin', 'stop putting it first')
  .option('--checked', 'record that it is still true today, and change nothing else')
  .action(async (id, flags) => (await writing()).editEntry(id, flags));

const supersede = withContent('supersede')
  .description('Replace an entry with another, or with a new one')
  .argument('<id>', ID)
  .argument('[successor]', 'the entry that takes its place (default: a new one of the same kind and scope)')
  .option('--title <title>', 'the title of the new entry')
  .action(async (id, successor, flags) => (await writing()).supersede(id, successor, flags));

const record = new Command('record')
  .description('Save a lesson as an entry, unless a similar one exists')
  .requiredOption('--what <text>', 'the lesson')
  .option('--why <text>', 'the reason for it')
  .option('--context <text>', 'where it applies')
  .option('--alternatives <text>', 'for an ADR: what else was considered')
  .option('--consequences <text>', 'for an ADR: what follows from the decision')
  .option('--title <title>', 'its title')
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
  .addOption(scope('list only the entries of this scope'))
  .option('--tag <tags>', 'list only those with all these tags', collect)
  .option('--all', 'list the entries of every project')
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
  .argument('[description...]', 'what the tag is for')
  .addOption(scope('the list of tags to use (default: personal)'))
  .option('--json', 'print JSON')
  .action(async (tag, words, flags) =>
    tag === undefined ? (await reading()).listTags(flags) : (await writing()).addTag(tag, words.join(' '), flags),
  );

const review = new Command('review')
  .description('Find stale or broken entries, list questions about those on one topic, or fix what is safe to fix')
  .addArgument(
    new Argument('[mode]', 'which of the three to do')
      .choices(['health', 'topic', 'fix'] as const)
      .default('health' as const),
  )
  .argument('[topic...]', 'for topic: the words to look for')
  .option('--dry-run', 'for fix: show the changes, and make none')
  .option('-y, --yes', 'for fix: do not ask before each change')
  .option('--json', 'print JSON')
  .action(async (mode, words, flags) => (await reviewing()).review(mode, words.join(' '), flags));

export const note = new Command('note').description('Keep notes, docs and ADRs that outlive sessions');
for (const command of [create, record, list, show, edit, supersede, share, tags, review]) note.addCommand(command);
