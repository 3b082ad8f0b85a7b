import type { EffectOf } from '@carryon/core/client';

/** What Read gives for an image. */
interface ImageResult {
  type: 'image';
  file: { base64: string; type: string; dimensions?: { displayWidth?: number; displayHeight?: number } };
}

const isImage = (result: unknown): result is ImageResult =>
  typeof result === 'object' && result !== null && 'file' in result && 'type' in result && result.type === 'image';

export function imageOf(result: unknown) {
  if (!isImage(result)) return undefined;
  return { width: result.file.dimensions?.displayWidth, height: result.file.dimensions?.displayHeight };
}

/** The client tells the model how to scale coordinates by these dimensions, so they change with the image. */
export function withImage(result: unknown, { base64, mediaType, width, height }: EffectOf<'image'>): unknown {
  if (!isImage(result)) return result;
  const dimensions = { ...result.file.dimensions, displayWidth: width, displayHeight: height };
  return { ...result, file: { ...result.file, base64, type: mediaType, dimensions } };
}
