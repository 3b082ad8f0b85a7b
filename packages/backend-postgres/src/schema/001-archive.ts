import { POSITIONS } from '@carryon/backend-sql';

/*
 * Who a client is follows from `session_user`, which only logging in can set, through `logins`, which only the schema's
 * owner can change. That owner is the administrator, and no policy binds it. Members get their rights from the role
 * carryon_member, and their rows from the policies below.
 */

/** As subqueries, these are worked out once for a statement and not once for a row. */
const MY_TENANT = 'tenant = (select carryon.my_tenant())';
const MY_OWN = 'owner = (select carryon.my_member())';

/** Sorted by bytes, as in SQLite, and so untouched by the locale and its upgrades. */
const NAME = 'text collate "C" not null';

function table(name: string, columns: string, key: string): string {
  return `create table ${name} (tenant uuid not null, ${columns}, primary key (tenant, ${key}));
    alter table ${name} enable row level security;`;
}

/** Rows that their owner alone changes, and reads unless they are `shared`. A new one must also pass `check`. */
function owned(name: string, columns: string, key: string, { shared = 'false', check = 'true' } = {}): string {
  return `${table(name, `owner integer not null, ${columns}`, key)}
    create policy reading on ${name} for select to carryon_member using (${MY_TENANT} and (${MY_OWN} or ${shared}));
    create policy adding on ${name} for insert to carryon_member with check (${MY_TENANT} and ${MY_OWN} and ${check});
    create policy changing on ${name} for update to carryon_member using (${MY_TENANT} and ${MY_OWN})
      with check (${MY_TENANT} and ${MY_OWN} and ${check});
    create policy removing on ${name} for delete to carryon_member using (${MY_TENANT} and ${MY_OWN});`;
}

/** Rows that belong to the session with the key `session`. They are shared with it, and only its owner adds to them. */
function ofSession(name: string, columns: string, key: string, session = `${name}.key / ${POSITIONS}`): string {
  return owned(name, columns, key, {
    shared: `${session} in (select carryon.shared_sessions())`,
    check: `${session} in (select carryon.my_sessions())`,
  });
}

/** Rows about a tenant, which members can only read. */
function directory(name: string, columns: string, key: string, visible: string): string {
  return `${table(name, columns, key)}
    create policy reading on ${name} for select to carryon_member using (${visible});`;
}

/** It has the caller's rights, and so sees no more than the caller. PL/pgSQL keeps its plan, where SQL would not. */
function lookUp(name: string, returns: string, statement: string): string {
  return `create function ${name}() returns ${returns} language plpgsql stable set search_path = pg_catalog, pg_temp
    as $$ begin ${statement}; end $$;`;
}

/** A trigger function that has the rights of `role`, and no others. Nobody can call it, or put it on another table. */
function definer(name: string, role: string, body: string): string {
  return `create function ${name}() returns trigger language plpgsql security definer
      set search_path = pg_catalog, pg_temp as $$ ${body} $$;
    revoke all on function ${name}() from public;
    grant usage on schema carryon to ${role};`;
}

/** Comes after the function's triggers, as its old owner could no longer create them. */
function handOver(name: string, role: string): string {
  return `grant create on schema carryon to ${role};
    alter function ${name}() owner to ${role};
    revoke create on schema carryon from ${role};`;
}

function audited(action: string, write: string, columns: string[], when = 'true'): string {
  return `create trigger "audit ${action}" after ${write} for each row when (${when})
    execute function audit(${[action, ...columns].map((text) => `'${text}'`).join(', ')});`;
}

const WHO = `
  ${lookUp('my_tenant', 'uuid', 'return (select tenant from carryon.logins where role = session_user)')}
  ${lookUp('my_member', 'integer', 'return (select member from carryon.logins where role = session_user)')}
  ${lookUp('my_sessions', 'setof bigint', `return query select key::bigint from carryon.sessions where ${MY_OWN}`)}
  ${lookUp('shared_sessions', 'setof bigint', 'return query select key::bigint from carryon.sessions')}

  create table tenants (tenant uuid primary key default gen_random_uuid(), name ${NAME},
    retention_days integer check (retention_days > 0), last_session integer not null default 0);
  alter table tenants enable row level security;
  create policy reading on tenants for select to carryon_member, carryon_counter using (${MY_TENANT});

  ${directory('members', `member integer not null, name ${NAME}, foreign key (tenant) references tenants`, 'member', MY_TENANT)}
  ${directory('logins', 'member integer not null, role name not null, foreign key (tenant, member) references members', 'role', 'role = session_user')}
  alter policy reading on logins to carryon_member, carryon_counter;
  grant select on tenants, members, logins to carryon_member;`;

