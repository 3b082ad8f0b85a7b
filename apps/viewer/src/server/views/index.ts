import { conversation, event, session } from './conversation.ts';
import { handoffs, injections } from './handoffs.ts';
import { entry, knowledge, plan, plans } from './knowledge.ts';
import { projects, search, sessions } from './projects.ts';
import { autopilot, shield } from './reports.ts';

export const VIEWS = {
  projects,
  sessions,
  search,
  session,
  conversation,
  event,
  handoffs,
  injections,
  knowledge,
  entry,
  plans,
  plan,
  shield,
  autopilot,
};
