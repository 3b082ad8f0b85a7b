export { EXTENSION, HEADLESS } from '../declarations.ts';
export { ompRoot } from './folders.ts';
export { ompInstaller } from './install.ts';
export { ompModel } from './model.ts';
export { ompReader } from './sessions/reader.ts';
