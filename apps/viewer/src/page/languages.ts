import clojure from 'highlight.js/lib/languages/clojure';
import dart from 'highlight.js/lib/languages/dart';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import elixir from 'highlight.js/lib/languages/elixir';
import erlang from 'highlight.js/lib/languages/erlang';
import groovy from 'highlight.js/lib/languages/groovy';
import haskell from 'highlight.js/lib/languages/haskell';
import julia from 'highlight.js/lib/languages/julia';
import nix from 'highlight.js/lib/languages/nix';
import powershell from 'highlight.js/lib/languages/powershell';
import protobuf from 'highlight.js/lib/languages/protobuf';
import scala from 'highlight.js/lib/languages/scala';
import { common, createLowlight } from 'lowlight';

/** highlight.js's common languages and a dozen more. All of them would treble the page's size. */
export const lowlight = createLowlight({
  ...common,
  clojure,
  dart,
  dockerfile,
  elixir,
  erlang,
  groovy,
  haskell,
  julia,
  nix,
  powershell,
  protobuf,
  scala,
});
lowlight.registerAlias({ xml: ['vue', 'svelte', 'heex', 'astro'] });

/** Most languages go by their files' extension too. */
export const languageOf = (path = '') => /[^./\\]*$/.exec(path)?.[0].toLowerCase();
