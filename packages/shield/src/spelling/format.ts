/** How a text writes its strings. `text` has no quoting at all, and `unknown` has some that we do not know. */
export type Format =
  | 'dotenv'
  | 'yaml'
  | 'compose'
  | 'netrc'
  | 'xml'
  | 'ini'
  | 'properties'
  | 'pgpass'
  | 'shell'
  | 'text'
  | 'unknown'
  | Language;

/** The formats in which every string stands in quotes. */
export type Language = 'json' | 'toml' | 'javascript' | 'python' | 'c' | 'php' | 'ruby' | 'hcl' | 'sql' | 'powershell';

/** By the end of a file's name. The first match counts, so `.env.json` is JSON. */
const FORMATS: readonly (readonly [Format, RegExp])[] = [
  ['json', /\.(?:json[cl5]?|ndjson|ipynb|tfstate|har|dockerconfigjson)$/],
  ['compose', /\/(?:docker-)?compose[^/]*\.ya?ml$/],
  ['yaml', /\.ya?ml$|kubeconfig$|\.kube\/config$/],
  ['toml', /\.toml$/],
  ['xml', /\.(?:xml|html?|plist|svg|\w\wproj|props|pubxml|publishsettings)$|\/(?:web|app|nuget)\.config$/],
  ['ini', /\.(?:ini|cfg|cnf|npmrc|pypirc|gitconfig|s3cfg)$|\.aws\/(?:credentials|config)$|\.git\/config$/],
  ['properties', /\.properties$/],
  ['pgpass', /\.pgpass$|pgpass\.conf$/],
  ['shell', /\.(?:sh|bash|zsh|ksh|envrc|bashrc|zshrc|zshenv|z?profile|bash_profile)$|\/\.envrc\./],
  ['javascript', /\.[cm]?[jt]sx?$/],
  ['python', /\.py$/],
  ['c', /\.(?:[ch]|cc|[ch]pp|cs|go|java|rs|swift)$/],
  ['php', /\.(?:php|kts?|groovy|gradle)$/],
  ['ruby', /\.(?:rb|rake)$/],
  ['hcl', /\.(?:tf|tfvars|hcl)$/],
  ['sql', /\.sql$/],
  ['powershell', /\.ps[dm]?1$/],
  ['dotenv', /\/\.(?:env|dev\.vars)(?:[._-][^/]*)?$|\.(?:flask)?env$/],
  ['unknown', /(?:docker|container|make|just|proc|jenkins|caddy)file[^/]*$/],
  ['netrc', /[._]netrc$/],
  ['unknown', /\.(?:bat|cmd|fish|nu|mk|pl|lua|dart|scala|exs?|nix|r|vue|svelte|service|[ct]sv|j2|erb|tpl)$/],
];

const SUFFIX = /(?:\.(?:example|sample|template|dist|bak|old|orig|new|tmp)|~)+$/;

/** The format of a file, by its name, or else by how its text begins. */
export function formatOf(path: string, text = ''): Format {
  const name = `/${path.replaceAll('\\', '/').toLowerCase().replace(SUFFIX, '')}`;
  const byName = FORMATS.find(([, pattern]) => pattern.test(name))?.[0];
  if (byName) return byName;
  if (text.startsWith('#!')) return /^.*\b(?:ba|z|da)?sh\b/.test(text) ? 'shell' : 'unknown';
  if (/^\s*<\?xml/.test(text)) return 'xml';
  if (looksLikeJson(text)) return 'json';
  // A temporary file, or one that a variable names, may be on its way to be any other.
  if (/\/[^./]+$|\/tmp\.\w+$/.test(name) && /^(?:export )?[A-Z][A-Z\d_]*=/m.test(text)) return 'dotenv';
  return /\$[^./]*$/.test(name) && /[:=]/.test(text) ? 'unknown' : 'text';
}

export const looksLikeJson = (text: string) => /^\s*(?:\[\s*)?(?:\{\s*"|\[\s*")/.test(text);
