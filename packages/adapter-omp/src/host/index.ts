import { bunRuntime } from '@carryon/adapter-kit/host';
import { createExtension } from './extension.ts';

export type { Command, Runtime } from '@carryon/adapter-kit/host';
export { createExtension } from './extension.ts';

export default createExtension(bunRuntime(import.meta.url));
