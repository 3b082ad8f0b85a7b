import { basename, join, resolve } from 'node:path';
import { fitWithin, planShrink, type Size } from '@carryon/autopilot/internal';
import { describeError, type Effect, type HostEventOf } from '@carryon/core';
import * as z from 'zod';
import type { ImageSettings } from '../../config/settings/images.ts';
import { readGit } from '../../system/git.ts';
import type { Connection, DirectTool } from '../feature.ts';
import { cached } from './cache.ts';
import { mediaTypeOf, Picture } from './picture.ts';

/** A request with more than 20 images is refused if any has a longer side. */
const LONGEST_SENT = 2000;
const KEPT_WHOLE = /\.(?:orig|nocompress)\./i;

const Input = z.object({
  path: z.string().describe('An image that you have read'),
  crop: z
    .object({ left: z.int().min(0), top: z.int().min(0), width: z.int().min(1), height: z.int().min(1) })
    .optional()
    .describe("In the original's pixels"),
});

export const imageTool: DirectTool<Images> = {
  name: 'image',
  description: `See a crop of an image at full resolution, or with no crop the original, up to ${LONGEST_SENT} pixels a side.`,
  input: Input,
  needs: 'image',
  answer: (images, event) => images.runTool(event),
};

const sized = ({ width, height }: Size) => `${width}x${height}`;
const imageEffect = (bytes: Buffer, size: Size): Effect => ({
  type: 'image',
  ...size,
  mediaType: mediaTypeOf(bytes),
  base64: bytes.toString('base64'),
});

/** Smaller copies of the images that one harness process reads. */
export class Images {
  constructor(readonly connection: Connection) {}

  /** Whatever goes wrong, the harness's own image passes as it is. */
  async shrink(
    { action, image: sent, session, context }: HostEventOf<'tool-result'>,
    settings: ImageSettings,
  ): Promise<Effect[]> {
    if (!sent || action?.type !== 'read' || !action.paths[0]) return [];
    const path = resolve(session.cwd, action.paths[0]);
    this.connection.marks.set(this.connection.processScope, `read ${path}`);
    const isWorthIt = (size: Size) =>
      planShrink(size, context?.model ?? '', { ...settings, always: settings.shrink === 'always' }) !== undefined;
    const { width, height } = sent;
    if ((width && height && !isWorthIt({ width, height })) || (await isOptedOut(path, session.cwd, settings)))
      return [];
    try {
      const picture = await Picture.open(path);
      if (!width && !isWorthIt(picture.size)) return [];
      const size = fitWithin(picture.size, settings.longestSide);
      const folder = join(this.connection.shields.home.dataDir, 'images');
      const name = `${picture.digest}-${sized(size)}`;
      const bytes = await cached(folder, name, settings.cacheMegabytes * 1e6, () => picture.render(size));
      const text = `carryon: this ${sized(picture.size)} image is shown at ${sized(size)}. For detail, carryon's image tool gives a crop or the original.`;
      return [imageEffect(bytes, size), { type: 'inject', text }];
    } catch {
      return [];
    }
  }

  /** Only of an image that the harness has let the agent read: the tool must not be a way around its permissions. */
  async runTool({ input, session }: HostEventOf<'run-tool'>): Promise<Effect[]> {
    const refusal = (text: string): Effect[] => [{ type: 'answer', text, isError: true }];
    const { data, error } = Input.safeParse(input);
    if (error) return refusal(z.prettifyError(error));
    const path = resolve(session.cwd, data.path);
    if (!this.connection.marks.has(this.connection.processScope, `read ${path}`)) return refusal(`Read ${path} first.`);
    try {
      const picture = await Picture.open(path);
      const { left = 0, top = 0, ...wanted } = data.crop ?? { ...picture.size, left: 0, top: 0 };
      const width = Math.min(wanted.width, picture.size.width - left);
      const height = Math.min(wanted.height, picture.size.height - top);
      if (width < 1 || height < 1) return refusal(`The crop lies outside the image, which is ${sized(picture.size)}.`);
      const size = fitWithin({ width, height }, LONGEST_SENT);
      const bytes = await picture.render(size, { left, top, width, height });
      const text = `${sized({ width, height })} at ${left},${top} of ${sized(picture.size)}, shown at ${sized(size)}.`;
      return [{ type: 'answer', text }, imageEffect(bytes, size)];
    } catch (error) {
      return refusal(`${path} cannot be shown. ${describeError(error)}`);
    }
  }
}

async function isOptedOut(path: string, cwd: string, { shrink }: ImageSettings): Promise<boolean> {
  if (shrink === 'never' || process.env.CARRYON_IMAGES === '0' || KEPT_WHOLE.test(basename(path))) return true;
  return (await readGit(cwd, 'config', '--type=bool', 'carryon.images')) === 'false';
}
