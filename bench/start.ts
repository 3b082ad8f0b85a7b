import type { Figure } from './figure.ts';
import { againstNode, inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

/** The commands that do little besides starting. */
export function benchStart(): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const place = new Workplace(home);
    const statusLine = (round: number) => {
      const context_window = { context_window_size: 200_000, current_usage: { input_tokens: 1000 * (round + 1) } };
      const run = place.carryon(['statusline'], { input: JSON.stringify({ session_id: 's', context_window }) });
      if (!run.stdout.includes('%')) throw new Error('The status line drew no gauge.');
      return run;
    };
    return [
      ...againstNode('`carryon --version`', () => place.carryon(['--version']), '2 or less'),
      ...againstNode('The status line', statusLine, '2 or less'),
    ];
  });
}
