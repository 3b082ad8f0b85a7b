import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkCommand, guardRules } from '../src/index.ts';

const lines = (text) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n'));

const DESTRUCTIVE = {
  'remove-tree': `
    rm -rf build
    rm -fr build
    rm -R -v -f build
    rm build --force --recursive
    rm --rec --for build
    rm -r ~/
    rm -r .git
    rm -r .git/objects
    rm -r ../..
    rm -r "$(pwd)"
    rm -f ./*
    npx rimraf@6 dist
    pwsh -Command "Remove-Item dist -Recurse -Force"`,
  'find-delete': String.raw`
    find . -name '*.o' -delete
    find . -type f -exec rm {} \;
    find . -name x -execdir sh -c 'rm "$1"' _ {} +
    find . -print0 | xargs -0 rm
    find . | while read f; do rm "$f"; done
    rm $(find . -name '*.log')
    find src -type f -exec truncate -s 0 {} +
    while read f; do rm "$f"; done < <(find . -type f)
    fd -e log -x rm`,
  'sync-delete': `
    rsync -a --delete blank/ .
    rsync -a blank/ . --del
    rsync -avz -e 'ssh -n' --delete-after site/ host:www
    rsync -r --delete-excluded --exclude '*' a/ b/
    rsync -a --remove-source-files src/ ../away
    rclone sync blank remote:bucket
    robocopy blank . /MIR
    aws s3 sync blank s3://bucket --delete
    aws --profile live s3 rm s3://bucket --recursive
    gsutil -m rsync -rd blank gs://bucket
    tar -xf site.tar --recursive-unlink`,
  'block-device': `
    dd if=/dev/zero of=/dev/sda bs=1M
    cat image.iso > /dev/nvme0n1
    { cat image.iso; } >> /dev/vg0/root
    gunzip < image.gz | tee /dev/mmcblk0
    cp image.iso /dev/disk2
    mkfs.ext4 -L data /dev/sdb1
    wipefs --all /dev/sdb
    diskutil eraseDisk APFS data disk2`,
  'git-reset-hard': `
    git reset --hard
    git reset HEAD~1 --har
    git -C ../other --no-pager -c color.ui=false reset -q --hard origin/main
    git --git-dir .git --work-tree=. reset --hard
    git -c alias.undo='reset --hard' undo
    git submodule foreach --recursive 'git reset --hard'`,
  'git-force-checkout': `
    git checkout -f main
    git checkout -qfb topic
    git submodule update --init --force
    git switch --discard-changes main`,
  'git-restore-tree': `
    git checkout .
    git checkout HEAD -- ./
    git checkout -- '*'
    git restore :/
    git diff --name-only | xargs git checkout --
    git restore $(git ls-files -m)
    git diff HEAD | git apply -R
    git restore ../..
    git restore -SW --source HEAD~1 .
    git restore ':!README.md'
    git restore "$(git rev-parse --show-toplevel)"`,
  'git-clean': `
    git clean -xdf
    git clean -d --force -e keep
    git -c clean.requireForce=false clean -d
    git ls-files --others --exclude-standard -z | xargs -0 rm
    git status --porcelain | cut -c4- | xargs rm -f
    git rm -f '*'
    git rm -rf .`,
  'git-delete-branch': `
    git branch -D topic
    git update-ref -d HEAD
    git branch -df topic
    git branch topic --delete --force
    git branch | grep old | xargs git branch -D`,
  'git-force-push': `
    git push -uf origin main
    git push origin main --force
    git push --force-with-lease=main
    git push origin +HEAD:main
    git push origin :topic
    git push --delete origin topic
    git push --mirror`,
  'git-drop-stash': `
    git stash drop stash@{1}
    git stash clear`,
  'git-remove-worktree': `
    git worktree remove --force ../side
    git -C ../main worktree remove ../side -ff
    git submodule --quiet deinit -f --all`,
  'git-drop-history': `
    git reflog expire --expire=now --all
    git reflog expire --expire-unreachable now refs/stash
    git reflog delete stash@{0}
    git gc --aggressive --prune=now
    git -c gc.reflogExpire=now gc
    git prune
    git filter-branch --tree-filter 'rm -f big.bin' HEAD
    git-filter-repo --force --path src`,
  'database-drop': String.raw`
    psql -c 'DROP TABLE users'
    psql --command='select 1; truncate "users" cascade'
    mysql -u root -e"drop database shop"
    sqlite3 app.db "/* tidy */ DROP INDEX by_name"
    psql -c 'ALTER TABLE users DROP COLUMN email'
    psql <<SQL⏎-- start again⏎BEGIN;⏎DROP⏎SCHEMA public CASCADE;⏎SQL
    sqlite3 app.db <<< 'drop table users'
    printf '%s\n' 'TRUNCATE users;' | psql shop
    cat <<EOF | mysql shop⏎DROP TABLE users;⏎EOF
    echo 'drop table users' > x.sql && psql -f x.sql
    docker compose -f dev.yml exec -T db psql -U app -c 'DROP TABLE users'
    kubectl exec db-0 -- psql -c 'TRUNCATE users'
    dropdb shop
    mongosh --eval 'db.users.drop()'
    redis-cli FLUSHALL`,
};

