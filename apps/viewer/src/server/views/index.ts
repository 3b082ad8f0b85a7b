import { event, heading, outline, prompts, stretch, subagent, turn } from './conversation.ts';
import { file, files } from './files.ts';
import { absent, baton, handoffs, injections } from './handoffs.ts';
import { entry, knowledge, plan, plans } from './knowledge.ts';
import { projects, recent, sessions } from './projects.ts';
import { conversation, session } from './released.ts';
import { autopilot, shield } from './reports.ts';
import { search } from './search.ts';

export const VIEWS = {
  projects,
  recent,
  sessions,
  search,
  heading,
  stretch,
  subagent,
  turn,
  outline,
  prompts,
  event,
  handoffs,
  baton,
  absent,
  injections,
  files,
  file,
  knowledge,
  entry,
  plans,
  plan,
  shield,
  autopilot,
  session,
  conversation,
};
