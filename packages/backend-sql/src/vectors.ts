import type { Backlog, VectorBatch } from '@carryon/core';
import { type Kysely, sql } from 'kysely';
import type { Connection } from './connection.ts';
import { eventKey } from './keys.ts';
import type { Tables } from './tables.ts';

export async function vectorModel(db: Kysely<Tables>): Promise<string | undefined> {
  return (await db.selectFrom('state').select('vector_model').executeTakeFirstOrThrow()).vector_model ?? undefined;
}

/** `Store.setVectorModel`, inside its transaction. */
export async function setVectorModel(db: Kysely<Tables>, model: string): Promise<void> {
  if ((await vectorModel(db)) === model) return;
  await db.deleteFrom('vectors').execute();
  await db.updateTable('sessions').set({ embedded: 0 }).execute();
  await db.updateTable('state').set({ vector_model: model }).execute();
}

export function backlog(db: Kysely<Tables>): Promise<Backlog[]> {
  return db
    .selectFrom('sessions')
    .select(['id as sessionId', 'embedded as after', sql<number>`events - embedded`.as('events'), 'revision'])
    .whereRef('embedded', '<', 'events')
    .orderBy('updated_at', 'desc')
    .execute();
}

/** `Store.addVectors`, inside its transaction. */
export async function addVectors({ db, among, insertVectors }: Connection, batch: VectorBatch): Promise<boolean> {
  const { model, sessionId, revision, through, vectors } = batch;
  if ((await vectorModel(db)) !== model) return false;
  const session = await db
    .updateTable('sessions')
    .set({ embedded: sql`case when embedded < ${through} then ${through} else embedded end` })
    .where('id', '=', sessionId)
    .where('revision', '=', revision)
    .returning('key')
    .executeTakeFirst();
  if (!session || vectors.length === 0) return session !== undefined;
  const keys = vectors.map(({ position }) => eventKey(session.key, position));
  await db.deleteFrom('vectors').where(among('key', keys)).execute();
  await insertVectors(session.key, batch);
  return true;
}
