import {
  AndNode,
  BinaryOperationNode,
  ColumnNode,
  type DeleteQueryNode,
  IdentifierNode,
  type InsertQueryNode,
  type KyselyPlugin,
  type OperationNode,
  OperationNodeTransformer,
  OperatorNode,
  ParensNode,
  PrimitiveValueListNode,
  type SelectQueryNode,
  type UpdateQueryNode,
  ValueListNode,
  ValueNode,
  ValuesNode,
  WhereNode,
} from 'kysely';
import type { Database } from './driver.ts';

/** One member's rows, or with no `owner` all of the tenant's that the policies let through. */
export type Rows = { tenant: string; owner?: number };

/**
 * Adds the tenant and the owner to each query, so that the queries that are shared with SQLite need not know of them.
 * Security does not rest on this, but on the policies. It picks a member's own rows from those that they may read, and
 * gives the planner, a partitioned table or Citus the tenant as a constant.
 */
class Scoping extends OperationNodeTransformer {
  readonly #columns: ColumnNode[];
  readonly #values: unknown[];

  constructor(rows: Rows) {
    super();
    this.#columns = Object.keys(rows).map(ColumnNode.create);
    this.#values = Object.values(rows);
  }

  protected override transformSelectQuery(node: SelectQueryNode): SelectQueryNode {
    return this.#narrowed(super.transformSelectQuery(node));
  }

  protected override transformUpdateQuery(node: UpdateQueryNode): UpdateQueryNode {
    return this.#narrowed(super.transformUpdateQuery(node));
  }

  protected override transformDeleteQuery(node: DeleteQueryNode): DeleteQueryNode {
    return this.#narrowed(super.transformDeleteQuery(node));
  }

  protected override transformInsertQuery(node: InsertQueryNode): InsertQueryNode {
    const { into, columns = [], values, onConflict } = node;
    if (!into || !values || !ValuesNode.is(values)) throw new Error('Only an insert of values can be scoped.');
    const rows = values.values.map((row) =>
      PrimitiveValueListNode.is(row)
        ? PrimitiveValueListNode.create([...this.#values, ...row.values])
        : ValueListNode.create([...this.#values.map(ValueNode.create), ...row.values]),
    );
    const constraint = IdentifierNode.create(`${into.table.identifier.name}_pkey`);
    return {
      ...node,
      columns: [...this.#columns, ...columns],
      values: ValuesNode.create(rows),
      onConflict: onConflict && { ...onConflict, columns: undefined, constraint },
    };
  }

  /** No query of a scoped database has a join, so the columns are those of its one table. */
  #narrowed<Query extends { where?: WhereNode }>(query: Query): Query {
    const conditions = this.#columns.map(
      (column, index): OperationNode =>
        BinaryOperationNode.create(column, OperatorNode.create('='), ValueNode.create(this.#values[index])),
    );
    if (query.where) conditions.push(ParensNode.create(query.where.where));
    return { ...query, where: WhereNode.create(conditions.reduce((all, next) => AndNode.create(all, next))) };
  }
}

/** `db`, kept to some rows. Raw SQL passes unchanged. */
export function scoped(db: Database, rows: Rows): Database {
  const scoping = new Scoping(rows);
  const plugin: KyselyPlugin = {
    transformQuery: ({ node }) => scoping.transformNode(node),
    transformResult: async ({ result }) => result,
  };
  return db.withPlugin(plugin);
}
