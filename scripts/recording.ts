/** Draws the README's recording, docs/tour.gif, from what the built CLI prints on the docs' made-up project. */
import { join } from 'node:path';
import sharp from 'sharp';
import { openShop } from '../test-support/tour/shop.ts';
import { Tour } from '../test-support/tour/tour.ts';
import { ROOT } from './generated.ts';

const SCENES = [
  {
    caption: 'The agent was killed in mid-task. The next session is told:',
    command: "carryon replay --print | sed -n '/## The task/,/in progress/p'",
    seconds: 8,
  },
  { caption: 'The model sees your .env like this:', command: 'carryon shield mask < .env', seconds: 4 },
  {
    caption: 'That error came up before. What fixed it?',
    command: 'carryon search lock timeout --limit 1',
    seconds: 5,
  },
  { caption: 'At a usage limit, another agent takes over:', command: 'carryon resume --in codex', seconds: 4 },
];

const [COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN] = [96, 8.45, 19, 16];
const COLOURS = { background: '#161b22', caption: '#7ee787', command: '#79c0ff', output: '#e6edf3' };
const KEYS_PER_FRAME = 4;

type Row = { text: string; colour: string };
type Frame = { rows: Row[]; milliseconds: number };

/** Breaks long lines between words. */
const rowsOf = (text: string, colour: string): Row[] =>
  text
    .replace(new RegExp(`(?=.{${COLUMNS + 1}})(.{1,${COLUMNS}}) `, 'g'), '$1\n')
    .split('\n')
    .map((line) => ({ text: line, colour }));

/** The command as it is typed, and then its output. */
function framesOf({ caption, command, seconds }: (typeof SCENES)[number], output: string): Frame[] {
  const typed = (keys: number) => [
    ...rowsOf(`# ${caption}`, COLOURS.caption),
    ...rowsOf(`$ ${command.slice(0, keys)}`, COLOURS.command),
  ];
  const typing = Array.from({ length: Math.ceil(command.length / KEYS_PER_FRAME) }, (_, frame) => ({
    rows: typed(frame * KEYS_PER_FRAME),
    milliseconds: frame === 0 ? 900 : 70,
  }));
  const rows = [...typed(command.length), ...rowsOf(output.trimEnd(), COLOURS.output)];
  return [...typing, { rows, milliseconds: seconds * 1000 }];
}

function draw(rows: Row[], height: number): Buffer {
  const lines = rows.map(({ text, colour }, row) => {
    const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return `<text x="${MARGIN}" y="${MARGIN + (row + 0.75) * LINE_HEIGHT}" fill="${colour}">${escaped}</text>`;
  });
  const size = `width="${Math.ceil(COLUMNS * CELL_WIDTH) + 2 * MARGIN}" height="${height * LINE_HEIGHT + 2 * MARGIN}"`;
  return Buffer.from(`<svg ${size} font-family="DejaVu Sans Mono, monospace" font-size="14" xml:space="preserve">
    <rect width="100%" height="100%" fill="${COLOURS.background}"/>${lines.join('')}</svg>`);
}

async function record(): Promise<Frame[]> {
  const tour = new Tour();
  try {
    await openShop(tour);
    tour.must('carryon install --yes');
    const [first = [], ...others] = SCENES.map((scene) => framesOf(scene, tour.must(scene.command)));
    // The short scenes share one screen.
    let above: Row[] = [];
    const rest = others.flatMap((scene) => {
      const frames = scene.map((frame) => ({ ...frame, rows: [...above, ...frame.rows] }));
      above = [...(frames.at(-1)?.rows ?? []), ...rowsOf('', COLOURS.output)];
      return frames;
    });
    // It starts on a full screen, since a reader who has turned animation off sees only the first frame.
    return [...first.slice(-1), ...rest, ...first.slice(0, -1)];
  } finally {
    tour.remove();
  }
}

const frames = await record();
const height = Math.max(...frames.map(({ rows }) => rows.length));
const pictures = frames.map(({ rows }) => draw(rows, height));
await sharp(pictures, { join: { animated: true } })
  .gif({ delay: frames.map(({ milliseconds }) => milliseconds), colours: 64, dither: 0 })
  .toFile(join(ROOT, 'docs/tour.gif'));
