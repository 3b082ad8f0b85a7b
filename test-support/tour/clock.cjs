// Loaded with --require, it sets the clock of a process and its threads. Files' times move too, as carryon compares the two.
const fs = require('node:fs');

const ahead = Number(process.env.TOUR_CLOCK_AHEAD);

const { now } = Date;
Date.now = () => now() + ahead;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});

for (const name of ['statSync', 'lstatSync']) {
  const stat = fs[name];
  fs[name] = (...args) => {
    const found = stat(...args);
    if (typeof found?.mtimeMs !== 'number') return found;
    return Object.assign(found, { mtimeMs: found.mtimeMs + ahead, ctimeMs: found.ctimeMs + ahead });
  };
}
