// What fallback.sh does, for Windows. It is given the event's name, and fails open.
const { buffer } = require('node:stream/consumers');

const NO_ENGINE =
  'carryon: No engine, so work is not being saved. To get it: follow Install in the carryon README. To mend it: carryon doctor --fix';
const [event] = process.argv.slice(2);
const { CARRYON_DISABLE, CARRYON_MOD = 'none', CLAUDE_PID } = process.env;

function answer(input) {
  if (CARRYON_DISABLE === '1' || (CARRYON_MOD === CLAUDE_PID && event !== 'Exit')) return '';
  process.env.CLAUDE_PID ||= String(process.ppid);
  const notice = event === 'SessionStart' ? JSON.stringify({ systemMessage: NO_ENGINE }) : '';
  return require('./launcher.cjs').answer('claude', input) ?? notice;
}

buffer(process.stdin)
  .then((input) => process.stdout.write(answer(input)))
  .catch(() => {});
