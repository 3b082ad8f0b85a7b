import { hash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import type { Size } from '@carryon/autopilot/internal';

/** Past either of these an image is never decoded. */
const MOST_PIXELS = 100_000_000;
const MOST_BYTES = 100_000_000;
/** The API takes 5 MB of base64 an image. */
const MOST_BYTES_SENT = 3_500_000;

export interface Region extends Size {
  left: number;
  top: number;
}

/** An image file, upright as its EXIF orientation says. It is only ever read. */
export class Picture {
  private constructor(
    private readonly bytes: Buffer,
    readonly size: Size,
    private readonly isPhoto: boolean,
  ) {}

  /** Reads only its header. Rejects if it is corrupt, too large, or not a bitmap that a model takes. */
  static async open(path: string): Promise<Picture> {
    if ((await stat(path)).size > MOST_BYTES) throw new Error(`It is over ${MOST_BYTES / 1e6} MB.`);
    const bytes = await readFile(path);
    const { autoOrient, format } = await (await decoder(bytes)).metadata();
    if (!['png', 'jpeg', 'webp', 'gif'].includes(format)) throw new Error(`Its format is ${format}.`);
    return new Picture(bytes, autoOrient, format === 'jpeg');
  }

  get digest(): string {
    return hash('sha256', this.bytes);
  }

  /** A photo as JPEG, and anything else as PNG, which keeps text sharp and transparency. If that is too large, WebP. */
  async render(size: Size, region?: Region): Promise<Buffer> {
    const upright = await decoder(this.bytes);
    const image = (region ? upright.extract(region) : upright).resize({ ...size, fit: 'fill' });
    const usual = await (this.isPhoto ? image.clone().jpeg({ quality: 85 }) : image.clone().png()).toBuffer();
    return usual.length > MOST_BYTES_SENT ? image.webp({ quality: 85 }).toBuffer() : usual;
  }
}

async function decoder(bytes: Buffer) {
  const { default: sharp } = await import('sharp');
  // Otherwise the engine would keep decoded images for as long as it runs.
  sharp.cache(false);
  return sharp(bytes, { autoOrient: true, limitInputPixels: MOST_PIXELS });
}

/** Of what {@link Picture.render} makes. */
export function mediaTypeOf(bytes: Buffer): string {
  return `image/${bytes[0] === 0xff ? 'jpeg' : bytes[0] === 0x89 ? 'png' : 'webp'}`;
}
