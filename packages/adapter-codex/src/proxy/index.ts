import { field } from '@carryon/adapter-kit';
import type { Proxying } from '@carryon/core';
import { decompress } from 'fzstd';
import { actionOf } from './calls.ts';
import { launch } from './launch.ts';
import { responses } from './responses.ts';

export const proxying: Proxying = {
  format: responses,
  decoders: { zstd: (body) => decompress(body) },
  launch,
  sessionOf: (headers) => field(headers, 'session-id'),
  actionOf,
};
