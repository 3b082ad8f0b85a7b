import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { expect, it, vi } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { attached } from './attached.ts';

const plain = (background = '#36c') => sharp({ create: { width: 3000, height: 2000, channels: 4, background } });
const reads = (send, path) =>
  send('tool-result', {
    tool: 'Read',
    input: {},
    action: { type: 'read', paths: [path] },
    outcome: 'ok',
    value: '',
    image: {},
    context: { model: 'claude-opus-5-6' },
  });
const decoded = ({ image }) => sharp(Buffer.from(image.base64, 'base64'));

it('turns a photo upright, in its copy and in a crop', async () => {
  const scratch = new Scratch();
  const corner = { input: { create: { width: 300, height: 300, channels: 3, background: '#f00' } }, left: 0, top: 0 };
  const path = scratch.write(
    'photo.jpg',
    await plain().composite([corner]).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
  );
  const send = attached(scratch);
  expect(await decoded(await reads(send, path)).metadata()).toMatchObject({
    width: 1280,
    height: 1920,
    format: 'jpeg',
  });
  const crop = { left: 1800, top: 0, width: 500, height: 100 };
  const { data, info } = await decoded(await send('run-tool', { name: 'image', input: { path, crop } }))
    .raw()
    .toBuffer({ resolveWithObject: true });
  expect([info.width, data[0] > 240, data[2] < 15]).toEqual([200, true, true]);
});

it('keeps transparency', async () => {
  const scratch = new Scratch();
  const path = scratch.write('logo.png', await plain('#0000').png().toBuffer());
  expect((await decoded(await reads(attached(scratch), path)).stats()).channels[3].max).toBe(0);
});

it('caches by content, privately and within its limit', async () => {
  const scratch = new Scratch();
  const noise = () =>
    sharp({ create: { width: 3000, height: 2000, channels: 3, noise: { type: 'gaussian', mean: 128, sigma: 20 } } })
      .jpeg()
      .toBuffer();
  const send = attached(scratch, { images: { cacheMegabytes: 2 } });
  const folder = join(scratch.carryonHome, 'images');
  const files = () => readdirSync(folder).map((name) => statSync(join(folder, name)));
  const first = await noise();
  for (const name of ['a.jpg', 'b.jpg']) await reads(send, scratch.write(name, first));
  expect(files().map(({ mode }) => mode & 0o777)).toEqual([0o600]);
  for (let count = 0; count < 3; count++) await reads(send, scratch.write('a.jpg', await noise()));
  expect(files().length).toBeLessThan(4);
  expect(files().reduce((sum, { size }) => sum + size, 0)).toBeLessThanOrEqual(2e6);
});

it('leaves alone what is opted out, corrupt, or past the pixel limit', async () => {
  const scratch = new Scratch().initRepository();
  const send = attached(scratch);
  const png = await plain().png().toBuffer();
  const isShrunk = async (name, bytes = png) => 'image' in (await reads(send, scratch.write(name, bytes)));
  const huge = Buffer.from(png);
  for (const at of [16, 20]) huge.writeUInt32BE(50_000, at);
  huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29);

  expect(await isShrunk('a.png')).toBe(true);
  const spared = [isShrunk('a.NoCompress.png'), isShrunk('cut.png', png.subarray(0, 2000)), isShrunk('huge.png', huge)];
  expect(await Promise.all(spared)).toEqual([false, false, false]);
  expect((await send('run-tool', { name: 'image', input: { path: 'huge.png' } })).answer.text).toContain('pixel limit');
  vi.stubEnv('CARRYON_IMAGES', '0');
  expect(await isShrunk('a.png')).toBe(false);
  vi.unstubAllEnvs();
  scratch.git('config', 'carryon.images', 'off');
  expect(await isShrunk('a.png')).toBe(false);
});
