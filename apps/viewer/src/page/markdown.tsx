import type { Root as Html } from 'hast';
import { findAndReplace } from 'hast-util-find-and-replace';
import type { Root } from 'mdast';
import { memo, type ReactNode, use, useMemo } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import rehypeSlug from 'rehype-slug';
import remarkGfm from 'remark-gfm';
import { visit } from 'unist-util-visit';
import { Link } from 'wouter';
import { Code } from './code.tsx';
import { Sought } from './marks.tsx';

interface Props {
  text: string;
  /** Its first heading is left out if it only repeats this. */
  title?: string;
  /** What the ids of its headings and footnotes start with, where a view has several texts. */
  scope?: string;
  /** The view that a link leads to, if it is no address on the web. */
  resolve?(target: string): string | undefined;
}

/** No id of the page's own starts so. */
const SCOPE = 'text';

/** In a programmer's text `__init__.py` is a name, and not a word in bold. */
const keepUnderscores = (text: string) => (tree: Root) =>
  visit(tree, 'strong', ({ position }, index = 0, parent) => {
    const value = text.slice(position?.start.offset, position?.end.offset);
    if (/^__\w+__$/.test(value)) parent?.children.splice(index, 1, { type: 'text', value });
  });

const withoutTitle = (title?: string) => (tree: Root) => {
  const [first] = tree.children;
  const words: string[] = [];
  if (first?.type === 'heading') visit(first, (node) => void ('value' in node && words.push(node.value)));
  const plain = (text = '') => text.replace(/[`*]/g, '').trim();
  if (words.length > 0 && plain(words.join('')) === plain(title)) tree.children.shift();
};

const markMatches = (pattern?: RegExp) => (tree: Html) => {
  if (!pattern) return;
  const mark = (value: string) => ({
    type: 'element' as const,
    tagName: 'mark',
    properties: {},
    children: [{ type: 'text' as const, value }],
  });
  findAndReplace(tree, [pattern, mark], { ignore: 'pre' });
};

export const isOnTheWeb = (target: string) => /^https?:\/\//i.test(target);

export function WebLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  h1: 'h2',
  h2: 'h3',
  h3: 'h4',
  img: ({ alt }) => <span className="quiet">[image: {alt}]</span>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'Open'} />,
  pre({ node }) {
    const [code] = node?.children ?? [];
    const [text] = code?.type === 'element' ? code.children : [];
    const language = code?.type === 'element' ? /language-(\S+)/.exec(String(code.properties.className))?.[1] : '';
    return <Code text={text?.type === 'text' ? text.value.replace(/\n$/, '') : ''} language={language} />;
  },
};

/** Stored Markdown. HTML in it is shown as text, no image is fetched, and its headings stand below the page's. */
export const Markdown = memo(({ text, title, scope = SCOPE, resolve }: Props) => {
  const prefix = `${scope}-`;
  const components = useMemo<Components>(
    () => ({
      ...COMPONENTS,
      a({ href = '', id, children, 'aria-label': label }) {
        if (isOnTheWeb(href)) return <WebLink href={href}>{children}</WebLink>;
        const [, path, section = ''] = /^([^#]*)(?:#(.*))?$/s.exec(href) ?? [];
        const view = path ? resolve?.(href) : `~${location.pathname}${location.search}`;
        if (!view) return <span title={href}>{children}</span>;
        // A footnote's link has its prefix already.
        const anchor = section.startsWith(prefix) ? section : `${path ? `${SCOPE}-` : prefix}${section}`;
        return (
          <Link href={section ? `${view}#${anchor}` : view} id={id} aria-label={label}>
            {children}
          </Link>
        );
      },
    }),
    [prefix, resolve],
  );
  return (
    <div className="prose">
      <ReactMarkdown
        remarkPlugins={[
          [remarkGfm, { singleTilde: false }],
          [keepUnderscores, text],
          [withoutTitle, title],
        ]}
        remarkRehypeOptions={{ clobberPrefix: prefix }}
        rehypePlugins={[
          [rehypeSlug, { prefix }],
          [markMatches, use(Sought)],
        ]}
        // The components above decide what becomes a link.
        urlTransform={(url) => url}
        components={components}
      >
        {text}
      </ReactMarkdown>
    </div>
  );
});
