import { bunRuntime } from './bun.ts';
import { createExtension } from './extension.ts';

export { createExtension } from './extension.ts';
export type { Command, Runtime } from './runtime.ts';

export default createExtension(bunRuntime());
