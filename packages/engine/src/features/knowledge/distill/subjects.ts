const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|build\.gradle.*|Gemfile|\w+\.csproj)$/;
const README = /(?:^|\/)readme[^/]*$/i;
const ENTRY = /(?:^|\/)(?:main|index|app|server|cli|lib|mod|__init__)\.\w+$/;
const TASKS = /(?:^|\/)(?:makefile|justfile|taskfile\.\w+|contributing[^/]*)$/i;

/** The docs that distill writes: what each is to say, and which files say most about that, the best first. */
export const SUBJECTS = {
  architecture: {
    title: 'Architecture',
    brief: 'the parts, what each is for, how data moves between them, and the reasons for the main choices',
    files: [README, /architecture|design/i, MANIFEST, ENTRY],
  },
  onboarding: {
    title: 'Onboarding',
    brief: 'how a newcomer installs, builds, runs and tests it, where to start reading, and the pitfalls on the way',
    files: [README, TASKS, MANIFEST, /\.example$|compose[^/]*\.ya?ml$/, ENTRY],
  },
  runbook: {
    title: 'Runbook',
    brief: 'how it is configured, released, watched and rolled back, and what to do about each known failure',
    files: [/deploy|release|runbook|dockerfile|compose|helm|k8s|\.tf$/i, /workflows\/|\bci\b/, TASKS, README, /config/],
  },
  conventions: {
    title: 'Conventions',
    brief: 'how code here is laid out, named, formatted, tested and committed, each with an example from it',
    files: [/contributing|style|AGENTS\.md|CLAUDE\.md/i, /lint|prettier|biome|ruff|editorconfig|fmt/i, ENTRY, /test/],
  },
  api: {
    title: 'API',
    brief: 'what it offers to its callers: endpoints, commands or exports, with their inputs, outputs and errors',
    files: [/openapi|swagger|\.(?:proto|graphql)$/i, /\b(?:api|routes?|handlers?|controllers?|commands?)\b/i, ENTRY],
  },
};

export type Subject = keyof typeof SUBJECTS;

export const DISTILLED = Object.keys(SUBJECTS) as Subject[];
