import type { EffectOf } from '@carryon/core/client';
import type { Block } from './api.ts';

/** What omp adds to an image that it has resized. */
const RESIZED = /\s*\[Image: original \d+x\d+, displayed at (\d+)x(\d+)\.[^\]]*\]/;

export function imageOf(content: Block[]) {
  if (!content.some(({ type }) => type === 'image')) return undefined;
  const [, width, height] = RESIZED.exec(content.map(({ text }) => text).join()) ?? [];
  return width ? { width: Number(width), height: Number(height) } : {};
}

export const imageBlock = ({ base64, mediaType }: EffectOf<'image'>): Block => ({
  type: 'image',
  data: base64,
  mimeType: mediaType,
});

export function withImage(content: Block[], image: EffectOf<'image'>): Block[] {
  return content.map((block) =>
    block.type === 'image' ? imageBlock(image) : { ...block, text: block.text?.replace(RESIZED, '') },
  );
}
