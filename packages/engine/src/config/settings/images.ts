import * as z from 'zod';

export const ImageSettings = z
  .strictObject({
    shrink: z.enum(['auto', 'always', 'never']).default('auto').describe('With auto, only where that saves tokens'),
    longestSide: z.int().min(200).max(8000).default(1920).describe("In pixels, of the model's copy"),
    cacheMegabytes: z.int().min(0).default(100).describe('The most that the copies may take on disk'),
  })
  .prefault({});
export type ImageSettings = z.infer<typeof ImageSettings>;
