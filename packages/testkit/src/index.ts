export { startGeminiServer } from './gemini-server.ts';
export {
  type ModelRequest,
  type ModelResponse,
  type ModelServer,
  type Step,
  startModelServer,
  type ToolCall,
} from './model-server.ts';
export { startResponsesServer } from './responses-server.ts';