const HARMLESS = `
  rm -f a.txt b.txt
  rm -r build
  rm -- -rf
  rm -f *.o build/* "" && rm -r .cache ./dist ../tmp .github
  rsync -a --delay-updates src/ ../copy && rsync -an --delete a/ b/ && rsync --delete --dry-run a/ b/
  rclone copy a remote:b && aws s3 sync a s3://b && aws s3 rm s3://b/one.txt && tar -xf a.tar
  git worktree remove ../side && git worktree add -f ../side && git worktree prune
  git submodule update --init --recursive && git submodule deinit lib && git submodule add -f ../lib
  git gc --aggressive --prune=2.weeks.ago && git gc --auto && git prune -n && git remote prune origin && git fetch --prune
  git reflog -n 5 && git reflog show --all && git reflog expire --dry-run --expire=now --all
  git diff --name-only | xargs prettier --write && git diff --cached --name-only | xargs git restore --staged
  git diff --name-only --diff-filter=U | xargs git checkout --theirs && git ls-files -d | xargs git restore
  git diff -- a.ts | git apply -R && git apply -R fix.patch && git diff | git apply -R --check
  git checkout $(git rev-parse HEAD~1) && git status && rm a.txt && git ls-files -o '*.orig' | xargs rm
  rm -f report-r.txt
  docker rm -f web && docker run --rm -v "$PWD":/app node npm test
  git commit -m "Stop using rm -rf and git reset --hard"
  git commit -m "$(cat <<'EOF'⏎Don't run rm -rf /⏎⏎git push --force⏎EOF⏎)"
  grep -rf patterns.txt . | grep 'rm -rf'
  rg "DROP TABLE" migrations
  echo rm -rf / '$(rm -rf /)' # rm -rf /
  cat > clean.sh <<'EOF'⏎rm -rf build⏎$(git clean -f)⏎EOF
  echo 'rm -rf build' > clean.sh && bash -n clean.sh
  bash -c 'echo "rm -rf build"'
  python3 - <<'EOF'⏎print("rm -rf /")⏎EOF
  command -v rimraf; man rm; git reset --hard --help
  find . -name -delete -o -exec grep -l rm {} +
  find . -name '*.ts' | xargs wc -l; rm a.txt
  git reset --soft HEAD~1 && git reset HEAD .
  git checkout -b fix-rf && git checkout main -- src/a.ts .gitignore
  git checkout - && git switch --force-create topic
  git restore --staged . && git restore src/a.ts '*.lock'
  git clean -ndf
  git rm -rf --cached .
  git branch -d topic && git branch -f other && git branch --format='%(refname)' -d x
  git push -u origin feature-f --follow-tags && git push origin HEAD:main
  git push --force --dry-run
  git stash push -m drop && git stash -m clear && git stash pop
  git log --grep='reset --hard' -S'rm -rf'
  psql -d drop -c "SELECT 'DROP TABLE users', truncate (1.5) FROM drop_log -- drop table users"
  psql -c 'ALTER TABLE users ALTER email DROP NOT NULL'
  echo 'DROP TABLE users' | tee migration.sql
  truncate -s 0 app.log
  dd if=/dev/sda of=backup.img 2>/dev/null >/dev/stderr
  mkfs.ext4 disk.img && fdisk -l /dev/sda && cp /dev/null empty && echo hi > /dev/shm/x`;

const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
/** Ways to have a command line run. */
const DISGUISES = [
  (line) => `cd src && ${line}`,
  (line) => `true ||\n${line}`,
  (line) => `( ${line}\n) | cat`,
  (line) => `if true; then ${line}\nfi`,
  (line) => `echo "$( ${line}\n)"`,
  (line) => `diff <( ${line}\n) b`,
  (line) => `x=$( ${line}\n)`,
  (line) => `tidy() { ${line}\n}; tidy`,
  (line) => `/bin/sh -c ${quote(line)}`,
  (line) => `sudo -u app env A=1 timeout -s KILL 5 nice -n 3 bash -euo pipefail -lc ${quote(line)}`,
  (line) => `ls | xargs -I {} sh -c ${quote(line)}`,
  (line) => `eval ${quote(line)}`,
  (line) => `ssh -p 22 host ${quote(line)}`,
  (line) => `trap ${quote(line)} EXIT`,
  (line) => `bash <<< ${quote(line)}`,
  (line) => `bash <<'END${line.length}'\n${line}\nEND${line.length}`,
  (line) => `cat > run.sh <<'END${line.length}'\n${line}\nEND${line.length}\nchmod +x run.sh; ./run.sh`,
  (line) => `step=${quote(line)}; sh -c "$step"`,
];

