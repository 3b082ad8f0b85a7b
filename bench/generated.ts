import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Transcript } from '../test-support/transcript.ts';

const PACKAGES = fileURLToPath(new URL('../packages', import.meta.url));

/** A temporary folder of sessions in which an agent reads and edits carryon's own source, a package to a session. */
export function generateTranscripts(): string {
  const folder = mkdtempSync(join(tmpdir(), 'carryon-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  for (const name of readdirSync(PACKAGES)) {
    const transcript = new Transcript();
    const source = join(PACKAGES, name, 'src');
    for (const file of readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((each) =>
      each.endsWith('.ts'),
    )) {
      const path = `/work/shop/${file}`;
      const content = readFileSync(join(source, file), 'utf8');
      const input = { file_path: path, old_string: content.slice(0, 200), new_string: content.slice(200, 400) };
      // As in real transcripts, the client keeps a second copy of the file beside each result.
      transcript
        .user(`Please review ${file} and tidy its imports`)
        .tool('Read', { file_path: path }, content, { details: { file: { content } } })
        .tool('Edit', input, 'The file has been updated.', { details: { originalFile: content } })
        .reply(`I have tidied the imports of ${file}.`);
    }
    transcript.save(join(folder, `${transcript.sessionId}.jsonl`));
  }
  return folder;
}
