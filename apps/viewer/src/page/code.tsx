import type { RootContent } from 'hast';
import { memo, use } from 'react';
import type { Diff } from '../server/reading/diff.ts';
import { lowlight } from './languages.ts';
import { marked, Sought } from './marks.tsx';

/** The page stands still while a text is coloured. */
const MOST_COLOURED = 150_000;

interface Token {
  text: string;
  className?: string;
}

function tokensIn(nodes: RootContent[], className?: string): Token[] {
  return nodes.flatMap((node) => {
    if (node.type === 'element') return tokensIn(node.children, [node.properties.className].flat().join(' '));
    return node.type === 'text' ? { text: node.value, className } : [];
  });
}

/** The text is coloured whole, since a comment or a string may span lines. */
function colouredLines(text: string, language = ''): Token[][] {
  const canColour = text.length <= MOST_COLOURED && lowlight.registered(language);
  const lines: Token[][] = [[]];
  for (const token of canColour ? tokensIn(lowlight.highlight(language, text).children) : [{ text }]) {
    for (const [index, part] of token.text.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ ...token, text: part });
    }
  }
  return lines;
}

function drawn(tokens: Token[], pattern: RegExp | undefined) {
  return tokens.map(({ text, className }, index) => (
    <span key={index} className={className}>
      {marked(text, pattern)}
    </span>
  ));
}

export const Code = memo(({ text, language }: { text: string; language?: string }) => {
  const tokens = colouredLines(text, language).flatMap((line, index) => (index > 0 ? [{ text: '\n' }, ...line] : line));
  return <pre>{drawn(tokens, use(Sought))}</pre>;
});

const TAGS = { '+': 'ins', '-': 'del', ' ': 'span', '@': 'i' } as const;

/** Each side is coloured as the code that it is, and not as the mixture that the diff shows. */
export const DiffView = memo(({ diff: { lines }, language }: { diff: Diff; language?: string }) => {
  const pattern = use(Sought);
  const side = (own: string) =>
    colouredLines(lines.map(({ sign, text }) => (sign === own || sign === ' ' ? text : '')).join('\n'), language);
  const [before, after] = [side('-'), side('+')];
  return (
    <pre className="diff">
      {lines.map(({ sign, text }, index) => {
        const Tag = TAGS[sign];
        const tokens = sign === '@' ? [{ text }] : (sign === '-' ? before : after)[index];
        return (
          <Tag key={index}>
            {sign !== '@' && <b>{sign} </b>}
            {drawn(tokens ?? [], pattern)}
            {'\n'}
          </Tag>
        );
      })}
    </pre>
  );
});
