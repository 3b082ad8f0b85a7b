#!/usr/bin/env node
require(process.argv[2] === 'hook' ? '../dist/hook.cjs' : '../dist/launch.cjs');
