/** As much of opencode's plugin API as is used here. A hook changes its second argument in place. */

export type Fields = Record<string, unknown>;

export interface Attachment {
  type: 'file';
  mime: string;
  url: string;
}

export interface ToolState {
  status: 'pending' | 'running' | 'completed' | 'error';
  input: Fields;
  output?: string;
  error?: string;
  metadata?: Fields;
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  /** opencode added it, and does not show it. */
  synthetic?: boolean;
  /** It is shown, and not sent. */
  ignored?: boolean;
  metadata?: Fields;
  tool?: string;
  callID?: string;
  state?: ToolState;
}

export interface MessageInfo {
  id: string;
  sessionID: string;
  role: 'user' | 'assistant';
  agent?: string;
  model?: { providerID: string; modelID: string };
  time: { created: number };
  /** True on a compaction's summary. */
  summary?: unknown;
  tokens?: { total?: number; input: number; output: number; cache: { read: number; write: number } };
}

export interface Message {
  info: MessageInfo;
  parts: Part[];
}

export interface SessionInfo {
  id: string;
  parentID?: string;
  /** Set after `/undo`, until the next message deletes what was undone. */
  revert?: unknown;
  time: { created: number };
}

export interface Model {
  id: string;
  limit: { context: number; input?: number; output: number };
}

export interface Config {
  command?: Record<string, { template: string; description?: string; agent?: string }>;
  agent?: Record<string, Fields>;
  skills?: { paths?: string[] };
  mcp?: Fields;
  compaction?: { auto?: boolean; reserved?: number };
  small_model?: string;
}

/** A tool of opencode's gives `output` and `metadata`, and an MCP server's gives `content`. */
export interface ToolResult {
  output?: string;
  metadata?: Fields;
  attachments?: Attachment[];
  content?: { type: string; text?: string }[];
}

export interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
}

export interface Tool {
  description: string;
  args: Fields;
  execute(input: Fields, context: { sessionID: string }): Promise<ToolResult>;
}

export type BusEvent =
  | { type: 'message.updated'; properties: { sessionID: string; info: MessageInfo } }
  | { type: 'message.part.updated'; properties: { sessionID: string; part: Part } }
  | { type: 'session.status'; properties: { sessionID: string; status: { type: string; message?: string } } }
  | { type: 'session.error'; properties: { sessionID?: string; error?: { name: string; data?: { message?: string } } } }
  | { type: 'session.compacted'; properties: { sessionID: string } }
  | { type: 'permission.asked'; properties: { sessionID: string; id: string; permission: string } }
  | { type: 'permission.replied'; properties: { sessionID: string; requestID: string } };

type Hook<Input, Output> = (input: Input, output: Output) => Promise<void>;

export interface Hooks {
  config(config: Config): Promise<void>;
  event(input: { event: BusEvent }): Promise<void>;
  dispose(): Promise<void>;
  tool: Record<string, Tool>;
  'tool.definition': Hook<{ toolID: string }, { jsonSchema?: unknown }>;
  'command.execute.before': Hook<{ command: string; sessionID: string; arguments: string }, { parts: Partial<Part>[] }>;
  'chat.message': Hook<{ sessionID: string }, { message: MessageInfo; parts: Part[] }>;
  'chat.params': Hook<{ sessionID: string; agent: string; model: Model }, { maxOutputTokens?: number }>;
  'tool.execute.before': Hook<ToolCall, { args: Fields }>;
  'tool.execute.after': Hook<ToolCall & { args: Fields }, ToolResult | undefined>;
  'shell.env': Hook<{ sessionID?: string; callID?: string }, { env: Record<string, string> }>;
  'experimental.chat.messages.transform': Hook<unknown, { messages: Message[] }>;
  'experimental.chat.system.transform': Hook<{ sessionID?: string }, { system: string[] }>;
  'experimental.session.compacting': Hook<{ sessionID: string }, unknown>;
  'experimental.text.complete': Hook<{ sessionID: string }, { text: string }>;
}

type Call<Options, Data = unknown> = (options: Options & { throwOnError?: true }) => Promise<{ data: Data }>;
type Of = { path: { id: string } };
type Prompt = Pick<MessageInfo, 'agent' | 'model'> & { noReply?: boolean; parts: Partial<Part>[] };

export interface Toast {
  message: string;
  variant: 'info' | 'warning';
  duration: number;
}

export interface Client {
  session: {
    get: Call<Of, SessionInfo>;
    create: Call<object, SessionInfo>;
    messages: Call<Of & { query: { limit: number } }, Message[]>;
    message: Call<{ path: { id: string; messageID: string } }, Message | undefined>;
    prompt: Call<Of & { body: Prompt }>;
    promptAsync: Call<Of & { body: Prompt }>;
  };
  tui: {
    showToast: Call<{ body: Toast }>;
    publish: Call<{ body: { type: string; properties: Fields } }>;
  };
  /** For a route that has no method. */
  _client: { post: Call<{ url: string; body: Fields; headers: Record<string, string> }> };
}

export interface PluginInput {
  client: Client;
  directory: string;
}
