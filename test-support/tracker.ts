import { chmodSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Scratch } from './scratch.ts';

/** Accepts only the command lines that the program's manual gives, and prints the fields that its API has. */
const SCRIPT = `
const fs = require('node:fs');
const file = process.argv[1] + '.json';
const issue = JSON.parse(fs.readFileSync(file, 'utf8'));
const line = process.argv.slice(2).join('|');
const stdin = () => fs.readFileSync(0, 'utf8');
const { title, body } = issue;
const url = 'https://tracker.example/shop/issues/12';
const print = (value) => console.log(JSON.stringify(value));
const lab = { id: 9912, iid: 12, title, description: body || null, web_url: url };
const commands = process.argv[1].endsWith('gh') ? {
  'issue|list|--assignee|@me|--limit|1000|--json|number,title,url': () => print([{ number: 12, title, url }]),
  'issue|view|12|--json|number,title,url,body': () => print({ number: 12, title, url, body }),
  'issue|comment|12|--body-file|-': () => issue.comments.push(stdin()),
  'issue|edit|12|--body-file|-': () => { issue.body = stdin(); },
} : {
  'issue|list|--assignee=@me|--per-page|100|--output|json': () => print([lab]),
  'issue|view|12|--output|json': () => print(lab),
  'issue|view|https://gitlab.com/shop/-/issues/12|--output|json': () => print(lab),
  'issue|note|12|--message=': (text) => issue.comments.push(text),
  'issue|update|12|--description=': (text) => { issue.body = text; },
};
const known = Object.keys(commands).find((each) => each.endsWith('=') ? line.startsWith(each) : line === each);
if (!known) { console.error('no such issue or flag'); process.exit(1); }
commands[known](line.slice(known.length));
fs.writeFileSync(file, JSON.stringify(issue));
`;

/** Puts a scripted `gh` or `glab` with one issue, number 12, on the PATH. Returns the way to read that issue. */
export function scriptTracker(scratch: Scratch, name: 'gh' | 'glab', issue: { title: string; body: string }) {
  const path = scratch.write(`../tracker/${name}`, `#!/usr/bin/env node${SCRIPT}`);
  chmodSync(path, 0o755);
  scratch.write(`${path}.json`, JSON.stringify({ ...issue, comments: [] }));
  scratch.env.PATH = `${dirname(path)}:${scratch.env.PATH}`;
  scratch.json(['config', 'set', 'knowledge.issues', name]);
  return (): { body: string; comments: string[] } => JSON.parse(readFileSync(`${path}.json`, 'utf8'));
}
