import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageTokens } from '@carryon/autopilot/internal';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { Claude } from './rig/claude.ts';
import { Omp, read, write } from './rig/omp.ts';
import { call } from './rig/steps.ts';

const picture = (width, height) =>
  sharp({ create: { width, height, channels: 3, background: '#36c' } })
    .png()
    .toBuffer();

/** The sizes of the images in a request. */
async function sizesIn({ raw }) {
  const images = [...raw.matchAll(/"data":"([\w+/=]{100,})"/g)].map(([, data]) =>
    sharp(Buffer.from(data, 'base64')).metadata(),
  );
  return (await Promise.all(images)).map(({ width, height }) => `${width}x${height}`);
}

it('Claude Code sends a smaller copy where that saves tokens, and a crop on request', async () => {
  const claude = await Claude.create('mod');
  const original = await picture(4000, 3000);
  const [path, kept] = ['shot.png', 'shot.orig.png'].map((name) => claude.write(name, original));
  const crop = { left: 3000, top: 2500, width: 600, height: 900 };
  const steps = [
    call('Read', { file_path: kept }),
    call('Read', { file_path: path }),
    call('ToolSearch', { query: 'select:mcp__carryon__image' }),
    call('mcp__carryon__image', { path, crop }),
    call('mcp__carryon__image', { path: claude.write('unread.png', original) }),
  ];
  const last = (await claude.headless('Look', steps)).at(-1);
  expect(await sizesIn(last)).toEqual(['2000x1500', '1920x1440', '600x500']);
  for (const text of ['this 4000x3000 image is shown at 1920x1440', 'unread.png first'])
    expect(last.text).toContain(text);
  expect(imageTokens({ width: 1920, height: 1440 }, last.body.model)).toBeLessThan(
    imageTokens({ width: 2000, height: 1500 }, last.body.model),
  );
  expect(readFileSync(path).equals(original)).toBe(true);

  // This model's API scales both sizes down to the same one.
  const earlier = await claude.headless('Look', steps.slice(1, 2), ['--model', 'claude-haiku-4-5']);
  expect(earlier.at(-1).text).not.toContain('is shown at');
});

it("omp's own copy is small enough by default, and is replaced when the user asks for less", async () => {
  const omp = await Omp.create({ seesImages: true });
  omp.write('shot.png', await picture(4000, 3000));
  expect(await sizesIn((await omp.headless('Look', [read('shot.png')])).at(-1))).toEqual(['1568x1176']);

  omp.write(join(omp.carryonHome, 'config.json'), JSON.stringify({ images: { shrink: 'always', longestSide: 800 } }));
  const input = { path: 'shot.png', crop: { left: 0, top: 0, width: 640, height: 480 } };
  const last = (await omp.headless('Look', [read('shot.png'), write('xd://carryon_image', JSON.stringify(input))])).at(
    -1,
  );
  expect(await sizesIn(last)).toEqual(['800x600', '640x480']);
  expect(last.text).not.toContain('displayed at 1568');
});
