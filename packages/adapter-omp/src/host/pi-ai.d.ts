/** omp gives its extensions this module. */
declare module '@oh-my-pi/pi-ai' {
  export function completeSimple(
    model: object,
    context: { systemPrompt: string[]; messages: { role: 'user'; content: string; timestamp: number }[] },
    options: { apiKey: string | undefined; maxTokens: number; disableReasoning: boolean },
  ): Promise<{
    content: { type: string; text?: string }[];
    stopReason: string;
    errorMessage?: string;
    usage: { input: number; output: number; cacheRead: number; cacheWrite: number; cost: { total: number } };
  }>;
}
