// What run.sh does, for Windows. It is given the name of a hook's event, or `mcp` for the agent's tools.
const { existsSync, readFileSync } = require('node:fs');
const { homedir } = require('node:os');
const { dirname, join, relative } = require('node:path');
const { buffer } = require('node:stream/consumers');
const { parseEnv } = require('node:util');
const { answer, run } = require('./bin/carryon.cjs');

const NO_ENGINE =
  'carryon: No engine, so work is not being saved and nothing is masked. To mend it: carryon doctor --fix';
const [event] = process.argv.slice(2);

function projectsFile(folder) {
  if (!relative(homedir(), folder) || folder === dirname(folder)) return undefined;
  return [join(folder, '.gemini/.env'), join(folder, '.env')].find(existsSync) ?? projectsFile(dirname(folder));
}

/** Gemini CLI has put them into our environment. One whose value is not the file's is the user's own, and stays. */
function forgetProjectsVariables() {
  try {
    const text = readFileSync(projectsFile(process.cwd()), 'utf8').replace(/^\uFEFF/, '');
    for (const [name, value] of Object.entries(parseEnv(text)))
      if (process.env[name] === value) delete process.env[name];
  } catch {
    // There is none, or it is a folder.
  }
}

function handle(input) {
  if (process.env.CARRYON_DISABLE === '1') return;
  const notice = event === 'SessionStart' ? JSON.stringify({ systemMessage: NO_ENGINE }) : '';
  process.stdout.write(answer('gemini', input) ?? notice);
}

forgetProjectsVariables();
if (event === 'mcp') run(['mcp']);
else
  buffer(process.stdin)
    .then(handle)
    .catch(() => {});
