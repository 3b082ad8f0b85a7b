// Loaded into a process and its threads with --require, to show it what no test can do to a real machine.
const fs = require('node:fs');

const { FAULT_NETWORK, FAULT_CLOCK } = process.env;

if (FAULT_NETWORK) {
  const { statfsSync } = fs;
  fs.statfsSync = (...args) => ({ ...statfsSync(...args), type: 0x6969 });
  require('node:module').syncBuiltinESMExports();
}

// It names a file that holds how many milliseconds the clock is ahead.
if (FAULT_CLOCK) {
  const { now } = Date;
  Date.now = () => now() + Number(fs.readFileSync(FAULT_CLOCK, 'utf8'));
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
  });
}