const ARCHIVE = `
  ${owned('shares', `project ${NAME}`, 'owner, project', { shared: 'true' })}
  ${owned(
    'sessions',
    `key integer not null, id ${NAME}, harness ${NAME}, project ${NAME}, worktree ${NAME}, cwd text, branch text,
     title text, headless integer not null, started_at bigint not null, updated_at bigint not null,
     events integer not null, prompts integer not null, length bigint not null, embedded integer not null default 0,
     revision integer not null default 0, visibility integer not null default 0 check (visibility in (0, 1)),
     lasting boolean not null default false, unique (tenant, id, owner), foreign key (tenant, owner) references members`,
    'key',
    { shared: 'visibility = 1 or (owner, project) in (select owner, project from shares)' },
  )}
  ${ofSession('events', `key bigint not null, id ${NAME}, kind text not null, at bigint not null, length integer not null, unique (tenant, id, owner)`, 'key')}
  ${ofSession('blocks', 'key bigint not null, data bytea not null', 'key')}
  ${ofSession('vectors', 'key bigint not null, model text not null, vector real[] not null', 'key')}
  ${ofSession('terms', 'bucket integer not null, session integer not null, chunk integer not null, postings jsonb not null', 'bucket, session, chunk', 'terms.session')}
  ${owned('handoffs', `session_id ${NAME}, data bytea not null`, 'owner, session_id', {
    shared: 'exists (select from sessions where sessions.id = session_id and sessions.owner = handoffs.owner)',
  })}

  ${owned(
    'sources',
    `path ${NAME}, session_id ${NAME}, version integer not null, cursor text not null, damaged integer not null,
     unknown integer not null, unfinished integer not null, read_at bigint not null`,
    'owner, path',
  )}
  ${owned('receipts', `key integer not null, from_session ${NAME}, to_session ${NAME}, body text not null`, 'owner, key')}
  create index on receipts (tenant, owner, from_session);
  create index on receipts (tenant, owner, to_session);
  ${owned('recalls', 'key integer not null, session_id text collate "C", body text not null', 'owner, key')}
  ${owned('runs', `session_id ${NAME}, worktree ${NAME}, started_at bigint not null, body text not null`, 'owner, session_id')}
  ${owned('worktrees', `path ${NAME}, body text not null`, 'owner, path')}
  ${owned('tombstones', 'key integer not null, body text not null', 'owner, key')}
  ${owned('state', 'vector_model text', 'owner')}

  -- These are compressed already, or are read too often to be worth it.
  alter table blocks alter data set storage external;
  alter table handoffs alter data set storage external;
  alter table terms set (toast_tuple_target = 8160);
  alter table vectors set (toast_tuple_target = 8160);

  grant select, insert, update, delete
    on events, blocks, vectors, terms, handoffs, sources, receipts, recalls, runs, worktrees to carryon_member;
  grant select, insert, delete on sessions, shares to carryon_member;
  grant update (project, worktree, cwd, branch, title, headless, started_at, updated_at, events, prompts, length,
    embedded, revision, visibility, lasting) on sessions to carryon_member;
  grant select, insert on tombstones to carryon_member;
  grant select, update (vector_model) on state to carryon_member;`;

/** A sequence for all tenants would tell each how many sessions the others have. */
const NUMBERING = `
  ${definer(
    'number_session',
    'carryon_counter',
    `begin
       update carryon.tenants set last_session = last_session + 1 where ${MY_TENANT} returning last_session into new.key;
       return new;
     end`,
  )}
  grant select on logins to carryon_counter;
  grant select (tenant, last_session), update (last_session) on tenants to carryon_counter;
  create policy counting on tenants for update to carryon_counter using (${MY_TENANT});
  create trigger numbering before insert on sessions for each row execute function number_session();
  ${handOver('number_session', 'carryon_counter')}`;

/** Triggers write it, so it also holds what was done in plain SQL. */
const AUDIT = `
  ${directory(
    'audit',
    `at timestamptz not null default clock_timestamp(), id uuid not null default gen_random_uuid(),
     actor name not null default session_user, action text not null, subject text not null`,
    'at, id',
    `${MY_TENANT} and actor = session_user`,
  )}
  grant select on audit to carryon_member;

  create function refuse() returns trigger language plpgsql set search_path = pg_catalog, pg_temp
    as $$ begin raise insufficient_privilege using message = 'The audit log can only be added to'; end $$;
  create trigger append_only before update or delete or truncate on audit execute function refuse();

  ${definer(
    'audit',
    'carryon_auditor',
    `declare
       changed jsonb := to_jsonb(case tg_op when 'DELETE' then old else new end);
     begin
       insert into carryon.audit (tenant, action, subject) values ((changed ->> 'tenant')::uuid, tg_argv[0],
         array_to_string(array(select changed ->> name from unnest(tg_argv[1:]) as name), ' '));
       return null;
     end`,
  )}
  grant insert (tenant, action, subject) on audit to carryon_auditor;
  create policy adding on audit for insert to carryon_auditor with check (true);

  ${audited('add-tenant', 'insert on tenants', ['name'])}
  ${audited('set-retention', 'update of retention_days on tenants', ['name', 'retention_days'])}
  ${audited('remove-tenant', 'delete on tenants', ['name'])}
  ${audited('add-member', 'insert or update on logins', ['role'])}
  ${audited('remove-member', 'delete on logins', ['role'])}
  ${audited('share-project', 'insert on shares', ['project'])}
  ${audited('unshare-project', 'delete on shares', ['project'])}
  ${audited('share', 'insert or update of visibility on sessions', ['id'], 'new.visibility = 1')}
  ${audited('unshare', 'update on sessions', ['id'], 'old.visibility > new.visibility')}
  ${audited('move-session', 'update on sessions', ['id', 'project'], 'old.project <> new.project')}
  ${audited('delete-session', 'delete on sessions', ['id'])}
  ${audited('forget-text', 'insert on tombstones', [], `new.body like '%"type":"text"%'`)}
  ${handOver('audit', 'carryon_auditor')}`;

export const ARCHIVE_MIGRATION = `grant usage on schema carryon to carryon_member; ${WHO} ${ARCHIVE} ${NUMBERING} ${AUDIT}`;
