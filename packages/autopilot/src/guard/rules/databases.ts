import type { Rule } from '../rule.ts';

const SQL_CLIENTS =
  /^(?:psql|pgcli|mysql(?:sh)?|mycli|mariadb|sqlite3?|litecli|duckdb|sqlcmd|sqlplus|isql|usql|cqlsh|snowsql|snow|bq|trino|presto|beeline|hive|spark-sql|cockroach|clickhouse(?:-client)?|turso|wrangler)$/;

/** Strings, quoted names and comments, where a keyword is only text. */
const TEXT = /'[^']*'|"[^"]*"|`[^`]*`|--\s[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const DROPS =
  /(?:^|;|\b(?:begin|then|go)\b)\s*(?:drop\s+\S|truncate\s+[^\s(])|^\s*(?:drop\s+(?:table|database|schema)|truncate\s+table)\s|\bdrop\s+(?:column|partition)\s/im;

function dropsData(sql: string): boolean {
  // The statement may be joined to its option: `-cDROP …`, `--command=DROP …`.
  const statements = sql.replace(/^(?:--[\w-]+=|-[a-zA-Z](?=drop|truncate))/i, '');
  const bare = statements.replace(TEXT, (text) => {
    if (text.startsWith('/')) return text.endsWith('*/') ? ' ' : text;
    return text.startsWith('-') ? ' ' : ' x ';
  });
  // Each of many empty lines would be searched to the last.
  return DROPS.test(bare.replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' ')));
}

export const DATABASE_RULES: Rule[] = [
  {
    id: 'database-drop',
    harm: 'drop or empty data in a database',
    safer: 'Write a migration for the user to run, or work in a new database.',
    matches({ program, args, input = '' }, textOf) {
      if (program === 'dropdb') return args.some((arg) => !arg.startsWith('-'));
      if (/^(?:mysqladmin|mariadb-admin)$/.test(program)) return args.includes('drop');
      const texts = [input, ...args.map((arg) => textOf(arg.replace(/^--file=/, '')) ?? arg)];
      if (/^mongo(?:sh)?$/.test(program)) return texts.some((text) => /\.drop(?:Database)?\s*\(/.test(text));
      if (/^(?:redis|valkey)-cli$/.test(program)) return texts.some((text) => /^[ \t]*flush(?:all|db)\b/im.test(text));
      return SQL_CLIENTS.test(program) && texts.some(dropsData);
    },
  },
];
