export { type AgentSession, type SessionOptions, startSession } from './session.ts';
