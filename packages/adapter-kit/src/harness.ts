import type { Harness } from '@carryon/core';

/**
 * Checks a harness's descriptor, and fills in what is usual: its program has its name, and takes a first prompt as its
 * argument.
 */
export function defineHarness(harness: Harness): Harness {
  const { name, declarations } = harness;
  if (!/^[a-z][a-z0-9-]*$/.test(name))
    throw new TypeError(`A harness's name has only small letters, digits and hyphens, and "${name}" has not.`);
  const foreign = declarations.find((declaration) => declaration.harness !== name);
  if (foreign) throw new TypeError(`The harness "${name}" has a declaration for "${foreign.harness}".`);
  return { launch: (prompt, env) => ({ program: name, args: [prompt], env }), ...harness };
}
