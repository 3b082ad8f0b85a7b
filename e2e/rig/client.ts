import { readdirSync, readFileSync } from 'node:fs';
import type { ModelRequest, ModelServer } from '@carryon/testkit';
import { Scratch } from '../../test-support/scratch.ts';

/** A real harness in a scratch home, against a scripted model. */
export abstract class Client extends Scratch {
  protected constructor(readonly model: ModelServer) {
    super();
  }

  mainRequests(from = 0): ModelRequest[] {
    return this.model.requests.slice(from).filter(({ kind }) => kind === 'main');
  }

  /** Ids of the running processes that have this scratch home and whose command line matches. Linux only. */
  processes(command = /claude|pi-coding-agent|carryon\.js/): number[] {
    const read = (pid: string, name: string) => {
      try {
        return readFileSync(`/proc/${pid}/${name}`, 'utf8');
      } catch {
        return '';
      }
    };
    return readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && read(pid, 'environ').includes(`HOME=${this.home}\0`))
      .filter((pid) => command.test(read(pid, 'cmdline')) && !read(pid, 'comm').startsWith('tmux'))
      .map(Number);
  }

  engines(): number[] {
    return this.processes(/carryon\.js\0serve/);
  }
}
