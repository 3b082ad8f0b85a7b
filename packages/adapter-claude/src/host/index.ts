/**
 * The Claude Code mod. The client checks its source before loading it: `$` may be passed only to functions declared
 * at the top level, and is never stored or destructured. `claude plugin validate` says whether a build obeys.
 */
import type { On } from './api.ts';
import { onCommand } from './commands.ts';
import {
  onAppend,
  onAttachment,
  onContext,
  onDescribe,
  onMention,
  onPrompt,
  onRequest,
  onSection,
} from './content-hooks.ts';
import { onRender } from './gauge-line.ts';
import { onProcessStart } from './memory-tools.ts';
import { onSessionEvent } from './session-hooks.ts';
import { onToolCall, onToolCheck } from './tool-hooks.ts';
import { onStopFailure, onTurnComplete } from './turns.ts';

export function register(on: On): void {
  on('session.start', onProcessStart);
  on('classic.SessionStart', onSessionEvent);
  on('classic.UserPromptSubmit', onSessionEvent);
  on('classic.Stop', onSessionEvent);
  on('classic.StopFailure', onStopFailure);
  on('classic.SubagentStop', onSessionEvent);
  on('classic.PermissionRequest', onSessionEvent);
  on('classic.PreCompact', onSessionEvent);
  on('classic.SessionEnd', onSessionEvent);
  on('turn.complete', onTurnComplete);
  on('ui.render', { component: 'AbovePrompt' }, onRender);

  on('tool.call', onToolCall).catch(onToolCall);
  on('tool.check', onToolCheck).catch(onToolCheck);
  on('tool.describe', onDescribe).catch(onDescribe);
  on('session.append', onAppend).catch(onAppend);
  on('prompt.submit', onPrompt).catch(onPrompt);
  on('prompt.mention', onMention).catch(onMention);
  on('prompt.attachment', onAttachment).catch(onAttachment);
  on('prompt.context', onContext).catch(onContext);
  on('prompt.section', onSection).catch(onSection);
  on('command.run', onCommand).catch(onCommand);
  on('http.fetch', onRequest).catch(onRequest);
}
