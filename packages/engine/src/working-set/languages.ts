import { posix } from 'node:path';

/** The grammars that symbols are taken with. A `component` is markup whose scripts are read as TypeScript. */
export type Grammar =
  | 'bash'
  | 'c-sharp'
  | 'component'
  | 'cpp'
  | 'go'
  | 'java'
  | 'javascript'
  | 'kotlin'
  | 'php'
  | 'powershell'
  | 'python'
  | 'ruby'
  | 'rust'
  | 'swift'
  | 'tsx'
  | 'typescript';

/** A language, the endings and whole names of its files in lower case, and its grammar. */
const LANGUAGES: [name: string, files: string, grammar?: Grammar][] = [
  ['TypeScript', '.ts .mts .cts', 'typescript'],
  ['TypeScript', '.tsx', 'tsx'],
  ['JavaScript', '.js .mjs .cjs .jsx', 'javascript'],
  ['Python', '.py .pyi', 'python'],
  ['Go', '.go', 'go'],
  ['Rust', '.rs', 'rust'],
  ['Java', '.java', 'java'],
  ['C#', '.cs', 'c-sharp'],
  ['C', '.c .h', 'cpp'],
  ['C++', '.cc .cpp .cxx .hh .hpp .hxx', 'cpp'],
  ['Ruby', '.rb .rake gemfile rakefile', 'ruby'],
  ['PHP', '.php', 'php'],
  ['Shell', '.sh .bash .zsh', 'bash'],
  ['PowerShell', '.ps1 .psm1', 'powershell'],
  ['Kotlin', '.kt .kts', 'kotlin'],
  ['Swift', '.swift', 'swift'],
  ['Objective-C', '.m .mm'],
  ['Scala', '.scala'],
  ['Dart', '.dart'],
  ['Elixir', '.ex .exs'],
  ['Erlang', '.erl .hrl'],
  ['Haskell', '.hs'],
  ['OCaml', '.ml .mli'],
  ['Clojure', '.clj .cljs .cljc'],
  ['Lua', '.lua'],
  ['Perl', '.pl .pm'],
  ['R', '.r'],
  ['Julia', '.jl'],
  ['Zig', '.zig'],
  ['Nix', '.nix'],
  ['SQL', '.sql'],
  ['HTML', '.html .htm'],
  ['CSS', '.css .scss .less'],
  ['Vue', '.vue', 'component'],
  ['Svelte', '.svelte', 'component'],
  ['Markdown', '.md .mdx'],
  ['JSON', '.json .jsonc'],
  ['YAML', '.yml .yaml'],
  ['TOML', '.toml'],
  ['XML', '.xml'],
  ['GraphQL', '.graphql .gql'],
  ['Protocol Buffers', '.proto'],
  ['Terraform', '.tf'],
  ['Jupyter', '.ipynb'],
  ['Dockerfile', '.dockerfile dockerfile'],
  ['Make', '.mk makefile'],
  ['CMake', '.cmake cmakelists.txt'],
];

const BY_FILE = new Map(
  LANGUAGES.flatMap(([name, files, grammar]) => files.split(' ').map((file) => [file, { name, grammar }] as const)),
);

export function languageOf(path: string): { name: string; grammar?: Grammar } | undefined {
  const file = posix.basename(path).toLowerCase();
  return BY_FILE.get(file) ?? BY_FILE.get(posix.extname(file));
}
