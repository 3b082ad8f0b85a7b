export const code = (text: string) => `\`${text}\``;

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${header.map(() => '---|').join('')}`, ...rows.map(line)].join('\n');
}

/** Blocks with a blank line between them. Empty ones are left out. */
export const page = (blocks: (string | false)[]) => `${blocks.filter(Boolean).join('\n\n')}\n`;
