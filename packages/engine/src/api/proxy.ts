import { CarryonError, describeError, type Harness } from '@carryon/core';
import { MaskingProxy, type RunningProxy } from '../proxy/proxy.ts';
import { installersOf } from '../services/harnesses.ts';
import { locate } from '../system/locate.ts';
import type { Context } from './context.ts';

/** The masking proxy, for a harness whose hooks cannot reach every path to the model. */
export class ProxyApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Starts one on loopback. Run its `launch`, which has the user's `args`, and close it when that has ended. */
  async start(name: string, args: string[] = []): Promise<RunningProxy> {
    const { context } = this;
    const { env, shields } = context.resources;
    const harness = await context.harnessNamed(name);
    if (!harness.proxy) {
      const remedy = `Start it as usual. \`carryon status\` shows what is masked in ${harness.title}.`;
      throw new CarryonError('usage', `${harness.title} cannot be put behind the proxy.`, remedy);
    }
    const shield = await context.shield();
    if (!shield.setup.config.shield.enabled) {
      const remedy = 'Run `carryon config set shield.enabled true`.';
      throw new CarryonError('shield-off', 'The shield is turned off, so the proxy would mask nothing.', remedy);
    }
    const proxy = await new MaskingProxy(await harness.proxy(), shields).start({ args, env, cwd: context.cwd });
    const problems = [...shield.problems, await this.#whyNotRestored(harness, proxy).catch(describeError)];
    for (const problem of problems) if (problem) context.warn(describeError(problem));
    return proxy;
  }

  /** The proxy only masks. It is the hooks that put real values back. */
  async #whyNotRestored(harness: Harness, { project: cwd, hooksOffBy }: RunningProxy): Promise<string | undefined> {
    const { env, options } = this.context.resources;
    const { worktree: project } = await locate(cwd);
    const installers = await installersOf(harness, { env, project, command: options.command ?? [] });
    const installer = installers.find((each) => each.installed());
    const byArgument = hooksOffBy && `\`${hooksOffBy}\` turns carryon's hooks off.`;
    const cause = installer ? byArgument || installer.switchedOff(cwd) : `Run \`carryon install ${harness.name}\`.`;
    return (
      cause && `Requests are masked, but an edit would write placeholders into your files. ${describeError(cause)}`
    );
  }
}
