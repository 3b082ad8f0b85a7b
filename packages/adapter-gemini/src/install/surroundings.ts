/** What else in Gemini CLI's settings bears on the extension, for `carryon doctor`. */
import { join, sep } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import { CarryonError, type Env } from '@carryon/core';
import { geminiHome, namesIn } from '../home.ts';
import { fileThatSets, readJsonFiles, settingsFor } from '../settings.ts';
import { listOf, textsIn } from '../tools.ts';

const off = (message: string, remedy: string) => new CarryonError('plugin-off', message, remedy);

export function whyItIsOff(env: Env, cwd: string): CarryonError | undefined {
  const settings = settingsFor(env, cwd);
  const switching = fileThatSets(settings, ['hooksConfig', 'enabled']);
  if (switching?.at(['hooksConfig', 'enabled']) === false)
    return off(`Hooks are turned off in ${switching.path}.`, 'Remove `hooksConfig.enabled` there.');

  const disabling = settings.find((file) => listOf(file.at(['hooksConfig', 'disabled'])).includes('carryon'));
  if (disabling)
    return off(`carryon's hooks are turned off in ${disabling.path}.`, 'In Gemini CLI, type `/hooks enable carryon`.');

  const limiting = settings.find((file) => listOf(file.at(['security', 'allowedExtensions'])).length > 0);
  if (limiting)
    return off(
      `${limiting.path} allows only extensions from certain sources.`,
      'Remove `security.allowedExtensions` there.',
    );

  if (!isDisabledIn(env, cwd)) return undefined;
  return off('The extension is disabled here.', 'Run `gemini extensions enable carryon`.');
}

/** The last rule that matches counts. It is a folder, with `!` before it to disable, and `*` after it for all below. */
function isDisabledIn(env: Env, cwd: string): boolean {
  const [file] = readJsonFiles([join(geminiHome(env), 'extensions', 'extension-enablement.json')]);
  // On Windows a rule is like `/C:/work/`.
  const here = `/${cwd.replaceAll(sep, '/')}/`.replace(/^\/\//, '/');
  const matching = textsIn(file?.at(['carryon', 'overrides'])).findLast((rule) => {
    const folder = rule.replace(/^!|\*$/g, '');
    return rule.endsWith('*') ? here.startsWith(folder) : here === folder;
  });
  return matching?.startsWith('!') ?? false;
}

/** The other extensions, and the commands of the hooks in the settings. */
export function neighbours(env: Env, cwd: string): { name: string; file: string }[] {
  const extensions = join(geminiHome(env), 'extensions');
  const hooks = settingsFor(env, cwd).flatMap((settings) =>
    Object.values(settings.at(['hooks']) ?? {})
      .flatMap(listOf)
      .flatMap((group) => listOf(member(group, 'hooks')))
      .map((hook) => ({ name: field(hook, 'command') ?? '', file: settings.path })),
  );
  const others = namesIn(extensions).filter((name) => name !== 'carryon' && !name.endsWith('.json'));
  return [...others.map((name) => ({ name, file: join(extensions, name) })), ...hooks];
}
