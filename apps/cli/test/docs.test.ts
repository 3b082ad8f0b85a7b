import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Slugger from 'github-slugger';
import { lexer, walkTokens } from 'marked';
import { parse } from 'shell-quote';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openShop } from '../../../test-support/tour/shop.ts';
import { Tour } from '../../../test-support/tour/tour.ts';
import { buildProgram } from '../src/program.ts';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const within = (folder, file = '') => readdirSync(join(ROOT, folder)).map((name) => join(folder, name, file));
const PAGES = [
  ...within('.'),
  ...within('docs'),
  ...['packages', 'apps', 'examples'].flatMap((folder) => within(folder, 'README.md')),
  'examples/README.md',
].filter((path) => path.endsWith('.md') && existsSync(join(ROOT, path)));

const read = (page) => readFileSync(join(ROOT, page), 'utf8');

function tokensOf(page, ...types) {
  const found = [];
  walkTokens(lexer(read(page)), (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

// Other systems keep carryon's files in other folders than the pages show.
describe.runIf(process.platform === 'linux')('the examples (`npm run docs` rewrites their output)', () => {
  let tour, delivered, beforeInstall, afterInstall;
  beforeAll(async () => {
    tour = new Tour();
    delivered = await openShop(tour);
    beforeInstall = tour.checkpoint();
    tour.must('carryon install --yes');
    afterInstall = tour.checkpoint();
  }, 60_000);
  afterAll(() => tour?.remove());

  /** A block's commands, each with what it prints now. One that fails has to say so, as in `# exits with 1`. */
  const rerun = (block) =>
    [...block.matchAll(/^\$ (.*)/gm)]
      .map(([typed, line]) => {
        const { output, status } = tour.run(line);
        expect(status, `${typed}\n${output}`).toBe(Number(/# exits with (\d)$/.exec(line)?.[1] ?? 0));
        return `${typed}\n${output}`;
      })
      .join('');

  it.each(PAGES.filter((page) => /^```console$/m.test(read(page))))('in %s print what it shows', async (page) => {
    const reset = read(page).includes('\n$ carryon install') ? beforeInstall : afterInstall;
    reset();
    // A block of `text notice` or `text baton` shows what the session after the kill was given.
    const rewritten = read(page).replace(
      /^(```(?:console|text (notice|baton))\n)(.*?)^```$/gms,
      (_, opening, part, block) => `${opening}${part ? `${delivered[part]}\n` : rerun(block)}\`\`\``,
    );
    await expect(rewritten).toMatchFileSnapshot(join(ROOT, page));
  });
});

it('names only commands and options that exist', () => {
  const program = buildProgram();
  /** These start before the parser does. */
  const INTERNAL = ['hook', 'hook-engine', 'serve'];

  function unknownWords([word, ...rest], command) {
    // Capitals and brackets stand for what the reader fills in.
    if (typeof word !== 'string' || word === '--') return [];
    const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (inner) return word === 'run' && command === program ? [] : unknownWords(rest, inner);
    const flag = /^\[?(--?[a-z][\w-]*)/.exec(word)?.[1];
    const flags = ['--help', ...command.options.flatMap(({ long, short }) => [long, short])];
    if (flag) return [...(flags.includes(flag) ? [] : [flag]), ...unknownWords(rest, command)];
    if (command === program && (word === 'help' || INTERNAL.includes(word))) return [];
    const takesWords = command.registeredArguments.length > 0 || command.options.some(({ required }) => required);
    const isMistake = /^[a-z-]+$/.test(word) && (command === program || !takesWords);
    return isMistake ? [word] : unknownWords(rest, command);
  }

  const lines = PAGES.flatMap((page) =>
    tokensOf(page, 'codespan', 'code')
      .filter(({ type, lang }) => type === 'codespan' || lang === 'sh')
      .flatMap(({ text }) => [...text.matchAll(/(?:^|[|&] |\$\()carryon (.*)/gm)].map(([, line]) => ({ page, line }))),
  );
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.filter(({ line }) => unknownWords(parse(line), program).length > 0)).toEqual([]);
});

it('links only to files and headings that exist', () => {
  function anchorsOf(page) {
    const slugger = new Slugger();
    return tokensOf(page, 'heading').map(({ text }) => slugger.slug(text));
  }

  const links = PAGES.flatMap((page) => tokensOf(page, 'link', 'image').map(({ href }) => ({ page, href })));
  const broken = links.filter(({ page, href }) => {
    if (/^\w+:/.test(href)) return false;
    const [path, anchor] = href.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(100);
  expect(broken).toEqual([]);
});
