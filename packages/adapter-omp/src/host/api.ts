/** The part of omp's extension API that carryon uses, typed here because omp's own package takes over a gigabyte. */

export interface Block {
  type: string;
  text?: string;
  /** Of an image. */
  data?: string;
  mimeType?: string;
}

export interface Message extends Record<string, unknown> {
  role: string;
  /** Of a response that the provider stopped. */
  stopDetails?: { type: string } | null;
  /** Of a `fileMention`. */
  files?: { path: string; content: string }[];
}

export interface Entry {
  type: string;
  id: string;
  timestamp: string;
  customType?: string;
  data?: unknown;
}

export interface Terminal {
  getFocused(): object | null;
}

export interface Ui {
  notify(text: string, type: 'info' | 'warning'): void;
  confirm(title: string, message: string): Promise<boolean>;
  setWidget(
    key: string,
    content: string[] | ((terminal: Terminal) => { render(columns: number): string[]; invalidate(): void }) | undefined,
  ): void;
  /** Returns a function that stops listening. */
  onTerminalInput(listener: (key: string) => { consume: true } | undefined): () => void;
  getEditorText(): string;
}

export interface Context {
  mode: 'tui' | 'rpc' | 'json' | 'print';
  hasUI: boolean;
  ui: Ui;
  cwd: string;
  model: { id: string } | undefined;
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getHeader(): { timestamp: string; parentSession?: string } | null;
    /** From the root to the leaf. */
    getBranch(): Entry[];
    getLeafEntry(): Entry | undefined;
  };
  getContextUsage(): { tokens: number; contextWindow: number } | undefined;
  isIdle(): boolean;
  getAsyncJobSnapshot?(): { running: { id: string; type: string }[] } | null;
  /** It may return a promise, which hangs if a handler awaits it. */
  abort(): unknown;
  /** Unlike the global ones, these catch what their callback throws, and end with the session. */
  setTimeout(callback: () => unknown, ms: number): unknown;
  setInterval(callback: () => unknown, ms: number): unknown;
}

export interface CommandContext extends Context {
  /** `resolve` takes a model's name, or a role such as `@smol`. */
  models: { resolve(name: string): Context['model'] };
  modelRegistry: { getApiKey(model: object): Promise<string | undefined> };
  waitForIdle(): Promise<void>;
  newSession(options: { parentSession: string | undefined }): Promise<{ cancelled: boolean }>;
}

export interface ToolEvent {
  toolName: string;
  toolCallId: string;
  input: Record<string, unknown>;
}

export interface ToolOutput {
  content: Block[];
  details?: unknown;
  isError?: boolean;
}

/** Each event that carryon handles, with its payload and its result. */
export interface Events {
  session_start: [object, undefined];
  session_switch: [{ reason: string }, undefined];
  session_branch: [object, undefined];
  session_before_tree: [{ preparation: { entriesToSummarize: { message?: Message }[] } }, { cancel: true }];
  session_tree: [object, undefined];
  session_before_compact: [{ preparation: Record<string, unknown>; customInstructions?: string }, { cancel: true }];
  session_compact: [object, undefined];
  auto_compaction_end: [{ action: string; aborted: boolean; skipped?: boolean; errorMessage?: string }, undefined];
  session_stop: [{ messages: Message[] }, { decision: 'block'; reason: string }];
  session_shutdown: [object, undefined];
  input: [{ text: string }, { text?: string; handled?: true }];
  before_agent_start: [
    { prompt: string; systemPrompt: string[] },
    { systemPrompt?: string[]; message?: { customType: string; content: string; display: false } },
  ];
  agent_end: [{ messages: Message[]; willContinue?: boolean }, undefined];
  context: [{ messages: Message[] }, { messages: Message[] }];
  before_provider_request: [{ payload: Record<string, unknown> }, Record<string, unknown>];
  tool_call: [ToolEvent, { block?: true; reason?: string; input?: unknown }];
  tool_result: [ToolEvent & ToolOutput, Partial<ToolOutput>];
}

export type Payload<Name extends keyof Events> = Events[Name][0];
/** Nothing leaves things as they are. */
// biome-ignore lint/suspicious/noConfusingVoidType: most handlers return nothing
export type Answer<Name extends keyof Events> = Events[Name][1] | void;
export type Result<Name extends keyof Events> = Promise<Answer<Name>>;

export interface RunningTool {
  name: string;
  execute(id: string, input: Record<string, unknown>, ...rest: unknown[]): Promise<unknown>;
}

export interface CompactionSettings {
  enabled?: boolean;
  methodOrder?: string[];
  thresholdTokens?: number;
  thresholdPercent?: number;
  reserveTokens?: number;
}

/** What lies behind an extension's context. */
export interface AgentSession {
  sessionManager: unknown;
  getToolByName?(name: string): { mcpServerName?: string } | undefined;
  extensionRunner?: { createCommandContext(): CommandContext };
  agent?: { state: { systemPrompt: string[] }; setSystemPrompt(parts: string[]): void };
}

/** What omp's package exports. A version may lack what is optional here. */
export interface Sdk {
  settings: {
    /** As the user wrote them. Unlike the methods that give a setting's value in force, these last across versions. */
    getGlobalSettings(): { compaction?: CompactionSettings };
    getProjectSettings(): { compaction?: CompactionSettings };
    /** The same object each time, from which omp starts every shell. */
    getShellConfig(): { env: Record<string, string | undefined> };
  };
  ExtensionToolWrapper?: { prototype: RunningTool };
  AgentSession?: { prototype: { generateTitle(text: string, ...rest: unknown[]): Promise<string | null> } };
  AgentRegistry?: { global(): { list(): { session: AgentSession | null }[] } };
}

export interface Api {
  pi: Sdk;
  /** omp skips a handler that throws or takes over 30 s, unless it is for `tool_call`. */
  on<Name extends keyof Events>(event: Name, handler: (payload: Payload<Name>, context: Context) => Result<Name>): void;
  registerCommand(
    name: string,
    command: { description: string; handler(args: string, context: CommandContext): Promise<void> },
  ): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: unknown;
    loadMode: 'essential' | 'discoverable';
    approval: 'read' | 'write';
    execute(id: string, input: unknown, signal: unknown, onUpdate: unknown, context: Context): Promise<ToolOutput>;
  }): void;
  sendUserMessage(text: string, options: { attribution: 'user' | 'agent'; deliverAs?: 'followUp' }): void;
  /** Saves state in the session that the model never sees. */
  appendEntry(customType: string, data: unknown): void;
}