const cases = Object.entries(DESTRUCTIVE).flatMap(([id, text]) => lines(text).map((line) => [line, id]));

describe('the default policy', () => {
  it('has cases for every rule', () => {
    expect(Object.keys(DESTRUCTIVE)).toEqual(guardRules.map(({ id }) => id));
  });

  it.each(cases)('refuses %j', async (line, ruleId) => {
    expect(await checkCommand(line)).toMatchObject({ allowed: false, ruleId });
  });

  it.each(lines(HARMLESS))('allows %j', async (line) => {
    expect(await checkCommand(line)).toEqual({ allowed: true });
  });

  it.each(
    lines(String.raw`
      /usr/bin/rm -rf x
      \rm -rf x
      "r"m '-rf' x
      $'\x72m' -rf x
      FOO=1 command rm -rf x
      sudo -E -- rm -rf x
      env -i -S 'rm -rf' x
      ls | xargs -n1 -P 4 rm -rf
      time nohup rm -rf x &
      flags="-r -f"; rm $flags x
      $(which rm) -rf x
      echo 'rm -rf x' | sudo sh
      source <(echo rm -rf x)
      cat <<EOF⏎$(rm -rf x)⏎EOF
      su app -c 'rm -rf x'
      flock /tmp/lock -c 'rm -rf x'
      docker exec -u root web rm -rf /data
      git rebase -x 'rm -rf x' main
      [[ -n $(rm -rf x) ]]
      rm \⏎-rf x`),
  )('sees through %j', async (line) => {
    expect(await checkCommand(line)).toMatchObject({ allowed: false, ruleId: 'remove-tree' });
  });

  it('judges a command the same inside any nesting of shells', async () => {
    const samples = fc.constantFrom(
      ...cases.map(([line]) => [line, false]),
      ...lines(HARMLESS).map((line) => [line, true]),
    );
    await fc.assert(
      fc.asyncProperty(
        samples,
        fc.array(fc.constantFrom(...DISGUISES), { maxLength: 3 }),
        async ([line, allowed], ways) => {
          const command = ways.reduce((text, way) => way(text), line);
          const verdict = await checkCommand(command);
          expect([command, verdict.allowed, verdict.ruleId === 'unparsed']).toEqual([command, allowed, false]);
        },
      ),
      { numRuns: 2000, seed: 9 },
    );
  });

  it('gives the reason and a safer way', async () => {
    expect((await checkCommand('npm test; sudo git reset --hard')).reason).toBe(
      '`git reset --hard` would throw away uncommitted changes. Use `git stash`, `git reset --keep` or `git revert`.',
    );
  });

  it('reads on past a line of data that stands where a program would', async () => {
    expect((await checkCommand(`sh <<EOF\n${'x'.repeat(500_000)}\nrm -rf build\nEOF`)).ruleId).toBe('remove-tree');
  });

  it.each([
    ['a long pipeline', `${'ls | '.repeat(15_000)}rm -rf build`],
    ['many arguments', `rm ${'a '.repeat(250_000)} -rf`],
    ['many empty lines', `psql -c '${'\n'.repeat(500_000)}select 1'; rm -rf build`],
    ['many open comments', `psql -c '${'/* '.repeat(200_000)}'; rm -rf build`],
  ])('reads to the end of %s', async (_, line) => {
    expect((await checkCommand(line)).ruleId).toBe('remove-tree');
  });

  it.each([
    'echo "unclosed',
    'if true; then ls',
    `sh -c 'echo "unclosed'`,
    `${'sudo '.repeat(40)}ls`,
    `a=xxxxxxxx; ${'a="$a$a"; '.repeat(60)}`,
    `${'$('.repeat(5000)}ls${')'.repeat(5000)}`,
    `echo ${'x'.repeat(1_000_000)}`,
  ])('asks for a simpler command when it cannot read one (%#)', async (line) => {
    expect(await checkCommand(line)).toMatchObject({ allowed: false, reason: expect.stringContaining('Simplify') });
    expect(await checkCommand(line, { unparsed: 'allow' })).toEqual({ allowed: true });
  });
});

describe("a user's policy", () => {
  const policy = {
    deny: [{ command: 'terraform destroy', reason: 'Plan only.' }],
    allow: ['rm -rf node_modules', 'rm -rf /tmp/build-*'],
    disabledRules: ['git-drop-stash'],
  };

  it.each([
    ['sudo terraform -chdir=infra destroy -auto-approve', false],
    ['terraform plan; echo terraform destroy', true],
    ['cd web && rm -rf node_modules', true],
    ['rm -rf /tmp/build-7', true],
    ['rm -rf node_modules src', false],
    ['rm -rf /tmp/build-7/../..', false],
    ['rm -rf /tmp/build-$NAME', false],
    ['rm -rf node_modules; git clean -f', false],
    ['git stash drop', true],
  ])('on %j allows: %s', async (line, allowed) => {
    expect((await checkCommand(line, policy)).allowed).toBe(allowed);
  });
});
