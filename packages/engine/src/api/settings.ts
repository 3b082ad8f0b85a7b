import { configSchema, getSetting, listSettings, type Setting, writeSetting } from '../config/edit.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { featuresOff, type Switch } from '../config/switches.ts';
import type { Context } from './context.ts';

/** A key is a setting's names from the top of the file down, joined by dots: `handoff.retentionHours`. */
export class SettingsApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** All of them, as they are in force. It rejects if the file is broken. */
  async read(): Promise<Config> {
    return this.context.resources.config();
  }

  /** Each with its value, its default and what it is for. */
  async list(): Promise<Setting[]> {
    return listSettings(await this.read());
  }

  async get(key: string): Promise<unknown> {
    return getSetting(await this.read(), key);
  }

  /**
   * Changes one, keeps the rest of the file with its comments, and gives the value that is then in force. Text is
   * taken as a person types it: as it is, or as JSON where the setting is no text. `undefined` brings the default back.
   */
  async set(key: string, value: unknown): Promise<unknown> {
    const { configFile } = this.context.resources.home;
    const written = writeSetting(configFile, key, typeof value === 'string' ? value : JSON.stringify(value));
    const { problem } = loadConfig(configFile);
    if (problem) this.context.warn(`No setting takes effect until this is mended: ${problem.message}`);
    return written;
  }

  /** The features that are left off. */
  async switchedOff(): Promise<Switch[]> {
    return featuresOff(await this.read());
  }

  /** The JSON Schema of the file. */
  async schema(): Promise<object> {
    return configSchema();
  }
}
