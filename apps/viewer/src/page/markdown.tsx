import { memo } from 'react';
import ReactMarkdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Link } from 'wouter';

interface Props {
  text: string;
  /** The view that a relative link leads to, if any. */
  resolve?(target: string): string | undefined;
}

/** Stored Markdown. HTML in it is shown as text, no image is fetched, and its headings stand below the page's. */
export const Markdown = memo(({ text, resolve }: Props) => (
  <div className="prose">
    <ReactMarkdown
      remarkPlugins={[remarkGfm]}
      components={{
        h1: 'h2',
        h2: 'h3',
        h3: 'h4',
        img: ({ alt }) => <span className="quiet">[image: {alt}]</span>,
        input: ({ checked }) => (
          <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'Open'} />
        ),
        a({ href = '', children }) {
          if (/^https?:\/\//i.test(href))
            return (
              <a href={href} title={href} target="_blank" rel="noreferrer">
                {children}
              </a>
            );
          const inside = resolve?.(href);
          return inside ? <Link href={inside}>{children}</Link> : <span title={href}>{children}</span>;
        },
      }}
    >
      {text}
    </ReactMarkdown>
  </div>
));
