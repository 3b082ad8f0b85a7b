import { isAbsolute, join } from 'node:path';
import type { Home } from '../system/home.ts';

/** All that `carryon semantic on` downloads is in here. No backup takes it. */
export const semanticDir = ({ dataDir }: Home) => join(dataDir, 'semantic');

export const runtimeDir = (home: Home) => join(semanticDir(home), 'runtime');

/** A model is a folder of the user's own, or a name on the Hugging Face Hub. */
export const modelDir = (home: Home, model: string) =>
  isAbsolute(model) ? model : join(semanticDir(home), 'models', model.replace(/[^\w.-]|^\./g, '--'));
