/** What the masking proxy and the hooks, which are other processes, know of each other. */
import type { Marks } from '../system/marks.ts';

const scopeOf = (session: string) => `proxy ${session}`;
const LEFT_RAW = 'results were left raw';

export class ProxyMarks {
  constructor(private readonly marks: Marks) {}

  /** The proxy at `address` masks this session's requests with the secrets of `project`. */
  cover(session: string, address: string, project: string): void {
    this.marks.set(scopeOf(session), `${address} ${project}`);
  }

  /** `projects` are the ids that the session's project has had. */
  covers(session: string, address: string, projects: readonly string[]): boolean {
    return projects.some((project) => this.marks.has(scopeOf(session), `${address} ${project}`));
  }

  /** The harness has kept a secret in this session's history, which only a proxy keeps from the model. */
  leaveRaw(session: string): void {
    this.marks.set(scopeOf(session), LEFT_RAW);
  }

  hasRaw(session: string): boolean {
    return this.marks.has(scopeOf(session), LEFT_RAW);
  }
}
