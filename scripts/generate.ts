/** Writes every file that is made from the sources. With `--check` it fails instead if one is out of date. */
import './cli-reference.ts';
import './config-reference.ts';
import './harnesses.ts';
import './manifests.ts';
import './schemas.ts';
import './shield-rules.ts';
