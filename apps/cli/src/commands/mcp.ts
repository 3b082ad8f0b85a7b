import { Command } from '@commander-js/extra-typings';

export const mcp = new Command('mcp')
  .description("Serve the memory of this folder's project to an MCP client, over standard input and output")
  .option('--all', 'serve every project, for a client that works in no folder')
  .action(async ({ all }) => (await import('../mcp-server.ts')).serveMcp({ all }));
