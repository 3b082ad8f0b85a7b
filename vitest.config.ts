import { defineConfig } from 'vitest/config';

// Workspace packages resolve to their sources, so library tests need no build.
const conditions = ['@carryon/source'];
const shared = { resolve: { conditions }, ssr: { resolve: { conditions } } };
const TESTS = '{packages/*,apps/*,examples}/test/**/*.test.ts';
/** These start PostgreSQL or Chromium, and take as long as all the others. */
const WITH_SERVICES = [
  'packages/backend-postgres/test/*.test.ts',
  'apps/cli/test/{database,team}.test.ts',
  'apps/viewer/test/*.test.ts',
];
/** The tests with seeded properties. The long run of faults tries them again, with its own seed and many more cases. */
const PROPERTIES = 'packages/*/test/{properties,reader,fold,baton,search,shared-file}.test.ts';
const faults = ['faults/*.test.ts', ...(process.env.FAULT_RUN === 'long' ? [PROPERTIES] : [])];

export default defineConfig({
  test: {
    // Most tests wait for other processes, so no core need be kept free.
    maxWorkers: '100%',
    projects: [
      { ...shared, test: { name: 'unit', include: [TESTS], exclude: WITH_SERVICES, testTimeout: 60_000 } },
      { ...shared, test: { name: 'services', include: WITH_SERVICES, testTimeout: 120_000 } },
      { ...shared, test: { name: 'faults', include: faults, testTimeout: 1_800_000, hookTimeout: 300_000 } },
      { ...shared, test: { name: 'clients', include: ['e2e/*.test.ts'], testTimeout: 240_000 } },
      { ...shared, test: { name: 'powershell', include: ['e2e/windows/*.test.ts'], testTimeout: 120_000 } },
      { test: { name: 'install', include: ['e2e/install/*.test.ts'], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
