import { Argument, Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { handOver } from '../hand-over.ts';
import { BUILT_IN } from '../harnesses.ts';

const harness = Object.assign(new Argument('<harness>', 'the agent to start'), {
  argChoices: BUILT_IN.filter(({ proxy }) => proxy).map(({ name }) => name),
});

export async function runBehindProxy(name: string, args: string[], cwd: string): Promise<void> {
  const proxy = await carryon.in(cwd).proxy.start(name, args);
  await handOver(proxy.launch, [], cwd).finally(proxy.close);
}

export const run = new Command('run')
  .description('Start an agent behind a local proxy that masks the secrets in every request to its model')
  .addArgument(harness)
  .argument('[args...]', 'arguments for the agent')
  .passThroughOptions()
  .action((name, args) => runBehindProxy(name, args[0] === '--' ? args.slice(1) : args, carryon.cwd));
