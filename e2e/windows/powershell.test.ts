/** The lines that harnesses on Windows give to PowerShell, run by PowerShell for Linux. */
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { codexHarness } from '../../packages/adapter-codex/src/harness.ts';
import { geminiHarness } from '../../packages/adapter-gemini/src/harness.ts';
import { CLI, Scratch } from '../../test-support/scratch.ts';
import { madeUpToken } from '../../test-support/secrets.ts';

const PLUGINS = join(CLI, '../../dist/plugins');
const AWKWARD = "it's ‘$HOME’ & `more`";

function expectMasking(scratch, hooksFile, event, fields, env = {}) {
  const token = madeUpToken();
  const [{ command }] = JSON.parse(readFileSync(hooksFile, 'utf8')).hooks[event][0].hooks;
  const session = { session_id: 'one', transcript_path: join(scratch.root, 'none'), cwd: scratch.project };
  const { status, stdout, stderr } = spawnSync(
    process.env.PWSH,
    ['-NoProfile', '-NonInteractive', '-Command', command],
    {
      cwd: scratch.project,
      env: { ...scratch.env, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', ...env },
      input: JSON.stringify({ hook_event_name: event, ...session, ...fields(`café ${token}`) }),
      encoding: 'utf8',
    },
  );
  expect({ status, stderr, stdout }).toEqual({ status: 0, stderr: '', stdout: expect.stringMatching(/^[ -~]+$/) });
  expect(JSON.stringify(JSON.parse(stdout))).toContain('café {{GITHUB_TOKEN_');
  expect(stdout).not.toContain(token);
}

async function installAsOnWindows(harness, env) {
  const installer = await harness.installer({ env, command: [process.execPath, CLI] });
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  try {
    installer.planInstall().apply();
  } finally {
    platform.mockRestore();
  }
  return installer.folder;
}

it("runs the marketplace's line for Claude Code, which is also sh's", () => {
  const scratch = new Scratch();
  const root = join(scratch.home, AWKWARD);
  cpSync(join(PLUGINS, 'claude'), root, { recursive: true });
  scratch.write(join(root, 'installed.json'), JSON.stringify({ command: [process.execPath, CLI] }));
  const fields = (stdout) => ({ tool_name: 'Bash', tool_input: { command: 'env' }, tool_response: { stdout } });
  expectMasking(scratch, join(root, 'hooks/hooks.json'), 'PostToolUse', fields, { CLAUDE_PLUGIN_ROOT: root });
});

it("runs Codex's line", async () => {
  const scratch = new Scratch();
  scratch.env.CODEX_HOME = join(scratch.home, AWKWARD);
  await installAsOnWindows(codexHarness(join(PLUGINS, 'codex')), scratch.env);
  const fields = (tool_response) => ({ tool_name: 'Bash', tool_input: { command: 'env' }, tool_response });
  expectMasking(scratch, join(scratch.env.CODEX_HOME, 'hooks.json'), 'PostToolUse', fields);
});

it("runs Gemini CLI's line, whatever the project's .env tells Node", async () => {
  const scratch = new Scratch();
  scratch.env.GEMINI_CLI_HOME = join(scratch.home, AWKWARD);
  const folder = await installAsOnWindows(geminiHarness(join(PLUGINS, 'gemini')), scratch.env);
  const fields = (llmContent) => ({
    tool_name: 'read_file',
    tool_input: { file_path: 'a' },
    tool_response: { llmContent },
  });
  expectMasking(scratch, join(folder, 'hooks/hooks.json'), 'AfterTool', fields, { NODE_OPTIONS: '-r ./missing.js' });
});
