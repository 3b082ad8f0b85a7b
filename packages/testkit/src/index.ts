export {
  type ModelRequest,
  type ModelServer,
  type Response,
  type Step,
  startModelServer,
  type ToolCall,
} from './model-server.ts';
